"""Reading a saved run. The kernel checks no bounds, so every index is checked here."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import msgspec
import numpy as np
from numpy.lib.recfunctions import require_fields
from numpy.typing import NDArray

from tui_qlearn.errors import InputError, printable
from tui_qlearn.files import protect_input, stamp_of
from tui_qlearn.learning.agent import Agent, Budget, make_budget
from tui_qlearn.learning.learner import Checkpoint
from tui_qlearn.learning.learners import read_checkpoint
from tui_qlearn.learning.records import STEP, UPDATE, Recording, in_range
from tui_qlearn.learning.replay import Replay
from tui_qlearn.learning.tables import Table
from tui_qlearn.maze.imported import imported_maze
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.reading import read_maze, read_settings
from tui_qlearn.settings.algorithms import ALGORITHMS
from tui_qlearn.settings.maze import REWARD_SETTINGS
from tui_qlearn.timeline import run_header as stored
from tui_qlearn.timeline.breakpoints import Breakpoint
from tui_qlearn.timeline.events import Adjustment, Event, Setup, Steer
from tui_qlearn.timeline.run_migration import migrate
from tui_qlearn.timeline.run_writing import HEADER
from tui_qlearn.timeline.saved import Bookmark, Branch, SavedRun, SavedTrack

SUFFIX = ".qrun"
LARGEST_UNPACKED = 16 * 2**30

_ZIP_MAGIC = b"PK\x03\x04"


class _Refused(InputError):
    """Says more than that the file is damaged."""


def looks_like_run(path: Path) -> bool:
    """Whether a file is meant as a saved run, whole or not, rather than as a maze."""
    if path.suffix.lower() == SUFFIX:
        return True
    try:
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(len(_ZIP_MAGIC)) == _ZIP_MAGIC
    except OSError:
        pass  # whoever opens it next says why that fails
    return False


def is_saved_run(path: Path) -> bool:
    try:
        with ZipFile(path) as zipped:
            return HEADER in zipped.namelist()
    except Exception:  # as in _opened
        return False


def read_run(path: Path) -> SavedRun:
    protect_input(path, "saved run")
    stamp = stamp_of(path)
    with _opened(path) as zipped:
        return replace(_Reader(zipped, _read_header(zipped, path)).run(), stamp=stamp)


def read_header(path: Path) -> stored.Header:
    with _opened(path) as zipped:
        return _read_header(zipped, path)


def read_first_maze(path: Path) -> Maze:
    with _opened(path) as zipped:
        return _maze(_read_header(zipped, path).mazes[0])


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    try:
        with stream:
            if not _ZIP_MAGIC.startswith(stream.read(len(_ZIP_MAGIC))):
                raise _Refused(f"{path} is not a saved run")
            with ZipFile(stream) as zipped:
                yield zipped
    except _Refused:
        raise
    except Exception as error:  # zipfile and numpy raise a dozen kinds on damaged bytes
        raise InputError(f"{path} is a truncated or damaged saved run") from error


def _read_header(zipped: ZipFile, path: Path) -> stored.Header:
    if sum(member.file_size for member in zipped.infolist()) > LARGEST_UNPACKED:
        raise _Refused(f"{path} unpacks to more than the limit of {LARGEST_UNPACKED >> 30} GB")
    try:
        text = zipped.read(HEADER)
        label = msgspec.json.decode(text, type=stored.Label)
    except KeyError, msgspec.MsgspecError:
        label = None
    if label is None or label.format != stored.FORMAT:
        raise _Refused(f"{path} is a zip file, but not a saved run")
    if label.version > stored.VERSION:
        raise _Refused(
            f"{path} was saved by a newer tui-qlearn (format {label.version}; "
            f"this one reads up to {stored.VERSION}). Upgrade to open it"
        )
    return msgspec.json.decode(text, type=stored.Header)


def _maze(one: str | stored.StoredEnvironment) -> Maze:
    if isinstance(one, str):
        return read_maze(one)
    own = read_settings((), one.settings).maze
    maze = imported_maze(one.record, own.name)
    return replace(maze, max_steps=own.max_steps, learning=own.learning)


def _with_hole(maze: Maze, reward: float) -> Maze:
    """The maze as it was when saved, even if the default for holes has changed since."""
    if maze.rewards_in_force["hole"] == reward:
        return maze
    return replace(maze, rewards={**maze.rewards, "hole": REWARD_SETTINGS["hole"].parse(reward)})


class _Reader:
    def __init__(self, zipped: ZipFile, header: stored.Header) -> None:
        self._zipped, self._header = zipped, header
        mazes = [_maze(one) for one in header.mazes]
        migrate(header, mazes)
        self._mazes = [_with_hole(*pair) for pair in zip(mazes, header.holes, strict=True)]
        self._maze = self._mazes[0]
        self._tables = [
            Table(printable(name), self._array(f"tables/{place}", np.dtype(np.float64)))
            for place, name in enumerate(header.tables)
        ]

    def run(self) -> SavedRun:
        header = self._header
        _check(all(maze.table_shape == self._maze.table_shape for maze in self._mazes))
        agents = tuple(map(self._agent, header.agents))
        replays = tuple(map(self._replay, range(len(agents)))) if header.recorded else ()
        _check(len({len(one.recording.steps) for one in replays}) < 2)
        _check(not (replays and (header.events or header.checkpoints)))
        setup = Setup(self._maze, agents, self._read_budget(), header.seed, replays)
        events = [self._event(event) for event in header.events]
        *undo_stack, branch = (
            Branch(tuple(events[place] for place in one.events), one.step, one.furthest)
            for one in header.branches
        )
        breakpoints = tuple(
            Breakpoint(printable(point.condition), point.watched, point.enabled)
            for point in header.breakpoints
        )
        for point in breakpoints:
            point.matcher(setup)
        tracks = tuple(
            self._track(panel, agents[panel], count)
            for panel, count in enumerate(header.checkpoints)
        )
        _check([track.present.steps for track in tracks] in ([], [branch.step] * len(agents)))
        _check(branch.step <= setup.last_step)
        run = SavedRun(setup, branch, tuple(undo_stack), breakpoints, tracks, header.context)
        bookmarks = (Bookmark(step, printable(name)) for step, name in header.bookmarks)
        return replace(run, bookmarks=tuple(sorted(bookmarks)))

    def _read_budget(self) -> Budget:
        header = self._header
        if header.is_default_budget is not None:
            _check(bool(header.episodes and header.steps) or not header.is_default_budget)
            return Budget(header.episodes, header.steps, header.is_default_budget)
        # Without the field, limits equal to the default's count as the default, so that the
        # budget is chosen again when the maze is reloaded.
        budget, default_budget = Budget(header.episodes, header.steps), make_budget(self._maze)
        return default_budget if budget.limits == default_budget.limits else budget

    def _agent(self, agent: stored.StoredAgent) -> Agent:
        _check(agent.learner in ALGORITHMS)
        tables = {key: self._tables[place] for key, place in agent.tables.items()}
        # Tables come from the archive alone, never from a path in it.
        given = agent.settings | {"teacher": None, "init": None} | tables
        blank = Agent(printable(agent.spec), agent.learner, label=printable(agent.label))
        return replace(blank.changed(given, self._maze), sources={**blank.sources, **agent.sources})

    def _event(self, event: stored.StoredChange | stored.StoredSteer) -> Event:
        if isinstance(event, stored.StoredSteer):
            _check(event.action < len(self._maze.actions))
            return Steer(event.step, event.action)
        _check(
            [one.learner for one in event.agents] == [one.learner for one in self._header.agents]
        )
        agents = tuple(map(self._agent, event.agents))
        return Adjustment(event.step, printable(event.text), self._mazes[event.maze], agents)

    def _track(self, panel: int, agent: Agent, checkpoints: int) -> SavedTrack:
        _check(checkpoints < len(self._zipped.infolist()))
        now, *earlier = (
            self._checkpoint(f"{panel}/{label}", agent) for label in ("now", *range(checkpoints))
        )
        steps, updates = (
            self._array(f"{panel}/steps", STEP),
            self._array(f"{panel}/updates", UPDATE),
        )
        _check(
            all(
                in_range(part, self._maze.states, len(self._maze.actions))
                for part in (steps, updates)
            )
        )
        return SavedTrack(now, Recording(steps, updates), tuple(earlier))

    def _replay(self, panel: int) -> Replay:
        return Replay.read(self._maze, lambda name: self._stored(f"{panel}/replay/{name}"))

    def _checkpoint(self, folder: str, agent: Agent) -> Checkpoint:
        return read_checkpoint(self._maze, agent, lambda name: self._stored(f"{folder}/{name}"))

    def _stored(self, name: str) -> NDArray[Any]:
        with self._zipped.open(f"{name}.npy") as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
            _check(not member.read(1))  # the checksum is tested only at the end
        return array

    def _array(self, name: str, dtype: np.dtype[Any]) -> NDArray[Any]:
        array = self._stored(name)
        if dtype.names:
            _check(array.ndim == 1)
            return np.asarray(require_fields(array, dtype))
        return np.ascontiguousarray(array, dtype)


def _check(sound: bool) -> None:
    if not sound:
        raise ValueError("the parts of the run do not agree")
