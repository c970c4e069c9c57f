"""A line chart made of text.

It is our own because the terminal plotting libraries draw no band between two curves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import batched, groupby

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.style import Style
from rich.text import Text

from tui_qlearn.display.chart_axes import Axis, fitted_axis, readable_range, ruled_axis
from tui_qlearn.display.chart_lines import DOTS_ACROSS, overlaid, per_column, trace
from tui_qlearn.display.glyphs import to_ascii
from tui_qlearn.display.spans import Line, first_that_fits, fit, width_of
from tui_qlearn.errors import printable
from tui_qlearn.world.model import Values

COLOURS = (32, 166, 36, 169, 136, 99, 244, 160)
"""xterm-256 numbers near Okabe and Ito's palette, mid-toned to read on black and on white."""
Limits = tuple[float | None, float | None]
"""The ends of an axis. None leaves that end to the data."""

_MARKS = "●■◆×○□+*"
_ASCII_MARKS = "o#*x@%&="
_BAND_SMOOTHING = 5
"""In columns. A band is drawn in whole cells, so every wobble of its edge would be a tooth."""
_MARK_EVERY = 24
# A printed chart brings its own background, since the terminal's is unknown and a band must
# differ from it only slightly. A console's theme can replace each, as `chart.ROLE`.
PRINTED_STYLES = {
    "title": "bold",
    "muted": "color(244)",
    "plot": "on color(234)",
    "band": "on color(236)",
    **{f"series{index}": f"color({colour})" for index, colour in enumerate(COLOURS)},
}


@dataclass(frozen=True, eq=False)
class Series:
    label: str
    """One with no label is left out of the legend."""
    x: ArrayLike
    """Increasing."""
    y: ArrayLike
    """NaN is a gap."""
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    colour: int | None = None
    """A place in COLOURS. None: its own place in the chart."""
    dashed: bool = False
    """For a reference, such as an exact value."""


