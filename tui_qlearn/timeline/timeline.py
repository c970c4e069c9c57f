"""A clock with what the debugger adds: playing, breakpoints, bookmarks and saving."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple, Self

from tui_qlearn.learning.learner import NEVER
from tui_qlearn.timeline.breakpoints import Breakpoint, Matcher
from tui_qlearn.timeline.checkpoints import size_of
from tui_qlearn.timeline.clock import Clock, find_fork_step
from tui_qlearn.timeline.events import Setup
from tui_qlearn.timeline.saved import Bookmark, Branch, SavedRun, SavedTrack
from tui_qlearn.timeline.search import Hit, first_hit, last_hit
from tui_qlearn.timeline.subject import Departure
from tui_qlearn.timeline.track import ANCHOR_LEAD, RECENT_STEPS, PanelState, Track, in_parallel

_WRITTEN_PER_SECOND = 100e6
_SAVED_CHECKPOINTS, _SAVED_CHECKPOINT_BYTES = 12, 4 * 2**20


class Stop(NamedTuple):
    """Why moving stopped early: a breakpoint in a panel, or else the end of the budget."""

    breakpoint: Breakpoint | None = None
    panel: int | None = None
    place: int | None = None
    """Which of the step's updates it caught, if it is about updates."""


class Timeline(Clock):
    def __init__(self, setup: Setup, cancel: threading.Event | None = None) -> None:
        super().__init__(setup, cancel)
        self.bookmarks: tuple[Bookmark, ...] = ()
        """In order of their steps."""
        self.way_back: list[Departure] = []
        self._breakpoints: dict[Breakpoint, Matcher] = {}
        self._final_states: dict[int, PanelState] = {}
        """By panel: the learners that used their budget before the step at which play stopped."""

    @classmethod
    def resume(cls, saved: SavedRun, cancel: threading.Event | None = None) -> Self:
        timeline = cls(saved.setup, cancel)
        timeline.events, timeline.step, timeline.furthest = saved.branch
        timeline.undo_stack = list(saved.undo_stack)
        timeline.breakpoints, timeline.bookmarks = saved.breakpoints, saved.bookmarks
        for track in timeline.tracks:
            track.events = timeline.events
        if saved.tracks:
            for track, kept in zip(timeline.tracks, saved.tracks, strict=True):
                track.resume(kept)
        elif timeline.events or timeline.step:
            for track in timeline.tracks:
                track.restore(None)  # applies the events of step 0
            timeline._gather()
        return timeline

    def outline(self) -> SavedRun:
        """The run without its learners' arrays, which replaying it makes again."""
        run = SavedRun(self.setup, self._branch, tuple(self.undo_stack), self.breakpoints)
        return replace(run, bookmarks=self.bookmarks)

    def to_save(self) -> SavedRun:
        """Shares the learners' arrays, so write it before moving on."""
        tracks = []
        for track in () if self.setup.replays else self.tracks:
            room = min(
                _SAVED_CHECKPOINTS, _SAVED_CHECKPOINT_BYTES // size_of(track.learner.present)
            )
            # Spread over the past, the last being the one that a step back needs.
            wanted = ((self.step - RECENT_STEPS - 1) * (part + 1) // room for part in range(room))
            steps = sorted({track.checkpoints.step_before(step) for step in wanted})
            checkpoints = tuple(filter(None, map(track.checkpoints.at, steps)))
            tracks.append(SavedTrack(track.learner.present, track.recent, checkpoints))
        return replace(self.outline(), tracks=tuple(tracks))

    @property
    def seconds_to_write(self) -> float:
        """Roughly, for the learners' arrays."""
        return sum(size_of(track.learner.present) for track in self.tracks) / _WRITTEN_PER_SECOND

    @property
    def seconds_to_replay(self) -> float:
        """Roughly, from the beginning to here, with tables too large for the processor's cache."""
        return self.step / min(track.learner.stride for track in self.tracks) / 10

    @property
    def breakpoints(self) -> tuple[Breakpoint, ...]:
        return tuple(self._breakpoints)

    @breakpoints.setter
    def breakpoints(self, points: Sequence[Breakpoint]) -> None:
        self._breakpoints = {point: point.matcher(self.setup) for point in points}

    @property
    def budget_met(self) -> bool:
        return all(
            track.learner.finished
            or self.setup.get_budget(track.panel).met(track.learner.episodes, track.step)
            for track in self.tracks
        )

    @property
    def stride(self) -> int:
        """About a hundredth of a second of play."""
        stride = min(track.learner.stride for track in self.tracks)
        return max(stride // 4, 1) if self._armed else stride

    def get_visible_state(self, panel: int) -> PanelState:
        """Return what a panel shows: its learner at this step, or at the end of its own budget.

        The second holds from when play stops at the end of the budget until the step changes.
        """
        track = self.tracks[panel]
        return self._final_states.get(panel) or PanelState(panel, track.learner, track.recent)

    def get_visible_step(self, panel: int) -> int:
        return self.get_visible_state(panel).learner.steps

    def show_final_states(self) -> None:
        """Show each learner at the end of its own budget, if the last one ends at this step."""
        if self.budget_met and any(map(self._may_end_here, self.tracks)):
            with self.moving():
                final_steps = [self._budget_step(track) for track in self.tracks]
                if max(final_steps) == self.step:
                    self._final_states = self._copy_final_states(final_steps)

    @contextmanager
    def moving(self) -> Iterator[None]:
        first_step = self.step
        with super().moving():
            yield
        if self.step != first_step:
            self._final_states = {}

    @contextmanager
    def returning(self) -> Iterator[None]:
        """Let the block go to any step, and then leave the timeline as it was."""
        step, furthest, final_states = self.step, self.furthest, self._final_states
        try:
            yield
        finally:
            self.goto(step)
            self.furthest, self._final_states = furthest, final_states

    def _switch(self, branch: Branch) -> None:
        """Also forget whatever refers to the steps that `branch` replaces."""
        fork_step = find_fork_step(self.events, branch.events)
        self.way_back = [departure for departure in self.way_back if departure.step <= fork_step]
        self._final_states = {}
        super()._switch(branch)

    def next_episode(self, panel: int) -> Stop | None:
        track, began = self.tracks[panel], self.step
        with self.moving():
            track.jump_to_episode_end(track.learner.episodes + 1)
            self.step = track.step
            if self._armed:
                track.jump(began)
                return self._stop_at(first_hit(self.tracks, self._armed, self.step))
        return None

    def play(self, steps: int) -> Stop | None:
        """Go forward, but not past a breakpoint or the step that uses up the budget."""
        was_met, stop = self.budget_met, None
        final_states = {}
        if self.step == self.setup.last_step or self._nothing_to_come:
            return Stop()
        with self.moving():
            self.step = min(self.step + steps, self.setup.last_step)
            if self._armed:
                stop = self._stop_at(first_hit(self.tracks, self._armed, self.step))
            self._gather()
            if not was_met and self.budget_met:
                final_steps = [self._budget_step(track) for track in self.tracks]
                if not (stop and max(final_steps) == self.step):
                    stop, final_states = Stop(), self._copy_final_states(final_steps)
                self.step = max(final_steps)
        self._final_states = final_states
        return stop

    def come_to_rest(self, most: int) -> Stop | None:
        """After fast play: take checkpoints, and play just past them so that `b` is quick.

        Large tables are copied too seldom during play for that. Small ones stay where they are.
        """
        far = [track for track in self.tracks if track.is_far_from_checkpoint(self.step)]
        if not far or most <= RECENT_STEPS:
            return None
        in_parallel(Track.anchor, far)
        return self.play(min(most, ANCHOR_LEAD, self.stride // 4 + 2 * RECENT_STEPS))

    def search_limit(self) -> int:
        """How far a search goes forward, since only a recording has an end."""
        return min(max(self.furthest, self.step + 80 * self.stride), self.setup.last_step)

    def continue_forward(self) -> Stop | None:
        with self.moving():
            return self._stop_at(first_hit(self.tracks, self._armed, self.search_limit()))

    def continue_backward(self) -> Stop | None:
        with self.moving():
            return self._stop_at(last_hit(self.tracks, self._armed, self.step - 1))

    def back_to(self, panel: int, matcher: Matcher, last: int) -> bool:
        """Go to a panel's latest match at or before a step, if there is one."""
        with self.moving():
            if hit := last_hit([self.tracks[panel]], [matcher], last):
                self.step = hit.step
        return hit is not None

    @property
    def _nothing_to_come(self) -> bool:
        """Whether every panel is a planner that has converged for good."""
        finished = all(track.learner.finished for track in self.tracks)
        return finished and not (self.events and self.events[-1].step > self.step)

    @property
    def _armed(self) -> list[Matcher]:
        return [matcher for point, matcher in self._breakpoints.items() if point.enabled]

    def _stop_at(self, hit: Hit | None) -> Stop | None:
        if hit is None:
            return None
        self.step = hit.step
        armed = [point for point in self._breakpoints if point.enabled]
        return Stop(armed[hit.matcher], hit.panel, hit.place)

    def _may_end_here(self, track: Track) -> bool:
        """A quick test, with no replay, of whether a learner's budget ends at this step."""
        budget, present = self.setup.get_budget(track.panel), track.learner.present
        if present.plan and present.plan.last_step == self.step:
            return True
        is_last_episode = present.episodes == budget.episodes and present.episode_began == self.step
        return is_last_episode or self.step == budget.steps

    def _copy_final_states(self, final_steps: Sequence[int]) -> dict[int, PanelState]:
        """Copy each learner that goes on past its step in `final_steps`, as it was at that step."""
        states = {}
        for track, final_step in zip(self.tracks, final_steps, strict=True):
            if final_step < max(final_steps) and not track.learner.finished:
                track.seek(final_step)
                states[track.panel] = track.copy_state()
        return states

    def _budget_step(self, track: Track) -> int:
        budget = self.setup.get_budget(track.panel)
        if track.learner.episodes >= (budget.episodes or NEVER):
            track.jump_to_episode_end(budget.episodes or NEVER)
        plan = track.learner.present.plan
        last = plan.last_step if plan and track.learner.finished else track.step
        return min(last, budget.steps or NEVER)
