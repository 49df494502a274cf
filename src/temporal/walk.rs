//! One run that the automaton accepts: a shortest way to where it is done, or to a fair cycle.

use refine_lang::model::Time;

use super::arena::contains;
use super::automaton::{DONE, Location};
use super::edges::Demands;
use super::hull::{StreettPair, streett_pairs};
use super::product::{AutomatonProduct, ProductSteps, Region};
use super::valuation::FairWalk;
use crate::interpret::Partial;
use crate::mdd::Mdd;
use crate::schedule::Stop;

/// A run from one of `starts`, all of which are initial and winning for `node`.
pub fn walk(
    product: AutomatonProduct<'_>,
    demands: &Demands,
    winning: &Region,
    all_hulls: &[Region],
    node: Location,
    starts: &Mdd,
) -> Result<FairWalk, Stop> {
    let mut done = Region::default();
    if demands.never_block {
        for (node, states) in winning.iter() {
            for edge in product.edges(node).iter().filter(|edge| edge.to == DONE) {
                done.add(node, states.and(&edge.label.states)?)?;
            }
        }
    }
    let start = Region::of(node, starts.clone());
    // A run that ends is the plainer evidence.
    let finite = match all_hulls.is_empty() {
        true => start.clone(),
        false => product.reaching(done.clone(), winning)?.and(&start)?,
    };
    let any = ProductSteps { edges: demands.any_round(), serves: None };
    let mut walker = Walker { product, any, nodes: Vec::new(), rounds: Vec::new() };
    if !finite.is_empty() {
        walker.go(finite, |pairs| pairs.and(&done), winning)?;
        return Ok(FairWalk { rounds: walker.rounds, repeats_from: None });
    }
    let mut hulls = Region::default();
    all_hulls.iter().try_for_each(|hull| hulls.add_all(hull))?;
    walker.go(start, |pairs| pairs.and(&hulls), winning)?;
    let last = walker.nodes[walker.nodes.len() - 1];
    let hull = all_hulls.iter().find(|hull| hull.at(last).is_some());
    let hull = hull.expect("the walk has reached a hull");
    let first = walker.close_a_cycle(hull, &streett_pairs(product, demands, hull))?;
    Ok(FairWalk { rounds: walker.rounds, repeats_from: Some(first + 1) })
}

struct Walker<'a> {
    product: AutomatonProduct<'a>,
    any: ProductSteps<'a>,
    /// For each round, the node that is about to read its state.
    nodes: Vec<Location>,
    rounds: Vec<Partial>,
}

