//! Automatic assume-guarantee says what the reference says, and really applies.

use crate::compose::{Checked, check};
use crate::engine::Engine;
use crate::refinement::{Decompose, Ladder, Method, Options, Relation, Verdict};
use fastrand::Rng;

use crate::differential::agreement::{each_relation, judge};
use crate::differential::generator::witness::{Intent, witness};
use crate::differential::generator::{any_pair, network_pair};
use crate::differential::harness::{
    AS_MOCHA, Fault, Subject, Tally, ensure, for_all_pairs, load, project,
};
use crate::differential::refutation;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Seen {
    Proved,
    ProvedUnder(Relation),
    ProvedByWitness,
    Refuted,
    Assumed,
    Retried,
}

fn always() -> Options {
    Options { decompose: Decompose::Always, ..Options::default() }
}

fn agrees(subject: &Subject, options: &Options) -> Result<Checked, Fault> {
    let Options { relation, ladder, decompose, engine, .. } = options;
    let placed =
        |fault: Fault| format!("{relation:?}, {ladder:?}, {decompose:?}, {engine:?}: {fault}");
    let checked = check(&subject.imp, &subject.spec, options, &subject.monitor());
    let checked = checked.map_err(|error| placed(format!("the check was refused: {error:?}")))?;
    let is_forced = *ladder != Ladder::Auto || *engine != Engine::Auto;
    match (&checked.outcome.verdict, checked.outcome.relation) {
        // A forced method may find a run, yet be too weak to tell that none is shorter.
        (Verdict::Fails(evidence), Some(choice)) if is_forced => {
            refutation::verify(subject, choice.relation(), evidence)
        }
        _ => judge(subject, options, &checked.outcome),
    }
    .map_err(placed)?;
    let by_parts = checked.outcome.method() == Some(Method::AssumeGuarantee);
    let holds = matches!(checked.outcome.verdict, Verdict::Holds);
    ensure!(checked.proof.is_some() == (by_parts && holds), "the proof is out of place");
    Ok(checked)
}

fn traits(Checked { outcome, proof, .. }: &Checked) -> Vec<Seen> {
    let Some(proof) = proof else {
        let by_parts = outcome.method() == Some(Method::AssumeGuarantee);
        return by_parts.then_some(Seen::Refuted).into_iter().collect();
    };
    let mut seen = vec![Seen::Proved, Seen::ProvedUnder(proof.relation)];
    seen.extend(proof.by_witness.then_some(Seen::ProvedByWitness));
    for premise in &proof.premises {
        seen.extend((!premise.assumes.is_empty()).then_some(Seen::Assumed));
        seen.extend((premise.retries > 0).then_some(Seen::Retried));
    }
    seen
}

#[test]
fn networks_are_decided_by_parts_as_by_the_reference() {
    let mut tally = Tally::default();
    for_all_pairs(network_pair, |subject| {
        let mut seen = Vec::new();
        for options in each_relation(always()) {
            seen.extend(traits(&agrees(subject, &options)?));
            agrees(subject, &Options { decompose: Decompose::Auto, ..options })?;
        }
        tally.add(seen);
        Ok(())
    });
    tally.expect(Seen::Proved, 25);
    tally.expect(Seen::Refuted, 25);
    tally.expect(Seen::Assumed, 20);
    tally.expect(Seen::Retried, 2);
    for relation in [Relation::Trace, Relation::Stutter, Relation::Simulation] {
        tally.expect(Seen::ProvedUnder(relation), 3);
    }
}

#[test]
fn any_pair_is_decided_by_parts_under_any_method_and_engine() {
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        let mut rng = Rng::with_seed(subject.seed);
        let ladders = [Ladder::Auto, Ladder::Witness, Ladder::Simulation, Ladder::Subset];
        let mut seen = Vec::new();
        for options in each_relation(always()) {
            let ladder = ladders[rng.u32(0..4) as usize];
            let engine =
                if ladder == Ladder::Auto && rng.bool() { Engine::Sat } else { Engine::Auto };
            seen.extend(traits(&agrees(subject, &Options { ladder, engine, ..options })?));
        }
        tally.add(seen);
        Ok(())
    });
    tally.expect(Seen::Proved, 8);
    tally.expect(Seen::Refuted, 8);
}

