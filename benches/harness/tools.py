"""How to call refine, and what a run of any tool comes to."""

import json
import sys
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from .measure import Run, run, run_once
from .problems import BENCHES, Answer, Problem, Verdict, spelled

REFINE_UNKNOWN = 3
MEMORY_GIB = 4
PREPARING_SECONDS = 120.0


class Failure(Exception):
    """The benchmark cannot go on."""


class NotPrepared(Exception):
    """A conversion, an export or a compiler did not succeed."""

    def __init__(self, command: list[str], ran: Run) -> None:
        super().__init__(f"{' '.join(command)} did not succeed: {ran.output[-500:]}")
        # No tool was cut off, so this must not pass for a bound on its time.
        self.run = replace(ran, exit_code=ran.exit_code or 1)


@dataclass(frozen=True)
class Result:
    run: Run
    answer: Answer | None = None
    """Only ever the expected one."""
    error: str | None = None
    """A wrong answer, or a crash."""
    is_by_parts: bool = False
    compile_seconds: float | None = None


def judged(problem: Problem, ran: Run, answer: Answer | None) -> Result:
    if answer is None or answer == problem.expected:
        return Result(ran, answer)
    return Result(ran, error=f"the answer is {spelled(answer)}, but should be {spelled(problem.expected)}")


def prepared(command: list[str], folder: Path) -> Run:
    """A step that comes before the timing, and must succeed."""
    ran = run_once(command, folder, PREPARING_SECONDS)
    if ran.exit_code != 0:
        raise NotPrepared(command, ran)
    return ran


class Format(Enum):
    SMV = "smv"
    AIGER = "aiger"


@dataclass(frozen=True)
class Refine:
    program: Path

    def decide(self, problem: Problem, folder: Path, limit: float) -> Result:
        if problem.converter and not (folder / problem.file).exists():
            script, *arguments = problem.converter
            try:
                text = prepared([sys.executable, str(BENCHES / "convert" / script), *arguments], folder).output
            except NotPrepared as failure:
                return Result(failure.run, error=str(failure))
            (folder / problem.file).write_text(text)
        ran = run([str(self.program), *problem.job(), "--json", "--memory", f"{MEMORY_GIB}G"], folder, limit)
        if ran.exit_code in (None, REFINE_UNKNOWN):
            return Result(ran)
        report = next((json.loads(line) for line in ran.output.splitlines() if line.startswith("{")), None)
        if ran.exit_code not in (0, 1) or report is None:
            return Result(ran, error=f"it ended with {ran.exit_code}: {ran.output[-500:]}")
        answer = int(report["states"]) if problem.is_count and ran.exit_code == 0 else Verdict(report["verdict"])
        return replace(judged(problem, ran, answer), is_by_parts=report.get("method") == "assume-guarantee")

    def export(self, problem: Problem, to: Format, folder: Path) -> str:
        """Returns the name of the file in `folder`."""
        name = f"{problem.name}.{'aig' if to is Format.AIGER else 'smv'}"
        if not (folder / name).exists():
            properties = ["--properties", str(problem.properties)] if problem.properties else []
            properties += [word for selected in problem.selected for word in ("--property", selected)]
            job = ["export", "--to", to.value, "-o", name, *problem.references(), *properties, *problem.options]
            prepared([str(self.program), *job], folder)
        return name
