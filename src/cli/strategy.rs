//! The options that choose how a question is searched.

use clap::ValueEnum;

use crate::engine::{Engine, Reduce, Strategy};
use crate::symbolic::Search;

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct StrategyArgs {
    /// What does the searching
    #[arg(long, value_enum, default_value_t = EngineArg::Auto)]
    engine: EngineArg,
    /// Which searches the diagrams run
    #[arg(long, value_enum, default_value_t = SearchArg::Auto)]
    search: SearchArg,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum EngineArg {
    /// Both, in a race
    Auto,
    /// Decision diagrams
    Bdd,
    /// Bounded search and IC3
    Sat,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum SearchArg {
    /// The other three, in turns
    Auto,
    /// Single atoms' steps first; a counterexample need not be the shortest
    Saturation,
    /// Breadth first from the initial states
    Forward,
    /// Breadth first from the violations
    Backward,
}

impl StrategyArgs {
    pub fn strategy(self) -> Strategy {
        let engine = match self.engine {
            EngineArg::Auto => Engine::Auto,
            EngineArg::Bdd => Engine::Bdd,
            EngineArg::Sat => Engine::Sat,
        };
        let search = match self.search {
            SearchArg::Auto => Search::Auto,
            SearchArg::Saturation => Search::Saturation,
            SearchArg::Forward => Search::Forward,
            SearchArg::Backward => Search::Backward,
        };
        Strategy { engine, search, reduce: Reduce::Auto }
    }
}
