//! Every "holds" has a certificate that is accepted, and no certificate proves what is false.

use fastrand::Rng;
use refine_lang::model::Module;
use refine_lang::proof::Lemma;
use serde_json::Value;

use crate::certificate::format::{Certificate, Justified, Strictness};
use crate::certificate::{certify, statement_of_check, statements_of_lemmas};
use crate::compose::{
    Standing, certificate_of_check, certificate_of_proof, check, prove, strictness,
};
use crate::differential::generator::{any_pair, network_pair};
use crate::differential::harness::{Fault, Subject, Tally, ensure, for_all_pairs};
use crate::differential::processes::harness::for_some_networks;
use crate::differential::reference::{Answers, Reference};
use crate::differential::written_proofs::{holds, one_of, tweaked};
use crate::refinement::{Decompose, Ladder, Options, Relation, Verdict};
use crate::{Engine, Monitor};

const RELATIONS: [Relation; 3] = [Relation::Stutter, Relation::Trace, Relation::Simulation];

/// The accepted certificate of a check, if that holds.
pub fn certified(
    [imp, spec]: [&Module; 2],
    options: &Options,
) -> Result<Option<Certificate>, Fault> {
    let (options, monitor) = (options.clone().for_certificate(), &Monitor::default());
    let checked = check(imp, spec, &options, monitor).map_err(|it| format!("refused: {it}"))?;
    if !matches!(checked.outcome.verdict, Verdict::Holds) {
        return Ok(None);
    }
    let statement = statement_of_check(imp, spec, options.relation.map(strictness)).unwrap();
    let certificate = certificate_of_check(&statement, None, &checked, monitor)
        .map_err(|abort| format!("a check has no certificate: {abort:?} under {options:?}"))?;
    certify(&certificate, &[statement])
        .map_err(|flaw| format!("a certificate is rejected: {flaw}, under {options:?}"))?;
    Ok(Some(certificate))
}

/// For lemmas that are all proved.
pub fn proof_is_certified(lemmas: &[Lemma]) -> Result<(), Fault> {
    let (options, monitor) = (Options::default().for_certificate(), &Monitor::default());
    let rulings = prove(lemmas, &vec![true; lemmas.len()], &options, monitor).unwrap();
    let is_proved = rulings.iter().all(|it| matches!(it.standing, Standing::Proved));
    ensure!(is_proved, "a proof fails by the methods that leave evidence");
    let certificate = certificate_of_proof(lemmas, &rulings, &options, monitor)
        .map_err(|abort| format!("a proof has no certificate: {abort:?}"))?;
    let checked = certify(&certificate, &statements_of_lemmas(lemmas).unwrap());
    checked.map(drop).map_err(|flaw| format!("the certificate of a proof is rejected: {flaw}"))
}

/// Whether it is accepted under some relation. Each that the checker names must hold.
pub fn proves_only_the_truth(
    certificate: &Certificate,
    [imp, spec]: [&Module; 2],
    answers: Answers,
) -> Result<bool, Fault> {
    let mut is_accepted = false;
    for asked in [None, Some(Strictness::Stutter)] {
        let Ok(statement) = statement_of_check(imp, spec, asked) else { continue };
        let Ok(proved) = certify(certificate, &[statement]) else { continue };
        for relation in RELATIONS.into_iter().filter(|&it| strictness(it) <= proved[0]) {
            ensure!(holds(answers, relation), "a false claim is certified: under {relation:?}");
        }
        let is_default = answers.spec_can_idle || proved[0] > Strictness::Stutter;
        ensure!(asked.is_some() || is_default, "a false claim is certified: that Spec can idle");
        is_accepted = true;
    }
    Ok(is_accepted)
}

/// The same with one number, flag, word or element of its JSON changed, if it still parses.
pub fn damaged(certificate: &Certificate, rng: &mut Rng) -> Option<Certificate> {
    let mut json = serde_json::to_value(certificate).unwrap();
    let mut part = &mut json["steps"];
    loop {
        match part {
            Value::Object(fields) => part = rng.choice(fields.values_mut())?,
            Value::Array(items) if items.is_empty() => return None,
            Value::Array(items) => {
                let at = rng.usize(..items.len());
                match rng.u8(..12) {
                    0 => break drop(items.remove(at)),
                    1 => break items.push(items[at].clone()),
                    _ => part = &mut items[at],
                }
            }
            Value::Number(number) => {
                let old = number.as_u64().unwrap();
                break *part = one_of(rng, &[0, 1, old ^ 1, old.wrapping_add(2), u64::MAX]).into();
            }
            Value::Bool(flag) => break *flag = !*flag,
            _ => {
                let words =
                    ["stutter", "trace", "simulation", "silence-counts", "silence-vanishes"];
                break *part = one_of(rng, &words).into();
            }
        }
    }
    serde_json::from_value(json).ok()
}

