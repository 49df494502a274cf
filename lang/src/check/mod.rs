//! From the syntax tree to typed expressions and checked modules without parts.

mod access;
mod atom;
mod env;
mod expr;
mod leaf;
mod names;
mod operators;
mod place;
mod precedence;
mod scope;
mod term;
mod types;
mod variables;

pub(crate) use env::{Binding, Env, Frame, Locals, distinct};
pub(crate) use leaf::{await_cycle, check_leaf};
pub use operators::Grouping;
pub(crate) use place::dimension;
pub(crate) use precedence::Joint;
pub(crate) use scope::{Constant, Scope, duplicate};
pub(crate) use types::scalar_count;
pub(crate) use variables::Key;
pub use variables::Variables;

use std::collections::BTreeMap;

use crate::Dialect;
use crate::diagnostic::{Diagnostic, Log};
use crate::limits::{self, Meter};
use crate::source::{FileId, Span};
use access::Access;

type Checked<T> = Result<T, Diagnostic>;

/// What the checks of one file share.
#[derive(Debug)]
pub(crate) struct Context {
    pub log: Log,
    /// Warnings that only the linter shows.
    pub remarks: Log,
    pub dialect: Dialect,
    /// The file whose operators bind as in a property. A `def` from a model keeps its own reading.
    pub property_file: Option<FileId>,
    /// The ranges that binders have gone through, and whether each ever had a value.
    pub ranges: BTreeMap<Span, bool>,
    pub terms: Meter,
    pub scalars: Meter,
    pub list_entries: Meter,
}

impl Context {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            log: Log::default(),
            remarks: Log::default(),
            dialect,
            property_file: None,
            ranges: BTreeMap::new(),
            terms: Meter::new(limits::TERMS),
            scalars: Meter::new(limits::SCALARS),
            list_entries: Meter::new(limits::FLAT_SIZE),
        }
    }

    /// A checker for what must be known before the model runs.
    pub fn constants(&mut self) -> Checker<'_> {
        Checker::new(self, None, Access::Any)
    }

    /// A checker for expressions that may mention any of these variables.
    pub fn over<'a>(&'a mut self, variables: &'a Variables<'a>) -> Checker<'a> {
        Checker::new(self, Some(variables), Access::Any)
    }
}

/// Types expressions, evaluating what is constant.
pub(crate) struct Checker<'a> {
    context: &'a mut Context,
    variables: Option<&'a Variables<'a>>,
    access: Access<'a>,
    depth: usize,
    /// How often a `const`, a `def`, a parameter or a quantified name has been used.
    static_uses: usize,
}

impl<'a> Checker<'a> {
    fn new(
        context: &'a mut Context,
        variables: Option<&'a Variables<'a>>,
        access: Access<'a>,
    ) -> Self {
        Self { context, variables, access, depth: 0, static_uses: 0 }
    }
}
