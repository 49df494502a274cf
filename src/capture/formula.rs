//! Expressions over the fields of one packet.

use std::borrow::Cow;
use std::rc::Rc;

use super::syntax::{PacketFunction, PacketOperator, Phrase};

/// The value of a field or an expression. A truth is 0 or 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FieldValue<'a> {
    /// The packet lacks the field.
    Unknown,
    Number(i128),
    Text(Cow<'a, str>),
}

impl<'a> FieldValue<'a> {
    /// As `tshark` prints it. Since version 4.2 it spells out a truth.
    pub fn of(text: &'a str) -> Self {
        let number = match text.strip_prefix("0x") {
            _ if text.is_empty() => return Self::Unknown,
            Some(digits) => i128::from_str_radix(digits, 16).ok(),
            None => text
                .parse()
                .ok()
                .or_else(|| (0..).zip(["False", "True"]).find(|it| it.1 == text).map(|it| it.0)),
        };
        number.map_or(Self::Text(text.into()), Self::Number)
    }

    pub fn into_owned(self) -> FieldValue<'static> {
        match self {
            Self::Unknown => FieldValue::Unknown,
            Self::Number(number) => FieldValue::Number(number),
            Self::Text(text) => FieldValue::Text(text.into_owned().into()),
        }
    }

    fn text(self) -> Option<Cow<'a, str>> {
        match self {
            Self::Unknown => None,
            Self::Number(number) => Some(number.to_string().into()),
            Self::Text(text) => Some(text),
        }
    }

    pub fn is_true(&self) -> bool {
        !matches!(self, Self::Unknown | Self::Number(0))
    }
}

#[derive(Debug)]
pub enum PacketFormula {
    Constant(FieldValue<'static>),
    /// A position among the fields that are asked for.
    Field(usize),
    Defined(Rc<Self>),
    Call(PacketFunction, Vec<Self>),
    Not(Box<Self>),
    Binary(PacketOperator, Box<[Self; 2]>),
    In(Box<Self>, Vec<Self>),
    If(Box<[Self; 3]>),
}

/// The fields and the definitions that expressions have named so far.
#[derive(Default)]
pub struct Vocabulary {
    pub fields: Vec<String>,
    pub defined: Vec<(String, Rc<PacketFormula>)>,
    /// The definitions that make sense only as the value of an event, and each use of one.
    pub values: Vec<(String, Phrase)>,
    pub uses: Vec<String>,
}

/// A message and a hint.
pub type Slip = (String, String);

impl Vocabulary {
    pub fn field(&mut self, name: &str) -> usize {
        self.fields.iter().position(|it| it == name).unwrap_or_else(|| {
            self.fields.push(name.to_owned());
            self.fields.len() - 1
        })
    }

    fn word(&mut self, word: &str) -> Result<PacketFormula, Slip> {
        if let Some((_, formula)) = self.defined.iter().find(|it| it.0 == word) {
            return Ok(PacketFormula::Defined(formula.clone()));
        }
        Ok(PacketFormula::Constant(match (word, FieldValue::of(word)) {
            ("unknown", _) => FieldValue::Unknown,
            ("true" | "false", _) => FieldValue::Number((word == "true").into()),
            (_, number @ FieldValue::Number(_)) => number.into_owned(),
            (_, address) if word.chars().all(|it| it.is_ascii_digit() || it == '.') => {
                address.into_owned()
            }
            _ if word.contains('.') => return Ok(PacketFormula::Field(self.field(word))),
            _ => {
                let hint = match refine_lang::suggest(word, self.defined.iter().map(|it| it.0.as_str())) {
                    Some(similar) => format!("did you mean `{similar}`?"),
                    None => "a field has a dot, as in `udp.port`; a text stands in quotes; other names go under [define], before their use".to_owned(),
                };
                return Err((format!("`{word}` is no field, and is not defined"), hint));
            }
        }))
    }

