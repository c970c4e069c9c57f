"""What the rest of the program may ask of a learner, whatever is inside it."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.history import History
from tui_qlearn.learning.method_arguments import validate_arguments
from tui_qlearn.learning.plan import Plan
from tui_qlearn.learning.records import Recording, Records
from tui_qlearn.maze.model import Maze
from tui_qlearn.world.actions import Bits
from tui_qlearn.world.model import Values, World
from tui_qlearn.world.projection import Cell

NEVER = 2**62
"""A step or an episode that no run reaches."""

_PUBLIC_METHODS = ("advance", "record", "record_episodes", "wait", "steer", "configure", "restore")


class Checkpoint(Protocol):
    """A learner at one step. Only its learner knows what it holds beyond this."""

    @property
    def steps(self) -> int: ...

    @property
    def episodes(self) -> int:
        """How many have finished."""

    @property
    def episode_began(self) -> int:
        """The number of steps taken before this episode."""

    @property
    def episode_return(self) -> float:
        """The rewards of this episode so far."""

    @property
    def state(self) -> int | None:
        """Where the agent is. None if there is no agent."""

    @property
    def epsilon(self) -> float:
        """The value in force in this episode."""

    @property
    def table(self) -> Values:
        """[state, action]"""

    @property
    def twins(self) -> Values:
        """[twin, state, action]: the tables that updates write to. Their mean is `table`."""

    @property
    def greedy(self) -> Bits:
        """[state]: the actions with the highest value."""

    @property
    def visits(self) -> NDArray[np.int64]:
        """[state, action]"""

    @property
    def history(self) -> History: ...

    @property
    def plan(self) -> Plan | None:
        """None unless it is a planner's."""

    def kept(self, name: str) -> NDArray[Any] | None:
        """What it keeps besides its table, or None if it has no such thing.

        By [state, action], and 0 for none: `traces`, `model`, and the priorities in `queue`.
        By [state]: a planner's `values`, and as bits the `policy` that it is improving.
        """

    @property
    def nbytes(self) -> int:
        """The size of a copy."""

    def arrays(self) -> dict[str, NDArray[Any]]:
        """All that must be stored for `learners.read_checkpoint` to make it again."""

    def copy(self, recycled: Self | None = None) -> Self:
        """One that shares nothing with this. It may take over the arrays of `recycled`."""


class LearnerView(Protocol):
    """All that can be read of a learner."""

    maze: Maze
    agent: Agent

    @property
    @abstractmethod
    def present(self) -> Checkpoint:
        """It shares the learner's arrays: only read it, and copy it to keep it."""

    @property
    def steps(self) -> int:
        return self.present.steps

    @property
    def episodes(self) -> int:
        return self.present.episodes

    @property
    def epsilon(self) -> float:
        return self.present.epsilon

    @property
    def history(self) -> History:
        return self.present.history

    @property
    def finished(self) -> bool:
        """Whether it has converged, with no timed change to come. Then `advance` does nothing."""
        plan = self.present.plan
        return bool(plan and plan.converged and self.layout == len(self.maze.changes))

    @property
    def converged(self) -> bool | None:
        """Whether a planner has converged after all timed changes. None for any other learner."""
        return self.finished if self.agent.algorithm.plans else None

    @property
    def goals(self) -> int:
        return self.history.goals

    @property
    def cell(self) -> Cell | None:
        state = self.present.state
        return None if state is None else self.maze.cell(state)

    @property
    def table(self) -> Values:
        """[state, action], not copied."""
        return self.present.table

    @property
    def greedy(self) -> Bits:
        return self.present.greedy

    @property
    def q(self) -> Values:
        """A copy of the action values, in the maze's `table_shape`."""
        return self.table.reshape(self.maze.table_shape).copy()

    @property
    def visits(self) -> NDArray[np.int64]:
        """A copy of the visit counts, in the maze's `table_shape`."""
        return self.present.visits.reshape(self.maze.table_shape).copy()

    @property
    def layout(self) -> int:
        return self.maze.layout_at(self.steps)

    @property
    def world(self) -> World:
        return self.maze.world(self.layout)


class FrozenLearner(LearnerView):
    """A checkpoint, read as a learner is."""

    def __init__(self, maze: Maze, agent: Agent, checkpoint: Checkpoint) -> None:
        self.maze, self.agent, self._checkpoint = maze, agent, checkpoint

    @property
    def present(self) -> Checkpoint:
        return self._checkpoint


@runtime_checkable
class Learner(LearnerView, Protocol):
    """Its state depends only on the maze, the agent, the seed and the number of steps taken."""

    seed: int

    def __init_subclass__(cls) -> None:
        """Validate the arguments of each public method that an implementation defines."""
        super().__init_subclass__()
        for name in vars(cls).keys() & _PUBLIC_METHODS:
            setattr(cls, name, validate_arguments(vars(cls)[name]))

    @property
    @abstractmethod
    def stride(self) -> int:
        """About a hundredth of a second's steps: how far to go between looks at the clock."""

    @abstractmethod
    def advance(self, steps: int = NEVER, episodes: int = NEVER) -> None:
        """Take `steps` more steps, or finish `episodes` more episodes, whichever comes first."""

    @abstractmethod
    def record(self, steps: int, episodes: int = NEVER) -> Iterator[Recording]:
        """Advance, and yield the records piece by piece. Each piece may overwrite the last."""

    @abstractmethod
    def record_episodes(self, steps: int, episodes: int = NEVER) -> Records:
        """Advance at full speed and return the episodes that finish. Stops at 65,536 of them."""

    def wait(self, steps: int) -> None:
        """Once it has finished: let steps go by, to keep up with the learners beside it."""
        raise TypeError("only a planner finishes")

    @abstractmethod
    def steer(self, action: int) -> None:
        """Make the next step take this action."""

    @abstractmethod
    def configure(self, maze: Maze, agent: Agent) -> None:
        """Carry on under other settings. The table's shape and the algorithm stay the same."""

    @abstractmethod
    def restore(self, checkpoint: Checkpoint | None, maze: Maze, agent: Agent) -> None:
        """Return to a checkpoint, or with None to the very beginning."""
