//! `refine test`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::TypedValueParser;
use refine_lang::Diagnostic;
use refine_lang::model::{Class, Module, Sort, Value, VarId};

use super::check::RelationArg;
use crate::cli::options::{Shared, parse_seconds};
use crate::cli::program::Process;
use crate::cli::reference::Reference;
use crate::cli::runs::Destination;
use crate::cli::save::save_with;
use crate::cli::session::{self, Session};
use crate::cli::setting::Setting;
use crate::conformance::tester::{self, Plan, Results};
use crate::report::{Conformance, Detail, Finding, Signals, Status, Tested};
use crate::safety::Partial;
use crate::traces::{Format, Strangers, write_log};
use crate::{Abort, Error};

/// With --keep-going, the test ends at this many deviations.
const MOST_DEVIATIONS: usize = 100;

/// Test a live program against a specification
#[derive(Debug, clap::Args)]
pub struct Args {
    /// FILE or FILE:MODULE
    #[arg(value_parser = Reference::parser())]
    spec: Reference,
    /// The program and its arguments. It reads a JSON line of inputs, and answers with its outputs
    #[arg(last = true, required = true)]
    program: Vec<OsString>,
    /// How many rounds to play in all
    #[arg(long, value_name = "N", default_value = "100000")]
    rounds: NonZeroUsize,
    /// Reset the program after about this many
    #[arg(long, value_name = "N", default_value = "200")]
    depth: NonZeroUsize,
    /// Fixes the random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Go on after a deviation, and list the distinct ones
    #[arg(long)]
    keep_going: bool,
    /// Values that an input is not to take, as in input=Close,Timeout or push!
    #[arg(long, value_name = "NAME=VALUES")]
    never: Vec<String>,
    /// How long an answer may take
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_seconds)]
    patience: Duration,
    /// Whether rounds in which nothing visible happens count
    #[arg(long, value_enum, default_value_t = RelationArg::Auto)]
    relation: RelationArg,
    /// Pass over the names in answers that are no variables of SPEC
    #[arg(long)]
    ignore_unknown: bool,
    /// Write the log of the first deviation here, and further ones to NAME-2.jsonl and so on
    #[arg(long, value_name = "NAME.jsonl", value_parser = Destination::parser().try_map(log_path))]
    save: Option<PathBuf>,
    /// Show every reason, round and command
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    shared: Shared,
}

fn log_path(Destination { path, format }: Destination) -> Result<PathBuf, &'static str> {
    (format == Format::Log)
        .then_some(path)
        .ok_or("a test sees too little for any format but .jsonl")
}

impl Args {
    pub fn run(self) -> Status {
        let detail = if self.full { Detail::Full } else { Detail::Folded };
        session::run(self.shared.clone(), detail, move |session| session.settle(self.test(session)))
    }

    fn test(&self, session: &Session) -> Result<Finding, Abort> {
        let invalid = |error: Diagnostic| Error::Input(vec![error]);
        let spec = session.load(|loader| self.spec.load(loader))?;
        let barred = barred(&self.never, &spec).map_err(invalid)?;
        let monitor = session.monitor();
        let relation = self.relation.choose(&spec, monitor)?;
        let plan = Plan {
            relation: relation.relation(),
            seed: self.seed,
            rounds: self.rounds.get(),
            depth: self.depth.get(),
            most_deviations: if self.keep_going { MOST_DEVIATIONS } else { 1 },
            barred,
        };
        let strangers = if self.ignore_unknown { Strangers::Ignored } else { Strangers::Refused };
        let mut program = Process::start(&self.program, &spec, strangers, self.patience, monitor)
            .map_err(invalid)?;
        let results = tester::test(&spec, &plan, &mut program, monitor)?;
        drop(program);
        let mut tested = Tested::new(&spec, relation, self.seed, &results, monitor.progress())?;
        self.keep_logs(&spec, &results, &mut tested).map_err(invalid)?;
        Ok(Finding::Conformance(Conformance::Tested(tested).into()))
    }

    /// The run in which the program broke down is kept even without `--save`.
    fn keep_logs(
        &self,
        spec: &Module,
        results: &Results,
        tested: &mut Tested,
    ) -> Result<(), Diagnostic> {
        let mut paths = (1..).map_while(|number| Some(numbered(self.save.as_ref()?, number)));
        let write = |path: PathBuf, rounds: &[Partial]| {
            save_with(&path, |out| write_log(spec, rounds, out))
                .map(|()| path.display().to_string())
        };
        for (found, told) in results.deviations.iter().zip(&mut tested.deviations) {
            told.saved_in =
                paths.next().map(|path| write(path, &found.mismatch.rounds)).transpose()?;
        }
        if let (Some((_, rounds)), Some(error)) = (&results.halt, &mut tested.breakdown) {
            let kept =
                paths.next().map_or_else(fresh_file, Ok).and_then(|path| write(path, rounds));
            let fate = kept
                .map_or_else(|lost| lost.message, |file| format!("the log so far is in {file}"));
            error.message = format!("in round {}, {}; {fate}", rounds.len() - 1, error.message);
        }
        Ok(())
    }
}

fn numbered(path: &Path, number: usize) -> PathBuf {
    if number == 1 {
        return path.to_owned();
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

fn fresh_file() -> Result<PathBuf, Diagnostic> {
    let file = tempfile::Builder::new().prefix("refine-test-").suffix(".jsonl").tempfile();
    file.and_then(|file| Ok(file.into_temp_path().keep()?))
        .map_err(|error| Diagnostic::error("cli::output", format!("cannot keep the log: {error}")))
}

fn barred(settings: &[String], spec: &Module) -> Result<Vec<(VarId, Value)>, Diagnostic> {
    let (signals, mut barred) = (Signals::new(spec), Vec::new());
    let one_by_one = settings.iter().flat_map(|text| match text.split_once('=') {
        Some((name, values)) => values.split(',').map(|value| format!("{name}={value}")).collect(),
        None => vec![text.clone()],
    });
    for text in one_by_one {
        let Setting { signal, value } = Setting::parse(&text, &signals)?;
        let var = signal.vars[0];
        barred.push((var, value));
        let why = match signal.sort {
            _ if spec[var].class != Class::External => "that is no input",
            Sort::Range { .. } | Sort::Word { .. } => "that is a number",
            Sort::Event if value == 0 => "no event can occur in every round",
            _ if (0..=signal.sort.max()).all(|it| barred.contains(&(var, it))) => {
                "no value is left"
            }
            _ => continue,
        };
        return Err(Diagnostic::error(
            "cli::setting",
            format!("--never cannot bar `{text}`: {why}"),
        )
        .help("it bars some values of an input that is an enumeration, a bool or an event"));
    }
    Ok(barred)
}
