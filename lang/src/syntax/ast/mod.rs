//! The syntax tree. Spans point into the text that the user wrote.

mod expr;
mod statement;

use std::rc::Rc;

pub use expr::*;
pub use statement::*;

use crate::model::{AtomKind, Class};
use crate::source::Span;

#[derive(Clone, Debug)]
pub enum Item {
    /// The name holds the path, without its quotes.
    Import(Name),
    Const(Name, Expr),
    Type(Name, Type),
    Macro(Rc<Macro>),
    Definition(Rc<Definition>),
    Lemma(Rc<Lemma>),
}

/// `def name(parameters) = body`.
#[derive(Clone, Debug)]
pub struct Macro {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Expr,
}

/// A named module.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Name,
    pub parameters: Vec<Name>,
    /// The positions of the parameters that are written with `type`.
    pub type_parameters: Vec<usize>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    Leaf(Leaf),
    Process(Process),
    Composed(ModuleExpr),
}

/// What stands between `module M` and `endmodule`.
#[derive(Clone, Debug)]
pub struct Leaf {
    pub decls: Vec<Decl>,
    pub macros: Vec<Macro>,
    pub atoms: Vec<Atom>,
}

/// What stands between `process P` and `endprocess`.
#[derive(Clone, Debug, Default)]
pub struct Process {
    pub decls: Vec<Decl>,
    pub macros: Vec<Macro>,
    pub procedures: Vec<Procedure>,
    pub actions: Vec<ProcessAction>,
    pub handlers: Vec<Handler>,
}

#[derive(Clone, Debug)]
pub struct Decl {
    pub class: Class,
    /// Then its class is `Interface`.
    pub is_shared: bool,
    pub names: Vec<Place>,
    pub ty: Type,
    /// The value behind `=`, or none for `nondet`, and its place.
    pub initial: Option<(Option<Expr>, Span)>,
}

#[derive(Clone, Debug)]
pub struct Atom {
    pub kind: AtomKind,
    pub name: Option<Name>,
    pub controls: Vec<Place>,
    pub reads: Vec<Place>,
    pub awaits: Vec<Place>,
    /// Present and empty in `init update`, which shares the commands of `update`.
    pub init: Option<Vec<Command>>,
    pub update: Vec<Command>,
    /// The keyword of a timed model's `wait` section.
    pub wait: Option<Span>,
    pub heading: Span,
}

#[derive(Clone, Debug)]
pub struct Command {
    /// `must "…":` or `may "…":`.
    pub requirement: Option<(crate::model::Level, Name)>,
    /// Those of each `for r in D :`.
    pub binders: Vec<Binder>,
    pub label: Option<Name>,
    pub guard: Guard,
    pub assigns: Vec<Assign>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Guard {
    When(Expr),
    Default(Span),
}

#[derive(Clone, Debug)]
pub struct Assign {
    /// The `i` of each `forall i`.
    pub binders: Vec<Name>,
    pub target: Place,
    /// What follows the indices, from a field on.
    pub selectors: Vec<Selector>,
    pub action: Action,
}

/// A value that is absent behind `:=` is `nondet`.
#[derive(Clone, Debug)]
pub enum Action {
    /// `x' := value`.
    Set(Option<Expr>),
    /// `e!` or `e!(value)`.
    Issue(Option<Expr>),
    /// `e? := value`.
    IssueIf(Option<Expr>),
}

#[derive(Clone, Debug)]
pub struct ModuleExpr {
    pub kind: ModuleExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ModuleExprKind {
    Use(Name, Vec<Expr>),
    Parens(Box<ModuleExpr>),
    Next(Box<ModuleExpr>),
    Parallel(Vec<ModuleExpr>),
    Hide(Vec<Place>, Box<ModuleExpr>),
    Rename { inner: Box<ModuleExpr>, old: Vec<Place>, new: Vec<Place> },
    For(Box<Binder>, Box<ModuleExpr>),
    If { condition: Box<Expr>, then: Box<ModuleExpr>, otherwise: Box<ModuleExpr> },
}

impl Body {
    /// The declarations and the `def`s of a module that is written out.
    pub fn own_names(&self) -> (&[Decl], &[Macro]) {
        match self {
            Body::Leaf(Leaf { decls, macros, .. })
            | Body::Process(Process { decls, macros, .. }) => (decls, macros),
            Body::Composed(_) => (&[], &[]),
        }
    }
}

impl ModuleExpr {
    /// Calls `visit` with the name of every definition that is used.
    pub fn for_each_use<'a>(&'a self, visit: &mut impl FnMut(&'a Name)) {
        use ModuleExprKind::*;
        match &self.kind {
            Use(name, _) => visit(name),
            Parens(inner) | Next(inner) | Hide(_, inner) | Rename { inner, .. } | For(_, inner) => {
                inner.for_each_use(visit);
            }
            Parallel(parts) => parts.iter().for_each(|part| part.for_each_use(visit)),
            If { then, otherwise, .. } => {
                then.for_each_use(visit);
                otherwise.for_each_use(visit);
            }
        }
    }
}

/// `lemma name: imp refines spec under relation assuming invariants by step`.
#[derive(Clone, Debug)]
pub struct Lemma {
    pub name: Name,
    pub imp: ModuleExpr,
    /// The word that stands where `refines` should.
    pub verb: Name,
    /// For an invariant, `imp` again.
    pub spec: ModuleExpr,
    pub relation: Option<Name>,
    pub assumed: Vec<Citation>,
    pub step: Step,
}

/// `target = value`.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub target: Name,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub enum Step {
    Check,
    Witness(ModuleExpr),
    Map(Vec<Mapping>),
    /// `satisfies condition`, in place of all from `refines` on.
    Invariant(Expr),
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
