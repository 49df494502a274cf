"""What a problem is, and the forms in which the tools get it."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BENCHES = ROOT / "benches"


class Verdict(Enum):
    HOLDS = "holds"
    FAILS = "fails"


Answer = Verdict | int
"""A verdict, or a number of reachable states."""

Constants = dict[str, int | bool]


def spelled(value: Answer | bool) -> str:
    return value.value if isinstance(value, Verdict) else str(value).lower()


@dataclass(frozen=True)
class Promela:
    file: Path
    constants: Constants
    depth: int
    """Of SPIN's stack. Like its table, that takes time to clear, so neither is made larger than need be."""
    states: int | None = None
    """How many SPIN stores, if it finishes."""
    setup_states: int = 0
    """Those that the model for refine lacks, since they come before the processes start."""


@dataclass(frozen=True)
class Murphi:
    file: Path
    constants: Constants


@dataclass(frozen=True)
class Problem:
    """`module` has the `expected` number of states, or else has the `properties`, or else refines `spec`."""

    name: str
    file: Path
    module: str = "Impl"
    spec: str = "Spec"
    spec_file: Path | None = None
    properties: Path | None = None
    selected: tuple[str, ...] = ()
    """Of the properties; all if empty."""
    options: tuple[str, ...] = ()
    expected: Answer = Verdict.HOLDS
    converter: tuple[str, ...] = ()
    """A script in `convert` and its arguments. It prints `file`."""

    is_exportable: bool = True
    """Whether peers get it from `refine export`. That is no use if the Eager witness does not serve."""
    circuit: Path | None = None
    """The AIGER file that the model was made from, which peers get instead of an export."""
    automata: tuple[Path, Path] | None = None
    promela: Promela | None = None
    murphi: Murphi | None = None
    favourite: str | None = None
    """The peer to run first. A wrong guess costs time, and changes no result."""

    atoms: "Problem | None" = None
    """The same problem, written without processes."""
    within: float | None = None
    """A goal in seconds, in place of its group's."""
    curve: tuple[str, int] | None = None
    """Its family and size in the plot."""

    @property
    def is_count(self) -> bool:
        return isinstance(self.expected, int)

    def references(self) -> list[str]:
        module = f"{self.file}:{self.module}"
        return [module] if self.properties or self.is_count else [module, f"{self.spec_file or self.file}:{self.spec}"]

    def job(self) -> list[str]:
        if self.properties:
            return ["verify", *self.references(), str(self.properties), *self.selected, *self.options]
        return ["reach" if self.is_count else "check", *self.references(), *self.options]


def defines(constants: Constants) -> tuple[str, ...]:
    return tuple(word for name, value in constants.items() for word in ("-D", f"{name}={spelled(value)}"))
