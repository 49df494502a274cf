//! A module is equivalent to the table of its rounds, as the reference lists them.
//!
//! The two sides of a random pair have most expressions in common, so an engine that misread one
//! would misread it twice and might still give the right verdict. A table has only constants.

use crate::check;
use crate::refinement::{Options, Relation, Verdict};
use crate::schedule::Monitor;
use refine_lang::model::{AtomKind, BinaryOp, Class, Module, Sort, Time, Type, Value};

use crate::differential::generator::syntax::{
    Assign, Atom, Command, Component, Expr, Init, Place, Variable,
};
use crate::differential::generator::{any_pair, print};
use crate::differential::harness::{Tally, ensure, for_all_pairs, load};
use crate::differential::reference::graph::{StateGraph, StateId};
use crate::differential::reference::round::State;

const MAX_COMMANDS: usize = 300;

/// Each variable of the class with its value in `state`, arrays element by element.
fn values(module: &Module, class: Class, state: &State) -> Vec<(Place, Value)> {
    let mut values = Vec::new();
    for decl in module.decls.iter().filter(|decl| module[decl.vars[0]].class == class) {
        let variable = Variable { name: decl.name.clone(), ty: decl.ty.clone() };
        let places: Vec<Place> = match &decl.ty {
            Type::Array { index, .. } => (0..=index.max()).map(|at| variable.part(at)).collect(),
            _ => vec![variable.whole()],
        };
        let scalars = decl.vars.chunks(decl.vars.len() / places.len());
        let numbers =
            scalars.map(|bits| bits.iter().rev().fold(0, |n, bit| n * 2 + state[bit.index()]));
        values.extend(places.into_iter().zip(numbers));
    }
    values
}

/// The command that takes the table to the state `new`, if the inputs are those of that state.
fn row(graph: &StateGraph, node: &Variable, new: StateId) -> Command {
    let state = &graph.states()[new];
    let mut command = Command::always(vec![node.becomes(node.literal(graph.memory(new) as Value))]);
    for (place, value) in values(&graph.module, Class::External, state) {
        let input = Expr::Get(place, Time::New);
        let literal = Expr::Literal(input.sort(), value);
        command.require(input.join(BinaryOp::Eq, literal));
    }
    for (place, value) in values(&graph.module, Class::Interface, state) {
        if !place.is_event() || value == 1 {
            command.assigns.push(Assign { value: Some(Expr::Literal(place.sort(), value)), place });
        }
    }
    command
}

/// One atom with a command for every round of the graph, and a private variable for its memory.
fn table(graph: &StateGraph) -> Option<Component> {
    let node = Variable::new("node", Sort::Range { max: graph.state_count() as Value - 1 });
    let mut update = Vec::new();
    for memory in 0..graph.state_count() {
        let old = (0..graph.states().len()).find(|&state| graph.memory(state) == memory);
        for &new in graph.successors(old) {
            let mut command = row(graph, &node, new);
            command.require(node.with(BinaryOp::Eq, memory as Value));
            update.push(command);
        }
        if update.len() > MAX_COMMANDS {
            return None;
        }
    }
    let init = Init::Own(graph.initial.iter().map(|&new| row(graph, &node, new)).collect());
    let outputs = values(&graph.module, Class::Interface, &graph.states()[0]);
    let controls: Vec<Place> =
        outputs.into_iter().map(|(place, _)| place).chain([node.whole()]).collect();
    let listed = controls.iter().map(|place| (place.clone(), Time::Old)).collect();
    let atom = Atom { kind: AtomKind::Plain, controls, listed, init, update };
    Some(Component { private: vec![node], ..Component::of(vec![atom]) })
}

#[test]
fn a_module_and_its_table_refine_each_other() {
    let options = Options { relation: Some(Relation::Trace), ..Options::default() };
    let mut tally = Tally::default();
    for_all_pairs(any_pair, |subject| {
        let Some(table) = table(&subject.reference.imp) else { return Ok(()) };
        let text = print::module("Table", &table);
        let table = load(&text, "Table")?;
        for (imp, spec) in [(&subject.imp, &table), (&table, &subject.imp)] {
            let verdict =
                check(imp, spec, &options, &Monitor::default()).map(|it| it.outcome.verdict);
            let holds = matches!(verdict, Ok(Verdict::Holds));
            ensure!(holds, "{} against {}: {verdict:?}\n{text}", imp.name, spec.name);
        }
        tally.add(["tabulated"]);
        Ok(())
    });
    tally.expect("tabulated", 40);
}
