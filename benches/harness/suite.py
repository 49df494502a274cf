"""Problems that were written apart from any tuning. They are read from `../shared/suite`."""

import csv
import subprocess
import sys
from pathlib import Path

from .problems import ROOT, Problem, Tier, Verdict

SUITE = ROOT.parent / "shared" / "suite"
CLASSICS = SUITE / "classics"
CIRCUITS = SUITE / "circuits"

SIZES = {
    "go-back-n": 3, "ring-buffer": 8, "german": 5, "two-phase": 12, "milner": 128, "filter": 4,
    "treiber": 2, "tso": 10, "brp": 4,
}


def classic(stem: str, size: int, module: str = "Impl", is_faulty: bool = False) -> Problem:
    name = "-".join([stem, *([] if module == "Impl" else [module.lower()]), str(size), *["faulty"] * is_faulty])
    options = ("-D", f"N={size}", *("-D", "BUG=true") * is_faulty)
    expected = Verdict.FAILS if is_faulty else Verdict.HOLDS
    return Problem(name, stem, size, Tier.SMALL, CLASSICS / f"{stem}.rm", module, options=options, expected=expected)


def classics() -> list[Problem]:
    pairs = [(stem, size, "Impl") for stem, size in SIZES.items()] + [("two-phase", 12, "Flat")]
    return [classic(*pair, is_faulty) for pair in pairs for is_faulty in (False, True)]


def circuits(folder: Path) -> list[Problem]:
    """They are translated into `folder`."""
    problems = []
    for row in csv.DictReader((CIRCUITS / "answers.tsv").read_text().splitlines(), delimiter="\t"):
        name = Path(row["file"]).stem
        model = folder / f"{name}.rm"
        if not model.exists():
            translate = [sys.executable, "-B", CIRCUITS / "aig2rm.py", CIRCUITS / row["file"]]
            model.write_bytes(subprocess.run(translate, stdout=subprocess.PIPE, check=True).stdout)
        properties, expected = CIRCUITS / "safe.spec", Verdict(row["answer"])
        problems.append(Problem(f"circuit-{name}", "circuits", 0, Tier.SMALL, model, "Circuit", properties=properties, expected=expected))
    return problems
