//! Spec without the scratch that stands for `nondet` in a value with parts.
//!
//! That scratch has too many values to go through, and an explanation should say "any". What cannot
//! match a round here cannot in Spec either.

use refine_lang::model::{
    Expr, ExprKind, Module, Purpose, Rhs, Role, Substitution, Time, Value, VarId, for_each_var,
};

/// For one round. None if that would be Spec itself.
pub fn relaxed(spec: &Module, old: Option<&[Value]>, shown: &[Option<Value>]) -> Option<Module> {
    let is_chosen = |var: VarId| spec[spec[var].decl].role == Role::Nondet;
    // The updates of processes are explained from their statements.
    let is_looked_at =
        |purpose: Purpose| old.is_none() || !matches!(purpose, Purpose::Turn | Purpose::Handlers);
    let is_affected = |at: &usize| {
        is_looked_at(spec.atoms[*at].purpose)
            && spec.atoms[*at].awaits.iter().any(|&var| is_chosen(var))
    };
    let mut affected = (0..spec.atoms.len()).filter(is_affected).peekable();
    affected.peek()?;
    let known = |var: &VarId, time: Time| {
        if time == Time::Old { Some(old?[var.index()]) } else { shown[var.index()] }
    };
    // With these filled in, `a'[i] := nondet` leaves only one element to chance.
    let mut filled_in = Substitution::new(|leaf: &Expr| {
        let value = match leaf.kind() {
            ExprKind::Var(var, time) => known(var, *time),
            ExprKind::Word(bits, time) => {
                bits.iter().try_rfold(0, |word, bit| Some(word << 1 | known(bit, *time)?))
            }
            _ => None,
        };
        value.map_or(leaf.clone(), |value| Expr::constant(leaf.sort(), value))
    });
    let mut relaxed = spec.clone();
    for at in affected {
        let atom = &mut relaxed.atoms[at];
        atom.awaits.retain(|&var| !is_chosen(var));
        let commands = if old.is_some() { &mut atom.update } else { &mut atom.init };
        for assign in commands.iter_mut().flat_map(|command| &mut command.assigns) {
            let mut is_free = false;
            for_each_var(&assign.expr().map(|it| filled_in.of(it)), &mut |var, _| {
                is_free |= is_chosen(var)
            });
            if is_free {
                assign.value = Rhs::Nondet;
            }
        }
    }
    Some(relaxed)
}
