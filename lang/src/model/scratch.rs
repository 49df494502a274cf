//! The variables that a module gets besides those that it declares.

use super::{Atom, Class, Module, Purpose, Role, Type, VarId};
use crate::source::Span;

/// They are numbered at once, and declared when nothing looks at the module any more.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    next: usize,
    pending: Vec<(Role, Type, Span)>,
}

impl Scratch {
    pub fn after(module: &Module) -> Self {
        Self { next: module.vars.len(), pending: Vec::new() }
    }

    pub fn add(&mut self, role: Role, ty: &Type, span: Span) -> Vec<VarId> {
        let first = self.next;
        self.next += ty.scalar_count() as usize;
        self.pending.push((role, ty.clone(), span));
        (first..self.next).map(VarId::new).collect()
    }

    /// Each that is [`Role::Nondet`] gets an atom of the given purpose.
    pub fn declare_in(self, module: &mut Module, purpose: Purpose) {
        for (role, ty, span) in self.pending {
            let name = match role {
                Role::Breakdown => "breakdown",
                Role::Nondet => "nondet",
                _ => "record",
            };
            let name = format!("{name}#{}", module.decls.len());
            let decl = module.declare_as(role, &name, ty, Class::Private, span);
            if role == Role::Nondet {
                module.atoms.push(Atom { purpose, ..Atom::new(module[decl].vars.clone(), span) });
            }
        }
    }
}
