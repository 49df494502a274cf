//! Each row of the language's table for a round, and the functions built on it.

use refine_lang::Dialect;
use refine_lang::model::{AtomId, Module, Value};

use super::Effect::{Any, Is};
use super::replay::ReplayError;
use super::*;

/// Mocha's dialect has the rows that are errors without it.
fn module(body: &str) -> Module {
    refine_lang::module_in_dialect(&format!("module M {body} endmodule"), "M", Dialect::Mocha)
        .unwrap()
}

/// What the first atom may do.
fn moves(module: &Module, old: Option<&[Value]>, new: &[Value]) -> Vec<(Choice, Vec<Effect>)> {
    let turn = Turn { module, atom: &module.atoms[0], old, new };
    turn.choices().map(|choice| (choice, turn.effects(choice))).collect()
}

#[test]
fn what_is_unassigned_rests_only_if_it_is_read() {
    let module = module(
        "interface kept, loose : bool; still, free : event
         atom controls kept, loose, still, free reads kept, still update endatom",
    );
    assert_eq!(moves(&module, None, &[0; 4]), [(Choice::NoGuard, vec![Any, Any, Is(0), Is(0)])]);
    assert_eq!(
        moves(&module, Some(&[1; 4]), &[0; 4]),
        [(Choice::NoGuard, vec![Is(1), Any, Is(0), Any])]
    );
}

#[test]
fn default_is_enabled_when_no_written_guard_is_and_sleep_besides() {
    let module = module(
        "interface x : (0..3) lazy atom controls x reads x
         update [] default -> x' := 0 [] x < 2 -> x' := x - 1 [] x = 0 -> x' := nondet endatom",
    );
    let sleep = |value: Value| (Choice::Sleep, vec![Is(value)]);
    assert_eq!(moves(&module, Some(&[2]), &[0]), [(Choice::Command(0), vec![Is(0)]), sleep(2)]);
    assert_eq!(
        moves(&module, Some(&[0]), &[0]),
        [(Choice::Command(1), vec![Is(3)]), (Choice::Command(2), vec![Any]), sleep(0)]
    );
    assert_eq!(moves(&module, None, &[0]), [(Choice::NoGuard, vec![Any])]);
}

#[test]
fn an_event_atom_sleeps_only_while_its_triggers_are_quiet() {
    let module = module(
        "external level, other : bool; e : event interface x : bool
         event atom controls x reads level, e awaits level, other, e
         update [] true -> x' := true endatom",
    );
    let sleeps = |old: &[Value], new: &[Value]| moves(&module, Some(old), new).len() == 2;
    assert!(sleeps(&[1, 0, 1, 0], &[1, 1, 0, 0]));
    assert!(!sleeps(&[1, 0, 0, 0], &[0, 0, 0, 0]));
    assert!(!sleeps(&[1, 0, 1, 0], &[1, 0, 1, 0]));
}

#[test]
fn a_word_is_assigned_bit_by_bit_and_no_event_occurs_in_round_zero() {
    let module = module(
        "interface w : bitvector 3; e : event atom controls w, e reads e
         init update [] true -> w' := 6; e! endatom",
    );
    let effects = |old: Option<&[Value]>| moves(&module, old, &[0; 4]).remove(0).1;
    assert_eq!(effects(None), [Is(0), Is(1), Is(1), Is(0)]);
    assert_eq!(effects(Some(&[0; 4])), [Is(0), Is(1), Is(1), Is(1)]);
}

/// `x` counts up on `go`, and `y` copies it in the same round.
fn counter() -> Module {
    module(
        "external go : event interface x, y : (0..2)
         lazy atom Count controls x reads x, go awaits go
           init [] true -> x' := 0 update [] true -> x' := x [] go? -> x' := x + 1 endatom
         atom Copy controls y awaits x init update [] true -> y' := x' endatom",
    )
}

#[test]
fn replay_finds_the_choices_and_prefers_sleep() {
    let run = replay(&counter(), vec![vec![0, 0, 0], vec![1, 1, 1], vec![1, 1, 1]]).unwrap();
    let choices: Vec<Choice> = run.rounds.iter().map(|round| round.choices[0]).collect();
    assert_eq!(choices, [Choice::Command(0), Choice::Command(1), Choice::Sleep]);
}

#[test]
fn replay_refuses_what_is_no_run() {
    let error = |states: &[&[Value]]| {
        replay(&counter(), states.iter().map(|state| state.to_vec()).collect()).unwrap_err()
    };
    assert!(matches!(error(&[&[0, 0]]), ReplayError::Width { round: 0, .. }));
    assert!(matches!(error(&[&[1, 0, 0]]), ReplayError::InitialEvent { .. }));
    assert!(matches!(error(&[&[0, 0, 0], &[2, 0, 0]]), ReplayError::OutOfRange { round: 1, .. }));
    assert_eq!(
        error(&[&[0, 0, 0], &[1, 1, 0]]),
        ReplayError::NoChoice { round: 1, atom: AtomId::new(1), name: "atom `Copy`".to_owned() }
    );
}

#[test]
fn complete_fills_in_quietly_and_respects_what_is_known() {
    let (module, old) = (counter(), vec![1, 1, 1]);
    assert_eq!(complete(&module, None, &[None; 3]), Some(vec![0, 0, 0]));
    assert_eq!(complete(&module, Some(&old), &[None; 3]), Some(vec![0, 1, 1]));
    assert_eq!(complete(&module, Some(&old), &[Some(1), None, None]), Some(vec![1, 1, 1]));
    assert_eq!(complete(&module, Some(&old), &[Some(1), Some(2), None]), Some(vec![1, 2, 2]));
    assert_eq!(complete(&module, Some(&old), &[Some(0), Some(2), None]), None);
    assert_eq!(complete(&module, None, &[Some(1), None, None]), None);
}

#[test]
fn a_random_run_carries_no_word_in_round_0() {
    let module = module(
        "external put : event of bitvector 2 interface x : bool atom controls x update endatom",
    );
    for seed in 0..20 {
        let states = Walk::new(&module, &[], seed).take(2).map(|round| round.state);
        assert!(replay(&module, states.collect()).is_ok(), "seed {seed}");
    }
}
