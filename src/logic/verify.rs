//! Checks a list of properties of one module.

use refine_lang::model::Module;
use refine_lang::property::{Logic, Op, Property};

use super::edges::Demands;
use super::evaluate::Evaluator;
use super::explain::{explain, has_witness};
use super::outcome::{Advice, Answer, Outcome, Verdict};
use super::stage::{Stage, rationed};
use super::suggest::{Suggester, Suggestion, neglected};
use super::vacuity::{self, Judge};
use super::{induction, invariants, temporal};
use crate::engine::{self, Strategy};
use crate::error::{Abort, Error};
use crate::monitor::{Monitor, Stop};
use crate::safety::Safety;

/// For each invariant, what the reachable states may cost before the engines of refinement take over.
const STEPS_PER_INVARIANT: u64 = 1 << 23;
/// What advice on one property may cost, besides as much as its verdict did.
const ADVICE_STEPS: u64 = 1 << 22;

/// How much work goes into vacuity, witnesses and missing fairness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// About as much as went into the verdict.
    #[default]
    Auto,
    Full,
    None,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// For `inv`, `step` and `reachable`. The other logics need the diagrams.
    pub strategy: Strategy,
    pub advice: Effort,
}

pub fn verify(
    module: &Module,
    properties: &[Property],
    options: &Options,
    monitor: &Monitor,
) -> Result<Outcome, Error> {
    monitor.begin("ordering the variables");
    let mut job = Job {
        module,
        properties,
        options,
        stage: Stage::new(module, properties, monitor),
        answers: vec![None; properties.len()],
        costs: vec![0; properties.len()],
        engine_runs: 0,
    };
    let stop = stopped(job.decide_invariants())?;
    for (at, property) in properties.iter().enumerate() {
        if job.answers[at].is_none() {
            let stop = match stop.filter(|_| is_finite(property)) {
                Some(stop) => Some(stop),
                None => stopped(job.decide(at)).map_err(|error| placed(error, property))?,
            };
            job.answers[at].get_or_insert_with(|| unknown(stop));
        }
    }
    // Advice comes last, so that no verdict is lost to a limit for its sake.
    let mut answers: Vec<Answer> = job.answers.iter_mut().filter_map(Option::take).collect();
    for (answer, property) in answers.iter_mut().zip(properties) {
        if answer.verdict == Verdict::Holds {
            answer.advice.extend(vacuity::plain_from_the_text(property));
        }
    }
    if options.advice != Effort::None {
        for (at, answer) in answers.iter_mut().enumerate() {
            job.advise(at, answer)?;
        }
    }
    Ok(Outcome { answers, systems_built: job.engine_runs + usize::from(job.stage.has_system()) })
}

fn unknown(stop: Option<Stop>) -> Answer {
    Answer::new(Verdict::Unknown(stop.expect("only a limit leaves a property open")), None)
}

/// The limit that ended some work, if one did.
fn stopped(result: Result<(), Abort>) -> Result<Option<Stop>, Error> {
    match result {
        Ok(()) => Ok(None),
        Err(Abort::Stopped(stop)) => Ok(Some(stop)),
        Err(Abort::Failed(error)) => Err(error),
    }
}

fn placed(mut error: Error, property: &Property) -> Error {
    if let Error::Input(diagnostics) = &mut error {
        for diagnostic in diagnostics {
            diagnostic.labels.push((property.span, "for this property".to_owned()));
        }
    }
    error
}

/// Whether the property is a question about claims on finite runs.
fn is_finite(property: &Property) -> bool {
    matches!(property.logic, Logic::Invariant | Logic::Step | Logic::Reachable)
}

struct Job<'a> {
    module: &'a Module,
    properties: &'a [Property],
    options: &'a Options,
    stage: Stage,
    answers: Vec<Option<Answer>>,
    /// The steps that each verdict took.
    costs: Vec<u64>,
    engine_runs: usize,
}

impl<'a> Job<'a> {
    fn decide_invariants(&mut self) -> Result<(), Abort> {
        let open: Vec<(usize, &Property)> = self
            .properties
            .iter()
            .enumerate()
            .filter(|(_, property)| is_finite(property))
            .collect();
        if open.is_empty() {
            return Ok(());
        }
        let Strategy { engine, search, reduce } = self.options.strategy;
        if engine != engine::Engine::Sat && (search, reduce) == Default::default() {
            let ration = STEPS_PER_INVARIANT.saturating_mul(self.properties.len() as u64);
            match self.stage.space.within(ration, || self.stage.arena()) {
                Ok(Some(_)) => {
                    let found = |at: usize, answer| self.answers[at] = Some(answer);
                    return invariants::decide_all(&self.stage, self.module, &open, found);
                }
                Ok(None) | Err(Stop::Memory) => self.stage.monitor.check()?,
                Err(stop) => return Err(stop.into()),
            }
        }
        self.ask_the_engines(open)
    }

    /// Asks about all claims at once, and again without the property that turns out to be settled.
    fn ask_the_engines(&mut self, mut open: Vec<(usize, &Property)>) -> Result<(), Abort> {
        let monitor = &self.stage.monitor;
        while !open.is_empty() {
            monitor.begin("checking the invariants");
            let (mut claims, mut owners) = (Vec::new(), Vec::new());
            for (position, (_, property)) in open.iter().enumerate() {
                claims.extend(invariants::claims(property.logic, &property.formula));
                owners.resize(claims.len(), position);
            }
            let safety = Safety { system: self.module.clone(), claims };
            self.engine_runs += 1;
            let found = match engine::find_violation(&safety, self.options.strategy, monitor)? {
                engine::Answer::Violated(found) => found,
                engine::Answer::Safe => break,
                engine::Answer::Unsupported => unreachable!("these claims hide no scalars"),
            };
            let (at, property) = open.remove(owners[found.claim]);
            let answer = invariants::broken(self.module, property, &found.rounds, found.shortest)?;
            self.answers[at] = Some(answer);
        }
        for (at, property) in open {
            self.answers[at] = Some(invariants::unbroken(property));
        }
        Ok(())
    }

