//! An assume-guarantee proof, as a value.

use std::sync::Arc;
use std::time::Duration;

use refine_lang::pair::SilentRounds;

use super::assume_guarantee::cut::Cut;
use crate::refinement::{Evidence, Method, Relation};

/// Impl refines Spec because each block of Spec is refined by a small environment.
#[derive(Clone, Debug)]
pub struct Proof {
    /// What the premises were checked under: the relation of the conclusion, or a stronger one.
    pub relation: Relation,
    /// Whether the user's witness first defined Spec's private variables.
    pub by_witness: bool,
    /// One for each block.
    pub premises: Vec<Premise>,
    /// The searches that decided the premises.
    pub searches: Vec<Subproof>,
    /// What each premise is made of.
    pub(crate) cuts: Vec<Arc<Cut>>,
    /// Whether they are cut from the pair with its processes as parts.
    pub(crate) parts: Option<SilentRounds>,
}

/// Parts of Impl, and other blocks of Spec, together refine one block.
#[derive(Clone, Debug)]
pub struct Premise {
    /// The paths of the components of Spec that the block has atoms of.
    pub block: Vec<String>,
    /// The observables that the block controls.
    pub guarantees: Vec<String>,
    /// The paths of the components of Impl that the premise has atoms of.
    pub uses: Vec<String>,
    /// The observables whose behaviour is assumed, as their blocks of Spec describe it.
    pub assumes: Vec<String>,
    /// How often it failed, and was given more of the system.
    pub retries: usize,
    /// A position in [`Proof::searches`]. Premises that are equal up to renaming share one.
    pub search: usize,
}

/// How the premises of one shape were decided.
#[derive(Clone, Debug)]
pub struct Subproof {
    pub method: Method,
    /// The size of the environment and the block together.
    pub atoms: usize,
    pub state_bits: usize,
    pub time: Duration,
    /// About the first of those premises.
    pub evidence: Option<Evidence>,
}
