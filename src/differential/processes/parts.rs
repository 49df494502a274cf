//! No rule proves a false claim about processes, in a written proof or an automatic one.

use super::generator::parts::{PROOF, network_with_proofs};
use super::harness::{Case, for_all_texts, for_kept_texts};
use crate::Monitor;
use crate::compose::{Standing, check};
use crate::differential::certificates::{
    certified, damaged, proof_is_certified, proves_only_the_truth,
};
use crate::differential::harness::{Fault, Tally, ensure};
use crate::differential::written_proofs::{holds, lemmas_of, standings};
use crate::refinement::{Decompose, Options, Relation, Verdict};

type Seen = Vec<(&'static str, &'static str)>;

const ILL_FORMED: (&str, &str) = ("some proof", "is ill-formed");

fn written(case: &Case, seen: &mut Seen) -> Result<(), Fault> {
    let mut sections = case.text.split(PROOF);
    let models = sections.next().unwrap();
    for proof in sections {
        // A lemma may be ill-formed, as when its modules do not fit.
        let lemmas = lemmas_of(&format!("{models}{proof}")).ok();
        let Some((mut all, lemmas)) = lemmas.and_then(|it| Some((standings(&it).ok()?, it))) else {
            seen.push(ILL_FORMED);
            continue;
        };
        let ((standing, relation), goal) = (all.pop().unwrap(), lemmas.last().unwrap());
        if goal.claim().is_none_or(|it| it.imp.name != "Impl" || it.spec.name != "Spec") {
            continue;
        }
        let name = if proof.contains("induction") { "induction" } else { goal.rule_name() };
        let is_true = holds(case.answers, relation);
        if let Some(reason) = models.lines().find_map(|it| it.strip_prefix("-- rejected: ")) {
            let is_so = matches!(&standing, Standing::Rejected(it) if it.reason.contains(reason));
            ensure!(is_so, "a step is not rejected as it should be: {standing:?}");
        }
        match standing {
            Standing::Proved => {
                ensure!(is_true, "a false claim is proved: by {name}, under {relation:?}");
                if all.iter().all(|(it, _)| matches!(it, Standing::Proved)) {
                    proof_is_certified(&lemmas)?;
                }
                seen.push((name, "proves"));
            }
            _ if !is_true => seen.push((name, "is false")),
            _ => {}
        }
    }
    Ok(())
}

fn automatic(case: &Case, seen: &mut Seen) -> Result<(), Fault> {
    let (pair, rng) = ([&case.imp, &case.spec], &mut fastrand::Rng::with_seed(case.seed));
    for relation in [Relation::Stutter, Relation::Trace] {
        let options = Options {
            relation: Some(relation),
            decompose: Decompose::Always,
            ..Options::default()
        };
        let Ok(checked) = check(&case.imp, &case.spec, &options, &Monitor::default()) else {
            continue;
        };
        let is_proved = matches!(checked.outcome.verdict, Verdict::Holds);
        let is_true = holds(case.answers, relation);
        ensure!(is_true || !is_proved, "a false claim is proved: by check, under {relation:?}");
        if is_proved && checked.proof.is_some_and(|it| it.parts.is_some()) {
            seen.push(("automatic", "proves"));
            let certificate = certified(pair, &options)?.ok_or("no evidence is found")?;
            for copy in (0..3).filter_map(|_| damaged(&certificate, rng)) {
                proves_only_the_truth(&copy, pair, case.answers)?;
            }
        }
        seen.extend((!is_true).then_some(("automatic", "is false")));
    }
    Ok(())
}

/// Each kept file has a false claim that one side condition stops. It gives the reason if the step
/// would fail to match anyway.
#[test]
fn rules_prove_nothing_false_of_processes() {
    let mut tally = Tally::default();
    let check = |case: &Case| {
        let mut seen = Vec::new();
        written(case, &mut seen)?;
        automatic(case, &mut seen)?;
        seen.extend((!seen.contains(&ILL_FORMED)).then_some(("every proof", "loads")));
        tally.add(seen);
        Ok(())
    };
    for_kept_texts("processes/side_conditions", &mut |case| {
        let mut seen = Vec::new();
        written(case, &mut seen)?;
        let is_tried = seen.len() == case.text.matches(PROOF).count();
        ensure!(
            is_tried && seen.iter().all(|it| it.1 == "is false"),
            "a proof is of no use: {seen:?}"
        );
        automatic(case, &mut seen)
    });
    for_all_texts(network_with_proofs, check);
    println!("{tally:#?}");
    let rules = ["automatic", "assume-guarantee", "composition", "transitivity", "hiding", "check"];
    for rule in rules {
        tally.expect((rule, "proves"), 4);
        tally.expect((rule, "is false"), 10);
    }
    tally.expect(("every proof", "loads"), 60);
    tally.expect(("induction", "proves"), 1);
    tally.expect(("induction", "is false"), 1);
}
