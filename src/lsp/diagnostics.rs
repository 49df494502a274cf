//! Checks the open documents whenever the typing pauses, and publishes what it finds.

use std::cell::RefCell;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use lsp_server::{Message, Notification};
use lsp_types::notification::{Notification as _, PublishDiagnostics};
use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Location};
use lsp_types::{NumberOrString, PublishDiagnosticsParams};
use refine_lang::source::{FileId, Sources, Span};
use refine_lang::{Diagnostic, Files, Loader, Settings};
use rustc_hash::FxHashMap;

use super::document::Document;
use super::workspace::{Workspace, imported};
use crate::lint::{self, codes};
use crate::report::Finding;
use crate::schedule::Monitor;

const PAUSE: Duration = Duration::from_millis(100);

pub struct DiagnosticsJob {
    pub workspace: Workspace,
    /// Stops once there is a later job.
    pub monitor: Monitor,
}

/// The files that a check has read, each with its buffer if it had one.
type Inputs = Vec<(PathBuf, Option<Arc<Document>>)>;

struct LastCheck {
    document: Arc<Document>,
    inputs: Inputs,
    disk_changes: u64,
}

impl LastCheck {
    fn is_current(&self, workspace: &Workspace) -> bool {
        let is_same = |(path, buffer): &(PathBuf, Option<Arc<Document>>)| {
            workspace.buffer(path).map(Arc::as_ptr) == buffer.as_ref().map(Arc::as_ptr)
        };
        self.disk_changes == workspace.disk_changes && self.inputs.iter().all(is_same)
    }
}

struct Recorder {
    workspace: Workspace,
    inputs: Rc<RefCell<Inputs>>,
}

impl Files for Recorder {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let buffer = self.workspace.buffer(path);
        self.inputs.borrow_mut().push((path.to_owned(), buffer.cloned()));
        buffer.map_or_else(|| self.workspace.saved(path), |it| Ok(it.text.clone().into()))
    }
}

pub struct Publisher {
    settings: Settings,
    /// By the text of their URIs.
    published: FxHashMap<String, LastCheck>,
}

impl Publisher {
    pub fn new(settings: Settings) -> Self {
        Self { settings, published: FxHashMap::default() }
    }

    pub fn run(mut self, jobs: &Receiver<DiagnosticsJob>, send: impl Fn(Message)) {
        let publish = |document: &Document, diagnostics, version| {
            let params = PublishDiagnosticsParams::new(document.uri.clone(), diagnostics, version);
            send(Notification::new(PublishDiagnostics::METHOD.to_owned(), params).into());
        };
        while let Ok(mut job) = jobs.recv() {
            while let Ok(later) = jobs.recv_timeout(PAUSE) {
                job = later;
            }
            let is_closed =
                |_: &String, it: &mut LastCheck| job.workspace.get(&it.document.uri).is_none();
            for (_, closed) in self.published.extract_if(is_closed) {
                publish(&closed.document, Vec::new(), None);
            }
            for document in job.workspace.documents() {
                let known = self.published.get(document.uri.as_str());
                if !known.is_some_and(|checked| checked.is_current(&job.workspace))
                    && let Some(diagnostics) = self.check(document, &job)
                {
                    publish(document, diagnostics, document.version);
                }
            }
        }
    }

