//! Lemmas as they are written.

use crate::source::Span;
use crate::syntax::ast::{Expr, ModuleExpr, Name};

/// `lemma name: imp refines spec under relation by step`.
#[derive(Clone, Debug)]
pub struct Lemma {
    pub name: Name,
    pub imp: ModuleExpr,
    /// The word that stands where `refines` should.
    pub verb: Name,
    pub spec: ModuleExpr,
    pub relation: Option<Name>,
    pub step: Step,
}

#[derive(Clone, Debug)]
pub enum Step {
    Check,
    Witness(ModuleExpr),
    Induction(Induction),
    /// Any other rule, by its name.
    From(Name, Vec<Citation>),
}

/// `induction on sizes invariant … from …`.
#[derive(Clone, Debug)]
pub struct Induction {
    pub sizes: Vec<Name>,
    pub invariant: Option<ModuleExpr>,
    pub from: Vec<Citation>,
}

/// The use of a lemma. One by induction is used for given sizes, as in `all(5)`.
#[derive(Clone, Debug)]
pub struct Citation {
    pub name: Name,
    pub sizes: Vec<Expr>,
    pub span: Span,
}
