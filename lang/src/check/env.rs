//! The names that are bound around an expression.

use rustc_hash::FxHashMap;

use super::term::Term;
use super::{Checked, Constant, Scope, duplicate};
use crate::diagnostic::{Diagnostic, codes};
use crate::model::{Expr, Type};
use crate::source::Span;
use crate::syntax::ast::{self, Macro, Name};

#[derive(Clone)]
pub enum Binding<'a> {
    Constant(Constant),
    /// The `i` of `forall i a'[i] := …`, which has the sort of the array's index.
    Index(Expr),
    /// A parameter of an action or a procedure, a `let`, or an element of a collection.
    Value(Term),
    /// An argument of a `def`, read where the call stands.
    Argument(&'a ast::Expr, Env<'a>),
}

pub struct Frame<'a> {
    pub bindings: &'a [(&'a str, Binding<'a>)],
    pub outer: Option<&'a Frame<'a>>,
}

/// The parameters and the `def`s of one instance of a module.
#[derive(Default)]
pub struct Locals<'a> {
    pub parameters: FxHashMap<&'a str, &'a Constant>,
    pub macros: FxHashMap<&'a str, &'a Macro>,
}

impl<'a> Locals<'a> {
    pub fn new(definition: &'a ast::Definition, arguments: &'a [Constant]) -> Checked<Self> {
        let (decls, macros) = definition.body.own_names();
        let own = distinct(definition.parameters.iter().chain(macros.iter().map(|m| &m.name)))?;
        if !own.is_empty() {
            for place in decls.iter().flat_map(|decl| &decl.names) {
                if let Some(other) = own.get(&*place.name.text) {
                    return Err(duplicate(&place.name.text, place.span, *other));
                }
            }
        }
        Ok(Self {
            parameters: definition.parameters.iter().map(|p| &*p.text).zip(arguments).collect(),
            macros: macros.iter().map(|m| (&*m.name.text, m)).collect(),
        })
    }
}

pub fn distinct<'a>(
    names: impl IntoIterator<Item = &'a Name>,
) -> Checked<FxHashMap<&'a str, Span>> {
    let mut seen = FxHashMap::default();
    for name in names {
        if let Some(first) = seen.insert(&*name.text, name.span) {
            return Err(duplicate(&name.text, name.span, first));
        }
    }
    Ok(seen)
}

#[derive(Clone, Copy)]
pub struct Env<'a> {
    pub scope: &'a Scope,
    pub locals: Option<&'a Locals<'a>>,
    pub frame: Option<&'a Frame<'a>>,
}

impl<'a> Env<'a> {
    pub fn of(scope: &'a Scope) -> Self {
        Self { scope, locals: None, frame: None }
    }

    pub fn with(self, frame: &'a Frame<'a>) -> Self {
        Self { frame: Some(frame), ..self }
    }

    /// The innermost binder or parameter of that name.
    pub(super) fn binding(self, name: &str) -> Option<Binding<'a>> {
        let frames = std::iter::successors(self.frame, |frame| frame.outer);
        match frames.flat_map(|frame| frame.bindings).find(|(bound, _)| *bound == name) {
            Some((_, binding)) => Some(binding.clone()),
            None => Some(Binding::Constant((*self.locals?.parameters.get(name)?).clone())),
        }
    }

    pub(super) fn is_bound(self, name: &str) -> bool {
        self.binding(name).is_some()
    }

    /// A `type` parameter, or a type of the file.
    pub(super) fn find_type(self, name: &Name) -> Option<Type> {
        match self.locals.and_then(|locals| locals.parameters.get(&*name.text)) {
            Some(Constant::Type(ty)) => Some(ty.clone()),
            _ => self.scope.types.get(&name.text).map(|entry| entry.value.clone()),
        }
    }

    /// A `def`, with the names that its body sees.
    pub fn find_macro(self, name: &str) -> Option<(&'a Macro, Env<'a>)> {
        if let Some(local) = self.locals.and_then(|locals| locals.macros.get(name)) {
            return Some((local, Env { frame: None, ..self }));
        }
        let entry = self.scope.macros.get(name)?;
        Some((&entry.value, Env::of(entry.home(self.scope))))
    }

    /// Where the file defines a name that stands outside all modules, as in a `def` at the top
    /// level. For a property file, the constants and `def`s of the model do not count.
    pub(super) fn top_level(self, name: &Name) -> Option<Span> {
        let Scope { constants, macros, is_of_properties, .. } = self.scope;
        let constant = constants.get(&name.text).map(|entry| entry.span);
        let plain_def = macros.get(&name.text).filter(|entry| entry.value.parameters.is_empty());
        let span = constant.or(plain_def.map(|entry| entry.span))?;
        let counts = !is_of_properties || span.file == name.span.file;
        (self.locals.is_none() && counts).then_some(span)
    }

    /// Every name but the variables, for suggestions.
    pub(super) fn names(self) -> impl Iterator<Item = &'a str> {
        let frames = std::iter::successors(self.frame, |frame| frame.outer);
        let locals = self.locals.into_iter();
        (frames.flat_map(|frame| frame.bindings).map(|(name, _)| *name))
            .chain(locals.flat_map(|l| l.parameters.keys().chain(l.macros.keys()).copied()))
            .chain(self.scope.constants.names())
            .chain(self.scope.macros.names())
            .chain(self.scope.members.iter().map(String::as_str))
    }

    /// Checks the number of arguments where `name` is used.
    pub fn check_arity(name: &Name, parameters: &[Name], given: usize) -> Checked<()> {
        if parameters.len() == given {
            return Ok(());
        }
        let count = parameters.len();
        let plural = if count == 1 { "" } else { "s" };
        let list: Vec<&str> = parameters.iter().map(|parameter| &*parameter.text).collect();
        let list = if list.is_empty() { String::new() } else { format!("({})", list.join(", ")) };
        let message = format!("`{}` takes {count} argument{plural}", name.text);
        Err(Diagnostic::error(codes::ARGUMENTS, message)
            .label(name.span, format!("{given} given here"))
            .help(format!("write `{}{list}`", name.text)))
    }
}
