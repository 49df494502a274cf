//! Flat modules: what elaboration produces and every engine consumes.
//!
//! A declared variable ([`Decl`]) is split into scalars ([`Var`]): one for each array element and
//! each bit of a bitvector, since different atoms may control them. Atoms speak of scalars only.

mod atom;
mod expr;
mod module;
mod types;

pub use atom::{Assign, Atom, AtomKind, Command, Guard, Phase, Rhs};
pub use expr::{BinaryOp, Expr, ExprKind, Time};
pub use module::{AwaitCycle, Class, Decl, Module, Node, NodeKind, Var};
pub use types::{Sort, Type, Value};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);

        impl $name {
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id!(
    /// A position in [`Module::vars`].
    VarId
);
id!(
    /// A position in [`Module::decls`].
    DeclId
);
id!(
    /// A position in [`Module::atoms`].
    AtomId
);
id!(
    /// A position in [`Module::nodes`].
    NodeId
);
