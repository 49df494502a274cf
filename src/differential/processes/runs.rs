//! The runs and rounds of a lowered module, as the reference sees them.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use refine_lang::model::{self, CollectionKind, Concrete, Module, Sort};

use super::harness::Case;
use super::reference::graph::{Appearance, Graph};
use super::reference::value::Value;
use super::reference::{Cause, Mishap};
use crate::differential::harness::{Fault, ensure};
use crate::differential::reference::graph::StateId;
use crate::interpret::{Round, State, Walk, breakdown, for_each_round, value_in};

/// Of a random run, and of the listing of all that can follow its states.
const MOST_ROUNDS: [usize; 2] = [24, 400];

fn plain(concrete: &Concrete) -> Value {
    match concrete {
        Concrete::Plain(Sort::Event, 0) | Concrete::Event(None) => Value::Absent,
        Concrete::Plain(Sort::Bool | Sort::Event | Sort::Timer(_), truth) => {
            Value::Truth(*truth != 0)
        }
        Concrete::Plain(Sort::Enum(names), at) => {
            Value::variant(&names[*at as usize].as_str().into(), Vec::new())
        }
        Concrete::Plain(sort, number) => Value::Number(sort.number(*number) as i64),
        Concrete::Event(Some(carried)) => plain(carried),
        Concrete::Variant(name, fields) => {
            let fields = fields.iter().map(|(name, value)| (name.as_str().into(), plain(value)));
            Value::variant(&name.as_str().into(), fields.collect())
        }
        Concrete::Array(_, items) => {
            Value::collection(CollectionKind::List, items.iter().map(plain).collect())
        }
        Concrete::Collection(kind, items) => {
            Value::collection(*kind, items.iter().map(plain).collect())
        }
    }
}

fn units(name: String, concrete: &Concrete) -> Appearance {
    let Concrete::Array(index, items) = concrete else { return vec![(name, plain(concrete))] };
    (0..).zip(items).flat_map(|(at, it)| units(format!("{name}[{}]", index.show(at)), it)).collect()
}

fn appearance(module: &Module, state: &State) -> Appearance {
    let written = module.decls.iter().filter(|it| !it.role.is_scratch());
    let mut shown: Appearance = written
        .flat_map(|it| {
            units(
                it.name.rsplit('/').next().unwrap().to_owned(),
                &value_in(&it.ty, &it.vars, state),
            )
        })
        .collect();
    shown.sort();
    shown
}

pub fn is_broken(module: &Module, state: &State) -> bool {
    module.breakdown_flags().iter().any(|flag| state[flag.index()] != 0)
}

fn cause_of(cause: &model::Cause) -> Cause {
    match cause {
        model::Cause::Misfit(_) => Cause::Misfit,
        model::Cause::NoField(_) => Cause::NoField,
        model::Cause::NoElement => Cause::NoElement,
        model::Cause::EmptyList => Cause::EmptyList,
        model::Cause::NoEvent => Cause::NoEvent,
        model::Cause::DivisionByZero => Cause::DivisionByZero,
        model::Cause::Assertion => Cause::Assertion,
        model::Cause::IssuedTwice => Cause::IssuedTwice,
    }
}

/// A run of a module that is one of the reference.
pub struct Followed {
    /// For each round that does not break down, the states that look like it. They are several
    /// where the instances of a family can change places.
    pub states: Vec<Vec<StateId>>,
    /// If its last round breaks down.
    pub cause: Option<Cause>,
}

