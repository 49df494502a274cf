//! What is in scope while one component is written, and the ways from there to a value.

use refine_lang::model::CollectionKind;

use super::dice::Dice;
use super::types::Types;
use crate::differential::processes::reference::value::Type;

/// Something that can be read or assigned.
#[derive(Clone)]
pub struct Source {
    /// With its prime, if it has one.
    pub text: String,
    pub ty: Type,
}

impl Source {
    pub fn new(text: impl Into<String>, ty: &Type) -> Self {
        Self { text: text.into(), ty: ty.clone() }
    }
}

/// A part of a source.
#[derive(Clone)]
pub struct Access {
    pub text: String,
    pub ty: Type,
    /// If these hold, from the left, it does not break down.
    pub guards: Vec<String>,
}

pub struct Writer<'a> {
    pub dice: &'a mut Dice,
    pub types: Types,
    pub recklessness: u32,
    /// The variables that can be read here, and after them the binders.
    pub sources: Vec<Source>,
    /// How many of those a `def` or a procedure sees.
    pub outermost: usize,
    /// What can be assigned or issued here.
    pub targets: Vec<Source>,
    /// The `def`s and procedures so far.
    pub members: String,
    pub names: usize,
}

/// Whether a value of `ty`, or a part of it, passes the test.
pub fn offers(ty: &Type, test: &dyn Fn(&Type) -> bool) -> bool {
    test(ty) || parts(ty).iter().any(|part| offers(&part.1, test))
}

/// Each with the name of its field, if it is one.
fn parts(ty: &Type) -> Vec<(Option<&str>, Type)> {
    match ty {
        Type::Array(..) | Type::Word(_) | Type::Collection(CollectionKind::List, ..) => {
            vec![(None, ty.element().clone())]
        }
        Type::Event(Some(carried)) => vec![(None, (**carried).clone())],
        _ => {
            let fields = ty.variants().iter().flat_map(|it| &it.fields);
            fields.map(|it| (Some(&*it.name), it.ty.clone())).collect()
        }
    }
}

impl Writer<'_> {
    pub fn is_reckless(&mut self) -> bool {
        self.dice.chance(self.recklessness)
    }

    pub fn fresh(&mut self, letter: char) -> String {
        self.names += 1;
        format!("{letter}{}", self.names)
    }

    /// Writes something within the scope of binders.
    pub fn binding<T>(&mut self, binders: &[Source], write: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.sources.len();
        self.sources.extend_from_slice(binders);
        let result = write(self);
        self.sources.truncate(before);
        result
    }

    /// The same for the body of a `def` or a procedure, which sees no other binders.
    pub fn apart<T>(&mut self, parameters: &[Source], write: impl FnOnce(&mut Self) -> T) -> T {
        let binders = self.sources.split_off(self.outermost);
        let result = self.binding(parameters, write);
        self.sources.extend(binders);
        result
    }

    /// A part of some source whose type passes the test.
    pub fn access(&mut self, test: &dyn Fn(&Type) -> bool, depth: usize) -> Option<Access> {
        let fitting: Vec<&Source> = self.sources.iter().filter(|it| offers(&it.ty, test)).collect();
        // The innermost binders are likelier.
        let count = fitting.len().max(1);
        let source = (*fitting.get(self.dice.below(count).max(self.dice.below(count)))?).clone();
        Some(self.descend(source, test, true, depth))
    }

    /// Goes down to a part that passes the test, perhaps past one that does too.
    pub fn descend(
        &mut self,
        from: Source,
        test: &dyn Fn(&Type) -> bool,
        reads: bool,
        depth: usize,
    ) -> Access {
        let (Source { mut text, mut ty }, mut guards) = (from, Vec::new());
        loop {
            let onward = self.dice.any(parts(&ty).into_iter().filter(|it| offers(&it.1, test)));
            let Some((field, part)) = onward.filter(|_| !test(&ty) || self.dice.chance(35)) else {
                return Access { text, ty, guards };
            };
            // A guard on the target of an atom asks about its old value.
            let whole = if reads { text.clone() } else { text.replacen('\'', "", 1) };
            match (&ty, field) {
                (_, Some(field)) => {
                    let having = ty
                        .variants()
                        .iter()
                        .filter(|it| it.fields.iter().any(|it| *it.name == *field));
                    let tests: Vec<String> =
                        having.map(|it| format!("{whole} is {}", it.name)).collect();
                    guards.push(format!("({})", tests.join(" | ")));
                    text = format!("{text}.{field}");
                }
                (Type::Event(_), _) => guards.push(occurs(&text)),
                (Type::Array(index, _), _) => {
                    text = format!("{text}[{}]", self.index(index, depth))
                }
                (Type::Word(width), _) => {
                    text = format!("{text}[{}]", self.dice.below(*width as usize))
                }
                _ if reads && self.dice.chance(50) => {
                    guards.push(format!("size({whole}) > 0"));
                    text = format!("head({text})");
                }
                (list, _) => {
                    let Type::Collection(_, most, _) = list else { unreachable!() };
                    let index = self.index(&Type::Int(0, *most as i64 - 1), depth);
                    guards.push(format!("{index} < size({whole})"));
                    text = format!("{text}[{index}]");
                }
            }
            ty = part;
        }
    }

    /// The guards of an access as one condition, unless none is needed or wanted.
    pub fn guard(&mut self, guards: &[String]) -> Option<String> {
        (!guards.is_empty() && !self.is_reckless()).then(|| guards.join(" & "))
    }
}

/// `e[i]?` for `e'[i]`.
pub fn occurs(event: &str) -> String {
    format!("{}?", event.replacen('\'', "", 1))
}

pub fn indented(lines: &str) -> String {
    lines.lines().map(|line| format!("  {line}\n")).collect()
}

pub fn braced(lines: &str) -> String {
    format!("{{\n{}}}", indented(lines))
}
