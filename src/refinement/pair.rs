//! An implementation and a specification, with their observables matched.

use std::borrow::Cow;

use refine_lang::model::{Atom, Class, Decl, DeclId, Module, NodeId, Sort, Type, Var, VarId};
use refine_lang::pair::{free_inputs, hidden_flags};
use refine_lang::{Diagnostic, suggest};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Error;
use crate::system::cone_of_influence;

/// More reports of one mismatch between two large modules would help nobody.
pub(super) const MAX_DIAGNOSTICS: usize = 20;

pub struct Pair<'a> {
    pub imp: &'a Module,
    pub spec: &'a Module,
    /// For each scalar of Spec, the scalar of Impl that it is, if it is observable.
    pub observables: Vec<Option<VarId>>,
}

impl<'a> Pair<'a> {
    /// For modules that are [`aligned`], as all are that have only plain atoms.
    pub fn new(imp: &'a Module, spec: &'a Module) -> Result<Self, Error> {
        let pair = Self::matched(imp, spec)?;
        match [free_inputs(imp, spec), hidden_flags(imp), hidden_flags(spec)]
            .iter()
            .all(Vec::is_empty)
        {
            true => Ok(pair),
            false => Err(Error::Fault(format!("{} and {} were not aligned", imp.name, spec.name))),
        }
    }

    /// Fails unless Impl has every observable of Spec, and controls those that Spec does. This
    /// pair only tells which scalar is which.
    pub fn matched(imp: &'a Module, spec: &'a Module) -> Result<Self, Error> {
        let visible = || imp.var_ids().filter(|&var| imp[var].is_observable());
        let scalars: FxHashMap<&str, VarId> = visible().map(|var| (&*imp[var].name, var)).collect();
        let decls: FxHashMap<&str, &Decl> =
            visible().map(|var| &imp[imp[var].decl]).map(|decl| (&*decl.name, decl)).collect();
        let mut observables = vec![None; spec.vars.len()];
        let mut errors = Vec::new();
        for wanted in &spec.decls {
            let unlike =
                decls.get(&*wanted.name).copied().filter(|other| !other.ty.is_like(&wanted.ty));
            let mut alike = None;
            let matched =
                wanted.vars.iter().filter(|&&var| spec[var].is_observable()).try_for_each(|&var| {
                    let found = scalars.get(&*spec[var].name).copied();
                    if let Some(other) = unlike {
                        return Err(type_mismatch(wanted, other));
                    }
                    let found = found.ok_or_else(|| missing(imp, spec, wanted))?;
                    let decl = imp[found].decl;
                    if alike.replace(decl) != Some(decl) && !are_alike(wanted, &imp[decl]) {
                        return Err(type_mismatch(wanted, &imp[imp[found].decl]));
                    }
                    if spec[var].class == Class::Interface && imp[found].class != Class::Interface {
                        return Err(not_controlled(imp, spec, wanted, found));
                    }
                    observables[var.index()] = Some(found);
                    Ok(())
                });
            errors.extend(matched.err());
            if errors.len() == MAX_DIAGNOSTICS {
                break;
            }
        }
        if errors.is_empty() {
            Ok(Self { imp, spec, observables })
        } else {
            Err(Error::Input(errors))
        }
    }

    /// The observables, as scalars of Impl.
    pub fn observed(&self) -> Vec<VarId> {
        self.observables.iter().flatten().copied().collect()
    }

    pub fn spec_has_private_state(&self) -> bool {
        self.spec
            .latched()
            .iter()
            .zip(&self.observables)
            .any(|(&latched, seen)| latched && seen.is_none())
    }
}

/// The two as a check takes them, once they are known to fit.
pub fn aligned<'a>(
    imp: &'a Module,
    spec: &'a Module,
) -> Result<(Cow<'a, Module>, Cow<'a, Module>), Error> {
    Pair::matched(imp, spec)?;
    Ok(refine_lang::pair::aligned(imp, spec)?)
}

/// Whether the scalars of one name in the two variables mean the same.
pub(super) fn are_alike(one: &Decl, other: &Decl) -> bool {
    // A bit of a word may be declared on its own.
    let scalar = |decl: &Decl| match decl.ty.unit() {
        Type::Plain(Sort::Word { .. }) => Type::BOOL,
        unit => unit.clone(),
    };
    scalar(one).is_like(&scalar(other))
}

/// Spec without the records and hidden events of its processes that nothing awaits.
pub(super) fn essential(spec: &Module) -> Cow<'_, Module> {
    if spec.is_plain() {
        return Cow::Borrowed(spec);
    }
    let is_root =
        |&var: &VarId| spec[var].is_observable() || !spec[var].is_event() && !spec.is_scratch(var);
    Cow::Owned(cone_of_influence(spec, spec.var_ids().filter(is_root).collect()))
}

