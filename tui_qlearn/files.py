"""Writing files so that a failure leaves the old one whole, and no input is written over."""

import glob
import os
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal
lazy import fcntl  # Windows has none

lazy from platformdirs import user_config_path, user_state_path

from tui_qlearn.errors import InputError

Stamp = tuple[int, int, int]

_NO_HOME = Path("~")
_PART_GRACE_SECONDS = 60
"""A younger part may belong to a writer that has yet to lock it."""

_inputs: set[tuple[str, str]] = set()
"""The real path and the role of each file that the command has read."""
_open_parts: set[Path] = set()


def protect_input(path: str | Path, role: str) -> None:
    """Make `atomic_write` refuse this file, under any name. Call it wherever a user's file is read.

    The role is a word for messages, such as "maze" or "teacher".
    """
    with suppress(OSError, ValueError):  # whoever reads it says what is wrong
        _inputs.add((os.path.realpath(path, strict=True), role))


def forget_inputs() -> None:
    """Begin a new command."""
    _inputs.clear()


def refuse_input(path: Path, may_replace: str = "") -> None:
    """Raise if the file has been read in any role but `may_replace`."""
    for source, role in sorted(_inputs):
        with suppress(OSError):
            if role != may_replace and path.samefile(source):
                raise InputError(f"cannot write {path}: it is the {role} file")


@contextmanager
def atomic_write(path: Path, may_replace: str = "") -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only if the block finishes.

    A path that cannot be written is refused on entry, before any work is done for it. So is an
    input, unless `may_replace` names its role.
    """
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device cannot be replaced, and open() refuses a folder.
            with path.open("wb") as stream:
                yield stream
        else:
            refuse_input(path, may_replace)
            with _replacing(real_path(path)) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def user_path(typed: str | os.PathLike[str]) -> Path:
    """With ~ expanded. Path.expanduser would raise for an unknown user, or with no home folder."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def real_path(path: str | Path) -> Path:
    """Absolute, with links followed. The file need not exist."""
    if not Path(path).is_absolute():
        require_working_folder()
    return Path(os.path.realpath(path))


def stamp_of(path: Path) -> Stamp | None:
    """Changes whenever the file is written or replaced. None if it is not there."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns


def require_working_folder() -> None:
    try:
        Path.cwd()
    except FileNotFoundError:
        raise InputError("the working folder has been deleted: cd to one that exists") from None


def own_folder(kind: Literal["state", "config"]) -> Path:
    """Where the app keeps its files. With no home folder, it is empty and cannot be made."""
    with suppress(RuntimeError):
        folder = (user_state_path if kind == "state" else user_config_path)("tui-qlearn")
        if folder.is_absolute():
            return folder
    return _NO_HOME / kind


def make_folder(path: Path, mode: int = 0o777) -> None:
    if path.is_relative_to(_NO_HOME):
        raise InputError("there is no home folder to save in: set HOME")
    try:
        path.mkdir(mode, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def clear_stale_parts(folder: Path, name: str = "*") -> None:
    """Remove the unfinished copies that killed writers left, of files that match a pattern."""
    with suppress(OSError):
        for part in folder.glob(f".{name}.{'[0-9a-f]' * 8}.part"):
            with suppress(OSError, ImportError):
                if part.is_file() and time.time() - part.stat().st_mtime > _PART_GRACE_SECONDS:
                    with part.open("r+b") as stream:
                        lock_file(stream)
                        part.unlink()


def discard_open_parts() -> None:
    """Call before ending the process in the middle of a write."""
    for part in tuple(_open_parts):
        with suppress(OSError):
            part.unlink()


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    old = None
    with suppress(FileNotFoundError):
        old = target.stat()
    if old and not os.access(target, os.W_OK):
        raise PermissionError("it is read-only")
    name = target.name[:40]
    clear_stale_parts(target.parent, glob.escape(name))
    part = target.with_name(f".{name}.{secrets.token_hex(4)}.part")
    _open_parts.add(part)
    try:
        with part.open("xb") as stream:
            with suppress(OSError, ImportError):
                lock_file(stream)
            if old:
                _copy_access(old, part)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        part.replace(target)
    finally:
        _open_parts.discard(part)
        with suppress(OSError):
            part.unlink()


def _copy_access(old: os.stat_result, part: Path) -> None:
    """Only root may give a file away, but any member of a group may keep the group."""
    if hasattr(os, "chown"):
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(part, owner, group)
    part.chmod(stat.S_IMODE(old.st_mode))


def lock_file(stream: BinaryIO) -> None:
    """Hold the file until it is closed. Raises BlockingIOError if another stream holds it."""
    fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
