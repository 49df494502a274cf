//! Compares what `refine` says of a property, evidence and advice too, with the explicit evaluator.

use crate::interpret::Run;
use crate::temporal::{
    Advice, FairnessUnit, GameSide, Missing, PropertyAnswer, PropertyEvidence, PropertyVerdict,
    Reason, WinningStrategy,
};
use refine_lang::model::VarId;
use refine_lang::property::Strength;
use refine_lang::source::Span;

use super::explicit::{Kripke, Set, not};
use super::finite::{distance, is_inductive, settled_in};
use super::prefix::Prefix;
use super::syntax::{Fair, Formula, Property, Quantifier, Subject, Text};
use super::tableau::some_run;
use crate::differential::harness::{Fault, ensure};
use crate::differential::reference::graph::StateGraph;
use crate::differential::reference::round::State;

fn is_finite(property: &Property) -> bool {
    ["inv", "step", "reachable", "never_stuck"].contains(&property.keyword)
}

/// Nothing if there is no fair run.
pub fn holds(graph: &StateGraph, property: &Property) -> Option<bool> {
    match property.keyword {
        "inductive" => Some(is_inductive(&graph.module, &property.formula)),
        "reachable" => Some(settled_in(graph, property).is_some()),
        _ if is_finite(property) => Some(settled_in(graph, property).is_none()),
        _ => Kripke::new(graph, &property.fairness).holds(&property.formula),
    }
}

pub struct Judge<'a> {
    pub graph: &'a StateGraph,
    pub text: &'a Text<'a>,
    pub property: &'a Property,
}

