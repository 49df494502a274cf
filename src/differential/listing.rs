//! The search over single states alone, against the reference.

use std::sync::Arc;

use dashu_int::UBig;
use fastrand::Rng;
use refine_lang::model::Module;

use crate::Monitor;
use crate::differential::generator::any_pair;
use crate::differential::harness::{Tally, ensure, for_all_pairs, load};
use crate::differential::schedules::drawn_monitor;
use crate::engine::{Answer, Product, enumeration};
use crate::interpret::{complete_rounds, replay};
use crate::refinement::{Joint, Pair};
use crate::symbolic::order::{self, Variant};
use crate::system::{System, Watched};

pub fn count(module: &Module, monitor: &Monitor) -> Option<UBig> {
    let old =
        module.var_ids().zip(module.latched()).filter_map(|(var, is)| is.then_some(var)).collect();
    let system = System::new(module.clone(), Watched { old, new: Vec::new() }, monitor).unwrap();
    enumeration::count(&Arc::new(system), &[], &module.symmetries, monitor).unwrap()
}

#[test]
fn listing_the_reachable_states_shows_no_run_to_be_safe() {
    let text =
        "process M interface x : int(0..5) = 0 action up when x < 5 { x := x + 1 } endprocess";
    let (module, monitor) = (load(text, "M").unwrap(), &Monitor::default());
    let system = Arc::new(System::new(module, Watched::default(), monitor).unwrap());
    let order = order::of_system(&system, Variant::default(), monitor).unwrap();
    monitor.scope(|scope| {
        assert!(enumeration::states(&system, &order, monitor).unwrap().is_some());
        assert_eq!(scope.depth(), 0);
    });
}

#[test]
fn listing_gives_the_verdict_the_length_and_the_count_of_the_reference() {
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        let (imp, answers) = (&subject.imp, &subject.answers);
        let (monitor, mut verdicts) =
            (&drawn_monitor(&mut Rng::with_seed(subject.seed)), Vec::new());
        for (stutters, fails_in) in
            [(false, answers.trace_fails_in), (true, answers.stutter_fails_in)]
        {
            let joint = Joint::new(&Pair::new(imp, &subject.spec).unwrap());
            let spec_atoms = joint.essential_atoms_of(&subject.spec);
            let product =
                Product::new(&joint.module, spec_atoms, joint.observed, stutters, monitor).unwrap();
            let found = match enumeration::search_pair(&product, &[], monitor).unwrap() {
                Answer::GaveUp => continue,
                Answer::Holds(_) => None,
                Answer::Fails(violation) => {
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
            if let Some(earliest) = fails_in {
                let Answer::Fails(walk) = enumeration::sample_pair(&product, monitor).unwrap()
                else {
                    continue;
                };
                let states = complete_rounds(imp, &walk.rounds).map_err(|it| it.to_string())?;
                let last = replay(imp, states).map_err(|it| it.to_string())?.rounds.len() - 1;
                ensure!(last >= earliest, "a walk fails in round {last}, before {earliest}");
            }
        }
        tally.add(verdicts);
        let (count, expected) =
            (count(imp, monitor), UBig::from(subject.reference.imp.state_count()));
        ensure!(count.as_ref().is_none_or(|it| *it == expected), "{count:?} states");
        Ok(())
    });
    tally.expect(true, 30);
    tally.expect(false, 30);
}
