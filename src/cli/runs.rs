//! Runs in files: the option `--save`, and logs that are read.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::builder::{OsStringValueParser, TypedValueParser};
use refine_lang::Diagnostic;
use refine_lang::model::{Module, Value};

use super::destination::{Destination, Kind};
use super::guard;
use super::save::PendingFile;
use super::session::Session;
use crate::report::{Conclusion, ExhibitKind, Finding};
use crate::traces::{Line, NamedLog, RunFormat, Strangers, Trace, write_run};
use crate::{Error, temporal};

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
                Conclusion::Fails(failure) => self.trace(&failure.trace, failure.repeats_from()),
                _ => Ok(()),
            },
            Finding::Breakdown(broken) => self.trace(&broken.trace, None),
            Finding::Verification(verification) => {
                // A counterexample comes before a witness. The two states of a step are no run.
                let results = verification.results.iter();
                let exhibits = results.filter_map(|it| Some((it.verdict, it.exhibit.as_ref()?)));
                let runs = exhibits.filter(|(_, it)| !matches!(it.shape, ExhibitKind::Step));
                let first =
                    runs.min_by_key(|(verdict, _)| *verdict != temporal::PropertyVerdict::Fails);
                first.map_or(Ok(()), |(_, it)| self.trace(&it.trace, it.repeats_from()))
            }
            _ => Ok(()),
        }
    }

    /// `loop_start` is the round that follows the last one again, if the run is a lasso.
    pub fn trace(&self, trace: &Trace, loop_start: Option<usize>) -> Result<(), Diagnostic> {
        let states = trace.run.rounds.iter().map(|round| &round.state);
        self.drafts(&trace.module, states, loop_start)?
            .into_iter()
            .try_for_each(PendingFile::commit)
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
pub fn open_log<'a>(
    path: &Path,
    module: &'a Module,
    strangers: Strangers,
    session: &'a Session,
) -> Result<NamedLog<'a>, Error> {
    let (name, reader): (String, Box<dyn Read>) = if path == Path::new("-") {
        ("standard input".to_owned(), Box::new(guard::stdin()))
    } else {
        let name = path.display().to_string();
        let file = guard::open(path).map_err(|error| NamedLog::unreadable(&name, &error))?;
        (name, Box::new(file))
    };
    guard::check_outputs()?;
    let keep_line = |name: &str, line: &Line| session.add_line(name, line.number, &line.text);
    Ok(NamedLog::new(name, module, reader, strangers, keep_line))
}
