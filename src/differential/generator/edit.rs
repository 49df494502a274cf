//! Edits that turn a model into a near relative. Whether it still refines, the reference decides.

use fastrand::Rng;
use refine_lang::model::{AtomKind, BinaryOp, Sort, Time};

use super::Dice;
use super::atoms::command;
use super::syntax::{Assign, Atom, Command, Component, Expr, Init, Variable};
use super::terms::Scope;

impl Command {
    /// Adds a condition to the guard; `default` becomes that condition.
    pub fn require(&mut self, condition: Expr) {
        self.guard = Some(match self.guard.take() {
            Some(guard) if guard != Expr::truth(true) => guard.join(BinaryOp::And, condition),
            _ => condition,
        });
    }
}

impl Atom {
    /// What `update` can mention without making an await cycle or needing a new variable.
    fn scope(&self) -> Scope {
        let mut scope = Scope::default();
        for time in [Time::Old, Time::New] {
            let places = self.needs(time).into_iter();
            let usable = places.filter(|place| time == Time::New || !place.is_event());
            scope.places.extend(usable.map(|place| (place, time)));
        }
        if matches!(self.init, Init::Shared) { scope.without_old() } else { scope }
    }

    /// Gives it an `init` section of its own, so that `update` may use old values.
    pub fn separate_init(&mut self) -> &mut Vec<Command> {
        match self.init {
            Init::Absent => self.init = Init::Own(vec![Command::always(Vec::new())]),
            Init::Shared => self.init = Init::Own(self.update.clone()),
            Init::Own(_) => {}
        }
        let Init::Own(commands) = &mut self.init else { unreachable!() };
        commands
    }

    /// Takes control of one more variable, which starts as `start` says.
    pub fn adopt(&mut self, start: Assign) {
        self.controls.push(start.place.clone());
        self.listed.push((start.place.clone(), Time::Old));
        for command in self.separate_init() {
            command.assigns.push(start.clone());
        }
    }

    /// Keeps what it could do before its guards were weakened: its `default`, and doing nothing.
    fn keep_fallbacks(&mut self) {
        self.kind = AtomKind::Lazy;
        for command in self.commands_mut() {
            command.guard.get_or_insert(Expr::truth(true));
        }
    }

    fn loosen(&mut self, rng: &mut Rng) {
        let extra = command(rng, &self.controls, &self.scope());
        let at = rng.below(self.update.len() + 1);
        match (self.update.get_mut(at), rng.below(3)) {
            (None, 0) => self.update.push(extra),
            (Some(command), 0) => command.guard = Some(Expr::truth(true)),
            (Some(command), 1) => {
                command.assigns.iter_mut().take(1).for_each(|assign| assign.value = None);
                return;
            }
            _ => {}
        }
        self.keep_fallbacks();
    }

    fn mutate(&mut self, rng: &mut Rng) {
        let scope = self.scope();
        let fresh = command(rng, &self.controls, &scope);
        if self.update.is_empty() {
            return self.update.push(fresh);
        }
        let at = rng.below(self.update.len());
        match rng.below(12) {
            0 | 1 => self.update.push(fresh),
            2 | 3 => drop(self.update.remove(at)),
            4 | 5 => self.update[at].assigns = fresh.assigns,
            6 => self.update[at].guard = fresh.guard,
            7 | 8 => self.update[at].require(scope.guard(rng)),
            9 => self.kind = rng.one_of(&[AtomKind::Plain, AtomKind::Lazy, AtomKind::Event]),
            10 => drop(self.listed.pop()),
            _ => self.init = Init::Absent,
        }
    }
}

impl Component {
    /// Stops controlling a variable, which becomes an input.
    pub fn release(&mut self, variable: &Variable) {
        for atom in &mut self.atoms {
            atom.controls.retain(|place| place.variable != *variable);
            for command in atom.commands_mut() {
                command.assigns.retain(|assign| assign.place.variable != *variable);
            }
        }
        self.atoms.retain(|atom| !atom.controls.is_empty());
        self.inputs.push(variable.clone());
    }

    /// Removes a variable, and allows whatever any value of it would have allowed.
    pub fn forget(&mut self, variable: &Variable) {
        self.release(variable);
        self.inputs.retain(|input| input != variable);
        let uses = |expr: &Expr| expr.mentions().iter().any(|(it, _)| it.variable == *variable);
        for atom in &mut self.atoms {
            atom.listed.retain(|(place, _)| place.variable != *variable);
            if atom.update.iter().any(|command| command.guard.as_ref().is_some_and(uses)) {
                atom.keep_fallbacks();
            }
            for command in atom.commands_mut() {
                if command.guard.as_ref().is_some_and(uses) {
                    command.guard = Some(Expr::truth(true));
                }
                for assign in &mut command.assigns {
                    assign.value.take_if(|value| uses(value));
                }
            }
        }
    }

    pub fn any_atom(&mut self, rng: &mut Rng) -> Option<&mut Atom> {
        let at = rng.below(self.atoms.len().max(1));
        self.atoms.get_mut(at)
    }

    /// Allows a little more.
    pub fn loosen(&mut self, rng: &mut Rng) {
        if let Some(atom) = self.any_atom(rng) {
            atom.loosen(rng);
        }
    }

    /// Makes one small change, for better or worse.
    pub fn mutate(&mut self, rng: &mut Rng) {
        if let Some(atom) = self.any_atom(rng) {
            atom.mutate(rng);
        }
    }

    /// Makes an atom take private steps, counted in the variable `name`, before each command.
    pub fn slow_down(&mut self, rng: &mut Rng, name: &str) {
        let steps = rng.one_of(&[1, 1, 2]);
        let lag = Variable::new(name, Sort::Range { max: steps });
        let Some(atom) = self.any_atom(rng) else { return };
        atom.adopt(lag.becomes(lag.literal(0)));
        for command in &mut atom.update {
            command.require(lag.with(BinaryOp::Eq, steps));
            command.assigns.push(lag.becomes(lag.literal(0)));
        }
        let step = lag.becomes(lag.with(BinaryOp::Add, 1));
        atom.update.push(Command::when(lag.with(BinaryOp::Lt, steps), vec![step]));
        self.private.push(lag);
    }
}
