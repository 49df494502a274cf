//! An expression that is shown beside each round of a run.

use refine_lang::Shown;
use refine_lang::model::{Concrete, Value};

use crate::interpret::Evaluator;

#[derive(Clone, Debug)]
pub struct Column(pub Shown);

impl Column {
    pub fn heading(&self) -> &str {
        &self.0.text
    }

    /// None where it would break down, as the `head` of an empty list does.
    pub fn value_in(&self, state: &[Value]) -> Option<Concrete> {
        let (Shown { value, is_undefined, .. }, mut evaluator) =
            (&self.0, Evaluator::new(state, state));
        (evaluator.value(is_undefined) == 0).then(|| {
            value.ty.decode(&Vec::from_iter(value.cells.iter().map(|cell| evaluator.value(cell))))
        })
    }

    pub fn text_in(&self, state: &[Value]) -> String {
        match self.value_in(state) {
            None | Some(Concrete::Event(None)) => "-".to_owned(),
            Some(value) => value.to_string(),
        }
    }
}
