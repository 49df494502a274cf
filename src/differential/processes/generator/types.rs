//! The types of one network, and their constants.

use std::rc::Rc;
use std::sync::Arc;

use refine_lang::model::CollectionKind::{self, Bag, List, Set};

use super::dice::Dice;
use crate::differential::processes::reference::value::{Field, Type, Value, Variant};

/// Nothing is left to chance among more values than this, unless something narrows the choice.
pub const FEW: usize = 6;

/// What a binder is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Pick,
    Each,
    Loop,
}

#[derive(Clone)]
pub struct Types {
    /// Those of variables, events and fields. Each comes after its parts.
    pub pool: Vec<Type>,
    /// Those that index arrays and families.
    pub indices: Vec<Type>,
    /// The last name of a type is the one that is written.
    pub names: Vec<(String, Type)>,
    /// It has more values than a pick lists one by one.
    pub large: Option<Type>,
}

impl Types {
    pub fn draw(dice: &mut Dice) -> Self {
        let mut types =
            Self { pool: vec![Type::Bool], indices: Vec::new(), names: Vec::new(), large: None };
        let index = match dice.below(4) {
            0 => Type::Symmetric(2),
            1 => types.enumeration(dice, 2, 0),
            2 => Type::Range(dice.pick(&[2, 2, 3])),
            _ => dice.pick(&[Type::Int(1, 2), Type::Int(-1, 1), Type::Int(0, 1)]),
        };
        types.indices.push(index.clone());
        types.pool.push(index);
        for _ in 0..=dice.below(2) {
            let ty = types.scalar(dice);
            types.pool.push(ty);
        }
        for _ in 0..dice.below(4) {
            let ty = types.compound(dice);
            types.pool.push(ty);
        }
        let last = types.pool.last().unwrap();
        if matches!(last, Type::Array(..) | Type::Collection(..)) && dice.chance(45) {
            types.pool.push(with_other_bounds(last, dice));
        }
        if dice.chance(12) {
            let field = |name: &str, ty: Type| Field { name: name.into(), ty, default: None };
            let fields = vec![field("hi", Type::Int(-3, 15)), field("lo", Type::Range(14))];
            let record = Type::Variants([Variant { name: "Big".into(), fields }].into());
            types.names.push(("big".to_owned(), record.clone()));
            types.large =
                Some(dice.pick(&[record, Type::Int(-20, 250), Type::Range(260), Type::Word(9)]));
        }
        types
    }

    fn scalar(&mut self, dice: &mut Dice) -> Type {
        match dice.below(10) {
            0..=4 => {
                let low = dice.pick(&[0, 0, 0, 1, -1, -2, -3, -7, 5, 1000, -100_000]);
                Type::Int(low, low + dice.pick(&[0, 1, 2, 2, 3, 3, 4, 5, 9]))
            }
            5..=6 => Type::Range(dice.pick(&[1, 2, 3, 3, 4, 5])),
            7..=8 => Type::Word(dice.pick(&[1, 2, 2, 3])),
            _ => self.enumeration(dice, 3, 0),
        }
    }

    fn compound(&mut self, dice: &mut Dice) -> Type {
        let part = if dice.chance(20) { Type::Int(0, dice.pick(&[1, 2])) } else { self.part(dice) };
        let collection =
            |kind: CollectionKind, most: usize| Type::Collection(kind, most, part.clone().into());
        match dice.below(11) {
            0..=2 => {
                let count = dice.pick(&[1, 2, 2, 3]);
                self.enumeration(dice, count, 2)
            }
            3..=4 if part.count() <= 16 => collection(Set, usize::MAX),
            3..=6 => collection(List, dice.pick(&[1, 2, 2, 3])),
            7 => collection(Bag, dice.pick(&[1, 2, 2, 3])),
            8 => {
                let many = if part.count() > 8 { part } else { Type::Int(-2, 7) };
                Type::Collection(Bag, dice.pick(&[2, 3]), many.into())
            }
            _ => Type::Array(dice.pick(&self.indices).into(), part.into()),
        }
    }

    /// The later ones are likelier, so that types nest.
    pub fn part(&self, dice: &mut Dice) -> Type {
        let count = self.pool.len();
        self.pool[dice.below(count).max(dice.below(count))].clone()
    }

    fn enumeration(&mut self, dice: &mut Dice, count: usize, most_fields: usize) -> Type {
        let number = self.names.len();
        let mut field = |letter: char| {
            let ty = self.part(dice);
            let default = constant(&ty, dice).filter(|_| dice.chance(35));
            Field { name: format!("{letter}{number}").into(), ty, default }
        };
        let fields: Vec<Field> = ['z', 'f', 'k'].into_iter().map(&mut field).collect();
        let mut letters = ['A', 'B', 'C'];
        dice.rng.shuffle(&mut letters);
        let variant = |letter: &char| {
            let mut fields = fields.clone();
            dice.rng.shuffle(&mut fields);
            fields.truncate(dice.below(most_fields + 1).max(usize::from(count == 1)));
            Variant { name: Arc::from(format!("{letter}{number}")), fields }
        };
        let ty = Type::Variants(letters[..count].iter().map(variant).collect::<Rc<[_]>>());
        self.names.push((format!("t{number}"), ty.clone()));
        ty
    }

