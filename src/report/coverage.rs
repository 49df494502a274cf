//! What a module never does, and what its size is owed to.

use std::ops::RangeInclusive;
use std::sync::Arc;

use dashu_int::UBig;
use refine_lang::model::{AtomId, Module, Sort, Value};
use refine_lang::source::Span;

use crate::coverage::{AtomSize, Coverage, Site, Untaken, VariableSize};
use crate::interpret::atom_name;

#[derive(Clone, Debug)]
pub struct CommandNote {
    pub span: Span,
    pub label: Option<Arc<str>>,
    /// In words, with the path of its module.
    pub atom: String,
}

#[derive(Debug)]
pub struct Survey {
    pub module: String,
    pub states: UBig,
    pub nodes: usize,
    pub commands: usize,
    pub dead: Vec<CommandNote>,
    pub untaken: Vec<UntakenNote>,
    /// Those with the most nodes first.
    pub variables: Vec<VariableNote>,
    pub atoms: Vec<AtomNote>,
}

#[derive(Debug)]
pub struct UntakenNote {
    pub name: String,
    pub is_event: bool,
    /// Names, numbers, and intervals such as `3..7`.
    pub values: Vec<String>,
    pub is_complete: bool,
}

#[derive(Debug)]
pub struct VariableNote {
    pub name: String,
    pub bits: usize,
    pub nodes: usize,
    /// By how much the states shrink if it is disregarded.
    pub factor: Option<f64>,
}

#[derive(Debug)]
pub struct AtomNote {
    pub name: String,
    pub span: Span,
    pub state_nodes: usize,
    pub relation_nodes: usize,
}

/// How little an implementation does of what its specification allows.
#[derive(Debug, Default)]
pub struct Vacuity {
    pub inertia: Inertia,
    /// If it was asked for.
    pub exercise: Option<Exercise>,
}

/// Whether the interface variables of Spec stay as they start in every run of Impl.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inertia {
    #[default]
    No,
    Yes,
    Unknown,
}

#[derive(Debug)]
pub enum Exercise {
    Known { commands: usize, unexercised: Vec<CommandNote> },
    Stopped,
}

fn describe(module: &Module, atom: AtomId) -> String {
    format!("{} of {}", atom_name(module, atom), module.path(module[atom].node))
}

impl CommandNote {
    /// In the order of the text.
    pub fn list(module: &Module, sites: &[Site]) -> Vec<Self> {
        let note = |site: &Site| {
            let command = site.command(module);
            Self {
                span: command.span,
                label: command.label.clone(),
                atom: describe(module, site.atom),
            }
        };
        let mut notes: Vec<Self> = sites.iter().map(note).collect();
        notes.sort_by_key(|note| note.span);
        notes
    }
}

impl Survey {
    pub fn new(module: &Module, Coverage { commands, dead, untaken, profile }: Coverage) -> Self {
        let untaken_note = |Untaken { var, values, is_complete }: Untaken| {
            let var = &module[var];
            let values = values.into_iter().flat_map(|gap| show(&var.sort, gap)).collect();
            UntakenNote { name: var.name.clone(), is_event: var.is_event(), values, is_complete }
        };
        let variable_note = |size: &VariableSize| VariableNote {
            name: module[size.decl].name.clone(),
            bits: size.bits,
            nodes: size.nodes,
            factor: (size.states_without.as_ref())
                .map(|without| (&profile.states * 100_u8 / without).to_f64().value() / 100.0),
        };
        let atom_note = |&AtomSize { atom, state_nodes, relation_nodes }: &AtomSize| AtomNote {
            name: describe(module, atom),
            span: module[atom].span,
            state_nodes,
            relation_nodes,
        };
        Self {
            module: module.name.clone(),
            nodes: profile.nodes,
            commands,
            dead: CommandNote::list(module, &dead),
            untaken: untaken.into_iter().map(untaken_note).collect(),
            variables: profile.variables.iter().map(variable_note).collect(),
            atoms: profile.atoms.iter().map(atom_note).collect(),
            states: profile.states,
        }
    }
}

fn show(sort: &Sort, gap: RangeInclusive<Value>) -> Vec<String> {
    match sort {
        Sort::Range { .. } if gap.start() < gap.end() => {
            vec![format!("{}..{}", gap.start(), gap.end())]
        }
        _ => gap.map(|value| sort.show(value)).collect(),
    }
}
