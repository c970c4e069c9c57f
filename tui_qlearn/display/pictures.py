"""What a report shows, ready for the terminal or for a figure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len
from rich.columns import Columns
from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.text import Text

from tui_qlearn.analysis.exact import Solution
from tui_qlearn.analysis.grades import QUICK, grade_policy, left_to_chance
from tui_qlearn.analysis.route import Route, greedy_route, stop_at_first_tie
from tui_qlearn.analysis.study import is_shorter_better
from tui_qlearn.display.chart import Chart
from tui_qlearn.display.glyphs import TIE
from tui_qlearn.display.policy import layers_along, policy_text, route_mark, table_text
from tui_qlearn.learning.learner import Learner
from tui_qlearn.maze.model import Maze
from tui_qlearn.wording import counted
from tui_qlearn.world.actions import Bits, get_preferred_actions
from tui_qlearn.world.model import Values
from tui_qlearn.world.projection import Cell

VALUES = "value of the best action"
_MOST_ROWS_DRAWN = 41
_MOST_LAYERS_DRAWN = 4


@dataclass(frozen=True, eq=False)
class MazeMap:
    """A maze as a figure draws it. The arrays are [row, col, ...], and begin at `corner`."""

    title: str
    maze: Maze
    tiles: NDArray[np.uint8]
    arrows: Bits
    """The actions to draw in each cell."""
    route: Sequence[int] = ()
    """Its states, on whichever layers."""
    colour: int = 0
    """The route's, as a place in the charts' colours."""
    numbers: Values | None = None
    """To shade by: one for each cell, or one for each of its actions. NaN is left blank."""
    flagged: NDArray[np.bool_] | None = None
    agent: Cell | None = None
    corner: Cell = (0, 0)
    layer: int = 0


@dataclass(frozen=True)
class Policy:
    """A learner's final arrows."""

    label: str
    learner: Learner

    def as_maps(self, colour: int, values: bool) -> list[MazeMap]:
        """Every layer if there are few, or else the first start's."""
        learner, maze = self.learner, self.learner.maze
        standable, count = learner.world.standable, maze.projection.layers
        chosen = get_preferred_actions(learner.greedy, len(maze.actions)) * standable
        # A cell that was never tried has only its initial value, which would mislead.
        tried = standable & learner.present.visits.any(axis=-1)
        numbers = np.where(tried[:, None], learner.table, np.nan)
        return [
            _layer_map(
                f"{self.label}\n{self.caption}",
                maze,
                (learner.layout, layer),
                chosen,
                numbers if not maze.has_map else numbers.max(axis=-1) if values else None,
                self.route.states.tolist() if self.route else [],
                colour,
            )
            for layer in (range(count) if count <= 3 else [maze.start_layer])
        ]

    @property
    def route(self) -> Route | None:
        """None where it fails under slip: the best policy there may push against a wall."""
        learner = self.learner
        route = greedy_route(learner.world, learner.greedy)
        if learner.world.slips and not route.steps:
            return None
        return stop_at_first_tie(route, learner.greedy) if learner.maze.goals else route

    @property
    def caption(self) -> str:
        learner, seed = self.learner, f"seed {self.learner.seed}"
        if not learner.maze.goals:
            return seed
        grade = grade_policy(learner.maze, learner.layout, learner.greedy, QUICK)
        about = "" if grade.exact else "~"
        if not is_shorter_better(learner.maze, learner.layout):
            return f"{seed}: returns {about}{grade.mean_return:z,.4g}"
        if left_to_chance(learner.world):
            return f"{seed}: success rate {about}{grade.success:.3g}"
        steps = self.route and self.route.steps
        return f"{seed}: {counted(steps, 'step') if steps else 'never arrives'}"


@dataclass(frozen=True, eq=False)
class HeatMap:
    title: str
    row_key: str
    rows: Sequence[str]
    column_key: str
    columns: Sequence[str]
    means: Values
    limits: tuple[float, float]
    """Shared by the maps of one report."""


