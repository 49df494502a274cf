//! Recipes for pairs of single modules. Each aims at one kind of pair that is hard to decide.

use fastrand::Rng;
use refine_lang::model::BinaryOp::{Add, And, Eq, Lt};
use refine_lang::model::{AtomKind, Sort, Time};

use super::Dice;
use super::atoms::{self, Manner, any_component, component, plain_atom, variables, wholes};
use super::syntax::{Command, Component, Expr, Pair, Variable};
use super::terms::{Scope, any_type, tiny_type};

/// Spec is Impl with fewer variables and more freedom; then one of them may be damaged.
pub fn abstraction(rng: &mut Rng) -> Pair {
    let imp = any_component(rng);
    let mut spec = imp.clone();
    for variable in imp.variables().iter().filter(|variable| variable.name != "o0") {
        let is_output = !imp.private.contains(variable) && !imp.inputs.contains(variable);
        match rng.below(8) {
            0 | 1 => spec.forget(variable),
            2 | 3 if is_output => spec.release(variable),
            4 if is_output => spec.private.push(variable.clone()),
            _ => {}
        }
    }
    if rng.percent(50) {
        spec.loosen(rng);
    }
    damaged(rng, 70, imp, spec)
}

/// Two models that share nothing but their observables.
pub fn strangers(rng: &mut Rng) -> Pair {
    let inputs = variables(rng, "i", 1, tiny_type);
    let outputs = variables(rng, "o", 1, tiny_type);
    let mut side = |manners: &[Manner]| {
        let (count, manner) = (rng.one_of(&[1, 1, 2]), rng.one_of(manners));
        let private = variables(rng, "h", count, any_type);
        let controlled = [outputs.clone(), private.clone()].concat();
        let atoms = atoms::atoms(rng, manner, &controlled, &inputs, &wholes(&inputs));
        Component { atoms, private, inputs: inputs.clone() }
    };
    Pair::of(side(&[Manner::Patient, Manner::Busy]), side(&[Manner::Patient, Manner::Wild]))
}

/// One side takes silent steps that the other does not, so the pair may hold only up to stuttering.
pub fn different_speeds(rng: &mut Rng) -> Pair {
    let manner = rng.one_of(&[Manner::Patient, Manner::Busy]);
    let mut imp = component(rng, manner, tiny_type);
    let mut spec = imp.clone();
    if manner == Manner::Busy && rng.percent(70) {
        add_pauses(&mut imp);
    } else if manner == Manner::Busy {
        imp.slow_down(rng, "lag");
    } else {
        spec.slow_down(rng, "lag");
        spec.slow_down(rng, "pause");
    }
    damaged(rng, 25, imp, spec)
}

/// Lets all the atoms skip a round together while the inputs rest.
fn add_pauses(component: &mut Component) {
    let paused = Variable::new("paused", Sort::Bool);
    for command in component.atoms.iter_mut().flat_map(|atom| &mut atom.update) {
        command.require(Expr::Get(paused.whole(), Time::New).negated());
    }
    let run = Command::always(vec![paused.becomes(Expr::truth(false))]);
    let pause = Command::when(at_rest(&component.inputs), vec![paused.becomes(Expr::truth(true))]);
    component.atoms.push(plain_atom(AtomKind::Plain, vec![paused.whole()], vec![run, pause]));
    component.private.push(paused);
}

/// None of these scalars changes or occurs in this round.
fn at_rest(variables: &[Variable]) -> Expr {
    variables.iter().fold(Expr::truth(true), |others, variable| {
        let new = Expr::Get(variable.whole(), Time::New);
        let is_event = variable.whole().is_event();
        others.join(And, if is_event { new.negated() } else { new.join(Eq, variable.old()) })
    })
}

/// Spec makes in advance a choice that Impl makes late: the same traces, and no simulation.
pub fn early_choice(rng: &mut Rng) -> Pair {
    let imp = with_fork(rng);
    let spec = decided_early(imp.clone(), "pick");
    damaged(rng, 25, imp, spec)
}

/// Both choose in advance and in private. A witness made from Spec alone cannot know what Impl
/// chose, and a simulation can.
pub fn secret_choice(rng: &mut Rng) -> Pair {
    let base = with_fork(rng);
    let name = rng.one_of(&["plan", "plan", "pick"]);
    damaged(rng, 25, decided_early(base.clone(), name), decided_early(base, "pick"))
}

