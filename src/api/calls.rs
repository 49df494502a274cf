//! `check`, `verify`, `prove` and `find_breakdown`.

use refine_lang::Dialect;
use refine_lang::check::allows_everything;
use refine_lang::model::Module;
use refine_lang::proof::Lemma;
use refine_lang::property::Property;

use crate::compose::{self, Checked};
use crate::engine::{self, Strategy};
use crate::error::{Abort, Error};
use crate::refinement::{Options, Verdict, aligned};
use crate::report::{BrokenDown, Lemmas, Verification};
use crate::schedule::Monitor;
use crate::temporal::{self, VerifyOptions};
use crate::traces::Trace;

/// Decides whether `imp` refines `spec`. A limit makes the verdict [`Verdict::Unknown`].
///
/// # Errors
///
/// [`Error::Input`] if the modules do not fit together, or if `spec` has no outputs and so allows
/// everything. Under [`Dialect::Mocha`] in `options` such a `spec` is taken.
pub fn check(
    imp: &Module,
    spec: &Module,
    options: &Options,
    monitor: &Monitor,
) -> Result<Checked, Error> {
    require_outputs(spec, options.dialect)?;
    let spec = options.level.applied_to(spec)?;
    let (imp, spec) = aligned(imp, &spec)?;
    let checked = compose::check(&imp, &spec, options, monitor)?;
    let run = match &checked.outcome.verdict {
        Verdict::Fails(refutation) => Some(refutation.run()),
        Verdict::Holds | Verdict::Unknown(_) => None,
    };
    Ok(Checked { trace: run.map(|run| Trace::new(imp.into_owned(), run.clone())), ..checked })
}

/// Decides each of the properties, which must have been loaded for `module`. A limit makes the
/// verdicts that are still open unknown. If the module can break down, all of them fail.
///
/// # Errors
///
/// [`Error::Input`] if a property cannot be judged, as when no run is fair.
pub fn verify(
    module: &Module,
    properties: &[Property],
    options: &VerifyOptions,
    monitor: &Monitor,
) -> Result<Verification, Error> {
    let verified = temporal::verify(module, properties, options, monitor)?;
    let found = Verification::of_some(
        module,
        properties,
        0..properties.len(),
        &verified,
        monitor.progress(),
    )?;
    Ok(Verification { within: options.within.as_ref().map(|it| it.text.clone()), ..found })
}

/// Checks a written proof: all the lemmas that [`Loader::lemmas`](refine_lang::Loader::lemmas) gave
/// for one file. `options` say how to search; each lemma has its own relation and witness.
///
/// # Errors
///
/// [`Abort::Stopped`] if a limit is reached before the searches begin. After that a limit leaves
/// lemmas undecided.
pub fn prove(lemmas: Vec<Lemma>, options: &Options, monitor: &Monitor) -> Result<Lemmas, Abort> {
    let rulings = compose::prove(&lemmas, &vec![true; lemmas.len()], options, monitor)?;
    Ok(Lemmas::new(lemmas, rulings, &monitor.progress())?)
}

/// A run of `module` that breaks down, if there is one. Whatever explores a module asks this first:
/// what follows a breakdown means nothing. With `shortest` it looks for a shortest run however long
/// that takes.
///
/// # Errors
///
/// [`Abort::Stopped`] if a limit is reached.
pub fn find_breakdown(
    module: &Module,
    strategy: Strategy,
    shortest: bool,
    monitor: &Monitor,
) -> Result<Option<BrokenDown>, Abort> {
    let found = engine::find_breakdown(module, strategy, shortest, monitor)?;
    Ok(found.map(|it| BrokenDown::new(module.clone(), it.run, it.shortest)).transpose()?)
}

pub(super) fn require_outputs(spec: &Module, dialect: Dialect) -> Result<(), Error> {
    let refusal = allows_everything(spec).filter(|_| dialect == Dialect::Strict);
    refusal.map_or(Ok(()), |error| Err(error.into()))
}
