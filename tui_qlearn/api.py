"""The functions for scripts and notebooks. The commands call the same code underneath.

`**settings` are agent keys, with `lambda_` for lambda, and `episodes` or `steps`.
Bad input raises InputError, which is a ValueError.
"""

import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tui_qlearn.errors import InputError
from tui_qlearn.experiments.measures import DEFAULT_SEEDS, MAIN_MEASURES, TRIAL_SECONDS
from tui_qlearn.experiments.setups import set_up
from tui_qlearn.experiments.varied import MAZE, make_varied
from tui_qlearn.learning.records import Records, explored, record_type
from tui_qlearn.learning.tables import as_table
from tui_qlearn.maze.defaults import default_gamma
from tui_qlearn.maze.hints import Hints
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.rows import format_cells
from tui_qlearn.maze.sources import MazeSource, load_source
from tui_qlearn.settings.arguments import make_argument_error, require_mapping, require_type
from tui_qlearn.settings.declaration import LARGEST_COUNT, Setting
from tui_qlearn.settings.learning import AGENT_SETTINGS, DEFAULT_AGENTS, SEED
from tui_qlearn.world.actions import rank_actions
lazy from tui_qlearn.analysis import exact
lazy from tui_qlearn.analysis.action_orders import order_note, order_notes
lazy from tui_qlearn.analysis.exact import Solution
lazy from tui_qlearn.analysis.grades import Grade, grade_policy
lazy from tui_qlearn.experiments import comparing
lazy from tui_qlearn.experiments.advice import Advice, advise_all
lazy from tui_qlearn.experiments.results import Comparison
lazy from tui_qlearn.experiments.runs import trained
lazy from tui_qlearn.experiments.sweeping import Sweep, plan_sweep
lazy from tui_qlearn.learning.agent import Budget
lazy from tui_qlearn.learning.learner import Learner
lazy from tui_qlearn.learning.learners import make_learner
lazy from tui_qlearn.timeline.run_reading import read_run
lazy from tui_qlearn.timeline.timeline import Timeline

Cells = str | float | Sequence[str | float] | None

_COUNT = Setting("count", "integer", 1, "Steps to take and return", 0, 10**7)
_SECONDS = replace(TRIAL_SECONDS, key="seconds")


def load_maze(
    source: MazeSource,
    settings: Mapping[str, object] | None = None,
    *,
    wall: Cells = None,
    floor: Cells = None,
    start: Cells = None,
    goal: Cells = None,
    hole: Cells = None,
    encoding: str | None = None,
) -> Maze:
    """From a bundled name, a path, a sequence of rows, text, gym:ID or a Gymnasium environment.

    Text is a string with a line break.
    `settings` are those of --set, as in {"slip": 0.2, "rewards.step": -0.04}.
    `wall`, `floor` and `hole` are characters, a number or a list of numbers.
    `start` and `goal` are a character, a number or (row, col).
    """
    settings = None if settings is None else require_mapping("settings", settings)
    require_type("encoding", encoding, str | None, "None or the name of an encoding")
    markers = {"wall": wall, "floor": floor, "start": start, "goal": goal, "hole": hole}
    hints = Hints(
        **{name: format_cells(name, cells) for name, cells in markers.items()}, encoding=encoding
    )
    return load_source("source", source, settings, hints)


def train(
    maze: MazeSource, agent: str = "q-learning", *, seed: int = 0, **settings: Any
) -> Learner:
    """A learner that has used its budget. With `steps=0`, one that has not begun."""
    maze, seed, shared = load_source("maze", maze), SEED.parse(seed), _shared(settings)
    unused = [key for key in ("steps", "episodes") if _is_zero(shared.get(key))]
    (chosen,), budget = set_up(maze, [_require_spec(agent)], shared | dict.fromkeys(unused))
    for key in shared.keys() & AGENT_SETTINGS.keys():
        chosen.require(key)
    for note in order_notes(maze, [chosen]):
        warnings.warn(note, stacklevel=2)
    if unused:
        return make_learner(maze, chosen, seed)
    learner = trained(maze, chosen, budget, seed)
    budget = budget.resolve_for_agent(chosen, maze)
    if budget.is_ended_by_step_cap(learner.episodes, learner.steps):
        _warn_of_step_cap(budget)
    return learner


