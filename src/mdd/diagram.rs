//! Sets as plain values, which outlive their store and can go to another thread.

use refine_lang::model::{Time, Value, VarId};
use rustc_hash::FxHashMap;

use super::kernel::Kernel;
use super::store::{FALSE, Node, TRUE};
use super::{Bit, Level, Mdd, Space};
use crate::schedule::Stop;

/// Some sets of states, as one shared BDD.
#[derive(Clone, Debug)]
pub struct Diagram {
    /// The bit that each level tests, from the top down.
    order: Vec<Bit>,
    /// The level and the children for 0 and 1 of each node, children first. Nodes are numbered
    /// from 2, after the empty set and the full one.
    nodes: Vec<[u32; 3]>,
    roots: Vec<u32>,
}

impl Diagram {
    /// The sets are over old values.
    pub(crate) fn of<'a>(
        space: &Space,
        sets: impl IntoIterator<Item = &'a Mdd>,
    ) -> Result<Self, Stop> {
        let mut diagram =
            Self { order: space.order().to_vec(), nodes: Vec::new(), roots: Vec::new() };
        let mut numbers = FxHashMap::from_iter([(FALSE, FALSE), (TRUE, TRUE)]);
        for set in sets {
            let root = space.inspect(|kernel| diagram.copy(kernel, set.node(), &mut numbers))?;
            diagram.roots.push(root);
        }
        Ok(diagram)
    }

    fn copy(
        &mut self,
        kernel: &mut Kernel,
        node: Node,
        numbers: &mut FxHashMap<Node, u32>,
    ) -> Result<u32, Stop> {
        if let Some(&number) = numbers.get(&node) {
            return Ok(number);
        }
        kernel.tick()?;
        let (level, low, high) = kernel.store.read(node);
        debug_assert_eq!(Level(level).time(), Time::Old);
        let entry =
            [level / 2, self.copy(kernel, low, numbers)?, self.copy(kernel, high, numbers)?];
        self.nodes.push(entry);
        Ok(*numbers.entry(node).or_insert(self.nodes.len() as u32 + 1))
    }

    /// Its first set, in a space of the same order.
    pub(crate) fn first_in(&self, space: &Space) -> Result<Mdd, Stop> {
        assert!(self.order == space.order(), "a diagram is copied level for level");
        space.build(|kernel| {
            let mut copies = vec![FALSE, TRUE];
            for &[level, low, high] in &self.nodes {
                kernel.tick()?;
                copies.push(kernel.make(2 * level, copies[low as usize], copies[high as usize])?);
            }
            Ok(copies[self.roots[0] as usize])
        })
    }

    /// How many sets there are.
    pub fn sets(&self) -> usize {
        self.roots.len()
    }

    /// The number of inner nodes.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Whether the set at a position has the state in which the scalars have these values.
    pub fn contains(&self, set: usize, value: impl Fn(VarId) -> Value) -> bool {
        let mut node = self.roots[set];
        while node > TRUE {
            let [level, low, high] = self.nodes[node as usize - 2];
            let Bit { var, bit } = self.order[level as usize];
            node = if value(var) >> bit & 1 == 1 { high } else { low };
        }
        node == TRUE
    }
}
