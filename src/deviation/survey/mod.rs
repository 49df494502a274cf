//! All the deviations of an implementation, each with a shortest run.
//!
//! Two searches race. One lists the pairs of a state of Impl and the hypotheses on Spec, and is
//! exact. The other asks the engines, and so copes with wide data. The oracle names every deviation.

mod findings;
mod listed;
mod shadow;
mod walks;
mod witnessed;

use std::sync::{Mutex, PoisonError};

pub use findings::{DeviantRun, SurveyPlan, Surveyed};

use crate::error::{Abort, Error};
use crate::refinement::Pair;
use crate::schedule::{Contender, Monitor, Share, tuning};
use findings::Findings;

/// A way to search, with its name. It tells whether it got to the end.
type Surveyor = (&'static str, fn(&mut Findings, &Monitor) -> Result<bool, Abort>);

pub const SEARCHES: [Surveyor; 2] = [("explicit", listed::search), ("eager", witnessed::search)];

/// Impl cannot break down.
pub fn survey(pair: &Pair, plan: &SurveyPlan, monitor: &Monitor) -> Result<Surveyed, Error> {
    survey_by(&SEARCHES, pair, plan, monitor)
}

/// For a pair that is known to hold. No verdict rests on it, so it has only so much work.
pub fn requirements_reached(
    pair: &Pair,
    plan: &SurveyPlan,
    monitor: &Monitor,
) -> Result<Surveyed, Error> {
    let listed = plan.notes_requirements.then(|| Findings::new(pair, plan)).transpose()?;
    let nothing = listed.map(|mut it| it.surveyed()).unwrap_or_default();
    if nothing.requirements.is_empty() {
        return Ok(nothing);
    }
    monitor.begin("looking for the requirements that runs reach");
    let found = monitor.job(|| {
        let grace = monitor.grace(tuning::FOR_REQUIREMENTS);
        monitor.optional("requirements", Some(&grace), || Ok(survey(pair, plan, monitor)?))
    })?;
    Ok(found.filter(|it| !it.requirements.is_empty()).unwrap_or(nothing))
}

pub fn survey_by(
    searches: &[Surveyor],
    pair: &Pair,
    plan: &SurveyPlan,
    monitor: &Monitor,
) -> Result<Surveyed, Error> {
    let furthest = &Mutex::new(Surveyed::default());
    let contenders = Vec::from_iter(searches.iter().map(|&(name, search)| {
        Contender::new(name, Share::WHOLE, move || {
            let mut findings = Findings::new(pair, plan)?;
            let (ending, found) = (search(&mut findings, monitor), findings.surveyed());
            if matches!(ending, Ok(true)) {
                return Ok(Some(Surveyed {
                    is_complete: !findings.has_open_requirements,
                    ..found
                }));
            }
            let mut known = furthest.lock().unwrap_or_else(PoisonError::into_inner);
            if found.progress() >= known.progress() {
                *known = found;
            }
            ending.map(|_| None)
        })
    }));
    let ending =
        monitor.job(|| monitor.race(&contenders, tuning::SET_UP_PER_ATOM * pair.imp.atoms.len()));
    let unfinished = std::mem::take(&mut *furthest.lock().unwrap_or_else(PoisonError::into_inner));
    match ending {
        Ok(Some(found)) => Ok(found),
        Ok(None) => Ok(unfinished),
        Err(Abort::Stopped(stop)) => Ok(Surveyed { stop: Some(stop), ..unfinished }),
        Err(Abort::Failed(error)) => Err(error),
    }
}
