//! Which values an atom may look at.

use super::{Access, Checked, Checker};
use crate::diagnostic::{Diagnostic, codes};
use crate::model::{Phase, Time, VarId};
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn check_access(&self, var: VarId, time: Time, span: Span) -> Checked<()> {
        let (Access::Within(atom, phase), Some(variables)) = (self.access, self.variables) else {
            return Ok(());
        };
        let allowed = match time {
            Time::Old => phase == Phase::Update && atom.reads(var),
            Time::New => atom.awaits.binary_search(&var).is_ok(),
        };
        if allowed {
            return Ok(());
        }
        let module = variables.module;
        let list = if time == Time::Old { &atom.reads } else { &atom.awaits };
        let decl = &module[module[var].decl];
        let is_partly_listed = decl.vars.iter().any(|other| list.binary_search(other).is_ok());
        let name = if is_partly_listed { module.name_in_text(var) } else { &decl.name };
        let is_own = atom.controls.binary_search(&var).is_ok();
        let (code, message, help) = match time {
            Time::Old if phase == Phase::Init => (
                codes::INIT_READS,
                format!("`init` reads `{name}`, which has no value before round 0"),
                if is_own {
                    "give `init` commands of its own, which use constants and awaited values".into()
                } else {
                    format!("await `{name}` and use its new value, or give `init` its own commands")
                },
            ),
            Time::Old => (
                codes::NOT_READ,
                format!("the atom does not read `{name}`"),
                if atom.awaits.binary_search(&var).is_ok() {
                    format!("add `{name}` to `reads`, or write a prime for its new value")
                } else {
                    format!("add `{name}` to `reads`")
                },
            ),
            Time::New => (
                codes::NOT_AWAITED,
                format!("the atom does not await `{name}`"),
                if is_own {
                    "an atom cannot see the new values that it controls: repeat the value, or \
                     split the atom in two"
                        .into()
                } else {
                    format!("add `{name}` to `awaits`")
                },
            ),
        };
        Err(Diagnostic::error(code, message)
            .label(span, "used here")
            .label(atom.span, "in this atom")
            .help(help))
    }
}