#[test]
fn no_witness_changes_a_verdict_by_parts() {
    let mut tally = Tally::default();
    for_all_pairs(network_pair, |subject| {
        if subject.spec.vars.iter().all(|var| var.is_observable()) {
            return Ok(());
        }
        let mut rng = Rng::with_seed(subject.seed);
        let mut seen = Vec::new();
        for intent in Intent::ALL.into_iter().filter(|&intent| intent != Intent::Hijack) {
            let text = witness(&mut rng, intent, &subject.imp, &subject.spec);
            let options = each_relation(always()).swap_remove(rng.u32(0..4) as usize);
            let options = Options { witness: Some(load(&text, "Witness")?), ..options };
            seen.extend(traits(&agrees(subject, &options).map_err(|it| format!("{it}\n{text}"))?));
        }
        tally.add(seen);
        Ok(())
    });
    tally.expect(Seen::ProvedByWitness, 3);
}

#[test]
fn the_cases_and_the_side_conditions_are_decided_as_by_the_reference() {
    let mut by_parts = 0;
    for folder in ["tests/cases", "src/differential/side_conditions"] {
        for entry in std::fs::read_dir(project().join(folder)).unwrap() {
            let path = entry.unwrap().path();
            let text = std::fs::read_to_string(&path).unwrap();
            // The other files are no models, or hold no whole pair.
            if load(&text, "Impl").and(load(&text, "Spec")).is_err() {
                assert_eq!(folder, "tests/cases", "{}", path.display());
                continue;
            }
            let subject = Subject::new(text, 0).unwrap();
            for options in each_relation(always()) {
                let checked = agrees(&subject, &options);
                by_parts += traits(&checked.unwrap_or_else(|it| panic!("{path:?}: {it}"))).len();
            }
        }
    }
    assert!(by_parts >= 10, "{by_parts}");
}

/// Two components that differ in one detail, against two copies of one specification. If their
/// premises were taken to be equal, the first would vouch for the second.
#[test]
fn premises_that_differ_in_one_detail_are_told_apart() {
    let stay = "init [] true -> x' := 0 update";
    let twins = [
        (
            "atom controls x reads x, i",
            "atom controls x reads i",
            format!("{stay} [] i > 3 - 0 -> x' := 0"),
        ),
        ("[] true -> x' := 0", "[] true -> x' := 1", format!("atom controls x {stay}")),
        ("[] true -> x' := 0", "[] true -> x' := nondet", format!("atom controls x {stay}")),
        (
            "[] i < i -> x' := 1",
            "[] i <= i -> x' := 1",
            format!("atom controls x reads x, i {stay}"),
        ),
        (
            "[] i != i -> x' := 1",
            "[] i != i' -> x' := 1",
            format!("atom controls x reads x, i awaits i {stay}"),
        ),
        (
            "[] i != i -> x' := 1",
            "[] i != x -> x' := 1",
            format!("atom controls x reads x, i {stay}"),
        ),
        ("[] false -> x' := 1", "[] default -> x' := 1", format!("atom controls x reads x {stay}")),
        ("atom controls x", "lazy atom controls x", format!("{stay} [] true -> x' := 0")),
    ];
    for (good, bad, common) in twins {
        let atom = |detail: &str| match common.starts_with("atom") {
            true => format!("{common} {detail}"),
            false => format!("{detail} {common}"),
        };
        let module = |name: &str, atom: &str| {
            format!(
                "module {name} external i : (0..3) interface x : (0..3) {atom} endatom endmodule\n"
            )
        };
        let modules = module("Good", &atom(good))
            + &module("Bad", &atom(bad))
            + &module("Zero", "atom controls x init update [] true -> x' := 0")
            + "Spec := Zero || Zero[x := y]\n";
        for (second, holds) in [("Good", true), ("Bad", false)] {
            let subject =
                Subject::new(format!("{AS_MOCHA}\n{modules} Impl := Good || {second}[x := y]"), 0);
            let checked =
                agrees(&subject.unwrap(), &always()).unwrap_or_else(|it| panic!("{bad}: {it}"));
            assert_eq!(
                checked.proof.map(|proof| proof.searches.len()),
                holds.then_some(1),
                "{bad}"
            );
        }
    }
}

/// No answer of the reference's depends on this condition, so the proof itself is looked at.
#[test]
fn under_simulation_no_private_state_is_assumed() {
    let path = project().join("src/differential/side_conditions/private-assumption.rm");
    let subject = Subject::new(std::fs::read_to_string(path).unwrap(), 0).unwrap();
    for (relation, assumes) in [(Relation::Trace, true), (Relation::Simulation, false)] {
        let options = Options { relation: Some(relation), ..always() };
        let premises = agrees(&subject, &options).unwrap().proof.unwrap().premises;
        assert_eq!(premises.iter().any(|premise| !premise.assumes.is_empty()), assumes);
    }
}
