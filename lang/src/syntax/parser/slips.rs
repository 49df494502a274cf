//! Hints for what people write who come from TLA+, Promela or Rust, or from atoms to processes.

use crate::syntax::{Landmark, Token, Tokens};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    File,
    Module,
    Process,
    Any,
}

impl Within {
    fn admits(self, tokens: &Tokens, at: usize) -> bool {
        let actual = match tokens.landmarks_around(at)[0] {
            Some(Landmark::Module) => Self::Module,
            Some(Landmark::Process) => Self::Process,
            Some(Landmark::End) | None => Self::File,
        };
        self == Self::Any || self == actual
    }
}

/// Words that start a statement or a definition in another language, or in another place.
#[rustfmt::skip]
const FOREIGN_WORDS: &[(Within, &str, &str)] = {
    use Within::*;
    &[
        (Process, "while do loop repeat goto",
            "a block ends within its round: repeat with `for x in D { … }`, or with an `action … when p`"),
        (Process, "match switch case CASE",
            "tell the cases apart with `if m is Data { … m.n … } else if m is Reset { … }`"),
        (Process, "elif elsif elseif", "write `else if`"),
        (Process, "atomic d_step", "a block is atomic already: leave the word and its braces out"),
        (Process, "await wait require guard", "a block never waits: give the action a `when p`"),
        (Process, "with any", "take any value with `choose x in D where p { … }`"),
        (Process, "send emit", "an event is issued with `e!` or `e!(value)`"),
        (Process, "receive recv", "a process receives with a handler: `on e(m) { … }`"),
        (Process, "UNCHANGED", "what a block does not assign keeps its value: leave this out"),
        (Process, "IF", "a statement reads `if p { … } else { … }`"),
        (Process, "atom lazy",
            "a process has no atoms: write an `action`, or put the atom into a `module` beside it, with `||`"),
        (Process, "init", "a variable gets its first value where it is declared: `private n : int(0..3) = 0`"),
        (Process, "type const import", "this stands at the top level: move it above the process"),
        (Process, "weak", "`fair action` is weakly fair already"),
        (Module, "shared", "only processes share variables: write `process … endprocess`, or use `interface`"),
        (Module, "action on proc fair strong",
            "a `module` has atoms; actions, handlers and procedures stand in `process … endprocess`"),
        (File, "action on proc shared", "this stands between `process Name` and `endprocess`"),
        (File, "proctype active", "write `process Name`, its variables and actions, and `endprocess`"),
        (File, "init run", "processes are not started, but composed: `Main := A || B`"),
        (File, "EXTENDS use include", "write `import \"file.rm\"`, or `import \"std/channels.rm\"`"),
        (File, "CONSTANT CONSTANTS", "write `const N = 3`; `-D N=5` overrides it"),
        (Any, "fn function procedure inline macro",
            "a named expression is `def f(x) = …`, and a named block of a process is `proc p(x) { … }`"),
        (Any, "chan channel",
            "a message is an `event of T`; for a buffer, `import \"std/channels.rm\"` and use `Fifo(T, n)`"),
        (Any, "enum struct mtype typedef record",
            "write `type message : {Reset, Data(n : seq, fin : bool)}`; with one value it is a record"),
        (Any, "var variable variables VARIABLE VARIABLES byte bit short int bool",
            "a process declares `private n : int(0..3) = 0`, and a block names a value with `let x = …`"),
    ]
};

const NO_PRIMES: &str = "a process has no primes: write `x := value`, which later statements see";
const NO_OPERATOR_ASSIGNMENT: &str = "write it out: `n := n + 1`";
const ONE_VALUE: &str =
    "an event carries one value: `e!`, `e!(v)`, or `e!(Frame(n, v))` with fields";
const NO_METHODS: &str =
    "there are no methods: write `size(c)`, `x in c`, `head(l)` or `l := append(l, x)`";
const LITERALS: &str = "a list, a set or an array is written `{a, b}`, and an empty one `empty`";
const FIELDS: &str = "a value with fields is written `Data(3, true)` or `Data(n: 3, fin: true)`";
const ARRAYS: &str = "an array's type reads `array (0..3) of bool`";
const RANGES: &str =
    "a range stands in parentheses and includes both ends: `(0..3)` or `int(1..3)`";

