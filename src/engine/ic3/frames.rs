//! The frames: frame 0 is the states after round 0, and frame `i` covers those after round `i`.

use std::ops::RangeInclusive;

use fixedbitset::FixedBitSet;

use super::heuristics::Activity;
use crate::sat::aig::Lit;
use crate::sat::cdcl::ConeSolver;
use crate::sat::circuit::{Circuit, Cube};
use crate::sat::mapping::Mapped;
use crate::schedule::{Lease, Monitor, Stop, tuning};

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
        let bit = |lit: &Lit| 1 << ((lit.code() as u32).wrapping_mul(0x9E37_79B1) >> 26);
        let signature = cube.iter().fold(0, |bits, lit| bits | bit(lit));
        Self { cube, signature }
    }

    /// Whether this excludes all that `other` does.
    #[inline]
    pub fn subsumes(&self, other: &Self) -> bool {
        let mut theirs = other.cube.iter();
        self.signature & !other.signature == 0
            && self.cube.iter().all(|own| theirs.any(|lit| lit == own))
    }
}

/// Lemmas are numbered as they come to their frames.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct LemmaId(usize);

/// A lemma in its last frame.
struct Filed {
    lemma: Lemma,
    id: LemmaId,
    /// Why it could not be pushed.
    obstacle: Option<Box<PushObstacle>>,
}

/// All states in `cube`, given that exactly the inputs in `raised` are true, reach some targets.
pub struct Lifted {
    pub cube: Cube,
    pub raised: Vec<usize>,
}

/// The states of a frame that count, when it is asked whether a round enters a cube.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Predecessors {
    Outside,
    /// For a cube that the frame already excludes.
    Anywhere,
}

/// A state from which a round enters a lemma's cube. As long as the frame has it, there is no need
/// to ask again. After Suda, "Triggered clause pushing for IC3" (2013).
pub struct PushObstacle {
    /// The latches that are true.
    state: FixedBitSet,
    /// No lemma before this one excludes it from the frame.
    checked: LemmaId,
}

#[derive(Default)]
struct Frame {
    /// Those that hold here and in the earlier frames, but are not known to in the next. In order.
    lemmas: Vec<Filed>,
    /// Built when it is needed.
    solver: Option<ConeSolver>,
    /// How many lemmas the solver has been given.
    given: usize,
}

pub struct Frames<'a> {
    circuit: &'a Circuit,
    mapped: &'a Mapped,
    monitor: &'a Monitor,
    lease: Lease,
    frames: Vec<Frame>,
    next_id: LemmaId,
    /// Holds round 0 alone.
    initial: ConeSolver,
    /// Holds a later round alone.
    lifter: ConeSolver,
}

impl<'a> Frames<'a> {
    pub fn new(circuit: &'a Circuit, mapped: &'a Mapped, monitor: &'a Monitor) -> Self {
        Self {
            circuit,
            mapped,
            monitor,
            lease: monitor.lease(),
            frames: vec![Frame::default()],
            next_id: LemmaId(0),
            initial: ConeSolver::new(monitor),
            lifter: ConeSolver::new(monitor),
        }
    }

    /// The number of the last frame.
    pub fn top(&self) -> usize {
        self.frames.len() - 1
    }

    /// Opens a frame, and drops the solvers most of whose lemmas have since been subsumed.
    pub fn extend(&mut self) {
        let mut needed = 0;
        for frame in self.frames.iter_mut().rev() {
            needed += frame.lemmas.len();
            if frame.given > 2 * needed + tuning::SPARE_LEMMAS_PER_SOLVER {
                frame.solver = None;
            }
        }
        self.frames.push(Frame::default());
    }

    /// Those whose last frame this is.
    pub fn lemmas(&self, level: usize) -> impl Iterator<Item = &Lemma> {
        self.frames[level].lemmas.iter().map(|filed| &filed.lemma)
    }

    pub fn shortest_first(&self, level: usize) -> Vec<LemmaId> {
        let mut filed: Vec<&Filed> = self.frames[level].lemmas.iter().collect();
        filed.sort_by_key(|filed| filed.lemma.cube.len());
        filed.iter().map(|filed| filed.id).collect()
    }

    /// The last frame from `level` on in which one lemma excludes all of `cube`.
    pub fn last_excluding(&self, level: usize, cube: &Lemma) -> Result<Option<usize>, Stop> {
        let compared: usize = self.frames[level..].iter().map(|frame| frame.lemmas.len()).sum();
        self.monitor.spend(tuning::PER_LEMMA_COMPARED * compared)?;
        Ok((level..=self.top()).rfind(|&at| self.lemmas(at).any(|lemma| lemma.subsumes(cube))))
    }

