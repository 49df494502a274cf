//! Following runs on the interpreter, with the states of Spec listed one by one.

use std::collections::BTreeSet;

use refine_lang::model::{AtomId, Module, Value, VarId};

use super::{Followed, MOST_SAMPLES};
use crate::classes::{blocks, sorted};
use crate::interpret::{Effect, State, Turn, is_quiet};
use crate::refinement::{Pair, Relation, Semantics};
use crate::schedule::{Lease, Monitor, Stop, tuning};

/// The values of a block's private variables, in their order.
type Valuation = Vec<Value>;
type Valuations = BTreeSet<Valuation>;

/// Atoms whose choices are independent of all others', given the observables.
struct Block {
    atoms: Vec<AtomId>,
    /// Sorted.
    private: Vec<VarId>,
}

pub struct Explicit<'a> {
    pair: &'a Pair<'a>,
    stutters: bool,
    blocks: Vec<Block>,
    is_latched: Vec<bool>,
    is_awaited: Vec<bool>,
    monitor: &'a Monitor,
    lease: Lease,
}

/// A round of Spec, of which the observables are given. The rest is scratch.
struct SpecRound {
    old: Option<State>,
    new: State,
}

impl<'a> Explicit<'a> {
    pub fn new(pair: &'a Pair, semantics: Semantics, monitor: &'a Monitor) -> Self {
        let spec = pair.spec;
        let is_private = |var: VarId| !spec[var].is_observable();
        // A block can take a silent round by itself only if the others can idle meanwhile.
        let groups = match semantics.excuses_silence {
            true => vec![spec.atom_ids().collect()],
            false => blocks(&spec.atoms, is_private),
        };
        let block = |atoms: Vec<AtomId>| {
            let controlled = atoms.iter().flat_map(|&id| &spec[id].controls).copied();
            Block { private: sorted(controlled.filter(|&var| is_private(var)).collect()), atoms }
        };
        let mut is_awaited = vec![false; spec.vars.len()];
        spec.atoms
            .iter()
            .flat_map(|atom| &atom.awaits)
            .for_each(|var| is_awaited[var.index()] = true);
        Self {
            pair,
            stutters: semantics.relation() == Relation::Stutter,
            blocks: groups.into_iter().map(block).collect(),
            is_latched: spec.latched(),
            is_awaited,
            monitor,
            lease: monitor.lease(),
        }
    }

    pub fn follow(
        &mut self,
        run: impl IntoIterator<Item = impl AsRef<[Value]>>,
    ) -> Result<Followed, Stop> {
        let (pair, mut old) = (self.pair, None::<State>);
        let start = |block: &Block| Valuations::from([vec![0; block.private.len()]]);
        let mut sets: Vec<Valuations> = self.blocks.iter().map(start).collect();
        for (number, state) in run.into_iter().enumerate() {
            let new = pair.observed_in(state.as_ref());
            if let Some(old) = old.as_ref().filter(|_| self.stutters) {
                if pair.is_silent(old, &new) {
                    continue;
                }
                self.drift(&mut sets, old)?;
            }
            let mut round = SpecRound { old, new };
            let after =
                (0..sets.len()).map(|block| self.successors(block, &sets[block], &mut round));
            let after = after.collect::<Result<Vec<_>, _>>()?;
            if after.iter().any(Valuations::is_empty) {
                return Ok(self.impasse(number, &sets, round.old));
            }
            (sets, old) = (after, Some(round.new));
        }
        Ok(Followed::ToTheEnd)
    }

    /// Closes the sets under silent rounds.
    fn drift(&mut self, sets: &mut [Valuations], old: &State) -> Result<(), Stop> {
        let spec = self.pair.spec;
        let quiet =
            spec.var_ids().map(|var| if spec[var].is_event() { 0 } else { old[var.index()] });
        let mut round = SpecRound { old: Some(old.clone()), new: quiet.collect() };
        for (block, set) in sets.iter_mut().enumerate() {
            let mut frontier =
                if self.blocks[block].private.is_empty() { Valuations::new() } else { set.clone() };
            while !frontier.is_empty() {
                frontier = self.successors(block, &frontier, &mut round)?;
                frontier.retain(|valuation| set.insert(valuation.clone()));
                self.lease.hold(bytes(set))?;
            }
        }
        Ok(())
    }

