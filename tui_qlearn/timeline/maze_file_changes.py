"""Decide whether the maze file of an autosaved run has changed since the run began.

A different maze does not prove a different file, because releases differ in how they read one.
An autosave therefore stores a digest of the file. For one without it, the evidence is weaker.
"""

import os
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from tui_qlearn.errors import InputError
from tui_qlearn.files import stamp_of
from tui_qlearn.maze.formats import frozen_lake
from tui_qlearn.maze.hints import Hints
from tui_qlearn.maze.lines import SEPARATOR
from tui_qlearn.maze.loading import Loaded, compute_digest, load_bytes, load_maze
from tui_qlearn.maze.overrides import Overrides
from tui_qlearn.timeline.run_migration import is_same_maze_in_any_release
from tui_qlearn.timeline.saved import SavedRun

DIGEST_KEY = "digest"
"""The key of the file's digest in a run's context."""


class FileStatus(Enum):
    UNCHANGED = auto()
    """It has the same bytes, or it holds the same maze."""
    CHANGED = auto()
    MISSING = auto()
    MODIFIED_AFTER_SAVE = auto()
    """It reads differently and is newer than the autosave, but it may only have been touched."""
    UNKNOWN = auto()
    """It is unreadable or reads differently, but nothing shows that it has changed."""


class FileCheck(NamedTuple):
    status: FileStatus
    digest: str
    """The digest to store when the run is next autosaved. Empty if none is known."""


def check_maze_file(file: Path, run: SavedRun, overrides: Overrides, hints: Hints) -> FileCheck:
    """Compare `file`, read with `overrides` and `hints`, with the maze that `run` began on."""
    saved_digest = run.context.get(DIGEST_KEY, "")
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file may raise)
        return FileCheck(FileStatus.MISSING, saved_digest)
    try:
        data = load_bytes(file)
    except InputError:
        return FileCheck(FileStatus.UNKNOWN, saved_digest)
    if compute_digest(data) == saved_digest:
        return FileCheck(FileStatus.UNCHANGED, saved_digest)
    try:
        loaded = load_maze(file, overrides, hints)
    except InputError:
        loaded = None

    is_same_maze = loaded is not None and (
        loaded.maze == run.setup.maze
        if saved_digest
        else is_same_maze_in_any_release(run.setup.maze, loaded)
    )
    if is_same_maze:
        return FileCheck(FileStatus.UNCHANGED, compute_digest(data))
    if saved_digest or (loaded and _is_read_verbatim(data, loaded)):
        return FileCheck(FileStatus.CHANGED, saved_digest)
    status = FileStatus.MODIFIED_AFTER_SAVE if _is_newer(file, run) else FileStatus.UNKNOWN
    return FileCheck(status, "")


def _is_read_verbatim(data: bytes, loaded: Loaded) -> bool:
    """Return whether `data` is UTF-8 that spells out the grid, which every release reads alike."""
    try:
        lines = data.decode().strip("\r\n").splitlines()
    except UnicodeDecodeError:
        return False
    rows = lines[: lines.index(SEPARATOR)] if SEPARATOR in lines else lines
    if loaded.form.startswith(frozen_lake.NAME):
        rows = [row.replace("F", ".") for row in rows]
    return tuple(rows) == loaded.maze.grid


def _is_newer(file: Path, run: SavedRun) -> bool:
    """Compare the modification times of `file` and of the autosave that `run` was read from."""
    file_stamp = stamp_of(file)
    return bool(file_stamp and run.stamp and file_stamp[-1] > run.stamp[-1])
