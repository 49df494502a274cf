//! The declarations of a module or a process.

use rustc_hash::FxHashMap;

use super::{Checked, Checker, Context, Env, Key, duplicate};
use crate::model::{Module, Role};
use crate::source::Span;
use crate::syntax::ast::{self, Name};

/// A module with just these variables. After an error there is none, or every use of a variable
/// would be one more.
pub fn declare_all(
    name: &Name,
    decls: &[ast::Decl],
    env: Env<'_>,
    context: &mut Context,
) -> Option<Module> {
    let errors = context.log.errors();
    let (mut module, mut declared) = (Module::new(&name.text, name.span), Declared::default());
    for decl in decls {
        let result = declare(&mut module, decl, &mut declared, env, context);
        context.log.ok(result);
        if context.log.should_stop() {
            break;
        }
    }
    (context.log.errors() == errors).then_some(module)
}

/// The declared names, and the arrays that declared elements belong to.
#[derive(Default)]
struct Declared {
    names: FxHashMap<String, Span>,
    families: FxHashMap<String, Span>,
}

fn declare(
    module: &mut Module,
    decl: &ast::Decl,
    declared: &mut Declared,
    env: Env<'_>,
    context: &mut Context,
) -> Checked<()> {
    let ty = context.constants().ty(&decl.ty, env)?;
    for place in &decl.names {
        let keys = context.constants().keys(place, Checker::loose_key, env)?;
        let name = Key::join(&place.name.text, &keys);
        for (at, _) in name.match_indices('[') {
            if let Some(first) = declared.names.get(&name[..at]) {
                return Err(duplicate(&name, place.span, *first));
            }
            declared.families.insert(name[..at].to_owned(), place.span);
        }
        let first = declared.names.insert(name.clone(), place.span);
        if let Some(first) = first.or_else(|| declared.families.get(&name).copied()) {
            return Err(duplicate(&name, place.span, first));
        }
        context.scalars.charge(ty.scalar_count(), place.span)?;
        context.list_entries.charge(ty.scalar_count() * name.len() as u128, place.span)?;
        let role = if decl.is_shared { Role::Shared } else { Role::Written };
        module.declare_as(role, &name, ty.clone(), decl.class, place.span);
    }
    Ok(())
}
