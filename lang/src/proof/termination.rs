//! Proves that a recursion ends for all sizes from some least ones on.

use std::fmt;

use itertools::Itertools;

use super::call_graph::{CallGraph, Size, View};
use super::sizes::{Evaluator, Family};
use crate::check::{Constant, Context};
use crate::diagnostic::{Diagnostic, codes};
use crate::syntax::ast::Name;

/// About so many choices of small sizes are followed one by one.
const SMALL_CHOICES: i128 = 1024;

/// The sizes that a lemma speaks of, as they read after "for every".
pub struct Sizes(Vec<(Name, Covered)>);

enum Covered {
    From(i128),
    Listed(Vec<Constant>),
}

impl fmt::Display for Sizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each = self.0.iter().map(|(Name { text, .. }, covered)| match covered {
            Covered::From(0) => text.to_string(),
            Covered::From(least) => format!("{text} >= {least}"),
            Covered::Listed(values) => format!("{text} in {{{}}}", values.iter().format(", ")),
        });
        write!(f, "{}", each.format(", "))
    }
}

struct Termination<'a> {
    context: &'a mut Context,
    network: &'a Name,
    body: Family<'a>,
    top: Family<'a>,
    large: i128,
}

/// The sizes for which `top` is a finite network. They must be all from some least ones on.
pub fn covered_sizes(
    network: &Name,
    body: Family<'_>,
    top: Family<'_>,
    context: &mut Context,
) -> Result<Sizes, Diagnostic> {
    let dimensions = body.sizes.len().max(top.sizes.len()).max(1) as u32;
    let fits = |count: &i128| count.saturating_pow(dimensions) <= SMALL_CHOICES;
    let large = (4..).take_while(fits).last().unwrap_or(3);
    Termination { context, network, body, top, large }.over_any_types()
}

impl Termination<'_> {
    /// A parameter has no declared type. It is taken for a number, unless it is used otherwise.
    fn over_any_types(&mut self) -> Result<Sizes, Diagnostic> {
        let is_ill_typed =
            |error: &Diagnostic| [codes::TYPE_MISMATCH, codes::NOT_CONSTANT].contains(&error.code);
        let small = (0..self.large).map(Constant::Number).map(Size::Exact);
        let numbers = small.chain([Size::Large]).collect_vec();
        let count = self.top.sizes.len();
        let mut error = match self.in_any_view(&vec![numbers.clone(); count]) {
            Err(error) if is_ill_typed(&error) => error,
            result => return result,
        };
        let truths = [false, true].map(Constant::Truth).map(Size::Exact).to_vec();
        let members = self.top.scope.members.iter().sorted();
        let members = members.map(|name| Size::Exact(Constant::Member(name.as_str().into())));
        let types = [numbers, truths, members.collect()].into_iter().filter(|ty| !ty.is_empty());
        for domains in std::iter::repeat_n(types, count).multi_cartesian_product().skip(1) {
            match self.in_any_view(&domains) {
                Ok(sizes) => return Ok(sizes),
                Err(other) if other.code == codes::LIMIT => break,
                Err(other) if is_ill_typed(&error) && !is_ill_typed(&other) => error = other,
                Err(_) => {}
            }
        }
        Err(error)
    }

    fn in_any_view(&mut self, domains: &[Vec<Size>]) -> Result<Sizes, Diagnostic> {
        self.covered(domains, None).or_else(|error| {
            let pairs =
                (0..self.body.sizes.len()).tuple_combinations().flat_map(|(a, b)| [(a, b), (b, a)]);
            let mut pairs = pairs.filter(|_| error.code == codes::INDUCTION);
            pairs.find_map(|pair| self.covered(domains, Some(pair)).ok()).ok_or(error)
        })
    }

    fn covered(
        &mut self,
        domains: &[Vec<Size>],
        distance: Option<(usize, usize)>,
    ) -> Result<Sizes, Diagnostic> {
        let Self { top, large, .. } = *self;
        let mut evaluator = Evaluator::new(self.context, self.network);
        let choices = evaluator.product(domains.to_vec(), top.expr.span)?;
        let faults =
            CallGraph::new(evaluator, self.body, View { large, distance }).faults(top, &choices)?;
        let number = |size: &Size| match size {
            Size::Exact(Constant::Number(number)) => Some(*number),
            Size::Exact(_) => None,
            Size::Large => Some(large),
        };
        let least = |at: usize| {
            let ending = choices.iter().zip(&faults).filter(|(_, fault)| fault.is_none());
            ending.filter_map(|(sizes, _)| number(&sizes[at])).min()
        };
        let least = (0..domains.len()).map(least).collect_vec();
        for (sizes, fault) in choices.iter().zip(faults) {
            let is_covered = sizes.iter().zip(&least).all(|(size, least)| number(size) >= *least);
            if let Some(fault) = fault.filter(|_| is_covered) {
                let message = format!("{}, for {}", fault.message, describe(top.sizes, sizes));
                return Err(Diagnostic { message, ..Diagnostic::clone(&fault) });
            }
        }
        let covered = least.into_iter().zip(domains).map(|(least, domain)| {
            let listed = domain.iter().filter_map(|size| match size {
                Size::Exact(value) => Some(value.clone()),
                Size::Large => None,
            });
            least.map_or_else(|| Covered::Listed(listed.collect()), Covered::From)
        });
        Ok(Sizes(top.sizes.iter().cloned().zip(covered).collect()))
    }
}

fn describe(names: &[Name], sizes: &[Size]) -> String {
    let mut each = names.iter().zip(sizes).map(|(name, size)| match size {
        Size::Exact(value) => format!("{} = {value}", name.text),
        Size::Large => format!("large {}", name.text),
    });
    each.join(", ")
}
