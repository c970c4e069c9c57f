"""The one cache of exact answers. Threads share it, and so do layouts that are equal."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import wraps
from random import Random
from threading import Lock
from typing import Any, Concatenate
from weakref import finalize

import numpy as np

from tui_qlearn.errors import InputError
from tui_qlearn.maze.model import Maze

MOST_BYTES = 128_000_000
_BYTES_BESIDES_ARRAYS = 2_000


@dataclass
class _Entry:
    working: Lock = field(default_factory=Lock)
    size: int = 0
    """0 until the answer is known."""
    answer: Any = None
    refusal: InputError | None = None


class AnswerCache:
    def __init__(self, most_bytes: int) -> None:
        self.most_bytes, self.size = most_bytes, 0
        self._entries: dict[Hashable, _Entry] = {}
        self._known: list[Hashable] = []
        self._changing, self._random = Lock(), Random(0)

    def get[Answer](self, key: Hashable, work: Callable[[], Answer]) -> Answer:
        """Call `work` unless its answer, or its InputError, is kept. Others who ask wait for it."""
        with self._changing:
            entry = self._entries.get(key) or self._entries.setdefault(key, _Entry())
        with entry.working:
            if not entry.size:
                try:
                    entry.answer = work()
                except InputError as error:
                    entry.refusal = error.with_traceback(None)  # its frames hold large arrays
                self._keep(key, entry)
        if entry.refusal:
            raise entry.refusal.with_traceback(None)
        answer: Answer = entry.answer
        return answer

    def _keep(self, key: Hashable, entry: _Entry) -> None:
        entry.size = _BYTES_BESIDES_ARRAYS + _array_bytes(entry.answer)
        with self._changing:
            self.size += entry.size
            # At random: every run meets the layouts in the same order, so dropping the oldest
            # would always drop the one that is needed next.
            while self.size > self.most_bytes + entry.size:
                known, index = self._known, self._random.randrange(len(self._known))
                known[index], known[-1] = known[-1], known[index]
                self.size -= self._entries.pop(known.pop()).size
            self._known.append(key)


def _array_bytes(answer: object) -> int:
    if isinstance(answer, np.ndarray):
        return answer.nbytes
    parts = answer if isinstance(answer, tuple) else getattr(answer, "__dict__", {}).values()
    return sum(map(_array_bytes, parts))


ANSWERS = AnswerCache(MOST_BYTES)
_fingerprints: dict[int, dict[int, bytes]] = {}


def cached[**Rest, Answer](
    work: Callable[Concatenate[Maze, int, Rest], Answer],
) -> Callable[Concatenate[Maze, int, Rest], Answer]:
    """For a function of a maze's layout, its cut-off, and further arguments that can be hashed."""

    @wraps(work)
    def ask(maze: Maze, layout: int, /, *rest: Rest.args, **named: Rest.kwargs) -> Answer:
        key = work, fingerprint(maze, layout), rest, *named.items()
        return ANSWERS.get(key, lambda: work(maze, layout, *rest, **named))

    return ask


def fingerprint(maze: Maze, layout: int) -> bytes:
    """Equal for two layouts, of one maze or of two, in which every episode would be the same."""
    if id(maze) not in _fingerprints:
        _fingerprints.setdefault(id(maze), {})
        finalize(maze, _fingerprints.pop, id(maze), None)
    known = _fingerprints[id(maze)]
    if layout not in known:
        digest = hashlib.sha256(repr((maze.table_shape, maze.step_limit)).encode())
        for part in maze.world(layout):
            digest.update(np.ascontiguousarray(part).data)
        known[layout] = digest.digest()
    return known[layout]