    /// Nothing if the job has been stopped.
    fn check(
        &mut self,
        document: &Arc<Document>,
        job: &DiagnosticsJob,
    ) -> Option<Vec<lsp_types::Diagnostic>> {
        job.monitor.check().ok()?;
        let inputs = Rc::default();
        let files = Recorder { workspace: job.workspace.clone(), inputs: Rc::clone(&inputs) };
        let mut loader = Loader::new(self.settings.clone(), Box::new(files));
        // Of the loader only the sources are used again, and they are only ever added to.
        let work = AssertUnwindSafe(|| lint::files(&mut loader, &[&document.path], &job.monitor));
        let found = match catch_unwind(work) {
            Ok(lint) => lint.map(|lint| [lint.errors, lint.warnings].concat()).ok()?,
            Err(_) => Finding::Fault("checking this file went wrong".to_owned()).errors(),
        };
        let disk_changes = job.workspace.disk_changes;
        let checked = LastCheck { document: document.clone(), inputs: inputs.take(), disk_changes };
        self.published.insert(document.uri.to_string(), checked);
        let (workspace, sources) = (&job.workspace, loader.sources());
        let mut translator =
            Translator { document, workspace, sources, files: FxHashMap::default() };
        Some(found.iter().filter_map(|diagnostic| translator.translate(diagnostic)).collect())
    }
}

struct Translator<'a> {
    document: &'a Arc<Document>,
    workspace: &'a Workspace,
    sources: &'a Sources,
    /// Each with the length of its buffer's byte-order mark, which spans do not count.
    files: FxHashMap<FileId, Option<(Arc<Document>, usize)>>,
}

impl Translator<'_> {
    fn locate(&mut self, span: Span) -> Option<Location> {
        let load = || {
            let name = self.sources.name(span.file);
            let is_own = name == self.document.path.to_string_lossy();
            let document = if is_own {
                self.document.clone()
            } else {
                self.workspace.load(name.as_ref()).filter(|it| !it.is_standard())?
            };
            let mark = document.text.strip_suffix(&**self.sources.text(span.file))?.len();
            Some((document, mark))
        };
        let (document, mark) = self.files.entry(span.file).or_insert_with(load).as_ref()?;
        Some(document.location(&(mark + span.start as usize..mark + span.end as usize)))
    }

    /// An error in another file is shown at the `import` that leads there. A warning is not shown.
    fn translate(&mut self, diagnostic: &Diagnostic) -> Option<lsp_types::Diagnostic> {
        let mut related = Vec::new();
        for (span, message) in &diagnostic.labels {
            let note =
                |location| DiagnosticRelatedInformation { location, message: message.clone() };
            related.extend(self.locate(*span).map(note));
        }
        let mut message = diagnostic.message.clone();
        let range = match related.iter().position(|note| note.location.uri == self.document.uri) {
            Some(own) => {
                let own = related.remove(own);
                // A label such as "used here" only points, which the range does already.
                if !own.message.ends_with("here") {
                    message = format!("{message}: {}", own.message);
                }
                own.location.range
            }
            None if !diagnostic.is_error() => return None,
            None => {
                let file = diagnostic.labels.first().map(|(span, _)| self.sources.name(span.file));
                message.insert_str(0, &file.map_or(String::new(), |file| format!("in {file}: ")));
                self.import_of(related.first().map(|note| &note.location))
            }
        };
        message.extend(diagnostic.help.iter().map(|help| format!("\nhelp: {help}")));
        let is_dead = diagnostic.code != codes::ARBITRARY && codes::ALL.contains(&diagnostic.code);
        Some(lsp_types::Diagnostic {
            range,
            severity: Some(if diagnostic.is_error() {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            code: Some(NumberOrString::String(diagnostic.code.to_owned())),
            source: Some("refine".to_owned()),
            message,
            related_information: (!related.is_empty()).then_some(related),
            tags: is_dead.then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..Default::default()
        })
    }

    fn import_of(&self, fault: Option<&Location>) -> lsp_types::Range {
        let imports = &self.document.outline().imports;
        let leads_there = |quoted: &&std::ops::Range<usize>| {
            let target = self.workspace.load(&imported(self.document, quoted));
            let reached = target.map(|it| self.workspace.within_reach(&it)).unwrap_or_default();
            reached.iter().any(|document| Some(&document.uri) == fault.map(|it| &it.uri))
        };
        let import = match &imports[..] {
            [only] => fault.and(Some(only)),
            _ => imports.iter().find(leads_there),
        };
        self.document.range(import.unwrap_or(&(0..0)))
    }
}
