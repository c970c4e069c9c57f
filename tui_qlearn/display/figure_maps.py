"""Mazes in a figure: tiles, arrows, routes and shaded values."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rich.color import Color
lazy from matplotlib import colormaps
lazy from matplotlib.axes import Axes
lazy from matplotlib.cm import ScalarMappable
lazy from matplotlib.collections import LineCollection, PolyCollection
lazy from matplotlib.colors import ListedColormap, Normalize, to_rgb
lazy from matplotlib.figure import SubFigure
lazy from matplotlib.ticker import MaxNLocator

from tui_qlearn.display.chart import COLOURS
from tui_qlearn.display.pictures import MazeMap, Picture
from tui_qlearn.display.spans import wrapped
from tui_qlearn.display.tiles import places_of, teleport_ends, tile_looks
from tui_qlearn.maze.tiles import CLIFF, FLOOR, GOAL, HOLE, MOVES, WALL
from tui_qlearn.world.actions import unpack_actions
from tui_qlearn.world.projection import Cell

_MOST_CELLS_WITH_ARROWS = 3000
_TILE_COLOURS = {
    FLOOR: (255, 255, 255),
    WALL: (90, 90, 90),
    GOAL: (140, 215, 185),
    HOLE: (230, 150, 110),
    CLIFF: (240, 195, 170),
}


def hex_colour(index: int) -> str:
    return Color.from_ansi(COLOURS[index % len(COLOURS)]).get_truecolor().hex


def shade_limits(maps: Sequence[MazeMap]) -> tuple[float, float] | None:
    numbers = [one.numbers[np.isfinite(one.numbers)] for one in maps if one.numbers is not None]
    every = np.concatenate([*numbers, []])
    return (float(every.min()), float(every.max())) if every.size else None


def draw_maps(part: SubFigure, maps: Sequence[MazeMap], across: int, picture: Picture) -> None:
    """On one scale of shades."""
    limits = picture.shade_limits or shade_limits(maps)
    # Light, and of a hue that no route or tile has, so that everything reads on every shade.
    colormap = ListedColormap(colormaps["Purples"](np.linspace(0.05, 0.62, 64)))
    shades = ScalarMappable(Normalize(*limits or (0, 1)), colormap)
    down = -(-len(maps) // across)
    rows, cols = maps[0].tiles.shape
    width, height = (pixels / part.dpi * 72 for pixels in part.bbox.size)
    points = min(0.85 * width / across / cols, (height / down - 60) / rows)  # of a cell's side
    for place, one in enumerate(maps, 1):
        axes = part.add_subplot(down, across, place)
        if one.maze.has_map:
            _draw_map(axes, one, shades, points)
        else:
            _draw_table(axes, one, shades)
        rows_of_title = (wrapped(line, "", 125 // across) for line in one.title.splitlines())
        axes.set_title("\n".join(row[0][0] for rows in rows_of_title for row in rows), fontsize=11)
    if limits:
        bar = 12 / (
            points * cols if maps[0].maze.has_map else width / across
        )  # in widths of a maze
        beside = axes.inset_axes((1 + bar, 0, bar, 1))
        part.colorbar(shades, cax=beside).set_label(picture.shading, fontsize=9)


def _draw_map(axes: Axes, one: MazeMap, shades: ScalarMappable, points: float) -> None:
    (top, left), (rows, cols) = one.corner, one.tiles.shape
    own = [_paler(look.colour) for look in tile_looks(one.maze).values()]
    image = np.array([*_TILE_COLOURS.values(), *own], np.uint8)[one.tiles]
    by_action = one.numbers is not None and one.numbers.ndim == 3
    if one.numbers is not None and not by_action:
        known = np.isfinite(one.numbers)
        image[known] = shades.to_rgba(one.numbers[known], bytes=True)[:, :3]
    extent = left - 0.5, left + cols - 0.5, top + rows - 0.5, top - 0.5
    axes.imshow(image, interpolation="nearest", extent=extent)
    axes.set_autoscale_on(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    axes.tick_params(length=0, labelsize=8, labelcolor="0.45")

    if len(one.route) and not by_action:
        _draw_route(axes, one, points)
    for row, col in one.maze.fences:
        axes.vlines(col + 0.5, row - 0.5, row + 0.5, "0.2", linewidth=4)
    if one.agent:
        size = min(max(points * (0.25 if by_action else 0.5), 5), 22)
        axes.plot(*one.agent[::-1], "o", color="gold", markeredgecolor="0.2", markersize=size)
    if one.flagged is not None:
        flagged_rows, flagged_cols = np.nonzero(one.flagged)
        look = {"marker": "s", "facecolor": "none", "edgecolor": "crimson"}
        axes.scatter(flagged_cols + left, flagged_rows + top, (0.8 * points) ** 2, **look)  # type: ignore[arg-type]
    if one.tiles.size <= _MOST_CELLS_WITH_ARROWS:
        if by_action:
            _draw_action_values(axes, one, shades, points)
        else:
            _draw_arrows(axes, one, points)
    _label_tiles(axes, one, points)


def _paler(colour: str) -> list[float]:
    return [255 * (0.4 + 0.6 * part) for part in to_rgb(colour)]


def _draw_table(axes: Axes, one: MazeMap, shades: ScalarMappable) -> None:
    """A world with no map: a row for each state, and a dot on its best action."""
    assert one.numbers is not None
    values, best, top = one.numbers[:, 0], one.arrows[:, 0], one.corner[0]
    extent = -0.5, values.shape[1] - 0.5, top + len(values) - 0.5, top - 0.5
    axes.imshow(shades.to_rgba(values), interpolation="nearest", extent=extent, aspect="auto")
    if len(values) <= 100:
        states, actions = np.nonzero(unpack_actions(best, values.shape[1]))
        axes.plot(actions, states + top, ".", color="0.1")
    axes.set(xlabel="action (a dot marks the best)", ylabel="state")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))


def _draw_route(axes: Axes, one: MazeMap, points: float) -> None:
    """Solid on this layer, and dotted on the others and through teleports."""
    states, projection = np.array(one.route), one.maze.projection
    cells = np.column_stack(projection.cells(states)[::-1])
    legs = np.stack([cells[:-1], cells[1:]], axis=1)
    here = projection.layers_of(states[:-1]) == one.layer
    if any(tile.to for tile in one.maze.tiles.values()):
        here &= np.abs(np.diff(cells, axis=0)).max(axis=1) <= 1
    width, colour = min(max(points / 5, 1.2), 7), hex_colour(one.colour)
    axes.add_collection(LineCollection(list(legs[~here]), colors=colour, linestyles=":"))
    # One line with gaps, since pieces would be darker where they overlap.
    joined = np.insert(legs.astype(float), 2, np.nan, axis=1)
    joined[~here] = np.nan
    axes.plot(*joined.reshape(-1, 2).T, color=colour, lw=width, alpha=0.55 if points >= 24 else 0.9)


def _moves(one: MazeMap) -> NDArray[np.int64]:
    """[action]: down and right, or nothing for an action that is no move."""
    return np.array([MOVES.get(name, (0, 0)) for name in one.maze.actions])


def _draw_arrows(axes: Axes, one: MazeMap, points: float) -> None:
    """With each cell's number beneath, where there is room."""
    top, left = one.corner
    rows, cols, actions = np.nonzero(unpack_actions(one.arrows, len(one.maze.actions)))
    numbered = one.numbers is not None and points >= 24
    moves = _moves(one)[actions]
    moving = moves.any(axis=1)
    names: dict[Cell, list[str]] = defaultdict(list)
    for row, col, action in zip(rows[~moving], cols[~moving], actions[~moving], strict=True):
        names[row + top, col + left].append(one.maze.actions[action])
    for cell, cell_names in names.items():
        _write(axes, *cell, "\n".join(cell_names), min(points / 4.5, 11), bold=True)
    if moving.any():
        rows, cols, moves = rows[moving], cols[moving], moves[moving]
        # A lone arrow is centred. Tied ones are shorter, and start from the centre.
        is_tied = np.bitwise_count(one.arrows[rows, cols]) > 1
        down, right = (0.36 if numbered else 0.55) * np.where(is_tied, 0.7, 1) * moves.T
        axes.quiver(
            cols + left - ~is_tied * right / 2, rows + top - ~is_tied * down / 2, right, down,
            angles="xy", scale_units="xy", scale=1, units="xy",
            width=0.035 if numbered else 0.05, headwidth=4.5, color="0.15", zorder=3,
        )  # fmt: skip
    if numbered and one.numbers is not None:
        for row, col in np.argwhere(np.isfinite(one.numbers)):
            text = _short(one.numbers[row, col])
            _write(axes, row + top + 0.34, col + left, text, min(points / 4.2, 12))


