//! Nothing wraps unseen, in a model or in a property file.

use fastrand::Rng;
use refine_lang::diagnostic::codes::{CAN_WRAP, OUT_OF_RANGE, TYPE_MISMATCH};
use refine_lang::model::{Guard, Rhs, Time, VarId};
use refine_lang::{Settings, print};

use crate::round_trip::assert_round_trip;
use crate::support::*;

/// A model with this command.
fn model(command: &str) -> String {
    format!(
        "const N = 3 type T : (0..N) def next(k) = k + 1 def bit(b) = (if b then 1 else 0 fi : T)
         module M
           external a, b : bool; x, y : T; v, w : bitvector 2; t : array T of bool
           interface o : T; u : bitvector 2; short : array (0..2) of bool; same : array T of bool;
             long : array (0..4) of bool
           atom controls o, u, short, same, long reads a, b, x, y, v, w, t
             update [] {command}
           endatom
         endmodule"
    )
}

fn in_property(condition: &str, settings: Settings) -> Vec<&'static str> {
    property_codes(&model("true ->"), &format!("inv {condition};"), settings)
}

const REFUSED: &[(&str, &str)] = &[
    ("x = N + 1", OUT_OF_RANGE),
    ("x != -1", OUT_OF_RANGE),
    ("2 * N > x", OUT_OF_RANGE),
    ("x = next(N)", OUT_OF_RANGE),
    ("x + 1 = N + 1", OUT_OF_RANGE),
    ("v = 2 + 2", OUT_OF_RANGE),
    ("v = (4 | 1)", OUT_OF_RANGE),
    ("x = (N : T) + 1", OUT_OF_RANGE),
    ("x = (4 : T)", OUT_OF_RANGE),
    ("x = if a then N + 1 else y fi", OUT_OF_RANGE),
    ("x = if a then N else 0 fi + 1", OUT_OF_RANGE),
    ("x = 0 - if a then 1 else 0 fi", OUT_OF_RANGE),
    ("t[N + 1]", OUT_OF_RANGE),
    ("t[-1]", OUT_OF_RANGE),
    ("t[if a then 4 else x fi]", OUT_OF_RANGE),
    ("forall i in T : t[i + 1]", OUT_OF_RANGE),
    ("forall i in T : i > 0 => t[i + 1]", OUT_OF_RANGE),
    ("forall i in T : (i > 0 & a) | t[i - 1]", OUT_OF_RANGE),
    ("x + 1 <= N", CAN_WRAP),
    ("y > 1 + x", CAN_WRAP),
    ("x + y < 2", CAN_WRAP),
    ("x - 1 >= y", CAN_WRAP),
    ("x - N < y", CAN_WRAP),
    ("x + -1 < y", CAN_WRAP),
    ("x + 4 < y", CAN_WRAP),
    ("((x + 1)) < y", CAN_WRAP),
    ("next(x) < y", CAN_WRAP),
    ("x - y + 1 < 2", CAN_WRAP),
    ("x - (1 : T) < 2", CAN_WRAP),
    ("(x + 1 : T) + 1 < y", CAN_WRAP),
    ("(x + 1 : T) < y + 1", CAN_WRAP),
    ("if a then x + 1 else x fi < y", CAN_WRAP),
    ("bit(a) + N < y", CAN_WRAP),
    ("if a then 2 else 0 fi + if b then 2 else 0 fi < y", CAN_WRAP),
    ("v + 1 < w", CAN_WRAP),
    ("(v & 2) + 2 < w", CAN_WRAP),
];

const ACCEPTED: &[&str] = &[
    "x = N + 1 - 1",
    "x = (N + 1) % 4",
    "x = (N + 1 : T)",
    "x = (-1 : T)",
    "x + 1 = y",
    "x + N + 2 != y",
    "t[x + 1]",
    "(x + 3 : T) <= y",
    "(x - 1 : (0..N)) <= (y + x : T)",
    "(if a then x + 1 else x fi : T) < y",
    "(v + 1 : bitvector 2) < w",
    "y - x < 2",
    "N - x >= y",
    "x + 1 - y < 2",
    "x - (y + 1) < 2",
    "x + 0 < y",
    "x + 1 - 1 < y",
    "bit(a) + bit(b) + 1 < y",
    "if a then 1 else 2 fi + 1 < y",
    "N - bit(a) - 2 < y",
    "(v & 1) + 2 < w",
    "(v | 1) - 1 < w",
    "forall i in T : i > 0 => t[i - 1]",
    "forall i in T : i < N & t[i + 1]",
    "forall i in T : i = N | a | t[i + 1]",
    "if 0 = 1 then t[-1] else a fi",
];

#[test]
fn what_can_wrap_is_an_error_unless_mocha_is_asked_for() {
    for &(condition, code) in REFUSED {
        assert_refused(&model(&format!("{condition} ->")), code);
        assert_eq!(in_property(condition, Settings::default()), [code], "{condition}");
        assert_eq!(in_property(condition, mocha()), [code], "{condition}");
    }
    for assignment in ["o' := 4", "o' := N + 1", "o' := -1", "u' := 4", "short'[N] := a"] {
        assert_refused(&model(&format!("true -> {assignment}")), OUT_OF_RANGE);
    }
    assert_refused(&model("true -> o' := if a then x else next(N) fi"), OUT_OF_RANGE);
}

