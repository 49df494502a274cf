//! Networks of small processes that talk to each other, with proofs by every rule, valid or not.

use std::fmt::Write;

use fastrand::Rng;

use crate::differential::written_proofs::{one_of, percent};

/// The line before each proof. Its last lemma claims that Impl refines Spec.
pub const PROOF: &str = "-- A proof\n";

#[derive(Clone)]
struct Reaction {
    /// None for an action.
    event: Option<String>,
    conditions: Vec<String>,
    effects: Vec<String>,
}

/// Number `i` issues `a{i}` in actions and `h{i}` in its first handler, and shows `x{i}`.
#[derive(Clone)]
struct Part {
    number: usize,
    heard: Vec<usize>,
    shares: bool,
    reactions: Vec<Reaction>,
}

impl Part {
    fn random(rng: &mut Rng, number: usize, heard: Vec<usize>, shares: bool) -> Self {
        let mut part = Self { number, heard, shares, reactions: Vec::new() };
        for at in 0..rng.usize(1..=2) {
            let mut events = vec!["ask".to_owned(), "tell".to_owned()];
            for other in part.heard.iter().filter(|&&other| at > 0 || other < number) {
                events.extend(["a", "a", "h"].map(|it| format!("{it}{other}")));
            }
            let (event, mut handler) = (one_of(rng, &events), part.reaction(rng));
            handler.effects.extend((at == 0 && percent(rng, 75)).then(|| format!("h{number}!")));
            if part.reactions.iter().all(|it| it.event.as_ref() != Some(&event)) {
                part.reactions.push(Reaction { event: Some(event), ..handler });
            }
        }
        for _ in 0..rng.usize(..=2) {
            let action = part.action(rng);
            part.reactions.push(action);
        }
        part
    }

    fn reaction(&self, rng: &mut Rng) -> Reaction {
        let mut flags = vec!["s".to_owned(), format!("x{}", self.number)];
        let mut assigned = flags.clone();
        flags.extend(self.heard.iter().map(|other| format!("x{other}")));
        flags.extend(self.shares.then(|| "v".to_owned()));
        let literal = |rng: &mut Rng| format!("{}{}", one_of(rng, &["", "~"]), one_of(rng, &flags));
        let conditions = (0..one_of(rng, &[0, 0, 1, 1, 2])).map(|_| literal(rng)).collect();
        assigned.retain(|_| percent(rng, 45));
        let mut effects = Vec::from_iter(assigned.iter().map(|it| match rng.u8(..3) {
            0 => format!("{it} := true"),
            _ => format!("{it} := {}", literal(rng)),
        }));
        let breakdowns = if self.number > 0 { 5 } else { 2 };
        effects.extend(percent(rng, breakdowns).then(|| format!("assert {}", literal(rng))));
        Reaction { event: None, conditions, effects }
    }

    fn action(&self, rng: &mut Rng) -> Reaction {
        let mut action = self.reaction(rng);
        action.effects.extend(percent(rng, 70).then(|| format!("a{}!", self.number)));
        action.effects.extend((self.shares && rng.bool()).then(|| "v := ~v".to_owned()));
        action
    }

    /// Mostly one that allows more, at least on its own.
    fn varied(mut self, rng: &mut Rng) -> Self {
        let (at, extra) = (rng.usize(..self.reactions.len()), self.action(rng));
        let reaction = &mut self.reactions[at];
        match rng.u8(..8) {
            0 => drop(reaction.conditions.pop()),
            1 => reaction.conditions.extend(extra.conditions),
            2 => self.reactions.push(extra),
            // A silent action must prepare it.
            3 if reaction.event.is_none() => {
                reaction.conditions.push("ready".to_owned());
                reaction.effects.push("ready := false".to_owned());
                let effects = vec!["ready := true".to_owned()];
                self.reactions.push(Reaction { event: None, conditions: Vec::new(), effects });
            }
            // What a handler does at once takes an action, and so the turn.
            3..6 => {
                let handler = &mut self.reactions[0];
                let (conditions, effects) =
                    (handler.conditions.clone(), std::mem::take(&mut handler.effects));
                for own in self.reactions.clone().into_iter().filter(|it| it.event.is_none()) {
                    let effects = [effects.clone(), own.effects].concat();
                    self.reactions.push(Reaction { effects, ..own });
                }
                self.reactions.push(Reaction { event: None, conditions, effects });
            }
            _ => {}
        }
        self
    }

