//! Value change dumps (IEEE 1364), for waveform viewers. One unit of time is one round.

use std::io::{self, Write};

use refine_lang::model::{Module, Sort, Type, Value, VarId};

use super::fact::number;
use crate::interpret::value_in;

/// A variable or an innermost element of an array, or what such an event carries.
struct Wire<'a> {
    /// The steps of a private variable's path, without the last.
    scopes: Vec<&'a str>,
    name: String,
    ty: &'a Type,
    vars: &'a [VarId],
    /// It has a value only while this occurs.
    event: Option<VarId>,
}

impl Wire<'_> {
    /// Its type in the dump, and its width.
    fn kind(&self) -> (&'static str, usize) {
        match self.ty {
            Type::Plain(Sort::Int { low: low @ ..0, high }) => {
                let is_short = [low, high].iter().all(|it| i32::try_from(**it).is_ok());
                ("integer", if is_short { 32 } else { 64 })
            }
            Type::Plain(Sort::Int { high, .. }) => {
                ("wire", (i64::BITS - high.leading_zeros()).max(1) as usize)
            }
            Type::Plain(sort) if !matches!(sort, Sort::Enum(_)) => ("wire", sort.bits().max(1)),
            _ => ("string", 1),
        }
    }

    /// What stands before its code in a change.
    fn value(&self, state: &[Value]) -> String {
        let is_absent = self.event.is_some_and(|event| state[event.index()] == 0);
        match (self.ty, self.kind()) {
            (_, ("string", _)) if is_absent => "s- ".to_owned(),
            (Type::Plain(Sort::Bool), _) if is_absent => "x".to_owned(),
            _ if is_absent => "bx ".to_owned(),
            (Type::Plain(Sort::Bool | Sort::Event | Sort::Timer(_)), _) => {
                number(self.vars, state).to_string()
            }
            (Type::Plain(sort), ("wire" | "integer", width)) => {
                let twos_complement = sort.number(number(self.vars, state)) & ((1 << width) - 1);
                format!("b{twos_complement:b} ")
            }
            _ => format!(
                "s{} ",
                word(&value_in(self.ty, self.vars, state).to_string().replace(' ', ""))
            ),
        }
    }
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
    let (mut before, mut rounds) = (Vec::new(), 0);
    for state in states {
        let state = state.as_ref();
        writeln!(out, "#{rounds}{}", if rounds == 0 { "\n$dumpvars" } else { "" })?;
        let differs = |var: &VarId| before.get(var.index()) != Some(&state[var.index()]);
        for (at, wire) in wires.iter().enumerate() {
            if wire.vars.iter().chain(&wire.event).any(differs) {
                writeln!(out, "{}{}", wire.value(state), code(at))?;
            }
        }
        state.clone_into(&mut before);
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
    for decl in module.written_decls() {
        let mut scopes: Vec<&str> = decl.name.split('/').collect();
        let name = scopes.pop().unwrap_or_default();
        // The first step of a path is the module, which is the outermost scope anyway.
        if scopes.first() == Some(&module.name.as_str()) {
            scopes.remove(0);
        }
        for (vars, name) in decl.units().zip(element_names(&decl.ty, name.to_owned())) {
            let wire =
                |name, ty, vars, event| Wire { scopes: scopes.clone(), name, ty, vars, event };
            match decl.ty.unit() {
                Type::Event(carried) => {
                    let value =
                        wire(format!("{name}(value)"), &**carried, &vars[1..], Some(vars[0]));
                    wires.extend([wire(name, &Type::Plain(Sort::Event), &vars[..1], None), value]);
                }
                unit => wires.push(wire(name, unit, vars, None)),
            }
        }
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
        let (kind, width) = wire.kind();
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
