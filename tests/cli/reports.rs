//! The text that people read.

use crate::harness::{Ran, above_statistics, folder, on_cases, on_models, run_in};

macro_rules! reports {
    ($($name:ident: $run:ident $call:literal => $code:literal,)*) => {$(
        #[test]
        fn $name() {
            let Ran { code, stdout, stderr } = $run($call);
            assert_eq!((code, stderr.as_str()), ($code, ""));
            let transcript = format!("$ refine {}\n{}", $call, above_statistics(&stdout));
            insta::assert_snapshot!(transcript);
        }
    )*};
}

reports! {
    holds: on_cases "check light-impl.rm light-spec.rm" => 0,
    holds_after_climbing: on_cases "check early-choice.rm:Impl early-choice.rm:Spec" => 0,
    holds_by_assumption: on_models "check door.rm:Impl door.rm:Spec --assume door.rm:Patient" => 0,
    state_count: on_cases "reach light-impl.rm" => 0,
    inputs_and_commands: on_models "check door.rm:Impl door.rm:Spec" => 1,
    a_repeated_input_and_a_label: on_models "check level.rm:Impl level.rm:Spec" => 1,
    failure_in_round_zero: on_cases "check await-cycle.rm:Impl await-cycle.rm:Spec" => 1,
    atoms_that_move_together: on_cases "check same-round.rm:Impl same-round.rm:Spec" => 1,
    a_disabled_command: on_cases "check event-twice.rm:Impl event-twice.rm:Spec" => 1,
    spec_cannot_idle: on_cases "check late-pulse.rm:Impl late-pulse.rm:Spec" => 1,
    a_thousand_rounds: on_cases "check deep.rm:Impl deep.rm:Spec --search forward" => 1,
    two_thousand_variables: on_models "check wide.rm:Impl wide.rm:Spec" => 1,
    words_and_arrays: on_models "check types.rm:Impl types.rm:Spec" => 1,
    an_awaited_private_choice: on_models "check coin.rm:Impl coin.rm:Spec" => 1,
    too_many_private_choices: on_models "check coin.rm:Impl coin.rm:Lottery" => 1,
    several_states_of_spec: on_models "check coin.rm:Late coin.rm:Secret" => 1,
    a_lost_game:
        on_cases "check early-choice.rm:Impl early-choice.rm:Spec --relation simulation" => 1,
    a_method_too_weak:
        on_cases "check early-choice.rm:Impl early-choice.rm:Spec --method witness" => 3,
}

#[test]
fn a_run_says_so_if_it_may_not_be_a_shortest() {
    let call = "check Parity.rm:Impl Parity.rm:Spec -D Early=true";
    let with = |option| run_in(&folder("examples/parity"), &format!("{call} {option}")).stdout;
    assert!(with("--search saturation").contains("A shorter one may exist."));
    assert!(with("--shortest").contains("A shortest run of Impl"));
}

#[test]
fn full_leaves_nothing_out() {
    let deep = on_cases("check deep.rm:Impl deep.rm:Spec --full").stdout;
    let rounds = deep.lines().filter_map(|line| line.get(..7)?.trim().parse::<usize>().ok());
    assert!(rounds.eq(0..=1000), "{deep}");
    let wide = on_models("check wide.rm:Impl wide.rm:Spec --full").stdout;
    assert!((0..1000).all(|cell| wide.contains(&format!("lit{cell} = true"))));
    assert!(!wide.contains(" more"));
}

#[cfg(unix)]
#[test]
fn control_characters_in_names_and_quotes_stay_text() {
    let directory = tempfile::tempdir().unwrap();
    let model = include_str!("../cases/event-twice.rm").replace("->", "/* \x1b[2J\x07 */ ->");
    std::fs::write(directory.path().join("a\x1b[31m.rm"), model).unwrap();
    let ran = run_in(directory.path(), "check a\x1b[31m.rm:Impl a\x1b[31m.rm:Spec");
    assert!(ran.stdout.contains("[2J") && ran.stdout.contains("[31m.rm"), "{}", ran.stdout);
    assert!(!ran.stdout.contains(|c: char| c.is_control() && c != '\n'));
}
