//! From the nodes that lead to what a search has found, to the rounds of a real run.

use super::machine::Machine;
use super::observer::{Observer, Sighting, Tag};
use super::orbits::{Permutation, PermutationGroup};
use super::representative::Representer;
use super::rounds::{Lister, Successor};
use super::unlisted::Unlisted;
use crate::interpret::Partial;
use crate::schedule::Monitor;

/// A state, and the tag of the run that has led there.
type Position = (Vec<u64>, Tag);

#[derive(Clone)]
struct KeptRound {
    state: Vec<u64>,
    label: Vec<u64>,
    is_seen: bool,
    keeps_probes: bool,
}

pub struct Retracer<'a, O> {
    machine: &'a Machine,
    group: Option<&'a PermutationGroup<'a>>,
    observer: &'a mut O,
    lister: Lister<'a>,
    /// The real run so far, and where it ends.
    rounds: Vec<Partial>,
    end: Option<Position>,
}

impl<'a, O: Observer> Retracer<'a, O> {
    pub fn new(
        machine: &'a Machine,
        group: Option<&'a PermutationGroup<'a>>,
        observer: &'a mut O,
        monitor: &'a Monitor,
    ) -> Self {
        let lister = Lister::new(machine, usize::MAX, monitor);
        Self { machine, group, observer, lister, rounds: Vec::new(), end: None }
    }

    /// Through images of the nodes, and by one more round to what was sought. None only if the group
    /// is no symmetry.
    pub fn run<'n>(
        mut self,
        nodes: impl Iterator<Item = (&'n [u64], Tag)>,
    ) -> Result<Option<Vec<Partial>>, Unlisted> {
        let of_labels = self.group.and_then(|group| self.machine.label_group(group.symmetries));
        let mut representer = self.group.map(Representer::new);
        // The real state is that of the node, permuted like this.
        let (mut to_real, mut node) = (Permutation::IDENTITY, None::<Position>);
        for (state, tag) in nodes {
            let next = (state.to_vec(), tag);
            let Some((mut round, permutation)) =
                self.between(node.as_ref(), &next, representer.as_mut())?
            else {
                return Ok(None);
            };
            for (group, packed) in
                [(self.group, &mut round.state), (of_labels.as_ref(), &mut round.label)]
            {
                group.inspect(|group| *packed = group.permuted(packed, to_real));
            }
            if !self.take(&round)? {
                return Ok(None);
            }
            (node, to_real) = (Some(next), permutation.inverse().then(to_real));
        }
        // It need not be an image: what a round leaves when it breaks down means nothing.
        let end = self.end.clone();
        for round in self.rounds_after(end.as_ref())? {
            if self.tag_after(end.as_ref(), &round, Permutation::IDENTITY)? == Tag::FOUND {
                return Ok(self.take(&round)?.then_some(self.rounds));
            }
        }
        Ok(None)
    }

    fn rounds_after(&mut self, from: Option<&Position>) -> Result<Vec<KeptRound>, Unlisted> {
        let mut all = Vec::new();
        self.lister.list(from.map(|it| &it.0[..]), &[], &mut |it| {
            let (is_seen, keeps_probes) =
                (from.is_none() || self.observer.sees(it), it.keeps_probes);
            all.push(KeptRound {
                state: it.state.to_vec(),
                label: it.label.to_vec(),
                is_seen,
                keeps_probes,
            });
        })?;
        Ok(all)
    }

    fn tag_after(
        &mut self,
        from: Option<&Position>,
        round: &KeptRound,
        permutation: Permutation,
    ) -> Result<Tag, Unlisted> {
        if !round.keeps_probes || !self.lister.conditions(&round.state).all(|it| it) {
            return Ok(Tag::FOUND);
        }
        let (before, label) = (from.map(|it| it.1), round.is_seen.then_some(&round.label[..]));
        self.observer.work_out(Sighting { before, label, permutation })
    }

    /// A round from one node to another, with the permutation that follows it.
    fn between(
        &mut self,
        from: Option<&Position>,
        to: &Position,
        mut representer: Option<&mut Representer<'_>>,
    ) -> Result<Option<(KeptRound, Permutation)>, Unlisted> {
        for round in self.rounds_after(from)? {
            let mut state = round.state.clone();
            let represented =
                representer.as_mut().map(|it| it.represent(&mut state)).transpose()?;
            let permutation = represented.map_or(Permutation::IDENTITY, |it| it.permutation);
            if state == to.0 && self.tag_after(from, &round, permutation)? == to.1 {
                return Ok(Some((round, permutation)));
            }
        }
        Ok(None)
    }

    /// Adds a round to the real run, if it can follow there.
    fn take(&mut self, round: &KeptRound) -> Result<bool, Unlisted> {
        let from = self.end.take();
        let is_same = |it: &Successor<'_>| {
            (it.state, it.label, it.keeps_probes)
                == (&round.state[..], &round.label[..], round.keeps_probes)
        };
        let Some(values) = self.lister.find(from.as_ref().map(|it| &it.0[..]), is_same)? else {
            return Ok(false);
        };
        self.rounds.push(values);
        self.end = Some((
            round.state.clone(),
            self.tag_after(from.as_ref(), round, Permutation::IDENTITY)?,
        ));
        Ok(true)
    }
}
