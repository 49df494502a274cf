//! Value change dumps (IEEE 1364), for waveform viewers. One unit of time is one round.

use std::io::{self, Write};

use refine_lang::model::{Module, Sort, Type, Value, VarId};

use super::values::number;

/// A plain variable or an innermost element of an array.
struct Wire<'a> {
    /// The steps of a private variable's path, without the last.
    scopes: Vec<&'a str>,
    name: String,
    sort: &'a Sort,
    vars: &'a [VarId],
}

pub(super) fn write(
    module: &Module,
    states: impl Iterator<Item = impl AsRef<[Value]>>,
    loop_start: Option<usize>,
    mut out: impl Write,
) -> io::Result<()> {
    let wires = wires(module);
    writeln!(out, "$version refine $end")?;
    if let Some(round) = loop_start {
        writeln!(out, "$comment After the last round the run repeats from round {round}. $end")?;
    }
    writeln!(out, "$timescale 1 ns $end")?;
    declare(&word(&module.name), &wires, &mut out)?;
    let (mut shown, mut rounds) = (vec![None; wires.len()], 0);
    for state in states {
        writeln!(out, "#{rounds}{}", if rounds == 0 { "\n$dumpvars" } else { "" })?;
        for (at, wire) in wires.iter().enumerate() {
            let value = number(wire.vars, |var| Some(state.as_ref()[var.index()]));
            if std::mem::replace(&mut shown[at], value) == value {
                continue;
            }
            let (value, code) = (value.unwrap_or_default(), code(at));
            match wire.sort {
                Sort::Bool | Sort::Event | Sort::Timer(_) => writeln!(out, "{value}{code}"),
                Sort::Enum(names) => writeln!(out, "s{} {code}", word(&names[value as usize])),
                _ => writeln!(out, "b{value:b} {code}"),
            }?;
        }
        if rounds == 0 {
            writeln!(out, "$end")?;
        }
        rounds += 1;
    }
    // Viewers end at the last time, so without this the last round would have no width.
    writeln!(out, "#{rounds}")
}

/// Sorted by scope.
fn wires(module: &Module) -> Vec<Wire<'_>> {
    let mut wires = Vec::new();
    for decl in &module.decls {
        let mut scopes: Vec<&str> = decl.name.split('/').collect();
        let name = scopes.pop().unwrap_or_default();
        // The first step of a path is the module, which is the outermost scope anyway.
        if scopes.first() == Some(&module.name.as_str()) {
            scopes.remove(0);
        }
        let names = element_names(&decl.ty, name.to_owned());
        let elements = decl.vars.chunks(decl.vars.len() / names.len()).zip(names);
        let Some(sort) = decl.ty.leaf() else { continue };
        wires.extend(elements.map(|(vars, name)| Wire {
            scopes: scopes.clone(),
            name,
            sort,
            vars,
        }));
    }
    wires.sort_by(|a, b| a.scopes.cmp(&b.scopes));
    wires
}

/// With parentheses, since brackets would select bits.
fn element_names(ty: &Type, name: String) -> Vec<String> {
    let Type::Array { index, element } = ty else { return vec![name] };
    let of = |at: Value| element_names(element, format!("{name}({})", index.show(at)));
    (0..=index.max()).flat_map(of).collect()
}

fn declare(top: &str, wires: &[Wire], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "$scope module {top} $end")?;
    let mut open: &[&str] = &[];
    for (at, wire) in wires.iter().enumerate() {
        let shared = open.iter().zip(&wire.scopes).take_while(|(a, b)| a == b).count();
        write!(out, "{}", "$upscope $end\n".repeat(open.len() - shared))?;
        for scope in &wire.scopes[shared..] {
            writeln!(out, "$scope module {} $end", word(scope))?;
        }
        open = &wire.scopes;
        let (kind, width) = match wire.sort {
            Sort::Enum(_) => ("string", 1),
            sort => ("wire", sort.bits().max(1)),
        };
        writeln!(out, "$var {kind} {width} {} {} $end", code(at), word(&wire.name))?;
    }
    writeln!(out, "{}$enddefinitions $end", "$upscope $end\n".repeat(open.len() + 1))
}

/// A name as one token that is no keyword.
fn word(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_graphic() && c != '$' { c } else { '_' }).collect()
}

/// A short identifier of letters.
fn code(mut number: usize) -> String {
    let mut code = String::new();
    loop {
        code.push(char::from(b'a' + (number % 26) as u8));
        number /= 26;
        if number == 0 {
            return code;
        }
    }
}
