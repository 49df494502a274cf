//! All the values of a type, as cells.

use std::sync::Arc;

use itertools::Itertools;

use super::{Collection, CollectionKind, Slot, Type, Value};

/// A bag over at most this many values counts each. Over more it sorts its elements.
const MOST_TALLIED: u128 = 8;

impl Type {
    /// How many values there are, up to `u128::MAX`.
    pub fn value_count(&self) -> u128 {
        let power = |base: u128, exponent: u128| base.saturating_pow(exponent.min(128) as u32);
        match self {
            Type::Plain(sort) => u128::from(sort.max()) + 1,
            Type::Array { index, element } => {
                power(element.value_count(), u128::from(index.max()) + 1)
            }
            Type::Variants(it) => {
                let counts = it.fields.iter().map(|field| field.ty.value_count()).collect_vec();
                let of = |slots: &Vec<Slot>| {
                    slots.iter().map(|slot| counts[slot.field]).fold(1, u128::saturating_mul)
                };
                it.slots.iter().map(of).fold(0, u128::saturating_add)
            }
            Type::Collection(it) => {
                let (values, capacity) = (it.element.value_count(), it.capacity as u128);
                match it.kind {
                    CollectionKind::Set => power(2, values),
                    CollectionKind::List => {
                        (0..=capacity).map(|size| power(values, size)).fold(0, u128::saturating_add)
                    }
                    CollectionKind::Bag => (1..=capacity)
                        .try_fold(1_u128, |ways, k| {
                            Some(ways.checked_mul(values.checked_add(k)?)? / k)
                        })
                        .unwrap_or(u128::MAX),
                }
            }
            Type::Event(carried) => carried.value_count().saturating_add(1),
        }
    }

    /// Every value, ascending by its cells. The caller has looked at [`Type::value_count`].
    pub fn values(&self) -> Vec<Vec<Value>> {
        let padded = |mut cells: Vec<Value>| {
            cells.resize(self.cell_count(), 0);
            cells
        };
        let mut all: Vec<Vec<Value>> = match self {
            Type::Plain(sort) => return (0..=sort.max()).map(|value| vec![value]).collect(),
            Type::Array { index, element } => {
                sequences(&element.values(), index.max() as usize + 1).collect()
            }
            Type::Variants(it) => {
                let with = |so_far: Vec<Vec<Value>>, slot: &Slot| {
                    let field = &it.fields[slot.field];
                    let set = |(mut cells, value): (Vec<Value>, Vec<Value>)| {
                        cells[field.cells.clone()].copy_from_slice(&value);
                        cells
                    };
                    so_far.into_iter().cartesian_product(field.ty.values()).map(set).collect()
                };
                let of = |(tag, slots): (Value, &Vec<Slot>)| {
                    slots.iter().fold(vec![padded(vec![tag])], with)
                };
                (0..).zip(&it.slots).flat_map(of).collect()
            }
            Type::Collection(it) => {
                let elements = if it.capacity == 0 { Vec::new() } else { it.element.values() };
                let of_size = |size: usize| -> Vec<Vec<&Vec<Value>>> {
                    let each = elements.iter();
                    match it.kind {
                        _ if size == 0 => vec![Vec::new()],
                        CollectionKind::Set => each.combinations(size).collect(),
                        CollectionKind::Bag => each.combinations_with_replacement(size).collect(),
                        CollectionKind::List => {
                            std::iter::repeat_n(each, size).multi_cartesian_product().collect()
                        }
                    }
                };
                let cells = |members: Vec<&Vec<Value>>| it.cells_of(members.into_iter().cloned());
                (0..=it.capacity).flat_map(of_size).filter_map(cells).collect()
            }
            Type::Event(carried) => {
                let occurring = carried.values().into_iter().map(|it| [vec![1], it].concat());
                occurring.chain([padded(Vec::new())]).collect()
            }
        };
        all.sort_unstable();
        all
    }
}

fn sequences(values: &[Vec<Value>], length: usize) -> impl Iterator<Item = Vec<Value>> {
    let all = std::iter::repeat_n(values.iter(), length).multi_cartesian_product();
    all.map(|parts| parts.into_iter().flatten().copied().collect())
}

impl Collection {
    /// A set ignores `capacity`. The caller has seen that its element has few enough values.
    pub fn new(kind: CollectionKind, capacity: usize, element: Type) -> Arc<Self> {
        let is_tallied = match kind {
            CollectionKind::Set => true,
            CollectionKind::List => false,
            CollectionKind::Bag => element.value_count() <= MOST_TALLIED,
        };
        let universe: Option<Arc<[Vec<Value>]>> = is_tallied.then(|| element.values().into());
        let all = universe.as_ref().filter(|_| kind == CollectionKind::Set).map(|it| it.len());
        Arc::new(Self { kind, capacity: all.unwrap_or(capacity), element, universe })
    }

    /// The collection of these elements, unless they are too many.
    pub fn cells_of(&self, elements: impl IntoIterator<Item = Vec<Value>>) -> Option<Vec<Value>> {
        let mut elements = elements.into_iter().collect_vec();
        if self.kind != CollectionKind::List {
            elements.sort_unstable();
        }
        if self.kind == CollectionKind::Set {
            elements.dedup();
        }
        if elements.len() > self.capacity {
            return None;
        }
        let Some(universe) = &self.universe else {
            let mut cells = [vec![elements.len() as Value], elements.concat()].concat();
            cells.resize(1 + self.capacity * self.element.cell_count(), 0);
            return Some(cells);
        };
        let mut tallies = vec![0; universe.len()];
        for element in &elements {
            tallies[universe.binary_search(element).ok()?] += 1;
        }
        Some(tallies)
    }

    /// The inverse of [`Collection::cells_of`].
    pub fn elements_of<'a>(&'a self, cells: &'a [Value]) -> Vec<&'a [Value]> {
        match &self.universe {
            Some(universe) => (universe.iter().zip(cells))
                .flat_map(|(value, &tally)| std::iter::repeat_n(&value[..], tally as usize))
                .collect(),
            None => cells[1..].chunks(self.element.cell_count()).take(cells[0] as usize).collect(),
        }
    }
}
