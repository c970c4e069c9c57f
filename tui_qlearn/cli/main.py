"""The entry point: picks a command, and turns bad input into a message."""

import os
import sys
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from tui_qlearn import __version__
from tui_qlearn.errors import InputError, unknown
from tui_qlearn.files import forget_inputs, require_working_folder
from tui_qlearn.locales import encode_output_for_locale

# Each is a function in the module of the same name.
SUBCOMMANDS = ("play", "run", "check", "solve", "edit", "generate", "lesson", "sweep", "debug")

HELP = """Watch Q-learning and SARSA learn side by side on an ASCII maze.

`tui-qlearn [MAZE]` opens the app, and is short for `tui-qlearn play [MAZE]`.
"""
_GENERAL_FLAGS = ("--help", "-h", "--version", "--install-completion", "--show-completion")
_VERSION = typer.Option("--version", help="Show the version and exit.")


class _PlainFlags:
    """Typer would print `<bool>` after a flag, as if it took a value."""

    def get_params(self, ctx: Any) -> Any:
        params = super().get_params(ctx)  # type: ignore[misc]
        for param in params:
            if getattr(param, "is_flag", False):
                param.metavar = ""
        return params


class _Group(_PlainFlags, TyperGroup): ...


class _Command(_PlainFlags, TyperCommand): ...


def main(arguments: list[str] | None = None) -> None:
    # Nothing here multiplies large matrices, and numpy's idle threads would spin on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    words = sys.argv[1:] if arguments is None else arguments
    encode_output_for_locale()
    forget_inputs()
    try:
        try:
            _dispatch(_with_command(words))
        except FileNotFoundError:
            require_working_folder()
            raise
    except InputError as error:
        print(f"tui-qlearn: {error}", file=sys.stderr)
        sys.exit(1)


def _with_command(words: list[str]) -> list[str]:
    if words and words[0] in (*SUBCOMMANDS, *_GENERAL_FLAGS):
        return words
    if words[:1] == ["help"] and not Path("help").is_file():
        return [*words[1:2], "--help"]
    if words and _is_misspelt_command(words):
        raise unknown("command", words[0], SUBCOMMANDS)
    return ["play", *words]


def _is_misspelt_command(words: list[str]) -> bool:
    """The app takes only one name, so before a second, a looser likeness is enough."""
    two_names = words[1:] and not words[1].startswith("-")
    alike = get_close_matches(words[0][:60], SUBCOMMANDS, cutoff=0.6 if two_names else 0.75)
    return bool(alike) and not words[0].startswith("-") and not Path(words[0]).exists()


def _general(version: Annotated[bool, _VERSION] = False) -> None:
    if version:
        print("tui-qlearn", __version__)


def _dispatch(words: list[str]) -> None:
    if words[0] == "debug" and "--" in words:
        at = words.index("--")
        words = [*words[:at], *(f"--script-argument={word}" for word in words[at + 1 :])]
    # --plot may stand alone, which Typer allows only of a flag that takes no value.
    words = [*word.split("=", word.startswith("--plot=")) for word in words]
    app = typer.Typer(
        cls=_Group,
        help=HELP,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_general)
    for name in [words[0]] if words[0] in SUBCOMMANDS else SUBCOMMANDS:
        app.command(name, cls=_Command)(getattr(import_module(f"tui_qlearn.cli.{name}"), name))
    app(words, prog_name="tui-qlearn")
