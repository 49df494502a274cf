//! Values of any type as they are typed, which is how reports write them.

use refine_lang::model::{Sort, Type, Value, Variants};

/// The pieces between the separators that stand outside all brackets, without the empty ones.
pub fn split_outside_brackets(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut depth = 0_usize;
    let pieces = text.split(|c: char| {
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && is_separator(c)
    });
    pieces.map(str::trim).filter(|piece| !piece.is_empty()).collect()
}

pub fn items(text: &str) -> Vec<&str> {
    split_outside_brackets(text, |c| c == ',')
}

/// The name and the arguments of `name(a, b)`, or of a name alone.
pub fn call(text: &str) -> Option<(&str, Vec<&str>)> {
    match text.split_once('(') {
        Some((name, rest)) => Some((name.trim(), items(rest.strip_suffix(')')?))),
        None => Some((text, Vec::new())),
    }
}

/// The cells of the value, if the text is one of the type. An event is given by what it carries.
pub fn cells(ty: &Type, text: &str) -> Option<Vec<Value>> {
    let elements = |element: &Type| -> Option<Vec<Vec<Value>>> {
        let within = |[open, close]: [char; 2]| text.strip_prefix(open)?.strip_suffix(close);
        let listed = within(['[', ']']).or(within(['{', '}'])).or((text == "empty").then_some(""));
        items(listed?).into_iter().map(|item| cells(element, item)).collect()
    };
    match ty {
        Type::Plain(sort) => Some(vec![plain(sort, text)?]),
        Type::Array { element, .. } => {
            Some(elements(element)?.concat()).filter(|all| all.len() == ty.cell_count())
        }
        Type::Variants(it) => variant(it, ty.cell_count(), text),
        Type::Collection(it) => it.cells_of(elements(&it.element)?),
        Type::Event(carried) => Some([vec![1], cells(carried, text)?].concat()),
    }
}

fn plain(sort: &Sort, text: &str) -> Option<Value> {
    match sort {
        Sort::Timer(_) if matches!(text, "running" | "stopped") => Some((text == "running").into()),
        Sort::Bool | Sort::Event | Sort::Timer(_) => text.parse::<bool>().ok().map(Value::from),
        Sort::Enum(_) => sort.value_of_name(text),
        _ => sort.value_of_number(text.parse().ok()?),
    }
}

/// Fields come in their order or by their names, and one with a default may be left out.
fn variant(ty: &Variants, cell_count: usize, text: &str) -> Option<Vec<Value>> {
    let (name, arguments) = call(text)?;
    let mut all = vec![0; cell_count];
    all[0] = ty.tag.value_of_name(name)?;
    let slots = &ty.slots[all[0] as usize];
    let mut given = vec![None; slots.len()];
    for (at, argument) in arguments.into_iter().enumerate() {
        let (at, value) = match split_outside_brackets(argument, |c| c == ':')[..] {
            [name, value] => (slots.iter().position(|it| ty.fields[it.field].name == name)?, value),
            _ => (at, argument),
        };
        given.get_mut(at)?.replace(value).is_none().then_some(())?;
    }
    for (slot, value) in slots.iter().zip(given) {
        let field = &ty.fields[slot.field];
        let own = value.map_or_else(|| slot.default.clone(), |text| cells(&field.ty, text))?;
        all[field.cells.clone()].copy_from_slice(&own);
    }
    Some(all)
}
