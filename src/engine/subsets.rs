//! Spec made deterministic as far as it is asked: the sets of single states that it can be in.

use std::rc::Rc;

use refine_lang::model::Expr;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Product;
use crate::classes::sorted;
use crate::explicit::{Halt, Lister, Machine, Numbering, StateTable, Wanted};
use crate::schedule::{Monitor, Stop};

/// A set of states of Spec, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subset(u32);

impl Subset {
    pub const EMPTY: Self = Self(0);
}

/// A round of Spec: the number of its new state, and that of the truths of its probes.
pub type SpecRound = (u32, u32);

pub struct Subsets<'a> {
    machine: &'a Machine,
    lister: Lister<'a>,
    stutters: bool,
    states: StateTable,
    pub labels: StateTable,
    pub truths: Numbering<Vec<bool>>,
    sets: Numbering<Rc<[u32]>>,
    /// By state and label. No state stands before round 0.
    rounds: FxHashMap<(Option<u32>, u32), Rc<[SpecRound]>>,
    steps: FxHashMap<(Option<Subset>, u32), Subset>,
    /// How many numbers the sets and the rounds hold.
    entries: usize,
}

impl Product {
    /// Impl with the observables as its label, and Spec as it is given that.
    pub fn machines(&self, probes: [&[Expr]; 2], monitor: &Monitor) -> Result<[Machine; 2], Stop> {
        let shown = &self.observed[..];
        let lasting = shown.iter().copied().filter(|&var| self.stutters && !self.imp.is_event(var));
        let imp = Wanted { shown, probes: probes[0], ..Wanted::default() };
        let spec = Wanted {
            shown,
            probes: probes[1],
            kept: &Vec::from_iter(lasting),
            is_label_given: true,
        };
        Ok([Machine::new(&self.imp, &imp, monitor)?, Machine::new(&self.spec, &spec, monitor)?])
    }
}

impl<'a> Subsets<'a> {
    pub fn new(spec: &'a Machine, stutters: bool, most_tries: usize, monitor: &'a Monitor) -> Self {
        let (truths, mut sets, rounds, steps): (_, Numbering<Rc<[u32]>>, _, _) = Default::default();
        sets.number(&Rc::default());
        let (states, labels) =
            (StateTable::new(spec.state_words()), StateTable::new(spec.label_words()));
        let lister = Lister::new(spec, most_tries, monitor);
        Self {
            machine: spec,
            lister,
            stutters,
            states,
            labels,
            truths,
            sets,
            rounds,
            steps,
            entries: 0,
        }
    }

    /// Ascending.
    pub fn members(&self, set: Subset) -> Rc<[u32]> {
        self.sets[set.0].clone()
    }

    pub fn is_within(&self, smaller: Subset, larger: Subset) -> bool {
        let (smaller, larger) = (&self.sets[smaller.0], &self.sets[larger.0]);
        let mut rest = larger.iter();
        smaller.len() <= larger.len()
            && smaller.iter().all(|state| rest.find(|it| *it >= state) == Some(state))
    }

    /// The rounds after a state that have this label.
    pub fn rounds(&mut self, from: Option<u32>, label: u32) -> Result<Rc<[SpecRound]>, Halt> {
        if let Some(known) = self.rounds.get(&(from, label)) {
            return Ok(known.clone());
        }
        let (old, mut found) = (from.map(|it| self.states.get(it).to_vec()), Vec::new());
        self.lister.list(old.as_deref(), self.labels.get(label), &mut |round| {
            found.push((
                self.states.insert(round.state).0,
                self.truths.number(&round.probes.to_vec()),
            ));
        })?;
        self.entries += 2 * found.len();
        Ok(self.rounds.entry((from, label)).or_insert(sorted(found).into()).clone())
    }

    /// None unless silent rounds go unseen.
    pub fn silent_rounds(&mut self, from: u32) -> Result<Rc<[SpecRound]>, Halt> {
        if !self.stutters {
            return Ok(Rc::default());
        }
        let (label, _) = self.labels.insert(&self.machine.silence_after(self.states.get(from)));
        self.rounds(Some(from), label)
    }

    /// After a round with this label, and any silent ones that go unseen.
    pub fn after(&mut self, from: Option<Subset>, label: u32) -> Result<Subset, Halt> {
        if let Some(&known) = self.steps.get(&(from, label)) {
            return Ok(known);
        }
        let starts =
            from.map_or(vec![None], |set| self.sets[set.0].iter().copied().map(Some).collect());
        let (mut reached, mut pending) = (FxHashSet::default(), Vec::new());
        for start in starts {
            pending.extend(
                self.rounds(start, label)?.iter().map(|it| it.0).filter(|&it| reached.insert(it)),
            );
        }
        while let Some(state) = pending.pop() {
            pending.extend(
                self.silent_rounds(state)?.iter().map(|it| it.0).filter(|&it| reached.insert(it)),
            );
        }
        let (count, members) = (self.sets.all.len(), sorted(reached.into_iter().collect()));
        let set = Subset(self.sets.number(&members[..].into()));
        self.entries += if self.sets.all.len() > count { members.len() } else { 0 };
        Ok(*self.steps.entry((from, label)).or_insert(set))
    }

    pub fn bytes(&self) -> u64 {
        let tables = 96 * (self.rounds.len() + self.sets.all.len()) + 32 * self.steps.len();
        self.states.bytes() + self.labels.bytes() + (tables + 4 * self.entries) as u64
    }
}
