//! Which properties of a file are asked for.

use super::Logic;
use super::codes::UNKNOWN_PROPERTY;
use super::syntax::{PropertyFile, Statement};
use crate::diagnostic::{Diagnostic, codes};

/// Positions in a [`PropertyFile`], in its order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection(pub(super) Vec<usize>);

/// Whether two names may be one, of which bytes that are no UTF-8 were lost in reading.
fn resemble(first: &str, second: &str) -> bool {
    let agree = |(a, b): (char, char)| {
        a == b || [a, b].contains(&char::REPLACEMENT_CHARACTER) && !a.is_ascii() && !b.is_ascii()
    };
    first.chars().count() == second.chars().count() && first.chars().zip(second.chars()).all(agree)
}

impl Selection {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl PropertyFile {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.properties.iter().map(|property| property.name.as_str())
    }

    pub fn names_in<'a>(&'a self, selection: &Selection) -> impl Iterator<Item = &'a str> {
        selection.0.iter().map(|&at| self.properties[at].name.as_str())
    }

    /// Names the properties that have no name as Mocha does: those of each kind are counted from 0,
    /// through the files that were read before.
    pub fn numbered_after(mut self, earlier: &[PropertyFile]) -> Self {
        for logic in Logic::ALL {
            let counts = |property: &Statement| !property.is_named && property.logic == logic;
            let first =
                earlier.iter().flat_map(|file| &file.properties).filter(|it| counts(it)).count();
            for (number, property) in
                (first..).zip(self.properties.iter_mut().filter(|it| counts(it)))
            {
                property.name = format!("{}{number}", logic.keyword());
            }
        }
        self
    }

    /// The properties whose name and kind `wanted` accepts.
    pub fn those(&self, wanted: impl Fn(&str, Logic) -> bool) -> Selection {
        Selection(self.positions(|property| wanted(&property.name, property.logic)))
    }

    /// The properties of that name, among some kinds. A letter in Latin-1 stands for any letter outside ASCII.
    pub fn named(
        &self,
        name: &str,
        among: impl Fn(Logic) -> bool,
    ) -> Result<Selection, Diagnostic> {
        let Selection(mut found) = self.those(|own, logic| among(logic) && own == name);
        if found.is_empty() {
            Selection(found) = self.those(|own, logic| among(logic) && resemble(own, name));
        }
        if found.len() > 1 && !name.is_ascii() {
            let message = format!("`{name}` fits several properties of `{}`", self.name);
            let label = |error: Diagnostic, &at: &usize| error.label(self.properties[at].span, "");
            let error = found.iter().fold(Diagnostic::error(codes::DUPLICATE, message), label);
            return Err(error.help("give them different names, and save the files as UTF-8"));
        }
        Ok(Selection(found))
    }

    /// The properties with these names, or all if there are no names. That is never none.
    pub fn select(&self, names: &[String]) -> Result<Selection, Diagnostic> {
        if self.properties.is_empty() {
            let message = format!("`{}` has no properties", self.name);
            let help = "write one such as `inv \"name\" condition;`";
            return Err(Diagnostic::error(UNKNOWN_PROPERTY, message).help(help));
        }
        let mut positions = self.positions(|_| names.is_empty());
        for name in names {
            let Selection(found) = self.named(name, |_| true)?;
            if found.is_empty() {
                let message = format!("`{}` has no property `{name}`", self.name);
                let error = Diagnostic::error(UNKNOWN_PROPERTY, message);
                return Err(error.suggesting(name, self.names(), "without names, all are checked"));
            }
            positions.extend(found);
        }
        positions.sort_unstable();
        positions.dedup();
        Ok(Selection(positions))
    }

    fn positions(&self, wanted: impl Fn(&Statement) -> bool) -> Vec<usize> {
        (0..self.properties.len()).filter(|&at| wanted(&self.properties[at])).collect()
    }
}
