//! Orders by the names of their variables, as a user gives and gets them.

use refine_lang::model::Module;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mdd::Bit;
use crate::schedule::{Merit, Monitor, NamedBits};

/// Puts the bits that `given` names in its order. Each other stays behind the one before it.
pub fn arranged_as(given: &[NamedBits], module: &Module, mut order: Vec<Bit>) -> Vec<Bit> {
    let lines = given.iter().enumerate().rev();
    let lines: FxHashMap<_, _> = lines.map(|(at, it)| ((it.scalar.as_str(), it.bit), at)).collect();
    let mut last = None;
    let mut place = |&Bit { var, bit }: &Bit| {
        let line = |bit| lines.get(&(module[var].name.as_str(), bit));
        last = line(Some(bit)).or(line(None)).or(last);
        last
    };
    let places: FxHashMap<Bit, _> = order.iter().map(|bit| (*bit, place(bit))).collect();
    order.sort_by_key(|bit| places[bit]);
    order
}

fn named(module: &Module, order: &[Bit]) -> Vec<NamedBits> {
    let (mut lines, mut seen) = (Vec::new(), FxHashSet::default());
    for run in order.chunk_by(|a, b| a.var == b.var) {
        let scalar = &module[run[0].var];
        let line = |bit| NamedBits { scalar: scalar.name.clone(), bit };
        match run.iter().map(|it| it.bit).eq((0..scalar.sort.bits()).rev()) {
            true => lines.push(line(None)),
            false => lines.extend(run.iter().map(|it| line(Some(it.bit)))),
        }
    }
    // Private variables of different modules may be called alike.
    lines.retain(|line| seen.insert((line.scalar.clone(), line.bit)));
    lines
}

/// Offers an order as the one to show to the user.
pub fn note(module: &Module, order: &[Bit], merit: Merit, monitor: &Monitor) {
    monitor.note_order((order.len(), merit), || named(module, order));
}
