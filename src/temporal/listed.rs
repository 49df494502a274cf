//! Formulas without games and fixpoints, on the graph of single states.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use refine_lang::model::{Expr, Module};
use refine_lang::property::{Fairness, Formula, Op, Property, Strength, Subject};
use rustc_hash::FxHashMap;

use super::automaton::{Automaton, DONE, Location};
use super::observed::Observed;
use super::outcome::PropertyEvidence;
use super::path::PathId;
use super::valuation::{FairWalk, Valuation};
use crate::classes::sorted;
use crate::error::Abort;
use crate::explicit::{
    Arrow, Colours, Interest, Labelling, Lister, Machine, Numbering, ROOT, StateGraph, StateTable,
    Transition, Unlisted, by_source, fair_components, fair_cycle,
};
use crate::interpret::Partial;
use crate::schedule::{Lease, Monitor, Stop, tuning};
use crate::system::System;
use crate::system::fairness::conditions;

pub fn can_be_listed(property: &Property) -> bool {
    property.logic.is_temporal()
        && property.formula.parts().all(|it| !it.op.is_game() && !it.op.is_fixpoint())
}

/// The states of a module, with the fairness and the conditions of all its properties.
pub struct Listing {
    machine: Machine,
    graph: StateGraph,
    /// The pairs of the graph's colours.
    fairness: Numbering<(Strength, Subject)>,
    /// The states in which each condition is true.
    truths: FxHashMap<Expr, FixedBitSet>,
    /// The states that lead to each state, and where those of each start.
    sources: (Vec<u32>, Vec<u32>),
    _lease: Lease,
}

impl Listing {
    pub fn new(
        module: &Module,
        properties: &[Property],
        monitor: &Monitor,
    ) -> Result<Self, Unlisted> {
        let properties = Vec::from_iter(properties.iter().filter(|it| can_be_listed(it)).cloned());
        let (mut fairness, mut leaves) = (Numbering::default(), Numbering::<Expr>::default());
        for property in &properties {
            property
                .fairness
                .iter()
                .for_each(|it| _ = fairness.number(&(it.strength, it.subject.clone())));
            property.formula.conditions().for_each(|it| _ = leaves.number(it));
        }
        let observed = Observed::for_listing(module, &properties);
        let pair = |(strength, subject): &(Strength, Subject)| {
            conditions(module, subject).as_pair(*strength)
        };
        let probes: Vec<Expr> = fairness.all.iter().flat_map(pair).collect();
        let conditions: Vec<Expr> =
            leaves.all.iter().map(|it| observed.without_events(it)).collect();
        let system = Arc::new(System::new(observed.module, observed.watched, monitor)?);
        let wanted =
            Interest { probes: [&[], &probes], conditions: &conditions, ..Interest::default() };
        let machine = Machine::new(&system, &wanted, monitor)?;
        let by = Labelling {
            labels: &mut StateTable::new(1),
            sees_silence: true,
            pairs: fairness.all.len(),
        };
        let graph = StateGraph::new(&machine, by, tuning::MOST_TRIES, monitor)?;
        let (count, mut lister) = (graph.states.count(), Lister::new(&machine, 0, monitor));
        let (mut truths, mut backward) =
            (vec![FixedBitSet::with_capacity(count); conditions.len()], Vec::new());
        let (mut lease, mut bytes) = (monitor.lease(), count * (24 + conditions.len() / 8));
        for state in 0..count as u32 {
            let each = lister.conditions(graph.states.get(state)).zip(&mut truths);
            each.for_each(|(truth, states)| states.set(state as usize, truth));
            backward.extend(graph.after(state).iter().map(|it| [it.to, state]));
            bytes += 12 * graph.after(state).len();
            lease.hold(bytes as u64)?;
            monitor.spend(
                tuning::LISTING_PER_CHOICE * (conditions.len() + graph.after(state).len()),
            )?;
        }
        drop(lister);
        let sources = by_source(&backward, count);
        let truths = leaves.all.into_iter().zip(truths).collect();
        Ok(Self { machine, graph, fairness, truths, sources, _lease: lease })
    }
}

/// A step between nodes of the product, each of which is a location and the state that it reads. It
/// has the positions of its transition and of its edge.
type ProductStep = Arrow<(u32, u32)>;

