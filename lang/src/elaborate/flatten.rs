//! From a netlist to a flat module: paths, variables, and the atoms over them.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::netlist::{Hidden, Netlist};
use super::ports::{Ports, Shape, Wire, admits};
use crate::check::Key;
use crate::diagnostic::Diagnostic;
use crate::limits::Meter;
use crate::lower::lower;
use crate::model::{
    Atom, Class, Decl, Module, Network, Node, NodeId, NodeKind, Process, Sort, Type, VarId,
};

/// How private variables are named.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Paths {
    /// By the path of their owner, once repeated siblings are numbered.
    FromOwners,
    /// They are paths already.
    Kept,
}

/// A variable of the result.
struct Planned {
    name: String,
    ty: Type,
    class: Class,
    wires: Vec<Wire>,
}

/// Gives `.1`, `.2`, … to instances of one definition within the same instance.
fn number_siblings(nodes: &mut [Node]) {
    let mut enclosing: Vec<Option<NodeId>> = Vec::with_capacity(nodes.len());
    let mut siblings: FxHashMap<(Option<NodeId>, &str), Vec<usize>> = FxHashMap::default();
    for (at, node) in nodes.iter().enumerate() {
        enclosing.push(node.parent.and_then(|parent| match nodes[parent.index()].kind {
            NodeKind::Instance { .. } => Some(parent),
            NodeKind::Group | NodeKind::Next => enclosing[parent.index()],
        }));
        if let NodeKind::Instance { definition, .. } = &node.kind {
            siblings.entry((enclosing[at], definition)).or_default().push(at);
        }
    }
    let repeated: Vec<Vec<usize>> = siblings.into_values().filter(|same| same.len() > 1).collect();
    for (number, at) in repeated.into_iter().flat_map(|same| (1..).zip(same)) {
        if let NodeKind::Instance { definition, label } = &mut nodes[at].kind {
            *label = format!("{definition}.{number}");
        }
    }
}

impl Netlist {
    pub fn flatten(
        mut self,
        name: &str,
        ports: Ports,
        paths: Paths,
        size: &mut Meter,
    ) -> Result<Module, Diagnostic> {
        let mut module = Module::new(name, self.nodes[0].span);
        module.nodes = std::mem::take(&mut self.nodes);
        if paths == Paths::FromOwners {
            number_siblings(&mut module.nodes);
        }
        let mut plan = Vec::new();
        for (name, shape) in &ports.0 {
            self.plan(name.to_string(), shape, false, &mut plan);
        }
        self.plan_private(&module, paths, &mut plan, size)?;
        // The order of the text, which is often a good order for diagrams too.
        let mut first = vec![Wire::MAX; self.nets.len()];
        for wire in (0..first.len()).rev() {
            first[self.nets.find_mut(wire)] = wire;
        }
        plan.sort_by_cached_key(|planned| first[self.nets.find(planned.wires[0])]);

        let mut vars = vec![VarId::new(0); self.nets.len()];
        for Planned { name, ty, class, wires } in plan {
            let &Decl { span, role, .. } = self.decl(self.driver(wires[0]));
            size.charge(name.len() * wires.len(), span)?;
            let decl = module.declare_as(role, &name, ty, class, span);
            for (wire, var) in wires.into_iter().zip(&module[decl].vars) {
                vars[self.nets.find(wire)] = *var;
            }
        }
        let mut network = Network::default();
        for placed in &self.placed {
            let node = |own: NodeId| NodeId::new(placed.root.index() + own.index());
            let rename = |var: VarId| vars[self.nets.find(placed.first_wire + var.index())];
            module.atoms.extend(
                placed
                    .module
                    .atoms
                    .iter()
                    .map(|atom| Atom { node: node(atom.node), ..atom.map_vars(&rename) }),
            );
            let processes = placed.module.network.processes.iter();
            network.processes.extend(
                processes.map(|it| Process { node: node(it.node), ..it.map_vars(&rename) }),
            );
        }
        module.network = network.into();
        module.symmetries = self.symmetries(&module, &|wire| vars[self.nets.find(wire)]).into();
        lower(&mut module)?;
        Ok(module)
    }

