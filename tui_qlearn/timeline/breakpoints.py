"""Breakpoints and watchpoints: which steps to stop at."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tui_qlearn.errors import InputError
from tui_qlearn.learning.records import Records
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.tiles import CLIFF, HOLE
from tui_qlearn.timeline.columns import Reading, Steps
from tui_qlearn.timeline.conditions import Expression, parse_condition
from tui_qlearn.timeline.events import Setup
from tui_qlearn.timeline.places import watchable
from tui_qlearn.world.model import Mask
from tui_qlearn.world.projection import Cell


class Matches(NamedTuple):
    steps: NDArray[np.int64]
    """Their numbers, in order."""
    updates: Mask | None = None
    """Which updates match, where that was the question."""


class Matcher(NamedTuple):
    find: Callable[[Steps], Matches]
    readings: frozenset[Reading] = frozenset()
    """What it needs in `Steps.learned`."""

    @classmethod
    def of_updates(cls, wanted: Callable[[Steps], Mask]) -> Self:
        def find(steps: Steps) -> Matches:
            matching = wanted(steps)
            return Matches(steps.updates["step"][matching], matching)

        return cls(find)


@dataclass(frozen=True)
class Breakpoint:
    """Stops where `condition` holds, or else where a value of the `watched` cell changes."""

    condition: str = ""
    watched: Cell | None = None
    enabled: bool = True

    def __str__(self) -> str:
        return "watch {},{}".format(*self.watched) if self.watched else self.condition

    def matcher(self, setup: Setup) -> Matcher:
        """Raises InputError if it makes no sense for this run."""
        if self.watched:
            states = setup.maze.states_at(watchable(setup.maze, self.watched))
            return Matcher.of_updates(lambda steps: changes_to(steps.updates, states))
        condition = parse_condition(self.condition, setup)
        return Matcher(partial(_where_it_holds, condition), condition.readings)


def _where_it_holds(condition: Expression, steps: Steps) -> Matches:
    numbers = steps.records["step"]
    if not condition.of_updates:
        return Matches(numbers[condition.values(steps)])
    matching = condition.values(steps._replace(by_update=True))
    found, idle = steps.updates["step"][matching], steps.records["updates"] == 0
    if idle.any():
        found = np.sort(np.append(found, numbers[idle & condition.values(steps)]))
    return Matches(found, matching)


def changes_to(updates: Records, states: ArrayLike) -> NDArray[np.bool_]:
    return np.asarray(np.isin(updates["state"], states) & (updates["before"] != updates["after"]))


def usable(points: Iterable[Breakpoint], setup: Setup) -> tuple[Breakpoint, ...]:
    """Those that still make sense in another run."""
    kept = []
    for point in points:
        with suppress(InputError):
            point.matcher(setup)
            kept.append(point)
    return tuple(kept)


def ready_made(maze: Maze, panels: int) -> dict[str, str]:
    """Conditions that are often wanted on this maze, by what they catch."""
    world = maze.world()
    paid = maze.layout().occurs
    met = maze.outcome_tiles[paid]
    large = float(np.abs(world.rewards[paid]).max()) / 2
    offered = {
        "Fell off the cliff": 'tile == "cliff"' if CLIFF in met else "",
        "Fell into a hole": 'tile == "hole"' if HOLE in met else "",
        "Reached the goal": 'tile == "goal"' if maze.goals else "",
        "Picked something up": "next_layer != layer and not terminated" if maze.collected else "",
        **{f"Holds {char}": f"held({char!r})" for char in maze.collected[:3]},
        "Explored": "explored",
        "An arrow flipped": "flipped",
        "The route became optimal": "became(optimal)" if maze.has_exact_model else "",
        "The policies split": "became(disagree)" if panels > 1 else "",
        "A large TD error": f"abs(td_error) > {large:g}",
        "Slipped": "slipped" if world.slips else "",
        "An episode was cut off": "truncated",
    }
    return {name: condition for name, condition in offered.items() if condition}
