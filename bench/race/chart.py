"""The results as SVG: each library's time as a multiple of the floor, on a logarithmic axis."""

from __future__ import annotations

import math
from collections.abc import Iterator
from html import escape

from race.reference import Accuracy
from race.results import RESPOOL, Results, RowResult

WIDTH, LEFT, RIGHT, TOP, LINE = 980, 310, 960, 128, 14
LEAST, MOST = 0.5, 300
TICKS = (1, 2, 5, 10, 20, 50, 100, 200)
INK = "#111"
COLOURS = (
    "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#7b52ab", "#8c6d31", "#888",
    "#b2182b", "#003f5c", "#7cae00", "#e7298a", "#00bfc4", "#b8a800",
)  # fmt: skip


def position(multiple: float) -> float:
    share = math.log(min(max(multiple, LEAST), MOST) / LEAST) / math.log(MOST / LEAST)
    return LEFT + share * (RIGHT - LEFT)


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str, width: int = 1) -> str:
    path = f"M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}"
    return f'<path d="{path}" stroke="{colour}" stroke-width="{width}"/>'


def dot(x: float, y: float, colour: str, *, hollow: bool = False) -> str:
    fill = "#fff" if hollow else colour
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="3.5" fill="{fill}" stroke="{colour}"/>'


def diamond(x: float, y: float) -> str:
    return f'<path d="M{x - 6:.0f} {y:.0f}l6 -6l6 6l-6 6z" fill="{INK}"/>'


def heading(results: Results, colours: dict[str, str]) -> Iterator[str]:
    title = "Time as a multiple of merely reading the input and writing the output (less is better)"
    yield text(16, 24, title, 'font-size="15" font-weight="bold"')
    yield text(
        16,
        43,
        f"{results.hardware}; threads: {results.threads}. A hollow dot is less accurate than "
        f"respool. The bar reaches the fastest peer. Dots beyond {MOST}x sit at the edge.",
    )
    yield diamond(22, 66)
    yield text(32, 70, RESPOOL, 'font-weight="bold"')
    x, y = 100, 66
    for peer, colour in colours.items():
        width = 30 + 7 * len(peer)
        if x + width > WIDTH:
            x, y = 100, y + 16
        yield dot(x, y, colour)
        yield text(x + 8, y + 4, peer)
        x += width


def grid(bottom: int) -> Iterator[str]:
    for tick in TICKS:
        x = position(tick)
        yield line(x, TOP - 10, x, bottom, "#777" if tick == 1 else "#ddd")
        for y in (TOP - 15, bottom + 14):
            yield text(x, y, "floor" if tick == 1 else f"{tick}x", 'text-anchor="middle"')


def row_marks(row: RowResult, y: int, colours: dict[str, str]) -> Iterator[str]:
    yield text(LEFT - 8, y + 4, row.id, 'text-anchor="end"')
    yield line(LEFT, y, RIGHT, y, "#f0f0f0")
    ours = position(row.ours().microseconds / row.floor)
    if best := row.fastest():
        theirs = position(best.microseconds / row.floor)
        yield line(ours, y, theirs, y, "#b9dfc4" if ours <= theirs else "#f3b0a8", 6)
    for peer, colour in colours.items():
        if time := row.fastest(peer):
            hollow = time.accuracy is Accuracy.LOWER
            yield dot(position(time.microseconds / row.floor), y, colour, hollow=hollow)
    yield diamond(ours, y)


def chart(results: Results) -> str:
    colours = dict(zip(results.peers, COLOURS, strict=False))
    bottom = TOP + LINE * len(results.rows) - 4
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 28}" '
        f'width="{WIDTH}" font-family="sans-serif" font-size="11" fill="{INK}">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        *heading(results, colours),
        *grid(bottom),
    ]
    for number, row in enumerate(results.rows):
        parts += row_marks(row, TOP + LINE * number, colours)
    return "\n".join([*parts, "</svg>\n"])
