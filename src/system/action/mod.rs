//! Actions: the rounds in which one thing happens, and all that it does not set off stays put.
//!
//! That one thing is a command of an atom, all the commands of a small atom, or a change of an
//! input. Where a variable picks who moves, each of its values has actions of its own. Every action
//! is made of true rounds, but several may also happen in one round.

mod finder;
mod trial;

use refine_lang::model::{Expr, VarId};

use super::{Step, System};
use crate::schedule::{Monitor, Stop};

pub struct Action {
    /// What takes part, with only the branches and the variables that are in play.
    pub steps: Vec<Step>,
    /// What else holds of its rounds: the value that picks it, and that bystanders stay put.
    pub conditions: Vec<Expr>,
    /// The state variables whose old values it uses, and those that it may change. Both are sorted.
    pub reads: Vec<VarId>,
    pub writes: Vec<VarId>,
    /// Actions of different groups write different variables, and neither awaits the other.
    pub group: Option<usize>,
}

pub struct Actions {
    pub list: Vec<Action>,
    /// Whether every round is, as far as the state tells, at most one action of each group.
    pub are_exhaustive: bool,
}

impl System {
    /// `None` if the system is too synchronous for actions to be any smaller than its rounds.
    ///
    /// Where the text does not settle it, `can_stay` is asked whether a component can always stay
    /// put under this version of its step. A wrong "no" only makes the actions larger.
    pub fn actions(
        &self,
        can_stay: &mut dyn FnMut(usize, &Step) -> Result<bool, Stop>,
        monitor: &Monitor,
    ) -> Result<Option<Actions>, Stop> {
        finder::Finder::new(self, monitor).find(can_stay)
    }
}
