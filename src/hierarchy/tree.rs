//! Trees whose leaves are numbered from 0.

/// The leaves are the first nodes, and every node comes before its parent.
#[derive(Clone, Debug)]
pub struct Tree {
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
struct Node {
    children: Vec<usize>,
    parent: Option<usize>,
    height: usize,
    leaves: usize,
}

impl Tree {
    /// Leaves that are yet to be joined.
    pub fn of_leaves(leaves: usize) -> Self {
        Self {
            nodes: vec![Node { children: Vec::new(), parent: None, height: 0, leaves: 1 }; leaves],
        }
    }

    /// The tree with leaf `i` hung under node `homes[i]` of an outline, less the nodes that join
    /// nothing. The outline lists each node with its parent, children first.
    pub fn hung(
        outline: impl ExactSizeIterator<Item = (usize, Option<usize>)>,
        homes: &[usize],
    ) -> Self {
        let mut tree = Self::of_leaves(homes.len());
        let mut below = vec![Vec::new(); outline.len()];
        homes.iter().enumerate().for_each(|(leaf, &home)| below[home].push(leaf));
        for (node, parent) in outline {
            let children = std::mem::take(&mut below[node]);
            let joined = (!children.is_empty()).then(|| tree.join(children));
            if let Some(parent) = parent {
                below[parent].extend(joined);
            }
        }
        tree
    }

    /// This tree as an outline for [`Tree::hung`].
    pub fn outline(&self) -> impl ExactSizeIterator<Item = (usize, Option<usize>)> {
        self.nodes.iter().map(|node| node.parent).enumerate()
    }

    /// A parent for nodes that have none, or the node itself if there is just one.
    pub fn join(&mut self, children: Vec<usize>) -> usize {
        if let [only] = children[..] {
            return only;
        }
        let node = self.nodes.len();
        children.iter().for_each(|&child| self.nodes[child].parent = Some(node));
        let height = children.iter().map(|&child| self.height(child) + 1).max().unwrap_or(0);
        let leaves = children.iter().map(|&child| self.leaves(child)).sum();
        self.nodes.push(Node { children, parent: None, height, leaves });
        node
    }

    /// All nodes, children first.
    pub fn nodes(&self) -> std::ops::Range<usize> {
        0..self.nodes.len()
    }

    /// `None` if there are no leaves.
    pub fn root(&self) -> Option<usize> {
        self.nodes().next_back()
    }

    pub fn children(&self, node: usize) -> &[usize] {
        &self.nodes[node].children
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        self.nodes[node].parent
    }

    /// 0 for a leaf.
    pub fn height(&self, node: usize) -> usize {
        self.nodes[node].height
    }

    /// The number of leaves at or below a node.
    pub fn leaves(&self, node: usize) -> usize {
        self.nodes[node].leaves
    }

    pub fn leaves_under(&self, node: usize) -> Vec<usize> {
        let (mut leaves, mut pending) = (Vec::new(), vec![node]);
        while let Some(node) = pending.pop() {
            leaves.extend((self.height(node) == 0).then_some(node));
            pending.extend(self.children(node));
        }
        leaves
    }

    /// What an edge costs if this is the lowest node that holds it.
    pub fn price(&self, node: usize) -> u64 {
        self.height(node) as u64 * self.leaves(node) as u64
    }

    /// The node and its ancestors, from the bottom up.
    pub fn path(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&at| self.parent(at))
    }

    pub fn holds(&self, node: usize, other: usize) -> bool {
        self.path(other).find(|&at| at >= node) == Some(node)
    }

    /// The lowest node that holds all of `nodes`, if there are any.
    pub fn lowest_holding(&self, nodes: impl IntoIterator<Item = usize>) -> Option<usize> {
        nodes.into_iter().reduce(|mut one, mut other| {
            while one != other {
                let lower = if one < other { &mut one } else { &mut other };
                *lower = self.parent(*lower).expect("the nodes have been joined into one tree");
            }
            one
        })
    }
}
