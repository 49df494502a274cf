//! Places in the text.

use refine_lang::source::{Sources, Span};
use serde_json::Value as Json;

/// Adds the place to an object. Its fields are there, as null, even without one.
pub fn placed(mut object: Json, span: Option<Span>, sources: &Sources) -> Json {
    let place = span.map(|span| sources.locate(span));
    object["file"] = place.map(|place| place.file).into();
    object["line"] = place.map(|place| place.line).into();
    object["column"] = place.map(|place| place.column).into();
    object
}
