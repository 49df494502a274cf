//! An expression that is shown beside each round of a run.

use refine_lang::model::{Concrete, Datum, Expr, Value};

use crate::interpret::Evaluator;

#[derive(Clone, Debug)]
pub struct Column {
    /// As the user wrote it.
    pub text: String,
    /// Both speak of one state.
    pub value: Datum,
    pub is_undefined: Expr,
}

impl Column {
    /// None where it would break down, as the `head` of an empty list does.
    pub fn value_in(&self, state: &[Value]) -> Option<Concrete> {
        let mut evaluator = Evaluator::new(state, state);
        (evaluator.value(&self.is_undefined) == 0).then(|| {
            let cells = self.value.cells.iter().map(|cell| evaluator.value(cell));
            self.value.ty.decode(&cells.collect::<Vec<Value>>())
        })
    }

    pub fn text_in(&self, state: &[Value]) -> String {
        self.value_in(state).map_or("-".to_owned(), |value| value.to_string())
    }
}
