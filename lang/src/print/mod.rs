//! Flat modules as text that loads again with the same meaning.

mod expr;
mod spelling;

use rustc_hash::FxHashMap;

use crate::model::{
    Assign, Atom, AtomKind, Class, Command, Expr, ExprKind, Guard, Module, Rhs, Sort, Type, VarId,
};
use expr::Writer;
use spelling::{Spelling, as_name};

/// Lists are broken once a line has this many bytes.
const WIDTH: usize = 80;

/// One `module … endmodule`, without the hierarchy. Private variables keep their paths as names.
pub fn module(module: &Module) -> String {
    let mut writer = Writer { spelling: Spelling::exact(module), text: String::new() };
    writer.put(&format!("module {}\n", as_name(&module.name)));
    writer.declarations("external", Class::External);
    writer.declarations("interface", Class::Interface);
    writer.declarations("private", Class::Private);
    for atom in module.atoms.iter().filter(|atom| !atom.controls.is_empty()) {
        writer.atom(atom);
    }
    writer.text + "endmodule\n"
}

/// An expression over the variables of a module, on one line.
pub fn expr(module: &Module, expr: &Expr) -> String {
    let mut writer = Writer { spelling: Spelling::plain(module), text: String::new() };
    writer.expr(expr);
    writer.text
}

fn are_same(left: &[Command], right: &[Command]) -> bool {
    let same = |(a, b): (&Command, &Command)| {
        a.label == b.label && a.guard == b.guard && a.assigns == b.assigns
    };
    left.len() == right.len() && left.iter().zip(right).all(same)
}

impl<'a> Writer<'a> {
    /// Writes a separator, and breaks the line if it is full.
    fn separate(&mut self, separator: &str, indent: &str) {
        self.put(separator);
        let is_full = !self.text.bytes().rev().take(WIDTH).any(|byte| byte == b'\n');
        self.put(&if is_full { format!("\n{indent}") } else { " ".to_owned() });
    }

    fn declarations(&mut self, keyword: &str, class: Class) {
        let module = self.spelling.module;
        let mut declared: Vec<(&str, Type)> = Vec::new();
        for id in module.var_ids().filter(|&id| module[id].class == class) {
            let (var, decl) = (&module[id], &module[module[id].decl]);
            if self.spelling.is_split(var.decl) {
                declared.push((&var.name, Type::Plain(var.sort.clone())));
            } else if decl.vars[0] == id {
                declared.push((&decl.name, decl.ty.clone()));
            }
        }
        for group in declared.chunk_by(|a, b| a.1 == b.1) {
            self.put(&format!("  {keyword} "));
            for (at, (name, _)) in group.iter().enumerate() {
                if at > 0 {
                    self.separate(",", "    ");
                }
                self.put(&self.spelling.declared(name));
            }
            self.put(&format!(" : {}\n", group[0].1));
        }
    }

    fn atom(&mut self, atom: &'a Atom) {
        self.put(match atom.kind {
            AtomKind::Plain => "\n  atom",
            AtomKind::Lazy => "\n  lazy atom",
            AtomKind::Event => "\n  event atom",
        });
        if let Some(name) = &atom.name {
            self.put(&format!(" {}", as_name(name)));
        }
        self.list("controls", &atom.controls);
        self.list("reads", &atom.reads);
        self.list("awaits", &atom.awaits);
        if atom.init.is_empty() {
            self.section("update", &atom.update, atom);
        } else if are_same(&atom.init, &atom.update) {
            self.section("init update", &atom.update, atom);
        } else {
            self.section("init", &atom.init, atom);
            self.section("update", &atom.update, atom);
        }
        self.put("\n  endatom\n");
    }

    fn list(&mut self, keyword: &str, vars: &[VarId]) {
        let module = self.spelling.module;
        let mut counts = FxHashMap::default();
        for &var in vars {
            *counts.entry(module[var].decl).or_insert(0) += 1;
        }
        let mut is_first = true;
        for &var in vars {
            let (id, decl) = (module[var].decl, &module[module[var].decl]);
            let is_whole = !self.spelling.is_split(id) && counts[&id] == decl.vars.len();
            if is_whole && decl.vars[0] != var {
                continue;
            }
            if std::mem::take(&mut is_first) {
                self.put(&format!("\n    {keyword} "));
            } else {
                self.separate(",", "      ");
            }
            if is_whole {
                self.put(&self.spelling.declared(&decl.name));
            } else {
                self.place(&self.spelling.scalar(var), "");
            }
        }
    }

    fn section(&mut self, keyword: &str, commands: &'a [Command], atom: &Atom) {
        self.put(&format!("\n    {keyword}"));
        for command in commands {
            self.put("\n      [] ");
            if let Some(label) = &command.label {
                self.put(&format!("{}: ", as_name(label)));
            }
            match &command.guard {
                Guard::When(guard) => self.expr(guard),
                Guard::Default => self.put("default"),
            }
            self.put(" ->");
            for (at, assign) in command.assigns.iter().enumerate() {
                self.separate(if at == 0 { "" } else { ";" }, "           ");
                self.assign(assign, atom);
            }
        }
    }

    fn assign(&mut self, assign: &'a Assign, atom: &Atom) {
        let value = match &assign.value {
            Rhs::Expr(value) => Some(value),
            Rhs::Nondet => None,
        };
        let is_word =
            value.map_or(assign.targets.len() > 1, |v| matches!(v.sort(), Sort::Word { .. }));
        if let Some(place) = self.spelling.word(&assign.targets).filter(|_| is_word) {
            self.place(&place, "'");
            return self.becomes(value, None);
        }
        for (bit, &target) in (0..).zip(&assign.targets) {
            if bit > 0 {
                self.separate(";", "           ");
            }
            let is_event = self.spelling.module[target].is_event();
            self.place(&self.spelling.scalar(target), if is_event { "" } else { "'" });
            if is_event
                && atom.reads(target)
                && value.is_some_and(|v| *v.kind() == ExprKind::Const(1))
            {
                self.put("!");
            } else {
                self.put(if is_event { "?" } else { "" });
                self.becomes(value, is_word.then_some(bit));
            }
        }
    }

    fn becomes(&mut self, value: Option<&'a Expr>, bit: Option<u32>) {
        self.put(" := ");
        match (value, bit) {
            (None, _) => self.put("nondet"),
            (Some(value), None) => self.expr(value),
            (Some(value), Some(bit)) => self.bit(value, bit),
        }
    }
}
