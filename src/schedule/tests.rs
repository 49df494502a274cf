//! The scheduler on made-up tasks, whose work is nothing but fuel.

use std::num::NonZero;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::*;
use crate::error::Abort;

fn on(jobs: usize) -> Monitor {
    Monitor::with_limits(Limits { jobs: NonZero::new(jobs).unwrap(), ..Limits::default() })
}

fn work(monitor: &Monitor, millis: usize) -> Result<(), Stop> {
    (0..millis).try_for_each(|_| monitor.spend(Fuel::millis(1)))
}

fn for_ever<T>(monitor: &Monitor) -> Result<T, Abort> {
    loop {
        work(monitor, 1)?;
    }
}

#[test]
fn no_contender_starves_another() {
    for jobs in [1, 2, 16] {
        let monitor = &on(jobs);
        let contenders = [
            Contender::new("endless", Share::WHOLE, || for_ever(monitor)),
            Contender::new("useless", Share::WHOLE, || Ok(None)),
            Contender::new("slight", Share::of(0.1, Role::Decider), || {
                Ok(work(monitor, 50).map(|()| Some(7))?)
            }),
        ];
        assert_eq!(monitor.race(&contenders, Fuel::ZERO).unwrap(), Some(7));
    }
}

/// The turns of two contenders of one weight, of which only the second gets anywhere.
fn turns() -> Vec<usize> {
    let (monitor, turns) = (&on(1), &Mutex::new(Vec::new()));
    let contender = |number: usize| {
        Contender::new("", Share::WHOLE, move || {
            for depth in 0..2000 {
                work(monitor, 1)?;
                turns.lock().unwrap().push(number);
                monitor.note_safe_rounds(depth * number);
            }
            Ok(Some(number))
        })
    };
    assert_eq!(monitor.race(&[contender(0), contender(1)], Fuel::ZERO).unwrap(), Some(1));
    turns.lock().unwrap().clone()
}

#[test]
fn progress_earns_time_and_one_job_repeats_itself() {
    let first = turns();
    let stuck = first.iter().filter(|&&number| number == 0).count();
    assert!((500..1200).contains(&stuck), "{stuck} turns against 2,000");
    assert!(first == turns());
}

#[test]
fn sixteen_jobs_run_sixteen_contenders_and_no_more() {
    let (monitor, running, most) = (&on(16), &AtomicUsize::new(0), &AtomicUsize::new(0));
    let started = Instant::now();
    let contender = |_| {
        Contender::new("", Share::WHOLE.spare(), move || {
            while most.load(SeqCst) < 16 && started.elapsed() < Duration::from_secs(30) {
                most.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
                std::thread::sleep(Duration::from_millis(1));
                running.fetch_sub(1, SeqCst);
                work(monitor, 1)?;
            }
            Ok(Some(()))
        })
    };
    monitor.race(&Vec::from_iter((0..24).map(contender)), Fuel::ZERO).unwrap();
    assert_eq!(most.load(SeqCst), 16);
}

#[test]
fn a_short_race_stays_on_the_callers_thread() {
    let (monitor, caller) = (&on(16), std::thread::current().id());
    let here = || assert_eq!(std::thread::current().id(), caller);
    let contenders = [
        Contender::new("", Share::WHOLE, || {
            Ok(work(monitor, 1).map(|()| here()).map(|()| None)?)
        }),
        Contender::new("", Share::WHOLE, || Ok(Some(()).inspect(|()| here()))),
        Contender::new("", Share::WHOLE, || panic!("it is not needed")),
    ];
    assert!(monitor.race(&contenders, Fuel::ZERO).unwrap().is_some());
}

#[test]
fn searches_that_can_only_find_faults_end_with_the_others() {
    let monitor = &on(2);
    let contenders = [
        Contender::new("", Share::of(1.0, Role::Refuter), || for_ever::<Option<()>>(monitor)),
        Contender::new("", Share::of(1.0, Role::Sampler), || for_ever(monitor)),
        Contender::new("", Share::WHOLE, || Ok(work(monitor, 30).map(|()| None)?)),
    ];
    assert_eq!(monitor.race(&contenders, Fuel::ZERO).unwrap(), None);
}