/// Steps among which a fair run that is accepted can stay for ever.
struct FairComponent {
    steps: Vec<ProductStep>,
    palette: Arc<[Colours]>,
}

pub struct ListedValuation<'a> {
    listing: &'a Listing,
    monitor: &'a Monitor,
    /// Which of the listing's pairs count.
    pairs: FixedBitSet,
    /// Whether every finite run has a fair continuation.
    never_blocks: bool,
    automaton: Automaton<FixedBitSet>,
    /// By location, the states from which a fair run satisfies it.
    winning: Vec<FixedBitSet>,
    fair: Vec<FairComponent>,
    lease: Lease,
    bytes: u64,
}

impl<'a> ListedValuation<'a> {
    pub fn new(listing: &'a Listing, fairness: &[Fairness], monitor: &'a Monitor) -> Self {
        let counts = |(strength, subject): &(Strength, Subject)| {
            fairness.iter().any(|it| it.strength == *strength && it.subject == *subject)
        };
        let pairs = listing
            .fairness
            .all
            .iter()
            .enumerate()
            .filter(|(_, it)| counts(it))
            .map(|(at, _)| at)
            .collect();
        let never_blocks =
            !fairness.iter().any(|it| matches!(it.subject, Subject::Condition { .. }));
        let mut all = FixedBitSet::with_capacity(listing.graph.states.count());
        all.insert_range(..);
        let (automaton, winning, fair) = (Automaton::new(&all), Vec::new(), Vec::new());
        Self {
            listing,
            monitor,
            pairs,
            never_blocks,
            automaton,
            winning,
            fair,
            lease: monitor.lease(),
            bytes: 0,
        }
    }

    fn count(&self) -> usize {
        self.listing.graph.states.count()
    }

    fn node(&self, location: Location, state: u32) -> u32 {
        (location * self.count()) as u32 + state
    }

    fn parts(&self, node: u32) -> (Location, u32) {
        (node as usize / self.count(), node % self.count() as u32)
    }

    /// The steps from a node, with the colours of their transitions.
    fn steps(&self, from: u32) -> impl Iterator<Item = ProductStep> {
        let (location, state) = self.parts(from);
        let edges = (0..)
            .zip(&self.automaton.edges[location])
            .filter(move |it| it.1.label.states[state as usize]);
        edges.flat_map(move |(edge, it)| {
            (0..).zip(self.listing.graph.after(state)).map(
                move |(at, transition): (u32, &Transition)| ProductStep {
                    from,
                    to: self.node(it.to, transition.to),
                    colours: transition.colours,
                    data: (at, edge),
                },
            )
        })
    }

    /// The colours of fairness, and behind them a pair for each `U` that may be put off.
    fn coloured(
        &mut self,
        component: &[Location],
    ) -> Result<(Vec<ProductStep>, Arc<[Colours]>), Stop> {
        let edges = component.iter().flat_map(|&location| &self.automaton.edges[location]);
        let inner = edges.filter(|edge| component.contains(&edge.to));
        let untils: Vec<PathId> =
            sorted(inner.flat_map(|edge| edge.label.prompt.keys().copied()).collect());
        let (first, mut steps) = (self.listing.fairness.all.len(), Vec::new());
        let palette = &self.listing.graph.palette.all;
        let (mut services, mut lease) = (Numbering::<FixedBitSet>::default(), self.monitor.lease());
        for (&location, state) in
            component.iter().flat_map(|it| (0..self.count()).map(move |state| (it, state)))
        {
            let (before, mut served) = (steps.len(), None);
            for step in self.steps(self.node(location, state as u32)) {
                let edge = &self.automaton.edges[location][step.data.1 as usize];
                if component.contains(&edge.to) {
                    let serves = |&at: &usize| edge.label.serving(Some(untils[at]))[state];
                    served.take_if(|(known, _)| *known != step.data.1);
                    let work_out = || {
                        (step.data.1, services.number(&(0..untils.len()).filter(serves).collect()))
                    };
                    let service = served.get_or_insert_with(work_out).1;
                    let colours = service * palette.len() as u32 + step.colours;
                    steps.push(ProductStep { colours, ..step });
                }
            }
            self.monitor.spend(tuning::LISTING_PER_CHOICE * (1 + steps.len() - before))?;
            lease.hold(tuning::BYTES_PER_FAIR_EDGE * steps.len() as u64)?;
        }
        let colours = |own: &Colours, served: &FixedBitSet| {
            let mut all = Colours::none(first + untils.len());
            all.demands
                .extend(own.demands.intersection(&self.pairs).chain(first..first + untils.len()));
            all.supplies.extend(own.supplies.ones().chain(served.ones().map(|at| first + at)));
            all
        };
        let all = services.all.iter().flat_map(|it| palette.iter().map(|own| colours(own, it)));
        Ok((steps, all.collect()))
    }

