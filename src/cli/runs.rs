//! Runs in files: the option `--save`, and logs that are read.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::builder::{OsStringValueParser, TypedValueParser};
use refine_lang::Diagnostic;
use refine_lang::model::{Module, Value};
use refine_lang::source::Span;

use super::destination::{Destination, Kind};
use super::guard;
use super::save::PendingFile;
use super::session::Session;
use crate::interpret::Partial;
use crate::report::{Conclusion, Finding, ExhibitKind, Trace};
use crate::traces::{RunFormat, Log, LogError, Strangers, write_run};
use crate::{Abort, Error, temporal};

/// A file to write a run to, whose name tells the format.
#[derive(Clone, Debug)]
pub struct RunFile {
    pub path: PathBuf,
    pub format: RunFormat,
}

impl RunFile {
    pub fn parser() -> impl TypedValueParser<Value = Self> {
        OsStringValueParser::new().try_map(Self::parse)
    }

    pub fn parse(name: OsString) -> Result<Self, &'static str> {
        let format = RunFormat::of_file(&name.to_string_lossy())
            .ok_or("expected a name that ends in .jsonl or .log, .vcd, or .itf.json")?;
        Ok(Self { path: name.into(), format })
    }
}

#[derive(Debug, clap::Args)]
pub struct SaveArgs {
    /// Write the run that is shown to a log (.jsonl), a waveform (.vcd) or an ITF trace (.itf.json)
    #[arg(long = "save", value_name = "FILE", value_parser = RunFile::parser())]
    files: Vec<RunFile>,
}

impl SaveArgs {
    pub fn claim(&self) -> Result<Saves, Diagnostic> {
        Saves::claim(&self.files)
    }
}

/// The files that one run is to be written to.
pub struct Saves(Vec<(Destination, RunFormat)>);

impl Saves {
    pub fn claim(files: &[RunFile]) -> Result<Self, Diagnostic> {
        let claim = |RunFile { path, format }: &RunFile| {
            Destination::claim(path, Kind::Run(*format)).map(|it| (it, *format))
        };
        files.iter().map(claim).collect::<Result<_, _>>().map(Self)
    }

    /// Writes the first run that a verdict rests on, if there is one.
    pub fn evidence(&self, finding: &Finding) -> Result<(), Diagnostic> {
        match finding {
            Finding::Check(check) => match &check.conclusion {
                Conclusion::Fails(failure) => self.trace(&failure.trace, None),
                _ => Ok(()),
            },
            Finding::Verification(verification) => {
                // A counterexample comes before a witness. The two states of a step are no run.
                let results = verification.results.iter();
                let exhibits = results.filter_map(|it| Some((it.verdict, it.exhibit.as_ref()?)));
                let runs = exhibits.filter(|(_, it)| !matches!(it.shape, ExhibitKind::Step));
                let first = runs.min_by_key(|(verdict, _)| *verdict != temporal::PropertyVerdict::Fails);
                first.map_or(Ok(()), |(_, it)| self.trace(&it.trace, it.repeats_from()))
            }
            _ => Ok(()),
        }
    }

    /// `loop_start` is the round that follows the last one again, if the run is a lasso.
    pub fn trace(&self, trace: &Trace, loop_start: Option<usize>) -> Result<(), Diagnostic> {
        let states = trace.run.rounds.iter().map(|round| &round.state);
        self.drafts(&trace.module, states, loop_start)?.into_iter().try_for_each(PendingFile::commit)
    }

    pub fn drafts(
        &self,
        module: &Module,
        states: impl Iterator<Item = impl AsRef<[Value]>> + Clone,
        loop_start: Option<usize>,
    ) -> Result<Vec<PendingFile>, Diagnostic> {
        let draft = |(file, format): &(Destination, RunFormat)| {
            file.draft(|out| write_run(*format, module, states.clone(), loop_start, out))
        };
        self.0.iter().map(draft).collect()
    }
}

/// A log in a file or, if that is `-`, on standard input.
pub struct LogFile<'a> {
    pub name: String,
    module: &'a Module,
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
            ("standard input".to_owned(), Box::new(guard::stdin()))
        } else {
            let name = path.display().to_string();
            let file = guard::open(path).map_err(|error| unreadable(&name, &error))?;
            (name, Box::new(file))
        };
        guard::check_outputs()?;
        Ok(Self { name, module, log: Log::new(module, reader, strangers), session })
    }

    /// The number of the line that the last round stood on.
    pub fn line(&self) -> usize {
        self.log.line()
    }

    /// For each scalar, whether one of the rounds so far has given it a value.
    pub fn given(&self) -> &[bool] {
        self.log.given()
    }

    /// A log that ends without having given any value is an error, since it is about something else.
    pub fn next_round(&mut self) -> Result<Option<Partial>, Error> {
        let round = self.log.next_round().map_err(|error| self.diagnose(error))?;
        if round.is_none() && !self.has_given_a_value() {
            return Err(self.unrelated().into());
        }
        Ok(round)
    }

    /// Reads on as far as it takes to tell that the log is about the module.
    pub fn require_related(&mut self) -> Result<(), Abort> {
        while !self.has_given_a_value() {
            self.session.monitor().check()?;
            self.next_round()?;
        }
        Ok(())
    }

    fn has_given_a_value(&self) -> bool {
        self.given().contains(&true)
    }

    fn unrelated(&self) -> Diagnostic {
        const MOST_LISTED: usize = 8;
        let Self { name, module, .. } = self;
        let observables = module.decls.iter().filter(|it| module[it.vars[0]].is_observable());
        let names: Vec<&str> = observables.map(|it| it.name.as_str()).take(MOST_LISTED).collect();
        let message = format!("`{name}` gives no value to any variable of `{}`", module.name);
        Diagnostic::error("log::unrelated", message).label(module.span(), "this module").help(
            format!(
                "name the module that the log is about, or use this one's names in it: {}",
                names.join(", ")
            ),
        )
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
