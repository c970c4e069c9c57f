"""Where a table's arrows lead."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.learning.compiling import compiled
from tui_qlearn.learning.instructions import lowest_bit
from tui_qlearn.world.actions import Bits, every_action
from tui_qlearn.world.model import BLOCKED, ENDS, RESTARTS, WINS, Values, World

End = Literal["goal", "hole", "cliff", "wall", "loop", "undecided"]
_NO_GAINS = np.zeros((0, 0))


@dataclass(frozen=True)
class Route:
    states: NDArray[np.uint32]
    """From the first start. The last ends the episode, or is the first to be met twice."""
    end: End
    """All but goal and hole go on for ever. Undecided: its last choice is a tie."""

    @property
    def steps(self) -> int | None:
        """Its length, or None if it never arrives."""
        return len(self.states) - 1 if self.end == "goal" else None

    @property
    def last_choice(self) -> int:
        """The state whose arrow finishes the route."""
        return int(self.states[-2])


def greedy_route(world: World, greedy: Bits) -> Route:
    """Follow the first of each state's best actions, ignoring slip and drawing nothing."""
    walked = _walked(world, greedy[None])
    states, last = walked.path[: walked.steps[0] + 1].copy(), walked.effects[0]
    if last & ENDS:
        return Route(states, "goal" if last & WINS else "hole")
    if greedy[states[-2]] == every_action(world.actions):
        return Route(states, "undecided")
    return Route(states, "cliff" if last & RESTARTS else "wall" if last & BLOCKED else "loop")


def stop_at_first_tie(route: Route, greedy: Bits) -> Route:
    """Return `route` up to its first tie, as "undecided", unless it reaches a goal.

    Past a tie, a route that fails shows only how the tie was broken.
    """
    tie_indices = np.flatnonzero(np.bitwise_count(greedy[route.states[:-1]]) > 1)
    if route.end == "goal" or not len(tie_indices):
        return route
    return Route(route.states[: tie_indices[0] + 2], "undecided")


def route_lengths(world: World, greedy: Bits) -> Values:
    """For [run, state]: the steps of each run's greedy route, or NaN where it never arrives."""
    walked = _walked(world, greedy)
    return np.where(walked.effects & WINS, walked.steps, np.nan)


def route_totals(world: World, greedy: Bits, gains: Values, limit: int) -> Values:
    """[run, column]: the sums of `gains[outcome]` along each route, for at most `limit` steps."""
    return _walked(world, greedy, gains, limit).totals


class _Walked(NamedTuple):
    steps: NDArray[np.int64]
    effects: NDArray[np.uint8]
    """[run]: of its last move."""
    totals: Values
    path: NDArray[np.uint32]
    """The last run's states."""


def _walked(world: World, greedy: Bits, gains: Values = _NO_GAINS, limit: int = 0) -> _Walked:
    runs, states = greedy.shape
    walked = _Walked(
        np.empty(runs, np.int64),
        np.empty(runs, np.uint8),
        np.zeros((runs, gains.shape[1])),
        np.empty(states + 1, np.uint32),
    )
    arrays = world.next_state, world.outcome, world.effects, world.starts
    _walk(*arrays, greedy, gains, limit, np.zeros(states, np.uint32), *walked)
    return walked


@compiled
def _walk(
    next_state: NDArray[np.uint32],
    outcome: NDArray[np.uint16],
    effects: NDArray[np.uint8],
    starts: NDArray[np.uint32],
    greedy: Bits,
    gains: Values,
    limit: int,
    left_at: NDArray[np.uint32],
    steps: NDArray[np.int64],
    last_effects: NDArray[np.uint8],
    totals: Values,
    path: NDArray[np.uint32],
) -> None:
    """Takes plain arrays, because numba is several times slower to accept a tuple of them."""
    for run in range(len(greedy)):
        state = path[0] = starts[0]
        length, last = 0, np.uint8(0)
        while not (last & ENDS or left_at[state]):
            length += 1
            left_at[state], action = length, lowest_bit(greedy[run, state])
            last, state = effects[outcome[state, action]], next_state[state, action]
            path[length] = state
        steps[run], last_effects[run] = length, last
        loop_begins = length if last & ENDS else np.int64(left_at[state]) - 1
        for index in range(length):
            state = path[index]
            left_at[state] = 0
            if index < limit:
                times = (
                    1 if index < loop_begins else 1 + (limit - 1 - index) // (length - loop_begins)
                )
                paid = outcome[state, lowest_bit(greedy[run, state])]
                for column in range(gains.shape[1]):
                    totals[run, column] += times * gains[paid, column]
