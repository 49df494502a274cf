//! The actions of a system, with what each reads and writes.

use refine_lang::model::{Expr, VarId};
use rustc_hash::FxHashSet;

use crate::system::Step;

pub struct Action {
    /// What takes part, with only the branches and the variables that are in play.
    pub steps: Vec<Step>,
    /// What else holds of its rounds: the value that picks it, and that bystanders stay put.
    pub conditions: Vec<Expr>,
    /// The state variables whose old values it uses, and those that it may change. Both are sorted.
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "no engine needs it, but the tests check it")
    )]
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

impl Actions {
    /// How many variables any action writes, over how many the average action does.
    pub fn locality(&self) -> f64 {
        let written = || self.list.iter().flat_map(|action| &action.writes);
        let distinct = written().collect::<FxHashSet<_>>().len();
        (distinct * self.list.len()) as f64 / written().count().max(1) as f64
    }
}
