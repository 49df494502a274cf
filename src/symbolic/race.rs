//! Saturation, forward search and backward search taking turns, since each wins somewhere.

use std::rc::Rc;

use super::chain::Chain;
use super::layers::Layers;
use super::serial::can_go_one_by_one;
use super::solo::Solos;
use super::system::{Rounds, System};
use crate::mdd::{Direction, Mdd, Move, Moves};
use crate::monitor::{Monitor, Stop};
use crate::safety::Partial;

/// Which searches run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Search {
    /// All three, in turns.
    #[default]
    Auto,
    /// Its runs need not be the shortest.
    Saturation,
    Forward,
    Backward,
}

/// The steps of a lane's first turn. A later turn is half as long as all before it.
const FIRST_TURN: u64 = 1 << 15;
const BUILDING_STEPS_PER_MOVER: u64 = 1 << 10;
/// Once saturation has found a fault, a shortest run may cost this many times as much,
const SHORTEST_RUN_FACTOR: u64 = 20;
/// and this many steps in any case.
const SHORTEST_RUN_STEPS: u64 = 1 << 27;

/// The steps, for each node of a set, that an attempt to spare the full image may take.
const ONE_BY_ONE_FACTOR: u64 = 64;

pub enum Finding {
    /// The goal is out of reach. These are the reachable states, unless the search went backward.
    Closed(Mdd),
    /// The states of a run into the goal.
    Path { states: Vec<Partial>, shortest: bool },
}

/// What ends a turn before its ration does.
enum News {
    Found(Finding),
    TooSynchronous,
    GoalIsReachable,
}

enum Saturation {
    Unplanned,
    Building(Solos),
    /// Solo moves are applied next.
    Spreading(Moves, Mdd),
    /// Whole rounds are applied next.
    Closing(Moves, Mdd),
    /// The goal is known to be reachable.
    Tracing(Chain),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lane {
    Saturation,
    Layers(Direction),
}

struct Account {
    lane: Lane,
    share: u64,
    spent: u64,
    /// Steps that it is treated as having had.
    handicap: u64,
}

pub struct Race {
    system: Rc<System>,
    rounds: Rounds,
    goal: Mdd,
    monitor: Monitor,
    accounts: Vec<Account>,
    saturation: Saturation,
    /// Moves that make up every round, while there is hope that they spare the full image.
    independent: Option<Vec<Move>>,
    forward: Layers,
    backward: Layers,
}

/// The reachable states of a system.
pub fn reachable(system: &Rc<System>, monitor: &Monitor) -> Result<Mdd, Stop> {
    let mut race = Race::new(system, system.space.constant(false), Search::Auto, monitor)?;
    match race.run()? {
        Finding::Closed(states) => Ok(states),
        Finding::Path { .. } => unreachable!("no run leads into the empty set"),
    }
}

impl Race {
    /// A search for `goal` or, if that is empty, for all reachable states.
    pub fn new(
        system: &Rc<System>,
        goal: Mdd,
        search: Search,
        monitor: &Monitor,
    ) -> Result<Self, Stop> {
        let rounds = Rounds::new(system)?;
        let lanes = [
            (Search::Saturation, Lane::Saturation, 8),
            (Search::Forward, Lane::Layers(Direction::Forward), 2),
            (Search::Backward, Lane::Layers(Direction::Backward), 1),
        ];
        // The other searches must first build whole rounds, at about this cost.
        let head_start = system.movers.len() as u64 * BUILDING_STEPS_PER_MOVER;
        let accounts = (lanes.into_iter())
            .filter(|&(own, ..)| search == Search::Auto || search == own)
            .filter(|&(own, ..)| own != Search::Backward || !goal.is_empty())
            .map(|(_, lane, share)| Account {
                lane,
                share,
                spent: 0,
                handicap: if lane == Lane::Saturation { 0 } else { head_start },
            });
        Ok(Self {
            system: system.clone(),
            accounts: accounts.collect(),
            saturation: Saturation::Unplanned,
            independent: None,
            forward: Layers::new(rounds.initial.clone(), Direction::Forward),
            backward: Layers::new(goal.clone(), Direction::Backward),
            monitor: monitor.clone(),
            rounds,
            goal,
        })
    }

