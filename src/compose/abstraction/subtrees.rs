//! The walk up the tree of a module: list the leaves, and then join, hide and minimise in turn.

use std::rc::Rc;

use itertools::Itertools;
use refine_lang::lower::{Parted, in_parts};
use refine_lang::model::{Atom, Class, Module, NodeId, Purpose, Role, VarId};
use refine_lang::pair::{SilentRounds, sharing_groups};
use rustc_hash::{FxHashMap, FxHashSet};

use super::automaton::{Allowance, RoundAutomaton, Unbuilt, Wire};
use super::leaf::{CompoundInput, Pin, listed};
use super::minimal::{View, minimal};
use super::product::product;
use crate::compose::excerpt::Excerpt;
use crate::compose::pattern::{Shape, Writer};
use crate::error::Abort;
use crate::explicit::Numbering;
use crate::hierarchy::{Processes, Tree, greedy};
use crate::interpret::scalar_values;
use crate::schedule::{Monitor, tuning};

/// What a module does on some of its observables.
pub struct Interface {
    pub automaton: Rc<RoundAutomaton>,
    /// For each wire.
    pub scalars: Vec<VarId>,
    /// Whether it has the runs of the module only up to silent rounds.
    pub silence: SilentRounds,
}

/// A subtree.
#[derive(Clone)]
struct Component {
    /// A position in [`Joiner::automata`].
    automaton: u32,
    /// For each wire.
    ends: Vec<End>,
}

#[derive(Clone, Copy)]
struct End {
    scalar: VarId,
    /// The leaves in the subtree that have it.
    users: usize,
    /// Whether it is an event that occurs only with an action of one of those.
    needs_action: bool,
}

/// Two automata with the places for the wires of the second, or one alone, and how they are seen.
type Joint = (u32, Option<(u32, Vec<usize>)>, View);

struct Joiner<'a> {
    /// By scalar: how many leaves have it, and one more if it is observed.
    users: Vec<usize>,
    /// The events that occur only with an action of some leaf.
    sent_by_actions: FxHashSet<VarId>,
    silence: SilentRounds,
    automata: Numbering<Rc<RoundAutomaton>>,
    leaves: FxHashMap<(Shape, Vec<Pin>), u32>,
    joints: FxHashMap<Joint, u32>,
    most_edges: usize,
    monitor: &'a Monitor,
}

/// Silent rounds vanish only if `silence` says so and every leaf can idle. No subtree may take more
/// than `most_edges`.
pub fn interface(
    whole: &Module,
    observed: &[VarId],
    silence: SilentRounds,
    most_edges: usize,
    monitor: &Monitor,
) -> Result<Interface, Unbuilt> {
    monitor.spend(tuning::COPYING_PER_VARIABLE * whole.vars.len())?;
    let Parted { module, networks } = with_leaves(whole)?;
    let mut roles =
        FxHashMap::from_iter(networks.iter().filter_map(|it| Some((it.turn?, Pin::Turn))));
    roles.extend(module.breakdown_flags().into_iter().map(|flag| (flag, Pin::BreakdownFlag)));
    let in_turn = FxHashSet::from_iter(whole.network.inputs.iter().map(|input| input[0]));
    let (processes, mut users) = (Processes::of(&module), vec![0; module.vars.len()]);
    let mut atoms = vec![Vec::new(); processes.nodes.len()];
    module.atom_ids().for_each(|id| atoms[processes.of_atom(id)].push(&module[id]));
    let written = |atoms: &[&Atom], inputs: &[VarId]| {
        let mut writer = Writer::new(&module);
        writer.atoms(atoms);
        writer.set(inputs.iter().copied());
        writer.finish()
    };
    let mut patterns = Vec::from_iter(atoms.iter().map(|own| written(own, &[])));
    let mentioned = FxHashSet::from_iter(patterns.iter().flat_map(|it| it.vars.iter().copied()));
    // An input that nothing listens to still takes the turn.
    let ignored = whole.network.inputs.iter().filter(|input| !mentioned.contains(&input[0]));
    patterns.extend(ignored.map(|input| written(&[], input)));
    atoms.resize(patterns.len().max(1), Vec::new());
    patterns.resize(atoms.len(), written(&[], &[]));
    patterns.iter().flat_map(|it| &it.vars).chain(observed).for_each(|var| users[var.index()] += 1);
    let (automata, leaves, joints, sent_by_actions) = Default::default();
    let mut joiner =
        Joiner { users, sent_by_actions, silence, automata, leaves, joints, most_edges, monitor };
    let mut components = Vec::new();
    for (atoms, pattern) in atoms.iter().zip(patterns) {
        let pins = joiner.pins((&module, atoms), &pattern.vars, &roles, &in_turn);
        let wired = pattern.vars.iter().zip(&pins).filter(|(_, pin)| matches!(pin, Pin::Wired(_)));
        let scalars = Vec::from_iter(wired.map(|(&var, _)| var));
        let automaton = joiner.leaf((&module, atoms), &pattern.vars, (pattern.shape, pins))?;
        let ends = scalars.into_iter().zip(joiner.automata[automaton].events_of_actions());
        let ends = Vec::from_iter(ends.map(|(scalar, needs_action)| End {
            scalar,
            users: 1,
            needs_action,
        }));
        joiner.sent_by_actions.extend(ends.iter().filter(|it| it.needs_action).map(|it| it.scalar));
        components.push(Component { automaton, ends });
    }
    if !joiner.automata.all.iter().all(|it| it.can_idle()) {
        joiner.silence = SilentRounds::Count;
    }
    let root = joiner.along_some_tree(&processes, &components)?;
    let root = joiner.joined(&root, None, false)?;
    let scalars = root.ends.iter().map(|it| it.scalar).collect();
    Ok(Interface {
        automaton: joiner.automata[root.automaton].clone(),
        scalars,
        silence: joiner.silence,
    })
}

