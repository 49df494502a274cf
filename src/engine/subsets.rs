//! Spec made deterministic as far as it is asked: the sets of single states that it can be in.

use std::sync::Arc;

use refine_lang::model::Expr;
use rustc_hash::FxHashMap;

use super::Product;
use crate::classes::sorted;
use crate::explicit::{
    Interest, Lister, Machine, Numbering, Observer, Permutation, PermutationGroup, Sighting,
    StateTable, Tag, Unlisted,
};
use crate::schedule::{Monitor, Stop, tuning};

/// A set of states of Spec, by its number. The empty one is [`Tag::FOUND`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subset(u32);

/// A round of Spec: the number of its new state, and that of the truths of its probes.
pub type SpecRound = (u32, u32);

pub struct Subsets<'a> {
    machine: &'a Machine,
    monitor: &'a Monitor,
    lister: Lister<'a>,
    stutters: bool,
    /// It gives up if silent rounds lead to more states.
    largest_set: usize,
    /// How Spec's states are permuted along with Impl's, unless they stay as they are.
    pub group: Option<PermutationGroup<'a>>,
    states: StateTable,
    pub labels: StateTable,
    pub truths: Numbering<Vec<u64>>,
    sets: Numbering<Arc<[u32]>>,
    /// For each set, a bit for each member, which other members may share.
    digests: Vec<u128>,
    /// By state and label. No state stands before round 0.
    rounds: FxHashMap<(Option<u32>, u32), Arc<[SpecRound]>>,
    /// By state.
    silent_rounds: Vec<Option<Arc<[SpecRound]>>>,
    steps: FxHashMap<(Option<Subset>, u32), Subset>,
    images: FxHashMap<(Subset, Permutation), Subset>,
    /// By state, whether it is in the set that is being made.
    is_reached: Vec<bool>,
    /// How many numbers the sets and the rounds hold.
    entries: usize,
}

impl Product {
    /// Impl with the observables as its label, and Spec as it is given that.
    pub fn machines(&self, probes: [&[Expr]; 2], monitor: &Monitor) -> Result<[Machine; 2], Stop> {
        let shown = &self.observed[..];
        let lasting = shown.iter().copied().filter(|&var| self.stutters && !self.imp.is_event(var));
        let imp = Interest { shown, probes: [&[], probes[0]], ..Interest::default() };
        let kept = &Vec::from_iter(lasting);
        let spec = Interest { probes: [&[], probes[1]], kept, is_label_given: true, ..imp };
        Ok([Machine::new(&self.imp, &imp, monitor)?, Machine::new(&self.spec, &spec, monitor)?])
    }

    /// The same without probes, built once.
    pub(super) fn plain_machines(&self, monitor: &Monitor) -> Result<&[Machine; 2], Stop> {
        self.machines.get_or_build(monitor, || self.machines([&[], &[]], monitor))
    }
}

impl<'a> Subsets<'a> {
    pub fn new(spec: &'a Machine, stutters: bool, most_tries: usize, monitor: &'a Monitor) -> Self {
        let mut subsets = Self {
            machine: spec,
            monitor,
            lister: Lister::new(spec, most_tries, monitor),
            stutters,
            largest_set: most_tries,
            group: None,
            states: StateTable::new(spec.state_words()),
            labels: StateTable::new(spec.label_words()),
            truths: Numbering::default(),
            sets: Numbering::default(),
            digests: Vec::new(),
            rounds: FxHashMap::default(),
            silent_rounds: Vec::new(),
            steps: FxHashMap::default(),
            images: FxHashMap::default(),
            is_reached: Vec::new(),
            entries: 0,
        };
        subsets.set(Vec::new());
        subsets
    }

    fn set(&mut self, members: Vec<u32>) -> Subset {
        let members: Arc<[u32]> = sorted(members).into();
        let number = self.sets.number(&members);
        if number as usize == self.digests.len() {
            self.digests
                .push(members.iter().fold(0, |digest, member| digest | 1 << (member % 128)));
            self.entries += members.len();
        }
        Subset(number)
    }

    /// Ascending.
    pub fn members(&self, set: Subset) -> Arc<[u32]> {
        self.sets[set.0].clone()
    }

    pub fn is_within(&self, smaller: Subset, larger: Subset) -> bool {
        if self.digests[smaller.0 as usize] & !self.digests[larger.0 as usize] != 0 {
            return false;
        }
        let (smaller, larger) = (&self.sets[smaller.0], &self.sets[larger.0]);
        let mut rest = larger.iter();
        smaller.len() <= larger.len()
            && smaller.iter().all(|state| rest.find(|it| *it >= state) == Some(state))
    }

    /// The rounds after a state that have this label.
    pub fn rounds(&mut self, from: Option<u32>, label: u32) -> Result<Arc<[SpecRound]>, Unlisted> {
        if let Some(known) = self.rounds.get(&(from, label)) {
            return Ok(known.clone());
        }
        let found = self.list(from, self.labels.get(label).to_vec())?;
        Ok(self.rounds.entry((from, label)).or_insert(found).clone())
    }

