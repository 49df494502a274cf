//! The text of one process, or of one module with its atom.

use super::dice::Dice;
use super::plan::{ANCHOR, Kind, Plan, Sharing, Signal, Stage};
use super::types::{FEW, Usage, call};
use super::writer::{Source, Writer, braced, indented};
use crate::differential::processes::reference::value::Type;

/// A definition and its use, both from behind the name on.
#[derive(PartialEq)]
pub struct Component {
    pub definition: String,
    pub usage: String,
}

struct Builder<'a> {
    plan: &'a Plan,
    this: usize,
    writer: Writer<'a>,
    /// Whether it calls what it sees by other names, which its use renames.
    has_own_names: bool,
}

pub fn component(plan: &Plan, this: usize, may_be_fair: bool, dice: &mut Dice) -> Component {
    let (mut types, mut parameters, mut arguments) = (plan.types.clone(), Vec::new(), Vec::new());
    if dice.chance(20) {
        let ty = plan.types.part(dice);
        parameters.push("type T".to_owned());
        arguments.push(types.spell(&ty));
        types.names.push(("T".to_owned(), ty));
    }
    let (mut sources, has_own_names) = (Vec::new(), dice.chance(20));
    if let Kind::Family(index) = &plan.components[this] {
        parameters.push("me".to_owned());
        arguments.push("i".to_owned());
        sources.push(Source::new("me", &plan.types.domain(index, Usage::Each).1));
    }
    let writer = Writer {
        dice,
        types,
        recklessness: plan.recklessness,
        sources,
        outermost: 0,
        targets: Vec::new(),
        members: String::new(),
        names: 0,
    };
    let mut builder = Builder { plan, this, writer, has_own_names };
    let (body, end) = match plan.components[this] {
        Kind::Atom => (builder.atom(), "endmodule"),
        _ => (builder.process(may_be_fair), "endprocess"),
    };
    let (declarations, renaming) = builder.declarations();
    let body = indented(&(declarations + &builder.writer.members + &body));
    Component {
        definition: format!("{}\n{body}{end}\n\n", call("", &parameters)),
        usage: call("", &arguments) + &renaming,
    }
}

