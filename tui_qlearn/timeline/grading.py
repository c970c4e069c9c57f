"""Taking snapshots, graded by answers that are worked out in the background."""

from collections.abc import Callable, Container, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tui_qlearn.analysis.aims import Aim
from tui_qlearn.analysis.diagnosis import diagnose, has_had_time
from tui_qlearn.analysis.exact import Solution
from tui_qlearn.analysis.grades import QUICK, Grade, grade_policy, left_to_chance
from tui_qlearn.analysis.route import greedy_route, stop_at_first_tie
from tui_qlearn.analysis.study import grade_of_aim, study_maze
from tui_qlearn.errors import InputError
from tui_qlearn.learning.learner import Checkpoint, LearnerView
from tui_qlearn.maze.model import INCOMPLETE_MODEL, Maze
from tui_qlearn.timeline.snapshot import (
    Exact,
    PanelShot,
    Snapshot,
    Wanted,
    agent_cell,
    panel_shot,
)
from tui_qlearn.timeline.timeline import Timeline
from tui_qlearn.timeline.track import PanelState
from tui_qlearn.world.actions import every_action

_BACKGROUND = ThreadPoolExecutor(2, "grading")
_WORTH_WAITING = 0.01
_LEAST_EPSILON = 1e-4


@dataclass
class _Request:
    """One thing that a panel shows. Until a newer answer comes, the last one stands."""

    maze: Maze
    setting: Hashable
    """With the maze, what must be unchanged for an older answer to be shown."""
    version: Hashable = None
    work: Future[Any] | None = None
    answer: Any = None


