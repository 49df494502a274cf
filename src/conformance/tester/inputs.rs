//! The values that the inputs of a test may take.

use fastrand::Rng;
use refine_lang::model::{
    Assign, Atom, Class, Command, Expr, ExprKind, Guard, Module, Phase, Rhs, Time, Value, VarId,
};

use crate::interpret::Partial;
use crate::interpret::random_value;

/// With no more valuations than this, each is tried in each situation.
const FEW_VALUATIONS: u64 = 256;

/// Spec with an atom, after all of its own, for each input that has values barred.
pub(super) fn restricted(spec: &Module, barred: &[(VarId, Value)]) -> Module {
    let mut module = spec.clone();
    for var in spec.var_ids().filter(|&var| barred.iter().any(|&(other, _)| other == var)) {
        let span = spec[spec[var].decl].span;
        let sort = Expr::var(var, &spec[var].sort, Time::New).sort().clone();
        let command = |value: Value| {
            let value = Rhs::Expr(Expr::new(sort.clone(), ExprKind::Const(value)));
            let assigns = vec![Assign { targets: vec![var], value }];
            Command::new(Guard::When(Expr::truth(true)), assigns, span)
        };
        let allowed = (0..=sort.max()).filter(|&value| !barred.contains(&(var, value)));
        let commands: Vec<Command> = allowed.map(command).collect();
        module.atoms.push(Atom {
            init: commands.clone(),
            update: commands,
            ..Atom::new(vec![var], span)
        });
    }
    module
}

pub(super) struct InputSpace<'a> {
    spec: &'a Module,
    barred: &'a [(VarId, Value)],
    pub vars: Vec<VarId>,
}

impl<'a> InputSpace<'a> {
    pub fn new(spec: &'a Module, barred: &'a [(VarId, Value)]) -> Self {
        let vars = spec.var_ids().filter(|&var| spec[var].class == Class::External).collect();
        Self { spec, barred, vars }
    }

    fn values(&self, var: VarId) -> impl Iterator<Item = Value> {
        (0..=self.spec[var].sort.max()).filter(move |&value| !self.barred.contains(&(var, value)))
    }

    /// The value that an input has when it does not matter.
    pub fn plainest(&self, var: VarId) -> Value {
        self.values(var).next().unwrap_or_default()
    }

    /// A round in which just the inputs are known. No event occurs in round 0.
    pub fn valuation(&self, phase: Phase, mut value: impl FnMut(VarId) -> Value) -> Partial {
        let mut inputs = vec![None; self.spec.vars.len()];
        for &var in &self.vars {
            let is_barred = phase == Phase::Init && self.spec[var].is_event();
            inputs[var.index()] = Some(if is_barred { 0 } else { value(var) });
        }
        inputs
    }

    /// The inputs of a round.
    pub fn of(&self, phase: Phase, round: &Partial) -> Partial {
        self.valuation(phase, |var| round[var.index()].unwrap_or_default())
    }

    pub fn random(&self, phase: Phase, before: Option<&Partial>, rng: &mut Rng) -> Partial {
        self.valuation(phase, |var| {
            let (max, before) = (self.spec[var].sort.max(), before.and_then(|it| it[var.index()]));
            let mut draws = std::iter::repeat_with(|| random_value(rng, max, before));
            draws.find(|&value| !self.barred.contains(&(var, value))).unwrap_or_default()
        })
    }

    /// Every valuation, if they are few.
    pub fn menu(&self) -> Option<Vec<Partial>> {
        let mut menu = vec![vec![None; self.spec.vars.len()]];
        for &var in &self.vars {
            let values: Vec<Value> = self.values(var).take(FEW_VALUATIONS as usize + 1).collect();
            if (menu.len() * values.len()) as u64 > FEW_VALUATIONS {
                return None;
            }
            let with = |inputs: &Partial, value: Value| {
                let mut inputs = inputs.clone();
                inputs[var.index()] = Some(value);
                inputs
            };
            menu = menu.iter().flat_map(|it| values.iter().map(|&value| with(it, value))).collect();
        }
        Some(menu)
    }
}
