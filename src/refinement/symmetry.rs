//! The permutations of `symmetric` values under which a refinement question stays the same.

use refine_lang::model::{Symmetry, VarId};

use super::Pair;
use crate::classes::sorted;

/// Where the modules of a pair come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provenance {
    /// They have the atoms of their text, and so its symmetries.
    Elaborated,
    Derived,
}

/// Each as it acts on Impl and on Spec, whose scalars have the numbers `of_spec`. Both agree on what
/// is observed.
pub fn common_symmetries(pair: &Pair, of_spec: &[VarId]) -> Vec<[Symmetry; 2]> {
    let observed = sorted(pair.observed());
    let shown = |it: &Symmetry| it.renumbered(|var| observed.binary_search(&var).ok().map(|_| var));
    let with_spec = |own: &Symmetry| {
        let (on_show, trivial) = (shown(own)?, Symmetry::trivial(own.size()));
        let theirs = match pair.spec.symmetries.iter().find(|it| it.size() == own.size()) {
            Some(theirs) if on_show != trivial => {
                theirs.renumbered(|var| Some(of_spec[var.index()]))?
            }
            _ => trivial,
        };
        (shown(&theirs)? == on_show).then(|| [own.clone(), theirs])
    };
    pair.imp.symmetries.iter().filter_map(with_spec).collect()
}
