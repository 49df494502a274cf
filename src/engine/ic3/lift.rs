//! Lifting: from one state and its inputs to a cube of states that the inputs take the same way.
//!
//! The cube is what a three-valued simulation needs to know: each target is justified backwards,
//! through the cheaper operand of each false gate.

use crate::sat::aig::Lit;
use crate::sat::circuit::{Circuit, Cube};
use crate::sat::solver::Solver;

/// All states in `cube`, given that exactly the inputs in `raised` are true, reach the targets.
pub struct Lifted {
    pub cube: Cube,
    pub raised: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Note {
    /// The call that evaluated the node last, and that justified it last.
    evaluated: u64,
    justified: u64,
    value: bool,
    /// About how many latches it takes to justify the value.
    cost: u32,
}

pub struct Lifter<'a> {
    circuit: &'a Circuit,
    notes: Vec<Note>,
    call: u64,
}

impl<'a> Lifter<'a> {
    pub fn new(circuit: &'a Circuit) -> Self {
        Self { circuit, notes: vec![Note::default(); circuit.aig.node_count()], call: 0 }
    }

    /// Lifts the last model of `solver`, in which all `targets` are true.
    pub fn lift(&mut self, solver: &Solver, targets: &[Lit]) -> Lifted {
        self.call += 1;
        let raised = self.evaluate(solver, targets);
        let (mut cube, mut pending) = (Vec::new(), targets.to_vec());
        // Choices wait until nothing else is left, since by then an operand may come for free.
        let mut choices: Vec<[Lit; 2]> = Vec::new();
        while let Some(lit) = pending.pop().or_else(|| choices.pop().map(|c| self.cheaper(c))) {
            let note = &mut self.notes[lit.node()];
            if note.cost == 0 || std::mem::replace(&mut note.justified, self.call) == self.call {
                continue;
            }
            let value = note.value;
            match self.circuit.aig.gate(lit.node()) {
                None => cube.push(Lit::of(lit.node()) ^ !value),
                Some(operands) if value => pending.extend(operands),
                Some([a, b]) if self.value(a) => pending.push(b),
                Some([a, b]) if self.value(b) => pending.push(a),
                Some(operands) => choices.push(operands),
            }
        }
        cube.sort_unstable();
        Lifted { cube, raised }
    }

    fn value(&self, lit: Lit) -> bool {
        self.notes[lit.node()].value != lit.is_negated()
    }

    fn cheaper(&self, [a, b]: [Lit; 2]) -> Lit {
        let price = |lit: Lit| {
            let note = &self.notes[lit.node()];
            if note.justified == self.call { 0 } else { note.cost }
        };
        if price(a) <= price(b) { a } else { b }
    }

    /// Notes the value and the cost of each node under the targets, and returns the true inputs.
    fn evaluate(&mut self, solver: &Solver, targets: &[Lit]) -> Vec<usize> {
        let mut raised = Vec::new();
        let mut pending: Vec<usize> = targets.iter().map(|target| target.node()).collect();
        while let Some(&node) = pending.last() {
            let is_due = |node: usize| self.notes[node].evaluated != self.call;
            let (value, cost) = match self.circuit.aig.gate(node) {
                _ if !is_due(node) => {
                    pending.pop();
                    continue;
                }
                Some([a, b]) if is_due(a.node()) || is_due(b.node()) => {
                    pending.extend([a.node(), b.node()]);
                    continue;
                }
                Some([a, b]) => {
                    let (left, right) = (self.notes[a.node()].cost, self.notes[b.node()].cost);
                    match (self.value(a), self.value(b)) {
                        (true, true) => (true, left.saturating_add(right)),
                        (true, false) => (false, right),
                        (false, true) => (false, left),
                        (false, false) => (false, left.min(right)),
                    }
                }
                None => {
                    let (value, is_latch) =
                        (solver.value(Lit::of(node)), self.circuit.is_latch(node));
                    if value && !is_latch {
                        raised.push(node);
                    }
                    (value, u32::from(is_latch))
                }
            };
            self.notes[node] = Note { evaluated: self.call, justified: 0, value, cost };
            pending.pop();
        }
        raised
    }
}
