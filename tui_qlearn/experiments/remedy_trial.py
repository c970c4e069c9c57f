"""Running remedies over seeds, within an allowance that is counted in steps so that it repeats."""

from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean

from tui_qlearn.analysis.grades import QUICK, THOROUGH
from tui_qlearn.analysis.study import study_maze
from tui_qlearn.errors import InputError
from tui_qlearn.experiments.comparing import compare
from tui_qlearn.experiments.intervals import interval
from tui_qlearn.experiments.parallel import Monitor
from tui_qlearn.experiments.remedies import Attempt, Remedy
from tui_qlearn.experiments.remedy_score import STATES_LAID_OUT_IN_A_STRIDE, Score, stride_of
from tui_qlearn.learning.learners import make_batch

_SEEDS, _FEWEST_SEEDS, _CHECKING_SEEDS = 20, 3, 40
# Work is counted in a learner's strides.
_STRIDES_A_SECOND = 60
_COST_OF_A_BATCH = 0.15
_STATES_SOLVED_IN_A_STRIDE = 2_000
_CHANCES_MULTIPLIED_IN_A_STRIDE = 8_000_000


class RemedyTrial:
    def __init__(
        self,
        attempt: Attempt,
        first_seed: int,
        seconds: float,
        jobs: int | None = None,
        monitor: Monitor | None = None,
    ) -> None:
        self._before, self._first_seed = Score({}, attempt), first_seed
        self._allowance, self._spent = seconds * _STRIDES_A_SECOND, 0.0
        self._jobs, self._monitor = jobs, monitor or Monitor()
        self._seen = [attempt.identity]
        self._scores: list[tuple[int, Score]] = []
        self.cut_short = False
        """Whether any remedy was left out for lack of time."""

    @property
    def tried(self) -> int:
        return len(self._scores)

    def baseline(self, known: Score) -> Score:
        """The agent as it is, on more seeds if it has had few."""
        known = known if known.runs else self._extended(known, 1, self._allowance / 3)
        self._before = self._completed(known, self._allowance / 8) if known.runs else known
        return self._before

    def ranked(self, largest: int) -> list[Score]:
        """The remedies that were run, up to a size, with the most promising first."""
        scores = (score for size, score in self._scores if size <= largest)
        return sorted(scores, key=lambda score: score.promise, reverse=True)

    def first_that_works(
        self, remedies: Iterable[Remedy], until: float, size: int = 1
    ) -> Score | None:
        """Stops once the share `until` of the allowance is used."""
        for remedy in remedies:
            if self._spent >= until * self._allowance:
                self.cut_short = True
                break
            if score := self._screened(remedy):
                score = self._completed(score, self._left / 2, least_merit=0.75)
                # Of many remedies, one will pass by luck. More seeds show it, where they are cheap.
                if score.works and _CHECKING_SEEDS * score.cost < self._allowance / 10:
                    score = self._extended(score, _CHECKING_SEEDS, self._left)
                self._scores.append((size, score))
                if self._is_proven(score) and score.works:
                    return score
        return None

    def best_that_helps(self) -> Score | None:
        """One that clearly closes a good part of the gap."""
        before = fmean(self._before.merits)
        finalists = [self._completed(score, self._left / 2) for score in self.ranked(largest=3)[:3]]
        for score in sorted(finalists, key=lambda score: score.promise, reverse=True):
            merit = interval(score.merits)
            if (
                self._is_proven(score)
                and merit.low > before
                and merit.mean > before + (1 - before) / 4
            ):
                return score
        return None

    @property
    def _left(self) -> float:
        return self._allowance - self._spent

    def _is_proven(self, score: Score) -> bool:
        return len(score.runs) >= _FEWEST_SEEDS and score.improves_on(self._before)

    def _screened(self, remedy: Remedy) -> Score | None:
        """On a few seeds. None if it cannot be made, cannot work or takes too long."""
        original = self._before.attempt
        self._spent += 2 * original.maze.world().states / STATES_LAID_OUT_IN_A_STRIDE
        try:
            attempt = original.changed(remedy)
        except InputError:  # this world has no such setting
            return None
        if attempt.identity in self._seen:
            return None
        self._seen.append(attempt.identity)
        gamma, world = attempt.agent["gamma"], attempt.maze.world()
        if is_new := attempt.overrides or gamma != original.agent["gamma"]:
            solving = world.states / _STATES_SOLVED_IN_A_STRIDE * (6 if world.slips else 1)
            if solving > self._left / 2:
                self.cut_short = True
                return None
            self._spent += solving
        study = study_maze(attempt.maze, gamma)
        if is_new and world.slips and study.best:  # grading long episodes outlasts solving
            chances = min(100 * study.states * study.best.steps, THOROUGH)
            self._spent += chances / _CHANCES_MULTIPLIED_IN_A_STRIDE
        if study.fault:
            return None
        score = self._extended(Score(remedy, attempt), 1, min(self._allowance / 6, self._left / 2))
        if not score.runs:
            self.cut_short = True
            return None
        # Where runs are cheap, one unlucky seed need not sink a remedy.
        more = min(int(self._allowance / 200 / score.cost), 3)
        return self._extended(score, more, self._left) if more else score

    def _completed(self, score: Score, allowance: float, least_merit: float = 0.0) -> Score:
        """With as many more seeds as are wanted and affordable, until it falls below a merit."""
        stop = self._spent + allowance
        while (had := len(score.runs)) < _SEEDS and fmean(score.merits) >= least_merit:
            more = min(_SEEDS - had, 2 * had, int((stop - self._spent) / score.cost))
            if score.remedy:
                more = max(more, _FEWEST_SEEDS - had)
            if more < 1 or score is (score := self._extended(score, more, self._left)):
                break
        return score

    def _extended(self, score: Score, seeds: int, allowance: float) -> Score:
        """Unchanged, if any of the new runs would pass its share of the allowance."""
        maze, agent = score.attempt.maze, score.attempt.agent
        budget = score.attempt.budget.resolve_for_agent(agent, maze)
        most_steps = int(
            min(allowance, self._left)
            / seeds
            * stride_of(make_batch(maze, agent, range(1)).learner(0))
        )
        if most_steps < 1 or maze.world().states > allowance * STATES_LAID_OUT_IN_A_STRIDE:
            return score
        if not budget.episodes and most_steps < (budget.steps or 0):
            return score
        (result,) = compare(
            maze,
            [agent],
            replace(budget, steps=min(budget.steps or most_steps, most_steps)),
            seeds=seeds,
            first_seed=self._first_seed + len(score.runs),
            measures=(),
            diagnosed=True,
            effort=QUICK,
            jobs=self._jobs,
            monitor=Monitor(cancel=self._monitor.cancel),
        ).results
        fresh = Score.of(score.remedy, score.attempt, result)
        self._spent += _COST_OF_A_BATCH + seeds * fresh.cost
        if self._monitor.progress:
            self._monitor.progress(min(self._spent / self._allowance, 1))
        if not all(budget.met(run.episodes, run.steps) for run in fresh.runs):
            return score
        return replace(fresh, runs=score.runs + fresh.runs)
