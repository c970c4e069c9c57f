"""`tui-qlearn solve`"""

from functools import partial
from typing import Annotated

from typer import Option
lazy import numpy as np
lazy from msgspec import Raw
lazy from msgspec.json import encode
lazy from rich.columns import Columns
lazy from rich.console import Console, RenderableType
lazy from rich.text import Text

from tui_qlearn.cli import experiment_options as flags
from tui_qlearn.cli import options
from tui_qlearn.cli.destinations import opened, split_plot, takes_standard_output
from tui_qlearn.cli.figures import FigureOptions
from tui_qlearn.cli.output import show, write
from tui_qlearn.cli.progress import watching
from tui_qlearn.cli.progress_display import show_progress
from tui_qlearn.errors import InputError
from tui_qlearn.extensions import get_extension
from tui_qlearn.maze.hints import NO_HINTS, Hints
from tui_qlearn.settings.learning import AGENT_SETTINGS
from tui_qlearn.wording import counted
lazy from tui_qlearn.analysis.aims import Aim
lazy from tui_qlearn.analysis.exact import Solution
lazy from tui_qlearn.analysis.study import study_maze
lazy from tui_qlearn.display.pictures import layer_grids, solution_picture
lazy from tui_qlearn.display.policy import (
    cell_width,
    policy_text,
    route_mark,
    table_text,
    values_text,
)
lazy from tui_qlearn.experiments.table_files import write_table
lazy from tui_qlearn.maze.defaults import default_gamma
lazy from tui_qlearn.maze.model import Maze
lazy from tui_qlearn.world.actions import arrows

_MOST_ROWS_DRAWN = 60

BestEpsilon = Annotated[
    str | None,
    Option(
        "--epsilon",
        metavar="X",
        help="Give the best epsilon-greedy policy instead, which is what SARSA aims at",
        rich_help_panel="Learning",
    ),
]
SaveQ = Annotated[
    str | None,
    Option("--save-q", metavar="FILE.npy", help="Write the table, for use as init or teacher"),
]
Plot = Annotated[bool, Option("--plot", help="Followed by FILE.png, .svg or .pdf, write a figure")]


@options.with_reading_flags
def solve(
    maze: options.MazeArgument,
    figure: flags.PlotFile = None,
    gamma: options.Gamma = None,
    epsilon: BestEpsilon = None,
    overrides: options.Overrides = None,
    hints: Hints = NO_HINTS,
    save_q: SaveQ = None,
    plot: Plot = False,
    json: options.Json = False,
    ascii_only: options.Ascii = False,
) -> None:
    """Work out a maze's exact values and its best policy."""
    source, figure = split_plot(maze, figure, plot)
    if source is None or (plot and not figure):
        raise InputError("name a maze and a file, as in: tui-qlearn solve cliff --plot cliff.png")
    read = options.load(source, overrides, hints).maze
    discount = default_gamma(read) if gamma is None else AGENT_SETTINGS["gamma"].parse(gamma)
    exploring = 0.0 if epsilon is None else AGENT_SETTINGS["epsilon"].parse(epsilon)

    with opened({"--save-q": save_q, "--plot": figure}, json=json) as streams:
        with watching("Solving"):
            solution = Aim(discount, exploring).values(read, 0)  # kept, for the study
            fault = study_maze(read, discount).fault
        if save_q:
            q_values = solution.q if get_extension(save_q) == ".csv" else solution.finite_q()
            with show_progress("Writing the table"):
                write_table(streams["--save-q"], save_q, read, 0, q_values)
        if figure:
            facts = "; ".join(f"{label}: {fact}" for label, fact in _facts(read, solution).items())
            FigureOptions(figure).write(streams, solution_picture(read, solution, [facts]))
    warnings = [str(fault)] if fault else []
    if json:
        with show_progress("Encoding"):
            text = _format_json(read, solution, warnings)
        write(text)
    elif not takes_standard_output(streams):
        show(*_describe(read, solution, warnings), ascii_only=ascii_only)


def _format_json(maze: Maze, solution: Solution, warnings: list[str]) -> str:
    """A row of the maze at a time, with msgspec, which is quick and writes -inf as null."""

    def encoded(part: np.ndarray) -> object:
        if part.ndim > 2:
            return [encoded(inner) for inner in part]
        cells = zip(part.tolist(), np.isnan(part[:, 0]).tolist(), strict=True)
        return Raw(encode([None if blank else values for values, blank in cells]))

    names = np.full(256, None, object)
    names[: len(maze.actions)] = maze.actions
    policy = names[arrows(solution.policy, len(maze.actions))].reshape(maze.table_shape[:-1])
    report = {
        "start_value": solution.start_value,
        "gamma": solution.gamma,
        "epsilon": solution.epsilon,
        "greedy_steps": solution.route.steps,
        "warnings": [*warnings, *solution.notes],
        "actions": maze.actions,
        "policy": policy.tolist(),
        "q": encoded(solution.q),
    }
    return encode(report).decode() + "\n"


def _facts(maze: Maze, solution: Solution) -> dict[str, str]:
    aim = f"best epsilon-greedy, epsilon {solution.epsilon:g}" if solution.epsilon else "optimal"
    mean = f", the mean of {len(maze.starts):,} starts" if maze.starts[1:] else ""
    return {
        "policy": f"{aim}, gamma {solution.gamma:.12g}",
        "start value": f"{solution.start_value:z,.7g}{mean}",
        "route": _route(maze, solution),
    }


def _describe(maze: Maze, solution: Solution, warnings: list[str]) -> list[RenderableType]:
    facts = _facts(maze, solution)
    parts: list[RenderableType] = [Text(maze.name, "bold"), ""]
    parts += [Text.assemble((f"{label:<13}", "dim"), fact) for label, fact in facts.items()]
    width = Console().width
    if not maze.has_map:
        parts += ["", table_text(maze, solution.q, solution.policy, width)]
    elif maze.rows > _MOST_ROWS_DRAWN or maze.cols * cell_width(maze) > width:
        parts += ["", "Too large to draw here. --json and --save-q give every value."]
    else:
        route = None if maze.world().slips and solution.route.end != "goal" else solution.route
        heading = f"Arrows, with the route marked {route_mark(maze)}" if route else "Arrows"
        arrows = layer_grids(maze, route, partial(policy_text, maze, solution.policy, route, 0))
        parts += ["", Text(heading, "dim"), Columns(arrows, padding=(1, 4))]
        values = layer_grids(maze, route, partial(values_text, maze, solution.values.ravel()))
        if max(len(grid.plain.rpartition("\n")[2]) for grid in values) <= width:
            parts += ["", Text("Values", "dim"), Columns(values, padding=(1, 4))]
    remarks = [Text.assemble(("warning: ", "yellow"), warning) for warning in warnings]
    remarks += [Text.assemble(("note: ", "dim"), note) for note in solution.notes]
    return [*parts, "", *remarks] if remarks else parts


def _route(maze: Maze, solution: Solution) -> str:
    route = solution.route
    steps, last = len(route.states) - 1, maze.cell_name(route.states[-1])
    if route.end in ("goal", "hole"):
        ending = "the goal" if route.end == "goal" else "an ending"
        caveat = ", if nothing slips" if maze.world().slips else ""
        return f"{counted(steps, 'step')} to {ending} at {last}{caveat}"
    if maze.world().slips and route.end != "undecided":
        return "none without slipping"
    if not maze.goals:
        return f"goes on for ever, circling through {last}"
    return f"never finishes: it stays or circles at {last}"
