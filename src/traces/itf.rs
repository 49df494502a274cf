//! The Informal Trace Format of Apalache and Quint.

use std::io::{self, Write};

use refine_lang::model::{CollectionKind, Concrete, Module, Sort, Value};
use serde_json::{Map, Value as Json, json};

use super::values::plain;
use crate::interpret::value_in;

pub(super) fn write(
    module: &Module,
    states: impl Iterator<Item = impl AsRef<[Value]>>,
    loop_start: Option<usize>,
    mut out: impl Write,
) -> io::Result<()> {
    let description = format!("A run of {}, written by refine", module.name);
    let meta = json!({"format": "ITF", "description": description});
    let vars: Json = module.written_decls().map(|decl| decl.name.as_str()).collect();
    writeln!(out, "{{\"#meta\":{meta},\n\"vars\":{vars},")?;
    if let Some(round) = loop_start {
        writeln!(out, "\"loop\":{round},")?;
    }
    write!(out, "\"states\":[")?;
    for (round, state) in states.enumerate() {
        writeln!(out, "{}", if round == 0 { "" } else { "," })?;
        serde_json::to_writer(&mut out, &record(module, round, state.as_ref()))?;
    }
    writeln!(out, "\n]}}")
}

fn record(module: &Module, round: usize, state: &[Value]) -> Map<String, Json> {
    let members = (module.written_decls())
        .map(|it| (it.name.clone(), expression(&value_in(&it.ty, &it.vars, state))));
    std::iter::once(("#meta".to_owned(), json!({"index": round}))).chain(members).collect()
}

/// An array is a map, since its index starts at 0 or is a name, and that of a sequence at 1. A bag
/// maps its elements to their counts, as in TLA+. Every state must have every variable, so an event
/// with a value is an option, as in Quint.
fn expression(value: &Concrete) -> Json {
    let tagged = |tag: &str, value: Option<Json>| json!({"tag": tag, "value": value.unwrap_or_else(|| json!({"#tup": []}))});
    match value {
        Concrete::Plain(sort, value) => scalar(sort, *value),
        Concrete::Array(index, items) => {
            let pairs = (0..).zip(items).map(|(at, it)| json!([scalar(index, at), expression(it)]));
            json!({"#map": pairs.collect::<Json>()})
        }
        Concrete::Variant(name, fields) => {
            let record = fields.iter().map(|(field, it)| (field.as_str(), expression(it)));
            tagged(name, (!fields.is_empty()).then(|| record.collect()))
        }
        Concrete::Collection(CollectionKind::List, items) => items.iter().map(expression).collect(),
        Concrete::Collection(CollectionKind::Set, items) => {
            json!({"#set": items.iter().map(expression).collect::<Json>()})
        }
        Concrete::Collection(CollectionKind::Bag, items) => {
            let counted =
                |it: &[Concrete]| json!([expression(&it[0]), {"#bigint": it.len().to_string()}]);
            json!({"#map": items.chunk_by(|a, b| a == b).map(counted).collect::<Json>()})
        }
        Concrete::Event(Some(carried)) => tagged("Some", Some(expression(carried))),
        Concrete::Event(None) => tagged("None", None),
    }
}

fn scalar(sort: &Sort, value: Value) -> Json {
    match plain(sort, value) {
        Json::Number(number) => json!({"#bigint": number.to_string()}),
        other => other,
    }
}
