//! What there is to decide about an implementation and a specification.

use refine_lang::model::Level;
use refine_lang::syntax::ast::Item;

use super::frame::Budget;
use super::graph::{BREAKDOWN, Graph};
use super::round::Network;
use crate::differential::reference::graph::Numbering;
use crate::differential::reference::lts::{Lts, Silence};
use crate::differential::reference::{Answers, simulation, traces};

/// One module on its own. None if it takes more steps than these.
pub fn explore(items: &[Item], module: &str, level: Level, steps: usize) -> Option<Graph> {
    Graph::explore(&Network::new(items, module, level, Budget::new(steps)))
}

pub struct Pair {
    pub imp: Graph,
    /// Whether Impl has inputs that take turns only since a process of Spec declares them.
    pub has_foreign_inputs: bool,
    pub spec: Graph,
    pub imp_view: Vec<(usize, usize)>,
    spec_view: Vec<(usize, usize)>,
}

impl Pair {
    /// The level is that of Spec. None if either takes more steps than these.
    pub fn new(items: &[Item], names: [&str; 2], level: Level, steps: usize) -> Option<Self> {
        let mut imp = Network::new(items, names[0], Level::Should, Budget::new(steps));
        let spec = Network::new(items, names[1], level, Budget::new(steps));
        let mut has_foreign_inputs = false;
        for slot in imp.slots.iter_mut().filter(|it| !it.port.is_controlled && !it.is_input) {
            slot.is_input =
                spec.slots.iter().any(|it| it.is_input && it.port.name == slot.port.name);
            has_foreign_inputs |= slot.is_input;
        }
        let (imp, spec) = (Graph::explore(&imp)?, Graph::explore(&spec)?);
        let names = spec.slots.iter().map(|it| it.port.name.as_str());
        let observables: Vec<&str> = names.filter(|it| !it.contains('/')).collect();
        let shown = &mut Numbering::new();
        let (imp_view, spec_view) = (imp.view(&observables, shown), spec.view(&observables, shown));
        Some(Self { imp, has_foreign_inputs, spec, imp_view, spec_view })
    }

    /// A breakdown is a move that Spec never has.
    fn imp_lts(&self, silence: Silence) -> Lts {
        let mut lts = self.imp.lts(&self.imp_view, silence);
        for (node, &state) in lts.examples.iter().enumerate() {
            if !self.imp.after(state).mishaps.is_empty() {
                lts.moves[node].insert(BREAKDOWN, [node].into());
            }
        }
        lts
    }

    pub fn spec_lts(&self, silence: Silence) -> Lts {
        self.spec.lts(&self.spec_view, silence)
    }

    pub fn fails_in(&self, silence: Silence) -> Option<usize> {
        traces::earliest_failure(&self.imp_lts(silence), &self.spec_lts(silence))
    }

    pub fn answers(&self) -> Answers {
        let (imp, spec) = (self.imp_lts(Silence::Counts), self.spec_lts(Silence::Counts));
        let trace_fails_in = traces::earliest_failure(&imp, &spec);
        Answers {
            spec_can_idle: self.spec.can_idle(),
            trace_fails_in,
            stutter_fails_in: trace_fails_in.and_then(|_| self.fails_in(Silence::Hidden)),
            simulation_holds: trace_fails_in.is_none() && simulation::holds(&imp, &spec),
        }
    }
}
