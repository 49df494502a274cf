//! Every operation against its truth table, on random functions of three variables.

use refine_lang::model::{Time, Value, VarId};

use super::{Bit, Direction, Mdd, Move, Space};
use crate::schedule::{Monitor, Stop};

const VARS: usize = 3;
const STATES: usize = 1 << VARS;

/// Indexed by old state, then new state.
type Table = [[bool; STATES]; STATES];

fn space_of(vars: usize, monitor: &Monitor) -> Space {
    let text = format!("module M external v : array (0..{}) of bool endmodule", vars - 1);
    let order = (0..vars).map(|at| Bit { var: VarId::new(at), bit: 0 }).collect();
    Space::new(&refine_lang::module_from_text(&text, "M").unwrap(), order, monitor).unwrap()
}

fn table(entry: impl Fn(usize, usize) -> bool) -> Table {
    std::array::from_fn(|old| std::array::from_fn(|new| entry(old, new)))
}

/// A function of the levels in the two masks.
fn random(rng: &mut fastrand::Rng, old_mask: usize, new_mask: usize) -> Table {
    let bits = [rng.u64(..) & rng.u64(..), rng.u64(..), rng.u64(..) | rng.u64(..)][rng.usize(..3)];
    table(|old, new| bits >> ((old & old_mask) * STATES + (new & new_mask)) & 1 == 1)
}

fn diagram(space: &Space, table: &Table) -> Mdd {
    let state = |time, state: usize| {
        space
            .having(time, (0..VARS).map(|at| (VarId::new(at), (state >> at & 1) as Value)))
            .unwrap()
    };
    let pairs = (0..STATES * STATES).map(|at| (at / STATES, at % STATES));
    let points = pairs.filter(|&(old, new)| table[old][new]);
    space.any(points.map(|(o, n)| state(Time::Old, o).and(&state(Time::New, n)).unwrap())).unwrap()
}

fn table_of(set: &Mdd) -> Table {
    table(|old, new| {
        let state = |time| if time == Time::Old { old } else { new };
        set.given(|var, time| Some((state(time) >> var.index() & 1) as Value)).unwrap().is_full()
    })
}

fn vars_in(mask: usize) -> Vec<VarId> {
    (0..VARS).filter(|at| mask >> at & 1 == 1).map(VarId::new).collect()
}

fn some_state(test: impl Fn(usize) -> bool) -> bool {
    (0..STATES).any(test)
}

#[test]
fn boolean_operations_match_their_truth_tables() -> Result<(), Stop> {
    let (space, mut rng) = (space_of(VARS, &Monitor::default()), fastrand::Rng::with_seed(1));
    for _ in 0..200 {
        let [a, b, c] = [(); 3].map(|()| {
            let masks = (rng.usize(..STATES), rng.usize(..STATES));
            random(&mut rng, masks.0, masks.1)
        });
        let [f, g, h] = [&a, &b, &c].map(|table| diagram(&space, table));
        assert_eq!(table_of(&f.and(&g)?), table(|o, n| a[o][n] && b[o][n]));
        assert_eq!(table_of(&f.or(&g)?), table(|o, n| a[o][n] || b[o][n]));
        assert_eq!(table_of(&f.xor(&g)?), table(|o, n| a[o][n] != b[o][n]));
        assert_eq!(table_of(&f.minus(&g)?), table(|o, n| a[o][n] && !b[o][n]));
        assert_eq!(table_of(&f.choose(&g, &h)?), table(|o, n| if a[o][n] { b } else { c }[o][n]));
        assert_eq!(f.meets(&g)?, !f.and(&g)?.is_empty());
        assert_eq!(f.meets_each([&g, &h])?, [f.meets(&g)?, f.meets(&h)?]);
        let all = vars_in(STATES - 1);
        let levels =
            space.levels_of_all(&all, Time::Old).chain(space.levels_of_all(&all, Time::New));
        assert_eq!(f.count(levels)?, a.iter().flatten().filter(|&&x| x).count().into());

        let mask = rng.usize(..STATES);
        let hidden = space.levels(space.levels_of_all(&vars_in(mask), Time::Old))?;
        let both = |o: usize, n: usize| a[o][n] && b[o][n];
        let expected = table(|o, n| some_state(|s| both(o & !mask | s & mask, n)));
        assert_eq!(table_of(&f.and_exists(&g, &hidden)?), expected);

        let old = space.levels(space.levels_of_all(&all, Time::Old))?;
        let image = f.and_exists_unprimed(&g, &old)?;
        assert_eq!(table_of(&image), table(|o, _| some_state(|s| both(s, o))));
        assert_eq!(table_of(&image.primed()?), table(|_, n| some_state(|s| both(s, n))));
        if !f.is_empty() {
            let point = f.pick(|var, _| (mask >> var.index() & 1) as Value);
            assert!(f.given(|var, time| Some(point.value(var, time)))?.is_full());
        }
    }
    Ok(())
}