def _draw_action_values(axes: Axes, one: MazeMap, shades: ScalarMappable, points: float) -> None:
    """A wedge for each action, on the side of the cell that it moves toward."""
    assert one.numbers is not None
    moves = np.array(places_of(one.maze.actions))[:, ::-1]
    half = np.pi / (4 if len(moves) <= 4 else 8)
    angles = np.arctan2(moves[:, 1], moves[:, 0])[:, None] + [-half, 0, half]
    rim = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    rim /= 2 * np.abs(rim).max(axis=-1, keepdims=True)
    wedges = np.pad(rim, ((0, 0), (1, 0), (0, 0)))
    rows, cols, actions = np.nonzero(np.isfinite(one.numbers))
    centres = np.column_stack([cols + one.corner[1], rows + one.corner[0]])
    values = one.numbers[rows, cols, actions]
    corners = centres[:, None] + wedges[actions]
    axes.add_collection(
        PolyCollection(list(corners), facecolors=shades.to_rgba(values), edgecolors="0.8", lw=0.4)
    )
    between_rows, between_cols = (np.arange(1, size) - 0.5 for size in one.tiles.shape)
    axes.hlines(between_rows + one.corner[0], *axes.get_xlim(), "0.4", linewidth=0.7)
    axes.vlines(between_cols + one.corner[1], *axes.get_ylim(), "0.4", linewidth=0.7)
    best = one.arrows[rows, cols] >> actions & 1 > 0
    places = centres + 0.3 * moves[actions]
    if points < 7 * len(moves):
        axes.plot(*places[best].T, ".", color="0.1", markersize=points / 5)
        return
    for (x, y), value, bold in zip(places, values, best, strict=True):
        _write(axes, y, x, _short(value), min(points / 6, 11), bold)


