//! A condition on the state of a module.

use itertools::Itertools;

use super::{Expr, Time, VarId};

/// No run goes on from a state in which it is false.
#[derive(Clone, Debug)]
pub struct Constraint {
    /// As the user wrote it.
    pub text: String,
    condition: Expr,
}

impl Constraint {
    pub(crate) fn new(text: String, condition: Expr) -> Self {
        Self { text, condition }
    }

    /// That all of them hold, unless there are none.
    pub fn all(parts: &[Self]) -> Option<Self> {
        let text = parts.iter().map(|it| &it.text).join(", ");
        (!parts.is_empty())
            .then(|| Self::new(text, Expr::all(parts.iter().map(|it| it.condition.clone()))))
    }

    /// Over the old or the new values.
    pub fn at(&self, time: Time) -> Expr {
        self.condition.at(time)
    }

    /// Without repeats.
    pub fn vars(&self) -> Vec<VarId> {
        let mut vars = Vec::new();
        self.condition.for_each_var(&mut |var, _| vars.push(var));
        vars.into_iter().unique().collect()
    }

    pub fn map_vars(&self, rename: &impl Fn(VarId) -> VarId) -> Self {
        Self::new(self.text.clone(), self.condition.map_vars(rename))
    }
}
