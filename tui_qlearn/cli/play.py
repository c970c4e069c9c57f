"""The command that opens the app."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tui_qlearn.cli import options
from tui_qlearn.errors import InputError
from tui_qlearn.maze.hints import NO_HINTS, Hints
from tui_qlearn.settings.learning import DEFAULT_AGENTS, SEED
lazy from tui_qlearn.analysis.action_orders import order_notes
lazy from tui_qlearn.experiments.setups import set_up
lazy from tui_qlearn.maze.loading import load_maze, locate
lazy from tui_qlearn.timeline.autosave import last_run_like, last_run_of_file, recent_runs
lazy from tui_qlearn.timeline.events import check_panel_count
lazy from tui_qlearn.timeline.run_reading import looks_like_run
lazy from tui_qlearn.ui.app import open_app
lazy from tui_qlearn.ui.launch import Launch
lazy from tui_qlearn.ui.terminal import require_terminal
lazy from tui_qlearn.ui.watch.pace import parse_speed

_DEFAULT_MAZE = "cliff"


@options.with_learning_flags
@options.with_reading_flags
def play(
    maze: Annotated[
        str | None,
        Argument(
            metavar="[MAZE]", help="A file, a bundled name, gym:ID or a saved run (default: cliff)"
        ),
    ] = None,
    agent: options.Agents = None,
    *,
    shared: dict[str, str],
    seed: options.Seed = None,
    overrides: options.Overrides = None,
    hints: Hints = NO_HINTS,
    paused: Annotated[bool, Option("--paused", help="Start paused")] = False,
    speed: Annotated[
        str | None,
        Option("--speed", metavar="N|max", help="Steps a second (default: slow, then rising)"),
    ] = None,
    ascii_only: options.Ascii = False,
    resume: Annotated[
        bool, Option("--resume", help="Return to the last run, or to the last on MAZE")
    ] = False,
) -> None:
    """Watch, rewind and debug the learners."""
    if maze == "-":
        raise InputError("the app needs standard input for its keys; `run -` reads a maze from it")
    is_run = bool(maze) and looks_like_run(Path(maze or ""))
    if is_run or resume:
        if agent or shared or seed or overrides:
            raise InputError("a saved run keeps its own settings; change them inside it with :set")
        if is_run:
            launch = Launch.resuming(Path(maze or ""), own=False)
        else:
            launch = Launch.resuming(_last_run(maze, hints), own=True)
    else:
        loaded = options.load(maze or _DEFAULT_MAZE, overrides, hints)
        paused |= options.take_zero_budget(shared)
        agents, budget = set_up(loaded.maze, agent or DEFAULT_AGENTS, shared)
        launch = Launch(
            replace(loaded, notes=(*order_notes(loaded.maze, agents), *loaded.notes)),
            agents,
            budget,
            SEED.parse(seed or SEED.default),
            paused=paused,
            overrides=tuple(overrides or ()),
            hints=hints,
            pinned=frozenset(shared),
        )
    launch = replace(
        launch, speed=None if speed is None else parse_speed(speed), ascii_only=ascii_only or None
    )
    check_panel_count(launch.agents)
    require_terminal()
    sys.exit(open_app(launch))


def _last_run(maze: str | None, hints: Hints) -> Path:
    if maze:
        file, _ = locate(maze)
        run = (file and last_run_of_file(file)) or last_run_like(load_maze(maze, (), hints).maze)
    else:
        run = next(iter(recent_runs()), None)
    if run is None:
        raise InputError(f"there is no run{f' on {maze}' if maze else ''} to resume")
    return run
