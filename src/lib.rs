//! A refinement and assume-guarantee checker for Reactive Modules.
//!
//! Load two modules with [`lang`], and [`check`] whether the first refines the second:
//!
//! ```
//! use refine::{Monitor, Options, Refutation, Verdict, check, lang};
//!
//! let text = "
//!     module Counter(step)
//!       interface n : (0..3)
//!       lazy atom controls n reads n
//!         init   [] true -> n' := 0
//!         update [] true -> n' := n + step
//!       endatom
//!     endmodule
//!     Impl := Counter(2)
//!     Spec := Counter(1)
//! ";
//! let load = |name| lang::module_from_text(text, name).expect("the model is well formed");
//! let checked = check(&load("Impl"), &load("Spec"), &Options::default(), &Monitor::default())?;
//!
//! let Verdict::Fails(Refutation::Run(counterexample)) = checked.outcome.verdict else {
//!     panic!("Spec cannot skip a number");
//! };
//! let shown: Vec<u64> = counterexample.run.rounds.iter().map(|round| round.state[0]).collect();
//! assert_eq!(shown, [0, 2]);
//! # Ok::<(), refine::Error>(())
//! ```
//!
//! A [`Monitor`] sets the memory that a job may use, shows its progress, and stops it from another
//! thread. Large models need a thread with a stack of [`STACK_BYTES`].

// The modules are public for the binary and the tests only. The API is what follows them.
mod classes;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod compose;
#[doc(hidden)]
pub mod conformance;
#[doc(hidden)]
pub mod coverage;
#[doc(hidden)]
pub mod engine;
mod error;
#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod hierarchy;
#[doc(hidden)]
pub mod interpret;
#[doc(hidden)]
pub mod lint;
#[doc(hidden)]
pub mod temporal;
#[doc(hidden)]
pub mod lsp;
#[doc(hidden)]
pub mod mdd;
#[doc(hidden)]
pub mod refinement;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod sat;
#[doc(hidden)]
pub mod schedule;
#[doc(hidden)]
pub mod simulate;
#[doc(hidden)]
pub mod symbolic;
#[doc(hidden)]
pub mod system;
#[doc(hidden)]
pub mod traces;

pub use refine_lang as lang;

#[doc(hidden)]
pub use error::Abort;
#[doc(inline)]
pub use {
    compose::{Checked, Premise, Proof, check},
    engine::{Engine, Invariant, Reduce, Search, count_states},
    error::Error,
    interpret::{Choice, Round, Run, State},
    mdd::Diagram,
    refinement::{
        Attempt, AttemptResult, Counterexample, Decompose, Ladder, LostGame, Method, Options,
        Outcome, Refutation, Relation, RelationChoice, Undecided, Verdict, eager_witness,
    },
    schedule::{Limits, Monitor, Progress, Stop, threads::STACK_BYTES},
};