/// The tokens around an error, which lies behind `@`. `_` is any name, `#` any number, and `*` any
/// token. A step with several spellings has them in braces, with `|` between.
#[rustfmt::skip]
const HABITS: &[(Within, &str, &str)] = {
    use Within::*;
    &[
        (File, "_ @ = =", "a named expression is `def name = …`, and a step is an `action` of a `process`"),
        (File, "type _ @ =", "write `type name : …`, with a colon"),
        (File, "const _ @ :", "a constant has no type: `const N = 3`"),
        (File, "@ ;", "no `;` ends an item at the top level"),
        (Any, "import @ _", "the path stands in quotes: `import \"std/channels.rm\"`"),
        (Process, "process _ @ {", "a process has no braces around it, and ends with `endprocess`"),
        (Any, "{process|action} _ ( @ )", "without parameters, leave the parentheses out"),
        (Any, "{proc|def|on} _ ( @ )", "without parameters, leave the parentheses out"),
        (Process, "process _ @ <", "a type parameter reads `process Fifo(type T, n)`"),
        (Process, "{process|proc|def|on} _ ( _ @ :", "this parameter is just a name, without a type"),
        (Process, "on _ ( _ @ {,|(}", "a handler names the one value of its event: `on e(m) when m is Data { … m.n … }`"),
        (Process, "on _ @ ?", "write `on e(m) { … }`"),
        (Process, "@ endmodule", "a process ends with `endprocess`"),
        (Module, "@ endprocess", "a `module` ends with `endmodule`"),
        (Process, "@ ' {:=|=|[}", NO_PRIMES),
        (Process, "let mut @ _", "a `let` keeps its value: write another `let`, or declare a `private` variable"),
        (Process, "let _ @ {:=|:}", "write `let x = value`; to give it a type, `let x = (value : T)`"),
        (Process, "@ {+|-|*|/|%|&|^} =", NO_OPERATOR_ASSIGNMENT),
        (Process, "@ + +", NO_OPERATOR_ASSIGNMENT),
        (Process, "! ( * @ ,", ONE_VALUE),
        (Process, "! ( @ )", ONE_VALUE),
        (Process, "! @ {_|#|true|false}", "what an event carries stands in parentheses: `e!(value)`"),
        (Process, "@ ? {_|#|(}", "a process receives with a handler: `on e(m) { … }`"),
        (Process, "if @ : :", "a free choice is `either { … } or { … }`, and a test is `if p { … } else { … }`"),
        (Process, "@ then", "a statement reads `if p { … } else { … }`; only a value has `then` and `fi`"),
        (Process, "@ ->", "an action reads `action name when p { x := value }`"),
        (Process, "return @ {_|#|true|false}", "`return` takes no value; a `def` names one"),
        (Process, "{choose|CHOOSE} @ _ in", "`choose x in D where p { y := x }` is a statement, and no value"),
        (Process, "either @ _", "each choice is a block: `either { … } or { … }`"),
        (Process, "{;|{} _ @ ,", "assign one at a time, with `;` between"),
        (Any, "{and|or|not} @ {_|(}", "the Boolean operators are `&`, `|` and `~`"),
        (Any, "@ not in", "write `~(x in c)`"),
        (Any, "@ and", "conjunction is `&`"),
        (Any, "@ or {_|#|(|~}", "disjunction is `|`"),
        (Any, "@ {mod|div}", "the remainder is `%`, and division `/`"),
        (Any, "IF @ *", "as a value, it reads `if p then a else b fi`"),
        (Any, "? @ {_|#|true|false} :", "write `if p then a else b fi`"),
        (Any, "< @ >", "\"not equal\" is `!=`"),
        (Any, "/ @ =", "\"not equal\" is `!=`"),
        (Any, "= @ < <", LITERALS),
        (Any, "= @ <", "\"at most\" is `<=`"),
        (Any, "{:=|=|+} @ {[|[]}", LITERALS),
        (Any, "{:=|+} @ < <", LITERALS),
        (Any, "_ @ : : _", "a value of an enumeration stands alone, without its type"),
        (Any, ":= _ @ { _ :", FIELDS),
        (Any, "( _ @ { _ :", FIELDS),
        (Any, "{Seq|Vec|VecDeque|List|list|seq} @ {(|<|[}", "a list has a bound: `list 4 of T`"),
        (Any, "{Set|HashSet|BTreeSet|set} @ {(|<|[}", "write `set of T`"),
        (Any, "SUBSET @ _", "write `set of T`"),
        (Any, "{Option|Maybe} @ {(|<}", "write an enumeration: `{None, Some(value : T)}`"),
        (Any, "{HashMap|BTreeMap|Map} @ {(|<}", "a map is an `array K of V`"),
        (Any, "{list|bag} @ of", "a list or a bag has a bound: `list 4 of T`"),
        (Any, "set @ {_|#} of", "a set has no bound: `set of T`"),
        (Any, "event @ {(|<}", "write `event of T`"),
        (Any, "timer ( @ #", "a duration has a unit: `timer(500ms..3s)`"),
        (Any, "{:|of} @ [", ARRAYS),
        (Any, "array @ {#|[}", ARRAYS),
        (Any, ": bool @ [", ARRAYS),
        (Any, "{:|of} @ # ..", RANGES),
        (Any, "int @ [", RANGES),
        (Any, "{for|forall|exists|choose|count|(|,} _ in * @ ..", RANGES),
        (Any, "in ( * @ ..", "`in` tests a collection; for a range, write `1 <= x & x <= 3`"),
        (Any, "in * @ ..", "`in` tests a collection; for a range, write `1 <= x & x <= 3`"),
        (Process, "{private|interface|shared} _ : * @ :=", "an initial value stands behind `=`: `private n : int(0..3) = 0`"),
        (Any, "{private|interface|external|shared} _ @ {=|:=}", "a variable has a type: `private n : int(0..3) = 0`"),
    ]
};

