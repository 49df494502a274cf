//! Random runs. A seed fixes the run, so it can be had again without having been kept.

use fastrand::Rng;
use refine_lang::model::{Class, Module, Sort, Value, VarId};

use super::{Choice, Effect, Round, State, Turn};

/// In a wider range than this, an even draw would hardly ever meet a bound or repeat a value.
const FEW_VALUES: Value = 16;

/// An endless run that begins with given rounds.
#[derive(Clone)]
pub struct Walk<'a> {
    module: &'a Module,
    given: std::slice::Iter<'a, Round>,
    /// The inputs, with the bits of a word together.
    inputs: Vec<&'a [VarId]>,
    last: Option<State>,
    rng: Rng,
}

impl<'a> Walk<'a> {
    pub fn new(module: &'a Module, given: &'a [Round], seed: u64) -> Self {
        let words = module.decls.iter().flat_map(|decl| decl.cells()).map(|(_, vars)| vars);
        let controllers = module.controllers();
        let is_input = |var: &VarId| {
            module[*var].class == Class::External && controllers[var.index()].is_none()
        };
        let inputs = words.filter(|vars| vars.iter().any(is_input)).collect();
        Self { module, given: given.iter(), inputs, last: None, rng: Rng::with_seed(seed) }
    }

    fn draw_inputs(&mut self, new: &mut State) {
        let (module, old) = (self.module, self.last.as_deref());
        for &vars in &self.inputs {
            if let [var] = *vars {
                let may_vary = old.is_some() || !module[var].is_event();
                let max = if may_vary { module[var].sort.max() } else { 0 };
                new[var.index()] = random_value(&mut self.rng, max, old.map(|it| it[var.index()]));
            } else {
                let spelt = |state: &[Value]| {
                    vars.iter().rev().fold(0, |word, bit| word << 1 | state[bit.index()])
                };
                let max = Sort::Word { width: vars.len() as u32 }.max();
                let word = random_value(&mut self.rng, max, old.map(spelt));
                vars.iter().enumerate().for_each(|(bit, var)| new[var.index()] = word >> bit & 1);
            }
        }
    }

    fn draw(&mut self) -> Round {
        let module = self.module;
        let mut state = vec![0; module.vars.len()];
        self.draw_inputs(&mut state);
        let old = self.last.as_deref();
        let mut choices = Vec::with_capacity(module.atoms.len());
        let (mut enabled, mut effects) = (Vec::<Choice>::new(), Vec::new());
        for atom in &module.atoms {
            let turn = Turn { module, atom, old, new: &state };
            enabled.clear();
            enabled.extend(turn.choices());
            let choice = enabled[self.rng.u32(..enabled.len() as u32) as usize];
            turn.write_effects(choice, &mut effects);
            choices.push(choice);
            for (effect, &var) in effects.iter().zip(&atom.controls) {
                state[var.index()] = match *effect {
                    Effect::Is(value) => value,
                    Effect::Any => {
                        let before = old.map(|old| old[var.index()]);
                        random_value(&mut self.rng, module[var].sort.max(), before)
                    }
                };
            }
        }
        Round { state, choices }
    }
}

impl Iterator for Walk<'_> {
    type Item = Round;

    fn next(&mut self) -> Option<Round> {
        let round = self.given.next().cloned().unwrap_or_else(|| self.draw());
        self.last = Some(round.state.clone());
        Some(round)
    }
}

/// Any value up to `max`. In a wide range, half of the draws are its bounds or the value before.
pub fn random_value(rng: &mut Rng, max: Value, before: Option<Value>) -> Value {
    if max < FEW_VALUES {
        return rng.u64(..=max);
    }
    match (rng.u8(..8), before) {
        (0, _) => 0,
        (1, _) => max,
        (2, _) => rng.u64(..FEW_VALUES),
        (3, Some(before)) => before,
        _ => rng.u64(..=max),
    }
}
