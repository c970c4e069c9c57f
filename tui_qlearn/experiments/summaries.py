"""What is kept of each run when it ends."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import repeat
from math import isnan, nan

import numpy as np

from tui_qlearn.analysis.diagnosis import diagnose
from tui_qlearn.analysis.grades import Grade
from tui_qlearn.analysis.route import greedy_route
from tui_qlearn.analysis.study import Diagnosis, study_maze
from tui_qlearn.experiments.curve_recorder import CurveRecorder
from tui_qlearn.experiments.measures import TRAINING_STATISTICS
from tui_qlearn.experiments.probes import GRADE, Probe
from tui_qlearn.learning.agent import Budget
from tui_qlearn.learning.batch import Batch
from tui_qlearn.learning.learner import FrozenLearner
from tui_qlearn.world.model import Values


@dataclass(slots=True)
class RunSummary:
    """All that is kept of a run."""

    seed: int
    steps: int
    episodes: int
    goals: int
    mean_return_last_100: float | None
    greedy_steps: int | None
    mean_return: float | None
    start_estimate: float
    falls: int | None
    grade: Grade
    mean_steps_to_goal: float = nan
    settled: float = nan
    """The episode or step from which the greedy route arrived whenever it was looked at."""
    error: float = nan
    target_error: float = nan
    unsolvable: str = ""
    """Why there are no exact values to measure the error against."""
    is_planner: bool = False
    capped: bool = False
    """Whether the default step cap ended the run before its last episode."""
    diagnosis: Diagnosis | None = None

    @property
    def greedy_success(self) -> float:
        return self.grade.success

    @property
    def greedy_return(self) -> float:
        return self.grade.mean_return

    @property
    def greedy_length(self) -> float:
        """The expected steps of a greedy episode, however it ends."""
        return self.grade.steps

    def statistic(self, name: str) -> float:
        """One of STATISTICS, or NaN where this run has none."""
        if self.is_planner and name in TRAINING_STATISTICS:
            return nan
        value = {
            "return": self.mean_return,
            "final-return": self.mean_return_last_100,
            "steps": self.mean_steps_to_goal,
            "goals": self.goals,
            "success": self.goals / self.episodes if self.episodes else None,
            "route": self.greedy_steps,
            "arrival": self.greedy_steps is not None,
            "settled": self.settled,
            "error": self.error,
            "target-error": self.target_error,
            "greedy-success": self.greedy_success,
            "greedy-return": self.greedy_return,
            "falls": self.falls,
            "estimate": self.start_estimate,
        }[name]
        return nan if value is None else float(value)


def summarise(
    batch: Batch,
    recorder: CurveRecorder,
    errors: Collection[str],
    diagnosed: bool,
    effort: int,
    budget: Budget,
) -> list[RunSummary]:
    """Return a summary of each run. `budget` is the one resolved for the batch's agent."""
    probe, progress = Probe(batch.maze, batch.agent, batch.now), batch.now.progress
    found = probe.read({"route", "estimate", GRADE, *errors}, effort)
    overall, recent = batch.returns()
    step_counts, episode_counts = progress.steps.tolist(), progress.episodes.tolist()
    runs = list(
        map(
            RunSummary,
            batch.seeds,
            step_counts,
            episode_counts,
            progress.goals.tolist(),
            _or_none(recent),
            [None if isnan(steps) else int(steps) for steps in found["route"].tolist()],
            _or_none(overall),
            found["estimate"].tolist(),
            progress.falls.tolist(),
            map(Grade.from_row, found[GRADE].tolist()),
            (
                recorder.totals("steps") / np.where(progress.episodes, progress.episodes, nan)
            ).tolist(),
            recorder.settled.tolist(),
            *(
                found[name].tolist() if name in found else repeat(nan)
                for name in ("error", "target-error")
            ),
            repeat(probe.unsolvable),
            repeat(batch.agent.algorithm.plans),
            map(budget.is_ended_by_step_cap, episode_counts, step_counts, strict=True),
        )
    )
    if diagnosed:
        _diagnose(batch, runs, probe.layouts().tolist())
    return runs


def _or_none(values: Values) -> list[float | None]:
    return [None if isnan(value) else value for value in values.tolist()]


def _diagnose(batch: Batch, runs: list[RunSummary], layouts: list[int]) -> None:
    studies = {one: study_maze(batch.maze, batch.agent["gamma"], one) for one in set(layouts)}
    # Whether anything is wrong depends on these alone. Saying what takes a look at the run.
    healthy = set()
    cases = zip(
        (run.grade for run in runs), layouts, batch.now.progress.epsilon.tolist(), strict=True
    )
    for index, case in enumerate(cases):
        if case not in healthy:
            grade, layout, _ = case
            learner = FrozenLearner(batch.maze, batch.agent, batch.present(index))
            route = greedy_route(learner.world, learner.greedy)
            runs[index].diagnosis = diagnose(learner, route, grade, studies[layout], finished=True)
            if not runs[index].diagnosis:
                healthy.add(case)