    /// Plans the private variables, numbering those whose paths would otherwise be the same.
    fn plan_private(
        &self,
        module: &Module,
        paths: Paths,
        plan: &mut Vec<Planned>,
        size: &mut Meter,
    ) -> Result<(), Diagnostic> {
        let mut wishes: Vec<(String, &Hidden)> = Vec::new();
        let mut counts: FxHashMap<String, (usize, usize)> = FxHashMap::default();
        for hidden in &self.hidden {
            let is_path =
                paths == Paths::Kept || hidden.owner.index() == 0 && hidden.name.contains('/');
            let path = match is_path {
                true => hidden.name.to_string(),
                false => format!("{}/{}", module.path(hidden.owner), hidden.name),
            };
            size.charge(path.len(), module[hidden.owner].span)?;
            counts.entry(path.clone()).or_default().0 += 1;
            wishes.push((path, hidden));
        }
        wishes.sort_by_key(|(_, hidden)| hidden.owner);
        let mut taken: FxHashSet<String> =
            plan.iter().map(|planned| Key::split(&planned.name).0.to_owned()).collect();
        for (wish, hidden) in wishes {
            let mut path = wish.clone();
            let (count, mut number) = counts[&wish];
            // Where paths are kept, the first keeps its own: a witness may name it.
            let mut is_free = (count == 1 || paths == Paths::Kept) && !taken.contains(&path);
            number = number.max(usize::from(paths == Paths::Kept));
            while !is_free {
                number += 1;
                path = format!("{wish}.{number}");
                is_free = !taken.contains(&path) && !counts.contains_key(&path);
            }
            counts.insert(wish, (count, number));
            taken.insert(path.clone());
            self.plan(path, &hidden.shape, true, plan);
        }
        Ok(())
    }

    /// Plans one variable if the shape is a whole, and else one for each part that is.
    fn plan(&self, name: String, shape: &Shape, is_private: bool, plan: &mut Vec<Planned>) {
        if let Some((ty, is_controlled)) = self.whole(shape) {
            let class = match (is_private, is_controlled) {
                (true, _) => Class::Private,
                (false, true) => Class::Interface,
                (false, false) => Class::External,
            };
            let mut wires = Vec::new();
            shape.for_each_wire(&mut |wire| wires.push(wire));
            plan.push(Planned { name, ty, class, wires });
        } else if let Shape::Parts { parts, .. } = shape {
            for (key, part) in parts {
                self.plan(format!("{name}[{key}]"), part, is_private, plan);
            }
        }
    }

    /// The type, and whether it is controlled, if no part is missing and all are alike.
    fn whole(&self, shape: &Shape) -> Option<(Type, bool)> {
        let (declared, parts) = match shape {
            Shape::Scalar(wire) => {
                return Some((
                    Type::Plain(self.var(*wire).sort.clone()),
                    self.is_controlled(*wire),
                ));
            }
            Shape::Value(ty, wires) => return Some((ty.clone(), self.is_controlled(wires[0]))),
            Shape::Parts { declared, parts } => (declared, parts),
        };
        // Elements that are `shared` stay apart from those that are not.
        let role = |part: &Shape| part.first_wire().map(|wire| self.decl(self.driver(wire)).role);
        if !parts.values().map(role).all_equal() {
            return None;
        }
        let mut wholes = parts.values().map(|part| self.whole(part));
        let first = wholes.next()??;
        if !wholes.all(|other| other.as_ref() == Some(&first)) {
            return None;
        }
        let index = declared.clone().unwrap_or_else(|| match parts.keys().next() {
            Some(Key::Member(_)) => Sort::Enum(parts.keys().map(Key::to_string).collect()),
            _ => Sort::Range { max: parts.len() as u64 - 1 },
        });
        let count = if let Sort::Word { width } = index { width.into() } else { index.max() + 1 };
        if count != parts.len() as u64 || !parts.keys().all(|key| admits(&index, key)) {
            return None;
        }
        let (element, is_controlled) = first;
        let ty = match index {
            Sort::Word { .. } if element == Type::Plain(Sort::Bool) => Type::Plain(index),
            Sort::Word { .. } => return None,
            _ => Type::Array { index, element: element.into() },
        };
        Some((ty, is_controlled))
    }
}