    fn decide(&mut self, at: usize) -> Result<(), Abort> {
        let (stage, module, property) = (&self.stage, self.module, &self.properties[at]);
        stage.monitor.check()?;
        if property.logic == Logic::NeverStuck {
            let found = |at: usize, answer| self.answers[at] = Some(answer);
            return invariants::decide_all(stage, module, &[(at, property)], found);
        }
        if property.logic.is_temporal() {
            stage.arena()?;
        }
        stage.monitor.begin(format!("checking {}", property.name));
        let before = stage.space.steps();
        self.answers[at] = Some(match property.logic {
            Logic::Inductive => induction::decide(stage.system()?, module, property)?,
            _ => self
                .evaluating(property, |evaluator| temporal::decide(evaluator, module, property))?,
        });
        self.costs[at] = stage.space.steps() - before;
        Ok(())
    }

    fn evaluating<T>(
        &self,
        property: &Property,
        work: impl FnOnce(&mut Evaluator<'_>) -> Result<T, Abort>,
    ) -> Result<T, Abort> {
        let arena = self.stage.arena()?;
        let demands = Demands::new(arena, &property.fairness)?;
        work(&mut Evaluator::new(arena, &demands.expect("the arena was made for this property")))
    }

    fn advise(&self, at: usize, answer: &mut Answer) -> Result<(), Error> {
        let (stage, property) = (&self.stage, &self.properties[at]);
        let steps = match self.options.advice {
            Effort::Full => u64::MAX,
            _ => ADVICE_STEPS + self.costs[at],
        };
        if stage.monitor.check().is_ok() {
            stage.monitor.begin(format!("looking closer at {}", property.name));
        }
        match answer.verdict {
            Verdict::Holds => self.examine(property, answer, steps),
            Verdict::Fails => self.suggest(property, answer, steps),
            Verdict::Unknown(_) => Ok(()),
        }
    }

    /// Adds a witness, and advice on vacuity.
    fn examine(&self, property: &Property, answer: &mut Answer, steps: u64) -> Result<(), Error> {
        let (stage, formula) = (&self.stage, &property.formula);
        if property.logic.is_temporal() && has_witness(formula) {
            let witness = attempt(stage, steps.saturating_mul(2), || {
                self.evaluating(property, |evaluator| {
                    let starts = evaluator.starts()?;
                    explain(evaluator, self.module, property, true, &starts)
                })
            });
            answer.evidence = witness?.and_then(|explained| explained.evidence);
        }
        for advice in &mut answer.advice {
            if let Advice::CutOff(run) = advice {
                *run = attempt(stage, steps.saturating_mul(2), || {
                    self.evaluating(property, |fair| temporal::run_to_cut_off(fair, self.module))
                })?;
            }
        }
        let is_compound = formula.parts().any(|part| part.operands.len() > 1);
        if !is_compound || matches!(property.logic, Logic::Reachable | Logic::Inductive) {
            return Ok(());
        }
        let advice = &mut answer.advice;
        if vacuity::size_of_task(formula) > steps {
            advice.push(Advice::VacuityUnchecked);
            return Ok(());
        }
        let finished = attempt(stage, steps, || match property.logic {
            Logic::Invariant | Logic::Step => vacuity::examine(
                &mut Judge::Invariants(stage.arena()?, property.logic),
                formula,
                advice,
            ),
            _ => self.evaluating(property, |evaluator| {
                vacuity::examine(&mut Judge::Temporal(evaluator), formula, advice)
            }),
        });
        advice.extend(finished?.is_none().then_some(Advice::VacuityUnchecked));
        Ok(())
    }

    fn suggest(&self, property: &Property, answer: &mut Answer, steps: u64) -> Result<(), Error> {
        let (stage, module) = (&self.stage, self.module);
        let missing = neglected(module, answer);
        let allows_fairness = |op: &Op| !op.is_game() && !op.is_fixpoint();
        if missing.is_empty() || !property.formula.parts().all(|part| allows_fairness(&part.op)) {
            return Ok(());
        }
        let mut suggester = Suggester { stage, module, property, steps: steps.saturating_mul(4) };
        answer.advice.extend(
            match attempt(stage, u64::MAX, || suggester.complete(missing.clone()))? {
                Some(Suggestion::Suffices(missing)) => {
                    Some(Advice::Fairness { missing, suffices: true })
                }
                Some(Suggestion::Hopeless) => None,
                Some(Suggestion::TooCostly) | None => {
                    Some(Advice::Fairness { missing, suffices: false })
                }
            },
        );
        Ok(())
    }
}

/// The result of work that no verdict depends on, or nothing if it meets a limit of any kind.
fn attempt<T>(
    stage: &Stage,
    steps: u64,
    work: impl FnOnce() -> Result<T, Abort>,
) -> Result<Option<T>, Error> {
    match stage
        .monitor
        .check()
        .map_err(Abort::from)
        .and_then(|()| rationed(&stage.space, steps, work))
    {
        Ok(result) => Ok(result),
        Err(Abort::Stopped(_) | Abort::Failed(Error::Input(_))) => Ok(None),
        Err(Abort::Failed(fault)) => Err(fault),
    }
}