impl Walker<'_> {
    fn last(&self) -> usize {
        self.rounds.len() - 1
    }

    fn pair(&self, at: usize) -> Result<Region, Stop> {
        Ok(Region::of(self.nodes[at], self.product.arena.singleton(&self.rounds[at])?))
    }

    fn is_in(&self, region: &Region) -> Result<bool, Stop> {
        let states = region.at(self.nodes[self.last()]);
        states.map_or(Ok(false), |states| contains(states, &self.rounds[self.last()]))
    }

    /// Adds a shortest path from `start`, which is where the walk is if it has begun, to a goal, if
    /// there is one. `goals` gives some of the goals in a region, unless it has none.
    fn go(
        &mut self,
        start: Region,
        goals: impl Fn(&Region) -> Result<Region, Stop>,
        within: &Region,
    ) -> Result<bool, Stop> {
        let (product, arena) = (self.product, self.product.arena);
        let (mut seen, mut frontier, mut layers) = (start.clone(), start, Vec::new());
        let mut found = goals(&frontier)?;
        while found.is_empty() {
            let next = product.after(self.any, &frontier)?.and(within)?.minus(&seen)?;
            if next.is_empty() {
                return Ok(false);
            }
            seen.add_all(&next)?;
            found = goals(&next)?;
            layers.push(std::mem::replace(&mut frontier, next));
        }
        let mut near = self.rounds.last().cloned();
        let mut one_of = |region: Region| {
            let (node, states) = region.iter().next().expect("each layer leads to the next");
            let state = near.insert(arena.system.pick_state(states, near.as_ref()));
            Ok::<_, Stop>(Region::of(node, arena.singleton(state)?))
        };
        let mut pairs = vec![one_of(found)?];
        for layer in layers.iter().rev() {
            pairs.push(one_of(product.before(self.any, &pairs[pairs.len() - 1], layer)?)?);
        }
        if let Some((node, state)) = pairs.pop().unwrap_or_default().iter().next()
            && self.rounds.is_empty()
        {
            self.nodes.push(node);
            self.rounds.push(arena.first_round(state)?);
        }
        pairs.iter().rev().try_for_each(|pair| self.step(self.any, pair))?;
        Ok(true)
    }

    /// Adds a step of the passage into `goal`. The caller knows that there is one.
    fn step(&mut self, by: ProductSteps<'_>, goal: &Region) -> Result<(), Stop> {
        let (arena, old) = (self.product.arena, &self.rounds[self.last()]);
        let here = arena.singleton(old)?;
        let mut options = Vec::new();
        for edge in self.product.edges(self.nodes[self.last()]) {
            if let Some(states) = goal.at(edge.to)
                && contains(edge.label.serving(by.serves), old)?
            {
                options.push((edge.to, states));
            }
        }
        // The last option needs no test.
        while let [_, .., (_, states)] = options[..]
            && arena.before_by(&by.edges.rounds, states, &here)?.is_empty()
        {
            options.pop();
        }
        let (node, states) = options.pop().expect("some edge leads into the goal");
        let new = arena.round_after(old, &states.primed()?.and(&by.edges.rounds)?)?;
        self.nodes.push(node);
        self.rounds.push(new);
        Ok(())
    }

    /// Walks on until the rounds after some round form a cycle that meets every Streett pair, and
    /// gives that round. Whenever the walk cannot get back it has sunk to a later component, so this
    /// ends.
    fn close_a_cycle(
        &mut self,
        hull: &Region,
        streett_pairs: &[StreettPair<'_>],
    ) -> Result<usize, Stop> {
        let mut first = self.last();
        let mut met = vec![false; streett_pairs.len()];
        let mut triggered = met.clone();
        let mut judged = first;
        loop {
            for (at, streett_pair) in streett_pairs.iter().enumerate() {
                for round in judged..=self.last() {
                    triggered[at] =
                        triggered[at] || contains(streett_pair.trigger, &self.rounds[round])?;
                    met[at] =
                        met[at] || round > first && self.is_passed(streett_pair.passage, round)?;
                }
            }
            judged = self.last();
            let due = (0..streett_pairs.len())
                .find(|&at| triggered[at] && !met[at])
                .map(|at| streett_pairs[at]);
            let went_on = match due {
                Some(streett_pair) => self.pass(streett_pair.passage, hull)?,
                None if self.is_in(&self.pair(first)?)? => return Ok(first),
                None => self.go_back(first, hull)?,
            };
            if !went_on {
                first = self.last();
                met.fill(false);
                triggered.fill(false);
            }
        }
    }

    /// Walks on until it has taken a step of the passage, if it can.
    fn pass(&mut self, by: ProductSteps<'_>, hull: &Region) -> Result<bool, Stop> {
        let (product, here) = (self.product, self.pair(self.last())?);
        let (arena, near) = (product.arena, self.rounds[self.last()].clone());
        let sources = |pairs: &Region| {
            let targets = product.after(by, pairs)?.and(hull)?;
            let one = |_, set: &Mdd| arena.singleton(&arena.system.pick_state(set, Some(&near)));
            product.before(by, &targets.map(one)?, pairs)
        };
        let can_pass = self.go(here, sources, hull)?;
        if can_pass {
            self.step(by, hull)?;
        }
        Ok(can_pass)
    }

    /// Walks back to where it was in an earlier round, if it can.
    fn go_back(&mut self, round: usize, hull: &Region) -> Result<bool, Stop> {
        let goal = self.pair(round)?;
        // Saturation tells sooner than a search that finds nothing.
        Ok(self.is_in(&self.product.reaching(goal.clone(), hull)?)?
            && self.go(self.pair(self.last())?, |pairs| pairs.and(&goal), hull)?)
    }

    /// Whether the step that ends in `round` is one of the passage.
    fn is_passed(&self, passage: ProductSteps<'_>, round: usize) -> Result<bool, Stop> {
        let (old, new) = (&self.rounds[round - 1], &self.rounds[round]);
        let edges = self.product.edges(self.nodes[round - 1]);
        let edge = edges.iter().find(|edge| edge.to == self.nodes[round]);
        let label = &edge.expect("the walk follows edges").label;
        let values = passage.edges.rounds.given(|var, time| match time {
            Time::Old => old[var.index()],
            Time::New => new[var.index()],
        });
        Ok(values?.is_full() && contains(label.serving(passage.serves), old)?)
    }
}
