"""The groups of problems, and the peers of each."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from . import catalogue, public, unseen
from .peers import BMC3, DPROVE, MERCS, NUSMV, NUSMV_DYNAMIC, PDR, RIC3, RUMUR, SPIN, Peer
from .problems import Problem


@dataclass(frozen=True)
class Group:
    name: str
    problems: list[Problem]
    rivals: list[Peer] = field(default_factory=list)
    """The peers that a goal names. They go first, and no faster peer cuts them off."""
    peers: list[Peer] = field(default_factory=list)
    patience: float = 1.0
    """The part of the time limit that a peer gets."""
    missing: str | None = None
    """Why it has no problems."""

    def warn_if_missing(self) -> None:
        if self.missing:
            print(f"warning: {self.name} is not measured: {self.missing}", file=sys.stderr)


def read(load: Callable[[Path], list[Problem]], folder: Path | None, option: str) -> tuple[list[Problem], str | None]:
    if folder is None:
        return [], f"{option} names no folder"
    try:
        return load(folder), None
    except OSError as error:
        return [], f"{Path(*Path(error.filename).parts[-2:])} in the folder of {option}: {error.strerror}"
    except (KeyError, ValueError, TypeError) as error:
        return [], f"answers.tsv in the folder of {option} lacks a column or has a wrong value: {error}"


def groups(public_folder: Path | None, mocha_folder: Path | None) -> list[Group]:
    def public_set(load: Callable[[Path], list[Problem]], rivals: list[Peer], peers: list[Peer]) -> Group:
        problems, missing = read(load, public_folder and public_folder / load.__name__, "--public")
        return Group(load.__name__, problems, rivals, peers, missing=missing)

    for_protocols = [SPIN, RIC3, PDR, NUSMV_DYNAMIC, RUMUR]
    for_hardware = [RIC3, PDR, DPROVE, BMC3, NUSMV, NUSMV_DYNAMIC]
    mocha, no_mocha = read(public.mocha, mocha_folder, "--mocha")
    return [
        Group("classics", catalogue.classics(), peers=for_protocols),
        Group("unseen", unseen.families(), peers=for_protocols),
        Group("large", catalogue.large()),
        Group("no-witness", catalogue.without_witness()),
        Group("explicit", catalogue.enumerable(), [SPIN, RUMUR], [RIC3, PDR], patience=2),
        Group("liveness", catalogue.liveness()),
        Group("faults", catalogue.faults(), [BMC3], [RIC3, DPROVE, RUMUR], patience=0.2),
        Group("unseen-faults", unseen.faults(), [BMC3], [SPIN, RIC3, DPROVE, RUMUR], patience=0.2),
        public_set(public.circuits, [PDR], [RIC3]),
        public_set(public.nets, [], []),
        public_set(public.inclusion, [], MERCS[:2]),
        Group("examples", catalogue.examples()),
        Group("tuned", catalogue.tuned(), peers=for_hardware, patience=0.3),
        Group("mocha", mocha, peers=for_hardware, patience=0.3, missing=no_mocha),
        Group("twins", unseen.twins(), [SPIN, RUMUR], [PDR]),
    ]
