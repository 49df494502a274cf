//! One premise, cut out of the system: a block, and what can influence it within a scope.

use std::borrow::Cow;

use refine_lang::model::{
    Atom, AtomId, Class, Command, Module, Node, NodeId, NodeKind, Type, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Plan;
use super::scope::Scope;
use crate::Abort;
use crate::compose::pattern::Shape;
use crate::compose::split::{BlockId, Side, Split};
use crate::safety::step::restricted;

pub struct Cut {
    pub block: BlockId,
    /// The environment, nearest first.
    pub pieces: Vec<Piece>,
    /// All variables, in the order that the premise's shape gives them. The block's come first.
    pub vars: Vec<VarId>,
    block_vars: usize,
    pub edges: Vec<Edge>,
}

/// An atom, as far as it controls some of its variables.
pub struct Piece {
    pub side: Side,
    pub atom: AtomId,
    pub controls: Vec<VarId>,
}

/// A variable that Impl controls, but not in this premise.
#[derive(Clone, Copy)]
pub struct Edge {
    pub var: VarId,
    pub is_assumed: bool,
}

/// A premise as modules: `environment` is to refine `block`. Both number their variables as
/// [`Cut::vars`] does.
pub struct Modules {
    pub environment: Module,
    pub block: Module,
}

impl Cut {
    /// Premises with equal shapes are equal up to renaming.
    pub fn new(plan: &Plan, scope: &Scope) -> (Self, Shape) {
        let split = &plan.split;
        let mut writer = split.write_block(scope.block);
        let block_vars = writer.vars().len();
        let observed = writer.vars().iter().copied().filter(|&var| !split.is_private(var));
        let (pieces, edges) = cone(plan, scope, observed.collect());
        let atoms: Vec<Cow<Atom>> = pieces.iter().map(|piece| piece.projected(split)).collect();
        writer.atoms(&atoms.iter().map(Cow::as_ref).collect::<Vec<_>>());
        let pattern = writer.finish();
        (Self { block: scope.block, pieces, vars: pattern.vars, block_vars, edges }, pattern.shape)
    }

    pub fn modules(&self, split: &Split) -> Result<Modules, Abort> {
        let controlled: FxHashSet<VarId> =
            self.pieces.iter().flat_map(|piece| &piece.controls).copied().collect();
        let mut environment =
            self.declared("Environment", split, self.vars.len(), |at, var| {
                match (controlled.contains(&var), at < self.block_vars) {
                    (true, true) => Class::Interface,
                    (true, false) => Class::Private,
                    (false, _) => Class::External,
                }
            });
        let mut block = self.declared("Block", split, self.block_vars, |_, var| {
            if split.is_private(var) {
                Class::Private
            } else if split.guarantor(var) == Some(self.block) {
                Class::Interface
            } else {
                Class::External
            }
        });
        let numbers: FxHashMap<VarId, VarId> =
            self.vars.iter().enumerate().map(|(at, &var)| (var, VarId::new(at))).collect();
        let mut nodes = FxHashMap::default();
        for piece in &self.pieces {
            let atom = renumbered(&piece.projected(split), &numbers, usize::MAX);
            let home = split.node(piece.side, piece.atom);
            let node = *nodes.entry((piece.side, home)).or_insert_with(|| {
                let parent = Some(NodeId::new(0));
                environment.nodes.push(Node { kind: NodeKind::Group, parent, span: atom.span });
                NodeId::new(environment.nodes.len() - 1)
            });
            environment.atoms.push(Atom { node, ..atom });
        }
        let own = split.atoms_of(self.block);
        block.atoms.extend(own.map(|atom| renumbered(atom, &numbers, self.block_vars)));
        let sorted = environment.sort_atoms().and_then(|()| block.sort_atoms());
        sorted.map_err(|_| Abort::fault("the awaits of a premise form a cycle"))?;
        Ok(Modules { environment, block })
    }

    /// A module with the first `count` variables.
    fn declared(
        &self,
        name: &str,
        split: &Split,
        count: usize,
        class: impl Fn(usize, VarId) -> Class,
    ) -> Module {
        let system = &split.system;
        let mut module = Module::new(name, split.spec.span());
        for (at, &var) in self.vars[..count].iter().enumerate() {
            let (ty, span) = (Type::Plain(system[var].sort.clone()), system[system[var].decl].span);
            module.declare(&format!("v{at}"), ty, class(at, var), span);
        }
        module
    }
}

/// The atoms of the scope that the variables in `queue` depend on, breadth first in the order of their text.
fn cone(plan: &Plan, scope: &Scope, mut queue: Vec<VarId>) -> (Vec<Piece>, Vec<Edge>) {
    let mut seen: FxHashSet<VarId> = queue.iter().copied().collect();
    let (mut pieces, mut edges) = (Vec::<Piece>::new(), Vec::new());
    let mut positions = FxHashMap::default();
    let mut next = 0;
    while let Some(&var) = queue.get(next) {
        next += 1;
        let source = scope.source(plan, var);
        let is_of_impl = plan.split.controller(Side::Impl, var).is_some();
        if is_of_impl && !matches!(source, Some((Side::Impl, _))) {
            edges.push(Edge { var, is_assumed: source.is_some() });
        }
        let Some((side, atom)) = source else { continue };
        let flow = plan.flow(side, atom);
        let mut steering = &[][..];
        let at = *positions.entry((side, atom)).or_insert_with(|| {
            steering = &flow.steering;
            pieces.push(Piece { side, atom, controls: Vec::new() });
            pieces.len() - 1
        });
        pieces[at].controls.push(var);
        let inputs = steering.iter().copied().chain(flow.feeding(var));
        queue.extend(inputs.filter(|&input| seen.insert(input)));
    }
    pieces.iter_mut().for_each(|piece| piece.controls.sort_unstable());
    (pieces, edges)
}

impl Piece {
    /// The atom without its assignments to other variables. It can do all that the whole atom can.
    fn projected<'a>(&self, split: &'a Split) -> Cow<'a, Atom> {
        let atom = split.atom(self.side, self.atom);
        if self.controls.len() == atom.controls.len() {
            return Cow::Borrowed(atom);
        }
        let is_kept = |var: VarId| self.controls.binary_search(&var).is_ok();
        let command = |command: &Command| Command {
            label: command.label.clone(),
            guard: command.guard.clone(),
            assigns: command.assigns.iter().flat_map(|a| restricted(a, is_kept)).collect(),
            span: command.span,
        };
        Cow::Owned(Atom {
            name: atom.name.clone(),
            controls: self.controls.clone(),
            reads: atom.reads.clone(),
            awaits: atom.awaits.clone(),
            init: atom.init.iter().map(command).collect(),
            update: atom.update.iter().map(command).collect(),
            ..*atom
        })
    }
}

/// The atom over the premise's first `count` variables. Any other it lists, but does not use.
fn renumbered(atom: &Atom, numbers: &FxHashMap<VarId, VarId>, count: usize) -> Atom {
    let mut atom = atom.clone();
    let is_known = |var: &VarId| numbers.get(var).is_some_and(|number| number.index() < count);
    atom.reads.retain(is_known);
    atom.awaits.retain(is_known);
    atom.map_vars(&|var| numbers[&var])
}
