//! Runs in files: the option `--save`, and logs that are read.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::builder::{OsStringValueParser, TypedValueParser};
use refine_lang::Diagnostic;
use refine_lang::model::{Module, Value};
use refine_lang::source::Span;

use super::destination::check_place;
use super::save::save_with;
use super::session::Session;
use crate::report::{Conclusion, Finding, Shape, Trace};
use crate::safety::Partial;
use crate::traces::{Format, Log, LogError, Strangers, write_run};
use crate::{Error, logic};

/// A file to write a run to, whose name tells the format.
#[derive(Clone, Debug)]
pub struct Destination {
    pub path: PathBuf,
    pub format: Format,
}

impl Destination {
    pub fn parser() -> impl TypedValueParser<Value = Self> {
        OsStringValueParser::new().try_map(Self::parse)
    }

    pub fn parse(name: OsString) -> Result<Self, &'static str> {
        let format = Format::of_file(&name.to_string_lossy())
            .ok_or("expected a name that ends in .jsonl or .log, .vcd, or .itf.json")?;
        let path = PathBuf::from(name);
        check_place(&path)?;
        Ok(Self { path, format })
    }

    pub fn write(
        &self,
        module: &Module,
        states: impl Iterator<Item = impl AsRef<[Value]>>,
        loop_start: Option<usize>,
    ) -> Result<(), Diagnostic> {
        save_with(&self.path, |out| write_run(self.format, module, states, loop_start, out))
    }
}

#[derive(Debug, clap::Args)]
pub struct SaveArgs {
    /// Write the run that is shown to a log (.jsonl), a waveform (.vcd) or an ITF trace (.itf.json)
    #[arg(long = "save", value_name = "FILE", value_parser = Destination::parser())]
    destinations: Vec<Destination>,
}

impl SaveArgs {
    /// Writes the first run that a verdict rests on, if there is one.
    pub fn evidence(&self, finding: &Finding) -> Result<(), Error> {
        match finding {
            Finding::Check(check) => match &check.conclusion {
                Conclusion::Fails(failure) => self.trace(&failure.trace, None),
                _ => Ok(()),
            },
            Finding::Verification(verification) => {
                // A counterexample comes before a witness. The two states of a step are no run.
                let results = verification.results.iter();
                let exhibits = results.filter_map(|it| Some((it.verdict, it.exhibit.as_ref()?)));
                let runs = exhibits.filter(|(_, it)| !matches!(it.shape, Shape::Step));
                let first = runs.min_by_key(|(verdict, _)| *verdict != logic::Verdict::Fails);
                first.map_or(Ok(()), |(_, it)| self.trace(&it.trace, it.repeats_from()))
            }
            _ => Ok(()),
        }
    }

    /// `loop_start` is the round that follows the last one again, if the run is a lasso.
    pub fn trace(&self, trace: &Trace, loop_start: Option<usize>) -> Result<(), Error> {
        self.states(&trace.module, trace.run.rounds.iter().map(|round| &round.state), loop_start)
    }

    pub fn states(
        &self,
        module: &Module,
        states: impl Iterator<Item = impl AsRef<[Value]>> + Clone,
        loop_start: Option<usize>,
    ) -> Result<(), Error> {
        (self.destinations.iter())
            .try_for_each(|destination| destination.write(module, states.clone(), loop_start))
            .map_err(|error| Error::Input(vec![error]))
    }
}

/// A log in a file or, if that is `-`, on standard input.
pub struct LogFile<'a> {
    pub name: String,
    log: Log<'a, Box<dyn Read>>,
    session: &'a Session,
}

impl<'a> LogFile<'a> {
    pub fn open(
        path: &Path,
        module: &'a Module,
        strangers: Strangers,
        session: &'a Session,
    ) -> Result<Self, Error> {
        let (name, reader): (String, Box<dyn Read>) = if path == Path::new("-") {
            ("standard input".to_owned(), Box::new(io::stdin()))
        } else {
            let name = path.display().to_string();
            let file =
                File::open(path).map_err(|error| Error::Input(vec![unreadable(&name, &error)]))?;
            (name, Box::new(file))
        };
        Ok(Self { name, log: Log::new(module, reader, strangers), session })
    }

    /// The number of the line that the last round stood on.
    pub fn line(&self) -> usize {
        self.log.line()
    }

    pub fn next_round(&mut self) -> Result<Option<Partial>, Error> {
        self.log.next_round().map_err(|error| Error::Input(vec![self.diagnose(error)]))
    }

    fn diagnose(&self, error: LogError) -> Diagnostic {
        match error {
            LogError::Unreadable(error) => unreadable(&self.name, &error),
            LogError::Empty => {
                Diagnostic::error("log::empty", format!("`{}` has no round", self.name))
                    .help("a log has one JSON object on a line for each round, from round 0")
            }
            LogError::Flawed(line, flaw) => {
                let file = self.session.add_line(&self.name, line.number, &line.text);
                let span = Span::new(file, flaw.bytes(&line.text));
                flaw.diagnostic.label(span, "here")
            }
        }
    }
}

fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error("log::unreadable", format!("cannot read `{name}`: {error}")).help(
        "name a file with one JSON object on a line for each round, or `-` for standard input",
    )
}
