"""refine and its peers: how to call each, and how to read its verdict."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from .measure import Run, run
from .problems import Problem, Verdict

REFINE_UNKNOWN = 3


class Failure(Exception):
    """The benchmark cannot go on, or its figures would be wrong."""


@dataclass(frozen=True)
class Result:
    run: Run
    verdict: Verdict | None


def judged(tool: str, problem: Problem, result: Result) -> Result:
    if result.verdict not in (None, problem.expected):
        raise Failure(f"{tool} denies that {problem.name} {problem.expected.value}:\n{result.run.output}")
    return result


class Format(Enum):
    SMV = "smv"
    AIGER = "aiger"


@dataclass(frozen=True)
class Refine:
    program: Path

    def decide(self, problem: Problem, folder: Path, limit: float) -> Result:
        job = ["verify", *problem.references(), str(problem.properties)]
        job = job if problem.properties else ["check", *problem.references()]
        ran = run([str(self.program), *job, *problem.options, "--memory", "4G"], folder, limit)
        verdicts = {0: Verdict.HOLDS, 1: Verdict.FAILS, REFINE_UNKNOWN: None, None: None}
        if ran.exit_code not in verdicts:
            raise Failure(f"refine ended with {ran.exit_code} on {problem.name}:\n{ran.output}")
        return judged("refine", problem, Result(ran, verdicts[ran.exit_code]))

    def export(self, problem: Problem, to: Format, folder: Path) -> str:
        """Returns the name of the file in `folder`."""
        name = f"{problem.name}.{to.value}"
        if not (folder / name).exists():
            properties = ["--properties", str(problem.properties)] if problem.properties else []
            job = ["export", "--to", to.value, "-o", name, *problem.references(), *properties]
            subprocess.run([self.program, *job, *problem.options], cwd=folder, check=True)
        return name


@dataclass(frozen=True)
class Peer:
    name: str
    program: str
    reads: Format
    options: tuple[str, ...]
    """NuSMV's flags, or ABC's command."""
    can_prove: bool = True

    def takes(self, problem: Problem) -> bool:
        if problem.properties:
            return self.reads is Format.SMV
        return self.can_prove or problem.expected is Verdict.FAILS

    def decide(self, problem: Problem, file: str, folder: Path, limit: float) -> Result:
        if self.reads is Format.SMV:
            check = "check_property" if problem.properties else "check_invar"
            (folder / "script").write_text(f"set on_failure_script_quits\ngo\n{check}\nquit\n")
            command = [self.program, *self.options, "-source", "script", file]
            holds, fails = r" is true", r" is false"
        else:
            command = [self.program, "-c", f"read_aiger {file}; {' '.join(self.options)}"]
            holds, fails = r"Property proved|Networks are equivalent", r"was asserted|(?i:not equivalent)"
        ran = run(command, folder, limit)
        if ran.exit_code is None:
            return Result(ran, None)
        for pattern, verdict in (fails, Verdict.FAILS), (holds, Verdict.HOLDS):
            if re.search(pattern, ran.output):
                return judged(self.name, problem, Result(ran, verdict))
        print(f"{self.name} gave up on {problem.name}:\n{ran.output[-500:]}")
        return Result(ran, None)


def find(*names: str) -> str | None:
    """The first of the programs that is on the PATH or where `install-peers` puts it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    peers = Path(os.environ.get("REFINE_PEERS") or cache / "refine-peers").resolve()
    path = os.pathsep.join([os.environ.get("PATH", ""), str(peers / "bin")])
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    if not found:
        print(f"skipped: {names[0]} is not installed; run benches/install-peers")
    return found


def installed_peers() -> list[Peer]:
    peers = []
    if abc := find("berkeley-abc", "abc"):
        peers.append(Peer("ABC pdr", abc, Format.AIGER, ("pdr",)))
        peers.append(Peer("ABC dprove", abc, Format.AIGER, ("dprove",)))
        peers.append(Peer("ABC bmc3", abc, Format.AIGER, ("bmc3",), can_prove=False))
    if nusmv := find("NuSMV"):
        peers.append(Peer("NuSMV", nusmv, Format.SMV, ()))
        peers.append(Peer("NuSMV -dynamic", nusmv, Format.SMV, ("-dynamic",)))
    return peers


def version(peer: Peer) -> str:
    arguments = ["-c", "version"] if peer.reads is Format.AIGER else ["-h"]
    ran = subprocess.run([peer.program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    found = re.search(r"(ABC|NuSMV) \d[\d.]*( in pynusmv)?", ran.stdout + ran.stderr)
    return found[0] if found else f"{Path(peer.program).name} of unknown version"
