"""Running a lesson, and answering its questions."""

from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from tui_qlearn.analysis.exact import solve
from tui_qlearn.experiments.comparing import compare
from tui_qlearn.experiments.intervals import Interval, paired_difference
from tui_qlearn.experiments.lessons.schema import EXACT, Lesson, LessonQuestion
from tui_qlearn.experiments.measures import MEASURE_NEEDED
from tui_qlearn.experiments.parallel import Monitor
from tui_qlearn.experiments.results import AgentResult, Comparison
from tui_qlearn.experiments.scales import scale_of
from tui_qlearn.experiments.sweeping import Sweep, plan_sweep
from tui_qlearn.experiments.varied import parse_varied
from tui_qlearn.maze.reading import naming
from tui_qlearn.timeline.events import Setup

Conclusion = Literal["yes", "no", "not always", "sometimes", "seldom", "unclear"]


class Finding(NamedTuple):
    question: LessonQuestion
    verdict: Conclusion
    own: Interval
    other: Interval | float
    equal: int | None = None
    """For a question of equality: the runs in which it was so."""


class LessonResult(NamedTuple):
    lesson: Lesson
    comparison: Comparison
    charted: Comparison
    """The same runs, perhaps only as far as the lesson's `chart_episodes`."""
    sweep: Sweep | None
    findings: list[Finding]


def run_lesson(
    lesson: Lesson, setup: Setup, jobs: int | None = None, monitor: Monitor | None = None
) -> LessonResult:
    sweep = _plan(lesson, setup)
    needed = [
        MEASURE_NEEDED[question.measure]
        for question in lesson.findings
        if question.measure in MEASURE_NEEDED
    ]
    drawn = [chart.measure for chart in lesson.charts]
    run = partial(
        compare,
        setup.maze,
        setup.agents,
        seeds=lesson.seeds,
        first_seed=lesson.seed,
        labels=[listed.name for listed in lesson.agents],
        log_spaced=lesson.log_x,
        jobs=jobs,
        monitor=monitor,
    )
    if lesson.chart_episodes:
        found = run(setup.budget, measures=needed, diagnosed=True)
        episodes = min(lesson.chart_episodes, setup.budget.episodes or lesson.chart_episodes)
        charted = run(replace(setup.budget, episodes=episodes), measures=drawn)
    else:
        found = charted = run(setup.budget, measures=[*drawn, *needed], diagnosed=True)
    if sweep:
        sweep.run(jobs, monitor)
    findings = [_test(question, found) for question in lesson.findings]
    return LessonResult(lesson, found, charted, sweep, findings)


def _plan(lesson: Lesson, setup: Setup) -> Sweep | None:
    if not lesson.sweep:
        return None
    with naming("in sweep"):
        varied = [parse_varied(text) for text in lesson.sweep.vary]
        return plan_sweep(
            setup.maze,
            [agent.spec for agent in setup.agents],
            varied,
            {key: value for key, value in lesson.learning.items() if key not in dict(varied)},
            statistic=lesson.sweep.measure,
            seeds=lesson.seeds,
            first_seed=lesson.seed,
            labels=[listed.name for listed in lesson.agents],
        )


def _test(question: LessonQuestion, found: Comparison) -> Finding:
    """`equals` must hold in every run. The others go by the 95% interval of the differences."""
    results = {result.label: result for result in found.results}
    ((relation, other),) = question.relations.items()
    own = results[question.agent].values(question.measure)
    if isinstance(other, str) and other != EXACT:
        rival = results[other].values(question.measure)
        against: Interval | float = results[other].estimate(question.measure)
    else:
        against = (
            _exact(question.measure, results[question.agent]) if other == EXACT else float(other)
        )
        rival = np.full(len(own), against)
    mean = results[question.agent].estimate(question.measure)
    if relation == "equals":
        equal = int((np.abs(own - rival) <= question.within).sum())
        return Finding(question, _how_often(equal / len(own)), mean, against, equal)
    if isinstance(against, Interval):
        _, low, high, _ = paired_difference(own, rival, scale_of(question.measure, found.maze))
    else:
        low, high = mean.low - against, mean.high - against
    if relation == "below":
        low, high = -high, -low
    verdict: Conclusion = "yes" if low > 0 else "no" if high <= 0 else "unclear"
    return Finding(question, verdict, mean, against)


def _how_often(share: float) -> Conclusion:
    if share in (0, 1):
        return "yes" if share else "no"
    return "not always" if share >= 2 / 3 else "sometimes" if share >= 1 / 3 else "seldom"


def _exact(statistic: str, result: AgentResult) -> float:
    maze, layout = result.first.maze, result.first.layout
    if statistic == "estimate":
        return solve(maze, result.agent["gamma"], layout=layout).start_value
    return float(maze.layout(layout).shortest or np.nan)
