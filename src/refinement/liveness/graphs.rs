//! Impl as a graph, and Spec as far as it is asked, with the colours of their fair actions.
//!
//! The pairs are those of Impl, those of Spec, and last the *pace*. Each round of Impl demands
//! that, and each of Spec supplies it, since a run of Spec must go on for ever too.

use std::ops::Range;

use refine_lang::limits::{self, Meter};
use refine_lang::lower::{Instance, instances};
use refine_lang::model::{Expr, Module, Strength, VarId};
use rustc_hash::FxHashMap;

use super::colours::Colours;
use super::cycles::Edge;
use crate::classes::sorted;
use crate::engine::{Product, Subsets};
use crate::error::{Abort, Error};
use crate::explicit::{Halt, Lister, Machine, Numbering, StateTable};
use crate::interpret::Partial;
use crate::refinement::{Joint, Pair};
use crate::schedule::{Lease, Monitor, tuning};

/// A fair action with values for its parameters.
pub struct Promise {
    /// A position in `Network::actions`.
    pub action: usize,
    pub instance: Instance,
    pub strength: Strength,
}

impl Promise {
    fn all_of(module: &Module) -> Result<Vec<Self>, Error> {
        let (network, mut count, mut all) =
            (&module.network, Meter::new(limits::FAIR_ACTIONS), Vec::new());
        for (action, &(process, own)) in network.actions.iter().enumerate() {
            if let Some(strength) = network.processes[process].actions[own].fairness {
                let each = instances(module, action, &mut count)?.into_iter();
                all.extend(each.map(|instance| Self { action, instance, strength }));
            }
        }
        Ok(all)
    }

    /// When a round demands it, and when one supplies it.
    pub fn conditions(&self) -> [Expr; 2] {
        let Instance { enabled, taken, .. } = &self.instance;
        match self.strength {
            Strength::Strong => [enabled.clone(), taken.clone()],
            Strength::Weak => [Expr::truth(true), enabled.negated().or(taken)],
        }
    }
}

pub struct Question {
    /// Those of Impl and of Spec, each over the scalars of its own module.
    pub promises: [Vec<Promise>; 2],
    machines: [Machine; 2],
    stutters: bool,
}

impl Question {
    pub fn new(pair: &Pair, stutters: bool, monitor: &Monitor) -> Result<Self, Abort> {
        let promises = [Promise::all_of(pair.imp)?, Promise::all_of(pair.spec)?];
        let Joint { module, of_spec, observed, .. } = Joint::new(pair);
        let to_joint = &|var: VarId| of_spec[var.index()];
        let own: Vec<Expr> = promises[0].iter().flat_map(Promise::conditions).collect();
        let theirs: Vec<Expr> = promises[1]
            .iter()
            .flat_map(Promise::conditions)
            .map(|it| it.map_vars(to_joint))
            .collect();
        let spec_atoms = pair.spec.atoms.iter().map(|atom| atom.map_vars(to_joint)).collect();
        let product =
            Product::whole(module, spec_atoms, observed, stutters, [&own, &theirs], monitor)?;
        Ok(Self { machines: product.machines([&own, &theirs], monitor)?, promises, stutters })
    }

    pub fn pairs_of_impl(&self) -> Range<usize> {
        0..self.promises[0].len()
    }

    /// With the pace.
    pub fn pairs_of_spec(&self) -> Range<usize> {
        self.promises[0].len()..self.pace() + 1
    }

    pub fn pace(&self) -> usize {
        self.promises[0].len() + self.promises[1].len()
    }

    pub fn no_colours(&self) -> Colours {
        Colours::none(self.pace() + 1)
    }
}

/// A round of Impl between two of its states, with its label unless it goes unseen.
pub type Move = Edge<Option<u32>>;

/// The state of Impl that stands before round 0.
pub const ROOT: u32 = u32::MAX;

