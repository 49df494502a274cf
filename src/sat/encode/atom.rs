//! An atom's round as a function: inputs choose among the enabled commands, so none is ever wrong.

use refine_lang::model::{Atom, AtomKind, Expr, Guard, Phase, Rhs, Time, VarId};
use rustc_hash::FxHashMap;

use super::overlap::Overlap;
use super::source::{Builder, Source};
use super::wires::Wires;
use crate::monitor::Stop;
use crate::safety::blast::Blaster;
use crate::safety::step;
use crate::sat::aig::Lit;

/// When a command is taken, and the bits that it gives a scalar; none stand for any value.
type Write = (Lit, Option<Vec<Lit>>);

/// Defines the new values of what the atom controls.
pub fn encode(wires: &mut Wires, atom: &Atom) -> Result<(), Stop> {
    let taken = taken_commands(wires, atom)?;
    let mut writes: FxHashMap<VarId, Vec<Write>> = FxHashMap::default();
    let commands = atom.commands(wires.phase);
    let mut builder = Builder(&mut *wires);
    let mut blaster = Blaster::new(&mut builder);
    for &(command, when) in &taken.commands {
        for assign in &commands[command].assigns {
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
    for &var in &atom.controls {
        wires.check()?;
        let writes = writes.remove(&var).filter(|_| !wires.is_barred_event(var));
        *wires.new_value(var) = Some(merge(wires, atom, var, writes.unwrap_or_default(), &taken));
    }
    Ok(())
}

struct Taken {
    /// The position of each command that can be taken, and when it is. At most one is.
    commands: Vec<(usize, Lit)>,
    /// Whether one always is.
    is_total: bool,
}

fn taken_commands(wires: &mut Wires, atom: &Atom) -> Result<Taken, Stop> {
    let commands = atom.commands(wires.phase);
    let (positions, written): (Vec<usize>, Vec<&Expr>) = (commands.iter().enumerate())
        .filter_map(|(position, command)| match &command.guard {
            Guard::When(guard) => Some((position, guard)),
            Guard::Default => None,
        })
        .unzip();
    let overlap = Overlap::of(&written, wires.monitor)?;
    let may_sleep = match (wires.phase, atom.kind) {
        (Phase::Init, _) | (_, AtomKind::Plain) => Expr::truth(false),
        (Phase::Update, AtomKind::Lazy) => Expr::truth(true),
        (Phase::Update, AtomKind::Event) => step::silent(wires.module, atom.triggers()),
    };
    let mut builder = Builder(&mut *wires);
    let mut blaster = Blaster::new(&mut builder);
    let may_sleep = blaster.truth(&may_sleep)?;
    let guards = written.iter().map(|g| blaster.truth(g)).collect::<Result<Vec<_>, _>>()?;

    let aig = &mut wires.aig;
    let tired = if may_sleep == Lit::FALSE { Lit::FALSE } else { aig.leaf() };
    let awake = !aig.and(may_sleep, tired);
    // `enabled_from[i]`: some guard from the i-th on is true.
    let mut enabled_from = vec![Lit::FALSE; guards.len() + 1];
    for (at, &guard) in guards.iter().enumerate().rev() {
        enabled_from[at] = aig.or(guard, enabled_from[at + 1]);
    }
    let mut taken = Vec::new();
    let mut undecided = awake;
    for (at, &guard) in guards.iter().enumerate() {
        let mut when = aig.and(guard, undecided);
        if overlap.with_later[at] {
            let passes = aig.leaf();
            let passes = aig.and(passes, enabled_from[at + 1]);
            when = aig.and(when, !passes);
            undecided = aig.and(undecided, !when);
        }
        taken.push((positions[at], when));
    }
    let default = commands.iter().position(|command| command.guard == Guard::Default);
    if let Some(default) = default.filter(|_| overlap.has_gap) {
        taken.push((default, aig.and(awake, !enabled_from[0])));
    }
    let is_total = awake == Lit::TRUE && (default.is_some() || !overlap.has_gap);
    Ok(Taken { commands: taken, is_total })
}

/// The new value of a scalar, from the commands that assign it.
fn merge(
    wires: &mut Wires,
    atom: &Atom,
    var: VarId,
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
        None if wires.phase == Phase::Init || !atom.reads(var) => None,
        None if wires.module[var].is_event() => Some(vec![Lit::FALSE]),
        None => Some(wires.bits(var, Time::Old).to_vec()),
    };
    let mut value = or_any(wires, last_resort);
    for (when, bits) in writes.into_iter().rev() {
        for (bit, assigned) in value.iter_mut().zip(or_any(wires, bits)) {
            *bit = wires.aig.choose(when, assigned, *bit);
        }
    }
    value
}
