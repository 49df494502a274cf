//! Pictures of a module, as DOT or SVG: its architecture, its awaits and its states.

mod layout;
mod parts;
mod states;
mod svg;
#[cfg(test)]
mod tests;

use petgraph::dot::Dot;
use petgraph::graph::{DiGraph, EdgeReference};
use refine_lang::{Diagnostic, visible};
use serde::Serialize;

pub(super) use layout::Drawing;
pub use parts::Parts;
pub(super) use parts::{End, local};
pub use states::state_graph;

/// A list in a label is cut short after this many items, and wrapped at this column.
const MOST_ITEMS: usize = 12;
const LABEL_WIDTH: usize = 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphFormat {
    Dot,
    Svg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    Plain,
    /// A state that the module can start in.
    Initial,
    /// Where inputs come from, or outputs go to.
    Environment,
}

/// Lines of text, without control characters.
#[derive(Clone, Debug)]
struct Label(Vec<String>);

#[derive(Clone, Debug)]
struct Vertex {
    label: Label,
    role: Role,
}

#[derive(Debug, Default)]
pub struct Graph(DiGraph<Vertex, Label>);

impl Label {
    fn new(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self(lines.into_iter().map(|line| line.as_ref().chars().map(visible).collect()).collect())
    }

    fn list(items: &[String]) -> Self {
        let mut shown = items[..items.len().min(MOST_ITEMS)].to_vec();
        if shown.len() < items.len() {
            shown.push(format!("and {} more", items.len() - shown.len()));
        }
        shown.iter_mut().rev().skip(1).for_each(|item| item.push(','));
        let pieces = shown.iter().flat_map(|item| item.split_inclusive(" |")).map(str::trim);
        Self::new(super::text::wrap(pieces, LABEL_WIDTH))
    }

    /// In DOT a line is set flush left by the break that ends it.
    fn for_dot(&self) -> String {
        self.0.iter().flat_map(|line| [line, "\n"]).collect()
    }
}

impl Graph {
    pub fn render(&self, format: GraphFormat) -> Result<String, Diagnostic> {
        match format {
            GraphFormat::Dot => Ok(self.dot()),
            GraphFormat::Svg => Drawing::new(self).map(|drawing| svg::render(&drawing)),
        }
    }

    fn dot(&self) -> String {
        let texts = self.0.map(|_, vertex| vertex.label.for_dot(), |_, label| label.for_dot());
        let plain = |_, _: EdgeReference<'_, String>| String::new();
        let look = |_, (node, _)| match self.0[node as petgraph::graph::NodeIndex].role {
            Role::Plain => "shape = box".to_owned(),
            Role::Initial => "shape = box, penwidth = 3".to_owned(),
            Role::Environment => "shape = box, style = dashed".to_owned(),
        };
        Dot::with_attr_getters(&texts, &[], &plain, &look).to_string()
    }
}

fn too_large(message: String) -> Diagnostic {
    Diagnostic::error("graph::too-large", message)
}
