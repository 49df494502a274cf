//! The expressions of an ITF trace as the values of a log.

use refine_lang::model::{Collection, CollectionKind, Sort, Type, Variants};
use serde_json::{Map, Value as Json, json};

use super::encode::scalar;

/// None for an event with a value that does not occur. What is not understood stays as it is, for
/// the reader of logs to refuse.
pub(super) fn as_in_a_log(ty: &Type, value: &Json) -> Option<Json> {
    match (ty, value["tag"].as_str()) {
        (Type::Event(_), Some("None")) => None,
        (Type::Event(carried), Some("Some")) => {
            Some(plain(carried, value.get("value").unwrap_or(value)))
        }
        (Type::Event(carried), _) => Some(plain(carried, value)),
        _ => Some(plain(ty, value)),
    }
}

fn plain(ty: &Type, value: &Json) -> Json {
    let understood = match ty {
        Type::Plain(Sort::Enum(_)) => {
            value.get("tag").filter(|_| is_unit(&value["value"])).cloned()
        }
        Type::Plain(_) | Type::Event(_) => big_integer(value),
        Type::Array { index, element } => array(index, element, value),
        Type::Variants(it) => variant(it, value),
        Type::Collection(it) => collection(it, value),
    };
    understood.unwrap_or_else(|| value.clone())
}

fn big_integer(value: &Json) -> Option<Json> {
    value["#bigint"].as_str()?.parse().ok().map(Json::Number)
}

/// Quint writes the empty tuple, and once wrote the empty record.
fn is_unit(value: &Json) -> bool {
    *value == json!({"#tup": []}) || *value == json!({})
}

fn pairs(value: &Json) -> Option<Vec<(&Json, &Json)>> {
    let pairs = value["#map"].as_array()?.iter().map(|pair| match &pair.as_array()?[..] {
        [key, item] => Some((key, item)),
        _ => None,
    });
    pairs.collect()
}

fn array(index: &Sort, element: &Type, value: &Json) -> Option<Json> {
    let convert = |item: &Json| as_in_a_log(element, item).unwrap_or_default();
    if let Json::Array(items) = value {
        return Some(items.iter().map(convert).collect());
    }
    let pairs = pairs(value)?;
    let mut items = vec![None; pairs.len()];
    for (key, item) in pairs {
        let position = scalar(index, &plain(&index.clone().into(), key))?;
        *items.get_mut(usize::try_from(position).ok()?)? = Some(convert(item));
    }
    // A key that is given twice leaves a gap.
    items.into_iter().collect()
}

/// The only value of an enumeration may also be a bare record.
fn variant(variants: &Variants, value: &Json) -> Option<Json> {
    let tag = value["tag"].as_str().filter(|it| variants.tag.value_of_name(it).is_some());
    let (name, record) = match (tag, variants.tag.max()) {
        (Some(tag), _) if is_unit(&value["value"]) => return Some(tag.into()),
        (Some(tag), _) => (tag.to_owned(), &value["value"]),
        (None, 0) => (variants.tag.show(0), value),
        (None, _) => return None,
    };
    let field = |(name, value): (&String, &Json)| {
        Some((name.clone(), plain(&variants.fields[variants.field(name)?].ty, value)))
    };
    let fields: Map<String, Json> = record.as_object()?.iter().map(field).collect::<Option<_>>()?;
    Some(json!({name: fields}))
}

fn collection(of: &Collection, value: &Json) -> Option<Json> {
    if let Some(items) =
        value.get("#set").filter(|_| of.kind != CollectionKind::List).unwrap_or(value).as_array()
    {
        return Some(items.iter().map(|item| plain(&of.element, item)).collect());
    }
    let mut items = Vec::new();
    for (item, count) in pairs(value).filter(|_| of.kind == CollectionKind::Bag)? {
        let count = big_integer(count).as_ref().unwrap_or(count).as_u64()?;
        // One too many is enough to be refused.
        let count = count.min((of.capacity + 1 - items.len()) as u64);
        items.extend(std::iter::repeat_n(plain(&of.element, item), count as usize));
    }
    Some(items.into())
}