    fn list(&mut self, from: Option<u32>, label: Vec<u64>) -> Result<Arc<[SpecRound]>, Unlisted> {
        let (old, mut found) = (from.map(|it| self.states.get(it).to_vec()), Vec::new());
        self.lister.list(old.as_deref(), &label, &mut |round| {
            found.push((
                self.states.insert(round.state).0,
                self.truths.number(&round.probes.to_vec()),
            ));
        })?;
        self.entries += 2 * found.len();
        Ok(if found.is_empty() { Arc::default() } else { sorted(found).into() })
    }

    /// None unless silent rounds go unseen.
    pub fn silent_rounds(&mut self, from: u32) -> Result<Arc<[SpecRound]>, Unlisted> {
        if !self.stutters {
            return Ok(Arc::default());
        }
        self.silent_rounds.resize(self.states.count(), None);
        if let Some(known) = &self.silent_rounds[from as usize] {
            return Ok(known.clone());
        }
        let found = self.list(Some(from), self.machine.silence_after(self.states.get(from)))?;
        Ok(self.silent_rounds[from as usize].insert(found).clone())
    }

    /// After a round with this label, and any silent ones that go unseen.
    pub fn after(&mut self, from: Option<Subset>, label: u32) -> Result<Subset, Unlisted> {
        if let Some(&known) = self.steps.get(&(from, label)) {
            return Ok(known);
        }
        let starts =
            from.map_or(vec![None], |set| self.sets[set.0].iter().copied().map(Some).collect());
        let (mut reached, mut closed) = (Vec::new(), 0);
        for &start in &starts {
            let rounds = self.rounds(start, label)?;
            self.reach(&rounds, &mut reached);
        }
        while let Some(&state) = reached.get(closed).filter(|_| self.stutters) {
            let rounds = self.silent_rounds(state)?;
            self.reach(&rounds, &mut reached);
            closed += 1;
            if closed > self.largest_set {
                return Err(Unlisted::TooWide);
            }
        }
        reached.iter().for_each(|&state| self.is_reached[state as usize] = false);
        self.monitor.spend(tuning::LISTING_PER_CHOICE * (starts.len() + reached.len()))?;
        let set = self.set(reached);
        Ok(*self.steps.entry((from, label)).or_insert(set))
    }

    fn reach(&mut self, rounds: &[SpecRound], reached: &mut Vec<u32>) {
        self.is_reached.resize(self.states.count(), false);
        let is_new = |&state: &u32| !std::mem::replace(&mut self.is_reached[state as usize], true);
        reached.extend(rounds.iter().map(|round| round.0).filter(is_new));
    }

    fn recall_image(&self, set: Subset, permutation: Permutation) -> Option<Subset> {
        let stays = self.group.is_none() || permutation == Permutation::IDENTITY;
        if stays { Some(set) } else { self.images.get(&(set, permutation)).copied() }
    }

    fn image(&mut self, set: Subset, permutation: Permutation) -> Result<Subset, Unlisted> {
        let (known, Some(group)) = (self.recall_image(set, permutation), &self.group) else {
            return Ok(set);
        };
        if let Some(known) = known {
            return Ok(known);
        }
        let image = |&state: &u32| {
            self.states.insert(&group.permuted(self.states.get(state), permutation)).0
        };
        let members: Vec<u32> = self.sets[set.0].iter().map(image).collect();
        self.monitor.spend(tuning::PERMUTING_PER_STATE * members.len())?;
        let image = self.set(members);
        Ok(*self.images.entry((set, permutation)).or_insert(image))
    }
}

impl Observer for Subsets<'_> {
    fn sees_silence(&self) -> bool {
        !self.stutters
    }

    #[inline]
    fn recall(&self, Sighting { before, label, permutation }: Sighting<'_>) -> Option<Tag> {
        let before = before.map(|tag| Subset(tag.0));
        let set = match label {
            Some(label) => *self.steps.get(&(before, self.labels.number_of(label)?))?,
            None => before?,
        };
        self.recall_image(set, permutation).map(|set| Tag(set.0))
    }

    fn work_out(
        &mut self,
        Sighting { before, label, permutation }: Sighting<'_>,
    ) -> Result<Tag, Unlisted> {
        let before = before.map(|tag| Subset(tag.0));
        let set = match label.map(|label| self.labels.insert(label).0) {
            Some(label) => self.after(before, label)?,
            None => before.expect("round 0 is always seen"),
        };
        self.image(set, permutation).map(|set| Tag(set.0))
    }

    #[inline]
    fn covers(&self, earlier: Tag, later: Tag) -> bool {
        earlier == later || self.is_within(Subset(earlier.0), Subset(later.0))
    }

    fn bytes(&self) -> u64 {
        let lists = self.rounds.len() + self.silent_rounds.len() + self.sets.all.len();
        let tables = 96 * lists + 40 * (self.steps.len() + self.images.len());
        self.states.bytes() + self.labels.bytes() + (tables + 4 * self.entries) as u64
    }
}
