//! The one rule for parts: assume-guarantee, with composition, hiding and transitivity as its cases.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::format::{Block, Goal, PlainAtom, Scalar, Strictness, Term, Values};
use super::induction::{always_idles, private_scalars};
use super::logic::{Defect, Formulas, require};
use super::round::{OneRound, ScalarValues, any_values, values_of};

/// A goal that an earlier step has proved.
pub struct Proven {
    pub goal: Goal,
    /// None if other steps cannot build on it.
    pub relation: Option<Strictness>,
}

type Controllers<'a> = FxHashMap<Scalar, (usize, &'a PlainAtom)>;
type Names = FxHashMap<Scalar, Scalar>;

fn controllers(atoms: &[PlainAtom]) -> Controllers<'_> {
    atoms
        .iter()
        .enumerate()
        .flat_map(|(at, atom)| atom.controls.iter().map(move |&it| (it, (at, atom))))
        .collect()
}

/// Whether the atoms remember any of these scalars from round to round.
pub fn remember<'a>(
    atoms: impl IntoIterator<Item = &'a PlainAtom>,
    scalars: &[Values],
    private: &BTreeSet<Scalar>,
) -> bool {
    atoms.into_iter().any(|atom| {
        let read = atom
            .update
            .terms
            .iter()
            .filter_map(|(_, it)| if let Term::Old(it) = it { Some(it) } else { None });
        let mut kept = read.chain(&atom.keeps).chain(atom.sleeps.iter().flatten());
        kept.any(|it| private.contains(it) && !scalars.get(*it).is_some_and(|it| it.event))
    })
}

struct Whole<'a> {
    goal: &'a Goal,
    earlier: &'a [Proven],
    relation: Strictness,
    private: BTreeSet<Scalar>,
    imp: Controllers<'a>,
    spec: Controllers<'a>,
    /// By atom of the specification.
    block_of: Vec<usize>,
}

pub fn check(
    goal: &Goal,
    relation: Strictness,
    blocks: &[Block],
    earlier: &[Proven],
) -> Result<(), Defect> {
    let mut atoms = Vec::from_iter(
        (0..).zip(blocks).flat_map(|(at, it)| it.atoms.iter().map(move |&atom| (atom, at))),
    );
    atoms.sort_unstable();
    require(
        atoms.iter().map(|it| it.0).eq(0..goal.spec.len()),
        "the blocks do not make up the specification",
    )?;
    let (imp, spec, block_of) = (
        controllers(&goal.imp),
        controllers(&goal.spec),
        atoms.into_iter().map(|it| it.1).collect(),
    );
    let whole =
        Whole { goal, earlier, relation, private: private_scalars(goal), imp, spec, block_of };
    let mut of_impl = goal.imp.iter().flat_map(PlainAtom::mentions);
    require(
        of_impl.all(|it| !whole.private.contains(&it)),
        "the implementation names what is private",
    )?;
    let mut assumed = FxHashSet::default();
    for (at, block) in blocks.iter().enumerate() {
        let in_order = BTreeSet::from_iter(&block.atoms).into_iter();
        let atoms = Vec::from_iter(in_order.map(|&atom| &goal.spec[atom]));
        require(
            atoms.iter().all(|atom| whole.keeps_to(Some(at), atom.mentions())),
            "two blocks share a private scalar",
        )?;
        for scalar in &block.assumed {
            assumed.insert(
                whole
                    .block(*scalar)
                    .filter(|&it| it != at)
                    .ok_or("no other block has what one assumes")?,
            );
        }
        whole.refines(block, &atoms)?;
        if relation == Strictness::Stutter && blocks.len() > 1 {
            always_idles(&goal.scalars, atoms, [&[], &[]], &block.idling[0])?;
        }
    }
    let assumed = Vec::from_iter(
        assumed.iter().flat_map(|&at| &blocks[at].atoms).map(|&atom| &goal.spec[atom]),
    );
    let has_state = remember(assumed.iter().copied(), &goal.scalars, &whole.private);
    require(
        relation != Strictness::Simulation || !has_state,
        "a simulation assumes a block with private state",
    )?;
    require(is_acyclic(&Vec::from_iter(goal.imp.iter().chain(assumed))), "the awaits form a cycle")
}

