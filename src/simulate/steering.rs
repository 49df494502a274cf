//! From the values that a user wishes for to the scratch by which a lowered module chooses them.

use refine_lang::model::{
    Action, Command, Decl, DeclId, Expr, Module, PickKind, Purpose, Role, Type, Value, VarId,
    for_each_var,
};
use rustc_hash::FxHashMap;

use crate::interpret::{eval, scalar_values};

/// The values of the picks that give an action's first parameters these cells, if they are in
/// their domains.
pub fn picks_for(
    module: &Module,
    old: &[Value],
    action: &Action,
    arguments: &[Vec<Value>],
) -> Option<Vec<(VarId, Value)>> {
    let (mut new, mut picked) = (vec![0; module.vars.len()], Vec::new());
    for (((_, parameter), pick), cells) in
        action.parameters.iter().zip(&action.body.picks).zip(arguments)
    {
        let own = match &pick.kind {
            PickKind::Among(options) => {
                let at = (0..options.len()).find(|&at| {
                    new[pick.vars[0].index()] = at as Value;
                    let values = parameter.cells.iter().map(|cell| eval(cell, old, &new));
                    eval(&options[at], old, &new) != 0 && values.eq(cells.iter().copied())
                })?;
                vec![(pick.vars[0], at as Value)]
            }
            _ => scalar_values(&parameter.ty, &pick.vars, cells),
        };
        own.iter().for_each(|&(var, value)| new[var.index()] = value);
        picked.extend(own);
    }
    Some(picked)
}

/// The scratch that takes any value and that some expressions depend on, in its order.
fn scratch_in<'a, 'e>(
    module: &'a Module,
    exprs: impl IntoIterator<Item = &'e Expr>,
) -> impl DoubleEndedIterator<Item = &'a Decl> {
    let mut decls = std::collections::BTreeSet::<DeclId>::new();
    for_each_var(exprs, &mut |var, _| {
        decls.extend(Some(module[var].decl).filter(|&it| module[it].role == Role::Nondet));
    });
    decls.into_iter().map(|decl| &module[decl])
}

/// A value that is chosen through scratch follows the last scratch of its type that it depends on.
/// So that gets the wish too.
pub(super) fn steering(
    module: &Module,
    wished: &FxHashMap<VarId, Value>,
) -> FxHashMap<VarId, Value> {
    let mut steering = FxHashMap::default();
    if module.is_plain() || wished.is_empty() {
        return steering;
    }
    let commands = module.atoms.iter().flat_map(|atom| atom.init.iter().chain(&atom.update));
    for command in commands {
        let mut values: FxHashMap<VarId, Vec<&Expr>> = FxHashMap::default();
        for assign in command.assigns.iter().filter(|it| wished.contains_key(&it.targets[0])) {
            values.entry(module.unit_of(assign.targets[0])[0]).or_default().extend(assign.expr());
        }
        for (first, exprs) in values {
            let (ty, unit) = (module[module[first].decl].ty.unit(), module.unit_of(first));
            let fitting = scratch_in(module, exprs).rev().find_map(|raw| match ty {
                _ if raw.ty == *ty => Some(raw.vars.iter().zip(unit)),
                Type::Event(carried) if raw.ty == **carried => {
                    Some(raw.vars.iter().zip(&unit[1..]))
                }
                _ => None,
            });
            let pairs = fitting.into_iter().flatten();
            steering.extend(pairs.filter_map(|(&raw, var)| Some((raw, *wished.get(var)?))));
        }
    }
    steering
}

/// The actions and inputs that have too many values to list, as a user would type them.
pub fn unlisted_steps(module: &Module) -> Vec<String> {
    let network = &module.network;
    let turns = module.atoms.iter().filter(|atom| atom.purpose == Purpose::Turn);
    let is_steered = |command: &Command, vars: &[VarId]| {
        let own = command.assigns.iter().filter(|it| vars.contains(&it.targets[0]));
        scratch_in(module, own.filter_map(|it| it.expr())).next().is_some()
    };
    let commands = turns.flat_map(|atom| &atom.update);
    let is_unlisted = |vars: &[VarId]| commands.clone().any(|command| is_steered(command, vars));
    let mut steps = Vec::new();
    for process in &network.processes {
        for Action { name, parameters, body, .. } in &process.actions {
            if body.picks[..parameters.len()].iter().any(|pick| is_unlisted(&pick.vars)) {
                let names: Vec<String> = parameters.iter().map(|it| it.0.to_uppercase()).collect();
                steps.push(format!("{} {name}({})", process.name, names.join(", ")));
            }
        }
    }
    let inputs = network.inputs.iter().filter(|event| is_unlisted(event));
    steps.extend(inputs.map(|event| format!("{}!(VALUE)", module[event[0]].name)));
    steps
}
