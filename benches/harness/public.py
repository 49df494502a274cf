"""Problems whose data is not in the repository. Each function takes the folder that has it."""

import csv
from pathlib import Path

from .problems import BENCHES, Problem, Verdict, defines


def answers(folder: Path) -> list[dict[str, str]]:
    rows = list(csv.DictReader((folder / "answers.tsv").read_text().splitlines(), delimiter="\t"))
    if not rows:
        raise FileNotFoundError(None, "it lists no problem", str(folder / "answers.tsv"))
    return rows


def present(file: Path) -> Path:
    return file.resolve(strict=True)


def circuits(folder: Path) -> list[Problem]:
    def problem(row: dict[str, str]) -> Problem:
        file = present(folder / row["file"])
        return Problem(
            file.stem, Path(f"{file.stem}.rm"), "Circuit", properties=BENCHES / "convert" / "safe.spec",
            expected=Verdict(row["answer"]), converter=("aig2rm.py", str(file)), is_exportable=False, circuit=file,
        )

    return list(map(problem, answers(folder)))


def nets(folder: Path) -> list[Problem]:
    def problem(row: dict[str, str]) -> Problem:
        name = row["file"].partition(".pnml")[0]
        converter = ("pnml2rm.py", str(present(folder / row["file"])), row["bound"])
        return Problem(name, Path(f"{name}.rm"), "Net", expected=int(row["states"]), converter=converter, is_exportable=False)

    return list(map(problem, answers(folder)))


def inclusion(folder: Path) -> list[Problem]:
    def problem(row: dict[str, str]) -> Problem:
        name = row["pair"]
        left, right = (present(folder / f"{name}-{side}.aut") for side in ("lhs", "rhs"))
        return Problem(
            name, Path(f"{name}.rm"), expected=Verdict(row["answer"]), converter=("aut2rm.py", str(left), str(right)),
            is_exportable=False, automata=(left, right),
        )

    return list(map(problem, answers(folder)))


def mocha(folder: Path) -> list[Problem]:
    def tomasulo(size: int, is_exportable: bool) -> Problem:
        return Problem(
            f"tomasulo-{size}", present(folder / "tomasulo" / "tomasulo.rm"), "TOMASULO", "ISA",
            options=defines({"NUMREGS": size, "NUMSTATIONS": size}), is_exportable=is_exportable,
        )

    pipeline = Problem("mocha-pipeline", present(folder / "pipeline" / "pipeline.rm"), "pipeline", "ISA")
    return [pipeline, tomasulo(2, is_exportable=True), tomasulo(4, is_exportable=False)]
