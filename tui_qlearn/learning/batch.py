"""Many runs of one agent, which differ only in their seeds, moved on and read together."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.learner import Checkpoint, Learner
from tui_qlearn.learning.records import Recording, Records
from tui_qlearn.maze.model import Maze
from tui_qlearn.world.actions import Bits
from tui_qlearn.world.model import Values

Counts = NDArray[np.int64]

_STEPS_IN_A_RECORDING = 8192


class Progress(NamedTuple):
    """Each is [run]."""

    steps: Counts
    episodes: Counts
    goals: Counts
    falls: Counts
    epsilon: Values


class Moments(NamedTuple):
    """Some runs, each at some step. The first axis of every array is the same."""

    progress: Progress
    tables: Values
    """[run, state, action]"""
    greedy: Bits
    """[run, state]"""

    def select(self, rows: Any) -> Moments:
        progress = Progress._make(part[rows] for part in self.progress)
        return Moments(progress, self.tables[rows], self.greedy[rows])


class Episodes(NamedTuple):
    records: Records
    """[run, episode]"""
    counts: Counts
    """[run]: how many are in use."""


EpisodeReader = Callable[[Episodes], None]
"""Is given every finished episode once, in order, some at a time."""


class Batch(Protocol):
    """Its arrays are the learners' own: only read them."""

    maze: Maze
    agent: Agent
    seeds: range

    @property
    def finished(self) -> bool:
        """Whether its runs have converged, and will go no further."""
        return False

    @property
    def now(self) -> Moments: ...

    def advance(self, last_step: int, last_episode: int) -> bool:
        """Go some way, short enough to stop after. True once every run has met either count."""

    def keep(self, stops: Sequence[tuple[int, int]], tables: bool) -> int:
        """Arrange to keep each run as it is at the first few stops, and say how many.

        A stop is a step and an episode, of which one is NEVER. Advance to the last of those
        few, and then read `kept`.
        """
        return 1

    @property
    def kept(self) -> Moments:
        """By run and then by stop. The counts show whether a run got to its stop."""
        return self.now

    def flush(self) -> None:
        """Hand the reader the episodes that it has not had yet."""

    def returns(self) -> tuple[Values, Values]:
        """[run]: the mean return of all episodes, and of the last 100. NaN if there are none."""

    def present(self, run: int) -> Checkpoint: ...

    def learner(self, run: int) -> Learner:
        """One that can go on from where this run is."""


class BatchOfOne(Batch):
    """Any learner as a batch. Only this kind can record every step."""

    def __init__(
        self,
        learner: Learner,
        read_episodes: EpisodeReader | None = None,
        read_recording: Callable[[Recording], None] | None = None,
    ) -> None:
        self.maze, self.agent, self._learner = learner.maze, learner.agent, learner
        self.seeds = range(learner.seed, learner.seed + 1)
        self._read_episodes, self._read_recording = read_episodes, read_recording

    @property
    def finished(self) -> bool:
        return self._learner.finished

    @property
    def now(self) -> Moments:
        one, history = self._learner, self._learner.history
        counts = one.steps, one.episodes, history.goals, history.falls or 0, one.epsilon
        progress = Progress._make(np.array([count]) for count in counts)
        return Moments(progress, one.table[None], one.greedy[None])

    def advance(self, last_step: int, last_episode: int) -> bool:
        learner, began = self._learner, self._learner.steps
        steps, episodes = min(last_step - began, learner.stride), last_episode - learner.episodes
        if self._read_recording:
            for piece in learner.record(min(steps, _STEPS_IN_A_RECORDING), episodes):
                self._read_recording(piece)
                self._finished(piece.episodes)
        elif self._read_episodes:
            self._finished(learner.record_episodes(steps, episodes))
        else:
            learner.advance(steps, episodes)
        stopped = learner.steps == began
        return stopped or learner.steps >= last_step or learner.episodes >= last_episode

    def flush(self) -> None:
        """Nothing is ever held back."""

    def returns(self) -> tuple[Values, Values]:
        history = self._learner.history
        if history.mean_return is None:
            return np.full(1, np.nan), np.full(1, np.nan)
        overall = history.summary["reward"].sum() / history.episodes
        return np.array([overall]), np.array([history.mean_return])

    def present(self, run: int) -> Checkpoint:
        return self._learner.present

    def learner(self, run: int) -> Learner:
        return self._learner

    def _finished(self, episodes: Records) -> None:
        if self._read_episodes and len(episodes):
            self._read_episodes(Episodes(episodes[None], np.array([len(episodes)])))
