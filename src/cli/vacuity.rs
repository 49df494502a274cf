//! What `check` adds to its verdict, since an Impl that does nothing refines almost anything.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::pair::Pair;
use crate::Error;
use crate::coverage::{self, Activity};
use crate::monitor::{Monitor, Stop};
use crate::refinement::{self, Outcome, Verdict};
use crate::report::{CommandNote, Exercise, Inertia, Vacuity};

/// Nobody asked whether Impl is inert, so that question must not hold up a verdict for long.
const INERTIA_TIME: Duration = Duration::from_secs(10);
const TICK: Duration = Duration::from_millis(20);

#[derive(Debug, clap::Args)]
pub struct VacuityArgs {
    /// List the commands of SPEC that IMPL never exercises
    #[arg(long)]
    unexercised: bool,
}

impl VacuityArgs {
    pub fn judge(
        &self,
        pair: &Pair,
        outcome: &Outcome,
        monitor: &Monitor,
    ) -> Result<Vacuity, Error> {
        let pair = refinement::Pair::new(&pair.imp, &pair.spec)?;
        let inertia = match briefly(monitor, |monitor| coverage::activity(&pair, monitor)) {
            Ok(Activity::Inert) => Inertia::Yes,
            // Without a verdict there is nothing that could be vacuous.
            Err(_) if !matches!(outcome.verdict, Verdict::Unknown(_)) => Inertia::Unknown,
            Ok(Activity::Changes | Activity::NothingToSee) | Err(_) => Inertia::No,
        };
        let exercise = self.unexercised.then(|| {
            let search = |relation| coverage::unexercised(&pair, relation, monitor).ok();
            match outcome.relation.and_then(|choice| search(choice.relation())) {
                Some(sites) => Exercise::Known {
                    commands: coverage::sites(pair.spec).len(),
                    unexercised: CommandNote::list(pair.spec, &sites),
                },
                None => Exercise::Stopped,
            }
        });
        Ok(Vacuity { inertia, exercise })
    }
}

/// Does work under a monitor of its own, which leaves the figures of the check as they are.
fn briefly<T>(
    monitor: &Monitor,
    work: impl FnOnce(&Monitor) -> Result<T, Stop>,
) -> Result<T, Stop> {
    monitor.check()?;
    let (own, started) = (&Monitor::new(monitor.memory()), Instant::now());
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if monitor.check().is_err() || started.elapsed() > INERTIA_TIME {
                    own.stop(Stop::Timeout);
                }
            }
        });
        let _running = running;
        work(own)
    })
}
