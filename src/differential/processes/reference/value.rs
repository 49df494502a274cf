//! Values, and the types that they belong to.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use refine_lang::model::CollectionKind;

/// The derived order is that of `for`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// An event that does not occur. One that does is what it carries, or else true.
    Absent,
    Truth(bool),
    Number(i64),
    /// The fields are in the order of their names.
    Variant(Arc<str>, Rc<[(Arc<str>, Value)]>),
    /// An array or a collection. A set or a bag is ascending.
    Items(Rc<[Value]>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Int(i64, i64),
    /// With the number of its values.
    Range(i64),
    Word(u32),
    Symmetric(i64),
    Variants(Rc<[Variant]>),
    Array(Rc<Type>, Rc<Type>),
    /// With the most elements that it holds.
    Collection(CollectionKind, usize, Rc<Type>),
    Event(Option<Rc<Type>>),
    Timer,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    pub name: Arc<str>,
    /// As they are written.
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: Arc<str>,
    pub ty: Type,
    pub default: Option<Value>,
}

impl Value {
    pub fn variant(name: &Arc<str>, mut fields: Vec<(Arc<str>, Value)>) -> Self {
        fields.sort();
        Value::Variant(name.clone(), fields.into())
    }

    pub fn collection(kind: CollectionKind, mut items: Vec<Value>) -> Self {
        if kind != CollectionKind::List {
            items.sort();
        }
        if kind == CollectionKind::Set {
            items.dedup();
        }
        Value::Items(items.into())
    }

    pub fn is_true(&self) -> bool {
        self.number() != 0
    }

    pub fn number(&self) -> i64 {
        match self {
            Value::Truth(truth) => i64::from(*truth),
            Value::Number(number) => *number,
            _ => panic!("{self} is no number"),
        }
    }

    pub fn items(&self) -> &[Value] {
        let Value::Items(items) = self else { panic!("{self} has no elements") };
        items
    }
}

/// As a literal in a model.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Absent => write!(f, "nothing"),
            Value::Truth(truth) => write!(f, "{truth}"),
            Value::Number(number) => write!(f, "{number}"),
            Value::Variant(name, fields) if fields.is_empty() => write!(f, "{name}"),
            Value::Variant(name, fields) => {
                let fields = fields.iter().map(|(name, value)| format!("{name}: {value}"));
                write!(f, "{name}({})", fields.collect::<Vec<_>>().join(", "))
            }
            Value::Items(items) if items.is_empty() => write!(f, "empty"),
            Value::Items(items) => {
                write!(
                    f,
                    "{{{}}}",
                    items.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }
}

/// Every way to take one item from each list.
pub fn product<T: Clone>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.into_iter().fold(vec![Vec::new()], |so_far, list| {
        let longer = so_far.iter().flat_map(|start: &Vec<T>| {
            list.iter().map(move |item| [start.as_slice(), std::slice::from_ref(item)].concat())
        });
        longer.collect()
    })
}

impl Type {
    /// The type of a computed `int`.
    pub const WHOLE: Type = Type::Int(i64::MIN, i64::MAX);

    /// The number at which its arithmetic wraps, if it does.
    pub fn modulus(&self) -> Option<i64> {
        match self {
            Type::Range(count) => Some(*count),
            Type::Word(width) => Some(1 << width),
            _ => None,
        }
    }

    fn bounds(&self) -> Option<(i64, i64)> {
        match self {
            Type::Int(low, high) => Some((*low, *high)),
            Type::Symmetric(count) => Some((0, count - 1)),
            _ => Some((0, self.modulus()? - 1)),
        }
    }

    /// No fewer than the number of its values, and for an index just that.
    pub fn count(&self) -> usize {
        let power = |base: usize, exponent: usize| base.saturating_pow(exponent.min(64) as u32);
        match self {
            Type::Bool | Type::Timer | Type::Event(None) => 2,
            Type::Variants(variants) => (variants.iter())
                .map(|it| it.fields.iter().map(|it| it.ty.count()).fold(1, usize::saturating_mul))
                .fold(0, usize::saturating_add),
            Type::Array(index, element) => power(element.count(), index.count()),
            Type::Collection(CollectionKind::Set, _, element) => power(2, element.count()),
            Type::Collection(_, most, element) => {
                (0..=*most).map(|size| power(element.count(), size)).fold(0, usize::saturating_add)
            }
            Type::Event(Some(carried)) => carried.count().saturating_add(1),
            _ => {
                self.bounds().map_or(0, |(low, high)| high.abs_diff(low) as usize).saturating_add(1)
            }
        }
    }

