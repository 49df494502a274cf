//! Whose turn it is: stride scheduling at each node of the tree, with weights that follow progress.
//!
//! Waldspurger and Weihl, "Stride scheduling" (1995).

use super::tree::{ROOT, TaskState, TaskId, TaskTree};
use super::{Fuel, tuning};

/// What a contender in a race can come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It ends by itself, given the time.
    Decider,
    /// It ends only if there is a fault.
    Refuter,
    /// It may miss a fault for ever.
    Sampler,
}

/// A task's claim to the time, against its siblings.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub weight: f64,
    pub role: Role,
    /// Whether it runs only on a core that nothing else wants.
    pub is_spare: bool,
}

impl Share {
    pub const WHOLE: Self = Self::of(1.0, Role::Decider);

    pub const fn of(weight: f64, role: Role) -> Self {
        Self { weight, role, is_spare: false }
    }

    pub const fn spare(self) -> Self {
        Self { is_spare: true, ..self }
    }
}

pub(super) struct Account {
    pub share: Share,
    /// The weight of the tasks that wait for something that this one builds.
    pub borrowed: f64,
    /// Its charges, each divided by its weight at the time. The sibling with the least is next.
    pub pass: f64,
    spent: Fuel,
    /// What it had spent when it last made progress.
    spent_at_progress: Fuel,
}

impl Account {
    pub fn new(share: Share) -> Self {
        Self { share, borrowed: 0.0, pass: 0.0, spent: Fuel::ZERO, spent_at_progress: Fuel::ZERO }
    }

    pub fn charge(&mut self, amount: Fuel) {
        self.pass += amount.as_f64() / (self.share.weight * self.momentum() + self.borrowed);
        self.spent += amount;
    }

    /// A search whose present step has taken longer than all before it is likely to be stuck. One
    /// that can only find faults grows less likely to, however well it gets on.
    fn momentum(&self) -> f64 {
        let earned = match self.share.role {
            Role::Decider => self.spent_at_progress * 2,
            Role::Refuter | Role::Sampler => Fuel::ZERO,
        };
        let patience = (earned + tuning::PATIENCE).as_f64();
        (patience / self.spent.as_f64().max(patience)).sqrt().max(tuning::LEAST_MOMENTUM)
    }

    /// Longer turns for a longer search, whose tables then stay in the processor's caches.
    pub fn turn(&self, shortest: Fuel) -> Fuel {
        (self.spent / 4).clamp(shortest, shortest * tuning::LONGEST_TURN_FACTOR)
    }
}

impl TaskTree {
    /// The task that is to have a free slot. A pending one may still be in its parent's queue.
    pub fn next_to_run(&mut self, jobs: usize) -> Option<TaskId> {
        while let Some(id) = self.urgent.pop_front() {
            if matches!(self[id].state, TaskState::Ready) {
                return Some(id);
            }
        }
        [Spares::Skipped, Spares::Taken].into_iter().find_map(|it| self.best_below(ROOT, jobs, it))
    }

    fn best_below(&self, id: TaskId, jobs: usize, spares: Spares) -> Option<TaskId> {
        let task = &self[id];
        let is_wanted = !task.account.share.is_spare || task.account.borrowed > 0.0;
        match task.state {
            _ if !is_wanted && spares == Spares::Skipped => return None,
            TaskState::Ready => return Some(id),
            TaskState::Pending(_) => return (!task.is_cancelled()).then_some(id),
            _ => {}
        }
        let pass = |child: TaskId| self[child].account.pass;
        let mut children = task.children.clone();
        children.sort_by(|&a, &b| pass(a).total_cmp(&pass(b)));
        // Each open member of a conjunction holds memory, so beyond one for each core they are
        // admitted ever more slowly. None waits for ever behind hard ones.
        let waiting = task.queue.front().copied().filter(|&it| !self[it].is_cancelled());
        let admission = (tuning::ADMISSION * children.len()).as_f64();
        let is_due = children.len() < jobs || children.iter().all(|&it| pass(it) >= admission);
        let admitted = children.into_iter().find_map(|it| self.best_below(it, jobs, spares));
        if is_due { waiting.or(admitted) } else { admitted.or(waiting) }
    }

    /// The progress of a task is also that of all that it works for.
    pub fn note_progress(&mut self, id: TaskId) {
        for at in self.path(id).collect::<Vec<_>>() {
            let account = &mut self[at].account;
            account.spent_at_progress = account.spent;
        }
    }

    /// Moves a task that is about to start out of its parent's queue, if it is there.
    pub fn admit(&mut self, id: TaskId) {
        let parent = self.parent(id);
        if self[parent].queue.front() == Some(&id) {
            self[parent].queue.pop_front();
            self[parent].children.push(id);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spares {
    Skipped,
    Taken,
}
