"""What refine should reach, and whether the measurements show that it does."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, field

from .experiments import Figure, Row
from .markdown import figure, number
from .peers import BMC3, MERCS, PDR, PEERS, RUMUR, SPIN, Peer
from .tools import MEMORY_GIB, Result

FAULT_SLACK_SECONDS = 0.02
NOISE_FACTOR, NOISE_SECONDS = 1.1, 0.01
"""Two runs of refine that differ by less are equally fast."""


@dataclass(frozen=True)
class Finding:
    text: str
    is_met: bool | None
    """None if it was not measured."""


Judge = Callable[[list[Row]], Finding]


@dataclass(frozen=True)
class Goal:
    groups: list[str]
    text: str
    judge: Judge
    needs: list[Peer] = field(default_factory=list)


@dataclass(frozen=True)
class Ratios:
    count: int
    mean: Figure
    worst: Figure
    worst_name: str

    def describe_worst(self) -> str:
        return f"{figure(self.worst)}, `{self.worst_name}`"


def ratios(rows: list[Row], among: list[Peer] = PEERS, slack: float = 0.0) -> Ratios | None:
    found = {row.problem.name: ratio for row in rows if (ratio := row.ratio(among, slack))}
    if not found:
        return None
    mean = statistics.geometric_mean(ratio.value for ratio in found.values())
    # The penalty for an undecided problem is no bound, so with one of those the mean is none either.
    is_bound = all(row.is_decided for row in rows) and not all(ratio.is_exact for ratio in found.values())
    worst = min(found, key=lambda name: found[name].value)
    return Ratios(len(found), Figure(mean, not is_bound), found[worst], worst)


def names(rows: list[Row]) -> str:
    return ", ".join(f"`{row.problem.name}`" for row in rows)


def tally(rows: list[Row], is_good: Callable[[Row], bool], spared: int = 0) -> Finding:
    bad = [row for row in rows if not (row.is_decided and is_good(row))]
    return Finding(f"{len(rows) - len(bad)} of {len(rows)}" + f"; not {names(bad)}" * bool(bad), len(bad) <= spared)


def within(seconds: float, spared: int = 0) -> Judge:
    def is_good(row: Row) -> bool:
        return row.seconds <= seconds and row.own.run.peak_bytes <= MEMORY_GIB * 2**30

    return lambda rows: tally(rows, is_good, spared)


def faster(among: list[Peer], mean: float = 0, each: float = 0, slack: float = 0, must_decide: bool = True) -> Judge:
    def judge(rows: list[Row]) -> Finding:
        found = ratios(rows, among, slack)
        if found is None or found.count < len(rows):
            return Finding(f"no peer's time for {names([row for row in rows if not row.ratio(among)])}", None)
        undecided = [row for row in rows if not row.is_decided]
        text = f"mean {figure(found.mean)}; worst {found.describe_worst()}" + f"; {len(undecided)} undecided" * bool(undecided)
        return Finding(text, found.mean.value >= mean and found.worst.value >= each and not (must_decide and undecided))

    return judge


def finds_faults(rows: list[Row]) -> Finding:
    """A fault that `bmc3` cannot be given need only be found."""

    def is_good(row: Row) -> bool:
        if row.problem.within:
            return row.seconds <= row.problem.within
        rival = row.fastest_peer([BMC3])
        return row.seconds <= rival.value + FAULT_SLACK_SECONDS if rival else not BMC3.takes(row.problem)

    return tally(rows, is_good)


def keeps_up(reference: Callable[[Row], Result | None], lacking: str) -> Judge:
    def judge(rows: list[Row]) -> Finding:
        times = {row.problem.name: row.charged(result) for row in rows if (result := reference(row)) and not result.error}
        if len(times) < len(rows):
            return Finding(lacking, None)
        found = tally(rows, lambda row: row.seconds <= NOISE_FACTOR * times[row.problem.name] + NOISE_SECONDS)
        mean = statistics.geometric_mean(times[row.problem.name] / row.seconds for row in rows)
        return Finding(f"mean {number(mean)}; {found.text}", found.is_met)

    return judge


GOALS = [
    Goal(
        ["classics", "unseen"], "10 times the fastest peer in the mean, and none slower",
        faster(PEERS, mean=10, each=1), [SPIN, RUMUR, PDR],
    ),
    Goal(["large"], "each within 10 s and 4 GiB", within(10)),
    Goal(["no-witness"], "each within 10 s", within(10)),
    Goal(["explicit"], "each twice as fast as SPIN or rumur", faster([SPIN, RUMUR], each=2), [SPIN, RUMUR]),
    Goal(["liveness"], "each within 1 s", within(1)),
    Goal(["faults", "unseen-faults"], "each no slower than `bmc3` plus 20 ms; the ring of 50 within 2 s", finds_faults, [BMC3]),
    Goal(["circuits"], "all decided, twice as fast as `pdr` in the mean", faster([PDR], mean=2), [PDR]),
    Goal(["nets"], "all but two within 10 s", within(10, spared=2)),
    Goal(
        ["inclusion"], "as fast as merc in the mean, with 0.1 s added to both",
        faster(MERCS, mean=1, slack=0.1, must_decide=False), MERCS[:1],
    ),
    Goal(["examples"], "each as fast as its twin of atoms", keeps_up(lambda row: row.atoms, "a twin has no time")),
    Goal(["tuned"], "each as fast as the baseline", keeps_up(lambda row: row.baseline, "no time of a `--baseline`")),
]
