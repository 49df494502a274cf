//! Why a lasso is unfair to Spec.

use refine_lang::model::Strength;
use refine_lang::source::Sources;
use serde_json::{Value as Json, json};

use super::place::placed;
use crate::refinement::{ActionRef, Blame, Conduct};
use crate::traces::to_json;

pub fn blame(Blame { starved, conduct, remedies }: &Blame, sources: &Sources) -> Json {
    let action = |ActionRef { process, name, arguments, span }: &ActionRef| {
        let arguments: Json = arguments.iter().map(to_json).collect();
        placed(
            json!({"process": process, "action": name, "arguments": arguments}),
            Some(*span),
            sources,
        )
    };
    let remedy = |(wanted, strength): &(ActionRef, Strength)| {
        let mut object = action(wanted);
        object["strong"] = (*strength == Strength::Strong).into();
        object
    };
    json!({
        "conduct": match conduct {
            Conduct::Deadlocked => "deadlocked",
            Conduct::Asleep => "asleep",
            Conduct::BusyInSilence => "busy-in-silence",
            Conduct::Active => "active",
        },
        "starved": starved.iter().map(action).collect::<Json>(),
        "remedies": remedies.iter().map(remedy).collect::<Json>(),
    })
}
