//! The declarations. NuSMV takes their order for its diagrams, so what the export adds to the
//! implementation is declared amid the variables that it depends on, as a user would.

use refine_lang::model::{Module, Phase, Time, VarId};

use super::printer::reference;
use super::{Keyword, Sections, Smv};
use crate::export::plain;

enum Entry {
    Slot(usize),
    Flag(String),
}

impl Smv {
    /// Moves the scalars from `own_scalars` on to the implementation's that their atoms mention.
    pub(super) fn anchor_witness(&mut self, module: &Module, own_scalars: usize) {
        let is_own = |var: &VarId| var.index() < own_scalars;
        for atom in module.atoms.iter().filter(|atom| !atom.controls.iter().any(is_own)) {
            let Some(anchor) = self.middle(atom.mentions().filter(is_own)) else { continue };
            for place in atom.controls.iter().filter_map(|&var| self.printer.slots.place(var)) {
                self.anchors[place] = anchor;
            }
        }
    }

    /// The median of the places where the scalars are declared.
    pub(super) fn middle(&self, vars: impl IntoIterator<Item = VarId>) -> Option<usize> {
        let places = vars.into_iter().filter_map(|var| self.printer.slots.place(var));
        let mut anchors: Vec<usize> = places.map(|place| self.anchors[place]).collect();
        anchors.sort_unstable();
        anchors.get(anchors.len() / 2).copied()
    }

    /// The text of `MODULE main`. More sections and properties may be appended to it.
    pub fn finish(mut self) -> String {
        let mut head = Sections::default();
        head.comment(&self.heading);
        head.text += "MODULE main\n";
        let slots = self.anchors.iter().copied().zip((0..).map(Entry::Slot));
        let flags = self.flags.drain(..).map(|(anchor, flag)| (anchor, Entry::Flag(flag)));
        let mut entries: Vec<(usize, Entry)> = slots.chain(flags).collect();
        entries.sort_by_key(|(anchor, _)| *anchor);
        for (_, entry) in entries {
            match entry {
                Entry::Slot(place) => self.declare(place, &mut head),
                Entry::Flag(flag) => head.add(Keyword::Var, &format!("{flag} : boolean;")),
            }
        }
        if let Some(constants) = self.printer.slots.constant_list() {
            head.text += &format!("CONSTANTS {constants};\n");
            head.open = None;
        }
        self.printer.helpers.iter().for_each(|helper| head.add(Keyword::Define, helper));
        head.text.trim_start().to_owned() + &self.body.text
    }

    fn declare(&mut self, place: usize, head: &mut Sections) {
        let slots = &self.printer.slots;
        let slot = &slots.all[place];
        let (name, ty) = (&slot.name, slots.type_name(&slot.sort));
        if slot.is_state || self.is_free[Phase::Update as usize][place] {
            let keyword = if slot.is_state { Keyword::Var } else { Keyword::Ivar };
            let note = (slot.source != *name).then(|| format!(" -- {}", plain(&slot.source)));
            head.add(keyword, &format!("{name} : {ty};{}", note.unwrap_or_default()));
        }
        if !slot.is_state && self.is_free[Phase::Init as usize][place] {
            let first = reference(slot, Time::New, Phase::Init);
            head.add(Keyword::Var, &format!("{first} : {ty};"));
            let zero = slots.constant(&slot.sort, 0);
            self.body.add(Keyword::Assign, &format!("next({first}) := {zero};"));
        }
    }
}
