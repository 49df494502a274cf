//! Properties as the tests make them, and their text.

use std::fmt::Write;
use std::ops::Range;

use refine_lang::model::{AtomId, Module, Time, Value, VarId};

#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Constant(bool),
    Is(VarId, Time, Value),
    /// True in just these states. It has no text.
    Among(Vec<bool>),
    Not(Box<Formula>),
    Binary(Binary, Box<Formula>, Box<Formula>),
    Unary(Unary, Box<Formula>),
    Quantified(Quantifier, Box<Formula>),
    /// The greatest if the flag is set. Its variable has the number.
    Fixpoint(bool, usize, Box<Formula>),
    Variable(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    And,
    Or,
    Implies,
    Iff,
    Xor,
    Until,
    WeakUntil,
    Release,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Next,
    Eventually,
    Always,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Quantifier {
    All,
    Some,
    CanForce(Vec<AtomId>),
    CannotAvoid(Vec<AtomId>),
}

#[derive(Clone, Debug)]
pub enum Subject {
    Atom(AtomId),
    /// Each command of the atom.
    Commands(AtomId),
    Condition {
        taken: Formula,
        when: Formula,
    },
}

#[derive(Clone, Debug)]
pub struct Fair {
    pub is_strong: bool,
    pub subject: Subject,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub keyword: &'static str,
    pub formula: Formula,
    pub fairness: Vec<Fair>,
}

impl Formula {
    /// The formula and all within it.
    pub fn parts(&self) -> Vec<&Formula> {
        let within = match self {
            Self::Not(a) | Self::Unary(_, a) | Self::Quantified(_, a) | Self::Fixpoint(_, _, a) => {
                a.parts()
            }
            Self::Binary(_, a, b) => [a.parts(), b.parts()].concat(),
            Self::Constant(_) | Self::Is(..) | Self::Among(_) | Self::Variable(_) => Vec::new(),
        };
        [vec![self], within].concat()
    }

    /// Whether its outermost operator is a temporal one.
    pub fn is_temporal(&self) -> bool {
        use Binary::*;
        matches!(self, Self::Unary(..) | Self::Binary(Until | WeakUntil | Release, ..))
    }

    /// The formula with `new` in place of the part at the address of `old`.
    pub fn replaced(&self, old: &Formula, new: &Formula) -> Formula {
        let inner = |part: &Formula| Box::new(part.replaced(old, new));
        match self {
            _ if std::ptr::eq(self, old) => new.clone(),
            Self::Not(a) => Self::Not(inner(a)),
            Self::Binary(op, a, b) => Self::Binary(*op, inner(a), inner(b)),
            Self::Unary(op, a) => Self::Unary(*op, inner(a)),
            Self::Quantified(quantifier, a) => Self::Quantified(quantifier.clone(), inner(a)),
            Self::Fixpoint(is_greatest, id, a) => Self::Fixpoint(*is_greatest, *id, inner(a)),
            Self::Constant(_) | Self::Is(..) | Self::Among(_) | Self::Variable(_) => self.clone(),
        }
    }
}

/// A property file, with the place of each part of its formulas.
pub struct Text<'a> {
    module: &'a Module,
    pub text: String,
    pub parts: Vec<(Range<usize>, &'a Formula)>,
}

impl<'a> Text<'a> {
    pub fn new(module: &'a Module, properties: &'a [Property]) -> Self {
        let mut file = Self { module, text: String::new(), parts: Vec::new() };
        for Property { keyword, formula, fairness } in properties {
            write!(file.text, "{keyword} \"{keyword}-{}\" ", file.parts.len()).unwrap();
            if *keyword != "never_stuck" {
                file.formula(formula);
            }
            fairness.iter().for_each(|fair| file.fair(fair));
            file.text += ";\n";
        }
        file
    }

    fn atoms(&self, atoms: &[AtomId]) -> String {
        let name = |&atom: &AtomId| &self.module[self.module[atom].controls[0]].name;
        atoms.iter().map(|atom| format!("controls {}", name(atom))).collect::<Vec<_>>().join(", ")
    }

    fn fair(&mut self, Fair { is_strong, subject }: &'a Fair) {
        self.text += if *is_strong { " with strong fair " } else { " with fair " };
        match subject {
            Subject::Atom(atom) => self.text += &format!("atom {}", self.atoms(&[*atom])),
            Subject::Commands(atom) => self.text += &format!("command {}", self.atoms(&[*atom])),
            Subject::Condition { taken, when } => {
                self.formula(taken);
                self.text += " when ";
                self.formula(when);
            }
        }
    }

    fn formula(&mut self, formula: &'a Formula) {
        let start = self.text.len();
        self.text += "(";
        let (head, last) = match formula {
            Formula::Constant(value) => (value.to_string(), None),
            Formula::Is(var, time, value) => (self.comparison(*var, *time, *value), None),
            Formula::Among(_) => panic!("a set has no text"),
            Formula::Variable(id) => (format!("Z{id}"), None),
            Formula::Not(a) => ("~".to_owned(), Some(a)),
            Formula::Unary(op, a) => (["X", "F", "G"][*op as usize].to_owned(), Some(a)),
            Formula::Fixpoint(is_greatest, id, a) => {
                (format!("{} Z{id} : ", if *is_greatest { "nu" } else { "mu" }), Some(a))
            }
            Formula::Binary(op, a, b) => {
                self.formula(a);
                let symbol = ["&", "|", "=>", "<=>", "^", "U", "W", "R"][*op as usize];
                (format!(" {symbol} "), Some(b))
            }
            Formula::Quantified(quantifier, a) => {
                let head = match quantifier {
                    Quantifier::All => "A".to_owned(),
                    Quantifier::Some => "E".to_owned(),
                    Quantifier::CanForce(team) => format!("<<{}>>", self.atoms(team)),
                    Quantifier::CannotAvoid(team) => format!("[[{}]]", self.atoms(team)),
                };
                (head, Some(a))
            }
        };
        self.text += &head;
        last.into_iter().for_each(|operand| self.formula(operand));
        self.text += ")";
        self.parts.push((start..self.text.len(), formula));
    }

    fn comparison(&self, var: VarId, time: Time, value: Value) -> String {
        let var = &self.module[var];
        let (base, indices) = var.name.split_at(var.name.find('[').unwrap_or(var.name.len()));
        let mark = match time {
            _ if var.is_event() => "?",
            Time::New => "'",
            Time::Old => "",
        };
        format!("{base}{mark}{indices} = {}", var.sort.show(value))
    }
}
