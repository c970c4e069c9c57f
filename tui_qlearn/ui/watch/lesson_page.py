"""A lesson's charts and findings, in place of the panels."""

import asyncio
from contextlib import suppress

from rich.console import Group
from rich.text import Text
from textual import work
from textual.containers import VerticalScroll
from textual.widgets import Static

from tui_qlearn.errors import Cancelled, InputError
from tui_qlearn.experiments.lessons.tour import Tour
from tui_qlearn.experiments.parallel import Monitor
from tui_qlearn.ui.watch.session import RunSession
lazy from tui_qlearn.display.lessons import lesson_page

_LEAST_CHART, _MOST_CHART = 8, 30


class LessonPage(VerticalScroll, can_focus=False):
    DEFAULT_CSS = "LessonPage { height: 1fr; padding: 0 1; scrollbar-size-vertical: 1; }"

    def __init__(self, session: RunSession) -> None:
        self._session, self._text = session, Static()
        super().__init__(self._text)
        self.display, self._monitor = False, Monitor()
        self._running_for: Tour | None = None
        self._drawn: tuple[object, ...] = ()
        self._failure = ""

    def draw(self, tour: Tour, shown: str, height: int) -> None:
        """`shown` is a stage's `chart`. The seeds are run when they are first wanted."""
        if tour.result is None and self._running_for is not tour:
            self._monitor.cancel.set()
            self._running_for, self._monitor, self._failure = tour, Monitor(), ""
            self._run(tour, self._monitor)
        ascii_only = self._session.app.ascii_only
        wanted = tour, tour.result is None, self._failure, shown, height, ascii_only
        if wanted == self._drawn:
            return
        self._drawn = wanted
        if tour.result:
            height = min(max(height, _LEAST_CHART), _MOST_CHART)
            self._text.update(Group(*lesson_page(tour.result, shown, height, ascii_only)))
        else:
            self._text.update(Text(self._failure or f"Running {tour.lesson.seeds:,} seeds…"))
        # During a resize, Textual would keep the height that it found for the old text.
        self.call_after_refresh(self._text.refresh, layout=True)
        self.scroll_home(animate=False)

    def scroll_by(self, rows: int) -> None:
        self.scroll_to(y=self.scroll_y + rows, animate=False, immediate=True)

    def on_unmount(self) -> None:
        self._monitor.cancel.set()

    @work(description="lesson")
    async def _run(self, tour: Tour, monitor: Monitor) -> None:
        with suppress(Cancelled):
            try:
                await asyncio.to_thread(tour.run_seeds, monitor)
            except InputError as error:
                self._failure = str(error)
            self._session.redraw()
