//! A step as a function: inputs choose among the enabled commands, so none is ever wrong.

use refine_lang::model::{Expr, Rhs, Time, VarId};
use rustc_hash::FxHashMap;

use super::overlap::Overlap;
use super::source::{Builder, Source};
use super::wires::Wires;
use crate::sat::aig::{Aig, Lit};
use crate::schedule::Stop;
use crate::system::blast::Blaster;
use crate::system::step::{BranchKind, Rest, Step};

/// When a command is taken, and the bits that it gives a scalar; none stand for any value.
type Write = (Lit, Option<Vec<Lit>>);

/// Defines the new values of what the step controls.
pub fn encode(wires: &mut Wires, step: &Step) -> Result<(), Stop> {
    let taken = taken_commands(wires, step)?;
    let mut writes: FxHashMap<VarId, Vec<Write>> = FxHashMap::default();
    let mut builder = Builder(&mut *wires);
    let mut blaster = Blaster::new(&mut builder);
    for &(command, when) in &taken.commands {
        for assign in &step.branches[command].assigns {
            let bits = match &assign.value {
                Rhs::Nondet => None,
                Rhs::Expr(value) => Some(blaster.bits(value)?),
            };
            for (place, &var) in assign.targets.iter().enumerate() {
                let part = |bits: &Vec<Lit>| match assign.targets.len() {
                    1 => bits.clone(),
                    _ => vec![bits[place]],
                };
                writes.entry(var).or_default().push((when, bits.as_ref().map(part)));
            }
        }
    }
    for &(var, rest) in &step.controls {
        wires.check()?;
        let writes = writes.remove(&var).unwrap_or_default();
        *wires.new_value(var) = Some(merge(wires, var, rest, writes, &taken));
    }
    Ok(())
}

struct Taken {
    /// The position of each command that can be taken, and when it is. At most one is.
    commands: Vec<(usize, Lit)>,
    /// Whether one always is.
    is_total: bool,
}

fn taken_commands(wires: &mut Wires, step: &Step) -> Result<Taken, Stop> {
    let (positions, written): (Vec<usize>, Vec<&Expr>) = (step.branches.iter().enumerate())
        .filter(|(_, branch)| branch.kind == BranchKind::Guarded)
        .map(|(position, branch)| (position, &branch.guard))
        .unzip();
    let overlap = Overlap::of(&written, wires.monitor)?;
    let mut builder = Builder(&mut *wires);
    let mut blaster = Blaster::new(&mut builder);
    let may_sleep = blaster.truth(&step.may_sleep)?;
    let guards = written.iter().map(|g| blaster.truth(g)).collect::<Result<Vec<_>, _>>()?;

    let aig = &mut wires.aig;
    // With all inputs low the atom sleeps, so that a run shows only the steps that it needs.
    let wakes = if may_sleep == Lit::FALSE { Lit::TRUE } else { aig.leaf() };
    let awake = aig.or(!may_sleep, wakes);
    // `enabled_from[i]`: some guard from the i-th on is true.
    let mut enabled_from = vec![Lit::FALSE; guards.len() + 1];
    for (at, &guard) in guards.iter().enumerate().rev() {
        enabled_from[at] = aig.or(guard, enabled_from[at + 1]);
    }
    let whens = match may_sleep {
        Lit::TRUE => by_selector(aig, awake, &guards, &overlap),
        _ => by_priority(aig, awake, &guards, &enabled_from, &overlap),
    };
    let mut taken: Vec<(usize, Lit)> = positions.into_iter().zip(whens).collect();
    let default = step.branches.iter().position(|branch| branch.kind == BranchKind::Default);
    if let Some(default) = default.filter(|_| overlap.has_gap) {
        taken.push((default, aig.and(awake, !enabled_from[0])));
    }
    let is_total = awake == Lit::TRUE && (default.is_some() || !overlap.has_gap);
    Ok(Taken { commands: taken, is_total })
}

/// When each command is taken, if inputs name one and the atom sleeps unless that is enabled. No
/// command then depends on another's guard, which keeps cones and lemmas small.
fn by_selector(aig: &mut Aig, awake: Lit, guards: &[Lit], overlap: &Overlap) -> Vec<Lit> {
    // A command that excludes all later ones shares its name with the next.
    let count = 1 + overlap.with_later.iter().filter(|&&overlaps| overlaps).count();
    let mut names = vec![awake];
    while names.len() < count {
        let bit = aig.leaf();
        for at in 0..names.len().min(count - names.len()) {
            names.push(aig.and(names[at], bit));
            names[at] = aig.and(names[at], !bit);
        }
    }
    let mut name = 0;
    let when = |(&guard, &overlaps): (&Lit, &bool)| {
        let when = aig.and(guard, names[name]);
        name += usize::from(overlaps);
        when
    };
    guards.iter().zip(&overlap.with_later).map(when).collect()
}

/// The same, if it is the first enabled one that no input makes pass. The last cannot pass.
fn by_priority(
    aig: &mut Aig,
    awake: Lit,
    guards: &[Lit],
    enabled_from: &[Lit],
    overlap: &Overlap,
) -> Vec<Lit> {
    let (mut whens, mut undecided) = (Vec::new(), awake);
    for (at, &guard) in guards.iter().enumerate() {
        let mut when = aig.and(guard, undecided);
        if overlap.with_later[at] {
            let passes = aig.leaf();
            let passes = aig.and(passes, enabled_from[at + 1]);
            when = aig.and(when, !passes);
            undecided = aig.and(undecided, !when);
        }
        whens.push(when);
    }
    whens
}

/// The new value of a scalar, from the commands that assign it.
fn merge(
    wires: &mut Wires,
    var: VarId,
    rest: Rest,
    mut writes: Vec<Write>,
    taken: &Taken,
) -> Vec<Lit> {
    let mut any_value = None;
    let mut or_any = |wires: &mut Wires, bits: Option<Vec<Lit>>| {
        bits.unwrap_or_else(|| any_value.get_or_insert_with(|| wires.any_value(var)).clone())
    };
    let is_always_assigned = taken.is_total && writes.len() == taken.commands.len();
    let last_resort = match writes.pop_if(|_| is_always_assigned) {
        Some((_, bits)) => bits,
        None => match rest {
            Rest::Any => None,
            Rest::Absent => Some(vec![Lit::FALSE; wires.module[var].sort.bits()]),
            Rest::Stays => Some(wires.bits(var, Time::Old).to_vec()),
        },
    };
    let mut value = or_any(wires, last_resort);
    for (when, bits) in writes.into_iter().rev() {
        for (bit, assigned) in value.iter_mut().zip(or_any(wires, bits)) {
            *bit = wires.aig.choose(when, assigned, *bit);
        }
    }
    value
}
