//! Deviations that a project accepts.

use refine_lang::source::Span;

#[derive(Clone, Debug)]
pub struct Waiver {
    /// That of the deviation.
    pub id: String,
    pub reason: String,
    /// Whether runs end there, even if only outputs differ.
    pub ends_runs: bool,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Waivers {
    pub all: Vec<Waiver>,
    /// Whether other commands use them too, so that here one may match nothing.
    pub are_shared: bool,
}

impl Waivers {
    pub fn of(&self, id: &str) -> Option<&Waiver> {
        self.all.iter().find(|waiver| waiver.id == id)
    }
}