pub fn follow(
    case: &Case,
    (module, graph): (&Module, &Graph),
    rounds: &[Round],
) -> Result<Followed, Fault> {
    let (mut states, mut now): (_, Vec<Option<StateId>>) = (Vec::new(), vec![None]);
    let shown = |end: usize| {
        Vec::from_iter(rounds[..end].iter().map(|it| show(&appearance(module, &it.state))))
    };
    for (at, round) in rounds.iter().enumerate() {
        if is_broken(module, &round.state) {
            ensure!(at + 1 == rounds.len(), "a run goes on after a breakdown: {:?}", shown(at));
            let found = breakdown(module, rounds[..at].last().map(|it| &it.state[..]), round);
            let found =
                found.ok_or_else(|| format!("a breakdown has no cause: after {:?}", shown(at)))?;
            // Either of two issues may be the second.
            let place = |it: &Mishap| {
                (it.cause, (it.cause != Cause::IssuedTwice).then(|| case.line_of(it.offset)))
            };
            let claimed =
                place(&Mishap { cause: cause_of(&found.cause), offset: found.span.start as usize });
            let possible: BTreeSet<_> =
                now.iter().flat_map(|&it| &graph.after(it).mishaps).map(place).collect();
            ensure!(
                possible.contains(&claimed)
                    || possible
                        .iter()
                        .any(|it| it.0 == claimed.0 && it.1.is_some_and(|line| case.defines(line))),
                "a breakdown that cannot happen: {claimed:?} of {} is none of {possible:?} after {:?}",
                module.name,
                shown(at)
            );
            return Ok(Followed { states, cause: Some(claimed.0) });
        }
        let wanted = appearance(module, &round.state);
        let next = now.iter().flat_map(|&it| &graph.after(it).states).copied();
        let next: BTreeSet<StateId> = next.filter(|&it| graph.appearance(it) == wanted).collect();
        ensure!(
            !next.is_empty(),
            "a round that cannot happen: the last of {} in {:?}",
            module.name,
            shown(at + 1)
        );
        now = next.iter().copied().map(Some).collect();
        states.push(next.into_iter().collect());
    }
    Ok(Followed { states, cause: None })
}

fn show(state: &Appearance) -> String {
    let present = state.iter().filter(|it| it.1 != Value::Absent);
    present.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
}

/// A random run is one of the reference, and the states on it have the same successors in both, as
/// far as these can be listed. That catches what Impl and Spec would get wrong alike.
pub fn has_the_same_rounds(
    case: &Case,
    (module, graph): (&Module, &Graph),
) -> Result<Option<Cause>, Fault> {
    let mut rounds: Vec<Round> = Walk::new(module, &[], case.seed).take(MOST_ROUNDS[0]).collect();
    rounds.truncate(1 + rounds.iter().take_while(|it| !is_broken(module, &it.state)).count());
    let followed = follow(case, (module, graph), &rounds)?;
    let later =
        rounds.iter().zip(&followed.states).map(|(round, ids)| (Some(&round.state), Some(ids)));
    let (mut left, mut seen) = (MOST_ROUNDS[1], BTreeSet::new());
    for (old, ids) in [(None, None)].into_iter().chain(later.rev()).filter(|it| seen.insert(it.1)) {
        let Some(found) = successors(module, old, &mut left) else { break };
        let ids = ids.map_or(vec![None], |ids| ids.iter().copied().map(Some).collect());
        let options = Vec::from_iter(ids.into_iter().map(|id| expected_successors(graph, id)));
        ensure!(
            options.contains(&found),
            "other successors: after {:?} {} {}",
            old.map(|it| show(&appearance(module, it))),
            module.name,
            found.against(&options[0]),
        );
    }
    Ok(followed.cause)
}

/// What can follow one state.
#[derive(PartialEq, Eq)]
pub struct Successors {
    pub states: BTreeSet<Appearance>,
    may_break_down: bool,
}

impl Successors {
    pub fn against(&self, expected: &Self) -> String {
        format!(
            "lacks {:?} and adds {:?}; breaking down is {}, and should be {}",
            expected.states.difference(&self.states).map(show).collect::<Vec<_>>(),
            self.states.difference(&expected.states).map(show).collect::<Vec<_>>(),
            self.may_break_down,
            expected.may_break_down,
        )
    }
}

/// By the interpreter, unless that takes all the rounds that are `left`.
pub fn successors(module: &Module, old: Option<&State>, left: &mut usize) -> Option<Successors> {
    let mut found = Successors { states: BTreeSet::new(), may_break_down: false };
    let listing = for_each_round(module, old.map(|it| &it[..]), &mut |state| {
        match is_broken(module, state) {
            true => found.may_break_down = true,
            false => drop(found.states.insert(appearance(module, state))),
        }
        *left -= 1;
        if *left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    listing.is_continue().then_some(found)
}

pub fn expected_successors(graph: &Graph, old: Option<StateId>) -> Successors {
    let outcomes = graph.after(old);
    let states = outcomes.states.iter().map(|&it| graph.appearance(it)).collect();
    Successors { states, may_break_down: !outcomes.mishaps.is_empty() }
}
