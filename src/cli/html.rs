//! `--html`: the report as a page, besides what is printed.

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};

use refine_lang::model::Module;
use refine_lang::source::Sources;

use super::options::Shared;
use super::save::save;
use super::session::{self, Session};
use super::{destination, output};
use crate::Error;
use crate::report::html::{self, Outline};
use crate::report::{Detail, Finding, Status};

#[derive(Clone, Debug, clap::Args)]
pub struct HtmlArgs {
    /// Also write the report as a page for a browser
    #[arg(long, value_name = "FILE", value_parser = destination::parser(&["html", "htm"]))]
    html: Option<PathBuf>,
}

/// Takes the modules whose hierarchy the page shows, if there is a page.
pub struct Gallery(Option<Sender<Outline>>);

impl Gallery {
    pub fn add(&self, module: &Module) {
        if let Some(outlines) = &self.0 {
            // Nobody listens once a limit has ended the work.
            outlines.send(Outline::new(module)).ok();
        }
    }
}

impl HtmlArgs {
    /// As [`session::run`]. An error gets a page too, lest an old verdict pass for the new one.
    pub fn run(
        self,
        shared: Shared,
        detail: Detail,
        work: impl FnOnce(&Session, &Gallery) -> Result<Finding, Error> + Send + 'static,
    ) -> Status {
        let (sender, outlines) = mpsc::channel();
        let gallery = Gallery(self.html.is_some().then_some(sender));
        let format = shared.format(detail);
        let report = session::supervise(shared, move |session| work(session, &gallery));
        let saved = self.html.map_or(Ok(()), |path| {
            save(&path, html::render(&report, outlines.try_iter().collect()).as_bytes())
        });
        let status = output::report(report, format);
        saved.map_or_else(
            |error| {
                output::diagnostic(&error, &Sources::default());
                Status::Invalid
            },
            |()| status,
        )
    }
}
