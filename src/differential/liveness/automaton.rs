//! Small processes with fairness, and the lasso-shaped words that they show.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;
use refine_lang::model::Strength;

use crate::refinement::Relation;

/// What a round shows: nothing, an output, or the input.
pub type Letter = Option<&'static str>;

pub const LETTERS: [Letter; 4] = [None, Some("a"), Some("b"), Some("ask")];

type Steps = Vec<(usize, Letter, usize)>;

/// One process with a state, which starts at 0.
#[derive(Clone)]
pub struct Automaton {
    pub states: usize,
    /// Each with its fairness, and its steps from a state to another.
    pub actions: Vec<(Option<Strength>, Steps)>,
    /// For each state, where the input can lead.
    pub asked: Vec<Vec<usize>>,
}

/// A round within a word: where it starts and ends, the state that it starts in, and its action.
#[derive(Clone, Copy)]
struct Round {
    ends: [(usize, usize); 2],
    action: Option<usize>,
}

impl Automaton {
    pub fn random(rng: &mut Rng) -> Self {
        let states = rng.usize(1..=4);
        let step =
            |rng: &mut Rng| (rng.usize(..states), LETTERS[rng.usize(..3)], rng.usize(..states));
        let action = |_| (any_fairness(rng), (0..rng.usize(1..=3)).map(|_| step(rng)).collect());
        let actions = (0..4).map(action).collect();
        let asked = |from: usize| match rng.u8(..4) {
            0 => vec![rng.usize(..states), rng.usize(..states)],
            1 => vec![rng.usize(..states)],
            _ => vec![from],
        };
        Self { states, actions, asked: (0..states).map(asked).collect() }
    }

    /// One that allows all its finite runs. It may have to choose one of two copies at the start,
    /// which takes hindsight.
    pub fn loosened(&self, rng: &mut Rng) -> Self {
        let (mut spec, count) = (self.clone(), self.states);
        if rng.bool() {
            let copy = |steps: &[(usize, Letter, usize)]| {
                steps.iter().map(|&(a, it, b)| (a + count, it, b + count)).collect()
            };
            spec.actions
                .extend(self.actions.iter().map(|(fairness, steps)| (*fairness, copy(steps))));
            spec.asked.extend(self.asked.iter().map(|to| to.iter().map(|it| it + count).collect()));
            spec.actions.push((None, vec![(rng.usize(..count), None, count)]));
            spec.states *= 2;
        }
        for _ in 0..rng.usize(..3) {
            let (at, step) = (
                rng.usize(..spec.actions.len()),
                (rng.usize(..spec.states), LETTERS[rng.usize(..3)], rng.usize(..spec.states)),
            );
            spec.actions[at].1.push(step);
        }
        for _ in 0..rng.usize(1..=spec.actions.len()) {
            let at = rng.usize(..spec.actions.len());
            spec.actions[at].0 = any_fairness(rng);
        }
        spec
    }

    pub fn text(&self, name: &str) -> String {
        let mut text = format!(
            "process {name}\n  external ask : event\n  interface a, b : event\n  private s : int(0..{}) = 0\n",
            self.states - 1
        );
        for (number, (fairness, steps)) in self.actions.iter().enumerate() {
            let fair = fairness
                .map_or("", |it| if it == Strength::Weak { "fair " } else { "strong fair " });
            let sources = Vec::from_iter(steps.iter().map(|it| it.0.to_string())).join(", ");
            let fits = Vec::from_iter(
                steps.iter().enumerate().map(|(k, it)| format!("(k = {k} & s = {})", it.0)),
            )
            .join(" | ");
            let effect = |(k, (_, letter, to)): (usize, &(usize, Letter, usize))| {
                format!(
                    "if k = {k} {{ {}s := {to} }}",
                    letter.map_or(String::new(), |it| format!("{it}!; "))
                )
            };
            let effects = Vec::from_iter(steps.iter().enumerate().map(effect)).join(" ");
            writeln!(text, "  {fair}action x{number} when s in {{{sources}}} {{ choose k in (0..{}) where {fits} {{ {effects} }} }}", steps.len() - 1).unwrap();
        }
        for (from, targets) in self.asked.iter().enumerate() {
            let options =
                Vec::from_iter(targets.iter().map(|to| format!("{{ s := {to} }}"))).join(" or ");
            writeln!(text, "  on ask when s = {from} {{ either {options} }}").unwrap();
        }
        text + "endprocess\n"
    }