#[test]
fn moves_and_saturation_match_a_plain_search() -> Result<(), Stop> {
    let (space, mut rng) = (space_of(VARS, &Monitor::default()), fastrand::Rng::with_seed(2));
    for _ in 0..300 {
        let start = rng.usize(..STATES);
        let mut reached = table(|old, _| old == start);
        let (initial, mut leading) = (diagram(&space, &reached), reached);
        let (mut moves, mut edges) = (Vec::new(), table(|_, _| false));
        for _ in 0..3 {
            let (read, mask) = (rng.usize(..STATES), rng.usize(..STATES));
            let (relation, set) = (random(&mut rng, read, mask), random(&mut rng, STATES - 1, 0));
            let edge = |o: usize, n: usize| relation[o][n] && (o ^ n) & !mask == 0;
            let written = space.levels(space.levels_of_all(&vars_in(mask), Time::Old))?;
            let step = Move { relation: diagram(&space, &relation), written };
            let moved =
                |direction| diagram(&space, &set).step(&step, direction).map(|s| table_of(&s));
            assert_eq!(
                moved(Direction::Forward)?,
                table(|o, _| some_state(|s| set[s][0] && edge(s, o)))
            );
            assert_eq!(
                moved(Direction::Backward)?,
                table(|o, _| some_state(|s| set[s][0] && edge(o, s)))
            );
            edges = table(|o, n| edges[o][n] || edge(o, n));
            moves.push(step);
        }
        for _ in 0..STATES {
            reached = table(|o, _| reached[o][0] || some_state(|s| reached[s][0] && edges[s][o]));
            leading = table(|o, _| leading[o][0] || some_state(|s| leading[s][0] && edges[o][s]));
        }
        let moves = space.moves(moves);
        assert_eq!(table_of(&initial.saturated(&moves, Direction::Forward)?), reached);
        assert_eq!(table_of(&initial.saturated(&moves, Direction::Backward)?), leading);
    }
    Ok(())
}

/// The first `half` variables equal the others, which takes `2^half` nodes in this order.
fn mirrored(space: &Space, half: usize, offset: usize) -> Result<Mdd, Stop> {
    let bit = |at| space.having(Time::Old, [(VarId::new(at), 1)]);
    (0..half).try_fold(space.constant(true), |set, at| {
        set.minus(&bit(at)?.xor(&bit(half + (at + offset) % half)?)?)
    })
}

#[test]
fn a_small_store_is_collected_and_then_runs_out_as_a_value() -> Result<(), Stop> {
    let space = space_of(40, &Monitor::new(2 << 20));
    let kept = mirrored(&space, 10, 0)?;
    for offset in 0..30 {
        let set = mirrored(&space, 11, offset)?;
        assert_eq!(set.count(set.support())?, (1_u32 << 11).into());
    }
    assert_eq!(mirrored(&space, 20, 0).err(), Some(Stop::Memory));
    assert!(kept == mirrored(&space, 10, 0)?);
    Ok(())
}

#[test]
fn work_ends_when_its_budget_does_or_the_monitor_says_so() {
    let monitor = Monitor::default();
    let space = space_of(40, &monitor);
    assert!(matches!(space.within(100, || mirrored(&space, 10, 0)), Ok(None)));
    assert!(matches!(space.within(1 << 20, || mirrored(&space, 10, 0)), Ok(Some(_))));
    monitor.stop(Stop::Timeout);
    assert_eq!(mirrored(&space, 20, 0).err(), Some(Stop::Timeout));
}
