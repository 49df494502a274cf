//! Expressions and types.

use std::sync::Arc;

use crate::model::{BinaryOp, CollectionKind};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Arc<str>,
    pub span: Span,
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
    Enum(Vec<Variant>),
    Range(Box<Expr>, Box<Expr>),
    Bitvector(Box<Expr>),
    Array {
        index: Box<Type>,
        element: Box<Type>,
    },
    Int(Box<Expr>, Box<Expr>),
    Symmetric(Box<Expr>),
    /// A set has no capacity.
    Collection {
        kind: CollectionKind,
        capacity: Option<Box<Expr>>,
        element: Box<Type>,
    },
    EventOf(Box<Type>),
    /// `timer(least..most)`. The lexer reads `1s` as a name. Plain `timer` is `Named`.
    Timer(Name, Name),
    /// Only as the domain of a binder: the elements of a collection.
    Elements(Box<Expr>),
}

/// A value of an enumeration.
#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Name,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub default: Option<Expr>,
}

/// `[index]` or `.field`. The name of a field may hold further dots.
#[derive(Clone, Debug)]
pub enum Selector {
    Index(Expr),
    Field(Name),
}

/// A variable with indices.
#[derive(Clone, Debug)]
pub struct Place {
    pub name: Name,
    pub indices: Vec<Expr>,
    pub span: Span,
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
    In,
    /// Its right operand names a value of an enumeration.
    Is,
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
    Count,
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
    /// `name: value`, as an argument.
    Labelled(Name, Box<Expr>),
    /// An argument that can only be a type, such as `set of bool`.
    Type(Box<Type>),
    /// `(word)[index]`, `head(queue).number`.
    Selected(Box<Expr>, Box<Selector>),
    /// `{a, b}`.
    Collection(Vec<Expr>),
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

impl Expr {
    /// The direct subexpressions, without those inside types.
    pub fn operands(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &self.kind {
            Number(_) | Truth(_) | Type(_) => Vec::new(),
            Name { indices: list, .. } | Call(_, list) | Collection(list) => list.iter().collect(),
            Selected(whole, selector) => match &**selector {
                Selector::Index(index) => vec![whole, index],
                Selector::Field(_) => vec![whole],
            },
            Parens(inner) | Typed(inner, _) | Not(inner) | Negate(inner) | Labelled(_, inner) => {
                vec![inner]
            }
            Chain(first, links) => {
                std::iter::once(&**first).chain(links.iter().map(|link| &link.operand)).collect()
            }
            If { condition, then, otherwise } => vec![condition, then, otherwise],
            Quantified { binder, body, .. } => match &binder.domain.kind {
                TypeKind::Elements(collection) => vec![collection, body],
                _ => vec![body],
            },
        }
    }

    /// The name that it is, if it has no mark and no index.
    pub fn bare_name(&self) -> Option<&Name> {
        match &self.kind {
            ExprKind::Name { name, mark: Mark::None, indices } if indices.is_empty() => Some(name),
            _ => None,
        }
    }

    /// The type that it spells: `T`, `{a, b}`, or what can be nothing else.
    pub fn as_type(&self) -> Option<Type> {
        let variant =
            |it: &Expr| Some(Variant { name: it.bare_name()?.clone(), fields: Vec::new() });
        let kind = match &self.kind {
            ExprKind::Type(ty) => return Some((**ty).clone()),
            ExprKind::Collection(names) if !names.is_empty() => {
                TypeKind::Enum(names.iter().map(variant).collect::<Option<_>>()?)
            }
            _ => TypeKind::Named(self.bare_name()?.clone()),
        };
        Some(Type { kind, span: self.span })
    }
}

impl Name {
    pub fn as_expr(&self) -> Expr {
        let kind = ExprKind::Name { name: self.clone(), mark: Mark::None, indices: Vec::new() };
        Expr { kind, span: self.span }
    }
}

impl Type {
    /// The expressions and the types that it is directly made of.
    pub fn parts(&self) -> (Vec<&Expr>, Vec<&Type>) {
        use TypeKind::*;
        match &self.kind {
            Bool | Event | Named(_) | Timer(..) => (Vec::new(), Vec::new()),
            Enum(variants) => {
                let fields = || variants.iter().flat_map(|variant| &variant.fields);
                (fields().flat_map(|it| &it.default).collect(), fields().map(|it| &it.ty).collect())
            }
            Range(low, high) | Int(low, high) => (vec![low, high], Vec::new()),
            Bitvector(expr) | Symmetric(expr) | Elements(expr) => (vec![expr], Vec::new()),
            Array { index, element } => (Vec::new(), vec![index, element]),
            Collection { capacity, element, .. } => {
                (capacity.as_deref().into_iter().collect(), vec![element])
            }
            EventOf(carried) => (Vec::new(), vec![carried]),
        }
    }
}
