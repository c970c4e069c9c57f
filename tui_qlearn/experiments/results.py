"""What a comparison found, and its curves."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_qlearn.analysis.grades import Grade, left_to_chance
from tui_qlearn.analysis.study import MazeStudy, best_grade, is_shorter_better, study_maze
from tui_qlearn.errors import InputError
from tui_qlearn.experiments.curve_recorder import EPISODES, Schedule
from tui_qlearn.experiments.intervals import Interval, interval, intervals, paired_difference
from tui_qlearn.experiments.measures import (
    ERRORS,
    LENGTHS,
    MAIN_MEASURES,
    MEASURE_NEEDED,
    MEASURES,
    SMOOTH,
    STATISTICS,
    direction,
    known,
)
from tui_qlearn.experiments.scales import scale_of
from tui_qlearn.experiments.summaries import RunSummary
from tui_qlearn.learning.agent import Agent, Budget, parse_spec
from tui_qlearn.learning.batch import Counts
from tui_qlearn.learning.learner import Learner
from tui_qlearn.maze.model import Maze
from tui_qlearn.settings.arguments import require_type
from tui_qlearn.world.model import WINS, Values


class Curve(NamedTuple):
    """A mean over seeds with its 95% confidence band. NaN where there is none."""

    label: str
    x: Counts
    mean: Values
    low: Values
    high: Values
    runs: Counts
    """How many runs each point rests on."""
    note: str
    """What a reader must know to read it fairly. Often empty."""


@dataclass(frozen=True, eq=False)
class AgentResult:
    agent: Agent
    label: str
    runs: tuple[RunSummary, ...] = field(repr=False)
    samples: Mapping[str, Values] = field(repr=False)
    """For each measure: [seed, point], unsmoothed. `Comparison.get_x` locates the points.

    A point may average several episodes, and `samples["episodes"]` counts them.
    """
    first: Learner = field(repr=False)
    """The first seed's learner, as it finished."""
    unsolvable: str = ""
    """Why there are no exact values to measure its error against."""

    @property
    def study(self) -> MazeStudy:
        """Of the maze as the first run left it."""
        return study_maze(self.first.maze, self.agent["gamma"], self.first.layout)

    @cached_property
    def best(self) -> Grade | None:
        """Of an optimal policy there. On a large slippery maze it takes some seconds."""
        return best_grade(self.first.maze, self.agent["gamma"], self.first.layout)

    def measured(self, measure: str) -> Values:
        require_type("measure", measure, str, "the name of a measure")
        if known(measure, MEASURES) not in self.samples:
            raise InputError(f"{measure} was not among this comparison's measures")
        return self.samples[measure]

    def values(self, statistic: str) -> Values:
        """One number for each seed."""
        require_type("statistic", statistic, str, "the name of a statistic")
        needed = MEASURE_NEEDED.get(known(statistic, STATISTICS))
        if needed:
            self.measured(needed)
        return np.array([run.statistic(statistic) for run in self.runs])

    def estimate(self, statistic: str) -> Interval:
        return interval(self.values(statistic), scale_of(statistic, self.first.maze))

    def difference(self, other: AgentResult, statistic: str) -> Interval:
        """This agent's statistic less another's, seed by seed."""
        require_type("other", other, AgentResult, "an item of Comparison.results")
        require_type("statistic", statistic, str, "the name of a statistic")
        scale = scale_of(statistic, self.first.maze)
        return paired_difference(self.values(statistic), other.values(statistic), scale)

    @property
    def routes(self) -> list[tuple[int | None, int]]:
        """Each length of final greedy route, None for never, and how many runs have it.

        The commonest comes first.
        """
        return Counter(run.greedy_steps for run in self.runs).most_common()


@dataclass(frozen=True, eq=False)
class Comparison:
    maze: Maze
    budget: Budget
    results: tuple[AgentResult, ...]
    schedule: Schedule = field(repr=False)
    seconds: float

    @property
    def seeds(self) -> int:
        return len(self.results[0].runs)

    @property
    def smoothings(self) -> list[int]:
        """Round windows worth offering, in episodes or steps. 1 is none."""
        width, total = int(self.schedule.bins[0]), int(self.schedule.bins[-1])
        windows = (factor * 10**power for power in range(16) for factor in (1, 2, 5))
        return [1, *(window for window in windows if width < window <= total / 4)]

    @property
    def default_smoothing(self) -> int:
        """About as wide as a column of a chart."""
        return max(one for one in self.smoothings if one <= max(self.schedule.bins[-1] / 50, 1))

    def get_budget(self, result: AgentResult) -> Budget:
        """Return the budget of one agent, whose default step cap depends on its settings."""
        return self.budget.resolve_for_agent(result.agent, self.maze)

    def winner(self, statistic: str) -> AgentResult | None:
        """The agent that is clearly better than each of the others, if there is one."""
        values = [result.values(statistic) for result in self.results]
        index = clear_winner(values, statistic, self.maze)
        return None if index is None else self.results[index]

    def get_x(self, measure: str) -> Counts:
        """Return the last episode or step that each column of `samples[measure]` covers."""
        self.results[0].measured(measure)
        return self.schedule.x(measure).copy()

    def curves(self, measure: str, smooth: int = 1) -> list[Curve]:
        """One for each agent. Runs are first averaged over the last `smooth` episodes or steps."""
        smooth, curves = SMOOTH.parse(smooth), []
        for result in self.results:
            samples, x = result.measured(measure), self.schedule.x(measure)
            if MEASURES[measure].noisy:
                weights = 1.0 if MEASURES[measure].probed else result.samples[EPISODES]
                samples = _trailing_mean(samples, weights, x, smooth)
            mean, low, high, runs = intervals(samples, scale_of(measure, self.maze))
            curves.append(
                Curve(result.label, x, mean, low, high, runs, _note(result, measure, runs))
            )
        return curves


