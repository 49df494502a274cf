"""The problems. To add one, add a line to `catalogue`."""

from dataclasses import dataclass
from enum import Enum, IntEnum
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FILES = ROOT / "benches" / "problems"
MOCHA = ROOT.parent / "shared" / "mocha"


class Verdict(Enum):
    HOLDS = "holds"
    FAILS = "fails"


class Tier(IntEnum):
    """Problems run in this order, so that the peers' time is known when it is shared out."""

    SMALL = 0
    """Some peer needs a few seconds at most."""
    HARD = 1
    """About the most that a peer can finish."""
    LARGE = 2
    """Peers run only on request."""


@dataclass(frozen=True)
class Problem:
    """`module` refines `spec`, or else has the `properties`."""

    name: str
    family: str
    size: int
    tier: Tier
    file: Path
    module: str = "Impl"
    spec: str = "Spec"
    properties: Path | None = None
    options: tuple[str, ...] = ()
    expected: Verdict = Verdict.HOLDS
    goal: int | None = None
    """How many times as fast as the fastest peer refine should be."""

    def references(self) -> list[str]:
        modules = [self.module] if self.properties else [self.module, self.spec]
        return [f"{self.file}:{module}" for module in modules]


def family(name: str, small: int, hard: int, goal: int, large: list[int]) -> list[Problem]:
    tiers = {small: Tier.SMALL, hard: Tier.HARD} | dict.fromkeys(large, Tier.LARGE)
    return [
        Problem(
            f"{name}-{size}", name, size, tier, FILES / f"{name}-{size}.rm",
            goal=goal if size == hard else None,
        )
        for size, tier in tiers.items()
    ]


def faulty(stem: str, size: int) -> Problem:
    name = f"{stem}-{size}-faulty"
    return Problem(name, name, size, Tier.SMALL, FILES / f"{name}.rm", expected=Verdict.FAILS, goal=1)


def tomasulo(size: int, tier: Tier, goal: int | None) -> Problem:
    return Problem(
        f"tomasulo-{size}", "tomasulo", size, tier, MOCHA / "tomasulo" / "tomasulo.rm",
        "TOMASULO", "ISA", options=("-D", f"NUMREGS={size}", "-D", f"NUMSTATIONS={size}"), goal=goal,
    )


def catalogue() -> list[Problem]:
    problems = [
        *family("pipeline", small=2, hard=6, goal=10, large=[32]),
        *family("leader", small=8, hard=24, goal=10, large=[]),
        *family("philosophers", small=8, hard=64, goal=50, large=[1000]),
        *family("parity", small=8, hard=32, goal=50, large=[128]),
        *family("dme-ring", small=8, hard=12, goal=100, large=[100, 1000]),
        *family("dme-mutex", small=8, hard=12, goal=100, large=[32, 128]),
        faulty("dme-mutex", 8),
        faulty("parity", 8),
        faulty("pipeline", 6),
        Problem(
            "dme-mutex-8-ctl", "dme-mutex-ctl", 8, Tier.SMALL, FILES / "dme-mutex-8.rm",
            properties=FILES / "dme-mutex.spec",
        ),
        Problem(
            "dme-mutex-8-ltl", "dme-mutex-ltl", 8, Tier.SMALL, FILES / "dme-mutex-8.rm",
            properties=FILES / "dme-mutex-fair.spec",
        ),
    ]
    if not MOCHA.is_dir():
        print(f"skipped: Mocha's problems, since {MOCHA} is absent")
        return problems
    pipeline = MOCHA / "pipeline" / "pipeline.rm"
    return [
        *problems,
        Problem("mocha-pipeline", "mocha-pipeline", 4, Tier.SMALL, pipeline, "pipeline", "ISA", goal=1),
        tomasulo(2, Tier.SMALL, goal=10),
        tomasulo(4, Tier.LARGE, goal=None),
    ]
