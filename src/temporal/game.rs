//! What a team of atoms can force.
//!
//! A round is played in turns. The opponents show the values that the team awaits and that do not
//! depend on the team; the team's atoms that need no more then move; and so on. Whatever the team
//! does not await is settled last.
//!
//! Alur, Henzinger and Kupferman, "Alternating-time temporal logic" (JACM 2002).

use refine_lang::model::{AtomId, Phase, Purpose, Time, VarId};

use super::arena::Arena;
use super::outcome::GameSide;
use crate::mdd::Mdd;
use crate::schedule::{Stop, tuning};
use crate::symbolic::image::{Schedule, cluster};

#[derive(Clone)]
pub enum Objective {
    Next(Mdd),
    /// `hold U goal`, or `hold W goal` if the goal may stay away.
    Until {
        hold: Mdd,
        goal: Mdd,
        may_wait: bool,
    },
}

impl Objective {
    pub fn until(hold: &Mdd, goal: &Mdd) -> Self {
        Self::Until { hold: hold.clone(), goal: goal.clone(), may_wait: false }
    }

    pub fn unless(hold: &Mdd, goal: &Mdd) -> Self {
        Self::Until { hold: hold.clone(), goal: goal.clone(), may_wait: true }
    }

    pub fn negated(&self, arena: &Arena) -> Result<Self, Stop> {
        Ok(match self {
            Self::Next(goal) => Self::Next(arena.without(goal)?),
            Self::Until { hold, goal, may_wait } => Self::Until {
                hold: arena.without(goal)?,
                goal: arena.without(&hold.or(goal)?)?,
                may_wait: !may_wait,
            },
        })
    }
}

pub struct GameTurn {
    pub side: GameSide,
    pub vars: Vec<VarId>,
    /// Quantifies the new values of `vars` among those that the side may give them.
    choice: Schedule,
}

pub struct Game {
    /// The last is the opponents', and holds the relations of all of them.
    pub turns: Vec<GameTurn>,
}

pub struct Solution {
    /// The states from which the team wins.
    pub won: Mdd,
    /// The approximations that came before.
    pub earlier: Vec<Mdd>,
}

impl Game {
    pub fn new(arena: &Arena, team: &[AtomId]) -> Result<Self, Stop> {
        let (system, space) = (&arena.system, arena.space());
        let atoms = &arena.observed.module.atoms;
        let is_in_team = |component: usize| team.binary_search(&AtomId::new(component)).is_ok();
        // The earliest turn of each component: even for the opponents. The inputs come after the atoms.
        let mut earliest = vec![0; system.components.len()];
        let mut is_awaited = vec![false; arena.observed.module.vars.len()];
        for (at, atom) in atoms.iter().enumerate() {
            let after = atom.awaits.iter().map(|&var| earliest[system.owner(var)]).max();
            let after: usize = after.unwrap_or(0);
            earliest[at] = if is_in_team(at) { after | 1 } else { after.next_multiple_of(2) };
            for &var in atom.awaits.iter().filter(|_| is_in_team(at)) {
                is_awaited[var.index()] = true;
                // What an atom leaves to `nondet` it chooses in its own turn.
                let owner = system.owner(var);
                if atoms.get(owner).is_some_and(|it| it.purpose == Purpose::Nondet) {
                    earliest[owner] = earliest[at];
                }
            }
        }
        let last = team.iter().map(|atom| earliest[atom.index()] + 1).max().unwrap_or(0);
        let (mut vars, mut parts) = (vec![Vec::new(); last + 1], vec![Vec::new(); last + 1]);
        for (at, component) in system.components.iter().enumerate() {
            let turn =
                |is_shown: bool| if is_in_team(at) || is_shown { earliest[at] } else { last };
            parts[turn(false)].extend(system.parts([at], Phase::Update)?);
            component
                .controls
                .iter()
                .for_each(|&var| vars[turn(is_awaited[var.index()])].push(var));
        }
        let mut turns = Vec::new();
        for (at, (vars, mut parts)) in vars.into_iter().zip(parts).enumerate() {
            parts.push(space.valid(&vars, Time::New)?);
            let clusters = cluster(parts, |_| false, tuning::CLUSTER_NODES)?;
            let choice = Schedule::new(space, &clusters, space.levels_of_all(&vars, Time::New))?;
            let side = if at % 2 == 1 { GameSide::Team } else { GameSide::Opponents };
            turns.push(GameTurn { side, vars, choice });
        }
        Ok(Self { turns })
    }

    /// Before the round and after each turn, the values so far with which the team can force the
    /// round to end in `goal`. Values that the opponents cannot show count as such.
    pub fn prospects(&self, arena: &Arena, goal: &Mdd) -> Result<Vec<Mdd>, Stop> {
        let mut prospects = vec![arena.without(goal)?.primed()?.complement()?];
        for turn in self.turns.iter().rev() {
            let later = &prospects[prospects.len() - 1];
            prospects.push(match turn.side {
                GameSide::Team => turn.choice.apply(later)?,
                GameSide::Opponents => turn.choice.apply(&later.complement()?)?.complement()?,
            });
        }
        prospects.reverse();
        Ok(prospects)
    }

    pub fn solve(&self, arena: &Arena, objective: &Objective) -> Result<Solution, Stop> {
        let force = |goal: &Mdd, among: &Mdd| self.prospects(arena, goal)?[0].and(among);
        let (hold, goal, may_wait) = match objective {
            Objective::Until { hold, goal, may_wait } => (hold, goal, *may_wait),
            Objective::Next(goal) => {
                return Ok(Solution { won: force(goal, &arena.reachable)?, earlier: Vec::new() });
            }
        };
        let mut won = if may_wait { hold.or(goal)? } else { goal.clone() };
        let mut earlier = Vec::new();
        loop {
            let next = force(&won, hold)?.or(goal)?;
            if next == won {
                return Ok(Solution { won, earlier });
            }
            earlier.push(std::mem::replace(&mut won, next));
        }
    }
}
