"""The same agents across the values of one or two settings. The maze can be one of them."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import isfinite, prod
from numbers import Integral

import numpy as np

from tui_qlearn.analysis.grades import QUICK, THOROUGH
from tui_qlearn.errors import InputError, printable, unknown
from tui_qlearn.experiments.curve_recorder import MOST_PROBES, Schedule
from tui_qlearn.experiments.intervals import Interval, interval
from tui_qlearn.experiments.measures import (
    CURVE_NEEDED,
    DEFAULT_SEEDS,
    ERRORS,
    SEEDS,
    STATISTICS,
    direction,
    known,
)
from tui_qlearn.experiments.parallel import Monitor, Worker, in_parallel, threads_for
from tui_qlearn.experiments.results import agent_labels, clear_winner
from tui_qlearn.experiments.runs import Job
from tui_qlearn.experiments.scales import scale_of
from tui_qlearn.experiments.setups import set_up
from tui_qlearn.experiments.varied import MAZE, TypedValue, Varied, get_label, with_ranges
from tui_qlearn.learning.agent import Agent, Budget, parse_spec
from tui_qlearn.maze.imported import ImportedMaze
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.overrides import Override, make_override
from tui_qlearn.maze.reading import with_overrides
from tui_qlearn.settings.arguments import make_argument_error, require_type
from tui_qlearn.settings.learning import AGENT_SETTINGS, BUDGET_SETTINGS, SEED
from tui_qlearn.settings.maze import MAZE_SETTINGS, REWARD_SETTINGS
from tui_qlearn.world.model import Values

MOST_COMBINATIONS, MOST_RUNS = 10_000, 10_000_000
_MAZE_KEYS = [key for key in MAZE_SETTINGS if key != "name"]
_MAZE_KEYS += ["wind", *(f"rewards.{key}" for key in REWARD_SETTINGS)]


@dataclass(frozen=True, eq=False)
class Trial:
    """One agent with one combination of values."""

    label: str
    values: tuple[str, ...]
    agent: Agent
    budget: Budget
    maze: Maze
    statistic: str
    by_seed: Values
    """The statistic of each run. NaN where it has none."""
    done: np.ndarray[tuple[int], np.dtype[np.bool_]]
    capped: np.ndarray[tuple[int], np.dtype[np.bool_]]
    """[seed]: whether the default step cap ended the run."""
    source: str = ""
    """Its maze as it was named, where the maze is varied."""

    @property
    def estimate(self) -> Interval:
        """Of no runs until all are done."""
        return interval(
            self.by_seed if self.done.all() else [], scale_of(self.statistic, self.maze)
        )


@dataclass(eq=False)
class Sweep:
    maze: Maze
    """The first, if they are varied."""
    varied: tuple[Varied, ...]
    statistic: str
    seeds: range
    labels: list[str]
    trials: list[Trial] = field(default_factory=list)
    """By the first setting, then the second, then the agent."""
    seconds: float = 0.0

    @property
    def finished(self) -> list[Trial]:
        """The trials with every seed run. Some seeds alone would favour the quick runs."""
        return [trial for trial in self.trials if trial.done.all()]

    @property
    def complete(self) -> bool:
        return len(self.finished) == len(self.trials)

    @property
    def means(self) -> Values:
        """[first value, second value if there is one, agent]. NaN where unfinished."""
        means = [trial.estimate.mean for trial in self.trials]
        return np.reshape(means, [*(len(one.values) for one in self.varied), len(self.labels)])

    @property
    def sources(self) -> tuple[str, ...]:
        """The `source` of each maze. Trials on different mazes are never ranked together."""
        return dict(self.varied).get(MAZE, ("",))

    @property
    def title(self) -> str:
        return self.maze.name if len(self.sources) == 1 else f"{len(self.sources)} mazes"

    def best(self, column: int, source: str = "") -> Trial | None:
        """The finished trial in which one agent did best, of those with a value for every seed."""
        sign = direction(self.statistic)
        own = self._trials_of(column, source)
        whole = [trial for trial in own if sign and not np.isnan(trial.by_seed).any()]
        return max(whole, key=lambda trial: sign * trial.estimate.mean, default=None)

    def winner(self, column: int, source: str = "") -> Trial | None:
        """One agent's best trial, if it is clearly better than each of its others."""
        own = [trial for trial in self._trials_of(column, source) if trial.done.all()]
        if not own:
            return None
        index = clear_winner([trial.by_seed for trial in own], self.statistic, own[0].maze)
        return None if index is None else own[index]

    def _trials_of(self, column: int, source: str) -> list[Trial]:
        if not (isinstance(column, Integral) and 0 <= column < len(self.labels)):
            expected = f"an agent's index, from 0 to {len(self.labels) - 1}"
            raise make_argument_error("column", column, expected)
        require_type("source", source, str, "a string from Sweep.sources")
        return [one for one in self.trials[column :: len(self.labels)] if one.source == source]

    def run(self, jobs: int | None = None, monitor: Monitor | None = None) -> None:
        """If this is interrupted, `finished` holds what was done."""
        require_type("monitor", monitor, Monitor | None, "None or a Monitor")
        effort = THOROUGH if self.statistic.startswith("greedy-") else QUICK
        curves = [CURVE_NEEDED[self.statistic]] if self.statistic in CURVE_NEEDED else []
        errors = [self.statistic] if self.statistic in ERRORS else []
        work = [
            Job(
                one.maze,
                one.agent,
                one.budget,
                Schedule.of(one.budget, MOST_PROBES),
                curves,
                errors,
                effort=effort,
            )
            for one in self.trials
        ]
        # With trials enough for every thread, each can be one batch.
        threads = 1 if len(work) >= 4 * threads_for(jobs) else threads_for(jobs)
        batches = [
            (at, part) for at, job in enumerate(work) for part in job.split(self.seeds, threads)
        ]

        def run_batch(number: int, worker: Worker) -> None:
            index, part = batches[number]
            trial, job = self.trials[index], work[index]
            runs = job.run(part, job.recorder(len(part)), worker).runs
            if runs[0].unsolvable:
                raise InputError(runs[0].unsolvable)
            rows = slice(part.start - self.seeds.start, part.stop - self.seeds.start)
            trial.by_seed[rows] = [one.statistic(self.statistic) for one in runs]
            trial.capped[rows] = [run.capped for run in runs]
            trial.done[rows] = True

        in_parallel(lambda index, worker: work[index].warm_up(worker), len(self.labels), 1)
        began = time.perf_counter()
        try:
            in_parallel(run_batch, len(batches), jobs, monitor)
        finally:
            self.seconds = time.perf_counter() - began


