"""Flags that several commands share."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import wraps
from inspect import Signature, signature
from typing import Annotated, Any

from typer import Argument, Option

from tui_qlearn.maze.hints import Hints
from tui_qlearn.settings.algorithms import ALGORITHMS
from tui_qlearn.settings.learning import AGENT_SETTINGS, BUDGET_SETTINGS, SEED
lazy from tui_qlearn.cli.progress_display import show_progress
lazy from tui_qlearn.maze.loading import Loaded, load_maze

_Command = Callable[..., None]

_LEARNING = "Learning"
_READING = "Reading the maze"


def _declared(key: str) -> object:
    """Taken as text, so that the declaration alone checks it and words the error."""
    setting = (AGENT_SETTINGS | BUDGET_SETTINGS | {"seed": SEED})[key]
    metavar = "N" if setting.kind == "integer" else "X"
    return Option(f"--{key}", help=setting.help, metavar=metavar, rich_help_panel=_LEARNING)


def _reading(flag: str, metavar: str, text: str) -> object:
    return Option(flag, metavar=metavar, help=text, rich_help_panel=_READING)


MazeArgument = Annotated[
    str, Argument(metavar="MAZE", help="A file, a bundled name, gym:ID, or - for standard input")
]
Agents = Annotated[
    list[str] | None,
    Option(
        "--agent",
        metavar="SPEC",
        help=f"Repeatable: a learner and its settings, such as sarsa,alpha=0.1. "
        f"Learners: {', '.join(ALGORITHMS)}. Settings: {', '.join(AGENT_SETTINGS)}",
        rich_help_panel=_LEARNING,
    ),
]
Gamma = Annotated[str | None, _declared("gamma")]
Seed = Annotated[str | None, _declared("seed")]
Overrides = Annotated[
    list[str] | None,
    _reading("--set", "KEY=VALUE", "Override a maze setting, such as rewards.step=-0.04"),
]
_HINT_FLAGS = {
    "wall": ("CELLS", "Walls: characters, or numbers as -1,9"),
    "floor": ("CELLS", "Floor: characters or numbers"),
    "start": ("X", "The start: a cell or row,col"),
    "goal": ("X", "The goal: a cell or row,col"),
    "hole": ("CELLS", "Holes: characters or numbers"),
    "encoding": ("NAME", "The file's, such as cp1252"),
}
Json = Annotated[bool, Option("--json", metavar="", help="Print JSON")]
Ascii = Annotated[bool, Option("--ascii", metavar="", help="Draw with ASCII characters only")]


def given(**flags: str | None) -> dict[str, str]:
    """The flags that were used."""
    return {key: value for key, value in flags.items() if value is not None}


def take_zero_budget(shared: dict[str, str]) -> bool:
    """Whether no learning is wanted. If so, that budget is taken out of the settings."""
    zeros = [key for key in ("steps", "episodes") if shared.get(key) == "0"]
    for key in zeros:
        del shared[key]
    return bool(zeros)


def _flag_group(
    group: str, gather: Callable[..., object], flags: Mapping[str, object]
) -> Callable[[_Command], _Command]:
    """Typer sees these flags in place of one parameter, which gets their values from `gather`."""

    def decorate(command: _Command) -> _Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            arguments[group] = gather(**{name: arguments.pop(name) for name in flags})
            command(**arguments)

        parameters = list(signature(command).parameters.values())
        at = [parameter.name for parameter in parameters].index(group)
        parameters[at : at + 1] = (
            parameters[at].replace(name=name, default=None, annotation=Annotated[str | None, flag])
            for name, flag in flags.items()
        )
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


with_reading_flags = _flag_group(
    "hints", Hints, {name: _reading(f"--{name}", *texts) for name, texts in _HINT_FLAGS.items()}
)
with_learning_flags = _flag_group(
    "shared",
    given,
    {key: _declared(key) for key in ("alpha", "gamma", "epsilon", *BUDGET_SETTINGS)},
)


def load(maze: str, overrides: list[str] | None, hints: Hints) -> Loaded:
    with nullcontext() if maze == "-" else show_progress("Reading the maze"):
        return load_maze(maze, overrides or (), hints)
