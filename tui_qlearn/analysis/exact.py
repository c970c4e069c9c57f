"""The exact answer: Q*, or the values of the best epsilon-greedy policy."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tui_qlearn.analysis.route import Route, greedy_route
from tui_qlearn.analysis.solver.evaluation import EndlessReward
from tui_qlearn.analysis.solver.mdp import WON, all_actions, expected, lead_to, mdp_of, only, padded
from tui_qlearn.analysis.solver.policy_iteration import SMALLEST, Optimum, SolverTask, optimise
from tui_qlearn.errors import InputError
from tui_qlearn.learning.compiling import compiled
from tui_qlearn.learning.tables import convert_to_array
from tui_qlearn.maze.model import Maze
from tui_qlearn.settings.learning import AGENT_SETTINGS
from tui_qlearn.world.actions import Bits, as_bits, rank_actions
from tui_qlearn.world.model import RESTARTS, ROUNDING, Mask, Values, World
from tui_qlearn.world.search import steps_from

MOST_STATES_WITH_CHANCE = 260_000
"""In one layer, with slip or epsilon. All layers together may have four times as many."""
_MOST_STARTS_APART = 1_000


@dataclass(frozen=True, eq=False)
class Solution:
    gamma: float
    epsilon: float
    q: Values
    """In the maze's `table_shape`. NaN where one cannot stand; -inf where one pays for ever."""
    values: Values
    """The same without the actions: each state's value under the policy, exploring included."""
    start_value: float
    """The mean over the starts."""
    optimal: Bits
    """[state]: a bit for each action within rounding of the best."""
    policy: Bits
    """[state]: one optimal action, chosen so that ties never keep it from arriving.

    Every bit is set where there is nothing to choose, as in a table with no arrow there.
    """
    route: Route
    """Where `policy` leads from the first start, ignoring slip."""
    reachable: Mask
    """[state]: the cells that can be reached and stood on."""
    notes: tuple[str, ...] = ()
    """What a reader of these values should know."""

    def rms_error(self, q: ArrayLike) -> float:
        """Over the actions, with a finite value, of the cells that can be reached and stood on."""
        q = convert_to_array("q", q)
        if np.size(q) != self.q.size:
            raise InputError(f"the table has shape {np.shape(q)}, not {self.q.shape}")
        return float(self.rms_errors(np.require(q, np.float64, ["C", "W"]).reshape(1, -1))[0])

    def rms_errors(self, tables: Values) -> Values:
        """Of each of a stack of tables."""
        (entries, exact), squares = self._graded, np.empty(len(tables))
        _sum_squares(tables.reshape(len(tables), self.q.size), entries, exact, squares)
        return np.sqrt(squares / max(len(entries), 1))

    def finite_q(self) -> Values:
        """A table that `init` and `teacher` accept: 0 for NaN, and a very low value for -inf."""
        lowest = np.min(self.q, where=np.isfinite(self.q), initial=0.0)
        return np.nan_to_num(self.q, nan=0.0, neginf=2 * lowest - 1)

    @cached_property
    def _graded(self) -> tuple[NDArray[np.uint32], Values]:
        entries = np.repeat(self.reachable, self.q.shape[-1]) & np.isfinite(self.q).ravel()
        return np.flatnonzero(entries).astype(np.uint32), self.q.ravel()[entries]


@compiled
def _sum_squares(tables: Values, entries: NDArray[np.uint32], exact: Values, sums: Values) -> None:
    for run in range(len(tables)):
        # Two sums, so that each addition need not wait for the one before.
        total = other = 0.0
        for index in range(len(entries)):
            total, other = other, total + (tables[run, entries[index]] - exact[index]) ** 2
        sums[run] = total + other


def solve(maze: Maze, gamma: float, *, epsilon: float = 0.0, layout: int = 0) -> Solution:
    """Raises InputError rather than return values that are infinite or not exact."""
    maze.require_exact_model()
    gamma = AGENT_SETTINGS["gamma"].parse(gamma)
    epsilon = AGENT_SETTINGS["epsilon"].parse(epsilon)
    try:
        found = solve_world(maze.world(layout), gamma, epsilon)
    except EndlessReward as endless:
        raise EndlessReward(endless.state, maze.cell_name(endless.state)) from None
    shape = maze.table_shape
    return replace(found, q=found.q.reshape(shape), values=found.values.reshape(shape[:-1]))


