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

    /// The nodes from 2 on, each with its bit and its children for 0 and 1.
    pub(crate) fn decisions(&self) -> impl Iterator<Item = (Bit, usize, usize)> {
        self.nodes
            .iter()
            .map(|&[level, low, high]| (self.order[level as usize], low as usize, high as usize))
    }

    pub(crate) fn order(&self) -> &[Bit] {
        &self.order
    }

    /// The node of each set.
    pub(crate) fn roots(&self) -> impl Iterator<Item = usize> {
        self.roots.iter().map(|&root| root as usize)
    }

    /// The members of a set that is over just these scalars, unless there are more than `most`.
    pub(crate) fn members(
        &self,
        set: usize,
        vars: &[VarId],
        most: usize,
    ) -> Option<Vec<Vec<Value>>> {
        let place = |(level, bit): (u32, &Bit)| {
            Some((level, vars.iter().position(|&it| it == bit.var)?, bit.bit))
        };
        let mut partial = vec![(self.roots[set], vec![0; vars.len()])];
        for (level, at, bit) in (0..).zip(&self.order).filter_map(place) {
            let both = |(node, values): (u32, Vec<Value>)| {
                let tested = node
                    .checked_sub(2)
                    .map(|it| self.nodes[it as usize])
                    .filter(|it| it[0] == level);
                let ([_, low, high], mut raised) =
                    (tested.unwrap_or([level, node, node]), values.clone());
                raised[at] |= 1 << bit;
                [(low, values), (high, raised)]
            };
            partial = partial.into_iter().flat_map(both).filter(|it| it.0 != FALSE).collect();
            (partial.len() <= most).then_some(())?;
        }
        Some(partial.into_iter().map(|(_, values)| values).collect())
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
