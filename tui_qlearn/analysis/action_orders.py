"""Noticing a table that was learned with its actions in another order."""

from collections.abc import Iterable, Iterator
from itertools import permutations

import numpy as np

from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.tables import Table
from tui_qlearn.maze.imported import ACTION_ORDERS
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.tiles import ACTIONS
from tui_qlearn.settings.learning import TABLE_KEYS
from tui_qlearn.world.actions import every_action, rank_actions
lazy from tui_qlearn.analysis.grades import QUICK, grade_policy

_KNOWN = {
    ACTION_ORDERS["cliff"]: "CliffWalking's",
    ACTION_ORDERS["lake"]: "FrozenLake's",
    ACTIONS[:4]: "that of a maze file",
}
_MOST_STATES = 100_000


def order_notes(maze: Maze, agents: Iterable[Agent]) -> Iterator[str]:
    """One for each of the agents' tables that would do far better in another order."""
    tables = {agent[key].name: agent[key] for agent in agents for key in TABLE_KEYS if agent[key]}
    return filter(None, (order_note(maze, table) for table in tables.values()))


def order_note(maze: Maze, table: Table, any_order: bool = True) -> str:
    """Without `any_order`, only the well-known ones are tried, which is eight times as quick."""
    if set(maze.actions) != set(ACTIONS[:4]) or maze.states > _MOST_STATES:
        return ""
    values = table.values.reshape(maze.states, -1)
    if (rank_actions(values[maze.world().starts])[1] == every_action(4)).all():
        return ""

    def columns(order: tuple[str, ...]) -> list[int]:
        return [order.index(action) for action in maze.actions]

    def success(order: tuple[str, ...]) -> float:
        return grade_policy(maze, 0, rank_actions(values[:, columns(order)])[1], QUICK).success

    if (as_it_is := success(maze.actions)) >= 0.5:
        return ""
    orders = list(dict.fromkeys([*_KNOWN, *(permutations(maze.actions) if any_order else ())]))
    chances = np.array([success(order) for order in orders])
    order = orders[(chances >= 0.9 * chances.max()).argmax()]
    if chances.max() < max(3 * as_it_is, 0.3):
        return ""
    whose = f", which is {_KNOWN[order]}" if order in _KNOWN else ""
    return (
        f"{table.name} reaches the goal if its actions are in the order {', '.join(order)}{whose}. "
        f"Here they are {', '.join(maze.actions)}: save q[..., {columns(order)}] instead."
    )
