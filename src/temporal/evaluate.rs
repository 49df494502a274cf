//! The set of reachable states in which a state formula is true, as a diagram.

use std::rc::Rc;

use refine_lang::model::Module;
use refine_lang::property::{Formula, Op, Team};
use rustc_hash::FxHashMap;

use super::arena::{Arena, contains};
use super::automaton::{Automaton, DONE, Location};
use super::edges::Demands;
use super::game::{Game, Objective};
use super::hull::hull;
use super::outcome::{GameSide, PropertyEvidence};
use super::path::PathId;
use super::product::{AutomatonProduct, ProductSteps, Region};
use super::strategy::Player;
use super::valuation::{FairWalk, Valuation};
use super::walk::walk;
use crate::error::Abort;
use crate::interpret::Partial;
use crate::mdd::Mdd;
use crate::schedule::Stop;

pub struct DiagramValuation<'a> {
    pub arena: &'a Arena,
    pub demands: &'a Demands,
    pub automaton: Automaton<Mdd>,
    /// For each node, the states from which a fair run satisfies it.
    winning: Region,
    /// The hulls of the automaton's components.
    hulls: Vec<Region>,
    games: FxHashMap<Team, Rc<Game>>,
    /// The values of the variables of the fixpoints around.
    variables: Vec<Mdd>,
    /// Within the outermost fixpoint, the parts that have no variable, by their addresses.
    constants: FxHashMap<*const Formula, Mdd>,
}

impl<'a> DiagramValuation<'a> {
    pub fn new(arena: &'a Arena, demands: &'a Demands) -> Self {
        Self {
            arena,
            demands,
            automaton: Automaton::new(&arena.reachable),
            winning: Region::default(),
            hulls: Vec::new(),
            games: FxHashMap::default(),
            variables: Vec::new(),
            constants: FxHashMap::default(),
        }
    }

    pub fn product(&self) -> AutomatonProduct<'_> {
        AutomatonProduct { arena: self.arena, automaton: &self.automaton }
    }

    fn compute(&mut self, formula: &Formula) -> Result<Mdd, Abort> {
        let (arena, operands) = (self.arena, &formula.operands);
        Ok(match &formula.op {
            Op::Holds(condition) => arena.satisfying(condition)?,
            Op::CanForce(team) => {
                let objective = self.objective(&operands[0], true)?;
                self.game(team)?.solve(arena, &objective)?.won
            }
            Op::CannotAvoid(team) => {
                let objective = self.objective(&operands[0], false)?;
                arena.without(&self.game(team)?.solve(arena, &objective)?.won)?
            }
            Op::Least => self.fixpoint(arena.nothing(), &operands[0])?,
            Op::Greatest => self.fixpoint(arena.reachable.clone(), &operands[0])?,
            Op::Variable(depth) => self.variables[*depth].clone(),
            _ => self.by_operands(formula)?,
        })
    }

    fn fixpoint(&mut self, mut states: Mdd, body: &Formula) -> Result<Mdd, Abort> {
        loop {
            self.variables.push(states.clone());
            let next = self.states(body)?;
            self.variables.pop();
            if next == states {
                break;
            }
            states = next;
        }
        if self.variables.is_empty() {
            self.constants.clear();
        }
        Ok(states)
    }

    fn solve(&mut self, component: &[Location]) -> Result<(), Stop> {
        let (product, everywhere) = (self.product(), &self.arena.reachable);
        if component == [DONE] && self.demands.never_block {
            return self.winning.add(DONE, everywhere.clone());
        }
        let hull = hull(product, self.demands, component)?;
        let (mut within, mut found, mut later) =
            (Region::default(), hull.clone(), Region::default());
        for &node in component {
            within.add(node, everywhere.clone())?;
            for edge in product.edges(node) {
                match self.winning.at(edge.to) {
                    // The states with a fair run are those with a successor that has one.
                    Some(fair) if edge.to == DONE => {
                        found.add(node, edge.label.states.and(fair)?)?;
                    }
                    Some(states) => later.add(edge.to, states.clone())?,
                    None => {}
                }
            }
        }
        let leave = ProductSteps { edges: self.demands.any_round(), serves: None };
        found.add_all(&product.before(leave, &later, &within)?)?;
        let won = product.reaching(found, &within)?;
        self.hulls.extend((!hull.is_empty()).then_some(hull));
        self.winning.add_all(&won)
    }

    pub fn game(&mut self, team: &Team) -> Result<Rc<Game>, Stop> {
        if !self.games.contains_key(team) {
            self.games.insert(team.clone(), Game::new(self.arena, team)?.into());
        }
        Ok(self.games[team].clone())
    }

    /// What a team must bring about to give one temporal operator this truth value.
    pub fn objective(&mut self, formula: &Formula, truth: bool) -> Result<Objective, Abort> {
        let arena = self.arena;
        let operands = self.each(&formula.operands)?;
        let objective = match (&formula.op, &operands[..]) {
            (Op::Next, [goal]) => Objective::Next(goal.clone()),
            (Op::Eventually, [goal]) => Objective::until(&arena.reachable, goal),
            (Op::Always, [hold]) => Objective::unless(hold, &arena.nothing()),
            (Op::Until, [hold, goal]) => Objective::until(hold, goal),
            (Op::WeakUntil, [hold, goal]) => Objective::unless(hold, goal),
            (Op::Release, [trigger, hold]) => Objective::unless(hold, &trigger.and(hold)?),
            (op, _) => unreachable!("a team stands before a temporal operator, not {op:?}"),
        };
        Ok(if truth { objective } else { objective.negated(arena)? })
    }
}

