"""The shapes of a topic's chart, in a box of 100 by 100 with the answers evenly spaced."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from app.reports.progress import Point


class Chart(NamedTuple):
    line: str  # SVG points
    band: str
    end: str  # the height of the last estimate
    first: Point
    last: Point


def chart_of(points: Sequence[Point]) -> Chart | None:
    if not points:
        return None
    if len(points) == 1:
        points = [*points, *points]  # drawn flat, across the box
    across = [100 * place / (len(points) - 1) for place in range(len(points))]

    def through(chances: Iterable[float]) -> list[str]:
        return [f"{x:.1f},{_height(chance)}" for x, chance in zip(across, chances, strict=True)]

    upper, lower = through(p["upper"] for p in points), through(p["lower"] for p in points)
    return Chart(
        line=" ".join(through(point["estimate"] for point in points)),
        band=" ".join(upper + lower[::-1]),
        end=_height(points[-1]["estimate"]),
        first=points[0],
        last=points[-1],
    )


def _height(chance: float) -> str:
    return f"{100 * (1 - chance):.1f}"
