//! Plays run after run, and gathers the distinct deviations.

use fastrand::Rng;
use refine_lang::model::{Module, Phase, VarId};
use rustc_hash::FxHashSet;

use super::evidence::is_output;
use super::guide::{Guidance, Guide};
use super::inputs::InputSpace;
use super::shrink::shrink;
use super::symptom::Symptom;
use super::tour::{Tour, TourWay};
use super::{Deviation, Halt, Program, Results, TestPlan};
use crate::conformance::Mismatch;
use crate::coverage::latched;
use crate::interpret::Partial;
use crate::refinement::{Macrostate, Tracker};
use crate::schedule::{Monitor, Stop};

/// Steering may waste this many rounds, and one in every so many beyond.
const FREE_WASTE: usize = 256;
const ROUNDS_PER_WASTE: usize = 8;
/// The tour strays in one of so many rounds, to see whether the program went where it should.
const ROUNDS_PER_DETOUR: u32 = 6;
/// A detour is this long at most. It often repeats one input, as counters need.
const LONGEST_DETOUR: usize = 4;
/// How many commands are drawn in search of one that can be enabled.
const PROVOCATIONS: usize = 3;

/// The program and the specification, in step.
struct Bench<'a> {
    program: &'a mut dyn Program,
    tracker: Tracker<'a>,
    /// Before the last round of the log if that could not be matched, and otherwise after it.
    macrostate: Macrostate,
    log: Vec<Partial>,
    monitor: &'a Monitor,
}

impl Bench<'_> {
    fn restart(&mut self) {
        self.macrostate = self.tracker.start();
        self.log.clear();
    }

    /// Plays a round, and tells the macrostate before it if it was matched.
    fn play(&mut self, inputs: &Partial) -> Result<Option<Macrostate>, Halt> {
        self.monitor.check()?;
        let answer = self.program.play(self.macrostate.phase(), inputs);
        let outputs = answer.as_ref().unwrap_or(inputs);
        let seen = inputs.iter().zip(outputs).map(|(input, output)| input.or(*output)).collect();
        self.log.push(seen);
        answer?;
        let next = self.tracker.advance(&self.macrostate, &self.log[self.log.len() - 1])?;
        Ok(next.map(|next| std::mem::replace(&mut self.macrostate, next)))
    }

    fn mismatch(&self) -> Result<Mismatch, Stop> {
        let impasse = self.tracker.impasse(&self.macrostate)?;
        Ok(Mismatch { round: self.log.len() - 1, rounds: self.log.clone(), impasse })
    }

    fn symptom(&self, guide: &Guide, inputs: &InputSpace) -> Result<Symptom, Stop> {
        Symptom::of(guide, &self.tracker, inputs, &self.macrostate, &self.log[self.log.len() - 1])
    }
}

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
    symptoms: FxHashSet<Symptom>,
    deviations: Vec<Deviation>,
}

impl<'a> Campaign<'a> {
    pub fn new(
        spec: &'a Module,
        restricted: &'a Module,
        plan: &'a TestPlan,
        program: &'a mut dyn Program,
        monitor: &'a Monitor,
    ) -> Result<Self, Stop> {
        let tracker = Tracker::new(restricted, plan.relation, latched(spec), monitor)?;
        let inputs = InputSpace::new(spec, &plan.barred);
        Ok(Self {
            guide: Guide::new(spec, &tracker, monitor)?,
            tour: inputs.menu().map(|menu| Tour::new(tracker.start(), menu)),
            bench: Bench {
                program,
                macrostate: tracker.start(),
                tracker,
                log: Vec::new(),
                monitor,
            },
            plan,
            inputs,
            detour: 0,
            rng: Rng::with_seed(plan.seed),
            rounds: 0,
            runs: 0,
            shown: vec![false; spec.vars.len()],
            symptoms: FxHashSet::default(),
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
        self.deviations.sort_by_key(|deviation| deviation.mismatch.round);
        Results {
            rounds: self.rounds,
            runs: self.runs,
            deviations: self.deviations,
            fired,
            unfired,
            knows_reach: self.guide.knows_reach(),
            unshown,
            unobserved,
            halt,
        }
    }

    fn play_all(&mut self) -> Result<(), Halt> {
        while self.rounds < self.plan.rounds && self.deviations.len() < self.plan.most_deviations {
            let Some(inputs) = self.choose()? else {
                self.bench.restart();
                continue;
            };
            self.runs += usize::from(self.bench.log.is_empty());
            let before = self.bench.play(&inputs)?;
            self.rounds += 1;
            let Bench { tracker, macrostate, log, .. } = &self.bench;
            let seen = &log[log.len() - 1];
            self.shown.iter_mut().zip(seen).for_each(|(shown, value)| *shown |= value.is_some());
            if let Some(tour) = &mut self.tour {
                let (from, to) =
                    before.as_ref().map_or((macrostate, None), |it| (it, Some(macrostate)));
                tour.record(from, &inputs, seen, to);
            }
            match before {
                Some(before) => self.guide.credit(tracker, &before, seen)?,
                None => self.deviate()?,
            }
        }
        Ok(())
    }

    /// The inputs of the next round, or none if the run is to end. A run has at least one round.
    fn choose(&mut self) -> Result<Option<Partial>, Stop> {
        let Bench { tracker, macrostate, log, .. } = &self.bench;
        let wish = self.inputs.random(macrostate.phase(), log.last(), &mut self.rng);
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
                let repeated = log.last().filter(|_| self.rng.bool());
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

    /// Keeps the run in hand, shrunk, if its symptom is new.
    fn deviate(&mut self) -> Result<(), Halt> {
        self.guide.give_up();
        let Self { bench, guide, inputs, deviations, plan, .. } = self;
        let symptom = bench.symptom(guide, inputs)?;
        if self.symptoms.insert(symptom.clone()) {
            let phase = |round: usize| if round == 0 { Phase::Init } else { Phase::Update };
            let run: Vec<Partial> =
                bench.log.iter().enumerate().map(|(at, it)| inputs.of(phase(at), it)).collect();
            // It is kept at once, in case the program breaks down while it is shrunk.
            deviations.push(Deviation { mismatch: bench.mismatch()?, is_repeatable: false });
            let last = deviations.len() - 1;
            let mut fails = |candidate: &[Partial]| {
                bench.restart();
                for round in candidate {
                    if bench.play(round)?.is_none() {
                        // If only one deviation is wanted, any will do.
                        if plan.most_deviations > 1 && bench.symptom(guide, inputs)? != symptom {
                            return Ok(None);
                        }
                        deviations[last] =
                            Deviation { mismatch: bench.mismatch()?, is_repeatable: true };
                        return Ok(Some(bench.log.len()));
                    }
                }
                Ok(None)
            };
            let repeated = fails(&run)?;
            shrink(run[..repeated.unwrap_or(run.len())].to_vec(), inputs, &mut fails)?;
        }
        self.bench.restart();
        Ok(())
    }
}
