//! `compose`, `hide` and `ren` as the module expressions that a model would have for them.

use refine_lang::syntax::ast::{
    Expr, ExprKind, Mark, ModuleExpr, ModuleExprKind as Kind, Name, Place,
};
use refine_lang::syntax::is_name;
use refine_lang::{Diagnostic, Namespace};

use super::command::{ScriptCommand, Verb};
use super::error;
use super::words::{Word, WordKind};

/// A module's name, or a command in brackets that makes a module.
pub fn of_word(word: &Word, namespace: &Namespace) -> Result<ModuleExpr, Diagnostic> {
    let span = word.span;
    match &word.kind {
        WordKind::Nested(words) => of_command(&ScriptCommand::new(words, span)?, namespace),
        WordKind::Text(text) if namespace.definition(text).is_some() => {
            Ok(ModuleExpr { kind: Kind::Use(name(word)?, Vec::new()), span })
        }
        WordKind::Text(text) => Err(error(format!("no module `{text}` has been read"), span)
            .suggesting(text, namespace.modules(), "`read_module` or `let` comes first")),
    }
}

pub fn of_command(
    command: &ScriptCommand,
    namespace: &Namespace,
) -> Result<ModuleExpr, Diagnostic> {
    let module = |word: &Word| of_word(word, namespace);
    let kind = match (command.verb, &command.arguments[..]) {
        (Verb::Compose, [left, right]) => Kind::Parallel(vec![module(left)?, module(right)?]),
        (Verb::Hide, [hidden @ .., inner]) => {
            Kind::Hide(hidden.iter().map(place).collect::<Result<_, _>>()?, module(inner)?.into())
        }
        (Verb::Rename, [old, new, inner]) => {
            let (old, new) = (vec![place(old)?], vec![place(new)?]);
            Kind::Rename { inner: module(inner)?.into(), old, new }
        }
        _ => {
            return Err(error("this command makes no module", command.span)
                .help("only `compose`, `hide` and `ren` can stand in the place of one"));
        }
    };
    Ok(ModuleExpr { kind, span: command.span })
}

pub fn name(word: &Word) -> Result<Name, Diagnostic> {
    name_within(word, word.text()?)
}

fn name_within(word: &Word, text: &str) -> Result<Name, Diagnostic> {
    match is_name(text) {
        true => Ok(Name { text: text.into(), span: word.span }),
        false => Err(error(format!("`{text}` is no name"), word.span)
            .help("write one name a word, and an element of an array as `{a[0]}`")),
    }
}

/// `a`, `a[0]` or `a[red][1]`.
fn place(word: &Word) -> Result<Place, Diagnostic> {
    let (text, span) = (word.text()?, word.span);
    let index = |text: &str| {
        let kind = match text.parse() {
            Ok(number) => ExprKind::Number(Some(number)),
            Err(_) => ExprKind::Name {
                name: name_within(word, text)?,
                mark: Mark::None,
                indices: Vec::new(),
            },
        };
        Ok::<_, Diagnostic>(Expr { kind, span })
    };
    let (base, indices) = match text.strip_suffix(']').and_then(|text| text.split_once('[')) {
        Some((base, indices)) => (base, indices.split("][").map(index).collect::<Result<_, _>>()?),
        None => (text, Vec::new()),
    };
    Ok(Place { name: name_within(word, base)?, indices, span })
}