    fn successors(
        &mut self,
        block: usize,
        from: &Valuations,
        round: &mut SpecRound,
    ) -> Result<Valuations, Stop> {
        let (block, spec, mut all) = (&self.blocks[block], self.pair.spec, Valuations::new());
        for valuation in from {
            round.old.iter_mut().for_each(|old| block.write(valuation, old));
            let mut so_far = Valuations::from([vec![0; block.private.len()]]);
            for &id in &block.atoms {
                let mut extended = Valuations::new();
                for partial in so_far {
                    block.write(&partial, &mut round.new);
                    let turn = Turn {
                        module: spec,
                        atom: &spec[id],
                        old: round.old.as_deref(),
                        new: &round.new,
                    };
                    let work =
                        turn.commands().len() + turn.atom.controls.len() + block.private.len() / 8;
                    for choice in turn.choices() {
                        let matters = |var: VarId| {
                            self.is_latched[var.index()] || self.is_awaited[var.index()]
                        };
                        for valuation in
                            block.outcomes(turn, &turn.effects(choice), &partial, &matters)
                        {
                            extended.insert(valuation);
                            self.monitor.spend(tuning::INTERPRETING_PER_COMMAND * work)?;
                            self.lease.hold(bytes(&extended) + bytes(&all) + bytes(from))?;
                        }
                    }
                    self.monitor.spend(tuning::INTERPRETING_PER_COMMAND * work)?;
                }
                so_far = extended;
            }
            let remembered = |(value, var): (Value, &VarId)| {
                if self.is_latched[var.index()] { value } else { 0 }
            };
            all.extend(
                so_far
                    .into_iter()
                    .map(|it| it.into_iter().zip(&block.private).map(remembered).collect()),
            );
        }
        Ok(all)
    }

    fn impasse(&self, round: usize, sets: &[Valuations], old: Option<State>) -> Followed {
        let (mut states, mut all_states): (Vec<State>, bool) = (old.into_iter().collect(), true);
        for (block, set) in self.blocks.iter().zip(sets).filter(|(it, _)| !it.private.is_empty()) {
            let with = |(valuation, state): (&Valuation, &State)| {
                let mut state = state.clone();
                block.write(valuation, &mut state);
                state
            };
            all_states &= states.len().saturating_mul(set.len()) <= MOST_SAMPLES;
            let pairs =
                states.iter().flat_map(|state| set.iter().map(move |valuation| (valuation, state)));
            states = pairs.take(MOST_SAMPLES).map(with).collect();
        }
        Followed::Until { round, states, all_states }
    }
}

impl Block {
    fn write(&self, valuation: &Valuation, state: &mut State) {
        self.private.iter().zip(valuation).for_each(|(var, &value)| state[var.index()] = value);
    }

    /// The ways to extend a valuation by the effects of a choice; none if those contradict the
    /// observables. A variable that may take any value is given only one unless it `matters`.
    fn outcomes(
        &self,
        turn: Turn<'_>,
        effects: &[Effect],
        partial: &Valuation,
        matters: &dyn Fn(VarId) -> bool,
    ) -> impl Iterator<Item = Valuation> + use<> {
        let (mut first, mut free) = (partial.clone(), Vec::new());
        for (&effect, &var) in effects.iter().zip(&turn.atom.controls) {
            match (self.private.binary_search(&var), effect) {
                (Ok(place), Effect::Is(value)) => first[place] = value,
                (Ok(place), Effect::Any) if matters(var) => {
                    free.push((place, turn.module[var].sort.max()))
                }
                (Err(_), _) if !effect.allows(turn.new[var.index()]) => {
                    return counted_from(None, free);
                }
                _ => {}
            }
        }
        counted_from(Some(first), free)
    }
}

/// Counts through all values of the `free` places, each given with its largest value.
fn counted_from(
    first: Option<Valuation>,
    free: Vec<(usize, Value)>,
) -> impl Iterator<Item = Valuation> {
    std::iter::successors(first, move |last| {
        let carry = free.iter().position(|&(place, max)| last[place] < max)?;
        let mut next = last.clone();
        free[..carry].iter().for_each(|&(place, _)| next[place] = 0);
        next[free[carry].0] += 1;
        Some(next)
    })
}

fn bytes(set: &Valuations) -> u64 {
    (set.len() * (64 + set.first().map_or(0, |first| size_of_val(&first[..])))) as u64
}

impl Pair<'_> {
    /// A state of Spec with the observables of a state of Impl, and all else 0.
    pub(super) fn observed_in(&self, state: &[Value]) -> State {
        self.observables.iter().map(|var| var.map_or(0, |var| state[var.index()])).collect()
    }

    /// Both are states of Spec.
    pub(super) fn is_silent(&self, old: &[Value], new: &[Value]) -> bool {
        let spec: &Module = self.spec;
        spec.var_ids().all(|var| !spec[var].is_observable() || is_quiet(spec, old, new, var))
    }
}
