//! An implementation, the environment that it is assumed to run in, and a specification.

use refine_lang::Constraint;
use refine_lang::model::{Class, Decl, Module};
use refine_lang::proof::Mapping;
use refine_lang::{Diagnostic, Loader};
use rustc_hash::FxHashSet;

use super::reference::Reference;
use super::session::Session;
use super::show::ShowArgs;
use super::within::WithinArgs;
use crate::Error;
use crate::refinement::{RequirementLevel, aligned};
use crate::report::Assumption;
use crate::traces::Column;

#[derive(Debug, clap::Args)]
pub struct PairArgs {
    /// The implementation: FILE or FILE:MODULE
    #[arg(value_name = "IMPL", value_parser = Reference::parser())]
    pub imp: Reference,
    /// The specification: FILE or FILE:MODULE
    #[arg(value_parser = Reference::parser())]
    pub spec: Reference,
    /// An environment that drives inputs of IMPL, and is composed with it
    #[arg(long, value_name = "MODULE", value_parser = Reference::parser())]
    pub assume: Option<Reference>,
}

/// The modules as their files give them.
pub struct PairModules {
    imp: Module,
    spec: Module,
    environment: Option<Module>,
}

pub struct AssembledPair {
    /// With the environment, if there is one.
    pub imp: Module,
    pub spec: Module,
    pub assumption: Option<Assumption>,
}

impl PairArgs {
    /// Reads every file even after an error, so that one run tells of all.
    pub fn load(&self, loader: &mut Loader) -> Option<PairModules> {
        let imp = self.imp.load(loader);
        let spec = self.spec.load_spec(loader);
        let environment = Reference::load_optional(self.assume.as_ref(), loader);
        Some(PairModules { imp: imp?, spec: spec?, environment: environment? })
    }

    /// They are over Impl with its environment.
    pub fn over_impl(
        &self,
        pair: &PairModules,
        show: &ShowArgs,
        within: &WithinArgs,
        maps: &[String],
        loader: &mut Loader,
    ) -> Option<(Vec<Column>, Option<Constraint>, Vec<Mapping>)> {
        let environment = pair
            .environment
            .as_ref()
            .filter(|_| !show.is_empty() || within.is_given() || !maps.is_empty());
        // If they cannot be composed, to assemble them tells of that.
        let Ok(composed) = environment.map(|it| refine_lang::compose(&pair.imp, it)).transpose()
        else {
            return Some(Default::default());
        };
        let module = composed.as_ref().unwrap_or(&pair.imp);
        let (columns, constraint) =
            (show.load(loader, &self.imp, module), within.load(loader, &self.imp, module));
        let mappings = loader.mappings(maps, &self.imp.path, [module, &pair.spec]);
        Some((columns?, constraint?, mappings?))
    }
}

impl PairModules {
    pub fn new(imp: Module, spec: Module, environment: Option<Module>) -> Self {
        Self { imp, spec, environment }
    }

    pub fn at_level(self, level: RequirementLevel) -> Result<Self, Error> {
        Ok(Self { spec: level.applied_to(&self.spec)?.into_owned(), ..self })
    }

    /// The two as a check takes them.
    pub fn assemble(self, session: &Session) -> Result<AssembledPair, Error> {
        let pair = self.composed(session)?;
        if pair.imp.is_plain() && pair.spec.is_plain() {
            return Ok(pair);
        }
        let (imp, spec) = aligned(&pair.imp, &pair.spec)?;
        Ok(AssembledPair {
            imp: imp.into_owned(),
            spec: spec.into_owned(),
            assumption: pair.assumption,
        })
    }

    fn composed(self, session: &Session) -> Result<AssembledPair, Error> {
        let Self { imp, spec, environment } = self;
        let Some(environment) = environment else {
            return Ok(AssembledPair { imp, spec, assumption: None });
        };
        let (composed, assumption) = assumed(&imp, &environment, session)?;
        Ok(AssembledPair { imp: composed, spec, assumption: Some(assumption) })
    }
}

/// A module composed with its environment.
pub fn assumed(
    module: &Module,
    environment: &Module,
    session: &Session,
) -> Result<(Module, Assumption), Error> {
    let composed = refine_lang::compose(module, environment)?;
    let outputs: FxHashSet<&str> = names(environment, Class::Interface).collect();
    let driven = names(module, Class::External).filter(|input| outputs.contains(input));
    let drives: Vec<String> = driven.map(str::to_owned).collect();
    if drives.is_empty() {
        session.warn(drives_nothing(module, environment));
    }
    Ok((
        composed,
        Assumption { environment: environment.name.clone(), around: module.name.clone(), drives },
    ))
}

fn names(module: &Module, class: Class) -> impl Iterator<Item = &str> {
    let has_class = move |decl: &&Decl| decl.vars.iter().any(|&var| module[var].class == class);
    module.decls.iter().filter(has_class).map(|decl| decl.name.as_str())
}

/// Only a warning: such a module may be an observer, whose variables the specification mentions.
fn drives_nothing(imp: &Module, environment: &Module) -> Diagnostic {
    const MOST_LISTED: usize = 8;
    let inputs: Vec<&str> = names(imp, Class::External).take(MOST_LISTED).collect();
    let help = match inputs.as_slice() {
        [] => format!("`{}` has no external variables", imp.name),
        _ => {
            format!("make one of its interface variables an input, such as: {}", inputs.join(", "))
        }
    };
    let message = format!("`{}` drives no input of `{}`", environment.name, imp.name);
    Diagnostic::warning("cli::idle-assumption", message)
        .label(environment.span(), "so assuming this rules out nothing")
        .help(help)
}
