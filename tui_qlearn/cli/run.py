"""`tui-qlearn run`"""

from dataclasses import replace
from typing import Annotated, Any

from typer import Option

from tui_qlearn.cli import experiment_options as flags
from tui_qlearn.cli import figures, options
from tui_qlearn.cli.destinations import opened, split_plot, takes_standard_output
from tui_qlearn.cli.output import show, show_json, tell
from tui_qlearn.cli.progress import load_kernel, stoppable, watching
from tui_qlearn.cli.progress_display import show_progress
from tui_qlearn.errors import InputError
from tui_qlearn.experiments.measures import ERRORS, MEASURES, SEEDS, SMOOTH, TRIAL_SECONDS, known
from tui_qlearn.experiments.parallel import JOBS
from tui_qlearn.maze.hints import NO_HINTS, Hints
from tui_qlearn.settings.learning import BUDGET_SETTINGS, DEFAULT_AGENTS, SEED
lazy from tui_qlearn.analysis.action_orders import order_notes
lazy from tui_qlearn.cli.grading import report_tables
lazy from tui_qlearn.display.reports import comparison_picture, summary
lazy from tui_qlearn.experiments import logs
lazy from tui_qlearn.experiments.advice import Advice, advise_all
lazy from tui_qlearn.experiments.comparing import compare
lazy from tui_qlearn.experiments.results import Comparison, main_measures
lazy from tui_qlearn.experiments.setups import set_up
lazy from tui_qlearn.experiments.table_files import write_table

Trace = Annotated[str | None, flags.file_flag("--trace", "Write one row per step; - prints them")]
Csv = Annotated[str | None, flags.file_flag("--csv", "Write one row per episode; - prints them")]
SaveQ = Annotated[
    str | None, flags.file_flag("--save-q", "Write the table of a single learner", "FILE.npy")
]
Measures = Annotated[
    list[str] | None,
    Option(
        "--measure",
        metavar="NAME",
        help=f"Repeatable: what to chart, or to add to --json. One of {', '.join(MEASURES)}",
        rich_help_panel=flags.OUTPUT,
    ),
]
Smooth = Annotated[str | None, flags.number_flag(SMOOTH, flags.OUTPUT)]
TrialSeconds = Annotated[str | None, flags.number_flag(TRIAL_SECONDS, "Learning")]

_RUN_KEYS = (
    "seed",
    "steps",
    "episodes",
    "goals",
    "mean_return_last_100",
    "greedy_steps",
    "greedy_success",
    "greedy_return",
)


