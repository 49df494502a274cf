//! A minimal equivalent as a process, or else as one atom, in text that loads.

use std::collections::BTreeMap;

use itertools::Itertools;
use refine_lang::model::{Class, Module, Sort, Time, VarId};
use refine_lang::pair::SilentRounds;
use refine_lang::print::{Observable, observables};

use super::automaton::{Interface, Letter, START};
use super::port::Port;

struct Printer<'a> {
    interface: &'a Interface,
    inputs: Vec<&'a Port<'a>>,
    outputs: Vec<&'a Port<'a>>,
    /// A name for the state that no observable has.
    state: String,
}

/// The states are numbered from 0, without the one before round 0.
pub fn text(module: &Module, interface: &Interface, silence: SilentRounds, name: &str) -> String {
    let all = observables(module);
    let wires: BTreeMap<VarId, usize> = interface.scalars.iter().copied().zip(0..).collect();
    let port = |observable| {
        let Observable { scalars, .. }: &Observable = observable;
        let wires: Vec<usize> =
            scalars.iter().map(|var| wires.get(var).copied()).collect::<Option<_>>()?;
        let (is_output, has_new) = (
            module[scalars[0]].class == Class::Interface,
            interface.automaton.wires[wires[0]].has_new,
        );
        Some(Port { observable, wires, is_output, has_new })
    };
    let ports = Vec::from_iter(all.iter().filter_map(port));
    let (outputs, inputs): (Vec<&Port>, _) = ports.iter().partition(|it| it.is_output);
    let is_free = |name: &String| {
        module.decls.iter().all(|it| !it.name.contains(name) && !it.ty.to_string().contains(name))
    };
    let state =
        (0..).map(|it| format!("state{}", "_".repeat(it))).find(is_free).unwrap_or_default();
    let printer = Printer { interface, inputs, outputs, state };
    let (count, relation) =
        (printer.states(), if silence == SilentRounds::Vanish { "stutter" } else { "trace" });
    let heading = format!(
        "-- The finite runs of {} under `{relation}`, in {count} state{}.\n",
        module.name,
        if count == 1 { "" } else { "s" }
    );
    let has_timers = all.iter().any(|it| it.ty.is_timer());
    let is_in_turn = |port: &&Port| {
        !port.has_new || module.network.inputs.iter().any(|it| it[0] == port.observable.scalars[0])
    };
    let is_process = module.network.has_processes()
        && relation == "stutter"
        && !has_timers
        && printer.inputs.iter().all(is_in_turn);
    heading
        + &match printer.edges(START).exactly_one() {
            Ok((first, _)) if is_process && !first.breaks_down => {
                printer.process(name, &all, first)
            }
            _ => printer.atom(name, &all),
        }
}