impl Whole<'_> {
    fn block(&self, scalar: Scalar) -> Option<usize> {
        self.spec.get(&scalar).map(|&(atom, _)| self.block_of[atom])
    }

    /// Whether those of some scalars that are private are the block's.
    fn keeps_to(&self, block: Option<usize>, mut scalars: impl Iterator<Item = Scalar>) -> bool {
        scalars.all(|it| !self.private.contains(&it) || self.block(it) == block)
    }

    fn refines(&self, block: &Block, atoms: &[&PlainAtom]) -> Result<(), Defect> {
        let (mut links, mut table, mut last) =
            (Vec::new(), &self.goal.scalars, None::<Controllers>);
        for (step, renaming) in &block.chain {
            let proven = self.earlier.get(*step).filter(|it| it.relation >= Some(self.relation));
            let Proven { goal: lemma, .. } =
                proven.ok_or("a step rests on none that is strong enough")?;
            let names = Names::from_iter(renaming.iter().copied());
            let own = Vec::from_iter(
                lemma
                    .imp
                    .iter()
                    .filter(|atom| atom.controls.iter().any(|it| names.contains_key(it))),
            );
            match &last {
                None => self.has_environment(block, (&lemma.scalars, own), &names)?,
                Some(last) => own
                    .iter()
                    .try_for_each(|atom| is_found((&lemma.scalars, atom), &names, table, last))?,
            }
            links.push((lemma, names));
            (table, last) = (&lemma.scalars, Some(controllers(&lemma.spec)));
        }
        let names = Names::from_iter(block.renaming.iter().copied());
        // What has no name there is private, and so bears on nothing.
        let matters = |atom: &&&PlainAtom| {
            atom.controls.iter().any(|it| names.contains_key(it) || !self.private.contains(it))
        };
        for atom in atoms.iter().filter(matters) {
            is_found(
                (&self.goal.scalars, atom),
                &names,
                table,
                last.as_ref().unwrap_or(&self.imp),
            )?;
        }
        let mentioned =
            BTreeSet::from_iter(atoms.iter().filter(matters).flat_map(|atom| atom.mentions()));
        for &scalar in mentioned.difference(&self.private) {
            let back = |own: Scalar, (lemma, names): &(&Goal, Names)| {
                names.get(&own).copied().filter(|_| lemma.observed.contains(&own))
            };
            let source = links.iter().rev().try_fold(names[&scalar], back);
            require(source == Some(scalar), "a step does not observe what a block does")?;
        }
        Ok(())
    }

    /// The implementation of a block's first step is made of the goal's, and of other blocks.
    fn has_environment(
        &self,
        block: &Block,
        (scalars, atoms): (&[Values], Vec<&PlainAtom>),
        names: &Names,
    ) -> Result<(), Defect> {
        for atom in &atoms {
            let mut controls = atom.controls.iter().filter_map(|it| names.get(it));
            let owner = controls
                .clone()
                .find(|it| block.assumed.contains(it))
                .and_then(|&it| self.block(it));
            require(
                owner.is_none() || controls.all(|it| block.assumed.contains(it)),
                "an atom is only partly assumed",
            )?;
            is_found(
                (scalars, atom),
                names,
                &self.goal.scalars,
                if owner.is_some() { &self.spec } else { &self.imp },
            )?;
            require(
                self.keeps_to(owner, atom.mentions().map(|it| names[&it])),
                "an atom names what is private to another",
            )?;
        }
        if self.relation == Strictness::Stutter && !block.assumed.is_empty() {
            always_idles(scalars, atoms, [&[], &[]], &block.idling[1])?;
        }
        Ok(())
    }
}

/// Fails unless an atom of a part allows all that the atom of the whole for its scalars does to them.
fn is_found(
    (own_table, own): (&[Values], &PlainAtom),
    names: &Names,
    table: &[Values],
    whole: &Controllers,
) -> Result<(), Defect> {
    let mentioned = BTreeSet::from_iter(own.mentions());
    for scalar in &mentioned {
        let other = *names.get(scalar).ok_or("a renaming leaves out a scalar")?;
        require(
            values_of(own_table, *scalar)? == values_of(table, other)?,
            "a renaming changes the values of a scalar",
        )?;
    }
    let Some(first) = own.controls.first() else { return Ok(()) };
    let &(position, theirs) =
        whole.get(&names[first]).ok_or("the whole lacks an atom of a part")?;
    let is_theirs = |scalar: &Scalar| whole.get(&names[scalar]).is_some_and(|it| it.0 == position);
    require(own.controls.iter().all(is_theirs), "an atom of a part is two of the whole")?;
    let formulas = &mut Formulas::default();
    let images = BTreeSet::from_iter(mentioned.iter().map(|it| names[it]));
    let [old, new] =
        [any_values(formulas, table, images.clone())?, any_values(formulas, table, images)?];
    let renamed = |state: &ScalarValues| {
        ScalarValues::from_iter(mentioned.iter().map(|it| (*it, state[&names[it]].clone())))
    };
    let given =
        ScalarValues::from_iter(own.controls.iter().map(|it| (names[it], new[&names[it]].clone())));
    let (own_old, own_new) = (renamed(&old), renamed(&new));
    for is_first in [true, false] {
        let round = OneRound { scalars: table, old: (!is_first).then_some(&old) };
        let does =
            round.play(formulas, &[theirs], &given, &mut new.clone(), &mut Formulas::free)?;
        let round = OneRound { scalars: own_table, old: (!is_first).then_some(&own_old) };
        let allows =
            round.play(formulas, &[own], &own_new, &mut own_new.clone(), &mut Formulas::free)?;
        require(formulas.implies(does, allows), "an atom of a part is not that of the whole")?;
    }
    Ok(())
}

/// Whether the atoms can be put in an order in which each follows all that control what it awaits.
fn is_acyclic(atoms: &[&PlainAtom]) -> bool {
    let (mut owed, mut waiting) =
        (FxHashMap::<Scalar, usize>::default(), FxHashMap::<Scalar, Vec<usize>>::default());
    atoms
        .iter()
        .flat_map(|atom| &atom.controls)
        .for_each(|&scalar| *owed.entry(scalar).or_default() += 1);
    let mut missing = vec![0; atoms.len()];
    for (at, atom) in atoms.iter().enumerate() {
        for scalar in atom.awaits().filter(|it| owed.contains_key(it)) {
            missing[at] += 1;
            waiting.entry(scalar).or_default().push(at);
        }
    }
    let mut ready = Vec::from_iter((0..atoms.len()).filter(|&at| missing[at] == 0));
    while let Some(at) = ready.pop() {
        for scalar in &atoms[at].controls {
            let left = owed.entry(*scalar).and_modify(|it| *it -= 1).or_default();
            for next in (*left == 0).then(|| waiting.remove(scalar)).flatten().unwrap_or_default() {
                missing[next] -= 1;
                ready.extend((missing[next] == 0).then_some(next));
            }
        }
    }
    missing.iter().all(|&it| it == 0)
}
