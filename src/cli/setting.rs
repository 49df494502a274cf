//! Values as they are typed: `NAME=VALUE`, or `NAME!` for an event.

use refine_lang::Diagnostic;
use refine_lang::model::{Sort, Value, VarId};

use crate::traces::{Signal, Signals};

pub struct Setting<'a> {
    pub signal: &'a Signal,
    pub value: Value,
}

impl<'a> Setting<'a> {
    /// A private variable goes by its path, or by the last step of that if no other has it.
    pub fn parse(text: &str, signals: &'a Signals) -> Result<Self, Diagnostic> {
        let error = |message: String| Diagnostic::error("cli::setting", message);
        let parts = text.split_once('=').or_else(|| Some((text.strip_suffix('!')?, "true")));
        let (name, shown) =
            parts.map(|(name, shown)| (name.trim(), shown.trim())).ok_or_else(|| {
                error(format!("`{text}` gives no value"))
                    .help("write NAME=VALUE, or NAME! for an event")
            })?;
        let all = signals.all();
        let mut namesakes = all.iter().filter(|it| it.name.rsplit('/').next() == Some(name));
        let only = namesakes.next().filter(|_| namesakes.next().is_none());
        let signal = all.iter().find(|it| it.name == name).or(only).ok_or_else(|| {
            error(format!("no one variable is called `{name}`")).suggesting(
                name,
                all.iter().map(|it| it.name.as_str()),
                "name an element of an array as a[0], and a private variable by its path",
            )
        })?;
        let value = signal.sort().and_then(|sort| match sort {
            Sort::Bool | Sort::Event => shown.parse::<bool>().ok().map(Value::from),
            Sort::Enum(_) => sort.value_of_name(shown),
            sort => sort.value_of_number(shown.parse().ok()?),
        });
        value.map(|value| Self { signal, value }).ok_or_else(|| {
            error(format!("`{shown}` is no value of `{name}`"))
                .help(format!("its type is {}", signal.ty))
        })
    }

    /// The value of each scalar.
    pub fn scalars(&self) -> impl Iterator<Item = (VarId, Value)> {
        let is_word = matches!(self.signal.sort(), Some(Sort::Word { .. }));
        let value = move |bit: usize| if is_word { self.value >> bit & 1 } else { self.value };
        self.signal.vars.iter().enumerate().map(move |(bit, &var)| (var, value(bit)))
    }
}
