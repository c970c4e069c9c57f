"""How well a table's greedy policy does in one episode: exactly, or else estimated."""

import hashlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.analysis.answers import ANSWERS, cached, fingerprint
from tui_qlearn.analysis.chain import Chain, expected_visits, reached_states
from tui_qlearn.analysis.route import route_totals
from tui_qlearn.maze.model import Maze
from tui_qlearn.world.actions import Bits, first_action
from tui_qlearn.world.model import ENDS, RESTARTS, WINS, Values, World

THOROUGH, QUICK = 250_000_000, 4_000_000
"""How many chances to multiply before estimating the rest: for a result, and for a glance."""
_MOST_STARTS_APART = 100


class Grade(NamedTuple):
    """Expectations for one episode of at most `max_steps`, as means over the starts."""

    success: float
    """The chance of reaching a goal."""
    mean_return: float
    """Undiscounted."""
    steps: float
    stakes: float
    """The return if every reward were positive: what a difference of returns is measured by."""
    ends: float
    """The chance of any ending before the cut-off."""
    exact: bool = True

    @classmethod
    def from_row(cls, row: list[float]) -> Grade:
        return cls._make((*row[:-1], bool(row[-1])))


def left_to_chance(world: World) -> bool:
    """Whether one route from one start may not tell how a policy does."""
    return world.slips or len(world.starts) > 1


def grade_policy(maze: Maze, layout: int, greedy: Bits, effort: int = THOROUGH) -> Grade:
    """Of the policy that takes the first of each state's greedy actions."""
    return Grade.from_row(grade_policies(maze, layout, greedy[None], effort)[0].tolist())


def grade_policies(maze: Maze, layout: int, greedy: Bits, effort: int) -> Values:
    """[run, field of Grade], for [run, state]."""
    maze.require_exact_model()
    world = maze.world(layout)
    if left_to_chance(world):
        return np.array([_by_chance(maze, layout, one, world.starts, effort) for one in greedy])
    totals = route_totals(world, greedy, _tables(maze, layout).gains, maze.step_limit)
    return np.column_stack([totals, np.ones(len(totals))])


class _Tables(NamedTuple):
    odds: Values
    gains: Values
    """[outcome]: what it adds to each number of a Grade."""


@cached
def _tables(maze: Maze, layout: int) -> _Tables:
    world = maze.world(layout)
    pay = world.mean_rewards
    gains = world.does(WINS), pay, np.ones_like(pay), np.abs(pay), world.does(ENDS)
    return _Tables(world.odds, np.column_stack(gains))


def _by_chance(
    maze: Maze, layout: int, greedy: Bits, starts: NDArray[np.uint32], effort: int
) -> Grade:
    world, tables = maze.world(layout), _tables(maze, layout)
    states, landings = reached_states(world, tables.odds, greedy, starts)
    actions = first_action(greedy[states])

    def work() -> Grade:
        outcomes, odds = world.outcome[states], tables.odds[world.kind[states], actions]
        if len(starts) > 1 and odds[world.does(RESTARTS)[outcomes]].any():
            return _each_start_apart(maze, layout, greedy, effort)
        onward = np.where(world.does(ENDS)[outcomes], 0.0, odds)
        chain = Chain(landings, onward, np.searchsorted(np.unique(starts), starts))
        gains = np.einsum("sm,smg->sg", odds, tables.gains[outcomes])
        visits, endings, exact = expected_visits(chain, maze.step_limit, effort)
        total = visits @ gains
        if endings is not None:  # counted, so that a sample cannot arrive more often than it ends
            wins, ends = gains[:, 0], gains[:, -1]
            total[0] = endings @ np.divide(wins, ends, np.zeros_like(wins), where=ends > 0)
            total[-1] = endings.sum()
        return _as_grade(total, exact)

    # Policies that agree wherever they lead are graded once.
    policy = hashlib.sha256(starts.tobytes() + actions.tobytes()).digest()
    return ANSWERS.get((fingerprint(maze, layout), policy, effort), work)


def _each_start_apart(maze: Maze, layout: int, greedy: Bits, effort: int) -> Grade:
    """A fall leads back to the episode's own start, so each start has a chain of its own."""
    starts = maze.world(layout).starts
    chosen = starts[:: -(-len(starts) // _MOST_STARTS_APART)]
    share = max(effort // len(chosen), QUICK)
    grades = np.array([_by_chance(maze, layout, greedy, one, share) for one in chosen[:, None]])
    return _as_grade(
        grades[:, :-1].mean(axis=0), bool(grades[:, -1].all()) and len(chosen) == len(starts)
    )


def _as_grade(total: Values, exact: bool) -> Grade:
    success, mean_return, steps, stakes, ends = total.tolist()
    success, ends = (1.0 if chance > 1 - 1e-10 else chance for chance in (success, ends))
    return Grade(success, mean_return, steps, stakes, ends, exact)
