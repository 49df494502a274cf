//! Plays run after run, and gathers the distinct deviations.

use fastrand::Rng;
use refine_lang::model::{Module, VarId};

use super::bench::{Bench, Played, Stimulus};
use super::evidence::is_output;
use super::guide::{Guidance, Guide};
use super::inputs::InputSpace;
use super::shrink::shrink;
use super::tour::{Tour, TourWay};
use super::{FailingRun, Halt, Results, TestPlan};
use crate::deviation::Incident;
use crate::interpret::Partial;
use crate::schedule::Stop;

/// Steering may waste this many rounds, and one in every so many beyond.
const FREE_WASTE: usize = 256;
const ROUNDS_PER_WASTE: usize = 8;
/// The tour strays in one of so many rounds, to see whether the program went where it should.
const ROUNDS_PER_DETOUR: u32 = 6;
/// A detour is this long at most. It often repeats one input, as counters need.
const LONGEST_DETOUR: usize = 4;
/// How many commands are drawn in search of one that can be enabled.
const PROVOCATIONS: usize = 3;

pub(super) struct Campaign<'a> {
    plan: &'a TestPlan,
    bench: Bench<'a>,
    inputs: InputSpace<'a>,
    guide: Guide,
    tour: Option<Tour>,
    /// The rounds that are left of a detour.
    detour: usize,
    rng: Rng,
    rounds: usize,
    runs: usize,
    shown: Vec<bool>,
    /// What the run in hand has been given.
    given: Vec<Stimulus>,
    deviations: Vec<FailingRun>,
    most_deviations: usize,
}

impl<'a> Campaign<'a> {
    pub fn new(
        spec: &'a Module,
        plan: &'a TestPlan,
        most_deviations: usize,
        bench: Bench<'a>,
    ) -> Result<Self, Stop> {
        let inputs = InputSpace::new(spec, &plan.barred);
        // What an assumption allows depends on more than where the tour is.
        let menu = inputs.menu().filter(|_| bench.environment.is_none());
        Ok(Self {
            guide: Guide::new(spec, &bench.tracker, bench.monitor)?,
            tour: menu.map(|menu| Tour::new(bench.tracker.start(), menu)),
            bench,
            plan,
            inputs,
            detour: 0,
            rng: Rng::with_seed(plan.seed),
            rounds: 0,
            runs: 0,
            shown: vec![false; spec.vars.len()],
            given: Vec::new(),
            most_deviations,
            deviations: Vec::new(),
        })
    }

    pub fn run(mut self) -> Results {
        self.bench.monitor.begin("testing the program");
        let halt = self.play_all().err().map(|halt| (halt, self.bench.log));
        let spec = self.bench.tracker.module;
        let outputs = spec.var_ids().filter(|&var| is_output(spec, var));
        let is_shown = |var: VarId| {
            let is_meant = || {
                let is_moot = self.guide.never_occurs(var) && !self.plan.unobserved.contains(&var);
                is_moot || self.bench.program.has_named(var)
            };
            self.shown[var.index()] && (!spec[var].is_event() || is_meant())
        };
        let (unobserved, unshown) =
            outputs.filter(|&var| !is_shown(var)).partition(|it| self.plan.unobserved.contains(it));
        let (fired, unfired) = self.guide.tally(is_shown);
        self.deviations.sort_by_key(|deviation| deviation.log.len());
        Results {
            rounds: self.rounds,
            runs: self.runs,
            deviations: self.deviations,
            waived: self.bench.oracle.waived.clone(),
            requirements: self.bench.oracle.requirements(),
            lost_runs: self.bench.lost_runs,
            fired,
            unfired,
            knows_reach: self.guide.knows_reach(),
            unshown,
            unobserved,
            halt,
        }
    }

