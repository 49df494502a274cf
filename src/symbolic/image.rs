//! Conjunctions that are kept in parts, with each variable quantified as early as it can be.
//!
//! Burch, Clarke and Long, "Symbolic model checking with partitioned transition relations" (1991).

use rustc_hash::FxHashMap;

use crate::mdd::{Level, Levels, Mdd, Space};
use crate::schedule::Stop;

struct Factor {
    set: Mdd,
    /// Sorted. It may have levels that the set has ceased to depend on.
    support: Vec<Level>,
    size: usize,
    /// Whether merging it with the next part has failed.
    sealed: bool,
}

/// `∃ hidden. ∧ parts`
pub fn product(
    space: &Space,
    parts: impl IntoIterator<Item = Mdd>,
    hidden: impl Fn(Level) -> bool,
) -> Result<Mdd, Stop> {
    Ok(cluster(parts, hidden, usize::MAX)?.pop().unwrap_or_else(|| space.constant(true)))
}

/// Merges parts that are neighbours in the order, up to `limit` nodes, and quantifies each hidden
/// level once only one part has it.
pub fn cluster(
    parts: impl IntoIterator<Item = Mdd>,
    hidden: impl Fn(Level) -> bool,
    limit: usize,
) -> Result<Vec<Mdd>, Stop> {
    let part = |set: Mdd| Factor { support: set.support(), set, size: 0, sealed: false };
    let mut row: Vec<Factor> = parts.into_iter().filter(|set| !set.is_full()).map(part).collect();
    let mut uses: FxHashMap<Level, usize> = FxHashMap::default();
    for &level in row.iter().flat_map(|part| &part.support).filter(|&&level| hidden(level)) {
        *uses.entry(level).or_default() += 1;
    }
    for part in &mut row {
        let own: Vec<Level> =
            part.support.iter().copied().filter(|l| uses.get(l) == Some(&1)).collect();
        if !own.is_empty() {
            part.set = part.set.exists(&part.set.space().levels(own)?)?;
            part.support.retain(|level| uses.get(level) != Some(&1));
        }
        part.size = if limit == usize::MAX { 0 } else { part.set.size() };
    }
    row.sort_by_key(|part| part.support.get(part.support.len() / 2).copied());
    while row.iter().rev().skip(1).any(|part| !part.sealed) {
        let mut parts = std::mem::take(&mut row).into_iter();
        while let Some(mut part) = parts.next() {
            while !part.sealed
                && let Some(next) = parts.next()
            {
                if let Some(merged) = merge(&part, &next, &mut uses, limit)? {
                    part = merged;
                    break;
                }
                part.sealed = true;
                row.push(std::mem::replace(&mut part, next));
            }
            row.push(part);
        }
    }
    Ok(row.into_iter().map(|part| part.set).collect())
}

fn merge(
    first: &Factor,
    second: &Factor,
    uses: &mut FxHashMap<Level, usize>,
    limit: usize,
) -> Result<Option<Factor>, Stop> {
    if first.size + second.size > limit {
        return Ok(None);
    }
    let space = first.set.space();
    let mut support = [&first.support[..], &second.support[..]].concat();
    support.sort();
    let shared: Vec<Level> = support.windows(2).filter(|w| w[0] == w[1]).map(|w| w[0]).collect();
    let done = space.levels(shared.iter().copied().filter(|level| uses.get(level) == Some(&2)))?;
    let budget = (limit as u64).saturating_mul(4);
    let Some(set) = space.within(budget, || first.set.and_exists(&second.set, &done))? else {
        return Ok(None);
    };
    let size = if limit == usize::MAX { 0 } else { set.size() };
    if size > limit {
        return Ok(None);
    }
    for level in shared {
        uses.entry(level).and_modify(|uses| *uses -= 1);
    }
    support.dedup();
    support.retain(|level| uses.get(level) != Some(&1));
    Ok(Some(Factor { set, support, size, sealed: second.sealed }))
}

/// The map from a set to `∃ quantified. set ∧ clusters`.
pub struct Schedule {
    /// Each cluster with the levels that no later one has. There is at least one.
    stages: Vec<(Mdd, Levels)>,
}

impl Schedule {
    pub fn new(
        space: &Space,
        clusters: &[Mdd],
        quantified: impl IntoIterator<Item = Level>,
    ) -> Result<Self, Stop> {
        let clusters = if clusters.is_empty() { &[space.constant(true)] } else { clusters };
        let mut last_use: FxHashMap<Level, usize> = FxHashMap::default();
        for (at, cluster) in clusters.iter().enumerate() {
            last_use.extend(cluster.support().into_iter().map(|level| (level, at)));
        }
        let mut due = vec![Vec::new(); clusters.len()];
        for level in quantified {
            due[last_use.get(&level).copied().unwrap_or(0)].push(level);
        }
        let stages =
            clusters.iter().zip(due).map(|(set, due)| Ok((set.clone(), space.levels(due)?)));
        Ok(Self { stages: stages.collect::<Result<_, Stop>>()? })
    }

    pub fn apply(&self, set: &Mdd) -> Result<Mdd, Stop> {
        self.run(set, Mdd::and_exists)
    }

    /// The result with its new values turned into old ones, which the last stage does on its way.
    pub fn apply_unprimed(&self, set: &Mdd) -> Result<Mdd, Stop> {
        self.run(set, Mdd::and_exists_unprimed)
    }

    /// What of that is not in `set` itself. All old values must be quantified.
    pub fn escapes(&self, set: &Mdd) -> Result<Mdd, Stop> {
        self.run(set, |so_far, cluster, due| so_far.escapes(cluster, set)?.exists(due)?.unprimed())
    }

    fn run(
        &self,
        input: &Mdd,
        last_stage: impl Fn(&Mdd, &Mdd, &Levels) -> Result<Mdd, Stop>,
    ) -> Result<Mdd, Stop> {
        let ((cluster, due), earlier) = self.stages.split_last().expect("there is a stage");
        let stage = |so_far: Mdd, (cluster, due): &(Mdd, Levels)| so_far.and_exists(cluster, due);
        last_stage(&earlier.iter().try_fold(input.clone(), stage)?, cluster, due)
    }
}