impl Printer<'_> {
    fn edges(&self, state: u32) -> impl Iterator<Item = (&Letter, u32)> {
        let automaton = &self.interface.automaton;
        automaton.edges[state as usize]
            .iter()
            .map(|&(letter, to)| (&automaton.letters[letter as usize], to))
    }

    fn states(&self) -> u32 {
        self.interface.automaton.edges.len() as u32 - 1
    }

    /// Each edge after round 0, with its source and its target.
    fn steps(&self) -> impl Iterator<Item = (u32, &Letter, u32)> {
        (1..=self.states())
            .flat_map(|from| self.edges(from).map(move |(letter, to)| (from, letter, to)))
    }

    fn effects(&self, from: u32, letter: &Letter, to: u32, is_primed: bool) -> Vec<String> {
        let is_shown = |port: &&&Port| port.moves(letter) || from == START && !port.is_event();
        let mut effects = Vec::from_iter(
            self.outputs.iter().filter(is_shown).map(|it| it.effect(letter, is_primed)),
        );
        let prime = if is_primed { "'" } else { "" };
        effects.extend((from != to).then(|| format!("{}{prime} := {}", self.state, to - 1)));
        effects
    }

    /// A guard for each of the `rows` of tests, without the inputs that make no difference. `all` has
    /// every row that can occur.
    fn guards(
        &self,
        mut rows: Vec<Vec<Option<String>>>,
        all: &[Vec<Option<String>>],
    ) -> Vec<String> {
        for column in 0..rows.first().map_or(0, Vec::len) {
            let values = all.iter().map(|row| &row[column]).unique().count();
            let without = |row: &Vec<Option<String>>| {
                let mut rest = row.clone();
                rest[column] = None;
                rest
            };
            let counts = rows.iter().map(without).counts();
            let merged =
                |row: Vec<_>| if counts[&without(&row)] == values { without(&row) } else { row };
            rows = rows.into_iter().map(merged).unique().collect();
        }
        rows.iter().map(|row| row.iter().flatten().map(|it| format!(" & {it}")).collect()).collect()
    }

    fn tests(&self, letter: &Letter, times: &[Time]) -> Vec<Option<String>> {
        let has = |port: &Port, time: Time| {
            if time == Time::Old { !port.is_event() } else { port.has_new }
        };
        let each =
            self.inputs.iter().cartesian_product(times).filter(|(port, time)| has(port, **time));
        each.map(|(port, time)| Some(port.test(letter, *time))).collect()
    }

    fn process(&self, name: &str, all: &[Observable], first: &Letter) -> String {
        let mut text = format!("process {name}\n");
        for declared in all.chunk_by(Observable::is_declared_with) {
            let port = |it: &Observable| {
                self.outputs.iter().find(|port| port.observable.scalars == it.scalars)
            };
            let values = declared
                .iter()
                .map(|it| port(it).filter(|it| !it.is_event())?.literal(first, Time::New));
            let initial = values
                .collect::<Option<Vec<_>>>()
                .map(|it| format!(" = {}", declared[0].initial(it)));
            text += &format!("  {}{}\n", declared[0].declaration, initial.unwrap_or_default());
        }
        text += &format!("  private {} : int(0..{}) = 0\n\n", self.state, self.states() - 1);
        let conditions =
            Vec::from_iter(self.steps().map(|it| self.tests(it.1, &[Time::Old])).unique());
        // By the input with its value, if any, and the state: the blocks under each condition.
        let mut reactions = BTreeMap::<_, BTreeMap<_, Vec<String>>>::new();
        for (from, letter, to) in self.steps() {
            let input = self.inputs.iter().find(|it| it.moves(letter));
            let input = input.map(|it| (it.observable.name(false), it.literal(letter, Time::New)));
            let effects = if letter.breaks_down {
                "assert false".to_owned()
            } else {
                self.effects(from, letter, to, false).join("; ")
            };
            let block =
                if effects.is_empty() { "{ }".to_owned() } else { format!("{{ {effects} }}") };
            if input.is_some() || !effects.is_empty() {
                reactions
                    .entry((input, from))
                    .or_default()
                    .entry(self.tests(letter, &[Time::Old]))
                    .or_default()
                    .push(block);
            }
        }
        let (mut actions, value) = (0, format!("{}_value", self.state));
        for ((input, from), options) in reactions {
            let rows = options
                .into_iter()
                .map(|(tests, blocks)| (blocks.into_iter().unique().collect_vec(), tests));
            for (blocks, rows) in
                rows.into_group_map().into_iter().sorted().filter(|it| it.0 != ["{ }"])
            {
                let body = if let [only] = &blocks[..] {
                    only.clone()
                } else {
                    format!("{{ either {} }}", blocks.join(" or "))
                };
                for guard in self.guards(rows, &conditions) {
                    let head = match &input {
                        Some((event, Some(carried))) => {
                            format!("on {event}({value}) when {value} = {carried} &")
                        }
                        Some((event, None)) => format!("on {event} when"),
                        None => format!("action step{} when", actions + 1),
                    };
                    actions += usize::from(input.is_none());
                    text += &format!("  {head} {} = {}{guard} {body}\n", self.state, from - 1);
                }
            }
        }
        text + "endprocess\n"
    }

    fn atom(&self, name: &str, all: &[Observable]) -> String {
        let (state, mut text) = (&self.state, format!("module {name}\n"));
        text.extend(
            all.chunk_by(Observable::is_declared_with)
                .map(|it| format!("  {}\n", it[0].declaration)),
        );
        let sort = Sort::Int { low: 0, high: i64::from(self.states()) - 1 };
        let names = |ports: &[&Port], is_listed: fn(&Port) -> bool| {
            Vec::from_iter(
                ports.iter().filter(|it| is_listed(it)).map(|it| it.observable.name(false)),
            )
        };
        let controls = [vec![state.clone()], names(&self.outputs, |_| true)].concat();
        let reads = [controls.clone(), names(&self.inputs, |it| !it.is_event())].concat();
        text += &format!("  private {state} : {sort}\n\n  atom");
        for (keyword, list) in [
            ("controls", controls),
            ("reads", reads),
            ("awaits", names(&self.inputs, |it| it.has_new)),
        ] {
            text.extend((!list.is_empty()).then(|| format!("\n    {keyword} {}", list.join(", "))));
        }
        let first = Vec::from_iter(self.edges(START).map(|(letter, to)| (START, letter, to)));
        let sections = [
            ("init", first, &[Time::New][..]),
            ("update", self.steps().collect(), &[Time::Old, Time::New]),
        ];
        for (keyword, steps, times) in sections {
            text += &format!("\n    {keyword}");
            let conditions =
                Vec::from_iter(steps.iter().map(|it| self.tests(it.1, times)).unique());
            let command = |&(from, letter, to): &(u32, &Letter, u32)| {
                let effects = match letter.breaks_down {
                    true => format!("{state}' := head((empty : list 1 of {sort}))"),
                    false => self.effects(from, letter, to, true).join("; "),
                };
                ((from, effects), self.tests(letter, times))
            };
            for ((from, effects), rows) in
                steps.iter().map(command).unique().into_group_map().into_iter().sorted()
            {
                let source = if from == START {
                    "true".to_owned()
                } else {
                    format!("{state} = {}", from - 1)
                };
                text.extend(self.guards(rows, &conditions).iter().map(|it| {
                    format!("\n      [] {source}{it} -> {effects}").trim_end().to_owned()
                }));
            }
        }
        text + "\n  endatom\nendmodule\n"
    }
}
