//! Answering a safety question with nested `next`.

use std::rc::Rc;

use refine_lang::model::{Module, Phase};

use super::internal::{Inputs, Scopes, written};
use super::nest::Nest;
use super::processes::Processes;
use super::{Tree, order};
use crate::mdd::{Direction, Mdd, Move, Space};
use crate::monitor::{Monitor, Stop};
use crate::safety::{Safety, Violation};
use crate::symbolic::breach::Breaches;
use crate::symbolic::order::Variant;
use crate::symbolic::race::{Finding, Race};
use crate::symbolic::serial::can_go_one_by_one;
use crate::symbolic::solo::Solos;
use crate::symbolic::system::{Rounds, System, Watched};
use crate::symbolic::{self, Search};

/// The steps that building the moves may take, and that the reduced search then has to itself.
const HEAD_START: u64 = 1 << 24;
const HEAD_START_PER_ATOM: u64 = 1 << 16;
/// After that it gets this many times the steps of the breadth-first search beside it.
const FAVOUR: u64 = 4;
/// After this many attempts no internal step may depend on an input.
const TRUSTING_ATTEMPTS: usize = 3;

#[derive(Debug)]
pub enum Outcome {
    Safe(Closure),
    /// A run in single rounds.
    Violated(Violation),
    /// No step is internal, or the reduced search does not suit the model. Search without `next`.
    Inconclusive,
}

/// How rounds in which several processes act at once were shown to reach nothing new.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closure {
    /// The processes can always go one after the other.
    OneByOne,
    /// By whole rounds from all the states that the stored ones stand for.
    WholeRounds,
}

/// Decides the question with fewer states stored. `search` finds the run, once there is a fault.
pub fn find_violation(safety: &Safety, search: Search, monitor: &Monitor) -> Result<Outcome, Stop> {
    let finding = match Reduced::decide(&safety.sliced(), monitor) {
        Err(Stop::Memory) if monitor.check().is_ok() => None,
        other => other?,
    };
    Ok(match finding {
        None => Outcome::Inconclusive,
        Some(Verdict::Safe(closure)) => Outcome::Safe(closure),
        // A run of the reduced system is no shortest one, as its processes take turns.
        Some(Verdict::Faulty) => Outcome::Violated(
            symbolic::find_violation(safety, search, monitor)?
                .expect("the reduced search takes only true rounds, so its faults are real"),
        ),
    })
}

enum Verdict {
    Safe(Closure),
    Faulty,
}

struct Reduced<'a> {
    module: &'a Module,
    watched: Watched,
    /// The states from which a round can break a claim.
    goal: Mdd,
    moves: Vec<Move>,
    /// Moves that make up every round, while there is hope that they can go one by one.
    independent: Option<Vec<Move>>,
    scopes: Scopes,
    inputs: Vec<Inputs>,
    attempts: usize,
    nest: Nest,
    stored: Mdd,
    rounds: Option<Rounds>,
}

impl<'a> Reduced<'a> {
    fn decide(safety: &'a Safety, monitor: &Monitor) -> Result<Option<Verdict>, Stop> {
        let module = &safety.system;
        let processes = Processes::of(module);
        let tree = processes.best_tree();
        if tree.root().is_none() {
            return Ok(None);
        }
        let watched = Watched::by(&safety.claims);
        let conditions = safety.claims.iter().flat_map(|claim| [&claim.init, &claim.update]);
        let plain =
            symbolic::order::choose(module, &module.atoms, conditions, &watched.old, Variant(0));
        let space =
            Space::new(&module.vars, order::by_subtrees(module, &processes, &tree, plain), monitor);
        let head_start = HEAD_START + module.atoms.len() as u64 * HEAD_START_PER_ATOM;
        let built =
            space.within(head_start, || Self::new(safety, watched, &space, &processes, &tree))?;
        built.flatten().map_or(Ok(None), |mut reduced| reduced.race(head_start, monitor))
    }