pub struct Graphs<'a> {
    pub question: &'a Question,
    pub monitor: &'a Monitor,
    pub spec: Subsets<'a>,
    /// The colours of Impl's moves, without the pace.
    pub palette: Numbering<Colours>,
    lister: Lister<'a>,
    states: StateTable,
    /// Those from the root, and then from each state.
    moves: Vec<Vec<Move>>,
    lease: Lease,
    bytes: u64,
}

impl<'a> Graphs<'a> {
    pub fn new(question: &'a Question, monitor: &'a Monitor) -> Result<Self, Halt> {
        let ([imp, spec], stutters) = (&question.machines, question.stutters);
        let mut spec = Subsets::new(spec, stutters, tuning::MOST_TRIES_ALONE, monitor);
        let mut lister = Lister::new(imp, tuning::MOST_TRIES_ALONE, monitor);
        let (mut states, mut palette, mut moves) =
            (StateTable::new(imp.state_words()), Numbering::default(), Vec::new());
        let (mut lease, mut bytes, mut numbers) =
            (monitor.lease(), 0, FxHashMap::<Vec<bool>, u32>::default());
        while moves.len() <= states.count() {
            let from = (moves.len() as u32).wrapping_sub(1);
            let old = (from != ROOT).then(|| states.get(from).to_vec());
            let (silence, mut found) =
                (old.as_ref().filter(|_| stutters).map(|it| imp.silence_after(it)), Vec::new());
            lister.list(old.as_deref(), &[], &mut |round| {
                let label = (silence.as_deref() != Some(round.label))
                    .then(|| spec.labels.insert(round.label).0);
                let colours = numbers.get(round.probes).copied().unwrap_or_else(|| {
                    let number =
                        palette.number(&Colours::of_truths(question.pace() + 1, 0, round.probes));
                    *numbers.entry(round.probes.to_vec()).or_insert(number)
                });
                found.push((label, states.insert(round.state).0, colours));
            })?;
            bytes += (24 + found.len() * size_of::<Move>()) as u64;
            lease.hold(bytes + states.bytes())?;
            moves.push(
                sorted(found)
                    .into_iter()
                    .map(|(data, to, colours)| Move { from, to, colours, data })
                    .collect(),
            );
        }
        Ok(Self {
            question,
            monitor,
            spec,
            palette,
            lister,
            bytes: bytes + states.bytes(),
            states,
            moves,
            lease,
        })
    }

    pub fn moves(&self, from: u32) -> &[Move] {
        &self.moves[from.wrapping_add(1) as usize]
    }

    /// Those of a round of Spec, by the number of its truths.
    pub fn colours_of_spec(&self, truths: u32) -> Colours {
        let (first, pace) = (self.question.pairs_of_spec().start, self.question.pace());
        let mut colours = Colours::of_truths(pace + 1, first, &self.spec.truths[truths]);
        colours.supplies.insert(pace);
        colours
    }

    /// Says that a search holds so much besides the graphs, and has done some work.
    pub fn account(&mut self, bytes: usize, edges: usize) -> Result<(), Halt> {
        self.lease.hold(self.bytes + self.spec.bytes() + bytes as u64)?;
        Ok(self.monitor.spend(tuning::FAIRNESS_PER_EDGE * edges)?)
    }

    /// The values in a round that makes this move.
    pub fn round(&mut self, step: Move) -> Result<Partial, Halt> {
        let (imp, old) =
            (&self.question.machines[0], (step.from != ROOT).then(|| self.states.get(step.from)));
        let label = step.data.map_or_else(
            || imp.silence_after(old.unwrap_or_default()),
            |it| self.spec.labels.get(it).to_vec(),
        );
        self.lister.find(old, |round| {
            let colours = || Colours::of_truths(self.question.pace() + 1, 0, round.probes);
            round.state == self.states.get(step.to)
                && round.label == label
                && colours() == self.palette[step.colours]
        })
    }
}
