use petgraph::graph::NodeIndex;

use super::{Caption, Drawing, Graph, GraphFormat, Vertex, VertexRole};

fn graph(nodes: usize, text: &str, edges: impl IntoIterator<Item = (usize, usize)>) -> Graph {
    let mut graph = Graph::default();
    for _ in 0..nodes {
        graph.0.add_node(Vertex { label: Caption::new([text]), role: VertexRole::Plain });
    }
    for (from, to) in edges {
        let label = Caption::new((from % 3 > 0).then_some(text));
        graph.0.update_edge(NodeIndex::new(from), NodeIndex::new(to), label);
    }
    graph
}

#[test]
fn labels_stay_text() {
    let graph = graph(2, "<b>&\"];\\N\u{1b}\u{ffff}", [(1, 0)]);
    let svg = graph.render(GraphFormat::Svg).unwrap();
    assert_eq!(svg.matches(">&lt;b&gt;&amp;\"];\\N\u{fffd}\u{fffd}</text>").count(), 3, "{svg}");
    let dot = graph.render(GraphFormat::Dot).unwrap();
    assert_eq!(dot.matches("label = \"<b>&\\\"];\\\\N\u{fffd}").count(), 3, "{dot}");
}

#[test]
fn random_graphs_are_drawn_whole_and_no_boxes_overlap() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let nodes = random.usize(1..30);
        let count = random.usize(..=2 * nodes);
        let graph = graph(
            nodes,
            "name",
            (0..count).map(|_| (random.usize(..nodes), random.usize(..nodes))),
        );
        let Drawing { boxes, arrows, lines, width, height } = Drawing::new(&graph).unwrap();
        let loops = lines.iter().filter(|line| line.text == "\u{21bb}").count();
        assert_eq!(
            (boxes.len(), arrows.len() + loops),
            (nodes, graph.0.edge_count()),
            "seed {seed}"
        );
        for (at, a) in boxes.iter().enumerate() {
            assert!(a.x >= 0 && a.y >= 0 && a.x + a.width <= width && a.y + a.height <= height);
            for b in &boxes[..at] {
                let share_x = a.x < b.x + b.width && b.x < a.x + a.width;
                assert!(!(share_x && a.y < b.y + b.height && b.y < a.y + a.height), "seed {seed}");
            }
        }
    }
}

/// It has more than 2^60 paths, and `layout-rs` would follow them all.
#[test]
fn a_braid_is_drawn_and_a_longer_one_refused() {
    let braid = |nodes| graph(nodes, "x", (2..nodes).rev().flat_map(|n| [(n - 2, n), (n - 1, n)]));
    assert_eq!(Drawing::new(&braid(100)).unwrap().arrows.len(), 196);
    assert_eq!(Drawing::new(&braid(201)).unwrap_err().code, "graph::too-large");
}
