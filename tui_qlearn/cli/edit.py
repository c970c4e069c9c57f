"""`tui-qlearn edit`"""

import sys
from typing import Annotated

from typer import Argument

from tui_qlearn.cli import options
from tui_qlearn.errors import InputError
from tui_qlearn.maze.hints import NO_HINTS, Hints
lazy from tui_qlearn.maze.editing.document import Document
lazy from tui_qlearn.ui.app import QLearnApp
lazy from tui_qlearn.ui.terminal import require_terminal


@options.with_reading_flags
def edit(
    maze: Annotated[
        str | None,
        Argument(metavar="[MAZE]", help="A file, which need not exist yet, or a bundled name"),
    ] = None,
    hints: Hints = NO_HINTS,
    ascii_only: options.Ascii = False,
) -> None:
    """Draw a maze, or mend a broken one."""
    if maze == "-":
        raise InputError("the editor needs standard input for its keys; paste the grid into it")
    document = Document.open(maze, hints)
    require_terminal()
    sys.exit(QLearnApp(document, ascii_only=ascii_only or None).run_to_exit())
