//! Mocha's preprocessor: `#define`, `#foreach` and `$name`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bounds::bounds;
use super::{Expansion, Token, lex};
use crate::diagnostic::{Diagnostic, codes};
use crate::limits::{self, Meter};
use crate::source::{FileId, Span};

/// The `-D` options, and which of them some file has defined.
#[derive(Clone, Debug, Default)]
pub struct Defines {
    given: Vec<(String, String)>,
    defined: FxHashSet<String>,
}

impl Defines {
    pub fn new(given: Vec<(String, String)>) -> Self {
        Self { given, defined: FxHashSet::default() }
    }

    /// Notes that a file defines the name, and gives the value that overrides the file's.
    pub fn define(&mut self, name: &str) -> Option<&str> {
        self.defined.insert(name.to_owned());
        self.given.iter().rfind(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    /// An error for each name that several options give.
    pub fn repeated(&self) -> Vec<Diagnostic> {
        let mut values: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for (name, value) in &self.given {
            values.entry(name).or_default().push(format!("`-D {name}={value}`"));
        }
        let error = |(name, options): (&str, Vec<String>)| {
            Diagnostic::error(codes::REPEATED_DEFINE, format!("`{name}` has more than one `-D`"))
                .help(format!("keep one of {}", options.join(", ")))
        };
        values.into_iter().filter(|(_, options)| options.len() > 1).map(error).collect()
    }

    /// An error for each option that no file has defined.
    pub fn unused(&self) -> impl Iterator<Item = Diagnostic> {
        self.given.iter().filter(|(name, _)| !self.defined.contains(name)).map(|(name, _)| {
            let message = format!("`-D {name}` overrides nothing: no file defines `{name}`");
            Diagnostic::error(codes::UNUSED_DEFINE, message).suggesting(
                name,
                self.defined.iter().map(String::as_str),
                format!("give it a default, with `#define {name} …` or `const {name} = …`"),
            )
        })
    }
}

/// Expands the directives of a file and blanks its comments.
pub fn preprocess(
    file: FileId,
    text: &str,
    defines: &mut Defines,
) -> Result<Expansion, Diagnostic> {
    let (text, directives) = scan(file, text)?;
    let mut expander = Expander {
        file,
        text: &text,
        defines,
        values: FxHashMap::default(),
        ranges: FxHashMap::default(),
        bytes: Meter::new(limits::TEXT),
        repeats: Meter::new(limits::REPEATS),
        output: Expansion::new(file),
    };
    let blocks = expander.blocks(&directives)?;
    expander.run(&blocks)?;
    Ok(expander.output)
}

/// The text with spaces for its comments, and where its directives start.
fn scan(file: FileId, text: &str) -> Result<(String, Vec<Range<usize>>), Diagnostic> {
    let mut blanked = String::with_capacity(text.len());
    let mut directives = Vec::new();
    for (token, bytes) in lex(text) {
        match token {
            Token::Comment => {
                blanked.push_str(&text[blanked.len()..bytes.start]);
                let blank = |byte: u8| if b"\n\r".contains(&byte) { byte.into() } else { ' ' };
                blanked.extend(text[bytes].bytes().map(blank));
            }
            Token::Directive => directives.push(bytes),
            Token::Invalid if text[bytes.clone()].starts_with("/*") => {
                return Err(Diagnostic::error(codes::SYNTAX, "this comment never ends")
                    .label(Span::new(file, bytes.start..bytes.start + 2), "it starts here")
                    .help("close it with `*/`"));
            }
            _ => {}
        }
    }
    blanked.push_str(&text[blanked.len()..]);
    Ok((blanked, directives))
}

enum Block<'a> {
    Text(Range<usize>),
    Define { name: &'a str, value: Range<usize> },
    Loop { name: &'a str, domain: Range<usize>, body: Vec<Block<'a>> },
}

struct Expander<'a> {
    file: FileId,
    text: &'a str,
    defines: &'a mut Defines,
    values: FxHashMap<&'a str, Rc<str>>,
    /// An inner loop's bounds are met again and again.
    ranges: FxHashMap<String, Option<(i64, i64)>>,
    bytes: Meter,
    repeats: Meter,
    output: Expansion,
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())
}

impl<'a> Expander<'a> {
    fn span(&self, bytes: Range<usize>) -> Span {
        Span::new(self.file, bytes)
    }

    fn malformed(&self, bytes: Range<usize>, message: &str) -> Diagnostic {
        Diagnostic::error(codes::DIRECTIVE, message).label(self.span(bytes), "here").help(
            "the directives are `#define N 4`, `#foreach i = (0..$N-1)`, `#foreach i = {a, b}` \
             and `#endforeach`, each on a line of its own",
        )
    }

    fn trim(&self, bytes: Range<usize>) -> Range<usize> {
        let start = bytes.end - self.text[bytes.clone()].trim_start().len();
        start..start + self.text[bytes].trim().len()
    }