    fn process(&self, name: &str) -> String {
        let (own, mut body) = (self.number, String::new());
        for (at, Reaction { event, conditions, effects }) in self.reactions.iter().enumerate() {
            let head = event.as_ref().map_or(format!("action step{at}"), |it| format!("on {it}"));
            let guard =
                if conditions.is_empty() { "true".to_owned() } else { conditions.join(" & ") };
            let effects = String::from_iter(effects.iter().map(|it| format!("    {it};\n")));
            write!(body, "  {head} when {guard} {{\n{effects}  }}\n").unwrap();
        }
        let mut text = format!("process {name}{own}\n");
        let mut inputs = vec![("ask".to_owned(), "event"), ("tell".to_owned(), "event")];
        for other in &self.heard {
            let all = [("a", "event"), ("h", "event"), ("x", "bool")];
            inputs.extend(all.map(|(it, ty)| (format!("{it}{other}"), ty)));
        }
        for (input, ty) in inputs.iter().filter(|(input, _)| body.contains(input.as_str())) {
            writeln!(text, "  external {input} : {ty}").unwrap();
        }
        text += if self.shares { "  shared v : bool = false\n" } else { "" };
        format!(
            "{text}  interface a{own}, h{own} : event\n  interface x{own} : bool = false\n  \
             private s, ready : bool = false\n{body}endprocess\n"
        )
    }

    /// An atom in its place. One that is not lazy may be unable to idle.
    fn atom(&self, rng: &mut Rng) -> String {
        let (own, kind) = (self.number, one_of(rng, &["", "lazy "]));
        let (other, next) = (own.saturating_sub(1), one_of(rng, &["~s", "true"]));
        format!(
            "module NAME{own}\n  external x{other} : bool\n  interface a{own}, h{own} : event\n  \
             interface x{own} : bool\n  private s : bool\n  \
             {kind}atom controls a{own}, h{own}, x{own}, s reads a{own}, h{own}, x{own}, s, x{other}\n    \
             init\n      [] true -> s' := false; x{own}' := false\n    update\n      \
             [] ~x{other} -> s' := {next}; x{own}' := s\n      [] x{other} & s -> a{own}!\n  \
             endatom\nendmodule\n"
        )
    }
}

fn network(names: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(names).join(" || ")
}

fn all(side: &str, parts: &[usize]) -> String {
    network(parts.iter().map(|it| format!("{side}{it}")))
}

/// Lemmas for groups of the `specified` parts, and then the head of one that cites them.
fn by_blocks(rng: &mut Rng, count: usize, specified: &[usize], rule: &str) -> (String, String) {
    let (mut text, mut names) = (String::new(), Vec::new());
    for group in specified.chunks(one_of(rng, &[1, 1, 1, 2])) {
        let others = (0..count).filter(|it| !group.contains(it));
        let others = others.filter_map(|other| match rng.u8(..4) {
            0 => Some(format!("P{other}")),
            1 | 2 if rule == "assume-guarantee" && specified.contains(&other) => {
                Some(format!("Q{other}"))
            }
            _ => None,
        });
        let imp = network(others.chain([all("P", group)]));
        names.push(format!("{}{}", &rule[..4], group[0]));
        writeln!(text, "lemma {}: {imp} refines {}", names[names.len() - 1], all("Q", group))
            .unwrap();
    }
    (text, format!("by {rule} {}", names.join(", ")))
}

fn goal(rng: &mut Rng, name: &str, reason: &str) -> String {
    let relation = one_of(rng, &["", "under stutter", "under trace"]);
    format!("lemma {name}: Impl refines Spec {relation} {reason}\n")
}