class Snapshotter:
    def __init__(self, on_answer: Callable[[], None]) -> None:
        """`on_answer` is called, on any thread, when a new snapshot would show more."""
        self._on_answer = on_answer
        self._requests: dict[tuple[int, str], _Request] = {}
        self._asked: set[tuple[int, str]] = set()

    def snapshot(self, timeline: Timeline, wanted: Wanted) -> Snapshot:
        cursor, errors, focus, optimal, layer = wanted
        self._asked.clear()
        states = [timeline.get_visible_state(track.panel) for track in timeline.tracks]
        everyone = [state.learner.present for state in states]
        followed = states[focus]
        centre = cursor or agent_cell(timeline.now.maze, followed.learner.present, followed.recent)
        panels = []
        for state in states:
            learner = state.learner
            shot = panel_shot(
                learner.maze, learner.agent, learner.present, state.recent, centre, everyone, layer
            )
            if timeline.setup.replays:
                shot = _with_drift(shot, learner.maze, everyone)
            if not learner.maze.has_exact_model:
                panels.append(replace(shot, exact=INCOMPLETE_MODEL))
                continue
            shot = self._graded(shot, state, timeline)
            if cursor or errors:
                aim = Aim(learner.agent["gamma"]) if optimal else _steady(Aim.of(learner), learner)
                shot = self._with_exact(shot, state, aim, errors)
            panels.append(shot)
        self.forget(keep=self._asked)
        return Snapshot(
            setup=timeline.setup,
            maze=timeline.now.maze,
            panels=tuple(panels),
            step=timeline.step,
            furthest=timeline.furthest,
            events=timeline.events,
            breakpoints=timeline.breakpoints,
            cursor=cursor,
            bookmarks=timeline.bookmarks,
            way_back=tuple(one.step for one in timeline.way_back),
        )

    def forget(self, keep: Container[object] = ()) -> None:
        """Withdraw the work not yet begun, or it would hold up what is newer."""
        for key in [key for key in self._requests if key not in keep]:
            if work := self._requests.pop(key).work:
                work.cancel()

    def _graded(self, shot: PanelShot, state: PanelState, timeline: Timeline) -> PanelShot:
        learner = state.learner
        maze, layout = learner.maze, learner.layout
        route, by_chance = (
            greedy_route(learner.world, learner.greedy),
            left_to_chance(learner.world),
        )
        study = self._ask(state, "study", partial(study_maze, maze, learner.agent["gamma"], layout))
        if by_chance:
            work = partial(grade_policy, maze, layout, learner.greedy.copy(), QUICK)
            grade = self._ask(state, "grade", work, (learner.steps, timeline.events))
        else:
            grade = grade_policy(maze, layout, learner.greedy)

        def aims_grade(aim: Aim) -> Grade | None:
            aim = _steady(aim, learner)
            found: Grade | None = self._ask(
                state, "aim", partial(grade_of_aim, maze, layout, aim), aim
            )
            return found

        diagnosis, is_diagnosed = study and study.fault, False
        finished = timeline.setup.get_budget(state.panel).met(learner.episodes, learner.steps)
        if timeline.setup.replays:  # its verdict says what is wrong
            diagnosis = None
        elif study and grade:
            diagnosis = diagnose(learner, route, grade, study, finished=finished, grader=aims_grade)
            is_diagnosed = finished or (
                learner.finished if shot.plan else has_had_time(learner, study)
            )
        if maze.projection.layers_of(learner.world.starts).any():
            # The first start may lie on a layer that has nothing to do with this one.
            here = np.array([maze.state(shot.cell, shot.layer)], np.uint32)
            if learner.world.standable[here[0]]:
                route = greedy_route(learner.world._replace(starts=here), learner.greedy)
        if study and study.shortest and study.aims_at_goal:
            route = stop_at_first_tie(route, learner.greedy)
        tied = learner.greedy[learner.world.starts] == every_action(learner.world.actions)
        undecided = bool(tied.all()) and not (finished or learner.finished)
        # On ice, the best arrows may push against a wall, so a route that strays tells nothing.
        shown = None if undecided or (learner.world.slips and not route.steps) else route
        return replace(
            shot,
            route=shown,
            undecided=undecided,
            by_chance=by_chance,
            grade=grade,
            study=study,
            diagnosis=diagnosis,
            is_diagnosed=is_diagnosed,
        )

    def _with_exact(self, shot: PanelShot, state: PanelState, aim: Aim, errors: bool) -> PanelShot:
        maze, layout = state.learner.maze, state.learner.layout

        def solve() -> tuple[Solution, str] | str:
            try:
                return aim.values(maze, layout), aim.name
            except InputError as error:
                return str(error)

        found = self._ask(state, "exact", solve, aim)
        if not isinstance(found, tuple):
            return replace(shot, exact=found or shot.exact)
        exact, name = found
        q, optimal = (
            shot.window.cut(maze.projection.grid(one, shot.layer))
            for one in (exact.q.reshape(-1, len(maze.actions)), exact.optimal)
        )
        error = exact.rms_error(state.learner.table) if errors else None
        return replace(shot, exact=Exact(q, optimal, error, name))

    def _ask(self, state: PanelState, what: str, work: Callable[[], Any], version: Any = ()) -> Any:
        """The newest answer, or None so far. Work is begun anew whenever `version` changes."""
        learner, key = state.learner, (state.panel, what)
        setting = learner.layout, learner.agent["gamma"]
        self._asked.add(key)
        request = self._requests.get(key)
        if not (request and request.maze is learner.maze and request.setting == setting):
            if request and request.work:
                request.work.cancel()
            request = self._requests[key] = _Request(learner.maze, setting)
        _collect(request)
        if not request.work and request.version != version:
            request.version, request.work = version, _BACKGROUND.submit(work)
            if wait([request.work], _WORTH_WAITING).not_done:
                request.work.add_done_callback(lambda done: done.cancelled() or self._on_answer())
            _collect(request)
        return request.answer


def _with_drift(shot: PanelShot, maze: Maze, everyone: Sequence[Checkpoint]) -> PanelShot:
    """The panels of a recording disagree wherever their values do, beyond float32's rounding."""
    own, other = everyone[0].table, everyone[-1].table
    least = 1e-6 * np.abs(other[np.isfinite(other)]).max(initial=0)
    apart = np.asarray(~np.isclose(own, other, 1e-5, least, equal_nan=True).all(1))
    return replace(shot, disagree=shot.window.cut(maze.projection.grid(apart, shot.layer)))


def _collect(request: _Request) -> None:
    if request.work and request.work.done():
        request.answer, request.work = request.work.result(), None


def _steady(aim: Aim, learner: LearnerView) -> Aim:
    """While epsilon decays it is taken to one digit, or each episode would need a new solution."""
    agent = learner.agent
    if aim.epsilon in (agent["epsilon"], agent["epsilon_min"]):
        return aim
    return aim._replace(
        epsilon=float(f"{aim.epsilon:.1g}") if aim.epsilon > _LEAST_EPSILON else 0.0
    )