def step(learner: Learner, count: int = 1) -> Records:
    """Move a learner on. Returns a row for each step, with the columns of --trace and `explored`.

    Actions are indices into `maze.actions`; `next_action` is -1 unless the update used one.
    """
    require_type("learner", learner, Learner, "a Learner from train or open_run")
    maze, done = learner.maze, 0
    columns, copied = _step_columns(tuple(maze.coordinates(np.zeros(0, np.uint32))))
    rows = np.zeros(_COUNT.parse(count), columns)
    for piece in learner.record(len(rows)):
        steps = piece.steps
        part, done = rows[done : done + len(steps)], done + len(steps)
        for name in copied:
            part[name] = steps[name]
        for name, both in maze.coordinates(np.array([steps["state"], steps["next_state"]])).items():
            part[name], part[f"next_{name}"] = both
        part["next_action"] = steps["next_action"].view(np.int8)  # NO_ACTION becomes -1
        part["explored"] = explored(steps)
    return rows[:done]


@cache
def _step_columns(place: tuple[str, ...]) -> tuple[np.dtype[np.void], tuple[str, ...]]:
    """The type of a row, and the columns that the kernel's records have too."""
    first = dict.fromkeys(("step", "episode", *place, "action"), "i8") | {"reward": "f8"}
    last = {
        **dict.fromkeys(("terminated", "truncated"), "?"),
        **dict.fromkeys(("q_before", "target", "q_after"), "f8"),
    }
    landing = dict.fromkeys((*(f"next_{name}" for name in place), "next_action"), "i8")
    columns = record_type(**first, **landing, **last, explored="?")
    return columns, ("step", "episode", "action", "reward", *last)


def solve(maze: MazeSource, gamma: float | None = None, *, epsilon: float = 0.0) -> Solution:
    """Q*, or with `epsilon` the best epsilon-greedy values. Gamma defaults to the maze's."""
    maze = load_source("maze", maze)
    return exact.solve(maze, default_gamma(maze) if gamma is None else gamma, epsilon=epsilon)


def compare(
    maze: MazeSource,
    agents: Sequence[str] = DEFAULT_AGENTS,
    *,
    seeds: int = DEFAULT_SEEDS,
    seed: int = 0,
    measures: Collection[str] = MAIN_MEASURES,
    jobs: int | None = None,
    **settings: Any,
) -> Comparison:
    """Run each agent with seeds `seed` onward, keeping every run's summary and curves."""
    maze, measures = load_source("maze", maze), _parse_strings("measures", measures)
    chosen, budget = set_up(maze, _parse_strings("agents", agents), _shared(settings))
    comparison = comparing.compare(
        maze, chosen, budget, seeds=seeds, first_seed=seed, measures=measures, jobs=jobs
    )
    for result in comparison.results:
        if any(run.capped for run in result.runs):
            _warn_of_step_cap(comparison.get_budget(result))
    return comparison


def grade(source: Learner | MazeSource, table: ArrayLike | None = None) -> Grade:
    """How well the greedy policy does in one episode: of a learner, or of a table on a maze."""
    if isinstance(source, Learner):
        if table is not None:
            raise make_argument_error("table", table, "None when source is a Learner")
        return grade_policy(source.maze, source.layout, source.greedy)
    maze = load_source("source", source)
    if not (checked := as_table("table", table, maze)):
        raise make_argument_error("table", table, "an array when source is a maze")
    if note := order_note(maze, checked, any_order=False):  # a script may call this in a loop
        warnings.warn(note, stacklevel=2)
    return grade_policy(maze, 0, rank_actions(checked.values.reshape(-1, len(maze.actions)))[1])


def advise(
    maze: MazeSource,
    agent: str = "q-learning",
    *,
    seeds: int = 20,
    seed: int = 0,
    seconds: float = TRIAL_SECONDS.default,
    jobs: int | None = None,
    **settings: Any,
) -> Advice | None:
    """Run an agent, and if it fails, try remedies for about `seconds`. None if it does well."""
    maze, seconds = load_source("maze", maze), _SECONDS.parse(seconds)
    chosen, budget = set_up(maze, [_require_spec(agent)], _shared(settings))
    found = comparing.compare(
        maze, chosen, budget, seeds=seeds, first_seed=seed, measures=(), diagnosed=True, jobs=jobs
    )
    return advise_all(found, seconds, jobs)[0]


