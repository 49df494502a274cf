//! Gives a graph's boxes, arrows and labels their places, with `layout-rs`.
//!
//! That crate tests for cycles by following every path, which takes exponential time. So it gets a
//! graph without cycles, in an order in which each test ends at once. An arrow from a node to itself
//! would come out as a sliver, so it is written into the box.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::panic::catch_unwind;

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, get_size_for_str};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use petgraph::graph::NodeIndex;
use petgraph::visit::{Bfs, EdgeRef, VisitMap, Visitable};
use refine_lang::Diagnostic;
use serde::Serialize;

use super::{Caption, Graph, Vertex, VertexRole, too_large};

const MOST_NODES: usize = 200;
const MOST_ARROWS: usize = 400;
const MOST_ROWS_PASSED: usize = 1_000;
/// Beyond this, the search for fewer crossings would take minutes.
const MOST_ROWS_UNTANGLED: usize = 150;
/// In a box, this heads the label of an arrow from the box to itself.
const LOOP: &str = "\u{21bb}";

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
    pub(super) lines: Vec<TextLine>,
}

#[derive(Debug, Serialize)]
pub(super) struct Frame {
    pub x: i64,
    pub y: i64,
    pub width: i64,
    pub height: i64,
    pub role: VertexRole,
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
pub(super) struct TextLine {
    pub x: i64,
    pub y: i64,
    pub text: String,
    /// Whether it stands on an arrow, not in a box.
    pub free: bool,
}

/// A graph as the crate can take it.
struct Sketch {
    boxes: Vec<Vertex>,
    /// None leads backwards or to its own start, and they are sorted by their starts.
    arrows: Vec<(NodeIndex, NodeIndex, Arrow)>,
}

impl Sketch {
    fn new(graph: &Graph) -> Self {
        let ranks = ranks(graph);
        let mut boxes: Vec<Vertex> = graph.0.node_weights().cloned().collect();
        let mut arrows = Vec::new();
        for edge in graph.0.edge_references() {
            let arrow = Arrow { text: spaced(edge.weight()), look: look(), ..Arrow::default() };
            let (from, to) = (edge.source(), edge.target());
            match ranks[from.index()].cmp(&ranks[to.index()]) {
                Ordering::Less => arrows.push((from, to, arrow)),
                Ordering::Greater => arrows.push((to, from, arrow.reverse())),
                Ordering::Equal => {
                    let lines = &mut boxes[from.index()].label.0;
                    lines.push(LOOP.to_owned());
                    lines.extend_from_slice(&edge.weight().0);
                }
            }
        }
        arrows.sort_by_key(|(from, ..)| ranks[from.index()]);
        Self { boxes, arrows }
    }

    /// The rows that the arrows pass, summed. The time of the layout grows with it.
    fn rows_passed(&self) -> usize {
        let mut rows = vec![0; self.boxes.len()];
        for (from, to, _) in &self.arrows {
            rows[to.index()] = rows[to.index()].max(rows[from.index()] + 1);
        }
        self.arrows.iter().map(|(from, to, _)| rows[to.index()] - rows[from.index()]).sum()
    }

    fn check_size(&self) -> Result<(), Diagnostic> {
        let amounts = [
            (self.boxes.len(), MOST_NODES, "boxes"),
            (self.arrows.len(), MOST_ARROWS, "arrows"),
            (self.rows_passed(), MOST_ROWS_PASSED, "rows passed by arrows"),
        ];
        let Some((amount, most, what)) = amounts.into_iter().find(|it| it.0 > it.1) else {
            return Ok(());
        };
        Err(too_large(format!("this graph has {amount} {what}, and SVG is limited to {most}"))
            .help("show less with --depth or --vars, or write `--to dot` for Graphviz"))
    }

    fn draw(&self, spacing: Spacing) -> Drawing {
        let mut visual = VisualGraph::new(Orientation::TopToBottom);
        visual.dag.set_validate(false);
        let handles: Vec<_> =
            self.boxes.iter().map(|vertex| visual.add_node(element(&vertex.label))).collect();
        for (from, to, arrow) in &self.arrows {
            visual.add_edge(arrow.clone(), handles[from.index()], handles[to.index()]);
        }
        let mut drawing = Drawing::default();
        if !handles.is_empty() {
            let stays_tangled = self.rows_passed() > MOST_ROWS_UNTANGLED;
            visual.do_it(false, stays_tangled, spacing == Spacing::Packed, &mut drawing);
        }
        // The boxes are drawn in the order of their nodes.
        drawing.boxes.iter_mut().zip(&self.boxes).for_each(|(frame, it)| frame.role = it.role);
        drawing
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spacing {
    /// For straight arrows.
    Aligned,
    /// Each row is pushed to the left.
    Packed,
}

impl Drawing {
    pub fn new(graph: &Graph) -> Result<Self, Diagnostic> {
        let sketch = Sketch::new(graph);
        sketch.check_size()?;
        // Straightening one arrow can push it over the next, and the crate then fails an assertion.
        let Ok(aligned) = catch_unwind(|| sketch.draw(Spacing::Aligned)) else {
            return Ok(sketch.draw(Spacing::Packed));
        };
        let packed = (aligned.width > WIDE).then(|| sketch.draw(Spacing::Packed));
        Ok(packed.filter(|packed| 2 * packed.width < aligned.width).unwrap_or(aligned))
    }

    fn cover(&mut self, corner: Point) {
        self.width = self.width.max((corner.x + PADDING.x) as i64);
        self.height = self.height.max((corner.y + PADDING.y) as i64);
    }
}

/// Positions in a search by breadth, which starts from where nothing leads, or where runs start.
fn ranks(Graph(graph): &Graph) -> Vec<usize> {
    let is_start = |&node: &NodeIndex| {
        graph[node].role == VertexRole::Initial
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

fn look() -> StyleAttr {
    StyleAttr { font_size: CHARACTER, ..StyleAttr::simple() }
}

fn spaced(label: &Caption) -> String {
    label.0.iter().flat_map(|line| [line, "\n\n"]).collect()
}

fn element(label: &Caption) -> Element {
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
        self.boxes.push(Frame { x, y, width, height, role: VertexRole::Plain });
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
            self.lines.push(TextLine { x, y: y as i64, text: line.to_owned(), free });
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
