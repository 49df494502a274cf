//! `refine completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::{Cli, output};
use crate::report::Status;

/// Print the script that completes refine's commands and options in a shell
#[derive(Debug, clap::Args)]
pub struct CompletionsArgs {
    shell: Shell,
}

impl CompletionsArgs {
    pub fn run(self) -> Status {
        // `generate` panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "refine", &mut script);
        output::verbatim(|out| out.write_all(&script))
    }
}