#[test]
fn a_result_need_not_wait_for_harder_obligations_and_depth_is_the_least() {
    let monitor = &on(1);
    let deep = |depth: usize| {
        move || {
            monitor.note_safe_rounds(depth);
            for_ever(monitor)
        }
    };
    let depth = monitor.scope(|scope| {
        monitor.conjunction(|all| {
            for at in 0..20 {
                all.add("", deep(30 - at));
            }
            let easy = all.add("", || {
                monitor.note_safe_rounds(40);
                Ok(work(monitor, 20)?)
            });
            assert_eq!(scope.depth(), 0);
            assert!(matches!(all.next_result(), Some((number, Ok(()))) if number == easy));
        });
        scope.depth()
    });
    assert_eq!(depth, 11);
}

#[test]
fn a_side_question_adds_no_depth() {
    let monitor = on(1);
    monitor.job(|| {
        monitor.note_safe_rounds(2);
        monitor.aside("", || monitor.note_safe_rounds(9));
    });
    assert_eq!(monitor.progress().safe_rounds, 2);
}

#[test]
fn grace_is_as_long_as_the_verdict_took_and_shared() {
    let (monitor, mut advice) = (&on(1), 0);
    monitor.job(|| {
        let grace = monitor.grace(Fuel::millis(10));
        work(monitor, 100).unwrap();
        for _ in 0..3 {
            let advise = || Ok((0..1000).try_for_each(|_| work(monitor, 1).map(|()| advice += 1))?);
            assert!(monitor.optional("", Some(&grace), advise).unwrap().is_none());
        }
        assert!(monitor.check().is_ok());
    });
    assert!((95..=101).contains(&advice), "{advice}");
}

#[test]
fn a_shared_value_is_built_once_or_by_another_if_its_builder_is_stopped() {
    let (monitor, shared, builds) = (&on(2), &Shared::default(), &AtomicUsize::new(0));
    let user = |_| {
        Contender::new("", Share::WHOLE, move || {
            let build = || match work(monitor, 50).map(|()| builds.fetch_add(1, SeqCst))? {
                0 => Err(Stop::Memory),
                _ => Ok(5),
            };
            Ok(Some(*shared.get_or_build(monitor, build)?))
        })
    };
    assert_eq!(monitor.race(&Vec::from_iter((0..4).map(user)), Fuel::ZERO).unwrap(), Some(5));
    assert_eq!(builds.load(SeqCst), 2);
}

#[test]
fn the_greediest_gives_way_and_is_restarted_if_no_other_answers() {
    let limits = Limits { memory: 100 << 20, jobs: NonZero::<usize>::MIN, ..Limits::default() };
    let (monitor, starts) = (&Monitor::with_limits(limits), &AtomicUsize::new(0));
    let hold = |mebibytes: u64, millis: usize| {
        let mut lease = monitor.lease();
        lease.hold(mebibytes << 20).and_then(|()| work(monitor, millis))
    };
    let contenders = [
        Contender::new("", Share::of(0.5, Role::Decider), || {
            Ok(hold(45, 500).inspect_err(|_| _ = starts.fetch_add(1, SeqCst)).map(|()| Some(1))?)
        }),
        Contender::new("", Share::WHOLE, || Ok(hold(70, 100).map(|()| None)?)),
    ];
    assert_eq!(monitor.race(&contenders, Fuel::ZERO).unwrap(), Some(1));
    assert_eq!(starts.load(SeqCst), 1);
    assert_eq!(monitor.job(|| hold(101, 1)), Err(Stop::Memory));
}

#[test]
fn the_time_limit_and_a_panic_each_end_all_contenders() {
    let limits = Limits { time: Some(Duration::from_millis(30)), ..Limits::default() };
    let monitor = &Monitor::with_limits(limits);
    let endless = |_| Contender::new("", Share::WHOLE, || for_ever::<Option<()>>(monitor));
    let ending = monitor.race(&Vec::from_iter((0..5).map(endless)), Fuel::ZERO);
    assert!(matches!(ending, Err(Abort::Stopped(Stop::Timeout))));

    let monitor = &on(2);
    let contenders = [
        Contender::new("", Share::WHOLE, || for_ever::<Option<()>>(monitor)),
        Contender::new("", Share::WHOLE, || panic!("the roof fell in")),
    ];
    let race = std::panic::AssertUnwindSafe(|| monitor.race(&contenders, Fuel::ZERO));
    assert!(std::panic::catch_unwind(race).is_err());
}

#[test]
fn no_depth_passes_a_known_fault() {
    let monitor = Monitor::default();
    let depth = monitor.scope(|scope| {
        scope.wind_down(3, None);
        monitor.scope(|_| monitor.note_safe_rounds(10));
        scope.depth()
    });
    assert_eq!(depth, 2);
}
