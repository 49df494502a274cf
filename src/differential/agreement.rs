//! Whatever the options, `refine` says what the reference says.

use crate::compose::check;
use crate::engine::{Engine, Search, count_states};
use crate::refinement::{
    Decompose, Ladder, Method, Options, Outcome, Refutation, Relation, Verdict,
};

use crate::differential::generator::any_pair;
use crate::differential::harness::{Fault, Subject, Tally, ensure, for_all_pairs, load};
use crate::differential::reference::{Answers, Reference};
use crate::differential::refutation;

const RELATIONS: [Option<Relation>; 4] =
    [None, Some(Relation::Trace), Some(Relation::Stutter), Some(Relation::Simulation)];

const LADDERS: [Ladder; 4] = [Ladder::Auto, Ladder::Witness, Ladder::Simulation, Ladder::Subset];

/// Adds a dimension to a grid of options: each of `grid` with each of `values`.
pub fn vary<T: Copy>(grid: &[Options], values: &[T], set: fn(&mut Options, T)) -> Vec<Options> {
    let with = |options: &Options, value: T| {
        let mut options = options.clone();
        set(&mut options, value);
        options
    };
    grid.iter().flat_map(|options| values.iter().map(move |&value| with(options, value))).collect()
}

/// `base` under each relation, `auto` included.
pub fn each_relation(base: Options) -> Vec<Options> {
    vary(&[base], &RELATIONS, |options, relation| options.relation = relation)
}

/// Runs the check on the pair as a whole, and judges its outcome.
pub fn agrees(subject: &Subject, options: &Options) -> Result<Outcome, Fault> {
    let whole = Options { decompose: Decompose::Never, ..options.clone() };
    let outcome =
        check(&subject.imp, &subject.spec, &whole, &subject.monitor()).map(|it| it.outcome);
    let outcome = outcome.map_err(|error| format!("the check was refused: {error:?}"));
    outcome.and_then(|outcome| judge(subject, options, &outcome).map(|()| outcome)).map_err(
        |fault| {
            let Options { relation, ladder, decompose, reduce, engine, search, .. } = options;
            format!(
                "relation {relation:?}, ladder {ladder:?}, decompose {decompose:?}, \
             reduce {reduce:?}, engine {engine:?}, search {search:?}: {fault}"
            )
        },
    )
}

pub fn judge(subject: &Subject, options: &Options, outcome: &Outcome) -> Result<(), Fault> {
    judge_verdict(subject.answers, options, outcome, |relation, evidence| {
        refutation::verify(subject, relation, evidence)
    })
}

/// `verify` judges the evidence of a failure.
pub fn judge_verdict(
    answers: Answers,
    options: &Options,
    outcome: &Outcome,
    verify: impl FnOnce(Relation, &Refutation) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let automatic = if answers.spec_can_idle { Relation::Stutter } else { Relation::Trace };
    let relation = options.relation.unwrap_or(automatic);
    let chosen = outcome.relation.map(|choice| choice.relation());
    ensure!(chosen == Some(relation), "the relation is {chosen:?}, not {relation:?}");
    let holds = match relation {
        Relation::Trace => answers.trace_fails_in.is_none(),
        Relation::Stutter => answers.stutter_fails_in.is_none(),
        Relation::Simulation => answers.simulation_holds,
    };
    let attempts = &outcome.attempts;
    match &outcome.verdict {
        Verdict::Holds => {
            ensure!(holds, "a wrong \"holds\": after {attempts:?}, against {answers:?}");
        }
        Verdict::Fails(evidence) => {
            ensure!(!holds, "a wrong \"fails\": after {attempts:?}");
            if let Refutation::Run(example) = evidence {
                // Only the exact methods can tell that no run is shorter once a witness has broken down.
                let is_exact = matches!(options.ladder, Ladder::Auto | Ladder::Subset)
                    && options.engine != Engine::Sat;
                let excused = options.search == Search::Saturation
                    || !is_exact && outcome.method() != Some(Method::Direct);
                ensure!(example.shortest || excused, "a small model's run is not a shortest");
            }
            verify(relation, evidence).map_err(|fault| format!("{fault}: after {attempts:?}"))?;
        }
        Verdict::Unknown(reason) => {
            let must_decide = match options.ladder {
                _ if options.engine == Engine::Sat => false,
                _ if options.engine == Engine::Explicit => relation != Relation::Simulation,
                Ladder::Auto => true,
                Ladder::Witness | Ladder::Minimisation => false,
                Ladder::Simulation => relation == Relation::Simulation || answers.simulation_holds,
                Ladder::Subset => relation != Relation::Simulation,
            };
            ensure!(!must_decide, "no verdict ({reason:?}): after {attempts:?}");
            return Ok(());
        }
    }
    ensure!(outcome.method().is_some(), "a verdict that none of {attempts:?} gave");
    Ok(())
}

#[test]
fn every_relation_and_ladder_agrees_with_the_reference() {
    let grid = vary(&each_relation(Options::default()), &LADDERS, |it, ladder| it.ladder = ladder);
    let mut deciders = Tally::default();
    for_all_pairs(any_pair, |subject| {
        let mut decided = Vec::new();
        for options in &grid {
            let outcome = agrees(subject, options)?;
            // Under `simulation` that method decides as a matter of course.
            if options.ladder == Ladder::Auto && options.relation != Some(Relation::Simulation) {
                let verdict =
                    if matches!(outcome.verdict, Verdict::Holds) { "holds" } else { "fails" };
                decided.extend(outcome.method().map(|method| (method, verdict)));
            }
        }
        deciders.add(decided);
        Ok(())
    });
    for method in [Method::Direct, Method::Eager] {
        deciders.expect((method, "holds"), 5);
        deciders.expect((method, "fails"), 5);
    }
    deciders.expect((Method::Simulation, "holds"), 2);
    deciders.expect((Method::Subset, "holds"), 2);
}

/// On small models the first search always wins the race, so each must also be run alone.
#[test]
fn every_search_agrees_with_the_reference() {
    let searches = [Search::Saturation, Search::Forward, Search::Backward];
    let relations = [Some(Relation::Trace), Some(Relation::Stutter)];
    let grid = vary(&[Options::default()], &relations, |it, relation| it.relation = relation);
    let grid = vary(&grid, &searches, |it, search| it.search = search);
    for_all_pairs(any_pair, |subject| grid.iter().try_for_each(|it| agrees(subject, it).map(drop)));
}

#[test]
fn state_counts_agree_with_the_reference() {
    for_all_pairs(any_pair, |subject| {
        for graph in [&subject.reference.imp, &subject.reference.spec] {
            let (name, expected) = (&graph.module.name, graph.state_count());
            let count = count_states(&graph.module, &subject.monitor());
            ensure!(count == Ok(expected.into()), "{name} has {expected} states, not {count:?}");
        }
        Ok(())
    });
}

#[test]
fn a_printed_module_behaves_like_the_original() {
    for_all_pairs(any_pair, |subject| {
        let text = refine_lang::print::module(&subject.imp);
        let printed = load(&text, "Impl").map_err(|fault| format!("{fault} in\n{text}"))?;
        for (one, other) in [(&printed, &subject.imp), (&subject.imp, &printed)] {
            let reference = Reference::new(one, other)?;
            let same_size = reference.imp.states().len() == reference.spec.states().len()
                && reference.imp.state_count() == reference.spec.state_count();
            ensure!(
                same_size && reference.answers().simulation_holds,
                "Impl is printed as\n{text}"
            );
        }
        Ok(())
    });
}
