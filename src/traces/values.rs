//! The value of a variable, as a number or as JSON.

use refine_lang::model::{Sort, Type, Value, VarId};
use serde_json::Value as Json;

/// The value of one scalar, or of the bits of a word.
pub(super) fn number(vars: &[VarId], value: impl Fn(VarId) -> Option<Value>) -> Option<Value> {
    vars.iter().rev().try_fold(0, |word, &bit| Some(word << 1 | value(bit)?))
}

pub(super) fn plain(sort: &Sort, value: Value) -> Json {
    match sort {
        Sort::Bool | Sort::Event | Sort::Timer(_) => (value != 0).into(),
        Sort::Enum(names) => names[value as usize].as_str().into(),
        Sort::Int { .. } => (sort.number(value) as i64).into(),
        _ => value.into(),
    }
}

/// Builds the value of a variable from those of its innermost elements.
pub(super) fn shaped(
    ty: &Type,
    vars: &[VarId],
    leaf: &impl Fn(&Sort, &[VarId]) -> Json,
    array: &impl Fn(&Sort, Vec<Json>) -> Json,
) -> Json {
    match ty {
        Type::Plain(sort) => leaf(sort, vars),
        Type::Array { index, element } => {
            let elements = vars.chunks(vars.len() / (index.max() as usize + 1));
            array(index, elements.map(|vars| shaped(element, vars, leaf, array)).collect())
        }
        _ => Json::Null,
    }
}
