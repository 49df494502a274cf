//! The side conditions of each rule. No search for a run happens here, except to tell idling.

use refine_lang::proof::{Argument, Case, Claim, Lemma, Rule};

use super::FailedCondition;
use super::cover::{Assumptions, cover, split};
use super::entail::entails;
use super::idle::Idling;
use crate::Abort;
use crate::refinement::Relation;

pub enum Judgement {
    /// The lemma follows from its premises under its own relation.
    Valid,
    /// It follows under `stutter` only from premises under `trace`, for this reason.
    NeedsTrace(FailedCondition),
    Rejected(FailedCondition),
}

pub fn needs_search(lemma: &Lemma) -> bool {
    matches!(lemma.argument, Argument::Single(_, Rule::Check | Rule::Witness(_)))
}

pub fn claims(lemma: &Lemma) -> Vec<&Claim> {
    match &lemma.argument {
        Argument::Single(claim, _) => vec![claim],
        Argument::Induction(cases) => cases.iter().map(|case| &case.claim).collect(),
    }
}

/// The step from `premises` to `lemma`, which is to hold under `relation`.
pub fn judge(
    lemma: &Lemma,
    premises: &[&Lemma],
    relation: Relation,
    idling: &mut Idling,
) -> Result<Judgement, Abort> {
    let known: Vec<(&str, &Claim)> =
        premises.iter().filter_map(|premise| Some((&*premise.name, premise.claim()?))).collect();
    if let Some(obstacle) = protocol_in(lemma, &known) {
        return Ok(Judgement::Rejected(obstacle));
    }
    let step = Inference { known: &known, relation };
    let (claim, rule) = match &lemma.argument {
        Argument::Single(claim, rule) => (claim, rule),
        Argument::Induction(cases) => return step.induction(cases, idling),
    };
    match rule {
        Rule::Check | Rule::Witness(_) => Ok(Judgement::Valid),
        Rule::Instance(levels) => match premises {
            [Lemma { name, argument: Argument::Induction(cases), .. }] => {
                instance(levels, name, cases, relation, idling)
            }
            _ => Err(Abort::fault("an instance is of no induction")),
        },
        Rule::Hiding | Rule::Transitivity => {
            Ok(step.chain(claim).map_or_else(Judgement::Rejected, |()| Judgement::Valid))
        }
        Rule::Composition => step.by_blocks(claim, Assumptions::Forbidden, idling),
        Rule::AssumeGuarantee => step.by_blocks(claim, Assumptions::Allowed, idling),
    }
}

/// The rules are proved for modules that step in every round, take any inputs and never block.
fn protocol_in(lemma: &Lemma, known: &[(&str, &Claim)]) -> Option<FailedCondition> {
    if needs_search(lemma) {
        return None;
    }
    let claims = claims(lemma).into_iter().chain(known.iter().map(|(_, claim)| *claim));
    let module = claims.flat_map(|it| [&it.imp, &it.spec]).find(|it| !it.is_plain())?;
    let reason = format!("`{}` has processes or data that the rule does not cover", module.name);
    Some(FailedCondition { reason, span: Some(module.span()) })
}

struct Inference<'a> {
    known: &'a [(&'a str, &'a Claim)],
    relation: Relation,
}

impl Inference<'_> {
    /// Each premise leads on from the specification of the one before. Hiding is a chain of one.
    fn chain(&self, claim: &Claim) -> Result<(), FailedCondition> {
        let mut from = &claim.imp;
        for (at, (name, known)) in self.known.iter().enumerate() {
            let to = if at + 1 == self.known.len() { &claim.spec } else { &known.spec };
            entails(name, known, from, to)?;
            from = to;
        }
        Ok(())
    }

    fn by_blocks(
        &self,
        claim: &Claim,
        assumptions: Assumptions,
        idling: &mut Idling,
    ) -> Result<Judgement, Abort> {
        let split = split(claim)?;
        let cover = match cover(&split, self.known, assumptions) {
            Ok(cover) => cover,
            Err(rejection) => return Ok(Judgement::Rejected(rejection)),
        };
        let mut blocks = 0..split.blocks.len();
        match self.relation {
            Relation::Trace => {}
            Relation::Simulation => {
                if let Some(block) =
                    blocks.find(|&b| cover.is_assumed[b] && split.has_private_state(b))
                {
                    return Ok(Judgement::Rejected(FailedCondition::new(format!(
                        "under `simulation` no block with private state may be assumed, but {} is",
                        split.describe(block)
                    ))));
                }
            }
            Relation::Stutter => {
                for block in blocks {
                    let atoms: Vec<_> = split.atoms_of(block).collect();
                    let role = || format!("`{}`", claim.spec.name);
                    if let Some(obstacle) = idling.obstacle(&split.system, &atoms, role)? {
                        return Ok(Judgement::NeedsTrace(obstacle));
                    }
                }
                let used = self.known.iter().zip(cover.is_used).filter(|(_, is_used)| *is_used);
                for ((name, known), _) in used.filter(|_| assumptions == Assumptions::Allowed) {
                    let atoms: Vec<_> = known.imp.atoms.iter().collect();
                    let role = || format!("the implementation of `{name}`");
                    if let Some(obstacle) = idling.obstacle(&known.imp, &atoms, role)? {
                        return Ok(Judgement::NeedsTrace(obstacle));
                    }
                }
            }
        }
        Ok(Judgement::Valid)
    }

    fn induction(&self, cases: &[Case], idling: &mut Idling) -> Result<Judgement, Abort> {
        for (number, case) in (1..).zip(cases) {
            if let Err(reasons) = self.find_lemma(&case.claim) {
                let reason = format!("no lemma proves case {number}: {reasons}");
                return Ok(Judgement::Rejected(FailedCondition { reason, span: Some(case.span) }));
            }
        }
        if self.relation != Relation::Stutter {
            return Ok(Judgement::Valid);
        }
        Ok(idling.obstacle_in(cases)?.map_or(Judgement::Valid, Judgement::NeedsTrace))
    }

    /// Fails, with a reason for each known lemma, unless one of them entails the claim.
    fn find_lemma(&self, claim: &Claim) -> Result<(), String> {
        let mut reasons = Vec::new();
        for (name, known) in self.known {
            match entails(name, known, &claim.imp, &claim.spec) {
                Ok(()) => return Ok(()),
                Err(rejection) => reasons.push(rejection.reason),
            }
        }
        Err(reasons.join("; "))
    }
}

/// Repeats the induction `name` for one network: each of its levels must be one of the cases.
fn instance(
    levels: &[Case],
    name: &str,
    cases: &[Case],
    relation: Relation,
    idling: &mut Idling,
) -> Result<Judgement, Abort> {
    let known: Vec<(&str, &Claim)> = cases.iter().map(|case| (name, &case.claim)).collect();
    let step = Inference { known: &known, relation };
    if let Some(level) = levels.iter().find(|level| step.find_lemma(&level.claim).is_err()) {
        let reason =
            format!("`{}` is built in a way that is no case of `{name}`", level.claim.imp.name);
        return Ok(Judgement::Rejected(FailedCondition { reason, span: Some(level.span) }));
    }
    // Where a case cannot idle, the induction already has them all under `trace`.
    if relation != Relation::Stutter || idling.obstacle_in(cases)?.is_some() {
        return Ok(Judgement::Valid);
    }
    Ok(idling.obstacle_in(levels)?.map_or(Judgement::Valid, Judgement::NeedsTrace))
}
