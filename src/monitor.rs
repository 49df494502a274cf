//! How a caller watches an engine and stops it. Engines only poll; they own no clock.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Why an engine ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("the time limit was reached")]
    Timeout,
    #[error("the memory limit was reached")]
    Memory,
    #[error("interrupted")]
    Interrupted,
    /// Another search answered first, or this one used up its turn.
    #[error("the search was called off")]
    Yield,
}

/// How far the work has got.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// What is being done, in words: "searching with the Eager witness".
    pub activity: String,
    /// No run of this many rounds or fewer fails the search in hand.
    pub safe_rounds: usize,
}

#[derive(Debug)]
struct Shared {
    progress: Mutex<Progress>,
    peak_nodes: AtomicUsize,
}

/// A handle that an engine and its caller share. Clones are the same monitor.
#[derive(Clone, Debug)]
pub struct Monitor {
    shared: Arc<Shared>,
    /// The stop signals of the monitors that this one descends from, and last its own.
    signals: Vec<Arc<OnceLock<Stop>>>,
    memory: u64,
    alarm: Option<Alarm>,
}

/// Rings once the diagrams have taken some number of steps.
#[derive(Clone, Debug)]
struct Alarm {
    steps: u64,
    bell: SyncSender<()>,
}

impl Default for Monitor {
    fn default() -> Self {
        Self::new(4 << 30)
    }
}

impl Monitor {
    /// A monitor for work that may use `memory` bytes.
    pub fn new(memory: u64) -> Self {
        let shared = Shared { progress: Mutex::default(), peak_nodes: AtomicUsize::new(0) };
        Self { shared: Arc::new(shared), signals: vec![Arc::default()], memory, alarm: None }
    }

    /// A monitor for one of `ways` jobs that run at once. It stops when this one does, and can be
    /// stopped alone.
    pub fn child(&self, ways: usize) -> Self {
        let mut child = self.clone();
        child.signals.push(Arc::default());
        child.memory /= ways.max(1) as u64;
        child
    }

    /// The same monitor, which rings `bell` when a store of diagrams has taken `steps` steps.
    pub fn with_alarm(&self, steps: u64, bell: SyncSender<()>) -> Self {
        Self { alarm: Some(Alarm { steps, bell }), ..self.clone() }
    }

    /// Like `check`, for a store of diagrams that has taken this many steps.
    pub fn check_after(&self, steps: u64) -> Result<(), Stop> {
        if let Some(alarm) = self.alarm.as_ref().filter(|alarm| steps >= alarm.steps) {
            alarm.bell.try_send(()).ok();
        }
        self.check()
    }

    /// The bytes that the work may use.
    pub fn memory(&self) -> u64 {
        self.memory
    }

    /// Asks the work to end. The first reason given stands.
    pub fn stop(&self, reason: Stop) {
        if let Some(own) = self.signals.last() {
            own.get_or_init(|| reason);
        }
    }

    /// `Err` once the work should end.
    pub fn check(&self) -> Result<(), Stop> {
        self.signals.iter().find_map(|signal| signal.get()).map_or(Ok(()), |&stop| Err(stop))
    }

    pub fn progress(&self) -> Progress {
        self.shared.progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Announces a new activity.
    pub fn begin(&self, activity: impl Into<String>) {
        *self.shared.progress.lock().unwrap_or_else(PoisonError::into_inner) =
            Progress { activity: activity.into(), safe_rounds: 0 };
    }

    pub fn note_safe_rounds(&self, rounds: usize) {
        let mut progress = self.shared.progress.lock().unwrap_or_else(PoisonError::into_inner);
        progress.safe_rounds = progress.safe_rounds.max(rounds);
    }

    /// The most live nodes that any one diagram store has held.
    pub fn peak_nodes(&self) -> usize {
        self.shared.peak_nodes.load(Relaxed)
    }

    pub fn note_live_nodes(&self, nodes: usize) {
        self.shared.peak_nodes.fetch_max(nodes, Relaxed);
    }
}
