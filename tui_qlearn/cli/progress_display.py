"""Progress on standard error: a bar on a terminal, and otherwise a line now and then."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TextColumn

from tui_qlearn.cli.output import tell
from tui_qlearn.wording import format_duration

BAR_DELAY_SECONDS, FIRST_LINE_DELAY_SECONDS = 0.7, 2.0
_BAR_INTERVAL_SECONDS, _LINE_INTERVAL_SECONDS = 0.1, 5.0
_MIN_ESTIMATE_SECONDS = 0.5


@contextmanager
def show_progress(title: str) -> Iterator[Callable[[float], None]]:
    """Show `title` if the block takes long, and yield a function that takes the fraction done.

    Until that function is called, the elapsed time is shown instead of a fraction.
    """
    display = ProgressDisplay(title)
    thread = Thread(target=display.run, daemon=True)
    thread.start()
    try:
        yield display.report_fraction
    finally:
        display.finished.set()
        thread.join()


class ProgressDisplay:
    """It draws from a thread of its own, so that work which never reports is shown too."""

    def __init__(self, title: str) -> None:
        self.finished = Event()
        self._title, self._start_time = title, time.monotonic()
        self._fraction: float | None = None
        self._first_report: tuple[float, float] | None = None
        """Its time and its fraction. The rate is measured from there, after any compiling."""

    def report_fraction(self, fraction: float) -> None:
        self._first_report = self._first_report or (time.monotonic(), fraction)
        self._fraction = fraction

    def run(self) -> None:
        """Draw until `finished` is set."""
        if not sys.stderr.isatty():
            self._print_lines()
        elif not self.finished.wait(BAR_DELAY_SECONDS):
            self._draw_bar()

    def _print_lines(self) -> None:
        delay = FIRST_LINE_DELAY_SECONDS
        while not self.finished.wait(delay):
            tell(f"{self._title}: {self._describe_progress()}")
            delay = _LINE_INTERVAL_SECONDS

    def _draw_bar(self) -> None:
        columns = TextColumn(self._title), BarColumn(), TextColumn("{task.description}")
        console = Console(stderr=True)
        with Progress(
            *columns, console=console, transient=True, auto_refresh=False, redirect_stdout=False
        ) as bar:
            task = bar.add_task(self._describe_progress(), total=None)
            while not self.finished.wait(_BAR_INTERVAL_SECONDS):
                total = None if self._fraction is None else 1.0
                text = self._describe_progress()
                bar.update(task, total=total, completed=self._fraction, description=text)
                bar.refresh()

    def _describe_progress(self) -> str:
        now, fraction = time.monotonic(), self._fraction
        if fraction is None or self._first_report is None:
            return f"{format_duration(now - self._start_time)} so far"
        first_time, first_fraction = self._first_report
        if fraction <= first_fraction or now - first_time < _MIN_ESTIMATE_SECONDS:
            return f"{fraction:.0%}"
        seconds_left = (1 - fraction) * (now - first_time) / (fraction - first_fraction)
        return f"{fraction:.0%}, about {format_duration(seconds_left)} left"
