//! Checks written proofs. `docs/proofs.md` gives the rules and their side conditions.

mod agenda;
mod cover;
mod embed;
mod entail;
mod idle;
mod rules;

use refine_lang::model::{Module, VarId};
use refine_lang::proof::{Argument, Lemma, Rule};
use refine_lang::source::Span;

use super::{Checked, check, threads};
use crate::monitor::Monitor;
use crate::refinement::{Ladder, Options, Relation, Verdict};
use crate::{Abort, Error};
use agenda::{Task, agenda};

/// A side condition that fails.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub reason: String,
    pub span: Option<Span>,
}

/// What became of one lemma.
#[derive(Clone, Debug)]
pub struct Ruling {
    pub relation: Relation,
    /// Why it is under `trace`, if `stutter` would do for a lemma that cites it but for this.
    pub no_stutter: Option<Rejection>,
    pub standing: Standing,
    /// The search, for a lemma by `check` or `witness`.
    pub search: Option<Checked>,
}

#[derive(Clone, Debug)]
pub enum Standing {
    Proved,
    /// It is proved once the lemmas that this run left out are.
    ProvedInPart,
    LeftOut,
    Refuted,
    /// Its search ended without an answer.
    Undecided,
    Rejected(Rejection),
    /// The step is valid, but the premise at this position is not proved.
    Blocked(usize),
}

/// Works on the lemmas that are `wanted`, by position, and takes the others on trust. `options`
/// say how to search.
pub fn prove(
    lemmas: &[Lemma],
    wanted: &[bool],
    options: &Options,
    monitor: &Monitor,
) -> Result<Vec<Ruling>, Abort> {
    let tasks = agenda(lemmas, monitor)?;
    let jobs: Vec<usize> =
        (0..lemmas.len()).filter(|&at| wanted[at] && needs_search(&lemmas[at])).collect();
    let search = |&at: &usize, monitor: &Monitor| search(&lemmas[at], &tasks[at], options, monitor);
    let mut searches = vec![None; lemmas.len()];
    for (&at, result) in jobs.iter().zip(threads::map(&jobs, monitor, search)) {
        searches[at] = Some(result?);
    }
    let mut rulings: Vec<Ruling> = Vec::with_capacity(lemmas.len());
    for (at, (task, search)) in tasks.into_iter().zip(searches).enumerate() {
        let Task { relation, no_stutter, rejection } = task;
        let standing = match (rejection, search.as_ref().map(|search| &search.outcome.verdict)) {
            _ if !wanted[at] => Standing::LeftOut,
            (Some(rejection), _) => Standing::Rejected(rejection),
            (None, Some(Verdict::Holds)) => Standing::Proved,
            (None, Some(Verdict::Fails(_))) => Standing::Refuted,
            (None, Some(Verdict::Unknown(_))) => Standing::Undecided,
            (None, None) => from_premises(&lemmas[at].premises, &rulings),
        };
        rulings.push(Ruling { relation, no_stutter, standing, search });
    }
    Ok(rulings)
}

fn needs_search(lemma: &Lemma) -> bool {
    matches!(lemma.argument, Argument::Single(_, Rule::Check | Rule::Witness(_)))
}

fn search(lemma: &Lemma, task: &Task, base: &Options, monitor: &Monitor) -> Result<Checked, Error> {
    let Argument::Single(claim, rule) = &lemma.argument else {
        return Err(Error::Fault("an induction was taken for a search".to_owned()));
    };
    let mut options = Options { relation: Some(task.relation), witness: None, ..base.clone() };
    if let Rule::Witness(witness) = rule {
        (options.ladder, options.witness) = (Ladder::Witness, Some((**witness).clone()));
    }
    check(&claim.imp, &claim.spec, &options, monitor)
}

fn from_premises(premises: &[usize], rulings: &[Ruling]) -> Standing {
    let mut standing = Standing::Proved;
    for &premise in premises {
        match rulings[premise].standing {
            Standing::Proved => {}
            Standing::ProvedInPart | Standing::LeftOut => standing = Standing::ProvedInPart,
            Standing::Refuted
            | Standing::Undecided
            | Standing::Rejected(_)
            | Standing::Blocked(_) => return Standing::Blocked(premise),
        }
    }
    standing
}

impl Rejection {
    fn new(reason: String) -> Self {
        Self { reason, span: None }
    }

    fn at_controller(self, module: &Module, var: VarId) -> Self {
        let controller = module.atoms.iter().find(|atom| atom.controls.contains(&var));
        Self { span: controller.map(|atom| atom.span), ..self }
    }
}
