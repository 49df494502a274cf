//! The frames: frame 0 is the states after round 0, and frame `i` covers those after round `i`.

use crate::sat::aig::Lit;
use crate::sat::circuit::{Circuit, Cube};
use crate::sat::solver::Solver;
use crate::schedule::Stop;
use crate::schedule::{Lease, Monitor, tuning};

/// A cube that some frames exclude.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lemma {
    /// Sorted.
    pub cube: Cube,
    /// One bit for each literal, to refute most inclusions at once.
    signature: u64,
}

impl Lemma {
    pub fn new(mut cube: Cube) -> Self {
        cube.sort_unstable();
        let signature = cube.iter().fold(0, |bits, lit| bits | 1 << (lit.code() % 64));
        Self { cube, signature }
    }

    /// Whether this excludes all that `other` does.
    pub fn subsumes(&self, other: &Self) -> bool {
        let mut theirs = other.cube.iter();
        self.signature & !other.signature == 0
            && self.cube.iter().all(|own| theirs.any(|lit| lit == own))
    }
}

#[derive(Default)]
struct Frame {
    /// Those that hold here and in the earlier frames, but are not known to in the next.
    lemmas: Vec<Lemma>,
    /// Built when it is needed.
    solver: Option<Solver>,
}

pub struct Frames<'a> {
    circuit: &'a Circuit,
    monitor: &'a Monitor,
    lease: Lease,
    frames: Vec<Frame>,
    /// Holds round 0 alone.
    initial: Solver,
}

impl<'a> Frames<'a> {
    pub fn new(circuit: &'a Circuit, monitor: &'a Monitor) -> Self {
        let initial = Solver::new(monitor);
        Self { circuit, monitor, lease: monitor.lease(), frames: vec![Frame::default()], initial }
    }

    /// The number of the last frame.
    pub fn top(&self) -> usize {
        self.frames.len() - 1
    }

    pub fn extend(&mut self) {
        self.frames.push(Frame::default());
    }

    pub fn lemmas(&self, level: usize) -> &[Lemma] {
        &self.frames[level].lemmas
    }

    /// The last frame from `level` on in which one lemma excludes all of `cube`.
    pub fn last_excluding(&self, level: usize, cube: &Lemma) -> Option<usize> {
        (level..=self.top()).rfind(|&at| self.lemmas(at).iter().any(|lemma| lemma.subsumes(cube)))
    }

    /// Adds to the frames `levels` a lemma that all earlier ones have.
    pub fn add(
        &mut self,
        levels: std::ops::RangeInclusive<usize>,
        lemma: Lemma,
    ) -> Result<(), Stop> {
        let (first, last) = levels.into_inner();
        for frame in &mut self.frames[first.max(2) - 1..=last] {
            frame.lemmas.retain(|weaker| !lemma.subsumes(weaker));
        }
        for solver in self.frames[first..=last].iter_mut().flat_map(|frame| &mut frame.solver) {
            solver.add_clause(&self.circuit.aig, lemma.cube.iter().map(|&lit| !lit))?;
        }
        self.frames[last].lemmas.push(lemma);
        Ok(())
    }

    /// The solver that answered the last query about this frame.
    pub fn solver(&self, level: usize) -> &Solver {
        self.frames[level].solver.as_ref().expect("the frame has been asked about")
    }

    /// Whether a round from a state of the frame, but not of `outside`, can make all targets true.
    pub fn reaches(
        &mut self,
        level: usize,
        outside: Option<&[Lit]>,
        targets: &[Lit],
    ) -> Result<bool, Stop> {
        let aig = &self.circuit.aig;
        let kept = self.frames[level].solver.take();
        let mut solver = match kept.filter(|s| s.suppositions() < tuning::SUPPOSITIONS_PER_SOLVER) {
            Some(solver) => solver,
            None => self.build(level)?,
        };
        if let Some(cube) = outside {
            solver.suppose(aig, cube.iter().map(|&lit| !lit))?;
        }
        let answer = solver.solve(aig, targets)?;
        solver.withdraw();
        self.frames[level].solver = Some(solver);
        Ok(answer)
    }

    fn build(&mut self, level: usize) -> Result<Solver, Stop> {
        self.make_room()?;
        let Circuit { aig, live, init, .. } = self.circuit;
        let mut solver = Solver::new(self.monitor);
        if level == 0 {
            for &latch in live {
                solver.add_clause(aig, [Lit::of(latch), !init.next[latch]])?;
                solver.add_clause(aig, [!Lit::of(latch), init.next[latch]])?;
            }
        } else {
            for lemma in self.frames[level..].iter().flat_map(|frame| &frame.lemmas) {
                solver.add_clause(aig, lemma.cube.iter().map(|&lit| !lit))?;
            }
        }
        Ok(solver)
    }

    /// Drops the solvers if they take a good part of the memory, since they can be built again.
    fn make_room(&mut self) -> Result<(), Stop> {
        let allowed = self.monitor.memory() / tuning::FRAME_SOLVERS_IN_MEMORY;
        let solvers = self.frames.iter().flat_map(|frame| &frame.solver);
        if solvers.map(Solver::bytes).sum::<u64>() > allowed {
            self.frames.iter_mut().for_each(|frame| frame.solver = None);
        }
        let lemmas = self.frames.iter().flat_map(|frame| &frame.lemmas);
        let bytes: usize = lemmas.map(|lemma| 64 + 4 * lemma.cube.capacity()).sum();
        self.lease.hold(bytes as u64)
    }

    /// `None` if round 0 can end in the cube, and otherwise a part of it of which that is as true.
    pub fn apart_from_start(&mut self, cube: &[Lit]) -> Result<Option<Cube>, Stop> {
        let initially = |lit: &Lit| lit.through(&self.circuit.init.next);
        if let Some(&lit) = cube.iter().find(|lit| initially(lit) == Lit::FALSE) {
            return Ok(Some(vec![lit]));
        }
        if cube.iter().all(|lit| initially(lit) == Lit::TRUE) || self.start_in(cube)?.is_some() {
            return Ok(None);
        }
        Ok(Some(cube.iter().copied().filter(|lit| self.initial.used(initially(lit))).collect()))
    }

    /// The inputs to raise for round 0 to end in the cube, if it can.
    pub fn start_in(&mut self, cube: &[Lit]) -> Result<Option<Vec<usize>>, Stop> {
        let targets: Vec<Lit> =
            cube.iter().map(|lit| lit.through(&self.circuit.init.next)).collect();
        self.start_with(&targets)
    }

    /// The inputs to raise for round 0 to make all targets true, if it can.
    pub fn start_with(&mut self, targets: &[Lit]) -> Result<Option<Vec<usize>>, Stop> {
        if targets.contains(&Lit::FALSE) || !self.initial.solve(&self.circuit.aig, targets)? {
            return Ok(None);
        }
        Ok(Some(self.circuit.inputs().filter(|&at| self.initial.value(Lit::of(at))).collect()))
    }
}
