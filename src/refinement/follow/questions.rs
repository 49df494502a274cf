//! Following a run by asking the solver whether Spec can reach the end of each prefix.

use refine_lang::model::{
    Assign, Atom, BinaryOp, Class, Command, Expr, ExprKind, Guard, Module, Rhs, Sort, Time, Type,
    Value, VarId,
};

use super::Followed;
use crate::engine::{Answer, Engine, Strategy, find_violation};
use crate::error::Abort;
use crate::interpret::{State, complete_rounds};
use crate::refinement::Pair;
use crate::schedule::Monitor;
use crate::system::{Claim, Safety};

pub fn follow(
    pair: &Pair,
    run: &[State],
    stutters: bool,
    monitor: &Monitor,
) -> Result<Followed, Abort> {
    let mut shown: Vec<(usize, State)> =
        run.iter().map(|it| pair.observed_in(it)).enumerate().collect();
    if stutters {
        shown.dedup_by(|(_, new), (_, old)| pair.is_silent(old, new));
    }
    let (module, matched) = with_counter(pair.spec, shown.iter().map(|(_, state)| state), stutters);
    let state_after = |rounds: usize| {
        let claims =
            vec![Claim::invariant(is(&module, matched, Time::New, rounds as Value).negated())];
        let (safety, strategy) = (
            Safety { module: module.clone(), claims },
            Strategy { engine: Engine::Sat, ..Strategy::default() },
        );
        match monitor.aside("", || find_violation(&safety, strategy, monitor))? {
            Answer::Holds(_) => Ok(None),
            Answer::Fails(violation) => Ok(complete_rounds(pair.spec, &violation.rounds)?.pop()),
            Answer::GaveUp => Err(Abort::fault("the solver gave up on a claim that hides nothing")),
        }
    };
    // Mostly only the last round fails, so the search for the first that does starts there.
    let (mut followed, mut failing, mut states) = (0, shown.len() + 1, Vec::new());
    while followed + 1 < failing {
        let rounds = if failing >= shown.len() { failing - 1 } else { followed.midpoint(failing) };
        match state_after(rounds)? {
            Some(state) => (followed, states) = (rounds, vec![state]),
            None => failing = rounds,
        }
    }
    Ok(shown.get(followed).map_or(Followed::ToTheEnd, |&(round, _)| Followed::Until {
        round,
        states,
        all_states: round == 0,
    }))
}

fn is(module: &Module, var: VarId, time: Time, value: Value) -> Expr {
    let var = Expr::var(var, &module[var].sort, time);
    let value = Expr::new(var.sort().clone(), ExprKind::Const(value));
    Expr::binary(BinaryOp::Eq, var, value)
}

/// Spec with a variable that counts the rounds matched so far, and is 0 for good after a mismatch.
fn with_counter<'a>(
    spec: &Module,
    shown: impl ExactSizeIterator<Item = &'a State>,
    stutters: bool,
) -> (Module, VarId) {
    let (mut module, span) = (spec.clone(), spec.span());
    let sort = Sort::Range { max: shown.len() as Value };
    let decl = module.declare("matched#", Type::Plain(sort.clone()), Class::Private, span);
    let (counter, module_so_far) = (module[decl].vars[0], &module);
    let observables: Vec<VarId> = spec.var_ids().filter(|&var| spec[var].is_observable()).collect();
    let shows = |value: &dyn Fn(VarId) -> Value| {
        Expr::all(observables.iter().map(|&var| is(spec, var, Time::New, value(var))))
    };
    let command = |guard: Guard, count: Value| {
        let value = Rhs::Expr(Expr::new(sort.clone(), ExprKind::Const(count)));
        Command::new(guard, vec![Assign { targets: vec![counter], value }], span)
    };
    let (mut init, mut update) =
        (vec![command(Guard::Default, 0)], vec![command(Guard::Default, 0)]);
    for (count, state) in (1..).zip(shown) {
        let from = |before: Value, condition: Expr| {
            Guard::When(Expr::all([is(module_so_far, counter, Time::Old, before), condition]))
        };
        let agrees = shows(&|var| state[var.index()]);
        match count {
            1 => init.push(command(Guard::When(agrees), count)),
            _ => update.push(command(from(count - 1, agrees), count)),
        }
        if stutters {
            let is_silent = shows(&|var| if spec[var].is_event() { 0 } else { state[var.index()] });
            update.push(command(from(count, is_silent), count));
        }
    }
    let reads = vec![counter];
    module.atoms.push(Atom {
        reads,
        awaits: observables,
        init,
        update,
        ..Atom::new(vec![counter], span)
    });
    (module, counter)
}
