//! From commands to the work that they ask for, with every file loaded.

use std::ops::Range;
use std::path::{Path, PathBuf};

use refine_lang::diagnostic::Log;
use refine_lang::model::Module;
use refine_lang::property::{Logic, Property, PropertyFile, Selection};
use refine_lang::source::Span;
use refine_lang::{Diagnostic, Loader};
use rustc_hash::FxHashMap;

use super::CODE;
use super::command::{self, Command, Verb};
use crate::refinement::Relation;

#[derive(Default)]
pub struct Plan {
    /// Each module that is used, with all the properties that any command asks of it.
    pub modules: Vec<(Module, Vec<Property>)>,
    pub steps: Vec<(Span, Work)>,
}

/// Modules are positions in [`Plan::modules`].
pub enum Work {
    Count { module: usize },
    Verify { module: usize, properties: Range<usize> },
    Check { imp: usize, spec: usize, relation: Relation },
}

struct Planner<'a> {
    loader: &'a mut Loader,
    log: Log,
    folder: &'a Path,
    plan: Plan,
    /// The file of each module that has been read. The latest stands.
    homes: FxHashMap<String, PathBuf>,
    property_files: Vec<PropertyFile>,
    loaded: FxHashMap<(PathBuf, String), usize>,
}

impl Plan {
    /// None if the loader has an error to tell.
    pub fn load(loader: &mut Loader, script: &Path) -> Option<Self> {
        let file = loader.text(script, "this is to hold the script")?;
        let mut log = Log::default();
        let commands = command::parse(file, loader.sources().text(file), &mut log);
        let mut planner = Planner {
            loader,
            log,
            folder: script.parent().unwrap_or(script),
            plan: Self::default(),
            homes: FxHashMap::default(),
            property_files: Vec::new(),
            loaded: FxHashMap::default(),
        };
        let is_whole =
            planner.log.errors() == 0 && commands.iter().all(|line| planner.add(line).is_some());
        planner.loader.keep(planner.log);
        is_whole.then_some(planner.plan)
    }
}

impl Planner<'_> {
    fn add(&mut self, command: &Command) -> Option<()> {
        let Command { verb, ref arguments, span } = *command;
        let work = match verb {
            Verb::ReadModule => {
                let path = self.path(&arguments[0], span)?;
                let names = self.loader.module_names(&path)?;
                self.homes.extend(names.into_iter().map(|name| (name, path.clone())));
                return Some(());
            }
            Verb::ReadSpec => {
                let path = self.path(&arguments[0], span)?;
                self.property_files.push(self.loader.property_file(&path)?);
                return Some(());
            }
            Verb::Reinit | Verb::Exit => {
                self.homes.clear();
                self.property_files.clear();
                return Some(());
            }
            // Each search builds what it needs.
            Verb::SymTrans => return self.module(&arguments[0], span).map(drop),
            Verb::Search => Work::Count { module: self.module(&arguments[0], span)? },
            Verb::InvCheck | Verb::AtlCheck => self.verification(command)?,
            Verb::CheckRefine | Verb::CheckSimulation => Work::Check {
                imp: self.module(&arguments[0], span)?,
                spec: self.module(&arguments[1], span)?,
                relation: match verb {
                    Verb::CheckRefine => Relation::Trace,
                    _ => Relation::Simulation,
                },
            },
        };
        self.plan.steps.push((span, work));
        Some(())
    }

    fn refuse<T>(&mut self, error: Diagnostic, span: Span) -> Option<T> {
        let labels = [(span, "in this line".to_owned())].into_iter().chain(error.labels).collect();
        self.log.ok(Err(Diagnostic { labels, ..error }))
    }

    fn path(&mut self, name: &str, span: Span) -> Option<PathBuf> {
        let path = self.folder.join(name);
        if !path.is_file() {
            let error = Diagnostic::error(CODE, format!("there is no file `{}`", path.display()));
            return self.refuse(error.help("files are found beside the script"), span);
        }
        Some(path)
    }

    fn module(&mut self, name: &str, span: Span) -> Option<usize> {
        let Some(path) = self.homes.get(name) else {
            let error = Diagnostic::error(CODE, format!("no module `{name}` has been read"));
            let known = self.homes.keys().map(String::as_str);
            return self.refuse(error.suggesting(name, known, "`read_module` comes first"), span);
        };
        let key = (path.clone(), name.to_owned());
        if !self.loaded.contains_key(&key) {
            self.plan.modules.push((self.loader.module(path, Some(name))?, Vec::new()));
        }
        Some(*self.loaded.entry(key).or_insert(self.plan.modules.len() - 1))
    }

    fn verification(&mut self, command: &Command) -> Option<Work> {
        let (name, names) = command.arguments.split_first()?;
        let module = self.module(name, command.span)?;
        let selections = match self.selections(command.verb, names) {
            Ok(selections) => selections,
            Err(error) => return self.refuse(error, command.span),
        };
        let (flat, properties) = &mut self.plan.modules[module];
        let first = properties.len();
        for (file, selection) in selections {
            let file = &self.property_files[file];
            properties.extend(self.loader.properties(file, &selection, &self.homes[name], flat)?);
        }
        Some(Work::Verify { module, properties: first..properties.len() })
    }

    /// The properties that a command names, each from the latest file that has it; or without names,
    /// all of the command's kind.
    fn selections(
        &self,
        verb: Verb,
        names: &[String],
    ) -> Result<Vec<(usize, Selection)>, Diagnostic> {
        let files = self.property_files.iter().enumerate();
        let mut found = Vec::new();
        if names.is_empty() {
            let is_wanted = |logic: Logic| logic.is_temporal() == (verb == Verb::AtlCheck);
            found.extend(files.clone().map(|(at, file)| (at, file.of_kind(is_wanted))));
            if found.iter().all(|(_, selection)| selection.is_empty()) {
                let error = Diagnostic::error(CODE, "no property of this kind has been read");
                return Err(error.help("`read_spec` comes first"));
            }
        }
        for name in names {
            let named = files.clone().map(|(at, file)| Ok((at, file.named(name)?)));
            let named = named.collect::<Result<Vec<_>, Diagnostic>>()?.into_iter();
            found.push(named.rev().find(|(_, selection)| !selection.is_empty()).ok_or_else(
                || {
                    let known = self.property_files.iter().flat_map(PropertyFile::names);
                    Diagnostic::error(CODE, format!("no property `{name}` has been read"))
                        .suggesting(name, known, "`read_spec` comes first")
                },
            )?);
        }
        Ok(found)
    }
}
