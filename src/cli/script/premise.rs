//! The two modules that `check_refine_atom` compares: one atom of Spec, and the atoms of Impl and of
//! Spec that Mocha would choose to imply it. Variables are matched by name, and none stays private.

use std::collections::VecDeque;

use refine_lang::Diagnostic;
use refine_lang::model::{Atom, AtomId, Class, Module, NodeId, Type, Var, VarId};
use refine_lang::source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::command::ScriptCommand;
use super::error;
use crate::compose::Side;
use crate::refinement::type_mismatch;
use crate::report::AtomStep;

pub struct ScriptPremise {
    pub imp: Module,
    pub spec: Module,
    pub step: AtomStep,
}

/// How many atoms are chosen: Mocha's `-f 0`, `-f 1` and `-f 2`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    /// Those that control what the guaranteed atom controls.
    Essential,
    /// Those that these depend on too, as far as the inputs of the guaranteed atom.
    UpToInputs,
    /// Those that these or the guaranteed atom depend on.
    Cone,
}

type Chosen = (Side, AtomId);

/// A module, with its scalars by name.
struct Source<'a> {
    module: &'a Module,
    scalars: FxHashMap<&'a str, VarId>,
    controllers: Vec<Option<AtomId>>,
}

impl<'a> Source<'a> {
    fn new(module: &'a Module) -> Self {
        let scalars = module.var_ids().map(|var| (&*module[var].name, var)).collect();
        Self { module, scalars, controllers: module.controllers() }
    }

    fn controller(&self, name: &str) -> Option<AtomId> {
        self.controllers[self.scalars.get(name)?.index()]
    }

    /// The scalars of a variable, or of a part of one.
    fn within(&self, name: &str) -> impl Iterator<Item = &'a str> {
        let is_within = move |scalar: &&str| {
            scalar.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
        };
        self.module.vars.iter().map(|var| &*var.name).filter(is_within)
    }

    fn names(&self, vars: &'a [VarId]) -> impl Iterator<Item = &'a str> + use<'a> {
        let module = self.module;
        vars.iter().map(move |&var| &*module[var].name)
    }

    fn inputs(&self, atom: AtomId) -> impl Iterator<Item = &'a str> + use<'a> {
        let atom = &self.module[atom];
        self.names(&atom.reads).chain(self.names(&atom.awaits))
    }
}

struct Chooser<'a> {
    imp: Source<'a>,
    spec: Source<'a>,
    /// The atom of Spec that is to be guaranteed.
    target: AtomId,
    /// The scalars whose atoms are to come from Impl.
    from_impl: FxHashSet<&'a str>,
    chosen: Vec<Chosen>,
    controlled: FxHashSet<&'a str>,
    span: Span,
}

impl ScriptPremise {
    pub fn new(imp: &Module, spec: &Module, command: &ScriptCommand) -> Result<Self, Diagnostic> {
        let (imp, spec, word) = (Source::new(imp), Source::new(spec), &command.arguments[2]);
        let (variable, span) = (word.text()?, command.span);
        let target = target(&spec, variable, word.span)?;
        let (from_impl, chosen, controlled) = Default::default();
        let mut chooser = Chooser { imp, spec, target, from_impl, chosen, controlled, span };
        let (mut extent, mut forced) = (Extent::Cone, Vec::new());
        for (letter, value) in &command.options {
            match (letter, value.as_str()) {
                ('f', "0") => extent = Extent::Essential,
                ('f', "1") => extent = Extent::UpToInputs,
                ('f', "2") => extent = Extent::Cone,
                ('f', list) => {
                    extent = Extent::Essential;
                    forced.extend(chooser.listed(list)?);
                }
                ('i', list) => chooser.from_impl.extend(chooser.listed(list)?),
                _ => {}
            }
        }
        chooser.choose(extent)?;
        forced.into_iter().try_for_each(|name| chooser.control(name).map(drop))?;
        chooser.premise(variable)
    }
}

/// The atom of Spec that controls the variable.
fn target(spec: &Source<'_>, variable: &str, span: Span) -> Result<AtomId, Diagnostic> {
    let atoms: FxHashSet<AtomId> =
        spec.within(variable).filter_map(|name| spec.controller(name)).collect();
    let name = &spec.module.name;
    match Vec::from_iter(atoms)[..] {
        [only] => Ok(only),
        [] => {
            let known = spec.module.atoms.iter().flat_map(|atom| spec.names(&atom.controls));
            Err(error(format!("no atom of `{name}` controls `{variable}`"), span).suggesting(
                variable,
                known,
                "name an interface variable of the specification",
            ))
        }
        _ => Err(error(format!("several atoms of `{name}` control `{variable}`"), span)
            .help("name one element, as in `{a[0]}`")),
    }
}

