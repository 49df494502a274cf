//! Lists the rounds after one state. A scalar that may take any value takes each only once
//! something looks at it.

use refine_lang::model::{Phase, Time, Value, VarId};

use super::code::{OPEN, Registers};
use super::machine::{Alternative, Machine, Program};
use crate::interpret::Partial;
use crate::schedule::{Monitor, Stop, tuning};

/// Why a listing ends early.
#[derive(Clone, Copy, Debug)]
pub enum Halt {
    /// One state has too many rounds to list.
    TooWide,
    Stopped(Stop),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// A round that has been found. The same one may be found several times.
pub struct Successor<'a> {
    pub state: &'a [u64],
    pub label: &'a [u64],
    /// Empty for round 0.
    pub probes: &'a [bool],
    machine: &'a Machine,
    values: &'a [Value],
}

impl Successor<'_> {
    /// The new value of all that the system has.
    fn values(&self) -> Partial {
        let mut round = self.machine.system.blank();
        for var in self.machine.system.vars() {
            round[var.index()] =
                Some(self.values[var.index()]).map(|it| if it == OPEN { 0 } else { it });
        }
        round
    }
}

type Visitor<'v> = &'v mut dyn FnMut(&Successor<'_>);

pub struct Lister<'a> {
    machine: &'a Machine,
    monitor: &'a Monitor,
    phase: Phase,
    program: &'a Program,
    registers: Registers,
    from: Vec<u64>,
    /// The new state, the label, and a word that nothing reads.
    packed: Vec<u64>,
    /// The new values that have been overwritten.
    trail: Vec<(VarId, Value)>,
    /// The values of the assignments at hand.
    values: Vec<Value>,
    probes: Vec<bool>,
    /// For each stage, how many given scalars it must assign.
    owed: Vec<usize>,
    tries: usize,
    most_tries: usize,
}

impl<'a> Lister<'a> {
    /// It gives up on a state whose rounds take more than `most_tries` choices to list.
    pub fn new(machine: &'a Machine, most_tries: usize, monitor: &'a Monitor) -> Self {
        let registers = Registers::new(&machine.code, machine.homes.len());
        let packed = vec![0; machine.state.words + machine.label.words + 1];
        let (from, trail, values, probes, owed) = Default::default();
        let (phase, program) = (Phase::Init, &machine.programs[Phase::Init as usize]);
        Self {
            machine,
            monitor,
            phase,
            program,
            registers,
            from,
            packed,
            trail,
            values,
            probes,
            owed,
            tries: 0,
            most_tries,
        }
    }

    /// Visits the rounds after `from`, or round 0. `label` is for a machine that is given it.
    pub fn list(
        &mut self,
        from: Option<&[u64]>,
        label: &[u64],
        visit: Visitor<'_>,
    ) -> Result<(), Halt> {
        let machine = self.machine;
        let phase = if from.is_some() { Phase::Update } else { Phase::Init };
        if std::mem::replace(&mut self.phase, phase) != phase {
            self.registers.new.fill(0);
            self.program = &machine.programs[phase as usize];
        }
        self.start(from, label);
        self.owed.clear();
        self.owed.resize(self.program.stages.len(), 0);
        for &(_, stage) in
            self.program.bound.iter().filter(|(var, _)| differs(machine, &self.registers, *var))
        {
            let Some(stage) = stage else { return Ok(()) };
            self.owed[stage] += 1;
        }
        let listed = self.stage(0, visit);
        self.undo(0);
        let work = std::mem::take(&mut self.registers.work) + machine.state.fields.len() / 2;
        self.monitor.spend(
            tuning::LISTING_PER_INSTRUCTION * work
                + tuning::LISTING_PER_CHOICE * std::mem::take(&mut self.tries),
        )?;
        listed
    }

