"""The families that were written apart from the tuning. `benches/unseen/README.md` says how their sizes were chosen."""

from dataclasses import dataclass, replace

from .problems import BENCHES, Constants, Murphi, Problem, Promela, Verdict, defines

FOLDER = BENCHES / "unseen"
SPIN_FAULT_DEPTH = 20_000


@dataclass(frozen=True)
class Size:
    constants: Constants
    states: int | None = None
    """None if no peer can count them within the limit."""


@dataclass(frozen=True)
class Family:
    stem: str
    timed: Size
    small: Size
    favourite: str
    spin_depth: int = 1_000
    setup_states: int = 0
    is_exportable: bool = True

    def problem(self, size: Size, is_faulty: bool) -> Problem:
        constants = size.constants | {"BUG": is_faulty}
        stored = size.states + self.setup_states if size.states and not is_faulty else None
        depth = min(self.spin_depth, SPIN_FAULT_DEPTH) if is_faulty else self.spin_depth
        return Problem(
            f"{self.stem}-{constants['N']}{'-faulty' * is_faulty}", FOLDER / f"{self.stem}.rm", options=defines(constants),
            expected=Verdict.FAILS if is_faulty else Verdict.HOLDS, is_exportable=self.is_exportable,
            promela=Promela(FOLDER / f"{self.stem}.pml", constants, depth, stored, self.setup_states),
            murphi=Murphi(FOLDER / f"{self.stem}.m", constants), favourite=self.favourite,
        )

    def small_problems(self) -> list[Problem]:
        sound = self.problem(self.small, is_faulty=False)
        assert self.small.states
        count = replace(sound, name=f"{sound.name}-states", expected=self.small.states, is_exportable=False)
        return [count, sound, self.problem(self.small, is_faulty=True)]


FAMILIES = [
    Family("bracha", Size({"N": 10}), Size({"N": 3}, 517), "rumur"),
    Family("chain", Size({"N": 7}, 575_472), Size({"N": 3}, 1_326), "SPIN", setup_states=1, is_exportable=False),
    Family("paxos", Size({"N": 4}), Size({"N": 3, "B": 2}, 6_873), "rumur"),
    Family("raymond", Size({"N": 7}, 910_968), Size({"N": 3}, 354), "SPIN", spin_depth=500_000),
    Family("safra", Size({"N": 4}, 340_622), Size({"N": 3}, 12_888), "SPIN", spin_depth=100_000),
    Family("token-coherence", Size({"N": 7}), Size({"N": 3}, 836), "rumur", spin_depth=1_000_000),
]


def families() -> list[Problem]:
    return [family.problem(family.timed, is_faulty=False) for family in FAMILIES]


def faults() -> list[Problem]:
    return [family.problem(family.timed, is_faulty=True) for family in FAMILIES]


def twins() -> list[Problem]:
    return [problem for family in FAMILIES for problem in family.small_problems()]
