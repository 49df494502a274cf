//! The rounds of atoms: assignments where one command applies at a time, and relations otherwise.

use refine_lang::model::{AtomKind, Expr, Phase, Sort, Time};

use super::printer::{bare, reference};
use super::table::{CaseTable, Cases, SlotEffect};
use super::{Keyword, Smv};
use crate::schedule::{Monitor, Stop};

impl Smv {
    pub(super) fn write_round(
        &mut self,
        table: &CaseTable,
        phase: Phase,
        monitor: &Monitor,
    ) -> Result<(), Stop> {
        let slots = &self.printer.slots;
        // With one variable, staying put is just one more value in a set.
        let may_stay = match (table.kind(), &table.columns[..], &table.unassigned[..]) {
            (AtomKind::Lazy, &[only], [Some(staying)]) => {
                Some(staying).filter(|_| slots.all[only].is_state && !slots.all[only].is_word())
            }
            _ => None,
        };
        let is_functional = table.kind() == AtomKind::Plain || may_stay.is_some();
        if is_functional && let Some(cases) = table.cases(monitor)? {
            for (&place, cases) in table.columns.iter().zip(&cases) {
                self.write_cases(place, cases, may_stay, phase);
            }
            return Ok(());
        }
        let alternatives: Vec<Expr> = table.alternatives(slots).collect();
        if !alternatives.contains(&Expr::truth(true)) {
            let texts: Vec<String> =
                alternatives.iter().map(|e| self.printer.expr(e, phase)).collect();
            self.body.add(Keyword::constraint(phase), &texts.join("\n  | "));
        }
        Ok(())
    }

    fn write_cases(&mut self, place: usize, cases: &Cases, may_stay: Option<&Expr>, phase: Phase) {
        if cases.effects().all(Option::is_none) {
            return;
        }
        let slot = &self.printer.slots.all[place];
        let (name, target) = (slot.name.clone(), reference(slot, Time::New, phase));
        let is_determined = cases.effects().all(Option::is_some);
        if slot.is_state && (is_determined || !slot.is_word()) {
            let any = match slot.sort {
                Sort::Bool => "{FALSE, TRUE}".to_owned(),
                _ => self.printer.slots.type_name(&slot.sort),
            };
            let mut value = self.case(cases, phase, |value| value.unwrap_or(&any).to_owned());
            if let Some(staying) = may_stay {
                value = format!("{} union {value}", self.printer.expr(staying, phase));
            }
            self.assign(&name, phase, &value);
        } else if is_determined {
            let value = self.case(cases, phase, |value| value.unwrap_or_default().to_owned());
            self.body.add(Keyword::Define, &format!("{target} := {};", bare(&value)));
            self.is_free[phase as usize][place] = false;
        } else {
            let equation = |value: Option<&str>| match value {
                Some(value) => format!("{target} = {value}"),
                None => "TRUE".to_owned(),
            };
            let constraint = self.case(cases, phase, equation);
            self.body.add(Keyword::constraint(phase), &constraint);
        }
    }

    pub(super) fn assign(&mut self, name: &str, phase: Phase, value: &str) {
        let function = if phase == Phase::Init { "init" } else { "next" };
        self.body.add(Keyword::Assign, &format!("{function}({name}) := {};", bare(value)));
    }

    /// A `case` expression whose results are what `result` makes of the values.
    fn case(
        &mut self,
        cases: &Cases,
        phase: Phase,
        result: impl Fn(Option<&str>) -> String,
    ) -> String {
        let guards: Vec<String> =
            cases.arms.iter().map(|(g, _)| self.printer.expr(g, phase)).collect();
        let mut show = |effect: &SlotEffect| {
            result(effect.as_ref().map(|value| self.printer.expr(value, phase)).as_deref())
        };
        if cases.arms.is_empty() {
            return show(&cases.otherwise);
        }
        let guards = guards.iter().map(|guard| bare(guard)).chain(["TRUE"]);
        let arms = guards.zip(cases.effects());
        let arms = arms.map(|(guard, effect)| format!("    {guard} : {};\n", bare(&show(effect))));
        format!("case\n{}  esac", arms.collect::<String>())
    }
}