    /// If cut short, it goes on from there when called again.
    pub fn run(&mut self) -> Result<Finding, Stop> {
        let space = self.system.space.clone();
        loop {
            let owed = |&at: &usize| {
                let account = &self.accounts[at];
                (2 * account.spent + account.handicap + FIRST_TURN) / account.share
            };
            let Some(at) = (0..self.accounts.len()).min_by_key(owed) else {
                return Err(Stop::Memory);
            };
            let Account { lane, spent, .. } = self.accounts[at];
            let ration =
                if self.accounts.len() == 1 { u64::MAX } else { (spent / 2).max(FIRST_TURN) };
            if lane != Lane::Saturation {
                self.rounds.prepare()?;
            }
            let before = space.steps();
            let result = space.within(ration, || match lane {
                Lane::Saturation => self.saturate(),
                Lane::Layers(direction) => self.widen(direction).map(News::Found),
            });
            self.accounts[at].spent += space.steps() - before;
            match result {
                Ok(Some(News::Found(finding))) => {
                    space.take_census();
                    return Ok(finding);
                }
                Ok(Some(News::TooSynchronous)) => self.do_without_saturation(at),
                Ok(Some(News::GoalIsReachable)) => self.wait_for_a_shortest_run(at),
                Ok(None) => {}
                // Another search may still fit.
                Err(Stop::Memory) if self.monitor.check().is_ok() => drop(self.accounts.remove(at)),
                Err(stop) => return Err(stop),
            }
        }
    }

    fn widen(&mut self, direction: Direction) -> Result<Finding, Stop> {
        loop {
            if self.forward.reached().meets(self.backward.reached())? {
                return self.system.space.unrationed(|| self.shortest_path());
            }
            let layers = match direction {
                Direction::Forward => &mut self.forward,
                Direction::Backward => &mut self.backward,
            };
            if !layers.grow(&self.rounds)? {
                return Ok(Finding::Closed(layers.reached().clone()));
            }
            if self.goal.is_empty() {
                layers.forget();
            }
            self.monitor.note_safe_rounds(self.forward.depth() + self.backward.depth() + 1);
        }
    }

    fn shortest_path(&self) -> Result<Finding, Stop> {
        let meeting = self.forward.reached().and(self.backward.reached())?;
        let middle = self.system.pick_state(&meeting, None);
        let mut states = self.forward.retrace(&self.system, &self.rounds, &middle)?;
        states.reverse();
        let rest = self.backward.retrace(&self.system, &self.rounds, &middle)?;
        states.extend(std::iter::once(middle).chain(rest));
        Ok(Finding::Path { states, shortest: true })
    }

    fn saturate(&mut self) -> Result<News, Stop> {
        loop {
            match &mut self.saturation {
                Saturation::Unplanned => match Solos::plan(&self.system)? {
                    Some(solos) => self.saturation = Saturation::Building(solos),
                    None => return Ok(News::TooSynchronous),
                },
                Saturation::Building(solos) => {
                    let moves = self.system.space.moves(solos.build(&self.system)?);
                    self.independent = solos.take_independent();
                    self.saturation = Saturation::Spreading(moves, self.forward.reached().clone());
                }
                Saturation::Spreading(moves, states) => {
                    let states = states.saturated(moves, Direction::Forward)?;
                    if states.meets(&self.goal)? {
                        let chain =
                            Chain::new(self.rounds.initial.clone(), moves.as_slice().to_vec());
                        self.saturation = Saturation::Tracing(chain);
                        return Ok(News::GoalIsReachable);
                    }
                    self.saturation = Saturation::Closing(moves.clone(), states);
                }
                Saturation::Closing(moves, states) => {
                    if let Some(independent) = &self.independent {
                        let space = &self.system.space;
                        let ration = (states.size() + independent.len()) as u64 * ONE_BY_ONE_FACTOR
                            + FIRST_TURN;
                        if space.within(ration, || {
                            can_go_one_by_one(independent, states, |set| Ok(set.clone()))
                        })? == Some(true)
                        {
                            return Ok(News::Found(Finding::Closed(states.clone())));
                        }
                        self.independent = None;
                    }
                    let larger = self.rounds.image(states, Direction::Forward)?.or(states)?;
                    if larger == *states {
                        return Ok(News::Found(Finding::Closed(larger)));
                    }
                    self.saturation = Saturation::Spreading(moves.clone(), larger);
                }
                Saturation::Tracing(chain) => {
                    let states = chain.run_into(&self.goal, &self.system, &self.rounds)?;
                    return Ok(News::Found(Finding::Path { states, shortest: false }));
                }
            }
        }
    }

    fn do_without_saturation(&mut self, at: usize) {
        if self.accounts.len() == 1 {
            self.accounts[at].lane = Lane::Layers(Direction::Forward);
        } else {
            self.accounts.remove(at);
        }
        self.share_anew();
    }

    fn wait_for_a_shortest_run(&mut self, at: usize) {
        let cost = self.system.space.steps();
        self.accounts[at].handicap = (cost * SHORTEST_RUN_FACTOR).max(SHORTEST_RUN_STEPS);
        self.share_anew();
    }

    /// Backward search gets more, since the SAT engine also finds what forward search is good at.
    fn share_anew(&mut self) {
        for account in &mut self.accounts {
            account.share = if account.lane == Lane::Layers(Direction::Backward) { 2 } else { 1 };
        }
    }
}
