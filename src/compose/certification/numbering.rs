//! The scalars of a joint module, as a goal of a certificate numbers them.

use refine_lang::model::VarId;

use crate::certificate::format::Scalar;
use crate::certificate::reading::spec_scalars;
use crate::refinement::{Joint, Pair};

pub struct GoalNumbering {
    /// For those of Impl and of Spec. A witness's own follow.
    scalars: Vec<Scalar>,
    in_goal: usize,
}

impl GoalNumbering {
    pub fn of(pair: &Pair) -> Self {
        let joint = Joint::new(pair);
        let mut scalars = Vec::from_iter(0..joint.module.vars.len());
        for (var, scalar) in joint.of_spec.iter().zip(spec_scalars(pair.imp, pair.spec)) {
            scalars[var.index()] = scalar;
        }
        Self { scalars, in_goal: pair.imp.vars.len() + pair.spec.vars.len() }
    }

    /// How many scalars the joint module has without a witness.
    pub fn shared(&self) -> usize {
        self.scalars.len()
    }

    pub fn scalar(&self, var: VarId) -> Scalar {
        let own = || self.in_goal + var.index() - self.shared();
        self.scalars.get(var.index()).copied().unwrap_or_else(own)
    }
}
