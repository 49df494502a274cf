//! Values of any type as people read them, from their cells.

use std::fmt;

use itertools::Itertools;

use super::{CollectionKind, Sort, Type, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Concrete {
    Plain(Sort, Value),
    /// With the sort of the index.
    Array(Sort, Vec<Concrete>),
    /// A value of an enumeration with fields: its name, and its own fields as they are written.
    Variant(String, Vec<(String, Concrete)>),
    /// A set or a bag is ascending, and a bag repeats its elements.
    Collection(CollectionKind, Vec<Concrete>),
    /// What an `event of` carries, if it occurs.
    Event(Option<Box<Concrete>>),
}

impl Type {
    pub fn decode(&self, cells: &[Value]) -> Concrete {
        match self {
            Type::Plain(sort) => Concrete::Plain(sort.clone(), cells[0]),
            Type::Array { index, element } => {
                let elements = cells.chunks(element.cell_count()).map(|it| element.decode(it));
                Concrete::Array(index.clone(), elements.collect())
            }
            Type::Variants(it) => {
                let fields = it.slots[cells[0] as usize].iter().map(|slot| &it.fields[slot.field]);
                let fields = fields.map(|field| {
                    (field.name.clone(), field.ty.decode(&cells[field.cells.clone()]))
                });
                Concrete::Variant(it.tag.show(cells[0]), fields.collect())
            }
            Type::Collection(it) => {
                let elements = it.elements_of(cells).into_iter().map(|e| it.element.decode(e));
                Concrete::Collection(it.kind, elements.collect())
            }
            Type::Event(carried) => {
                Concrete::Event((cells[0] != 0).then(|| carried.decode(&cells[1..]).into()))
            }
        }
    }
}

/// As in `Frame(1, zero)`, `{a, b}` for a set or a bag, and `[a, b]` for a list or an array.
impl fmt::Display for Concrete {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Concrete::Plain(sort, value) => f.write_str(&sort.show(*value)),
            Concrete::Array(_, items) | Concrete::Collection(CollectionKind::List, items) => {
                write!(f, "[{}]", items.iter().format(", "))
            }
            Concrete::Collection(_, items) => write!(f, "{{{}}}", items.iter().format(", ")),
            Concrete::Variant(name, fields) if fields.is_empty() => f.write_str(name),
            Concrete::Variant(name, fields) => {
                write!(f, "{name}({})", fields.iter().map(|(_, value)| value).format(", "))
            }
            Concrete::Event(Some(carried)) => carried.fmt(f),
            Concrete::Event(None) => f.write_str("nothing"),
        }
    }
}
