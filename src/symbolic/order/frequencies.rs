//! How often the commands of one atom use the same test, assignment or target.

use refine_lang::model::{Assign, BinaryOp, Command, Expr, Guard, VarId};
use rustc_hash::FxHashMap;

use crate::schedule::tuning;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part<'a> {
    /// A conjunct of a guard.
    Test(&'a Expr),
    Assignment(VarId, Option<&'a Expr>),
}

impl<'a> Part<'a> {
    pub fn of(assign: &'a Assign) -> Self {
        Self::Assignment(assign.targets[0], assign.expr())
    }

    fn all(command: &'a Command) -> impl Iterator<Item = Self> {
        conjuncts(command).into_iter().map(Self::Test).chain(command.assigns.iter().map(Self::of))
    }
}

pub fn conjuncts(command: &Command) -> Vec<&Expr> {
    match &command.guard {
        Guard::When(guard) => guard.chain(BinaryOp::And),
        Guard::Default => Vec::new(),
    }
}

/// The default gives no weight to any command.
#[derive(Default)]
pub struct Frequencies<'a> {
    parts: FxHashMap<Part<'a>, usize>,
    writers: FxHashMap<VarId, usize>,
    /// The weight of a command that assigns nothing.
    least: f64,
}

impl<'a> Frequencies<'a> {
    pub fn of(commands: &'a [Command]) -> Self {
        let mut frequencies = Self { least: 1.0 / commands.len() as f64, ..Self::default() };
        for part in commands.iter().flat_map(Part::all) {
            *frequencies.parts.entry(part).or_default() += 1;
            if let Part::Assignment(target, _) = part {
                *frequencies.writers.entry(target).or_default() += 1;
            }
        }
        frequencies
    }

    /// A scalar has a weight of 1 to share among the commands that assign it.
    pub fn share(&self, assign: &Assign) -> f64 {
        self.writers.get(&assign.targets[0]).map_or(0.0, |&writers| 1.0 / writers as f64)
    }

    pub fn weight(&self, command: &Command) -> f64 {
        command.assigns.iter().map(|assign| self.share(assign)).fold(self.least, f64::max)
    }

    /// Whether a part of the command is about as rare as its rarest.
    pub fn rarity(&self, command: &'a Command) -> impl Fn(Part<'a>) -> bool {
        let uses = |part: Part<'a>| self.parts.get(&part).copied().unwrap_or(0);
        let most = Part::all(command).map(uses).min().unwrap_or(0) * tuning::RARE_PART;
        move |part| uses(part) <= most
    }
}