    fn solve(&mut self, component: &[Location]) -> Result<(), Stop> {
        if component == [DONE] && self.never_blocks {
            self.winning[DONE].insert_range(..);
            return Ok(());
        }
        let (steps, palette) = self.coloured(component)?;
        let mut lease = self.monitor.lease();
        lease.hold(tuning::BYTES_PER_FAIR_EDGE * steps.len() as u64)?;
        let mut pending = Vec::new();
        for steps in fair_components(steps, &palette, self.monitor)? {
            pending.extend(steps.iter().map(|step| step.from));
            self.bytes += (steps.len() * size_of::<ProductStep>()) as u64;
            self.fair.push(FairComponent { steps, palette: palette.clone() });
        }
        for (&location, state) in
            component.iter().flat_map(|it| (0..self.count() as u32).map(move |at| (it, at)))
        {
            let node = self.node(location, state);
            pending.extend(self.steps(node).any(|step| self.is_winning(step.to)).then_some(node));
        }
        while let Some(node) = pending.pop() {
            let (location, state) = self.parts(node);
            if self.winning[location].put(state as usize) {
                continue;
            }
            let (starts, all) = &self.listing.sources;
            let sources =
                &all[starts[state as usize] as usize..starts[state as usize + 1] as usize];
            self.monitor.spend(tuning::LISTING_PER_CHOICE * (component.len() * sources.len()))?;
            for &from in component {
                for edge in self.automaton.edges[from].iter().filter(|edge| edge.to == location) {
                    let is_new = |it: &&u32| {
                        edge.label.states[**it as usize] && !self.winning[from][**it as usize]
                    };
                    pending.extend(
                        sources.iter().filter(is_new).map(|&source| self.node(from, source)),
                    );
                }
            }
        }
        self.lease.hold(self.bytes + (self.winning.len() * self.count()) as u64)
    }

    fn is_winning(&self, node: u32) -> bool {
        let (location, state) = self.parts(node);
        self.winning[location][state as usize]
    }

    /// A shortest way from one of the nodes to a goal, through winning ones: its start, and its steps.
    fn way(
        &self,
        starts: &[u32],
        is_goal: impl Fn(u32) -> bool,
    ) -> Result<Option<(u32, Vec<ProductStep>)>, Stop> {
        let mut entries: FxHashMap<u32, Option<ProductStep>> =
            starts.iter().map(|&it| (it, None)).collect();
        let mut pending = VecDeque::from_iter(starts.iter().copied());
        while let Some(node) = pending.pop_front() {
            if is_goal(node) {
                let mut steps =
                    Vec::from_iter(std::iter::successors(entries[&node], |it| entries[&it.from]));
                steps.reverse();
                return Ok(Some((steps.first().map_or(node, |it| it.from), steps)));
            }
            for step in self.steps(node).filter(|step| self.is_winning(step.to)) {
                self.monitor.spend(tuning::LISTING_PER_CHOICE)?;
                if let Entry::Vacant(free) = entries.entry(step.to) {
                    pending.push_back(free.insert(Some(step)).map_or(node, |it| it.to));
                }
            }
        }
        Ok(None)
    }