    /// Adds to the frames `levels` a lemma that all earlier ones have.
    pub fn add(
        &mut self,
        levels: RangeInclusive<usize>,
        lemma: Lemma,
        obstacle: Option<Box<PushObstacle>>,
    ) -> Result<(), Stop> {
        let (mut first, last) = levels.into_inner();
        let mut compared = 0;
        for level in (first.max(2) - 1..=last).rev() {
            let mut is_known = false;
            compared += self.frames[level].lemmas.len();
            self.frames[level].lemmas.retain(|weaker| {
                let is_subsumed = lemma.subsumes(&weaker.lemma);
                is_known |= is_subsumed && lemma.cube.len() == weaker.lemma.cube.len();
                !is_subsumed
            });
            if is_known {
                first = level + 1;
                break;
            }
        }
        for frame in &mut self.frames[first..=last] {
            if let Some(solver) = &mut frame.solver {
                solver.add_clause(&self.mapped.netlist, lemma.cube.iter().map(|&lit| !lit));
                frame.given += 1;
            }
        }
        self.frames[last].lemmas.push(Filed { lemma, id: self.next_id, obstacle });
        self.next_id.0 += 1;
        self.monitor.spend(tuning::PER_LEMMA_COMPARED * compared)
    }

    fn place(&self, level: usize, id: LemmaId) -> Option<usize> {
        self.frames[level].lemmas.binary_search_by_key(&id, |filed| filed.id).ok()
    }

    /// The lemma, if the frame still has it and it may hold in the next.
    pub fn worth_pushing(&mut self, level: usize, id: LemmaId) -> Option<Lemma> {
        let place = self.place(level, id)?;
        if let Some(mut obstacle) = self.frames[level].lemmas[place].obstacle.take() {
            let is_new = |filed: &&Filed| filed.id >= obstacle.checked;
            let later = self.frames[level..].iter();
            let mut new = later.flat_map(|frame| frame.lemmas.iter().rev().take_while(is_new));
            let holds = |lit: &Lit| obstacle.state[lit.node()] != lit.is_negated();
            if !new.any(|filed| filed.lemma.cube.iter().all(holds)) {
                obstacle.checked = self.next_id;
                self.frames[level].lemmas[place].obstacle = Some(obstacle);
                return None;
            }
        }
        Some(self.frames[level].lemmas[place].lemma.clone())
    }

    /// The state in the frame's last model.
    pub fn obstacle(&self, level: usize) -> Box<PushObstacle> {
        let mut state = FixedBitSet::with_capacity(self.circuit.latch_count + 1);
        let solver = self.solver(level);
        self.circuit.live.iter().for_each(|&latch| state.set(latch, solver.value(Lit::of(latch))));
        Box::new(PushObstacle { state, checked: self.next_id })
    }

    /// Notes that state as the reason why a lemma stays where it is.
    pub fn note_obstacle(&mut self, level: usize, id: LemmaId) {
        if let Some(place) = self.place(level, id) {
            self.frames[level].lemmas[place].obstacle = Some(self.obstacle(level));
        }
    }

    /// The solver that answered the last query about this frame.
    pub fn solver(&self, level: usize) -> &ConeSolver {
        self.frames[level].solver.as_ref().expect("the frame has been asked about")
    }

    /// Whether a round from a state of the frame, but not of `outside`, can make all targets true.
    pub fn reaches(
        &mut self,
        level: usize,
        outside: Option<&[Lit]>,
        targets: &[Lit],
    ) -> Result<bool, Stop> {
        if self.frames[level].solver.is_none() {
            self.build(level)?;
        }
        let solver = self.frames[level].solver.as_mut().expect("it has been built");
        solver.solve_outside(&self.mapped.netlist, outside, targets)
    }

    fn after_a_round(&self, cube: &[Lit]) -> Vec<Lit> {
        cube.iter().map(|lit| lit.through(&self.mapped.update.next)).collect()
    }

    /// If no round enters `cube` from the frame before `level`: a part of it, in the same order,
    /// of which that is as true. Neither holds a state after round 0.
    pub fn inductive_part(
        &mut self,
        level: usize,
        cube: &[Lit],
        from: Predecessors,
    ) -> Result<Option<Cube>, Stop> {
        let targets = self.after_a_round(cube);
        if self.reaches(level - 1, (from == Predecessors::Outside).then_some(cube), &targets)? {
            return Ok(None);
        }
        let solver = self.solver(level - 1);
        let used = cube.iter().zip(targets).filter(|(_, target)| solver.used(*target));
        let core: Cube = used.map(|(&lit, _)| lit).collect();
        if !self.starts_in(&core)? {
            return Ok(Some(core));
        }
        let apart = self.apart_from_start(cube)?;
        let is_needed = |lit: &Lit| core.contains(lit) || apart.contains(lit);
        Ok(Some(cube.iter().copied().filter(is_needed).collect()))
    }

