//! Which outputs must be seen to tell that a command fired.

use std::rc::Rc;

use refine_lang::model::{Class, Module, VarId};

use crate::coverage::Site;

pub(super) struct Footprint {
    /// The outputs that the command sets. All must be seen.
    set: Vec<VarId>,
    /// The outputs of its atom or, if that has none, of Spec. One must be seen, since even a command
    /// that sets none shows only in what they do.
    nearest: Rc<[VarId]>,
}

impl Footprint {
    pub fn of_each(spec: &Module, sites: &[Site]) -> Vec<Self> {
        let is_output = |var: &VarId| spec[*var].class == Class::Interface;
        let all: Rc<[VarId]> = spec.var_ids().filter(is_output).collect();
        let mut each = Vec::with_capacity(sites.len());
        for of_atom in sites.chunk_by(|a, b| a.atom == b.atom) {
            let controls = spec[of_atom[0].atom].controls.iter().copied();
            let own: Rc<[VarId]> = controls.filter(is_output).collect();
            let nearest = if own.is_empty() { &all } else { &own };
            each.extend(of_atom.iter().map(|site| {
                let targets = site.command(spec).assigns.iter().flat_map(|it| &it.targets);
                Self { set: targets.copied().filter(is_output).collect(), nearest: nearest.clone() }
            }));
        }
        each
    }

    pub fn is_met(&self, is_seen: impl Fn(VarId) -> bool) -> bool {
        self.set.iter().all(|&var| is_seen(var)) && self.nearest.iter().any(|&var| is_seen(var))
    }
}
