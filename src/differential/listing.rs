//! The search over single states alone, against the reference.

use std::sync::Arc;

use crate::Monitor;
use crate::differential::generator::any_pair;
use crate::differential::harness::{Tally, ensure, for_all_pairs};
use crate::engine::Product;
use crate::engine::enumeration::{self, Listed};
use crate::interpret::{complete_rounds, replay};
use crate::refinement::{Joint, Pair};
use crate::system::{System, Watched};

#[test]
fn listing_gives_the_verdict_the_length_and_the_count_of_the_reference() {
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        let (imp, answers, monitor) = (&subject.imp, &subject.answers, &Monitor::default());
        let mut verdicts = Vec::new();
        for (stutters, fails_in) in
            [(false, answers.trace_fails_in), (true, answers.stutter_fails_in)]
        {
            let Joint { module, spec_atoms, observed, .. } =
                Joint::new(&Pair::new(imp, &subject.spec).unwrap());
            let product = Product::new(&module, spec_atoms, observed, stutters, monitor).unwrap();
            let found = match enumeration::search(&product, monitor).unwrap() {
                None => continue,
                Some(Listed::Included) => None,
                Some(Listed::Unmatched(violation)) => {
                    let states =
                        complete_rounds(imp, &violation.rounds).map_err(|it| it.to_string())?;
                    Some(replay(imp, states).map_err(|it| it.to_string())?.rounds.len() - 1)
                }
            };
            ensure!(
                found == fails_in,
                "with stutter {stutters}: fails in {found:?}, not in {fails_in:?}"
            );
            verdicts.push(found.is_none());
        }
        tally.add(verdicts);
        let old =
            imp.var_ids().zip(imp.latched()).filter_map(|(var, is)| is.then_some(var)).collect();
        let system =
            Arc::new(System::new(imp.clone(), Watched { old, new: Vec::new() }, monitor).unwrap());
        let count = enumeration::count(&system, monitor).unwrap();
        ensure!(
            count.is_none_or(|it| it == subject.reference.imp.state_count()),
            "{count:?} states"
        );
        Ok(())
    });
    tally.expect(true, 30);
    tally.expect(false, 30);
}
