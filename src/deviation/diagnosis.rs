//! Which deviation a run has that no hypothesis explains, and how the run goes on from there.

use std::cmp::Reverse;
use std::sync::Arc;

use super::clock::Interval;
use super::hypotheses::Hypothesis;
use super::incident::{Deviation, Incident, Offence, Seen};
use super::observation::Observation;
use super::oracle::{NextRound, Oracle};
use super::outputs::Discrepancy;
use super::tracking::{Fate, Grouping, INPUTS, OUTPUTS, Tracking};
use crate::classes::distinct;
use crate::refinement::Impasse;

/// The most atoms that deviate in one round, and the most states that an incident lists.
const MOST_DEVIANT: usize = 4;
const MOST_STATES: usize = 16;
/// A step on faith is worth it for a wrong field, but not for a wrong kind of message.
const WEIGHT_OF_DOUBT: usize = 2;

/// A round that is wrong.
struct Suspicion {
    /// The least is the likeliest.
    rank: (Reverse<usize>, (usize, usize), bool, usize),
    from: Hypothesis,
    step: Grouping,
    round: NextRound,
}

impl Suspicion {
    /// Whether nothing is wrong but the time.
    fn is_untimely(&self) -> bool {
        self.round.offences.iter().all(|it| matches!(it, Offence::Early(_) | Offence::Late(_)))
    }
}

impl Tracking {
    /// The wrong rounds from the hypotheses that got furthest, the likeliest first.
    fn suspicions(&self, oracle: &mut Oracle, stuck: &[Hypothesis]) -> (Vec<Suspicion>, bool) {
        let progress = |it: &Hypothesis| it.explained[INPUTS] + it.explained[OUTPUTS];
        let obedient = || stuck.iter().filter(|it| it.skipped.is_empty());
        let (furthest, mut groupings) = (obedient().map(progress).max().unwrap_or(0), Vec::new());
        let (mut found, mut is_exact) = (Vec::new(), true);
        for most_deviant in 1..=MOST_DEVIANT {
            for from in obedient().filter(|it| progress(it) + 1 >= furthest) {
                self.groupings(oracle, from, &mut groupings);
                // An output answers the last input before it, if it cannot be right anyway.
                let [next_input, output] = [
                    self.waiting[INPUTS].get(from.explained[INPUTS] + 1),
                    self.waiting[OUTPUTS].get(from.explained[OUTPUTS]),
                ];
                let is_between =
                    next_input.zip(output).is_some_and(|(input, output)| input.0 < output.0);
                for step in groupings
                    .drain(..)
                    .filter(|it| if it.outputs > 0 { !is_between } else { it.has_input })
                {
                    let (before, mut can_be_right) = (found.len(), false);
                    is_exact &= self.play(oracle, (from, step), most_deviant, &mut |_, round| {
                        can_be_right |= round.offences.is_empty() && round.next.skipped.is_empty();
                        let reach =
                            progress(from) + usize::from(step.has_input) + step.outputs.min(1);
                        let weight: usize = round.offences.iter().map(Offence::weight).sum();
                        let doubt = usize::from(round.next.doubt);
                        let is_gross = weight >= Discrepancy::Kind(0).weight();
                        let weight =
                            (weight + WEIGHT_OF_DOUBT * doubt * usize::from(is_gross), doubt);
                        let rank = (Reverse(reach), weight, !step.has_input, from.unseen_rounds);
                        let is_wrong = !round.offences.is_empty() && round.next.skipped.is_empty();
                        found.extend(is_wrong.then(|| Suspicion {
                            rank,
                            from: from.clone(),
                            step,
                            round,
                        }));
                    });
                    let own = found.split_off(before);
                    let is_untimely = own.iter().any(Suspicion::is_untimely);
                    found.extend(
                        own.into_iter()
                            .filter(|it| !can_be_right && it.is_untimely() == is_untimely),
                    );
                }
            }
            if !found.is_empty() {
                break;
            }
        }
        found.sort_by_key(|it| it.rank);
        (found, is_exact)
    }

