"""Figures and animations for slides and papers, through matplotlib."""

from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.backends.backend_agg import FigureCanvasAgg
lazy from matplotlib.figure import Figure
lazy from matplotlib.patches import Patch
lazy from PIL import Image

from tui_qlearn.display.chart import Chart
from tui_qlearn.display.chart_axes import fitted_axis
from tui_qlearn.display.figure_maps import draw_maps, hex_colour
from tui_qlearn.display.figure_style import use_figure_style
from tui_qlearn.display.pictures import HeatMap, Picture
from tui_qlearn.display.spans import wrapped

_WIDTH = 11
"""In inches, like the heights below."""
_MARKERS = "osDxv^+*"
_MOST_CELLS_WITH_NUMBERS = 150
_FRAME_MILLISECONDS, _LAST_FRAME_MILLISECONDS = 250, 3000


def write_figure(stream: BinaryIO, name: str, picture: Picture) -> list[str]:
    """The format is the one that `name` ends with. Returns warnings for the user."""
    with use_figure_style() as problems:
        _figure(picture).savefig(stream, format=name.rpartition(".")[2].lower(), dpi=130)
    return problems


def write_animation(stream: BinaryIO, pictures: Iterable[Picture]) -> list[str]:
    """A GIF that rests on its last frame. Returns warnings for the user."""
    frames, first = [], None
    with use_figure_style() as problems:
        for picture in pictures:
            figure = _figure(picture)
            figure.set_dpi(90)
            if first:
                _copy_layout(first, figure)
            first = first or figure
            pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
            frame = Image.frombytes("RGBA", size, pixels).convert("RGB")
            frames.append(frame.quantize(method=Image.Quantize.FASTOCTREE))
    times = [_FRAME_MILLISECONDS] * (len(frames) - 1) + [_LAST_FRAME_MILLISECONDS]
    frames[0].save(stream, "GIF", save_all=True, append_images=frames[1:], duration=times, loop=0)
    return problems


def _copy_layout(source: Figure, figure: Figure) -> None:
    """So that nothing shifts between frames. Laying out is also half of a frame's cost."""
    figure.set_layout_engine("none")
    for old_part, part in zip(source.subfigs, figure.subfigs, strict=True):
        part.bbox_relative.set_points(old_part.bbox_relative.get_points())
    for old_axes, axes in zip(source.axes, figure.axes, strict=True):
        axes.set_position(old_axes.get_position(original=True))
    for old_text, text in zip(source.texts, figure.texts, strict=True):
        text.set_position(old_text.get_position())


def _figure(picture: Picture) -> Figure:
    plots: list[Chart | HeatMap] = [*picture.telling_first, *picture.heat_maps]
    shaded, policies = bool(picture.shading), enumerate(picture.policies)
    maps = [one for colour, policy in policies for one in policy.as_maps(colour, shaded)]
    maps += picture.maps
    heights = {}
    if plots:
        plots_across = min(len(plots), 2)
        plots_down = -(-len(plots) // plots_across)
        heights["plots"] = 3.6 * plots_down
    if maps:
        across = 2 if len(maps) == 4 else min(len(maps), 3)
        rows, cols = maps[0].tiles.shape if maps[0].maze.has_map else (1, 1)
        tallest = 3.6 if plots or len(maps) > across else 6.5
        heights["maps"] = (0.9 + min(9.4 / across * rows / cols, tallest)) * -(-len(maps) // across)
    notes = [row[0][0] for note in picture.notes for row in wrapped(note, "", 140)]
    figure = Figure((_WIDTH, sum(heights.values()) + 0.5 + 0.17 * len(notes)), layout="constrained")
    figure.suptitle(picture.title, fontweight="bold", fontsize=13)
    if notes:
        figure.supxlabel("\n".join(notes), fontsize=9, color="0.35")
    parts = figure.subfigures(len(heights), 1, squeeze=False, height_ratios=[*heights.values()])
    for place, plot in enumerate(plots, 1):
        axes = parts[0, 0].add_subplot(plots_down, plots_across, place)
        if isinstance(plot, Chart):
            _draw_chart(axes, plot)
        else:
            _draw_heat_map(axes, plot)
    if maps:
        draw_maps(parts[-1, 0], maps, across, picture)
    return figure


def _draw_chart(axes: Axes, chart: Chart) -> None:
    keys: list[tuple[object, str]] = []
    banded = False
    for one in chart.series:
        index, x = chart.colour_of(one), np.asarray(one.x)
        (line,) = axes.plot(
            x,
            one.y,
            "--" if one.dashed else f"-{_MARKERS[index]}",
            color=hex_colour(index),
            markersize=4,
            markevery=max(len(x) // 12, 1),
            linewidth=1.4,
        )
        if one.label:
            keys.append((line, one.label))
        if one.low is not None and one.high is not None:
            axes.fill_between(x, one.low, one.high, color=line.get_color(), alpha=0.18, linewidth=0)
            banded |= bool(np.less(one.low, one.high).any())
    if banded:
        keys.append((Patch(color="0.85"), "95% confidence interval"))
    low, high, log = chart.y_range()
    if chart.x_limits != (None, None):
        axes.set_xlim(chart.x_range())
    # Our own ticks on log scales, since matplotlib's are formulas, which are turned off.
    if chart.log_x:
        axes.set_xscale("log")
        scale = fitted_axis(*axes.get_xlim(), 8, log=True)
        axes.set_xticks(scale.ticks, scale.labels)
    if log:
        axes.set_yscale("log")
        scale = fitted_axis(low / 1.2, high * 1.2, 8, log=True)
        axes.set_yticks(scale.ticks, scale.labels)
    axes.minorticks_off()
    if low < high:
        margin = (high - low) / 25
        axes.set_ylim((low / 1.2, high * 1.2) if log else (low - margin, high + margin))
        axes.set_ylim(*chart.y_limits)
    axes.set(xlabel=chart.x_label, title=chart.y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92")
    if keys:
        axes.legend(*zip(*keys, strict=True), frameon=False, fontsize=9)


def _draw_heat_map(axes: Axes, heat: HeatMap) -> None:
    low, high = heat.limits
    image = axes.imshow(heat.means, cmap="Blues", vmin=low, vmax=high, aspect="auto")
    axes.figure.colorbar(image, ax=axes)
    axes.set_xticks(range(len(heat.columns)), heat.columns)
    axes.set_yticks(range(len(heat.rows)), heat.rows)
    axes.set(xlabel=heat.column_key, ylabel=heat.row_key, title=heat.title)
    if heat.means.size <= _MOST_CELLS_WITH_NUMBERS:
        for row, col in np.argwhere(~np.isnan(heat.means)):
            mean = heat.means[row, col]
            ink = "white" if mean > low + 0.55 * (high - low) else "black"
            axes.text(col, row, f"{mean:z.4g}", ha="center", va="center", color=ink, fontsize=8)
