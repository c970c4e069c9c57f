"""`tui-qlearn check`"""

from collections.abc import Mapping
from shutil import get_terminal_size
from textwrap import wrap
from typing import Any

lazy from rich.text import Text

from tui_qlearn.cli import options
from tui_qlearn.cli.output import show, show_json
from tui_qlearn.errors import printable
from tui_qlearn.maze.hints import NO_HINTS, Hints
from tui_qlearn.settings.learning import BUDGET_SETTINGS, DEFAULT_AGENTS, TABLE_KEYS
from tui_qlearn.wording import as_typed, counted
lazy from tui_qlearn.display.settings import stated_settings
lazy from tui_qlearn.learning.agent import make_agent, make_budget
lazy from tui_qlearn.maze.imported import ImportedMaze
lazy from tui_qlearn.maze.model import Maze
lazy from tui_qlearn.maze.problems import problems
lazy from tui_qlearn.maze.tile_settings import describe_tile
lazy from tui_qlearn.world.projection import Cell

_LABEL_WIDTH = 15
_MOST_CELLS_LISTED = 8
_LARGEST_DRAWN = (41, 78)


@options.with_reading_flags
def check(
    maze: options.MazeArgument,
    overrides: options.Overrides = None,
    hints: Hints = NO_HINTS,
    json: options.Json = False,
) -> None:
    """Say what was read from a maze, and what is wrong with it."""
    loaded = options.load(maze, overrides, hints)
    read = loaded.maze
    report = {
        "name": read.name,
        "form": loaded.form,
        "rows": read.rows,
        "cols": read.cols,
        "layers": read.projection.layers,
        "states": _states(read),
        "starts": read.starts,
        "goals": read.goals,
        "shortest_path": read.layout().shortest,
        "actions": read.actions,
        "rewards": {} if isinstance(read, ImportedMaze) else read.rewards_in_force,
        "max_steps": read.step_limit,
        "chosen": _chosen(read),
        "warnings": [*loaded.notes, *(problem.message for problem in problems(read))],
    }
    if json:
        show_json(report)
    else:
        _describe(read, report)


def _states(maze: Maze) -> int:
    """Those that can be acted in. With layers, only those that can be reached."""
    standable = maze.world().standable
    if maze.projection.layers > 1:
        standable = standable & (maze.layout().steps_from_start >= 0)
    return int(standable.sum())


def _chosen(maze: Maze) -> dict[str, Any]:
    """What the default learners get where the maze's [learning] is silent."""
    # Without the tables, whose files may not have been made yet.
    _, chosen = stated_settings(make_agent(DEFAULT_AGENTS[0], maze, dict.fromkeys(TABLE_KEYS)))
    if not maze.learning.keys() & BUDGET_SETTINGS:
        chosen["episodes"] = make_budget(maze).episodes
    return chosen


def _describe(maze: Maze, report: dict[str, Any]) -> None:
    facts = [
        Text.assemble((label.ljust(_LABEL_WIDTH), "dim"), _wrapped(value))
        for label, value in _facts(maze, report).items()
        if value
    ]
    fits = maze.has_map and maze.rows <= _LARGEST_DRAWN[0] and maze.cols <= _LARGEST_DRAWN[1]
    grid = [Text("\n".join(maze.grid), no_wrap=True), Text()] if fits else []
    warnings = [Text.assemble(("warning: ", "yellow"), text) for text in report["warnings"]]
    verdict = warnings or [Text("No problems found.", "green")]
    show(Text(maze.name, "bold"), "", *grid, *facts, "", *verdict)


def _facts(maze: Maze, report: dict[str, Any]) -> dict[str, str]:
    steps = report["shortest_path"]
    path = "none from the first start" if steps is None else counted(steps, "step")
    path += ", ignoring slip" if maze.world().slips else ""
    tiles = {
        f"tile {char}": describe_tile(tile, report["rewards"], maze.keys_of(char))
        for char, tile in maze.own_tiles.items()
        if not tile.name
    }
    layers = f"{report['states']:,} can be reached, on {report['layers']:,} layers"
    if not report["rewards"]:  # an imported table
        return {
            "states": f"{maze.states:,}, of which {report['states']:,} can be acted in",
            "actions": ", ".join(
                name if name.isdigit() else f"{number} {name}"
                for number, name in enumerate(maze.actions)
            ),
            "starts": f"{len(maze.starts):,}",
            "shortest path": path if maze.goals else "",
            "max_steps": f"{maze.step_limit:,}",
            "learning": _assignments(maze.learning),
            "chosen": _assignments(report["chosen"]),
        }
    return {
        "read as": report["form"],
        "size": f"{maze.rows:,} x {maze.cols:,}, {maze.open_cells:,} open cells",
        "states": layers if report["layers"] > 1 else "",
        "starts" if maze.starts[1:] else "start": _cells(maze.starts),
        "goals" if maze.goals[1:] else "goal": _cells(maze.goals) or "none",
        "shortest path": path if maze.goals else "",
        "rewards": ", ".join(f"{key} {value:g}" for key, value in report["rewards"].items()),
        **tiles,
        "max_steps": f"{maze.step_limit:,}",
        "slip": f"{maze.slip:g}" if maze.slip else "",
        "moves": "" if maze.moves == "rook" else maze.moves,
        "wind": " ".join(map(str, maze.wind)),
        "changes": ", ".join(f"step {change.step:,}" for change in maze.changes),
        "learning": _assignments(maze.learning),
        "chosen": _assignments(report["chosen"]),
    }


def _assignments(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={as_typed(value)}" for key, value in settings.items())


def _wrapped(value: str) -> str:
    lines = wrap(printable(value), max(20, get_terminal_size().columns - _LABEL_WIDTH))
    return ("\n" + " " * _LABEL_WIDTH).join(lines)


def _cells(cells: tuple[Cell, ...]) -> str:
    listed = "  ".join(f"{row},{col}" for row, col in cells[:_MOST_CELLS_LISTED])
    more = len(cells) - _MOST_CELLS_LISTED
    return f"{listed}  and {more:,} more" if more > 0 else listed
