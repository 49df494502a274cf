//! Whether Impl keeps the fairness of Spec, once Spec is known to allow its finite runs.
//!
//! Both are listed state by state. If Spec wins the game of fair simulation, it holds. If not,
//! `lasso` looks for a fair run of Impl that no fair run of Spec matches, and is exact.

mod blame;
mod game;
mod graphs;
mod lasso;
mod profile;

pub use blame::{ActionRef, Blame, Conduct, Starvation};

use super::{Pair, Relation};
use crate::error::Abort;
use crate::explicit::Unlisted;
use crate::schedule::Monitor;
use graphs::{Graphs, Question};

pub enum Liveness {
    Kept,
    Broken(Box<Starvation>),
    /// The rounds are too many to list. Or, under `simulation`, Spec needs hindsight.
    Open,
}

pub fn check(pair: &Pair, relation: Relation, monitor: &Monitor) -> Result<Liveness, Abort> {
    monitor.begin(format!(
        "deciding whether {} keeps the fairness of {}",
        pair.imp.name, pair.spec.name
    ));
    let question = Question::new(pair, relation == Relation::Stutter, monitor)?;
    let search = || {
        let mut graphs = Graphs::new(&question, monitor)?;
        if game::spec_wins(&mut graphs)? {
            return Ok((true, None));
        }
        Ok((false, lasso::find(&mut graphs)?))
    };
    match search() {
        Ok((_, Some(lasso))) => {
            Ok(Liveness::Broken(blame::explain(pair, &question, lasso)?.into()))
        }
        Ok((false, None)) if relation == Relation::Simulation => Ok(Liveness::Open),
        Ok((_, None)) => Ok(Liveness::Kept),
        Err(Unlisted::TooWide) => Ok(Liveness::Open),
        Err(Unlisted::Stopped(stop)) => Err(stop.into()),
    }
}
