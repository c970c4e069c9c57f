"""`tui-qlearn generate`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tui_qlearn.cli.output import tell, write
from tui_qlearn.cli.progress_display import show_progress
from tui_qlearn.errors import InputError, printable
from tui_qlearn.extensions import TEXT_EXTENSIONS, check_extension
from tui_qlearn.files import atomic_write
from tui_qlearn.settings.maze import GENERATOR_SETTINGS
lazy from tui_qlearn.maze.generating import generate_maze
lazy from tui_qlearn.maze.writing import write_maze

_KIND, _ROWS, _COLS = GENERATOR_SETTINGS.values()


def generate(
    kind: Annotated[
        str, Argument(metavar="KIND", help=f"{_KIND.help}: {_KIND.expects}")
    ] = _KIND.default,
    rows: Annotated[int, Option(metavar="N", help=_ROWS.help)] = _ROWS.default,
    cols: Annotated[int, Option(metavar="N", help=_COLS.help)] = _COLS.default,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives another maze")] = 0,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write here, not to standard output"),
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace FILE if it exists")] = False,
) -> None:
    """Write a random maze that can be solved."""
    with show_progress("Generating"):
        text = write_maze(generate_maze(kind, rows, cols, seed))
    if output is None or str(output) == "-":
        write(text)
        return
    check_extension("--output", output.name, TEXT_EXTENSIONS)
    with atomic_write(output) as stream:
        if output.is_file() and not force:
            raise InputError(f"{output} exists: add --force to replace it")
        stream.write(text.encode())
    tell(printable(f"Wrote {output}"))