    /// The values in the first round after `from` that is wanted, which there must be.
    pub fn find(
        &mut self,
        from: Option<&[u64]>,
        is_wanted: impl Fn(&Successor<'_>) -> bool,
    ) -> Result<Partial, Halt> {
        let mut found = None;
        self.list(from, &[], &mut |round| {
            if found.is_none() && is_wanted(round) {
                found = Some(round.values());
            }
        })?;
        Ok(found.expect("the round has been listed before"))
    }

    /// Sets the old values, and the new ones to those of a round in which nothing is assigned.
    fn start(&mut self, from: Option<&[u64]>, label: &[u64]) {
        let (machine, Registers { old, new, versions, .. }) = (self.machine, &mut self.registers);
        self.from.clear();
        self.from.extend_from_slice(from.unwrap_or(&[]));
        self.from.resize(machine.state.words, 0);
        for (var, value) in machine.state.values(&self.from) {
            (old[var.index()], new[var.index()]) = (value, value);
        }
        self.program.open.iter().for_each(|var| new[var.index()] = OPEN);
        let (state, rest) = self.packed.split_at_mut(machine.state.words);
        if machine.is_label_given {
            machine.label.values(label).for_each(|(var, value)| new[var.index()] = value);
        } else {
            machine.label.pack(|var| settled(new[var.index()]), &mut rest[..machine.label.words]);
        }
        if machine.is_label_given || !self.program.unsettled.is_empty() {
            machine.state.pack(|var| settled(new[var.index()]), state);
        } else {
            state.copy_from_slice(&self.from);
        }
        versions[Time::Old as usize] += 1;
    }

    #[inline]
    fn write(&mut self, var: VarId, value: Value) -> Value {
        let before = std::mem::replace(&mut self.registers.new[var.index()], value);
        let change = settled(before) ^ settled(value);
        for (word, shift) in self.machine.homes[var.index()] {
            self.packed[word as usize] ^= change << shift;
        }
        before
    }

    fn undo(&mut self, length: usize) {
        while self.trail.len() > length
            && let Some((var, value)) = self.trail.pop()
        {
            self.write(var, value);
        }
    }

    /// Tries again with each value of the scalar that was needed.
    fn with_each(
        &mut self,
        var: VarId,
        mut again: impl FnMut(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let length = self.trail.len();
        self.trail.push((var, OPEN));
        for value in 0..=self.machine.system.module[var].sort.max() {
            self.write(var, value);
            again(self)?;
        }
        self.undo(length);
        Ok(())
    }

    fn count_try(&mut self) -> Result<(), Halt> {
        self.tries += 1;
        self.registers.versions[Time::New as usize] += 1;
        if self.tries > self.most_tries { Err(Halt::TooWide) } else { Ok(()) }
    }

    fn stage(&mut self, at: usize, visit: Visitor<'_>) -> Result<(), Halt> {
        let Some(alternatives) = self.program.stages.get(at) else { return self.finish(0, visit) };
        self.registers.work += alternatives.len() / 2;
        for alternative in alternatives {
            if alternative
                .tests
                .iter()
                .all(|&(word, mask, wanted)| self.from[word] & mask == wanted)
                && alternative.bound.len() >= self.owed[at]
            {
                self.take(at, alternative, visit)?;
            }
        }
        Ok(())
    }

    fn take(
        &mut self,
        at: usize,
        alternative: &'a Alternative,
        visit: Visitor<'_>,
    ) -> Result<(), Halt> {
        let machine = self.machine;
        let paid = alternative.bound.iter().filter(|&&var| differs(machine, &self.registers, var));
        if paid.count() < self.owed[at] {
            return Ok(());
        }
        self.count_try()?;
        let is_enabled = machine.code.run(alternative.guard, &mut self.registers) != 0;
        self.values.clear();
        for (_, value) in alternative.assigns.iter().filter(|_| is_enabled) {
            self.values.push(value.map_or(0, |it| machine.code.run(it, &mut self.registers)));
        }
        if let Some(var) = self.registers.needed.take() {
            return self.with_each(var, |lister| lister.take(at, alternative, visit));
        }
        let length = self.trail.len();
        if is_enabled && self.assign(alternative) {
            self.stage(at + 1, visit)?;
        }
        self.undo(length);
        Ok(())
    }

    /// Gives whether the values agree with those that are given.
    fn assign(&mut self, alternative: &Alternative) -> bool {
        for (position, (targets, code)) in alternative.assigns.iter().enumerate() {
            let whole = self.values[position];
            for (bit, &var) in targets.iter().enumerate() {
                let value = code
                    .map_or(OPEN, |_| if targets.len() == 1 { whole } else { whole >> bit & 1 });
                if !self.machine.is_given[var.index()] {
                    let before = self.write(var, value);
                    self.trail.push((var, before));
                } else if value != OPEN && value != self.registers.new[var.index()] {
                    return false;
                }
            }
        }
        true
    }

    /// Settles what is still open, from this position of the unsettled scalars on.
    fn finish(&mut self, from: usize, visit: Visitor<'_>) -> Result<(), Halt> {
        self.count_try()?;
        let (machine, unsettled) = (self.machine, &self.program.unsettled);
        if let Some(at) =
            (from..unsettled.len()).find(|&at| self.registers.new[unsettled[at].index()] == OPEN)
        {
            return self.with_each(unsettled[at], |lister| lister.finish(at + 1, visit));
        }
        self.probes.clear();
        for &probe in if self.phase == Phase::Update { &machine.probes[..] } else { &[] } {
            self.probes.push(machine.code.run(probe, &mut self.registers) != 0);
        }
        if let Some(var) = self.registers.needed.take() {
            return self.with_each(var, |lister| lister.finish(unsettled.len(), visit));
        }
        let (state, rest) = self.packed.split_at(machine.state.words);
        let (label, probes, values) =
            (&rest[..machine.label.words], &self.probes[..], &self.registers.new[..]);
        visit(&Successor { state, label, probes, machine, values });
        Ok(())
    }
}

#[inline]
fn settled(value: Value) -> Value {
    if value == OPEN { 0 } else { value }
}

/// Whether a given scalar changes or occurs. One that keeps its value is in the state, or is always assigned.
fn differs(machine: &Machine, registers: &Registers, var: VarId) -> bool {
    let resting = if machine.system.is_event(var) { 0 } else { registers.old[var.index()] };
    registers.new[var.index()] != resting
}
