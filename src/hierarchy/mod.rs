//! Trees over the processes of a module, in which those that share much lie close together.

mod greedy;
mod hypergraph;
mod partition;
mod processes;
#[cfg(test)]
mod tests;
mod tree;

pub use greedy::greedy;
pub use hypergraph::Hypergraph;
pub use partition::{Partition, Subtree, partition};
pub use processes::Processes;
pub use tree::Tree;
