//! The subcommands. Each is a file with clap's `Args` and a method `run(self) -> Status`.

mod check;
<<<<<<< Updated upstream
<<<<<<< Updated upstream
mod fmt;
mod lint;
=======
mod export;
>>>>>>> Stashed changes
=======
mod prove;
>>>>>>> Stashed changes
mod reach;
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
    Reach(reach::Args),
    Witness(witness::Args),
<<<<<<< Updated upstream
    Lint(lint::Args),
    Fmt(fmt::Args),
=======
    Export(export::Args),
>>>>>>> Stashed changes
}