/// The module with atoms of its own for each process, and with each atom at the leaf that uses it.
fn with_leaves(whole: &Module) -> Result<Parted, Abort> {
    let mut parted = match whole.is_plain() {
        true => Parted { module: whole.clone(), networks: Vec::new() },
        false => in_parts(whole, &sharing_groups(whole))?,
    };
    let atoms = &mut parted.module.atoms;
    atoms.retain(|atom| atom.purpose != Purpose::Environment);
    let homes: FxHashMap<VarId, NodeId> =
        atoms.iter().flat_map(|atom| atom.awaits.iter().map(|&var| (var, atom.node))).collect();
    atoms.retain_mut(|atom| {
        let home = atom.controls.iter().find_map(|var| homes.get(var));
        atom.purpose != Purpose::Picks || home.map(|&node| atom.node = node).is_some()
    });
    Ok(parted)
}

impl Joiner<'_> {
    fn pins(
        &self,
        (module, atoms): (&Module, &[&Atom]),
        vars: &[VarId],
        roles: &FxHashMap<VarId, Pin>,
        in_turn: &FxHashSet<VarId>,
    ) -> Vec<Pin> {
        let controls = FxHashSet::from_iter(atoms.iter().flat_map(|atom| &atom.controls));
        let awaits = FxHashSet::from_iter(atoms.iter().flat_map(|atom| &atom.awaits));
        let pin = |var: &VarId| {
            let (is_event, is_own) = (module[*var].is_event(), controls.contains(var));
            let is_compound = module[module[*var].decl].ty.leaf().is_none();
            let spelt_with =
                if is_compound { module.unit_of(*var) } else { std::slice::from_ref(var) };
            let has_new = is_event || is_own || spelt_with.iter().any(|it| awaits.contains(it));
            match roles.get(var) {
                Some(role) if is_own => *role,
                _ if is_own && self.users[var.index()] == 1 => Pin::Local,
                _ => Pin::Wired(Wire { is_event, has_new, takes_turn: in_turn.contains(var) }),
            }
        };
        vars.iter().map(pin).collect()
    }

    fn leaf(
        &mut self,
        (module, atoms): (&Module, &[&Atom]),
        vars: &[VarId],
        key: (Shape, Vec<Pin>),
    ) -> Result<u32, Unbuilt> {
        self.monitor.spend(tuning::SET_UP_PER_ATOM * atoms.len())?;
        if let Some(&automaton) = self.leaves.get(&key) {
            return Ok(automaton);
        }
        let placed = atoms.iter().map(|&atom| (atom, NodeId::new(0)));
        let excerpt = Excerpt::new(module, vars).module("leaf", placed, |_| false)?;
        let mut compounds = Vec::new();
        for (first, &var) in
            vars.iter().enumerate().filter(|&(at, _)| excerpt.vars[at].class == Class::External)
        {
            let (decl, unit) = (&module[module[var].decl], module.unit_of(var));
            if decl.role != Role::Written || decl.ty.leaf().is_some() || unit[0] != var {
                continue;
            } else if unit.iter().map(|&it| module[it].sort.bits()).sum::<usize>()
                > tuning::MOST_BITS_INTO_A_LEAF
            {
                return Err(Unbuilt::TooLarge);
            }
            let ty = decl.ty.unit();
            let spelt = |cells: Vec<u64>| {
                scalar_values(ty, unit, &cells).into_iter().map(|it| it.1).collect()
            };
            let values = ty.values().into_iter().map(spelt).collect();
            compounds
                .push(CompoundInput { scalars: (first..first + unit.len()).collect(), values });
        }
        let allowance = &mut Allowance::new(self.most_edges, self.monitor);
        let automaton =
            self.automata.number(&listed(excerpt, &key.1, &compounds, allowance)?.into());
        self.leaves.insert(key, automaton);
        Ok(automaton)
    }

    /// The written tree cuts at interfaces that someone designed, and the found one at narrow ones.
    /// They take turns with a growing allowance, and keep what they have joined.
    fn along_some_tree(
        &mut self,
        processes: &Processes,
        components: &[Component],
    ) -> Result<Component, Unbuilt> {
        let (most, mut trees) = (self.most_edges, vec![processes.written_tree()]);
        self.most_edges = most.min(tuning::FIRST_EDGES_FOR_A_TREE);
        for attempt in 0.. {
            if attempt == 1 {
                trees.push(greedy(&processes.hypergraph()));
            }
            match self.along(&trees[attempt % 2], components, processes.nodes.len()) {
                Err(Unbuilt::TooLarge) if attempt % 2 == 0 => {}
                Err(Unbuilt::TooLarge) if self.most_edges == most => break,
                Err(Unbuilt::TooLarge) => {
                    self.most_edges = most.min(self.most_edges.saturating_mul(4))
                }
                ending => {
                    self.most_edges = most;
                    return ending;
                }
            }
        }
        Err(Unbuilt::TooLarge)
    }

    /// The first `leaves` of the components are those of the tree.
    fn along(
        &mut self,
        tree: &Tree,
        components: &[Component],
        leaves: usize,
    ) -> Result<Component, Unbuilt> {
        let mut done: Vec<Component> =
            components.iter().map(|it| self.joined(it, None, true)).try_collect()?;
        let mut tops = done.split_off(leaves);
        for node in tree.nodes().skip(leaves) {
            let children = tree.children(node).iter().map(|&child| done[child].clone()).collect();
            done.push(self.all_joined(children)?);
        }
        tops.extend(done.pop());
        self.all_joined(tops)
    }

    /// In passes, each of which joins a component with the next that shares most with it.
    fn all_joined(&mut self, mut components: Vec<Component>) -> Result<Component, Unbuilt> {
        while components.len() > 1 {
            let holders = (components.iter().enumerate())
                .flat_map(|(at, it)| it.ends.iter().map(move |end| (end.scalar, at)))
                .into_group_map();
            let (mut is_taken, mut next) = (vec![false; components.len()], Vec::new());
            let is_tied = holders.values().any(|it| it.len() > 1);
            for (at, own) in components.iter().enumerate() {
                if std::mem::replace(&mut is_taken[at], true) {
                    continue;
                }
                let near = own.ends.iter().flat_map(|End { scalar: var, .. }| {
                    let later = &holders[var][holders[var].partition_point(|&it| it <= at)..];
                    later.iter().copied().find(|&it| !is_taken[it])
                });
                let best = near.counts().into_iter().max_by_key(|&(it, count)| (count, !it));
                let partner = best
                    .map(|it| it.0)
                    .or((!is_tied && at + 1 < components.len()).then_some(at + 1));
                partner.iter().for_each(|&it| is_taken[it] = true);
                next.push(match partner {
                    Some(partner) => self.joined(own, Some(&components[partner]), true)?,
                    None => own.clone(),
                });
            }
            components = next;
        }
        Ok(components.remove(0))
    }

    /// Hides what no other leaf has. Alike components that are wired alike are joined once.
    fn joined(
        &mut self,
        own: &Component,
        other: Option<&Component>,
        shares_turn: bool,
    ) -> Result<Component, Unbuilt> {
        let mut ends = own.ends.clone();
        let positions = FxHashMap::from_iter(own.ends.iter().map(|it| it.scalar).zip(0..));
        let mut place = |end: &End| {
            let at = positions.get(&end.scalar).copied().unwrap_or(ends.len());
            ends.resize(ends.len().max(at + 1), End { users: 0, ..*end });
            ends[at].users += end.users;
            ends[at].needs_action |= end.needs_action;
            at
        };
        let other = other.map(|it| (it.automaton, it.ends.iter().map(&mut place).collect()));
        let is_kept = |end: &End| end.users < self.users[end.scalar.index()];
        let is_foreign =
            |end: &End| !end.needs_action && self.sent_by_actions.contains(&end.scalar);
        let view = View {
            keeps: ends.iter().map(is_kept).collect(),
            foreign: ends.iter().map(is_foreign).collect(),
            shares_turn,
            silence: self.silence,
        };
        ends.retain(is_kept);
        let joint: Joint = (own.automaton, other, view);
        if let Some(&automaton) = self.joints.get(&joint) {
            return Ok(Component { automaton, ends });
        }
        let (allowance, left) =
            (&mut Allowance::new(self.most_edges, self.monitor), &self.automata[own.automaton]);
        let both = joint
            .1
            .as_ref()
            .map(|(right, places)| product([left, &self.automata[*right]], places, allowance));
        let least = minimal(both.transpose()?.as_ref().unwrap_or(left), &joint.2, allowance)?;
        let automaton = self.automata.number(&least.into());
        self.joints.insert(joint, automaton);
        Ok(Component { automaton, ends })
    }
}
