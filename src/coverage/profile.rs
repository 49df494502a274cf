//! Which variables and atoms the state space and its diagrams owe their size to.

use std::cmp::Reverse;

use dashu_int::UBig;
use refine_lang::model::{AtomId, DeclId, Module, Phase, Process, Purpose, Time, VarId};

use crate::mdd::Mdd;
use crate::schedule::Stop;
use crate::symbolic::Relations;

/// Each projection is a pass over the diagram of all states. Together they get about this many
/// nodes, but this many variables get one at least and at most.
const PROJECTED_NODES: usize = 1 << 19;
const LEAST_PROJECTED: usize = 4;
const MOST_PROJECTED: usize = 256;

#[derive(Debug)]
pub struct Profile {
    pub states: UBig,
    /// Of the diagram of the reachable states.
    pub nodes: usize,
    /// The latched variables, those with the most nodes first.
    pub variables: Vec<VariableSize>,
    /// Those with the most nodes first.
    pub atoms: Vec<AtomSize>,
    /// For each process, the nodes of the reachable states that test a variable of it.
    pub processes: Vec<usize>,
}

#[derive(Debug)]
pub struct VariableSize {
    pub decl: DeclId,
    pub bits: usize,
    /// The nodes of the reachable states that test it.
    pub nodes: usize,
    /// The states that remain when it is disregarded.
    pub states_without: Option<UBig>,
}

#[derive(Debug)]
pub struct AtomSize {
    pub atom: AtomId,
    /// The nodes of the reachable states that test a variable of it.
    pub state_nodes: usize,
    /// The nodes of its `update` relation.
    pub relation_nodes: usize,
}

impl Profile {
    pub(super) fn new(module: &Module, system: &Relations, states: &Mdd) -> Result<Self, Stop> {
        let space = &system.space;
        let mut nodes = vec![0; module.vars.len()];
        states.for_each_node(|level| nodes[space.var_at(level).index()] += 1);
        let nodes_of = |vars: &[VarId]| vars.iter().map(|var| nodes[var.index()]).sum::<usize>();
        let count = |set: &Mdd| set.count(space.levels_of_all(&system.state, Time::Old));
        let latched = |decl: DeclId| -> Vec<VarId> {
            module[decl].vars.iter().copied().filter(|&var| system.is_state(var)).collect()
        };
        let size = |decl: DeclId| {
            let bits = space.levels_of_all(&latched(decl), Time::Old).count();
            VariableSize { decl, bits, nodes: nodes_of(&module[decl].vars), states_without: None }
        };
        let decls = (0..module.decls.len()).map(DeclId::new);
        let decls = decls.filter(|&decl| !module[decl].role.is_scratch());
        let mut variables: Vec<VariableSize> = decls.map(size).filter(|it| it.bits > 0).collect();
        let total: usize = nodes.iter().sum();
        let projected = (PROJECTED_NODES / total.max(1)).clamp(LEAST_PROJECTED, MOST_PROJECTED);
        // A variable that takes all its values freely has no nodes, and multiplies the states.
        variables.sort_by_key(|it| Reverse(it.bits));
        if let Some(narrower) = variables.get_mut(projected / 2..) {
            narrower.sort_by_key(|it| Reverse(it.nodes));
        }
        for variable in variables.iter_mut().take(projected) {
            let levels = space.levels(space.levels_of_all(&latched(variable.decl), Time::Old))?;
            variable.states_without = Some(count(&states.exists(&levels)?)? >> variable.bits);
        }
        variables.sort_by_key(|it| (Reverse(it.nodes), it.decl));
        let size = |atom: AtomId| {
            Ok(AtomSize {
                atom,
                state_nodes: nodes_of(&module[atom].controls),
                relation_nodes: system
                    .parts([atom.index()], Phase::Update)?
                    .iter()
                    .map(Mdd::size)
                    .sum(),
            })
        };
        let written = module.atom_ids().filter(|&atom| module[atom].purpose == Purpose::Written);
        let mut atoms = written.map(size).collect::<Result<Vec<_>, Stop>>()?;
        atoms.sort_by_key(|it| Reverse(it.state_nodes + it.relation_nodes));
        let of_process = |it: &Process| it.controls.iter().map(|(var, _)| nodes[var.index()]).sum();
        let processes = module.network.processes.iter().map(of_process).collect();
        Ok(Self { states: count(states)?, nodes: total, variables, atoms, processes })
    }
}
