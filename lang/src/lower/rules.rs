//! What processes must agree on, and what they are called.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, codes};
use crate::model::{Module, NodeKind, Process, Value, VarId};

/// Gives each process the shortest of `Cache`, `Cache(1)`, `Cache.2` and its path that is its own.
pub fn name_processes(processes: &mut [Process], module: &Module) {
    let candidates = |process: &Process| {
        let NodeKind::Instance { definition, label } = &module[process.node].kind else {
            unreachable!("a process is an instance")
        };
        [definition.clone(), process.name.clone(), label.clone(), module.path(process.node)]
    };
    let all: Vec<[String; 4]> = processes.iter().map(candidates).collect();
    let mut uses: FxHashMap<(usize, &str), usize> = FxHashMap::default();
    for (at, name) in all.iter().flat_map(|names| names.iter().enumerate()) {
        *uses.entry((at, name)).or_default() += 1;
    }
    for (process, names) in processes.iter_mut().zip(&all) {
        let own = (0..).zip(names).find(|&(at, name)| uses[&(at, name.as_str())] == 1);
        process.name = own.map_or(&names[3], |(_, name)| name).clone();
    }
}

/// A block that assigned one name would not see that under the other.
pub fn check_aliases(processes: &[Process], module: &Module) -> Result<(), Diagnostic> {
    for process in processes {
        let own: FxHashSet<VarId> = process.controls.iter().map(|(var, _)| *var).collect();
        let mut seen = FxHashSet::default();
        let is_alias =
            |var: &&VarId| own.contains(var) && !module[**var].is_event() && !seen.insert(**var);
        if let Some(&var) = process.declared.iter().find(is_alias) {
            let message = format!(
                "`{}` has two variables that are both `{}`",
                process.name,
                module.name_in_text(var)
            );
            return Err(Diagnostic::error(codes::RENAMING, message)
                .label(module[process.node].span, "in this instance")
                .help("a process can assign a variable under only one name"));
        }
    }
    Ok(())
}

/// The initial value of each scalar that a process controls, where none is `nondet`.
pub fn initial_values(
    processes: &[Process],
    module: &Module,
) -> Result<FxHashMap<VarId, Option<Value>>, Diagnostic> {
    let mut values = FxHashMap::default();
    for process in processes {
        for &(var, value) in &process.controls {
            let (first, other) = *values.entry(var).or_insert((value, process));
            if first != value {
                let message = format!(
                    "the shared variable `{}` has two initial values",
                    module.name_in_text(var)
                );
                return Err(Diagnostic::error(codes::SHARED, message)
                    .label(process.span, format!("`{}` gives it one", process.name))
                    .label(other.span, format!("and `{}` another", other.name))
                    .help("write the same in every process that declares it"));
            }
        }
    }
    Ok(values.into_iter().map(|(var, (value, _))| (var, value)).collect())
}