    /// Each with what it shows, the state that it leads to, and its action.
    pub fn rounds_from(
        &self,
        state: usize,
    ) -> impl Iterator<Item = (Letter, usize, Option<usize>)> {
        let own = self.actions.iter().enumerate().flat_map(move |(action, (_, steps))| {
            steps.iter().filter(move |it| it.0 == state).map(move |it| (it.1, it.2, Some(action)))
        });
        let asked = self.asked[state].iter().map(|&to| (Some("ask"), to, None));
        own.chain(asked).chain([(None, state, None)])
    }

    /// Whether some fair run shows `stem` and then `cycle` for ever. Under `stutter` no letter is
    /// silent, and the cycle may be empty.
    pub fn accepts(&self, stem: &[Letter], cycle: &[Letter], relation: Relation) -> bool {
        let word = [stem, cycle].concat();
        let (mut rounds, mut seen, mut pending) =
            (Vec::new(), BTreeSet::from([(0, 0)]), vec![(0, 0)]);
        while let Some((state, at)) = pending.pop() {
            for (letter, to, action) in self.rounds_from(state) {
                let next = match letter {
                    None if relation == Relation::Stutter => at,
                    _ if word.get(at) != Some(&letter) => continue,
                    _ if at + 1 == word.len() && !cycle.is_empty() => stem.len(),
                    _ => at + 1,
                };
                let goes_on = if cycle.is_empty() {
                    at == word.len()
                } else {
                    letter.is_some() || relation == Relation::Trace
                };
                rounds.push((Round { ends: [(state, at), (to, next)], action }, goes_on));
                pending.extend(seen.insert((to, next)).then_some((to, next)));
            }
        }
        self.has_fair_cycle(&rounds)
    }

    /// One with a round that goes on with the word.
    fn has_fair_cycle(&self, rounds: &[(Round, bool)]) -> bool {
        let reach = |start: (usize, usize), side: usize| {
            let mut reached = BTreeSet::from([start]);
            while let Some((round, _)) = rounds.iter().find(|(it, _)| {
                reached.contains(&it.ends[side]) && !reached.contains(&it.ends[1 - side])
            }) {
                reached.insert(round.ends[1 - side]);
            }
            reached
        };
        let mut done = BTreeSet::new();
        rounds.iter().filter(|(_, goes_on)| *goes_on).any(|(first, _)| {
            if done.contains(&first.ends[0]) {
                return false;
            }
            let component = &reach(first.ends[0], 0) & &reach(first.ends[0], 1);
            let mut within = Vec::from_iter(
                rounds
                    .iter()
                    .copied()
                    .filter(|(it, _)| it.ends.iter().all(|end| component.contains(end))),
            );
            done.extend(component);
            let (all, before) = (within.clone(), within.len());
            for (action, (fairness, steps)) in self.actions.iter().enumerate() {
                let is_enabled = |round: &Round| steps.iter().any(|it| it.0 == round.ends[0].0);
                match fairness {
                    _ if all.iter().any(|(it, _)| it.action == Some(action)) => {}
                    Some(Strength::Weak) if all.iter().all(|(it, _)| is_enabled(it)) => {
                        return false;
                    }
                    Some(Strength::Strong) => within.retain(|(it, _)| !is_enabled(it)),
                    _ => {}
                }
            }
            if within.len() == before {
                within.iter().any(|it| it.1)
            } else {
                self.has_fair_cycle(&within)
            }
        })
    }
}

fn any_fairness(rng: &mut Rng) -> Option<Strength> {
    [None, Some(Strength::Weak), Some(Strength::Strong)][rng.usize(..3)]
}
