//! Random networks of processes and atoms, as text. Impl and Spec are written from one plan with
//! the same dice, but for one site, so they are alike and the verdict can go either way.

mod components;
mod dice;
pub mod parts;
mod plan;
mod statements;
mod terms;
mod types;
mod writer;

use components::{Component, component};
use dice::{Dice, Variation};
use plan::{Kind, Plan, Sharing, Signal};

/// A text that starts so is checked as under `--level must`.
pub const ONLY_MUSTS: &str = "-- Under --level must\n";

/// A file that defines `Impl` and `Spec`. It may break a static rule, or have too many states.
pub fn network_pair(seed: u64) -> String {
    let dice = &mut Dice::new(seed, Variation::None);
    let plan = Plan::draw(dice);
    let (bodies, is_fair) = (dice.rng.u64(..), dice.chance(20));
    let write = |variation: Variation, may_be_fair: bool| {
        let mut dice = Dice::new(bodies, variation);
        let all = (0..plan.components.len()).map(|it| component(&plan, it, may_be_fair, &mut dice));
        (all.collect::<Vec<_>>(), dice.sites)
    };
    let site = dice.below(write(Variation::None, false).1.max(1));
    let (imp, spec) = match dice.below(20) {
        0 => (Variation::None, Variation::None),
        1..3 => (Variation::None, Variation::Loosen(site)),
        3..8 => (Variation::Loosen(site), Variation::None),
        _ => (Variation::None, Variation::Redraw(site)),
    };
    let (imp, mut spec) = (write(imp, is_fair).0, write(spec, false).0);
    if spec.len() > 1 && dice.chance(10) {
        spec.pop();
    }

    let mut text = if dice.chance(30) { ONLY_MUSTS } else { "" }.to_owned()
        + &plan.types.declarations()
        + "\n";
    let mut sides = [Vec::new(), Vec::new()];
    for (at, (kind, own)) in plan.components.iter().zip(&imp).enumerate() {
        let mut define = |name: String, it: &Component, is_new: bool| {
            let word = if *kind == Kind::Atom { "module" } else { "process" };
            text.extend(is_new.then(|| format!("{word} {name}{}", it.definition)));
            let Kind::Family(index) = kind else { return name + &it.usage };
            format!("for i in {} : {name}{} endfor", plan.types.spell(index), it.usage)
        };
        sides[0].push(define(format!("P{at}"), own, true));
        sides[1].extend(
            spec.get(at).map(|it| {
                define(format!("{}{at}", if it == own { 'P' } else { 'Q' }), it, it != own)
            }),
        );
    }
    let inputs = plan.signals.iter().filter(|it| it.owners.is_empty() && it.ty.is_event());
    if let Some(input) = dice.any(inputs).filter(|_| dice.chance(25)) {
        let ty = plan.types.spell(&input.ty);
        text += &format!("process Listener\n  external {} : {ty}\nendprocess\n\n", input.name);
        sides[1].push("Listener".to_owned());
    }

    let is_output = |it: &&Signal| {
        it.sharing != Sharing::Private && it.owners.iter().any(|&it| it < spec.len())
    };
    let mut outputs: Vec<&str> =
        plan.signals.iter().filter(is_output).map(|it| it.name.as_str()).collect();
    dice.rng.shuffle(&mut outputs);
    let hidden = dice.below(outputs.len().max(1)).min(dice.below(outputs.len().max(1)));
    let hidden = [&outputs[..dice.below(hidden + 1)], &outputs[..hidden]];
    for ((name, mut parts), hidden) in ["Impl", "Spec"].into_iter().zip(sides).zip(hidden) {
        dice.rng.shuffle(&mut parts);
        let (parts, hidden) = (parts.join(" || "), hidden.join(", "));
        text += &match hidden.is_empty() {
            true => format!("{name} := {parts}\n"),
            false => format!("{name} := hide {hidden} in {parts} endhide\n"),
        };
    }
    text
}
