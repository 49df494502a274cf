//! The generator's syntax tree as the text of a model file.

use std::fmt::{self, Write};

use refine_lang::model::{AtomKind, BinaryOp, Sort, Time, Type};

use super::syntax::{Assign, Atom, Command, Component, Expr, Init, Pair, Place, System, Variable};

/// A file that defines `Impl` and `Spec`.
impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&definitions("Impl", &self.imp, Style::default()))?;
        f.write_str(&definitions("Spec", &self.spec, Style { reversed: true, suffix: "" }))
    }
}

pub fn module(name: &str, component: &Component) -> String {
    Style::default().module(name, component)
}

fn definitions(name: &str, system: &System, style: Style) -> String {
    let mut file = File { text: String::new(), prefix: name, count: 0, style };
    match system {
        System::Leaf(component) => style.module(name, component),
        System::Group { .. } => {
            let body = file.expression(system);
            format!("{}{name} := {body}\n\n", file.text)
        }
    }
}

/// The definitions that a composition has needed so far.
struct File<'a> {
    text: String,
    prefix: &'a str,
    count: usize,
    style: Style,
}

impl File<'_> {
    fn expression(&mut self, system: &System) -> String {
        match system {
            System::Leaf(component) => self.instance(component),
            System::Group { parts, hidden } => {
                let body = list(parts, " || ", |part| self.operand(part));
                let controlled: Vec<Variable> =
                    system.components().into_iter().flat_map(Component::controlled).collect();
                let hidden = hidden.iter().filter(|variable| controlled.contains(variable));
                match list(hidden, ", ", |variable| variable.name.clone()).as_str() {
                    "" => body,
                    names => format!("hide {names} in {body} endhide"),
                }
            }
        }
    }

    /// Groups are put in parentheses and given names by turns.
    fn operand(&mut self, system: &System) -> String {
        let body = self.expression(system);
        match system {
            System::Leaf(_) => body,
            System::Group { .. } if self.count.is_multiple_of(2) => format!("({body})"),
            System::Group { .. } => {
                let name = self.fresh_name();
                self.text += &format!("{name} := {body}\n\n");
                name
            }
        }
    }

    /// Every third component is written with names of its own, and renamed where it is used.
    fn instance(&mut self, component: &Component) -> String {
        let name = self.fresh_name();
        let mut shared = component.variables();
        shared.retain(|variable| !component.private.contains(variable));
        if !self.count.is_multiple_of(3) || shared.is_empty() {
            self.text += &self.style.module(&name, component);
            return name;
        }
        let local = Style { suffix: "_", ..self.style };
        self.text += &local.module(&name, component);
        let names = |style: Style| list(&shared, ", ", |variable| style.name(variable));
        format!("{name}[{} := {}]", names(local), names(self.style))
    }

    fn fresh_name(&mut self) -> String {
        self.count += 1;
        format!("{}{}", self.prefix, self.count)
    }
}

/// Ways of writing a component that do not change what it does.
#[derive(Clone, Copy, Default)]
struct Style {
    /// Lists the names of enumerations, and the atoms, backwards.
    reversed: bool,
    /// Ends every variable's name.
    suffix: &'static str,
}

impl Style {
    fn module(self, name: &str, component: &Component) -> String {
        let mut text = format!("module {name}\n");
        let controlled = component.controlled();
        for variable in component.variables() {
            let class = match controlled.contains(&variable) {
                true if component.private.contains(&variable) => "private",
                true => "interface",
                false => "external",
            };
            writeln!(text, "  {class} {} : {}", self.name(&variable), self.ty(&variable.ty))
                .unwrap();
        }
        text += &list(self.ordered(&component.atoms), "", |atom| self.atom(atom));
        text + "endmodule\n\n"
    }

    fn ordered<T>(self, items: &[T]) -> Vec<&T> {
        if self.reversed { items.iter().rev().collect() } else { items.iter().collect() }
    }

    fn name(self, variable: &Variable) -> String {
        format!("{}{}", variable.name, self.suffix)
    }

    fn ty(self, ty: &Type) -> String {
        match ty {
            Type::Plain(Sort::Enum(names)) => {
                format!("{{{}}}", list(self.ordered(names), ", ", String::clone))
            }
            Type::Array { index, element } => {
                format!("array {} of {}", self.ty(&Type::Plain(index.clone())), self.ty(element))
            }
            other => other.to_string(),
        }
    }

