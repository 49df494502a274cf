//! Processes as parts of a larger network. Each group of them has a turn of its own, and takes any
//! inputs in any round, with or without an action.

use std::sync::Arc;

use super::tiers::Tiers;
use super::turn::Lowering;
use super::{environment, number_actions, unlowered};
use crate::check::await_cycle;
use crate::diagnostic::Diagnostic;
use crate::model::{Atom, AtomKind, Class, Module, Network, NodeId, Purpose, Scratch};

pub struct Parted {
    /// Its written variables keep their numbers. It has a network only if there is just one group.
    pub module: Module,
    /// That of each group.
    pub networks: Vec<Network>,
}

/// Every process is in one of the `groups`, by its position, and so are all that share a variable
/// with it. The result has every round of `module`.
pub fn in_parts(module: &Module, groups: &[Vec<usize>]) -> Result<Parted, Diagnostic> {
    let mut networks = networks_of(&module.network, groups);
    let mut module = unlowered(module);
    for flag in module.breakdown_flags() {
        module.vars[flag.index()].class = Class::Private;
    }
    let mut scratch = Scratch::after(&module);
    let mut atoms = environment(&module, &Network::default(), &mut scratch);
    for atom in atoms.iter_mut().filter(|atom| module[atom.controls[0]].is_event()) {
        (atom.kind, atom.reads) = (AtomKind::Lazy, atom.controls.clone());
    }
    for network in &mut networks {
        number_actions(network, &mut scratch, module.span());
        let (tiers, first) = (Tiers::of_part(&module, network), &network.processes[0]);
        let node = common_ancestor(&module, network);
        let own = Lowering::new(&module, network, &tiers, &mut scratch).atoms()?;
        atoms.extend(own.into_iter().map(|it| Atom { node, span: first.span, ..it }));
    }
    module.atoms.extend(atoms);
    scratch.declare_in(&mut module, Purpose::Picks);
    module.network = Arc::new(match &networks[..] {
        [only] => only.clone(),
        _ => Network { first_scratch: module.network.first_scratch, ..Network::default() },
    });
    module.symmetries = Arc::default();
    module.sort_atoms().map_err(|cycle| await_cycle(&module, &cycle))?;
    Ok(Parted { module, networks })
}

/// The smallest node of the hierarchy that has all the processes. Each comes after its parent.
fn common_ancestor(module: &Module, network: &Network) -> NodeId {
    let join = |mut one: NodeId, mut other: NodeId| {
        while one != other {
            let deeper = if one > other { &mut one } else { &mut other };
            *deeper = module[*deeper].parent.expect("only the root has no parent");
        }
        one
    };
    network.processes.iter().map(|it| it.node).reduce(join).expect("a group has a process")
}

fn networks_of(whole: &Network, groups: &[Vec<usize>]) -> Vec<Network> {
    let mut places = vec![(0, 0); whole.processes.len()];
    let network = |(group, processes): (usize, &Vec<usize>)| {
        (0..).zip(processes).for_each(|(at, &process)| places[process] = (group, at));
        Network {
            processes: processes.iter().map(|&at| whole.processes[at].clone()).collect(),
            level: whole.level,
            first_scratch: whole.first_scratch,
            ..Network::default()
        }
    };
    let mut networks: Vec<Network> = groups.iter().enumerate().map(network).collect();
    for &(process, own) in &whole.handlers {
        let (group, at) = places[process];
        networks[group].handlers.push((at, own));
    }
    networks
}
