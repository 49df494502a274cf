//! Random properties of a module, one of each kind.

use fastrand::Rng;
use refine_lang::model::{AtomId, Module, Time, VarId};

use super::syntax::{Binary, Fair, Formula, Property, Quantifier, Subject, Unary};

/// The most temporal operators under one quantifier, since the explicit tableau doubles with each.
const MOST_TEMPORAL: usize = 4;
const BOOLEAN: [Binary; 8] = {
    use Binary::*;
    [And, And, Or, Or, Implies, Implies, Iff, Xor]
};
const TEMPORAL: [Binary; 3] = [Binary::Until, Binary::WeakUntil, Binary::Release];
const UNARY: [Unary; 5] =
    [Unary::Next, Unary::Eventually, Unary::Eventually, Unary::Always, Unary::Always];

struct Dice<'a> {
    rng: Rng,
    module: &'a Module,
    keyword: &'static str,
    /// The fixpoints' variables that may stand here.
    variables: Vec<usize>,
    fixpoints: usize,
    temporal: usize,
}

pub fn properties(module: &Module, seed: u64) -> Vec<Property> {
    let kinds = ["inv", "step", "inductive", "reachable", "never_stuck", "atl", "mu"];
    let rng = Rng::with_seed(seed);
    let mut dice =
        Dice { rng, module, keyword: "", variables: Vec::new(), fixpoints: 0, temporal: 0 };
    // A file with only some kinds has a smaller state, or a sliced module.
    let chance = dice.one_of(&[100, 100, 100, 35]);
    let plain = kinds.map(|keyword| (keyword, false));
    let linear = ["ctl", "ltl", "ctlstar"].map(|keyword| [(keyword, false), (keyword, true)]);
    let mut wanted: Vec<_> = plain.into_iter().chain(linear.into_iter().flatten()).collect();
    wanted.retain(|(keyword, _)| *keyword == "inv" || dice.rng.u32(0..100) < chance);
    dice.rng.shuffle(&mut wanted);
    wanted.into_iter().map(|(keyword, is_fair)| dice.property(keyword, is_fair)).collect()
}

