//! The subcommands. Each is a file with clap's `Args` and a method `run(self) -> Status`.

mod check;
mod completions;
mod coverage;
mod export;
mod fmt;
mod graph;
mod lint;
mod lsp;
mod man;
mod partition;
mod prove;
mod reach;
mod replay;
mod run;
mod simulate;
mod test;
mod verify;
mod witness;

use crate::report::Status;

macro_rules! commands {
    ($($name:ident($arguments:ty),)*) => {
        #[derive(Debug, clap::Subcommand)]
        pub enum Command {
            $($name($arguments),)*
        }

        impl Command {
            pub fn run(self) -> Status {
                match self {
                    $(Self::$name(arguments) => arguments.run(),)*
                }
            }
        }
    };
}

commands! {
    Check(check::Args),
    Prove(prove::Args),
    Partition(partition::Args),
    Reach(reach::Args),
    Verify(verify::Args),
    Run(run::Args),
    Coverage(coverage::Args),
    Simulate(simulate::Args),
    Replay(replay::Args),
    Test(test::Args),
    Witness(witness::Args),
    Graph(graph::Args),
    Lint(lint::Args),
    Fmt(fmt::Args),
    Lsp(lsp::Args),
    Completions(completions::Args),
    Man(man::Args),
    Export(export::Args),
}