    fn rounds(&self, start: u32, steps: &[ProductStep]) -> Result<Vec<Partial>, Abort> {
        let Listing { machine, graph, fairness, .. } = self.listing;
        let by = Labelling {
            labels: &mut StateTable::new(1),
            sees_silence: true,
            pairs: fairness.all.len(),
        };
        by.labels.insert(&[0]);
        let first = graph.after(ROOT).iter().find(|it| it.to == self.parts(start).1).copied();
        let later =
            steps.iter().map(|step| graph.after(self.parts(step.from).1)[step.data.0 as usize]);
        let mut lister = Lister::new(machine, usize::MAX, self.monitor);
        let rounds = first.into_iter().chain(later).map(|it| graph.round(&mut lister, &by, it));
        Unlisted::unless_too_wide(rounds.collect())?
            .ok_or_else(|| Abort::fault("a run cannot be retraced"))
    }
}

impl Valuation for ListedValuation<'_> {
    type Set = FixedBitSet;

    fn automaton(&mut self) -> &mut Automaton<FixedBitSet> {
        &mut self.automaton
    }

    fn reachable(&self) -> FixedBitSet {
        self.automaton.universe.clone()
    }

    fn initial(&self) -> FixedBitSet {
        let mut states = FixedBitSet::with_capacity(self.count());
        states.extend(self.listing.graph.after(ROOT).iter().map(|it| it.to as usize));
        states
    }

    fn contains(&self, states: &FixedBitSet, round: &Partial) -> Result<bool, Stop> {
        let state = self.listing.graph.states.number_of(&self.listing.machine.packed(round));
        Ok(state.is_some_and(|it| states[it as usize]))
    }

    fn states(&mut self, formula: &Formula) -> Result<FixedBitSet, Abort> {
        self.monitor.spend(tuning::LISTING_PER_CHOICE * (1 + self.count() / 1024))?;
        match &formula.op {
            Op::Holds(condition) if condition.is_true() => Ok(self.reachable()),
            Op::Holds(condition) if condition.is_false() => {
                Ok(FixedBitSet::with_capacity(self.count()))
            }
            Op::Holds(condition) => Ok(self.listing.truths[condition].clone()),
            _ => self.by_operands(formula),
        }
    }

    fn some_path(&mut self, path: PathId) -> Result<(Location, FixedBitSet), Abort> {
        let (start, components) = self.automaton.grow(path)?;
        if self.automaton.edges.len() * self.count() > u32::MAX as usize {
            return Err(Stop::Memory.into());
        }
        self.winning.resize(self.automaton.edges.len(), FixedBitSet::with_capacity(self.count()));
        components.iter().try_for_each(|component| self.solve(component))?;
        Ok((start, self.winning[start].clone()))
    }

    fn walk(&mut self, node: Location, starts: &FixedBitSet) -> Result<FairWalk, Abort> {
        let starts: Vec<u32> = starts.ones().map(|state| self.node(node, state as u32)).collect();
        let is_done = |node: u32| self.steps(node).any(|step| self.parts(step.to).0 == DONE);
        // A run that ends is the plainer evidence.
        if self.never_blocks
            && let Some((start, steps)) = self.way(&starts, is_done)?
        {
            return Ok(FairWalk { rounds: self.rounds(start, &steps)?, repeats_from: None });
        }
        let all = self.fair.iter().flat_map(|component| {
            component.steps.iter().map(move |it| (it.from, (component, *it)))
        });
        let entrances: FxHashMap<u32, (&FairComponent, ProductStep)> = all.rev().collect();
        let way = self.way(&starts, |node| entrances.contains_key(&node))?;
        let (start, mut steps) =
            way.ok_or_else(|| Abort::fault("no fair run starts in a state that has one"))?;
        let ((component, first), repeats_from) =
            (entrances[&steps.last().map_or(start, |it| it.to)], steps.len() + 1);
        steps.extend(fair_cycle(&component.steps, first, &component.palette));
        Ok(FairWalk { rounds: self.rounds(start, &steps)?, repeats_from: Some(repeats_from) })
    }

    fn first_round(&mut self, starts: &FixedBitSet) -> Result<Partial, Abort> {
        Ok(self.rounds(starts.minimum().unwrap_or_default() as u32, &[])?.remove(0))
    }

    fn strategy(
        &mut self,
        _: &Module,
        _: &Formula,
        _: bool,
        _: &FixedBitSet,
    ) -> Result<Option<PropertyEvidence>, Abort> {
        Ok(None)
    }
}
