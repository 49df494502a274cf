//! The language of NuSMV. Only what a later round needs is a state variable; the rest is an input
//! or a definition, so that NuSMV counts the states that `refine reach` does.
//!
//! NuSMV has no inputs in its initial states. Where round 0 needs the value of an unlatched `x`,
//! it is eliminated, or else becomes the state variable `x#0`, which is constant afterwards.

mod declarations;
mod names;
mod printer;
mod rounds;
mod slots;
mod table;

use refine_lang::model::{Expr, Module, Phase, Time, VarId};

use self::printer::{Printer, bare};
use self::slots::{SlotRole, Slots};
use self::table::CaseTable;
use super::{heading, plain, too_tangled};
use crate::sat::encode::Projection;
use crate::schedule::{Monitor, Stop};
use crate::system::{Claim, Safety};
use crate::{Abort, interpret};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Keyword {
    Var,
    Ivar,
    Define,
    Assign,
    Init,
    Trans,
    Invarspec,
}

impl Keyword {
    fn constraint(phase: Phase) -> Self {
        if phase == Phase::Init { Self::Init } else { Self::Trans }
    }
}

/// Entries under their keywords, which are repeated only where they must be.
#[derive(Default)]
struct Sections {
    text: String,
    open: Option<Keyword>,
}

impl Sections {
    fn add(&mut self, keyword: Keyword, entry: &str) {
        let holds_many =
            matches!(keyword, Keyword::Var | Keyword::Ivar | Keyword::Define | Keyword::Assign);
        if self.open.replace(keyword) != Some(keyword) || !holds_many {
            self.text += &format!("{keyword:?}\n").to_uppercase();
        }
        self.text += &format!("  {entry}\n");
    }

    fn comment(&mut self, text: &str) {
        self.open = None;
        self.text.push('\n');
        self.text.extend(text.lines().map(|line| format!("-- {line}\n")));
    }
}

/// A file in the making.
pub struct Smv {
    heading: String,
    printer: Printer,
    body: Sections,
    /// For round 0 and for later rounds, whether each slot needs a variable to hold its value.
    is_free: [Vec<bool>; 2],
    /// For each slot, the slot beside which it is declared.
    anchors: Vec<usize>,
    /// The claims' flags, each with the slot beside which it is declared.
    flags: Vec<(usize, String)>,
}

impl Smv {
    /// The module, with a state variable for each scalar that is latched or in `kept`. State `n` of
    /// a path holds their values after round `n`.
    pub fn of_module(module: &Module, kept: &[VarId], monitor: &Monitor) -> Result<Self, Abort> {
        let role = |is_latched: bool| if is_latched { SlotRole::State } else { SlotRole::Passing };
        let mut roles: Vec<SlotRole> = module.latched().into_iter().map(role).collect();
        kept.iter().for_each(|var| roles[var.index()] = SlotRole::State);
        let mut smv = Self::new(module, &roles, heading(module))?;
        let mut first_rounds = smv.first_rounds(module, &[]);
        if !smv.eliminate_from_round_0(module, &mut first_rounds, monitor)? {
            smv.heading += "\nThe variables that end in #0 add to the number of initial states.";
        }
        smv.write_atoms(module, &first_rounds, monitor)?;
        Ok(smv)
    }

    /// The system, with a flag for each claim and the invariant that all are true. The
    /// first `own_scalars` are the implementation's.
    pub fn of_question(
        safety: &Safety,
        own_scalars: usize,
        heading: &str,
        monitor: &Monitor,
    ) -> Result<Self, Abort> {
        let Safety { module: system, claims } = safety;
        let mut smv = Self::new(system, &roles_in(safety), heading.to_owned())?;
        smv.anchor_witness(system, own_scalars);
        let first_rounds = smv.first_rounds(system, claims);
        smv.write_atoms(system, &first_rounds, monitor)?;
        smv.body
            .comment("Each flag tells whether the last round kept a part of the specification.");
        for claim in claims {
            let (flag, mut mentioned) = (format!("kept#{}", smv.flags.len() + 1), Vec::new());
            for phase in [Phase::Init, Phase::Update] {
                let condition = claim.condition(phase);
                let text = if claim.hidden.is_empty() {
                    smv.printer.expr(condition, phase)
                } else {
                    let gates = Projection::new(system, claim, phase, monitor)?;
                    smv.printer.gates(&gates.ok_or_else(|| too_tangled(system, claims))?, phase)
                };
                smv.assign(&flag, phase, &text);
                condition.for_each_var(&mut |var, _| mentioned.push(var));
            }
            smv.flags.push((smv.middle(mentioned).unwrap_or(0), flag));
        }
        let flags: Vec<&str> = smv.flags.iter().map(|(_, flag)| flag.as_str()).collect();
        let all = if flags.is_empty() { "TRUE".to_owned() } else { flags.join(" & ") };
        smv.body.add(Keyword::Invarspec, &all);
        Ok(smv)
    }

    /// A condition on the current state, for a property or a fairness constraint. It may mention
    /// only state variables, and old and new values mean the same.
    pub fn condition(&mut self, expr: &Expr) -> String {
        self.printer.expr(expr, Phase::Init)
    }

