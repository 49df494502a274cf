//! From a list of single states to their set.

use super::kernel::{Applied, Kernel};
use super::store::{FALSE, TRUE};
use super::{Bit, Mdd, Space};
use crate::schedule::Stop;

impl Space {
    /// The set of so many states. `place` tells where a bit lies in each, if they have it, and
    /// `is_set` looks there in the state with a number.
    pub fn of_states<P: Copy>(
        &self,
        count: u32,
        place: impl Fn(Bit) -> Option<P>,
        is_set: impl Fn(u32, P) -> bool,
    ) -> Result<Mdd, Stop> {
        let old_levels = (0..).step_by(2).zip(self.order());
        let bits =
            Vec::from_iter(old_levels.filter_map(|(level, &bit)| Some((level, place(bit)?))));
        self.build(|kernel| kernel.of_states(&mut Vec::from_iter(0..count), &bits, &is_set))
    }
}

impl Kernel<'_, '_> {
    /// The `states` agree in all bits above these.
    fn of_states<P: Copy>(
        &mut self,
        states: &mut [u32],
        bits: &[(u32, P)],
        is_set: &impl Fn(u32, P) -> bool,
    ) -> Applied {
        let Some((&(level, place), lower)) = bits.split_first().filter(|_| !states.is_empty())
        else {
            return Ok(if states.is_empty() { FALSE } else { TRUE });
        };
        self.tick()?;
        let mut clear = 0;
        for at in 0..states.len() {
            if !is_set(states[at], place) {
                states.swap(clear, at);
                clear += 1;
            }
        }
        let (low, high) = states.split_at_mut(clear);
        let (low, high) =
            (self.of_states(low, lower, is_set)?, self.of_states(high, lower, is_set)?);
        self.make(level, low, high)
    }
}
