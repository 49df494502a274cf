//! Where the time and the memory went.

use std::time::Duration;

/// What a job has cost so far.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// In the order in which they were first planned.
    pub engines: Vec<EngineStatistics>,
    /// The most diagram nodes that all stores together held at once, garbage included.
    pub peak_nodes: usize,
    /// The variables that the largest store of diagrams owes its size to, the worst first.
    pub largest_diagram: Vec<Contribution>,
    /// Why the specification was not proved by parts, if it was not.
    pub not_decomposed: Option<String>,
}

/// One engine, summed over the questions that it was given under one name.
#[derive(Clone, Debug, Default)]
pub struct EngineStatistics {
    /// What it worked for, and last its own name, as in `["eager", "saturation"]`.
    pub path: Vec<String>,
    pub runs: usize,
    pub time: Duration,
    /// The most rounds up to which it searched every run.
    pub depth: usize,
    /// The most that it held at once.
    pub bytes: u64,
    pub nodes: usize,
}

/// A variable, and how much wider the diagrams grow as they pass it.
#[derive(Clone, Debug, PartialEq)]
pub struct Contribution {
    pub variable: String,
    pub factor: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RowId(usize);

impl RowId {
    /// For work under no name.
    pub const TOP: Self = Self(0);
}

#[derive(Default)]
struct Row {
    totals: EngineStatistics,
    below: Vec<RowId>,
    bytes: u64,
    nodes: usize,
}

pub(super) struct Tally {
    rows: Vec<Row>,
    nodes: usize,
    pub peak_nodes: usize,
    /// With the nodes of its store.
    pub largest_diagram: (usize, Vec<Contribution>),
    pub not_decomposed: Option<String>,
    pub activity: String,
    /// The depth of the last job that ended.
    pub last_depth: usize,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            rows: vec![Row::default()],
            nodes: 0,
            peak_nodes: 0,
            largest_diagram: (0, Vec::new()),
            not_decomposed: None,
            activity: String::new(),
            last_depth: 0,
        }
    }
}

impl Tally {
    /// The row of this name within another; that itself if the name is empty.
    pub fn row_below(&mut self, above: RowId, name: &str) -> RowId {
        let is_named =
            |row: &&RowId| self.rows[row.0].totals.path.last().is_some_and(|it| it == name);
        if name.is_empty() {
            return above;
        } else if let Some(&row) = self.rows[above.0].below.iter().find(is_named) {
            return row;
        }
        let (row, mut path) = (RowId(self.rows.len()), self.rows[above.0].totals.path.clone());
        path.push(name.to_owned());
        self.rows.push(Row {
            totals: EngineStatistics { path, ..Default::default() },
            ..Row::default()
        });
        self.rows[above.0].below.push(row);
        row
    }

    /// A task without a name of its own is part of the run `above` it.
    pub fn add_run(&mut self, row: RowId, above: RowId) {
        self.rows[row.0].totals.runs += usize::from(row != above);
    }

    pub fn add_time(&mut self, row: RowId, time: Duration) {
        self.rows[row.0].totals.time += time;
    }

    pub fn deepen(&mut self, row: RowId, depth: usize) {
        let totals = &mut self.rows[row.0].totals;
        totals.depth = totals.depth.max(depth);
    }

    /// Each pair is an amount before and after.
    pub fn change_size(&mut self, row: RowId, bytes: (u64, u64), nodes: (usize, usize)) {
        let row = &mut self.rows[row.0];
        row.bytes = row.bytes - bytes.0 + bytes.1;
        row.nodes = row.nodes - nodes.0 + nodes.1;
        row.totals.bytes = row.totals.bytes.max(row.bytes);
        row.totals.nodes = row.totals.nodes.max(row.nodes);
        self.nodes = self.nodes - nodes.0 + nodes.1;
        self.peak_nodes = self.peak_nodes.max(self.nodes);
    }

    pub fn statistics(&self) -> Statistics {
        let (mut engines, mut pending) = (Vec::new(), vec![RowId::TOP]);
        while let Some(id) = pending.pop() {
            let row = &self.rows[id.0];
            pending.extend(row.below.iter().rev());
            engines.extend((id != RowId::TOP && row.totals.runs > 0).then(|| row.totals.clone()));
        }
        Statistics {
            engines,
            peak_nodes: self.peak_nodes,
            largest_diagram: self.largest_diagram.1.clone(),
            not_decomposed: self.not_decomposed.clone(),
        }
    }
}
