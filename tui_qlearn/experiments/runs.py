"""Some seeds of one agent, from their first step to the end of their budget."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tui_qlearn.analysis.grades import THOROUGH
from tui_qlearn.experiments.curve_recorder import CurveRecorder, Schedule
from tui_qlearn.experiments.logs import Logs, episode_rows, trace_rows
from tui_qlearn.experiments.parallel import Worker
from tui_qlearn.experiments.probes import Probe
from tui_qlearn.experiments.summaries import RunSummary, summarise
from tui_qlearn.learning.agent import Agent, Budget
from tui_qlearn.learning.batch import Batch, BatchOfOne, Episodes
from tui_qlearn.learning.learner import NEVER, Learner
from tui_qlearn.learning.learners import batch_limit, make_batch, make_learner
from tui_qlearn.learning.records import Recording
from tui_qlearn.maze.model import Maze

NO_LOGS = Logs()


def trained(maze: Maze, agent: Agent, budget: Budget, seed: int = 0) -> Learner:
    learner, budget = make_learner(maze, agent, seed), budget.resolve_for_agent(agent, maze)
    learner.advance(budget.steps or NEVER, budget.episodes or NEVER)
    return learner


class Finished(NamedTuple):
    runs: list[RunSummary]
    batch: Batch


@dataclass(frozen=True)
class Job:
    """What to run for each seed, and what to keep of it."""

    maze: Maze
    agent: Agent
    budget: Budget
    schedule: Schedule
    curves: Collection[str] = ()
    errors: Collection[str] = ()
    """Those to work out at the end."""
    diagnosed: bool = False
    effort: int = THOROUGH
    """What each final grade may take before it is estimated."""
    logs: Logs = field(default=NO_LOGS)
    key: str = ""
    """The agent's name in the logs."""

    def split(self, seeds: range, threads: int) -> Sequence[range]:
        """As few batches as keep every thread equally busy. Logs take one run at a time."""
        most = 1 if any(self.logs) else batch_limit(self.maze, self.agent)
        count = min(-(-len(seeds) // (most * threads)) * threads, len(seeds))
        return [
            seeds[len(seeds) * at // count : len(seeds) * (at + 1) // count] for at in range(count)
        ]

    def recorder(self, runs: int) -> CurveRecorder:
        return CurveRecorder(self.schedule, self.curves, runs)

    def warm_up(self, worker: Worker) -> None:
        """Load the compiled code, or compile it, so that no run's time includes that."""
        recorder = self.recorder(1)
        batch = self._batch(range(1), recorder, worker, 0)
        batch.flush()
        recorder.finish()
        Probe(self.maze, self.agent, batch.now).read({"route", *self.errors}, 0)

    def run(
        self, seeds: range, recorder: CurveRecorder, worker: Worker, number: int = 0
    ) -> Finished:
        """`number` is the run's place in the logs."""
        batch = self._batch(seeds, recorder, worker, number)
        budget = self.budget.resolve_for_agent(self.agent, self.maze)
        last_step, last_episode = budget.steps or NEVER, budget.episodes or NEVER
        stops = [
            (NEVER, probe) if self.budget.episodes else (probe, NEVER)
            for probe in self.schedule.probes[0 if recorder.probed else -1 :].tolist()
        ]
        done = 0
        while done < len(stops):
            count = batch.keep(stops[done:], recorder.reads_tables) if recorder.probed else 1
            step, episode = stops[done + count - 1]
            while not batch.advance(min(step, last_step), episode):
                steps, episodes = batch.now.progress[:2]
                worker.report(max(steps.mean() / last_step, episodes.mean() / last_episode))
            if recorder.probed:
                recorder.look(done, count, batch)
            done += count
            worker.report(done / len(stops))
        batch.flush()
        recorder.finish()
        for log in filter(None, self.logs):
            log.finish(number)
        runs = summarise(batch, recorder, self.errors, self.diagnosed, self.effort, budget)
        return Finished(runs, batch)

    def _batch(self, seeds: range, recorder: CurveRecorder, worker: Worker, number: int) -> Batch:
        logs = self.logs

        def read_episodes(episodes: Episodes) -> None:
            recorder.add(episodes, self.maze.step_limit)
            if logs.episodes:
                rows = episode_rows(self.key, learner, episodes.records[0])
                logs.episodes.add(number, rows, worker)

        def read_steps(piece: Recording) -> None:
            if logs.trace:
                logs.trace.add(number, trace_rows(self.key, learner, piece.steps), worker)

        if not any(logs):
            reader = read_episodes if recorder.wants_episodes else None
            return make_batch(self.maze, self.agent, seeds, reader)
        learner = make_learner(self.maze, self.agent, seeds[0])
        return BatchOfOne(learner, read_episodes, read_steps if logs.trace else None)
