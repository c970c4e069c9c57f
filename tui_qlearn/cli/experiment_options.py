"""Flags that `run`, `sweep` and `lesson` share."""

import math
from typing import Annotated, Any

from typer import Argument, Option

from tui_qlearn.cli.output import tell
from tui_qlearn.experiments.measures import SEEDS
from tui_qlearn.experiments.parallel import JOBS
from tui_qlearn.settings.declaration import Setting
lazy from tui_qlearn.maze.loading import Loaded

OUTPUT = "Output"


def number_flag(setting: Setting, panel: str) -> object:
    return Option(f"--{setting.key}", help=setting.help, metavar="N", rich_help_panel=panel)


def file_flag(flag: str, text: str, metavar: str = "FILE") -> object:
    return Option(flag, help=text, metavar=metavar, rich_help_panel=OUTPUT)


def value(setting: Setting, given: str | None, default: int | None = None) -> Any:
    """What a flag says, or else `default`, or else the setting's own default."""
    return (default or setting.default) if given is None else setting.parse(given)


Seeds = Annotated[str | None, number_flag(SEEDS, "Learning")]
Jobs = Annotated[str | None, number_flag(JOBS, "Learning")]
Plot = Annotated[
    bool,
    Option(
        "--plot",
        metavar="",
        help="Print the charts. Followed by FILE.png, .svg or .pdf, write a figure instead",
        rich_help_panel=OUTPUT,
    ),
]
PlotFile = Annotated[str | None, Argument(hidden=True, metavar="FIGURE")]


def mention_reading(loaded: Loaded) -> None:
    if loaded.form:
        tell(f"Read as: {loaded.form}")
    for note in loaded.notes:
        tell(f"warning: {note}")


def or_none(number: float) -> float | None:
    """JSON and CSV have no NaN."""
    return number if math.isfinite(number) else None
