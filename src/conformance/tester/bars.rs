//! A specification whose inputs never take the values that are barred.

use refine_lang::model::{
    Assign, Atom, BinaryOp, Command, Expr, ExprKind, Guard, Module, Purpose, Rhs, Sort, Value,
    VarId,
};

use crate::interpret::Bar;

/// An input that no atom stands for gets one, after all of Spec's own.
pub(super) fn restricted(spec: &Module, barred: &[Bar]) -> Module {
    let (mut module, controllers) = (spec.clone(), spec.controllers());
    for var in spec.var_ids().filter(|&var| barred.iter().any(|bar| bar.0[0].0 == var)) {
        let own: Vec<&Bar> = barred.iter().filter(|bar| bar.0[0].0 == var).collect();
        let Some(atom) = controllers[var.index()] else {
            let is_allowed = |value: &Value| own.iter().all(|bar| bar.0[0].1 != *value);
            module.atoms.push(giver(spec, var, (0..=spec[var].sort.max()).filter(is_allowed)));
            continue;
        };
        let atom = &mut module.atoms[atom.index()];
        for command in &mut atom.update {
            let allowed = Expr::any(own.iter().map(|bar| gives(command, bar))).negated();
            match (&mut command.guard, atom.purpose) {
                (Guard::When(guard), Purpose::Turn) => *guard = guard.and(&allowed),
                // The event of an environment stays away instead.
                _ => {
                    for assign in &mut command.assigns {
                        if let Rhs::Expr(value) = &mut assign.value {
                            *value = allowed.choose(value, &value.zero());
                        }
                    }
                }
            }
        }
    }
    module
}

fn giver(spec: &Module, var: VarId, values: impl Iterator<Item = Value>) -> Atom {
    let span = spec[spec[var].decl].span;
    let command = |value: Value| {
        let assigns = vec![Assign::new(&[var], Expr::constant(&spec[var].sort, value))];
        Command::new(Guard::When(Expr::truth(true)), assigns, span)
    };
    let commands: Vec<Command> = values.map(command).collect();
    Atom { init: commands.clone(), update: commands, ..Atom::new(vec![var], span) }
}

/// When a command gives an event the barred value. What it does not assign is 0.
fn gives(command: &Command, Bar(scalars): &Bar) -> Expr {
    Expr::all(scalars.iter().map(|&(var, value)| {
        let assigned = command.assigns.iter().find_map(|assign| {
            let (bit, whole) = (assign.targets.iter().position(|&it| it == var)?, assign.expr()?);
            Some(match whole.sort() {
                Sort::Word { .. } => {
                    Expr::new(Sort::Bool, ExprKind::Bit(whole.clone(), bit as u32))
                }
                _ => whole.clone(),
            })
        });
        assigned.map_or(Expr::truth(value == 0), |it| it.with(BinaryOp::Eq, value))
    }))
}
