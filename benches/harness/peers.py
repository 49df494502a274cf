"""The other checkers: how to call each, and how to read its answer."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path

from .measure import run
from .problems import Answer, Problem, Verdict, spelled
from .tools import Failure, Format, NotPrepared, Refine, Result, judged, prepared

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
HOME = Path(os.environ.get("REFINE_PEERS") or CACHE / "refine-peers").resolve()
"""Where `install-peers` puts things."""


@dataclass(frozen=True)
class Call:
    command: list[str]
    compile_seconds: float | None = None


@dataclass(frozen=True)
class Peer(ABC):
    name: str
    programs: tuple[str, ...]
    """The names that it may be installed under."""
    options: tuple[str, ...] = ()

    @abstractmethod
    def takes(self, problem: Problem) -> bool: ...

    @abstractmethod
    def call(self, problem: Problem, refine: Refine, folder: Path) -> Call: ...

    @abstractmethod
    def answer(self, problem: Problem, output: str) -> Answer | None: ...

    @abstractmethod
    def version(self) -> str: ...

    def find(self) -> str | None:
        path = os.pathsep.join([os.environ.get("PATH", ""), str(HOME / "bin")])
        found = next(filter(None, (shutil.which(name, path=path) for name in self.programs)), None)
        return found and os.path.abspath(found)

    @property
    def program(self) -> str:
        return self.find() or self.programs[0]

    def decide(self, problem: Problem, refine: Refine, folder: Path, limit: float) -> Result:
        try:
            call = self.call(problem, refine, folder)
        except NotPrepared as failure:
            return Result(failure.run, error=str(failure))
        ran = run(call.command, folder, limit)
        answer = None if ran.exit_code is None else self.answer(problem, ran.output)
        return replace(judged(problem, ran, answer), compile_seconds=call.compile_seconds)

    def reported_version(self, pattern: str, *arguments: str) -> str:
        ran = subprocess.run([self.program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True)
        found = re.search(pattern, ran.stdout + ran.stderr)
        return found[0] if found else f"{self.programs[0]} of unknown version"


def verdict(output: str, holds: str, fails: str) -> Verdict | None:
    if re.search(fails, output, re.MULTILINE):
        return Verdict.FAILS
    return Verdict.HOLDS if re.search(holds, output, re.MULTILINE) else None


class CircuitChecker(Peer):
    def takes(self, problem: Problem) -> bool:
        return problem.circuit is not None or (problem.is_exportable and not problem.properties)

    def circuit(self, problem: Problem, refine: Refine, folder: Path) -> str:
        if problem.circuit:
            return Path(shutil.copy(problem.circuit, folder)).name
        return refine.export(problem, Format.AIGER, folder)


class Abc(CircuitChecker):
    def call(self, problem: Problem, refine: Refine, folder: Path) -> Call:
        return Call([self.program, "-c", f"read_aiger {self.circuit(problem, refine, folder)}; {' '.join(self.options)}"])

    def answer(self, problem: Problem, output: str) -> Answer | None:
        return verdict(output, r"Property proved|Networks are equivalent", r"was asserted|(?i:not equivalent)")

    def version(self) -> str:
        return self.reported_version(r"ABC \d[\d.]*", "-c", "version")


class BoundedAbc(Abc):
    def takes(self, problem: Problem) -> bool:
        return super().takes(problem) and problem.expected is Verdict.FAILS


class Ric3(CircuitChecker):
    def call(self, problem: Problem, refine: Refine, folder: Path) -> Call:
        return Call([self.program, *self.options, self.circuit(problem, refine, folder)])

    def answer(self, problem: Problem, output: str) -> Answer | None:
        return verdict(output, r"\bUNSAT$", r"\bSAT$")

    def version(self) -> str:
        return self.reported_version(r"rIC3 \d[\d.]*", "--version")


class NuSmv(Peer):
    def takes(self, problem: Problem) -> bool:
        return problem.is_exportable

    def call(self, problem: Problem, refine: Refine, folder: Path) -> Call:
        check = "check_property" if problem.properties else "check_invar"
        (folder / "script").write_text(f"set on_failure_script_quits\ngo\n{check}\nquit\n")
        return Call([self.program, *self.options, "-source", "script", refine.export(problem, Format.SMV, folder)])

    def answer(self, problem: Problem, output: str) -> Answer | None:
        return verdict(output, r" is true", r" is false")

    def version(self) -> str:
        return self.reported_version(r"NuSMV \d[\d.]*( in pynusmv)?", "-h")


class Merc(Peer):
    def takes(self, problem: Problem) -> bool:
        return problem.automata is not None

    def call(self, problem: Problem, refine: Refine, folder: Path) -> Call:
        return Call([self.program, *map(str, problem.automata or ()), *self.options])

    def answer(self, problem: Problem, output: str) -> Answer | None:
        return verdict(output, r"^holds$", r"^fails$")

    def version(self) -> str:
        return self.reported_version(r"merc \d[\d.]*")


def compiled(generate: list[str], flags: list[str], folder: Path) -> tuple[str, float]:
    """A verifier, and the CPU seconds that making it took. It is kept for later runs, under a hash of its C."""
    generating = prepared(generate, folder).cpu_seconds
    sources = [file.read_bytes() for file in sorted(folder.glob("pan.*"))]
    kept = HOME / "verifiers" / hashlib.sha256(repr((platform.node(), flags, sources)).encode()).hexdigest()[:32]
    program, seconds = kept / "pan", kept / "seconds"
    if not seconds.exists():
        kept.mkdir(parents=True, exist_ok=True)
        seconds.write_text(str(prepared(["gcc", "-w", "-o", str(program), "pan.c", *flags], folder).cpu_seconds))
    return str(program), generating + float(seconds.read_text())


class Spin(Peer):
    def takes(self, problem: Problem) -> bool:
        return problem.promela is not None

    def call(self, problem: Problem, refine: Refine, folder: Path) -> Call:
        twin = problem.promela
        assert twin
        constants = [f"-D{name}={int(value)}" for name, value in twin.constants.items()]
        flags = ["-O2", "-DSAFETY", "-DNOFAIR", "-DNOBOUNDCHECK", *["-DNOREDUCE"] * problem.is_count]
        with tempfile.TemporaryDirectory(dir=folder) as own:
            # Copies, since the C names its source, and should be the same in every checkout.
            for file in twin.file, *twin.file.parent.glob("*.h"):
                shutil.copy(file, own)
            program, seconds = compiled([self.program, *constants, "-a", twin.file.name], flags, Path(own))
        table_bits = twin.states.bit_length() + 1 if twin.states else 20 if problem.expected is Verdict.FAILS else 24
        return Call([program, "-E", "-n", f"-m{twin.depth}", f"-w{table_bits}"], seconds)

    def answer(self, problem: Problem, output: str) -> Answer | None:
        twin = problem.promela
        assert twin
        if "assertion violated" in output:
            return Verdict.FAILS
        stored = re.search(r"errors: 0\s+(\d+) states, stored", output)
        if not stored or re.search(r"depth too small|Search not completed", output):
            return None
        if problem.is_count:
            return int(stored[1]) - twin.setup_states
        # A count in place of a verdict is a wrong answer.
        return Verdict.HOLDS if twin.states in (None, int(stored[1])) else int(stored[1])

    def version(self) -> str:
        return self.reported_version(r"Spin Version \d[\d.]*", "-V").replace("Spin Version", "SPIN")


class Rumur(Peer):
    def takes(self, problem: Problem) -> bool:
        return problem.murphi is not None

    def call(self, problem: Problem, refine: Refine, folder: Path) -> Call:
        twin = problem.murphi
        assert twin
        text = twin.file.read_text()
        for name, value in twin.constants.items():
            text, found = re.subn(rf"^const {name}: .*;", f"const {name}: {spelled(value)};", text, flags=re.MULTILINE)
            if found != 1:
                raise Failure(f"{twin.file} has no constant {name}")
        options = ["--deadlock-detection", "off", "--scalarset-schedules", "off"]
        options += ["--symmetry-reduction", "off"] * problem.is_count
        # As rumur-run does.
        flags = ["-std=c11", "-O3", "-march=native", "-fwhole-program", "-lpthread"]
        flags += ["-mcx16"] if platform.machine() == "x86_64" else ["-latomic"]
        with tempfile.TemporaryDirectory(dir=folder) as own:
            (Path(own) / "model.m").write_text(text)
            program, seconds = compiled([self.program, *options, "-o", "pan.c", "model.m"], flags, Path(own))
        return Call([program], seconds)

    def answer(self, problem: Problem, output: str) -> Answer | None:
        found = verdict(output, r"No error found", r"error\(s\) found")
        states = re.search(r"(\d+) states, \d+ rules fired in", output)
        return int(states[1]) if problem.is_count and found is Verdict.HOLDS and states else found

    def version(self) -> str:
        return self.reported_version(r"Rumur version v[\d.]*", "--version").replace("Rumur version v", "rumur ")


SPIN, RUMUR = Spin("SPIN", ("spin",)), Rumur("rumur", ("rumur",))
RIC3 = Ric3("rIC3", ("rIC3",), ("-e", "ic3"))
PDR, DPROVE = (Abc(f"ABC {command}", ("berkeley-abc", "abc"), (command,)) for command in ("pdr", "dprove"))
BMC3 = BoundedAbc("ABC bmc3", PDR.programs, ("bmc3",))
NUSMV, NUSMV_DYNAMIC = NuSmv("NuSMV", ("NuSMV",)), NuSmv("NuSMV -dynamic", ("NuSMV",), ("-dynamic",))
MERCS: list[Peer] = [
    Merc(f"merc {' '.join(options)}", ("merc-inclusion",), options)
    for options in [("bfs", "reduce"), ("dfs", "plain"), ("dfs", "reduce"), ("bfs", "plain")]
]
PEERS: list[Peer] = [SPIN, RUMUR, RIC3, PDR, DPROVE, BMC3, NUSMV, NUSMV_DYNAMIC, *MERCS]
