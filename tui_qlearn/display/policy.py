"""A grid with its arrows, as text."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len
from rich.text import Text

from tui_qlearn.analysis.route import Route
from tui_qlearn.display.glyphs import TIE
from tui_qlearn.display.tiles import tile_looks
from tui_qlearn.errors import printable
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.tiles import CLIFF, FIRST_CUSTOM, FLOOR, GOAL, HOLE, WALL
from tui_qlearn.world.actions import every_action

_TILE_STYLES = {WALL: "dim", GOAL: "bold green", HOLE: "red", CLIFF: "red"}
_FILLS = {WALL: "#", CLIFF: "░"}
_MOST_STATES_LISTED = 40


def cell_width(maze: Maze) -> int:
    """Three columns, or two where that would not fit in 80."""
    return 3 if maze.cols * 3 <= 80 else 2


def route_mark(maze: Maze) -> str:
    return "[ ]" if cell_width(maze) == 3 else "*"


def layers_along(maze: Maze, route: Route | None) -> list[int]:
    """Those on which a route chooses an action, in order."""
    if route is None:
        return [maze.start_layer]
    return list(dict.fromkeys(maze.projection.layers_of(route.states[:-1]).tolist()))


def policy_text(
    maze: Maze, greedy: NDArray[np.uint32], route: Route | None, layout: int, layer: int
) -> Text:
    """A start or a maze's own tile is shown left of its arrow, in place of the route's mark."""
    on_route = set(route.states.tolist()) if route else set()

    width, marks = cell_width(maze), route_mark(maze)

    def draw(state: int, char: str) -> tuple[str, str]:
        arrow = _label_greedy_action(greedy[state], maze.glyphs)
        left, right = (marks[0], marks[-1]) if state in on_route else (" ", " ")
        shape = f"{left if char == '.' else char}{arrow}{right}"[:width]
        return shape, "bold cyan" if state in on_route else ""

    return _grid(maze, layout, layer, width, draw)


def values_text(maze: Maze, values: NDArray[np.float64], layer: int) -> Text:
    """[state] values, in columns as wide as the longest of them."""
    drawn = maze.projection.grid(values, layer)
    label = _labeller(drawn)
    width = max(len(label(value)) for value in drawn.flat)
    return _grid(maze, 0, layer, width, lambda at, _: (label(values[at]).rjust(width), ""), " ")


def table_text(maze: Maze, q: NDArray[np.float64], greedy: NDArray[np.uint32], width: int) -> Text:
    """For a world with no map: each state's best action, and its values if they fit."""
    states = np.flatnonzero(maze.world().standable)
    listed = states[:_MOST_STATES_LISTED].tolist()
    action_numbers = [str(action) for action in range(len(maze.actions))]
    label = _labeller(q[listed])
    room = max(5, *(len(label(value)) for value in q[listed].flat)) + 2
    by_action = 11 + room * len(maze.actions) <= width

    def row(state: object, action: object, numbers: Sequence[str]) -> str:
        return f"{state:>5}{action:>6}" + "".join(number.rjust(room) for number in numbers)

    rows = [Text(row("state", "best", maze.actions if by_action else ["value"]), "dim")]
    for state in listed:
        numbers = [label(value) for value in (q[state] if by_action else [q[state].max()])]
        rows.append(Text(row(state, _label_greedy_action(greedy[state], action_numbers), numbers)))
    if len(states) > len(listed):
        rows.append(Text(f"and {len(states) - len(listed):,} more states", "dim"))
    return Text("\n").join(rows)


def _label_greedy_action(greedy: np.uint32, labels: Sequence[str]) -> str:
    """Return the label of the one greedy action, or the mark for a tie of some or of all."""
    if greedy == every_action(len(labels)):
        return "·"
    return TIE if greedy.bit_count() > 1 else labels[int(greedy).bit_length() - 1]


def _labeller(values: NDArray[np.float64]) -> Callable[[float], str]:
    """About four digits for the largest."""
    largest = np.max(np.abs(values), where=np.isfinite(values), initial=0.0)
    whole = np.array_equal(values, values.round(), equal_nan=True)
    decimals = 0 if whole else max(4 - len(str(int(largest))), 0)
    return lambda value: "?" if np.isnan(value) else f"{value:z.{decimals}f}"


def _grid(
    maze: Maze,
    layout: int,
    layer: int,
    width: int,
    draw: Callable[[int, str], tuple[str, str]],
    gap: str = "",
) -> Text:
    """`draw` gives the text and style of a cell that can be stood on."""
    world, text, looks = maze.world(layout), Text(no_wrap=True, overflow="crop"), tile_looks(maze)
    for (row, col), code in np.ndenumerate(maze.layout(layout).tiles[layer]):
        if col:
            text.append("│" if (row, col - 1) in maze.fences else " " if maze.fences else gap)
        elif row:
            text.append("\n")
        tile, state, char = int(code), maze.state((row, col), layer), maze.grid[row][col]
        is_door = tile == WALL and maze.keys_of(char)
        if tile >= FIRST_CUSTOM:
            char = looks[tile].char
        elif tile == FLOOR and char != "S":
            char = "."
        mark = char if cell_len(printable(char)) == 1 else "?"
        if world.standable[state]:
            text.append(*draw(state, mark))
        elif tile in _FILLS and not is_door:
            text.append(_FILLS[tile] * width, _TILE_STYLES[tile])
        else:
            style = looks[tile].colour if tile in looks else _TILE_STYLES.get(tile, "")
            shape = mark.rjust(width // 2 + 1, "#" if is_door else " ")
            text.append(shape.ljust(width, "#" if is_door else " "), style)
    return text
