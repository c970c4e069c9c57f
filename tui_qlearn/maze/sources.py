"""Load a maze from any of the Python objects that the public API accepts."""

import warnings
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from tui_qlearn.maze import loading
from tui_qlearn.maze.configuring import override
from tui_qlearn.maze.hints import NO_HINTS, Hints
from tui_qlearn.maze.imported import ImportedMaze
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.overrides import make_override
from tui_qlearn.maze.reading import naming, read_draft, with_overrides
from tui_qlearn.maze.rows import Rows, format_rows
from tui_qlearn.settings.arguments import make_argument_error
lazy from tui_qlearn.maze.from_gymnasium import read_environment

_PACKAGE_DIRECTORY = str(Path(__file__).parents[1])


@runtime_checkable
class Environment(Protocol):
    """A Gymnasium environment."""

    @property
    def unwrapped(self) -> Any: ...


MazeSource = Maze | str | PathLike[str] | Rows | Environment


def load_source(
    parameter: str,
    source: MazeSource,
    settings: Mapping[str, object] | None = None,
    hints: Hints = NO_HINTS,
) -> Maze:
    """Return a validated maze. `parameter` is the name of `source` in error messages."""
    if isinstance(source, Environment) and not isinstance(source, type):
        with naming(type(source.unwrapped).__name__):
            source = _warn_if_unverified(read_environment(source))
    is_environment_id = isinstance(source, str) and loading.is_gymnasium(source)
    imported = is_environment_id or isinstance(source, ImportedMaze)
    overrides = [
        make_override(key, value, imported=imported) for key, value in (settings or {}).items()
    ]
    if isinstance(source, Maze):
        return with_overrides(source, overrides) if overrides else source
    if isinstance(source, PathLike) or (isinstance(source, str) and "\n" not in source):
        return _warn_if_unverified(loading.load_maze(fspath(source), overrides, hints).maze)
    text = _get_text(parameter, source)
    declared_tiles = "".join(override(Maze(()), overrides).own_tiles)
    return read_draft(text, hints=hints, tiles=declared_tiles).finished(overrides)


def _get_text(parameter: str, source: object) -> str:
    if isinstance(source, str):
        return source
    if isinstance(source, np.ndarray) and source.ndim:
        return format_rows(parameter, source)
    if isinstance(source, Sequence) and not isinstance(source, bytes | bytearray):
        return format_rows(parameter, source)
    expected = "a Maze, a name, a path, maze text, a sequence of rows or a Gymnasium environment"
    raise make_argument_error(parameter, source, expected)


def _warn_if_unverified(maze: Maze) -> Maze:
    for warning in maze.warnings if isinstance(maze, ImportedMaze) else ():
        warnings.warn(f"{maze.name}: {warning}", skip_file_prefixes=(_PACKAGE_DIRECTORY,))
    return maze
