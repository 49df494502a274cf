//! A graph with labels, before it has a layout.

use petgraph::dot::Dot;
use petgraph::graph::{DiGraph, EdgeReference};
use refine_lang::{Diagnostic, visible};
use serde::Serialize;

use crate::report::text;

/// A list in a label is cut short after this many items, and wrapped at this column.
const MOST_ITEMS: usize = 12;

const LABEL_WIDTH: usize = 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum VertexRole {
    Plain,
    /// A state that the module can start in.
    Initial,
    /// Where inputs come from, or outputs go to.
    Environment,
}

/// Lines of text, without control characters.
#[derive(Clone, Debug)]
pub(super) struct Caption(pub(super) Vec<String>);

#[derive(Clone, Debug)]
pub(super) struct Vertex {
    pub(super) label: Caption,
    pub(super) role: VertexRole,
}

#[derive(Debug, Default)]
pub struct Graph(pub(super) DiGraph<Vertex, Caption>);

impl Caption {
    pub(super) fn new(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self(lines.into_iter().map(|line| line.as_ref().chars().map(visible).collect()).collect())
    }

    pub(super) fn list(items: &[String]) -> Self {
        let mut shown = items[..items.len().min(MOST_ITEMS)].to_vec();
        if shown.len() < items.len() {
            shown.push(format!("and {} more", items.len() - shown.len()));
        }
        shown.iter_mut().rev().skip(1).for_each(|item| item.push(','));
        let pieces = shown.iter().flat_map(|item| item.split_inclusive(" |")).map(str::trim);
        Self::new(text::wrap(pieces, LABEL_WIDTH))
    }

    /// In DOT a line is set flush left by the break that ends it.
    fn for_dot(&self) -> String {
        self.0.iter().flat_map(|line| [line, "\n"]).collect()
    }
}

impl Graph {
    pub(super) fn dot(&self) -> String {
        let texts = self.0.map(|_, vertex| vertex.label.for_dot(), |_, label| label.for_dot());
        let plain = |_, _: EdgeReference<'_, String>| String::new();
        let look = |_, (node, _)| match self.0[node as petgraph::graph::NodeIndex].role {
            VertexRole::Plain => "shape = box".to_owned(),
            VertexRole::Initial => "shape = box, penwidth = 3".to_owned(),
            VertexRole::Environment => "shape = box, style = dashed".to_owned(),
        };
        Dot::with_attr_getters(&texts, &[], &plain, &look).to_string()
    }
}

pub(super) fn too_large(message: String) -> Diagnostic {
    Diagnostic::error("graph::too-large", message)
}
