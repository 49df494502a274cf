//! Properties of every kind on random models, against an explicit evaluator.

mod explicit;
mod finite;
mod games;
mod judge;
mod networks;
mod nusmv;
mod prefix;
mod random;
mod syntax;
mod tableau;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::Error;
use crate::engine::Search;
use crate::engine::{Engine, Strategy};
use crate::temporal::{Advice, Effort, PropertyEvidence, Verified, VerifyOptions, verify};
use refine_lang::model::Module;
use refine_lang::property::{self, codes};
use refine_lang::{Files, Loader, Settings};

use self::judge::{Judge, holds};
use self::syntax::{Property, Text};
use crate::differential::generator::shrink::shrink;
use crate::differential::generator::syntax::Pair;
use crate::differential::generator::{any_pair, network_pair};
use crate::differential::harness::{Fault, Tally, ensure, load, seeds};
use crate::differential::reference::graph::StateGraph;

/// The explicit tableau has every arc of the model many times.
const MOST_ARCS: usize = 1500;

struct Texts([String; 2]);

impl Files for Texts {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0[usize::from(path != Path::new("model"))].clone().into())
    }
}

/// A model with random properties.
struct Case {
    model: String,
    graph: StateGraph,
    properties: Vec<Property>,
}

impl Case {
    /// Nothing if the model is too large.
    fn new(pair: &Pair, seed: u64) -> Option<Self> {
        let model = pair.to_string();
        let graph = StateGraph::explore(&load(&model, "Impl").ok()?);
        let arcs = (0..graph.states().len()).map(|state| graph.successors(Some(state)).len());
        let properties = random::properties(&graph.module, seed);
        (arcs.sum::<usize>() <= MOST_ARCS).then_some(Self { model, graph, properties })
    }

    fn of_seed(seed: u64) -> (Pair, Self) {
        let generate = if seed.is_multiple_of(2) { any_pair } else { network_pair };
        let mut pairs = (0..).map(|draw: u64| generate(seed / 2 + (draw << 32)));
        pairs.find_map(|pair| Some((pair.clone(), Self::new(&pair, seed)?))).unwrap()
    }

    fn module(&self) -> &Module {
        &self.graph.module
    }

    /// The properties of a text, as the front end reads them.
    fn checked(&self, text: &str) -> Result<Vec<property::Property>, Fault> {
        let files = Texts([self.model.clone(), text.to_owned()]);
        let mut loader = Loader::new(Settings::default(), Box::new(files));
        let checked = loader.property_file(Path::new("properties")).and_then(|file| {
            loader.properties(&file, &file.select(&[]).ok()?, Path::new("model"), self.module())
        });
        checked.ok_or_else(|| format!("{:?}\n{text}", loader.finish().1))
    }

    fn verify(&self, text: &str, seed: u64) -> Result<Result<Verified, Error>, Fault> {
        let strategy = match seed % 7 {
            0 => Strategy { engine: Engine::Sat, ..Strategy::default() },
            1 => Strategy { search: Search::Backward, ..Strategy::default() },
            2 | 3 => Strategy { engine: Engine::Explicit, ..Strategy::default() },
            4 => Strategy { engine: Engine::Bdd, ..Strategy::default() },
            _ => Strategy::default(),
        };
        let options = VerifyOptions { strategy, advice: Effort::Full, ..VerifyOptions::default() };
        Ok(verify(
            self.module(),
            &self.checked(text)?,
            &options,
            &crate::differential::schedules::monitor_for(&mut fastrand::Rng::with_seed(seed)),
        ))
    }

    /// What the case has shown.
    fn judge(&self, seed: u64) -> Result<Vec<String>, Fault> {
        let (mut seen, mut properties, mut verdicts) = (Vec::new(), Vec::new(), Vec::new());
        for property in &self.properties {
            if let Some(verdict) = holds(&self.graph, property) {
                properties.push(property.clone());
                verdicts.push(verdict);
                continue;
            }
            let text = Text::new(self.module(), std::slice::from_ref(property)).text;
            let result = self.verify(&text, seed)?;
            let is_refused = matches!(&result, Err(Error::Input(errors)) if errors[0].code == codes::NO_FAIR_RUN);
            ensure!(is_refused, "there is no fair run for {text}");
            seen.push("no fair run".to_owned());
        }
        let text = Text::new(self.module(), &properties);
        let outcome = self.verify(&text.text, seed)?.map_err(|error| error.to_string())?;
        for (at, (answer, property)) in outcome.answers.iter().zip(&properties).enumerate() {
            let judged =
                Judge { graph: &self.graph, text: &text, property }.answer(answer, verdicts[at]);
            judged.map_err(|fault| format!("{fault}: {}", text.text.lines().nth(at).unwrap()))?;
            let fair = if property.fairness.is_empty() { "" } else { "fair " };
            seen.push(format!("{fair}{} {}", property.keyword, verdicts[at]));
            if !fair.is_empty() {
                let unfair = Property { fairness: Vec::new(), ..property.clone() };
                let matters = holds(&self.graph, &unfair) != Some(verdicts[at]);
                seen.extend(matters.then(|| "fairness decides".to_owned()));
            }
            let evidence = answer.evidence.iter().map(|evidence| match evidence {
                PropertyEvidence::Lasso { .. } => "lasso",
                PropertyEvidence::Strategy(strategy) if !strategy.decisions.is_empty() => {
                    "strategy"
                }
                _ => "other evidence",
            });
            let advice = answer.advice.iter().map(|advice| match advice {
                Advice::CutOff(_) => "cut off",
                Advice::RoundZero(_) => "round 0",
                Advice::EmptyRange(_) => "empty range",
                Advice::RestsOn(_) => "reason",
                Advice::PremiseNeverHolds(_) => "dead premise",
                Advice::NoDifference(_) => "no difference",
                Advice::Fairness { .. } => "missing fairness",
                Advice::VacuityUnchecked => "unchecked",
            });
            seen.extend(evidence.chain(advice).map(str::to_owned));
        }
        Ok(seen)
    }
}

#[test]
fn every_logic_agrees_with_the_explicit_evaluator() {
    let mut tally = Tally::default();
    for seed in seeds() {
        let judge = |case: &Case| {
            catch_unwind(AssertUnwindSafe(|| case.judge(seed))).unwrap_or(Err("a panic".into()))
        };
        let (pair, case) = Case::of_seed(seed);
        let Err(_) = judge(&case).map(|seen| tally.add(seen)) else { continue };
        let fails = |pair: &Pair| Case::new(pair, seed).is_some_and(|case| judge(&case).is_err());
        let case = Case::new(&shrink(pair, fails), seed).unwrap();
        panic!(
            "REFINE_SEED={seed} REFINE_PAIRS=1 repeats this failure.\n\n{}\n{}\n-- {}",
            case.model,
            Text::new(case.module(), &case.properties).text,
            judge(&case).unwrap_err(),
        );
    }
    let plain = ["inv", "step", "inductive", "reachable", "never_stuck", "atl", "mu"];
    let linear = ["ctl", "ltl", "ctlstar", "fair ctl", "fair ltl", "fair ctlstar"];
    for kind in plain.into_iter().chain(linear) {
        tally.expect(format!("{kind} true"), 5);
        tally.expect(format!("{kind} false"), 5);
    }
    for seen in ["lasso", "strategy", "dead premise", "no difference", "missing fairness"] {
        tally.expect(seen, 5);
    }
    tally.expect("round 0", 5);
    tally.expect("reason", 5);
    tally.expect("cut off", 2);
    tally.expect("fairness decides", 2);
    tally.expect("no fair run", 5);
}
