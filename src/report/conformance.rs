//! The results of `replay`, `test` and `simulate`.

use refine_lang::Diagnostic;
use refine_lang::model::{Atom, Class, Module, Type, VarId};
use serde_json::Value as Json;

use super::explanation::LastRound;
use super::{CommandNote, Explanation, RelationUsed, Status, Stopped};
use crate::Error;
use crate::conformance::Mismatch;
use crate::conformance::tester::{Deviation, Halt, Results};
use crate::interpret::{Effect, Partial, Round, Run};
use crate::refinement::RelationChoice;
use crate::schedule::Progress;
use crate::traces::{Fact, Signals, Trace, to_record};

#[derive(Debug)]
pub enum Conformance {
    Replayed(Replayed),
    Tested(Tested),
    Simulated(Simulated),
}

/// The result of [`replay`](crate::replay).
#[derive(Debug)]
pub struct Replayed {
    pub module: String,
    pub log: String,
    pub(crate) relation: RelationUsed,
    /// How many were matched.
    pub rounds: usize,
    /// With the number of its line.
    pub(crate) rejection: Option<(usize, RejectedRound)>,
    pub unsaid: Unsaid,
}

/// The observables that a log never gave a value.
#[derive(Debug, Default)]
pub struct Unsaid {
    /// They may have had any.
    pub values: Vec<String>,
    /// They count as not occurring wherever they are left out.
    pub events: Vec<String>,
}

#[derive(Debug)]
pub struct Tested {
    pub spec: String,
    pub relation: RelationUsed,
    pub seed: u64,
    pub rounds: usize,
    pub runs: usize,
    pub deviations: Vec<Departure>,
    pub fired: usize,
    pub unfired: Vec<CommandNote>,
    /// What one of those is called.
    pub noun: &'static str,
    /// Whether `unfired` has only commands that can fire.
    pub knows_reach: bool,
    /// The outputs that the program never gave a value, so that the test cannot pass.
    pub unshown: Vec<String>,
    /// Whether one of those is an event with a value.
    pub has_messages: bool,
    /// Those that the user has excused.
    pub unobserved: Vec<String>,
    pub stopped: Option<Stopped>,
    /// How the program crashed, hung or broke the protocol.
    pub breakdown: Option<Diagnostic>,
}

/// A run of a program that Spec does not allow.
#[derive(Debug)]
pub struct Departure {
    pub rejection: RejectedRound,
    /// Its rounds, as the lines of a log.
    pub log: Vec<Json>,
    pub is_repeatable: bool,
    pub saved_in: Option<String>,
}

/// Random or chosen runs in which nothing failed.
#[derive(Debug)]
pub struct Simulated {
    pub module: String,
    /// None if the user chose the rounds.
    pub seed: Option<u64>,
    pub runs: usize,
    /// Of each run, round 0 included.
    pub rounds: usize,
    /// The specification and the properties that were watched.
    pub watched: Vec<String>,
    /// The first run, if it is to be shown and is not too large.
    pub trace: Option<Trace>,
}

/// Why a module cannot match a round of a log.
#[derive(Debug)]
pub struct RejectedRound {
    pub round: usize,
    /// What is news in the last rounds up to that one: inputs, events and changes.
    pub rounds: Vec<Vec<Fact>>,
    pub explanation: Explanation,
}

impl Conformance {
    pub fn status(&self) -> Status {
        match self {
            Self::Replayed(Replayed { rejection: Some(_), .. }) => Status::Fails,
            Self::Tested(Tested { breakdown: Some(_), .. }) => Status::Invalid,
            Self::Tested(tested) if !tested.deviations.is_empty() => Status::Fails,
            Self::Tested(Tested { stopped: Some(stopped), .. }) => stopped.status(),
            Self::Tested(tested) if tested.lacks_outputs() => Status::Unknown,
            Self::Replayed(_) | Self::Tested(_) | Self::Simulated(_) => Status::Holds,
        }
    }

    pub fn errors(&self) -> Vec<Diagnostic> {
        match self {
            Self::Tested(tested) => tested.breakdown.iter().cloned().collect(),
            Self::Replayed(_) | Self::Simulated(_) => Vec::new(),
        }
    }
}

impl Replayed {
    /// The first round that the module cannot match. None if the log is a run.
    pub fn rejected_round(&self) -> Option<usize> {
        self.rejection.as_ref().map(|(_, rejected)| rejected.round)
    }

    /// The number of the line that this round stands on.
    pub fn rejected_line(&self) -> Option<usize> {
        self.rejection.as_ref().map(|(line, _)| *line)
    }

    /// `failure` has the number of the line.
    pub(crate) fn new(
        module: &Module,
        log: String,
        relation: RelationChoice,
        rounds: usize,
        failure: Option<(usize, Mismatch)>,
    ) -> Result<Self, Error> {
        let reject =
            |(line, mismatch)| Ok::<_, Error>((line, RejectedRound::new(module, &mismatch)?));
        let (relation, rejection) = (RelationUsed::new(relation, module), failure.map(reject));
        Ok(Self {
            module: module.name.clone(),
            log,
            relation,
            rounds,
            rejection: rejection.transpose()?,
            unsaid: Unsaid::default(),
        })
    }
}

impl Unsaid {
    /// `given` tells for each scalar whether it got a value.
    pub(crate) fn new(module: &Module, given: &[bool]) -> Self {
        let head = |var: VarId| if module[var].is_carried { module.unit_of(var)[0] } else { var };
        let unsaid =
            module.var_ids().filter(|&it| module[it].is_observable() && !given[head(it).index()]);
        let (events, values): (Vec<_>, Vec<_>) = unsaid.partition(|&var| module[var].is_event());
        Self { values: names(module, &values), events: names(module, &events) }
    }
}

