"""From the bytes of a file to a Maze."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from tui_qlearn.decoding import decode
from tui_qlearn.errors import InputError, printable
from tui_qlearn.maze.configuring import configure, line_of, override, parse_toml
from tui_qlearn.maze.formats import frozen_lake
from tui_qlearn.maze.grids import read_grid
from tui_qlearn.maze.hints import NO_HINTS, Hints
from tui_qlearn.maze.lines import SEPARATOR
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.overrides import Overrides
from tui_qlearn.maze.problems import validated
lazy from tui_qlearn.maze.writing import write_settings

# Room for the largest maze with a comma and a space after each cell, in UTF-16.
MAX_BYTES = 32_000_000


@dataclass(frozen=True)
class Draft:
    """All that a file holds, whether or not it is a maze that can run."""

    maze: Maze
    """Unknown tiles are still in its grid. Settings that are at fault are left out."""
    settings_text: str = ""
    form: str = ""
    """Empty for our own format, or else which foreign reading it was."""
    notes: tuple[str, ...] = ()
    """Warnings about the text, which `problems` cannot see."""
    settings_errors: tuple[str, ...] = ()
    grid_error: str = ""
    """Why the characters fit no reading, with the line and column."""
    digest: str = ""
    """The SHA-256 of the file's bytes, if it was read from a file."""
    stated_settings_text: str = ""
    """As in the file. `settings_text` also has the rules that a foreign format implies."""

    def finished(self, overrides: Overrides = ()) -> Maze:
        """The maze, fit to run, or else an InputError."""
        if self.settings_errors or self.grid_error:
            raise InputError([*self.settings_errors, self.grid_error][0])
        maze = override(self.maze, overrides)
        try:
            return validated(maze)
        except InputError as error:
            raise InputError(
                f"{error} (read as: {self.form})" if self.form else str(error)
            ) from error


def read_maze(data: str | bytes, source: str = "maze", hints: Hints = NO_HINTS) -> Maze:
    draft = read_draft(data, source, hints)
    with naming(source):
        return draft.finished()


def with_overrides(maze: Maze, overrides: Overrides) -> Maze:
    """Apply `overrides`, such as `slip=0.2` or `rewards.step=-0.04`, and validate the result."""
    return validated(override(maze, overrides))


def read_draft(
    data: str | bytes, source: str = "maze", hints: Hints = NO_HINTS, tiles: str = ""
) -> Draft:
    """Read leniently. Only text in which no grid can be made out is refused.

    `tiles` are characters that an override will declare.
    """
    with naming(source):
        if len(data) > MAX_BYTES:
            raise InputError(f"over {MAX_BYTES // 10**6} MB, so past the limit of 4 million cells")
        whole = data if isinstance(data, str) else decode(data, hints.encoding)
        lines = whole.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
        end = _end_of_grid(lines, hints)
        text = "\n".join(lines[end + 1 :])
        draft = read_settings(("",), text, first_line=end + 2)
        own = [*draft.maze.own_tiles, *tiles]
        if draft.settings_errors:
            # A tile whose settings are at fault must not be taken for a foreign marker.
            own += re.findall(r"""tiles *\. *["']?([^\sSG.#HC])""", text)
            own += re.findall(r"""opens *= *["']([^\sSG.#HC])""", text)
        names_cells = bool(draft.maze.wind or draft.maze.changes)
        grid, form, notes, error = read_grid(lines[:end], hints, "".join(own), names_cells)
    maze = replace(draft.maze, grid=tuple(grid))
    settings_text = text
    if form.startswith(frozen_lake.NAME) and not draft.settings_errors:
        maze = frozen_lake.with_rules(maze, text)
        settings_text = write_settings(maze, text)
    return Draft(
        maze,
        settings_text,
        printable(form),
        tuple(map(printable, notes)),
        draft.settings_errors,
        printable(error),
        stated_settings_text=text,
    )


def read_settings(grid: tuple[str, ...], text: str, first_line: int = 1) -> Draft:
    """A grid with the usable settings in some TOML, and the errors of the rest."""
    try:
        maze, faults = configure(grid, parse_toml(text, first_line))
    except InputError as error:
        return Draft(Maze(grid), text, settings_errors=(str(error),))
    errors = (
        f"line {first_line + line_of(fault.keys, text)}: {fault.message}" for fault in faults[:20]
    )
    return Draft(maze, text, settings_errors=tuple(errors))


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put the file's name in front of any complaint about it."""
    try:
        yield
    except InputError as error:
        joint = ", " if str(error).startswith("line ") else ": "
        raise InputError(f"{source}{joint}{error}") from error


def _end_of_grid(lines: list[str], hints: Hints) -> int:
    """The last `---`, since an earlier one can be a row of `-` tiles."""
    dash_is_tile = "-" in f"{hints.wall}{hints.floor}"
    for index in reversed(range(len(lines))):
        if SEPARATOR in lines[index] and lines[index].strip(' \t,;"') == SEPARATOR:
            if dash_is_tile and not any("=" in line for line in lines[index:]):
                break
            return index
    return len(lines)
