//! From the result of a call to text, JSON or a page.

use refine_lang::Shown;
use refine_lang::model::Module;
use refine_lang::source::Sources;

use crate::compose::Checked;
use crate::error::Error;
use crate::report::html::{self, ModuleOutline};
use crate::report::text::{self, Style};
use crate::report::{
    BrokenDown, Check, Conformance, Finding, Lemmas, Replayed, Report, Stats, Status, Verification,
    json,
};
use crate::schedule::Monitor;
use crate::traces::Column;

/// Each constructor takes the sources that the modules were loaded from, which
/// [`Loader::finish`](refine_lang::Loader::finish) gives, and the monitor of the call.
impl Report {
    /// For the result of [`check`](crate::check) on these modules. A failure is explained.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`] if the interpreter contradicts the failure.
    pub fn of_check(
        imp: &Module,
        spec: &Module,
        checked: Checked,
        sources: &Sources,
        monitor: &Monitor,
    ) -> Result<Self, Error> {
        let spec = checked.outcome.level.applied_to(spec)?.into_owned();
        let check = Check::new(imp.clone(), spec, None, checked, monitor.progress())?;
        Ok(Self::new(Finding::Check(check.into()), sources, monitor))
    }

    /// For the result of [`verify`](crate::verify).
    pub fn of_verification(found: Verification, sources: &Sources, monitor: &Monitor) -> Self {
        Self::new(found.into(), sources, monitor)
    }

    /// For the result of [`find_breakdown`](crate::find_breakdown).
    pub fn of_breakdown(broken: BrokenDown, sources: &Sources, monitor: &Monitor) -> Self {
        Self::new(broken.into(), sources, monitor)
    }

    /// For the result of [`prove`](crate::prove).
    pub fn of_lemmas(lemmas: Lemmas, sources: &Sources, monitor: &Monitor) -> Self {
        Self::new(Finding::Lemmas(lemmas), sources, monitor)
    }

    /// For the result of [`replay`](crate::replay).
    pub fn of_replay(replayed: Replayed, sources: &Sources, monitor: &Monitor) -> Self {
        Self::new(Finding::Conformance(Conformance::Replayed(replayed).into()), sources, monitor)
    }

    fn new(finding: Finding, sources: &Sources, monitor: &Monitor) -> Self {
        let stats = Stats {
            work: monitor.statistics(),
            is_wanted: false,
            elapsed: monitor.elapsed(),
            memory_limit: monitor.memory(),
        };
        Self { finding, warnings: Vec::new(), sources: sources.clone(), stats }
    }

    /// Shows where the time went even if there is a verdict, as `--stats` does.
    pub fn with_statistics(self) -> Self {
        Self { stats: Stats { is_wanted: true, ..self.stats }, ..self }
    }

    /// Adds a column to each run for each expression, as `--show` does. They are over the module
    /// that the runs are of, and [`Loader::shown`](refine_lang::Loader::shown) gives them.
    pub fn showing(mut self, expressions: impl IntoIterator<Item = Shown>) -> Self {
        self.finding.show(&Vec::from_iter(expressions.into_iter().map(Column)));
        self
    }

    pub fn status(&self) -> Status {
        self.finding.status()
    }

    /// What the command line prints.
    pub fn text(&self, style: Style) -> String {
        text::render(self, style)
    }

    /// What it prints with `--json`: one object, on one line.
    pub fn json(&self) -> String {
        let mut bytes = Vec::new();
        json::write(self, &mut bytes).expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("JSON is UTF-8")
    }

    /// What it writes with `--html`: a page that needs nothing else, and that also shows the
    /// hierarchy of each of `modules`.
    pub fn html(&self, modules: &[&Module]) -> String {
        html::render(self, modules.iter().copied().map(ModuleOutline::new).collect())
    }
}
