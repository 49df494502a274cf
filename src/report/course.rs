//! The way that a round took through an action or a handler.

use std::sync::Arc;

use refine_lang::model::{Concrete, Level};
use refine_lang::source::{Sources, Span};

use crate::interpret::Passage;

/// A `must`, a `should` or a `may`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Requirement {
    pub level: Level,
    pub text: Arc<str>,
    pub span: Span,
}

/// The condition of an `if`, a `when` or an `assert`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TestedCondition {
    pub span: Span,
    pub holds: bool,
    /// The parts of it that it looked at, with their values.
    pub values: Vec<(Span, Concrete)>,
}

#[derive(Clone, Debug, Default)]
pub struct Course {
    pub tests: Vec<TestedCondition>,
    /// The requirements that it is within at the end, from the outermost.
    pub open: Vec<Requirement>,
    /// All that it has met.
    pub met: Vec<Requirement>,
}

impl Requirement {
    pub fn keyword(&self) -> &'static str {
        match self.level {
            Level::May => "may",
            Level::Should => "should",
            Level::Must => "must",
        }
    }
}

impl Course {
    pub fn new(passed: &[(Span, Passage)]) -> Self {
        let (mut course, mut values) = (Self::default(), Vec::new());
        for &(span, ref passage) in passed {
            match passage {
                Passage::Read(value) => values.push((span, value.clone())),
                Passage::Test(holds) => {
                    let values = std::mem::take(&mut values);
                    course.tests.push(TestedCondition { span, holds: *holds, values });
                }
                Passage::Requirement(level, text) => {
                    let requirement = Requirement { level: *level, text: text.clone(), span };
                    course.met.push(requirement.clone());
                    course.open.push(requirement);
                }
                Passage::EndOfRequirement => drop(course.open.pop()),
                _ => {}
            }
        }
        course
    }
}

impl TestedCondition {
    /// As in `size(queue) = 2`, each once. A literal says nothing.
    pub fn readings(&self, sources: &Sources) -> Vec<(String, &Concrete)> {
        let mut readings: Vec<(String, &Concrete)> = Vec::new();
        for (span, value) in &self.values {
            let reading = (words(sources, *span), value);
            if reading.0 != value.to_string() && !readings.contains(&reading) {
                readings.push(reading);
            }
        }
        readings
    }
}

/// The text of `span` on one line.
pub fn words(sources: &Sources, span: Span) -> String {
    sources.snippet(span).split_whitespace().collect::<Vec<_>>().join(" ")
}
