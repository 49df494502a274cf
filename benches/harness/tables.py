"""The results as Markdown."""

from collections.abc import Iterable

from .experiments import LOADING_SIZES, Loading, Row, Scrambling
from .measure import Run
from .tools import Result


def number(value: float) -> str:
    """Two significant digits, and all before the point."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def cost(run: Run) -> str:
    return f"{number(run.seconds)} s, {run.peak_bytes / 2**20:.0f} MiB"


def cell(result: Result | None) -> str:
    if result is None:
        return ""
    if result.verdict:
        return cost(result.run)
    return f"over {number(result.run.seconds)} s" if result.run.exit_code is None else "gave up"


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def ratio_and_goal(row: Row) -> list[str]:
    fastest, goal = row.fastest_peer(), row.problem.goal
    if not row.own.verdict:
        return ["", "**undecided**"]
    if fastest is None:
        return ["", ""]
    seconds, is_exact = fastest
    ratio = seconds / row.own.run.seconds
    shown = ("" if is_exact else "over ") + number(ratio)
    if goal is None:
        return [shown, ""]
    return [shown, f"{goal}, met" if ratio >= goal else f"{goal}, **{'missed' if is_exact else 'not shown'}**"]


def comparison(rows: list[Row], peers: list[str]) -> str:
    def line(row: Row) -> list[str]:
        results = [row.own, *(row.peers.get(peer) for peer in peers)]
        return [f"`{row.problem.name}`", *map(cell, results), *ratio_and_goal(row)]

    return table(["Problem", "refine", *peers, "Times as fast", "Goal"], map(line, rows))


def scrambling(scramblings: list[Scrambling]) -> str:
    def line(one: Scrambling) -> list[str]:
        plain = one.plain.own
        factor = number(max(result.run.seconds for result in one.results) / plain.run.seconds)
        factor = factor if all(result.verdict for result in one.results) else f"over {factor}"
        return [f"`{one.plain.problem.name}`", cell(plain), "; ".join(map(cell, one.results)), factor]

    return table(["Problem", "As written", "Scrambled", "Worst factor"], map(line, scramblings))


def loading(loadings: list[Loading]) -> str:
    def line(one: Loading) -> list[str]:
        short, long = one.runs
        growth = one.text_bytes[1] / one.text_bytes[0], long.seconds / short.seconds, long.peak_bytes / short.peak_bytes
        return [one.shape, cost(short), cost(long), *(f"{factor:.1f}" for factor in growth)]

    sizes = [f"{size:,} cells" for size in LOADING_SIZES]
    return table(["A ring of", *sizes, "Text factor", "Time factor", "Memory factor"], map(line, loadings))
