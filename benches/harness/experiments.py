"""The three measurements: against the peers, scrambled, and loading."""

import math
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from .measure import Run, run
from .problems import Problem, Tier
from .tools import Failure, Peer, Refine, Result
from .variants import ring_of_instances, ring_of_modules, scrambled

REFINE_SECONDS = 60.0
LEAST_PEER_SECONDS = 1.0
SCRAMBLES = 2
SCRAMBLE_BELOW_SECONDS = 5.0
"""A problem that takes refine longer is scrambled only on request."""
SCRAMBLED_SLOWDOWN = 4.0
"""A scrambled run is cut off after this multiple of the plain one, and a second."""
LOADING_SIZES = (1_000, 10_000)


@dataclass(frozen=True)
class Limits:
    peer_seconds: float
    """For one run of a peer."""
    all_peers_seconds: float
    is_thorough: bool
    """Whether to run everything, with no limit but the first."""


@dataclass
class Row:
    problem: Problem
    own: Result
    peers: dict[str, Result] = field(default_factory=dict)

    def fastest_peer(self) -> tuple[float, bool] | None:
        """Its time, and whether that is exact. If not, no peer was done in that time."""
        times = [r.run.seconds for r in self.peers.values() if r.verdict]
        cuts = [r.run.seconds for r in self.peers.values() if r.run.exit_code is None]
        least = min(times + cuts, default=None)
        return None if least is None else (least, least in times)


class Comparison:
    """Times refine and the peers, one run at a time."""

    def __init__(self, refine: Refine, peers: list[Peer], limits: Limits, folder: Path) -> None:
        self.refine, self.peers, self.limits, self.folder = refine, peers, limits, folder
        self.seconds_left = limits.all_peers_seconds
        self.last_in_family: dict[tuple[str, str], float] = {}

    def rows(self, problems: list[Problem]) -> list[Row]:
        rows = {}
        ordered = sorted(problems, key=lambda problem: problem.tier)
        for at, problem in enumerate(ordered):
            row = rows[problem] = Row(problem, self.refine.decide(problem, self.folder, REFINE_SECONDS))
            announce(problem.name, "refine", row.own)
            if problem.tier is not Tier.LARGE or self.limits.is_thorough:
                hard_ones = sum(later.tier is Tier.HARD for later in ordered[at:])
                self.run_peers(row, self.seconds_left / max(1, hard_ones))
        return [rows[problem] for problem in problems]

    def run_peers(self, row: Row, share: float) -> None:
        """The likeliest winner goes first, and the others are cut off at the best time so far."""
        problem, start = row.problem, time.perf_counter()
        peers = [peer for peer in self.peers if peer.takes(problem)]
        peers.sort(key=lambda peer: self.last_in_family.get((problem.family, peer.name), math.inf))
        best = math.inf
        for done, peer in enumerate(peers):
            limit = self.limits.peer_seconds
            if not self.limits.is_thorough:
                left = share - (time.perf_counter() - start)
                allowed = left / (len(peers) - done if done else 2)
                limit = min(limit, max(LEAST_PEER_SECONDS, min(best, allowed)))
            file = self.refine.export(problem, peer.reads, self.folder)
            result = row.peers[peer.name] = peer.decide(problem, file, self.folder, limit)
            announce(problem.name, peer.name, result)
            if result.verdict:
                best = min(best, result.run.seconds)
                self.last_in_family[problem.family, peer.name] = result.run.seconds
        self.seconds_left -= time.perf_counter() - start


@dataclass(frozen=True)
class Scrambling:
    plain: Row
    results: list[Result]


def scramble(refine: Refine, rows: list[Row], limits: Limits, folder: Path) -> list[Scrambling]:
    scramblings = []
    for row in rows:
        problem, seconds = row.problem, row.own.run.seconds
        is_wanted = (problem.goal or problem.tier is Tier.LARGE) and seconds < SCRAMBLE_BELOW_SECONDS
        if problem.properties or not row.own.verdict or not (is_wanted or limits.is_thorough):
            continue
        results = []
        for seed in range(SCRAMBLES):
            file = folder / f"{problem.name}-scrambled-{seed}.rm"
            file.write_text(scrambled(problem.file.read_text(encoding="latin-1"), seed))
            limit = 1 + SCRAMBLED_SLOWDOWN * seconds
            results.append(refine.decide(replace(problem, file=file), folder, limit))
            announce(file.stem, "refine", results[-1])
        scramblings.append(Scrambling(row, results))
    return scramblings


@dataclass(frozen=True)
class Loading:
    shape: str
    text_bytes: list[int]
    runs: list[Run]


def load(refine: Refine, folder: Path) -> list[Loading]:
    """`refine witness` loads two modules, and has next to nothing else to do for these."""
    loadings = []
    for shape, write in ("instances of one module", ring_of_instances), ("modules", ring_of_modules):
        sizes, runs = [], []
        for size in LOADING_SIZES:
            sizes.append((folder / "ring.rm").write_text(write(size)))
            command = [str(refine.program), "witness", "ring.rm:Impl", "ring.rm:Spec"]
            runs.append(run(command, folder, REFINE_SECONDS))
            if runs[-1].exit_code != 0:
                raise Failure(f"refine did not load {size} {shape}:\n{runs[-1].output}")
        loadings.append(Loading(shape, sizes, runs))
    return loadings


def announce(problem: str, tool: str, result: Result) -> None:
    verdict = result.verdict.value if result.verdict else "undecided"
    megabytes = result.run.peak_bytes / 2**20
    print(f"{problem:32} {tool:15} {verdict:10} {result.run.seconds:8.3f} s {megabytes:6.0f} MiB", flush=True)
