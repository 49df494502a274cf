//! Climbing the ladder: cheap methods that may fail to decide, then one that cannot.

use refine_lang::model::Module;

use super::arena::Arena;
use super::direct::{SilentRounds, question};
use super::eager::eager;
use super::pair::Joint;
use super::simulation::find_winning_play;
use super::subset::find_unmatched_run;
use super::witness::witnessed;
use super::{
    Attempt, AttemptResult, Counterexample, Followed, Ladder, LostGame, Method, Options, Outcome,
    Pair, Refutation, Relation, RelationChoice, Undecided, Verdict, choose_relation, follow,
    restless_atom,
};
use crate::concrete::{self, Run, State};
use crate::engine::{self, Answer, Engine};
use crate::monitor::{Monitor, Stop};
use crate::safety::{Partial, Safety, complete_rounds};
use crate::{Abort, Error};

/// When Spec loses the simulation game, the steps to spend on a plain run that shows it too.
const PLAIN_RUN_STEPS: u64 = 1 << 22;

/// Decides whether `imp` refines `spec`.
pub fn check(
    imp: &Module,
    spec: &Module,
    options: &Options,
    monitor: &Monitor,
) -> Result<Outcome, Error> {
    let pair = Pair::new(imp, spec)?;
    if let Some(witness) = &options.witness {
        witnessed(&pair, witness)?;
    }
    let (mut relation, mut attempts) = (None, Vec::new());
    let verdict = choose_relation(spec, options, monitor).map_err(Abort::from).and_then(|choice| {
        relation = Some(choice);
        Climb { pair: &pair, choice, options, monitor }.climb(&mut attempts)
    });
    let verdict = match verdict {
        Ok(verdict) => verdict,
        Err(Abort::Stopped(stop)) => Verdict::Unknown(Undecided::Stopped(stop)),
        Err(Abort::Failed(error)) => return Err(error),
    };
    Ok(Outcome { verdict, relation, attempts, observables: pair.observables })
}

/// The question that the lowest rung asks, and that rung. Unless it is `Method::Direct`, a broken
/// claim may be the fault of the witness.
pub fn first_safety_question(
    pair: &Pair,
    options: &Options,
    monitor: &Monitor,
) -> Result<(Safety, Method), Abort> {
    let options = &Options { ladder: Ladder::Witness, ..options.clone() };
    let climb =
        Climb { pair, choice: choose_relation(pair.spec, options, monitor)?, options, monitor };
    let method = climb.rungs()[0];
    Ok((climb.question(method)?, method))
}

/// What one rung came to.
enum Decision {
    Holds,
    Fails(Refutation),
    Inconclusive { round: usize },
    BeyondEngine,
}

struct Climb<'a> {
    pair: &'a Pair<'a>,
    choice: RelationChoice,
    options: &'a Options,
    monitor: &'a Monitor,
}

