//! The stable code of every diagnostic of the front end. `docs/diagnostics.md` explains each.

macro_rules! codes {
    ($($name:ident = $code:literal,)*) => {
        $(pub const $name: &str = concat!("lang::", $code);)*

        pub const ALL: &[&str] = &[$($name),*];
    };
}

codes! {
    UNREADABLE = "unreadable",
    WHICH_MODULE = "which-module",
    UNUSED_DEFINE = "unused-define",
    REPEATED_DEFINE = "repeated-define",
    NO_OBSERVABLE = "no-observable",
    IMPORT_CYCLE = "import-cycle",
    LIMIT = "limit",
    DIRECTIVE = "directive",
    UNDEFINED_PASTE = "undefined-paste",
    CHARACTER = "character",
    SYNTAX = "syntax",
    JMOCHA = "jmocha",
    UNFORMATTABLE = "unformattable",
    UNSUPPORTED = "unsupported",
    UNKNOWN_NAME = "unknown-name",
    UNKNOWN_TYPE = "unknown-type",
    UNKNOWN_MODULE = "unknown-module",
    DUPLICATE = "duplicate",
    BAD_TYPE = "bad-type",
    TYPE_MISMATCH = "type-mismatch",
    NOT_CONSTANT = "not-constant",
    ARITHMETIC = "arithmetic",
    ARGUMENTS = "arguments",
    BAD_INDEX = "bad-index",
    EVENT_USE = "event-use",
    PRECEDENCE = "precedence",
    OUT_OF_RANGE = "out-of-range",
    CAN_WRAP = "can-wrap",
    WRAPPED = "wrapped",
    NOT_READ = "not-read",
    SLEEPS_UNREAD = "sleeps-unread",
    UNSET_EVENT = "unset-event",
    NOT_AWAITED = "not-awaited",
    NOT_CONTROLLED = "not-controlled",
    INIT_READS = "init-reads",
    NO_CONTROLLER = "no-controller",
    TWO_CONTROLLERS = "two-controllers",
    CONTROLS_EXTERNAL = "controls-external",
    AWAITS_OWN = "awaits-own",
    AWAIT_CYCLE = "await-cycle",
    TWO_DEFAULTS = "two-defaults",
    ASSIGNED_TWICE = "assigned-twice",
    INTERFACE_CLASH = "interface-clash",
    TYPE_CLASH = "type-clash",
    RENAMING = "renaming",
    NO_SUCH_VARIABLE = "no-such-variable",
    HIDES_EXTERNAL = "hides-external",
    CONTAINS_ITSELF = "contains-itself",
    UNKNOWN_LEMMA = "unknown-lemma",
    CIRCULAR_LEMMA = "circular-lemma",
    INDUCTION = "induction",
}
