//! A JSON value as the cells of a type, or why it does not fit.

use refine_lang::Diagnostic;
use refine_lang::model::{Collection, CollectionKind, Decl, Sort, Type, Value, Variants};
use serde_json::Value as Json;

use super::values::may_be_left_out;

/// Doubles tell all whole numbers apart up to here.
const LARGEST_EXACT_DOUBLE: f64 = ((1_u64 << 53) - 1) as f64;
const LONGEST_QUOTED_VALUE: usize = 60;

/// None is unknown.
type Cells = Vec<Option<Value>>;

/// The part of a value that does not fit, and the type that it should have.
pub(super) struct Misfit<'a> {
    ty: &'a Type,
    json: &'a Json,
    problem: Problem<'a>,
}

enum Problem<'a> {
    Shape,
    UnknownVariant(&'a str),
    /// Each with the tag of the variant.
    UnknownField(Value, &'a str),
    MissingField(Value, &'a str),
    UnknownElement,
}

pub(super) fn encode<'a>(ty: &'a Type, json: &'a Json) -> Result<Cells, Misfit<'a>> {
    let misfit = |problem: Problem<'a>| Misfit { ty, json, problem };
    match (ty, json) {
        (_, Json::Null) => Ok(vec![None; ty.cell_count()]),
        (Type::Plain(sort), _) => Ok(vec![Some(scalar(sort, json).ok_or(misfit(Problem::Shape))?)]),
        (Type::Array { index, element }, Json::Array(items))
            if items.len() as Value == index.max() + 1 =>
        {
            let is_absent = |item: &&Json| item.is_null() && may_be_left_out(element);
            in_a_row(element, items.iter().map(|item| Some(item).filter(|it| !is_absent(it))))
        }
        (Type::Array { index, element }, Json::Object(items)) if may_be_left_out(element) => {
            let given: Vec<_> = (0..=index.max()).map(|at| items.get(&index.show(at))).collect();
            if given.iter().flatten().count() < items.len() {
                return Err(misfit(Problem::Shape));
            }
            in_a_row(element, given)
        }
        (Type::Event(carried), _) => Ok([vec![Some(1)], encode(carried, json)?].concat()),
        (Type::Variants(variants), _) => variant(ty, variants, json),
        (Type::Collection(of), Json::Array(items)) => {
            collection(of, in_a_row(&of.element, items.iter().map(Some))?).map_err(misfit)
        }
        _ => Err(misfit(Problem::Shape)),
    }
}

/// An item that is left out is all zeros.
fn in_a_row<'a>(
    element: &'a Type,
    items: impl IntoIterator<Item = Option<&'a Json>>,
) -> Result<Cells, Misfit<'a>> {
    let mut cells = Vec::new();
    for item in items {
        match item {
            Some(item) => cells.extend(encode(element, item)?),
            None => cells.resize(cells.len() + element.cell_count(), Some(0)),
        }
    }
    Ok(cells)
}

fn variant<'a>(ty: &'a Type, variants: &'a Variants, json: &'a Json) -> Result<Cells, Misfit<'a>> {
    let misfit = |problem: Problem<'a>| Misfit { ty, json, problem };
    let (name, given) = match json {
        Json::String(name) => (name, None),
        Json::Object(members) if members.len() == 1 => match members.iter().next() {
            Some((name, Json::Object(fields))) => (name, Some(fields)),
            _ => return Err(misfit(Problem::Shape)),
        },
        _ => return Err(misfit(Problem::Shape)),
    };
    let tag = variants.tag.value_of_name(name).ok_or(misfit(Problem::UnknownVariant(name)))?;
    let is_own = |name: &&String| field_names(variants, tag).any(|own| own == *name);
    if let Some(stranger) = given.into_iter().flat_map(|it| it.keys()).find(|it| !is_own(it)) {
        return Err(misfit(Problem::UnknownField(tag, stranger)));
    }
    let mut cells = vec![Some(0); ty.cell_count()];
    cells[0] = Some(tag);
    for slot in &variants.slots[tag as usize] {
        let field = &variants.fields[slot.field];
        let value = match (given.and_then(|it| it.get(&field.name)), &slot.default) {
            (Some(value), _) => encode(&field.ty, value)?,
            (None, Some(default)) => default.iter().copied().map(Some).collect(),
            (None, None) => return Err(misfit(Problem::MissingField(tag, &field.name))),
        };
        cells[field.cells.clone()].copy_from_slice(&value);
    }
    Ok(cells)
}

fn field_names(variants: &Variants, tag: Value) -> impl Iterator<Item = &str> {
    variants.slots[tag as usize].iter().map(|slot| variants.fields[slot.field].name.as_str())
}