impl<'a> Chooser<'a> {
    fn source(&self, side: Side) -> &Source<'a> {
        if side == Side::Impl { &self.imp } else { &self.spec }
    }

    /// The scalars of a list of variables.
    fn listed(&self, list: &str) -> Result<Vec<&'a str>, Diagnostic> {
        let mut scalars = Vec::new();
        for name in
            list.split(|c: char| c.is_whitespace() || "{}".contains(c)).filter(|it| !it.is_empty())
        {
            let before = scalars.len();
            scalars.extend(self.spec.within(name).chain(self.imp.within(name)));
            if scalars.len() == before {
                let known = self.imp.scalars.keys().chain(self.spec.scalars.keys()).copied();
                let error = error(format!("neither module has a variable `{name}`"), self.span);
                return Err(error.suggesting(
                    name,
                    known,
                    "a private variable is named by its path",
                ));
            }
        }
        Ok(scalars)
    }

    fn choose(&mut self, extent: Extent) -> Result<(), Diagnostic> {
        let mut pending: VecDeque<&str> =
            self.spec.names(&self.spec.module[self.target].controls).collect();
        let inputs: FxHashSet<&str> = self.spec.inputs(self.target).collect();
        if extent == Extent::Cone {
            pending.extend(self.spec.inputs(self.target));
        }
        while let Some(name) = pending.pop_front() {
            let Some((side, atom)) = self.control(name)? else { continue };
            pending.extend(self.source(side).inputs(atom).filter(|name| match extent {
                Extent::Essential => false,
                Extent::UpToInputs => !inputs.contains(name),
                Extent::Cone => true,
            }));
        }
        Ok(())
    }

    /// Chooses an atom for a scalar, from Spec if it can. Nothing if it has one, or is an input.
    fn control(&mut self, name: &'a str) -> Result<Option<Chosen>, Diagnostic> {
        if self.controlled.contains(name) {
            return Ok(None);
        }
        let (side, atom) = match (self.spec.controller(name), self.imp.controller(name)) {
            (Some(atom), _) if atom != self.target && !self.from_impl.contains(name) => {
                (Side::Spec, atom)
            }
            (_, Some(atom)) => (Side::Impl, atom),
            (None, None) => return Ok(None),
            (Some(_), None) => {
                let message = format!("no atom of `{}` controls `{name}`", self.imp.module.name);
                return Err(error(message, self.span).help(
                    "make it an interface variable of both modules, with a witness if need be; \
                     `check_refine` needs none",
                ));
            }
        };
        let source = self.source(side);
        for name in source.names(&source.module[atom].controls) {
            if !self.controlled.insert(name) {
                let message = format!("an atom of each module is chosen to control `{name}`");
                return Err(error(message, self.span)
                    .help("with `-i`, take all that the atom of the specification controls from the implementation"));
            }
        }
        self.chosen.push((side, atom));
        Ok(Some((side, atom)))
    }

    fn premise(&self, variable: &str) -> Result<ScriptPremise, Diagnostic> {
        let [imp, spec] =
            [&self.imp, &self.spec].map(|it| format!("{}@{variable}", it.module.name));
        let mut table =
            Table { module: Module::new(&spec, self.span), numbers: FxHashMap::default() };
        let guarantee = table.adopt(self.spec.module, self.target)?;
        let spec = table.module_of(&spec, vec![guarantee]);
        let adopt = |&(side, atom): &Chosen| table.adopt(self.source(side).module, atom);
        let atoms = self.chosen.iter().map(adopt).collect::<Result<_, _>>()?;
        let mut imp = table.module_of(&imp, atoms);
        imp.sort_atoms().map_err(|cycle| {
            let names: Vec<&str> = cycle.0.iter().map(|&(_, var)| &*imp[var].name).collect();
            error(
                format!("the chosen atoms await each other, through `{}`", names.join("`, `")),
                self.span,
            )
            .help("with `-i`, take these variables from the implementation")
        })?;
        let controlled_by = |wanted: Side| {
            let (source, atoms) =
                (self.source(wanted), self.chosen.iter().filter(|it| it.0 == wanted));
            atoms
                .flat_map(|&(_, atom)| source.names(&source.module[atom].controls))
                .map(str::to_owned)
                .collect()
        };
        let step = AtomStep {
            guarantees: self
                .spec
                .names(&self.spec.module[self.target].controls)
                .map(str::to_owned)
                .collect(),
            uses: controlled_by(Side::Impl),
            assumes: controlled_by(Side::Spec),
        };
        Ok(ScriptPremise { imp, spec, step })
    }
}

/// The variables of some atoms of either module, all as inputs.
struct Table {
    module: Module,
    numbers: FxHashMap<String, VarId>,
}

impl Table {
    /// The atom over the table's scalars, to which its own are added.
    fn adopt(&mut self, home: &Module, atom: AtomId) -> Result<Atom, Diagnostic> {
        for var in home[atom].mentions() {
            self.add(home, &home[var])?;
        }
        let renamed = home[atom].map_vars(&|var| self.numbers[&home[var].name]);
        Ok(Atom { node: NodeId::new(0), ..renamed })
    }

    fn add(&mut self, home: &Module, var: &Var) -> Result<(), Diagnostic> {
        let decl = &home[var.decl];
        if let Some(&known) = self.numbers.get(&var.name) {
            let first = &self.module[self.module[known].decl];
            if self.module[known].sort == var.sort
                && (first.name != decl.name || first.ty == decl.ty)
            {
                return Ok(());
            }
            return Err(type_mismatch(first, decl));
        }
        // The two modules may declare different parts of one array.
        let is_new = decl.vars.iter().all(|&other| !self.numbers.contains_key(&home[other].name));
        let (name, ty) = match is_new {
            true => (&decl.name, decl.ty.clone()),
            false => (&var.name, Type::Plain(var.sort.clone())),
        };
        let added = self.module.declare(name, ty, Class::External, decl.span);
        let scalars =
            self.module[added].vars.iter().map(|&var| (self.module[var].name.clone(), var));
        self.numbers.extend(scalars);
        Ok(())
    }

    fn module_of(&self, name: &str, atoms: Vec<Atom>) -> Module {
        let Module { decls, mut vars, .. } = self.module.clone();
        for var in atoms.iter().flat_map(|atom| &atom.controls) {
            vars[var.index()].class = Class::Interface;
        }
        Module { decls, vars, atoms, ..Module::new(name, self.module.span()) }
    }
}
