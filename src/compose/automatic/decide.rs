//! Checking one premise.

use std::time::Instant;

use refine_lang::model::Module;

use super::cause::causes;
use super::cut::Modules;
use super::departure::Lead;
use crate::Abort;
use crate::compose::tree::Search;
use crate::monitor::Monitor;
use crate::refinement::{self, Options, Refutation, Relation, Undecided, Verdict, restless_atom};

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
    let outcome = refinement::check(environment, block, options, monitor)?;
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

/// The bits of the latched variables.
pub fn state_bits(module: &Module) -> usize {
    let latched = module.vars.iter().zip(module.latched()).filter(|(_, is_latched)| *is_latched);
    latched.map(|(var, _)| var.sort.bits()).sum()
}

fn private_bits(module: &Module) -> usize {
    let latched = module.vars.iter().zip(module.latched()).filter(|(_, is_latched)| *is_latched);
    latched.filter(|(var, _)| !var.is_observable()).map(|(var, _)| var.sort.bits()).sum()
}