    fn blocks(&self, directives: &[Range<usize>]) -> Result<Vec<Block<'a>>, Diagnostic> {
        let text = self.text;
        let mut open = Vec::new();
        let mut blocks = Vec::new();
        let mut done = 0;
        for word in directives.iter().cloned() {
            if word.start < done {
                return Err(self.malformed(word, "a line holds two directives"));
            }
            blocks.push(Block::Text(done..word.start));
            done = text[word.end..].find(['\n', '\r']).map_or(text.len(), |at| word.end + at);
            let line = self.trim(word.end..done);
            let name = &text[line.start..line.start + word_length(&text[line.clone()])];
            let rest = self.trim(line.start + name.len()..line.end);
            let equals = text[rest.clone()].starts_with('=');
            match &text[word.clone()] {
                "#define" if !name.is_empty() && !equals => {
                    blocks.push(Block::Define { name, value: rest });
                }
                "#foreach" if !name.is_empty() && equals => {
                    let domain = self.trim(rest.start + 1..rest.end);
                    limits::LOOP_NESTING.check(open.len() + 1, self.span(word.clone()))?;
                    open.push((word, name, domain, std::mem::take(&mut blocks)));
                }
                "#endforeach" if line.is_empty() => {
                    let stray = || self.malformed(word, "this `#endforeach` has no `#foreach`");
                    let (_, name, domain, outer) = open.pop().ok_or_else(stray)?;
                    let body = std::mem::replace(&mut blocks, outer);
                    blocks.push(Block::Loop { name, domain, body });
                }
                known @ ("#define" | "#foreach" | "#endforeach") => {
                    let message = format!("this `{known}` is malformed");
                    return Err(self.malformed(self.trim(word.start..done), &message));
                }
                "#" if !["define", "foreach", "endforeach"].contains(&name) => {
                    let help = "\"not equal\" is `!=`, and a comment starts with `--`";
                    return Err(self.malformed(word, "`#` is no directive").help(help));
                }
                other => return Err(self.malformed(word, &format!("`{other}` is no directive"))),
            }
        }
        if let Some((word, ..)) = open.pop() {
            return Err(self.malformed(word, "this `#foreach` has no `#endforeach`"));
        }
        blocks.push(Block::Text(done..text.len()));
        Ok(blocks)
    }

    fn run(&mut self, blocks: &[Block<'a>]) -> Result<(), Diagnostic> {
        for block in blocks {
            match block {
                Block::Text(bytes) => {
                    let mut output = std::mem::replace(&mut self.output, Expansion::new(self.file));
                    self.expand(bytes.clone(), &mut output)?;
                    self.output = output;
                }
                Block::Define { name, value } => {
                    self.repeats.charge(1, self.span(value.clone()))?;
                    let value = match self.defines.define(name) {
                        Some(given) => given.into(),
                        None => self.expanded(value.clone())?.into(),
                    };
                    self.values.insert(name, value);
                }
                Block::Loop { name, domain, body } => {
                    let shadowed = self.values.get(name).cloned();
                    for value in self.domain(domain.clone())? {
                        self.values.insert(name, value.into());
                        self.run(body)?;
                    }
                    self.values.remove(name);
                    self.values.extend(shadowed.map(|value| (*name, value)));
                }
            }
        }
        Ok(())
    }

    fn domain(
        &mut self,
        bytes: Range<usize>,
    ) -> Result<Box<dyn Iterator<Item = String>>, Diagnostic> {
        let span = self.span(bytes.clone());
        let text = self.expanded(bytes.clone())?;
        if let Some(list) = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            let items: Vec<String> = list.split(',').map(|item| item.trim().to_owned()).collect();
            if items.iter().any(String::is_empty) {
                return Err(self.malformed(bytes, "an item of this list is empty"));
            }
            self.repeats.charge(items.len(), span)?;
            return Ok(Box::new(items.into_iter()));
        }
        let range = *self.ranges.entry(text.clone()).or_insert_with(|| bounds(&text));
        let Some((low, high)) = range else {
            return Err(self.malformed(bytes, &format!("`{text}` is no range of integers")));
        };
        self.repeats.charge((i128::from(high) - i128::from(low) + 1).max(1), span)?;
        Ok(Box::new((low..=high).map(|value| value.to_string())))
    }

    fn expanded(&mut self, bytes: Range<usize>) -> Result<String, Diagnostic> {
        let mut output = Expansion::new(self.file);
        self.expand(bytes, &mut output)?;
        Ok(output.text().to_owned())
    }

    fn expand(&mut self, bytes: Range<usize>, output: &mut Expansion) -> Result<(), Diagnostic> {
        let mut at = bytes.start;
        loop {
            let dollar = self.text[at..bytes.end].find('$').map_or(bytes.end, |found| at + found);
            self.bytes.charge(dollar - at, self.span(self.trim(at..dollar)))?;
            output.copy(&self.text[at..dollar], self.span(at..dollar));
            if dollar == bytes.end {
                return Ok(());
            }
            let (name, value) = self.lookup(dollar)?;
            at = dollar + 1 + name.len();
            self.bytes.charge(value.len().max(at - dollar), self.span(dollar..at))?;
            output.paste(&value, self.span(dollar..at));
        }
    }

    /// The name after a `$`. In `x_$i_$j` it ends before an underscore.
    fn lookup(&self, dollar: usize) -> Result<(&'a str, Rc<str>), Diagnostic> {
        const MOST_UNDERSCORES: usize = 16;
        let rest = &self.text[dollar + 1..];
        let word = &rest[..word_length(rest)];
        let shorter = word.rmatch_indices('_').take(MOST_UNDERSCORES).map(|(at, _)| &word[..at]);
        let mut candidates = std::iter::once(word).chain(shorter);
        candidates.find_map(|name| Some((name, self.values.get(name)?.clone()))).ok_or_else(|| {
            Diagnostic::error(codes::UNDEFINED_PASTE, format!("`${word}` is not defined"))
                .label(self.span(dollar..dollar + 1 + word.len()), "used here")
                .suggesting(
                    word,
                    self.values.keys().copied(),
                    "`$` takes a name of an earlier `#define` or of an enclosing `#foreach`; \
                     a `const` is used without it",
                )
        })
    }
}
