//! The questions that a search over single states answers: counts, claims, and inclusion in Spec.
//!
//! Against Spec, each state of Impl comes with the set of states that Spec can be in. One that was
//! met with a subset is skipped: De Wulf, Doyen, Henzinger and Raskin, "Antichains" (CAV 2006).

use std::sync::Arc;

use dashu_int::UBig;
use refine_lang::model::{Expr, Phase, Symmetry, Value};

use super::subsets::Subsets;
use super::{Answer, Invariant, Problem, Product, Variant};
use crate::error::Abort;
use crate::explicit::{Explored, Interest, Machine, PermutationGroup, Unwanted, explore, wander};
use crate::interpret::{Partial, eval};
use crate::mdd::{Bit, Diagram, Space};
use crate::schedule::{Monitor, tuning};
use crate::system::{System, Violation};

/// The number of states that can be reached through those that meet the conditions, and meet them too.
pub fn count(
    system: &Arc<System>,
    conditions: &[Expr],
    symmetries: &[Symmetry],
    monitor: &Monitor,
) -> Result<Option<UBig>, Abort> {
    let machine = Machine::new(system, &Interest { conditions, ..Interest::default() }, monitor)?;
    Ok(match alone(&machine, Unwanted::Skipped, symmetries, monitor)? {
        Some(Explored::All(count, _)) => Some(count),
        _ => None,
    })
}

/// The reachable states as a diagram in this order, unless they cannot be listed.
pub fn states(
    system: &Arc<System>,
    order: &[Bit],
    monitor: &Monitor,
) -> Result<Option<Diagram>, Abort> {
    let machine = Machine::new(system, &Interest::default(), monitor)?;
    // It looks for no fault, so its depth must not count as one without any.
    let explored =
        monitor.aside("", || explore(&machine, None, &mut Unwanted::Skipped, monitor))?;
    let Some(Explored::All(_, rows)) = explored else { return Ok(None) };
    let mut lease = monitor.lease();
    lease.hold(rows.bytes())?;
    let space = Space::new(&system.module, order.to_vec(), monitor)?;
    let states = space.of_states(
        rows.count() as u32,
        |Bit { var, bit }| machine.place_of(var, bit),
        |state, (word, mask)| rows.get(state)[word] & mask != 0,
    )?;
    Ok(Some(Diagram::of(&space, [&states])?))
}

fn alone(
    machine: &Machine,
    mut unwanted: Unwanted,
    symmetries: &[Symmetry],
    monitor: &Monitor,
) -> Result<Option<Explored>, Abort> {
    let usable =
        PermutationGroup::most_of(symmetries, monitor, |some| machine.state_group(some).is_some());
    let usable: Vec<Symmetry> = usable.into_iter().map(|at| symmetries[at].clone()).collect();
    let group = machine.state_group(&usable).filter(|_| !usable.is_empty());
    explore(machine, group.as_ref(), &mut unwanted, monitor)
}

pub fn search(problem: &Problem, _: Variant, monitor: &Monitor) -> Result<Answer, Abort> {
    let Some(machine) = problem.machine(monitor)? else { return Ok(Answer::GaveUp) };
    Ok(match alone(machine, Unwanted::Sought, &problem.symmetries, monitor)? {
        None => Answer::GaveUp,
        Some(Explored::All(..)) => Answer::Holds(Invariant::Listed),
        Some(Explored::Found(rounds)) => {
            Answer::Fails(Violation { shortest: true, ..violation(&problem.system, rounds)? })
        }
    })
}

/// By random walks. It never ends if it finds no fault.
pub fn sample(problem: &Problem, variant: Variant, monitor: &Monitor) -> Result<Answer, Abort> {
    let Some(machine) = problem.machine(monitor)? else { return Ok(Answer::GaveUp) };
    Ok(match wander(machine, &mut Unwanted::Sought, variant.0, monitor)? {
        None => Answer::GaveUp,
        Some(rounds) => Answer::Fails(violation(&problem.system, rounds)?),
    })
}

fn violation(system: &System, rounds: Vec<Partial>) -> Result<Violation, Abort> {
    let claim =
        broken_claim(system, &rounds).ok_or_else(|| Abort::fault("a run breaks no claim"))?;
    Ok(Violation { rounds, claim, shortest: false })
}

fn broken_claim(system: &System, rounds: &[Partial]) -> Option<usize> {
    let mut states = rounds
        .iter()
        .rev()
        .map(|round| Vec::<Value>::from_iter(round.iter().map(|it| it.unwrap_or(0))));
    let (new, old) = (states.next()?, states.next());
    let phase = if old.is_some() { Phase::Update } else { Phase::Init };
    let old = old.unwrap_or_default();
    system.claims.iter().position(|claim| eval(claim.condition(phase), &old, &new) == 0)
}

/// Whether Spec can follow every run of Impl. Each symmetry is given as it acts on Impl and on Spec.
pub fn search_pair(
    product: &Product,
    symmetries: &[[Symmetry; 2]],
    monitor: &Monitor,
) -> Result<Answer, Abort> {
    let [imp, spec] = product.plain_machines(monitor)?;
    let fitting =
        symmetries.iter().filter(|[_, it]| spec.state_group(std::slice::from_ref(it)).is_some());
    let (own, theirs): (Vec<Symmetry>, Vec<Symmetry>) =
        fitting.map(|[a, b]| (a.clone(), b.clone())).unzip();
    let usable = PermutationGroup::most_of(&own, monitor, |some| {
        imp.state_group(some).and(imp.label_group(some)).is_some()
    });
    let [own, theirs] =
        [own, theirs].map(|all| Vec::from_iter(usable.iter().map(|&at| all[at].clone())));
    let mut subsets = Subsets::new(spec, product.stutters, tuning::MOST_TRIES, monitor);
    subsets.group = spec.state_group(&theirs).filter(|group| !group.is_trivial());
    let group = imp.state_group(&own).filter(|_| !own.is_empty());
    Ok(match explore(imp, group.as_ref(), &mut subsets, monitor)? {
        None => Answer::GaveUp,
        Some(Explored::All(..)) => Answer::Holds(Invariant::Listed),
        Some(Explored::Found(rounds)) => {
            Answer::Fails(Violation { rounds, claim: 0, shortest: true })
        }
    })
}

/// A run that Spec cannot follow, by random walks. It never ends if it finds none.
pub fn sample_pair(product: &Product, monitor: &Monitor) -> Result<Answer, Abort> {
    let [imp, spec] = product.plain_machines(monitor)?;
    let mut subsets = Subsets::new(spec, product.stutters, tuning::MOST_TRIES_IN_A_WALK, monitor);
    Ok(match wander(imp, &mut subsets, 0, monitor)? {
        None => Answer::GaveUp,
        Some(rounds) => Answer::Fails(Violation { rounds, claim: 0, shortest: false }),
    })
}