/// A component whose last atom chooses between two visibly different commands.
fn with_fork(rng: &mut Rng) -> Component {
    let mut base = component(rng, Manner::Patient, tiny_type);
    let shows = Variable::new("shows", Sort::Range { max: rng.one_of(&[2, 2, 3]) });
    let guard = Scope::new(&base.variables(), &wholes(&base.inputs)).guard(rng);
    let branch =
        |step: u64| Command::when(guard.clone(), vec![shows.becomes(shows.with(Add, step))]);
    let kind = rng.one_of(&[AtomKind::Lazy, AtomKind::Lazy, AtomKind::Plain]);
    base.atoms.push(plain_atom(kind, vec![shows.whole()], vec![branch(1), branch(2)]));
    base
}

fn decided_early(mut forked: Component, name: &str) -> Component {
    let pick = Variable::new(name, Sort::Bool);
    let fork = forked.atoms.last_mut().expect("the fork is an atom");
    fork.adopt(pick.whole().to_any());
    for (branch, condition) in fork.update.iter_mut().zip([pick.old(), pick.old().negated()]) {
        branch.require(condition);
        branch.assigns.push(pick.whole().to_any());
    }
    forked.private.push(pick);
    forked
}

/// Impl is Spec until a private counter has run out.
pub fn late_failure(rng: &mut Rng) -> Pair {
    let manner = rng.one_of(&[Manner::Patient, Manner::Busy, Manner::Wild]);
    let spec = component(rng, manner, tiny_type);
    let mut imp = spec.clone();
    let limit = rng.u64(5..=12);
    let age = Variable::new("age", Sort::Range { max: limit });
    let mut tick = Command::when(age.with(Lt, limit), vec![age.becomes(age.with(Add, 1))]);
    tick.require(Scope::new(&imp.inputs, &[]).guard(rng));
    for atom in &mut imp.atoms {
        atom.separate_init();
        let rogue = atom.controls.iter().map(|place| place.to_any()).collect();
        atom.update.push(Command::when(age.with(Eq, limit), rogue));
    }
    let kind = rng.one_of(&[AtomKind::Lazy, AtomKind::Plain]);
    imp.atoms.push(plain_atom(kind, vec![age.whole()], vec![tick]));
    imp.private.push(age);
    Pair::of(imp, spec)
}

/// Impl goes wrong, if at all, only when two of its atoms move in one round.
pub fn race(rng: &mut Rng) -> Pair {
    if rng.bool() { visible_race(rng) } else { hidden_race(rng) }
}

/// Spec is one atom with the commands of all the atoms of Impl, so it interleaves them.
fn visible_race(rng: &mut Rng) -> Pair {
    let count = rng.one_of(&[2, 3]);
    let outputs = variables(rng, "o", count, tiny_type);
    let scope = Scope::new(&outputs, &[]);
    let worker =
        |output: &Variable| atoms::atom(rng, Manner::Patient, vec![output.whole()], &scope);
    let imp = Component::of(outputs.iter().map(worker).collect());
    let commands = imp.atoms.iter().flat_map(|atom| atom.update.clone()).collect();
    Pair::of(imp, Component::of(vec![plain_atom(AtomKind::Lazy, wholes(&outputs), commands)]))
}

/// Two workers each test the other's private flag, and an alarm that Spec forbids tells if both
/// got in.
fn hidden_race(rng: &mut Rng) -> Pair {
    let spec_base = component(rng, Manner::Patient, tiny_type);
    let [left, right, alarm] =
        ["left", "right", "alarm"].map(|name| Variable::new(name, Sort::Bool));
    let scope = Scope::new(&spec_base.variables(), &[]);
    let (mut imp, mut spec) = (spec_base.clone(), spec_base);
    for (own, other) in [(&left, &right), (&right, &left)] {
        let mut enter = Command::when(other.old().negated(), vec![own.becomes(Expr::truth(true))]);
        enter.require(scope.guard(rng));
        let leave = Command::when(own.old(), vec![own.becomes(Expr::truth(false))]);
        imp.atoms.push(plain_atom(AtomKind::Lazy, vec![own.whole()], vec![enter, leave]));
    }
    let ring =
        Command::when(left.old().join(And, right.old()), vec![alarm.becomes(Expr::truth(true))]);
    imp.atoms.push(plain_atom(AtomKind::Lazy, vec![alarm.whole()], vec![ring]));
    spec.atoms.push(plain_atom(AtomKind::Lazy, vec![alarm.whole()], Vec::new()));
    imp.private.extend([left, right]);
    Pair::of(imp, spec)
}