def as_number(value: str) -> float | None:
    try:
        return number if isfinite(number := float(value)) else None
    except ValueError:
        return None


def plan_sweep(
    maze: Maze | Mapping[str, Maze],
    specs: Sequence[str],
    varied: Sequence[Varied | Varied[str | TypedValue]],
    shared: Mapping[str, object],
    *,
    statistic: str = "return",
    seeds: int = DEFAULT_SEEDS,
    first_seed: int = 0,
    labels: Sequence[str] = (),
) -> Sweep:
    """Check every combination before any is run. `shared` may hold `episodes` and `steps`.

    Where the maze is varied, `maze` gives one for each of its values.
    """
    expanded = [with_ranges(one, MOST_COMBINATIONS) for one in varied]
    sources = {"": maze} if isinstance(maze, Maze) else maze
    if isinstance(maze, Maze) and MAZE in dict(expanded):
        raise InputError("only `sweep` and `tq.sweep` can vary the maze")
    seeds, first_seed = SEEDS.parse(seeds), SEED.parse(first_seed)
    labelled = [Varied(key, tuple(map(get_label, values))) for key, values in expanded]
    _check(labelled, specs, shared, seeds, sources.values())
    known(statistic, STATISTICS)
    trials: list[Trial] = []
    mazes: dict[tuple[str, tuple[str, ...]], Maze] = {(name, ()): sources[name] for name in sources}
    for values in product(*(one.values for one in expanded)):
        chosen = dict(zip((one.key for one in varied), values, strict=True))
        source = get_label(chosen.pop(MAZE, ""))
        maze_values = {key: value for key, value in chosen.items() if _of_maze(key)}
        maze_key = source, tuple(map(get_label, maze_values.values()))
        if maze_key not in mazes:
            overrides = _make_overrides(maze_values, sources[source])
            mazes[maze_key] = with_overrides(sources[source], overrides)
        agent_values = {
            key: value if isinstance(value, str) else value.value
            for key, value in chosen.items()
            if not _of_maze(key)
        }
        agents, budget = set_up(mazes[maze_key], specs, {**shared, **agent_values})
        labels = labels or agent_labels(agents)
        shown = tuple(printable(get_label(value)) for value in values)
        trials += [
            Trial(
                label,
                shown,
                agent,
                budget,
                mazes[maze_key],
                statistic,
                np.full(seeds, np.nan),
                np.zeros(seeds, bool),
                np.zeros(seeds, bool),
                printable(source),
            )
            for label, agent in zip(labels, agents, strict=True)
        ]
    for key in (one.key for one in varied if one.key in AGENT_SETTINGS):
        if not any(_heeds(trial.agent, key) for trial in trials):
            raise InputError(f"varying {key} would change nothing: none of these agents uses it")
    named = tuple(Varied(printable(key), tuple(map(printable, values))) for key, values in labelled)
    every_seed = range(first_seed, first_seed + seeds)
    return Sweep(next(iter(sources.values())), named, statistic, every_seed, list(labels), trials)