    pub fn declarations(&self) -> String {
        let field = |field: &Field| {
            let default = field.default.iter().map(|it| format!(" = {it}"));
            format!("{} : {}{}", field.name, self.spell(&field.ty), default.collect::<String>())
        };
        let variant =
            |it: &Variant| call(&it.name, &it.fields.iter().map(field).collect::<Vec<_>>());
        let declaration = |(name, ty): &(String, Type)| {
            let variants: Vec<String> = ty.variants().iter().map(variant).collect();
            format!("type {name} : {{{}}}\n", variants.join(", "))
        };
        self.names.iter().map(declaration).collect()
    }

    pub fn spell(&self, ty: &Type) -> String {
        if let Some((name, _)) = self.names.iter().rfind(|(_, named)| named == ty) {
            return name.clone();
        }
        match ty {
            Type::Bool => "bool".to_owned(),
            Type::Int(low, high) => format!("int({low}..{high})"),
            Type::Range(count) => format!("(0..{})", count - 1),
            Type::Word(width) => format!("bitvector {width}"),
            Type::Symmetric(count) => format!("symmetric {count}"),
            Type::Variants(_) => unreachable!("it has a name"),
            Type::Array(index, it) => format!("array {} of {}", self.spell(index), self.spell(it)),
            Type::Collection(Set, _, it) => format!("set of {}", self.spell(it)),
            Type::Collection(List, most, it) => format!("list {most} of {}", self.spell(it)),
            Type::Collection(Bag, most, it) => format!("bag {most} of {}", self.spell(it)),
            Type::Event(None) => "event".to_owned(),
            Type::Event(Some(it)) => format!("event of {}", self.spell(it)),
            Type::Timer => "timer(1s..2min)".to_owned(),
        }
    }

    /// The text of a type as a domain, and the type that its binder then has.
    pub fn domain(&self, ty: &Type, usage: Usage) -> (String, Type) {
        let text = self.spell(ty);
        let is_int = text.starts_with('(') || usage != Usage::Pick && ty.modulus().is_some();
        (text, if is_int { Type::Int(0, ty.count() as i64 - 1) } else { ty.clone() })
    }
}

fn with_other_bounds(ty: &Type, dice: &mut Dice) -> Type {
    match ty {
        Type::Int(low, high) => {
            let low = low + dice.pick(&[-1, 0, 0, 1, 3]);
            Type::Int(low, low.max(high + dice.pick(&[-5, -1, 0, 1, 6])))
        }
        Type::Array(index, element) => {
            Type::Array(index.clone(), with_other_bounds(element, dice).into())
        }
        // A set or a bag of collections would have too many values, or have them in another order.
        Type::Collection(kind, most, element) => {
            let is_free = *kind == List || matches!(**element, Type::Int(..));
            let element =
                if is_free { with_other_bounds(element, dice).into() } else { element.clone() };
            Type::Collection(
                *kind,
                if *kind == Set { *most } else { dice.pick(&[1, 2, 3]) },
                element,
            )
        }
        _ => ty.clone(),
    }
}

/// Whether every element of a value of `inner` fits `outer`, however many they are.
pub fn has_elements_within(inner: &Type, outer: &Type) -> bool {
    match (inner.element(), outer.element()) {
        (Type::Int(low, high), Type::Int(least, most)) => least <= low && high <= most,
        (inner, outer) => inner == outer,
    }
}

/// `name(a, b)`, or just the name.
pub fn call(name: &str, arguments: &[String]) -> String {
    if arguments.is_empty() { name.to_owned() } else { format!("{name}({})", arguments.join(", ")) }
}

/// None if it would take a symmetric value, which has no literal.
pub fn constant(ty: &Type, dice: &mut Dice) -> Option<Value> {
    match ty {
        Type::Symmetric(_) => None,
        Type::Variants(variants) => {
            let variant = dice.pick(variants);
            let fields =
                variant.fields.iter().map(|it| Some((it.name.clone(), constant(&it.ty, dice)?)));
            Some(Value::variant(&variant.name, fields.collect::<Option<_>>()?))
        }
        Type::Array(index, element) => {
            let items = (0..index.count()).map(|_| constant(element, dice));
            items.collect::<Option<_>>().map(Value::Items)
        }
        Type::Collection(kind, most, element) => {
            let items = (0..dice.below(1 + 2.min(*most))).filter_map(|_| constant(element, dice));
            Some(Value::collection(*kind, items.collect()))
        }
        _ => Some(dice.pick(&ty.values())),
    }
}

/// Whether the manual says in which order `for` takes its values.
pub fn is_ordered(ty: &Type) -> bool {
    let mut fields = ty.variants().iter().flat_map(|it| &it.fields);
    !matches!(ty, Type::Array(..) | Type::Collection(..)) && fields.all(|it| is_ordered(&it.ty))
}
