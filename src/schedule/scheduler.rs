//! Hands the slots to the tasks. A task keeps its thread while it is paused, so it can pause
//! anywhere, even within one operation on diagrams or one call of the solver.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::clock::Clock;
use super::orders::Orders;
use super::pool::Pool;
use super::share::Share;
use super::statistics::{RowId, Tally};
use super::threads::Worker;
use super::tree::{Job, Junction, ROOT, TaskId, TaskSignal, TaskState, TaskTree};
use super::tuning::Tuning;
use super::{Fuel, Limits, Stop};

pub(super) struct Scheduler {
    pub limits: Limits,
    pub tuning: Tuning,
    pub started: Instant,
    /// The signals of the monitors that this one descends from, and last its own.
    pub stops: Vec<Arc<OnceLock<Stop>>>,
    books: Mutex<Books>,
}

/// All that changes, under the one lock.
pub(super) struct Books {
    pub tree: TaskTree,
    pub clock: Clock,
    pub pool: Pool,
    pub tally: Tally,
    pub orders: Orders,
    /// For each shared value under construction, by its address: its builder, and who waits for it.
    pub building: FxHashMap<usize, (TaskId, Vec<TaskId>)>,
    running: usize,
    idle_workers: Vec<Worker>,
}

pub(super) type Locked<'a> = MutexGuard<'a, Books>;

/// The task that a thread is running.
#[derive(Clone)]
pub(super) struct Current {
    scheduler: Arc<Scheduler>,
    task: TaskId,
    signal: Arc<TaskSignal>,
}

thread_local! {
    static CURRENT: RefCell<Option<Current>> = const { RefCell::new(None) };
    /// Fuel that has not been charged yet.
    static UNCHARGED: Cell<Fuel> = const { Cell::new(Fuel::ZERO) };
    /// What is left of the turn.
    static TURN: Cell<Fuel> = const { Cell::new(Fuel::ZERO) };
}

impl Scheduler {
    pub fn new(limits: Limits, tuning: Tuning, mut stops: Vec<Arc<OnceLock<Stop>>>) -> Self {
        stops.push(Arc::default());
        let books = Books {
            tree: TaskTree::new(),
            clock: Clock::default(),
            pool: Pool::default(),
            tally: Tally::default(),
            orders: Orders::default(),
            building: FxHashMap::default(),
            running: 0,
            idle_workers: Vec::new(),
        };
        Self { limits, tuning, started: Instant::now(), stops, books: Mutex::new(books) }
    }

