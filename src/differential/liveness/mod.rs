//! Refinement under fairness, against an exact reference.

mod automaton;
mod inclusion;

use fastrand::Rng;
use refine_lang::model::Module;
use refine_lang::proof::{Argument, Rule};

use crate::Monitor;
use crate::differential::harness::{Tally, load, seeds};
use crate::differential::schedules::monitor_for;
use crate::differential::written_proofs::lemmas_of;
use crate::refinement::liveness::witnessed::is_kept;
use crate::refinement::{
    Conduct, Options, Pair, Refutation, Relation, Verdict, aligned, mapped_witness,
};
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

/// By the Eager witness, or by one that gives Spec the state of Impl.
fn is_kept_by_a_witness(text: &str, is_mapped: bool) -> bool {
    let lemmas = lemmas_of(&format!("{text}lemma kept: Impl refines Spec by map Spec/s = Impl/s"));
    let Argument::Single(claim, Rule::Map(mappings)) = &lemmas.unwrap()[0].argument else {
        panic!()
    };
    let ((imp, spec), monitor) = (aligned(&claim.imp, &claim.spec).unwrap(), &Monitor::default());
    let witness = is_mapped.then(|| mapped_witness(&imp, &spec, mappings));
    monitor.job(|| is_kept(&Pair::new(&imp, &spec).unwrap(), witness.as_ref(), monitor)).unwrap()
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
        if seed % 4 < 2 && is_kept_by_a_witness(&text, seed % 4 == 0) {
            assert_eq!(expected, None, "seed {seed}, {relation:?}, by a witness\n{text}");
            tally.add(["holds by a witness"]);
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
    tally.expect("holds by a witness", 5);
    for (verdict, percent) in [("holds", 30), ("fails", 15), ("goes on", 4), ("falls silent", 5)] {
        tally.expect(verdict, percent);
    }
}
