"""Whether an environment breaks an assumption of an algorithm."""

from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.history import History
from tui_qlearn.learning.records import CUT_OFF
from tui_qlearn.maze.model import Maze
from tui_qlearn.world.model import ENDS

_EPISODE_COUNT = 100
"""The length of a full `History.recent`."""


def describe_mismatch(maze: Maze, layout: int, agent: Agent, history: History) -> str:
    """Return the assumption of `agent`'s algorithm that `maze` breaks, or "" if there is none."""
    algorithm, phase = agent.algorithm, maze.layout(layout)
    world = phase.world
    if "model" in algorithm.keeps:
        has_random_rewards = (world.reward_counts[phase.occurs] > 1).any()
        if world.slips or has_random_rewards:
            return (
                f"{algorithm.title} does not suit this environment: its model is deterministic, "
                f"and the {'transitions' if world.slips else 'rewards'} here are stochastic."
            )
    if algorithm.updates == "episode":
        reachable = world.standable & (phase.steps_from_start >= 0)
        outcomes = history.recent["outcome"]
        if not world.does(ENDS)[world.outcome[reachable]].any():
            cause = "no terminal state can be reached here"
        elif len(outcomes) == _EPISODE_COUNT and (outcomes == CUT_OFF).all():
            cause = f"the last {_EPISODE_COUNT} were all truncated at {maze.step_limit:,} steps"
        else:
            return ""
        return (
            f"{algorithm.title} does not suit this environment: it learns from complete "
            f"episodes, and {cause}."
        )
    return ""