impl Dice<'_> {
    fn one_of<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.u32(0..items.len() as u32) as usize].clone()
    }

    fn property(&mut self, keyword: &'static str, is_fair: bool) -> Property {
        (self.keyword, self.temporal) = (keyword, 0);
        let formula = match keyword {
            "never_stuck" => Formula::Constant(true),
            "inv" | "step" | "inductive" => {
                let cases = [self.condition(1), self.condition(1)];
                binary(self.one_of(&[Binary::Or, Binary::Implies]), cases)
            }
            "reachable" => binary(Binary::And, [self.condition(1), self.condition(1)]),
            "ltl" => self.path(3),
            "mu" => self.fixpoint(4),
            _ if self.rng.bool() => self.quantified(3),
            _ => self.state(3),
        };
        let count = if is_fair { self.one_of(&[1, 2, 3, 5]) } else { 0 };
        Property { keyword, formula, fairness: (0..count).map(|_| self.fair()).collect() }
    }

    fn fair(&mut self) -> Fair {
        self.keyword = self.one_of(&["inv", "step"]);
        let subject = match (self.atom(), self.rng.u32(0..6)) {
            (Some(atom), 0 | 1) => Subject::Atom(atom),
            (Some(atom), 2 | 3) => Subject::Commands(atom),
            (_, 4) => {
                Subject::Condition { taken: self.condition(1), when: Formula::Constant(true) }
            }
            _ => Subject::Condition { taken: self.condition(0), when: self.condition(1) },
        };
        Fair { is_strong: self.rng.bool(), subject }
    }

    fn atom(&mut self) -> Option<AtomId> {
        let atoms: Vec<AtomId> = self.module.atom_ids().collect();
        (!atoms.is_empty()).then(|| self.one_of(&atoms))
    }

    fn leaf(&mut self) -> Formula {
        let mut vars: Vec<VarId> = self.module.var_ids().collect();
        vars.extend(self.module.atoms.iter().flat_map(|atom| atom.controls.repeat(2)));
        if !self.variables.is_empty() && self.rng.bool() {
            return Formula::Variable(self.one_of(&self.variables.clone()));
        } else if vars.is_empty() || self.rng.u32(0..40) == 0 {
            return Formula::Constant(self.rng.bool());
        }
        let var = self.one_of(&vars);
        let is_new = self.keyword == "step" && (self.module[var].is_event() || self.rng.bool());
        let time = if is_new { Time::New } else { Time::Old };
        Formula::Is(var, time, self.rng.u64(0..=self.module[var].sort.max()))
    }

    fn condition(&mut self, depth: u32) -> Formula {
        match self.rng.u32(0..=depth) {
            0 => self.leaf(),
            _ => self.boolean(|dice| dice.condition(depth - 1)),
        }
    }

    fn boolean(&mut self, operand: impl Fn(&mut Self) -> Formula) -> Formula {
        let op = self.one_of(&BOOLEAN);
        let operand = |dice: &mut Self, is_positive: bool| {
            let kept = if is_positive { dice.variables.clone() } else { Vec::new() };
            let outer = std::mem::replace(&mut dice.variables, kept);
            let formula = operand(dice);
            dice.variables = outer;
            formula
        };
        if self.rng.u32(0..5) == 0 {
            return Formula::Not(operand(self, false).into());
        }
        let first = operand(self, matches!(op, Binary::And | Binary::Or));
        binary(op, [first, operand(self, !matches!(op, Binary::Iff | Binary::Xor))])
    }

    fn state(&mut self, depth: u32) -> Formula {
        match self.rng.u32(0..8) {
            _ if depth == 0 => self.leaf(),
            0 => self.leaf(),
            1..=3 => self.boolean(|dice| dice.state(depth - 1)),
            4 | 5 if self.keyword == "mu" => self.fixpoint(depth - 1),
            _ => self.quantified(depth),
        }
    }

    fn fixpoint(&mut self, depth: u32) -> Formula {
        self.fixpoints += 1;
        let id = self.fixpoints;
        self.variables.push(id);
        let sides = [self.state(depth / 2), self.quantified(depth.max(1))];
        let body = binary(self.one_of(&[Binary::And, Binary::Or]), sides);
        self.variables.pop();
        Formula::Fixpoint(self.rng.bool(), id, body.into())
    }

    fn quantified(&mut self, depth: u32) -> Formula {
        let mut team: Vec<AtomId> = self.module.atom_ids().filter(|_| self.rng.bool()).collect();
        team.extend(self.atom());
        let plays = self.keyword == "atl" || self.keyword == "mu" && self.rng.bool();
        let quantifier = match (plays, self.rng.bool()) {
            (true, true) => Quantifier::CanForce(team),
            (true, false) => Quantifier::CannotAvoid(team),
            (false, true) => Quantifier::All,
            (false, false) => Quantifier::Some,
        };
        let outer = std::mem::take(&mut self.temporal);
        let path = match self.keyword {
            "ctlstar" => self.path(depth),
            "mu" if self.rng.bool() => Formula::Unary(Unary::Next, self.state(depth - 1).into()),
            _ => self.temporal_operator(|dice| dice.state(depth - 1)),
        };
        self.temporal = outer;
        Formula::Quantified(quantifier, path.into())
    }

    fn temporal_operator(&mut self, operand: impl Fn(&mut Self) -> Formula) -> Formula {
        self.temporal += 1;
        match self.rng.u32(0..3) {
            0 => binary(self.one_of(&TEMPORAL), [operand(self), operand(self)]),
            _ => Formula::Unary(self.one_of(&UNARY), operand(self).into()),
        }
    }

    fn path(&mut self, depth: u32) -> Formula {
        match self.rng.u32(0..8) {
            _ if depth == 0 || self.temporal == MOST_TEMPORAL => self.condition(1),
            0 if self.keyword == "ctlstar" => self.state(depth - 1),
            1 | 2 => self.boolean(|dice| dice.path(depth - 1)),
            _ => self.temporal_operator(|dice| dice.path(depth - 1)),
        }
    }
}

fn binary(op: Binary, [left, right]: [Formula; 2]) -> Formula {
    Formula::Binary(op, left.into(), right.into())
}
