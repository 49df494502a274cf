//! Every way in which one round can go.

use refine_lang::model::{
    Atom, AtomKind, Class, Command, Guard, Module, Phase, Rhs, Sort, Value, VarId,
};

use super::evaluate::evaluate;

/// The value of every scalar after a round, by `VarId::index`. An event is 1 if it occurred.
pub type State = Vec<Value>;

/// What an atom may pick: a command by its position, or `None` to assign nothing.
pub type Pick = Option<usize>;

/// A round of a module, about to be played.
pub struct Round<'a> {
    module: &'a Module,
    phase: Phase,
    /// Empty in round 0, so that reading an old value there panics.
    old: &'a [Value],
}

impl<'a> Round<'a> {
    pub fn first(module: &'a Module) -> Self {
        Self { module, phase: Phase::Init, old: &[] }
    }

    pub fn after(module: &'a Module, old: &'a [Value]) -> Self {
        Self { module, phase: Phase::Update, old }
    }

    /// The states in which the round can end, sorted and without repeats.
    pub fn outcomes(&self) -> Vec<State> {
        let module = self.module;
        let inputs: Vec<VarId> =
            module.var_ids().filter(|&var| module[var].class == Class::External).collect();
        let mut decided = inputs.clone();
        let mut states = self.spread(&vec![0; module.vars.len()], &inputs, |_| None);
        for atom in &module.atoms {
            assert!(atom.awaits.iter().all(|var| decided.contains(var)), "atoms are out of order");
            decided.extend(&atom.controls);
            let mut next = Vec::new();
            for new in &states {
                for pick in self.picks(atom, new) {
                    next.extend(self.perform(atom, pick, new));
                }
            }
            next.sort_unstable();
            next.dedup();
            states = next;
        }
        states
    }

    /// Whether `atom` may make this pick in a round that ends in `new`.
    pub fn explains(&self, atom: &Atom, pick: Pick, new: &State) -> bool {
        self.picks(atom, new).contains(&pick) && self.perform(atom, pick, new).contains(new)
    }

    fn picks(&self, atom: &Atom, new: &State) -> Vec<Pick> {
        let commands = atom.commands(self.phase);
        let those = |wanted: &dyn Fn(&Guard) -> bool| -> Vec<Pick> {
            (0..commands.len()).filter(|&at| wanted(&commands[at].guard)).map(Some).collect()
        };
        let mut picks = those(&|guard| match guard {
            Guard::When(condition) => evaluate(condition, self.old, new) == 1,
            Guard::Default => false,
        });
        if picks.is_empty() {
            picks = those(&|guard| *guard == Guard::Default);
        }
        if picks.is_empty() || self.may_sleep(atom, new) {
            picks.push(None);
        }
        picks
    }

    fn may_sleep(&self, atom: &Atom, new: &State) -> bool {
        let wakes =
            |var: &VarId| atom.reads.contains(var) && new[var.index()] != self.resting(*var);
        self.phase == Phase::Update
            && match atom.kind {
                AtomKind::Plain => false,
                AtomKind::Lazy => true,
                AtomKind::Event => !atom.awaits.iter().any(wakes),
            }
    }

    /// The new value of a scalar that neither changes nor occurs.
    fn resting(&self, var: VarId) -> Value {
        if self.module[var].is_event() { 0 } else { self.old[var.index()] }
    }

    /// `new`, with each valuation that the pick can give to the atom's scalars.
    fn perform(&self, atom: &Atom, pick: Pick, new: &State) -> Vec<State> {
        let command = pick.map(|at| &atom.commands(self.phase)[at]);
        self.spread(new, &atom.controls, |var| {
            match command.and_then(|command| assignment(command, var)) {
                Some((Rhs::Nondet, _)) => None,
                Some((Rhs::Expr(expr), position)) => {
                    let value = evaluate(expr, self.old, new);
                    let is_word = matches!(expr.sort(), Sort::Word { .. });
                    Some(if is_word { (value >> position) & 1 } else { value })
                }
                None if self.phase == Phase::Update && atom.reads.contains(&var) => {
                    Some(self.resting(var))
                }
                None => None,
            }
        })
    }

    /// `base`, with each of `vars` set to its `value`, or to every value where that is `None`.
    fn spread(
        &self,
        base: &State,
        vars: &[VarId],
        value: impl Fn(VarId) -> Option<Value>,
    ) -> Vec<State> {
        let mut states = vec![base.clone()];
        for &var in vars {
            let values = match value(var) {
                _ if self.phase == Phase::Init && self.module[var].is_event() => 0..=0,
                Some(value) => value..=value,
                None => 0..=self.module[var].sort.max(),
            };
            let with = |state: &State, value: Value| {
                let mut state = state.clone();
                state[var.index()] = value;
                state
            };
            states = (states.iter())
                .flat_map(|state| values.clone().map(move |value| with(state, value)))
                .collect();
        }
        states
    }
}

/// What a command assigns to `var`, and the position of `var` among the targets.
fn assignment(command: &Command, var: VarId) -> Option<(&Rhs, usize)> {
    command.assigns.iter().find_map(|assign| {
        Some((&assign.value, assign.targets.iter().position(|&target| target == var)?))
    })
}
