//! Rounds in which one mover acts, those that await it react, and all others stay put.
//!
//! Each is a true round, so saturation with them finds only reachable states. It may miss some,
//! since movers may also act at once.

use refine_lang::model::{Phase, Time, VarId};
use rustc_hash::FxHashSet;

use super::image::product;
use super::system::{Mover, System, sorted};
use crate::classes::classes;
use crate::mdd::{Level, Mdd, Move};
use crate::monitor::Stop;

/// Builds the solo moves of a system, a few at a time.
pub struct Solos {
    /// For each mover, those that await it.
    followers: Vec<Vec<usize>>,
    /// The movers that cannot always stay put, with their followers. They take part in every move.
    restless: Vec<usize>,
    /// The moves still to build, each by the movers that start it.
    pending: Vec<(Vec<usize>, Role)>,
    moves: Vec<Move>,
    independent: Option<Vec<Move>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Plain,
    /// It is all that a set of movers can do whom no await ties to any other.
    Independent,
}

/// Larger sets of movers that awaits tie together are not worth a move of their own.
const MAX_TIED: usize = 12;

impl Solos {
    /// `None` if the system is too synchronous for solo moves to be any smaller than its rounds.
    pub fn plan(system: &System) -> Result<Option<Self>, Stop> {
        let mut followers = vec![Vec::new(); system.movers.len()];
        let mut restless = Vec::new();
        for (at, mover) in system.movers.iter().enumerate() {
            mover.awaits.iter().for_each(|&var| followers[system.owner(var)].push(at));
            if !mover.is_calm && !can_stay(system, mover)? {
                restless.push(at);
            }
        }
        let restless = with_followers(&followers, restless);
        let acts = |at: &usize| system.movers[*at].controls.iter().any(|&var| shows(system, var));
        let (busy, leaders): (Vec<usize>, Vec<usize>) =
            (0..followers.len()).filter(acts).partition(|at| restless.binary_search(at).is_ok());
        let pays = leaders.len() > busy.len();
        if !pays {
            return Ok(None);
        }
        let tied = tied_by_awaits(&followers);
        let divides = restless.is_empty() && tied.iter().all(|movers| movers.len() <= MAX_TIED);
        let is_alone =
            |leader: usize| followers[leader].is_empty() && system.movers[leader].awaits.is_empty();
        let plain = leaders.into_iter().filter(|&leader| !(divides && is_alone(leader)));
        let mut pending: Vec<_> = plain.map(|leader| (vec![leader], Role::Plain)).collect();
        if divides {
            pending.extend(tied.into_iter().map(|movers| (movers, Role::Independent)));
        }
        let independent = divides.then(Vec::new);
        Ok(Some(Self { followers, restless, pending, moves: Vec::new(), independent }))
    }

    /// If cut short, it goes on from there when called again.
    pub fn build(&mut self, system: &System) -> Result<Vec<Move>, Stop> {
        while let Some((leaders, role)) = self.pending.last() {
            let group = with_followers(&self.followers, [&self.restless[..], leaders].concat());
            let step = solo(system, &group)?;
            if let (Some(independent), Role::Independent) = (&mut self.independent, role) {
                independent.extend(step.clone());
            }
            self.moves.extend(step);
            self.pending.pop();
        }
        Ok(std::mem::take(&mut self.moves))
    }

    /// Once built: some of the moves, such that every round is a choice of them taken at once.
    pub fn take_independent(&mut self) -> Option<Vec<Move>> {
        self.independent.take()
    }
}

fn tied_by_awaits(followers: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let ties = followers
        .iter()
        .enumerate()
        .flat_map(|(at, all)| all.iter().map(move |&other| (at, other)));
    classes(followers.len(), ties)
}

/// Whether it matters to staying put what value the variable takes.
fn shows(system: &System, var: VarId) -> bool {
    system.is_state(var) || system.is_event(var)
}

fn with_followers(followers: &[Vec<usize>], mut pending: Vec<usize>) -> Vec<usize> {
    let mut group = FxHashSet::default();
    while let Some(mover) = pending.pop() {
        if group.insert(mover) {
            pending.extend(&followers[mover]);
        }
    }
    let mut group: Vec<usize> = group.into_iter().collect();
    group.sort_unstable();
    group
}

/// None of these variables changes or occurs, as far as the state tells.
fn still(system: &System, vars: impl IntoIterator<Item = VarId>) -> Result<Mdd, Stop> {
    let space = &system.space;
    let each = vars.into_iter().filter(|&var| shows(system, var)).map(|var| {
        if system.is_event(var) {
            space.having(Time::New, [(var, 0)])
        } else {
            space.unchanged(var)
        }
    });
    space.all(each.collect::<Result<Vec<_>, _>>()?)
}

/// Whether the mover, after any round of its own, can stay put if all that it awaits does,
/// whatever the wires that it awaits carry.
fn can_stay(system: &System, mover: &Mover) -> Result<bool, Stop> {
    let space = &system.space;
    let mut parts = mover.parts(Phase::Update).to_vec();
    parts.push(still(system, mover.controls.iter().chain(&mover.awaits).copied())?);
    let is_chosen = |var: VarId| shows(system, var) || mover.controls.binary_search(&var).is_ok();
    let stays = product(space, parts, |l| l.time() == Time::New && is_chosen(space.var_at(l)))?;
    let mut possible =
        vec![space.valid(&mover.reads, Time::Old)?, space.valid(&mover.awaits, Time::New)?];
    if space.all(possible.clone())?.is_within(&stays)? {
        return Ok(true);
    }
    let is_gone = |level: Level| level.time() == Time::Old || system.is_wire(level);
    let after = |phase| product(space, mover.parts(phase).to_vec(), is_gone);
    possible.push(after(Phase::Init)?.or(&after(Phase::Update)?)?.aged()?);
    space.all(possible)?.is_within(&stays)
}

/// The rounds in which only `group` changes the state, if there are any.
fn solo(system: &System, group: &[usize]) -> Result<Option<Move>, Stop> {
    let space = &system.space;
    let is_outside = |var: VarId| group.binary_search(&system.owner(var)).is_err();
    let awaited: Vec<VarId> =
        group.iter().flat_map(|&at| &system.movers[at].awaits).copied().collect();
    // The wires that the group awaits must be ones that their sources can give while staying put.
    let sources = system.sources(awaited.clone(), |var| is_outside(var) && !shows(system, var));
    let of_sources = sources
        .iter()
        .map(|&at| &system.movers[at])
        .flat_map(|m| m.controls.iter().chain(&m.awaits));
    let kept = sorted(of_sources.copied().chain(awaited).filter(|&var| is_outside(var)).collect());
    let mut parts = system.parts(group.iter().chain(&sources).copied(), Phase::Update);
    parts.push(still(system, kept)?);
    let relation = product(space, parts, |level| {
        level.time() == Time::New && (system.is_wire(level) || is_outside(space.var_at(level)))
    })?;
    let controlled = group.iter().flat_map(|&at| &system.movers[at].controls).copied();
    let written: Vec<VarId> = controlled.filter(|&var| system.is_state(var)).collect();
    let relation = relation.minus(&still(system, written.iter().copied())?)?;
    let written = space.levels(space.levels_of_all(&written, Time::Old))?;
    Ok((!relation.is_empty()).then_some(Move { relation, written }))
}