/// Plain atoms that move only when an event occurs, so the module can idle though it is not lazy.
pub fn clocked(rng: &mut Rng) -> Pair {
    let mut base = component(rng, Manner::Busy, tiny_type);
    let tick = Variable::new("tick", Sort::Event);
    for command in base.atoms.iter_mut().flat_map(|atom| &mut atom.update) {
        command.require(Expr::Get(tick.whole(), Time::New));
    }
    if rng.percent(40) {
        base.inputs.push(tick);
    } else {
        let issue = Command::always(vec![tick.whole().to_any()]);
        base.atoms.push(plain_atom(AtomKind::Lazy, vec![tick.whole()], vec![issue]));
        base.private.extend(rng.bool().then_some(tick));
    }
    damaged(rng, 70, base.clone(), base)
}

/// Impl walks a graph. One edge needs a private permit in Spec, and others may take the permit
/// away, so Impl can come back to a state when Spec has fewer options than before.
pub fn lost_option(rng: &mut Rng) -> Pair {
    let last = rng.u64(2..=4);
    let at = Variable::new("at", Sort::Range { max: last });
    let permit = Variable::new("permit", Sort::Bool);
    let mut edges: Vec<(u64, u64)> =
        (0..=last).map(|from| (from, (from + 1) % (last + 1))).collect();
    edges.extend((0..2).map(|_| (rng.u64(0..=last), rng.u64(0..=last))));
    let walk = |&(from, to): &(u64, u64)| {
        Command::when(at.with(Eq, from), vec![at.becomes(at.literal(to))])
    };
    let kind = rng.one_of(&[AtomKind::Lazy, AtomKind::Plain]);
    let imp = plain_atom(kind, vec![at.whole()], edges.iter().map(walk).collect());
    let mut spec = imp.clone();
    spec.adopt(permit.whole().to_any());
    spec.update[0].require(permit.old());
    for command in &mut spec.update {
        let (renew, revoke) = (permit.whole().to_any(), permit.becomes(Expr::truth(false)));
        command.assigns.extend(rng.one_of(&[None, Some(renew), Some(revoke)]));
    }
    Pair::of(
        Component::of(vec![imp]),
        Component { private: vec![permit], ..Component::of(vec![spec]) },
    )
}

/// In a silent round Impl opens a private gate, which Spec may be unable to open. Neither can idle.
/// A witness that copies the gate must not get away with it.
pub fn silent_jump(rng: &mut Rng) -> Pair {
    let mut spec = component(rng, Manner::Patient, tiny_type);
    let [gate, beat, alarm] = ["gate", "beat", "alarm"].map(|name| Variable::new(name, Sort::Bool));
    let mut open = Command::when(gate.old().negated(), vec![gate.becomes(Expr::truth(true))]);
    let mut observables = spec.variables();
    observables.retain(|variable| !spec.private.contains(variable));
    open.require(at_rest(&observables));
    let ring = Command::when(gate.old(), vec![alarm.becomes(Expr::truth(true))]);
    let toggle = Command::always(vec![beat.becomes(beat.old().negated())]);
    spec.atoms.push(plain_atom(AtomKind::Lazy, vec![alarm.whole()], vec![ring]));
    spec.atoms.push(plain_atom(AtomKind::Plain, vec![beat.whole()], vec![toggle]));
    spec.private.extend([gate.clone(), beat]);
    let mut imp = spec.clone();
    imp.atoms.push(plain_atom(AtomKind::Lazy, vec![gate.whole()], vec![open.clone()]));
    let allowed = rng.percent(30).then_some(open);
    spec.atoms.push(plain_atom(AtomKind::Lazy, vec![gate.whole()], Vec::from_iter(allowed)));
    Pair::of(imp, spec)
}

fn damaged(rng: &mut Rng, chance: u32, mut imp: Component, mut spec: Component) -> Pair {
    if rng.percent(chance) {
        for _ in 0..rng.one_of(&[1, 2, 3]) {
            if rng.bool() { &mut imp } else { &mut spec }.mutate(rng);
        }
    }
    Pair::of(imp, spec)
}
