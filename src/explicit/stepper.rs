//! Single steps along one run, with an observer beside it.

use super::machine::Machine;
use super::observer::{Observer, Sighting, Tag};
use super::orbits::Permutation;
use super::rounds::Lister;
use super::unlisted::Unlisted;
use crate::schedule::Monitor;

/// A state, and the tag of the run that has led there.
pub type TaggedState = (Vec<u64>, Tag);

#[derive(Clone)]
pub struct KeptRound {
    pub state: Vec<u64>,
    pub label: Vec<u64>,
    pub keeps_probes: bool,
    is_seen: bool,
}

pub struct Stepper<'a, O> {
    pub lister: Lister<'a>,
    observer: &'a mut O,
}

impl<'a, O: Observer> Stepper<'a, O> {
    pub fn new(
        machine: &'a Machine,
        observer: &'a mut O,
        most_tries: usize,
        monitor: &'a Monitor,
    ) -> Self {
        Self { lister: Lister::new(machine, most_tries, monitor), observer }
    }

    pub fn bytes(&self) -> u64 {
        self.observer.bytes()
    }

    pub fn rounds_after(&mut self, from: Option<&TaggedState>) -> Result<Vec<KeptRound>, Unlisted> {
        let mut all = Vec::new();
        self.lister.list(from.map(|it| &it.0[..]), &[], &mut |it| {
            all.push(KeptRound {
                state: it.state.to_vec(),
                label: it.label.to_vec(),
                keeps_probes: it.keeps_probes,
                is_seen: from.is_none() || self.observer.sees(it),
            });
        })?;
        Ok(all)
    }

    pub fn tag_after(
        &mut self,
        from: Option<&TaggedState>,
        round: &KeptRound,
        permutation: Permutation,
    ) -> Result<Tag, Unlisted> {
        if !round.keeps_probes || !self.lister.conditions(&round.state).all(|it| it) {
            return Ok(Tag::FOUND);
        }
        let (before, label) = (from.map(|it| it.1), round.is_seen.then_some(&round.label[..]));
        self.observer.work_out(Sighting { before, label, permutation })
    }
}