impl Climb<'_> {
    fn relation(&self) -> Relation {
        self.choice.relation()
    }

    fn rungs(&self) -> Vec<Method> {
        let (ladder, has_witness) = (self.options.ladder, self.options.witness.is_some());
        match ladder {
            Ladder::Simulation => vec![Method::Simulation],
            Ladder::Subset => vec![Method::Subset],
            _ if !self.pair.spec_has_private_state() => vec![Method::Direct],
            Ladder::Witness => vec![if has_witness { Method::Witness } else { Method::Eager }],
            Ladder::Auto => {
                let all = [Method::Witness, Method::Eager, Method::Simulation, Method::Subset];
                all[usize::from(!has_witness)..].to_vec()
            }
        }
    }

    fn climb(&self, attempts: &mut Vec<Attempt>) -> Result<Verdict, Abort> {
        let mut undecided = Undecided::Method;
        let mut arena = None;
        for method in self.rungs() {
            let (result, verdict) = match self.try_rung(method, &mut arena) {
                Ok(Decision::Holds) => (AttemptResult::Proved, Some(Verdict::Holds)),
                Ok(Decision::Fails(why)) => (AttemptResult::Refuted, Some(Verdict::Fails(why))),
                Ok(Decision::Inconclusive { round }) => {
                    (AttemptResult::Inconclusive { round }, None)
                }
                Ok(Decision::BeyondEngine) => return Ok(Verdict::Unknown(Undecided::Engine)),
                Err(Abort::Stopped(stop)) => {
                    undecided = Undecided::Stopped(stop);
                    // The next rung may fit where this one ran out of nodes.
                    let is_final = stop != Stop::Memory || self.monitor.check().is_err();
                    (AttemptResult::Stopped, is_final.then(|| Verdict::Unknown(undecided.clone())))
                }
                Err(failed) => return Err(failed),
            };
            attempts.push(Attempt { method, result });
            if let Some(verdict) = verdict {
                return Ok(verdict);
            }
        }
        Ok(Verdict::Unknown(undecided))
    }

    fn try_rung(&self, method: Method, arena: &mut Option<Arena>) -> Result<Decision, Abort> {
        if !matches!(method, Method::Simulation | Method::Subset) {
            return self.by_search(method);
        } else if self.options.engine == Engine::Sat {
            return Ok(Decision::BeyondEngine);
        }
        self.monitor.begin(match method {
            Method::Simulation => "computing the greatest simulation",
            _ => "searching with sets of the specification's states",
        });
        let arena = match arena {
            Some(arena) => arena,
            None => arena.insert(Arena::new(self.pair, self.relation(), self.monitor)?),
        };
        if method == Method::Simulation {
            self.by_simulation(arena)
        } else {
            self.by_subsets(arena)
        }
    }

    fn question(&self, method: Method) -> Result<Safety, Abort> {
        let joint = match (method, &self.options.witness) {
            (Method::Witness, Some(witness)) => witnessed(self.pair, witness)?,
            (Method::Eager, _) => witnessed(self.pair, &eager(self.pair.spec))?,
            _ => Joint::new(self.pair),
        };
        let excuses = self.choice == RelationChoice::Given(Relation::Stutter)
            && restless_atom(self.pair.spec, self.monitor)?.is_some();
        Ok(question(joint, if excuses { SilentRounds::Excused } else { SilentRounds::Checked }))
    }

    fn by_search(&self, method: Method) -> Result<Decision, Abort> {
        let question = self.question(method)?;
        self.monitor.begin(match method {
            Method::Direct => "searching the implementation",
            Method::Eager => "searching with the Eager witness",
            _ => "searching with the given witness",
        });
        let violation =
            match engine::find_violation(&question, self.options.strategy(), self.monitor)? {
                Answer::Safe => return Ok(Decision::Holds),
                Answer::Violated(violation) => violation,
                Answer::Unsupported => return Ok(Decision::BeyondEngine),
            };
        // No shorter run breaks the witness, so Spec can follow all shorter runs.
        match self.refutation(&violation.rounds, violation.shortest)? {
            Some(refutation) => Ok(Decision::Fails(refutation)),
            None if method == Method::Direct => Err(followed_after_all()),
            None => Ok(Decision::Inconclusive { round: violation.rounds.len() - 1 }),
        }
    }

    fn by_simulation(&self, arena: &Arena) -> Result<Decision, Abort> {
        let Some(play) = find_winning_play(arena, self.monitor)? else {
            return Ok(Decision::Holds);
        };
        // Spec can last this long against any moves, so no shorter run fails.
        if let Some(refutation) = self.refutation(&play.moves, true)? {
            return Ok(Decision::Fails(refutation));
        }
        if self.relation() != Relation::Simulation {
            return Ok(Decision::Inconclusive { round: play.answers.len() });
        }
        let search = || find_unmatched_run(arena, self.monitor);
        if let Ok(Some(Some(rounds))) = arena.space.within(PLAIN_RUN_STEPS, search) {
            return self
                .refutation(&rounds, true)?
                .map(Decision::Fails)
                .ok_or_else(followed_after_all);
        }
        let run = self.replay(complete_rounds(self.pair.imp, &play.moves)?)?;
        Ok(Decision::Fails(Refutation::Game(LostGame { run, answers: play.answers })))
    }

    fn by_subsets(&self, arena: &Arena) -> Result<Decision, Abort> {
        match find_unmatched_run(arena, self.monitor)? {
            Some(rounds) => {
                self.refutation(&rounds, true)?.map(Decision::Fails).ok_or_else(followed_after_all)
            }
            // Equal traces do not make a simulation.
            None if self.relation() == Relation::Simulation => {
                Ok(Decision::Inconclusive { round: 0 })
            }
            None => Ok(Decision::Holds),
        }
    }

    /// The run that a search found as a counterexample, unless Spec can follow it.
    fn refutation(&self, rounds: &[Partial], shortest: bool) -> Result<Option<Refutation>, Abort> {
        let mut states = complete_rounds(self.pair.imp, rounds)?;
        let Followed::Until { round, states: spec_states, all_states } =
            follow(self.pair, &states, self.relation(), self.monitor)?
        else {
            return Ok(None);
        };
        states.truncate(round + 1);
        let run = self.replay(states)?;
        Ok(Some(Refutation::Run(Counterexample {
            run,
            shortest,
            spec_states,
            all_spec_states: all_states,
        })))
    }

    fn replay(&self, states: Vec<State>) -> Result<Run, Abort> {
        concrete::replay(self.pair.imp, states).map_err(Abort::fault)
    }
}

fn followed_after_all() -> Abort {
    Abort::fault("the specification can follow a run that an exact search rejected")
}
