"""The kernel's memory as a checkpoint: looking at it, copying it, and reading a stored one."""

from collections.abc import Callable
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.lib.recfunctions import require_fields
from numpy.typing import NDArray

from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.compiled.memory import LISTS, Memory, new_stack, row_of
from tui_qlearn.learning.history import RECENT_EPISODES, SUMMARY_BINS, History
from tui_qlearn.learning.records import in_range
from tui_qlearn.maze.model import Maze
from tui_qlearn.settings.algorithms import ALGORITHMS
from tui_qlearn.world.actions import NO_ACTION, Bits, rank_actions
from tui_qlearn.world.model import Values

ArrayReader = Callable[[str], NDArray[Any]]
"""Gives the stored array of a name."""

_FROM_Q = ("best", "greedy")


class MemoryCheckpoint:
    plan = None

    def __init__(self, memory: Memory, learner: str) -> None:
        self.memory, self.learner = memory, learner
        self.progress = memory.progress[0]

    def __reduce__(self) -> tuple[Any, ...]:
        """`progress` must stay a view."""
        return type(self), (self.memory, self.learner)

    @property
    def steps(self) -> int:
        return int(self.progress["step"])

    @property
    def episodes(self) -> int:
        return int(self.progress["episodes"])

    @property
    def episode_began(self) -> int:
        return int(self.progress["episode_began"])

    @property
    def episode_return(self) -> float:
        return float(self.progress["episode_reward"])

    @property
    def state(self) -> int:
        return int(self.progress["state"])

    @property
    def epsilon(self) -> float:
        return float(self.progress["epsilon"])

    @property
    def table(self) -> Values:
        return self.memory.q

    @property
    def twins(self) -> Values:
        return self.memory.twins if self.memory.twins.size else self.table[None]

    @property
    def greedy(self) -> Bits:
        return self.memory.greedy

    @property
    def visits(self) -> NDArray[np.int64]:
        return self.memory.visits

    @property
    def history(self) -> History:
        episodes, bin_size = self.episodes, 1 << int(self.progress["bin_shift"])
        falls = int(self.progress["falls"])
        last = np.arange(max(episodes - 100, 0), episodes)
        # `take`, because numpy otherwise copies records one field at a time.
        return History(
            episodes=episodes,
            goals=int(self.progress["goals"]),
            falls=falls if falls >= 0 else None,
            recent=self.memory.recent.take(last % RECENT_EPISODES),
            summary=self.memory.summary.take(np.arange(-(-episodes // bin_size))),
            bin_size=bin_size,
        )

    def kept(self, name: str) -> NDArray[Any] | None:
        memory, algorithm = self.memory, ALGORITHMS[self.learner]
        if name == "model" and name in algorithm.keeps:
            return memory.marks
        if name == "traces" and algorithm.updates == name:
            moves = memory.live[: self.progress["live"]]
            numbers = moves["value"]
        elif name == "queue" and name in algorithm.keeps:
            waiting = memory.queue["heap"][1 : self.progress["queued"] + 1]
            moves, numbers = memory.model[waiting - 1], memory.queue["priority"][waiting]
        else:
            return None
        table = np.zeros(memory.q.shape)
        table[moves["state"], moves["action"]] = numbers
        return table

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in self._in_use().values())

    def arrays(self) -> dict[str, NDArray[Any]]:
        stored = {name: part for name, part in self._in_use().items() if name not in _FROM_Q}
        return stored | {"queue": self.memory.queue[["priority"]]}

    def copy(self, recycled: Self | None = None) -> Self:
        buffers = recycled.memory if recycled else repeat(None)
        copies = map(_copy, self._in_use().values(), buffers, strict=False)
        return type(self)(Memory(*copies), self.learner)

    def _in_use(self) -> dict[str, NDArray[Any]]:
        """Without the spare room at the end of the lists."""
        arrays = self.memory._asdict()
        return arrays | {name: arrays[name][: self.progress[used]] for name, used in LISTS.items()}


def _copy(array: NDArray[Any], old: NDArray[Any] | None) -> NDArray[Any]:
    """`old` is written over if it fits: fresh pages cost more than the copy."""
    copy = old if old is not None and old.shape == array.shape else np.empty_like(array)
    # As bytes, because numpy copies records one field at a time.
    np.copyto(copy.reshape(-1).view(np.uint8), array.reshape(-1).view(np.uint8))
    return copy


def read_memory(maze: Maze, agent: Agent, read: ArrayReader) -> MemoryCheckpoint:
    """The kernel checks no bounds, so every index is checked here."""
    arrays = row_of(new_stack(maze, agent, range(1)), 0)._asdict()
    for name, blank in arrays.items():
        if name in _FROM_Q or not (blank.size or name in agent.algorithm.keeps):
            continue
        found = read(name)
        if found.ndim != blank.ndim or (name not in LISTS and found.shape != blank.shape):
            raise ValueError(f"{name} has the wrong shape")
        fields = found.dtype.names or ()
        arrays[name] = (
            np.asarray(require_fields(found, blank.dtype))
            if blank.dtype.names
            else np.ascontiguousarray(found, blank.dtype)
        )
        if name == "progress" and "falls" not in fields:  # format 1 did not count them
            arrays[name]["falls"] = -(2**62)
    arrays["best"], arrays["greedy"] = rank_actions(arrays["q"])
    memory = Memory(**arrays)
    now, lists = memory.progress[0], [arrays[name] for name in LISTS]
    sound = (
        all(np.isfinite(table).all() for table in (memory.q, memory.twins, memory.weights))
        and (memory.weights >= 0).all()
        and all(in_range(part, *memory.q.shape) for part in (memory.progress, *lists))
        and all(NO_ACTION not in part["action"] for part in lists)
        and all(0 <= now[used] <= len(arrays[name]) for name, used in LISTS.items())
        and 0 <= now["bin_shift"] < 56
        and 0 <= now["episodes"] <= min(SUMMARY_BINS << now["bin_shift"], now["step"])
        and ("model" not in agent.algorithm.keeps or _marks_fit(memory))
    )
    if not sound:
        raise ValueError("the parts of the checkpoint do not agree")
    if len(memory.queue):
        _rebuild_queue(memory)
    return MemoryCheckpoint(memory, agent.learner)


def _marks_fit(memory: Memory) -> bool:
    model = memory.model[: memory.progress[0]["known"]]
    places = memory.marks[model["state"], model["action"]]
    counted = np.count_nonzero(memory.marks) == len(model)
    return bool(counted and np.array_equal(places, np.arange(len(model)) + 1))


def _rebuild_queue(memory: Memory) -> None:
    """From the priorities and the model alone, so that no stored link need be trusted."""
    queue, now = memory.queue, memory.progress[0]
    priorities = queue["priority"][1 : now["known"] + 1].copy()
    queue[:] = 0
    order = np.argsort(-priorities, kind="stable")  # a sorted list is a heap
    waiting = order[priorities[order] > 0] + 1
    places, now["queued"] = np.arange(len(waiting)) + 1, len(waiting)
    queue["priority"][waiting] = priorities[waiting - 1]
    queue["heap"][places], queue["place"][waiting] = waiting, places

    landings = memory.model["next_state"][: now["known"]]
    order = np.argsort(landings, kind="stable")
    moves, landings = order + 1, landings[order]
    queue["next_into"][moves[:-1]] = np.where(landings[1:] == landings[:-1], moves[1:], 0)
    states, firsts = np.unique(landings, return_index=True)
    queue["first_into"][states] = moves[firsts]
