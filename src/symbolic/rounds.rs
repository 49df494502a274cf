//! Whole rounds, in which all components step at once, from state to state.

use std::cell::OnceCell;
use std::rc::Rc;

use refine_lang::model::{Phase, Time};

use super::Relations;
use super::image::{Schedule, cluster, product};
use crate::interpret::Partial;
use crate::mdd::{Direction, Level, Mdd};
use crate::schedule::{Stop, tuning};

pub struct Rounds {
    pub system: Rc<Relations>,
    pub initial: Mdd,
    /// Forward and backward. Saturation often needs neither.
    schedules: OnceCell<[Schedule; 2]>,
}

impl Rounds {
    pub fn new(system: &Rc<Relations>) -> Result<Self, Stop> {
        let first =
            product(&system.space, system.all_parts(Phase::Init)?, |it| system.is_wire(it))?;
        Ok(Self { system: system.clone(), initial: first.unprimed()?, schedules: OnceCell::new() })
    }

    fn schedules(&self) -> Result<&[Schedule; 2], Stop> {
        if let Some(schedules) = self.schedules.get() {
            return Ok(schedules);
        }
        let (system, space) = (&self.system, &self.system.space);
        let is_wire = |level: Level| system.is_wire(level);
        let clusters = cluster(system.all_parts(Phase::Update)?, is_wire, tuning::CLUSTER_NODES)?;
        let vars = system.vars();
        let forgetting = |time: Time| {
            let wires = space.levels_of_all(&vars, Time::New).filter(|&level| is_wire(level));
            Schedule::new(space, &clusters, space.levels_of_all(&system.state, time).chain(wires))
        };
        let schedules = [forgetting(Time::Old)?, forgetting(Time::New)?];
        Ok(self.schedules.get_or_init(|| schedules))
    }

    /// The successors or predecessors of a set of states.
    pub fn image(&self, states: &Mdd, direction: Direction) -> Result<Mdd, Stop> {
        let [forward, backward] = self.schedules()?;
        match direction {
            Direction::Forward => forward.apply_unprimed(states),
            Direction::Backward => backward.apply(&states.primed()?),
        }
    }

    /// A successor or predecessor of `state` among `states`, which the caller knows to have one.
    pub fn neighbour(
        &self,
        state: &Partial,
        direction: Direction,
        states: &Mdd,
    ) -> Result<Partial, Stop> {
        let neighbours = self.image(&self.system.singleton(state, Time::Old)?, direction)?;
        Ok(self.system.pick_state(&neighbours.and(states)?, Some(state)))
    }
}
