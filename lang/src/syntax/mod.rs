//! From text to a syntax tree: [`preprocess`], then [`Tokens`], then [`parser`].

pub mod ast;
mod bounds;
mod expansion;
pub mod parser;
mod preprocess;
mod token;
mod tokens;

pub use expansion::Expansion;
pub use preprocess::{Defines, preprocess};
pub use token::{Token, is_name, lex};
pub use tokens::{Landmark, Tokens};
