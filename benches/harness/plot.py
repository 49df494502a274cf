"""Time against size as SVG: a panel for each family, on logarithmic axes."""

import math
from dataclasses import dataclass
from html import escape

from .experiments import Row

WIDTH, HEIGHT, COLUMNS = 290, 210, 3
LEFT, RIGHT, TOP, BOTTOM = 56, 22, 28, 30
LEGEND_HEIGHT = 30
DECADES = range(-3, 3)
OWN, PEER = "#0072b2", "#d55e00"


@dataclass(frozen=True)
class Point:
    size: int
    seconds: float
    is_exact: bool


def label(x: float, y: float, text: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}">{escape(text)}</text>'


def panel(family: str, rows: dict[int, Row]) -> list[str]:
    sizes = sorted(rows)

    def x(size: int) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * math.log(size / min(sizes), max(sizes) / min(sizes))

    def y(seconds: float) -> float:
        height = (math.log10(seconds) - DECADES[0]) / (len(DECADES) - 1)
        return HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * min(1.0, max(0.0, height))

    def curve(points: list[Point], colour: str) -> list[str]:
        path = " ".join(f"{x(p.size):.1f},{y(p.seconds):.1f}" for p in points)
        return [f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>'] + [
            f'<circle cx="{x(p.size):.1f}" cy="{y(p.seconds):.1f}" r="4" stroke="{colour}" '
            f'fill="{colour if p.is_exact else "white"}"/>'
            for p in points
        ]

    parts = [label((WIDTH + LEFT - RIGHT) / 2, TOP - 10, family)]
    for seconds in (10.0**decade for decade in DECADES):
        parts.append(f'<path d="M{LEFT} {y(seconds):.1f}H{WIDTH - RIGHT}" stroke="#ddd"/>')
        parts.append(label(LEFT - 8, y(seconds) + 4, f"{seconds:g} s", "end"))
    parts += [label(x(size), HEIGHT - BOTTOM + 16, str(size)) for size in sizes]
    peers = [Point(size, best.value, best.is_exact) for size in sizes if (best := rows[size].fastest_peer())]
    own = [Point(size, rows[size].own.run.seconds, rows[size].is_decided) for size in sizes]
    return parts + curve(peers, PEER) + curve(own, OWN)


def plot(rows: list[Row]) -> str:
    families: dict[str, dict[int, Row]] = {}
    for row in rows:
        if row.problem.curve:
            family, size = row.problem.curve
            families.setdefault(family, {})[size] = row
    panels = [panel(*family) for family in sorted(families.items())]
    width, height = COLUMNS * WIDTH, LEGEND_HEIGHT + HEIGHT * math.ceil(len(panels) / COLUMNS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        label(LEFT, 20, "● refine", "start", OWN),
        label(LEFT + 80, 20, "● fastest peer", "start", PEER),
        label(LEFT + 200, 20, "○ undecided after that long. Wall time against size.", "start"),
    ]
    for at, content in enumerate(panels):
        corner = f"{at % COLUMNS * WIDTH} {LEGEND_HEIGHT + at // COLUMNS * HEIGHT}"
        parts += [f'<g transform="translate({corner})">', *content, "</g>"]
    return "\n".join([*parts, "</svg>\n"])
