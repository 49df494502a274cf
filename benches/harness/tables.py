"""The tables of results."""

from collections.abc import Callable
from dataclasses import dataclass

from .experiments import LOADING_SIZES, Loading, Row, Scrambling
from .goals import GOALS, Finding, Goal, ratios
from .groups import Group
from .markdown import figure, number, table
from .measure import Run
from .peers import PEERS, Peer
from .tools import Result

BY_PARTS = " †"


@dataclass(frozen=True)
class Measured:
    group: Group
    rows: list[Row]


def cost(run: Run) -> str:
    return f"{number(run.seconds)} s, {run.peak_bytes / 2**20:.0f} MiB"


def cell(result: Result | None) -> str:
    if result is None:
        return ""
    if result.error:
        return "**error**"
    compiling = f" (+{number(result.compile_seconds)} s)" if result.compile_seconds else ""
    if result.answer is not None:
        return cost(result.run) + compiling
    return f"over {number(result.run.seconds)} s{compiling}" if result.run.exit_code is None else "gave up"


def comparison(measured: Measured, installed: list[Peer]) -> str:
    def times_as_fast(row: Row) -> str:
        ratio = row.ratio()
        return "" if ratio is None else figure(ratio) + BY_PARTS * row.own.is_by_parts if row.is_decided else "**undecided**"

    def of_peer(peer: Peer) -> Callable[[Row], str]:
        return lambda row: cell(row.peers.get(peer))

    group, rows = measured.group, measured.rows
    columns: dict[str, Callable[[Row], str]] = {
        "Problem": lambda row: f"`{row.problem.name}`",
        "refine": lambda row: cell(row.own),
        "As atoms": lambda row: cell(row.atoms),
        "Baseline": lambda row: cell(row.baseline),
        **{peer.name: of_peer(peer) for peer in PEERS},
        "Times as fast": times_as_fast,
    }
    columns = {title: column for title, column in columns.items() if any(map(column, rows))}
    parts = [table(list(columns), ([column(row) for column in columns.values()] for row in rows))] if rows else []
    if group.missing:
        parts.append(f"**Not measured**: {group.missing}.\n")
    if absent := [peer.name for peer in group.rivals + group.peers if peer not in installed]:
        parts.append(f"Peers that did not run: {', '.join(absent)}.\n")
    return "\n".join(parts)


def means(measured: list[Measured]) -> str:
    def line(title: str, rows: list[Row]) -> list[str]:
        found = ratios(rows)
        against = [str(found.count), figure(found.mean), found.describe_worst()] if found else ["0", "", ""]
        counts = sum(not row.is_decided for row in rows), sum(row.own.is_by_parts for row in rows)
        return [title, str(len(rows)), *map(str, counts), *against]

    # A problem that is in two groups counts once.
    everything = list({row.problem.name: row for one in reversed(measured) for row in one.rows}.values())
    lines = [line(f"`{one.group.name}`", one.rows) for one in measured]
    lines += [line("**all of these**", everything)]
    lines += [line(f"**all without{BY_PARTS}**", [row for row in everything if not row.own.is_by_parts])]
    return table(["Group", "Problems", "Undecided", f"By parts{BY_PARTS}", "With a peer", "Geometric mean", "Worst"], lines)


def goals(measured: list[Measured], installed: list[Peer]) -> str:
    by_name = {one.group.name: one for one in measured}

    def finding(goal: Goal) -> Finding:
        reasons = [f"`{name}` did not run" for name in goal.groups if name not in by_name]
        reasons += [one.group.missing for one in measured if one.group.name in goal.groups and one.group.missing]
        reasons += [f"{peer.name} did not run" for peer in goal.needs if peer not in installed]
        if reasons:
            return Finding("; ".join(reasons), None)
        return goal.judge([row for name in goal.groups for row in by_name[name].rows])

    def line(goal: Goal) -> list[str]:
        found = finding(goal)
        met = {True: "yes", False: "**no**", None: "**not measured**"}[found.is_met]
        return [", ".join(f"`{name}`" for name in goal.groups), goal.text, found.text, met]

    return table(["Groups", "Goal", "Measured", "Met"], (line(goal) for goal in GOALS if by_name.keys() & goal.groups))


def scrambling(scramblings: list[Scrambling]) -> str:
    def line(one: Scrambling) -> list[str]:
        plain = one.plain.own
        factor = number(max(result.run.seconds for result in one.results) / plain.run.seconds)
        factor = factor if all(result.answer is not None for result in one.results) else f"over {factor}"
        return [f"`{one.plain.problem.name}`", cell(plain), "; ".join(map(cell, one.results)), factor]

    return table(["Problem", "As written", "Scrambled", "Worst factor"], map(line, scramblings))


def loading(loadings: list[Loading]) -> str:
    def line(one: Loading) -> list[str]:
        short, long = one.runs
        growth = one.text_bytes[1] / one.text_bytes[0], long.seconds / short.seconds, long.peak_bytes / short.peak_bytes
        return [one.shape, cost(short), cost(long), *(f"{factor:.1f}" for factor in growth)]

    sizes = [f"{size:,} cells" for size in LOADING_SIZES]
    return table(["A ring of", *sizes, "Text factor", "Time factor", "Memory factor"], map(line, loadings))
