//! Inclusion of fair words, by Ramsey's theorem.
//!
//! If some fair word is unmatched, a lasso-shaped one is. Whether Spec matches that depends only on
//! the states after its stem, and on the *profile* of its cycle: the paths of Spec that show it,
//! with what they do for fairness. So one word for each worst profile is enough.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use refine_lang::model::Strength;

use super::automaton::{Automaton, LETTERS, Letter};
use crate::refinement::Relation;

type Word = Vec<Letter>;

/// Two sets of actions: those whose fairness a path serves, and those whose fairness it calls for.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    serves: u32,
    owes: u32,
}

impl Merit {
    fn after(mut self, automaton: &Automaton, state: usize, taken: Option<usize>) -> Self {
        for (action, (fairness, steps)) in automaton.actions.iter().enumerate() {
            let Some(strength) = fairness else { continue };
            let (is_weak, is_enabled) =
                (*strength == Strength::Weak, steps.iter().any(|it| it.0 == state));
            self.serves |= u32::from(taken == Some(action) || is_weak && !is_enabled) << action;
            self.owes |= u32::from(is_weak || is_enabled) << action;
        }
        self
    }

    fn is_at_least(self, other: Self) -> bool {
        other.serves & !self.serves == 0 && self.owes & !other.owes == 0
    }
}

/// The best paths, each with its first and last state.
#[derive(Clone, Default)]
struct Profile(BTreeSet<(usize, usize, Merit)>);

impl Profile {
    fn starting_in(states: impl IntoIterator<Item = usize>) -> Self {
        Self(states.into_iter().map(|it| (it, it, Merit::default())).collect())
    }

    fn covers(&self, &(from, to, merit): &(usize, usize, Merit)) -> bool {
        let mut alike =
            self.0.range((from, to, Merit::default())..(from, to + 1, Merit::default()));
        alike.any(|it| it.2.is_at_least(merit))
    }

    fn is_within(&self, other: &Self) -> bool {
        self.0.iter().all(|path| other.covers(path))
    }

    fn then(&self, next: &Self) -> Self {
        let mut both = Self::default();
        for &(from, middle, first) in &self.0 {
            for &(_, to, second) in
                next.0.range((middle, 0, Merit::default())..(middle + 1, 0, Merit::default()))
            {
                let merit =
                    Merit { serves: first.serves | second.serves, owes: first.owes | second.owes };
                if !both.covers(&(from, to, merit)) {
                    both.0.retain(|it| (it.0, it.1) != (from, to) || !merit.is_at_least(it.2));
                    both.0.insert((from, to, merit));
                }
            }
        }
        both
    }
}

/// The profile of each letter that counts, with any silent rounds around it that do not.
type Alphabet = BTreeMap<Letter, Profile>;

fn alphabet(spec: &Automaton, relation: Relation) -> Alphabet {
    let one_round = |letter: Letter| {
        let from = |state: usize| {
            let rounds = spec.rounds_from(state).filter(move |it| it.0 == letter);
            rounds.map(move |(_, to, action)| {
                (state, to, Merit::default().after(spec, state, action))
            })
        };
        Profile((0..spec.states).flat_map(from).collect())
    };
    let (mut silence, stutters) =
        (Profile::starting_in(0..spec.states), relation == Relation::Stutter);
    silence.0.extend(one_round(None).0.into_iter().filter(|_| stutters));
    while let Some(longer) = Some(silence.then(&silence)).filter(|it| !it.is_within(&silence)) {
        silence = longer;
    }
    let counted = LETTERS.into_iter().filter(|it| it.is_some() || !stutters);
    counted.map(|it| (it, silence.then(&one_round(it)).then(&silence))).collect()
}

/// For each state of Impl, a word that leads to it for each set of states that Spec can then be in.
fn stems(imp: &Automaton, alphabet: &Alphabet) -> BTreeMap<usize, Vec<Word>> {
    let (mut stems, mut seen) = (BTreeMap::<usize, Vec<Word>>::new(), BTreeSet::new());
    let mut pending = VecDeque::from([(0, BTreeSet::from([0]), Word::new())]);
    while let Some((state, theirs, word)) = pending.pop_front() {
        if !seen.insert((state, theirs.clone())) {
            continue;
        }
        for (letter, to, _) in imp.rounds_from(state) {
            pending.push_back(match alphabet.get(&letter) {
                None => (to, theirs.clone(), word.clone()),
                Some(next) => {
                    let after = Profile::starting_in(theirs.clone()).then(next);
                    (to, after.0.iter().map(|it| it.1).collect(), [&word[..], &[letter]].concat())
                }
            });
        }
        stems.entry(state).or_default().push(word);
    }
    stems
}

/// The words of the fair cycles of Impl through a state, but for those that Spec follows better.
fn cycles(imp: &Automaton, spec: &Automaton, alphabet: &Alphabet, start: usize) -> Vec<Word> {
    let mut kept: Vec<(usize, Merit, Profile, Word)> = Vec::new();
    let mut pending = VecDeque::from([(
        start,
        Merit::default(),
        Profile::starting_in(0..spec.states),
        Word::new(),
    )]);
    while let Some((state, merit, profile, word)) = pending.pop_front() {
        for (letter, to, action) in imp.rounds_from(state) {
            let merit = merit.after(imp, state, action);
            let (profile, word) = match alphabet.get(&letter) {
                None => (profile.clone(), word.clone()),
                Some(next) => (profile.then(next), [&word[..], &[letter]].concat()),
            };
            let mut alike =
                kept.iter().filter(|it| it.0 == to && it.3.is_empty() == word.is_empty());
            if !alike.any(|it| it.1.is_at_least(merit) && it.2.is_within(&profile)) {
                kept.push((to, merit, profile, word));
                pending.extend(kept.last().cloned());
            }
        }
    }
    kept.retain(|(state, merit, ..)| *state == start && merit.owes & !merit.serves == 0);
    kept.into_iter().map(|it| it.3).collect()
}

/// The stem and the cycle of a fair word of Impl that is none of Spec, if there is one.
pub fn unmatched_lasso(imp: &Automaton, spec: &Automaton, relation: Relation) -> Option<[Word; 2]> {
    let alphabet = &alphabet(spec, relation);
    stems(imp, alphabet).into_iter().find_map(|(state, stems)| {
        cycles(imp, spec, alphabet, state).into_iter().find_map(|cycle| {
            let stem = stems.iter().find(|stem| !spec.accepts(stem, &cycle, relation))?;
            Some([stem.clone(), cycle])
        })
    })
}
