//! Several ways to answer one question, of which the first answer stands.

use super::group::Group;
use super::share::Share;
use super::tree::{Junction, TaskId};
use super::{Fuel, Monitor, Stop};
use crate::error::Abort;

/// An answer, or none if this way cannot tell.
type Tried<T> = Result<Option<T>, Abort>;

/// One way to answer.
pub struct Contender<'a, T> {
    name: String,
    share: Share,
    run: Box<dyn Fn() -> Tried<T> + Sync + 'a>,
}

impl<'a, T> Contender<'a, T> {
    pub fn new(
        name: impl Into<String>,
        share: Share,
        run: impl Fn() -> Tried<T> + Sync + 'a,
    ) -> Self {
        Self { name: name.into(), share, run: Box::new(run) }
    }
}

impl Monitor {
    /// The first answer, or none if no contender can tell. They start in their order, and the first
    /// has a head start, which grows with the `set_up` that each needs before it gets anywhere.
    pub(crate) fn race<T: Send>(&self, contenders: &[Contender<'_, T>], set_up: Fuel) -> Tried<T> {
        Group::with(&self.0, Junction::Any, |group| {
            self.line_up(group, contenders, set_up, 0);
            self.0.lock().tree.close_line_up(group.id);
            Ok(self.await_winner(group, contenders))
        })
        .and_then(|ending| self.conclude(ending))
    }

    /// The same, led by a contender that runs on this thread and so need not be `Sync`. If that is
    /// called off by a budget of its own, the race ends.
    pub(crate) fn race_beside<T: Send>(
        &self,
        (name, share): (&str, Share),
        leader: impl FnOnce() -> Tried<T>,
        others: &[Contender<'_, T>],
        set_up: Fuel,
    ) -> Tried<T> {
        Group::with(&self.0, Junction::Any, |group| {
            self.line_up(group, others, set_up, 1);
            let lead = || leader().map_err(|abort| (abort, self.check().is_ok()));
            let ran_out = match group.run_here(name, share, lead) {
                Ok(Some(answer)) => return Ok(Ending::Answer(answer)),
                Err(
                    (abort @ Abort::Failed(_), _) | (abort @ Abort::Stopped(Stop::Yield), true),
                ) => {
                    return Err(abort);
                }
                other => matches!(other, Err((Abort::Stopped(Stop::Memory), _))),
            };
            Ok(match self.await_winner(group, others) {
                Ending::NoneCanTell if ran_out => Ending::OutOfMemory(None),
                ending => ending,
            })
        })
        .and_then(|ending| self.conclude(ending))
    }

    /// `ahead` contenders go before these.
    fn line_up<'env, T: Send>(
        &'env self,
        group: &mut Group<'env, Option<T>>,
        contenders: &'env [Contender<'_, T>],
        set_up: Fuel,
        ahead: usize,
    ) {
        let (tuning, race) = (self.tuning(), group.id);
        let head_start = (tuning.head_start + set_up).as_f64();
        for (place, Contender { name, share, run }) in (ahead..).zip(contenders) {
            let (share, place) = tuning.perturbed(*share, place);
            let pass = head_start * (place as f64).sqrt() + share.delay.as_f64();
            group.spawn(name, share, pass, move || self.contend(race, run));
        }
    }

    fn contend<T>(&self, race: TaskId, run: &(dyn Fn() -> Tried<T> + Sync)) -> Tried<T> {
        let tried = run();
        if matches!(tried, Ok(Some(_)) | Err(Abort::Failed(_))) {
            self.0.lock().tree.cancel(race, Stop::Yield);
        }
        tried
    }

    fn await_winner<'a, 'env, T: Send + 'env>(
        &self,
        group: &mut Group<'env, Option<T>>,
        contenders: &'a [Contender<'a, T>],
    ) -> Ending<'a, T> {
        let mut ending = Ending::NoneCanTell;
        while let Some(ended) = group.next() {
            let crowded_out = ended.was_crowded_out.then(|| &contenders[ended.number]);
            ending = match (ending, ended.result) {
                (Ending::Failed(error), _) | (_, Err(error @ Abort::Failed(_))) => {
                    Ending::Failed(error)
                }
                (Ending::Answer(answer), _) | (_, Ok(Some(answer))) => Ending::Answer(answer),
                (Ending::OutOfMemory(earlier), _) => Ending::OutOfMemory(earlier.or(crowded_out)),
                (_, Err(Abort::Stopped(Stop::Memory))) => Ending::OutOfMemory(crowded_out),
                (Ending::NoneCanTell, _) => Ending::NoneCanTell,
            };
        }
        ending
    }

    fn conclude<T: Send>(&self, ending: Ending<'_, T>) -> Tried<T> {
        match ending {
            Ending::Answer(answer) => Ok(Some(answer)),
            Ending::Failed(error) => Err(error),
            Ending::NoneCanTell => Ok(self.check().map(|()| None)?),
            Ending::OutOfMemory(crowded_out) => {
                self.check()?;
                let again = crowded_out.filter(|it| it.share.role == super::Role::Decider);
                let answer = again.map(|it| self.named(&it.name, &it.run)).transpose()?;
                answer.flatten().map(Some).ok_or(Stop::Memory.into())
            }
        }
    }
}

enum Ending<'a, T> {
    Answer(T),
    Failed(Abort),
    NoneCanTell,
    /// With a contender to restart, now that it has the memory to itself.
    OutOfMemory(Option<&'a Contender<'a, T>>),
}
