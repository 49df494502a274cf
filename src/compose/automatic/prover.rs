//! The search for a proof: check the premises, give more of the system to those that fail, repeat.

use refine_lang::model::{DeclId, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cut::{Cut, Edge};
use super::decide::{Decision, decide};
use super::departure::{Lead, Retraced, retrace};
use super::plan::Plan;
use super::scope::Scope;
use crate::Abort;
use crate::compose::pattern::Shape;
use crate::compose::split::{BlockId, Side};
use crate::compose::threads;
use crate::compose::tree::{Premise, Proof};
use crate::concrete::State;
use crate::monitor::Monitor;
use crate::refinement::{Options, Relation};

/// A premise that has failed this often is given all that is next to it, and each time more, so
/// that the number of retries grows only with the logarithm of the size that it needs.
const CAREFUL_RETRIES: usize = 16;

pub enum Ending {
    /// Every premise holds.
    Proved(Proof),
    /// This run of the whole system breaks a premise.
    Broken(Vec<State>),
    /// No premise fails in fewer rounds than the bound.
    SafeWithinBound,
    /// Under `stutter`, something cannot idle.
    Restless,
    Undecided,
}

pub struct Prover<'a> {
    pub plan: Plan<'a>,
    scopes: Vec<Scope>,
    /// Positions in `decisions`.
    known: FxHashMap<(Relation, Shape), usize>,
    decisions: Vec<Decision>,
}

/// A premise, and the position of its decision.
type Decided = (Cut, usize);

impl<'a> Prover<'a> {
    pub fn new(plan: Plan<'a>) -> Self {
        let scopes = (0..plan.split.blocks.len()).map(|block| Scope::new(&plan, block)).collect();
        Self { plan, scopes, known: FxHashMap::default(), decisions: Vec::new() }
    }

    /// Works on the premises under `relation`. With a `bound`, only a failure in fewer rounds
    /// counts. A later call goes on with the scopes as this one leaves them.
    pub fn run(
        &mut self,
        relation: Relation,
        bound: Option<usize>,
        options: &Options,
        monitor: &Monitor,
    ) -> Result<Ending, Abort> {
        let options = &Options { relation: Some(relation), witness: None, ..options.clone() };
        let mut open: Vec<BlockId> = (0..self.scopes.len()).collect();
        let mut proved = Vec::new();
        while !open.is_empty() {
            let mut departures: FxHashMap<usize, Vec<VarId>> = FxHashMap::default();
            for (cut, at) in
                self.decide_all(&std::mem::take(&mut open), relation, options, monitor)?
            {
                monitor.check()?;
                let lead = match &self.decisions[at] {
                    Decision::Holds(_) => {
                        proved.push((cut, at));
                        continue;
                    }
                    Decision::Fails { fewest_rounds, .. }
                        if bound.is_some_and(|bound| *fewest_rounds >= bound) =>
                    {
                        continue;
                    }
                    Decision::Fails { lead, .. } => lead,
                    Decision::Restless => return Ok(Ending::Restless),
                    Decision::Open => return Ok(Ending::Undecided),
                };
                // Premises of one shape mostly depart alike, which saves retracing each of them.
                let blamed = match blame(&self.plan, &cut, lead, departures.entry(at).or_default())
                {
                    Ok(blamed) => blamed,
                    Err(states) => return Ok(Ending::Broken(states)),
                };
                if blamed.is_empty() {
                    return Ok(Ending::Undecided);
                }
                self.widen(&cut, &blamed);
                open.push(cut.block);
            }
        }
        Ok(match bound {
            Some(_) => Ending::SafeWithinBound,
            None => Ending::Proved(self.proof(relation, proved)),
        })
    }

    fn decide_all(
        &mut self,
        blocks: &[BlockId],
        relation: Relation,
        options: &Options,
        monitor: &Monitor,
    ) -> Result<Vec<Decided>, Abort> {
        let (mut decided, mut fresh) = (Vec::new(), Vec::new());
        let mut shapes = FxHashMap::default();
        for &block in blocks {
            monitor.check()?;
            let (cut, shape) = Cut::new(&self.plan, &self.scopes[block]);
            let key = (relation, shape);
            let at = self.known.get(&key).copied().unwrap_or_else(|| {
                *shapes.entry(key).or_insert_with(|| {
                    fresh.push(decided.len());
                    self.decisions.len() + fresh.len() - 1
                })
            });
            decided.push((cut, at));
        }
        let decisions = threads::map(&fresh, monitor, |&at, monitor| {
            monitor.check()?;
            decide(&decided[at].0.modules(&self.plan.split)?, options, monitor)
        });
        self.decisions.extend(decisions.into_iter().collect::<Result<Vec<_>, _>>()?);
        self.known.extend(shapes);
        Ok(decided)
    }

