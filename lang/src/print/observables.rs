//! The observables of a module, for text that declares them anew and names their values.

use std::rc::Rc;

use itertools::Itertools;

use super::plain::with_literals;
use super::spelling::Spelling;
use crate::model::{Class, Decl, Module, Sort, Type, Value, VarId, cells_of};

/// A variable that is no array, an innermost element of one, or a bit of a word.
pub struct Observable<'a> {
    pub scalars: &'a [VarId],
    pub ty: Type,
    /// The line that declares it, perhaps with the rest of its array.
    pub declaration: String,
    /// The type in that line.
    declared: Type,
    name: String,
    spelling: Rc<Spelling<'a>>,
}

pub fn observables(module: &Module) -> Vec<Observable<'_>> {
    let spelling = Rc::new(Spelling::exact(module, String::new()));
    let mut all = Vec::new();
    for decl in module.written_decls() {
        let Decl { name, vars, .. } = decl;
        let (whole, is_word) =
            (with_literals(&decl.ty), matches!(decl.ty.leaf(), Some(Sort::Word { .. })));
        let ty = if is_word { Type::BOOL } else { whole.unit().clone() };
        let is_split = spelling.is_split(module[vars[0]].decl);
        for scalars in
            vars.chunks(ty.scalar_count() as usize).filter(|it| module[it[0]].is_observable())
        {
            let own = spelling.declared(module.name_in_text(scalars[0]));
            let class =
                if module[scalars[0]].class == Class::External { "external" } else { "interface" };
            let (declared_name, declared) =
                if is_split { (own.clone(), &ty) } else { (spelling.declared(name), &whole) };
            all.push(Observable {
                scalars,
                declaration: format!("{class} {declared_name} : {declared}"),
                declared: declared.clone(),
                ty: ty.clone(),
                name: own,
                spelling: spelling.clone(),
            });
        }
    }
    all
}

impl Observable<'_> {
    pub fn is_declared_with(&self, other: &Self) -> bool {
        self.declaration == other.declaration
    }

    pub fn name(&self, is_primed: bool) -> String {
        let (base, indices) = self.name.split_at(self.name.find('[').unwrap_or(self.name.len()));
        format!("{base}{}{indices}", if is_primed { "'" } else { "" })
    }

    /// What these values of its scalars spell. For an event, what it carries, if anything.
    pub fn literal(&self, values: &[Value]) -> Option<String> {
        let value = |var: &VarId| values[var.index() - self.scalars[0].index()];
        let number =
            |(_, bits): (Sort, &[VarId])| bits.iter().rfold(0, |word, bit| word << 1 | value(bit));
        let cells = Vec::from_iter(cells_of(&self.ty, self.scalars).into_iter().map(number));
        match &self.ty {
            Type::Event(carried) => Some(self.spelling.literal(carried, &cells[1..])),
            ty if ty.is_event() => None,
            ty if ty.is_timer() => Some((cells[0] != 0).to_string()),
            ty => Some(self.spelling.literal(ty, &cells)),
        }
    }

    /// The value of all that its line declares, from the literal for each observable there.
    pub fn initial(&self, literals: Vec<String>) -> String {
        fn nested(ty: &Type, literals: &[String]) -> String {
            match ty {
                Type::Array { index, element } => {
                    let elements = literals.chunks(literals.len() / (index.max() as usize + 1));
                    format!("{{{}}}", elements.map(|it| nested(element, it)).format(", "))
                }
                Type::Plain(Sort::Word { .. }) => literals
                    .iter()
                    .rfold(0_u64, |word, bit| word << 1 | u64::from(bit == "true"))
                    .to_string(),
                _ => literals[0].clone(),
            }
        }
        // Braces alone would be taken for the value of one element.
        match self.declared {
            Type::Array { .. } => {
                format!("({} : {})", nested(&self.declared, &literals), self.declared)
            }
            _ => nested(&self.declared, &literals),
        }
    }
}