/// The second part is a cell on top of the first, or of a smaller chain.
fn chain(rng: &mut Rng) -> String {
    let on = |below: &str| {
        let cell = "P1[a0, h0, x0, a1, h1, x1 := ma, mh, mx, a0, h0, x0]";
        format!("hide ma, mh, mx in {cell} || {below}[a0, h0, x0 := ma, mh, mx] endhide")
    };
    let (size, base) = (rng.usize(2..=3), Part::random(rng, 0, Vec::new(), false));
    let mut invariant = base.clone().varied(rng);
    for effects in ["a0!", "h0!", "x0 := ~x0", "a0!; h0!", "a0!; x0 := ~x0", "h0!; x0 := ~x0"] {
        let (conditions, effects) = (Vec::new(), vec![effects.to_owned()]);
        let action = Reaction { event: None, conditions, effects };
        invariant.reactions.extend(percent(rng, 93).then_some(action));
    }
    let relay = |event: &str, effects: &str| format!("  on {event}0 {{\n    {effects};\n  }}\n");
    let cell = format!(
        "process P1\n  external a0, h0 : event\n  external x0 : bool\n  interface a1, h1 : event\n  \
         interface x1 : bool = false\n{}{}  action step when {} {{\n    x1 := ~x1;\n  }}\nendprocess\n",
        relay("a", one_of(rng, &["a1!", "x1 := x0", "a1!; x1 := ~x1"])),
        relay("h", one_of(rng, &["h1!", "h1!", "x1 := true"])),
        one_of(rng, &["false", "x0", "true"]),
    );
    format!(
        "{}{cell}{}Two := {}\nThree := {}\nImpl := {}\nSpec := Q0\n{PROOF}\
         Net(n) := if n = 1 then P0 else {} fi\n\
         lemma every: Net(n) refines Q0 by induction on n\n{}",
        base.process("P"),
        invariant.process("Q"),
        on("P0"),
        on("Two"),
        ["Two", "Three"][size - 2],
        on("Net(n - 1)"),
        goal(rng, "sized", &format!("by hiding every({size})")),
    )
}

pub fn network_with_proofs(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    if percent(rng, 14) {
        return chain(rng);
    }
    let (count, shares, mut text) = (rng.usize(2..=3), percent(rng, 10), String::new());
    for number in 0..count {
        let heard = (0..count).filter(|&it| it != number && percent(rng, 80)).collect();
        let part = Part::random(rng, number, heard, shares && number < 2);
        if number > 0 && !part.shares && percent(rng, 12) {
            let atom = part.atom(rng);
            text += &atom.replace("NAME", "P");
            text += &if rng.bool() { atom } else { part.atom(rng) }.replace("NAME", "Q");
            continue;
        }
        text +=
            &if percent(rng, 20) { part.clone().varied(rng) } else { part.clone() }.process("P");
        text += &part.varied(rng).process("Q");
    }
    let parts = Vec::from_iter(0..count);
    let mut specified = parts.clone();
    if percent(rng, 25) {
        specified.remove(rng.usize(..count));
    }
    let (imp, spec) = (all("P", &parts), all("Q", &specified));
    let hidden = format!("{}{}", one_of(rng, &["a", "h", "x"]), specified[0]);
    let hides = percent(rng, 20);
    let shown =
        |it: &str| if hides { format!("hide {hidden} in {it} endhide") } else { it.to_owned() };
    writeln!(text, "Impl := {}\nSpec := {}", shown(&imp), shown(&spec)).unwrap();
    for rule in ["composition", "assume-guarantee"] {
        let (lemmas, mut reason) = by_blocks(rng, count, &specified, rule);
        write!(text, "{PROOF}{lemmas}").unwrap();
        if hides {
            writeln!(text, "lemma open{}: {imp} refines {spec} {reason}", &rule[..4]).unwrap();
            reason = format!("by hiding open{}", &rule[..4]);
        }
        text += &goal(rng, &format!("by{}", &rule[..4]), &reason);
    }
    let (first, own) = (specified[0], all("P", &specified));
    write!(
        text,
        "{PROOF}lemma alone: {own} refines {spec}\n{}",
        goal(rng, "wider", "by hiding alone")
    )
    .unwrap();
    let middle =
        network(parts.iter().map(|&it| format!("{}{it}", if it == first { "Q" } else { "P" })));
    write!(
        text,
        "{PROOF}lemma one: P{first} refines Q{first}\n\
         lemma half: {imp} refines {middle} by composition one\n\
         lemma rest: {middle} refines {spec}\n{}",
        goal(rng, "chained", "by transitivity half, rest")
    )
    .unwrap();
    let owner = rng.usize(..count);
    let condition = one_of(rng, &["~xN", "~xN", "~(x0 & x1)", "xN => x0"]);
    let condition = condition.replace('N', &owner.to_string());
    let keeper = one_of(rng, &[format!("P{owner}"), imp]);
    writeln!(text, "{PROOF}lemma kept: {keeper} satisfies {condition}").unwrap();
    text + &goal(rng, "assumed", "assuming kept")
}
