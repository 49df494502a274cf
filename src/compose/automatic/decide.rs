//! Checking one premise.

use std::time::{Duration, Instant};

use refine_lang::model::{AtomKind, Module};

use super::cause::causes;
use super::cut::Modules;
use super::departure::Lead;
use crate::compose::threads;
use crate::compose::tree::Search;
use crate::engine::Strategy;
use crate::monitor::Monitor;
use crate::refinement::{
    self, Engine, Options, Outcome, Refutation, Relation, Undecided, Verdict, restless_atom,
};
use crate::{Abort, Error};

/// How long the solver has a synchronous premise to itself.
const SOLVER_HEAD_START: Duration = Duration::from_millis(200);

pub enum Decision {
    Holds(Search),
    Fails {
        lead: Lead,
        /// No run of the environment with fewer rounds is beyond the block.
        fewest_rounds: usize,
    },
    /// Under `stutter`, the block or its environment cannot idle.
    Restless,
    /// The forced method or engine cannot tell.
    Open,
}

/// `options` give the relation.
pub fn decide(premise: &Modules, options: &Options, monitor: &Monitor) -> Result<Decision, Abort> {
    let start = Instant::now();
    let Modules { environment, block } = premise;
    if options.relation == Some(Relation::Stutter) {
        // While one block takes silent steps, everything else has to wait for it.
        for module in [block, environment] {
            if restless_atom(module, monitor)?.is_some() {
                return Ok(Decision::Restless);
            }
        }
    }
    let outcome = search(premise, options, monitor)?;
    let (run, fewest_rounds) = match (outcome.method(), outcome.verdict) {
        (Some(method), Verdict::Holds) => {
            let atoms = environment.atoms.len() + block.atoms.len();
            let state_bits = state_bits(environment) + private_bits(block);
            return Ok(Decision::Holds(Search {
                method,
                atoms,
                state_bits,
                time: start.elapsed(),
            }));
        }
        (_, Verdict::Fails(Refutation::Run(found))) => {
            let rounds = if found.shortest { found.run.rounds.len() } else { 0 };
            (found.run, rounds)
        }
        (_, Verdict::Fails(Refutation::Game(game))) => (game.run, 0),
        (_, Verdict::Unknown(Undecided::Stopped(stop))) => return Err(stop.into()),
        _ => return Ok(Decision::Open),
    };
    Ok(Decision::Fails { lead: Lead { causes: causes(premise, &run), run }, fewest_rounds })
}

/// Most premises fail within a few rounds or hold by a short induction. Where all atoms move in
/// every round the solver shows either long before the diagrams are even built.
fn search(premise: &Modules, options: &Options, monitor: &Monitor) -> Result<Outcome, Error> {
    let Modules { environment, block } = premise;
    let by = |engine: Engine, monitor: &Monitor| {
        refinement::check(environment, block, &Options { engine, ..options.clone() }, monitor)
    };
    let is_synchronous = environment.atoms.iter().all(|atom| atom.kind != AtomKind::Lazy);
    if options.strategy() != Strategy::default() || !is_synchronous || private_bits(block) > 0 {
        return by(options.engine, monitor);
    }
    let is_final = |result: &Result<Outcome, Error>| {
        !result.as_ref().is_ok_and(|outcome| matches!(outcome.verdict, Verdict::Unknown(_)))
    };
    match threads::race((Engine::Sat, Engine::Bdd), SOLVER_HEAD_START, monitor, by, is_final) {
        (Ok(_), Some(fault @ Err(_))) => fault,
        (solver, _) if is_final(&solver) => solver,
        (_, diagrams) => diagrams.unwrap_or_else(|| by(Engine::Bdd, monitor)),
    }
}

/// The bits of the latched variables.
pub fn state_bits(module: &Module) -> usize {
    let latched = module.vars.iter().zip(module.latched()).filter(|(_, is_latched)| *is_latched);
    latched.map(|(var, _)| var.sort.bits()).sum()
}

fn private_bits(module: &Module) -> usize {
    let latched = module.vars.iter().zip(module.latched()).filter(|(_, is_latched)| *is_latched);
    latched.filter(|(var, _)| !var.is_observable()).map(|(var, _)| var.sort.bits()).sum()
}