    fn atom(self, atom: &Atom) -> String {
        let clause = |word: &str, places: &[Place]| match places {
            [] => String::new(),
            _ => format!(" {word} {}", list(places, ", ", |place| self.place(place, ""))),
        };
        let section = |commands: &[Command]| list(commands, "", |command| self.command(command));
        let kind = match atom.kind {
            AtomKind::Plain => "",
            AtomKind::Lazy => "lazy ",
            AtomKind::Event => "event ",
        };
        let init = match &atom.init {
            Init::Absent => String::new(),
            // An `init` with no commands would read as `init update`.
            Init::Own(commands) if commands.is_empty() => String::new(),
            Init::Shared => "init ".to_owned(),
            Init::Own(commands) => format!("init\n{}    ", section(commands)),
        };
        format!(
            "  {kind}atom{}{}{}\n    {init}update\n{}  endatom\n",
            clause("controls", &atom.controls),
            clause("reads", &atom.needs(Time::Old)),
            clause("awaits", &atom.needs(Time::New)),
            section(&atom.update),
        )
    }

    fn command(self, command: &Command) -> String {
        let guard = command.guard.as_ref().map_or("default".to_owned(), |guard| self.expr(guard));
        let assigns = list(&command.assigns, ";", |assign| format!(" {}", self.assign(assign)));
        format!("      [] {guard} ->{assigns}\n")
    }

    fn assign(self, Assign { place, value }: &Assign) -> String {
        let value = value.as_ref().map_or("nondet".to_owned(), |value| self.expr(value));
        if place.is_event() {
            self.place(place, "!")
        } else if place.is_whole_array() {
            format!("forall k {}[k] := {value}", self.place(place, "'"))
        } else {
            format!("{} := {value}", self.place(place, "'"))
        }
    }

    fn place(self, place: &Place, mark: &str) -> String {
        let index = place.part.zip(place.variable.index_sort());
        let index = index.map(|(part, sort)| format!("[{}]", sort.show(part)));
        format!("{}{mark}{}", self.name(&place.variable), index.unwrap_or_default())
    }

    fn expr(self, expr: &Expr) -> String {
        let prime = |time: &Time| if *time == Time::New { "'" } else { "" };
        let operand = |expr: &Expr| match expr {
            Expr::Not(_) | Expr::Minus(_) | Expr::Binary(..) => format!("({})", self.expr(expr)),
            _ => self.expr(expr),
        };
        let ordered = |expr: &Expr| match expr.may_wrap() {
            true => format!("({} : {})", self.expr(expr), expr.sort()),
            false => operand(expr),
        };
        match expr {
            Expr::Literal(sort, value) => sort.show(*value),
            Expr::Get(place, _) if place.is_event() => self.place(place, "?"),
            Expr::Get(place, time) => self.place(place, prime(time)),
            Expr::Lookup(variable, time, index) => {
                format!("{}{}[{}]", self.name(variable), prime(time), self.expr(index))
            }
            Expr::Bit(word, bit) => format!("{}[{bit}]", operand(word)),
            Expr::Bound(_) => "k".to_owned(),
            Expr::Not(inner) => format!("~{}", operand(inner)),
            Expr::Minus(inner) => format!("-{}", operand(inner)),
            Expr::Binary(
                op @ (BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge),
                a,
                b,
            ) => {
                format!("{} {} {}", ordered(a), symbol(*op), ordered(b))
            }
            Expr::Binary(op, a, b) => format!("{} {} {}", operand(a), symbol(*op), operand(b)),
            Expr::If(a, b, c) => {
                format!("if {} then {} else {} fi", self.expr(a), self.expr(b), self.expr(c))
            }
        }
    }
}

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
        BinaryOp::Implies => "=>",
        BinaryOp::Iff => "<=>",
        BinaryOp::Eq => "=",
        BinaryOp::Ne => "!=",
        BinaryOp::Lt => "<",
        BinaryOp::Le => "<=",
        BinaryOp::Gt => ">",
        BinaryOp::Ge => ">=",
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem => unreachable!("only an `int` has these"),
    }
}

fn list<T>(
    items: impl IntoIterator<Item = T>,
    glue: &str,
    show: impl FnMut(T) -> String,
) -> String {
    items.into_iter().map(show).collect::<Vec<String>>().join(glue)
}
