//! The lines of a script as commands.

use refine_lang::Diagnostic;
use refine_lang::diagnostic::Log;
use refine_lang::source::{FileId, Span};

use super::error;
use super::words::{self, Word, WordKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    ReadModule,
    ReadSpec,
    Compose,
    Hide,
    Rename,
    Let,
    InvCheck,
    AtlCheck,
    CheckRefine,
    CheckRefineAtom,
    CheckSimulation,
    SymTrans,
    Search,
    Reinit,
    Exit,
    /// One of [`PASSED_OVER`].
    PassOver,
}

/// Each with its options as `getopt` takes them, and its arguments, of which one in brackets may be
/// left out or repeated. Mocha's options that skip or bound a check are not among these.
const VERBS: [(&str, Verb, &str, &[&str]); 16] = [
    ("read_module", Verb::ReadModule, "p", &["FILE"]),
    ("read_spec", Verb::ReadSpec, "", &["FILE"]),
    ("compose", Verb::Compose, "", &["MODULE", "MODULE"]),
    ("hide", Verb::Hide, "", &["[VARIABLE...]", "MODULE"]),
    ("ren", Verb::Rename, "", &["OLD", "NEW", "MODULE"]),
    ("let", Verb::Let, "", &["NAME", "be", "MODULE"]),
    ("inv_check", Verb::InvCheck, "e:", &["MODULE", "[NAME...]"]),
    ("atl_check", Verb::AtlCheck, "", &["MODULE", "[NAME...]"]),
    ("check_refine", Verb::CheckRefine, "eo:v", &["IMPL", "SPEC"]),
    ("check_refine_atom", Verb::CheckRefineAtom, "ef:i:ko:v", &["IMPL", "SPEC", "VARIABLE"]),
    ("check_simulation", Verb::CheckSimulation, "eo:v", &["IMPL", "SPEC"]),
    ("sym_trans", Verb::SymTrans, "v", &["MODULE"]),
    ("sym_search", Verb::Search, "v", &["MODULE"]),
    ("enum_search", Verb::Search, "d", &["MODULE"]),
    ("reinit", Verb::Reinit, "", &[]),
    ("exit", Verb::Exit, "", &[]),
];

/// The commands that only show something or tune Mocha's search, whatever their arguments.
const PASSED_OVER: &str = "puts help show_mdls show_vars show_atoms show_components show_types \
    show_spec inv_print atl_print isEventVariable isPrivateVariable isInterfaceVariable \
    isExternalVariable isHistoryFree sym_dynamic_var_ordering sym_static_order sym_write_order \
    sym_init sym_post sym_union sym_print enum_init enum_post state_print";

pub struct ScriptCommand {
    pub verb: Verb,
    /// The letters and values of the options that have a value.
    pub options: Vec<(char, String)>,
    pub arguments: Vec<Word>,
    pub span: Span,
}

/// The commands before the first `exit`.
pub fn parse(file: FileId, text: &str, log: &mut Log) -> Vec<ScriptCommand> {
    let (mut commands, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive(['\n', '\r']) {
        let first = start + line.len() - line.trim_start().len();
        start += line.len();
        let line = line.trim();
        let words = log.ok(words::split(file, first, line)).filter(|words| !words.is_empty());
        let span = Span::new(file, first..first + line.len());
        match words.and_then(|words| log.ok(ScriptCommand::new(&words, span))) {
            Some(ScriptCommand { verb: Verb::Exit, .. }) => break,
            command => commands.extend(command),
        }
        if log.should_stop() {
            break;
        }
    }
    commands
}

impl ScriptCommand {
    pub fn new(words: &[Word], span: Span) -> Result<Self, Diagnostic> {
        let Some((first, mut arguments)) = words.split_first() else {
            return Err(error("there is no command in these brackets", span).help("write one"));
        };
        let name = first.text()?;
        if PASSED_OVER.split(' ').any(|known| known == name) {
            arguments.iter().try_for_each(refuse_hidden_work)?;
            let verb = Verb::PassOver;
            return Ok(Self { verb, options: Vec::new(), arguments: Vec::new(), span });
        }
        let Some(&(_, verb, letters, takes)) = VERBS.iter().find(|(known, ..)| *known == name)
        else {
            let known = VERBS.map(|(name, ..)| name);
            let all =
                format!("the commands are {}, and those that only show or tune", known.join(", "));
            let known = known.into_iter().chain(PASSED_OVER.split(' '));
            let error = error(format!("there is no command `{name}`"), first.span);
            return Err(error.suggesting(name, known, all));
        };
        let usage = format!("write `{}`", [&[name], takes].concat().join(" "));
        let options = options(name, letters, &mut arguments).map_err(|it| it.help(&usage))?;
        let fits = match takes.iter().any(|argument| argument.starts_with('[')) {
            true => arguments.len() + 1 >= takes.len(),
            false => arguments.len() == takes.len(),
        };
        if !fits || verb == Verb::Let && arguments[1].text()? != "be" {
            return Err(error(format!("`{name}` has the wrong arguments"), span).help(usage));
        }
        Ok(Self { verb, options, arguments: arguments.to_vec(), span })
    }
}

/// A check within a command that is passed over would be lost with it.
fn refuse_hidden_work(word: &Word) -> Result<(), Diagnostic> {
    let WordKind::Nested(words) = &word.kind else { return Ok(()) };
    if ScriptCommand::new(words, word.span)?.verb == Verb::PassOver {
        return Ok(());
    }
    Err(error("this stands within a command that is passed over", word.span)
        .help("give it a line of its own"))
}

/// Takes the options off the front of `words`.
fn options(
    name: &str,
    letters: &str,
    words: &mut &[Word],
) -> Result<Vec<(char, String)>, Diagnostic> {
    let mut options = Vec::new();
    while let Some((word, rest)) = words.split_first()
        && let Some(given) = word.text().ok().and_then(|text| text.strip_prefix('-'))
    {
        *words = rest;
        for (at, letter) in given.char_indices() {
            let Some((_, after)) = letters.split_once(letter).filter(|_| letter != ':') else {
                return Err(error(format!("`{name}` cannot run with `-{letter}`"), word.span));
            };
            if after.starts_with(':') {
                let value = match &given[at + 1..] {
                    "" => words.split_off_first().map(Word::text),
                    attached => Some(Ok(attached)),
                };
                let missing = || error(format!("`-{letter}` needs a value"), word.span);
                options.push((letter, value.ok_or_else(missing)??.to_owned()));
                break;
            }
        }
    }
    Ok(options)
}