    /// After [`Frames::inductive_part`] has found none: states from which a round enters the cube.
    pub fn predecessor(
        &mut self,
        level: usize,
        cube: &[Lit],
        activity: &Activity,
    ) -> Result<Lifted, Stop> {
        self.lift(level - 1, &self.after_a_round(cube), activity)
    }

    /// What the targets need of the frame's last model, in which they are true. The busiest latches
    /// are tried first.
    pub fn lift(
        &mut self,
        level: usize,
        targets: &[Lit],
        activity: &Activity,
    ) -> Result<Lifted, Stop> {
        let solver = self.solver(level);
        let known = |node: usize| Some(Lit::of(node) ^ !solver.known_value(Lit::of(node))?);
        let mut assumptions: Vec<Lit> = self.circuit.inputs().filter_map(known).collect();
        let raised = assumptions.iter().filter(|it| !it.is_negated()).map(|it| it.node()).collect();
        let state = self.circuit.live.iter().copied().filter_map(known).collect();
        let state = activity.busiest_first(state);
        assumptions.extend(&state);
        let may_miss =
            self.lifter.solve_outside(&self.mapped.netlist, Some(targets), &assumptions)?;
        let cube = state.iter().copied().filter(|&lit| may_miss || self.lifter.used(lit)).collect();
        Ok(Lifted { cube, raised })
    }

    fn build(&mut self, level: usize) -> Result<(), Stop> {
        self.make_room()?;
        let Mapped { netlist, init, .. } = self.mapped;
        let (mut solver, mut given) = (ConeSolver::new(self.monitor), 0);
        if level == 0 {
            for &latch in &self.circuit.live {
                solver.add_clause(netlist, [Lit::of(latch), !init.next[latch]]);
                solver.add_clause(netlist, [!Lit::of(latch), init.next[latch]]);
            }
        } else {
            for lemma in (level..=self.top()).flat_map(|level| self.lemmas(level)) {
                solver.add_clause(netlist, lemma.cube.iter().map(|&lit| !lit));
                given += 1;
            }
        }
        (self.frames[level].solver, self.frames[level].given) = (Some(solver), given);
        Ok(())
    }

    /// Drops the solvers if they take a good part of the memory, since they can be built again.
    fn make_room(&mut self) -> Result<(), Stop> {
        let allowed = self.monitor.memory() / tuning::FRAME_SOLVERS_IN_MEMORY;
        let solvers = self.frames.iter().flat_map(|frame| &frame.solver);
        if solvers.map(ConeSolver::bytes).sum::<u64>() > allowed {
            self.frames.iter_mut().for_each(|frame| frame.solver = None);
        }
        let lemmas = (0..=self.top()).flat_map(|level| self.lemmas(level));
        let fixed = 128 + self.circuit.latch_count / 8;
        let bytes: usize = lemmas.map(|lemma| fixed + 4 * lemma.cube.capacity()).sum();
        self.lease.hold(bytes as u64)
    }

    /// Whether round 0 can end in the cube.
    pub fn starts_in(&mut self, cube: &[Lit]) -> Result<bool, Stop> {
        let initially = cube.iter().map(|lit| lit.through(&self.mapped.init.next));
        if initially.clone().any(|lit| lit == Lit::FALSE) {
            return Ok(false);
        }
        Ok(initially.clone().all(|lit| lit == Lit::TRUE)
            || self.initial.solve(&self.mapped.netlist, &initially.collect::<Vec<_>>())?)
    }

    /// Of a cube that round 0 cannot end in, a part of which that is as true.
    fn apart_from_start(&mut self, cube: &[Lit]) -> Result<Cube, Stop> {
        let initially = |lit: &Lit| lit.through(&self.mapped.init.next);
        if let Some(&lit) = cube.iter().find(|lit| initially(lit) == Lit::FALSE) {
            return Ok(vec![lit]);
        }
        let is_wrong = self.starts_in(cube)?;
        Ok(cube
            .iter()
            .copied()
            .filter(|lit| is_wrong || self.initial.used(initially(lit)))
            .collect())
    }

    /// The inputs to raise for round 0 to end in the cube, if it can.
    pub fn start_in(&mut self, cube: &[Lit]) -> Result<Option<Vec<usize>>, Stop> {
        let targets: Vec<Lit> =
            cube.iter().map(|lit| lit.through(&self.mapped.init.next)).collect();
        self.start_with(&targets)
    }

    /// The inputs to raise for round 0 to make all targets true, if it can.
    pub fn start_with(&mut self, targets: &[Lit]) -> Result<Option<Vec<usize>>, Stop> {
        if targets.contains(&Lit::FALSE) || !self.initial.solve(&self.mapped.netlist, targets)? {
            return Ok(None);
        }
        Ok(Some(self.circuit.inputs().filter(|&at| self.initial.value(Lit::of(at))).collect()))
    }
}
