"""The flags that shape a figure or ask for an animation, and writing both."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, BinaryIO, Self

from typer import Option

from tui_qlearn.cli.experiment_options import OUTPUT, file_flag
from tui_qlearn.cli.output import tell
from tui_qlearn.cli.progress_display import show_progress
from tui_qlearn.display.figure_files import check_figure
from tui_qlearn.errors import InputError
lazy from tui_qlearn.display.animation import frames
lazy from tui_qlearn.display.figures import write_animation, write_figure
lazy from tui_qlearn.display.pictures import VALUES, Picture
lazy from tui_qlearn.experiments.results import Comparison

if TYPE_CHECKING:  # `dataclass` evaluates annotations, which would resolve a lazy import
    from tui_qlearn.display.chart import Limits


def _limits_flag(flag: str, text: str) -> object:
    return Option(flag, metavar="LOW:HIGH", help=text, rich_help_panel=OUTPUT)


Animate = Annotated[
    str | None, file_flag("--animate", "Write an animation of the learning", "FILE.gif")
]
XLimits = Annotated[str | None, _limits_flag("--xlim", "The charts' range of episodes or steps")]
YLimits = Annotated[
    list[str] | None, _limits_flag("--ylim", "A chart's range, as in -100:0. Repeat for the next")
]
ShadeValues = Annotated[
    bool,
    Option("--values", metavar="", help="Shade a figure's mazes by value", rich_help_panel=OUTPUT),
]


@dataclass(frozen=True)
class FigureOptions:
    figure: str | None = None
    animation: str | None = None
    x_limits: Limits = (None, None)
    y_limits: Sequence[Limits] = ()
    values: bool = False

    @classmethod
    def parse(
        cls,
        figure: str | None,
        animation: str | None,
        xlim: str | None,
        ylim: list[str] | None,
        values: bool,
    ) -> Self:
        if animation is not None:
            check_figure("--animate", animation, (".gif",))
        if values and not (figure or animation):
            raise InputError("--values goes with --plot FILE.png")
        y_limits = [_limits("--ylim", text) for text in ylim or ()]
        return cls(figure, animation, _limits("--xlim", xlim or ":"), y_limits, values)

    @property
    def outputs(self) -> dict[str, str | None]:
        return {"--plot": self.figure, "--animate": self.animation}

    def shape(self, picture: Picture) -> Picture:
        y_limits = [*self.y_limits, *[(None, None)] * len(picture.charts)]
        charts = [
            replace(chart, x_limits=self.x_limits, y_limits=limits)
            for chart, limits in zip(picture.telling_first, y_limits, strict=False)
        ]
        return replace(picture, charts=charts, shading=VALUES if self.values else picture.shading)

    def write(
        self, streams: Mapping[str, BinaryIO], picture: Picture, found: Comparison | None = None
    ) -> None:
        """An animation needs the comparison that the picture shows."""
        picture, warnings = self.shape(picture), []
        if self.figure:
            with show_progress("Drawing"):
                warnings += write_figure(streams["--plot"], self.figure, picture)
        if self.animation and found:
            with show_progress("Animating") as report_fraction:
                pictures = frames(found, picture, report_fraction)
                warnings += write_animation(streams["--animate"], pictures)
        for warning in set(warnings):
            tell(f"warning: {warning}")


def _limits(flag: str, text: str) -> Limits:
    mistake = InputError(f"{flag} takes LOW:HIGH, as in -100:0 or :200, not '{text}'")
    try:
        low, high = (float(end) if end.strip() else None for end in text.split(":"))
    except ValueError:
        raise mistake from None
    given = [end for end in (low, high) if end is not None]
    if not all(map(math.isfinite, given)) or given != sorted(set(given)):
        raise mistake
    return low, high