impl Valuation for DiagramValuation<'_> {
    type Set = Mdd;

    fn automaton(&mut self) -> &mut Automaton<Mdd> {
        &mut self.automaton
    }

    fn reachable(&self) -> Mdd {
        self.arena.reachable.clone()
    }

    fn initial(&self) -> Mdd {
        self.arena.rounds.initial.clone()
    }

    fn contains(&self, states: &Mdd, round: &Partial) -> Result<bool, Stop> {
        contains(states, round)
    }

    fn states(&mut self, formula: &Formula) -> Result<Mdd, Abort> {
        let is_variable = |part: &Formula| matches!(part.op, Op::Variable(_));
        if self.variables.is_empty() || formula.parts().any(is_variable) {
            return self.compute(formula);
        }
        let address = std::ptr::from_ref(formula);
        if !self.constants.contains_key(&address) {
            let states = self.compute(formula)?;
            self.constants.insert(address, states);
        }
        Ok(self.constants[&address].clone())
    }

    fn path_states(&mut self, formula: &Formula, truth: bool) -> Result<Mdd, Abort> {
        // A fixpoint takes many such steps, and the automaton would keep the sets of all.
        if formula.op == Op::Next && !formula.operands[0].is_about_paths() {
            let next = self.states_where(&formula.operands[0], truth)?;
            let fair = self.some_path(PathId::TRUE)?.1;
            return Ok(self.arena.before(&next.and(&fair)?, &self.arena.reachable)?);
        }
        let path = self.path(formula)?.side(truth);
        Ok(self.some_path(path)?.1)
    }

    fn some_path(&mut self, path: PathId) -> Result<(Location, Mdd), Abort> {
        let (start, components) = self.automaton.grow(path)?;
        for component in components {
            self.solve(&component)?;
        }
        Ok((start, self.winning.at(start).cloned().unwrap_or_else(|| self.arena.nothing())))
    }

    fn walk(&mut self, node: Location, starts: &Mdd) -> Result<FairWalk, Abort> {
        Ok(walk(self.product(), self.demands, &self.winning, &self.hulls, node, starts)?)
    }

    fn first_round(&mut self, starts: &Mdd) -> Result<Partial, Abort> {
        Ok(self.arena.first_round(starts)?)
    }

    fn strategy(
        &mut self,
        module: &Module,
        formula: &Formula,
        truth: bool,
        starts: &Mdd,
    ) -> Result<Option<PropertyEvidence>, Abort> {
        let (team, aim) = match &formula.op {
            Op::Not => return self.strategy(module, &formula.operands[0], !truth, starts),
            Op::CanForce(team) => (team, true),
            Op::CannotAvoid(team) => (team, false),
            _ => return Ok(None),
        };
        let winner = if truth == aim { GameSide::Team } else { GameSide::Opponents };
        let (game, objective) = (self.game(team)?, self.objective(&formula.operands[0], aim)?);
        let player = Player::new(self.arena, &game, &objective, winner)?;
        let strategy = player.map(|mut player| player.strategy(module, starts)).transpose()?;
        Ok(strategy.map(|strategy| PropertyEvidence::Strategy(strategy.into())))
    }
}
