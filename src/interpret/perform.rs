//! What the processes do in a round, from their own statements rather than from their lowering.

use refine_lang::model::{
    Body, Cause, Concrete, Datum, Entry, Level, Mark, MarkKind, Module, Phase, PickKind, Type,
    Value, VarId, cells_of,
};
use refine_lang::source::Span;
use rustc_hash::FxHashMap;

use super::eval::Evaluator;
use super::{Choice, Round, State};

/// The deeds of one round in their order, up to a breakdown.
#[derive(Clone, Debug, Default)]
pub struct Performance {
    /// The first scalar of the input that occurs, if one does.
    pub input: Option<VarId>,
    pub deeds: Vec<Deed>,
    pub breakdown: Option<Breakdown>,
}

/// A process takes an action, or handles an event.
#[derive(Clone, Debug)]
pub struct Deed {
    /// A position in `Network::processes`.
    pub process: usize,
    pub occasion: Occasion,
    pub passed: Vec<(Span, Passage)>,
    /// The scalars to which it gives other values than it found.
    pub changed: Vec<VarId>,
}

#[derive(Clone, Debug)]
pub enum Occasion {
    /// Its position among those of the process, and its arguments.
    Action(usize, Vec<Concrete>),
    /// Likewise, with what the event carries.
    Handler(usize, Option<Concrete>),
}

/// A `MarkKind` with its values.
#[derive(Clone, Debug)]
pub enum Passage {
    /// The first scalar of the event.
    Issue(VarId, Option<Concrete>),
    Read(Concrete),
    Test(bool),
    Block(Entry),
    Chosen(Concrete),
    Assignment(Concrete),
    Requirement(Level, std::sync::Arc<str>),
    EndOfRequirement,
}

#[derive(Clone, Debug)]
pub struct Breakdown {
    pub cause: Cause,
    pub value: Option<Concrete>,
    pub span: Span,
}

struct Performer<'a> {
    module: &'a Module,
    old: &'a [Value],
    /// The picks, what atoms and the environment have issued, and what the processes have so far.
    new: State,
    /// What each process that has done something sees.
    views: FxHashMap<usize, State>,
    /// The variables of the processes, as far as they have been assigned.
    written: Vec<(VarId, Value)>,
    performance: Performance,
}

fn value_of(datum: &Datum, evaluator: &mut Evaluator<'_>) -> (Vec<Value>, Concrete) {
    let cells: Vec<Value> = datum.cells.iter().map(|cell| evaluator.value(cell)).collect();
    let value = datum.ty.decode(&cells);
    (cells, value)
}

/// The scalars of a cell with their values.
fn spread(vars: &[VarId], value: Value) -> impl Iterator<Item = (VarId, Value)> {
    (0..)
        .zip(vars)
        .map(move |(bit, &var)| (var, if vars.len() == 1 { value } else { value >> bit & 1 }))
}

fn first_breakdown(marks: &[Mark], evaluator: &mut Evaluator<'_>) -> Option<Breakdown> {
    marks.iter().find_map(|mark| match &mark.kind {
        MarkKind::Breakdown(cause, value) if evaluator.value(&mark.when) != 0 => {
            let value = value.as_ref().map(|it| value_of(it, evaluator).1);
            Some(Breakdown { cause: cause.clone(), value, span: mark.span })
        }
        _ => None,
    })
}

/// The round from `old` in which the turn, the picks and the events of atoms and of the environment
/// are as in `given`, and the state that the processes leave unless they break down. None if the
/// action is not enabled, or a pick is not allowed.
pub fn perform(module: &Module, old: &[Value], given: &[Value]) -> Option<(Performance, State)> {
    let network = &module.network;
    let mut new = given.to_vec();
    for &(var, _) in network.processes.iter().flat_map(|process| &process.controls) {
        new[var.index()] = if module[var].is_event() { 0 } else { old[var.index()] };
    }
    let input = network.inputs.iter().map(|event| event[0]).find(|event| given[event.index()] != 0);
    let performance = Performance { input, ..Performance::default() };
    let mut performer = Performer {
        module,
        old,
        new,
        views: FxHashMap::default(),
        written: Vec::new(),
        performance,
    };
    let turn = network.turn.map_or(0, |turn| given[turn.index()]);
    if let Some((process, action)) = network.action(turn) {
        let mut evaluator = Evaluator::new(old, given);
        (evaluator.value(&action.enabled) != 0).then_some(())?;
        let arguments =
            action.parameters.iter().map(|(_, it)| value_of(it, &mut evaluator).1).collect();
        performer.run(
            process,
            &action.body,
            Occasion::Action(network.actions[turn as usize - 1].1, arguments),
        )?;
    }
    for &(process, own) in &network.handlers {
        let handler = &network.processes[process].handlers[own];
        if performer.performance.breakdown.is_none() && performer.new[handler.event[0].index()] != 0
        {
            let carried = match value_in(
                module[module[handler.event[0]].decl].ty.unit(),
                &handler.event,
                &performer.new,
            ) {
                Concrete::Event(carried) => carried.map(|it| *it),
                _ => None,
            };
            performer.run(process, &handler.body, Occasion::Handler(own, carried))?;
        }
    }
    let Performer { mut new, written, performance, .. } = performer;
    written.into_iter().for_each(|(var, value)| new[var.index()] = value);
    Some((performance, new))
}

