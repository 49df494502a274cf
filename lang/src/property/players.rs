//! The atoms and commands that names in teams and in fairness stand for.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, codes};
use crate::model::{AtomId, Module, NodeId, NodeKind};
use crate::syntax::ast::Name;

/// The instances around a node, from the innermost: each with its definition and its label.
fn instances(module: &Module, node: NodeId) -> impl Iterator<Item = [&str; 2]> + Clone {
    let nodes = std::iter::successors(Some(node), |&at| module[at].parent);
    nodes.filter_map(|at| match &module[at].kind {
        NodeKind::Instance { definition, label } => Some([definition.as_str(), label.as_str()]),
        NodeKind::Group | NodeKind::Next => None,
    })
}

/// Whether `path` is the end of the path whose steps are given from the innermost.
fn ends_with<'a>(mut steps: impl Iterator<Item = [&'a str; 2]>, path: &str) -> bool {
    path.rsplit('/').all(|wanted| steps.next().is_some_and(|names| names.contains(&wanted)))
}

/// The steps of an atom's own path. An atom without a name has an empty last one.
fn steps_to(module: &Module, atom: AtomId) -> impl Iterator<Item = [&str; 2]> + Clone {
    let name = module[atom].name.as_deref().unwrap_or_default();
    std::iter::once([name; 2]).chain(instances(module, module[atom].node))
}

/// The atoms within the modules of that path or, if there is no such module, the atoms of that path.
fn find_atoms(module: &Module, path: &str) -> Option<Vec<AtomId>> {
    let mut inside: Vec<bool> = Vec::with_capacity(module.nodes.len());
    for (at, node) in module.nodes.iter().enumerate() {
        let is_instance = matches!(node.kind, NodeKind::Instance { .. });
        let matches = is_instance && ends_with(instances(module, NodeId::new(at)), path);
        inside.push(matches || node.parent.is_some_and(|parent| inside[parent.index()]));
    }
    if inside.contains(&true) {
        return Some(module.atom_ids().filter(|&atom| inside[module[atom].node.index()]).collect());
    }
    let named = module.atom_ids().filter(|&atom| ends_with(steps_to(module, atom), path));
    Some(named.collect::<Vec<_>>()).filter(|atoms| !atoms.is_empty())
}

pub fn atoms(module: &Module, name: &Name) -> Result<Vec<AtomId>, Diagnostic> {
    find_atoms(module, &name.text).ok_or_else(|| unknown(module, name, "module or atom"))
}

pub fn all_commands(module: &Module, atoms: Vec<AtomId>) -> Vec<(AtomId, usize)> {
    let of = |atom: AtomId| (0..module[atom].update.len()).map(move |at| (atom, at));
    atoms.into_iter().flat_map(of).collect()
}

/// The commands of the atoms of that path, or else those whose label is the path's last step.
pub fn commands(module: &Module, name: &Name) -> Result<Vec<(AtomId, usize)>, Diagnostic> {
    if let Some(atoms) = find_atoms(module, &name.text) {
        return Ok(all_commands(module, atoms));
    }
    let (atoms, label) = match name.text.rsplit_once('/') {
        Some((path, label)) => (find_atoms(module, path).unwrap_or_default(), label),
        None => (module.atom_ids().collect(), &*name.text),
    };
    let mut found = all_commands(module, atoms);
    found.retain(|&(atom, at)| module[atom].update[at].label.as_deref() == Some(label));
    if found.is_empty() { Err(unknown(module, name, "module, atom or command")) } else { Ok(found) }
}

fn unknown(module: &Module, name: &Name, wanted: &str) -> Diagnostic {
    let text = &*name.text;
    let error = Diagnostic::error(
        codes::UNKNOWN_NAME,
        format!("`{}` has no {wanted} `{text}`", module.name),
    )
    .label(name.span, "unknown name");
    if module.decls.iter().any(|decl| decl.name == text) {
        return error.help(format!("for the atom that controls it, write `controls {text}`"));
    }
    let modules =
        (0..module.nodes.len()).filter_map(|at| instances(module, NodeId::new(at)).next());
    let atoms = module.atoms.iter().filter_map(|atom| atom.name.as_deref());
    let commands = module.atoms.iter().flat_map(|atom| &atom.update);
    let labels = commands.filter_map(|command| command.label.as_deref());
    let known = modules.flatten().chain(atoms).chain(labels.filter(|_| wanted.contains("command")));
    error.suggesting(text, known, "an atom without a name is written `controls x`")
}

/// For each atom, a way to name it alone in a property file.
pub fn atom_reference(module: &Module) -> impl Fn(AtomId) -> String {
    let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
    for atom in module.atom_ids() {
        for [definition, label] in steps_to(module, atom) {
            *uses.entry(label).or_default() += 1;
            *uses.entry(definition).or_default() += usize::from(definition != label);
        }
    }
    move |atom| {
        let mut names = steps_to(module, atom).map(|[_, label]| label);
        match names.find(|name| crate::syntax::is_name(name) && uses[name] == 1) {
            Some(name) => name.to_owned(),
            None => format!("controls {}", module[module[atom].controls[0]].name),
        }
    }
}
