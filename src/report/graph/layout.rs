//! Gives a graph's boxes, arrows and labels their places, with `layout-rs`.
//!
//! That crate tests for cycles by following every path, which takes exponential time. So it gets a
//! graph without cycles, in an order in which each test ends at once.

use std::collections::VecDeque;

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, get_size_for_str};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Bfs, EdgeRef, VisitMap, Visitable};
use refine_lang::Diagnostic;
use serde::Serialize;

use super::{Graph, Label, Role, Vertex, too_large};

const MOST_NODES: usize = 200;
const MOST_ARROWS: usize = 400;
/// The time of the layout grows with the rows that arrows pass, summed over the arrows.
const MOST_ROWS_PASSED: usize = 2_000;

/// Up to this many pixels, straight arrows are worth any width that they take.
const WIDE: i64 = 1_600;

/// The crate takes a character for a square of this size, so each line of text counts as two.
const CHARACTER: usize = 8;
const PADDING: Point = Point { x: 16.0, y: 12.0 };

/// Coordinates are pixels, for a monospaced font of 13 pixels.
#[derive(Debug, Default, Serialize)]
pub struct Drawing {
    pub width: i64,
    pub height: i64,
    pub(super) boxes: Vec<Frame>,
    pub(super) arrows: Vec<Curve>,
    pub(super) lines: Vec<Line>,
}

#[derive(Debug, Serialize)]
pub(super) struct Frame {
    pub x: i64,
    pub y: i64,
    pub width: i64,
    pub height: i64,
    pub role: Role,
}

#[derive(Debug, Serialize)]
pub(super) struct Curve {
    /// As the `d` of an SVG path.
    pub path: String,
    /// Whether the head is at the start of the path.
    pub reversed: bool,
}

/// Text around a centre.
#[derive(Debug, Serialize)]
pub(super) struct Line {
    pub x: i64,
    pub y: i64,
    pub text: String,
    /// Whether it stands on an arrow, not in a box.
    pub free: bool,
}

impl Drawing {
    pub fn new(graph: &Graph) -> Result<Self, Diagnostic> {
        let ranks = ranks(graph);
        let graph = &graph.0;
        let mut arrows: Vec<(NodeIndex, NodeIndex, Arrow)> = Vec::new();
        for edge in graph.edge_references() {
            let arrow = Arrow { text: spaced(edge.weight()), look: look(), ..Arrow::default() };
            let (from, to) = (edge.source(), edge.target());
            let is_back = ranks[from.index()] > ranks[to.index()];
            arrows.push(if is_back { (to, from, arrow.reverse()) } else { (from, to, arrow) });
        }
        arrows.sort_by_key(|(from, ..)| ranks[from.index()]);
        check_size(graph.node_count(), &arrows)?;
        let [straight, packed] = [false, true].map(|packs| Self::placed(graph, &arrows, packs));
        let sprawls = straight.width > WIDE && straight.width > 2 * packed.width;
        Ok(if sprawls { packed } else { straight })
    }

    /// The crate either straightens arrows, or `packs` each row to the left.
    fn placed(
        graph: &DiGraph<Vertex, Label>,
        arrows: &[(NodeIndex, NodeIndex, Arrow)],
        packs: bool,
    ) -> Self {
        let mut visual = VisualGraph::new(Orientation::TopToBottom);
        visual.dag.set_validate(false);
        let handles: Vec<_> =
            graph.node_weights().map(|vertex| visual.add_node(element(&vertex.label))).collect();
        for (from, to, arrow) in arrows {
            visual.add_edge(arrow.clone(), handles[from.index()], handles[to.index()]);
        }
        let mut drawing = Self::default();
        if !handles.is_empty() {
            visual.do_it(false, false, packs, &mut drawing);
        }
        // The boxes are drawn in the order of their nodes.
        drawing.boxes.iter_mut().zip(graph.node_weights()).for_each(|(it, to)| it.role = to.role);
        drawing
    }

    fn cover(&mut self, corner: Point) {
        self.width = self.width.max((corner.x + PADDING.x) as i64);
        self.height = self.height.max((corner.y + PADDING.y) as i64);
    }
}

