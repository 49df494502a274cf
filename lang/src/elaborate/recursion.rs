//! What the walk does where a definition uses itself.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::netlist::Netlist;
use super::outline::Outline;
use super::ports::Ports;
use super::stand_in::StandIn;
use crate::check::Constant;
use crate::syntax::ast::Name;

/// The instances of a definition by their arguments, each after those that it contains.
pub type Outlines = Vec<(Vec<Constant>, Outline)>;

/// Which stand-in each use of the network gets.
pub enum Supply {
    /// One after the other. The arguments are not looked at.
    InTurn(std::vec::IntoIter<Rc<StandIn>>),
    ByArguments(Rc<FxHashMap<Vec<Constant>, Rc<StandIn>>>),
}

/// What a walk does at the uses of the definition `network`.
pub(super) enum Recursion {
    Ignored,
    Recorded {
        network: Arc<str>,
        outlines: Outlines,
        seen: FxHashSet<Vec<Constant>>,
    },
    /// `copies` are positions among the netlist's placed modules.
    Replaced {
        network: Arc<str>,
        supply: Supply,
        copies: Vec<usize>,
    },
}

impl Recursion {
    pub fn replaces(&self, used: &Name) -> bool {
        matches!(self, Recursion::Replaced { network, .. } if *network == used.text)
    }

    pub fn record(
        &mut self,
        used: &Name,
        arguments: &[Constant],
        ports: &Ports,
        netlist: &Netlist,
    ) {
        if let Recursion::Recorded { network, outlines, seen } = self
            && *network == used.text
            && seen.insert(arguments.to_vec())
        {
            outlines.push((arguments.to_vec(), Outline::of(ports, netlist)));
        }
    }
}
