//! The SAT engine: the system as a circuit, searched to growing depths and proved safe by IC3.

pub mod aig;
mod bounded;
mod certify;
pub mod circuit;
pub mod encode;
mod equivalence;
mod ic3;
mod induction;
mod solver;
mod turns;
mod unrolling;

use std::rc::Rc;

use self::bounded::Bounded;
use self::certify::Proof;
use self::circuit::{Circuit, Cube};
use self::encode::{Encoding, Extent};
use self::turns::{Halt, Schedule, Turns};
use crate::Abort;
use crate::monitor::{Monitor, Stop};
use crate::safety::{Safety, Violation};

#[derive(Clone, Debug)]
pub enum Answer {
    /// No run that was asked about breaks a claim.
    Safe,
    Violated(Violation),
    /// The hidden scalars of a claim could not be eliminated at a reasonable size.
    Unsupported,
}

/// Decides whether every round keeps the claims. `Safe` rests on an invariant that a fresh solver
/// has confirmed. Like all that walks expressions, this needs a large stack.
pub fn find_violation(safety: &Safety, monitor: &Monitor) -> Result<Answer, Abort> {
    decide(safety, Schedule::InTurns, monitor)
}

/// The same by IC3 alone. Bounded search only shortens the run that it finds.
pub fn find_violation_by_ic3(safety: &Safety, monitor: &Monitor) -> Result<Answer, Abort> {
    decide(safety, Schedule::OnlyToShorten, monitor)
}

fn decide(safety: &Safety, schedule: Schedule, monitor: &Monitor) -> Result<Answer, Abort> {
    let Some((encoding, circuit)) = prepare(safety, monitor)? else {
        return Ok(Answer::Unsupported);
    };
    // The circuits, bounded search, the frames, and the obligations.
    let mut turns = Turns::new(Rc::clone(&circuit), schedule, &monitor.child(4));
    match prove(circuit, schedule, &mut turns) {
        Ok(proof) => {
            drop(turns);
            certify::certify(&encoding.circuit, &proof, monitor).map(|()| Answer::Safe)
        }
        Err(Halt::Found(run)) => {
            let (run, shortest) = turns.shorten(run)?;
            encoding.violation(&run, shortest, monitor).map(Answer::Violated)
        }
        Err(Halt::Stopped(stop)) => Err(stop.into()),
    }
}

/// Bounded search alone: a shortest violation among the runs of at most `rounds` rounds, round 0
/// included. `Safe` says nothing of longer runs.
pub fn find_violation_within(
    safety: &Safety,
    rounds: usize,
    monitor: &Monitor,
) -> Result<Answer, Abort> {
    let Some((encoding, circuit)) = prepare(safety, monitor)? else {
        return Ok(Answer::Unsupported);
    };
    let mut search = Bounded::new(circuit, &monitor.child(2));
    while search.safe_rounds() < rounds {
        if let Some(run) = search.advance()? {
            return encoding.violation(&run, true, monitor).map(Answer::Violated);
        }
    }
    Ok(Answer::Safe)
}

/// The question as a circuit, and the part of that which can influence a claim.
fn prepare(safety: &Safety, monitor: &Monitor) -> Result<Option<(Encoding, Rc<Circuit>)>, Stop> {
    monitor.check()?;
    let (sliced, monitor) = (safety.sliced(), &monitor.child(4));
    let encoding = Encoding::new(&sliced.system, &sliced.claims, Extent::Mentioned, monitor)?;
    let Some(encoding) = encoding else { return Ok(None) };
    let circuit = encoding.circuit.reduced(&encoding.circuit.distinct_latches(), monitor)?;
    Ok(Some((encoding, Rc::new(circuit))))
}

fn prove(mut circuit: Rc<Circuit>, schedule: Schedule, turns: &mut Turns) -> Result<Proof, Halt> {
    turns.spend(0)?;
    let representatives = equivalence::representatives(&circuit, turns)?;
    let mut excluded: Vec<Cube> = certify::disagreements(&representatives).collect();
    if !excluded.is_empty() {
        circuit = Rc::new(circuit.reduced(&representatives, turns.monitor())?);
        turns.switch_to(Rc::clone(&circuit));
    }
    if schedule == Schedule::InTurns
        && let Some(depth) = induction::prove(&circuit, turns)?
    {
        return Ok(Proof { excluded, depth });
    }
    excluded.extend(ic3::prove(&circuit, turns)?);
    Ok(Proof { excluded, depth: 0 })
}
