"""How an agent's runs went, as far as a trial of remedies cares, and what they cost."""

from collections import Counter
from dataclasses import dataclass
from math import inf
from statistics import fmean
from typing import Self

from tui_qlearn.analysis.diagnosis import SLOW_KINDS
from tui_qlearn.analysis.grades import QUICK, left_to_chance
from tui_qlearn.analysis.study import study_maze
from tui_qlearn.experiments.remedies import Attempt, Remedy
from tui_qlearn.experiments.results import AgentResult
from tui_qlearn.experiments.summaries import RunSummary
from tui_qlearn.learning.learner import Learner

# Work is counted in a learner's strides.
STATES_LAID_OUT_IN_A_STRIDE = 50_000
_COST_OF_A_RUN = 0.03


@dataclass(frozen=True)
class Score:
    """How a remedy's runs went."""

    remedy: Remedy
    attempt: Attempt
    runs: tuple[RunSummary, ...] = ()
    best_success: float = 0.0
    """What there is to aim at. 0 where the goal is not the point."""
    cost: float = 0.0
    """Of one run, in strides."""

    @classmethod
    def of(cls, remedy: Remedy, attempt: Attempt, result: AgentResult) -> Self:
        world = result.first.world
        study = study_maze(attempt.maze, attempt.agent["gamma"], result.first.layout)
        best = (
            study.best.success if study.best and study.aims_at_goal else float(study.aims_at_goal)
        )
        cost = _COST_OF_A_RUN + fmean(run.steps for run in result.runs) / stride_of(result.first)
        cost += (1 + result.first.layout) * world.states / STATES_LAID_OUT_IN_A_STRIDE
        if left_to_chance(world):
            cost += min(world.states * attempt.maze.step_limit, QUICK) / (3 * QUICK)
        return cls(remedy, attempt, result.runs, 1.0 if study.fault else best, cost)

    def mean(self, field: str) -> float:
        return fmean(getattr(run, field) for run in self.runs)

    @property
    def success(self) -> float:
        return self.mean("greedy_success")

    @property
    def route(self) -> float:
        """The mean length of the greedy routes that arrive."""
        return fmean([run.greedy_steps for run in self.runs if run.greedy_steps] or [inf])

    @property
    def runs_without_finding(self) -> int:
        return sum(not run.diagnosis for run in self.runs)

    @property
    def commonest_finding(self) -> str:
        kinds = Counter(run.diagnosis.kind for run in self.runs if run.diagnosis)
        return kinds.most_common(1)[0][0] if kinds else ""

    @property
    def misses_goal(self) -> bool:
        return self.success < 0.9 * self.best_success

    @property
    def fails(self) -> bool:
        return bool(self.commonest_finding) and (self.misses_goal or self._slow_share >= 0.2)

    @property
    def works(self) -> bool:
        """With room to spare, so that it does not fail on other seeds."""
        return self.success >= 0.93 * self.best_success and self._slow_share <= 0.1

    @property
    def merits(self) -> list[float]:
        """For each run: 1 if it does as well as can be, and half of that if it arrives slowly."""
        best = self.best_success
        return [
            (min(run.greedy_success / best, 1) if best else 1) * (0.5 if _is_slow(run) else 1)
            for run in self.runs
        ]

    @property
    def promise(self) -> tuple[float, float]:
        """Where no arrows arrive yet, reaching the goal while acting is the first good sign."""
        acting = fmean(run.goals / max(run.episodes, 1) for run in self.runs)
        return fmean(self.merits) + 0.1 * acting, self.mean("greedy_return")

    def improves_on(self, before: Score) -> bool:
        """In fact, and not by a change to what counts as good."""
        if before.misses_goal:
            return self.success > before.success
        if self.attempt.overrides:
            return False
        if before.commonest_finding == "long-route":
            return self.route < 0.8 * fmean(
                run.greedy_length for run in before.runs if _is_slow(run)
            )
        return self.mean("greedy_return") > before.mean("greedy_return")

    @property
    def _slow_share(self) -> float:
        return fmean(map(_is_slow, self.runs))


def stride_of(learner: Learner) -> float:
    """A slip takes a draw, and the processor cannot guess where it leads."""
    return learner.stride / (1.5 if learner.world.slips else 1)


def _is_slow(run: RunSummary) -> bool:
    return run.diagnosis is not None and run.diagnosis.kind in SLOW_KINDS