impl<'a> Builder<'a> {
    fn signals(&self, test: impl Fn(&Signal) -> bool) -> Vec<&'a Signal> {
        self.plan.signals.iter().filter(|it| test(it)).collect()
    }

    fn owned(&self) -> Vec<&'a Signal> {
        self.signals(|it| it.owners.contains(&self.this))
    }

    fn viewed(&self) -> Vec<&'a Signal> {
        self.signals(|it| it.viewers.contains(&self.this))
    }

    /// What it declares `external`.
    fn view(&self, signal: &Signal, mark: &str) -> Source {
        let is_renamed = self.has_own_names || signal.owners.contains(&self.this);
        let suffix = if is_renamed { "_in" } else { "" };
        Source::new(format!("{}{suffix}{mark}", signal.name), &self.plan.outer_type(signal))
    }

    /// With the renaming that goes with them.
    fn declarations(&self) -> (String, String) {
        let (mut text, mut old, mut new) = (String::new(), Vec::new(), Vec::new());
        let (types, kind) = (&self.writer.types, &self.plan.components[self.this]);
        for signal in self.viewed() {
            let Source { text: name, ty } = self.view(signal, "");
            text += &format!("external {name} : {}\n", types.spell(&ty));
            if name != signal.name {
                old.push(name);
                new.push(signal.name.clone());
            }
        }
        for signal @ Signal { name, ty, .. } in self.owned() {
            let class = match signal.sharing {
                Sharing::Private => "private",
                Sharing::Interface => "interface",
                Sharing::Shared => "shared",
            };
            let initial = signal.initial.iter().filter(|_| *kind != Kind::Atom);
            let initial: String = initial.map(|it| format!(" = {it}")).collect();
            text += &format!("{class} {name} : {}{initial}\n", types.spell(ty));
            if self.plan.outer_type(signal) != *ty {
                old.push(name.clone());
                new.push(format!("{name}[i]"));
            }
        }
        let renaming = format!("[{} := {}]", old.join(", "), new.join(", "));
        (text, if old.is_empty() { String::new() } else { renaming })
    }

    fn stages(&self) -> Vec<&'a Stage> {
        self.plan.stages.iter().filter(|it| it.component == self.this).collect()
    }

    fn process(&mut self, may_be_fair: bool) -> String {
        let own = |it: &Signal| Source::new(&it.name, &it.ty);
        let viewed = self.viewed().into_iter().map(|it| self.view(it, ""));
        let variables =
            viewed.chain(self.owned().into_iter().map(own)).filter(|it| !it.ty.is_event());
        self.writer.sources.extend(variables.collect::<Vec<_>>());
        self.writer.outermost = self.writer.sources.len();
        let (mut text, mut later) = (String::new(), String::new());
        for _ in 0..self.writer.dice.pick(&[0, 1, 1, 2, 2, 3]).max(usize::from(self.this == 0)) {
            self.writer.targets =
                self.owned().into_iter().filter(|it| it.is_for_actions).map(own).collect();
            let fairness = self.writer.dice.pick(&["", "", "", "", "", "fair ", "strong fair "]);
            text += if may_be_fair { fairness } else { "" };
            text += &self.writer.action();
        }
        for stage in self.stages() {
            let targets: Vec<Source> =
                stage.writes.iter().map(|&it| own(&self.plan.signals[it])).collect();
            for event in self.elements(self.view(&self.plan.signals[stage.awaits[0]], "")) {
                text += &self.writer.handler(&event, &targets, 40);
                // It comes after those of other events, and runs before them all the same.
                if self.writer.dice.chance(30) {
                    later += &self.writer.handler(&event, &targets, 30);
                }
            }
        }
        text + &later
    }

    /// Those of an array of events that a handler can name.
    fn elements(&mut self, event: Source) -> Vec<Source> {
        let Type::Array(index, element) = &event.ty else { return vec![event] };
        let indices = match &**index {
            _ if self.plan.components[self.this] == Kind::Family((**index).clone()) => {
                vec!["me".to_owned()]
            }
            Type::Symmetric(_) => Vec::new(),
            index => index.values().iter().take(2).map(ToString::to_string).collect(),
        };
        let sources =
            indices.iter().map(|at| Source::new(format!("{}[{at}]", event.text), element));
        sources.flat_map(|it| self.elements(it)).collect()
    }

    fn atom(&mut self) -> String {
        let awaited: Vec<&Signal> =
            self.stages()[0].awaits.iter().map(|&it| &self.plan.signals[it]).collect();
        let kind = self.writer.dice.pick(&["", "", "lazy ", "lazy ", "lazy ", "event "]);
        let controlled: Vec<Source> =
            self.owned().iter().map(|it| Source::new(&it.name, &it.ty)).collect();
        let mut reads = controlled.clone();
        if kind.is_empty() && self.writer.dice.chance(25) && reads[0].ty.count() <= FEW {
            reads.remove(0);
        }
        for signal in self.viewed() {
            let is_trigger = kind == "event " && awaited.iter().any(|it| it.name == signal.name);
            if is_trigger
                || signal.name == ANCHOR
                || !signal.ty.is_event() && self.writer.dice.chance(70)
            {
                reads.push(self.view(signal, ""));
            }
        }
        let list = |word: &str, sources: &[Source]| {
            let names: Vec<&str> =
                sources.iter().map(|it| it.text.trim_end_matches('\'')).collect();
            if names.is_empty() { String::new() } else { format!(" {word} {}", names.join(", ")) }
        };
        self.writer.sources = awaited.iter().map(|it| self.view(it, "'")).collect();
        let lists = [
            list("controls", &controlled),
            list("reads", &reads),
            list("awaits", &self.writer.sources),
        ];
        self.writer.outermost = self.writer.sources.len();
        let init = self.writer.init(&controlled);
        self.writer.sources.extend(reads.iter().filter(|it| !it.ty.is_event()).cloned());
        self.writer.outermost = self.writer.sources.len();
        let update = self.writer.update(&controlled, &reads);
        let sections = format!("init\n{}update\n{}", indented(&init), indented(&update));
        format!("{kind}atom{}\n{}endatom\n", lists.concat(), indented(&sections))
    }
}