    /// Ascending.
    pub fn values(&self) -> Vec<Value> {
        let mut values: Vec<Value> = match self {
            Type::Bool | Type::Timer => vec![Value::Truth(false), Value::Truth(true)],
            Type::Event(None) => vec![Value::Absent, Value::Truth(true)],
            Type::Event(Some(carried)) => [vec![Value::Absent], carried.values()].concat(),
            Type::Variants(variants) => variants.iter().flat_map(Variant::values).collect(),
            Type::Array(index, element) => (product(vec![element.values(); index.count()]))
                .into_iter()
                .map(|items| Value::Items(items.into()))
                .collect(),
            Type::Collection(CollectionKind::Set, _, element) => {
                let options = element.values().into_iter().map(|it| vec![None, Some(it)]);
                let subsets = product(options).into_iter();
                subsets.map(|it| Value::Items(it.into_iter().flatten().collect())).collect()
            }
            Type::Collection(kind, most, element) => (0..=*most)
                .flat_map(|size| product(vec![element.values(); size]))
                .map(|items| Value::collection(*kind, items))
                .collect(),
            _ => self.bounds().into_iter().flat_map(|(a, b)| a..=b).map(Value::Number).collect(),
        };
        values.sort();
        values.dedup();
        values
    }

    /// The fields of a variant were looked at when it was made.
    pub fn holds(&self, value: &Value) -> bool {
        match self {
            Type::Array(_, element) => value.items().iter().all(|it| element.holds(it)),
            Type::Collection(_, most, element) => {
                value.items().len() <= *most && value.items().iter().all(|it| element.holds(it))
            }
            _ => self.bounds().is_none_or(|(low, high)| (low..=high).contains(&value.number())),
        }
    }

    /// The same with every `int` and every collection as large as need be.
    pub fn unbounded(&self) -> Type {
        match self {
            Type::Int(..) => Type::WHOLE,
            Type::Array(index, element) => Type::Array(index.clone(), element.unbounded().into()),
            Type::Collection(kind, _, element) => {
                Type::Collection(*kind, usize::MAX, element.unbounded().into())
            }
            _ => self.clone(),
        }
    }

    /// Where an index of this type points.
    pub fn position(&self, index: &Value) -> Option<usize> {
        match self.bounds() {
            Some((low, _)) => self.holds(index).then(|| (index.number() - low) as usize),
            None => self.values().iter().position(|it| it == index),
        }
    }

    pub fn element(&self) -> &Type {
        match self {
            Type::Array(_, element) | Type::Collection(_, _, element) => element,
            Type::Word(_) => &Type::Bool,
            _ => panic!("{self:?} has no elements"),
        }
    }

    pub fn variants(&self) -> &[Variant] {
        if let Type::Variants(variants) = self { variants } else { &[] }
    }

    pub fn field(&self, name: &str) -> &Type {
        let mut fields = self.variants().iter().flat_map(|it| &it.fields);
        &fields.find(|it| *it.name == *name).unwrap_or_else(|| panic!("no field {name}")).ty
    }

    /// What an event carries, or else the type itself.
    pub fn carried(&self) -> &Type {
        match self {
            Type::Event(Some(carried)) => carried,
            Type::Event(None) => &Type::Bool,
            _ => self,
        }
    }

    /// The innermost element of an array, or else the type itself.
    pub fn unit(&self) -> &Type {
        if let Type::Array(_, element) = self { element.unit() } else { self }
    }

    pub fn unit_count(&self) -> usize {
        if let Type::Array(index, element) = self {
            index.count() * element.unit_count()
        } else {
            1
        }
    }

    pub fn is_event(&self) -> bool {
        matches!(self.unit(), Type::Event(_))
    }

    /// The innermost elements of a value.
    pub fn split(&self, value: &Value) -> Vec<Value> {
        match self {
            Type::Array(_, element) => {
                value.items().iter().flat_map(|it| element.split(it)).collect()
            }
            _ => vec![value.clone()],
        }
    }

    /// The inverse of [`Type::split`].
    pub fn join(&self, units: &mut impl Iterator<Item = Value>) -> Value {
        match self {
            Type::Array(index, element) => {
                Value::Items((0..index.count()).map(|_| element.join(units)).collect())
            }
            _ => units.next().unwrap(),
        }
    }
}

impl Variant {
    fn values(&self) -> Vec<Value> {
        let named = |field: &Field| -> Vec<_> {
            field.ty.values().into_iter().map(|value| (field.name.clone(), value)).collect()
        };
        let all = product(self.fields.iter().map(named)).into_iter();
        all.map(|fields| Value::variant(&self.name, fields)).collect()
    }
}
