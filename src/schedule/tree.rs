//! The AND/OR tree of tasks, and what flows along it: cancellation down, and depth up.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};
use std::sync::{Arc, Condvar, OnceLock};
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::Stop;
use super::clock::Deadline;
use super::policy::Account;
use super::share::{Role, Share};
use super::statistics::RowId;

/// Never reused, so a stale one names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct TaskId(u64);

/// Above the tasks of all callers.
pub(super) const ROOT: TaskId = TaskId(0);

/// The code of a task that has not started.
pub(super) type Job = Box<dyn FnOnce() + Send>;

/// What a task's thread looks at without holding the scheduler's lock.
#[derive(Default)]
pub(super) struct TaskSignal {
    pub stop: OnceLock<Stop>,
    pub wake: Condvar,
}

/// How the children of a node add up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Junction {
    /// One answer is enough.
    Any,
    /// Each must answer.
    All,
}

pub(super) enum TaskState {
    Pending(Job),
    Ready,
    /// It holds one of the `jobs` slots, and has been charged up to this moment.
    Running(Instant),
    /// It waits for a child of this group to finish.
    Joining(TaskId),
    /// It has been given this child to run on its own thread.
    Summoned(TaskId, Job),
    /// Its thread is running a descendant.
    Hosting,
    /// It waits for a value that another task is building.
    Waiting,
    Finished,
    /// A node without code, which holds the tasks that its parent has spawned.
    Group,
}

pub(super) struct Task {
    pub parent: Option<TaskId>,
    pub children: Vec<TaskId>,
    /// Children of a conjunction that have not been admitted yet.
    pub queue: VecDeque<TaskId>,
    /// Children whose results its owner has yet to take.
    pub finished: VecDeque<TaskId>,
    pub junction: Junction,
    /// Whether all the contenders of a race are there. The first may end before the last is added.
    is_lined_up: bool,
    pub state: TaskState,
    pub signal: Arc<TaskSignal>,
    pub account: Account,
    pub row: RowId,
    /// No run of this many rounds or fewer fails the question that the task works on.
    pub depth: usize,
    /// Whether that question is not its parent's, so that its depth says nothing there.
    pub is_aside: bool,
    /// Once a counterexample is known: the depth at which no shorter one is left to find.
    pub enough_depth: Option<usize>,
    pub deadline: Option<Deadline>,
    /// The memory that it would free by stopping.
    pub bytes: u64,
    /// Whether it ran out of memory only because others held much of it.
    pub was_crowded_out: bool,
}

pub(super) struct TaskTree {
    tasks: FxHashMap<TaskId, Task>,
    next_id: u64,
    /// Ready tasks that go before all others, since they are about to end or have a result to take.
    pub urgent: VecDeque<TaskId>,
}

impl Task {
    fn new(parent: Option<TaskId>, state: TaskState, share: Share, row: RowId) -> Self {
        Self {
            parent,
            children: Vec::new(),
            queue: VecDeque::new(),
            finished: VecDeque::new(),
            junction: Junction::Any,
            is_lined_up: false,
            state,
            signal: Arc::default(),
            account: Account::new(share),
            row,
            depth: 0,
            is_aside: false,
            enough_depth: None,
            deadline: None,
            bytes: 0,
            was_crowded_out: false,
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.signal.stop.get().is_some()
    }

    pub fn is_pending(&self) -> bool {
        matches!(self.state, TaskState::Pending(_))
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.state, TaskState::Finished)
    }
}

impl TaskTree {
    pub fn new() -> Self {
        let root = Task::new(None, TaskState::Group, Share::WHOLE, RowId::TOP);
        Self { tasks: FxHashMap::from_iter([(ROOT, root)]), next_id: 1, urgent: VecDeque::new() }
    }