def solve_world(world: World, gamma: float, epsilon: float = 0.0) -> Solution:
    """As `solve`, with `q` as [state, action] and `values` as [state]."""
    if not len(world.starts):
        raise InputError("the maze has no start")
    task = make_task(world, gamma, epsilon)
    reachable = world.standable & (steps_from(world, world.starts) >= 0)
    notes = []
    solved = world.standable
    try:
        best = optimise(task, all_actions(world, solved))
    except EndlessReward as endless:
        if reachable[endless.state]:
            raise
        solved = reachable
        best = optimise(task, all_actions(world, solved))
        notes.append("Cells that no start leads to are left out: loitering there pays for ever.")

    values = best.values[:WON]
    q, optimal = _action_values(task, best)
    q[~solved] = np.nan
    undecided = all_actions(world, ~solved | np.isneginf(values) & (optimal == 0))
    policy = _arriving(task, best, optimal * solved)
    policy = np.where(policy > 0, policy, all_actions(world, policy == 0))
    start_values = best.values[world.starts]
    if len(world.starts) > 1 and world.does(RESTARTS)[world.outcome[reachable]].any():
        notes.append("A cliff leads to the episode's own start; the table is for the first start.")
        if _cliffs_matter(task, best, reachable):
            start_values = _solve_starts_apart(task, epsilon)
    if np.isneginf(q).any():
        notes.append(
            "-inf marks where one may be trapped and pay for ever; gamma below 1 avoids it."
        )
    return Solution(
        gamma=gamma,
        epsilon=epsilon,
        q=q,
        values=np.where(solved, values, np.nan),
        start_value=float(start_values.mean()),
        optimal=optimal | undecided,
        policy=policy,
        route=greedy_route(world, policy),
        reachable=reachable,
        notes=tuple(notes),
    )


def make_task(world: World, gamma: float, epsilon: float = 0.0, start: int = 0) -> SolverTask:
    states = np.count_nonzero(world.standable)
    most = MOST_STATES_WITH_CHANCE * min(len(world.order), 4)
    if (world.slips or epsilon) and states > most:
        raise InputError(
            f"with slip or epsilon, exact values are limited to {most:,} states, "
            f"and this maze has {states:,}"
        )
    return SolverTask(world, mdp_of(world, epsilon, start), gamma, world.mean_rewards)


def _action_values(task: SolverTask, best: Optimum) -> tuple[Values, Bits]:
    """Q[state, action], and the actions that are within rounding of a finite best."""
    world, landings = task.world, task.mdp.next_state[:WON]
    paid, odds = task.pay[world.outcome], world.odds
    q = expected(odds, world.kind, paid + task.gamma * best.values[landings])
    highest = rank_actions(q)[0][:, None]
    scale = expected(odds, world.kind, np.abs(paid) + task.gamma * best.scale[landings])
    margin = 4 * ROUNDING * np.maximum(scale, best.scale[:WON, None]) + SMALLEST
    return q, as_bits((q >= highest - margin) & (q > -np.inf))


def _arriving(task: SolverTask, best: Optimum, optimal: Bits) -> Bits:
    """Where actions tie, head for a goal; failing that, do as policy iteration did."""
    policy = lead_to(task.mdp, padded(optimal), [only(task.mdp, WON)])[0][:WON]
    fallback = (best.policy | best.rest & -best.rest)[:WON]
    return np.where(policy > 0, policy, np.where(fallback > 0, fallback, optimal & -optimal))


def _cliffs_matter(task: SolverTask, best: Optimum, reachable: Mask) -> bool:
    """Whether the best policy may fall off a cliff, from whichever start."""
    world = task.world
    falls = reachable[:, None] & world.does(RESTARTS)[world.outcome]
    if task.mdp.by_chance or (world.next_state[falls] != world.starts[0]).any():
        return True
    fall = task.pay[world.outcome[falls]].max() + task.gamma * best.values[world.starts].max()
    return bool(fall >= best.values[:WON][falls.any(axis=1)].min())


def _solve_starts_apart(task: SolverTask, epsilon: float) -> Values:
    """Each start's value, in the episodes whose cliffs lead back to it."""
    world, count = task.world, len(task.world.starts)
    if count > _MOST_STARTS_APART or count * world.standable.sum() > MOST_STATES_WITH_CHANCE:
        raise InputError(
            f"with cliffs, each start must be solved apart, and {count:,} are too many here"
        )
    values = np.empty(count)
    for index, state in enumerate(world.starts):
        own = make_task(world, task.gamma, epsilon, index)
        landings = np.where(
            own.mdp.next_state[:WON] < world.states, own.mdp.next_state[:WON], state
        )
        alone = world._replace(next_state=landings, starts=world.starts[[index]])
        within = world.standable & (steps_from(alone, alone.starts) >= 0)
        values[index] = optimise(own, all_actions(world, within)).values[state]
    return values