@dataclass(frozen=True, eq=False)
class Chart:
    """Fills the width that it is given, and exactly `height` lines with its labels and legend."""

    series: Sequence[Series]
    x_label: str = ""
    y_label: str = ""
    height: int = 20
    _: KW_ONLY
    ascii_only: bool = False
    log_x: bool = False
    log_y: bool | None = None
    """None: where the values are positive and span several orders of magnitude."""
    x_limits: Limits = (None, None)
    y_limits: Limits = (None, None)
    compact: bool = False
    """Without the legend and the row that names the x axis."""

    @property
    def is_flat(self) -> bool:
        """Whether every line has one and the same value throughout."""
        values = np.concatenate([*(_floats(one.y) for one in self.series), []])
        return len(np.unique(values[~np.isnan(values)])) <= 1

    def colour_of(self, one: Series) -> int:
        return (self.series.index(one) if one.colour is None else one.colour) % len(COLOURS)

    def y_range(self) -> tuple[float, float, bool]:
        """The lowest and highest values worth showing, and whether on a log scale."""
        bands = [end for one in self.series for end in (one.low, one.high) if end is not None]
        means = [_floats(one.y) for one in self.series]
        *ends, log = readable_range(means, list(map(_floats, bands)), self.log_y)
        low, high = _limited(*ends, limits=self.y_limits)
        return low, high, log and low > 0

    def x_range(self) -> tuple[float, float]:
        every = np.concatenate([*(_floats(one.x) for one in self.series), []])
        low, high = (float(every.min()), float(every.max())) if every.size else (0.0, 1.0)
        if not self.log_x and 0 < low <= high / 50:
            low = 0.0
        return _limited(low, high, limits=self.x_limits)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        chart = replace(self, ascii_only=self.ascii_only or options.ascii_only)

        def style_of(role: str) -> Style:
            return console.get_style(f"chart.{role}", default=PRINTED_STYLES.get(role, "none"))

        coloured = console.color_system in ("256", "truecolor") and not console.no_color
        shaded = coloured and bool(style_of("band"))
        for line in chart.lines(options.max_width, shaded):
            text = Text(no_wrap=True)
            for part, roles in line:
                text.append(part, Style.combine(map(style_of, roles.split())))
            if not shaded:
                text.rstrip()
            yield text

    def lines(self, width: int, shaded: bool) -> list[Line]:
        """`shaded` says whether there are 256 colours, without which bands are left out."""
        lines = (fit(line, width) for line in self._lines(width, shaded))
        if not self.ascii_only:
            return list(lines)
        return [[(to_ascii(text), role) for text, role in line] for line in lines]

    def _lines(self, width: int, shaded: bool) -> Iterator[Line]:
        legend = [] if self.compact else self._legend(width)[: max(self.height - 7, 1)]
        rows = max(self.height - len(legend) - (3 if self.compact else 4), 2)
        low, high, log = self.y_range()
        y_axis = fitted_axis(low, high, max(rows // 2, 2), log=True) if log else None
        if not (y_axis and y_axis.log):
            y_axis = ruled_axis(low, high, rows)
        labels = dict(zip(_nearest(y_axis, rows), y_axis.labels, strict=True))
        margin = max(map(len, labels.values()), default=0) + 1
        cols = max(width - margin - 1, 2)
        x_axis = self._x_axis(cols)
        chars, roles = self._plot(x_axis, y_axis, (rows, cols), shaded)

        yield self._heading(chars, roles, y_axis.log, width)
        for row in reversed(range(rows)):
            line = [
                (f"{labels.get(row, ''):>{margin - 1}} {'┤' if row in labels else '│'}", "muted")
            ]
            cells = zip(chars[row].tolist(), roles[row].tolist(), strict=True)
            for role, run in groupby(cells, key=lambda cell: cell[1]):
                line.append(("".join(char for char, _ in run), role))
            yield line
        yield from self._foot(x_axis, margin, cols)
        yield from legend

    def _heading(
        self, chars: NDArray[np.str_], roles: NDArray[np.object_], log: bool, width: int
    ) -> Line:
        """The title, and as many whole hints as fit."""
        hints: list[Line] = [[("log scale", "muted")]] if log else []
        hints += [[(f"{edge} off the scale", "muted")] for edge in "▲▼" if edge in chars]
        if any("band" in str(role) for role in set(roles.flat)):
            hints.append([("  ", "band"), (" 95% interval", "muted")])
        if (chars == " ").all():
            hints = [[("nothing to show", "muted")]]
        line = [(printable(self.y_label), "title")]
        for hint in hints:
            line = first_that_fits(width, [*line, ("   ", "text"), *hint], line)
        return line

    def _x_axis(self, cols: int) -> Axis:
        low, high = self.x_range()
        most = max(cols // 9, 2)
        if not self.log_x and all((_floats(one.x) % 1 == 0).all() for one in self.series):
            most = max(min(most, int(high - low)), 1)  # no tick at half an episode
        return fitted_axis(low, high, most, self.log_x)

    def _plot(
        self, x_axis: Axis, y_axis: Axis, shape: tuple[int, int], shaded: bool
    ) -> tuple[NDArray[np.str_], NDArray[np.object_]]:
        """[row from the bottom, column]: the characters, and their roles."""
        rows, cols = shape
        chars, inks = np.full(shape, " "), np.full(shape, "muted", object)
        in_band = np.zeros(shape, np.bool_)

        def heights(one: Series, values: ArrayLike, columns: int) -> Values:
            places = x_axis.place(_floats(one.x)) * (columns - 1)
            return per_column(places, y_axis.place(_floats(values)), columns) * (rows - 1)

        marks = []
        # References first, so that data is drawn over them.
        for turn, one in enumerate(sorted(self.series, key=lambda one: not one.dashed)):
            ink = f"series{self.colour_of(one)}"
            if shaded and one.low is not None and one.high is not None:
                middle, row = heights(one, one.y, cols), np.arange(rows)[:, None]
                below, above = (
                    _smoothed(np.abs(heights(one, end, cols) - middle))
                    for end in (one.low, one.high)
                )
                # A band thinner than a row would show only here and there, like litter.
                in_band |= (middle - below <= row) & (row <= middle + above) & (below + above >= 1)
            path = heights(one, one.y, cols * DOTS_ACROSS)
            if self.ascii_only:
                path = heights(one, one.y, cols).repeat(DOTS_ACROSS)
            drawn = trace(path, rows, self.ascii_only)
            if one.dashed:
                drawn[:, 1::2] = " "
            # Lines that share a character keep their dots, and take turns to colour it.
            takes = (drawn != " ") & ((chars == " ") | (np.arange(cols) // 2 % (turn + 1) == 0))
            chars, inks[takes] = overlaid(chars, drawn, takes), ink
            if not one.dashed:
                points = x_axis.place(_floats(one.x)) * (cols - 1)
                offset = _MARK_EVERY * (2 * turn + 1) // (2 * len(self.series))
                places = _marked(heights(one, one.y, cols), points, None if shaded else offset)
                marks += [(place, self._mark(one), ink) for place in places if 0 <= place[0] < rows]
        for place, mark, ink in marks:
            chars[place], inks[place] = mark, ink
        if shaded:
            return chars, np.where(in_band, "plot band ", "plot ").astype(object) + inks
        return chars, inks

    def _mark(self, one: Series) -> str:
        return (_ASCII_MARKS if self.ascii_only else _MARKS)[self.colour_of(one)]

    def _foot(self, axis: Axis, margin: int, cols: int) -> Iterator[Line]:
        places = _nearest(axis, cols)
        rule = "".join("┬" if col in places else "─" for col in range(cols))
        numbers = ""
        for col, label in zip(places, axis.labels, strict=True):
            begins = min(margin + 1 + col - len(label) // 2, margin + 1 + cols - len(label))
            if begins > len(numbers):
                numbers = numbers.ljust(begins) + label
        yield [(f"{' ' * margin}└{rule}", "muted")]
        yield [(numbers, "muted")]
        if not self.compact:
            name = printable(self.x_label) + ("   log scale" if axis.log else "")
            indent = min(margin + 1 + (cols - cell_len(name)) // 2, margin + cols - cell_len(name))
            yield [(" " * indent + name, "muted")]

    def key(self, one: Series) -> Line:
        """A series' entry in the legend."""
        sample = f"─{self._mark(one)}─", f"series{self.colour_of(one)}"
        return [("- -", "muted") if one.dashed else sample, (f" {printable(one.label)}", "text")]

    def _legend(self, width: int) -> list[Line]:
        lines: list[Line] = []
        for entry in ([("  ", "text"), *self.key(one)] for one in self.series if one.label):
            if lines and width_of(lines[-1] + entry) < width:
                lines[-1] += [(" ", "text"), *entry]
            else:
                lines.append(entry)
        return lines


def on_one_scale(charts: Sequence[Chart]) -> list[Chart]:
    """For charts of the same quantity that sit side by side."""
    together = replace(charts[0], series=[*chart.series for chart in charts])
    low, high, log = together.y_range()
    return [replace(chart, y_limits=(low, high), log_y=log) for chart in charts]


def tiled(charts: Sequence[Chart], across: int, width: int, shaded: bool) -> list[Line]:
    """Charts of one height in rows, with a blank column on both sides of each."""
    drawn = [chart.lines(width // across - 2, shaded) for chart in charts]
    margin = (" ", "text")
    return [
        [span for part in parts for span in (margin, *part, margin)]
        for chart_row in batched(drawn, across, strict=False)
        for parts in zip(*chart_row, strict=True)
    ]


def _limited(low: float, high: float, *, limits: Limits) -> tuple[float, float]:
    least, most = limits
    if least is not None:
        low, high = least, max(high, least)
    return (low, high) if most is None else (min(low, most), most)


def _floats(values: ArrayLike) -> Values:
    floats = np.asarray(values, np.float64)
    return np.where(np.isfinite(floats), floats, np.nan)


def _smoothed(values: Values) -> Values:
    padded = np.pad(np.nan_to_num(values), _BAND_SMOOTHING // 2, "edge")
    return np.convolve(padded, np.full(_BAND_SMOOTHING, 1 / _BAND_SMOOTHING), "valid")


def _nearest(axis: Axis, cells: int) -> list[int]:
    return [round(place * (cells - 1)) for place in axis.place(axis.ticks).tolist()]


def _marked(path: Values, points: Values, offset: int | None) -> list[tuple[int, int]]:
    """Each point of a short series. Else its end, lone points, and even spaces from `offset`."""
    drawn = np.pad(~np.isnan(path), 1)
    wanted = ~drawn[:-2] & ~drawn[2:]
    if len(points) * 5 <= len(path):
        wanted |= np.isin(np.arange(len(path)), np.rint(points))
    elif offset is not None:
        wanted[offset::_MARK_EVERY] = True
    wanted[np.flatnonzero(drawn[1:-1])[-1:]] = True
    return [(round(path[col]), col) for col in np.flatnonzero(wanted & drawn[1:-1]).tolist()]
