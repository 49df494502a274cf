//! No witness changes a verdict, and the printed Eager witness is as good as the built-in one.

use crate::Decompose;
use crate::compose::check;
use crate::refinement::{Ladder, Method, Options, Outcome, Relation, Verdict, eager_witness};
use fastrand::Rng;
use refine_lang::model::Class;

use crate::differential::agreement::{agrees, each_relation, judge};
use crate::differential::generator::any_pair;
use crate::differential::generator::witness::{Intent, witness};
use crate::differential::harness::{Fault, Subject, Tally, ensure, for_all_pairs, load};

const OTHER_RELATIONS: [Option<Relation>; 3] =
    [None, Some(Relation::Trace), Some(Relation::Simulation)];

fn spec_has_private_variables(subject: &Subject) -> bool {
    subject.spec.vars.iter().any(|var| var.class == Class::Private)
}

fn proved_by(outcome: &Outcome, method: Method) -> bool {
    matches!(outcome.verdict, Verdict::Holds) && outcome.method() == Some(method)
}

#[test]
fn the_printed_eager_witness_proves_what_the_built_in_one_proves() {
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        if !spec_has_private_variables(subject) {
            return Ok(());
        }
        let eager = eager_witness(&subject.imp, &subject.spec).map_err(|it| format!("{it:?}"))?;
        let text = refine_lang::print::module(&eager);
        let with_text = |fault: Fault| format!("{fault}\n{text}");
        let printed = load(&text, &eager.name).map_err(with_text)?;
        let mut proofs = Vec::new();
        for built_in in each_relation(Options { ladder: Ladder::Witness, ..Options::default() }) {
            let given = Options { witness: Some(printed.clone()), ..built_in.clone() };
            let expected = agrees(subject, &built_in)?;
            let found = agrees(subject, &given).map_err(with_text)?;
            // Of several runs that break a witness, one may be a counterexample and another not.
            let same = matches!(expected.verdict, Verdict::Holds)
                == matches!(found.verdict, Verdict::Holds);
            ensure!(same, "{:?} became {:?} with\n{text}", expected.attempts, found.attempts);
            proofs.extend(proved_by(&found, Method::Witness).then_some("proved"));
        }
        tally.add(proofs);
        Ok(())
    });
    tally.expect("proved", 5);
}

#[test]
fn no_witness_changes_a_verdict() {
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        let mut rng = Rng::with_seed(subject.seed);
        let mut seen = Vec::new();
        // A kept regression may bring the witness that showed its fault.
        if let Ok(kept) = load(&subject.text, "Witness") {
            for options in each_relation(Options { witness: Some(kept), ..Options::default() }) {
                try_witness(subject, &options, Intent::Hijack)?;
            }
        }
        for intent in Intent::ALL {
            if !spec_has_private_variables(subject)
                && !matches!(intent, Intent::Shadow | Intent::Hijack)
            {
                continue;
            }
            let text = witness(&mut rng, intent, &subject.imp, &subject.spec);
            let with_text = |fault: Fault| format!("{intent:?}: {fault}\n{text}");
            let witness = Some(load(&text, "Witness").map_err(with_text)?);
            // Under `stutter` a witness has the most room to cheat, so that is always tried.
            for relation in [Some(Relation::Stutter), rng.choice(OTHER_RELATIONS).flatten()] {
                let options = Options { relation, witness: witness.clone(), ..Options::default() };
                seen.push(try_witness(subject, &options, intent).map_err(with_text)?);
            }
        }
        tally.add(seen);
        Ok(())
    });
    for fate in [Fate::Proved, Fate::PairHoldsAnyway, Fate::PairFails] {
        tally.expect(fate, 8);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fate {
    Refused,
    Proved,
    PairHoldsAnyway,
    PairFails,
}

fn try_witness(subject: &Subject, options: &Options, intent: Intent) -> Result<Fate, Fault> {
    let whole = Options { decompose: Decompose::Never, ..options.clone() };
    let outcome = match check(&subject.imp, &subject.spec, &whole, &subject.monitor()) {
        Ok(checked) => checked.outcome,
        Err(_) if intent == Intent::Hijack => return Ok(Fate::Refused),
        Err(error) => return Err(format!("the witness was refused: {error:?}")),
    };
    judge(subject, options, &outcome)
        .map_err(|fault| format!("{:?}: {fault}", options.relation))?;
    Ok(match outcome.verdict {
        _ if proved_by(&outcome, Method::Witness) => Fate::Proved,
        Verdict::Holds => Fate::PairHoldsAnyway,
        _ => Fate::PairFails,
    })
}
