//! How a check came to its verdict, in plain words.

mod methods;
mod premises;

use refine_lang::model::Module;
use serde::Serialize;

use super::check::relation_name;
use crate::Error;
use crate::compose::Checked;
use crate::interpret::atom_name;
use crate::refinement::{Options, Pair, Relation, RelationChoice};

/// A sentence names at most this many things.
const MOST_NAMES: usize = 8;

#[derive(Debug, Serialize)]
pub struct ExplainedStep {
    pub title: String,
    pub text: String,
    /// Lines that illustrate it, such as those of a module or of a run.
    pub listing: Vec<String>,
}

impl ExplainedStep {
    fn new(title: impl Into<String>, text: String) -> Self {
        Self { title: title.into(), text, listing: Vec::new() }
    }
}

pub fn explain(
    imp: &Module,
    spec: &Module,
    options: &Options,
    checked: &Checked,
) -> Result<Vec<ExplainedStep>, Error> {
    let mut steps = vec![comparison(imp, spec)];
    let Some(choice) = checked.outcome.relation else { return Ok(steps) };
    steps.push(relation(imp, spec, choice));
    let pair = Pair::new(imp, spec)?;
    let teller = methods::Teller {
        pair: &pair,
        relation: choice.relation(),
        options,
        spurious_runs: &checked.outcome.spurious_runs,
    };
    steps.extend(teller.steps(&checked.outcome.attempts)?);
    steps.extend(checked.proof.iter().flat_map(|it| premises::steps(&pair, choice.relation(), it)));
    Ok(steps)
}

/// "a", "a and b", "a, b and c".
fn listed(names: &[impl AsRef<str>]) -> String {
    let mut shown: Vec<String> =
        names.iter().take(MOST_NAMES).map(|name| name.as_ref().to_owned()).collect();
    if shown.len() < names.len() {
        shown.push(format!("{} more", names.len() - shown.len()));
    }
    match shown.split_last() {
        None => "nothing".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}

/// The names of the observable variables, and of the private ones.
fn variables(module: &Module) -> (Vec<&str>, Vec<&str>) {
    let mut names = (Vec::new(), Vec::new());
    for decl in &module.decls {
        let is_observable = decl.vars.iter().any(|&var| module[var].is_observable());
        if is_observable { &mut names.0 } else { &mut names.1 }.push(decl.name.as_str());
    }
    names
}

fn comparison(imp: &Module, spec: &Module) -> ExplainedStep {
    let (observed, private) = variables(spec);
    let (imp, spec) = (&imp.name, &spec.name);
    let mut text = format!(
        "{spec} observes {}. Whatever else {imp} has is ignored, and inputs may take any values.",
        listed(&observed)
    );
    if !private.is_empty() {
        text += &format!(" {spec} keeps {} to itself.", listed(&private));
    }
    ExplainedStep::new("What is compared", text)
}

fn relation(imp: &Module, spec: &Module, choice: RelationChoice) -> ExplainedStep {
    let (imp, name) = (&imp.name, &spec.name);
    let why = match choice {
        RelationChoice::Given(_) => "It was asked for.".to_owned(),
        RelationChoice::SpecCanIdle => format!(
            "{name} can idle: wherever it is, it allows a round in which nothing happens. So it \
             does not count rounds."
        ),
        RelationChoice::SpecCannotIdle(atom) => format!(
            "{name} cannot idle, since {} cannot always stay as it is. A specification that \
             counts rounds is taken at its word.",
            atom_name(spec, atom)
        ),
    };
    let meaning = match choice.relation() {
        Relation::Trace => {
            format!("Each run of {imp} must show, round for round, what some run of {name} shows.")
        }
        Relation::Stutter => format!(
            "Each run of {imp} must show what some run of {name} shows, once the rounds in which \
             no observable changes or occurs are deleted from both."
        ),
        Relation::Simulation => {
            format!("{name} must match each round of {imp} as it happens, not knowing the next.")
        }
    };
    ExplainedStep::new(format!("The relation is {}", relation_name(choice.relation())), why + " " + &meaning)
}
