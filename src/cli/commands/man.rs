//! `refine man`.

use clap::CommandFactory;
use clap_mangen::Man;
use refine_lang::Diagnostic;

use crate::cli::Cli;
use crate::cli::output::{self, OutputFormat};
use crate::report::{Detail, Finding, Status};

/// Print the manual page of refine or of one command, for `man -l -`
#[derive(Debug, clap::Args)]
pub struct ManArgs {
    /// Such as `check`
    command: Option<String>,
}

impl ManArgs {
    pub fn run(self) -> Status {
        let mut program = Cli::command().disable_help_subcommand(true);
        program.build();
        let subject = match &self.command {
            None => &program,
            Some(name) => match program.find_subcommand(name) {
                Some(command) => command,
                None => return no_such_command(name, &program),
            },
        };
        let source = concat!("refine ", env!("CARGO_PKG_VERSION"));
        output::verbatim(|out| Man::new(subject.clone()).source(source).render(out))
    }
}

fn no_such_command(name: &str, program: &clap::Command) -> Status {
    let known = program.get_subcommands().map(clap::Command::get_name);
    let error = Diagnostic::error("cli::usage", format!("there is no command `{name}`"))
        .suggesting(name, known, "`refine --help` lists them");
    output::report(Finding::Invalid(vec![error]).into(), OutputFormat::Text(Detail::Folded))
}
