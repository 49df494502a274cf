//! How the variables of a flat module are written.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::{Key, dimension};
use crate::model::{Decl, DeclId, Expr, ExprKind, Module, Sort, Time, Type, Value, VarId};
use crate::syntax::is_name;

#[derive(Clone, PartialEq)]
pub enum Index<'a> {
    Fixed(Key),
    Varying(&'a Expr),
}

/// A variable with indices.
#[derive(Clone, PartialEq)]
pub struct Place<'a> {
    pub base: &'a str,
    pub decl: DeclId,
    /// Each with the sort that it ranges over, unless it is part of a declared name.
    pub indices: Vec<(Index<'a>, Option<Sort>)>,
}

pub struct Spelling<'a> {
    pub module: &'a Module,
    /// The variables that are declared scalar by scalar, as their scalars differ in class.
    split: FxHashSet<DeclId>,
    /// Replacements for what the lexer does not take as a name.
    replaced: FxHashMap<&'a str, String>,
    bases: FxHashSet<&'a str>,
    /// The `def` that gives what a carried cell holds. Such a cell is declared as an `event of`.
    pub carried: Option<String>,
}

/// The nearest text that is a name.
pub fn as_name(text: &str) -> String {
    if is_name(text) {
        return text.to_owned();
    }
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("_");
    if is_name(&joined) { joined } else { joined + "_" }
}

/// The name of the scalar, or of the value with fields or elements that it is part of.
fn name_of(module: &Module, var: VarId) -> &str {
    let is_part = module[module[var].decl].ty.leaf().is_none();
    if is_part { module.name_in_text(var) } else { &module[var].name }
}

/// An index that is part of a declared name.
pub fn loose_key(key: &Key) -> String {
    match key {
        Key::Number(number @ ..0) => format!("({number} : int({number}..0))"),
        _ => key.to_string(),
    }
}

fn is_whole(module: &Module, decl: &Decl) -> bool {
    let vars = || decl.vars.iter().map(|&var| &module[var]);
    decl.ty.scalar_count() == decl.vars.len() as u128
        && vars().all(|var| var.class == module[decl.vars[0]].class)
        && vars().zip(decl.ty.scalars(&decl.name)).all(|(var, (name, _))| var.name == name)
}

impl<'a> Spelling<'a> {
    /// Takes every name as it is, which costs nothing.
    pub fn plain(module: &'a Module) -> Self {
        let (split, replaced, bases) = Default::default();
        Self { module, split, replaced, bases, carried: None }
    }

    /// Looks at the whole module, so that the text loads again.
    pub fn exact(module: &'a Module, carried: String) -> Self {
        let decls = module.decls.iter().enumerate();
        let split =
            decls.filter(|(_, decl)| !is_whole(module, decl)).map(|(at, _)| DeclId::new(at));
        let in_order = || module.var_ids().map(|var| Key::split(name_of(module, var)).0);
        let bases: FxHashSet<&str> = in_order().collect();
        let mut replaced = FxHashMap::default();
        let mut fresh = FxHashSet::default();
        for base in in_order().filter(|base| !is_name(base)) {
            replaced.entry(base).or_insert_with(|| {
                let mut name = as_name(base);
                while bases.contains(&*name) || !fresh.insert(name.clone()) {
                    name.push('_');
                }
                name
            });
        }
        Self { module, split: split.collect(), replaced, bases, carried: Some(carried) }
    }

    /// Whether the variable is no event, but lasts one round as if it were.
    pub fn is_carried(&self, decl: DeclId) -> bool {
        let decl = &self.module[decl];
        self.carried.is_some() && self.module[decl.vars[0]].is_carried
    }

    pub fn constant(&self, sort: &Sort, value: Value) -> String {
        match sort {
            Sort::Enum(names) => self.member(&names[value as usize], sort),
            _ => sort.show(value),
        }
    }

    pub fn is_split(&self, decl: DeclId) -> bool {
        self.split.contains(&decl)
    }

    pub fn base<'b>(&'b self, base: &'b str) -> &'b str {
        self.replaced.get(base).map_or(base, String::as_str)
    }

    /// The name of a variable or an element, as it is declared.
    pub fn declared(&self, name: &str) -> String {
        let (base, keys) = Key::split(name);
        keys.iter()
            .fold(self.base(base).to_owned(), |name, key| format!("{name}[{}]", loose_key(key)))
    }

    /// A value of an enumeration, with its type if a variable has the same name.
    pub fn member(&self, name: &str, sort: &Sort) -> String {
        if self.bases.contains(name) { format!("({name} : {sort})") } else { name.to_owned() }
    }

    pub fn scalar(&self, var: VarId) -> Place<'a> {
        self.named(var, &self.module[var].name)
    }

    /// The innermost element that a scalar is part of.
    pub fn unit(&self, var: VarId) -> Place<'a> {
        let mut place = self.named(var, name_of(self.module, var));
        if let Type::Plain(Sort::Word { .. }) = self.module[place.decl].ty.unit() {
            place.indices.pop();
        }
        place
    }

    fn named(&self, var: VarId, name: &'a str) -> Place<'a> {
        let var = &self.module[var];
        let (base, keys) = Key::split(name);
        let ty = (!self.is_split(var.decl)).then(|| &self.module[var.decl].ty);
        let levels = std::iter::successors(ty.and_then(dimension), |(_, ty)| dimension(ty));
        let sorts: Vec<Sort> = levels.map(|(sort, _)| sort).collect();
        let unsorted = std::iter::repeat_n(None, keys.len().saturating_sub(sorts.len()));
        let sorts = unsorted.chain(sorts.into_iter().map(Some));
        Place {
            base,
            decl: var.decl,
            indices: keys.into_iter().map(Index::Fixed).zip(sorts).collect(),
        }
    }

    /// The bitvector that has just these bits.
    pub fn word(&self, bits: &[VarId]) -> Option<Place<'a>> {
        let mut place = self.scalar(*bits.first()?);
        let sort = Sort::Word { width: bits.len() as u32 };
        if self.is_split(place.decl) || self.module[place.decl].ty.leaf() != Some(&sort) {
            return None;
        }
        place.indices.pop();
        let is_bit = |(at, &bit): (i128, &VarId)| {
            let mut own = self.scalar(bit);
            own.indices.pop().is_some_and(|(last, _)| last == Index::Fixed(Key::Number(at)))
                && own == place
        };
        (0..).zip(bits).all(is_bit).then_some(place)
    }

    /// The expression as a variable with indices, if it is one.
    pub fn place(&self, expr: &'a Expr) -> Option<(Place<'a>, Time)> {
        let (index, options) = match expr.kind() {
            ExprKind::Var(var, time) => return Some((self.scalar(*var), *time)),
            ExprKind::Word(bits, time) => return Some((self.word(bits)?, *time)),
            ExprKind::Select { index, options } => (index, options),
            _ => return None,
        };
        let places: Vec<_> =
            options.iter().map(|option| self.place(option)).collect::<Option<_>>()?;
        let sort = Some(index.sort().clone());
        let varied = |position: usize| {
            let mut all = (0..).zip(&places).map(|(value, (place, time))| {
                let mut place = place.clone();
                let slot = place.indices.get_mut(position)?;
                let own = std::mem::replace(&mut slot.0, Index::Varying(index));
                let fits = slot.1 == sort && own == Index::Fixed(Key::of(index.sort(), value));
                fits.then_some((place, *time))
            });
            let first = all.next()??;
            all.all(|other| other.as_ref() == Some(&first)).then_some(first)
        };
        (0..places.first()?.0.indices.len()).find_map(varied)
    }
}
