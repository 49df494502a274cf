//! Each operation on data, on all the values of small types. Random networks reach few of those.

use refine_lang::model::Level;

use super::reference::pair::explore;
use super::reference::parse;
use super::runs::{expected_successors, successors};
use crate::differential::harness::load;

const TYPES: &str = "
type tiny : int(0..1)
type nine : int(-1..7)
type item : {Stop, Pair(y : bool, x : int(-1..0) = 0), One(x : int(-1..0))}
type box : {Box(held : list 1 of tiny), Lid}
";

/// Gives `r` the value of each formula for every `a` and `b`, in a round of an atom. A pair for
/// which that breaks down has no state.
fn assert_tables(operands: &[(&str, &str)], formulas: &[(&str, &str)]) {
    for ((a, b), (result, formula)) in
        operands.iter().flat_map(|it| formulas.iter().map(move |f| (it, f)))
    {
        let result = result.replace('A', a).replace('B', b);
        let text = format!(
            "{TYPES} module M external a : {a}; b : {b} interface r : {result}
               atom controls r awaits a, b init update [] true -> r' := {formula} endatom
             endmodule"
        );
        let module = load(&text, "M").unwrap_or_else(|fault| panic!("{fault}\n{text}"));
        let graph = explore(&parse(&text), "M", Level::Should, usize::MAX).unwrap();
        let (found, expected) = (
            successors(&module, None, &mut { usize::MAX }).unwrap(),
            expected_successors(&graph, None),
        );
        assert!(!expected.states.is_empty(), "{text}");
        assert!(found == expected, "{}\n{text}", found.against(&expected));
    }
}

#[test]
fn arithmetic_is_exact() {
    let types = ["int(-9..8)", "int(0..7)", "int(-4..-1)", "int(3..5)", "int(-2..-2)"];
    let operands: Vec<(&str, &str)> = types.iter().flat_map(|&a| types.map(|b| (a, b))).collect();
    let numbers = [
        "a' + b'",
        "a' - b'",
        "a' * b'",
        "a' / b'",
        "a' % b'",
        "min(a', b')",
        "max(a', b')",
        "-a'",
    ];
    assert_tables(&operands, &numbers.map(|it| ("int(-99..99)", it)));
    assert_tables(&operands, &["a' < b'", "a' >= b'", "a' = b'"].map(|it| ("bool", it)));
    assert_tables(
        &operands[..2],
        &[("B", "a'"), ("int(-3..4)", "a' * b' - 1"), ("A", "(a' : int(1..2))")],
    );
    let far = [
        ("int(-3000000002..-2999999999)", "int(-2..3)"),
        ("int(-2..3)", "int(2999999999..3000000002)"),
    ];
    let rest = numbers.map(|it| format!("({it}) % 1000003"));
    assert_tables(&far, &rest.each_ref().map(|it| ("int(0..1000002)", &**it)));
}

#[test]
fn an_int_wraps_in_a_range_or_a_word() {
    let operands =
        ["(0..0)", "(0..4)", "(0..7)", "bitvector 1", "bitvector 3"].map(|it| (it, "int(-11..12)"));
    assert_tables(
        &operands,
        &[("A", "a' + b'"), ("A", "a' - b'"), ("A", "b' - a'"), ("B", "int(a') - b'")],
    );
    assert_tables(
        &operands[..1],
        &[("(0..4)", "(b' : (0..4))"), ("bitvector 2", "(b' * b' : bitvector 2)")],
    );
}

#[test]
fn collections_take_and_give_elements() {
    let lists = [
        ("list 3 of tiny", "int(-1..2)"),
        ("list 2 of item", "item"),
        ("list 2 of set of bool", "set of bool"),
    ];
    let others = [
        ("set of int(0..2)", "int(-1..3)"),
        ("set of box", "box"),
        ("bag 3 of tiny", "int(-1..2)"),
        ("bag 2 of nine", "int(-2..7)"),
        ("bag 2 of list 1 of item", "list 1 of item"),
    ];
    let count = "count x in a' : x != b'";
    let formulas =
        [("A", "a' + {b'}"), ("bool", "b' in a'"), ("nine", "size({b'} + a')"), ("nine", count)];
    assert_tables(&[&lists[..], &others].concat(), &formulas);
    assert_tables(
        &others,
        &[("A", "a' - {b'}"), ("A", "a' + {b', b'} - {b'}"), ("bool", "a' = {b'}")],
    );
    assert_tables(
        &lists,
        &[("A", "append(a', b')"), ("A", "tail(append(a', b'))"), ("B", "head(tail(a'))")],
    );
    assert_tables(
        &lists[..1],
        &[("B", "a'[b']"), ("B", "(a' + a')[b' + 2]"), ("A", "tail(tail(a'))")],
    );
}

#[test]
fn collections_of_different_bounds_mix() {
    let lists = [("list 3 of tiny", "list 2 of tiny"), ("list 2 of int(1..2)", "list 3 of tiny")];
    let others = [
        ("set of int(0..2)", "set of int(1..3)"),
        ("bag 2 of tiny", "bag 3 of tiny"),
        ("bag 2 of tiny", "bag 2 of int(1..2)"),
        ("bag 2 of nine", "bag 1 of nine"),
        ("bag 1 of nine", "bag 2 of int(0..8)"),
        ("bag 2 of nine", "bag 2 of tiny"),
        ("bag 2 of tiny", "bag 2 of nine"),
        ("bag 2 of tiny", "bag 2 of int(7..8)"),
    ];
    let choice = "size(if size(a') = 1 then a' else b' fi)";
    let formulas = [
        ("A", "b'"),
        ("A", "a' + b'"),
        ("bool", "a' = b'"),
        ("nine", "size(b' + a')"),
        ("nine", choice),
    ];
    assert_tables(&[&lists[..], &others].concat(), &formulas);
    assert_tables(&others, &[("A", "a' - b'"), ("A", "a' - if b' = empty then {9} else {1} fi")]);
    let apart = [("set of tiny", "set of int(1000000..1000001)")];
    assert_tables(&apart, &[("A", "a' - b'"), ("bool", "a' = b'")]);
}

#[test]
fn a_field_must_be_there_and_fit() {
    let formulas = [
        ("B", "a'.x"),
        ("A", "Pair(a'.y, b')"),
        ("A", "Pair(y: b' > 0)"),
        ("bool", "a' = One(b')"),
        ("bool", "One(b') is One"),
        ("bool", "One(b') in empty"),
        ("bool", "a' is Pair & a'.y | a'.x < b'"),
        ("box", "Box({b'})"),
    ];
    assert_tables(&[("item", "int(-2..1)")], &formulas);
}
