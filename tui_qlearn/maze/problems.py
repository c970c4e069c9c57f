"""What is wrong with a maze: errors, which stop it from running, and warnings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from tui_qlearn.errors import InputError, printable
from tui_qlearn.maze.configuring import configure, settings_of
from tui_qlearn.maze.goal_problems import (
    bad_changes,
    cheap_holes,
    cut_off_cells,
    loitering,
    short_episodes,
    steps_of_starts,
)
from tui_qlearn.maze.imported import ImportedMaze
from tui_qlearn.maze.model import MAX_CELLS, Maze
from tui_qlearn.maze.tile_problems import (
    at,
    idle_keys,
    landing_fault,
    locked_doors,
    lost_coins,
    tile_errors,
)
from tui_qlearn.maze.tiles import TILE_CODES, Tile
from tui_qlearn.settings.maze import MAX_EXIT_TILES, MAX_TILES
from tui_qlearn.world.projection import Cell
from tui_qlearn.world.search import UNREACHABLE

_MOST_OF_A_KIND = 20


@dataclass(frozen=True)
class Problem:
    message: str
    cell: Cell | None = None
    is_error: bool = True
    flags: str = ""
    """Those that would mend it on the command line."""


def problems(maze: Maze) -> list[Problem]:
    """The errors of any maze, however broken, or else its warnings."""
    return list(errors(maze)) or list(_warnings(maze))


def validated(maze: Maze) -> Maze:
    for error in errors(maze):
        raise InputError(
            f"{error.message}, or give {error.flags}" if error.flags else error.message
        )
    return maze


def errors(maze: Maze) -> Iterator[Problem]:
    """The kernel checks no bounds, so whatever passes here must be safe to run."""
    if isinstance(maze, ImportedMaze):  # it was checked as it was made
        return
    if not maze.grid or not maze.cols or len(set(map(len, maze.grid))) > 1:
        yield Problem("the grid must have rows, all of one length")
    elif message := too_large(maze.rows, maze.cols):
        yield Problem(message)
    elif found := [*_grid_errors(maze), *_setting_errors(maze)]:
        yield from found
    elif message := too_many_states(maze):
        yield Problem(message)
    elif not maze.continuing and (steps_of_starts(maze) == UNREACHABLE).all():
        when = ", before any timed change" if maze.changes else ""
        start = maze.starts[0]
        message = f"no goal can be reached from the start at {at(start)}{when}"
        cause, cell = next(locked_doors(maze), ("", start))
        if not cause and any("C" in row for row in maze.grid):
            cause = "C was read as cliff. If it is floor, give --floor C, or c for lower case"
        yield Problem(f"{message}: {cause}" if cause else message, cell)


def too_many_states(maze: Maze) -> str:
    """Why there is too much to collect, or nothing."""
    try:
        maze.projection  # noqa: B018 (it counts the layers)
    except InputError as error:
        return str(error)
    return ""


def too_large(rows: int, cols: int) -> str:
    """Why a grid of this size is refused, or nothing."""
    if rows * cols <= MAX_CELLS:
        return ""
    return f"{rows:,} x {cols:,} is past the limit of {MAX_CELLS // 10**6} million cells"


def check_size_limit(rows: int, cols: int) -> None:
    if message := too_large(rows, cols):
        raise InputError(message)


def readable(maze: Maze) -> Maze:
    """A broken maze made safe for its tile codes. Unknown tiles become walls."""
    tiles = dict(islice(maze.tiles.items(), MAX_TILES))
    if len(replace(maze, tiles=tiles).own_tiles) > MAX_TILES:
        tiles = {char: replace(tile, opens="") for char, tile in tiles.items()}
    known = {*TILE_CODES, *replace(maze, tiles=tiles).own_tiles}
    walls = dict.fromkeys(map(ord, set("".join(maze.grid)) - known), "#")
    return replace(
        maze,
        grid=tuple(row.translate(walls) for row in maze.grid),
        tiles=tiles,
        wind=(maze.wind + (0,) * maze.cols)[: maze.cols] if maze.wind else (),
    )


def drawable(maze: Maze) -> Maze:
    """A broken maze made safe for transitions and routes too."""
    safe = replace(readable(maze), changes=() if any(_change_errors(maze)) else maze.changes)
    tiles = dict(safe.own_tiles)
    exits = [char for char, tile in tiles.items() if tile.on == "exit"][MAX_EXIT_TILES:]
    if any(tile_errors(safe)):
        for char, tile in tiles.items():
            lost = tile.to and landing_fault(safe, tile.to)
            tiles[char] = Tile(opens=tile.opens) if lost or char in exits else tile
        safe = replace(safe, tiles=tiles)
    if too_many_states(safe):
        plain = {char: replace(tile, once=False, opens="") for char, tile in tiles.items()}
        safe = replace(safe, tiles=plain)
    return maze if safe == maze else safe


def _grid_errors(maze: Maze) -> Iterator[Problem]:
    strange = re.compile(f"[^{re.escape(''.join([*TILE_CODES, *maze.own_tiles]))}]")
    for found in islice(strange.finditer("".join(maze.grid)), _MOST_OF_A_KIND):
        cell = divmod(found.start(), maze.cols)
        yield Problem(f"unknown tile '{printable(found[0])}' at {at(cell)}", cell)
    lacks_goal = not maze.goals and not maze.continuing
    if not maze.starts and lacks_goal:
        yield Problem("no start and no goal: mark them S and G", flags="--start and --goal")
    elif not maze.starts:
        yield Problem("no start: mark one with S", flags="--start ROW,COL")
    elif lacks_goal:
        yield Problem("no goal: mark one with G, or set continuing = true", flags="--goal ROW,COL")


def _setting_errors(maze: Maze) -> Iterator[Problem]:
    _, faults = configure(maze.grid, settings_of(maze))
    yield from (Problem(fault.message) for fault in faults)
    if maze.wind and len(maze.wind) != maze.cols:
        yield Problem(
            f"wind needs one number for each of {maze.cols} columns, not {len(maze.wind)}"
        )
    yield from (Problem(*found) for found in islice(tile_errors(maze), _MOST_OF_A_KIND))
    yield from islice(_change_errors(maze), _MOST_OF_A_KIND)


def _change_errors(maze: Maze) -> Iterator[Problem]:
    steps = [change.step for change in maze.changes]
    if steps != sorted(steps):
        yield Problem("the timed changes must be in order of their steps")
    for change in maze.changes:
        which = f"the change at step {change.step:,}"
        closed = set(change.close)
        for cell in (*change.open, *change.close):
            if not maze.holds(cell):
                size = f"{maze.rows} x {maze.cols}"
                yield Problem(f"{which} names {at(cell)}, which is outside the {size} grid")
            elif cell in closed and maze.grid[cell[0]][cell[1]] == "S":
                yield Problem(f"{which} closes the start at {at(cell)}", cell)
            elif maze.keys_of(maze.grid[cell[0]][cell[1]]):
                yield Problem(f"{which} names the door at {at(cell)}, which only a key opens", cell)
        for cell in sorted(closed.intersection(change.open)):
            yield Problem(f"{which} both opens and closes {at(cell)}")


def _warnings(maze: Maze) -> Iterator[Problem]:
    if isinstance(maze, ImportedMaze):
        return
    warners = [idle_keys, locked_doors, lost_coins]
    if not maze.continuing:
        warners += [cut_off_cells, short_episodes, loitering, cheap_holes, bad_changes]
    for warn in warners:
        for message, cell in islice(warn(maze), _MOST_OF_A_KIND):
            yield Problem(message, cell, is_error=False)