/// The value of a variable or an element in a state.
pub fn value_in(ty: &Type, vars: &[VarId], state: &[Value]) -> Concrete {
    let number = |vars: &[VarId]| vars.iter().rfold(0, |word, bit| word << 1 | state[bit.index()]);
    ty.decode(&Vec::from_iter(cells_of(ty, vars).into_iter().map(|(_, vars)| number(vars))))
}

/// Why a round of a run breaks down, if it does.
pub fn breakdown(module: &Module, old: Option<&[Value]>, round: &Round) -> Option<Breakdown> {
    let flags = module.breakdown_flags();
    flags.iter().find(|flag| round.state[flag.index()] != 0)?;
    let (phase, mut evaluator) = (
        if old.is_some() { Phase::Update } else { Phase::Init },
        Evaluator::new(old.unwrap_or_default(), &round.state),
    );
    // The atoms come in the order of their awaits, so the first to break down is not misled by another.
    let mut broken = module.atoms.iter().zip(&round.choices).filter(|(atom, _)| {
        flags
            .iter()
            .any(|flag| round.state[flag.index()] != 0 && atom.controls.binary_search(flag).is_ok())
    });
    broken.find_map(|(atom, choice)| match *choice {
        _ if atom.purpose.is_lowered() => perform(module, old?, &round.state)?.0.breakdown,
        Choice::Command(at) => {
            first_breakdown(&atom.commands(phase)[at].breakdowns, &mut evaluator)
        }
        Choice::NoGuard | Choice::Sleep => None,
    })
}

impl Performer<'_> {
    fn run(&mut self, process: usize, body: &Body, occasion: Occasion) -> Option<()> {
        let view = self.views.entry(process).or_insert_with(|| self.old.to_vec());
        let mut evaluator = Evaluator::new(view, &self.new);
        for pick in body.picks.iter() {
            let at = self.new[pick.vars[0].index()] as usize;
            let is_allowed = match &pick.kind {
                PickKind::Among(options) => {
                    evaluator.value(&options[at]) != 0
                        || options.iter().all(|it| evaluator.value(it) == 0)
                }
                PickKind::Any(_) => true,
                PickKind::Should => at == 0 || self.module.network.level == Some(Level::Must),
            };
            (is_allowed || evaluator.value(&pick.reached) == 0).then_some(())?;
        }
        let (mut passed, mut issued) = (Vec::new(), FxHashMap::default());
        for mark in &body.marks {
            if evaluator.value(&mark.when) == 0 {
                continue;
            }
            let mut value = |datum: &Datum| value_of(datum, &mut evaluator).1;
            let passage = match &mark.kind {
                MarkKind::Breakdown(..) => {
                    self.performance.breakdown =
                        first_breakdown(std::slice::from_ref(mark), &mut evaluator);
                    break;
                }
                MarkKind::Issue(event, carried) => {
                    let (cells, value) =
                        carried.as_ref().map(|it| value_of(it, &mut evaluator)).unzip();
                    if self.new[event[0].index()] != 0 || issued.insert(event[0], 1).is_some() {
                        self.performance.breakdown =
                            Some(Breakdown { cause: Cause::IssuedTwice, value, span: mark.span });
                        break;
                    }
                    let places = carried.iter().flat_map(|it| cells_of(&it.ty, &event[1..]));
                    issued.extend(
                        places
                            .zip(cells.unwrap_or_default())
                            .flat_map(|((_, vars), cell)| spread(vars, cell)),
                    );
                    Passage::Issue(event[0], value)
                }
                MarkKind::Read(it) => Passage::Read(value(it)),
                MarkKind::Chosen(it) => Passage::Chosen(value(it)),
                MarkKind::Assignment(it) => Passage::Assignment(value(it)),
                MarkKind::Test(truth) => Passage::Test(evaluator.value(truth) != 0),
                MarkKind::Block(entry) => Passage::Block(*entry),
                MarkKind::Requirement(level, text) => Passage::Requirement(*level, text.clone()),
                MarkKind::EndOfRequirement => Passage::EndOfRequirement,
            };
            passed.push((mark.span, passage));
        }
        let writes = body.writes.iter().filter_map(|write| Some((&write.targets, write.expr()?)));
        let writes: Vec<(VarId, Value)> =
            writes.flat_map(|(vars, value)| spread(vars, evaluator.value(value))).collect();
        let changed = writes.iter().filter(|(var, value)| view[var.index()] != *value);
        let changed = changed.map(|(var, _)| *var).collect();
        writes.iter().for_each(|&(var, value)| view[var.index()] = value);
        issued.into_iter().for_each(|(var, value)| self.new[var.index()] = value);
        self.written.extend(writes);
        self.performance.deeds.push(Deed { process, occasion, passed, changed });
        Some(())
    }
}
