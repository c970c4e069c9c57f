"""Several learners kept at one step, in one of the versions of their history."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tui_qlearn.errors import Cancelled, InputError
from tui_qlearn.learning.learner import NEVER
from tui_qlearn.timeline.events import Adjustment, Event, Setup, Steer, in_force, make_adjustment
from tui_qlearn.timeline.saved import Branch
from tui_qlearn.timeline.track import Track, in_parallel

_UNDO_DEPTH = 100


class Clock:
    """Use it from one thread at a time. Any thread may set `cancel`."""

    def __init__(self, setup: Setup, cancel: threading.Event | None = None) -> None:
        self.setup = setup
        self.cancel = cancel or threading.Event()
        self.tracks = [Track(setup, panel, self.cancel) for panel in range(len(setup.agents))]
        self.step = 0
        self.furthest = 0
        self.events: tuple[Event, ...] = ()
        self.undo_stack: list[Branch] = []

    @property
    def now(self) -> Setup | Adjustment:
        """The maze and the agents in force."""
        return in_force(self.setup, self.events, self.step)

    def goto(self, step: int) -> None:
        with self.moving():
            self.step = max(step, 0)

    def goto_episode_end(self, panel: int, episodes: int, then: int = 0) -> None:
        """Go to where a panel has finished this many episodes, and `then` steps further."""
        with self.moving():
            self.tracks[panel].jump_to_episode_end(max(episodes, 0))
            self.step = self.tracks[panel].step + then

    def previous_episode(self, panel: int) -> None:
        now = self.tracks[panel].learner.present
        self.goto_episode_end(panel, now.episodes - (now.episode_began == self.step))

    def change(self, assignments: Sequence[str], panel: int | None = None) -> int:
        """Change settings from here on. Returns how many later steps that sets aside."""
        self.setup.require_live()
        return self._add(make_adjustment(self.now, self.step, assignments, panel))

    def steer(self, action: int) -> int:
        """Make every learner take this action. Returns how many later steps that sets aside."""
        self.setup.require_live()
        if all(agent.algorithm.plans for agent in self.setup.agents):
            raise InputError("a planner takes no actions, so it cannot be steered")
        set_aside = self._add(Steer(self.step, action))
        self.goto(self.step + 1)
        return set_aside

    def visit(self, events: tuple[Event, ...], step: int) -> None:
        """Go to a step of another version of history. `undo` comes back to this one."""
        if events != self.events:
            before = self._branch
            self._switch(Branch(events, 0, 0))
            self.undo_stack = [*self.undo_stack[1 - _UNDO_DEPTH :], before]
        self.goto(step)

    def undo(self) -> None:
        """Take back the last change or steered move, and bring back the future it replaced."""
        if not self.undo_stack:
            raise InputError("there is no change to undo")
        self._switch(self.undo_stack[-1])
        self.undo_stack.pop()

    @contextmanager
    def moving(self) -> Iterator[None]:
        """Lets the tracks go anywhere, then brings them all to `step`, or back if that fails."""
        began = self.step
        try:
            yield
            self.step = min(self.step, self.setup.last_step)
            self._gather()
        except BaseException:
            self.step = began
            self._settle()
            raise
        self.furthest = max(self.furthest, self.step)

    def _gather(self) -> None:
        if astray := [track for track in self.tracks if not track.is_at(self.step)]:
            in_parallel(lambda track: track.seek(self.step), astray)

    def _settle(self) -> None:
        """Finish going to `step`, however often it is cancelled: the tracks must agree."""
        while True:
            self.cancel.clear()
            try:
                return self._gather()
            except Cancelled:
                continue

    @property
    def _branch(self) -> Branch:
        return Branch(self.events, self.step, self.furthest)

    def _add(self, event: Event) -> int:
        before = self._branch
        # A move steered from this step belongs to the future, but a change made at it does not.
        past = [
            one for one in self.events if (one.step, isinstance(one, Steer)) < (self.step, True)
        ]
        self._switch(Branch((*past, event), self.step, self.step))
        self.undo_stack = [*self.undo_stack[1 - _UNDO_DEPTH :], before]
        return before.furthest - self.step

    def _switch(self, branch: Branch) -> None:
        fork_step = find_fork_step(self.events, branch.events)
        self.events, self.step, self.furthest = branch
        for track in self.tracks:
            track.rewrite(self.events, fork_step)
        self._settle()


def find_fork_step(events: Sequence[Event], other_events: Sequence[Event]) -> int:
    """Return the first step at which two histories differ, or NEVER if they are equal."""
    shared_count = 0
    for event, other_event in zip(events, other_events, strict=False):
        if event != other_event:
            break
        shared_count += 1
    differing = (*events[shared_count:], *other_events[shared_count:])
    return min((event.step for event in differing), default=NEVER)
