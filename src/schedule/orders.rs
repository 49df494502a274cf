//! The variable order that a caller gives to the diagrams, and the one that it gets back.

use std::sync::Arc;

use super::Monitor;

/// One place in a variable order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedBits {
    pub scalar: String,
    /// Counted from the least significant. None stands for all of them, from the most significant.
    pub bit: Option<usize>,
}

/// What speaks for an order, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Merit {
    Guessed,
    Sifted,
    Answered,
}

#[derive(Default)]
pub(super) struct Orders {
    given: Option<Arc<[NamedBits]>>,
    is_wanted: bool,
    /// With its number of bits and its merit.
    best: Option<((usize, Merit), Vec<NamedBits>)>,
}

impl Monitor {
    /// The diagrams start in this order, as far as it names their variables.
    pub(crate) fn give_order(&self, order: Vec<NamedBits>) {
        self.0.lock().orders.given = Some(order.into());
    }

    pub(crate) fn given_order(&self) -> Option<Arc<[NamedBits]>> {
        self.0.lock().orders.given.clone()
    }

    /// From now on an order is kept for [`Monitor::best_order`].
    pub(crate) fn keep_an_order(&self) {
        self.0.lock().orders.is_wanted = true;
    }

    /// Of the orders with the most bits, the last of the highest merit.
    pub(crate) fn best_order(&self) -> Option<Vec<NamedBits>> {
        self.0.lock().orders.best.as_ref().map(|best| best.1.clone())
    }

    pub(crate) fn note_order(&self, rank: (usize, Merit), order: impl FnOnce() -> Vec<NamedBits>) {
        let orders = &mut self.0.lock().orders;
        if orders.is_wanted && orders.best.as_ref().is_none_or(|best| best.0 <= rank) {
            orders.best = Some((rank, order()));
        }
    }
}