    pub fn lock(&self) -> Locked<'_> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn stop(&self, reason: Stop) {
        self.stops[self.stops.len() - 1].get_or_init(|| reason);
    }

    fn stopped(&self) -> Option<Stop> {
        self.stops.iter().find_map(|signal| signal.get()).copied()
    }

    fn with_current<T>(&self, look: impl FnOnce(&Current) -> T) -> Option<T> {
        let is_ours = |current: &&Current| std::ptr::eq(&*current.scheduler, self);
        CURRENT.with_borrow(|current| current.as_ref().filter(is_ours).map(look))
    }

    /// None for a caller outside the tree, which is never paused.
    pub fn current(&self) -> Option<TaskId> {
        self.with_current(|current| current.task)
    }

    #[inline]
    pub fn spend(self: &Arc<Self>, fuel: Fuel) -> Result<(), Stop> {
        let uncharged = UNCHARGED.get() + fuel;
        UNCHARGED.set(uncharged);
        if uncharged >= self.tuning.report_every {
            self.report();
        }
        let cancelled = || self.with_current(|current| current.signal.stop.get().copied())?;
        self.stopped().or_else(cancelled).map_or(Ok(()), Err)
    }

    fn watch_the_time(&self) {
        if self.limits.time.is_some_and(|limit| self.started.elapsed() >= limit) {
            self.stop(Stop::Timeout);
        }
    }

    /// Charges the current task, and pauses it if its turn is over.
    #[cold]
    fn report(self: &Arc<Self>) {
        self.watch_the_time();
        let Some(task) = self.current() else { return UNCHARGED.set(Fuel::ZERO) };
        let mut books = self.lock();
        self.charge(&mut books, task);
        if TURN.get() == Fuel::ZERO && !books.tree[task].is_cancelled() {
            drop(self.pause(books, task, TaskState::Ready));
        } else {
            self.dispatch(&mut books);
        }
    }

    /// Books what a running task has done since it was last charged.
    fn charge(&self, books: &mut Books, task: TaskId) {
        let now = Instant::now();
        let TaskState::Running(since) = &mut books.tree[task].state else {
            unreachable!("a thread holds a slot for its task")
        };
        let time = now - std::mem::replace(since, now);
        let amount = books.clock.charge(UNCHARGED.replace(Fuel::ZERO), time);
        TURN.set(TURN.get() - amount);
        books.tally.add_time(books.tree[task].row, time);
        let mut next = Some(task);
        while let Some(at) = next {
            let rank = books.tree.rank(at);
            books.tree[at].account.charge(amount, rank);
            if books.clock.has_passed(books.tree[at].deadline) {
                books.tree.cancel(at, Stop::Yield);
            }
            next = books.tree[at].parent;
        }
        if books.clock.now() >= self.tuning.sequential_start && self.limits.jobs.get() > 1 {
            books.clock.go_parallel();
        }
    }

    /// Gives up the slot of the current task, and waits until it has one again.
    pub fn pause<'a>(
        self: &'a Arc<Self>,
        mut books: Locked<'a>,
        task: TaskId,
        state: TaskState,
    ) -> Locked<'a> {
        self.charge(&mut books, task);
        books.running -= 1;
        match state {
            // Its own charge may have cancelled it, and nothing would wake it then.
            TaskState::Waiting if books.tree[task].is_cancelled() => books.tree.make_urgent(task),
            TaskState::Joining(group) if books.tree.has_news(group) => books.tree.make_urgent(task),
            TaskState::Joining(group) if books.tree[group].junction == Junction::All => {
                books.tree[task].state = state;
                books.tree.deepen_all(group);
            }
            _ => books.tree[task].state = state,
        }
        self.await_slot(books, task)
    }

    fn await_slot<'a>(self: &'a Arc<Self>, mut books: Locked<'a>, task: TaskId) -> Locked<'a> {
        self.dispatch(&mut books);
        let signal = books.tree[task].signal.clone();
        while !matches!(books.tree[task].state, TaskState::Running(_) | TaskState::Summoned(..)) {
            books = signal.wake.wait(books).unwrap_or_else(PoisonError::into_inner);
        }
        TURN.set(books.tree[task].account.turn(self.tuning.shortest_turn));
        books
    }

    /// Fills the free slots.
    pub fn dispatch(self: &Arc<Self>, books: &mut Books) {
        if let Some(reason) = self.stopped() {
            books.tree.cancel(ROOT, reason);
        }
        let slots = if books.clock.is_parallel() { self.limits.jobs.get() } else { 1 };
        while books.running < slots
            && let Some(task) = books.tree.next_to_run(slots)
        {
            books.running += 1;
            match std::mem::replace(&mut books.tree[task].state, TaskState::Running(Instant::now()))
            {
                TaskState::Pending(job) => self.start(books, task, job),
                _ => books.tree[task].signal.wake.notify_one(),
            }
        }
    }

    /// The owner of a race has nothing to do until it ends, so it lends its thread if it can.
    fn start(self: &Arc<Self>, books: &mut Books, task: TaskId, job: Job) {
        books.tree.admit(task);
        let group = books.tree.parent(task);
        books.tally.add_run(books.tree[task].row, books.tree[group].row);
        let owner = books.tree.parent(group);
        let is_idle = matches!(books.tree[owner].state, TaskState::Joining(it) if it == group);
        if is_idle && books.tree[group].junction == Junction::Any {
            books.tree[owner].state = TaskState::Summoned(task, job);
            return books.tree[owner].signal.wake.notify_one();
        }
        let Some(worker) = self.worker(books) else {
            books.running -= 1;
            books.tree[task].state = TaskState::Pending(job);
            return books.tree.cancel(task, Stop::Memory);
        };
        let scheduler = self.clone();
        worker.run(move |worker| {
            let outer = scheduler.assume(&scheduler.lock(), task);
            job();
            let mut books = scheduler.lock();
            scheduler.charge(&mut books, task);
            CURRENT.set(outer);
            books.running -= 1;
            books.tree.finish(task);
            books.idle_workers.push(worker);
            scheduler.dispatch(&mut books);
        });
    }

    fn worker(&self, books: &mut Books) -> Option<Worker> {
        books.idle_workers.pop().or_else(|| {
            let stack_bytes = self.limits.stack_bytes();
            let worker = books.pool.has_room_for_stack(&self.limits).then_some(stack_bytes);
            let worker = worker.and_then(Worker::start)?;
            books.pool.add_stack(&self.limits);
            Some(worker)
        })
    }

    /// Makes a task that holds a slot the current one, and returns what was.
    fn assume(self: &Arc<Self>, books: &Books, task: TaskId) -> Option<Current> {
        TURN.set(books.tree[task].account.turn(self.tuning.shortest_turn));
        let signal = books.tree[task].signal.clone();
        CURRENT.replace(Some(Current { scheduler: self.clone(), task, signal }))
    }

    /// Hands the thread and the slot of `host` to a descendant, until the guard is dropped.
    pub fn host<'a>(
        self: &'a Arc<Self>,
        books: &mut Books,
        host: TaskId,
        guest: TaskId,
    ) -> Visit<'a> {
        if matches!(books.tree[host].state, TaskState::Running(_)) {
            self.charge(books, host);
        }
        books.tree[host].state = TaskState::Hosting;
        books.tree[guest].state = TaskState::Running(Instant::now());
        let turn = TURN.get();
        let outer = self.assume(books, guest);
        // A task that keeps opening scopes must not get a new turn for each.
        TURN.set(TURN.get().min(turn));
        Visit { scheduler: self, host, guest, outer }
    }

    /// Runs `work` as the current task, or as a new one if the caller is outside the tree.
    pub fn enter<T>(self: &Arc<Self>, work: impl FnOnce(TaskId) -> T) -> T {
        if let Some(task) = self.current() {
            return work(task);
        }
        self.watch_the_time();
        let mut books = self.lock();
        if books.tree[ROOT].children.is_empty() {
            books.clock = Clock::default();
        }
        let task = books.tree.add(ROOT, TaskState::Ready, Share::WHOLE, RowId::TOP);
        books.tree[task].is_aside = true;
        let books = self.await_slot(books, task);
        UNCHARGED.set(Fuel::ZERO);
        let _entry = Entry { scheduler: self, task, outer: self.assume(&books, task) };
        drop(books);
        work(task)
    }
}

/// A task that runs on the thread of an ancestor.
pub(super) struct Visit<'a> {
    scheduler: &'a Arc<Scheduler>,
    host: TaskId,
    guest: TaskId,
    outer: Option<Current>,
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let mut books = self.scheduler.lock();
        self.scheduler.charge(&mut books, self.guest);
        CURRENT.set(self.outer.take());
        books.tree[self.host].state = TaskState::Running(Instant::now());
        match books.tree.parent(self.guest) == self.host {
            true => drop(books.tree.remove(self.guest)),
            false => books.tree.finish(self.guest),
        }
    }
}

/// The task of a caller from outside the tree.
struct Entry<'a> {
    scheduler: &'a Arc<Scheduler>,
    task: TaskId,
    outer: Option<Current>,
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        let mut books = self.scheduler.lock();
        self.scheduler.charge(&mut books, self.task);
        CURRENT.set(self.outer.take());
        books.running -= 1;
        let depth = books.tree.remove(self.task).depth;
        books.tally.last_depth = depth;
        if books.tree[ROOT].children.is_empty() {
            books.idle_workers.clear();
            books.pool.drop_stacks();
        }
        self.scheduler.dispatch(&mut books);
    }
}
