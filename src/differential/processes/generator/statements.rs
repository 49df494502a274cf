//! Blocks, with one statement to a line.

use super::types::{FEW, Usage, call};
use super::writer::{Access, Source, Writer, braced};
use crate::differential::processes::reference::value::Type;

impl Writer<'_> {
    /// Statements, without braces.
    pub fn statements(&mut self, depth: usize) -> String {
        let (before, mut lines) = (self.sources.len(), String::new());
        if self.dice.chance(10) {
            let ty = self.some_type(&|_| true).unwrap();
            let name = self.fresh('y');
            let value = self.argument(&ty);
            lines += &format!("let {name} = {value};\n");
            self.sources.push(Source::new(name, &ty));
        }
        for _ in 0..self.dice.pick(&[1, 1, 2, 2, 3][..3 + depth.min(2)]) {
            let site = self.dice.enter();
            let statement = self.statement(depth);
            lines += &match site.is_loosened {
                false => statement,
                true if self.dice.chance(50) => format!("may \"at will\" {}\n", braced(&statement)),
                true => format!("either {} or {}\n", braced(&statement), self.block(0)),
            };
            self.dice.leave(site);
        }
        self.sources.truncate(before);
        lines
    }

    pub fn block(&mut self, depth: usize) -> String {
        braced(&self.statements(depth))
    }

    /// Its type is evident, and it fits that.
    fn argument(&mut self, ty: &Type) -> String {
        match ty {
            Type::Int(..) => self.fitted(ty, 1),
            Type::Collection(..) => format!("({} : {})", self.fitted(ty, 1), self.types.spell(ty)),
            _ => self.evident(ty, 1),
        }
    }

    /// Blocks of which one runs, so that each may issue what the others do.
    fn alternatives(&mut self, count: usize, depth: usize) -> Vec<String> {
        let (before, mut after) = (self.targets.clone(), self.targets.clone());
        let mut blocks = Vec::new();
        for _ in 0..count {
            self.targets.clone_from(&before);
            blocks.push(self.block(depth));
            after.retain(|it| self.targets.iter().any(|left| left.text == it.text));
        }
        self.targets = after;
        blocks
    }

    /// Something that runs more than once issues nothing, unless the writer is reckless.
    fn repeated<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.targets.clone();
        if !self.is_reckless() {
            self.targets.retain(|it| !it.ty.is_event());
        }
        let result = write(self);
        self.targets = before;
        result
    }

    fn statement(&mut self, depth: usize) -> String {
        let Some(less) = depth.checked_sub(1).filter(|_| self.dice.chance(42)) else {
            return self.simple();
        };
        let count = 1 + self.dice.below(2);
        match self.dice.below(16) {
            0..4 => format!(
                "if {} {}\n",
                self.condition(),
                self.alternatives(count, less).join(" else ")
            ),
            4 => {
                let (first, second, blocks) =
                    (self.truth(1), self.truth(1), self.alternatives(2, less));
                format!("if {first} {} else if {second} {}\n", blocks[0], blocks[1])
            }
            5..7 => {
                let (heading, binder) = self.binder(1, Usage::Loop);
                format!(
                    "for {heading} {}\n",
                    self.binding(&[binder], |it| it.repeated(|it| it.block(less)))
                )
            }
            7..10 => self.choice(less),
            10 => format!("either {}\n", self.alternatives(count + 1, less).join(" or ")),
            11 => format!("{} \"rule\" {}\n", self.dice.pick(&["must", "may"]), self.block(less)),
            12..14 => {
                format!("should \"advice\" {}\n", self.alternatives(count, less).join(" else "))
            }
            _ if count == 1 => self.calls(1, less),
            _ => self.repeated(|it| it.calls(2, less)),
        }
    }

    fn choice(&mut self, depth: usize) -> String {
        let (heading, condition, binder) = self.large_binder().unwrap_or_else(|| {
            let (heading, binder) = self.binder(1, Usage::Pick);
            let condition = self.binding(std::slice::from_ref(&binder), Self::condition);
            (heading, if self.dice.chance(65) { condition } else { String::new() }, binder)
        });
        let condition =
            if condition.is_empty() { condition } else { format!(" where {condition}") };
        let then = self.binding(&[binder], |it| it.block(depth));
        let otherwise =
            if self.dice.chance(40) { format!(" else {}", self.block(0)) } else { String::new() };
        format!("choose {heading}{condition} {then}{otherwise}\n")
    }

    fn calls(&mut self, count: usize, depth: usize) -> String {
        let name = self.fresh('p');
        let parameters: Vec<Source> = (0..self.dice.below(3))
            .map(|_| Source::new(self.fresh('a'), &self.some_type(&|_| true).unwrap()))
            .collect();
        let body = self.apart(&parameters, |it| {
            let exit = format!("if {} {}\n", it.truth(0), braced(&(it.simple() + "return;")));
            braced(&(if it.dice.chance(50) { exit } else { String::new() } + &it.statements(depth)))
        });
        let names: Vec<String> = parameters.iter().map(|it| it.text.clone()).collect();
        self.members += &format!("proc {} {body}\n", call(&name, &names));
        let mut one = || {
            let arguments: Vec<String> =
                parameters.iter().map(|it| self.argument(&it.ty)).collect();
            format!("{};\n", call(&name, &arguments))
        };
        (0..count).map(|_| one()).collect()
    }

    fn simple(&mut self) -> String {
        match self.dice.below(25) {
            0 => return format!("if {} {}\n", self.truth(1), braced("return;")),
            1..6 if self.is_reckless() => return format!("assert {};\n", self.truth(1)),
            _ => {}
        }
        let Some(target) = self.dice.any(self.targets.iter()).cloned() else {
            return "assert true;\n".to_owned();
        };
        let (guards, change) = match target.ty.unit() {
            Type::Event(_) => (Vec::new(), self.issue(target)),
            Type::Timer => {
                let timer = self.descend(target, &|it| *it == Type::Timer, false, 1).text;
                (Vec::new(), format!("{} {timer}", self.dice.pick(&["start", "start", "stop"])))
            }
            _ => self.assignment(target),
        };
        match self.guard(&guards) {
            Some(guard) => format!("if {guard} {}\n", braced(&format!("{change};"))),
            None => format!("{change};\n"),
        }
    }

    pub fn issue(&mut self, target: Source) -> String {
        if !self.is_reckless() {
            self.targets.retain(|it| it.text != target.text);
        }
        let event = self.descend(target, &|it| matches!(it, Type::Event(_)), false, 2);
        match &event.ty {
            Type::Event(Some(carried)) => format!("{}!({})", event.text, self.fitted(carried, 1)),
            _ => format!("{}!", event.text),
        }
    }

    /// With the guards of its place.
    pub fn assignment(&mut self, target: Source) -> (Vec<String>, String) {
        let Access { text, ty, guards } = self.descend(target, &|_| true, false, 2);
        (guards, format!("{text} := {}", self.right_side(&ty)))
    }

    pub fn right_side(&mut self, ty: &Type) -> String {
        let depth = self.dice.pick(&[1, 1, 1, 2, 2, 3]);
        let is_free =
            ty.count() <= 20 * FEW && self.dice.chance(if ty.count() <= 2 * FEW { 12 } else { 5 });
        if is_free { "nondet".to_owned() } else { self.fitted(ty, depth) }
    }
}
