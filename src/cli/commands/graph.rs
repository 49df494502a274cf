//! `refine graph`.

use std::path::PathBuf;

use clap::ValueEnum;
use refine_lang::Diagnostic;

use crate::Abort;
use crate::cli::destination::{self, Destination, Kind};
use crate::cli::options::CommonArgs;
use crate::cli::reference::Reference;
use crate::cli::session::{self, Session};
use crate::engine::Strategy;
use crate::report::graph::{GraphFormat, Parts, state_graph};
use crate::report::{Detail, Finding, Status};

/// Draw the architecture, the awaits or the states of a module
#[derive(Debug, clap::Args)]
pub struct GraphArgs {
    /// FILE or FILE:MODULE
    #[arg(value_parser = Reference::parser())]
    module: Reference,
    /// What to draw [default: states with --vars, else architecture]
    #[arg(long, value_enum, value_name = "WHAT")]
    show: Option<Subject>,
    /// Open the hierarchy only this many levels deep
    #[arg(long, value_name = "LEVELS", conflicts_with = "vars")]
    depth: Option<usize>,
    /// The variables that tell states apart, with commas [default: the latched ones]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    vars: Vec<String>,
    /// The format [default: svg for a FILE that ends so, else dot]
    #[arg(long, value_enum, value_name = "FORMAT")]
    to: Option<FormatArg>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Subject {
    /// The components, and the variables between them
    Architecture,
    /// The atoms and processes, and which of them wait for which within a round
    Awaits,
    /// The reachable states of a small module
    States,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum FormatArg {
    /// For Graphviz
    Dot,
    /// A picture
    Svg,
}

impl GraphArgs {
    pub fn run(self) -> Status {
        session::run(self.common.clone(), Detail::Folded, move |session| {
            session.settle(self.draw(session))
        })
    }

    fn draw(&self, session: &Session) -> Result<Finding, Abort> {
        let file = self.destination()?;
        let subject = self.subject()?;
        let module = session.load(|loader| self.module.load(loader))?;
        if subject == Subject::States
            && let Some(finding) = session.breakdown(&module, Strategy::default(), false)?
        {
            return Ok(finding);
        }
        session.monitor().begin("drawing");
        let skeleton = module.skeleton();
        let graph = match (subject, self.depth) {
            (Subject::Architecture, depth) => {
                Parts::components(&skeleton, depth.unwrap_or(usize::MAX)).architecture()
            }
            (Subject::Awaits, Some(depth)) => Parts::components(&skeleton, depth).awaits(),
            (Subject::Awaits, None) => Parts::atoms(&skeleton).awaits(),
            (Subject::States, _) => {
                let names: Vec<&str> = self.vars.iter().map(|name| name.trim()).collect();
                state_graph(&module, &names, session.monitor())?
            }
        };
        let bytes = graph.render(self.format())?.into_bytes();
        let Some(file) = file else { return Ok(Finding::Export(bytes)) };
        file.save(&bytes)?;
        Ok(Finding::Export(Vec::new()))
    }

    fn destination(&self) -> Result<Option<Destination>, Diagnostic> {
        let kind = match self.format() {
            GraphFormat::Dot => Kind::Dot,
            GraphFormat::Svg => Kind::Svg,
        };
        let file = Destination::of_option(self.output.as_deref(), kind)?;
        if file.is_none() && self.common.json {
            let problem = "with --json, standard output has no room for the graph";
            return Err(Diagnostic::error("cli::usage", problem).help("add `-o graph.svg`"));
        }
        Ok(file)
    }

    fn subject(&self) -> Result<Subject, Diagnostic> {
        let (problem, help) = match self.show {
            Some(Subject::States) if self.depth.is_some() => {
                ("states have no --depth", "choose their variables with --vars")
            }
            Some(Subject::Architecture | Subject::Awaits) if !self.vars.is_empty() => {
                ("only states take --vars", "write `--show states`")
            }
            Some(subject) => return Ok(subject),
            None if self.vars.is_empty() => return Ok(Subject::Architecture),
            None => return Ok(Subject::States),
        };
        Err(Diagnostic::error("cli::usage", problem).help(help))
    }

    fn format(&self) -> GraphFormat {
        match (self.to, &self.output) {
            (Some(FormatArg::Svg), _) => GraphFormat::Svg,
            (None, Some(path)) if destination::ends_in(path, ".svg") => GraphFormat::Svg,
            (Some(FormatArg::Dot) | None, _) => GraphFormat::Dot,
        }
    }
}
