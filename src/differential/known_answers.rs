//! The reference checker itself, against answers that were found without it.

use std::fs;

use refine_lang::model::Module;

use crate::differential::harness::{load, project};
use crate::differential::reference::Reference;
use crate::differential::reference::graph::StateGraph;

/// `FILE:MODULE`, or `FILE` for its module `unnamed`.
fn case(reference: &str, unnamed: &str) -> Module {
    let (file, name) = reference.split_once(':').unwrap_or((reference, unnamed));
    load(&fs::read_to_string(project().join("tests/cases").join(file)).unwrap(), name).unwrap()
}

#[test]
fn the_reference_reproduces_every_row_of_the_cases() {
    let table = fs::read_to_string(project().join("tests/cases/expected.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert!(rows.len() >= 18);
    for row in rows {
        let answers =
            Reference::new(&case(row[0], "Impl"), &case(row[1], "Spec")).unwrap().answers();
        let verdict =
            |failure: Option<usize>| failure.map_or("holds".into(), |n| format!("fails {n}"));
        let found: [&str; 4] = [
            if answers.spec_can_idle { "stutter" } else { "trace" },
            &verdict(answers.trace_fails_in),
            &verdict(answers.stutter_fails_in),
            if answers.simulation_holds { "holds" } else { "fails" },
        ];
        assert_eq!(found, row[2..], "{} against {}", row[0], row[1]);
    }
}

#[test]
fn the_reference_counts_only_latched_values() {
    let count = |reference: &str| StateGraph::explore(&case(reference, "")).state_count();
    assert_eq!(count("deep.rm:Impl"), 2 * 1001);
    assert_eq!(count("event-twice.rm:Impl"), 3);
    assert_eq!(count("spare-code.rm:Impl"), 1);
    assert_eq!(count("same-round.rm:Impl"), 4);
}

#[test]
fn an_event_atom_sleeps_only_while_its_triggers_rest() {
    let text = "module M external x : bool interface y : bool
                  event atom controls y reads x, y awaits x
                    init [] true -> y' := false
                    update [] true -> y' := ~y
                  endatom
                endmodule";
    let module = load(text, "M").unwrap();
    let graph = StateGraph::explore(&module);
    let run = |rounds: &[(u64, u64)]| {
        let state = |&(x, y): &(u64, u64)| {
            module.vars.iter().map(|var| if var.name == "x" { x } else { y }).collect()
        };
        graph.follow(&rounds.iter().map(state).collect::<Vec<_>>()).map(|path| path.len())
    };
    assert_eq!(run(&[(0, 0), (0, 0), (0, 1), (1, 0)]), Ok(4));
    assert_eq!(run(&[(0, 0), (0, 0), (1, 0)]), Err(2));
    assert_eq!(run(&[(0, 1)]), Err(0));
}