    pub fn get_mut(&mut self, id: TaskId) -> Option<&mut Task> {
        self.tasks.get_mut(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (TaskId, &Task)> {
        self.tasks.iter().map(|(&id, task)| (id, task))
    }

    /// The task and its ancestors.
    pub fn path(&self, id: TaskId) -> impl Iterator<Item = TaskId> {
        std::iter::successors(Some(id), |&at| self[at].parent)
    }

    pub fn parent(&self, id: TaskId) -> TaskId {
        self[id].parent.expect("only the root has no parent")
    }

    pub fn add(&mut self, parent: TaskId, state: TaskState, share: Share, row: RowId) -> TaskId {
        let id = TaskId(self.next_id);
        self.next_id += 1;
        let task = Task::new(Some(parent), state, share, row);
        let parent = &mut self[parent];
        if let Some(&stop) = parent.signal.stop.get() {
            task.signal.stop.get_or_init(|| stop);
        }
        match task.is_pending() && parent.junction == Junction::All {
            true => parent.queue.push_back(id),
            false => parent.children.push(id),
        }
        self.tasks.insert(id, task);
        id
    }

    /// Takes out a task that has no children left.
    pub fn remove(&mut self, id: TaskId) -> Task {
        let parent = self.parent(id);
        self[parent].children.retain(|&child| child != id);
        self.urgent.retain(|&other| other != id);
        self.tasks.remove(&id).expect("the task is in the tree")
    }

    pub fn make_urgent(&mut self, id: TaskId) {
        self[id].state = TaskState::Ready;
        if !self.urgent.contains(&id) {
            self.urgent.push_back(id);
        }
    }

    /// Tells a task and all below it to stop. The first reason given stands.
    pub fn cancel(&mut self, id: TaskId, reason: Stop) {
        if self[id].signal.stop.set(reason).is_err() {
            return;
        }
        match self[id].state {
            TaskState::Ready | TaskState::Waiting | TaskState::Joining(_) => self.make_urgent(id),
            // Its owner discards what has not started.
            TaskState::Pending(_) => self.rouse_owner(self.parent(id)),
            _ => {}
        }
        let below: Vec<TaskId> = self[id].children.iter().chain(&self[id].queue).copied().collect();
        below.into_iter().for_each(|child| self.cancel(child, reason));
    }

    /// Wakes the owner of a group, if it is waiting for that.
    fn rouse_owner(&mut self, group: TaskId) {
        let owner = self.parent(group);
        if matches!(self[owner].state, TaskState::Joining(awaited) if awaited == group) {
            self.make_urgent(owner);
        }
    }

    /// Whether a child of a group has finished, or has been cancelled before it started.
    pub fn has_news(&self, group: TaskId) -> bool {
        !self[group].finished.is_empty() || self.never_started(group).is_some()
    }

    /// A child of a group that was cancelled before it started.
    pub fn never_started(&self, group: TaskId) -> Option<TaskId> {
        let mut children = self[group].children.iter().chain(self[group].queue.front()).copied();
        children.find(|&child| self[child].is_pending() && self[child].is_cancelled())
    }

    /// Records the end of a child of a group.
    pub fn finish(&mut self, id: TaskId) {
        let group = self.parent(id);
        self[id].state = TaskState::Finished;
        self[group].finished.push_back(id);
        self.rouse_owner(group);
        self.call_off_if_hopeless(group);
    }

    /// No more contenders will be added to a race.
    pub fn close_line_up(&mut self, race: TaskId) {
        self[race].is_lined_up = true;
        if !self[race].finished.is_empty() {
            self.call_off_if_hopeless(race);
        }
    }

    fn call_off_if_hopeless(&mut self, race: TaskId) {
        if self[race].is_lined_up && !self.can_end_by_itself(race) {
            self.cancel(race, Stop::Yield);
        }
    }

    /// Whether a counterexample is known, so that the task can only find a shorter one.
    pub fn is_shortening(&self, id: TaskId) -> bool {
        self.path(id).any(|at| self[at].enough_depth.is_some())
    }

    /// Whether some contender that is left would not search for ever in vain.
    fn can_end_by_itself(&self, race: TaskId) -> bool {
        let mut left = self[race].children.iter().filter(|&&child| !self[child].is_finished());
        left.any(|&child| match self[child].account.share.role {
            Role::Decider => true,
            Role::Refuter => self.is_shortening(race),
            Role::Sampler => false,
        })
    }

    /// Raises the depth of a task, and that of the ancestors for which it follows.
    pub fn deepen(&mut self, id: TaskId, depth: usize) {
        // Work that only looks for a shorter run ignores faults as late as the known one.
        let depth = depth.min(self[id].enough_depth.unwrap_or(usize::MAX));
        if depth <= self[id].depth {
            return;
        }
        self[id].depth = depth;
        if self[id].enough_depth.is_some_and(|enough| depth >= enough) {
            self.cancel(id, Stop::Yield);
        }
        match self[id].parent.filter(|_| !self[id].is_aside) {
            Some(parent) if self[parent].junction == Junction::All => self.deepen_all(parent),
            Some(parent) => self.deepen(parent, depth),
            None => {}
        }
    }

    /// A conjunction is as deep as its shallowest child. That is known only while its owner waits
    /// with no result in hand, since a result may make it spawn more.
    pub fn deepen_all(&mut self, group: TaskId) {
        let is_complete = matches!(self[self.parent(group)].state, TaskState::Joining(it) if it == group)
            && !self[group].is_cancelled()
            && self[group].queue.is_empty()
            && self[group].finished.is_empty();
        let depth = |&child: &TaskId| if self[child].is_aside { 0 } else { self[child].depth };
        if let Some(least) = self[group].children.iter().map(depth).min().filter(|_| is_complete) {
            self.deepen(group, least);
        }
    }
}

impl Index<TaskId> for TaskTree {
    type Output = Task;

    fn index(&self, id: TaskId) -> &Task {
        &self.tasks[&id]
    }
}

impl IndexMut<TaskId> for TaskTree {
    fn index_mut(&mut self, id: TaskId) -> &mut Task {
        self.get_mut(id).expect("the task is in the tree")
    }
}
