"""One learner that can go to any step: restore a checkpoint, then replay."""

import threading
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tui_qlearn.errors import Cancelled
from tui_qlearn.learning.learner import NEVER, Checkpoint, FrozenLearner, LearnerView
from tui_qlearn.learning.learners import make_learner
from tui_qlearn.learning.records import Recording
from tui_qlearn.learning.replay import ReplayedLearner
from tui_qlearn.timeline.checkpoints import Checkpoints, budget_for, size_of
from tui_qlearn.timeline.events import MAX_PANELS, Event, Setup, Steer, in_force
from tui_qlearn.timeline.saved import SavedTrack

RECENT_STEPS = 100
"""How many steps' records are kept for the inspector and the log."""

ANCHOR_LEAD = 2**14
"""How far before a step its checkpoint is put, and so how many steps back are quick."""
_VERIFYING_STRIDES = 10
_THREADS = ThreadPoolExecutor(MAX_PANELS, "learner")
_STEP = attrgetter("step")


class PanelState(NamedTuple):
    """A panel's learner at one step, and the records of the steps that led there."""

    panel: int
    learner: LearnerView
    recent: Recording


class Track:
    def __init__(self, setup: Setup, panel: int, cancel: threading.Event) -> None:
        self.setup, self.panel = setup, panel
        maze, agent = setup.maze, setup.agents[panel]
        self.learner = (
            ReplayedLearner(maze, agent, setup.replays[panel])
            if setup.replays
            else make_learner(maze, agent, setup.seed)
        )
        self.checkpoints = Checkpoints(budget_for(self.learner.present, len(setup.agents)))
        self.events: Sequence[Event] = ()
        self.recent = Recording()
        """After `seek`, the records of the steps that led here, and the last one's updates."""
        self.mismatch: int | None = None
        """A step at which a replay did not arrive at the table that a saved run stored."""
        self._stored_checksums: dict[int, int] = {}
        self._cancel = cancel

    def resume(self, saved: SavedTrack) -> None:
        self.recent = saved.recent
        self.restore(saved.present)
        for checkpoint in (*saved.checkpoints, saved.present):
            self.checkpoints.add(checkpoint)
            self._stored_checksums[checkpoint.steps] = _checksum(checkpoint)

    @property
    def step(self) -> int:
        return self.learner.steps

    @property
    def mismatch_text(self) -> str:
        return (
            f"Panel {self.panel + 1}'s replay differs from its saved table at step "
            f"{self.mismatch:,}. Another processor may round differently."
        )

    def copy_state(self) -> PanelState:
        """Return the state at this step, sharing no array with the learner."""
        learner = self.learner
        frozen = FrozenLearner(learner.maze, learner.agent, learner.present.copy())
        return PanelState(self.panel, frozen, self.recent)

    def is_at(self, step: int) -> bool:
        """Whether `seek` would have nothing to do."""
        shown = [] if self._waiting else [step]
        return self.step == step and self.recent.steps["step"][-1:].tolist() == shown

    @property
    def _waiting(self) -> bool:
        """Whether this step was one that a planner let go by, having converged."""
        plan = self.learner.present.plan
        return bool(plan and plan.last_step < self.step)

    def seek(self, step: int) -> None:
        """Go to a step, and record the last of the way."""
        first = max(step - RECENT_STEPS, 0)
        if not (first <= self.step <= step and self.is_at(self.step)):
            stride = self.learner.stride
            if self.is_far_from_checkpoint(first) and not 0 <= first - self.step < stride:
                # Whoever has come a long way will step back next: do not replay it all twice.
                self.jump(first - min(ANCHOR_LEAD, stride // 4))
                self.anchor()
            self._verify_after(step)
            self.jump(first)
            self.recent = Recording()
        for piece in self.record(step):
            steps = np.concatenate([self.recent.steps, piece.steps])[-RECENT_STEPS:]
            self.recent = Recording(steps, piece.updates_of(self.step).copy())
        if self._waiting:
            self.recent = Recording()

    def is_far_from_checkpoint(self, step: int) -> bool:
        return step - self.checkpoints.step_before(step) > self.learner.stride

    def anchor(self) -> None:
        """Keep a checkpoint here, unless there is one nearby."""
        if self.is_far_from_checkpoint(self.step):
            self.checkpoints.add(self.learner.present)

    def jump(self, step: int) -> None:
        """Go to a step at full speed."""
        nearest = self.checkpoints.step_before(step)
        if not nearest <= self.step <= step:
            self.restore(self.checkpoints.at(nearest))
        self._replay_to(step)

    def _replay_to(self, step: int) -> None:
        while self.step < step:
            self._advance(self._stretch(step))

    def _advance(self, steps: int, episodes: int = NEVER) -> None:
        if self.learner.finished:
            self.learner.wait(steps)
        else:
            self.learner.advance(steps, episodes)
        self._arrive()

    def jump_to_episode_end(self, episodes: int) -> None:
        """Go to the step at which this many episodes have finished, or to the last there is."""
        nearest = self.checkpoints.step_before_episode(episodes)
        if nearest > self.step or self.learner.episodes >= episodes:
            self.restore(self.checkpoints.at(nearest))
        while self.learner.episodes < episodes and self.step < self.setup.last_step:
            if self.learner.finished and not (self.events and self.events[-1].step > self.step):
                return
            self._advance(self._stretch(NEVER), episodes - self.learner.episodes)

    def record(self, last: int) -> Iterator[Recording]:
        """The records from here to a step. Each piece overwrites the one before."""
        while self.step < last:
            end = self.step + self._stretch(last)
            if self.learner.finished:
                self._advance(end - self.step)
                continue
            for piece in self.learner.record(end - self.step):
                if self.step == end:
                    self._arrive()
                yield piece
                self._check_cancel()

    def restore(self, checkpoint: Checkpoint | None) -> None:
        if checkpoint:
            now = in_force(self.setup, self.events, checkpoint.steps)
            self.learner.restore(checkpoint, now.maze, now.agents[self.panel])
        else:
            self.learner.restore(None, self.setup.maze, self.setup.agents[self.panel])
            self._apply_events()

    def rewrite(self, events: Sequence[Event], since: int) -> None:
        """Replace the events, which are the same as before up to step `since`."""
        only_added = events and events[:-1] == self.events and since == self.step
        self.events = events
        self.checkpoints.drop_from(since)
        self._stored_checksums = {
            step: checksum for step, checksum in self._stored_checksums.items() if step < since
        }
        if only_added:
            self._apply(events[-1])
        elif self.step >= since:
            self.restore(self.checkpoints.at(self.checkpoints.step_before(since)))
            self.recent = Recording()

    def _verify_after(self, step: int) -> None:
        """Replay a little past a step, if that tests the replay against a stored table."""
        stored = self._next_stored(step)
        if stored - step <= _VERIFYING_STRIDES * self.learner.stride:
            self.jump(max(step - RECENT_STEPS, 0))
            self.checkpoints.add(self.learner.present)
            self._replay_to(stored)

    def _next_stored(self, step: int) -> int:
        return min((one for one in self._stored_checksums if one > step), default=NEVER)

    def _stretch(self, last: int) -> int:
        """How many steps can be taken before something else needs doing."""
        self._check_cancel()
        coming = bisect_right(self.events, self.step, key=_STEP)
        event_step = self.events[coming].step if coming < len(self.events) else NEVER
        checkpoint_step = max(self._checkpoint_due(), self.step + 1)
        stop = min(last, event_step, checkpoint_step, self._next_stored(self.step))
        return min(stop - self.step, NEVER if self.learner.finished else self.learner.stride)

    def _arrive(self) -> None:
        stored = self._stored_checksums.pop(self.step, None)
        if stored is not None and stored != _checksum(self.learner.present):
            self.mismatch = self.step
        self._apply_events()
        if self.step >= self._checkpoint_due():
            self.checkpoints.add(self.learner.present)

    def _checkpoint_due(self) -> int:
        size = size_of(self.learner.present)
        if size > self.checkpoints.budget or self.learner.finished:
            return NEVER
        # A stride for each megabyte keeps copying to a few percent of the time.
        return self.checkpoints.step_before(self.step) + self.learner.stride * (1 + size // 2**20)

    def _apply_events(self) -> None:
        first = bisect_left(self.events, self.step, key=_STEP)
        for event in self.events[first : bisect_right(self.events, self.step, key=_STEP)]:
            self._apply(event)

    def _apply(self, event: Event) -> None:
        if isinstance(event, Steer):
            self.learner.steer(event.action)
        else:
            self.learner.configure(event.maze, event.agents[self.panel])

    def _check_cancel(self) -> None:
        if self._cancel.is_set():
            raise Cancelled


def in_parallel(work: Callable[[Track], None], tracks: Sequence[Track]) -> None:
    others = [_THREADS.submit(work, track) for track in tracks[1:]]
    try:
        work(tracks[0])
    finally:
        wait(others)
    for other in others:
        other.result()


def _checksum(checkpoint: Checkpoint) -> int:
    return zlib.crc32(np.ascontiguousarray(checkpoint.table).data)