    pub fn formula(&mut self, phrase: &Phrase) -> Result<PacketFormula, Slip> {
        Ok(match phrase {
            Phrase::Word(word) => self.word(word)?,
            Phrase::Text(text) if text.is_empty() => {
                PacketFormula::Constant(FieldValue::Text("".into()))
            }
            Phrase::Text(text) => PacketFormula::Constant(FieldValue::of(text).into_owned()),
            Phrase::Call(name, arguments) => {
                let function = PacketFunction::called(name).filter(|it| it.arity() == arguments.len()).ok_or_else(|| {
                    let hint = "the functions are has(x), is_number(x), lower(x) and starts_with(x, y)";
                    (format!("`{name}(…)` gives no number, text or truth"), hint.to_owned())
                })?;
                PacketFormula::Call(
                    function,
                    arguments.iter().map(|it| self.formula(&it.1)).collect::<Result<_, _>>()?,
                )
            }
            Phrase::Not(inner) => PacketFormula::Not(self.formula(inner)?.into()),
            Phrase::Binary(op, both) => PacketFormula::Binary(
                *op,
                [self.formula(&both[0])?, self.formula(&both[1])?].into(),
            ),
            Phrase::In(it, members) => PacketFormula::In(
                self.formula(it)?.into(),
                members.iter().map(|it| self.formula(it)).collect::<Result<_, _>>()?,
            ),
            Phrase::If(all) => PacketFormula::If(
                [self.formula(&all[0])?, self.formula(&all[1])?, self.formula(&all[2])?].into(),
            ),
        })
    }
}

impl PacketFormula {
    /// How many terms it has with its definitions written out.
    pub fn size(&self) -> usize {
        1 + match self {
            Self::Constant(_) | Self::Field(_) => 0,
            Self::Defined(it) => it.size(),
            Self::Not(it) => it.size(),
            Self::Call(_, all) => all.iter().map(Self::size).sum(),
            Self::Binary(_, all) => all.iter().map(Self::size).sum(),
            Self::In(it, all) => it.size() + all.iter().map(Self::size).sum::<usize>(),
            Self::If(all) => all.iter().map(Self::size).sum(),
        }
    }

    pub fn holds(&self, packet: &[FieldValue]) -> bool {
        self.value(packet).is_true()
    }

    /// A sum with an unknown is unknown, and a comparison with one is false.
    pub fn value<'a>(&'a self, packet: &'a [FieldValue]) -> FieldValue<'a> {
        use FieldValue::{Number, Text, Unknown};
        use PacketOperator::*;
        let (truth, borrowed) = (
            |it: bool| Number(it.into()),
            |it: &'a FieldValue| match it {
                Text(text) => Text(Cow::Borrowed(text)),
                other => other.clone(),
            },
        );
        match self {
            Self::Constant(value) => borrowed(value),
            Self::Field(at) => borrowed(&packet[*at]),
            Self::Defined(it) => it.value(packet),
            Self::Call(function, all) => match (function, all[0].value(packet)) {
                (PacketFunction::Has, it) => truth(it != Unknown),
                (PacketFunction::IsNumber, it) => truth(matches!(it, Number(_))),
                (PacketFunction::Lower, Text(text)) => Text(text.to_lowercase().into()),
                (PacketFunction::Lower, other) => other,
                (PacketFunction::StartsWith, it) => {
                    let both = it.text().zip(all[1].value(packet).text());
                    truth(both.is_some_and(|(whole, start)| whole.starts_with(&*start)))
                }
            },
            Self::Not(it) => truth(!it.holds(packet)),
            Self::In(it, members) => {
                let value = it.value(packet);
                truth(
                    value != Unknown && members.iter().any(|member| member.value(packet) == value),
                )
            }
            Self::If(all) => all[if all[0].holds(packet) { 1 } else { 2 }].value(packet),
            Self::Binary(Or, both) => truth(both.iter().any(|it| it.holds(packet))),
            Self::Binary(And, both) => truth(both.iter().all(|it| it.holds(packet))),
            Self::Binary(op, both) => match (op, both[0].value(packet), both[1].value(packet)) {
                (Equal | Unequal, a, b) => {
                    truth(a != Unknown && b != Unknown && (a == b) == (*op == Equal))
                }
                (_, Number(a), Number(b)) => match op {
                    Less => Some((a < b).into()),
                    AtMost => Some((a <= b).into()),
                    Greater => Some((a > b).into()),
                    AtLeast => Some((a >= b).into()),
                    Mask => Some(a & b),
                    Add => a.checked_add(b),
                    Subtract => a.checked_sub(b),
                    Multiply => a.checked_mul(b),
                    Divide => a.checked_div(b),
                    _ => a.checked_rem_euclid(b),
                }
                .map_or(Unknown, Number),
                (Less | AtMost | Greater | AtLeast, ..) => truth(false),
                _ => Unknown,
            },
        }
    }
}