    /// `None` if there is nothing to reduce.
    fn new(
        Safety { system: module, claims }: &'a Safety,
        watched: Watched,
        space: &Space,
        processes: &Processes,
        tree: &Tree,
    ) -> Result<Option<Self>, Stop> {
        let system = System::new(space, module, &watched)?;
        let Some(mut solos) = Solos::plan(&system)? else { return Ok(None) };
        if !Breaches::new(&system, claims, Phase::Init)?.states.is_empty() {
            return Ok(None);
        }
        let goal = Breaches::new(&system, claims, Phase::Update)?.states;
        let stored = Rounds::new(&system)?.initial;
        let moves = solos.build(&system)?;
        space.take_census();
        // Whole rounds are seldom needed, and their relations take as much room as the moves.
        drop(system);
        let controllers = module.controllers();
        let home = |step: &Move| {
            let atoms = written(step).into_iter().filter_map(|var| controllers[var.index()]);
            atoms.min().map(|atom| processes.of_atom(atom)).or(tree.root()).unwrap_or_default()
        };
        let homes: Vec<usize> = moves.iter().map(home).collect();
        let visible = [&watched.old[..], &watched.new].concat();
        let scopes = Scopes::new(Tree::hung(tree.outline(), &homes), &moves, &visible);
        let inputs = vec![Inputs::Trusted; moves.len()];
        let nest = nest(space, &scopes, &moves, &inputs)?;
        let independent = solos.take_independent();
        let (attempts, rounds) = (1, None);
        Ok(nest.reduces().then_some(Self {
            module,
            watched,
            goal,
            moves,
            independent,
            scopes,
            inputs,
            attempts,
            nest,
            stored,
            rounds,
        }))
    }

    fn system(&self) -> Result<System, Stop> {
        let space = self.stored.space();
        space.unrationed(|| System::new(space, self.module, &self.watched))
    }

    /// A fault can make the states too many to saturate, so a long search gets the company of a
    /// breadth-first one, which stops at the first violation.
    fn race(&mut self, mut ration: u64, monitor: &Monitor) -> Result<Option<Verdict>, Stop> {
        let space = self.stored.space().clone();
        let mut rival = None;
        loop {
            if let Some(verdict) = space.within(ration, || self.search())? {
                space.take_census();
                return Ok(Some(verdict));
            }
            let rival = match &mut rival {
                Some(rival) => rival,
                None => rival.insert(Race::new(
                    &Rc::new(self.system()?),
                    self.goal.clone(),
                    Search::Forward,
                    monitor,
                )?),
            };
            match space.within(ration / FAVOUR, || rival.run())? {
                Some(Finding::Path { .. }) => return Ok(Some(Verdict::Faulty)),
                Some(Finding::Closed(_)) => return Ok(Some(Verdict::Safe(Closure::WholeRounds))),
                None => ration = ration.saturating_mul(2),
            }
        }
    }

    /// If cut short, it goes on from there when called again.
    fn search(&mut self) -> Result<Verdict, Stop> {
        loop {
            self.stored = self.stored.saturated(&self.nest.moves, Direction::Forward)?;
            let seen = self.nest.partly_expanded(&self.stored)?;
            if seen.meets(&self.nest.leading_to(&self.goal)?)? {
                return Ok(Verdict::Faulty);
            }
            let hasty = self.nest.hasty(&self.scopes, &self.moves, &seen)?;
            if !hasty.is_empty() {
                self.distrust(&hasty)?;
                continue;
            }
            if let Some(moves) = &self.independent {
                if can_go_one_by_one(moves, &seen, |states| self.nest.leading_to(states))? {
                    return Ok(Verdict::Safe(Closure::OneByOne));
                }
                self.independent = None;
            }
            let rounds = match &self.rounds {
                Some(rounds) => rounds,
                None => self.rounds.insert(Rounds::new(&self.system()?)?),
            };
            let all = self.nest.expanded(&seen)?;
            let fresh = rounds.image(&all, Direction::Forward)?.minus(&all)?;
            if fresh.is_empty() {
                return Ok(Verdict::Safe(Closure::WholeRounds));
            }
            self.stored = self.stored.or(&fresh)?;
        }
    }

    /// Treats fewer steps of these moves as internal. The states stored so far are still reachable.
    fn distrust(&mut self, hasty: &[usize]) -> Result<(), Stop> {
        hasty.iter().for_each(|&at| self.inputs[at] = Inputs::Arbitrary);
        if self.attempts >= TRUSTING_ATTEMPTS {
            self.inputs.fill(Inputs::Arbitrary);
        }
        self.nest = nest(self.stored.space(), &self.scopes, &self.moves, &self.inputs)?;
        self.attempts += 1;
        Ok(())
    }
}

fn nest(space: &Space, scopes: &Scopes, moves: &[Move], inputs: &[Inputs]) -> Result<Nest, Stop> {
    let mut parts = Vec::new();
    for (leaf, step) in moves.iter().enumerate() {
        parts.extend(scopes.split(leaf, step, inputs[leaf])?);
    }
    Ok(Nest::new(space, scopes, parts))
}