def main_measures(maze: Maze, agents: Sequence[Agent] = ()) -> tuple[str, ...]:
    """The route gives way to a grade, where one route does not tell how a policy does."""
    world = maze.world()
    if agents and all(agent.algorithm.plans for agent in agents):  # nobody acts
        return "target-error", "estimate", "greedy-return", "error"
    if not (maze.layout(0).occurs & world.does(WINS)).any():
        return "return", "greedy-return", "error", "target-error"
    if not is_shorter_better(maze):
        return "return", "steps", "greedy-return", "error"
    return (
        ("return", "steps", "greedy-success", "error") if left_to_chance(world) else MAIN_MEASURES
    )


def is_ranked(statistic: str, maze: Maze) -> bool:
    """Return False for a length, where a shorter route may have the lower return."""
    return statistic not in LENGTHS or is_shorter_better(maze)


def clear_winner(values: Sequence[Values], statistic: str, maze: Maze) -> int | None:
    """Which of several lists, each by seed, beats every other by its paired 95% interval.

    A list with no value at all, such as a planner's training returns, takes no part.
    """
    if not is_ranked(statistic, maze):
        return None
    sign, scale = direction(statistic), scale_of(statistic, maze)
    compared = [index for index, own in enumerate(values) if not np.isnan(own).all()]
    whole = [index for index in compared if not np.isnan(values[index]).any()]
    if not (sign and whole and len(compared) > 1):
        return None
    best = max(whole, key=lambda index: sign * values[index].mean())
    rivals = (values[index] for index in compared if index != best)
    clear = all(paired_difference(values[best], own, scale).sign == sign for own in rivals)
    return best if clear else None


def agent_labels(agents: Sequence[Agent]) -> list[str]:
    """Each learner's title with its spec's settings, and more if that does not tell it apart."""

    def label(agent: Agent, alike: Sequence[Agent] = ()) -> str:
        own = {} if agent.label else parse_spec(agent.spec)[1]  # a label already says them
        telling = [
            f"{key}={value:g}" if isinstance(value, float) else f"{key}={value}"
            for key, value in agent.settings.items()
            if value is not None
            and (key in own or any(other.settings.get(key, value) != value for other in alike))
        ]
        return " ".join([agent.title, *telling])

    short = [label(agent) for agent in agents]
    return [
        label(agent, [other for other, theirs in zip(agents, short, strict=True) if theirs == mine])
        for agent, mine in zip(agents, short, strict=True)
    ]


def _trailing_mean(samples: Values, weights: Values | float, x: Counts, window: int) -> Values:
    """A gap stays a gap, so that smoothing never credits a run with a route that it has lost."""
    firsts = np.searchsorted(x, x - window, side="right")
    if (firsts == np.arange(len(x))).all():
        return samples
    present = ~np.isnan(samples)
    sums, counts = (
        np.pad(np.where(present, values, 0.0).cumsum(axis=1), ((0, 0), (1, 0)))
        for values in (samples * weights, weights)
    )
    sums, counts = sums[:, 1:] - sums[:, firsts], counts[:, 1:] - counts[:, firsts]
    return np.where(present & (counts > 0), sums / np.maximum(counts, 1), samples)


def _note(result: AgentResult, measure: str, runs: Counts) -> str:
    total = len(result.runs)
    if measure in ERRORS and result.unsolvable and not runs[-1]:
        return "no exact values"
    if result.agent.algorithm.plans and not MEASURES[measure].probed:
        return "never acts"
    if measure == "epsilon" and not result.agent.uses("epsilon"):
        return "has no epsilon"
    if measure == "route":
        arriving = sum(run.greedy_steps is not None for run in result.runs)
        return f"ends up arriving in {arriving} of {total} runs" if arriving < total else ""
    missing = total - runs[-1]
    return f"no value at the end in {missing} of {total} runs" if missing else ""
