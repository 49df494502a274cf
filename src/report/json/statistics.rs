//! Where the time went, as fields of `stats`.

use serde_json::{Value as Json, json};

use crate::schedule::{Contribution, EngineStatistics, Statistics};

pub fn add(stats: &mut Json, work: &Statistics) {
    let engine = |engine: &EngineStatistics| {
        let EngineStatistics { path, runs, time, depth, bytes, nodes } = engine;
        let seconds = time.as_micros() as f64 / 1e6;
        json!({"path": path, "runs": runs, "seconds": seconds, "depth": depth, "bytes": bytes, "nodes": nodes})
    };
    let cause = |it: &Contribution| json!({"variable": it.variable, "factor": (it.factor * 10.0).round() / 10.0});
    stats["engines"] = work.engines.iter().map(engine).collect();
    stats["largest_diagram"] = work.largest_diagram.iter().map(cause).collect();
    stats["not_decomposed"] = work.not_decomposed.as_deref().into();
}