fn drawn_options(rng: &mut Rng, relation: Relation) -> Options {
    let mut options = Options { relation: Some(relation), ..Options::default() };
    match rng.u8(..8) {
        0 => options.engine = Engine::Sat,
        1 => options.engine = Engine::Bdd,
        2 => options.ladder = Ladder::Simulation,
        3 if relation != Relation::Simulation => options.ladder = Ladder::Subset,
        4 | 5 => options.decompose = Decompose::Always,
        _ => {}
    }
    options
}

fn kind(certificate: &Certificate) -> &'static str {
    let step = certificate.steps.last().unwrap();
    match step.reason {
        Justified::Invariant(_) if step.witness.is_some() => "witness",
        Justified::Invariant(_) | Justified::Induction => "invariant",
        Justified::Simulation(_) => "simulation",
        Justified::Antichain(_) => "antichain",
        Justified::Blocks(_) => "blocks",
    }
}

/// One for each relation that holds.
fn certificates_of(
    pair: [&Module; 2],
    answers: Answers,
    rng: &mut Rng,
) -> Result<Vec<Certificate>, Fault> {
    let mut certificates = Vec::new();
    for relation in RELATIONS.into_iter().filter(|&it| holds(answers, it)) {
        let by_default = Options { relation: Some(relation), ..Options::default() };
        let certificate = match certified(pair, &drawn_options(rng, relation)) {
            Ok(Some(certificate)) => Some(certificate),
            Err(fault) if !fault.starts_with("refused") => return Err(fault),
            _ => certified(pair, &by_default)?,
        };
        certificates.push(certificate.ok_or(format!("no evidence is found: for {relation:?}"))?);
    }
    Ok(certificates)
}

fn of_atoms(subject: &Subject) -> Result<Vec<&'static str>, Fault> {
    let (rng, mut seen) = (&mut Rng::with_seed(subject.seed), Vec::new());
    let pair = [&subject.imp, &subject.spec];
    for certificate in certificates_of(pair, subject.answers, rng)? {
        seen.push(kind(&certificate));
        let mutant = tweaked(rng, &subject.imp);
        let mutated = Reference::new(&mutant, &subject.spec).map(|it| it.answers()).ok();
        let copies = Vec::from_iter((0..6).filter_map(|_| damaged(&certificate, rng)));
        for copy in copies.iter().chain([&certificate]) {
            if !proves_only_the_truth(copy, pair, subject.answers)? {
                seen.push("damage is found");
            }
            let Some(answers) = mutated else { continue };
            proves_only_the_truth(copy, [&mutant, &subject.spec], answers)?;
            seen.extend(answers.trace_fails_in.map(|_| "the mutant fails"));
        }
    }
    Ok(seen)
}

#[test]
fn just_what_holds_is_certified() {
    let mut tally = Tally::default();
    for generate in [any_pair, network_pair] {
        for_all_pairs(generate, |subject| of_atoms(subject).map(|seen| tally.add(seen)));
    }
    for kind in ["invariant", "witness", "simulation", "antichain", "blocks"] {
        tally.expect(kind, 3);
    }
    tally.expect("the mutant fails", 10);
    tally.expect("damage is found", 30);
}

#[test]
fn what_holds_of_processes_is_certified() {
    let mut tally = Tally::default();
    for_some_networks(|case| {
        let (rng, pair) = (&mut Rng::with_seed(case.seed), [&case.imp, &case.spec]);
        if case.spec.network.fair_action().is_some() {
            return Ok(());
        }
        let mut certificates = certificates_of(pair, case.answers, rng)?;
        tally.add([if certificates.is_empty() { "fails" } else { "holds" }]);
        if certificates.is_empty() {
            certificates.extend(certified([&case.spec; 2], &Options::default()).ok().flatten());
        }
        let mut all = certificates.iter();
        all.try_for_each(|it| proves_only_the_truth(it, pair, case.answers).map(drop))
    });
    tally.expect("holds", 3);
    tally.expect("fails", 3);
}
