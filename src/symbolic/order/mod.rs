//! The order of the variables, from the structure of the model and then from sifting.
//!
//! Variables that one command, assignment or comparison relates are placed close together. Then
//! array indices move above their arrays, and words that exchange data are interleaved bit by bit.

mod arrange;
mod frequencies;
mod graph;
mod hubs;
mod named;
mod reordering;
mod variant;
mod words;

use refine_lang::model::{Atom, Expr, Module, VarId};

pub use named::note;
pub use reordering::with_reordering;
pub use variant::Variant;

use self::graph::DependencyGraph;
use self::hubs::Hubs;
use crate::mdd::Bit;
use crate::schedule::{Merit, Monitor, Stop, tuning};
use crate::system::System;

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
    graph.tie_parallel_arrays();
    let sizes = graph.units.iter().map(|unit| unit.bits.len() as i64).collect();
    let mut edges = graph.edges();
    hubs::discount_wide(&mut edges);
    let hubs = Hubs::new(graph.units.len(), &edges);
    let mut row = arrange::arrange(sizes, hubs.loosened(edges), variant.0, monitor)?;
    // The direction means nothing to the lengths of the edges, but much to saturation.
    if variant.0 % 2 == 1 {
        row.reverse();
    }
    let row = raise_selectors(&graph, row);
    let mut order = words::lay_out(&graph, &row, variant);
    if variant == Variant::default() {
        if let Some(given) = monitor.given_order() {
            order = named::arranged_as(&given, module, order);
        }
        note(module, &order, Merit::Guessed, monitor);
    }
    Ok(order)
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
    let position = arrange::positions(&row);
    row.sort_by_cached_key(|&unit| {
        let selected = &graph.units[unit].selects;
        let first = selected.iter().map(|&other| position[other]).min();
        let raised =
            first.filter(|&first| selected.len() > tuning::FEW_SELECTED && first < position[unit]);
        (raised.unwrap_or(position[unit]), raised.is_none(), position[unit])
    });
    row
}
