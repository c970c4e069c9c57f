"""Finding a maze: a path, a bundled name, a Gymnasium id, or standard input."""

import difflib
import hashlib
import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from tui_qlearn.errors import InputError
from tui_qlearn.files import protect_input, real_path, user_path
from tui_qlearn.maze.configuring import override, tidy_name
from tui_qlearn.maze.hints import NO_HINTS, Hints
from tui_qlearn.maze.imported import PREFIX, ImportedMaze
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.overrides import Overrides, parse_overrides, split_keyword_arguments
from tui_qlearn.maze.reading import MAX_BYTES, Draft, naming, read_draft
from tui_qlearn.settings.learning import TABLE_KEYS
lazy from tui_qlearn.maze.from_gymnasium import make_environment

_SAVED_RUN = re.compile(rb"PK\x03\x04.{26}run\.json", re.DOTALL)
"""A zip, and the name of its first member."""
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has them inside the package, and a clone beside it.
_BUNDLED = (_PACKAGE if (_PACKAGE / "mazes").is_dir() else _PACKAGE.parent) / "mazes"


@dataclass(frozen=True)
class Loaded:
    maze: Maze
    path: Path | None
    """None for standard input and for Gymnasium."""
    bundled: bool
    form: str
    """Empty for our own format, or else which foreign reading it was."""
    settings_text: str
    notes: tuple[str, ...] = ()
    """Warnings about the text, which `problems` cannot see."""
    digest: str = ""
    """The SHA-256 of the bytes that `maze` was read from. Empty if they are unknown."""
    stated_settings_text: str = ""
    """As in the file. `settings_text` also has the rules that a foreign format implies."""

    @property
    def remarks(self) -> str:
        """How it was read, if as a foreign form, and the warnings."""
        return " ".join([f"Read as {self.form}.", *self.notes] if self.form else self.notes)


def bundled_names() -> list[str]:
    return sorted(path.stem for path in _BUNDLED.glob("*.txt"))


def bundled_path(name: str) -> Path:
    return _BUNDLED / f"{name}.txt"


def load_maze(source: str | Path, overrides: Overrides = (), hints: Hints = NO_HINTS) -> Loaded:
    """A maze that is fit to run, or else an InputError."""
    if is_gymnasium(source):
        with naming(str(source)):
            return _load_environment(str(source).removeprefix(PREFIX), overrides, hints)
    overrides = parse_overrides(overrides)
    draft = load_draft(source, hints, "".join(override(Maze(()), overrides).own_tiles))
    with naming(_label(source)):
        return finish(draft, *locate(source), overrides)


def is_gymnasium(source: str | Path) -> bool:
    """A Path is always a file."""
    return isinstance(source, str) and source.startswith(PREFIX)


def _load_environment(name: str, overrides: Overrides, hints: Hints) -> Loaded:
    if hints != NO_HINTS:
        raise InputError(
            "--wall, --start and the like are for files: give its arguments with --set"
        )
    arguments, maze_overrides = split_keyword_arguments(overrides)
    maze = override(make_environment(name, arguments), maze_overrides)
    notes = (*maze.record.notes, *maze.warnings) if isinstance(maze, ImportedMaze) else ()
    return Loaded(maze, None, False, "", "", notes)


def finish(draft: Draft, path: Path | None, bundled: bool, overrides: Overrides = ()) -> Loaded:
    """Give a draft what it takes from its file: a name, and the folder of its tables."""
    maze = draft.maze
    if path:
        tables = {
            key: str(path.absolute().parent / user_path(file))
            for key, file in maze.learning.items()
            if key in TABLE_KEYS and file
        }
        maze = replace(maze, learning={**maze.learning, **tables})
    maze = replace(maze, name=maze.name or tidy_name(path.stem if path else "maze"))
    maze = replace(draft, maze=maze).finished(overrides)
    return Loaded(
        maze,
        path,
        bundled,
        draft.form,
        draft.settings_text,
        draft.notes,
        draft.digest,
        draft.stated_settings_text,
    )


def load_draft(source: str | Path, hints: Hints = NO_HINTS, tiles: str = "") -> Draft:
    """What a file holds, as written, even if it is broken."""
    data = load_bytes(source)
    if str(source) in bundled_names() and locate(source)[1]:
        hints = replace(hints, encoding="utf-8")
    return replace(read_draft(data, _label(source), hints, tiles), digest=compute_digest(data))


def compute_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def load_bytes(source: str | Path) -> bytes:
    data = _read(source)
    if _SAVED_RUN.match(data):
        name = "FILE" if source == "-" else source
        raise InputError(
            f"{_label(source)} is a saved run, not a maze. `tui-qlearn {name}` opens it, "
            "and so does tq.open_run in Python"
        )
    return data


def _read(source: str | Path) -> bytes:
    if is_gymnasium(source):
        raise InputError(f"{source} is a table of transitions, with no maze file to edit")
    path, _ = locate(source)
    protect_input(path or "/dev/stdin", "maze")
    try:
        if path is None:
            return sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""
        with path.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except FileNotFoundError as error:
        nearest = difflib.get_close_matches(Path(source).stem.lower()[:60], bundled_names(), n=1)
        names = ", ".join(bundled_names())
        advice = f"Did you mean '{nearest[0]}'?" if nearest else f"The bundled mazes: {names}."
        raise InputError(f"no file or bundled maze is called '{source}'. {advice}") from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {source}: {cause}") from error


def locate(source: str | Path) -> tuple[Path | None, bool]:
    """The file that is meant, and whether it is bundled. A file of the user's comes first."""
    if source == "-":
        return None, False
    path = Path(source)
    if str(source) in bundled_names() and not path.is_file():
        return bundled_path(str(source)), True
    return path, "\0" not in str(source) and real_path(path).parent == _BUNDLED


def _label(source: str | Path) -> str:
    return "standard input" if source == "-" else str(source)
