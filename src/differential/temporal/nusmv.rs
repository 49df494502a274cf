//! Verdicts against NuSMV's, through the export.

use crate::export::with_properties;
use crate::schedule::Monitor;
use crate::temporal::{PropertyVerdict, VerifyOptions, verify};

use super::Case;
use super::judge::holds;
use super::syntax::{Property, Text};
use crate::differential::harness::{Tally, seeds};
use crate::differential::peers::NuSmv;

/// Starting NuSMV takes longer than all else.
const EVERY: usize = 8;

#[test]
fn invariants_ctl_and_ltl_agree_with_nusmv() {
    let Some(nusmv) = NuSmv::find() else { return };
    let (mut tally, monitor) = (Tally::default(), Monitor::new(256 << 20));
    for seed in seeds().step_by(EVERY) {
        let (_, case) = Case::of_seed(seed);
        let exported =
            |property: &&Property| ["inv", "step", "ctl", "ltl"].contains(&property.keyword);
        let (plain, fair): (Vec<_>, Vec<_>) =
            case.properties.iter().filter(exported).cloned().partition(|it| it.fairness.is_empty());
        let mut seen = Vec::new();
        for mut group in fair.into_iter().map(|property| vec![property]).chain([plain]) {
            if group[0].keyword == "ctl" {
                group[0].fairness.iter_mut().for_each(|fair| fair.is_strong = false);
            }
            if holds(&case.graph, &group[0]).is_none() {
                continue;
            }
            let text = Text::new(case.module(), &group).text;
            let properties = case.checked(&text).unwrap();
            let model = with_properties(case.module(), &properties, &monitor).unwrap();
            let commands = (0..group.len()).map(|at| format!("check_property -n {at}\n"));
            let ours =
                verify(case.module(), &properties, &VerifyOptions::default(), &monitor).unwrap();
            // Under strong fairness its search for a counterexample may never end.
            let script = "unset counter_examples\n".to_owned() + &commands.collect::<String>();
            let said = nusmv.run(&model, &script);
            // NuSMV numbers its CTL properties first, then those of LTL, and then the invariants.
            let mut ours: Vec<_> = group.iter().zip(ours.answers).collect();
            ours.sort_by_key(|(it, _)| {
                ["ctl", "ltl"].iter().take_while(|&&k| k != it.keyword).count()
            });
            let verdicts =
                said.lines().filter_map(|line| line.strip_prefix("-- ")?.rsplit_once(" is "));
            let theirs: Vec<bool> = verdicts.filter_map(|(_, word)| word.parse().ok()).collect();
            let holds: Vec<bool> =
                ours.iter().map(|(_, it)| it.verdict == PropertyVerdict::Holds).collect();
            assert_eq!(holds, theirs, "REFINE_SEED={seed}\n{}\n{text}\n{said}", case.model);
            let traits = ours.iter().zip(holds);
            seen.extend(
                traits.map(|((it, _), holds)| (it.keyword, !it.fairness.is_empty(), holds)),
            );
        }
        tally.add(seen);
    }
    for keyword in ["ctl", "ltl"] {
        for (is_fair, holds) in [(false, false), (false, true), (true, false), (true, true)] {
            tally.expect((keyword, is_fair, holds), 1);
        }
    }
}
