//! Whether numbers that exchange data lie one after another or are interleaved bit by bit.
//!
//! One after another, a diagram must remember whole numbers until it meets their partners.
//! Interleaved, it must remember about one carry or comparison for each number.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::Variant;
use super::arrange::positions;
use super::graph::DependencyGraph;
use crate::mdd::Bit;
use crate::schedule::tuning;

/// The bits of the units in `row`, each number from its most significant bit.
pub fn lay_out(graph: &DependencyGraph, row: &[usize], variant: Variant) -> Vec<Bit> {
    let position = positions(row);
    let mut classes = UnionFind::new(row.len());
    for (at, unit) in graph.units.iter().enumerate() {
        for &partner in &unit.partners {
            classes.union(at, partner);
        }
    }
    let mut members: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for &unit in row.iter().filter(|&&unit| !graph.units[unit].partners.is_empty()) {
        members.entry(classes.find_mut(unit)).or_default().push(unit);
    }
    members.retain(|_, words| {
        let remembered = remembered_bits(graph, words, &position);
        let is_better = remembered > words.len();
        let is_close = remembered.max(words.len()) < 4 * remembered.min(words.len());
        remembered > tuning::HARMLESS_BITS && is_better != (is_close && variant.0 % 2 == 1)
    });

    // A block goes below its words' places and below all that steers them.
    let mut last: FxHashMap<usize, usize> = FxHashMap::default();
    for &unit in row {
        for &word in graph.units[unit].selects.iter().chain([&unit]) {
            last.insert(classes.find_mut(word), position[unit]);
        }
    }
    let mut blocks: Vec<(usize, &Vec<usize>)> =
        members.iter().map(|(c, words)| (last[c], words)).collect();
    blocks.sort_unstable();
    let mut blocks = blocks.into_iter().peekable();
    let mut bits = Vec::new();
    for (at, &unit) in row.iter().enumerate() {
        if !members.contains_key(&classes.find_mut(unit)) {
            bits.extend(graph.units[unit].bits.iter().rev());
        }
        while let Some((_, words)) = blocks.next_if(|&(place, _)| place == at) {
            bits.extend(interleaved(graph, words.clone()));
        }
    }
    bits
}

/// The most bits that wait for a partner at any place, if the words lie one after another.
fn remembered_bits(graph: &DependencyGraph, words: &[usize], position: &[usize]) -> usize {
    let mut changes = Vec::new();
    for &word in words {
        let unit = &graph.units[word];
        let until = unit.partners.iter().map(|&partner| position[partner]).max().unwrap_or(0);
        if until > position[word] {
            let width = unit.bits.len() as isize;
            changes.extend([(position[word], width), (until, -width)]);
        }
    }
    changes.sort_unstable();
    let waiting = changes.into_iter().scan(0, |waiting, (_, change)| {
        *waiting += change;
        Some(*waiting as usize)
    });
    waiting.max().unwrap_or(0)
}

/// Elements of arrays that have the same index are usually copies of each other.
fn interleaved(graph: &DependencyGraph, mut words: Vec<usize>) -> Vec<Bit> {
    words.sort_by_key(|&word| graph.units[word].element);
    let width = words.iter().map(|&word| graph.units[word].bits.len()).max().unwrap_or(0);
    let slice = |bit: usize| words.iter().filter_map(move |&word| graph.units[word].bits.get(bit));
    (0..width).rev().flat_map(slice).copied().collect()
}
