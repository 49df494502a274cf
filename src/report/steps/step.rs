//! One step of an explanation.

use serde::Serialize;

/// A sentence names at most this many things.
const MOST_NAMES: usize = 8;

#[derive(Debug, Serialize)]
pub struct ExplainedStep {
    pub title: String,
    pub text: String,
    /// Lines that illustrate it, such as those of a module or of a run.
    pub listing: Vec<String>,
}

impl ExplainedStep {
    pub(super) fn new(title: impl Into<String>, text: String) -> Self {
        Self { title: title.into(), text, listing: Vec::new() }
    }
}

/// "a", "a and b", "a, b and c".
pub(super) fn listed(names: &[impl AsRef<str>]) -> String {
    let mut shown: Vec<String> =
        names.iter().take(MOST_NAMES).map(|name| name.as_ref().to_owned()).collect();
    if shown.len() < names.len() {
        shown.push(format!("{} more", names.len() - shown.len()));
    }
    match shown.split_last() {
        None => "nothing".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}
