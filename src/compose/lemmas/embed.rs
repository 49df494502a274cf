//! Finds the atoms of one module among those of another, up to renaming.
//!
//! If each atom that some variables depend on is found, then whatever a run of the larger module
//! shows on their counterparts, the smaller one can show too: its other atoms never block.

use refine_lang::model::{Atom, Module, VarId};
use rustc_hash::FxHashMap;

use crate::compose::pattern::Pattern;

/// Where an atom could be either of two, the search may go back. It gives up after this many tries
/// for each atom, which rejects the step.
const TRIES_PER_ATOM: usize = 64;

/// Some atoms, known by the variables that they control.
pub struct Catalogue {
    patterns: Vec<Pattern>,
    controllers: FxHashMap<VarId, usize>,
}

impl Catalogue {
    pub fn new<'a>(module: &Module, atoms: impl IntoIterator<Item = &'a Atom>) -> Self {
        let mut catalogue = Self { patterns: Vec::new(), controllers: FxHashMap::default() };
        for (at, atom) in atoms.into_iter().enumerate() {
            catalogue.controllers.extend(atom.controls.iter().map(|&var| (var, at)));
            catalogue.patterns.push(Pattern::of(module, atom));
        }
        catalogue
    }

    pub fn of(module: &Module) -> Self {
        Self::new(module, &module.atoms)
    }

    /// With its position.
    pub fn controller(&self, var: VarId) -> Option<(&Pattern, usize)> {
        self.controllers.get(&var).map(|&at| (&self.patterns[at], at))
    }
}

/// What the atoms and the variables of a part are in the whole.
pub struct Embedding<T> {
    /// By their positions in the part's catalogue, the tags of their candidates.
    pub atoms: FxHashMap<usize, T>,
    pub counterparts: FxHashMap<VarId, VarId>,
}

impl<T: PartialEq> Embedding<T> {
    pub fn agrees_with(&self, other: &Self) -> bool {
        other.atoms.iter().all(|(own, tag)| self.atoms.get(own).is_none_or(|it| it == tag))
            && (other.counterparts.iter())
                .all(|(own, var)| self.counterparts.get(own).is_none_or(|it| it == var))
    }
}

/// The atom that controls `var` in the part is none of those that control `counterpart`.
#[derive(Clone, Copy)]
pub struct UnmatchedAtom {
    pub var: VarId,
    pub counterpart: VarId,
    /// How many atoms had been found by then.
    pub progress: usize,
}

/// Pairs the variables of `part` with counterparts, starting from `seeds`, so that each atom that
/// the seeds depend on is one of the `candidates` for its counterpart.
pub fn embed<'a, T: Copy>(
    part: &Catalogue,
    seeds: &[(VarId, VarId)],
    candidates: impl Fn(VarId) -> Vec<(&'a Pattern, T)>,
) -> Result<Embedding<T>, UnmatchedAtom> {
    let mut search = Embedder {
        part,
        candidates,
        counterparts: seeds.iter().copied().collect(),
        paired: Vec::new(),
        is_found: vec![false; part.patterns.len()],
        found: Vec::new(),
        tries: TRIES_PER_ATOM * part.patterns.len(),
    };
    seeds.iter().try_for_each(|&(var, _)| search.find_controller(var))?;
    Ok(Embedding { atoms: search.found.into_iter().collect(), counterparts: search.counterparts })
}

struct Embedder<'p, T, F> {
    part: &'p Catalogue,
    candidates: F,
    counterparts: FxHashMap<VarId, VarId>,
    /// The variables and atoms in the order that they were settled, to undo that.
    paired: Vec<VarId>,
    found: Vec<(usize, T)>,
    is_found: Vec<bool>,
    tries: usize,
}

impl<'a, T: Copy, F: Fn(VarId) -> Vec<(&'a Pattern, T)>> Embedder<'_, T, F> {
    fn find_controller(&mut self, var: VarId) -> Result<(), UnmatchedAtom> {
        let Some(&atom) = self.part.controllers.get(&var).filter(|&&atom| !self.is_found[atom])
        else {
            return Ok(());
        };
        let (pattern, counterpart) = (&self.part.patterns[atom], self.counterparts[&var]);
        let (paired, found) = (self.paired.len(), self.found.len());
        let mut mismatch = UnmatchedAtom { var, counterpart, progress: found };
        for (candidate, tag) in (self.candidates)(counterpart) {
            if self.tries == 0 || candidate.shape != pattern.shape {
                continue;
            }
            self.tries -= 1;
            if pattern.vars.iter().zip(&candidate.vars).all(|(&own, &other)| self.pair(own, other))
            {
                self.is_found[atom] = true;
                self.found.push((atom, tag));
                match pattern.vars.iter().try_for_each(|&input| self.find_controller(input)) {
                    Ok(()) => return Ok(()),
                    Err(deeper) => mismatch = deeper,
                }
            }
            for var in self.paired.drain(paired..) {
                self.counterparts.remove(&var);
            }
            self.found.drain(found..).for_each(|(atom, _)| self.is_found[atom] = false);
        }
        Err(mismatch)
    }

    /// False if `own` already has another counterpart.
    fn pair(&mut self, own: VarId, other: VarId) -> bool {
        let known = self.counterparts.entry(own).or_insert_with(|| {
            self.paired.push(own);
            other
        });
        *known == other
    }
}