/// The first token of the statement or the line that holds `at`.
fn statement_start(tokens: &Tokens, at: usize) -> usize {
    use Token::*;
    const LONGEST: usize = 100;
    let is_first = |&it: &usize| {
        tokens.starts_line(it)
            || matches!(tokens.kinds()[it - 1], Semicolon | OpenCurly | CloseCurly)
    };
    (at.saturating_sub(LONGEST)..=at).rev().find(is_first).unwrap_or(at)
}

/// The word to blame for an error at `at`, and what to write in its place.
pub fn foreign_word(tokens: &Tokens, at: usize) -> Option<(usize, &'static str)> {
    use Token::*;
    let first = statement_start(tokens, at);
    let is_used_as_a_name = match tokens.kinds().get(first + 1..)? {
        [Colon, Colon, ..] => false,
        [Eq, OpenCurly, ..] => tokens.text(first) != "mtype",
        [Bang, ..] => tokens.text(first) != "while",
        [Name | Number | Text | True | Not | OpenCurly | Lt | Box | Controls | Atom, ..] => false,
        [Open, ..] => at > first + 1 && tokens.kinds()[at] != OpenCurly,
        _ => true,
    };
    let fits = |(within, words, _): &&(Within, &str, &str)| {
        within.admits(tokens, first) && words.split(' ').any(|it| it == tokens.text(first))
    };
    // An item at the margin may follow a process that lacks its end, or have an error of its own.
    let is_item = matches!(tokens.kinds()[first], Type | Const | Import)
        && tokens.landmarks_around(first)[1] != Some(Landmark::End);
    let (_, _, hint) =
        FOREIGN_WORDS.iter().find(fits).filter(|_| !is_used_as_a_name && !is_item)?;
    Some((first, hint))
}

fn is_spelled(tokens: &Tokens, at: usize, step: &str) -> bool {
    let Some(kind) = tokens.kinds().get(at) else { return false };
    let is = |spelling: &str| match spelling {
        "_" => *kind == Token::Name,
        "#" => *kind == Token::Number,
        _ => tokens.text(at) == spelling,
    };
    match step.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        Some(spellings) => spellings.split('|').any(is),
        None => step == "*" || is(step),
    }
}

/// The hint for an error at `at`, if the tokens around it show a habit from another language.
pub fn habit(tokens: &Tokens, at: usize) -> Option<&'static str> {
    let fits = |(within, pattern, _): &&(Within, &str, &str)| {
        let before = pattern.split_whitespace().take_while(|step| *step != "@").count();
        let steps = pattern.split_whitespace().filter(|step| *step != "@");
        within.admits(tokens, at)
            && at >= before
            && steps.zip(at - before..).all(|(step, at)| is_spelled(tokens, at, step))
    };
    let first = statement_start(tokens, at);
    let is_called = |at: usize| {
        tokens.kinds().get(at + 1) == Some(&Token::Open)
            && tokens.kinds()[at] == Token::Name
            && tokens.text(at).contains('.')
    };
    let is_assigned = Within::Process.admits(tokens, at)
        && tokens.kinds()[at] == Token::Eq
        && tokens.kinds()[first] == Token::Name
        && (at == first + 1 || matches!(tokens.kinds()[first + 1], Token::OpenSquare | Token::Dot));
    (HABITS.iter().find(fits).map(|(_, _, hint)| *hint))
        .or(is_assigned.then_some("an assignment reads `x := value`"))
        .or((at >= 2 && is_called(at - 2)).then_some(NO_METHODS))
}

/// Whether an error at `at` lies at the start of what cannot stand in a block.
pub fn is_beyond_block(tokens: &Tokens, at: usize) -> bool {
    const MEMBERS: &str =
        "{action|on|proc|fair|strong|def|shared|private|interface|external|endprocess}";
    let first = statement_start(tokens, at);
    Within::Process.admits(tokens, first) && at <= first + 1 && is_spelled(tokens, first, MEMBERS)
}

/// The hint for an error at `at`, where a block should start.
pub fn missing_block(tokens: &Tokens, at: usize) -> &'static str {
    match tokens.text(statement_start(tokens, at.saturating_sub(1))) {
        "choose" => "`choose x in D where p { … }` has a block, within which `x` is known",
        "for" => "a loop reads `for x in D { … }`",
        "action" | "fair" | "strong" => {
            "an action reads `action name(x in D) after timer when p { … }`"
        }
        "on" => "a handler reads `on e(m) when p { … }`",
        _ => "a block stands in braces, even if it is one statement",
    }
}
