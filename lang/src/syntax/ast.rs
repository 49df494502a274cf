//! The syntax tree. Spans point into the text that the user wrote.

use std::rc::Rc;
use std::sync::Arc;

use crate::model::{AtomKind, BinaryOp, Class};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Arc<str>,
    pub span: Span,
}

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
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    Leaf(Leaf),
    Composed(ModuleExpr),
}

/// What stands between `module M` and `endmodule`.
#[derive(Clone, Debug)]
pub struct Leaf {
    pub decls: Vec<Decl>,
    pub macros: Vec<Macro>,
    pub atoms: Vec<Atom>,
}

#[derive(Clone, Debug)]
pub struct Decl {
    pub class: Class,
    pub names: Vec<Place>,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    Bool,
    Event,
    Named(Name),
    Enum(Vec<Name>),
    Range(Box<Expr>, Box<Expr>),
    Bitvector(Box<Expr>),
    Array { index: Box<Type>, element: Box<Type> },
}

/// A variable or a part of one, with constant indices.
#[derive(Clone, Debug)]
pub struct Place {
    pub name: Name,
    pub indices: Vec<Expr>,
    pub span: Span,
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
    pub action: Action,
}

/// A value that is absent is `nondet`.
#[derive(Clone, Debug)]
pub enum Action {
    /// `x' := value`.
    Set(Option<Expr>),
    /// `e!`.
    Issue,
    /// `e? := value`.
    IssueIf(Option<Expr>),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// What follows a variable: nothing, `'` or `?`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    None,
    Prime,
    Query,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Binary(BinaryOp),
    Times,
    Divide,
    Remainder,
}

/// An operator and its right operand.
#[derive(Clone, Debug)]
pub struct Link {
    pub operator: Operator,
    pub span: Span,
    pub operand: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Forall,
    Exists,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Nothing if the digits need more than 64 bits.
    Number(Option<u64>),
    Truth(bool),
    /// `x`, `x'[i]`, `e?`, a constant, or a value of an enumeration.
    Name {
        name: Name,
        mark: Mark,
        indices: Vec<Expr>,
    },
    Call(Name, Vec<Expr>),
    /// `(word)[index]`.
    Bit(Box<Expr>, Box<Expr>),
    Parens(Box<Expr>),
    /// `(value : type)`.
    Typed(Box<Expr>, Box<Type>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// Operators of one level, kept flat so that a long chain makes no deep tree.
    Chain(Box<Expr>, Vec<Link>),
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Quantified {
        quantifier: Quantifier,
        binder: Box<Binder>,
        body: Box<Expr>,
    },
}

/// `name in domain`.
#[derive(Clone, Debug)]
pub struct Binder {
    pub name: Name,
    pub domain: Type,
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

impl Expr {
    /// The direct subexpressions, without those inside types.
    pub fn operands(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &self.kind {
            Number(_) | Truth(_) => Vec::new(),
            Name { indices: list, .. } | Call(_, list) => list.iter().collect(),
            Bit(word, index) => vec![word, index],
            Parens(inner) | Typed(inner, _) | Not(inner) | Negate(inner) => vec![inner],
            Chain(first, links) => {
                std::iter::once(&**first).chain(links.iter().map(|link| &link.operand)).collect()
            }
            If { condition, then, otherwise } => vec![condition, then, otherwise],
            Quantified { body, .. } => vec![body],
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