    fn play_all(&mut self) -> Result<(), Halt> {
        while self.rounds < self.plan.rounds && self.deviations.len() < self.most_deviations {
            let Some(mut inputs) = self.choose()? else {
                self.bench.restart();
                continue;
            };
            if let Some((environment, at)) = &mut self.bench.environment {
                let allowed = environment.nearest(at, &inputs)?;
                inputs = allowed.filter(|it| self.inputs.admits(it)).unwrap_or(inputs);
            }
            self.runs += usize::from(self.bench.log.is_empty());
            self.given.truncate(self.bench.log.len());
            let (before, stimulus) = (
                self.bench.macrostate.clone(),
                Stimulus { inputs, wait: self.bench.some_wait(&mut self.rng) },
            );
            let played = self.bench.play(&stimulus)?;
            self.rounds += 1;
            let Bench { tracker, macrostate, log, .. } = &self.bench;
            for seen in log.last().iter().flat_map(|it| &it.parts) {
                self.shown
                    .iter_mut()
                    .zip(seen)
                    .for_each(|(shown, value)| *shown |= value.is_some());
            }
            if let Some((tour, seen)) =
                self.tour.as_mut().zip(log.last().and_then(|it| it.parts.last()))
            {
                let to = matches!(played, Played::Followed(_)).then_some(macrostate);
                tour.record(&before, &stimulus.inputs, seen, to);
            }
            self.given.push(stimulus);
            match played {
                Played::Followed(rounds) => {
                    rounds
                        .iter()
                        .try_for_each(|(before, seen)| self.guide.credit(tracker, before, seen))?;
                    continue;
                }
                Played::Deviant(incident) => self.deviate(&incident)?,
                Played::Ended => {}
            }
            self.guide.give_up();
            self.bench.restart();
        }
        Ok(())
    }

    /// The inputs of the next round, or none if the run is to end. A run has at least one round.
    fn choose(&mut self) -> Result<Option<Partial>, Stop> {
        let Bench { tracker, macrostate, log, .. } = &self.bench;
        let last = self.given[..log.len()].last().map(|it| &it.inputs);
        let wish = self.inputs.random(macrostate.phase(), last, &mut self.rng);
        if self.guide.wasted <= FREE_WASTE + self.rounds / ROUNDS_PER_WASTE {
            match self.guide.advise(tracker, &self.inputs, macrostate, &wish)? {
                Some(Guidance::Play(inputs)) => return Ok(Some(inputs)),
                Some(Guidance::Restart) => return Ok(None),
                None => {}
            }
        }
        let is_long = log.len() >= self.plan.depth;
        if let Some(tour) = &mut self.tour {
            if self.detour == 0 && !tour.is_travelling() {
                if is_long {
                    return Ok(None);
                }
                if self.rng.u32(..ROUNDS_PER_DETOUR) == 0 {
                    self.detour = self.rng.usize(1..=LONGEST_DETOUR);
                }
            }
            if self.detour > 0 {
                self.detour -= 1;
                let repeated = last.filter(|_| self.rng.bool());
                let inputs =
                    repeated.map_or(wish.clone(), |it| self.inputs.of(macrostate.phase(), it));
                if !tour.is_closed(macrostate, &inputs) {
                    return Ok(Some(inputs));
                }
            }
            match tour.next(macrostate, &mut self.rng) {
                TourWay::Play(inputs) => {
                    return Ok(Some(self.inputs.of(macrostate.phase(), inputs)));
                }
                TourWay::Restart => return Ok(None),
                TourWay::OffTheMap => {}
            }
        }
        if is_long {
            return Ok(None);
        }
        for _ in 0..self.rng.usize(..=PROVOCATIONS) {
            let found =
                self.guide.provoke(tracker, &self.inputs, macrostate, &wish, &mut self.rng)?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(Some(wish))
    }

    /// Keeps the run in hand, shrunk, for each of its deviations that is new.
    fn deviate(&mut self, incident: &Incident) -> Result<(), Halt> {
        let Self { bench, inputs, deviations, given, most_deviations, .. } = self;
        let log = bench.log.clone();
        for sought in incident.unwaived() {
            if deviations.len() == *most_deviations
                || deviations.iter().any(|it| it.deviation.id == sought.id)
            {
                continue;
            }
            // It is kept at once, in case the program breaks down while it is shrunk.
            deviations.push(FailingRun {
                deviation: sought.clone(),
                incident: incident.clone(),
                log: log.clone(),
                is_repeatable: false,
            });
            let last = deviations.len() - 1;
            let mut fails = |candidate: &[Stimulus]| {
                bench.restart();
                for stimulus in candidate {
                    let incident = match bench.play(stimulus)? {
                        Played::Followed(_) => continue,
                        Played::Ended => break,
                        Played::Deviant(incident) => incident,
                    };
                    // If only one deviation is wanted, any will do.
                    let same =
                        incident.unwaived().find(|it| *most_deviations == 1 || it.id == sought.id);
                    let Some(deviation) = same.cloned() else { break };
                    deviations[last] = FailingRun {
                        deviation,
                        incident,
                        log: bench.log.clone(),
                        is_repeatable: true,
                    };
                    return Ok(Some(bench.log.len()));
                }
                Ok(None)
            };
            let repeated = fails(given)?;
            shrink(given[..repeated.unwrap_or(given.len())].to_vec(), inputs, &mut fails)?;
        }
        Ok(())
    }
}
