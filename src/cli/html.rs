//! `--html`: the report as a page, besides what is printed.

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};

use refine_lang::Diagnostic;
use refine_lang::model::Module;
use refine_lang::source::Sources;

use super::destination::{Destination, Kind};
use super::options::CommonArgs;
use super::output::{self, OutputFormat};
use super::session::{self, Session};
use crate::Error;
use crate::report::html::{self, ModuleOutline};
use crate::report::{Detail, Finding, Report, Status};

#[derive(Clone, Debug, clap::Args)]
pub struct HtmlArgs {
    /// Also write the report as a page for a browser
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// Takes the modules whose hierarchy the page shows, if there is a page.
pub struct Gallery(Option<Sender<ModuleOutline>>);

impl Gallery {
    pub fn add(&self, module: &Module) {
        if let Some(outlines) = &self.0 {
            // Nobody listens once a limit has ended the work.
            outlines.send(ModuleOutline::new(module)).ok();
        }
    }
}

impl HtmlArgs {
    /// As [`session::run`]. An error gets a page too, lest an old verdict pass for the new one.
    pub fn run(
        self,
        common: CommonArgs,
        detail: Detail,
        work: impl FnOnce(&Session, &Gallery) -> Result<Finding, Error> + Send + 'static,
    ) -> Status {
        let format = common.format(detail);
        let page = match self.claim(format) {
            Ok(page) => page,
            Err(error) => return output::report(Finding::Invalid(vec![error]).into(), format),
        };
        let (sender, outlines) = mpsc::channel();
        let gallery = Gallery(page.is_some().then_some(sender));
        let report = session::supervise(common, move |session| work(session, &gallery));
        let saved = page.map_or(Ok(()), |page| {
            page.save(html::render(&report, outlines.try_iter().collect()).as_bytes())
        });
        let is_told = |error: &Diagnostic| {
            report.finding.errors().iter().any(|told| told.message == error.message)
        };
        match saved.err().filter(|error| !is_told(error)) {
            None => output::report(report, format),
            // The object's verdict goes with the exit code.
            Some(error) if format == OutputFormat::Json => {
                output::report(Report { finding: Finding::Invalid(vec![error]), ..report }, format)
            }
            Some(error) => {
                output::report(report, format);
                output::diagnostic(&error, &Sources::default());
                Status::Invalid
            }
        }
    }

    fn claim(&self, format: OutputFormat) -> Result<Option<Destination>, Diagnostic> {
        let Some(name) = &self.html else { return Ok(None) };
        let page = Destination::claim(name, Kind::Page)?;
        if page.is_stdout() && format == OutputFormat::Json {
            let problem = "with --json, standard output has no room for the page";
            return Err(Diagnostic::error("cli::usage", problem).help("name a file for --html"));
        }
        Ok(Some(page))
    }
}
