//! From binary diagrams to multi-valued ones, and back.

use rustc_hash::FxHashMap;

use super::digits::Digits;
use super::forest::{EMPTY, END, Forest, Set, ValueEdge};
use crate::mdd::kernel::{Applied, Kernel};
use crate::mdd::store::{FALSE, Node, TRUE};
use crate::schedule::Stop;

pub struct Import<'a> {
    pub digits: &'a Digits,
    pub forest: &'a mut Forest,
    pub done: FxHashMap<(Node, u32), Set>,
}

impl Import<'_> {
    /// `node` depends only on the digits from `digit` on.
    pub fn set(&mut self, kernel: &mut Kernel, node: Node, digit: u32) -> Result<Set, Stop> {
        if digit == self.digits.count() {
            return Ok(if node == FALSE { EMPTY } else { END });
        }
        if let Some(&known) = self.done.get(&(node, digit)) {
            return Ok(known);
        }
        let base = self.forest.open.len();
        self.edges(kernel, node, digit, self.digits.levels(digit), 0)?;
        Ok(*self.done.entry((node, digit)).or_insert(self.forest.make(base)))
    }

    fn edges(
        &mut self,
        kernel: &mut Kernel,
        node: Node,
        digit: u32,
        levels: &[u32],
        value: u32,
    ) -> Result<(), Stop> {
        if node == FALSE {
            return Ok(());
        }
        kernel.tick()?;
        if let Some((&level, lower)) = levels.split_first() {
            let (low, high) = kernel.split(node, level);
            self.edges(kernel, low, digit, lower, 2 * value)?;
            return self.edges(kernel, high, digit, lower, 2 * value + 1);
        }
        let child = self.set(kernel, node, digit + 1)?;
        self.forest.open.push(ValueEdge { value, child });
        Ok(())
    }
}

pub struct Export<'a> {
    pub digits: &'a Digits,
    pub forest: &'a Forest,
    pub done: FxHashMap<Set, Node>,
}

impl Export<'_> {
    pub fn set(&mut self, kernel: &mut Kernel, set: Set, digit: u32) -> Applied {
        if set <= END {
            return Ok(if set == EMPTY { FALSE } else { TRUE });
        }
        if let Some(&known) = self.done.get(&set) {
            return Ok(known);
        }
        let node = self.edges(kernel, self.forest.edges(set), digit, self.digits.levels(digit))?;
        Ok(*self.done.entry(set).or_insert(node))
    }

    /// The values of `edges` agree in the bits above `levels`.
    fn edges(
        &mut self,
        kernel: &mut Kernel,
        edges: &[ValueEdge],
        digit: u32,
        levels: &[u32],
    ) -> Applied {
        let Some(first) = edges.first() else { return Ok(FALSE) };
        let Some((&level, lower)) = levels.split_first() else {
            return self.set(kernel, first.child, digit + 1);
        };
        kernel.tick()?;
        let (low, high) =
            edges.split_at(edges.partition_point(|it| it.value >> lower.len() & 1 == 0));
        let low = self.edges(kernel, low, digit, lower)?;
        let high = self.edges(kernel, high, digit, lower)?;
        kernel.make(level, low, high)
    }
}
