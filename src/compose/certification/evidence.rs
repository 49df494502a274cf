//! The sets that engines end with, in the words of a certificate.

use refine_lang::model::{Atom, Module, Role, VarId};

use crate::certificate::format::{Antichain, DiagramNode, Inductive, Scalar, States, Values};
use crate::certificate::{always_idles, reading};
use crate::engine::Invariant;
use crate::error::Abort;
use crate::mdd::{Bit, Diagram};
use crate::refinement::idling_invariant;
use crate::schedule::Monitor;

/// The most states of Spec in one set of an antichain.
const LARGEST_SET: usize = 4096;

/// None for a variable that a search has added, and that is 0 in every state that counts.
type Renumber<'a> = &'a dyn Fn(VarId) -> Option<Scalar>;

fn nodes(diagram: &Diagram, scalar: Renumber) -> Vec<DiagramNode> {
    let node = |(Bit { var, bit }, low, high)| {
        scalar(var).map_or((0, 0, low, low), |it| (it, bit, low, high))
    };
    diagram.decisions().map(node).collect()
}

/// Those that are in all its sets.
pub fn states(diagram: &Diagram, scalar: Renumber) -> States {
    let order = diagram.order().iter().filter_map(|it| Some((scalar(it.var)?, it.bit))).collect();
    let (nodes, roots) = (nodes(diagram, scalar), diagram.roots().collect());
    States { nodes, roots, excluded: Vec::new(), order }
}

pub fn inductive(invariant: &Invariant, scalar: Renumber) -> Option<Inductive> {
    match invariant {
        Invariant::States(diagram) => Some(Inductive { states: states(diagram, scalar), depth: 0 }),
        Invariant::Clauses { excluded, depth } => {
            let counts = |cube: &&Vec<(VarId, usize, bool)>| {
                cube.iter().all(|it| scalar(it.0).is_some() || !it.2)
            };
            let renumbered = |cube: &Vec<(VarId, usize, bool)>| {
                cube.iter()
                    .filter_map(|&(var, bit, value)| Some((scalar(var)?, bit, value)))
                    .collect()
            };
            let excluded = excluded.iter().filter(counts).map(renumbered).collect();
            Some(Inductive { states: States { excluded, ..States::default() }, depth: *depth })
        }
        _ => None,
    }
}

/// None if a set over Spec's `state` is too large to list.
pub fn antichain(
    diagram: &Diagram,
    module: &Module,
    state: &[VarId],
    scalar: Renumber,
) -> Option<Antichain> {
    let roots = Vec::from_iter(diagram.roots());
    let pair = |set: usize| {
        let mut members = diagram.members(set + 1, state, LARGEST_SET)?;
        members.retain(|it| {
            it.iter().zip(state).all(|(value, &var)| *value <= module[var].sort.max())
        });
        Some((roots[set], members))
    };
    let pairs: Vec<_> = (0..roots.len()).step_by(2).map(pair).collect::<Option<_>>()?;
    let of_impl = |var: VarId| scalar(var).filter(|_| !state.contains(&var));
    let scalars = state.iter().map(|&var| scalar(var)).collect::<Option<_>>()?;
    Some(Antichain { nodes: nodes(diagram, &of_impl), scalars, pairs })
}

/// Why some atoms over the scalars of `module` can idle. With `is_whole` they are all of a
/// specification, whose breakdowns do not count and whose `nondet`s are drawn anew.
pub fn idling(
    (module, atoms): (&Module, &[&Atom]),
    (table, scalar): (&[Values], &dyn Fn(VarId) -> Scalar),
    is_whole: bool,
    monitor: &Monitor,
) -> Result<Option<Inductive>, Abort> {
    let with_role = |role: Role| {
        let vars = module.var_ids().take(if is_whole { usize::MAX } else { 0 });
        Vec::from_iter(vars.filter(|&it| module[module[it].decl].role == role).map(scalar))
    };
    let (plain, [flags, drawn]) = (
        Vec::from_iter(atoms.iter().map(|it| reading::atom(it, scalar))),
        [Role::Breakdown, Role::Nondet].map(with_role),
    );
    let serves = |proof: &Inductive| {
        always_idles(table, plain.iter().collect(), [&flags, &drawn], proof).is_ok()
    };
    if serves(&Inductive::default()) {
        return Ok(Some(Inductive::default()));
    }
    let mut part = Module { atoms: atoms.iter().map(|&it| it.clone()).collect(), ..module.clone() };
    part.sort_atoms().map_err(|_| Abort::fault("the awaits of a block form a cycle"))?;
    let known = |var: VarId| (var.index() < module.vars.len()).then(|| scalar(var));
    Ok(idling_invariant(&part, monitor)?.and_then(|it| inductive(&it, &known)).filter(serves))
}
