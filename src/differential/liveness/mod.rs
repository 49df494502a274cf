//! Refinement under fairness, against an exact reference.

mod automaton;
mod inclusion;

use fastrand::Rng;
use refine_lang::model::Module;

use crate::compose::Standing;
use crate::differential::harness::{Tally, load, seeds};
use crate::differential::schedules::monitor_for;
use crate::differential::written_proofs::{lemmas_of, standings};
use crate::refinement::{Conduct, Options, Refutation, Relation, Verdict};
use automaton::{Automaton, LETTERS, Letter};
use inclusion::unmatched_lasso;

fn shown(imp: &Module, rounds: &[crate::interpret::Round], relation: Relation) -> Vec<Letter> {
    let occurs = |state: &[u64], name: &str| {
        imp.vars.iter().zip(state).any(|(var, value)| var.name == name && *value != 0)
    };
    let letters = rounds
        .iter()
        .map(|round| LETTERS.into_iter().flatten().find(|name| occurs(&round.state, name)));
    letters.filter(|it| it.is_some() || relation == Relation::Trace).collect()
}

fn is_proved_by_a_mapping(text: &str, relation: Relation) -> bool {
    let relation = if relation == Relation::Trace { "trace" } else { "stutter" };
    let lemma = format!("lemma kept: Impl refines Spec under {relation} by map Spec/s = Impl/s");
    let standings = standings(&lemmas_of(&format!("{text}{lemma}")).unwrap()).unwrap();
    matches!(standings[0].0, Standing::Proved)
}

#[test]
fn fairness_is_kept_just_if_every_fair_word_is_matched() {
    let mut tally = Tally::default();
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let imp = Automaton::random(rng);
        let (spec, relation) = (
            imp.loosened(rng),
            [Relation::Stutter, Relation::Stutter, Relation::Trace][rng.usize(..3)],
        );
        let text = imp.text("Impl") + &spec.text("Spec");
        let [own, theirs] = ["Impl", "Spec"].map(|name| load(&text, name).unwrap());
        let options = Options { relation: Some(relation), ..Options::default() };
        let is_unmatched = |stem: &[Letter], cycle: &[Letter]| {
            imp.accepts(stem, cycle, relation) && !spec.accepts(stem, cycle, relation)
        };
        let expected = unmatched_lasso(&imp, &spec, relation);
        if is_proved_by_a_mapping(&text, relation) {
            assert_eq!(expected, None, "seed {seed}, {relation:?}, by a mapping\n{text}");
            tally.add(["holds by a mapping"]);
        }
        match crate::check(&own, &theirs, &options, &monitor_for(rng)).unwrap().outcome.verdict {
            Verdict::Holds => {
                assert_eq!(expected, None, "seed {seed}, {relation:?}\n{text}");
                tally.add(["holds"]);
            }
            Verdict::Fails(Refutation::Lasso(found)) => {
                let (stem, cycle) = found.run.rounds[1..].split_at(found.repeats_from - 1);
                let [stem, cycle] = [stem, cycle].map(|rounds| shown(&own, rounds, relation));
                assert!(
                    is_unmatched(&stem, &cycle) && expected.is_some(),
                    "seed {seed}, {relation:?}: {stem:?} {cycle:?}\n{text}"
                );
                assert!(!found.blame.starved.is_empty(), "seed {seed}: nothing is starved\n{text}");
                tally.add([
                    "fails",
                    if found.blame.conduct == Conduct::Active { "goes on" } else { "falls silent" },
                ]);
            }
            Verdict::Unknown(_) => continue,
            other => panic!("seed {seed}: {other:?}\n{text}"),
        }
        tally.add(["is decided"]);
    }
    tally.expect("is decided", 99);
    tally.expect("holds by a mapping", 10);
    for (verdict, percent) in [("holds", 30), ("fails", 15), ("goes on", 4), ("falls silent", 5)] {
        tally.expect(verdict, percent);
    }
}
