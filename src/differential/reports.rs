//! Every refutation survives the report, which confirms it anew on the concrete interpreter.

use crate::compose::Checked;
use crate::refinement::{Options, Refutation, Verdict};
use crate::report::Check;
use crate::schedule::Progress;

use crate::differential::agreement::{agrees, each_relation};
use crate::differential::generator::any_pair;
use crate::differential::harness::{Tally, for_all_pairs};

#[test]
fn every_refutation_can_be_explained() {
    let grid = each_relation(Options::default());
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        // Whatever has a simulation holds under every relation.
        if subject.answers.simulation_holds {
            return Ok(());
        }
        let mut kinds = Vec::new();
        for options in &grid {
            let outcome = agrees(subject, options)?;
            kinds.push(match outcome.verdict {
                Verdict::Fails(Refutation::Run(_)) => "run",
                Verdict::Fails(Refutation::Game(_)) => "lost game",
                Verdict::Fails(Refutation::Lasso(_)) => "lasso",
                Verdict::Holds | Verdict::Unknown(_) => continue,
            });
            let (imp, spec) = (subject.imp.clone(), subject.spec.clone());
            Check::new(
                imp,
                spec,
                None,
                Checked { outcome, proof: None, is_inert: None, trace: None, within: None },
                Progress::default(),
            )
            .map_err(|error| format!("no report under {:?}: {error:?}", options.relation))?;
        }
        tally.add(kinds);
        Ok(())
    });
    tally.expect("run", 20);
    tally.expect("lost game", 2);
}