    fn new(module: &Module, roles: &[SlotRole], heading: String) -> Result<Self, Abort> {
        let slots = Slots::new(module, roles)?;
        let is_free =
            [slots.all.iter().map(|slot| slot.is_state).collect(), vec![true; slots.all.len()]];
        let anchors = (0..slots.all.len()).collect();
        let printer = Printer { slots, helpers: Vec::new(), shared: Default::default() };
        Ok(Self {
            heading,
            printer,
            body: Sections::default(),
            is_free,
            anchors,
            flags: Vec::new(),
        })
    }

    /// For each atom, its round 0 as far as the state or the claims depend on it.
    fn first_rounds<'a>(
        &mut self,
        module: &'a Module,
        claims: &[Claim],
    ) -> Vec<Option<CaseTable<'a>>> {
        let (slots, is_needed) = (&self.printer.slots, &mut self.is_free[Phase::Init as usize]);
        let need = |expr: &Expr, is_needed: &mut Vec<bool>| {
            expr.for_each_var(&mut |var, _| {
                if let Some(place) = slots.place(var).filter(|&place| !slots.all[place].is_event) {
                    is_needed[place] = true;
                }
            });
        };
        claims.iter().for_each(|claim| need(&claim.init, is_needed));
        let mut tables = Vec::new();
        for atom in module.atoms.iter().rev() {
            let table = CaseTable::new(module, slots, atom, Phase::Init, |place| is_needed[place]);
            let table = Some(table).filter(|table| !table.columns.is_empty());
            table.iter().flat_map(CaseTable::expressions).for_each(|expr| need(expr, is_needed));
            tables.push(table);
        }
        tables.reverse();
        tables
    }

    /// Replaces the tables that involve unlatched values by one constraint without those, if it can.
    fn eliminate_from_round_0(
        &mut self,
        module: &Module,
        tables: &mut [Option<CaseTable>],
        monitor: &Monitor,
    ) -> Result<bool, Stop> {
        let (slots, is_needed) = (&self.printer.slots, &self.is_free[Phase::Init as usize]);
        let is_hidden = |place: usize| is_needed[place] && !slots.all[place].is_state;
        let hidden: Vec<VarId> =
            module.var_ids().filter(|&var| slots.place(var).is_some_and(is_hidden)).collect();
        if hidden.is_empty() {
            return Ok(true);
        }
        let is_involved = |table: &CaseTable| {
            let mut is_involved = table.columns.iter().any(|&place| is_hidden(place));
            for expr in table.expressions() {
                expr.for_each_var(&mut |var, _| is_involved |= hidden.binary_search(&var).is_ok());
            }
            is_involved
        };
        let involved: Vec<_> =
            tables.iter_mut().filter(|t| t.as_ref().is_some_and(is_involved)).collect();
        let relations =
            involved.iter().flat_map(|t| t.as_ref()).map(|t| Expr::any(t.alternatives(slots)));
        let claim = Claim { init: Expr::all(relations), update: Expr::truth(true), hidden };
        let Some(gates) = Projection::new(module, &claim, Phase::Init, monitor)? else {
            return Ok(false);
        };
        involved.into_iter().for_each(|table| *table = None);
        self.is_free[Phase::Init as usize].fill(false);
        let constraint = self.printer.gates(&gates, Phase::Init);
        self.body.comment("Round 0 of the atoms in which it depends on unlatched variables.");
        self.body.add(Keyword::Init, bare(&constraint));
        Ok(true)
    }

    fn write_atoms(
        &mut self,
        module: &Module,
        first_rounds: &[Option<CaseTable>],
        monitor: &Monitor,
    ) -> Result<(), Stop> {
        let controllers = module.controllers();
        for slot in self.printer.slots.all.iter().filter(|slot| slot.is_state && slot.is_event) {
            if controllers[slot.vars[0].index()].is_none() {
                self.body.add(Keyword::Assign, &format!("init({}) := {};", slot.name, slot.zero));
            }
        }
        for (id, first) in module.atom_ids().zip(first_rounds) {
            monitor.check()?;
            self.body.comment(&plain(&interpret::atom_name(module, id)));
            if let Some(first) = first {
                self.write_round(first, Phase::Init, monitor)?;
            }
            let later =
                CaseTable::new(module, &self.printer.slots, &module[id], Phase::Update, |_| true);
            self.write_round(&later, Phase::Update, monitor)?;
        }
        Ok(())
    }
}

/// Only what the atoms and the claims mention is declared.
fn roles_in(safety: &Safety) -> Vec<SlotRole> {
    let module = &safety.module;
    let mut roles = vec![SlotRole::Unused; module.vars.len()];
    let mut mention = |var: VarId, time: Time| {
        let is_state = time == Time::Old && !module[var].is_event();
        roles[var.index()] =
            roles[var.index()].max(if is_state { SlotRole::State } else { SlotRole::Passing });
    };
    for atom in &module.atoms {
        atom.mentions().for_each(|var| mention(var, Time::New));
        atom.reads.iter().for_each(|&var| mention(var, Time::Old));
    }
    for claim in &safety.claims {
        claim.init.for_each_var(&mut mention);
        claim.update.for_each_var(&mut mention);
    }
    let hidden = safety.claims.iter().flat_map(|claim| &claim.hidden);
    hidden.for_each(|var| roles[var.index()] = SlotRole::Unused);
    roles
}