impl Judge<'_> {
    pub fn answer(&self, answer: &PropertyAnswer, expected: bool) -> Result<(), Fault> {
        let wanted = if expected { PropertyVerdict::Holds } else { PropertyVerdict::Fails };
        ensure!(answer.verdict == wanted, "the verdict is {:?}", answer.verdict);
        let needs_evidence = expected == (self.property.keyword == "reachable");
        ensure!(answer.evidence.is_some() || !needs_evidence, "there is no evidence");
        answer.evidence.iter().try_for_each(|evidence| self.evidence(evidence, expected))?;
        if !is_finite(self.property) && self.property.keyword != "inductive" {
            if expected { self.caveats(answer)? } else { self.finite_counterexample(answer)? }
        }
        answer.advice.iter().try_for_each(|advice| self.advice(advice))
    }

    /// What a temporal property that holds must say of itself.
    fn caveats(&self, answer: &PropertyAnswer) -> Result<(), Fault> {
        let says = |is_it: fn(&Advice) -> bool| answer.advice.iter().any(is_it);
        let is_cut_off = self.cut_off().contains(&true);
        ensure!(says(|it| matches!(it, Advice::CutOff(_))) == is_cut_off, "cut off: {is_cut_off}");
        let has =
            |is_it: fn(&Formula) -> bool| self.property.formula.parts().into_iter().any(is_it);
        let is_initial = !has(Formula::is_temporal) && has(|part| matches!(part, Formula::Is(..)));
        ensure!(!is_initial || says(|it| matches!(it, Advice::RoundZero(_))), "round 0 is all");
        Ok(())
    }

    /// The states without a fair run.
    fn cut_off(&self) -> Set {
        not(some_run(
            &mut Kripke::new(self.graph, &self.property.fairness),
            &Formula::Constant(true),
        ))
    }

    /// It must refute the formula by its own rounds and by the parts that it is said to rest on.
    fn finite_counterexample(&self, answer: &PropertyAnswer) -> Result<(), Fault> {
        let Some(PropertyEvidence::Run { run, .. } | PropertyEvidence::Start(run)) =
            &answer.evidence
        else {
            return Ok(());
        };
        let states = self.follow(run, None)?;
        let mut kripke = Kripke::new(self.graph, &self.property.fairness);
        let mut granted = Vec::new();
        for advice in &answer.advice {
            let Advice::RestsOn(Reason { span, round, outlook }) = advice else { continue };
            let part = self.part(*span)?;
            let truth = kripke.states(part);
            ensure!(truth[states[*round]] == outlook.truth(), "{span:?} is not {outlook:?}");
            granted.push((part, truth));
        }
        let prefix = Prefix { graph: self.graph, states: &states, granted };
        ensure!(prefix.shows(&self.property.formula, false, 0), "the run ends too early");
        Ok(())
    }

    fn follow(&self, run: &Run, repeats_from: Option<usize>) -> Result<Vec<usize>, Fault> {
        let again = repeats_from.map(|first| &run.rounds[first]);
        let states: Vec<State> = run.rounds.iter().chain(again).map(|r| r.state.clone()).collect();
        self.graph.follow(&states).map_err(|round| format!("round {round} is no step"))
    }

    fn evidence(&self, evidence: &PropertyEvidence, holds: bool) -> Result<(), Fault> {
        let start = match evidence {
            PropertyEvidence::Step(_) => return Ok(()),
            PropertyEvidence::Run { run, shortest } if is_finite(self.property) => {
                let last = self.follow(run, None)?.len() - 1;
                let best = settled_in(self.graph, self.property);
                ensure!(!shortest || best == Some(last), "{last} rounds, but {best:?} will do");
                return Ok(());
            }
            PropertyEvidence::Run { .. } if self.property.keyword == "inductive" => return Ok(()),
            PropertyEvidence::Run { run, .. } | PropertyEvidence::Start(run) => {
                self.follow(run, None)?[0]
            }
            PropertyEvidence::Lasso { run, repeats_from } => {
                self.follow(run, Some(*repeats_from))?[0]
            }
            PropertyEvidence::Strategy(strategy) => return self.strategy(strategy),
        };
        let whole = Formula::Quantified(Quantifier::All, self.property.formula.clone().into());
        let states = Kripke::new(self.graph, &self.property.fairness).states(&whole);
        ensure!(states[start] == holds, "the evidence starts in the wrong state");
        Ok(())
    }

    /// The winner must win every play in which it follows its decisions.
    fn strategy(&self, strategy: &WinningStrategy) -> Result<(), Fault> {
        let start = self.follow(&strategy.play, strategy.repeats_from)?[0];
        let mut game = &self.property.formula;
        while let Formula::Not(inner) = game {
            game = inner;
        }
        let Formula::Quantified(quantifier, path) = game else { return Err("no game".into()) };
        let mut kripke = Kripke::new(self.graph, &[]);
        // The operands keep the meaning that they have in the whole game.
        let mut meaning = |operand: &Formula| Formula::Among(kripke.states(operand)).into();
        let path = match &**path {
            Formula::Unary(op, a) => Formula::Unary(*op, meaning(a)),
            Formula::Binary(op, a, b) => Formula::Binary(*op, meaning(a), meaning(b)),
            _ => return Err("no temporal operator".into()),
        };
        let states = self.graph.states();
        let agree = |vars: &[VarId], a: &State, b: &State| {
            vars.iter().all(|var| a[var.index()] == b[var.index()])
        };
        kripke.arcs.retain(|arc| {
            let (old, new) = (&states[arc.from], &states[arc.to]);
            strategy.decisions.iter().all(|it| {
                !agree(&strategy.position, &it.before, old)
                    || !agree(&it.seen, &it.after, new)
                    || agree(&it.chosen, &it.after, new)
            })
        });
        let wants_it =
            matches!(quantifier, Quantifier::CanForce(_)) == (strategy.winner == GameSide::Team);
        let loss = if wants_it { Formula::Not(path.into()) } else { path };
        ensure!(some_run(&mut kripke, &Formula::Constant(true))[start], "the strategy blocks");
        ensure!(
            !strategy.is_complete || !some_run(&mut kripke, &loss)[start],
            "the strategy loses"
        );
        Ok(())
    }

    fn part(&self, span: Span) -> Result<&Formula, Fault> {
        let bytes = span.start as usize..span.end as usize;
        let around = self.text.parts.iter().filter(|(at, _)| at.contains(&bytes.start));
        let smallest = around.filter(|(at, _)| at.end >= bytes.end).min_by_key(|(at, _)| at.len());
        Ok(smallest.ok_or("advice on what is no part")?.1)
    }

    fn advice(&self, advice: &Advice) -> Result<(), Fault> {
        let (graph, property) = (self.graph, self.property);
        match advice {
            Advice::CutOff(run) => {
                let states = self.follow(run.as_ref().ok_or("no run is cut off")?, None)?;
                let (last, cut_off) = (states.len() - 1, self.cut_off());
                ensure!(cut_off[states[last]], "a fair run goes on");
                ensure!(distance(graph, cut_off) == Some(last), "an earlier state is cut off");
            }
            Advice::RoundZero(span) => {
                let part = self.part(*span)?;
                let has_it =
                    |whole: &Formula| whole.parts().into_iter().any(|it| std::ptr::eq(it, part));
                let mut temporal =
                    property.formula.parts().into_iter().filter(|it| it.is_temporal());
                let looks_ahead = part.parts().into_iter().any(Formula::is_temporal);
                ensure!(!looks_ahead && !temporal.any(has_it), "{span:?} speaks of later rounds");
            }
            Advice::EmptyRange(span) => return Err(format!("there is no range at {span:?}")),
            Advice::NoDifference(span) => {
                for value in [false, true] {
                    let formula =
                        property.formula.replaced(self.part(*span)?, &Formula::Constant(value));
                    let changed = Property { formula, ..property.clone() };
                    ensure!(holds(graph, &changed) == Some(true), "{span:?} makes a difference");
                }
            }
            Advice::PremiseNeverHolds(span) => {
                let premise = self.part(*span)?;
                let is_dead = if is_finite(property) {
                    let formula = Formula::Not(premise.clone().into());
                    holds(graph, &Property { formula, ..property.clone() }) == Some(true)
                } else {
                    !some_run(&mut Kripke::new(graph, &property.fairness), premise).contains(&true)
                };
                ensure!(is_dead, "the premise at {span:?} can hold");
            }
            Advice::Fairness { missing, suffices } => {
                let added = missing.iter().map(|&Missing { unit, strength }| Fair {
                    is_strong: strength == Strength::Strong,
                    subject: match unit {
                        FairnessUnit::Atom(atom) => Subject::Atom(atom),
                        FairnessUnit::Commands(atom) => Subject::Commands(atom),
                        FairnessUnit::Action(_) => unreachable!("these models have only atoms"),
                    },
                });
                let fairness = property.fairness.iter().cloned().chain(added).collect();
                let cured = holds(graph, &Property { fairness, ..property.clone() }) == Some(true);
                ensure!(cured || !suffices, "the fairness {missing:?} does not suffice");
            }
            Advice::RestsOn(_) | Advice::VacuityUnchecked => {}
        }
        Ok(())
    }
}
