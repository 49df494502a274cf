//! The fairness of actions on random networks. Each instance of an action issues an event of its
//! own, so the explicit evaluator states its fairness as conditions, without the lowering's help.

use fastrand::Rng;
use refine_lang::model::{Module, Time, Value, VarId};
use refine_lang::property::Strength;

use super::Case;
use super::judge::holds;
use super::syntax::{Binary, Fair, Formula, Property, Quantifier, Subject, Text, Unary};
use crate::differential::harness::{Tally, load, seeds};
use crate::differential::reference::graph::StateGraph;
use crate::temporal::{Advice, FairnessUnit, Missing, PropertyVerdict};

const PROCESSES: usize = 2;
const ACTIONS_EACH: usize = 2;

/// `action aK(d in two) when xP != value`, where the parameter, if there is one, is that value.
struct RandomAction {
    tested: usize,
    value: Option<Value>,
    strength: Option<Strength>,
    effect: String,
}

impl RandomAction {
    fn new(own: usize, rng: &mut Rng) -> Self {
        let (a, b) = (rng.u8(..3), rng.u8(..3));
        let effects = [
            format!("x{own} := {a}"),
            format!("x{own} := x{own} + 1"),
            format!("either {{ x{own} := {a} }} or {{ x{own} := {b} }}"),
            String::new(),
        ];
        let strengths = [None, Some(Strength::Weak), Some(Strength::Weak), Some(Strength::Strong)];
        Self {
            tested: rng.usize(..PROCESSES),
            value: (rng.u8(..3) > 0).then(|| rng.u64(..3)),
            strength: strengths[rng.usize(..strengths.len())],
            effect: effects[rng.usize(..effects.len())].clone(),
        }
    }

    fn text(&self, number: usize) -> String {
        let fair = match self.strength {
            None => "",
            Some(Strength::Weak) => "fair",
            Some(Strength::Strong) => "strong fair",
        };
        let Self { tested, effect, .. } = self;
        match self.value {
            Some(value) => {
                format!(
                    "{fair} action a{number} when x{tested} != {value} {{ t{number}[0]!; {effect} }}\n"
                )
            }
            None => format!(
                "{fair} action a{number}(d in two) when int(x{tested}) != int(d) {{ t{number}[d]!; {effect} }}\n"
            ),
        }
    }

    /// For each instance.
    fn fairness(&self, number: usize, strength: Strength, module: &Module) -> Vec<Fair> {
        let instances = self.value.map_or(vec![(0, 0), (1, 1)], |value| vec![(0, value)]);
        let fair = |(index, value): (usize, Value)| Fair {
            is_strong: strength == Strength::Strong,
            subject: Subject::Condition {
                taken: is(module, &format!("t{number}[{index}]"), 1),
                when: Formula::Not(is(module, &format!("x{}", self.tested), value).into()),
            },
        };
        instances.into_iter().map(fair).collect()
    }
}

fn is(module: &Module, name: &str, value: Value) -> Formula {
    let var = module.vars.iter().position(|var| var.name == name).unwrap();
    Formula::Is(VarId::new(var), Time::Old, value)
}

/// The first process handles an input, and the second may handle an event of the first.
fn network(actions: &[RandomAction], rng: &mut Rng) -> String {
    let mut text = "type two : (0..1)\n".to_owned();
    for (own, actions) in actions.chunks(ACTIONS_EACH).enumerate() {
        let (first, other) = (own * ACTIONS_EACH, 1 - own);
        let (declared, handled) =
            [("poke : event", "poke"), ("t0 : array two of event", "t0[0]")][own];
        text += &format!("process P{own} external x{other} : (0..2); {declared}\n");
        text += &format!(
            "interface x{own} : (0..2) = 0; t{first}, t{} : array two of event\n",
            first + 1
        );
        text.extend((first..).zip(actions).map(|(number, action)| action.text(number)));
        if rng.u8(..3) == 0 {
            text += &format!(
                "on {handled} when x{own} = {} {{ x{own} := {} }}\n",
                rng.u8(..3),
                rng.u8(..3)
            );
        }
        text += "endprocess\n";
    }
    text + "Impl := P0 || P1\n"
}

fn properties(module: &Module, rng: &mut Rng) -> Vec<Property> {
    let mut leaf = || {
        let it = is(module, &format!("x{}", rng.usize(..PROCESSES)), rng.u64(..3));
        if rng.bool() { it } else { Formula::Not(it.into()) }
    };
    let f = |it: Formula| Formula::Unary(Unary::Eventually, it.into());
    let g = |it: Formula| Formula::Unary(Unary::Always, it.into());
    let all = |it: Formula| Formula::Quantified(Quantifier::All, it.into());
    let some = |it: Formula| Formula::Quantified(Quantifier::Some, it.into());
    let implies = |a: Formula, b: Formula| Formula::Binary(Binary::Implies, a.into(), b.into());
    let formulas = [
        ("ltl", g(f(leaf()))),
        ("ltl", g(implies(leaf(), f(leaf())))),
        ("ctl", all(g(all(f(leaf()))))),
        ("ctl", some(f(some(g(leaf()))))),
        ("ctlstar", some(f(g(leaf())))),
    ];
    formulas.map(|(keyword, formula)| Property { keyword, formula, fairness: Vec::new() }).into()
}

#[test]
fn fair_actions_agree_with_the_explicit_evaluator() {
    let mut tally = Tally::default();
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let each =
            (0..PROCESSES * ACTIONS_EACH).map(|at| RandomAction::new(at / ACTIONS_EACH, rng));
        let actions: Vec<RandomAction> = each.collect();
        let model = network(&actions, rng);
        let graph = StateGraph::explore(&load(&model, "Impl").unwrap());
        let case = Case { properties: properties(&graph.module, rng), model, graph };
        let (module, graph) = (case.module(), &case.graph);
        let text = Text::new(module, &case.properties).text;
        let verified = case.verify(&text, seed).unwrap().unwrap();
        let fairness = |at: usize, strength| actions[at].fairness(at, strength, module);
        let declared =
            (0..actions.len()).filter_map(|at| Some(fairness(at, actions[at].strength?)));
        let declared: Vec<Fair> = declared.flatten().collect();
        for (answer, property) in verified.answers.iter().zip(&case.properties) {
            let under =
                |fairness| holds(graph, &Property { fairness, ..property.clone() }).unwrap();
            let expected = under(declared.clone());
            let context =
                format!("REFINE_SEED={seed}: {:?}\n{}\n{text}", property.formula, case.model);
            assert_eq!(answer.verdict == PropertyVerdict::Holds, expected, "{context}");
            tally.add([format!("{expected}")]);
            tally.add((under(Vec::new()) != expected).then(|| "fairness decides".to_owned()));
            for advice in &answer.advice {
                let Advice::Fairness { missing, suffices: true } = advice else { continue };
                let added = missing.iter().flat_map(|&Missing { unit, strength }| match unit {
                    FairnessUnit::Action(at) => fairness(at, strength),
                    _ => panic!("{unit:?} is no action: {context}"),
                });
                assert!(under(added.chain(declared.clone()).collect()), "{missing:?}: {context}");
                tally.add(["missing fairness".to_owned()]);
            }
        }
    }
    for seen in ["true", "false", "fairness decides", "missing fairness"] {
        tally.expect(seen, 5);
    }
}
