//! Access to OxiDD's nodes by number, without reference counting in the inner loops.
//!
//! A [`Node`] stays valid while an [`Anchor`] reaches it, and otherwise until the next collection.
//! A [`Store`] exists only under the manager's exclusive lock, so during an operation there is no
//! collection but the one that [`Store::collect`] asks for.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::panic::catch_unwind;

use oxidd::bdd::{BDDFunction, BDDManagerRef};
use oxidd::{Function, HasLevel, InnerNode, Manager, ManagerRef};
use oxidd_core::LevelView;
use oxidd_core::util::{Own, Ref};

use crate::schedule::{Stop, tuning};

type Inner<'id> = <BDDManagerRef as ManagerRef>::Manager<'id>;
type Edge<'id> = <Inner<'id> as Manager>::Edge;
type Branch<'id> = <Inner<'id> as Manager>::InnerNode;

/// The number of a node.
pub type Node = u32;

/// OxiDD numbers its terminals in the order of `BDDTerminal`.
pub const FALSE: Node = 0;
pub const TRUE: Node = 1;
/// The level of the terminals.
pub const BOTTOM: u32 = u32::MAX;
/// Node numbers leave their two top bits to the cache.
pub const MAX_NODES: usize = 900_000_000;

/// Keeps a node and all below it from being collected.
pub struct Anchor(#[expect(dead_code, reason = "held for its reference count")] BDDFunction);

/// A manager, with the number of nodes that it has room for.
#[derive(Clone)]
struct Pooled(BDDManagerRef, usize);

thread_local! {
    /// OxiDD starts two threads with each manager, so a small one is emptied and used again.
    static SPARE: RefCell<Option<Pooled>> = const { RefCell::new(None) };
}

pub struct Nodes(Pooled);

/// The address space that a store with room for so many nodes reserves.
pub fn reserved_bytes(capacity: usize) -> u64 {
    (slots(capacity) * size_of::<Branch>()) as u64
}

/// OxiDD hands out slots in chunks, and starts its own collector at 95% of them.
fn slots(capacity: usize) -> usize {
    capacity + capacity / 8 + (1 << 17)
}

impl Drop for Nodes {
    fn drop(&mut self) {
        let is_small = self.open(|store| {
            let size = store.0.num_inner_nodes() + store.0.num_levels() as usize;
            size <= tuning::LARGEST_SPARE_STORE && store.collect() == 0
        });
        if is_small {
            SPARE.try_with(|spare| spare.replace(Some(self.0.clone()))).ok();
        }
    }
}

impl Nodes {
    /// Room for `capacity` nodes costs address space only.
    pub fn new(levels: u32, capacity: usize) -> Result<Self, Stop> {
        let manager = match SPARE.take().filter(|spare| spare.1 == capacity) {
            Some(spare) => spare,
            // OxiDD panics if the system refuses it a thread.
            None => {
                catch_unwind(|| Pooled(oxidd::bdd::new_manager(slots(capacity), 0, 1), capacity))
                    .map_err(|_| Stop::Memory)?
            }
        };
        manager.0.with_manager_exclusive(|it| it.add_vars(levels.saturating_sub(it.num_levels())));
        Ok(Self(manager))
    }

    pub fn open<T>(&self, work: impl for<'id> FnOnce(Store<'_, 'id>) -> T) -> T {
        self.0.0.with_manager_exclusive(|manager| work(Store(manager)))
    }
}

#[derive(Clone, Copy)]
pub struct Store<'a, 'id: 'a>(&'a Inner<'id>);

impl<'a, 'id> Store<'a, 'id> {
    #[inline(always)]
    fn edge(node: Node) -> Edge<'id> {
        // SAFETY: an untagged edge is a transparent wrapper of its node's number.
        unsafe { std::mem::transmute::<Node, Edge<'id>>(node) }
    }

    #[inline(always)]
    fn borrow(self, node: Node) -> Ref<'a, Edge<'id>> {
        // SAFETY: the node is valid, as the module's comment explains.
        unsafe { Ref::from_raw(Self::edge(node)) }
    }

    /// The level of a node, and its children for 0 and 1. A terminal is its own child.
    #[inline(always)]
    pub fn read(self, node: Node) -> (u32, Node, Node) {
        match self.0.get_node(self.borrow(node)) {
            oxidd::Node::Inner(branch) => {
                (branch.level(), branch.child(1).raw().raw(), branch.child(0).raw().raw())
            }
            oxidd::Node::Terminal(_) => (BOTTOM, node, node),
        }
    }

    /// The node with these different children, and whether it is new.
    #[inline]
    pub fn intern(self, level: u32, low: Node, high: Node) -> Result<(Node, bool), Stop> {
        let mut table = self.0.level(level);
        // SAFETY: the key is only compared, and never dropped, so it may borrow its children.
        let lent = [high, low].map(|child| unsafe { Own::from_raw(Self::edge(child)) });
        let key = ManuallyDrop::new(Branch::new(level, lent));
        if let Some(found) = table.get(&key) {
            return Ok((found.raw().raw(), false));
        }
        let children = [high, low].map(|child| self.0.clone_edge(self.borrow(child)));
        let edge = table.get_or_insert(Branch::new(level, children)).map_err(|_| Stop::Memory)?;
        let node = edge.borrowed().raw().raw();
        self.0.drop_edge(edge);
        Ok((node, true))
    }

    pub fn anchor(self, node: Node) -> Anchor {
        Anchor(BDDFunction::from_edge_ref(self.0, self.borrow(node)))
    }

    /// Frees every node that no anchor reaches, and returns how many are left.
    pub fn collect(self) -> usize {
        self.0.gc();
        self.0.num_inner_nodes()
    }

    /// The nodes at one level, garbage included.
    pub fn width(self, level: u32) -> usize {
        self.0.level(level).len()
    }

    /// Changes whenever nodes may have been freed.
    pub fn epoch(self) -> u64 {
        self.0.gc_count()
    }
}
