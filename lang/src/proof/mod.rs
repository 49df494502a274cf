//! Written proofs: lemmas over flat modules. `docs/proofs.md` has the syntax and the rules.
//!
//! Nothing here is taken to be true. The front end only finds the modules that a lemma speaks of.

mod call_graph;
mod descent;
mod estimate;
pub(crate) mod forms;
mod mentions;
pub(crate) mod sizes;
pub(crate) mod termination;
mod value;

use crate::diagnostic::Diagnostic;
use crate::lower::{lower, unlowered};
use crate::model::{Constraint, Datum, DeclId, Module, NodeId, Time};
use crate::pair::keeping;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Lemma {
    pub name: String,
    pub span: Span,
    /// What it says, in one line of text.
    pub statement: String,
    pub relation: Option<Relation>,
    pub argument: Argument,
    /// Positions of earlier lemmas, in the order cited. For a search, the invariants that it assumes.
    pub premises: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Trace,
    Stutter,
    Simulation,
}

/// That `imp` refines `spec`.
#[derive(Clone, Debug)]
pub struct Claim {
    pub imp: Module,
    pub spec: Module,
}

#[derive(Clone, Debug)]
pub enum Argument {
    /// A claim about two modules.
    Single(Box<Claim>, Rule),
    /// A claim for every size, which follows from these cases. The specification of the last is
    /// that of the lemma.
    Induction(Vec<Case>),
}

#[derive(Clone, Debug)]
pub enum Rule {
    Check,
    Witness(Box<Module>),
    Map(Vec<Mapping>),
    /// The claim is that this holds after every round: see [`Claim::of_invariant`].
    Invariant(Constraint),
    Composition,
    AssumeGuarantee,
    Transitivity,
    Hiding,
    /// The one premise is by induction, and this is its claim for some size. These are the levels
    /// of that network: each must be one of the premise's cases.
    Instance(Vec<Case>),
}

/// A private variable of Spec, as a value over the new values of Impl.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub target: DeclId,
    pub value: Datum,
}

impl Claim {
    /// That `module` keeps an invariant called `name`.
    pub fn of_invariant(
        module: &Module,
        invariant: &Constraint,
        name: &str,
        span: Span,
    ) -> Result<Self, Diagnostic> {
        let conditions = [invariant.at(Time::New), invariant.at(Time::New)];
        let [mut imp, mut spec] = keeping(unlowered(module), conditions, name, span);
        lower(&mut imp).and_then(|()| lower(&mut spec)).map(|()| Self { imp, spec })
    }
}

/// One way to build a network, with the invariant on the wires of each smaller network. What such a
/// network controls and the invariant does not, takes any value.
#[derive(Clone, Debug)]
pub struct Case {
    pub claim: Claim,
    /// The copies of the invariant, in the hierarchy of `claim.imp`.
    pub copies: Vec<NodeId>,
    pub span: Span,
}

impl Lemma {
    /// The claim, unless it is one for every size.
    pub fn claim(&self) -> Option<&Claim> {
        match &self.argument {
            Argument::Single(claim, _) => Some(claim),
            Argument::Induction(_) => None,
        }
    }

    /// The specifications of its claim, or of its cases.
    pub(crate) fn specs(&self) -> Vec<&Module> {
        match &self.argument {
            Argument::Single(claim, _) => vec![&claim.spec],
            Argument::Induction(cases) => cases.iter().map(|case| &case.claim.spec).collect(),
        }
    }

    /// As it is written after `by`.
    pub fn rule_name(&self) -> &'static str {
        match &self.argument {
            Argument::Single(_, Rule::Check | Rule::Invariant(_)) => "check",
            Argument::Single(_, Rule::Map(_)) => "map",
            Argument::Single(_, Rule::Witness(_)) => "witness",
            Argument::Single(_, Rule::Composition) => "composition",
            Argument::Single(_, Rule::AssumeGuarantee) => "assume-guarantee",
            Argument::Single(_, Rule::Transitivity) => "transitivity",
            Argument::Single(_, Rule::Hiding) => "hiding",
            Argument::Single(_, Rule::Instance(_)) => "instance",
            Argument::Induction(_) => "induction",
        }
    }
}
