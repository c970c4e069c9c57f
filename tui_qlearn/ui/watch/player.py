"""The async worker that drives a timeline. Learning runs on threads, so keys never wait."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from tui_qlearn.errors import Cancelled, InputError
from tui_qlearn.timeline.autosave import Autosaver
from tui_qlearn.timeline.saved import SavedRun
from tui_qlearn.timeline.snapshot import Snapshot, Wanted
from tui_qlearn.ui.heap import exempt_what_is_loaded
from tui_qlearn.ui.watch.keeping import RunKeeper
from tui_qlearn.ui.watch.pace import MAX, Pace
lazy from tui_qlearn.timeline.grading import Snapshotter
lazy from tui_qlearn.timeline.timeline import Stop, Timeline

_FRAME_SECONDS, _FRAME_SECONDS_AT_MAX = 0.05, 0.2


class Listener(Protocol):
    """Called on the event loop."""

    def wanted(self) -> Wanted: ...

    def moved(self, snapshot: Snapshot) -> None: ...
    def stopped(self, stop: Stop) -> None: ...
    def say(self, text: str, role: str = "text") -> None: ...


# An alias is evaluated on demand. A field's annotation is not, and would import numba.
type _Work = Callable[[Timeline], Any]


class _Job(NamedTuple):
    work: _Work
    then: Callable[[Any], object] | None
    doing: str
    writes: bool


class Player:
    def __init__(
        self, run: SavedRun, saver: Autosaver, pace: Pace, running: bool, listener: Listener
    ) -> None:
        self.pace = pace
        self.timeline: Timeline | None = None
        self.doing_since = 0.0
        self.rate = 0.0
        """Steps a second, as measured."""
        self._keeper, self._listener = RunKeeper(run, saver), listener
        self._running = running
        self._mid_play = self._asleep = False
        self._job: _Job | None = None
        self._jobs: deque[_Job] = deque()
        self._wake, self._interrupt, self._cancel = (
            asyncio.Event(),
            threading.Event(),
            threading.Event(),
        )
        self._lock = threading.Lock()
        self._stale, self._closed = True, False
        self._snapshotter: Snapshotter | None = None

    @property
    def running(self) -> bool:
        """Still true while the last steps finish, so that `paused` always shows the final step."""
        return self._running or self._mid_play

    @property
    def rebuilding(self) -> bool:
        """Whether a run that was saved without its tables is being replayed to its step."""
        run = self._keeper.run
        return self.timeline is None and run.branch.step > 0 and not run.tracks

    @property
    def pausing(self) -> bool:
        """Whether a last snapshot is about to come, so that drawing now would only delay it."""
        return self._mid_play and not self._running

    @property
    def settled(self) -> bool:
        """Whether it is playing, or else has done and published all that it was asked."""
        return self._running or (self._asleep and not self._wake.is_set())

    def play(self) -> None:
        self._running = True
        self.pace.start()
        self.refresh()

    def pause(self) -> None:
        """The user has taken over, so the speed stops rising too."""
        self._running = self.pace.rising = False
        self.refresh()

    def toggle(self) -> None:
        if self._running:
            self.pause()
        else:
            self.play()

    def refresh(self) -> None:
        """Ask for a new snapshot."""
        self._stale = True
        self._interrupt.set()
        self._wake.set()

    def submit[Result](
        self,
        work: Callable[[Timeline], Result],
        then: Callable[[Result], object] | None = None,
        doing: str = "",
        writes: bool = False,
    ) -> None:
        """Run `work` on a thread, after those before it, and hand its result to `then`."""
        self._jobs.append(_Job(work, then, doing, writes))
        self.refresh()

    @property
    def waiting(self) -> bool:
        """Whether the user may be waiting for something, and so want to see progress."""
        return self.timeline is None or bool(self._job or self._jobs)

    @property
    def doing(self) -> str:
        """What the job in hand is called, if it can take long."""
        return self._job.doing if self._job else ""

    @property
    def writing(self) -> bool:
        """Whether a file that the user asked for is still to be written."""
        return any(job and job.writes for job in (self._job, *self._jobs))

    def cancel(self) -> bool:
        """Give up the job in hand, and those waiting that write no file. False if there is none."""
        if self.doing:
            self._jobs = deque(job for job in self._jobs if job.writes)
            self._cancel.set()
        return bool(self.doing)

    def close(self, *, save_unused: bool) -> None:
        """Stop for good, and save. Safe on any thread, and more than once."""
        self._closed = True
        self._interrupt.set()
        self._cancel.set()
        self._keeper.begin_closing(save_unused)
        with self._lock:
            if self._snapshotter:
                self._snapshotter.forget()
                self._snapshotter = None  # it refers back to this player
            self._keeper.finish_closing(self.timeline, save_unused)

    async def work(self) -> None:
        loop = asyncio.get_running_loop()

        def on_answer() -> None:
            with suppress(RuntimeError):  # the app has gone
                loop.call_soon_threadsafe(self.refresh)

        with suppress(Cancelled):
            await asyncio.to_thread(self._open, on_answer)
        self.pace.start()
        while not self._closed:
            self._wake.clear()
            self._interrupt.clear()
            with suppress(Cancelled):
                await self._take_turn()
            self._report_mismatch()

    def _report_mismatch(self) -> None:
        for track in self.timeline.tracks if self.timeline else ():
            if track.mismatch is not None:
                self._listener.say(track.mismatch_text, "warn")
                self._running, track.mismatch = False, None

    async def _take_turn(self) -> None:
        if self._jobs:
            await self._do(self._jobs.popleft())
        elif self._keeper.due and time.monotonic() >= self._keeper.due:
            await self._autosave()
        elif self._running and (due := self.pace.steps_due()):
            await self._play(due)
        elif self._stale:
            await self._on_a_thread(lambda _: None)
        elif self._running:
            await self._sleep(self.pace.seconds_to_next_step())
        else:
            await self._sleep(self._keeper.due and self._keeper.due - time.monotonic())

    def _open(self, on_answer: Callable[[], None]) -> None:
        # This first use imports numba, on a thread, so that it does not delay the first frame.
        timeline = Timeline.resume(self._keeper.run, self._cancel)
        snapshotter, self._snapshot_seconds = Snapshotter(on_answer), 0.0
        snapshotter.snapshot(timeline, Wanted())  # compiles the rest behind the same notice
        exempt_what_is_loaded()
        with self._lock:
            self._snapshotter, self.timeline = snapshotter, timeline
            self._keeper.note(timeline)

    async def _do(self, job: _Job) -> None:
        self._job, self.doing_since = job, time.monotonic()
        self._keeper.saver.used |= bool(job.doing)
        try:
            result = await self._on_a_thread(job.work)
        except Cancelled:
            self._stale = True
            self._listener.say("Cancelled.")
        except InputError as error:
            self._stale = True
            if job.writes:  # a quit that waits for it must not hide the failure
                self._jobs = deque(later for later in self._jobs if later.writes)
            self._listener.say(str(error), "bad")
        else:
            self._job = None
            if job.then:
                job.then(result)
        finally:
            self._job = None
            self._keeper.changed()

    async def _play(self, steps: float) -> None:
        began = time.monotonic()
        frame = _FRAME_SECONDS_AT_MAX if self.pace.speed == MAX else _FRAME_SECONDS
        deadline = began + max(frame, 20 * self._snapshot_seconds)

        def play(timeline: Timeline) -> Stop | None:
            first, stop = timeline.step, None
            while not stop and (left := first + steps - timeline.step):
                stop = timeline.play(int(min(left, timeline.stride)))
                if self._interrupt.is_set() or time.monotonic() > deadline:
                    break
            rate = (timeline.step - first) / (time.monotonic() - began or frame)
            self.rate += (rate - self.rate) * (0.2 if self.rate else 1)
            return stop

        self._mid_play = True
        stop = await self._on_a_thread(play)
        if not (stop or self._running):
            in_a_frame = int(min(self.rate, self.pace.speed) * _FRAME_SECONDS)
            stop = await self._on_a_thread(lambda timeline: timeline.come_to_rest(in_a_frame))
        self._mid_play = False
        if stop:
            self._running = False
            self._listener.stopped(stop)
        self._keeper.changed()
        if self.pace.speed != MAX and not self._wake.is_set():
            await self._sleep(began + frame - time.monotonic())

    async def _on_a_thread[Result](self, work: Callable[[Timeline], Result]) -> Result:
        """Do some work on a thread, then publish a snapshot."""

        def locked() -> tuple[Result, Snapshot]:
            with self._lock:
                if self._closed or not (self.timeline and self._snapshotter):
                    raise Cancelled
                result = work(self.timeline)
                self._keeper.note(self.timeline)
                began = time.monotonic()
                snapshot = self._snapshotter.snapshot(self.timeline, wanted)
                self._snapshot_seconds = min(
                    time.monotonic() - began, 2 * self._snapshot_seconds + 0.002
                )
                return result, snapshot

        wanted, self._stale = self._listener.wanted(), False
        self._cancel.clear()
        result, snapshot = await asyncio.to_thread(locked)
        self._listener.moved(snapshot)
        return result

    async def _sleep(self, seconds: float | None) -> None:
        self._asleep = True
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._wake.wait()
        self._asleep = False

    async def _autosave(self) -> None:
        began = time.monotonic()
        try:
            await self._on_a_thread(self._keeper.save)
        except InputError as error:
            self._listener.say(f"Autosave failed: {error}", "bad")
        self._keeper.rest(time.monotonic() - began, self._running)
