//! The Informal Trace Format of Apalache and Quint.

use std::io::{self, Write};

use refine_lang::model::{Module, Sort, Value, VarId};
use serde_json::{Map, Value as Json, json};

use super::values::{number, plain, shaped};

pub(super) fn write(
    module: &Module,
    states: impl Iterator<Item = impl AsRef<[Value]>>,
    loop_start: Option<usize>,
    mut out: impl Write,
) -> io::Result<()> {
    let description = format!("A run of {}, written by refine", module.name);
    let meta = json!({"format": "ITF", "description": description});
    let vars: Json = module.decls.iter().map(|decl| decl.name.as_str()).collect();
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

/// An array is a map, since its index starts at 0 or is a name, and that of a sequence at 1.
fn record(module: &Module, round: usize, state: &[Value]) -> Map<String, Json> {
    let leaf = |sort: &Sort, vars: &[VarId]| {
        scalar(sort, number(vars, |var| Some(state[var.index()])).unwrap_or_default())
    };
    let array = |index: &Sort, items: Vec<Json>| {
        let pairs: Json = (0..).zip(items).map(|(at, it)| json!([scalar(index, at), it])).collect();
        json!({"#map": pairs})
    };
    let members =
        module.decls.iter().map(|it| (it.name.clone(), shaped(&it.ty, &it.vars, &leaf, &array)));
    std::iter::once(("#meta".to_owned(), json!({"index": round}))).chain(members).collect()
}

fn scalar(sort: &Sort, value: Value) -> Json {
    match plain(sort, value) {
        Json::Number(number) => json!({"#bigint": number.to_string()}),
        other => other,
    }
}
