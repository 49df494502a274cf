//! Variables that much of the model uses, such as the state of a coordinator.
//!
//! A diagram remembers a hub once, however many edges lead to it. So those edges must not pull the
//! other variables away from their own neighbours.

use rustc_hash::FxHashMap;

use super::arrange::Hyperedge;
use crate::classes::sorted;
use crate::schedule::tuning;

/// For each vertex, how often the weight of its edges is halved. It is 0 unless that is a hub.
pub struct Hubs(Vec<u32>);

/// An edge of many pins, as a condition on all processes makes, says little about any two of them.
pub fn discount_wide(edges: &mut [Hyperedge]) {
    let wide = tuning::WIDE_EDGE;
    for edge in edges.iter_mut().filter(|edge| edge.pins.len() > wide) {
        edge.weight = edge.weight.min(1.0) * (wide as f64 / edge.pins.len() as f64).powi(2);
    }
}

impl Hubs {
    pub fn new(vertices: usize, edges: &[Hyperedge]) -> Self {
        let mut degrees = vec![0.0; vertices];
        for edge in edges {
            edge.pins.iter().for_each(|&pin| degrees[pin] += edge.weight.min(1.0));
        }
        let mut ranked = degrees.clone();
        ranked.sort_by(f64::total_cmp);
        let usual = ranked.get(vertices / 2).map_or(1.0, |median| median.max(1.0));
        let halvings = |degree: f64| match degree / usual {
            excess if excess >= tuning::HUB_DEGREE => excess.log2().round() as u32 + 1,
            _ => 0,
        };
        Self(degrees.into_iter().map(halvings).collect())
    }

    /// Each edge as nested ones, of which only the lighter have the hubs.
    pub fn loosened(&self, edges: Vec<Hyperedge>) -> Vec<Hyperedge> {
        let mut weights: FxHashMap<Vec<usize>, f64> = FxHashMap::default();
        for Hyperedge { pins, weight } in edges {
            let mut outer = 0.0;
            for most in sorted(pins.iter().map(|&pin| self.0[pin]).collect()).into_iter().rev() {
                let inner: Vec<usize> =
                    pins.iter().copied().filter(|&it| self.0[it] <= most).collect();
                let whole = weight * 0.5_f64.powi(most as i32);
                if inner.len() > 1 {
                    *weights.entry(inner).or_default() += whole - outer;
                }
                outer = whole;
            }
        }
        weights.into_iter().map(|(pins, weight)| Hyperedge { pins, weight }).collect()
    }
}
