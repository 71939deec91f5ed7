"""Curves over the epochs, as SVG. Plotly takes a browser 80 ms a chart, and a page has a dozen."""

import html
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from pages.charts.svg import picture
from vcca_core.arrays import Array

# The run in focus, the one it is compared with, and the two that Figure 7 sets side by side.
LINES = {
    "chosen": 'stroke="#1c9e8f" stroke-width="4"',
    "compared": 'stroke="#a45fd6" stroke-width="3"',
    "dropout": 'stroke="#8a8f98" stroke-width="2"',
    "no dropout": 'stroke="#8a8f98" stroke-width="2" stroke-dasharray="2 5"',
}
_LEFT, _RIGHT, _TOP, _BOTTOM, _WIDTH = 62, 488, 34, 204, 500
_LEGEND, _ROW = 262, 20


@dataclass(frozen=True)
class Curve:
    name: str
    role: str  # a key of LINES
    history: list[dict[str, float]]


class Axis:
    """Covers some values, and spans the pixels from `start` to `end`."""

    def __init__(self, values: Array, start: int, end: int, is_log: bool) -> None:
        self.is_log, self.pixels = is_log, (start, end)
        low, high = self._spaced(np.array([values.min(), values.max()]))
        spare = 0.04 * (high - low) or 0.1 * max(abs(high), 1)
        self.range = low - spare, high + spare
        shown = 10 ** np.array(self.range) if is_log else np.array(self.range)
        ticks = np.array(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(*shown))
        if is_log and shown[1] > 5 * shown[0]:
            decades = 10.0 ** np.arange(np.floor(low), high + 1)
            steps = (1, 2, 5) if high - low < 2 else (1, 3) if high - low < 3.5 else (1,)
            ticks = np.outer(decades[:: 1 + len(decades) // 9], steps).ravel()
        self.ticks = ticks[(shown[0] <= ticks) & (ticks <= shown[1])]

    def place(self, values: Array) -> Array:
        placed: Array = np.interp(self._spaced(values), self.range, self.pixels).round(1)
        return placed

    def _spaced(self, values: Array) -> Array:
        return np.log10(values) if self.is_log else values


def history_chart(
    curves: list[Curve], key: str, title: str, is_log: bool = False, is_share: bool = False
) -> str | None:
    """None if no curve has that `key`. The legend gives each curve's last value."""
    drawn = [(curve, found) for curve in curves if len(found := _points(curve, key, is_log))]
    if not drawn:
        return None
    epochs, values = np.concatenate([points for _, points in drawn]).T
    across, up = Axis(epochs, _LEFT, _RIGHT, True), Axis(values, _BOTTOM, _TOP, is_log)

    def number(value: float, digits: int) -> str:
        if is_share:
            return f"{100 * value:.{digits}g}%"
        return f"{value:,.0f}" if abs(value) >= 10**digits else f"{value:z.{digits}g}"

    parts = [
        f'<text y="17" font-size="17" font-weight="bold">{html.escape(title)}</text>',
        f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_BOTTOM + 37}" text-anchor="middle">epoch</text>',
    ]
    for tick, y in zip(up.ticks, up.place(up.ticks), strict=True):
        parts.append(
            f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="#8884"/>'
            f'<text x="{_LEFT - 6}" y="{y + 5}" text-anchor="end">{number(tick, 5)}</text>'
        )
    for tick, x in zip(across.ticks, across.place(across.ticks), strict=True):
        parts.append(f'<text x="{x}" y="{_BOTTOM + 19}" text-anchor="middle">{tick:g}</text>')
    for place, (curve, points) in reversed(list(enumerate(drawn))):  # the first lies on top
        xs, ys, row = across.place(points[:, 0]), up.place(points[:, 1]), _LEGEND + place * _ROW
        line = " ".join(f"{x},{y}" for x, y in zip(xs, ys, strict=True))
        parts.append(
            f'<g fill="none" stroke-linecap="round" stroke-linejoin="round" {LINES[curve.role]}>'
            f'<polyline points="{line}"/><circle cx="{xs[-1]}" cy="{ys[-1]}" r="1.5"/>'
            f'<path d="M{_LEFT} {row - 5}h28"/></g><text x="{_LEFT + 38}" y="{row}">'
            f"{html.escape(curve.name[:36])}: {number(points[-1, 1], 3)}</text>"
        )
    return picture("".join(parts), _WIDTH, _LEGEND + len(curves) * _ROW, font_size=15)


def _points(curve: Curve, key: str, is_log: bool) -> Array:
    """The epochs and values that the axes can show."""
    found = np.array([(row["epoch"], row[key]) for row in curve.history if key in row])
    points = found.reshape(-1, 2)
    return points[np.isfinite(points).all(1) & (points > (0, 0 if is_log else -np.inf)).all(1)]
