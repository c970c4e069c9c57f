"""`tui-qlearn sweep`"""

from typing import Annotated, Any

from typer import Argument, Option

from tui_qlearn.cli import experiment_options as flags
from tui_qlearn.cli import figures, options
from tui_qlearn.cli.destinations import opened, split_plot, takes_standard_output
from tui_qlearn.cli.output import show, show_json, tell
from tui_qlearn.cli.progress import load_kernel, stoppable, watching
from tui_qlearn.errors import InputError
from tui_qlearn.experiments.measures import DEFAULT_SEEDS, SEEDS, STATISTICS
from tui_qlearn.experiments.parallel import JOBS
from tui_qlearn.experiments.varied import MAZE, parse_varied, with_first_maze
from tui_qlearn.maze.hints import NO_HINTS, Hints
from tui_qlearn.settings.learning import DEFAULT_AGENTS, SEED
lazy from tui_qlearn.display.sweeps import sweep_figure, sweep_report
lazy from tui_qlearn.experiments.logs import csv_text
lazy from tui_qlearn.experiments.sweeping import Sweep, Trial, as_number, plan_sweep

MazeArgument = Annotated[
    str | None,
    Argument(metavar="MAZE", help="A file, a bundled name or -; none with --vary maze=A,B"),
]
Vary = Annotated[
    list[str] | None,
    Option(
        "--vary",
        metavar="KEY=A,B,C",
        help="Once or twice: a setting of the agents, the budget or the maze, and its values or "
        "a range, as in alpha=0.1:1:0.1. maze=cliff,windy varies the maze itself",
        rich_help_panel="Learning",
    ),
]
Statistic = Annotated[
    str,
    Option(
        "--measure",
        metavar="NAME",
        help=f"The number to compare. One of {', '.join(STATISTICS)}",
        rich_help_panel=flags.OUTPUT,
    ),
]
Csv = Annotated[str | None, flags.file_flag("--csv", "Write one row per result; - prints them")]


@options.with_learning_flags
@options.with_reading_flags
def sweep(
    maze: MazeArgument = None,
    figure: flags.PlotFile = None,
    vary: Vary = None,
    agents: options.Agents = None,
    *,
    shared: dict[str, str],
    seed: options.Seed = None,
    seeds: flags.Seeds = None,
    jobs: flags.Jobs = None,
    overrides: options.Overrides = None,
    hints: Hints = NO_HINTS,
    measure: Statistic = "return",
    csv: Csv = None,
    plot: flags.Plot = False,
    json: options.Json = False,
    ascii_only: options.Ascii = False,
) -> None:
    """Compare the values of one or two settings, over 30 seeds unless told otherwise."""
    source, figure = split_plot(maze, figure, plot)
    threads = flags.value(JOBS, jobs)
    varied = list(map(parse_varied, vary or ()))
    if source is None and MAZE not in dict(varied):
        raise InputError("name a maze, as in: tui-qlearn sweep cliff --vary alpha=0.1,0.5,0.9")
    varied = with_first_maze(varied, source)
    loaded = {
        name: options.load(name or source or "", overrides, hints)
        for name in dict(varied).get(MAZE, [""])
    }
    load_kernel()
    planned = plan_sweep(
        {name: one.maze for name, one in loaded.items()},
        agents or DEFAULT_AGENTS,
        varied,
        shared,
        statistic=measure,
        seeds=flags.value(SEEDS, seeds, DEFAULT_SEEDS),
        first_seed=flags.value(SEED, seed),
    )
    for one in loaded.values():
        flags.mention_reading(one)

    with stoppable():
        with opened({"--csv": csv, "--plot": figure}, json=json) as streams:
            try:
                with watching("Sweeping") as monitor:
                    planned.run(threads, monitor)
            except KeyboardInterrupt:
                if not planned.finished:
                    raise
            if csv:
                rows = [_row(planned, trial) for trial in planned.finished]
                streams["--csv"].write(
                    csv_text([list(rows[0]), *(list(row.values()) for row in rows)]).encode()
                )
            if figure:
                figures.FigureOptions(figure).write(streams, sweep_figure(planned))

        if json:
            show_json(_as_json(planned))
        elif not takes_standard_output(streams):
            show(*sweep_report(planned, ascii_only), ascii_only=ascii_only)
        if not planned.complete:
            kept, total = len(planned.finished), len(planned.trials)
            tell(f"Kept the {kept:,} of {total:,} results that were finished.")
            raise KeyboardInterrupt


def _row(swept: Sweep, trial: Trial) -> dict[str, Any]:
    mean, low, high, runs = trial.estimate
    return {
        "agent": trial.agent.spec,
        **{one.key: _typed(value) for one, value in zip(swept.varied, trial.values, strict=True)},
        "measure": swept.statistic,
        "mean": flags.or_none(mean),
        "low": flags.or_none(low),
        "high": flags.or_none(high),
        "runs": runs,
        "seeds": len(swept.seeds),
    }


def _as_json(swept: Sweep) -> dict[str, Any]:
    return {
        "seconds": swept.seconds,
        "complete": swept.complete,
        "vary": {key: list(map(_typed, values)) for key, values in swept.varied},
        "results": [
            _row(swept, trial)
            | {
                "settings": trial.agent.settings,
                "capped_runs": int(trial.capped.sum()),
                "by_seed": list(map(flags.or_none, trial.by_seed.tolist())),
            }
            for trial in swept.finished
        ],
    }


def _typed(value: str) -> float | str:
    """A number where it is one. A file's name that a spreadsheet would run gets a ./ in front."""
    number = as_number(value)
    if number is None:
        return f"./{value}" if value.startswith(("=", "+", "-", "@")) else value
    return int(value) if value.isdecimal() else number
