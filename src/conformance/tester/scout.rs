//! Chooses inputs and waits on single states, by how seldom they have been tried.
//!
//! A *spot* is a state without its data. Inputs that would run the same blocks there are one
//! *track*, found by drawing inputs whose numbers lie near those of the state. Each spot learns how
//! near it is to a track that is seldom taken, as in learning real-time search (Korf, 1990).

use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use refine_lang::model::{Phase, Value};
use rustc_hash::FxHashMap;

use super::bench::{Bench, Pause, Request};
use crate::interpret::InputSpace;
use crate::interpret::Partial;

/// What a round of the way takes from the worth of its goal.
const DISCOUNT: f64 = 0.8;
/// How many inputs are drawn at the first visits of a spot, at each, and in search of one track.
const FIRST_VISITS: usize = 3;
const FIRST_DRAWS: usize = 64;
const DRAWS: usize = 2;
const DRAWS_IN_SEARCH: usize = 24;
/// How often an example is tried on other data before that search.
const TRANSPOSITIONS: usize = 5;
/// A track that has ended a run counts as taken so often.
const DEAD_END: u32 = 8;
/// The map is forgotten at so many spots.
const MOST_SPOTS: usize = 1 << 12;

/// Each with the largest value of its sort.
type Numbers = Rc<[(Value, Value)]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Signpost {
    Wait(Pause),
    /// See [`Oracle::preview`](crate::deviation::Oracle::preview).
    Inputs(u64),
}

struct Track {
    signpost: Signpost,
    /// The last inputs that were found to be of it, and the data of the state then.
    example: Option<(Partial, Numbers)>,
    taken: u32,
    /// The spot that it led to last.
    end: Option<usize>,
}

#[derive(Default)]
struct Spot {
    tracks: Vec<Track>,
    visits: usize,
    worth: f64,
}

pub(super) struct Scout {
    spots: Vec<Spot>,
    numbers: FxHashMap<u64, usize>,
    /// How often a track was taken just after another. A wrong next state shows only in such a pair.
    pairs: FxHashMap<(Signpost, usize, Signpost), u32>,
    constants: Vec<(Value, Value)>,
    /// The spot and the track of the last round, and the spot after round 0.
    last: Option<(usize, usize)>,
    home: Option<usize>,
    /// Those of the state in hand.
    data: Numbers,
}

impl Scout {
    pub fn new(bench: &Bench) -> Self {
        let (spots, numbers, pairs, data) = Default::default();
        Self {
            spots,
            numbers,
            pairs,
            data,
            constants: bench.oracle.constants(),
            last: None,
            home: None,
        }
    }

    fn spot(&mut self, bench: &Bench) -> usize {
        let pauses =
            [Pause::Instant, Pause::Partway, Pause::UntilJustBefore, Pause::UntilTheDeadline];
        *self
            .numbers
            .entry(bench.oracle.situation(&bench.tracking, bench.now()).control)
            .or_insert_with(|| {
                let pauses = pauses.into_iter().take(if bench.oracle.setup.is_timed {
                    pauses.len()
                } else {
                    1
                });
                let tracks = pauses.map(|it| Track {
                    signpost: Signpost::Wait(it),
                    example: None,
                    taken: 0,
                    end: None,
                });
                self.spots.push(Spot { tracks: tracks.collect(), visits: 0, worth: 1.0 });
                self.spots.len() - 1
            })
    }

    /// After a round, with the bench unless the run has ended.
    pub fn arrive(&mut self, bench: Option<&Bench>) {
        let end = bench.map(|bench| self.spot(bench));
        match self.last {
            None => self.home = end.or(self.home),
            Some((spot, track)) => {
                let track = &mut self.spots[spot].tracks[track];
                (track.end, track.taken) =
                    (end, track.taken + if end.is_some() { 1 } else { DEAD_END });
            }
        }
    }

