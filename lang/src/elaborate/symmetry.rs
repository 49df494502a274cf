//! The `symmetric` types whose values a whole composition treats alike.
//!
//! A leaf that never tells two values apart turns into its twin when they are exchanged in its
//! arguments. So the composition is symmetric if every leaf has that twin, and the wires agree.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::netlist::{Lineage, Netlist, Placed};
use crate::check::Constant;
use crate::limits;
use crate::model::{Module, Symmetry, VarId};

impl Lineage {
    fn exchanged(&self, size: usize, low: usize) -> Self {
        let exchanged = |value: &Constant| match value {
            Constant::Value(ty, cells) => {
                let mut cells = cells.to_vec();
                Symmetry::of_cells(size, ty).exchange(low, &mut cells);
                Constant::Value(ty.clone(), cells.into())
            }
            other => other.clone(),
        };
        Self { uses: self.uses.clone(), values: self.values.iter().map(exchanged).collect() }
    }
}

impl Netlist {
    /// `flat` gives the scalar of `module` that a wire has become.
    pub(super) fn symmetries(
        &self,
        module: &Module,
        flat: &impl Fn(usize) -> VarId,
    ) -> Vec<Symmetry> {
        let mut sizes = Vec::new();
        for Placed { module, lineage, .. } in &self.placed {
            let Some(lineage) = lineage else { return Vec::new() };
            let of_values = lineage.values.iter().filter_map(|it| match it {
                Constant::Value(ty, _) => Some(ty),
                _ => None,
            });
            let types = module.written_decls().map(|decl| &decl.ty).chain(of_values);
            sizes.extend(types.flat_map(|ty| ty.symmetric_sizes()));
        }
        let sizes = sizes.into_iter().filter(|size| (2..=limits::LARGEST_SYMMETRY).contains(size));
        sizes.sorted().dedup().filter_map(|size| self.symmetry(size, module, flat)).collect()
    }

    fn symmetry(
        &self,
        size: usize,
        module: &Module,
        flat: &impl Fn(usize) -> VarId,
    ) -> Option<Symmetry> {
        let by_lineage: FxHashMap<&Lineage, &Placed> =
            self.placed.iter().filter_map(|it| Some((it.lineage.as_ref()?, it))).collect();
        if by_lineage.len() != self.placed.len() {
            return None;
        }
        let (mut whole, mut images) =
            (Symmetry::trivial(size), vec![vec![None; module.vars.len()]; size - 1]);
        for (lineage, leaf) in self.placed.iter().filter_map(|it| Some((it.lineage.as_ref()?, it)))
        {
            let own = Symmetry::of_decls(size, &leaf.module.decls);
            for (low, images) in images.iter_mut().enumerate() {
                let twin = by_lineage.get(&lineage.exchanged(size, low))?;
                let [declared, theirs] =
                    [leaf, twin].map(|it| it.module.written_decls().map(|it| (&it.ty, &it.vars)));
                declared.eq(theirs).then_some(())?;
                let mut within: Vec<VarId> = leaf.module.var_ids().collect();
                own.swaps[low].iter().for_each(|(a, b)| within.swap(a.index(), b.index()));
                for var in leaf.module.written_decls().flat_map(|decl| &decl.vars) {
                    let image = flat(twin.first_wire + within[var.index()].index());
                    let known =
                        images[flat(leaf.first_wire + var.index()).index()].get_or_insert(image);
                    (*known == image).then_some(())?;
                }
            }
            let own = own.renumbered(|var| Some(flat(leaf.first_wire + var.index())))?;
            whole.references.extend(own.references);
            whole.bags.extend(own.bags);
        }
        for (pairs, images) in whole.swaps.iter_mut().zip(images) {
            *pairs = module
                .var_ids()
                .zip(images)
                .filter_map(|(var, image)| Some((var, image?)))
                .collect();
            pairs
                .iter()
                .all(|&(var, image)| module[var].class == module[image].class)
                .then_some(())?;
            pairs.retain(|(var, image)| var < image);
        }
        whole.references = whole.references.into_iter().unique().collect();
        whole.bags = whole.bags.into_iter().unique().collect();
        whole.renumbered(Some)
    }
}
