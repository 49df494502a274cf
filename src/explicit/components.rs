//! Strongly connected components of graphs with millions of edges, in one pass and without recursion.
//!
//! Gabow, "Path-based depth-first search for strong and biconnected components" (2000).

const UNSEEN: u32 = u32::MAX;

/// For each node up to the largest in `edges`, a node that stands for its component.
pub fn strong_components(edges: &[[u32; 2]]) -> Vec<u32> {
    let count = edges.iter().flatten().max().map_or(0, |&last| last as usize + 1);
    let (starts, targets) = by_source(edges, count);
    let (mut components, mut positions) = (vec![UNSEEN; count], vec![UNSEEN; count]);
    // The nodes without a component yet, and the positions among them at which one may begin.
    let (mut open, mut roots) = (Vec::new(), Vec::new());
    // Each node on the path with its next edge.
    let mut path: Vec<(u32, u32)> = Vec::new();
    let mut entries = 0..count as u32;
    loop {
        let next = match path.last_mut() {
            None => match entries.next() {
                Some(entry) => entry,
                None => return components,
            },
            Some((node, edge)) if *edge < starts[*node as usize + 1] => {
                *edge += 1;
                targets[*edge as usize - 1]
            }
            Some(&mut (node, _)) => {
                path.pop();
                if let Some(root) = roots.pop_if(|root| *root == positions[node as usize]) {
                    open.drain(root as usize..).for_each(|it: u32| components[it as usize] = node);
                }
                continue;
            }
        };
        let position = positions[next as usize];
        if position == UNSEEN {
            positions[next as usize] = open.len() as u32;
            roots.push(open.len() as u32);
            open.push(next);
            path.push((next, starts[next as usize]));
        } else if components[next as usize] == UNSEEN {
            while roots.pop_if(|root| *root > position).is_some() {}
        }
    }
}

/// The targets of all edges by their sources, and where those of each source start.
pub fn by_source(edges: &[[u32; 2]], nodes: usize) -> (Vec<u32>, Vec<u32>) {
    let (mut starts, mut targets) = (vec![0_u32; nodes + 1], vec![0; edges.len()]);
    edges.iter().for_each(|&[from, _]| starts[from as usize] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    for &[from, to] in edges.iter().rev() {
        starts[from as usize] -= 1;
        targets[starts[from as usize] as usize] = to;
    }
    (starts, targets)
}

#[cfg(test)]
mod tests {
    use petgraph::algo::kosaraju_scc;
    use petgraph::graph::DiGraph;

    use super::*;

    #[test]
    fn the_components_of_random_graphs_are_those_of_petgraph() {
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..2000 {
            let nodes = rng.u32(1..12);
            let edges =
                Vec::from_iter((0..rng.u32(..20)).map(|_| [0; 2].map(|_| rng.u32(..nodes))));
            let found = strong_components(&edges);
            let graph = DiGraph::<(), ()>::from_edges(edges.iter().map(|&[a, b]| (a, b)));
            for component in kosaraju_scc(&graph) {
                let name = found[component[0].index()];
                assert!(component.iter().all(|it| found[it.index()] == name), "{edges:?}");
                assert_eq!(found.iter().filter(|&&it| it == name).count(), component.len());
            }
        }
    }
}
