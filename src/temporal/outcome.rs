//! What is found out about properties, as a value.

use std::sync::Arc;

use refine_lang::model::{AtomId, VarId};
use refine_lang::property::{Formula, Strength};
use refine_lang::source::Span;

use crate::engine::BrokenRun;
use crate::interpret::{Run, State};
use crate::schedule::Stop;

#[derive(Clone, Debug)]
pub struct Verified {
    /// One for each property, in their order.
    pub answers: Vec<PropertyAnswer>,
    /// How often the model was turned into a system to search.
    pub systems_built: usize,
    /// If the module can break down, every property fails by this run.
    pub breakdown: Option<BrokenRun>,
}

/// Whether a module has a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyVerdict {
    Holds,
    Fails,
    Unknown(Stop),
}

#[derive(Clone, Debug)]
pub struct PropertyAnswer {
    pub verdict: PropertyVerdict,
    /// A counterexample if the property fails, and a witness if it holds.
    pub evidence: Option<PropertyEvidence>,
    /// The conjuncts of an invariant that are false in the last round of the evidence.
    pub broken: Vec<Subformula>,
    pub advice: Vec<Advice>,
}

impl PropertyVerdict {
    pub(super) fn of(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails }
    }
}

impl PropertyAnswer {
    pub(super) fn new(verdict: PropertyVerdict, evidence: Option<PropertyEvidence>) -> Self {
        Self { verdict, evidence, broken: Vec::new(), advice: Vec::new() }
    }
}

/// All of it has been replayed on the concrete interpreter.
#[derive(Clone, Debug)]
pub enum PropertyEvidence {
    /// A run that settles the matter, however it goes on.
    Run {
        run: Run,
        shortest: bool,
    },
    /// An infinite run: the rounds from `repeats_from` to the last follow each other for ever.
    Lasso {
        run: Run,
        repeats_from: usize,
    },
    /// Two states, of which the first need not be reachable and has no choices.
    Step(Run),
    /// An initial state in which the formula is false, for a reason that no single run shows.
    Start(Run),
    Strategy(Box<WinningStrategy>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameSide {
    Team,
    /// The other atoms, and the inputs.
    Opponents,
}

/// How one side wins a game from one initial state.
#[derive(Clone, Debug)]
pub struct WinningStrategy {
    pub winner: GameSide,
    /// A play in which the winner follows the strategy.
    pub play: Run,
    /// As in a lasso. Without it the play ends once it is won, or is cut off.
    pub repeats_from: Option<usize>,
    /// The variables that make up a position.
    pub position: Vec<VarId>,
    /// What the winner does wherever it has a choice, nearest the start first.
    pub decisions: Vec<Decision>,
    /// Whether `decisions` covers every position that the loser can bring about.
    pub is_complete: bool,
}

#[derive(Clone, Debug)]
pub struct Decision {
    /// A round in which the decision is taken.
    pub before: State,
    pub after: State,
    /// The new values that the loser has shown by then.
    pub seen: Vec<VarId>,
    pub chosen: Vec<VarId>,
}

/// A part of a formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subformula {
    pub span: Span,
    /// The values of the quantified names, as in `i = 3`.
    pub instance: Vec<Arc<str>>,
}

/// A quantified part whose truth value a finite counterexample needs, and cannot show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reason {
    pub span: Span,
    pub round: usize,
    pub outlook: Outlook,
}

/// What is known of a quantified formula in some state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// It is an `E`, and false.
    NoRun,
    /// It is an `A`, and true.
    EveryRun,
    /// It has this truth value by another run, a strategy or a fixpoint.
    Is(bool),
}

impl Outlook {
    pub fn truth(self) -> bool {
        matches!(self, Self::EveryRun | Self::Is(true))
    }
}

#[derive(Clone, Debug)]
pub enum Advice {
    /// Some reachable states lie on no fair run. This is a shortest run to one, if that was cheap.
    CutOff(Option<Run>),
    /// This part of a temporal formula, or all of it, is outside every temporal operator.
    RoundZero(Span),
    /// A `forall` or `exists` has this range, which has no values.
    EmptyRange(Span),
    /// This premise of an implication is false in every reachable state.
    PremiseNeverHolds(Span),
    /// The property would hold whatever stood here.
    NoDifference(Span),
    /// Looking for the two above would have cost too much.
    VacuityUnchecked,
    RestsOn(Reason),
    /// The counterexample meets the stated fairness, but not this. If it suffices, the property holds
    /// with it.
    Fairness {
        missing: Vec<Missing>,
        suffices: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Missing {
    pub unit: FairnessUnit,
    pub strength: Strength,
}

/// What one `fair` statement names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FairnessUnit {
    /// The atom as a whole.
    Atom(AtomId),
    /// Each of its commands.
    Commands(AtomId),
    /// The action at this position of `Network::actions`, for each value of its parameters.
    Action(usize),
}

impl Subformula {
    /// The operands of a conjunction, at any depth; just the formula if it is none.
    pub(super) fn conjuncts(formula: &Formula) -> Vec<(&Formula, Subformula)> {
        let (mut found, mut pending) = (Vec::new(), vec![(formula, Vec::new())]);
        while let Some((formula, mut instance)) = pending.pop() {
            instance.extend(formula.instance.clone());
            if formula.op == refine_lang::property::Op::And {
                pending.extend(formula.operands.iter().rev().map(|f| (f, instance.clone())));
            } else {
                found.push((formula, Subformula { span: formula.span, instance }));
            }
        }
        found
    }
}