    fn widen(&mut self, cut: &Cut, blamed: &[Edge]) {
        let scope = &mut self.scopes[cut.block];
        scope.tighten(&self.plan, blamed);
        scope.retries += 1;
        if let Some(doublings) = scope.retries.checked_sub(CAREFUL_RETRIES) {
            for _ in 0..2_usize.saturating_pow(doublings as u32) {
                let edges = cheapest(&Cut::new(&self.plan, scope).0.edges);
                if edges.is_empty() {
                    break;
                }
                scope.tighten(&self.plan, &edges);
            }
        }
    }

    fn proof(&self, relation: Relation, mut proved: Vec<Decided>) -> Proof {
        let split = &self.plan.split;
        proved.sort_by_key(|(cut, _)| cut.block);
        let mut proof =
            Proof { relation, by_witness: false, premises: Vec::new(), searches: Vec::new() };
        let mut positions = FxHashMap::default();
        for (cut, at) in proved {
            let search = *positions.entry(at).or_insert(proof.searches.len());
            if let (Decision::Holds(found), None) =
                (&self.decisions[at], proof.searches.get(search))
            {
                proof.searches.push(*found);
            }
            let paths = |side: Side, atoms: Vec<_>| {
                let mut nodes = FxHashSet::default();
                let is_first = |id: &_| nodes.insert(split.node(side, *id));
                atoms.into_iter().filter(is_first).map(|id| split.component(side, id)).collect()
            };
            let names = |vars: Vec<_>| split.names(vars);
            let parts = cut.pieces.iter().filter(|piece| piece.side == Side::Impl);
            let assumed = cut.edges.iter().filter(|edge| edge.is_assumed);
            proof.premises.push(Premise {
                block: paths(Side::Spec, split.blocks[cut.block].clone()),
                guarantees: names(split.guarantees(cut.block)),
                uses: paths(Side::Impl, parts.map(|piece| piece.atom).collect()),
                assumes: names(assumed.map(|edge| edge.var).collect()),
                retries: self.scopes[cut.block].retries,
                search,
            });
        }
        proof
    }
}

/// The variables to hold to more, or else the run of the whole system that breaks the premise.
/// `departures` are those of another premise of this shape, and are replaced if they do not fit.
fn blame(
    plan: &Plan,
    cut: &Cut,
    lead: &Lead,
    departures: &mut Vec<VarId>,
) -> Result<Vec<Edge>, Vec<State>> {
    let blamed = chosen(plan, cut, departures);
    if !blamed.is_empty() {
        return Ok(blamed);
    }
    match retrace(&plan.split.system, &cut.vars, lead) {
        Retraced::Real(states) => return Err(states),
        Retraced::Departs(found) => *departures = found,
    }
    let blamed = chosen(plan, cut, departures);
    Ok(if blamed.is_empty() { cheapest(&cut.edges) } else { blamed })
}

/// The edges that depart. A free one brings the other free elements of its array along, since the
/// next run would only pick another index.
fn chosen(plan: &Plan, cut: &Cut, departures: &[VarId]) -> Vec<Edge> {
    let decl = |edge: &Edge| plan.split.system[edge.var].decl;
    let departing: FxHashSet<VarId> = departures.iter().map(|at| cut.vars[at.index()]).collect();
    let blamed = cheapest(cut.edges.iter().filter(|edge| departing.contains(&edge.var)));
    let arrays: FxHashSet<DeclId> =
        blamed.iter().filter(|edge| !edge.is_assumed).map(decl).collect();
    if arrays.is_empty() {
        return blamed;
    }
    cut.edges
        .iter()
        .filter(|edge| !edge.is_assumed && arrays.contains(&decl(edge)))
        .copied()
        .collect()
}

/// The free edges if there are any, since an assumption costs less than a part of Impl.
fn cheapest<'a>(edges: impl IntoIterator<Item = &'a Edge>) -> Vec<Edge> {
    let (assumed, free): (Vec<Edge>, Vec<Edge>) =
        edges.into_iter().partition(|edge| edge.is_assumed);
    if free.is_empty() { assumed } else { free }
}
