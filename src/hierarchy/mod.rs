//! Trees over the processes of a module, and the search that collapses each subtree's internal steps.

mod greedy;
mod hypergraph;
mod internal;
mod nest;
mod order;
mod partition;
mod pays;
mod processes;
mod search;
#[cfg(test)]
mod tests;
mod tree;

pub use greedy::greedy;
pub use hypergraph::Hypergraph;
pub use partition::{Partition, Scope, partition};
pub use pays::pays;
pub use search::{Closure, Outcome, find_violation};
pub use tree::Tree;
