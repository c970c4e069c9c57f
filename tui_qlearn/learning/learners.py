"""The learner, the batch and the checkpoint that an agent's algorithm calls for."""

from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.batch import Batch, BatchOfOne, EpisodeReader
from tui_qlearn.learning.compiled.checkpoint import ArrayReader, read_memory
from tui_qlearn.learning.learner import Checkpoint, Learner
from tui_qlearn.learning.planning.tables import read_tables
from tui_qlearn.maze.model import Maze
lazy from tui_qlearn.learning.compiled.batch import CompiledBatch
lazy from tui_qlearn.learning.compiled.learner import CompiledLearner
lazy from tui_qlearn.learning.planning.planner import Planner

_ENTRIES_IN_A_BATCH, _MOST_IN_A_BATCH = 400_000, 250


def make_learner(maze: Maze, agent: Agent, seed: int = 0) -> Learner:
    # Imported here, so that a saved run can be read and drawn while numba loads.
    if agent.algorithm.plans:
        return Planner(maze, agent, seed)
    return CompiledLearner(maze, agent, seed)


def make_batch(
    maze: Maze, agent: Agent, seeds: range, read_episodes: EpisodeReader | None = None
) -> Batch:
    """Of at most `batch_limit` seeds."""
    if agent.algorithm.plans:
        return BatchOfOne(make_learner(maze, agent, seeds[0]), read_episodes)
    return CompiledBatch(maze, agent, seeds, read_episodes)


def batch_limit(maze: Maze, agent: Agent) -> int:
    """As many seeds as fit in a few megabytes, so that they stay in the processor's cache."""
    if agent.algorithm.plans:
        return 1
    entries = maze.states * len(maze.actions) * (1 + 2 * len(agent.algorithm.keeps))
    if agent.algorithm.updates == "episode":
        entries += 2 * maze.step_limit
    return max(min(_ENTRIES_IN_A_BATCH // entries, _MOST_IN_A_BATCH), 1)


def read_checkpoint(maze: Maze, agent: Agent, read: ArrayReader) -> Checkpoint:
    """From what `Checkpoint.arrays` gave. Raises ValueError unless it is safe to run on."""
    return (read_tables if agent.algorithm.plans else read_memory)(maze, agent, read)