@options.with_learning_flags
@options.with_reading_flags
def run(
    maze: options.MazeArgument,
    figure: flags.PlotFile = None,
    agents: options.Agents = None,
    *,
    shared: dict[str, str],
    seed: options.Seed = None,
    seeds: flags.Seeds = None,
    jobs: flags.Jobs = None,
    trial_seconds: TrialSeconds = None,
    overrides: options.Overrides = None,
    hints: Hints = NO_HINTS,
    trace: Trace = None,
    csv: Csv = None,
    save_q: SaveQ = None,
    plot: flags.Plot = False,
    animate: figures.Animate = None,
    values: figures.ShadeValues = False,
    xlim: figures.XLimits = None,
    ylim: figures.YLimits = None,
    measure: Measures = None,
    smooth: Smooth = None,
    json: options.Json = False,
    ascii_only: options.Ascii = False,
) -> None:
    """Learn with no screen, and print how each agent did."""
    source, figure = split_plot(maze, figure, plot)
    if source is None:
        raise InputError("name a maze, as in: tui-qlearn run cliff")
    drawing = figures.FigureOptions.parse(figure, animate, xlim, ylim, values)
    if json and plot and not figure:
        raise InputError("--json and --plot would both print: use --plot FILE.png, or --measure")
    measures = [known(name.strip(), MEASURES) for word in measure or () for name in word.split(",")]
    if not measures and (plot or smooth or animate):
        # A figure's depend on the maze. Steps stand in for a return that proves to be flat.
        measures = [] if figure else ["return"] if json else ["return", "steps"]
    seconds = flags.value(TRIAL_SECONDS, trial_seconds)
    count, first_seed = flags.value(SEEDS, seeds), flags.value(SEED, seed)
    threads, window = flags.value(JOBS, jobs), flags.value(SMOOTH, smooth)
    loaded = options.load(source, overrides, hints)
    maze_flags = [f"--{flag}={value}" for flag, value in options.given(**vars(hints)).items()]
    maze_flags += (*("--set", override) for override in overrides or ())
    unlearned = options.take_zero_budget(shared)
    chosen, budget = set_up(loaded.maze, agents or DEFAULT_AGENTS, shared)
    if measures and not measure and any(agent.algorithm.plans for agent in chosen):
        measures = ["target-error"]  # a planner earns no returns
    for note in order_notes(loaded.maze, chosen):
        tell(note)
    if unlearned:
        if trace or csv or save_q or figure or animate:
            raise InputError("with no steps, a table is only graded: there are no files to write")
        report_tables(loaded.maze, chosen, json, ascii_only)
        return
    if save_q is not None and len(chosen) * count > 1:
        raise InputError(
            f"--save-q writes one learner's table, and this run has {len(chosen) * count:,}: "
            "give one --agent and one seed"
        )
    flags.mention_reading(loaded)

    outputs = {"--trace": trace, "--csv": csv, "--save-q": save_q} | drawing.outputs
    with stoppable():
        with opened(outputs, json=json) as streams:
            load_kernel()
            if figure and not measures:
                measures = list(main_measures(loaded.maze, chosen))

            files = (
                logs.OrderedFile(streams[flag], str(outputs[flag]), header)
                if flag in streams
                else None
                for flag, header in (
                    ("--trace", logs.trace_header(loaded.maze)),
                    ("--csv", logs.EPISODE_HEADER),
                )
            )
            with watching("Learning") as monitor:
                found = compare(
                    loaded.maze,
                    chosen,
                    budget,
                    seeds=count,
                    first_seed=first_seed,
                    measures=measures,
                    diagnosed=True,
                    logs=logs.Logs(*files),
                    jobs=threads,
                    monitor=monitor,
                )
            if save_q:
                learner = found.results[0].first
                with show_progress("Writing the table"):
                    write_table(
                        streams["--save-q"], save_q, learner.maze, learner.layout, learner.q
                    )
            if figure or animate:
                drawing.write(streams, comparison_picture(found, measures, window), found)

        reported = json or not takes_standard_output(streams)
        with watching("Trying remedies") as monitor:
            advice = advise_all(found, seconds if reported else 0, threads, monitor)
        if reported:
            with watching("Solving"):
                for result in found.results:
                    _ = result.best  # cached for the report
        if set(measures) & set(ERRORS):
            for reason in {result.unsolvable for result in found.results} - {""}:
                tell(f"There are no exact values to measure the error against: {reason}")
        if json:
            curves = [] if (figure or animate) and not measure else measures
            show_json(_as_json(found, advice, maze_flags, curves, window or 1))
        elif reported:
            pictures = []
            if measures and not figure and (plot or not animate):
                picture = drawing.shape(comparison_picture(found, measures, window, ascii_only))
                pictures = [picture if measure else replace(picture, charts=picture.charts[:1])]
            show(
                *summary(found, advice, ["tui-qlearn", "run", source, *maze_flags]),
                *pictures,
                ascii_only=ascii_only,
            )


def _remedy_as_json(advice: Advice | None, maze_flags: list[str]) -> dict[str, Any] | None:
    if not (advice and advice.after):
        return None
    return {
        "agent": advice.after.attempt.agent.spec,
        "flags": advice.after.attempt.flags(maze_flags),
        "before": advice.before.success,
        "after": advice.after.success,
        "seeds": len(advice.after.runs),
    }


def _as_json(
    found: Comparison,
    advice: list[Advice | None],
    maze_flags: list[str],
    measures: list[str],
    smooth: int,
) -> dict[str, Any]:
    agents: list[dict[str, Any]] = [
        {
            "name": result.agent.spec,
            "settings": result.agent.settings,
            "sources": {key: result.agent.sources[key] for key in result.agent.settings},
            "best_success": best.success if (best := result.best) else None,
            "best_return": best.mean_return if best else None,
            "best_exact": best.exact if best else None,
            "converged": result.first.finished if result.agent.algorithm.plans else None,
            "advice": _remedy_as_json(advised, maze_flags),
            "advice_text": advised and str(advised),
            "runs": [
                {key: getattr(run, key) for key in _RUN_KEYS}
                | {
                    "greedy_exact": run.grade.exact,
                    "capped": run.capped,
                    "diagnosis": run.diagnosis and str(run.diagnosis),
                }
                for run in result.runs
            ],
        }
        for result, advised in zip(found.results, advice, strict=True)
    ]
    for measure in measures:
        for agent, curve in zip(agents, found.curves(measure, smooth), strict=True):
            columns = {found.schedule.unit: curve.x} | {
                key: getattr(curve, key) for key in ("mean", "low", "high", "runs")
            }
            agent.setdefault("curves", {})[measure] = {
                key: list(map(flags.or_none, column.tolist())) for key, column in columns.items()
            }
    budget = {key: found.budget.limits.get(key) for key in BUDGET_SETTINGS}
    return {"seconds": found.seconds, "budget": budget, "agents": agents}
