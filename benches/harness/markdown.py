"""Figures and tables as Markdown."""

from collections.abc import Iterable

from .experiments import Figure


def number(value: float) -> str:
    """Two significant digits, and all before the point."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def figure(shown: Figure | None) -> str:
    return "" if shown is None else "over " * (not shown.is_exact) + number(shown.value)


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
