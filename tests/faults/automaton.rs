//! RFC 1661's table as a program, in which one cell can be wrong. It shares nothing with `Spec.rm`.

use std::collections::BTreeSet;

use fastrand::Rng;

const TABLE: &str = include_str!("../examples/rfc1661.txt");
const MAX_CONFIGURE: u8 = 10;
const MAX_TERMINATE: u8 = 2;
const STATES: usize = 10;
/// Initial and Starting come before it.
const FIRST_STATE_UP: usize = 2;

const PACKETS: [&str; 7] = ["scr", "sca", "scn", "str", "sta", "scj", "ser"];
/// Each input of `Spec.rm`, with its row. A timeout with the counter at zero has the next row.
const INPUTS: [(&str, usize); 15] = [
    ("Up", 0),
    ("Down", 1),
    ("Open", 2),
    ("Close", 3),
    ("Timeout", 4),
    ("RCRgood", 6),
    ("RCRbad", 7),
    ("RCA", 8),
    ("RCN", 9),
    ("RTR", 10),
    ("RTA", 11),
    ("RUC", 12),
    ("RXJmild", 13),
    ("RXJfatal", 14),
    ("RXR", 15),
];

#[derive(Clone, Debug, PartialEq, Eq)]
struct Cell {
    actions: BTreeSet<&'static str>,
    next: usize,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Table(Vec<Vec<Cell>>);

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    state: usize,
    counter: u8,
    is_answered: bool,
}

impl Table {
    pub fn faultless() -> Self {
        let cell = |(state, text): (usize, &'static str)| {
            let (actions, next) = text.split_once('/').unwrap_or(("", text));
            Cell {
                actions: actions.split_terminator(',').collect(),
                next: next.parse().unwrap_or(state),
            }
        };
        let row =
            |line: &'static str| line.split_whitespace().skip(1).enumerate().map(cell).collect();
        Self(TABLE.lines().skip(1).map(row).collect())
    }

    /// With a wrong next state in one cell, or one action too many or too few. Also in words.
    pub fn with_fault(seed: u64) -> (Self, String) {
        let (mut table, mut rng) = (Self::faultless(), Rng::with_seed(seed));
        let mut below = |bound: usize| rng.u32(..bound as u32) as usize;
        let (row, state) = (below(table.0.len()), below(STATES));
        let cell = &mut table.0[row][state];
        let action = match below(4) {
            0 => cell.actions.iter().nth(below(cell.actions.len().max(1))).copied(),
            1 => PACKETS.iter().chain(&["irc", "zrc"]).nth(below(PACKETS.len() + 2)).copied(),
            _ => None,
        };
        match action {
            Some(action) => cell.actions = &cell.actions ^ &BTreeSet::from([action]),
            None => cell.next = (cell.next + 1 + below(STATES - 1)) % STATES,
        }
        let event = TABLE.lines().nth(row + 1).and_then(|line| line.split(' ').next()).unwrap();
        let words =
            format!("{event} in state {state} does {:?} and goes to {}", cell.actions, cell.next);
        (table, words)
    }

    /// The packets that are sent.
    pub fn play(&self, link: &mut Link, input: &str) -> Vec<&'static str> {
        let is_reply = input == "RCA" || input == "RCN";
        let row = INPUTS.iter().find(|(name, _)| *name == input);
        let Some(&(_, row)) = row.filter(|_| !(is_reply && link.is_answered)) else {
            return Vec::new();
        };
        let cell = &self.0[row + usize::from(input == "Timeout" && link.counter == 0)][link.state];
        let does = |action: &str| cell.actions.contains(action);
        if does("irc") {
            link.counter = if does("str") { MAX_TERMINATE } else { MAX_CONFIGURE };
        }
        if does("scr") || does("str") {
            link.counter = link.counter.saturating_sub(1);
        }
        if does("zrc") {
            link.counter = 0;
        }
        link.is_answered =
            !does("scr") && (link.is_answered || is_reply && link.state >= FIRST_STATE_UP);
        link.state = cell.next;
        PACKETS.into_iter().filter(|packet| does(packet)).collect()
    }

    /// The fewest inputs after which the two send different packets, if they ever do.
    pub fn shows_after(&self, other: &Self) -> Option<usize> {
        let (mut seen, mut layer) = (BTreeSet::new(), vec![<(Link, Link)>::default()]);
        for length in 1.. {
            for (pair, (input, _)) in
                std::mem::take(&mut layer).into_iter().flat_map(|pair| INPUTS.map(|it| (pair, it)))
            {
                let (mut own, mut theirs) = pair;
                if self.play(&mut own, input) != other.play(&mut theirs, input) {
                    return Some(length);
                }
                layer.extend(seen.insert((own, theirs)).then_some((own, theirs)));
            }
            if layer.is_empty() {
                break;
            }
        }
        None
    }
}
