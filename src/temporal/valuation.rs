//! The meaning of formulas, whichever back end holds the states.

use refine_lang::model::Module;
use refine_lang::property::{Formula, Op};

use super::automaton::{Automaton, Location};
use super::outcome::PropertyEvidence;
use super::path::{Dual, PathId, Paths};
use super::sets::StateSet;
use crate::error::Abort;
use crate::interpret::Partial;
use crate::schedule::Stop;

/// The rounds of a run. If they are to repeat, the last is in the same state as the one before
/// `repeats_from`.
pub struct FairWalk {
    pub rounds: Vec<Partial>,
    pub repeats_from: Option<usize>,
}

/// After an error it is of no further use.
pub trait Valuation {
    type Set: StateSet;

    fn automaton(&mut self) -> &mut Automaton<Self::Set>;
    fn reachable(&self) -> Self::Set;
    fn initial(&self) -> Self::Set;
    fn contains(&self, states: &Self::Set, round: &Partial) -> Result<bool, Stop>;

    /// The reachable states in which a state formula is true.
    fn states(&mut self, formula: &Formula) -> Result<Self::Set, Abort>;

    /// The node of a path formula, and the states from which some fair run satisfies it.
    fn some_path(&mut self, path: PathId) -> Result<(Location, Self::Set), Abort>;

    /// Such a run from one of `starts`, all of which are initial and have one.
    fn walk(&mut self, node: Location, starts: &Self::Set) -> Result<FairWalk, Abort>;

    /// A round 0 into one of `starts`.
    fn first_round(&mut self, starts: &Self::Set) -> Result<Partial, Abort>;

    /// How a game is won, if the formula is one.
    fn strategy(
        &mut self,
        module: &Module,
        formula: &Formula,
        truth: bool,
        starts: &Self::Set,
    ) -> Result<Option<PropertyEvidence>, Abort>;

    /// The initial states from which a fair run starts.
    fn starts(&mut self) -> Result<Self::Set, Abort> {
        Ok(self.some_path(PathId::TRUE)?.1.and(&self.initial())?)
    }

    fn holds(&mut self, formula: &Formula) -> Result<bool, Abort> {
        Ok(self.starts()?.minus(&self.states(formula)?)?.is_empty())
    }

    fn states_where(&mut self, formula: &Formula, truth: bool) -> Result<Self::Set, Abort> {
        let states = self.states(formula)?;
        Ok(if truth { states } else { self.reachable().minus(&states)? })
    }

    fn each(&mut self, formulas: &[Formula]) -> Result<Vec<Self::Set>, Abort> {
        formulas.iter().map(|formula| self.states(formula)).collect()
    }

    /// [`Valuation::states`] for a Boolean operator or a quantifier over runs.
    fn by_operands(&mut self, formula: &Formula) -> Result<Self::Set, Abort> {
        let (all, operands) = (self.reachable(), &formula.operands);
        Ok(match &formula.op {
            Op::Not => self.states_where(&operands[0], false)?,
            Op::And => all.in_all(self.each(operands)?)?,
            Op::Or => all.in_any(self.each(operands)?)?,
            Op::Implies => {
                all.minus(&self.states(&operands[0])?.minus(&self.states(&operands[1])?)?)?
            }
            Op::Iff => {
                let (left, right) = (self.states(&operands[0])?, self.states(&operands[1])?);
                all.minus(&left.or(&right)?)?.or(&left.and(&right)?)?
            }
            Op::SomePath => self.path_states(&operands[0], true)?,
            Op::AllPaths => all.minus(&self.path_states(&operands[0], false)?)?,
            op => unreachable!("{op:?} stands under a quantifier"),
        })
    }

    /// The states from which some fair run gives a path formula this truth value.
    fn path_states(&mut self, formula: &Formula, truth: bool) -> Result<Self::Set, Abort> {
        let path = self.path(formula)?.side(truth);
        Ok(self.some_path(path)?.1)
    }

    fn path(&mut self, formula: &Formula) -> Result<Dual, Abort> {
        if !formula.is_about_paths() {
            let states = self.states(formula)?;
            return Ok(self.automaton().paths.set(&states)?);
        }
        let operands = formula.operands.iter().map(|operand| self.path(operand));
        let operands = operands.collect::<Result<Vec<_>, _>>()?;
        Ok(apply(&mut self.automaton().paths, &formula.op, &operands)?)
    }
}

/// A Boolean or temporal operator on path formulas.
fn apply(paths: &mut Paths<impl StateSet>, op: &Op, operands: &[Dual]) -> Result<Dual, Stop> {
    Ok(match (op, operands) {
        (Op::Not, &[a]) => a.negated(),
        (Op::And, _) => paths.all(operands)?,
        (Op::Or, _) => paths.any(operands)?,
        (Op::Implies, &[a, b]) => paths.any(&[a.negated(), b])?,
        (Op::Iff, &[a, b]) => {
            let cases = [paths.all(&[a, b])?, paths.all(&[a.negated(), b.negated()])?];
            paths.any(&cases)?
        }
        (Op::Next, &[a]) => paths.next(a),
        (Op::Eventually, &[a]) => paths.until(Dual::ALWAYS, a),
        (Op::Always, &[a]) => paths.release(Dual::ALWAYS.negated(), a),
        (Op::Until, &[a, b]) => paths.until(a, b),
        (Op::Release, &[a, b]) => paths.release(a, b),
        (Op::WeakUntil, &[a, b]) => {
            let either = paths.any(&[a, b])?;
            paths.release(b, either)
        }
        _ => unreachable!("{op:?} is no operator on paths"),
    })
}
