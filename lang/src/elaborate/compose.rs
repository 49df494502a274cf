//! `||` on flat modules.

use std::rc::Rc;

use super::flatten::Paths;
use super::netlist::Netlist;
use super::ports::Ports;
use crate::diagnostic::Diagnostic;
use crate::limits::{self, Meter};
use crate::lower::unlowered;
use crate::model::{Module, NodeKind};

/// `left || right`, for modules that may come from different files.
///
/// The root is a group over both hierarchies, so paths stay as they are. A private path that is
/// taken, by an observable variable or by `left`, gets `.2` or the next free number.
pub fn compose(left: &Module, right: &Module) -> Result<Module, Diagnostic> {
    let mut netlist = Netlist::default();
    let top = netlist.add_node(NodeKind::Group, None, left.span());
    let mut ports = Ports::default();
    for module in [left, right] {
        let root = netlist.add_nodes(&module.nodes, Some(top));
        let own = netlist.place(Rc::new(unlowered(module)), root, module.span())?;
        ports = netlist.join(ports, own, module.span())?;
    }
    let name = format!("{} || {}", left.name, right.name);
    netlist.flatten(&name, ports, Paths::Kept, &mut Meter::new(limits::FLAT_SIZE))
}
