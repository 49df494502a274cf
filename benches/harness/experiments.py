"""The three measurements: against the peers, scrambled, and loading."""

import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from .groups import Group
from .measure import Run, run
from .peers import PEERS, Peer
from .problems import Problem, spelled
from .tools import Failure, Refine, Result
from .variants import ring_of_instances, ring_of_modules, scrambled

LEAST_PEER_SECONDS = 0.5
UNDECIDED_PENALTY = 2
"""A run of refine without an answer counts as this many time limits, as in the competitions' PAR-2 score."""
SCRAMBLES = 2
SCRAMBLE_BELOW_SECONDS = 0.5
"""A problem that takes refine longer is scrambled only on request."""
SCRAMBLED_SLOWDOWN = 4.0
"""A scrambled run is cut off after this multiple of the plain one, and a second."""
LOADING_SIZES = (1_000, 10_000)


@dataclass(frozen=True)
class Figure:
    value: float
    is_exact: bool = True
    """If not, a peer was cut off, and the true value is higher."""


@dataclass
class Row:
    problem: Problem
    limit: float
    own: Result
    atoms: Result | None = None
    baseline: Result | None = None
    peers: dict[Peer, Result] = field(default_factory=dict)

    @property
    def is_decided(self) -> bool:
        return self.own.answer is not None

    def charged(self, result: Result) -> float:
        return UNDECIDED_PENALTY * self.limit if result.answer is None else result.run.seconds

    @property
    def seconds(self) -> float:
        return self.charged(self.own)

    def fastest_peer(self, among: list[Peer] = PEERS) -> Figure | None:
        results = [result for peer, result in self.peers.items() if peer in among]
        figures = [Figure(r.run.seconds, r.answer is not None) for r in results if r.answer is not None or r.run.exit_code is None]
        return min(figures, key=lambda figure: figure.value, default=None)

    def ratio(self, among: list[Peer] = PEERS, slack: float = 0.0) -> Figure | None:
        """How many times as fast as the fastest of these peers refine is, with `slack` seconds added to both."""
        peer = self.fastest_peer(among)
        return peer and Figure((peer.value + slack) / (self.seconds + slack), peer.is_exact or not self.is_decided)


@dataclass
class Session:
    """Times one tool at a time. After a wrong answer it goes on, and keeps that in `errors`."""

    refine: Refine
    installed: list[Peer]
    folder: Path
    limit: float
    is_thorough: bool
    """Whether every peer runs on every problem that it can, up to the limit."""
    errors: list[str] = field(default_factory=list)

    def row(self, group: Group, problem: Problem, baseline: Refine | None) -> Row:
        row = Row(problem, self.limit, self.decide(problem))
        if problem.atoms:
            row.atoms = self.decide(problem.atoms)
        if baseline:
            # An earlier build may lack the language or be wrong. That shows in its column, and is no error of this run.
            row.baseline = baseline.decide(problem, self.folder, self.limit)
            announce(problem, "baseline", row.baseline)
        self.run_peers(group, row)
        return row

    def decide(self, problem: Problem, limit: float | None = None) -> Result:
        return self.noted(problem, "refine", self.refine.decide(problem, self.folder, limit or self.limit))

    def run_peers(self, group: Group, row: Row) -> None:
        """Only the fastest matters, so the likeliest goes first, and the others are cut off at the best time so far."""
        problem = row.problem
        others = sorted(PEERS if self.is_thorough else group.peers, key=lambda peer: peer.name != problem.favourite)
        best = longest = self.limit * (max(1.0, group.patience) if self.is_thorough else group.patience)
        for peer in dict.fromkeys([*group.rivals, *others]):
            if peer not in self.installed or not peer.takes(problem):
                continue
            is_unhurried = self.is_thorough or peer in group.rivals
            limit = longest if is_unhurried else min(longest, max(LEAST_PEER_SECONDS, best))
            result = row.peers[peer] = self.noted(problem, peer.name, peer.decide(problem, self.refine, self.folder, limit))
            if result.answer is not None:
                best = min(best, result.run.seconds)

    def noted(self, problem: Problem, tool: str, result: Result) -> Result:
        announce(problem, tool, result)
        if result.error:
            self.errors.append(f"{tool} on {problem.name}: {result.error}")
        return result


@dataclass(frozen=True)
class Scrambling:
    plain: Row
    results: list[Result]


def scramble(session: Session, rows: list[Row]) -> list[Scrambling]:
    scramblings = []
    for row in rows:
        problem = row.problem
        if problem.properties or not row.is_decided or (row.seconds > SCRAMBLE_BELOW_SECONDS and not session.is_thorough):
            continue
        results = []
        for seed in range(SCRAMBLES):
            file = session.folder / f"{problem.name}-scrambled-{seed}.rm"
            file.write_text(scrambled(problem.file.read_text(encoding="latin-1"), seed))
            results.append(session.decide(replace(problem, name=file.stem, file=file), 1 + SCRAMBLED_SLOWDOWN * row.seconds))
        scramblings.append(Scrambling(row, results))
    return scramblings


@dataclass(frozen=True)
class Loading:
    shape: str
    text_bytes: list[int]
    runs: list[Run]


def load(refine: Refine, folder: Path, limit: float) -> list[Loading]:
    """`refine witness` loads two modules, and has next to nothing else to do for these."""
    loadings = []
    for shape, write in ("instances of one module", ring_of_instances), ("modules", ring_of_modules):
        sizes, runs = [], []
        for size in LOADING_SIZES:
            sizes.append((folder / "ring.rm").write_text(write(size)))
            command = [str(refine.program), "witness", "ring.rm:Impl", "ring.rm:Spec"]
            runs.append(run(command, folder, limit))
            if runs[-1].exit_code != 0:
                raise Failure(f"refine did not load {size} {shape}:\n{runs[-1].output}")
        loadings.append(Loading(shape, sizes, runs))
    return loadings


def announce(problem: Problem, tool: str, result: Result) -> None:
    answer = "ERROR" if result.error else "undecided" if result.answer is None else spelled(result.answer)
    cost = f"{result.run.seconds:8.3f} s {result.run.peak_bytes / 2**20:6.0f} MiB"
    print(f"{problem.name:32} {tool:16} {cost}  {answer}", file=sys.stderr)
    if result.answer is None and result.run.exit_code is not None:
        print(result.error or result.run.output[-300:], file=sys.stderr)
