//! The generator makes every construct of the language and every hard kind of pair, often enough.

use refine_lang::model::{AtomKind, Class, Module, Sort, VarId};

use crate::differential::generator::shrink::shrink;
use crate::differential::generator::{any_pair, network_pair};
use crate::differential::harness::{Subject, Tally, seeds};
use crate::differential::reference::graph::StateGraph;
use crate::differential::reference::lts::{Lts, Silence};
use crate::differential::reference::traces::earliest_failure;

/// A name, the percentage of pairs that must be of this kind, and the test for it.
type Kind = (&'static str, u64, fn(&Subject) -> bool);

const VERDICTS: [Kind; 5] = [
    ("trace holds", 25, |it| it.answers.trace_fails_in.is_none()),
    ("stutter fails", 20, |it| it.answers.stutter_fails_in.is_some()),
    ("Spec can idle", 30, |it| it.answers.spec_can_idle),
    ("Spec cannot idle", 12, |it| !it.answers.spec_can_idle),
    ("holds only up to stuttering", 2, |it| {
        it.answers.trace_fails_in.is_some() && it.answers.stutter_fails_in.is_none()
    }),
];

const HARD_KINDS: [Kind; 4] = [
    ("holds with no simulation", 2, |it| {
        it.answers.trace_fails_in.is_none() && !it.answers.simulation_holds
    }),
    ("fails in round 0", 1, |it| it.answers.trace_fails_in == Some(0)),
    ("fails late", 2, |it| it.answers.stutter_fails_in.is_some_and(|round| round >= 6)),
    ("fails only when two atoms move at once", 2, |it| {
        let reference = &it.reference;
        let interleaved =
            Lts::new(&reference.imp.interleaved(), &reference.imp_view, Silence::Hidden);
        it.answers.stutter_fails_in.is_some()
            && earliest_failure(&interleaved, &reference.spec_lts(Silence::Hidden)).is_none()
    }),
];

const CONSTRUCTS: [Kind; 18] = [
    ("private event of Spec", 2, |it| has(&it.spec, Class::Private, &Sort::Event)),
    ("interface event", 8, |it| has(&it.spec, Class::Interface, &Sort::Event)),
    ("external event", 2, |it| has(&it.spec, Class::External, &Sort::Event)),
    ("awaits", 30, |it| it.spec.atoms.iter().any(|atom| !atom.awaits.is_empty())),
    ("event atom", 3, |it| it.imp.atoms.iter().any(|atom| atom.kind == AtomKind::Event)),
    ("no init", 2, |it| it.imp.atoms.iter().any(|atom| atom.init.is_empty())),
    ("default", 8, |it| it.text.contains("[] default")),
    ("nondet", 30, |it| it.text.contains("nondet")),
    ("enumeration", 15, |it| it.text.contains('{')),
    ("(0..0)", 1, |it| it.text.contains("(0..0)")),
    ("bitvector", 5, |it| it.text.contains("bitvector")),
    ("comparison of a sum that wraps", 2, |it| {
        let mut commands = it.text.lines().filter(|line| line.contains("[]"));
        commands.any(|line| line.contains(" + ") && line.contains(" : "))
    }),
    ("forall", 2, |it| it.text.contains("forall")),
    ("computed index", 2, |it| ["[i", "[o", "[h"].iter().any(|index| it.text.contains(index))),
    ("variable shared between atoms", 2, |it| {
        let owners = it.imp.controllers();
        let owner = |var: &VarId| owners[var.index()];
        it.imp
            .decls
            .iter()
            .any(|decl| decl.vars.iter().any(|var| owner(var) != owner(&decl.vars[0])))
    }),
    ("unlatched output", 2, |it| unlatched(&it.spec, Class::Interface)),
    ("private variable that nothing reads", 1, |it| unlatched(&it.spec, Class::Private)),
    ("output of Impl that is an input of Spec", 1, |it| {
        let named = |module: &Module, class: Class| -> Vec<String> {
            module
                .vars
                .iter()
                .filter(|var| var.class == class)
                .map(|var| var.name.clone())
                .collect()
        };
        let outputs = named(&it.imp, Class::Interface);
        named(&it.spec, Class::External).iter().any(|input| outputs.contains(input))
    }),
];

const NETWORKS: [Kind; 7] = [
    ("four components", 5, |it| network_pair(it.seed).imp.components().len() == 4),
    ("hide", 20, |it| it.text.contains("hide")),
    ("nested", 20, |it| {
        it.imp.nodes.iter().any(|node| node.parent.is_some_and(|up| up.index() > 0))
    }),
    ("renaming", 20, |it| it.text.contains("_ := ")),
    ("internal steps", 30, |it| it.imp.vars.iter().any(|var| var.name.contains("/lag"))),
    ("Impl cannot idle", 12, |it| !it.reference.imp.can_idle()),
    ("opposed awaits", 10, |it| it.imp.vars.iter().any(|var| var.name == "p")),
];

fn has(module: &Module, class: Class, sort: &Sort) -> bool {
    module.vars.iter().any(|var| var.class == class && var.sort == *sort)
}

fn unlatched(module: &Module, class: Class) -> bool {
    let mut vars = module.vars.iter().zip(module.latched());
    vars.any(|(var, latched)| var.class == class && !latched && !var.is_event())
}

fn expect_kinds(subjects: impl Iterator<Item = Subject>, kinds: &[Kind]) {
    let mut tally = Tally::default();
    for subject in subjects {
        tally.add(kinds.iter().filter(|(_, _, is)| is(&subject)).map(|(name, ..)| name));
    }
    for &(name, percent, _) in kinds {
        tally.expect(name, percent);
    }
}

#[test]
fn pairs_are_of_every_kind() {
    let subjects = seeds().map(|seed| Subject::generated(&any_pair(seed), seed));
    expect_kinds(subjects, &[&VERDICTS[..], &HARD_KINDS, &CONSTRUCTS].concat());
}

#[test]
fn networks_are_of_every_kind() {
    let subjects = seeds().map(|seed| Subject::generated(&network_pair(seed), seed));
    expect_kinds(subjects, &[&VERDICTS[..], &NETWORKS].concat());
}

#[test]
fn shrinking_keeps_the_fault_and_little_else() {
    let is_faulty = |text: String| {
        let module = crate::differential::harness::load(&text, "Impl");
        module.is_ok_and(|module| StateGraph::explore(&module).state_count() > 1)
    };
    let faulty = (0..12).map(any_pair).filter(|pair| is_faulty(pair.to_string()));
    let shrunk: Vec<_> = faulty.map(|pair| shrink(pair, |it| is_faulty(it.to_string()))).collect();
    assert!(shrunk.len() >= 6);
    for pair in shrunk {
        assert!(is_faulty(pair.to_string()), "{pair}");
        assert!(pair.imp.variables().len() <= 2 && pair.spec.variables().is_empty(), "{pair}");
    }
}
