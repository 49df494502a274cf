//! A run that ends in a breakdown, and what the text of the model has to say about it.

use refine_lang::model::{Cause, Concrete, Module};
use refine_lang::source::Span;

use super::course::{Course, Requirement, TestedCondition};
use super::{Detail, Table};
use crate::Error;
use crate::interpret::{Breakdown, Run, atom_name};
use crate::traces::{Act, Trace};

/// The result of [`find_breakdown`](crate::find_breakdown).
#[derive(Debug)]
pub struct BrokenDown {
    /// Its last round is its first to break down.
    pub trace: Trace,
    /// Whether no shorter run breaks down.
    pub shortest: bool,
    pub(crate) fault: Mishap,
}

/// A breakdown, with who ran into it and how they came there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mishap {
    /// An action, a handler or an atom.
    pub who: String,
    pub cause: Cause,
    pub value: Option<Concrete>,
    /// The statement, or the part of it that is at fault.
    pub span: Span,
    /// From the outermost.
    pub requirements: Vec<Requirement>,
    /// The last conditions on the way there.
    pub tests: Vec<TestedCondition>,
}

impl Mishap {
    pub fn new(who: String, Breakdown { cause, value, span }: Breakdown, course: Course) -> Self {
        Self { who, cause, value, span, requirements: course.open, tests: course.tests }
    }

    /// That of the last round, if it breaks down.
    pub fn of_run(trace: &Trace) -> Option<Self> {
        let (breakdown, module, round) = (trace.breakdown()?, &trace.module, trace.last_round());
        let has_it = |span: Option<Span>| span == Some(breakdown.span);
        let performance = trace.performance(round);
        let performance = performance.filter(|it| has_it(it.breakdown.as_ref().map(|it| it.span)));
        if let Some(deed) = performance.as_ref().and_then(|it| it.deeds.last()) {
            return Some(Self::new(
                Act::new(module, deed).heading(),
                breakdown,
                Course::new(&deed.passed),
            ));
        }
        let is_culprit = |atom: &_| {
            let command = trace.command(round, *atom);
            let mut flags = module.breakdown_flags().into_iter();
            command.is_some()
                && flags.any(|it| {
                    trace.state(round)[it.index()] != 0 && trace.controller(it) == Some(*atom)
                })
        };
        let who = module.atom_ids().find(is_culprit).map(|atom| atom_name(module, atom));
        Some(Self::new(who.unwrap_or(module.name.clone()), breakdown, Course::default()))
    }

    /// As in "4 is outside `int(0..3)`".
    pub fn message(&self) -> String {
        self.cause.describe(self.value.as_ref())
    }
}

impl BrokenDown {
    /// It is a fault if the last round of the run does not break down.
    pub(crate) fn new(module: Module, run: Run, shortest: bool) -> Result<Self, Error> {
        let trace = Trace::new(module, run);
        let fault = Mishap::of_run(&trace)
            .ok_or_else(|| Error::Fault("a run that should break down does not".to_owned()))?;
        Ok(Self { trace, shortest, fault })
    }

    /// Why it breaks down, as in "4 is outside `int(0..3)`".
    pub fn cause(&self) -> String {
        self.fault.message()
    }

    /// The statement that breaks down, or the part of it that is at fault.
    pub fn span(&self) -> Span {
        self.fault.span
    }

    pub(crate) fn table(&self, detail: Detail) -> Table {
        Table::of_observables(&self.trace, detail)
    }
}