/// `elements` are the cells of one after another.
fn collection(of: &Collection, elements: Cells) -> Result<Cells, Problem<'static>> {
    let width = of.element.cell_count();
    let known = elements.chunks(width).map(|it| it.iter().map(|c| c.unwrap_or(0)).collect());
    let mut cells: Cells =
        of.cells_of(known).ok_or(Problem::Shape)?.into_iter().map(Some).collect();
    if of.kind == CollectionKind::List {
        cells[1..][..elements.len()].copy_from_slice(&elements);
    } else if elements.contains(&None) {
        return Err(Problem::UnknownElement);
    }
    Ok(cells)
}

pub(super) fn scalar(sort: &Sort, json: &Json) -> Option<Value> {
    match sort {
        Sort::Bool | Sort::Event | Sort::Timer(_) => json.as_bool().map(Value::from),
        Sort::Enum(_) => sort.value_of_name(json.as_str()?),
        _ => {
            // Data frames write 3 as 3.0 in a column that has gaps.
            let is_whole = |it: &f64| it.fract() == 0.0 && it.abs() <= LARGEST_EXACT_DOUBLE;
            let double = || json.as_f64().filter(is_whole).map(|it| it as i128);
            sort.value_of_number(json.as_number()?.as_i128().or_else(double)?)
        }
    }
}

impl Misfit<'_> {
    pub fn diagnostic(&self, decl: &Decl) -> Diagnostic {
        let Self { ty, json, problem } = self;
        let mut shown = json.to_string();
        if shown.len() > LONGEST_QUOTED_VALUE {
            shown.replace_range(shown.floor_char_boundary(LONGEST_QUOTED_VALUE).., "…");
        }
        let what = match &decl.ty {
            whole if whole == *ty => "",
            Type::Event(carried) if **carried == **ty => "",
            Type::Array { .. } if decl.ty.leaf().is_some() => "an element of ",
            _ => "a part of ",
        };
        let message = format!("{shown} is no value of {what}`{}`", decl.name);
        let error = Diagnostic::error("log::bad-value", message);
        match (problem, ty) {
            (Problem::UnknownVariant(name), Type::Variants(it)) => {
                let names: Vec<String> = (0..=it.tag.max()).map(|tag| it.tag.show(tag)).collect();
                error.suggesting(name, names.iter().map(String::as_str), expectation(ty))
            }
            (Problem::UnknownField(tag, name), Type::Variants(it)) => error.suggesting(
                name,
                field_names(it, *tag),
                format!("it has no field `{name}`: write {}", pattern(it, *tag)),
            ),
            (Problem::MissingField(tag, name), Type::Variants(it)) => error.help(format!(
                "the field `{name}` has no default: write {}, with null for what is unknown",
                pattern(it, *tag)
            )),
            (Problem::UnknownElement, _) => {
                error.help("a set or a bag is known whole, or else it is null as a whole")
            }
            (_, Type::Plain(Sort::Enum(names))) => error.suggesting(
                json.as_str().unwrap_or_default(),
                names.iter().map(String::as_str),
                expectation(ty),
            ),
            _ if **json == Json::Bool(false) && may_be_left_out(&decl.ty) => error.help(
                "leave out an event with a value when it does not occur; in an array it is null",
            ),
            _ => error.help(expectation(ty)),
        }
    }
}

fn expectation(ty: &Type) -> String {
    match ty {
        Type::Plain(Sort::Bool | Sort::Event) => {
            "expected true or false, without quotes".to_owned()
        }
        Type::Plain(Sort::Timer(_)) => {
            "expected true while it runs and else false, without quotes".to_owned()
        }
        Type::Plain(Sort::Enum(names)) => {
            format!("expected one of these, as a string: {}", names.join(", "))
        }
        Type::Plain(sort) => {
            let (low, high) = (sort.number(0), sort.number(sort.max()));
            format!("expected a whole number from {low} to {high}, without quotes")
        }
        Type::Array { index, .. } => format!("expected an array of {} elements", index.max() + 1),
        Type::Variants(it) => {
            let patterns: Vec<String> = (0..=it.tag.max()).map(|tag| pattern(it, tag)).collect();
            format!("expected {}", patterns.join(" or "))
        }
        Type::Collection(it) if it.kind == CollectionKind::Set => "expected an array".to_owned(),
        Type::Collection(it) => format!("expected an array of at most {} elements", it.capacity),
        Type::Event(carried) => expectation(carried),
    }
}

/// As in `{"Data": {"n": …}}`.
fn pattern(variants: &Variants, tag: Value) -> String {
    let fields: Vec<String> = field_names(variants, tag).map(|it| format!("\"{it}\": …")).collect();
    match variants.tag.show(tag) {
        name if fields.is_empty() => format!("\"{name}\""),
        name => format!("{{\"{name}\": {{{}}}}}", fields.join(", ")),
    }
}
