"""Works out routes and optimal arrows on threads, always for the newest state."""

import asyncio
import time
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.errors import InputError
from tui_qlearn.maze.defaults import default_gamma
from tui_qlearn.maze.editing.checks import Findings, check_maze
from tui_qlearn.maze.editing.edit_state import EditState
from tui_qlearn.ui.heap import exempt_what_is_loaded
from tui_qlearn.world.actions import NO_ACTION, arrows
lazy from tui_qlearn.analysis.exact import Solution, solve

_CALM_SECONDS, _SLOW_SECONDS = 0.1, 0.2


class OptimalArrows(NamedTuple):
    findings: Findings
    arrows: NDArray[np.uint8] | None
    """[row, col]"""
    refusal: str = ""
    slow: bool = False
    route: NDArray[np.bool_] | None = None
    """[row, col]. Only where the maze's own tiles may make it differ from the shortest path."""
    again: NDArray[np.uint8] | None = None
    """[row, col]: the route's last action at a cell that it passes more than once."""
    steps: int | None = None


class BackgroundChecks:
    """Its answers may lag behind the state. Each says which state it is about."""

    def __init__(self, answered: Callable[[], None]) -> None:
        self.findings: Findings | None = None
        self.optimal: OptimalArrows | None = None
        self.slow = False
        """Whether a check takes long enough for the user to be told to wait."""
        self._answered = answered
        self._question: tuple[EditState, int, bool] | None = None
        self._asked, self._checked = asyncio.Event(), asyncio.Event()

    def ask(self, state: EditState, layout: int, solving: bool) -> None:
        if self._question != (state, layout, solving):
            self._question = state, layout, solving
            self._asked.set()

    def forget(self) -> None:
        self.findings = self.optimal = self._question = None

    async def keep_checking(self) -> None:
        while True:
            await self._asked.wait()
            self._asked.clear()
            if self._question:
                began = time.monotonic()
                self.findings = await asyncio.to_thread(check_maze, *self._question[:2])
                self.slow = time.monotonic() - began > _SLOW_SECONDS
                self._checked.set()
                self._answered()

    async def keep_solving(self) -> None:
        """Apart from the checks, which need not wait for numba to load."""
        while True:
            await self._checked.wait()
            self._checked.clear()
            await asyncio.sleep(_CALM_SECONDS)
            found = self.findings
            if found and self._question == (found.state, found.layout, True):
                self.optimal = await asyncio.to_thread(_optimal, found)
                self._answered()


@cache
def _solver() -> Callable[..., Solution]:
    """Loads numba."""
    solve(EditState.blank().maze, 1.0)
    exempt_what_is_loaded()
    return solve


def _optimal(found: Findings) -> OptimalArrows:
    if not found.runs:
        return OptimalArrows(found, None)
    maze = found.maze
    gamma = default_gamma(maze)
    solve, began = _solver(), time.monotonic()
    try:
        solution = solve(maze, gamma, layout=found.layout)
    except InputError as error:
        return OptimalArrows(found, None, str(error))
    chosen = arrows(solution.policy, len(maze.actions))
    best = maze.projection.grid(chosen).copy()
    optimal = OptimalArrows(found, best, slow=time.monotonic() - began > _SLOW_SECONDS)
    if not maze.tiles or (solution.route.end != "goal" and not maze.continuing):
        return optimal
    # One grid stands for all layers, so along the route it has the arrows that are followed.
    states = solution.route.states[:-1]
    rows, cols = maze.projection.cells(states)
    route, last = np.zeros(best.shape, np.bool_), best.copy()
    route[rows, cols], last[rows, cols] = True, chosen[states]
    best[rows[::-1], cols[::-1]] = chosen[states[::-1]]
    again = np.where(last == best, np.uint8(NO_ACTION), last)
    return optimal._replace(route=route, again=again, steps=solution.route.steps)
