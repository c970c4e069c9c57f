"""When the player's run is autosaved, and whether with its tables."""

import time
from contextlib import suppress

from tui_qlearn.errors import InputError
from tui_qlearn.timeline.autosave import Autosaver
from tui_qlearn.timeline.saved import SavedRun
lazy from tui_qlearn.timeline.timeline import Timeline

AUTOSAVE_SECONDS = 10.0
_SLOW_WRITE_SECONDS = 1.0


class RunKeeper:
    """Whoever passes it a timeline must hold the lock on that."""

    def __init__(self, run: SavedRun, saver: Autosaver) -> None:
        self.run, self.saver = run, saver
        """As it was last noted, which is what can be saved without the lock."""
        self.due: float | None = None
        self._slow_to_write = self._saved_at_close = False

    def note(self, timeline: Timeline) -> None:
        self.run = timeline.outline()
        self._slow_to_write = timeline.seconds_to_write > _SLOW_WRITE_SECONDS

    def changed(self) -> None:
        self.due = self.due or time.monotonic() + AUTOSAVE_SECONDS

    def save(self, timeline: Timeline) -> None:
        self.saver.save(self._to_save(timeline))

    def rest(self, seconds_taken: float, running: bool) -> None:
        """A large run takes long to write, and is written that much less often."""
        pause = max(AUTOSAVE_SECONDS, 30 * seconds_taken)
        self.due = time.monotonic() + pause if running else None

    def begin_closing(self, save_unused: bool) -> None:
        """After a hang-up there may be no time for large arrays, nor to wait for the lock."""
        self.saver.used |= save_unused
        if self._slow_to_write and self._needs_saving(self.run, save_unused):
            with suppress(InputError):  # the full save will say why
                self.saver.save_spare(self.run)

    def finish_closing(self, timeline: Timeline | None, save_unused: bool) -> None:
        run = self._to_save(timeline) if timeline else self.run
        if self._needs_saving(run, save_unused):
            self.saver.save(run)
        self._saved_at_close = True

    def _needs_saving(self, run: SavedRun, save_unused: bool) -> bool:
        worthwhile = save_unused or bool(run.branch.furthest or run.undo_stack)
        return worthwhile and not self._saved_at_close

    def _to_save(self, timeline: Timeline) -> SavedRun:
        if self._slow_to_write and timeline.seconds_to_replay < timeline.seconds_to_write:
            return timeline.outline()
        return timeline.to_save()
