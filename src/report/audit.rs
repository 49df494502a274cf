//! What became of the waivers and the requirements in one command.

use std::sync::Arc;

use super::Status;
use crate::deviation::{Clause, Deviation, Oracle, Waiver, Waivers};

#[derive(Debug, Default)]
pub struct Audit {
    pub waived: Vec<Arc<Deviation>>,
    /// The waivers that matched nothing, and whether other commands may have a use for them.
    pub unused: Vec<Waiver>,
    pub are_shared: bool,
    /// If they were asked for: each with whether a run obeyed it, unless that is not known.
    pub requirements: Option<Vec<(Clause, Option<bool>)>>,
}

impl Audit {
    pub fn new(waivers: &Waivers, mut waived: Vec<Arc<Deviation>>) -> Self {
        waived.sort_by_key(|it| it.waiver.as_ref().map(|it| it.span.start));
        let unused = waivers.all.iter().filter(|waiver| waived.iter().all(|it| it.id != waiver.id));
        Self {
            unused: unused.cloned().collect(),
            waived,
            are_shared: waivers.are_shared,
            requirements: None,
        }
    }

    pub fn of(oracle: &Oracle) -> Self {
        let audit = Self::new(&oracle.waivers, oracle.waived.clone());
        audit.with(oracle.setup.notes_requirements.then(|| oracle.requirements()), true)
    }

    /// `are_final` unless a run that was not found may obey more of them.
    pub fn with(self, requirements: Option<Vec<(Clause, bool)>>, are_final: bool) -> Self {
        let known = |(clause, is_obeyed): (Clause, bool)| {
            (clause, (is_obeyed || are_final).then_some(is_obeyed))
        };
        let mut requirements = requirements.map(|all| Vec::from_iter(all.into_iter().map(known)));
        requirements
            .iter_mut()
            .for_each(|all| all.sort_by_key(|it| (it.0.span.file, it.0.span.start)));
        Self { requirements, ..self }
    }

    pub fn has_stale_waivers(&self) -> bool {
        !self.unused.is_empty() && !self.are_shared
    }

    /// Of a command that has found nothing else wrong.
    pub fn status(&self) -> Status {
        if self.has_stale_waivers() { Status::Fails } else { Status::Holds }
    }
}