/// Of sorted scalars. An array goes by its own name if all of it is among them, and else by elements.
fn names(module: &Module, vars: &[VarId]) -> Vec<String> {
    let (signals, is_among) = (Signals::new(module), |var: &VarId| vars.binary_search(var).is_ok());
    let touched = signals.all().iter().filter(|signal| signal.vars.iter().any(is_among));
    let mut names: Vec<String> = Vec::new();
    for signal in touched {
        let decl = &module[module[signal.vars[0]].decl];
        if names.last() != Some(&decl.name) {
            let is_whole = decl.vars.iter().all(|var| module[*var].is_carried || is_among(var));
            names.push(if is_whole { &decl.name } else { &signal.name }.clone());
        }
    }
    names
}

impl Tested {
    /// Whether it would pass, but for outputs that were never shown.
    pub fn lacks_outputs(&self) -> bool {
        let is_clean = self.deviations.is_empty() && self.breakdown.is_none();
        is_clean && self.stopped.is_none() && !self.unshown.is_empty()
    }

    pub fn new(
        spec: &Module,
        relation: RelationChoice,
        seed: u64,
        results: &Results,
        progress: Progress,
    ) -> Result<Self, Error> {
        let departure = |Deviation { mismatch, is_repeatable }: &Deviation| {
            let line = |round: &Partial| to_record(spec, |var| round[var.index()]).into();
            Ok(Departure {
                rejection: RejectedRound::new(spec, mismatch)?,
                log: mismatch.rounds.iter().map(line).collect(),
                is_repeatable: *is_repeatable,
                saved_in: None,
            })
        };
        let (stopped, breakdown) = match &results.halt {
            Some((Halt::Stopped(reason), _)) => (Some(Stopped { reason: *reason, progress }), None),
            Some((Halt::Broken(error), _)) => (None, Some(Diagnostic::clone(error))),
            None => (None, None),
        };
        Ok(Self {
            spec: spec.name.clone(),
            relation: RelationUsed::new(relation, spec),
            seed,
            rounds: results.rounds,
            runs: results.runs,
            deviations: results.deviations.iter().map(departure).collect::<Result<_, Error>>()?,
            fired: results.fired,
            unfired: CommandNote::list(spec, &results.unfired),
            noun: CommandNote::noun(spec),
            knows_reach: results.knows_reach,
            unshown: names(spec, &results.unshown),
            has_messages: (results.unshown.iter())
                .any(|&var| matches!(spec[spec[var].decl].ty.unit(), Type::Event(_))),
            unobserved: names(spec, &results.unobserved),
            stopped,
            breakdown,
        })
    }
}

impl RejectedRound {
    /// It is a fault if the concrete interpreter can match the round after all.
    fn new(spec: &Module, Mismatch { round, rounds, impasse }: &Mismatch) -> Result<Self, Error> {
        // The log is explained as the run of a module that controls nothing.
        let last = &rounds[rounds.len() - 1];
        let state = last.iter().map(|value| value.unwrap_or_default()).collect();
        let run = Run { rounds: vec![Round { state, choices: Vec::new() }; round.min(&1) + 1] };
        let trace = Trace::new(Module { atoms: Vec::new(), ..spec.clone() }, run);
        let mut observables: Vec<_> =
            spec.var_ids().map(|var| last[var.index()].map(|_| var)).collect();
        // No log shows a breakdown.
        spec.breakdown_flags().into_iter().for_each(|flag| observables[flag.index()] = Some(flag));
        let explanation =
            LastRound { trace: &trace, spec: &with_environment(spec), observables: &observables }
                .explain(&impasse.states, impasse.all_states)?;
        let mut vars: Vec<VarId> = spec.var_ids().collect();
        vars.sort_by_key(|&var| {
            (spec[var].class != Class::External, !explanation.disputed.contains(&var))
        });
        // Unless the rounds start with round 0, the first serves only to tell what changed next.
        let news = (usize::from(rounds.len() <= *round)..rounds.len()).map(|at| {
            let value = |var: VarId| rounds[at][var.index()];
            let is_news = |&var: &VarId| match spec[var].is_event() {
                true => !spec[var].is_carried && value(var) == Some(1),
                false => {
                    at == 0
                        || spec[var].class == Class::External
                        || value(var) != rounds[at - 1][var.index()]
                }
            };
            trace
                .signals
                .facts(vars.iter().copied().filter(is_news), |var| value(var).map(Effect::Is))
        });
        Ok(Self { round: *round, rounds: news.collect(), explanation })
    }

    /// The values that the module objects to.
    pub fn seen(&self) -> Vec<Fact> {
        self.explanation.did.iter().flat_map(|made| made.facts.clone()).collect()
    }
}

/// The module with an atom for each input that gives it any value, since a log may leave it open.
fn with_environment(module: &Module) -> Module {
    let controllers = module.controllers();
    let is_free =
        |var: &VarId| module[*var].class == Class::External && controllers[var.index()].is_none();
    let inputs = module.var_ids().filter(is_free);
    let atoms = inputs.map(|var| Atom {
        name: Some("environment".into()),
        ..Atom::new(vec![var], module[module[var].decl].span)
    });
    Module { atoms: atoms.chain(module.atoms.iter().cloned()).collect(), ..module.clone() }
}