pub(crate) fn type_mismatch(wanted: &Decl, found: &Decl) -> Diagnostic {
    Diagnostic::error("check::type-mismatch", format!("`{}` has two different types", wanted.name))
        .label(wanted.span, format!("here it is `{}`", wanted.ty))
        .label(found.span, format!("and here `{}`", found.ty))
        .help("give both declarations the same type")
}

fn missing(imp: &Module, spec: &Module, wanted: &Decl) -> Diagnostic {
    let (name, message) =
        (&wanted.name, format!("`{}` has no observable `{}`", imp.name, wanted.name));
    let error = Diagnostic::error("check::missing-observable", message)
        .label(wanted.span, format!("`{}` observes it", spec.name));
    if let Some(private) = imp.decls.iter().find(|decl| short_name(&decl.name) == name) {
        return error.label(private.span, "this one is private").help(format!(
            "make `{name}` an interface variable of `{}`, or hide it in `{}` too",
            imp.name, spec.name
        ));
    }
    error.help(match suggest(name, imp.decls.iter().map(|decl| decl.name.as_str())) {
        Some(similar) => format!("did you mean `{similar}`?"),
        None => format!(
            "declare `{name}` in `{}`, or make it private in `{}`; the implementation comes first",
            imp.name, spec.name
        ),
    })
}

fn not_controlled(imp: &Module, spec: &Module, wanted: &Decl, found: VarId) -> Diagnostic {
    let message =
        format!("`{}` controls `{}`, but `{}` does not", spec.name, wanted.name, imp.name);
    Diagnostic::error("check::not-controlled", message)
        .label(wanted.span, "an interface variable here")
        .label(imp[imp[found].decl].span, "an external one here")
        .help("make it external in the specification, or drive it with `--assume`")
}

/// The last step of a path.
pub(super) fn short_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Impl and Spec over one table of scalars, in which Impl's keep their numbers.
pub(crate) struct Joint {
    /// Impl, with Spec's private variables added.
    pub module: Module,
    /// For each scalar of Spec, its number here.
    pub of_spec: Vec<VarId>,
    pub observed: Vec<VarId>,
    /// Spec's private variables.
    pub private: Vec<VarId>,
}

impl Joint {
    pub fn new(pair: &Pair) -> Self {
        let mut module = pair.imp.clone();
        let of_spec = adopt(&mut module, pair.spec, &pair.observables);
        let private = module.var_ids().skip(pair.imp.vars.len()).collect();
        Self { module, of_spec, observed: pair.observed(), private }
    }

    /// All the atoms of Spec, over these scalars.
    pub fn atoms_of(&self, spec: &Module) -> Vec<Atom> {
        renamed_atoms(spec, &self.of_spec)
    }

    /// Only what decides which rounds Spec allows.
    pub fn essential_atoms_of(&self, spec: &Module) -> Vec<Atom> {
        self.atoms_of(&essential(spec))
    }
}

/// Gives `host` a private copy of each scalar of `guest` that is not `shared`, under a name of its
/// own, and returns the number in `host` of each scalar of `guest`.
pub fn adopt(host: &mut Module, guest: &Module, shared: &[Option<VarId>]) -> Vec<VarId> {
    let mut taken: FxHashSet<String> = host.decls.iter().map(|decl| decl.name.clone()).collect();
    let mut numbers = shared.to_vec();
    for decl in
        guest.decls.iter().filter(|decl| decl.vars.iter().any(|var| shared[var.index()].is_none()))
    {
        let mut name = decl.name.clone();
        while !taken.insert(name.clone()) {
            name = format!("{}/{name}", guest.name);
        }
        let id = DeclId::new(host.decls.len());
        let vars = (host.vars.len()..).take(decl.vars.len()).map(VarId::new).collect::<Vec<_>>();
        for ((name, sort), (&old, &new)) in
            decl.ty.scalars(&name).into_iter().zip(decl.vars.iter().zip(&vars))
        {
            host.vars.push(Var {
                name,
                sort,
                class: Class::Private,
                decl: id,
                is_carried: guest[old].is_carried,
            });
            numbers[old.index()].get_or_insert(new);
        }
        host.decls.push(Decl { name, ty: decl.ty.clone(), vars, ..*decl });
    }
    numbers.into_iter().map(|number| number.expect("every scalar has a declaration")).collect()
}

/// The atoms of `guest` over the scalars of a host, at the root of its hierarchy.
pub(super) fn renamed_atoms(guest: &Module, numbers: &[VarId]) -> Vec<Atom> {
    let rename =
        |atom: &Atom| Atom { node: NodeId::new(0), ..atom.map_vars(&|var| numbers[var.index()]) };
    guest.atoms.iter().map(rename).collect()
}

/// The bits of the latched variables.
pub fn state_bits(module: &Module) -> usize {
    module.bits_of_latched(|_| true)
}
