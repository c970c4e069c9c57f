"""CSV files of every step or episode, written as learning goes and always in the same order."""

import csv
import io
from collections.abc import Iterable, Sequence
from threading import Condition
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from msgspec.json import encode

from tui_qlearn.errors import InputError
from tui_qlearn.experiments.parallel import Worker
from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.learner import Learner
from tui_qlearn.learning.records import OUTCOMES, Records
from tui_qlearn.maze.model import Maze
from tui_qlearn.world.actions import NO_ACTION

EPISODE_HEADER = "agent,seed,episode,steps,return,outcome"

_MOST_BYTES_WAITING = 8_000_000
_OUTCOME_WORDS = np.array(OUTCOMES, object)


class OrderedFile:
    """Takes text from runs on any thread, and writes it in the order of the runs' numbers."""

    def __init__(self, stream: BinaryIO, name: str, header: str) -> None:
        self._stream, self._name = stream, name
        self._changed = Condition()
        self._turn = self._bytes_waiting = 0
        self._waiting: dict[int, list[bytes]] = {}
        self._finished: set[int] = set()
        self._write(f"{header}\n".encode())

    def add(self, run: int, text: bytes, worker: Worker) -> None:
        with self._changed:
            while run != self._turn and self._bytes_waiting > _MOST_BYTES_WAITING:
                self._changed.wait(0.05)
                worker.report(worker.share)
            if run == self._turn:
                self._write(text)
            else:
                self._waiting.setdefault(run, []).append(text)
                self._bytes_waiting += len(text)

    def finish(self, run: int) -> None:
        with self._changed:
            self._finished.add(run)
            while self._turn in self._finished:
                self._finished.remove(self._turn)
                self._turn += 1
                for text in self._waiting.pop(self._turn, ()):
                    self._write(text)
                    self._bytes_waiting -= len(text)
            self._changed.notify_all()

    def _write(self, text: bytes) -> None:
        try:
            self._stream.write(text)
        except BrokenPipeError:
            raise
        except OSError as error:  # named here, where it is known which of the files failed
            raise InputError(f"cannot write {self._name}: {error.strerror}") from error


class Logs(NamedTuple):
    trace: OrderedFile | None = None
    episodes: OrderedFile | None = None


def agent_keys(agents: Sequence[Agent]) -> list[str]:
    """Each agent's spec, and after it its number wherever two specs are the same."""
    specs = [agent.spec for agent in agents]
    return [
        f"{spec} #{number}" if specs.count(spec) > 1 else spec
        for number, spec in enumerate(specs, 1)
    ]


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_escape_formula, row) for row in rows)
    return text.getvalue()


def _escape_formula(cell: object) -> object:
    """A spreadsheet would run text that begins like a formula, and users name files and actions."""
    is_formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if is_formula else cell


def trace_header(maze: Maze) -> str:
    place = list(maze.coordinates(np.zeros(0, np.uint32)))
    step = ["step", "episode", *place, "action", "reward", *(f"next_{name}" for name in place)]
    return f"agent,seed,{','.join(step)},next_action,terminated,truncated,q_before,target,q_after"


def trace_rows(key: str, learner: Learner, steps: Records) -> bytes:
    maze = learner.maze
    words = np.array([*maze.actions, *[None] * (NO_ACTION + 1 - len(maze.actions))], object)
    columns = (
        steps["step"],
        steps["episode"],
        *maze.coordinates(steps["state"]).values(),
        words[steps["action"]],
        steps["reward"],
        *maze.coordinates(steps["next_state"]).values(),
        words[steps["next_action"]],
        steps["terminated"].view(np.uint8),
        steps["truncated"].view(np.uint8),
        steps["q_before"],
        steps["target"],
        steps["q_after"],
    )
    return _rows(key, learner, columns)


def episode_rows(key: str, learner: Learner, episodes: Records) -> bytes:
    """For the episodes that the learner has just finished."""
    numbers = np.arange(learner.episodes - len(episodes), learner.episodes) + 1
    outcomes = _OUTCOME_WORDS[episodes["outcome"]]
    return _rows(key, learner, (numbers, episodes["steps"], episodes["reward"], outcomes))


def _rows(key: str, learner: Learner, columns: Sequence[np.ndarray[Any, Any]]) -> bytes:
    if not len(columns[0]):
        return b""
    # msgspec writes floats with every digit many times faster than repr does, and a JSON
    # array of numbers and plain words is CSV once its punctuation is gone. NaN becomes null.
    rows = encode(list(zip(*(column.tolist() for column in columns), strict=True)))
    rows = rows[2:-2].translate(None, b'"').replace(b"null", b"")
    lead = csv_text([(key, learner.seed, "")])[:-1].encode()
    return b"".join((lead, rows.replace(b"],[", b"\n" + lead), b"\n"))
