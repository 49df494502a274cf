//! Whose turn it is: the walk down the tree to the task that is furthest behind.

use super::policy::Rank;
use super::share::Role;
use super::tree::{Junction, ROOT, TaskId, TaskState, TaskTree};
use super::tuning;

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
        let first = children.iter().copied().find(|&it| !self[it].is_finished());
        let holds_back = |&it: &TaskId| {
            self[it].account.share.is_patient && self[it].is_pending() && Some(it) != first
        };
        let mut willing = children.iter().copied().filter(|it| !holds_back(it));
        let admitted = willing.find_map(|it| self.best_below(it, jobs, spares));
        if is_due { waiting.or(admitted) } else { admitted.or(waiting) }
    }

    /// The nearest child of a race that the task works for.
    pub fn contender(&self, task: TaskId) -> Option<TaskId> {
        let is_race = |id: TaskId| {
            let node = &self[id];
            node.parent.is_some()
                && matches!(node.state, TaskState::Group)
                && node.junction == Junction::Any
        };
        self.path(task).find(|&at| self[at].parent.is_some_and(is_race))
    }

    pub fn rank(&self, id: TaskId) -> Rank {
        let race = self[id].parent.filter(|&race| self[race].junction == Junction::Any);
        let is_behind = |&rival: &TaskId| rival == id || self[rival].depth < self[id].depth;
        let is_far_ahead =
            |&rival: &TaskId| self[rival].depth / tuning::LAGGING_FACTOR > self[id].depth;
        let (share, is_shortening) = (self[id].account.share, self.is_shortening(id));
        // Bounded search starts at the depth of its rivals, so its own says little.
        let must_keep_up = share.must_keep_up || is_shortening && share.role != Role::Refuter;
        match race.map(|race| &self[race].children) {
            Some(all) if all.len() > 1 && all.iter().all(is_behind) => match is_shortening {
                true => Rank::NearestToShortest,
                false => Rank::Deepest,
            },
            Some(all) if must_keep_up && all.iter().any(is_far_ahead) => Rank::Lagging,
            _ => Rank::Other,
        }
    }

    /// The progress of a task is also that of all that it works for.
    pub fn note_progress(&mut self, id: TaskId) {
        for at in self.path(id).collect::<Vec<_>>() {
            self[at].account.note_progress();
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
