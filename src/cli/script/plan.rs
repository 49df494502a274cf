//! From commands to the work that they ask for, with every file loaded.

use std::ops::Range;
use std::path::{Path, PathBuf};

use refine_lang::diagnostic::Log;
use refine_lang::model::Module;
use refine_lang::property::{Property, PropertyFile};
use refine_lang::source::Span;
use refine_lang::syntax::ast::{ModuleExpr, ModuleExprKind};
use refine_lang::{Diagnostic, Loader, Namespace};
use rustc_hash::FxHashMap;

use super::command::{self, ScriptCommand, Verb};
use super::premise::ScriptPremise;
use super::words::Word;
use super::{error, expression, selection};
use crate::refinement::Relation;
use crate::report::AtomStep;

#[derive(Default)]
pub struct ScriptPlan {
    /// Each module that is used, with all the properties that any command asks of it.
    pub modules: Vec<(Module, Vec<Property>)>,
    /// Never empty.
    pub steps: Vec<(Span, Work)>,
}

/// Modules are positions in [`ScriptPlan::modules`].
pub enum Work {
    Count { module: usize },
    Verify { module: usize, properties: Range<usize> },
    Check { imp: usize, spec: usize, relation: Relation },
    CheckAtom { imp: usize, spec: usize, step: AtomStep },
}

struct Planner<'a> {
    loader: &'a mut Loader,
    log: Log,
    folder: &'a Path,
    plan: ScriptPlan,
    namespace: Namespace,
    property_files: Vec<PropertyFile>,
    /// By the place of a module's definition and its name.
    loaded: FxHashMap<(Span, String), usize>,
}

impl ScriptPlan {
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
            namespace: Namespace::default(),
            property_files: Vec::new(),
            loaded: FxHashMap::default(),
        };
        let is_whole =
            planner.log.errors() == 0 && commands.iter().all(|line| planner.add(line).is_some());
        let Planner { loader, mut log, plan, .. } = planner;
        if is_whole && plan.steps.is_empty() {
            let end = commands.last().map_or(Span::new(file, 0..0), |last| last.span);
            log.add(
                Diagnostic::error(super::CODE, "the script checks nothing")
                    .label(end, "it ends here")
                    .help("add a command such as `check_refine`, `inv_check` or `sym_search`, before any `exit`"),
            );
        }
        loader.keep(log);
        (is_whole && !plan.steps.is_empty()).then_some(plan)
    }
}

impl Planner<'_> {
    fn add(&mut self, command: &ScriptCommand) -> Option<()> {
        let ScriptCommand { verb, ref arguments, span, .. } = *command;
        let work = match verb {
            Verb::ReadModule => {
                let path = self.log.ok(beside(self.folder, &arguments[0]))?;
                return self.loader.read_into(&mut self.namespace, &path);
            }
            Verb::ReadSpec => {
                let path = self.log.ok(beside(self.folder, &arguments[0]))?;
                let file = self.loader.property_file(&path)?.numbered_after(&self.property_files);
                self.property_files.push(file);
                return Some(());
            }
            Verb::Let => {
                let name = self.log.ok(expression::name(&arguments[0]))?;
                let expr = self.expression(&arguments[2])?;
                return self.loader.define(&mut self.namespace, name, expr);
            }
            Verb::Compose | Verb::Hide | Verb::Rename => {
                let expr = self.log.ok(expression::of_command(command, &self.namespace))?;
                return self.elaborate(&expr).map(drop);
            }
            Verb::Reinit | Verb::Exit => {
                self.namespace = Namespace::default();
                self.property_files.clear();
                return Some(());
            }
            Verb::PassOver => return Some(()),
            // Each search builds what it needs.
            Verb::SymTrans => return self.module(&arguments[0]).map(drop),
            Verb::Search => Work::Count { module: self.module(&arguments[0])? },
            Verb::InvCheck | Verb::AtlCheck => self.verification(command)?,
            Verb::CheckRefine | Verb::CheckSimulation => Work::Check {
                imp: self.module(&arguments[0])?,
                spec: self.spec(&arguments[1])?,
                relation: match verb {
                    Verb::CheckRefine => Relation::Trace,
                    _ => Relation::Simulation,
                },
            },
            Verb::CheckRefineAtom => {
                let (imp, spec) = (self.module(&arguments[0])?, self.module(&arguments[1])?);
                let [imp, spec] = [imp, spec].map(|at| &self.plan.modules[at].0);
                let ScriptPremise { imp, spec, step } =
                    self.log.ok(ScriptPremise::new(imp, spec, command))?;
                Work::CheckAtom { imp: self.keep(imp), spec: self.keep(spec), step }
            }
        };
        self.plan.steps.push((span, work));
        Some(())
    }

    fn keep(&mut self, module: Module) -> usize {
        self.plan.modules.push((module, Vec::new()));
        self.plan.modules.len() - 1
    }

    fn expression(&mut self, word: &Word) -> Option<ModuleExpr> {
        self.log.ok(expression::of_word(word, &self.namespace))
    }

    fn module(&mut self, word: &Word) -> Option<usize> {
        let expr = self.expression(word)?;
        self.elaborate(&expr)
    }

    /// A module without a name is called by its text.
    fn elaborate(&mut self, expr: &ModuleExpr) -> Option<usize> {
        let key = match &expr.kind {
            ModuleExprKind::Use(name, _) => {
                (self.namespace.definition(&name.text)?, name.text.to_string())
            }
            _ => (expr.span, self.loader.sources().snippet(expr.span).to_owned()),
        };
        if let Some(&known) = self.loaded.get(&key) {
            return Some(known);
        }
        let module = self.loader.module_in(&self.namespace, &key.1, expr)?;
        let at = self.keep(module);
        self.loaded.insert(key, at);
        Some(at)
    }

    fn spec(&mut self, word: &Word) -> Option<usize> {
        let spec = self.module(word)?;
        self.loader.require_outputs(&self.plan.modules[spec].0).map(|()| spec)
    }

    fn verification(&mut self, command: &ScriptCommand) -> Option<Work> {
        let expr = self.expression(&command.arguments[0])?;
        let module = self.elaborate(&expr)?;
        let (flat, properties) = &mut self.plan.modules[module];
        let first = properties.len();
        for (file, selection) in self.log.ok(selection::select(&self.property_files, command))? {
            properties.extend(self.loader.properties_in(
                file,
                &selection,
                &self.namespace,
                &expr,
                flat,
            )?);
        }
        Some(Work::Verify { module, properties: first..properties.len() })
    }
}

fn beside(folder: &Path, name: &Word) -> Result<PathBuf, Diagnostic> {
    let path = folder.join(name.text()?);
    if !path.is_file() {
        let error = error(format!("there is no file `{}`", path.display()), name.span);
        return Err(error.help("files are found beside the script"));
    }
    Ok(path)
}