def _label_tiles(axes: Axes, one: MazeMap, points: float) -> None:
    (top, left), size = one.corner, min(max(points / 3, 7), 13)
    looks, ends = tile_looks(one.maze), teleport_ends(one.maze)
    for row, line in enumerate(one.maze.grid[top : top + len(one.tiles)]):
        part = line[left : left + one.tiles.shape[1]]
        for col, char in enumerate(part):
            tile, end = one.tiles[row, col], ends.get((row + top, col + left))
            if tile in looks:
                char = looks[tile].char
            elif tile == FLOOR and char != "S":  # a coin that has been taken
                char = end.char if end else "."
            if char == "C":
                length = len(part) - col - len(part[col:].lstrip("C"))
                if part[col - 1 : col] != "C" and length * points >= 30:
                    _write(axes, row + top, col + left + (length - 1) / 2, "cliff", size)
            elif char not in ".#" and (points >= 10 or char in "SG"):
                aside = 0.32 if one.arrows[row, col] else 0
                ink = "white" if tile == WALL else "black"
                _write(axes, row + top - aside, col + left - aside, char, size, True, ink)


def _write(
    axes: Axes, row: float, col: float, text: str, size: float, bold: bool = False, ink: str = "k"
) -> None:
    weight = "bold" if bold else "normal"
    axes.text(
        col,
        row,
        text,
        ha="center",
        va="center",
        size=size,
        weight=weight,
        color=ink,
        in_layout=False,
    )


def _short(value: float) -> str:
    digits = 2 if abs(value) < 1 else 4 if 999 < abs(value) < 9999 else 3
    return f"{round(value, 3):z.{digits}g}".replace("-", "−")
