//! Whether a module can idle: in every reachable state, take a round in which nothing happens.

use refine_lang::model::{AtomId, AtomKind, Expr, ExprKind, Module, Phase, Substitution, Time};

use super::{Options, Relation, RelationChoice};
use crate::engine::{Answer, Strategy, find_violation};
use crate::error::Abort;
use crate::schedule::Monitor;
use crate::system::{Claim, Safety, step};

/// The relation of a check, with what the methods need to know of Spec under it.
#[derive(Clone, Copy, Debug)]
pub struct Semantics {
    pub choice: RelationChoice,
    /// Under `stutter`, if Spec cannot idle: a silent round of Impl need not be one of Spec.
    pub excuses_silence: bool,
}

impl Semantics {
    pub fn new(spec: &Module, options: &Options, monitor: &Monitor) -> Result<Self, Abort> {
        let choice = choose_relation(spec, options, monitor)?;
        let excuses_silence = choice == RelationChoice::Given(Relation::Stutter)
            && restless_atom(spec, options.strategy(), monitor)?.is_some();
        Ok(Self { choice, excuses_silence })
    }

    /// For a Spec that is known to be able to idle, if the relation is `stutter`.
    pub fn plain(relation: Relation) -> Self {
        Self { choice: RelationChoice::Given(relation), excuses_silence: false }
    }

    pub fn relation(self) -> Relation {
        self.choice.relation()
    }
}

/// The relation that the options ask for or, under `auto`, that suits Spec.
pub fn choose_relation(
    spec: &Module,
    options: &Options,
    monitor: &Monitor,
) -> Result<RelationChoice, Abort> {
    if let Some(relation) = options.relation {
        return Ok(RelationChoice::Given(relation));
    }
    let restless = restless_atom(spec, options.strategy(), monitor)?;
    Ok(restless.map_or(RelationChoice::SpecCanIdle, RelationChoice::SpecCannotIdle))
}

/// An atom that keeps the module from idling in some reachable state, if there is one.
pub fn restless_atom(
    module: &Module,
    strategy: Strategy,
    monitor: &Monitor,
) -> Result<Option<AtomId>, Abort> {
    // Lazy atoms can always sleep, and event atoms can while all else is still.
    let plain: Vec<AtomId> =
        module.atom_ids().filter(|&id| module[id].kind == AtomKind::Plain).collect();
    if plain.is_empty() {
        return Ok(None);
    }
    let can_idle =
        |&id: &AtomId| at_rest(module, &step::relation(module, &module[id], Phase::Update));
    let claims = plain.iter().map(can_idle).map(Claim::invariant).collect();
    let safety = Safety { module: module.clone(), claims };
    match monitor
        .aside("can idle", || find_violation(&safety, strategy.for_side_questions(), monitor))?
    {
        Answer::Holds(_) => Ok(None),
        Answer::Fails(violation) => Ok(Some(plain[violation.claim])),
        Answer::GaveUp => Err(Abort::fault("no engine can tell whether a module can idle")),
    }
}

/// A condition on a round, for the round that would leave the new values as they are.
fn at_rest(module: &Module, condition: &Expr) -> Expr {
    let leaf = |leaf: &Expr| match leaf.kind() {
        ExprKind::Var(var, _) if module[*var].is_event() => leaf.zero(),
        ExprKind::Word(bits, _) if module[bits[0]].is_event() => leaf.zero(),
        ExprKind::Var(var, _) => Expr::var(*var, leaf.sort(), Time::New),
        ExprKind::Word(bits, _) => Expr::cell(bits, leaf.sort(), Time::New),
        _ => unreachable!("only variables are replaced"),
    };
    Substitution::new(leaf).of(condition)
}
