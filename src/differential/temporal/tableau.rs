//! Whether some fair run satisfies a path formula, by the classic tableau: a state of the product
//! guesses, for each temporal operator, what is true one round later.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::explicit::{Kripke, Set, connect, fixpoint};
use super::syntax::{Binary, Formula, Unary};

#[derive(Clone)]
pub struct Arc {
    pub from: usize,
    pub to: usize,
    /// A cycle with an arc that has the first flag needs one that has the second.
    pub streett_pairs: Vec<(bool, bool)>,
}

/// Operands are earlier positions in a list. A temporal operator also has the bit of its guess.
enum Term {
    In(Set),
    Not(usize),
    Connect(Binary, usize, usize),
    Next(usize, usize),
    Until(usize, usize, usize),
}

#[derive(Default)]
struct Terms {
    list: Vec<Term>,
    guesses: usize,
}

fn is_about_runs(formula: &Formula) -> bool {
    match formula {
        Formula::Unary(..) => true,
        Formula::Not(a) => is_about_runs(a),
        Formula::Binary(op, a, b) => {
            connect(*op, true, true).is_none() || is_about_runs(a) || is_about_runs(b)
        }
        _ => false,
    }
}

impl Terms {
    fn add(&mut self, kripke: &mut Kripke<'_>, formula: &Formula) -> usize {
        let not = |a: &Formula| Formula::Not(a.clone().into());
        let binary = |op, a: Formula, b: Formula| Formula::Binary(op, a.into(), b.into());
        let until = |a, b| binary(Binary::Until, a, b);
        let mut add = |formula: &Formula| self.add(kripke, formula);
        let term = match formula {
            _ if !is_about_runs(formula) => Term::In(kripke.states(formula)),
            Formula::Not(a) => Term::Not(add(a)),
            Formula::Unary(Unary::Next, a) => Term::Next(add(a), self.guess()),
            Formula::Unary(Unary::Eventually, a) => {
                return add(&until(Formula::Constant(true), (**a).clone()));
            }
            Formula::Unary(Unary::Always, a) => {
                Term::Not(add(&until(Formula::Constant(true), not(a))))
            }
            Formula::Binary(Binary::Until, a, b) => Term::Until(add(a), add(b), self.guess()),
            Formula::Binary(Binary::Release, a, b) => Term::Not(add(&until(not(a), not(b)))),
            Formula::Binary(Binary::WeakUntil, a, b) => {
                let (a, b) = (add(a), add(b));
                let either = self.push(Term::Connect(Binary::Or, a, b));
                let (hold, goal) = (self.push(Term::Not(b)), self.push(Term::Not(either)));
                let failure = Term::Until(hold, goal, self.guess());
                Term::Not(self.push(failure))
            }
            Formula::Binary(op, a, b) => Term::Connect(*op, add(a), add(b)),
            _ => unreachable!("the rest are state formulas"),
        };
        self.push(term)
    }

    fn push(&mut self, term: Term) -> usize {
        self.list.push(term);
        self.list.len() - 1
    }

    fn guess(&mut self) -> usize {
        self.guesses += 1;
        1 << (self.guesses - 1)
    }

    /// The truth of the formula; the guesses that must come before; and the Streett pairs of each `U`.
    fn evaluate(&self, state: usize, guesses: usize) -> (bool, usize, Vec<(bool, bool)>) {
        let (mut truth, mut earlier, mut streett_pairs): (Vec<bool>, _, _) =
            (Vec::new(), 0, Vec::new());
        for term in &self.list {
            truth.push(match *term {
                Term::In(ref set) => set[state],
                Term::Not(a) => !truth[a],
                Term::Connect(op, a, b) => connect(op, truth[a], truth[b]).unwrap(),
                Term::Next(a, bit) => {
                    earlier |= bit * usize::from(truth[a]);
                    guesses & bit != 0
                }
                Term::Until(a, b, bit) => {
                    let holds = truth[b] || truth[a] && guesses & bit != 0;
                    earlier |= bit * usize::from(holds);
                    streett_pairs.push((true, !holds || truth[b]));
                    holds
                }
            });
        }
        (truth[truth.len() - 1], earlier, streett_pairs)
    }
}

pub fn some_run(kripke: &mut Kripke<'_>, path: &Formula) -> Set {
    let mut terms = Terms::default();
    terms.add(kripke, path);
    let ways = 1 << terms.guesses;
    let nodes: Vec<_> =
        (0..kripke.size() * ways).map(|at| terms.evaluate(at / ways, at % ways)).collect();
    let mut arcs = Vec::new();
    for arc in &kripke.arcs {
        for (to, (_, earlier, streett_pairs)) in
            nodes.iter().enumerate().skip(arc.to * ways).take(ways)
        {
            let streett_pairs = [&arc.streett_pairs[..], streett_pairs].concat();
            arcs.push(Arc { from: arc.from * ways + earlier, to, streett_pairs });
        }
    }
    let mut on_cycle = vec![false; nodes.len()];
    mark_fair_cycles(arcs.iter().collect(), &mut on_cycle);
    let good = fixpoint(on_cycle, |known| {
        let mut more = known.clone();
        arcs.iter().for_each(|arc| more[arc.from] |= more[arc.to]);
        more
    });
    let starts =
        |state: usize| (state * ways..(state + 1) * ways).any(|at| nodes[at].0 && good[at]);
    (0..kripke.size()).map(starts).collect()
}

fn mark_fair_cycles(arcs: Vec<&Arc>, marks: &mut Set) {
    let graph: DiGraph<(), ()> =
        DiGraph::from_edges(arcs.iter().map(|arc| (arc.from as u32, arc.to as u32)));
    let components = kosaraju_scc(&graph);
    let mut component_of = vec![0; graph.node_count()];
    for (at, component) in components.iter().enumerate() {
        component.iter().for_each(|node| component_of[node.index()] = at);
    }
    let mut inner = vec![Vec::new(); components.len()];
    for arc in arcs.into_iter().filter(|arc| component_of[arc.from] == component_of[arc.to]) {
        inner[component_of[arc.from]].push(arc);
    }
    for mut arcs in inner.into_iter().filter(|arcs| !arcs.is_empty()) {
        let is_unmet = |&at: &usize| {
            arcs.iter().any(|arc| arc.streett_pairs[at].0)
                && !arcs.iter().any(|arc| arc.streett_pairs[at].1)
        };
        match (0..arcs[0].streett_pairs.len()).find(is_unmet) {
            None => arcs.iter().for_each(|arc| marks[arc.from] = true),
            Some(unmet) => {
                arcs.retain(|arc| !arc.streett_pairs[unmet].0);
                mark_fair_cycles(arcs, marks);
            }
        }
    }
}
