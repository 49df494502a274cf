//! Generalisation: dropping literals from a blocked cube while it stays inductive.
//!
//! After Hassan, Bradley and Somenzi, "Better generalization in IC3" (FMCAD 2013), and Su, Yang and
//! Ci, "Extended CTG generalization and dynamic adjustment of generalization strategies in IC3"
//! (arXiv 2501.02480).

use rustc_hash::FxHashSet;

use super::frames::{Frames, Lemma, Predecessors};
use super::heuristics::{Activity, CtgBudget};
use super::symmetry::IndexSymmetry;
use crate::sat::aig::Lit;
use crate::sat::circuit::Cube;
use crate::schedule::Stop;

pub struct Generaliser<'g, 'a> {
    pub frames: &'g mut Frames<'a>,
    pub activity: &'g mut Activity,
    pub symmetry: &'g IndexSymmetry,
}

impl Generaliser<'_, '_> {
    /// Makes a lemma of a cube that is inductive at `level`, and returns the last frame to get it.
    pub fn learn(&mut self, level: usize, cube: Cube, budget: CtgBudget) -> Result<usize, Stop> {
        let (mut cube, mut last) = (self.shrink(level, cube, budget)?, level);
        while last < self.frames.top()
            && let Some(core) =
                self.frames.inductive_part(last + 1, &cube, Predecessors::Outside)?
        {
            (cube, last) = (core, last + 1);
        }
        self.activity.reward(&cube);
        let lemma = Lemma::new(cube);
        // Most lemmas that stay behind only say that something takes more rounds.
        let obstacle = (last < self.frames.top()).then(|| self.frames.obstacle(last));
        self.frames.add(1..=last, lemma.clone(), obstacle)?;
        if last == self.frames.top() {
            self.copy(lemma.cube)?;
        }
        Ok(last)
    }

    /// Adds those images of a lemma under symmetry that hold in the last frame too.
    fn copy(&mut self, cube: Cube) -> Result<(), Stop> {
        let (top, mut pending) = (self.frames.top(), vec![cube.clone()]);
        let mut seen = FxHashSet::from_iter([cube]);
        while let Some(cube) = pending.pop() {
            for image in self.symmetry.neighbours(&cube).into_iter().map(Lemma::new) {
                if seen.insert(image.cube.clone())
                    && self.frames.last_excluding(top, &image)?.is_none()
                    && !self.frames.starts_in(&image.cube)?
                    && let Some(core) =
                        self.frames.inductive_part(top, &image.cube, Predecessors::Outside)?
                {
                    self.frames.add(1..=top, Lemma::new(core), None)?;
                    pending.push(image.cube);
                }
            }
        }
        Ok(())
    }

    fn shrink(&mut self, level: usize, cube: Cube, budget: CtgBudget) -> Result<Cube, Stop> {
        let mut cube = self.activity.busiest_first(cube);
        // A lemma of the frame before could not do without its literals, nor is this one likely to.
        let whole = Lemma::new(cube.clone());
        let parent = self.frames.lemmas(level - 1).find(|it| it.subsumes(&whole));
        let mut needed = parent.map_or_else(Vec::new, |parent| parent.cube.clone());
        cube.sort_by_key(|lit| !needed.contains(lit));
        while let Some(&spare) = cube.iter().rfind(|lit| !needed.contains(lit)) {
            let rest = cube.iter().copied().filter(|&lit| lit != spare).collect();
            match self.inductive_subcube(level, rest, &needed, budget)? {
                Some(smaller) => cube = smaller,
                None => needed.push(spare),
            }
        }
        Ok(cube)
    }

    /// A part of `cube` that is inductive at `level`. The search ends if it must drop from `needed`.
    fn inductive_subcube(
        &mut self,
        level: usize,
        mut cube: Cube,
        needed: &[Lit],
        budget: CtgBudget,
    ) -> Result<Option<Cube>, Stop> {
        let mut blocked = 0;
        while !self.frames.starts_in(&cube)? {
            if let Some(core) = self.frames.inductive_part(level, &cube, Predecessors::Outside)? {
                return Ok(Some(core));
            }
            let solver = self.frames.solver(level - 1);
            let (shared, lost): (Cube, Cube) = cube.iter().partition(|&&lit| solver.value(lit));
            if lost.iter().any(|lit| needed.contains(lit)) {
                break;
            }
            if blocked < budget.ctgs
                && self.block_predecessor(level, &cube, &mut { budget.cubes })?
            {
                blocked += 1;
            } else {
                (cube, blocked) = (shared, 0);
            }
        }
        Ok(None)
    }

    /// A round from the frame before `level` has just been found to enter `cube`. Tries to exclude
    /// the states that it starts from, if need be after their predecessors, up to so many `cubes`.
    pub fn block_predecessor(
        &mut self,
        level: usize,
        cube: &[Lit],
        cubes: &mut usize,
    ) -> Result<bool, Stop> {
        if level == 1 || *cubes == 0 {
            return Ok(false);
        }
        *cubes -= 1;
        let earlier = self.frames.predecessor(level, cube, self.activity)?.cube;
        if self.frames.starts_in(&earlier)? {
            return Ok(false);
        }
        loop {
            if let Some(core) =
                self.frames.inductive_part(level - 1, &earlier, Predecessors::Outside)?
            {
                self.learn(level - 1, core, CtgBudget::NONE)?;
                return Ok(true);
            }
            if !self.block_predecessor(level - 1, &earlier, cubes)? {
                return Ok(false);
            }
        }
    }
}
