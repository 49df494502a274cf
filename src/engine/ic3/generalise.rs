//! Generalisation: dropping literals from a blocked cube while it stays inductive.
//!
//! After Hassan, Bradley and Somenzi, "Better generalization in IC3" (FMCAD 2013).

use super::Ic3;
use super::frames::Lemma;
use super::heuristics::Ctgs;
use crate::sat::aig::Lit;
use crate::sat::circuit::Cube;
use crate::schedule::{Stop, tuning};

impl Ic3<'_> {
    /// Makes a lemma of a cube that is inductive at `level`, and returns the last frame to get it.
    pub(super) fn learn(&mut self, level: usize, cube: Cube) -> Result<usize, Stop> {
        self.learn_with(level, cube, self.ctgs)
    }

    fn learn_with(&mut self, level: usize, cube: Cube, policy: Ctgs) -> Result<usize, Stop> {
        let mut cube = self.shrink(level, cube, policy)?;
        let mut last = level;
        while last < self.frames.top()
            && let Some(core) = self.inductive_part(last + 1, &cube)?
        {
            (cube, last) = (core, last + 1);
        }
        self.activity.reward(&cube);
        self.frames.add(1..=last, Lemma::new(cube))?;
        Ok(last)
    }

    fn shrink(&mut self, level: usize, cube: Cube, policy: Ctgs) -> Result<Cube, Stop> {
        let mut cube = self.activity.busiest_first(cube);
        // A lemma of the frame before is likely to hold here too, so its literals go last.
        let whole = Lemma::new(cube.clone());
        if let Some(parent) = self.frames.lemmas(level - 1).iter().find(|l| l.subsumes(&whole)) {
            cube.sort_by_key(|lit| !parent.cube.contains(lit));
        }
        let mut needed = Vec::new();
        while let Some(&spare) = cube.iter().rfind(|lit| !needed.contains(*lit)) {
            let rest = cube.iter().copied().filter(|&lit| lit != spare).collect();
            match self.inductive_subcube(level, rest, &needed, policy)? {
                Some(smaller) => cube = smaller,
                None => needed.push(spare),
            }
        }
        Ok(cube)
    }

    /// A cube with a state known to be reachable makes at best a lemma that later frames lose.
    fn may_be_unreachable(&mut self, cube: &[Lit]) -> Result<bool, Stop> {
        Ok(!self.samples.meet(cube) && self.frames.apart_from_start(cube)?.is_some())
    }

    /// A part of `cube` that is inductive at `level`. The search ends if it must drop from `needed`.
    fn inductive_subcube(
        &mut self,
        level: usize,
        mut cube: Cube,
        needed: &[Lit],
        policy: Ctgs,
    ) -> Result<Option<Cube>, Stop> {
        let mut blocked = 0;
        while self.may_be_unreachable(&cube)? {
            if let Some(core) = self.inductive_part(level, &cube)? {
                return Ok(Some(core));
            }
            let solver = self.frames.solver(level - 1);
            let (shared, lost): (Cube, Cube) = cube.iter().partition(|&&lit| solver.value(lit));
            if policy == Ctgs::Block && level > 1 && blocked < tuning::CTGS_PER_LITERAL {
                let ctg = self.predecessor(level, &cube).cube;
                let ctg = self.activity.busiest_first(ctg);
                if self.may_be_unreachable(&ctg)?
                    && let Some(core) = self.inductive_part(level - 1, &ctg)?
                {
                    self.learn_with(level - 1, core, Ctgs::Accept)?;
                    blocked += 1;
                    continue;
                }
            }
            if lost.iter().any(|lit| needed.contains(lit)) {
                break;
            }
            (cube, blocked) = (shared, 0);
        }
        Ok(None)
    }
}
