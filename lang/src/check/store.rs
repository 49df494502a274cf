//! The values that the statements so far have given to variables.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::variables::Part;
use crate::model::{Datum, Expr, Time, VarId};

/// By the first scalar of a variable that is no array, or of an innermost element.
pub type Layer<'a> = BTreeMap<VarId, (Part<'a>, Datum)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    /// `x := x + …` on a set or a bag.
    Addition,
}

#[derive(Default)]
pub struct Store<'a> {
    /// What the statements have done so far, by the same key as in a layer.
    pub uses: Vec<(VarId, Use)>,
    /// What each block around has assigned, from the outermost.
    layers: Vec<Layer<'a>>,
    /// Values with many cells, so that each use of one does not build them again.
    variables: FxHashMap<(VarId, Time), Datum>,
}

impl<'a> Store<'a> {
    /// The same as [`Store::get`], for what the text asks.
    pub fn read(&mut self, unit: Part<'_>, time: Time) -> Datum {
        self.uses.extend((!self.layers.is_empty()).then_some((unit.vars[0], Use::Read)));
        self.get(unit, time)
    }

    pub fn get(&mut self, unit: Part<'_>, time: Time) -> Datum {
        let assigned = self.layers.iter().rev().find_map(|layer| layer.get(&unit.vars[0]));
        let variable = || Datum::variable(unit.ty, unit.vars, time);
        match assigned {
            Some((_, value)) => value.clone(),
            None if unit.ty.leaf().is_some() => variable(),
            None => self.variables.entry((unit.vars[0], time)).or_insert_with(variable).clone(),
        }
    }

    pub fn set(&mut self, unit: Part<'a>, value: Datum) {
        self.layers.last_mut().expect("a block is open").insert(unit.vars[0], (unit, value));
    }

    pub fn open(&mut self) {
        self.layers.push(Layer::new());
    }

    /// Takes back what was assigned since the matching [`Store::open`], and gives it.
    pub fn close(&mut self) -> Layer<'a> {
        self.layers.pop().expect("a block is open")
    }

    /// Assigns what one or the other block did. Gives the number of cells that this took.
    pub fn merge(
        &mut self,
        condition: &Expr,
        mut then: Layer<'a>,
        mut otherwise: Layer<'a>,
    ) -> usize {
        let units: BTreeMap<VarId, Part<'a>> =
            then.iter().chain(&otherwise).map(|(first, (unit, _))| (*first, *unit)).collect();
        let mut cells = 0;
        for (first, unit) in units {
            let [then, otherwise] = [&mut then, &mut otherwise]
                .map(|it| it.remove(&first).map_or_else(|| self.get(unit, Time::Old), |it| it.1));
            cells += then.cells.len();
            self.set(unit, then.or_else(condition, &otherwise));
        }
        cells
    }
}
