//! The places that the page points at, and the files that they lie in.

use std::collections::BTreeMap;

use refine_lang::source::{FileId, Sources, Span};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

pub struct Places<'a> {
    pub sources: &'a Sources,
    numbers: FxHashMap<Span, usize>,
    spans: Vec<Span>,
}

impl<'a> Places<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, numbers: FxHashMap::default(), spans: Vec::new() }
    }

    /// A position in the list of places.
    pub fn number(&mut self, span: Span) -> usize {
        *self.numbers.entry(span).or_insert_with(|| {
            self.spans.push(span);
            self.spans.len() - 1
        })
    }

    /// The files, and the places. Lines and columns count from 1, columns in code points.
    pub fn into_json(self) -> (Json, Json) {
        let Self { sources, spans, .. } = self;
        let position = |file: FileId, byte: usize| {
            let place = sources.locate(Span::new(file, byte..byte));
            [place.line, place.column]
        };
        let mut numbers: BTreeMap<FileId, usize> = BTreeMap::new();
        let mut files = Vec::new();
        let place = |Span { file, start, end }: Span| {
            let number = *numbers.entry(file).or_insert_with(|| {
                let [last, _] = position(file, sources.text(file).len());
                let lines: Json = (1..=last).map(|line| sources.line(file, line)).collect();
                files.push(json!({"name": sources.name(file), "lines": lines}));
                files.len() - 1
            });
            let [start, end] = [start, end].map(|byte| position(file, byte as usize));
            json!({"file": number, "start": start, "end": end})
        };
        let places = spans.into_iter().map(place).collect();
        (files.into(), places)
    }
}
