//! The states from which one round can break a claim, computed once before any search.

use refine_lang::model::{Phase, Time, VarId};

use super::image::product;
use super::system::{System, conjuncts};
use crate::mdd::Mdd;
use crate::monitor::Stop;
use crate::safety::{Claim, Partial};

/// How one claim can be broken in one phase.
struct Breach {
    claim: usize,
    /// The old and new values that break it.
    broken: Mdd,
    /// The movers that decide the new values in `broken`. No other ever blocks, so none matters.
    cone: Vec<usize>,
    states: Mdd,
}

pub struct Breaches {
    each: Vec<Breach>,
    /// For `Phase::Init`, everything or nothing.
    pub states: Mdd,
}

impl Breaches {
    pub fn new(system: &System, claims: &[Claim], phase: Phase) -> Result<Self, Stop> {
        let space = &system.space;
        let mut each = Vec::new();
        for (at, claim) in claims.iter().enumerate() {
            let mut parts = conjuncts(space, claim.condition(phase))?;
            let hidden = &claim.hidden;
            parts.push(space.valid(hidden, Time::New)?);
            let kept = product(space, parts, |l| hidden.binary_search(&space.var_at(l)).is_ok())?;
            let broken = kept.complement()?;
            let new_levels = broken.support().into_iter().filter(|level| level.time() == Time::New);
            let cone =
                system.sources(new_levels.map(|level| space.var_at(level)).collect(), |_| true);
            let mut parts = system.parts(cone.iter().copied(), phase);
            parts.push(broken.clone());
            let states = product(space, parts, |level| level.time() == Time::New)?;
            if !states.is_empty() {
                each.push(Breach { claim: at, broken, cone, states });
            }
        }
        Ok(Self { states: space.any(each.iter().map(|breach| breach.states.clone()))?, each })
    }

    /// A round that breaks a claim after `old`, which is one of `states`, and that claim.
    pub fn last_round(
        &self,
        system: &System,
        old: Option<&Partial>,
    ) -> Result<(Partial, usize), Stop> {
        let known = |var: VarId, _| old.and_then(|old| old[var.index()]);
        for breach in &self.each {
            if !breach.states.given(known)?.is_empty() {
                let mut new = system.blank();
                system.settle(&breach.cone, Some(&breach.broken), old, &mut new)?;
                return Ok((new, breach.claim));
            }
        }
        unreachable!("the state is in the union of the breaches")
    }
}