    /// The next request, or none if more is to be found from the start.
    pub fn choose(
        &mut self,
        bench: &mut Bench,
        space: &InputSpace,
        last: Option<&Partial>,
        rng: &mut Rng,
    ) -> Option<Request> {
        let Some(last) = last else {
            if self.spots.len() >= MOST_SPOTS {
                *self = Self::new(bench);
            }
            self.last = None;
            return Some(Request {
                inputs: space.random(Phase::Init, None, rng),
                wait: Duration::ZERO,
            });
        };
        let here = self.spot(bench);
        self.spots[here].visits += 1;
        let draws = if self.spots[here].visits <= FIRST_VISITS { FIRST_DRAWS } else { DRAWS };
        let mut numbers = bench.oracle.situation(&bench.tracking, bench.now()).numbers;
        let has_moved = *std::mem::replace(&mut self.data, numbers[..].into()) != numbers[..];
        // What only moves the data is often done again, since counters need that.
        let mut again =
            self.last.filter(|it| it.0 == here && has_moved && rng.bool()).map(|it| it.1);
        numbers
            .extend(rng.choose_multiple(self.constants.iter().copied().filter(|it| it.1 > 2), 1));
        let draw = |scout: &mut Self, bench: &mut Bench, rng: &mut Rng| {
            let mut inputs = space.random(Phase::Update, Some(last), rng);
            space.steer(&mut inputs, &numbers, rng);
            scout.file(here, inputs, bench)
        };
        let mut at_hand = Vec::from_iter((0..draws).filter_map(|_| draw(self, bench, rng)));
        loop {
            let track = again.take().or_else(|| self.best_track(here, bench.log.len(), rng))?;
            let Track { signpost, example, .. } = &self.spots[here].tracks[track];
            let request = match (*signpost, example.clone()) {
                (Signpost::Wait(pause), _) => {
                    Some(Request { inputs: space.at_rest(last), wait: bench.wait(pause, rng) })
                }
                (_, example) => {
                    // The example may be of another track here, since the data differs.
                    let is_found = at_hand.contains(&track)
                        || example.is_some_and(|(inputs, then)| {
                            (0..TRANSPOSITIONS).any(|attempt| {
                                let mut inputs = inputs.clone();
                                if attempt > 0 {
                                    space.transpose(&mut inputs, [&then, &self.data], rng);
                                }
                                self.file(here, inputs, bench) == Some(track)
                            })
                        })
                        || (0..DRAWS_IN_SEARCH).filter_map(|_| draw(self, bench, rng)).any(|it| {
                            at_hand.push(it);
                            it == track
                        });
                    let inputs = self.spots[here].tracks[track]
                        .example
                        .as_ref()
                        .map(|it| it.0.clone())
                        .filter(|it| is_found && space.admits(it));
                    inputs.map(|inputs| Request { inputs, wait: Duration::ZERO })
                }
            };
            if request.is_some() {
                self.pair(here, track)
                    .into_iter()
                    .for_each(|pair| *self.pairs.entry(pair).or_default() += 1);
                self.last = Some((here, track));
                return request;
            }
            let missed = &mut self.spots[here].tracks[track];
            (missed.taken, missed.end) = (2 * missed.taken.min(1 << 20) + 1, None);
            self.pair(here, track)
                .into_iter()
                .for_each(|pair| *self.pairs.entry(pair).or_default() += 1);
        }
    }

    /// Makes inputs the example of their track, unless they are none.
    fn file(&mut self, spot: usize, inputs: Partial, bench: &mut Bench) -> Option<usize> {
        if bench.is_uneventful(&inputs, bench.log.last()) {
            return None;
        }
        let (signpost, tracks) = (
            Signpost::Inputs(bench.oracle.preview(&bench.tracking, &inputs)),
            &mut self.spots[spot].tracks,
        );
        let at = tracks.iter().position(|it| it.signpost == signpost).unwrap_or_else(|| {
            tracks.push(Track { signpost, example: None, taken: 0, end: None });
            tracks.len() - 1
        });
        tracks[at].example = Some((inputs, self.data.clone()));
        Some(at)
    }

    fn pair(&self, spot: usize, track: usize) -> Option<(Signpost, usize, Signpost)> {
        let before = self.last.map(|(spot, track)| self.spots[spot].tracks[track].signpost)?;
        Some((before, spot, self.spots[spot].tracks[track].signpost))
    }

    /// Also notes what the spot is worth. The run has so many `rounds`.
    fn best_track(&mut self, here: usize, rounds: usize, rng: &mut Rng) -> Option<usize> {
        let novelty = |taken: u32| 1.0 / f64::from(1 + taken);
        let (mut worth, mut best) = (0.0_f64, (0.0, 0));
        for (at, track) in self.spots[here].tracks.iter().enumerate() {
            let beyond = track
                .end
                .filter(|&end| end != here)
                .map_or(0.0, |end| DISCOUNT * self.spots[end].worth);
            let own = novelty(track.taken).max(beyond);
            let as_a_pair = self
                .pair(here, at)
                .map_or(0.0, |it| novelty(self.pairs.get(&it).copied().unwrap_or(0)));
            let score = own * (1.0 + as_a_pair) * (1.0 + rng.f64());
            (worth, best) = (worth.max(own), if score > best.0 { (score, at) } else { best });
        }
        self.spots[here].worth = worth;
        let afresh = self
            .home
            .filter(|_| rounds > 1)
            .map_or(0.0, |home| DISCOUNT.powi(3) * self.spots[home].worth);
        (worth >= afresh).then_some(best.1)
    }
}
