//! Whether a check goes by parts, by the whole, or by a race of the two.

use std::time::{Duration, Instant};

use refine_lang::model::{Module, VarId};

use super::automatic::{Found, by_parts, patience, state_bits};
use super::threads;
use super::tree::Proof;
use crate::classes::blocks;
use crate::monitor::Monitor;
use crate::refinement::{
    self, Attempt, AttemptResult, Decompose, Ladder, Method, Options, Outcome, Pair, Refutation,
    Undecided, Verdict, choose_relation,
};
use crate::{Abort, Error};

/// A system with no more state than this is most likely searched whole in no time.
const SMALL_BITS: usize = 24;
/// How long the likelier way has the cores to itself: a moment, and the time to set a search up.
const HEAD_START: Duration = Duration::from_millis(200);
const HEAD_START_PER_ATOM: Duration = Duration::from_micros(50);

#[derive(Clone, Debug)]
pub struct Checked {
    pub outcome: Outcome,
    /// If it holds by assume-guarantee.
    pub proof: Option<Proof>,
}

/// Decides whether `imp` refines `spec`, by assume-guarantee where `options.decompose` asks for it.
pub fn check(
    imp: &Module,
    spec: &Module,
    options: &Options,
    monitor: &Monitor,
) -> Result<Checked, Error> {
    let job = Job { imp, spec, options };
    let start = Instant::now();
    let answer = match options.decompose {
        Decompose::Always if job.splits() => job.by_parts(monitor)?,
        Decompose::Auto if options.ladder == Ladder::Auto && job.splits() => job.race(monitor)?,
        Decompose::Always | Decompose::Auto | Decompose::Never => None,
    };
    match answer {
        Some(found) if may_be_shortened(&found.outcome) => {
            let whole = threads::within(patience(start), monitor, |monitor| job.whole(monitor))?;
            let is_better = matches!(&whole.outcome.verdict, Verdict::Fails(Refutation::Run(run)) if run.shortest);
            if matches!(whole.outcome.verdict, Verdict::Holds) {
                return Err(Error::Fault(
                    "a check holds as a whole, but fails by parts".to_owned(),
                ));
            }
            Ok(if is_better { whole } else { found })
        }
        Some(answer) => Ok(answer),
        None => job.whole(monitor),
    }
}

fn may_be_shortened(outcome: &Outcome) -> bool {
    outcome.method() == Some(Method::AssumeGuarantee)
        && matches!(&outcome.verdict, Verdict::Fails(Refutation::Run(found)) if !found.shortest)
}

#[derive(Clone, Copy)]
enum Way {
    Parts,
    Whole,
}

struct Job<'a> {
    imp: &'a Module,
    spec: &'a Module,
    options: &'a Options,
}

impl Job<'_> {
    /// Whether Spec has several blocks, as it is or once a witness defines its private variables.
    fn splits(&self) -> bool {
        let is_private =
            |var: VarId| self.options.witness.is_none() && !self.spec[var].is_observable();
        blocks(&self.spec.atoms, is_private).len() > 1
    }

    fn whole(&self, monitor: &Monitor) -> Result<Checked, Error> {
        let outcome = refinement::check(self.imp, self.spec, self.options, monitor)?;
        Ok(Checked { outcome, proof: None })
    }

    /// Gives nothing if the premises cannot tell, or if they are stopped.
    fn by_parts(&self, monitor: &Monitor) -> Result<Option<Checked>, Error> {
        let pair = Pair::new(self.imp, self.spec)?;
        let Ok(choice) = choose_relation(self.spec, self.options, monitor) else { return Ok(None) };
        let (verdict, result, proof) =
            match by_parts(&pair, choice.relation(), self.options, monitor) {
                Ok(Some(Found::Proof(proof))) => {
                    (Verdict::Holds, AttemptResult::Proved, Some(proof))
                }
                Ok(Some(Found::Counterexample(found))) => {
                    (Verdict::Fails(Refutation::Run(found)), AttemptResult::Refuted, None)
                }
                Ok(None) => return Ok(None),
                Err(Abort::Stopped(_)) if monitor.check().is_ok() => return Ok(None),
                Err(Abort::Stopped(stop)) => {
                    (Verdict::Unknown(Undecided::Stopped(stop)), AttemptResult::Stopped, None)
                }
                Err(Abort::Failed(error)) => return Err(error),
            };
        let attempts = vec![Attempt { method: Method::AssumeGuarantee, result }];
        let (relation, observables) = (Some(choice), pair.observables);
        Ok(Some(Checked { outcome: Outcome { verdict, relation, attempts, observables }, proof }))
    }

    /// The first answer. Gives nothing if the whole has yet to be tried with all the memory.
    fn race(&self, monitor: &Monitor) -> Result<Option<Checked>, Error> {
        let run = |way: Way, monitor: &Monitor| match way {
            Way::Parts => self.by_parts(monitor),
            Way::Whole => self.whole(monitor).map(Some),
        };
        let is_final = |result: &Result<Option<Checked>, Error>| {
            !result.as_ref().is_ok_and(|answer| answer.as_ref().is_none_or(is_unknown))
        };
        let is_small = state_bits(self.imp) <= SMALL_BITS;
        let ways = if is_small { (Way::Whole, Way::Parts) } else { (Way::Parts, Way::Whole) };
        let delay = HEAD_START + HEAD_START_PER_ATOM * self.imp.atoms.len() as u32;
        let (early, late) = threads::race(ways, delay, monitor, run, is_final);
        // The whole may have given up before the premises had their turn.
        let is_due = is_small && !is_final(&early) && monitor.check().is_ok();
        let late = late.or_else(|| is_due.then(|| self.by_parts(monitor)));
        let answers = [early?, late.transpose()?.flatten()].into_iter().flatten();
        let (unknown, decided): (Vec<_>, Vec<_>) = answers.partition(is_unknown);
        let holds = |answer: &Checked| matches!(answer.outcome.verdict, Verdict::Holds);
        let fails = |answer: &Checked| matches!(answer.outcome.verdict, Verdict::Fails(_));
        if decided.iter().any(holds) && decided.iter().any(fails) {
            return Err(Error::Fault("a check by parts and one of the whole disagree".to_owned()));
        }
        let last_word = unknown.into_iter().next().filter(|_| monitor.check().is_err());
        Ok(decided.into_iter().next().or(last_word))
    }
}

fn is_unknown(answer: &Checked) -> bool {
    matches!(answer.outcome.verdict, Verdict::Unknown(_))
}