def _make_overrides(values: Mapping[str, str | TypedValue], maze: Maze) -> list[str | Override]:
    return [
        f"{key}={value}"
        if isinstance(value, str)
        else make_override(key, value.value, imported=isinstance(maze, ImportedMaze))
        for key, value in values.items()
    ]


def _heeds(agent: Agent, key: str) -> bool:
    return agent.uses(key) and not (key == "alpha" and agent["alpha_power"])


def _of_maze(key: str) -> bool:
    return key not in (*AGENT_SETTINGS, *BUDGET_SETTINGS)


def _check(
    varied: Sequence[Varied],
    specs: Sequence[str],
    shared: Mapping[str, object],
    seeds: int,
    mazes: Iterable[Maze],
) -> None:
    if not 1 <= len({one.key for one in varied}) == len(varied) <= 2:
        raise InputError("vary one or two different settings, as in --vary alpha=0.1,0.5,0.9")
    valid = [*AGENT_SETTINGS, *BUDGET_SETTINGS, *_MAZE_KEYS, MAZE]
    # Gymnasium's worlds check their own keyword arguments.
    imported = all(isinstance(maze, ImportedMaze) for maze in mazes)
    for key, values in varied:
        if not (key in valid or key.startswith("tiles.") or imported):
            raise unknown("setting to vary", key, valid)
        if not values or len(set(values)) < len(values):
            raise InputError(f"list each value of {key} once, with commas between them")
        if key in shared or any(key in parse_spec(spec)[1] for spec in specs):
            raise InputError(f"{key} is both set and varied: leave out one of the two")
    combinations = prod(len(one.values) for one in varied) * len(specs)
    if combinations > MOST_COMBINATIONS or combinations * seeds > MOST_RUNS:
        raise InputError(
            f"{combinations:,} combinations of {seeds:,} seeds are past the limit of "
            f"{MOST_COMBINATIONS:,} combinations and {MOST_RUNS:,} runs"
        )
