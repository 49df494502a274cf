//! The evidence of a "holds" means what its type says, by the reference's reading of a round.

use crate::engine::Invariant;
use crate::mdd::Diagram;
use crate::refinement::{Ladder, Options, Outcome, Relation};
use crate::system::Safety;
use fastrand::Rng;
use refine_lang::model::{Module, Value, VarId};

use crate::differential::agreement::agrees;
use crate::differential::generator::any_pair;
use crate::differential::harness::{Fault, Subject, Tally, ensure, for_all_pairs};
use crate::differential::reference::evaluate::evaluate;
use crate::differential::reference::graph::StateGraph;
use crate::differential::reference::round::{Round, State};

/// It has every reachable state. From others that it has, picked at random, no round leaves it or
/// breaks a claim.
pub fn is_invariant(
    invariant: &Invariant,
    safety: &Safety,
    graph: &StateGraph,
    rng: &mut Rng,
) -> Result<(), Fault> {
    let has = |state: &State| match invariant {
        Invariant::States(set) => set.contains(0, |var| state[var.index()]),
        Invariant::Clauses { excluded, .. } => !excluded.iter().any(|cube| {
            cube.iter().all(|&(var, bit, value)| (state[var.index()] >> bit & 1 == 1) == value)
        }),
        _ => true,
    };
    ensure!(graph.states().iter().all(has), "the invariant lacks a reachable state");
    if !matches!(invariant, Invariant::States(_) | Invariant::Clauses { depth: 0, .. }) {
        return Ok(());
    }
    let any_state = |_| graph.module.vars.iter().map(|var| rng.u64(..=var.sort.max())).collect();
    for old in (0..16).map(any_state).filter(has) {
        for new in Round::after(&graph.module, &old).outcomes() {
            ensure!(has(&new), "a round leaves the invariant");
            let is_kept =
                safety.claims.iter().all(|claim| evaluate(&claim.update, &old, &new) != 0);
            ensure!(is_kept, "a round from the invariant breaks a claim");
        }
    }
    Ok(())
}

/// States of Impl and Spec as one valuation of the scalars of some evidence.
struct Joint<'a> {
    subject: &'a Subject,
    outcome: &'a Outcome,
    module: &'a Module,
    diagram: &'a Diagram,
}

impl Joint<'_> {
    fn has(&self, set: usize, imp: &State, spec: &State) -> bool {
        let of_spec = |var: VarId| -> Value {
            let is_it = |own: &VarId| {
                let own = &self.subject.spec[*own];
                !own.is_observable()
                    && self.module[var].name.trim_start_matches("Spec/")
                        == own.name.trim_start_matches("Spec/")
            };
            spec[self.subject.spec.var_ids().find(is_it).unwrap().index()]
        };
        self.diagram
            .contains(set, |var| imp.get(var.index()).copied().unwrap_or_else(|| of_spec(var)))
    }

    fn agree(&self, imp: &State, spec: &State) -> bool {
        self.outcome
            .observables
            .iter()
            .zip(spec)
            .all(|(var, value)| var.is_none_or(|it| imp[it.index()] == *value))
    }

    /// Follows a random run of Impl under `trace`. `narrow` gives the states of Spec that the
    /// evidence goes on with, out of those that match a round.
    fn follows_a_run(
        &self,
        narrow: impl Fn(&State, Vec<usize>) -> Option<Vec<usize>>,
    ) -> Result<(), Fault> {
        let (imp, spec) = (&self.subject.reference.imp, &self.subject.reference.spec);
        let (mut rng, mut at, mut set) = (Rng::with_seed(self.subject.seed), None, vec![None]);
        for round in 0..24 {
            let next = *rng.choice(imp.successors(at)).unwrap();
            let mut matching: Vec<usize> =
                set.iter().flat_map(|&old| spec.successors(old)).copied().collect();
            matching.sort_unstable();
            matching.dedup();
            matching.retain(|&new| self.agree(&imp.states()[next], &spec.states()[new]));
            let kept = narrow(&imp.states()[next], matching).filter(|kept| !kept.is_empty());
            set = kept
                .ok_or(format!("the evidence has no answer in round {round}"))?
                .into_iter()
                .map(Some)
                .collect();
            at = Some(next);
        }
        Ok(())
    }
}

#[test]
fn a_simulation_or_an_antichain_answers_every_round() {
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        for ladder in [Ladder::Simulation, Ladder::Subset] {
            let outcome = &agrees(
                subject,
                &Options { relation: Some(Relation::Trace), ladder, ..Options::default() },
            )?;
            let Some(evidence) = &outcome.evidence else { continue };
            let (Invariant::Simulation(diagram) | Invariant::Antichain(diagram)) =
                &evidence.invariant
            else {
                return Err(format!("{ladder:?} gave {:?}", evidence.invariant));
            };
            let joint = Joint { subject, outcome, module: &evidence.module, diagram };
            let spec = subject.reference.spec.states();
            joint.follows_a_run(|imp, matching| {
                let within = |set: usize| {
                    matching
                        .iter()
                        .copied()
                        .filter(|&it| joint.has(set, imp, &spec[it]))
                        .collect::<Vec<_>>()
                };
                match ladder {
                    // Any one answer must do.
                    Ladder::Simulation => {
                        within(1).last().map(|&it| vec![it]).filter(|_| joint.has(0, imp, &spec[0]))
                    }
                    _ => (0..diagram.sets())
                        .step_by(2)
                        .filter(|&set| joint.has(set, imp, &spec[0]))
                        .find_map(|set| {
                            let whole = (0..spec.len()).filter(|&it| {
                                joint.agree(imp, &spec[it]) && joint.has(set + 1, imp, &spec[it])
                            });
                            let latched = |it: usize| {
                                subject
                                    .spec
                                    .latched()
                                    .into_iter()
                                    .zip(&spec[it])
                                    .map(|(is, &v)| v * u64::from(is))
                                    .collect::<Vec<_>>()
                            };
                            let part = within(set + 1);
                            let is_covered = whole
                                .into_iter()
                                .all(|it| part.iter().any(|&other| latched(other) == latched(it)));
                            (is_covered && !part.is_empty()).then_some(part)
                        }),
                }
            })?;
            tally.add([ladder]);
        }
        Ok(())
    });
    tally.expect(Ladder::Simulation, 15);
    tally.expect(Ladder::Subset, 15);
}
