//! The states from which one round can break a claim, computed once before any search.

use refine_lang::model::{Phase, Time, VarId};

use super::image::product;
use super::{Relations, conjuncts};
use crate::interpret::Partial;
use crate::mdd::Mdd;
use crate::schedule::Stop;
use crate::system::{Claim, Violation};

/// How one claim can be broken in one phase.
struct Break {
    claim: usize,
    /// The old and new values that break it.
    broken: Mdd,
    /// The components that decide the new values in `broken`. No other ever blocks, so none matters.
    cone: Vec<usize>,
    states: Mdd,
}

pub struct BadStates {
    each: Vec<Break>,
    /// For `Phase::Init`, everything or nothing.
    pub states: Mdd,
}

impl BadStates {
    pub fn new(system: &Relations, claims: &[Claim], phase: Phase) -> Result<Self, Stop> {
        let space = &system.space;
        let mut each = Vec::new();
        for (at, claim) in claims.iter().enumerate() {
            let mut parts = conjuncts(space, claim.condition(phase))?;
            let hidden = &claim.hidden;
            parts.push(space.valid(hidden, Time::New)?);
            let kept = product(space, parts, |l| hidden.binary_search(&space.var_at(l)).is_ok())?;
            let broken = kept.complement()?;
            let new_levels = broken.support().into_iter().filter(|level| level.time() == Time::New);
            let seen: Vec<VarId> = new_levels.map(|level| space.var_at(level)).collect();
            let mut parts = system.deciding_parts(&seen, None, phase)?;
            parts.push(broken.clone());
            let states = product(space, parts, |level| level.time() == Time::New)?;
            if !states.is_empty() {
                each.push(Break {
                    claim: at,
                    broken,
                    cone: system.sources(seen, |_| true),
                    states,
                });
            }
        }
        Ok(Self { states: space.any(each.iter().map(|way| way.states.clone()))?, each })
    }

    /// The run through these states, of which the last is bad, and on by a round that breaks a claim.
    pub fn violation(
        &self,
        system: &Relations,
        mut rounds: Vec<Partial>,
        shortest: bool,
    ) -> Result<Violation, Stop> {
        system.fill(&mut rounds)?;
        let (last, claim) = self.last_round(system, rounds.last())?;
        rounds.push(last);
        Ok(Violation { rounds, claim, shortest })
    }

    /// A round that breaks a claim after `old`, which is one of `states`, and that claim.
    pub fn last_round(
        &self,
        system: &Relations,
        old: Option<&Partial>,
    ) -> Result<(Partial, usize), Stop> {
        let known = |var: VarId, _| old.and_then(|old| old[var.index()]);
        for way in &self.each {
            if !way.states.given(known)?.is_empty() {
                let mut new = system.blank();
                system.settle(&way.cone, Some(&way.broken), old, &mut new)?;
                return Ok((new, way.claim));
            }
        }
        unreachable!("the state is in the union of the breaks")
    }
}
