//! The properties that a finite run settles: invariants, "reachable" and "never stuck".

use refine_lang::model::{Expr, Module, Phase};
use refine_lang::property::{Formula, Logic, Property};

use super::arena::Arena;
use super::outcome::{Answer, Evidence, Part, Verdict};
use super::stage::Stage;
use super::temporal::stuck_states;
use crate::concrete::{self, Run, eval};
use crate::error::Abort;
use crate::mdd::{Direction, Mdd};
use crate::monitor::Stop;
use crate::safety::{Claim, Partial, complete_rounds};
use crate::symbolic::Search;
use crate::symbolic::breach::Breaches;
use crate::symbolic::layers::Layers;
use crate::symbolic::race::{Finding, Race};

/// What the breadth-first search that all properties share may cost, before each goes its own way.
const SHARED_SEARCH_STEPS: u64 = 1 << 26;

pub fn condition(formula: &Formula) -> Expr {
    formula.as_condition().expect("only temporal logics have other operators")
}

/// The claims, of which one is broken just when the formula fails or, for `reachable`, holds.
pub fn claims(logic: Logic, formula: &Formula) -> Vec<Claim> {
    let each = Part::conjuncts(formula).into_iter().map(|(conjunct, _)| condition(conjunct));
    let of_steps = |update: Expr| Claim { init: Expr::truth(true), update, hidden: Vec::new() };
    match logic {
        Logic::Reachable => vec![Claim::invariant(condition(formula).negated())],
        Logic::Step => each.map(of_steps).collect(),
        _ => each.map(Claim::invariant).collect(),
    }
}

pub fn are_kept(arena: &Arena, claims: &[Claim]) -> Result<bool, Stop> {
    let breaches = |phase| Breaches::new(&arena.system, claims, phase);
    Ok(breaches(Phase::Init)?.states.is_empty()
        && !breaches(Phase::Update)?.states.meets(&arena.reachable)?)
}

/// The answer if no run breaks the property's claims.
pub fn unbroken(property: &Property) -> Answer {
    Answer::new(Verdict::of(property.logic != Logic::Reachable), None)
}

/// The answer if these rounds, perhaps of a slice of the module, break the property's claims.
pub fn broken(
    module: &Module,
    property: &Property,
    rounds: &[Partial],
    shortest: bool,
) -> Result<Answer, Abort> {
    let run = concrete::replay(module, complete_rounds(module, rounds)?).map_err(Abort::fault)?;
    let broken = false_conjuncts(&property.formula, &run);
    let holds = property.logic == Logic::Reachable;
    if property.logic != Logic::NeverStuck && broken.is_empty() != holds {
        return Err(Abort::fault("a run that was found does not bear out the verdict"));
    }
    Ok(Answer { broken, ..Answer::new(Verdict::of(holds), Some(Evidence::Run { run, shortest })) })
}

/// The conjuncts that are false in the last round.
pub fn false_conjuncts(formula: &Formula, run: &Run) -> Vec<Part> {
    let mut states = run.rounds.iter().rev().map(|round| &round.state[..]);
    let (new, old) = (states.next().unwrap_or_default(), states.next().unwrap_or_default());
    let conjuncts = Part::conjuncts(formula).into_iter();
    conjuncts.filter(|(part, _)| eval(&condition(part), old, new) == 0).map(|(_, at)| at).collect()
}

/// Reachable states that settle a property, at once or by a round that breaks a claim.
struct Quest {
    position: usize,
    goal: Mdd,
    breaches: Option<Breaches>,
}

/// Answers properties from the reachable states. `found` is told each answer, with its position.
pub fn decide_all(
    stage: &Stage,
    module: &Module,
    properties: &[(usize, &Property)],
    mut found: impl FnMut(usize, Answer),
) -> Result<(), Abort> {
    let arena = stage.arena()?;
    let system = &arena.system;
    stage.monitor.begin("checking the invariants");
    let mut quests = Vec::new();
    for (position, &(at, property)) in properties.iter().enumerate() {
        let (goal, breaches) = if property.logic == Logic::NeverStuck {
            (stuck_states(arena, module)?, None)
        } else {
            let claims = claims(property.logic, &property.formula);
            let at_once = Breaches::new(system, &claims, Phase::Init)?;
            if !at_once.states.is_empty() {
                found(at, broken(module, property, &[at_once.last_round(system, None)?.0], true)?);
                continue;
            }
            let breaches = Breaches::new(system, &claims, Phase::Update)?;
            (breaches.states.and(&arena.reachable)?, Some(breaches))
        };
        match goal.is_empty() {
            true => found(at, unbroken(property)),
            false => quests.push(Quest { position, goal, breaches }),
        }
    }
    let mut finish = |quest: &Quest, mut rounds: Vec<Partial>, shortest: bool| {
        system.fill(&mut rounds)?;
        if let Some(breaches) = &quest.breaches {
            rounds.push(breaches.last_round(system, rounds.last())?.0);
        }
        let (at, property) = properties[quest.position];
        found(at, broken(module, property, &rounds, shortest)?);
        Ok::<_, Abort>(())
    };
    stage.monitor.begin("looking for shortest runs");
    let mut layers = Layers::new(arena.rounds.initial.clone(), Direction::Forward);
    let limit = stage.space.steps() + SHARED_SEARCH_STEPS;
    while !quests.is_empty() {
        for quest in std::mem::take(&mut quests) {
            if layers.reached().meets(&quest.goal)? {
                let last = system.pick_state(&layers.reached().and(&quest.goal)?, None);
                let earlier = layers.retrace(system, &arena.rounds, &last)?;
                finish(&quest, earlier.into_iter().rev().chain([last]).collect(), true)?;
            } else {
                quests.push(quest);
            }
        }
        let steps = limit.saturating_sub(stage.space.steps());
        if quests.is_empty() || stage.space.within(steps, || layers.grow(&arena.rounds))?.is_none()
        {
            break;
        }
    }
    drop(layers);
    for quest in quests {
        match Race::new(system, quest.goal.clone(), Search::Auto, &stage.monitor)?.run()? {
            Finding::Path { states, shortest } => finish(&quest, states, shortest)?,
            Finding::Closed(_) => return Err(Abort::fault("a reachable state is out of reach")),
        }
    }
    Ok(())
}
