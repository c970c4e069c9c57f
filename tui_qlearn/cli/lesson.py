"""`tui-qlearn lesson`"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option
lazy from msgspec.structs import replace
lazy from rich.table import Table
lazy from rich.text import Text

from tui_qlearn.cli import experiment_options as flags
from tui_qlearn.cli import figures, options
from tui_qlearn.cli.destinations import opened, split_plot
from tui_qlearn.cli.output import show
from tui_qlearn.cli.progress import load_kernel, stoppable, watching
from tui_qlearn.errors import InputError
from tui_qlearn.experiments.measures import SEEDS
from tui_qlearn.experiments.parallel import JOBS
from tui_qlearn.settings.learning import SEED
lazy from tui_qlearn.display.lessons import lesson_figure, lesson_report
lazy from tui_qlearn.experiments.lessons.prepare import prepare_lesson
lazy from tui_qlearn.experiments.lessons.reading import bundled_lessons, read_lesson
lazy from tui_qlearn.experiments.lessons.running import run_lesson
lazy from tui_qlearn.experiments.lessons.schema import Lesson
lazy from tui_qlearn.maze.reading import naming
lazy from tui_qlearn.ui.app import open_app
lazy from tui_qlearn.ui.launch import Launch
lazy from tui_qlearn.ui.terminal import require_terminal

Name = Annotated[str | None, Argument(metavar="NAME", help="A bundled lesson, or a TOML file")]
Report = Annotated[
    bool,
    Option(
        "--report",
        metavar="",
        help="Print its charts and findings instead",
        rich_help_panel=flags.OUTPUT,
    ),
]


def lesson(
    name: Name = None,
    figure: flags.PlotFile = None,
    report: Report = False,
    plot: flags.Plot = False,
    animate: figures.Animate = None,
    values: figures.ShadeValues = False,
    xlim: figures.XLimits = None,
    ylim: figures.YLimits = None,
    seed: options.Seed = None,
    seeds: flags.Seeds = None,
    jobs: flags.Jobs = None,
    ascii_only: options.Ascii = False,
) -> None:
    """List the lessons, or open one in the app."""
    name, figure = split_plot(name, figure, plot)
    drawing = figures.FigureOptions.parse(figure, animate, xlim, ylim, values)
    if name is None:
        if report or plot or animate:
            raise InputError("name a lesson, as in: tui-qlearn lesson cliff --report")
        _list(ascii_only)
        return
    chosen, path = read_lesson(name)
    first_seed = chosen.seed if seed is None else SEED.parse(seed)
    chosen = replace(chosen, seed=first_seed, seeds=flags.value(SEEDS, seeds, chosen.seeds))
    if report or plot or animate:
        _report(chosen, path, drawing, flags.value(JOBS, jobs), ascii_only)
    elif seeds is not None or jobs is not None:
        raise InputError("--seeds and --jobs go with --report")
    else:
        _open(chosen, path, name, ascii_only)


def _list(ascii_only: bool) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    for name, one in bundled_lessons().items():
        table.add_row(name, one.title)
    usage = "Open one with `tui-qlearn lesson NAME`, or add --report for its findings."
    show(table, "", Text(usage, "dim"), ascii_only=ascii_only)


def _report(
    chosen: Lesson, path: Path, drawing: figures.FigureOptions, jobs: int | None, ascii_only: bool
) -> None:
    load_kernel()
    with stoppable():
        with watching("Training"):
            prepared = prepare_lesson(chosen, path)
        with opened(drawing.outputs) as streams:
            with naming(path.name), watching("Learning") as monitor:
                outcome = run_lesson(prepared.lesson, prepared.setup, jobs, monitor)
            if streams:
                drawing.write(streams, lesson_figure(outcome), outcome.charted)
    with stoppable():
        parts = lesson_report(outcome, charts=not streams, ascii_only=ascii_only)
        show(*parts, ascii_only=ascii_only)


def _open(chosen: Lesson, path: Path, name: str, ascii_only: bool) -> None:
    try:
        require_terminal()
    except InputError as error:
        advice = f"With no terminal, use: tui-qlearn lesson {name} --report"
        raise InputError(f"{error}\n{advice}") from error
    with watching("Training") if chosen.tables else nullcontext():
        prepared = prepare_lesson(chosen, path)

    raise Exit(open_app(Launch.of_lesson(prepared, ascii_only or None)))
