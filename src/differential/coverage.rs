//! Coverage, vacuity and random runs against the reference's explicit states.

use std::collections::BTreeSet;

use crate::coverage::{Lack, Site, sites, survey, unexercised};
use crate::interpret::Walk;
use crate::refinement::{Pair, Relation, is_inert};
use crate::schedule::Monitor;
use refine_lang::model::{AtomId, Class, Module, Phase, Value, VarId};
use refine_lang::source::Span;

use crate::differential::generator::any_pair;
use crate::differential::harness::{Subject, Tally, ensure, for_all_pairs};
use crate::differential::reference::graph::{StateGraph, StateId};
use crate::differential::reference::lts::{Label, START, Silence};
use crate::differential::reference::round::{Round, State};

/// A round, by the state before it and the state after it.
type Step = (Option<StateId>, StateId);

fn steps(graph: &StateGraph) -> impl Iterator<Item = Step> {
    let starts = [None].into_iter().chain((0..graph.states().len()).map(Some));
    starts.flat_map(|old| graph.successors(old).iter().map(move |&new| (old, new)))
}

/// The commands that explain none of the steps.
fn silent_commands(
    graph: &StateGraph,
    steps: impl Iterator<Item = Step>,
) -> BTreeSet<(AtomId, Span)> {
    let (module, states) = (&graph.module, graph.states());
    let mut left = named(module, &sites(module));
    let mut tried = BTreeSet::new();
    for (old, new) in
        steps.filter(|&(old, new)| tried.insert((old.map(|it| graph.memory(it)), new)))
    {
        let round = old.map_or(Round::first(module), |old| Round::after(module, &states[old]));
        let phase = if old.is_some() { Phase::Update } else { Phase::Init };
        left.retain(|&(atom, span)| {
            let position = module[atom].commands(phase).iter().position(|it| it.span == span);
            position.is_none() || !round.explains(&module[atom], position, &states[new])
        });
    }
    left
}

fn named(module: &Module, sites: &[Site]) -> BTreeSet<(AtomId, Span)> {
    let name = |site: &Site| match site {
        Site::Command(it) => (it.atom, it.command(module).span),
        Site::Block(_) => unreachable!("these models have only atoms"),
    };
    sites.iter().map(name).collect()
}

#[test]
fn coverage_agrees_with_the_reference() {
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        let (graph, module) = (&subject.reference.imp, &subject.imp);
        let found = survey(module, &Monitor::default()).unwrap();
        let dead = silent_commands(graph, steps(graph));
        ensure!(named(module, &found.dead) == dead, "{:?} are dead, not {:?}", dead, found.dead);
        let own = module.var_ids().filter(|&var| module[var].class != Class::External);
        let values = own.flat_map(|var| (0..=module[var].sort.max()).map(move |it| (var, it)));
        let is_untaken = |&(var, value): &(VarId, Value)| {
            graph.states().iter().all(|it| it[var.index()] != value)
        };
        let untaken: Vec<(VarId, Value)> = values.filter(is_untaken).collect();
        let listed = found.untaken.iter().flat_map(|it| match &it.lack {
            Lack::Values { gaps, .. } => {
                gaps.iter().cloned().flatten().map(|v| (it.var, v)).collect()
            }
            _ => vec![(it.var, 1)],
        });
        ensure!(
            listed.eq(untaken.iter().copied()),
            "{untaken:?} are untaken, not {:?}",
            found.untaken
        );
        ensure!(
            found.profile.states == graph.state_count().into(),
            "{} states",
            found.profile.states
        );
        let latched = module.latched();
        for size in &found.profile.variables {
            let rest = || {
                module.var_ids().filter(|&it| latched[it.index()] && module[it].decl != size.decl)
            };
            let project = |state: &State| rest().map(|var| state[var.index()]).collect();
            let without: BTreeSet<Vec<Value>> = graph.states().iter().map(project).collect();
            ensure!(size.states_without == Some(without.len().into()), "{size:?}");
        }
        tally.add([("dead", dead.is_empty()), ("untaken", untaken.is_empty())]);
        Ok(())
    });
    for kind in ["dead", "untaken"] {
        tally.expect((kind, true), 10);
        tally.expect((kind, false), 10);
    }
}

/// The rounds that Spec takes in the runs that match a run of Impl.
fn matching_steps(subject: &Subject, silence: Silence) -> BTreeSet<Step> {
    let reference = &subject.reference;
    let (imp, spec) = (reference.imp_lts(silence), &reference.spec);
    let (mut taken, mut seen) = (BTreeSet::new(), BTreeSet::new());
    let mut pending: Vec<(usize, Option<StateId>)> = vec![(START, None)];
    while let Some((node, old)) = pending.pop() {
        let mut next: Vec<_> = imp.targets(node, Label::Silent).map(|node| (node, old)).collect();
        for &new in spec.successors(old) {
            let states = spec.states();
            let label = reference.spec_view.label(old.map(|it| &states[it]), &states[new], silence);
            let nodes = if label == Label::Silent {
                vec![node]
            } else {
                imp.targets(node, label).collect()
            };
            taken.extend((!nodes.is_empty()).then_some((old, new)));
            next.extend(nodes.into_iter().map(|node| (node, Some(new))));
        }
        pending.extend(next.into_iter().filter(|&pair| seen.insert(pair)));
    }
    taken
}

#[test]
fn vacuity_agrees_with_the_reference() {
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        let Subject { imp, spec, reference, .. } = subject;
        let (pair, monitor) = (Pair::new(imp, spec).unwrap(), Monitor::default());
        let (relation, silence) = match subject.seed % 2 {
            0 => (Relation::Trace, Silence::Counts),
            _ => (Relation::Stutter, Silence::Hidden),
        };
        let expected =
            silent_commands(&reference.spec, matching_steps(subject, silence).into_iter());
        let found = named(spec, &unexercised(&pair, relation, &monitor).unwrap());
        ensure!(found == expected, "{relation:?}: {expected:?} are unexercised, not {found:?}");
        let outputs = spec.var_ids().filter(|&var| spec[var].class == Class::Interface);
        let outputs: Vec<VarId> = outputs.filter_map(|var| pair.observables[var.index()]).collect();
        let changes = steps(&reference.imp).any(|(old, new)| {
            let value = |state: StateId, var: VarId| reference.imp.states()[state][var.index()];
            let resting =
                |old: StateId, var: VarId| if imp[var].is_event() { 0 } else { value(old, var) };
            old.is_some_and(|old| outputs.iter().any(|&var| value(new, var) != resting(old, var)))
        });
        let is_inert = is_inert(&pair, Default::default(), &subject.monitor()).unwrap();
        ensure!(is_inert == (!changes && !outputs.is_empty()), "inert: {is_inert}");
        let is_idle = expected != silent_commands(&reference.spec, steps(&reference.spec));
        tally.add([("changes", changes), ("leaves a live command out", is_idle)]);
        Ok(())
    });
    for kind in ["changes", "leaves a live command out"] {
        tally.expect((kind, true), 5);
        tally.expect((kind, false), 5);
    }
}

#[test]
fn random_runs_are_runs() {
    for_all_pairs(any_pair, |subject| {
        let walk = Walk::new(&subject.imp, &[], subject.seed);
        let states: Vec<State> = walk.take(50).map(|round| round.state).collect();
        subject
            .reference
            .imp
            .follow(&states)
            .map(drop)
            .map_err(|at| format!("round {at} of {states:?}"))
    });
}
