//! The set of reachable states in which a state formula is true.

use std::rc::Rc;

use refine_lang::property::{Formula, Op, Team};
use rustc_hash::FxHashMap;

use super::arena::Arena;
use super::automaton::{Automaton, Location};
use super::edges::Demands;
use super::game::{Game, Objective};
use super::hull::hull;
use super::path::{Dual, PathId, Paths};
use super::product::{AutomatonProduct, Passage, Region};
use crate::error::Abort;
use crate::mdd::Mdd;
use crate::schedule::Stop;

/// After an error it is of no further use.
pub struct Evaluator<'a> {
    pub arena: &'a Arena,
    pub demands: &'a Demands,
    pub automaton: Automaton,
    /// For each node, the states from which a fair run satisfies it.
    pub winning: Region,
    /// The hulls of the automaton's components.
    pub hulls: Vec<Region>,
    games: FxHashMap<Team, Rc<Game>>,
    /// The values of the variables of the fixpoints around.
    variables: Vec<Mdd>,
    /// Within the outermost fixpoint, the parts that have no variable, by their addresses.
    constants: FxHashMap<*const Formula, Mdd>,
}

impl<'a> Evaluator<'a> {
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

    /// The initial states from which a fair run starts.
    pub fn starts(&mut self) -> Result<Mdd, Abort> {
        Ok(self.some_path(Paths::TRUE)?.1.and(&self.arena.rounds.initial)?)
    }

    pub fn holds(&mut self, formula: &Formula) -> Result<bool, Abort> {
        Ok(self.starts()?.is_within(&self.states(formula)?)?)
    }

    pub fn states(&mut self, formula: &Formula) -> Result<Mdd, Abort> {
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

    fn compute(&mut self, formula: &Formula) -> Result<Mdd, Abort> {
        let (arena, operands) = (self.arena, &formula.operands);
        Ok(match &formula.op {
            Op::Holds(condition) => arena.satisfying(condition)?,
            Op::Not => arena.without(&self.states(&operands[0])?)?,
            Op::And => arena.space().all(self.each(operands)?)?.and(&arena.reachable)?,
            Op::Or => arena.space().any(self.each(operands)?)?,
            Op::Implies => {
                arena.without(&self.states(&operands[0])?.minus(&self.states(&operands[1])?)?)?
            }
            Op::Iff => {
                arena.without(&self.states(&operands[0])?.xor(&self.states(&operands[1])?)?)?
            }
            Op::SomePath => self.path_states(&operands[0], true)?,
            Op::AllPaths => arena.without(&self.path_states(&operands[0], false)?)?,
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
            op => unreachable!("{op:?} stands under a quantifier"),
        })
    }

    fn each(&mut self, formulas: &[Formula]) -> Result<Vec<Mdd>, Abort> {
        formulas.iter().map(|formula| self.states(formula)).collect()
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

    /// The states from which some fair run gives a path formula this truth value.
    fn path_states(&mut self, formula: &Formula, truth: bool) -> Result<Mdd, Abort> {
        // A fixpoint takes many such steps, and the automaton would keep the sets of all.
        if formula.op == Op::Next && !formula.operands[0].is_about_paths() {
            let next = self.states_where(&formula.operands[0], truth)?;
            let fair = self.some_path(Paths::TRUE)?.1;
            return Ok(self.arena.before(&next.and(&fair)?, &self.arena.reachable)?);
        }
        let path = self.path(formula)?.side(truth);
        Ok(self.some_path(path)?.1)
    }

    pub fn states_where(&mut self, formula: &Formula, truth: bool) -> Result<Mdd, Abort> {
        let states = self.states(formula)?;
        Ok(if truth { states } else { self.arena.without(&states)? })
    }

    pub fn path(&mut self, formula: &Formula) -> Result<Dual, Abort> {
        if !formula.is_about_paths() {
            let states = self.states(formula)?;
            return Ok(self.automaton.paths.set(&states)?);
        }
        let operands = formula.operands.iter().map(|operand| self.path(operand));
        let operands = operands.collect::<Result<Vec<_>, _>>()?;
        Ok(apply(&mut self.automaton.paths, &formula.op, &operands)?)
    }

    /// The node of a path formula, and the states from which some fair run satisfies it.
    pub fn some_path(&mut self, path: PathId) -> Result<(Location, Mdd), Abort> {
        let (start, components) = self.automaton.grow(path)?;
        for component in components {
            self.solve(&component)?;
        }
        Ok((start, self.winning.at(start).cloned().unwrap_or_else(|| self.arena.nothing())))
    }

    fn solve(&mut self, component: &[Location]) -> Result<(), Stop> {
        let (product, everywhere) = (self.product(), &self.arena.reachable);
        if component == [Automaton::DONE] && self.demands.never_block {
            return self.winning.add(Automaton::DONE, everywhere.clone());
        }
        let hull = hull(product, self.demands, component)?;
        let (mut within, mut found, mut later) =
            (Region::default(), hull.clone(), Region::default());
        for &node in component {
            within.add(node, everywhere.clone())?;
            for edge in product.edges(node) {
                match self.winning.at(edge.to) {
                    // The states with a fair run are those with a successor that has one.
                    Some(fair) if edge.to == Automaton::DONE => {
                        found.add(node, edge.label.states.and(fair)?)?;
                    }
                    Some(states) => later.add(edge.to, states.clone())?,
                    None => {}
                }
            }
        }
        let leave = Passage { edges: self.demands.any_round(), serves: None };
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

/// A Boolean or temporal operator on path formulas.
pub fn apply(paths: &mut Paths, op: &Op, operands: &[Dual]) -> Result<Dual, Stop> {
    Ok(match (op, operands) {
        (Op::Not, &[a]) => a.negated(),
        (Op::And, _) => paths.all(operands)?,
        (Op::Or, _) => paths.any(operands)?,
        (Op::Implies, &[a, b]) => paths.any(&[a.negated(), b])?,
        (Op::Iff, &[a, b]) => {
            let cases = [paths.all(&[a, b])?, paths.all(&[a.negated(), b.negated()])?];
            paths.any(&cases)?
        }
        (Op::Next, &[a]) => paths.next(a),
        (Op::Eventually, &[a]) => paths.until(Paths::ALWAYS, a),
        (Op::Always, &[a]) => paths.release(Paths::ALWAYS.negated(), a),
        (Op::Until, &[a, b]) => paths.until(a, b),
        (Op::Release, &[a, b]) => paths.release(a, b),
        (Op::WeakUntil, &[a, b]) => {
            let either = paths.any(&[a, b])?;
            paths.release(b, either)
        }
        _ => unreachable!("{op:?} is no operator on paths"),
    })
}
