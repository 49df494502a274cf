//! What a letter says of one observable, in the words of a model.

use refine_lang::model::{Time, Type, Value};
use refine_lang::print::Observable;

use super::automaton::Letter;

/// An observable that is on the wires, at these positions.
pub struct Port<'a> {
    pub observable: &'a Observable<'a>,
    pub wires: Vec<usize>,
    pub is_output: bool,
    pub has_new: bool,
}

impl Port<'_> {
    pub fn is_event(&self) -> bool {
        self.observable.ty.is_event()
    }

    fn values(&self, letter: &Letter, time: Time) -> Vec<Value> {
        self.wires.iter().map(|&at| letter.on(at)[usize::from(time == Time::New)]).collect()
    }

    /// Whether it changes or occurs.
    pub fn moves(&self, letter: &Letter) -> bool {
        self.has_new && self.values(letter, Time::Old) != self.values(letter, Time::New)
    }

    /// For an event, what it carries.
    pub fn literal(&self, letter: &Letter, time: Time) -> Option<String> {
        self.observable.literal(&self.values(letter, time))
    }

    pub fn test(&self, letter: &Letter, time: Time) -> String {
        let name = self.observable.name(time == Time::New && !self.is_event());
        match (self.literal(letter, time), self.values(letter, time)[0] != 0) {
            (_, false) if self.is_event() => format!("~{name}?"),
            (None, _) => format!("{name}?"),
            (Some(it), _) if self.is_event() => {
                format!("{name}? & {} = {it}", self.observable.name(true))
            }
            (_, is_set) if self.observable.ty.is_timer() => {
                format!("{}running({name})", if is_set { "" } else { "~" })
            }
            (_, is_set) if self.observable.ty == Type::BOOL => {
                format!("{}{name}", if is_set { "" } else { "~" })
            }
            (Some(it), _) => format!("{name} = {it}"),
        }
    }

    pub fn effect(&self, letter: &Letter, is_primed: bool) -> String {
        let name = self.observable.name(is_primed && !self.is_event());
        match self.literal(letter, Time::New) {
            None => format!("{name}!"),
            Some(it) if self.is_event() => format!("{name}!({it})"),
            Some(it) => format!("{name} := {it}"),
        }
    }
}
