//! A tour that tries every input in every situation, and then again.
//!
//! The situations are the macrostates met so far, and the map between them is learnt from the
//! program's answers, so it leads only where this program goes. Situations that answer every input
//! alike, such as the values of a counter, take turns, so that they do not crowd out the others.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::interpret::Partial;
use crate::refinement::Macrostate;

/// Situations that are met after the map has this many roads are left off it.
const MOST_ROADS: usize = 1 << 17;

#[derive(Clone, Copy, Default)]
struct Road {
    /// The last lap in which it was taken.
    lap: u32,
    /// Where it led the last time, if that is on the map.
    end: Option<u32>,
    /// It led to a deviation, so there is no more to learn from it.
    is_closed: bool,
    /// A hash of what was seen on it.
    answer: u64,
}

pub(super) enum TourWay<'a> {
    Play(&'a Partial),
    /// All that is left of this lap lies elsewhere.
    Restart,
    OffTheMap,
}

pub(super) struct Tour {
    menu: Vec<Partial>,
    /// The positions in `menu`.
    numbers: FxHashMap<Partial, usize>,
    places: FxHashMap<Macrostate, u32>,
    /// By place and input. Place 0 is the start.
    roads: Vec<Vec<Road>>,
    lap: u32,
    /// Places and inputs that lead to a road still to take, the first last.
    route: Vec<(u32, usize)>,
}

impl Tour {
    /// `menu` has every valuation of the inputs.
    pub fn new(start: Macrostate, menu: Vec<Partial>) -> Self {
        Self {
            numbers: menu.iter().cloned().zip(0..).collect(),
            places: FxHashMap::from_iter([(start, 0)]),
            roads: vec![vec![Road::default(); menu.len()]],
            lap: 1,
            route: Vec::new(),
            menu,
        }
    }

    /// Notes a round. It has no `to` if it could not be matched.
    pub fn record(
        &mut self,
        from: &Macrostate,
        inputs: &Partial,
        seen: &Partial,
        to: Option<&Macrostate>,
    ) {
        let end = to.and_then(|to| self.place(to));
        if let (Some(&place), Some(&input)) = (self.places.get(from), self.numbers.get(inputs)) {
            let (is_closed, answer) = (to.is_none(), FxBuildHasher.hash_one(seen));
            self.roads[place as usize][input] = Road { lap: self.lap, end, is_closed, answer };
        }
    }

    fn place(&mut self, macrostate: &Macrostate) -> Option<u32> {
        if !self.places.contains_key(macrostate) && self.roads.len() * self.menu.len() < MOST_ROADS
        {
            self.places.insert(macrostate.clone(), self.roads.len() as u32);
            self.roads.push(vec![Road::default(); self.menu.len()]);
        }
        self.places.get(macrostate).copied()
    }

    /// Whether it is on its way to a road still to take.
    pub fn is_travelling(&self) -> bool {
        !self.route.is_empty()
    }

    pub fn is_closed(&self, macrostate: &Macrostate, inputs: &Partial) -> bool {
        let road = self.places.get(macrostate).zip(self.numbers.get(inputs));
        road.is_some_and(|(&place, &input)| self.roads[place as usize][input].is_closed)
    }

    pub fn next(&mut self, macrostate: &Macrostate, rng: &mut Rng) -> TourWay<'_> {
        let Some(&here) = self.places.get(macrostate) else { return TourWay::OffTheMap };
        if self.route.last().is_none_or(|&(place, _)| place != here) {
            self.route = self.search(here, rng).unwrap_or_default();
        }
        if self.route.is_empty() && self.search(0, rng).is_none() {
            self.start_lap();
            self.route = self.search(here, rng).unwrap_or_default();
        }
        match self.route.pop() {
            Some((_, input)) => {
                self.roads[here as usize][input].lap = self.lap;
                TourWay::Play(&self.menu[input])
            }
            None if here == 0 => TourWay::OffTheMap,
            None => TourWay::Restart,
        }
    }

    /// Of each kind of place, all but one count as done.
    fn start_lap(&mut self) {
        self.lap += 1;
        let mut kinds: FxHashMap<Vec<u64>, Vec<usize>> = FxHashMap::default();
        for (place, roads) in self.roads.iter().enumerate().skip(1) {
            kinds.entry(roads.iter().map(|road| road.answer).collect()).or_default().push(place);
        }
        for mut places in kinds.into_values() {
            places.swap_remove(self.lap as usize % places.len());
            for place in places {
                self.roads[place].iter_mut().for_each(|road| road.lap = self.lap);
            }
        }
    }

    /// A shortest route that ends with a road not yet taken in this lap. Those from the start do
    /// not count again, as most modules pay no heed to inputs in round 0.
    fn search(&self, from: u32, rng: &mut Rng) -> Option<Vec<(u32, usize)>> {
        let mut order: Vec<usize> = (0..self.menu.len()).collect();
        rng.shuffle(&mut order);
        let mut came_by: FxHashMap<u32, Option<(u32, usize)>> =
            FxHashMap::from_iter([(from, None)]);
        let mut queue = VecDeque::from([from]);
        while let Some(place) = queue.pop_front() {
            for &input in &order {
                let road = self.roads[place as usize][input];
                let lap = if place == 0 { 1 } else { self.lap };
                if !road.is_closed && road.lap < lap {
                    let back = |(place, _): &(u32, usize)| came_by[place];
                    return Some(std::iter::successors(Some((place, input)), back).collect());
                }
                if let Some(end) = road.end.filter(|end| !came_by.contains_key(end)) {
                    came_by.insert(end, Some((place, input)));
                    queue.push_back(end);
                }
            }
        }
        None
    }
}
