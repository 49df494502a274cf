//! Variables with indices: as values, and as the scalars that they name.

use super::expr::not_constant;
use super::literal::{constant, value_of};
use super::term::Term;
use super::wrapping::Role;
use super::{Checked, Checker, Env, Variables};
use crate::diagnostic::{Diagnostic, codes};
use crate::model::{Decl, Expr, ExprKind, Sort, Time, Type, VarId};
use crate::source::Span;
use crate::syntax::ast::{self, Mark, Name};

/// An index, with the names that it sees.
pub type Index<'a> = (&'a ast::Expr, Env<'a>);

/// A variable, an element or a bit.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub ty: &'a Type,
    pub vars: &'a [VarId],
}

/// What a name with some constant indices denotes.
pub enum Root<'a> {
    /// A variable, and how many of the indices are part of its name.
    Decl(&'a Decl, usize),
    /// Several elements that are declared on their own.
    Family(&'a [&'a Decl]),
}

static BIT: Type = Type::Plain(Sort::Bool);

/// The sort of the indices of a type, and the type of its parts.
pub fn dimension(ty: &Type) -> Option<(Sort, &Type)> {
    match ty {
        Type::Array { index, element } => Some((index.clone(), element)),
        Type::Plain(Sort::Word { width }) => {
            Some((Sort::Range { max: u64::from(*width) - 1 }, &BIT))
        }
        Type::Plain(_) => None,
    }
}

impl<'a> Part<'a> {
    pub fn of(decl: &'a Decl) -> Self {
        Self { ty: &decl.ty, vars: &decl.vars }
    }

    /// The parts one level down.
    pub fn parts(self) -> impl Iterator<Item = Part<'a>> {
        dimension(self.ty).into_iter().flat_map(move |(index, ty)| {
            let size = self.vars.len() / (index.max() as usize + 1);
            self.vars.chunks(size).map(move |vars| Part { ty, vars })
        })
    }

    fn at(self, index: &Expr) -> Option<Self> {
        let (sort, ty) = dimension(self.ty)?;
        let size = self.vars.len() / (sort.max() as usize + 1);
        Some(Part { ty, vars: self.vars.chunks(size).nth(value_of(index)? as usize)? })
    }
}

