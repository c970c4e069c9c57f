"""Printing: results go to standard output, and everything else to standard error."""

import json
import sys

lazy from rich.console import Console, RenderableType

from tui_qlearn.errors import InputError
lazy from tui_qlearn.display.glyphs import to_ascii


def show(*renderables: RenderableType, ascii_only: bool = False) -> None:
    """Print for people. Strings are plain text, never markup."""
    console = Console(markup=False, emoji=False, highlight=False)
    with console.capture() as captured:
        for renderable in renderables:
            console.print(renderable)
    plain = ascii_only or console.options.ascii_only
    write(to_ascii(captured.get()) if plain else captured.get())


def show_json(result: object) -> None:
    write(json.dumps(result, allow_nan=False) + "\n")


def write(text: str) -> None:
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:  # Typer ends quietly, as `| head` expects
        raise
    except OSError as error:
        sys.stdout = None  # or Python would try again at exit, and complain again
        raise InputError(f"cannot write the output: {error.strerror}") from None


def tell(message: str) -> None:
    print(message, file=sys.stderr)
