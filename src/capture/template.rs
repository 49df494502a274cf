//! How the fields of a packet make a value of a type.

use std::net::Ipv4Addr;
use std::ops::Range;

use refine_lang::model::{Slot, Sort, Type, Value, Variants};

use super::formula::{FieldValue, PacketFormula, Slip, Vocabulary};
use super::syntax::Phrase;

const MOST_USES: usize = 10_000;

pub enum Template {
    /// None is unknown.
    Constant(Vec<Option<Value>>),
    Scalar(Sort, PacketFormula),
    /// The tag, and each field with its cells.
    Variant(Value, Vec<(Range<usize>, Template)>),
    If(PacketFormula, Box<[Template; 2]>),
}

impl Template {
    pub fn new(phrase: &Phrase, ty: &Type, words: &mut Vocabulary) -> Result<Self, Slip> {
        if let Phrase::Word(name) = phrase
            && let Some(at) = words.values.iter().position(|it| it.0 == *name)
        {
            // It sees only those above it.
            let below = words.values.split_off(at);
            words.uses.push(name.clone());
            let template = match words.uses.len() {
                ..MOST_USES => Self::new(&below[0].1, ty, words),
                _ => Err((
                    format!("definitions are used more than {MOST_USES} times"),
                    "use fewer within each other".to_owned(),
                )),
            };
            words.values.extend(below);
            return template;
        }
        Ok(match (phrase, ty) {
            (Phrase::Word(word), _) if word == "unknown" => {
                Self::Constant(vec![None; ty.cell_count()])
            }
            (Phrase::If(all), _) => Self::If(
                words.formula(&all[0])?,
                [Self::new(&all[1], ty, words)?, Self::new(&all[2], ty, words)?].into(),
            ),
            (Phrase::Word(name), Type::Plain(sort)) if sort.value_of_name(name).is_some() => {
                Self::Constant(vec![sort.value_of_name(name)])
            }
            (_, Type::Plain(sort)) => match (words.formula(phrase), sort) {
                (Err((message, _)), Sort::Enum(_)) => {
                    return Err((message, format!("the values here are {sort}")));
                }
                (formula, _) => Self::Scalar(sort.clone(), formula?),
            },
            (Phrase::Word(name), Type::Variants(it)) => Self::variant(name, &[], it, words)?,
            (Phrase::Call(name, given), Type::Variants(it)) => {
                Self::variant(name, given, it, words)?
            }
            (_, Type::Variants(_)) => {
                return Err((
                    "this is no value with fields".to_owned(),
                    format!("write one of {ty}"),
                ));
            }
            _ => {
                return Err((
                    format!("a packet cannot give a `{ty}`"),
                    "write `unknown`, or give the event a record".to_owned(),
                ));
            }
        })
    }

    fn variant(
        name: &str,
        given: &[(Option<String>, Phrase)],
        of: &Variants,
        words: &mut Vocabulary,
    ) -> Result<Self, Slip> {
        let tag = of.tag.value_of_name(name).ok_or_else(|| {
            (format!("the type has no value `{name}`"), format!("its values are {}", of.tag))
        })?;
        let slots = &of.slots[tag as usize];
        let names = Vec::from_iter(slots.iter().map(|slot| of.fields[slot.field].name.as_str()));
        let mut values = vec![None; slots.len()];
        for (position, (label, value)) in given.iter().enumerate() {
            let at = label
                .as_ref()
                .map_or(Some(position), |label| names.iter().position(|it| it == label));
            if at.and_then(|at| values.get_mut(at)).is_none_or(|it| it.replace(value).is_some()) {
                let which = label
                    .as_ref()
                    .map_or(format!("number {}", position + 1), |it| format!("`{it}`"));
                return Err((
                    format!("`{name}` has no field {which}, or it is given twice"),
                    format!("its fields are ({})", names.join(", ")),
                ));
            }
        }
        let field = |(slot, value): (&Slot, Option<&Phrase>)| {
            let field = &of.fields[slot.field];
            let template = match (value, &slot.default) {
                (Some(value), _) => Self::new(value, &field.ty, words)?,
                (None, Some(default)) => {
                    Self::Constant(default.iter().copied().map(Some).collect())
                }
                (None, None) => {
                    let hint =
                        format!("if packets do not show it, write `{}: unknown`", field.name);
                    return Err((format!("`{name}` lacks its field `{}`", field.name), hint));
                }
            };
            Ok((field.cells.clone(), template))
        };
        Ok(Self::Variant(tag, slots.iter().zip(values).map(field).collect::<Result<_, _>>()?))
    }

    /// The `cells` are 0 so far. A range and a bitvector wrap. An error tells what does not fit.
    pub fn fill(&self, packet: &[FieldValue], cells: &mut [Option<Value>]) -> Result<(), String> {
        match self {
            Self::Constant(own) => cells.copy_from_slice(own),
            Self::If(test, both) => both[usize::from(!test.holds(packet))].fill(packet, cells)?,
            Self::Variant(tag, fields) => {
                cells[0] = Some(*tag);
                fields.iter().try_for_each(|(own, template)| {
                    template.fill(packet, &mut cells[own.clone()])
                })?;
            }
            Self::Scalar(sort, formula) => {
                let misfit =
                    |value: &dyn std::fmt::Display| format!("{value} is no value of `{sort}`");
                cells[0] = match (formula.value(packet), sort) {
                    (FieldValue::Unknown, _) => None,
                    (value, Sort::Bool) => Some(value.is_true().into()),
                    (FieldValue::Text(text), _) if sort.wraps() => {
                        let address = text.parse::<Ipv4Addr>().map_err(|_| misfit(&text))?;
                        Some(Value::from(address.to_bits()) % sort.max().saturating_add(1))
                    }
                    (FieldValue::Text(name), _) => {
                        Some(sort.value_of_name(&name).ok_or_else(|| misfit(&name))?)
                    }
                    (FieldValue::Number(it), Sort::Enum(_)) => return Err(misfit(&it)),
                    (FieldValue::Number(it), _) if sort.wraps() => {
                        Some(it.rem_euclid(i128::from(sort.max()) + 1) as Value)
                    }
                    (FieldValue::Number(it), _) => {
                        Some(sort.value_of_number(it).ok_or_else(|| misfit(&it))?)
                    }
                };
            }
        }
        Ok(())
    }
}
