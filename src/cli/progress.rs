//! One line on a terminal that says what the work is doing.

use std::time::Duration;

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use crate::schedule::Monitor;

/// Quicker work shows nothing, so that nothing flickers.
const FIRST_SHOWN: Duration = Duration::from_millis(300);
const REFRESH: Duration = Duration::from_millis(100);

/// indicatif draws on standard error, and only if that is a terminal. Dropping this clears it.
#[derive(Default)]
pub struct Spinner {
    bar: Option<ProgressBar>,
    shown_at: Duration,
}

impl Spinner {
    pub fn show(&mut self, monitor: &Monitor, elapsed: Duration, resident_bytes: u64) {
        if elapsed < FIRST_SHOWN || elapsed < self.shown_at + REFRESH {
            return;
        }
        self.shown_at = elapsed;
        // Work with no activity is talking to the user.
        if monitor.progress().activity.is_empty() {
            self.bar = None;
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}");
            (ProgressBar::new_spinner().with_style(style.expect("the template is valid")))
                .with_finish(ProgressFinish::AndClear)
        });
        let progress = monitor.progress();
        let mut parts = vec![format!("{} s", elapsed.as_secs()), progress.activity];
        if progress.safe_rounds > 0 {
            parts.push(format!("{} rounds", HumanCount(progress.safe_rounds as u64)));
        }
        if monitor.peak_nodes() > 0 {
            parts.push(format!("{} nodes", HumanCount(monitor.peak_nodes() as u64)));
        }
        parts.push(HumanBytes(resident_bytes).to_string());
        bar.set_message(parts.join(", "));
        bar.tick();
    }

    /// Takes the line away while `print` runs.
    pub fn suspend(&self, print: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}
