//! What a name stands for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolRole {
    Module,
    Type,
    /// A value of an enumeration.
    Member,
    Field,
    Const,
    Def,
    /// Also a name that a statement or a quantifier binds.
    Parameter,
    Variable,
    Atom,
    /// Or a handler, whose name is its `on`.
    Action,
    Procedure,
    Label,
    /// What `$` pastes.
    Paste,
    Lemma,
    Property,
}
