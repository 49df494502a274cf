//! Types, and the domains of binders.

use chumsky::prelude::*;

use super::{Grammar, Rule, after, list, parens};
use crate::model::CollectionKind;
use crate::syntax::ast::{Binder, Expr, Field, Type, TypeKind, Variant};
use crate::syntax::{Token, Tokens};

/// No bound or size that a person writes is longer, and this keeps looking ahead cheap.
const MOST_TOKENS: usize = 1000;

/// The tokens from `at` on that lie in no bracket, up to the end of the bracket around.
fn outermost(tokens: &Tokens, at: usize) -> impl Iterator<Item = Token> {
    let rest = tokens.kinds().iter().skip(at).take(MOST_TOKENS);
    let with_depths = rest.scan(0_usize, |depth, &token| {
        let before = *depth;
        *depth = match token {
            Token::Open => before + 1,
            Token::Close => before.checked_sub(1)?,
            _ => before,
        };
        Some((before, token))
    });
    with_depths.filter(|(depth, _)| *depth == 0).map(|(_, token)| token)
}

fn starts_range(tokens: &Tokens, at: usize) -> bool {
    tokens.kinds().get(at) == Some(&Token::Open)
        && outermost(tokens, at + 1).any(|it| it == Token::Dots)
}

/// `list n of` or `bag n of`, and not a variable that has such a name.
fn starts_sized(tokens: &Tokens, at: usize) -> bool {
    use Token::*;
    let is_in_size = |token: &Token| {
        Token::NAMES.contains(token)
            || matches!(token, Number | Open | Plus | Minus | Times | Divide | Remainder)
            || matches!(token, If | Then | Else | Fi | Eq | Ne | Lt | Le | Gt | Ge | And | Or | Not)
    };
    (tokens.is_word(at, "list") || tokens.is_word(at, "bag"))
        && outermost(tokens, at + 1).find(|token| !is_in_size(token)) == Some(Of)
}

fn starts_symmetric(tokens: &Tokens, at: usize) -> bool {
    tokens.is_word(at, "symmetric")
        && matches!(tokens.kinds().get(at + 1), Some(Token::Name | Token::Number | Token::Open))
        && !tokens.starts_line(at + 1)
        && !tokens.is_word(at + 1, "where")
}

/// Whether a type starts here that is no expression. Trying both would take exponential time.
pub(super) fn starts_type(tokens: &Tokens, at: usize) -> bool {
    match tokens.kinds()[at] {
        Token::Bool | Token::Event | Token::Bitvector | Token::Array => true,
        Token::Open => starts_range(tokens, at),
        Token::Name => {
            tokens.is_word(at, "int") && starts_range(tokens, at + 1)
                || tokens.is_word(at, "set") && tokens.kinds().get(at + 1) == Some(&Token::Of)
                || starts_sized(tokens, at)
                || starts_symmetric(tokens, at)
        }
        _ => false,
    }
}

impl<'a> Grammar<'a> {
    /// `name in domain :`.
    pub fn binder(self, expr: &Rule<'a, Expr>, ty: &Rule<'a, Type>) -> Rule<'a, Box<Binder>> {
        self.bare_binder(expr, ty).then_ignore(just(Token::Colon)).map(Box::new).boxed()
    }

    /// `name in domain`.
    pub(super) fn bare_binder(
        self,
        expr: &Rule<'a, Expr>,
        ty: &Rule<'a, Type>,
    ) -> Rule<'a, Binder> {
        let elements = self.only_where(|tokens, at| !starts_type(tokens, at), expr.clone());
        let elements = elements.map(|expr| {
            expr.as_type()
                .unwrap_or_else(|| Type { span: expr.span, kind: TypeKind::Elements(expr.into()) })
        });
        let domain = self.only_where(starts_type, ty.clone()).or(elements).boxed();
        self.name()
            .then(after(Token::In, domain))
            .map(|(name, domain)| Binder { name, domain })
            .boxed()
    }

    pub fn ty(self, expr: &Rule<'a, Expr>) -> Rule<'a, Type> {
        recursive(|ty| {
            let (variants, ty) =
                (self.variants(expr, &ty.clone().boxed()), ty.map(Box::new).boxed());
            let (size, expr) =
                (self.size(expr).map(Box::new).boxed(), expr.clone().map(Box::new).boxed());
            let range = parens(expr.clone().then(after(Token::Dots, expr)).boxed());
            let element = after(Token::Of, ty.clone());
            let array = after(Token::Array, ty).then(element.clone());
            let kind = self.word("list").to(CollectionKind::List).or(any().to(CollectionKind::Bag));
            let sized = self.only_where(starts_sized, kind.then(size.clone().map(Some)).boxed());
            let collection = self.word("set").to((CollectionKind::Set, None)).or(sized);
            let duration = self.name().then(after(Token::Dots, self.name()).or_not());
            let kind = choice([
                just(Token::Bool).to(TypeKind::Bool).boxed(),
                just(Token::Event)
                    .ignore_then(element.clone().or_not())
                    .map(|carried| carried.map_or(TypeKind::Event, TypeKind::EventOf))
                    .boxed(),
                self.after_word("int", range.clone()).map(|(a, b)| TypeKind::Int(a, b)).boxed(),
                (collection.then(element))
                    .map(|((kind, capacity), element)| TypeKind::Collection {
                        kind,
                        capacity,
                        element,
                    })
                    .boxed(),
                self.only_where(starts_symmetric, any().ignore_then(size.clone()).boxed())
                    .map(TypeKind::Symmetric)
                    .boxed(),
                self.after_word("timer", parens(duration.boxed()))
                    .map(|(least, most)| TypeKind::Timer(least.clone(), most.unwrap_or(least)))
                    .boxed(),
                self.name().map(TypeKind::Named).boxed(),
                variants.map(TypeKind::Enum).boxed(),
                range.map(|(low, high)| TypeKind::Range(low, high)).boxed(),
                after(Token::Bitvector, size).map(TypeKind::Bitvector).boxed(),
                array.map(|(index, element)| TypeKind::Array { index, element }).boxed(),
            ]);
            self.nested(self.spanned(kind.boxed()).map(|(kind, span)| Type { kind, span }).boxed())
        })
        .boxed()
    }

    fn variants(self, expr: &Rule<'a, Expr>, ty: &Rule<'a, Type>) -> Rule<'a, Vec<Variant>> {
        let default = after(Token::Eq, expr.clone()).or_not();
        let field = group((self.name(), after(Token::Colon, ty.clone()), default))
            .map(|(name, ty, default)| Field { name, ty, default });
        let fields = parens(list(field.boxed())).or_not().map(Option::unwrap_or_default);
        let variant = self.name().then(fields).map(|(name, fields)| Variant { name, fields });
        list(variant.boxed()).delimited_by(just(Token::OpenCurly), just(Token::CloseCurly)).boxed()
    }
}
