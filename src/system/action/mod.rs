//! Actions: the rounds in which one thing happens, and all that it does not set off stays put.
//!
//! That one thing is a command of an atom, all the commands of a small atom, or a change of an
//! input. Where a variable picks who moves, each of its values has actions of its own. Every action
//! is made of true rounds, but several may also happen in one round.

mod finder;
mod list;
mod trial;

pub use list::{Action, Actions};

use super::{Step, System};
use crate::schedule::{Monitor, Stop};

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
