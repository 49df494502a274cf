//! Pairs of several components in a hierarchy, for the compositional rules and reductions.

use fastrand::Rng;
use refine_lang::model::{AtomKind, BinaryOp, Sort, Time};

use super::Dice;
use super::atoms::{Manner, atoms, plain_atom, variables};
use super::syntax::{Atom, Command, Component, Expr, Init, Pair, System, Variable};
use super::terms::tiny_type;

/// A ring of two to four components, against an abstraction of each.
pub fn network(rng: &mut Rng) -> Pair {
    let count = rng.one_of(&[2, 2, 3, 3, 4]);
    let outputs = variables(rng, "c", count, tiny_type);
    let inputs = variables(rng, "i", 1, tiny_type);
    let mut imp: Vec<Component> = (0..count).map(|at| cell(rng, at, &outputs, &inputs)).collect();
    let mut spec: Vec<Component> = imp.iter().map(|cell| abstracted(rng, cell)).collect();
    if rng.percent(20) {
        hold_each_other_still(&mut imp, &mut spec, &outputs);
    }
    for at in 0..count {
        match rng.below(10) {
            0..=2 => imp[at].slow_down(rng, &format!("lag{at}")),
            3 => spec[at].slow_down(rng, &format!("lag{at}")),
            _ => {}
        }
    }
    if rng.percent(25) {
        add_opposed_awaits(rng, &mut imp, &mut spec);
    }
    for _ in 0..rng.one_of(&[0, 1, 2, 3]) {
        let at = rng.below(count);
        if rng.bool() { &mut imp[at] } else { &mut spec[at] }.mutate(rng);
    }
    // Impl must declare every input of Spec, whatever the edits have removed.
    for (imp, spec) in imp.iter_mut().zip(&spec) {
        imp.inputs.extend(spec.variables().into_iter().filter(|it| inputs.contains(it)));
    }
    let hidden: Vec<Variable> = outputs[1..].iter().filter(|_| rng.percent(30)).cloned().collect();
    for variable in &hidden {
        if rng.percent(60) {
            spec.iter_mut().for_each(|cell| cell.forget(variable));
        }
    }
    spec.retain(|cell| !cell.atoms.is_empty());
    Pair { imp: hierarchy(rng, imp, hidden.clone()), spec: hierarchy(rng, spec, hidden) }
}

/// The component that controls `outputs[at]`. It reads its neighbour, and awaits only earlier ones.
fn cell(rng: &mut Rng, at: usize, outputs: &[Variable], inputs: &[Variable]) -> Component {
    let mut readable = vec![outputs[(at + 1) % outputs.len()].clone()];
    readable.extend(outputs.iter().chain(inputs).filter(|_| rng.percent(25)).cloned());
    let earlier = outputs[..at].iter().chain(inputs).map(Variable::whole);
    let awaitable: Vec<_> =
        earlier.filter(|place| rng.percent(if place.is_event() { 70 } else { 35 })).collect();
    let count = usize::from(rng.percent(40));
    let private = variables(rng, &format!("h{at}"), count, tiny_type);
    let manner = match rng.below(10) {
        0 => Manner::Wild,
        1 | 2 => Manner::Busy,
        _ => Manner::Patient,
    };
    let controlled = [&outputs[at..=at], &private].concat();
    Component {
        atoms: atoms(rng, manner, &controlled, &readable, &awaitable),
        private,
        inputs: vec![],
    }
}

fn abstracted(rng: &mut Rng, cell: &Component) -> Component {
    let mut spec = cell.clone();
    let controlled = cell.controlled();
    for variable in cell.variables() {
        let is_input = !controlled.contains(&variable);
        if (cell.private.contains(&variable) && rng.percent(60)) || (is_input && rng.percent(15)) {
            spec.forget(&variable);
        }
    }
    if rng.percent(35) {
        spec.loosen(rng);
    }
    spec
}

/// Each cell moves only after its neighbour has, and Spec says that none ever does: true of the
/// ring, and of no cell alone.
fn hold_each_other_still(imp: &mut [Component], spec: &mut [Component], outputs: &[Variable]) {
    if outputs.iter().any(|output| output.whole().is_event()) {
        return;
    }
    for (at, output) in outputs.iter().enumerate() {
        let neighbour = &outputs[(at + 1) % outputs.len()];
        let drives = |atom: &&mut Atom| atom.controls.contains(&output.whole());
        for atom in imp[at].atoms.iter_mut().filter(drives) {
            atom.separate_init();
            for command in &mut atom.update {
                command.require(neighbour.with(BinaryOp::Ne, 0));
            }
        }
        spec[at] = Component::of(vec![plain_atom(AtomKind::Lazy, vec![output.whole()], vec![])]);
    }
}

/// In Impl `p` follows `q` within the round, and in Spec `q` follows `p`.
fn add_opposed_awaits(rng: &mut Rng, imp: &mut [Component], spec: &mut [Component]) {
    let [p, q] = ["p", "q"].map(|name| Variable::new(name, Sort::Bool));
    let within_round = |variable: &Variable, value: Option<Expr>| {
        let mut assign = variable.whole().to_any();
        assign.value = value;
        Atom {
            kind: AtomKind::Plain,
            controls: vec![variable.whole()],
            listed: Vec::new(),
            init: Init::Shared,
            update: vec![Command::always(vec![assign])],
        }
    };
    for (side, leader, follower) in [(imp, (1, &q), (0, &p)), (spec, (0, &p), (1, &q))] {
        let lead = rng.one_of(&[None, None, Some(Expr::truth(false))]);
        let copy = Expr::Get(leader.1.whole(), Time::New);
        let follow = if rng.percent(25) { copy.negated() } else { copy };
        side[leader.0].atoms.push(within_round(leader.1, lead));
        side[follower.0].atoms.push(within_round(follower.1, Some(follow)));
    }
}

/// Groups the cells at random, and hides each of `to_hide` in the first group with all its users.
fn hierarchy(rng: &mut Rng, cells: Vec<Component>, mut to_hide: Vec<Variable>) -> System {
    let mut rest: Vec<System> = cells.into_iter().map(System::Leaf).collect();
    loop {
        let count = rng.one_of(&[2, 2, 3]).min(rest.len());
        let parts: Vec<System> = (0..count).map(|_| rest.remove(rng.below(rest.len()))).collect();
        let used_outside: Vec<Variable> = rest.iter().flat_map(System::variables).collect();
        let hidden = to_hide.extract_if(.., |variable| !used_outside.contains(variable)).collect();
        let group = System::Group { parts, hidden };
        if rest.is_empty() {
            return group;
        }
        rest.push(group);
    }
}