impl Writer<'_> {
    fn action(&mut self) -> String {
        let (before, name) = (self.sources.len(), self.fresh('s'));
        let (mut parameters, mut conditions) = (Vec::new(), Vec::new());
        if let Some((heading, condition, binder)) = self.large_binder() {
            parameters.push(heading);
            conditions.push(condition);
            self.sources.push(binder);
        }
        for _ in parameters.len()..self.dice.pick(&[0, 0, 0, 1, 1, 2]) {
            let (heading, binder) = self.binder(1, Usage::Pick);
            parameters.push(heading);
            self.sources.push(binder);
        }
        let mut heading = format!("action {}", call(&name, &parameters));
        let timers = self.targets.iter().filter(|it| *it.ty.unit() == Type::Timer);
        if let Some(timer) = self.dice.any(timers).cloned().filter(|_| self.dice.chance(40)) {
            heading +=
                &format!(" after {}", self.descend(timer, &|it| *it == Type::Timer, false, 1).text);
        }
        if self.dice.chance(45) {
            conditions.push(self.condition());
        }
        if !conditions.is_empty() {
            heading += &format!(" when {}", conditions.join(" & "));
        }
        let statements = self.statements(2);
        self.sources.truncate(before);
        format!("{heading} {}\n", braced(&statements))
    }

    fn handler(&mut self, event: &Source, targets: &[Source], percent_with_when: u32) -> String {
        self.targets = targets.to_vec();
        let has_value = event.ty != Type::Event(None) && self.dice.chance(90);
        let value =
            Vec::from_iter(has_value.then(|| Source::new(self.fresh('m'), event.ty.carried())));
        let heading = call(&event.text, &Vec::from_iter(value.iter().map(|it| it.text.clone())));
        self.binding(&value, |it| {
            let when = if it.dice.chance(percent_with_when) {
                format!(" when {}", it.condition())
            } else {
                String::new()
            };
            format!("on {heading}{when} {}\n", it.block(1))
        })
    }

    fn init(&mut self, controlled: &[Source]) -> String {
        let mut commands = String::new();
        for guard in ["true", "default"].into_iter().take(self.dice.pick(&[1, 1, 1, 2])) {
            let site = self.dice.enter();
            let guard = if guard == "true" && self.dice.chance(10) {
                self.truth(1)
            } else {
                guard.to_owned()
            };
            let mut assigns = Vec::new();
            for Source { text, ty } in controlled {
                let is_data = !matches!(ty.unit(), Type::Event(_) | Type::Timer);
                if is_data && (ty.count() > FEW || self.dice.chance(90)) {
                    assigns.push(format!("{text}' := {}", self.fitted(ty, 1)));
                }
            }
            commands += &command(&guard, &assigns);
            self.dice.leave(site);
        }
        commands
    }

    fn update(&mut self, controlled: &[Source], reads: &[Source]) -> String {
        let mut commands = String::new();
        for _ in 0..=self.dice.below(3) {
            let (before, mut heading) = (self.sources.len(), String::new());
            for _ in 0..self.dice.pick(&[0, 0, 0, 1, 1, 2]) {
                let (text, binder) = self.binder(0, Usage::Each);
                heading += &format!("for {text} : ");
                self.sources.push(binder);
            }
            if self.dice.chance(30) {
                heading += &format!("{}: ", self.fresh('c'));
            }
            let mut guards =
                vec![if self.dice.chance(70) { self.condition() } else { "true".to_owned() }];
            let assigns = self.assigns(controlled, reads, &mut guards);
            commands += &command(&(heading + &guards.join(" & ")), &assigns);
            self.sources.truncate(before);
        }
        if self.dice.chance(20) {
            commands += &command("default", &self.assigns(controlled, &[], &mut Vec::new()));
        }
        commands
    }

    /// Only what is read can be assigned in part, which may add to the guards.
    fn assigns(
        &mut self,
        controlled: &[Source],
        reads: &[Source],
        guards: &mut Vec<String>,
    ) -> Vec<String> {
        let mut assigns = Vec::new();
        for target @ Source { text, ty } in controlled {
            let site = self.dice.enter();
            let (primed, is_read) =
                (Source::new(format!("{text}'"), ty), reads.iter().any(|it| it.text == *text));
            match (self.dice.below(10), ty) {
                (0..3, _) => {}
                (3, Type::Event(None)) => {
                    assigns.push(format!("{text}? := {}", self.right_side(&Type::Bool)))
                }
                (3..6, Type::Array(index, element)) if ty.is_event() && self.is_reckless() => {
                    for _ in 0..2 {
                        let event =
                            Source::new(format!("{text}[{}]", self.index(index, 2)), element);
                        assigns.push(self.issue(event));
                    }
                }
                _ if ty.is_event() => assigns.push(self.issue(target.clone())),
                _ if *ty.unit() == Type::Timer => {
                    let timer = self.descend(primed, &|it| *it == Type::Timer, false, 1).text;
                    assigns.push(format!("{timer} := {}", self.right_side(&Type::Bool)));
                }
                (3..5, Type::Array(index, element)) => {
                    let binder = Source::new(self.fresh('j'), index);
                    let value =
                        self.binding(std::slice::from_ref(&binder), |it| it.fitted(element, 1));
                    assigns.push(format!("forall {0} {text}'[{0}] := {value}", binder.text));
                }
                (5, Type::Array(index, element)) if is_read => assigns.extend((0..2).map(|_| {
                    format!("{text}'[{}] := {}", self.index(index, 2), self.right_side(element))
                })),
                _ if is_read => {
                    let (needed, assign) = self.assignment(primed);
                    guards.extend(self.guard(&needed));
                    assigns.push(assign);
                    if ty.count() > FEW && self.is_reckless() {
                        assigns.push(self.assignment(Source::new(format!("{text}'"), ty)).1);
                    }
                }
                _ => assigns.push(format!("{text}' := {}", self.right_side(ty))),
            }
            self.dice.leave(site);
        }
        assigns
    }
}

fn command(guard: &str, assigns: &[String]) -> String {
    format!("[] {guard} ->\n{}", assigns.iter().map(|it| format!("  {it};\n")).collect::<String>())
}