impl<'a> Checker<'a> {
    pub(super) fn root(&mut self, name: &Name, indices: &[Index<'_>]) -> Checked<Option<Root<'a>>> {
        let Some(variables): Option<&'a Variables<'a>> = self.variables else { return Ok(None) };
        if let Some(decl) = variables.decls.get(&*name.text) {
            return Ok(Some(Root::Decl(decl, 0)));
        }
        let Some(mut family) = variables.families.get(&*name.text) else { return Ok(None) };
        let mut element = name.text.to_string();
        for (used, (index, env)) in indices.iter().enumerate() {
            element = format!("{element}[{}]", self.loose_key(index, *env)?);
            if let Some(decl) = variables.decls.get(&*element) {
                return Ok(Some(Root::Decl(decl, used + 1)));
            }
            family = variables.families.get(&*element).ok_or_else(|| {
                Diagnostic::error(codes::UNKNOWN_NAME, format!("`{element}` is not declared"))
                    .label(index.span, "no such element")
                    .help(format!("only some elements are, such as `{}`", family[0].name))
            })?;
        }
        Ok(Some(Root::Family(family)))
    }

    /// The scalars of a place in an atom's lists.
    pub fn scalars(&mut self, place: &ast::Place, env: Env<'_>) -> Checked<Vec<VarId>> {
        let indices: Vec<Index<'_>> = place.indices.iter().map(|index| (index, env)).collect();
        let vars = match self.root(&place.name, &indices)? {
            Some(Root::Family(decls)) => decls.iter().flat_map(|d| &d.vars).copied().collect(),
            _ => self.part(place, env)?.vars.to_vec(),
        };
        self.context.list_entries.charge(vars.len(), place.span)?;
        Ok(vars)
    }

    /// The part of a variable that constant indices name.
    pub(super) fn part(&mut self, place: &ast::Place, env: Env<'_>) -> Checked<Part<'a>> {
        let indices: Vec<Index<'_>> = place.indices.iter().map(|index| (index, env)).collect();
        let (decl, used) = match self.root(&place.name, &indices)? {
            Some(Root::Decl(decl, used)) => (decl, used),
            Some(Root::Family(_)) => return Err(whole_array(place.span)),
            None => return Err(self.unknown(&place.name, env)),
        };
        indices[used..].iter().try_fold(Part::of(decl), |part, index| {
            let value = self.index(part.ty, *index)?;
            part.at(&value).ok_or_else(|| not_constant(index.0.span, "a constant index"))
        })
    }

    fn index(&mut self, ty: &Type, (index, env): Index<'_>) -> Checked<Expr> {
        let Some((sort, _)) = dimension(ty) else {
            return Err(Diagnostic::error(codes::BAD_INDEX, format!("`{ty}` takes no index"))
                .label(index.span, "this index is one too many")
                .help("only arrays and bitvectors have parts"));
        };
        let term = self.term(index, Some(&sort), env)?;
        if let (Type::Plain(_), Some(bit)) = (ty, term.number())
            && !self.context.is_moot
            && !(0..=sort.max().into()).contains(&bit)
        {
            return Err(Diagnostic::error(codes::BAD_INDEX, format!("`{ty}` has no bit {bit}"))
                .label(index.span, "here")
                .help(format!("its bits are 0 to {}", sort.max())));
        }
        Ok(self.coerce(term, &sort, Role::Index)?.expr)
    }

    pub(super) fn variable(
        &mut self,
        name: &Name,
        mark: Mark,
        indices: &[Index<'_>],
        span: Span,
    ) -> Checked<Term> {
        let Some(Root::Decl(decl, used)) = self.root(name, indices)? else {
            return Err(whole_array(span));
        };
        if (*decl.ty.leaf() == Sort::Event) != (mark == Mark::Query) {
            let name = &name.text;
            let (message, help) = match mark {
                Mark::Query => {
                    (format!("`{name}` is no event"), format!("its new value is `{name}'`"))
                }
                _ => (
                    format!("the event `{name}` has no value"),
                    format!("`{name}?` asks whether it occurs"),
                ),
            };
            return Err(Diagnostic::error(codes::EVENT_USE, message)
                .label(span, "here")
                .help(help));
        }
        let mut ty = &decl.ty;
        let mut values = Vec::new();
        for index in &indices[used..] {
            values.push(self.index(ty, *index)?);
            ty = dimension(ty).map_or(ty, |(_, element)| element);
        }
        let time = if mark == Mark::None { Time::Old } else { Time::New };
        Ok(Term::typed(self.select(Part::of(decl), &values, time, span)?, span))
    }

    fn select(
        &mut self,
        part: Part<'_>,
        indices: &[Expr],
        time: Time,
        span: Span,
    ) -> Checked<Expr> {
        let Some((index, rest)) = indices.split_first() else {
            let Type::Plain(sort) = part.ty else { return Err(whole_array(span)) };
            self.context.terms.charge(part.vars.len() - 1, span)?;
            part.vars.iter().try_for_each(|&var| self.check_access(var, time, span))?;
            return Ok(match sort {
                Sort::Word { .. } => {
                    Expr::new(sort.clone(), ExprKind::Word(part.vars.to_vec(), time))
                }
                _ => Expr::var(part.vars[0], sort, time),
            });
        };
        if let Some(element) = part.at(index) {
            return self.select(element, rest, time, span);
        }
        self.charge_copies(index.sort(), rest, span)?;
        let options = part.parts().map(|element| self.select(element, rest, time, span));
        Ok(selection(index, options.collect::<Checked<_>>()?))
    }

    /// Counts the options of a variable index, each of which repeats the `shared` expressions.
    fn charge_copies(&mut self, index: &Sort, shared: &[Expr], span: Span) -> Checked<()> {
        fn size(expr: &Expr) -> usize {
            1 + expr.operands().into_iter().map(size).sum::<usize>()
        }
        let each = 1 + shared.iter().map(size).sum::<usize>();
        self.context.terms.charge(each.saturating_mul(index.max() as usize + 1), span)
    }

    /// Indexes a value that is no variable.
    pub(super) fn bits(&mut self, term: Term, indices: &[Index<'_>]) -> Checked<Term> {
        indices.iter().try_fold(term, |term, index| {
            let span = term.span;
            let word = Self::settled(term)?;
            let index = self.index(&Type::Plain(word.sort().clone()), *index)?;
            let bit = |at: u64| match value_of(&word) {
                Some(value) => constant(&Sort::Bool, value >> at & 1),
                None => Expr::new(Sort::Bool, ExprKind::Bit(word.clone(), at as u32)),
            };
            let expr = match value_of(&index) {
                Some(at) => bit(at),
                None => {
                    self.charge_copies(index.sort(), std::slice::from_ref(&word), span)?;
                    selection(&index, (0..=index.sort().max()).map(bit).collect())
                }
            };
            Ok(Term::typed(expr, span))
        })
    }
}

fn selection(index: &Expr, options: Vec<Expr>) -> Expr {
    Expr::new(options[0].sort().clone(), ExprKind::Select { index: index.clone(), options })
}

pub(super) fn whole_array(span: Span) -> Diagnostic {
    Diagnostic::error(codes::BAD_INDEX, "a whole array is no value")
        .label(span, "this needs an index")
        .help("go through its elements: `forall i a'[i] := b[i]`, or `forall i in T : a[i] = b[i]`")
}
