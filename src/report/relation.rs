//! The relation of a check, and why it was that one.

use refine_lang::model::Module;
use refine_lang::source::Span;

use crate::interpret::atom_name;
use crate::refinement::{Relation, RelationChoice};

#[derive(Clone, Debug)]
pub enum RelationUsed {
    Given(Relation),
    SpecCanIdle,
    SpecCannotIdle { atom: String, span: Span },
}

impl RelationUsed {
    pub(super) fn new(choice: RelationChoice, spec: &Module) -> Self {
        match choice {
            RelationChoice::Given(relation) => Self::Given(relation),
            RelationChoice::SpecCanIdle => Self::SpecCanIdle,
            RelationChoice::SpecCannotIdle(atom) => {
                Self::SpecCannotIdle { atom: atom_name(spec, atom), span: spec[atom].span }
            }
        }
    }

    /// As `--relation` spells it.
    pub fn name(&self) -> &'static str {
        relation_name(match self {
            Self::Given(relation) => *relation,
            Self::SpecCanIdle => Relation::Stutter,
            Self::SpecCannotIdle { .. } => Relation::Trace,
        })
    }
}

pub(super) fn relation_name(relation: Relation) -> &'static str {
    match relation {
        Relation::Trace => "trace",
        Relation::Stutter => "stutter",
        Relation::Simulation => "simulation",
    }
}
