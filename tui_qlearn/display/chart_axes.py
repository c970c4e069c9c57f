"""The range and the ticks of a chart's axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tui_qlearn.world.model import Values

# The share of a curve that counts as its beginning, where one episode can dwarf all the rest.
_HEAD = 0.06
# How many times taller than the rest the beginning may be before it is let off the scale.
_HEADROOM = 1.4
_LOG_FROM_RATIO = 30


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: tuple[float, ...]
    log: bool = False

    def place(self, values: Values | Sequence[float]) -> Values:
        """0 at the low end and 1 at the high end."""
        ends, values = np.array([self.low, self.high]), np.asarray(values, np.float64)
        if self.log:
            ends, values = np.log(ends), np.log(np.maximum(values, self.low / 1e6))
        return np.asarray((values - ends[0]) / (ends[1] - ends[0]))

    @property
    def labels(self) -> list[str]:
        return [tick_label(tick) for tick in self.ticks]


def tick_label(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e4, "k")):
        if size <= abs(value) < 1e12:
            return f"{value / (1e3 if suffix == 'k' else size):.10g}{suffix}"
    return f"{value:z,.10g}"


def fitted_axis(low: float, high: float, most_ticks: int, log: bool = False) -> Axis:
    """An axis that covers just this range, with round ticks inside it."""
    if log and 0 < low < high:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for factors in ((1, 2, 5), (1, 3), (1,)):
            every = [float(f"{factor}e{power}") for power in powers for factor in factors]
            ticks = [tick for tick in every if low <= tick <= high]
            if len(ticks) <= most_ticks:
                break
        if len(ticks) >= 2:
            return Axis(low, high, tuple(ticks[:: -(-len(ticks) // most_ticks)]), log=True)
    low, high = _apart(low, high)
    step = next(step for step in _round_steps(high - low) if (high - low) / step <= most_ticks)
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return Axis(low, high, tuple(count * step for count in counts))


def ruled_axis(low: float, high: float, rows: int) -> Axis:
    """An axis for lines of text, on which every tick falls exactly on a line."""
    low, high = _apart(low, high)
    candidates = []
    for step in _round_steps(high - low, (1, 2, 2.5, 5)):
        for spacing in range(2 if rows > 4 else 1, min(max(rows // 2, 2), 5) + 1):
            per_row = step / spacing
            first, last = (math.floor(end / per_row + 0.5) for end in (low, high))
            if last - first < rows:
                # Spare lines go above, but never past zero for values that all lie below it.
                first = min(first, 1 - rows) if high <= 0 < first + rows - 1 else first
                candidates.append(
                    (round(math.log(per_row), 6), abs(spacing - 3), step, spacing, first)
                )
    # The finest scale, and of those the one with a tick about every third line.
    *_, step, spacing, first = min(candidates)
    per_row = step / spacing
    ticks = (row * per_row for row in range(first, first + rows) if row % spacing == 0)
    return Axis(first * per_row, (first + rows - 1) * per_row, tuple(ticks))


def readable_range(
    means: Sequence[Values], bands: Sequence[Values], log: bool | None = None
) -> tuple[float, float, bool]:
    """The values to show, and whether on a log scale, so that a wild start hides nothing."""
    whole = _range(means)
    if whole is None:
        return 0.0, 1.0, False
    low, high = whole
    if low > 0 and (high > _LOG_FROM_RATIO * low if log is None else log):
        return low, high, True
    low, high = _range([*means, *bands]) or whole
    rest = _range([values[round(len(values) * _HEAD) :] for values in (*means, *bands)])
    if rest:
        # Never so tight as to crop out a rise from zero, which is the learning itself.
        room = max((rest[1] - rest[0]) / 4, min(map(abs, rest)))
        least, most = max(low, rest[0] - room), min(high, rest[1] + room)
        if high - low > _HEADROOM * (most - least) > 0:
            return least, most, False
    return low, high, False


def round_up(count: int) -> int:
    """The next of 10, 15, 20, 30, 50, 75, 100 and so on."""
    steps = _round_steps(count, (1, 1.5, 2, 3, 5, 7.5))
    return math.ceil(next(step for step in steps if step >= count))


def _range(arrays: Sequence[Values]) -> tuple[float, float] | None:
    values = np.concatenate([*arrays, []])
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if values.size else None


def _apart(low: float, high: float) -> tuple[float, float]:
    """A flat line still needs a range."""
    if high - low > max(1e-7 * abs(high), 1e-100):
        return low, high
    margin = abs(high) / 10 if abs(high) > 1e-100 else 0.0
    return low - margin, high + (margin or 1.0)


def _round_steps(span: float, factors: Sequence[float] = (1, 2, 5)) -> list[float]:
    power = math.floor(math.log10(span))
    return [factor * 10.0**shift for shift in range(power - 2, power + 2) for factor in factors]