@dataclass(frozen=True)
class Picture:
    title: str
    charts: Sequence[Chart] = ()
    policies: Sequence[Policy] = ()
    heat_maps: Sequence[HeatMap] = ()
    """Only for figures: in the terminal, a sweep's table is its own heat map."""
    maps: Sequence[MazeMap] = ()
    """Only for figures, after those of the policies."""
    notes: Sequence[str] = ()
    """Only for figures: the settings, and whatever else a reader needs without the report."""
    shading: str = ""
    """What the maps' shades stand for. Naming it shades the policies by their values."""
    shade_limits: tuple[float, float] | None = None

    @property
    def telling_first(self) -> list[Chart]:
        """The charts, with any that show only a flat line last."""
        return sorted(self.charts, key=lambda chart: chart.is_flat)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for chart in self.telling_first:
            yield from ("", chart)
        grids = [grid for policy in self.policies if (grid := _grid(policy, options.max_width))]
        if grids:
            key = (
                f"   {route_mark(self.policies[0].learner.maze)} greedy route   {TIE} tied actions"
            )
            heading = Text.assemble(("final arrows", "bold"), (key, "dim"))
            yield from ("", heading if self.policies[0].learner.maze.has_map else "")
            yield Columns(grids, padding=(1, 4))


def solution_picture(maze: Maze, solution: Solution, facts: Sequence[str]) -> Picture:
    values = solution.values.ravel()
    chosen = get_preferred_actions(solution.policy, len(maze.actions)) * ~np.isnan(values)
    arrives = solution.route.end == "goal" or not maze.world().slips
    route = solution.route.states.tolist() if arrives else []
    numbers = values if maze.has_map else solution.q
    maps = [
        _layer_map("", maze, (0, layer), chosen, numbers, route, 1)
        for layer in layers_along(maze, solution.route)[:6]
    ]
    return Picture(maze.name, maps=maps, notes=facts, shading="exact value")


def layer_grids(maze: Maze, route: Route | None, draw: Callable[[int], Text]) -> list[Text]:
    """One grid for each layer that a route crosses, under its name."""
    if maze.projection.layers == 1:
        return [draw(0)]
    layers = layers_along(maze, route)
    grids = [
        Text.assemble((f"{maze.layer_name(layer)}\n", "dim"), draw(layer), no_wrap=True)
        for layer in layers[:_MOST_LAYERS_DRAWN]
    ]
    if more := len(layers) - len(grids):
        grids.append(Text(f"and {more:,} more along the route", "dim"))
    return grids


def _layer_map(
    title: str,
    maze: Maze,
    place: tuple[int, int],
    chosen: Bits,
    numbers: Values | None,
    route: Sequence[int],
    colour: int,
) -> MazeMap:
    """`place` is the layout and the layer. The arrays are [state, ...]."""
    (layout, layer), grid = place, maze.projection.grid
    return MazeMap(
        f"{title}\n{maze.layer_name(layer)}".strip(),
        maze,
        maze.layout(layout).tiles[layer],
        grid(chosen, layer),
        route,
        colour,
        None if numbers is None else grid(numbers, layer),
        layer=layer,
    )


def _grid(policy: Policy, width: int) -> Group | None:
    """None if it is too large to draw."""
    learner, maze, route = policy.learner, policy.learner.maze, policy.route
    if not maze.has_map:
        return Group(Text(policy.label), table_text(maze, learner.table, learner.greedy, width))
    if maze.rows > _MOST_ROWS_DRAWN or maze.cols > width:
        return None
    grids = layer_grids(
        maze, route, partial(policy_text, maze, learner.greedy, route, learner.layout)
    )
    if cell_len(grids[0].plain.rpartition("\n")[2]) > width:
        return None
    return Group(Text(policy.label), Text(policy.caption, "dim"), *grids)
