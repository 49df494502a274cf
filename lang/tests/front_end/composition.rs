//! `||`, renaming, hiding, paths and the hierarchy.

use refine_lang::diagnostic::codes;
use refine_lang::model::{Module, NodeKind};
use refine_lang::{compose, module_from_text};

use crate::round_trip::assert_round_trip;
use crate::support::*;

pub const PARTS: &str = "
    module Delay external i : bool interface o : bool private s : bool
      atom controls s, o reads s, i update [] true -> s' := i; o' := s endatom
    endmodule
    module Wire external i : bool interface o : bool
      atom controls o awaits i init update [] true -> o' := i' endatom
    endmodule
";

pub fn composed(definitions: &str) -> Module {
    let module = load(&format!("{PARTS}{definitions}"));
    assert_round_trip(&module);
    module
}

fn atom_paths(module: &Module) -> Vec<String> {
    module.atoms.iter().map(|atom| module.path(atom.node)).collect()
}

#[test]
fn private_variables_are_named_by_path_and_repeated_siblings_numbered() {
    let module = composed(
        "Two := hide m in Delay[o := m] || (Delay[i := m]) endhide
         M := Two[o := x] || Delay[i, o := x, y] || Two[i := y]",
    );
    let private = module.vars.iter().filter(|var| !var.is_observable()).map(|var| &*var.name);
    assert_eq!(
        private.collect::<Vec<_>>(),
        [
            "M/Two.1/m",
            "M/Two.1/Delay.1/s",
            "M/Two.1/Delay.2/s",
            "M/Delay/s",
            "M/Two.2/m",
            "M/Two.2/Delay.1/s",
            "M/Two.2/Delay.2/s"
        ]
    );
}

#[test]
fn one_name_hidden_twice_in_a_definition_is_two_variables() {
    let module = composed("M := hide o in Wire endhide || hide o in Wire endhide || Wire");
    assert_eq!(
        declarations(&module),
        ["external i : bool", "private M/o.1 : bool", "private M/o.2 : bool", "interface o : bool"]
    );
}

#[test]
fn a_renaming_acts_all_at_once() {
    let module = composed("M := Wire[i, o := o, i]");
    assert_eq!(declarations(&module), ["external o : bool", "interface i : bool"]);
}

#[test]
fn a_renaming_may_feed_an_output_back_unless_it_is_awaited() {
    let module = composed("M := Delay[i := o]");
    assert_eq!(names(&module, &module.atoms[0].reads), ["M/Delay/s", "o"]);
    assert_eq!(Loaded::text(&format!("{PARTS} M := Wire[i := o]")).codes(), [codes::AWAIT_CYCLE]);
}

#[test]
fn atoms_come_after_those_that_they_await() {
    let module = composed("M := Wire[i := b] || Wire[i, o := a, b] || Wire[o := a]");
    assert_eq!(atom_paths(&module), ["M/Wire.3", "M/Wire.2", "M/Wire.1"]);
}

#[test]
fn the_hierarchy_has_instances_groups_and_next() {
    let module = composed("next := Wire  M := next(next[o := a] || (Wire[o := b]))");
    let shown = module.nodes.iter().map(|node| {
        let kind = match &node.kind {
            NodeKind::Instance { label, .. } => label,
            NodeKind::Group => "()",
            NodeKind::Next => "next()",
        };
        (kind, node.parent.map(|parent| parent.index()))
    });
    assert_eq!(
        shown.collect::<Vec<_>>(),
        [
            ("M", None),
            ("next()", Some(0)),
            ("next", Some(1)),
            ("Wire", Some(2)),
            ("()", Some(1)),
            ("Wire", Some(4))
        ]
    );
}

#[test]
fn an_error_in_an_unused_module_is_fatal() {
    for broken in ["Wire || Wire", "Wire[o := a] || Wire[i, o := a, i]"] {
        let loaded = Loaded::text(&format!("{PARTS} M := Delay  Unused := {broken}"));
        assert!(loaded.module.is_none() && loaded.diagnostics.len() == 1, "{broken}");
    }
}

#[test]
fn flat_modules_compose_with_both_hierarchies_and_distinct_paths() {
    let (left, right) = (composed("M := Delay[o := m]"), composed("M := Delay[i := m]"));
    let both = compose(&left, &right).unwrap();
    assert_eq!(
        declarations(&both),
        [
            "external i : bool",
            "interface m : bool",
            "private M/Delay/s : bool",
            "interface o : bool",
            "private M/Delay/s.2 : bool"
        ]
    );
    assert_eq!(atom_paths(&both), ["M/Delay", "M/Delay"]);
    assert_ne!(both.atoms[0].node, both.atoms[1].node);
    assert_round_trip(&both);
}

#[test]
fn flat_modules_that_do_not_fit_are_refused() {
    let wire = composed("M := Wire");
    let code = |other: &Module| compose(&wire, other).unwrap_err().code;
    assert_eq!(code(&wire), codes::INTERFACE_CLASH);
    assert_eq!(code(&composed("M := Wire[i, o := o, i]")), codes::AWAIT_CYCLE);
    assert_eq!(code(&load("module M external o : (0..1) endmodule")), codes::TYPE_CLASH);
}

#[test]
fn a_path_is_a_name_and_never_captures_a_private_variable() {
    let witness = "module W external M/Delay/s : bool interface Spec/Cell.2/token : bool
        atom controls Spec/Cell.2/token awaits M/Delay/s
          init update [] true -> Spec/Cell.2/token' := M/Delay/s' endatom endmodule";
    let witness = module_from_text(witness, "W").unwrap();
    let both = declarations(&compose(&composed("M := Delay"), &witness).unwrap());
    assert_eq!(
        both[2..],
        [
            "private M/Delay/s.2 : bool",
            "external M/Delay/s : bool",
            "interface Spec/Cell.2/token : bool"
        ]
    );
}
