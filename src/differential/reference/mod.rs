//! The reference checker: the definitions of the manual, carried out on explicit states.
//!
//! It uses the flat modules of `refine_lang` and nothing of `refine`, so an engine and its judge
//! cannot share a mistake.

pub mod evaluate;
pub mod graph;
pub mod lts;
pub mod round;
pub mod simulation;
pub mod traces;

use refine_lang::model::{Class, Module, VarId};

use graph::StateGraph;
use lts::{Lts, Silence, View};

/// An implementation and a specification, explored in full.
pub struct Reference {
    pub imp: StateGraph,
    pub spec: StateGraph,
    /// The observables, in one order, as scalars of each module.
    pub imp_view: View,
    pub spec_view: View,
}

/// Everything that there is to decide about a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answers {
    pub spec_can_idle: bool,
    /// The last round of a shortest counterexample, or `None` if the relation holds.
    pub trace_fails_in: Option<usize>,
    pub stutter_fails_in: Option<usize>,
    pub simulation_holds: bool,
}

impl Reference {
    /// Fails if Impl lacks one of Spec's observables.
    pub fn new(imp: &Module, spec: &Module) -> Result<Self, String> {
        let of_spec: Vec<VarId> = spec.var_ids().filter(|&var| spec[var].is_observable()).collect();
        let counterpart = |&wanted: &VarId| {
            let wanted = &spec[wanted];
            let fits = |&var: &VarId| {
                let var = &imp[var];
                var.name == wanted.name
                    && imp[var.decl].ty == spec[wanted.decl].ty
                    && (var.class == Class::Interface || var.class == wanted.class)
            };
            imp.var_ids().find(fits).ok_or_else(|| format!("Impl has no match for {}", wanted.name))
        };
        let of_imp: Vec<VarId> = of_spec.iter().map(counterpart).collect::<Result<_, _>>()?;
        Ok(Self {
            imp: StateGraph::explore(imp),
            spec: StateGraph::explore(spec),
            imp_view: View::new(imp, &of_imp),
            spec_view: View::new(spec, &of_spec),
        })
    }

    pub fn imp_lts(&self, silence: Silence) -> Lts {
        Lts::new(&self.imp, &self.imp_view, silence)
    }

    pub fn spec_lts(&self, silence: Silence) -> Lts {
        Lts::new(&self.spec, &self.spec_view, silence)
    }

    pub fn answers(&self) -> Answers {
        let (imp, spec) = (self.imp_lts(Silence::Counts), self.spec_lts(Silence::Counts));
        let (weak_imp, weak_spec) = (self.imp_lts(Silence::Hidden), self.spec_lts(Silence::Hidden));
        Answers {
            spec_can_idle: self.spec.can_idle(),
            trace_fails_in: traces::earliest_failure(&imp, &spec),
            stutter_fails_in: traces::earliest_failure(&weak_imp, &weak_spec),
            simulation_holds: simulation::holds(&imp, &spec),
        }
    }
}
