"""The exact values that a learner is heading for, and so is measured against."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from tui_qlearn.analysis.answers import cached
from tui_qlearn.analysis.exact import Solution, solve, solve_world
from tui_qlearn.analysis.route import greedy_route
from tui_qlearn.analysis.solver.mdp import expected
from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.learner import LearnerView
from tui_qlearn.learning.tables import Table
from tui_qlearn.maze.model import Maze
from tui_qlearn.world.actions import as_bits
from tui_qlearn.world.from_table import alias_coins
from tui_qlearn.world.model import COIN, ENDS, Values


class Aim(NamedTuple):
    """With gamma alone, it is Q*."""

    gamma: float
    epsilon: float = 0.0
    teacher: Table | None = None
    temperature: float | None = None
    """Where the teacher is followed by Boltzmann's odds."""

    @classmethod
    def of(cls, learner: LearnerView) -> Self:
        return cls.at(learner.agent, learner.epsilon)

    @classmethod
    def at(cls, agent: Agent, epsilon: float) -> Self:
        """UCB ends up greedy, and Boltzmann has no one fixed point, so alone both aim at Q*."""
        if not agent.algorithm.on_policy:
            return cls(agent["gamma"])
        if agent["policy"] == "random":
            return cls(agent["gamma"], 1.0)
        epsilon = epsilon if agent.uses("epsilon") else 0.0
        softly = agent["teacher"] and agent.uses("temperature")
        return cls(
            agent["gamma"], epsilon, agent["teacher"], agent["temperature"] if softly else None
        )

    @property
    def is_optimal(self) -> bool:
        return not (self.epsilon or self.teacher)

    @property
    def name(self) -> str:
        if self.teacher:
            return "the teacher's values"
        if self.epsilon == 1:
            return "a random policy's values"
        return f"the best {self.epsilon:.2g}-greedy values" if self.epsilon else "Q*"

    def values(self, maze: Maze, layout: int) -> Solution:
        """Raises InputError where there are no exact ones."""
        maze.require_exact_model()
        return _solution(maze, layout, self)


@cached
def _solution(maze: Maze, layout: int, aim: Aim) -> Solution:
    if aim.teacher:
        odds = aim.teacher.odds(aim.epsilon, aim.temperature)
        solution = _policy_values(maze, layout, aim.gamma, odds)
    else:
        solution = solve(maze, aim.gamma, epsilon=aim.epsilon, layout=layout)
    solution.rms_error(solution.q)  # so that the arrays which this keeps count towards the cache
    return solution


def _policy_values(maze: Maze, layout: int, gamma: float, policy: Values) -> Solution:
    """Solve a world in which every action does what the policy would, then look one step ahead."""
    world = maze.world(layout)
    kinds, kind = np.unique(np.column_stack([world.kind, policy]), axis=0, return_inverse=True)
    odds = np.einsum("ka,kam->km", kinds[:, 1:], world.odds[kinds[:, 0].astype(int)])
    tosses = [alias_coins(list(enumerate(row)), len(row)) for row in odds.tolist()]
    coins = np.repeat(np.array(tosses, COIN)[:, None], world.actions, axis=1)
    followed = solve_world(world._replace(coins=coins, kind=kind.astype(np.uint32)), gamma)

    ahead = np.where(world.does(ENDS)[world.outcome], 0.0, followed.values[world.next_state])
    q = expected(world.odds, world.kind, world.mean_rewards[world.outcome] + gamma * ahead)
    q[np.isnan(followed.values)] = np.nan
    best = as_bits(np.isclose(q, q.max(axis=1, keepdims=True), rtol=1e-10, atol=0, equal_nan=True))
    return replace(
        followed,
        q=q.reshape(maze.table_shape),
        values=followed.values.reshape(maze.table_shape[:-1]),
        optimal=best,
        policy=best,
        route=greedy_route(world, best),
    )
