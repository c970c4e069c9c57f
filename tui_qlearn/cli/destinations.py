"""The files that a command writes, all checked and opened before it learns anything."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from tui_qlearn.display.figure_files import FIGURE_FORMATS, check_figure
from tui_qlearn.errors import InputError
from tui_qlearn.extensions import CSV_EXTENSIONS, TABLE_EXTENSIONS, check_extension
from tui_qlearn.files import atomic_write, user_path

_STANDARD_OUTPUT = "-"
_EXTENSIONS = {"--trace": CSV_EXTENSIONS, "--csv": CSV_EXTENSIONS, "--save-q": TABLE_EXTENSIONS}


def split_plot(first: str | None, second: str | None, plot: bool) -> tuple[str | None, str | None]:
    """The command's own argument, and the file that follows --plot.

    Typer has no flag with an optional value, so that file arrives as one more argument.
    """
    if plot and first and first.lower().endswith(FIGURE_FORMATS):
        first, second = second, first
    if second is None:
        return first, None
    if not plot:
        raise InputError(f"unexpected argument '{second}'")
    check_figure("--plot", second)
    return first, second


@contextmanager
def opened(
    outputs: Mapping[str, str | None], *, json: bool = False
) -> Iterator[dict[str, BinaryIO]]:
    """A stream for each flag that was given. The files appear only if the block finishes.

    Read the command's inputs first, so that they are known and none is written over.
    """
    given = {flag: path for flag, path in outputs.items() if path is not None}
    taken: dict[object, str] = {_STANDARD_OUTPUT: "--json"} if json else {}
    for flag, path in given.items():
        if not path or path.endswith(os.sep):
            raise InputError(f"{flag} needs the name of a file, not '{path}'")
        owner = taken.setdefault(_identity(path), flag)
        if owner != flag and path != os.devnull:
            raise InputError(f"{flag} cannot write {path}: it is also {owner}'s output")
    with ExitStack() as stack:
        yield {flag: _open(flag, path, stack) for flag, path in given.items()}


def _open(flag: str, path: str, stack: ExitStack) -> BinaryIO:
    if _identity(path) == _STANDARD_OUTPUT:
        return sys.stdout.buffer
    # Saving over the table that was started from is how training is carried on.
    may_replace = "init" if flag == "--save-q" else ""
    stream = stack.enter_context(atomic_write(user_path(path), may_replace))
    if flag in _EXTENSIONS:
        check_extension(flag, path, _EXTENSIONS[flag])
    return stream


def takes_standard_output(streams: Mapping[str, BinaryIO]) -> bool:
    return any(stream is sys.stdout.buffer for stream in streams.values())


def _identity(path: str) -> object:
    """The same for every name of one file, whether or not it exists yet."""
    if path == _STANDARD_OUTPUT:
        return _STANDARD_OUTPUT
    file = user_path(path)
    try:
        found = file.stat()
    except OSError:
        return os.path.realpath(file)
    with suppress(OSError, ValueError):
        if str(file) != os.devnull and os.path.samestat(found, os.fstat(sys.stdout.fileno())):
            return _STANDARD_OUTPUT
    return found.st_dev, found.st_ino
