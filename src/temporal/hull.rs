//! The fair cycles of a product: a region that has all of them, and from all of which one is reached.
//!
//! A pair is dropped when it triggers a demand that it cannot meet within the region, until there is
//! none to drop. Every last strongly connected component of what is left then has a fair cycle.
//!
//! Emerson and Lei (LICS 1986); for strong fairness, Kesten, Pnueli and Raviv (ICALP 1998).

use std::collections::{BTreeSet, VecDeque};

use super::automaton::Location;
use super::edges::Demands;
use super::product::{AutomatonProduct, ProductSteps, Region};
use crate::mdd::Mdd;
use crate::schedule::Stop;

/// A cycle through a state of `trigger` must have a step of `passage`.
#[derive(Clone, Copy)]
pub struct StreettPair<'a> {
    pub trigger: &'a Mdd,
    pub passage: ProductSteps<'a>,
}

/// What the automaton and fairness demand of the cycles within some nodes.
pub fn streett_pairs<'a>(
    product: AutomatonProduct<'_>,
    demands: &'a Demands,
    nodes: &Region,
) -> Vec<StreettPair<'a>> {
    let edges = nodes.iter().flat_map(|(node, _)| product.edges(node));
    let inner = edges.filter(|edge| nodes.at(edge.to).is_some());
    let put_off: BTreeSet<_> = inner.flat_map(|edge| edge.label.prompt.keys().copied()).collect();
    let accept = put_off.into_iter().map(|until| StreettPair {
        trigger: &demands.each[0].trigger,
        passage: ProductSteps { edges: demands.any_round(), serves: Some(until) },
    });
    let fair = demands.each.iter().map(|demand| StreettPair {
        trigger: &demand.trigger,
        passage: ProductSteps { edges: &demand.edges, serves: None },
    });
    accept.chain(fair).collect()
}

/// The hull within one strongly connected component of the automaton.
pub fn hull(
    product: AutomatonProduct<'_>,
    demands: &Demands,
    component: &[Location],
) -> Result<Region, Stop> {
    let members: BTreeSet<Location> = component.iter().copied().collect();
    let mut region = Region::default();
    for &node in component {
        for edge in product.edges(node).iter().filter(|edge| members.contains(&edge.to)) {
            region.add(node, edge.label.states.clone())?;
        }
    }
    let streett_pairs = streett_pairs(product, demands, &region);
    let mut queue: VecDeque<usize> = (0..streett_pairs.len()).collect();
    let mut met = 0;
    while met < streett_pairs.len() && !region.is_empty() {
        let at = queue[0];
        queue.rotate_left(1);
        let doomed = unable(product, streett_pairs[at], &region)?;
        if doomed.is_empty() {
            met += 1;
            continue;
        }
        region = region.minus(&doomed)?;
        met = 0;
        // What has become hopeless for one atom soon is so for those that it waits for.
        let reads = &streett_pairs[at].passage.edges.reads;
        let feeds = |other: usize| {
            streett_pairs[other]
                .passage
                .edges
                .affects
                .iter()
                .any(|var| reads.binary_search(var).is_ok())
        };
        queue.make_contiguous().sort_by_key(|&other| other == at || !feeds(other));
    }
    Ok(region)
}

/// The states of the product that trigger the Streett pair, and cannot meet it within the region.
fn unable(
    product: AutomatonProduct<'_>,
    streett_pair: StreettPair<'_>,
    region: &Region,
) -> Result<Region, Stop> {
    let (arena, passage) = (product.arena, streett_pair.passage);
    let triggering = region.map(|_, states| states.and(streett_pair.trigger))?;
    if triggering.is_empty() {
        return Ok(triggering);
    }
    // Most Streett pairs are seen to be met by moves alone, without one whole pre-image.
    let mut able = region.map(|node, states| {
        let Some(edge) = product.self_loop(node) else { return Ok(arena.nothing()) };
        let meeting = passage.edges.some_within(arena, states)?;
        let meeting = meeting.and(edge.label.serving(passage.serves))?;
        arena.until_by_moves(&states.and(&edge.label.states)?, &meeting)
    })?;
    if triggering.minus(&able)?.is_empty() {
        return Ok(Region::default());
    }
    let rest = region.minus(&able)?;
    let met = product.after(passage, &rest)?.and(region)?;
    able.add_all(&product.before(passage, &met, &rest)?)?;
    triggering.minus(&product.reaching(able, region)?)
}
