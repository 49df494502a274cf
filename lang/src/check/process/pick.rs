//! Free choices: the parameters of actions, `choose`, `either`, `may` and `nondet`.

use super::run::Run;
use crate::check::domain::{Domain, Repeats};
use crate::check::term::{Term, TermKind};
use crate::check::types::int_sort;
use crate::check::{Binding, Checked, Constant, Env, Frame};
use crate::data::{Members, selection};
use crate::model::BinaryOp::Lt;
use crate::model::{CollectionKind, Datum, Expr, Pick, PickKind, Role, Sort, Time, Type, Value};
use crate::source::Span;
use crate::syntax::ast::{self, Binder, TypeKind};

/// A list or a bag over at most this many values is gone through by value, if it has more places.
const FEW_VALUES: u128 = 64;

/// `terms[index]`, in which literals keep taking the type of their context.
fn one_of(terms: &[Term], first: Value, index: &Expr) -> Term {
    let (lower, upper) = terms.split_at(terms.len() / 2);
    if lower.is_empty() {
        return upper[0].clone();
    }
    let middle = first + lower.len() as Value;
    let (then, otherwise) = (one_of(lower, first, index), one_of(upper, middle, index));
    Term {
        span: then.span.to(otherwise.span),
        kind: TermKind::If(index.with(Lt, middle), then.into(), otherwise.into()),
    }
}

impl Run<'_> {
    pub(super) fn add_pick(&mut self, ty: &Type, kind: PickKind, span: Span) -> Checked<Datum> {
        let vars = self.checker.scratch(Role::Record, ty, span)?;
        self.checker.context.terms.charge(vars.len(), span)?;
        let value = Datum::variable(ty, &vars, Time::New);
        self.picks.push(Pick { vars, reached: self.checker.path.clone(), kind });
        Ok(value)
    }

    pub(super) fn any_value(&mut self, ty: &Type, span: Span) -> Checked<Datum> {
        self.add_pick(ty, PickKind::Any(ty.clone()), span)
    }

    /// The position of one of the options that are true.
    pub(super) fn among(&mut self, options: Vec<Expr>, span: Span) -> Checked<Expr> {
        let ty = Type::Plain(Sort::Range { max: options.len() as Value - 1 });
        Ok(self.add_pick(&ty, PickKind::Among(options), span)?.cells[0].clone())
    }

    /// One pick for a value of the domain that meets the condition, and whether there is one.
    /// Nothing if there can be none.
    pub(super) fn pick(
        &mut self,
        binder: &Binder,
        condition: Option<&ast::Expr>,
        env: Env<'_>,
    ) -> Checked<Option<(Term, Expr)>> {
        let (span, always) = (binder.domain.span, Expr::truth(true));
        let domain = self.checker.domain_of(&binder.domain, env)?;
        let is_numeral = matches!(domain, Domain::Numbers(..));
        let term = |value: Datum| match is_numeral {
            true => Term { kind: TermKind::Numeral(value), span },
            false => Term::data(value, span),
        };
        let domain = match (domain, &binder.domain.kind) {
            (Domain::Numbers(low, high), _) if low > high => return Ok(None),
            (Domain::Numbers(low, high), _) => Domain::Values(int_sort(low, high, span)?.into()),
            (Domain::Values(_), TypeKind::Enum(listed)) => {
                let member = |it: &ast::Variant| {
                    Term::of(Constant::Member(it.name.text.clone()), it.name.span)
                };
                Domain::Listed(listed.iter().map(member).collect())
            }
            (domain, _) => domain,
        };
        let (values, are_in): (Vec<Datum>, Vec<Expr>) = match &domain {
            Domain::Values(ty) if condition.is_none() => {
                return Ok(Some((term(self.any_value(ty, span)?), always)));
            }
            Domain::Values(ty) => {
                self.constants(ty, span)?.into_iter().map(|it| (it, always.clone())).unzip()
            }
            Domain::Elements(whole) => self.elements(whole, span)?.into_iter().unzip(),
            Domain::Listed(terms) => (Vec::new(), vec![always; terms.len()]),
            Domain::Numbers(..) => unreachable!("it has become a type"),
        };
        let terms = if let Domain::Listed(terms) = domain {
            terms
        } else {
            values.iter().cloned().map(term).collect()
        };
        if terms.is_empty() {
            return Ok(None);
        }
        let mut options = Vec::new();
        for (value, is_in) in terms.iter().zip(are_in) {
            let bindings = [(&*binder.name.text, Binding::Value(value.clone()))];
            let frame = Frame { bindings: &bindings, outer: env.frame };
            let fits = condition.map(|it| {
                self.checker.guarded(
                    || is_in.clone(),
                    |checker| checker.typed(it, &Sort::Bool, env.with(&frame)),
                )
            });
            options.push(fits.transpose()?.map_or(is_in.clone(), |fits| is_in.and(&fits)));
        }
        let (exists, index) = (Expr::any(options.iter().cloned()), self.among(options, span)?);
        Ok(Some((
            if values.is_empty() {
                one_of(&terms, 0, &index)
            } else {
                term(selection(&index, &values))
            },
            exists,
        )))
    }

    fn constants(&mut self, ty: &Type, span: Span) -> Checked<Vec<Datum>> {
        Ok(self.checker.values(ty, span)?.iter().map(|cells| Datum::constant(ty, cells)).collect())
    }

    fn elements(&mut self, whole: &Datum, span: Span) -> Checked<Vec<(Datum, Expr)>> {
        let members = Members::of(whole).expect("the domain is a collection");
        let count = members.of.element.value_count();
        if members.of.universe.is_some() || count > FEW_VALUES.min(members.of.capacity as u128) {
            return self.checker.candidates(whole, Repeats::Harmless, span);
        }
        self.checker.context.terms.charge(count as usize * whole.cells.len(), span)?;
        let values = self.constants(&members.of.element, span)?.into_iter();
        Ok(values.map(|value| (value.clone(), members.contains(&value))).collect())
    }

    /// A picked value as a report shows it. It breaks down only where it is used.
    pub(super) fn shown(&mut self, value: &Term, env: Env<'_>) -> Checked<Datum> {
        let first_mark = self.checker.marks.len();
        let shown = self.checker.settle(value.clone(), CollectionKind::Set, env);
        self.checker.marks.truncate(first_mark);
        shown
    }
}
