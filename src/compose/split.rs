//! Impl and Spec over one table of variables, with Spec split into blocks.

use refine_lang::model::{Atom, AtomId, Module, NodeId, VarId};

use super::blocks::in_canonical_order;
use super::pattern::Writer;
use crate::classes::{blocks, distinct};
use crate::refinement::Joint;

/// A position in [`Split::blocks`].
pub type BlockId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Impl,
    Spec,
}

pub struct Split<'a> {
    /// Impl, with the witness if there is one, and with Spec's private variables declared.
    pub system: Module,
    pub spec: &'a Module,
    /// Spec's atoms, over the variables of `system`.
    pub spec_atoms: Vec<Atom>,
    pub blocks: Vec<Vec<AtomId>>,
    block_of: Vec<BlockId>,
    imp_controllers: Vec<Option<AtomId>>,
    spec_controllers: Vec<Option<AtomId>>,
}

impl<'a> Split<'a> {
    /// Variables that a witness in `joint` defines count as observables.
    pub fn new(joint: Joint, spec: &'a Module) -> Self {
        let (spec_atoms, system) = (joint.atoms_of(spec), joint.module);
        let mut spec_controllers = vec![None; system.vars.len()];
        for (at, atom) in spec_atoms.iter().enumerate() {
            for var in &atom.controls {
                spec_controllers[var.index()] = Some(AtomId::new(at));
            }
        }
        let mut split = Self {
            imp_controllers: system.controllers(),
            spec_controllers,
            block_of: vec![0; spec_atoms.len()],
            blocks: Vec::new(),
            system,
            spec,
            spec_atoms,
        };
        for block in blocks(&split.spec_atoms, |var| split.is_private(var)) {
            block.iter().for_each(|atom| split.block_of[atom.index()] = split.blocks.len());
            split.blocks.push(in_canonical_order(&split.system, &split.spec_atoms, block));
        }
        split
    }

    pub fn atom(&self, side: Side, id: AtomId) -> &Atom {
        match side {
            Side::Impl => &self.system[id],
            Side::Spec => &self.spec_atoms[id.index()],
        }
    }

    pub fn controller(&self, side: Side, var: VarId) -> Option<AtomId> {
        match side {
            Side::Impl => self.imp_controllers[var.index()],
            Side::Spec => self.spec_controllers[var.index()],
        }
    }

    /// The block that controls a variable.
    pub fn guarantor(&self, var: VarId) -> Option<BlockId> {
        self.controller(Side::Spec, var).map(|atom| self.block_of[atom.index()])
    }

    pub fn block_of(&self, spec_atom: AtomId) -> BlockId {
        self.block_of[spec_atom.index()]
    }

    pub fn atoms_of(&self, block: BlockId) -> impl Iterator<Item = &Atom> {
        self.blocks[block].iter().map(|&id| self.atom(Side::Spec, id))
    }

    /// Whether only Spec knows the variable.
    pub fn is_private(&self, var: VarId) -> bool {
        self.controller(Side::Spec, var).is_some() && self.controller(Side::Impl, var).is_none()
    }

    /// Whether the block remembers anything that Impl does not show.
    pub fn has_private_state(&self, block: BlockId) -> bool {
        let mut read = self.atoms_of(block).flat_map(|atom| &atom.reads);
        read.any(|&var| self.is_private(var) && !self.system[var].is_event())
    }

    /// The observables that the block controls.
    pub fn guarantees(&self, block: BlockId) -> Vec<VarId> {
        let controlled = self.atoms_of(block).flat_map(|atom| &atom.controls).copied();
        let mut vars: Vec<VarId> = controlled.filter(|&var| !self.is_private(var)).collect();
        vars.sort_unstable();
        vars
    }

    /// A writer that has taken down the block, and which of its variables are private.
    pub fn write_block(&self, block: BlockId) -> Writer<'_> {
        let mut writer = Writer::new(&self.system);
        writer.atoms(&self.atoms_of(block).collect::<Vec<_>>());
        let vars = writer.vars().to_vec();
        writer.set(vars.into_iter().filter(|&var| self.is_private(var)));
        writer
    }

    /// The leaf of its own module's hierarchy that holds an atom.
    pub fn node(&self, side: Side, id: AtomId) -> NodeId {
        match side {
            Side::Impl => self.system[id].node,
            Side::Spec => self.spec[id].node,
        }
    }

    /// The path of the component that holds an atom.
    pub fn component(&self, side: Side, id: AtomId) -> String {
        match side {
            Side::Impl => self.system.path(self.node(side, id)),
            Side::Spec => self.spec.path(self.node(side, id)),
        }
    }

    /// A block in words.
    pub fn describe(&self, block: BlockId) -> String {
        const MOST_NAMED: usize = 3;
        let component = self.component(Side::Spec, self.blocks[block][0]);
        let names = self.names(self.guarantees(block));
        let named: Vec<String> =
            names.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
        let controlled = match names.len() {
            0 => "no observable".to_owned(),
            1..=MOST_NAMED => named.join(", "),
            _ => format!("{} and more", named.join(", ")),
        };
        format!("the block of `{component}` that controls {controlled}")
    }

    /// The names of some scalars, without scratch. A variable that is all there is named once.
    pub fn names(&self, mut vars: Vec<VarId>) -> Vec<String> {
        let system = &self.system;
        vars.retain(|&var| !system.is_scratch(var));
        vars.sort_unstable_by_key(|&var| (system[var].decl, var));
        let names = |vars: &[VarId]| match &system[system[vars[0]].decl] {
            whole if whole.vars.len() == vars.len() => vec![whole.name.clone()],
            _ => distinct(vars.iter().map(|&var| system.name_in_text(var).to_owned())),
        };
        vars.chunk_by(|&a, &b| system[a].decl == system[b].decl).flat_map(names).collect()
    }
}
