//! The main loop: block the bad states in the last frame, open a new one, and push the lemmas.

use super::frames::{Frames, Lemma, Lifted, Predecessors};
use super::generalise::Generaliser;
use super::heuristics::{Activity, CtgBudget};
use super::obligations::{ObligationId, Obligations};
use super::symmetry::IndexSymmetry;
use crate::sat::circuit::{Circuit, Cube, Stimulus};
use crate::sat::mapping::Mapped;
use crate::schedule::{Monitor, Stop, tuning};

/// What ends the search for a proof early.
pub enum EarlyEnd {
    Stopped(Stop),
    /// A run whose last round is bad.
    Found(Stimulus),
}

impl From<Stop> for EarlyEnd {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

pub struct Ic3<'a> {
    mapped: &'a Mapped,
    frames: Frames<'a>,
    activity: Activity,
    symmetry: IndexSymmetry,
    obligations: Obligations,
}

impl<'a> Ic3<'a> {
    pub fn new(
        circuit: &'a Circuit,
        mapped: &'a Mapped,
        symmetry: IndexSymmetry,
        seed: u64,
        monitor: &'a Monitor,
    ) -> Self {
        Self {
            mapped,
            frames: Frames::new(circuit, mapped, monitor),
            activity: Activity::new(circuit.latch_count, seed),
            symmetry,
            obligations: Obligations::new(monitor),
        }
    }

    /// Cubes that no reachable state is in, and without which no round is bad or enters one of them.
    pub fn prove(mut self, note_safe_rounds: impl Fn(usize)) -> Result<Vec<Cube>, EarlyEnd> {
        if let Some(raised) = self.frames.start_with(&[self.mapped.init.bad])? {
            return Err(EarlyEnd::Found(vec![raised]));
        }
        loop {
            let (top, bad) = (self.frames.top(), [self.mapped.update.bad]);
            note_safe_rounds(top + 1);
            self.block()?;
            while self.frames.reaches(top, None, &bad)? {
                let doomed = self.frames.lift(top, &bad, &self.activity)?;
                self.oblige(top, doomed, None)?;
                self.block()?;
            }
            self.frames.extend();
            if let Some(level) = self.propagate()? {
                let lemmas = (level..=self.frames.top()).flat_map(|it| self.frames.lemmas(it));
                return Ok(lemmas.map(|lemma| lemma.cube.clone()).collect());
            }
        }
    }

    /// Meets the obligations up to the last frame, or finds a run through them.
    fn block(&mut self) -> Result<(), EarlyEnd> {
        while let Some((level, id)) = self.obligations.pop(self.frames.top()) {
            let states = self.obligations.states(id);
            if let Some(last) = self.frames.last_excluding(level, states)? {
                self.obligations.postpone(level, last, id);
                continue;
            }
            let cube = self.activity.busiest_first(states.cube.clone());
            if let Some(core) = self.frames.inductive_part(level, &cube, Predecessors::Outside)? {
                let budget = CtgBudget::at(self.obligations.difficulty(id));
                let last = self.generaliser().learn(level, core, budget)?;
                self.obligations.postpone(level, last, id);
            } else {
                let earlier = self.frames.predecessor(level, &cube, &self.activity)?;
                self.oblige(level - 1, earlier, Some(id))?;
                self.obligations.retry(level, id);
            }
        }
        Ok(())
    }

    /// Files an obligation. If round 0 can end in it, that completes a bad run.
    fn oblige(
        &mut self,
        level: usize,
        lifted: Lifted,
        successor: Option<ObligationId>,
    ) -> Result<(), EarlyEnd> {
        let start = self.frames.start_in(&lifted.cube)?;
        let id = self.obligations.add(level, lifted, successor)?;
        let run = |first| [first].into_iter().chain(self.obligations.inputs_from(id)).collect();
        start.map_or(Ok(()), |first| Err(EarlyEnd::Found(run(first))))
    }

    fn generaliser(&mut self) -> Generaliser<'_, 'a> {
        let Self { frames, activity, symmetry, .. } = self;
        Generaliser { frames, activity, symmetry }
    }

    /// Moves each lemma to the next frame if it holds there. A frame that keeps none is inductive.
    fn propagate(&mut self) -> Result<Option<usize>, Stop> {
        for level in 1..self.frames.top() {
            for id in self.frames.shortest_first(level) {
                let Some(lemma) = self.frames.worth_pushing(level, id) else { continue };
                for attempt in 0.. {
                    if let Some(core) = self.frames.inductive_part(
                        level + 1,
                        &lemma.cube,
                        Predecessors::Anywhere,
                    )? {
                        let first = if core.len() < lemma.cube.len() { 1 } else { level + 1 };
                        self.frames.add(first..=level + 1, Lemma::new(core), None)?;
                        break;
                    }
                    self.frames.note_obstacle(level, id);
                    if attempt == tuning::OBSTACLES_PER_PUSH
                        || !self.generaliser().block_predecessor(level + 1, &lemma.cube, &mut 1)?
                    {
                        break;
                    }
                }
            }
            if self.frames.lemmas(level).next().is_none() {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }
}