def sweep(
    maze: MazeSource | None,
    vary: Mapping[str, Iterable[object]],
    agents: Sequence[str] = DEFAULT_AGENTS,
    *,
    measure: str = "return",
    seeds: int = DEFAULT_SEEDS,
    seed: int = 0,
    jobs: int | None = None,
    **settings: Any,
) -> Sweep:
    """Run each agent across the values of one or two settings, or ranges such as "0.1:1:0.1".

    With `maze=None`, vary "maze" over several.
    """
    require_type("measure", measure, str, "the name of a measure")
    vary = _shared(require_mapping("vary", vary))
    listed = {key: _listed(values) for key, values in vary.items()}
    if MAZE in listed:
        mazes = _load_varied_mazes(maze, listed[MAZE])
        listed[MAZE] = list(mazes)
    elif maze is None:
        raise InputError('name a maze, or vary "maze" over several')
    else:
        mazes = {"": load_source("maze", maze)}
    varied = [make_varied(key, values) for key, values in listed.items()]
    planned = plan_sweep(
        mazes,
        _parse_strings("agents", agents),
        varied,
        _shared(settings),
        statistic=measure,
        seeds=seeds,
        first_seed=seed,
    )
    planned.run(jobs)
    if any(trial.capped.any() for trial in planned.trials):
        warnings.warn("the default step cap ended some runs early: pass episodes", stacklevel=2)
    return planned


def open_run(path: str | PathLike[str], step: int | None = None) -> list[Learner]:
    """The learners of a saved run, one for each panel, at the saved step or at another."""
    require_type("path", path, str | PathLike, "the path of a saved run")
    timeline = Timeline.resume(read_run(Path(path)))
    if step is not None:
        last = min(timeline.setup.last_step, LARGEST_COUNT)
        timeline.goto(Setting("step", "integer", None, "", 0, last).parse(step))
    for track in timeline.tracks:
        if track.mismatch is not None:
            warnings.warn(track.mismatch_text, stacklevel=2)
    return [track.learner for track in timeline.tracks]


def _warn_of_step_cap(budget: Budget) -> None:
    warnings.warn(
        f"the default cap of {budget.steps:,} steps ended a run early: "
        f"episodes={budget.episodes} lifts the cap",
        stacklevel=3,
    )


def _load_varied_mazes(first: MazeSource | None, sources: list[MazeSource]) -> dict[str, Maze]:
    """Return the mazes by name, starting with `first` unless it is one of `sources`.

    A name or a path is kept as given. Other mazes use their own names, or their positions.
    """
    loaded = [
        (source, load_source(f"vary['maze'][{index}]", source))
        for index, source in enumerate(sources)
    ]
    if first is not None:
        first_maze = load_source("maze", first)
        if all(maze != first_maze for _, maze in loaded):
            loaded.insert(0, (first, first_maze))
    mazes: dict[str, Maze] = {}
    for position, (source, maze) in enumerate(loaded, 1):
        is_name = isinstance(source, str | PathLike) and "\n" not in str(source)
        name = str(source) if is_name else maze.name or f"maze {position}"
        mazes[f"{name} ({position})" if name in mazes else name] = maze
    return mazes


def _shared(settings: Mapping[str, Any]) -> dict[str, Any]:
    if {"lambda", "lambda_"} <= settings.keys():
        raise InputError("lambda is set twice")
    return {"lambda" if key == "lambda_" else key: value for key, value in settings.items()}


def _listed(given: Any) -> list[Any]:
    """Return the items of an iterable. A scalar, a string or a mapping is a single item."""
    is_single = isinstance(given, str | bytes | Mapping) or not np.iterable(given)
    return [given] if is_single else list(given)


def _parse_strings(parameter: str, value: object) -> list[str]:
    strings = list(value) if isinstance(value, Mapping) else _listed(value)
    if not all(isinstance(item, str) for item in strings):
        raise make_argument_error(parameter, value, "a string or a sequence of strings")
    return strings


def _require_spec(agent: str) -> str:
    return require_type("agent", agent, str, 'a spec such as "sarsa,alpha=0.1"')


def _is_zero(value: object) -> bool:
    return isinstance(value, int | float | np.number) and value is not False and bool(value == 0)
