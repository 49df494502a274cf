//! Putting a safety question to the diagrams, to the SAT solver, or to both in a race.

use std::sync::mpsc;

use crate::hierarchy::{self, Outcome};
use crate::monitor::{Monitor, Stop};
use crate::safety::Safety;
pub use crate::sat::Answer;
use crate::symbolic::{self, Search};
use crate::threads::{self, CallOff};
use crate::{Abort, sat};

/// The steps that the diagrams take before the solver starts. Small questions thus always get the
/// same run, however busy the machine is.
const HEAD_START: u64 = 1 << 17;
/// The solver gets this fraction of the memory.
const SAT_SHARE: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Both, each on a thread of its own.
    #[default]
    Auto,
    Bdd,
    Sat,
}

/// Whether to use hierarchical reduction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reduce {
    #[default]
    Auto,
    Next,
    None,
}

/// How a question is searched. None of it changes the answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Strategy {
    pub engine: Engine,
    pub search: Search,
    pub reduce: Reduce,
}

/// Decides whether every round keeps the claims.
pub fn find_violation(
    safety: &Safety,
    strategy: Strategy,
    monitor: &Monitor,
) -> Result<Answer, Abort> {
    // Whoever picks a search or a reduction of the diagrams wants to see it run.
    let leaves_it_open = strategy.search == Search::Auto && strategy.reduce != Reduce::Next;
    match strategy.engine {
        Engine::Auto if leaves_it_open => race(safety, strategy, monitor, HEAD_START),
        Engine::Auto | Engine::Bdd => by_diagrams(safety, strategy, monitor),
        Engine::Sat => sat::find_violation(safety, monitor),
    }
}

fn by_diagrams(safety: &Safety, strategy: Strategy, monitor: &Monitor) -> Result<Answer, Abort> {
    let reduces = match strategy.reduce {
        Reduce::Auto => strategy.search == Search::Auto && hierarchy::pays(safety),
        Reduce::Next => true,
        Reduce::None => false,
    };
    if reduces {
        match hierarchy::find_violation(safety, strategy.search, monitor)? {
            Outcome::Safe(_) => return Ok(Answer::Safe),
            Outcome::Violated(violation) => return Ok(Answer::Violated(violation)),
            Outcome::Inconclusive => {}
        }
    }
    let violation = symbolic::find_violation(safety, strategy.search, monitor)?;
    Ok(violation.map_or(Answer::Safe, Answer::Violated))
}

/// Runs the diagrams and, once they have taken `head_start` steps, the solver too. The first answer
/// stops the other engine.
pub fn race(
    safety: &Safety,
    strategy: Strategy,
    monitor: &Monitor,
    head_start: u64,
) -> Result<Answer, Abort> {
    let (for_diagrams, for_solver) = (&monitor.child(1), &monitor.child(SAT_SHARE));
    std::thread::scope(|scope| {
        let (bell, rung) = mpsc::sync_channel(1);
        let _however_this_ends = CallOff(for_solver);
        let solver = threads::spawn(scope, move || {
            if head_start > 0 {
                rung.recv().ok();
            }
            let answer = sat::find_violation(safety, for_solver);
            if is_final(&answer) {
                for_diagrams.stop(Stop::Yield);
            }
            answer
        });
        let first =
            by_diagrams(safety, strategy, &for_diagrams.with_alarm(head_start, bell.clone()));
        if is_final(&first) {
            for_solver.stop(Stop::Yield);
        }
        drop(bell);
        match solver {
            Some(solver) => reconcile(first, threads::join(solver)),
            None => first,
        }
    })
}

fn is_final(answer: &Result<Answer, Abort>) -> bool {
    !matches!(answer, Ok(Answer::Unsupported) | Err(Abort::Stopped(_)))
}

fn reconcile(
    diagrams: Result<Answer, Abort>,
    solver: Result<Answer, Abort>,
) -> Result<Answer, Abort> {
    match (diagrams, solver) {
        (Err(fault @ Abort::Failed(_)), _) | (_, Err(fault @ Abort::Failed(_))) => Err(fault),
        (Ok(Answer::Safe), Ok(Answer::Violated(_)))
        | (Ok(Answer::Violated(_)), Ok(Answer::Safe)) => {
            Err(Abort::fault("the diagrams and the SAT solver disagree"))
        }
        (Ok(Answer::Violated(run)), Ok(other))
            if !run.shortest && matches!(other, Answer::Violated(_)) =>
        {
            Ok(other)
        }
        (Err(_), solver) if is_final(&solver) => solver,
        (diagrams, _) => diagrams,
    }
}