    /// Goes on by waived deviations if there are such, and else by the likeliest. The hypotheses in
    /// hand have passed over a `should`.
    pub(super) fn deviate(
        &mut self,
        oracle: &mut Oracle,
        stuck: Vec<Hypothesis>,
        incidents: &mut Vec<Incident>,
    ) {
        let (suspicions, are_all) = self.suspicions(oracle, &stuck);
        self.hypotheses.sort_by_key(|it| it.skipped.len());
        let of_skips = self.hypotheses.drain(..).map(|mut next| {
            let offences = next.skipped.drain(..).map(Offence::Skip).collect();
            NextRound { next, offences, mistiming: None }
        });
        let reach = suspicions.first().map_or(0, |it| it.rank.0.0);
        let near = suspicions.iter().filter(|it| it.rank.0.0 + 1 >= reach);
        let rank = |it: &Suspicion| (it.rank.0, it.rank.1, it.rank.2);
        let ways =
            of_skips.map(|it| (None, it)).chain(near.map(|it| (Some(rank(it)), it.round.clone())));
        let (ranks, ways): (Vec<_>, Vec<NextRound>) = ways.unzip();
        let mut ways: Vec<(Vec<Arc<Deviation>>, NextRound)> = ways
            .into_iter()
            .map(|it| (it.offences.iter().map(|it| oracle.named(it)).collect(), it))
            .collect();
        let is_waived = |all: &[Arc<Deviation>]| all.iter().all(|it| it.waiver.is_some());
        let ends = |all: &[Arc<Deviation>]| all.iter().any(|it| it.ends_runs);
        // Of those that are as likely, one that is known spares the reader a second name for it.
        let is_news =
            |all: &[Arc<Deviation>]| all.iter().any(|it| !oracle.reported.contains(&it.id));
        let best = ways.iter().zip(&ranks).min_by_key(|((all, _), rank)| {
            (!is_waived(all), is_waived(all) && ends(all), *rank, is_news(all))
        });
        let best = best.map(|it| it.0);
        let (deviations, mistiming) = match best {
            Some((all, way)) => (all.clone(), way.mistiming.clone()),
            None => (vec![oracle.named(&Offence::NoRound)], None),
        };
        if !self.is_exact && !self.is_known_to_fail {
            self.fate = Fate::Lost;
            return;
        }
        for deviation in deviations.iter().filter(|it| it.waiver.is_some()) {
            if oracle.waived.iter().all(|it| it.id != deviation.id) {
                oracle.waived.push(deviation.clone());
            }
        }
        if !is_waived(&deviations) {
            oracle.reported.extend(deviations.iter().map(|it| it.id.clone()));
            let incident = Incident {
                deviations: deviations.clone(),
                recent: Vec::new(),
                mistiming,
                refused: None,
            };
            incidents.push(self.described(oracle, incident, suspicions.first(), &stuck));
        }
        if ends(&deviations) {
            self.fate = Fate::Cut;
            return;
        }
        let ids = |all: &[Arc<Deviation>]| Vec::from_iter(all.iter().map(|it| it.id.clone()));
        ways.retain(|(all, _)| {
            if is_waived(&deviations) {
                is_waived(all) && !ends(all)
            } else {
                ids(all) == ids(&deviations)
            }
        });
        ways.into_iter().for_each(|(_, way)| oracle.frontier.add(way.next));
        (self.hypotheses, self.is_exact) = (oracle.frontier.take(), self.is_exact && are_all);
    }

    /// Adds what was seen up to the `likeliest` wrong round, or else up to the first that waits.
    fn described(
        &self,
        oracle: &Oracle,
        incident: Incident,
        likeliest: Option<&Suspicion>,
        stuck: &[Hypothesis],
    ) -> Incident {
        let has_input = self.next_side(oracle) == INPUTS || self.waiting[OUTPUTS].is_empty();
        let first =
            Grouping { has_input, outputs: usize::from(!has_input), during: Interval::default() };
        let start = Hypothesis::default();
        let (from, step) = likeliest.map_or((&start, first), |it| (&it.from, it.step));
        let [inputs, outputs] = [
            from.explained[INPUTS] + usize::from(step.has_input),
            from.explained[OUTPUTS] + step.outputs,
        ];
        let waiting = self.waiting[INPUTS]
            .iter()
            .take(inputs)
            .chain(self.waiting[OUTPUTS].iter().take(outputs));
        let mut recent = Vec::from_iter(self.recent.iter().chain(waiting));
        recent.sort_by_key(|it| it.0);
        let seen = |(_, it): &&(usize, Observation)| Seen {
            place: it.place,
            time: it.time,
            values: oracle.round_of([it]),
        };
        let recent = recent[recent.len().saturating_sub(self.memory)..].iter().map(seen).collect();
        let alike =
            stuck.iter().filter(|it| it.skipped.is_empty() && it.explained == from.explained);
        let states = std::iter::once(from)
            .chain(alike)
            .filter_map(|it| Some(oracle.whole_state(it.state.as_ref()?)));
        let mut states = distinct(states);
        let all_states = self.is_exact && states.len() <= MOST_STATES;
        states.truncate(MOST_STATES);
        // From another state the round may be right, and only its time wrong.
        let is_untimely = likeliest.is_some_and(Suspicion::is_untimely);
        let (states, all_states) =
            match (oracle.timers.is_empty() && oracle.setup.sees_all, from.state.is_some()) {
                (false, true) => (states[..1].to_vec(), states.len() == 1),
                _ => (states, all_states),
            };
        let refused = (!is_untimely)
            .then(|| (oracle.round_of(self.parts(from, step)), Impasse { states, all_states }));
        Incident { recent, refused, ..incident }
    }
}

impl Offence {
    fn weight(&self) -> usize {
        match self {
            Self::Outputs { wrong, .. } => wrong.iter().map(|it| it.1.weight()).sum(),
            _ => Discrepancy::WHOLE,
        }
    }
}