/// Positions in a search by breadth, which starts from where nothing leads, or where runs start.
fn ranks(Graph(graph): &Graph) -> Vec<usize> {
    let is_start = |&node: &NodeIndex| {
        graph[node].role == Role::Initial
            || graph.neighbors_directed(node, petgraph::Incoming).next().is_none()
    };
    let mut ranks = vec![usize::MAX; graph.node_count()];
    let mut search = Bfs { stack: VecDeque::new(), discovered: graph.visit_map() };
    let mut positions = 0..;
    for start in graph.node_indices().filter(is_start).chain(graph.node_indices()) {
        if search.discovered.visit(start) {
            search.stack.push_back(start);
        }
        for (node, position) in std::iter::from_fn(|| search.next(graph)).zip(&mut positions) {
            ranks[node.index()] = position;
        }
    }
    // The outputs belong at the bottom.
    for node in graph.externals(petgraph::Outgoing) {
        ranks[node.index()] += graph.node_count();
    }
    ranks
}

/// `arrows` come in a topological order.
fn check_size(nodes: usize, arrows: &[(NodeIndex, NodeIndex, Arrow)]) -> Result<(), Diagnostic> {
    let mut rows = vec![0; nodes];
    for (from, to, _) in arrows.iter().filter(|(from, to, _)| from != to) {
        rows[to.index()] = rows[to.index()].max(rows[from.index()] + 1);
    }
    let passed = arrows.iter().map(|(from, to, _)| rows[to.index()] - rows[from.index()]).sum();
    let amounts = [
        (nodes, MOST_NODES, "boxes"),
        (arrows.len(), MOST_ARROWS, "arrows"),
        (passed, MOST_ROWS_PASSED, "rows passed by arrows"),
    ];
    match amounts.into_iter().find(|(amount, most, _)| amount > most) {
        Some((amount, most, what)) => {
            Err(too_large(format!("this graph has {amount} {what}, and SVG is limited to {most}"))
                .help("show less with --depth or --vars, or write `--to dot` for Graphviz"))
        }
        None => Ok(()),
    }
}

fn look() -> StyleAttr {
    StyleAttr { font_size: CHARACTER, ..StyleAttr::simple() }
}

fn spaced(label: &Label) -> String {
    label.0.iter().flat_map(|line| [line, "\n\n"]).collect()
}

fn element(label: &Label) -> Element {
    let text = spaced(label);
    let size = get_size_for_str(&text, CHARACTER).add(PADDING);
    Element::create(ShapeKind::Box(text), look(), Orientation::TopToBottom, size)
}

impl RenderBackend for Drawing {
    fn draw_rect(
        &mut self,
        corner: Point,
        size: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
        self.cover(corner.add(size));
        let [x, y, width, height] = [corner.x, corner.y, size.x, size.y].map(|it| it as i64);
        self.boxes.push(Frame { x, y, width, height, role: Role::Plain });
    }

    fn draw_text(&mut self, centre: Point, text: &str, _: &StyleAttr) {
        let half = get_size_for_str(text, CHARACTER).scale(0.5);
        self.cover(centre.add(half));
        // The text of a box comes right after the box.
        let (x, y) = (centre.x as i64, centre.y as i64);
        let free = !self.boxes.last().is_some_and(|it| {
            (it.x..it.x + it.width).contains(&x) && (it.y..it.y + it.height).contains(&y)
        });
        for (row, line) in text.lines().enumerate().step_by(2) {
            let y = centre.y - half.y + ((row + 1) * CHARACTER) as f64;
            self.lines.push(Line { x, y: y as i64, text: line.to_owned(), free });
        }
    }

    /// The first pair is a point and its control, and each later one a control and its point.
    fn draw_arrow(
        &mut self,
        pairs: &[(Point, Point)],
        _: bool,
        (reversed, _): (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        let mut path = String::new();
        for (at, &(first, second)) in pairs.iter().enumerate() {
            self.cover(first);
            self.cover(second);
            let [first, second] = [first, second].map(|it| format!("{:.0} {:.0}", it.x, it.y));
            path += &match at {
                0 => format!("M{first}C{second}"),
                1 => format!(" {first} {second}"),
                _ => format!("S{first} {second}"),
            };
        }
        self.arrows.push(Curve { path, reversed });
    }

    // Only shapes that are not used here ask for these three.
    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
