//! The order of the variables, from the structure of the model.
//!
//! Variables that one command, assignment or comparison relates are placed close together. Then
//! array indices move above their arrays, and words that exchange data are interleaved bit by bit.

mod arrange;
mod graph;
mod words;

use refine_lang::model::{Atom, Expr, Module, VarId};

use self::graph::DependencyGraph;
use crate::mdd::Bit;
use crate::schedule::{Monitor, Stop, tuning};
use crate::system::System;

/// Which of several plausible orders to take: 0 is the best guess, and others differ from it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variant(pub u64);

impl Variant {
    /// The first few.
    pub fn all(wanted: usize) -> impl Iterator<Item = Self> {
        (0..wanted.min(tuning::MOST_VARIANTS) as u64).map(Self)
    }

    /// What an engine is called when it runs as this variant.
    pub fn name(self, engine: &str) -> String {
        if self.0 == 0 { engine.to_owned() } else { format!("{engine} {}", self.0 + 1) }
    }
}

/// The bits of every variable that the atoms or the conditions mention, and of `others`, from the top down.
pub fn choose<'a>(
    module: &Module,
    atoms: impl IntoIterator<Item = &'a Atom>,
    conditions: impl IntoIterator<Item = &'a Expr>,
    others: &[VarId],
    variant: Variant,
    monitor: &Monitor,
) -> Result<Vec<Bit>, Stop> {
    let mut graph = DependencyGraph::new(module);
    for atom in atoms {
        graph.add_atom(atom);
        monitor.spend(tuning::ORDER_PER_TERM * graph.take_work())?;
    }
    for condition in conditions {
        graph.add_condition(condition);
        monitor.spend(tuning::ORDER_PER_TERM * graph.take_work())?;
    }
    for &var in others {
        graph.unit(var);
    }
    let sizes = graph.units.iter().map(|unit| unit.bits.len() as i64).collect();
    let mut row = arrange::arrange(sizes, graph.edges(), variant.0, monitor)?;
    if variant.0 % 2 == 1 {
        row.reverse();
    }
    Ok(words::lay_out(&graph, &raise_selectors(&graph, row), variant))
}

/// An order for all that a system has.
pub fn of_system(system: &System, variant: Variant, monitor: &Monitor) -> Result<Vec<Bit>, Stop> {
    let System { module, claims, watched, .. } = system;
    let conditions = claims.iter().flat_map(|claim| [&claim.init, &claim.update]);
    choose(
        module,
        &module.atoms,
        conditions,
        &[&watched.old[..], &watched.new].concat(),
        variant,
        monitor,
    )
}

/// A diagram that meets an array before its index must remember the whole array.
fn raise_selectors(graph: &DependencyGraph, mut row: Vec<usize>) -> Vec<usize> {
    const FEW: usize = 3;
    let position = arrange::positions(&row);
    row.sort_by_cached_key(|&unit| {
        let selected = &graph.units[unit].selects;
        let first = selected.iter().map(|&other| position[other]).min();
        let raised = first.filter(|&first| selected.len() > FEW && first < position[unit]);
        (raised.unwrap_or(position[unit]), raised.is_none(), position[unit])
    });
    row
}
