//! The lines of a script as commands.

use refine_lang::Diagnostic;
use refine_lang::diagnostic::Log;
use refine_lang::source::{FileId, Span};

use super::CODE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    ReadModule,
    ReadSpec,
    InvCheck,
    AtlCheck,
    CheckRefine,
    CheckSimulation,
    SymTrans,
    Search,
    Reinit,
    Exit,
}

/// Each with its arguments. The last may be left out or repeated if it is in brackets.
const VERBS: [(&str, Verb, &[&str]); 11] = [
    ("read_module", Verb::ReadModule, &["FILE"]),
    ("read_spec", Verb::ReadSpec, &["FILE"]),
    ("inv_check", Verb::InvCheck, &["MODULE", "[NAME...]"]),
    ("atl_check", Verb::AtlCheck, &["MODULE", "[NAME...]"]),
    ("check_refine", Verb::CheckRefine, &["IMPL", "SPEC"]),
    ("check_simulation", Verb::CheckSimulation, &["IMPL", "SPEC"]),
    ("sym_trans", Verb::SymTrans, &["MODULE"]),
    ("sym_search", Verb::Search, &["MODULE"]),
    ("enum_search", Verb::Search, &["MODULE"]),
    ("reinit", Verb::Reinit, &[]),
    ("exit", Verb::Exit, &[]),
];

pub struct Command {
    pub verb: Verb,
    pub arguments: Vec<String>,
    pub span: Span,
}

/// The commands before the first `exit`.
pub fn parse(file: FileId, text: &str, log: &mut Log) -> Vec<Command> {
    let (mut commands, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive(['\n', '\r']) {
        let first = start + line.len() - line.trim_start().len();
        start += line.len();
        let line = line.trim();
        let span = Span::new(file, first..first + line.len());
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        match log.ok(command(line, span)) {
            Some(Command { verb: Verb::Exit, .. }) => break,
            command => commands.extend(command),
        }
        if log.should_stop() {
            break;
        }
    }
    commands
}

fn command(line: &str, span: Span) -> Result<Command, Diagnostic> {
    let error = |message: String| Diagnostic::error(CODE, message).label(span, "in this line");
    let mut words = shlex::split(line)
        .ok_or_else(|| error("a quote is left open".to_owned()).help("close it on this line"))?;
    // A backslash would be lost in splitting.
    let tcl = words.iter().flat_map(|word| word.chars()).find(|c| "$[]{};".contains(*c));
    if let Some(sign) = tcl.or(line.contains('\\').then_some('\\')) {
        return Err(error(format!("`{sign}` is Tcl, which scripts cannot use"))
            .help("write one plain command a line, with `/` in paths"));
    }
    let name = words.drain(..1.min(words.len())).next().unwrap_or_default();
    let Some(&(_, verb, takes)) = VERBS.iter().find(|(known, ..)| *known == name) else {
        let known = VERBS.map(|(name, ..)| name);
        let all = format!("the commands are {}", known.join(", "));
        return Err(error(format!("there is no command `{name}`")).suggesting(&name, known, all));
    };
    let usage = format!("write `{}`", [&[&name[..]], takes].concat().join(" "));
    if let Some(option) = words.iter().find(|word| word.starts_with('-')) {
        return Err(error(format!("`{name}` takes no option `{option}`")).help(usage));
    }
    let fits = match takes.last().is_some_and(|last| last.starts_with('[')) {
        true => words.len() + 1 >= takes.len(),
        false => words.len() == takes.len(),
    };
    if !fits {
        return Err(error(format!("`{name}` has the wrong number of arguments")).help(usage));
    }
    Ok(Command { verb, arguments: words, span })
}
