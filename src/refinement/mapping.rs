//! The witness that some mappings stand for.

use refine_lang::model::{Atom, Class, Command, Expr, Guard, Module, VarId, for_each_var};
use refine_lang::proof::Mapping;
use rustc_hash::FxHashMap;

use super::eager::eager;
use crate::classes::sorted;

/// The Eager witness follows the mappings with the private state that they leave out.
pub fn mapped_witness(imp: &Module, spec: &Module, mappings: &[Mapping]) -> Module {
    let mapped = Vec::from_iter(mappings.iter().flat_map(|it| spec[it.target].vars.clone()));
    let mut shown = spec.clone();
    mapped.iter().for_each(|var| shown.vars[var.index()].class = Class::Interface);
    let mut witness = eager(&shown);
    mapped.iter().for_each(|var| witness.vars[var.index()].class = Class::Interface);
    if shown.bits_of_latched(|var| !shown[var].is_observable()) == 0 {
        witness.atoms.clear();
    }
    let mut decls = Vec::new();
    let cells = mappings.iter().flat_map(|it| it.value.cells.iter());
    for_each_var(cells, &mut |var, _| decls.push(imp[var].decl));
    let mut inputs: FxHashMap<VarId, VarId> = FxHashMap::default();
    for decl in sorted(decls).into_iter().map(|id| &imp[id]) {
        let copy = witness.declare(&decl.name, decl.ty.clone(), Class::External, decl.span);
        inputs.extend(decl.vars.iter().copied().zip(witness[copy].vars.iter().copied()));
    }
    for Mapping { target, value } in mappings {
        let (vars, span) = (&spec[*target].vars, spec[*target].span);
        let assigns = value.map(|cell| cell.map_vars(&|var| inputs[&var])).assigned_to(vars);
        let always = vec![Command::new(Guard::When(Expr::truth(true)), assigns, span)];
        witness.atoms.push(Atom::of_commands(sorted(vars.clone()), always.clone(), always, span));
    }
    witness.atoms.rotate_right(mappings.len());
    witness
}