#[test]
fn what_cannot_wrap_or_is_meant_to_loads_and_survives_printing() {
    for condition in ACCEPTED {
        assert_round_trip(&load(&model(&format!("{condition} ->"))));
        assert_eq!(in_property(condition, Settings::default()), [""; 0], "{condition}");
    }
    for command in ["true -> o' := x + 1", "true -> o' := x - N", "N < 3 -> o' := N + 1"] {
        assert_round_trip(&load(&model(command)));
    }
}

fn assigned(assignment: &str) -> Vec<String> {
    let module = load(&model(&format!("true -> forall i {assignment}")));
    let values = module.atoms[0].update[0].assigns.iter().map(|assign| match &assign.value {
        Rhs::Expr(value) => print::expr(&module, value),
        Rhs::Nondet => "nondet".to_owned(),
    });
    values.collect()
}

#[test]
fn the_index_of_a_forall_enters_another_type_as_an_integer() {
    assert_eq!(assigned("short'[i] := i + 1 = x"), ["1 = x", "2 = x", "3 = x"]);
    assert_eq!(assigned("short'[i] := t[i + 1]"), ["t[1]", "t[2]", "t[3]"]);
    assert_eq!(assigned("short'[i] := t[(i + 2) % 4]"), ["t[2]", "t[3]", "t[0]"]);
    assert_eq!(assigned("short'[i] := t[(i + 2 : T)]"), ["t[2]", "t[3]", "t[0]"]);
    assert_eq!(assigned("short'[i] := t[if i = 2 then i + 1 else 0 fi]"), ["t[0]", "t[0]", "t[3]"]);
    assert_eq!(assigned("short'[i] := if i = 0 then a else t[i - 1] fi"), ["a", "t[0]", "t[1]"]);
    assert_eq!(assigned("short'[i] := (3 : T) = i + 1"), ["false", "false", "true"]);
    assert_eq!(assigned("short'[i] := exists j in (0..i - 1) : t[j]")[..2], ["false", "t[0]"]);
    assert_eq!(assigned("same'[i] := t[i + 1]"), ["t[1]", "t[2]", "t[3]", "t[0]"]);
    for (assignment, code) in [
        ("short'[i] := t[i - 1]", OUT_OF_RANGE),
        ("short'[i] := i + 2 = x", OUT_OF_RANGE),
        ("long'[i] := t[i]", OUT_OF_RANGE),
        ("long'[i] := x + i = y", OUT_OF_RANGE),
        ("long'[i] := (i : T) = y", OUT_OF_RANGE),
        ("same'[i] := i + 1 < x", CAN_WRAP),
    ] {
        assert_refused(&model(&format!("true -> forall i {assignment}")), code);
    }
    let mixed = model("true -> forall i short'[i] := if a then i + 1 else 0 fi = x");
    assert_eq!(Loaded::text(&mixed).codes(), [TYPE_MISMATCH]);
}

/// A sum in which each variable occurs once, with its integer values for `a`, `x` and `y` as the
/// digits of 0 to 31.
fn random_sum(rng: &mut Rng) -> (String, Vec<i64>) {
    let (then, otherwise) = (rng.i64(0..4), rng.i64(0..4));
    let table = |value: &dyn Fn(i64) -> i64| (0..32).map(value).collect::<Vec<i64>>();
    let choice = format!("(if a then {then} else {otherwise} fi : T)");
    let mut parts = vec![
        (choice, table(&|at| if at >= 16 { then } else { otherwise })),
        ("x".to_owned(), table(&|at| at / 4 % 4)),
        ("y".to_owned(), table(&|at| at % 4)),
    ];
    rng.shuffle(&mut parts);
    let (mut text, mut values) = parts.remove(0);
    for _ in 0..rng.usize(1..4) {
        let number = rng.i64(0..4);
        let (operand, added) = match rng.u8(..5) {
            0 if !parts.is_empty() => parts.remove(0),
            0..=2 => (number.to_string(), vec![number; 32]),
            _ => (format!("-{number}"), vec![-number; 32]),
        };
        text += &operand.strip_prefix('-').map_or(format!(" + {operand}"), |it| format!(" - {it}"));
        values.iter_mut().zip(added).for_each(|(value, added)| *value += added);
    }
    (text, values)
}

#[test]
fn a_sum_is_refused_just_if_some_values_make_it_wrap() {
    let mut accepted = 0;
    for seed in 0..300 {
        let (sum, values) = random_sum(&mut Rng::with_seed(seed));
        let loaded = Loaded::text(&model(&format!("{sum} < 2 ->")));
        if values.iter().any(|value| !(0..4).contains(value)) {
            assert_eq!(loaded.codes(), [CAN_WRAP], "{sum}");
            continue;
        }
        let module = loaded.clean();
        let Guard::When(guard) = &module.atoms[0].update[0].guard else { panic!("{sum}") };
        for (at, value) in (0..).zip(values) {
            let digit = |var: VarId, _: Time| match &*module[var].name {
                "a" => at / 16,
                "x" => at / 4 % 4,
                _ => at % 4,
            };
            assert_eq!(evaluate(guard, &digit) == 1, value < 2, "{sum}");
        }
        accepted += 1;
    }
    assert!((30..270).contains(&accepted), "{accepted}");
}
