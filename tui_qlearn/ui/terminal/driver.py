"""A Textual driver that paints through the screen buffer and survives a bad link."""

import os
import signal
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any, Protocol

from rich.segment import Segment
from textual import events
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.driver import Driver
from textual.geometry import Size
from textual.message import Message

from tui_qlearn.ui.terminal.ending import catch, watch_signals
from tui_qlearn.ui.terminal.environment import Colours, multiplexer_hides_link
from tui_qlearn.ui.terminal.input_queue import InputQueue
from tui_qlearn.ui.terminal.painter import Painter
from tui_qlearn.ui.terminal.screen_buffer import Pieces, ScreenBuffer
from tui_qlearn.ui.terminal.tty import QUERY_ROW, Tty

MIN_SIZE = (40, 12)
AMBIGUOUS_GLYPHS = "↑↖─█▁░●α"
"""One of each kind that an East Asian terminal may draw two columns wide."""
_FOREGROUND_POLL_SECONDS = 0.2


class Owner(Protocol):
    """What the driver needs of a TerminalApp."""

    colours: Colours
    encoding: str
    ascii_only: bool
    may_need_ascii: bool

    def end_on_signal(self, number: int) -> None: ...


class TerminalDriver(Driver):
    def __init__(self, app: Any, **options: Any) -> None:
        super().__init__(app, **options)
        self._owner: Owner = app
        self.tty = Tty(
            self._owner.encoding, self._received, partial(signal.raise_signal, signal.SIGHUP)
        )
        self._measure()
        self.painter = Painter(self.tty, self._blank_buffer())
        self._input_queue = InputQueue(app, self.process_message, self.painter.hurry)
        self._awaits_first_answer = False
        fatal = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
        watch_signals(
            {
                **{number: partial(self._owner.end_on_signal, number) for number in fatal},
                signal.SIGWINCH: partial(self._on_the_loop, self._resized),
                signal.SIGTSTP: partial(self._on_the_loop, self.stop_job, os.getpid()),
                signal.SIGCONT: partial(self._on_the_loop, self._continued),
            }
        )

    @property
    def can_suspend(self) -> bool:
        return True

    def send_message(self, message: Message) -> None:
        """Post at once, on the event loop. Textual's way would let a later key arrive first."""
        self._app.post_message(message)

    def write(self, data: str) -> None:
        self.tty.write(self.tty.encode(data))

    def start_application_mode(self) -> None:
        self._awaits_first_answer = True
        self.painter.restart(None)
        self.tty.take(AMBIGUOUS_GLYPHS if self._owner.may_need_ascii else "")
        self._resized()

    def disable_input(self) -> None:
        self._input_queue.stop()

    def stop_application_mode(self) -> None:
        self.tty.give_back()

    def stop_job(self, process: int) -> None:
        """Suspend a process, or with 0 the whole job, as the terminal does for ctrl+z."""
        was_ours = self.tty.is_ours
        self.tty.give_back()
        # Unlike SIGSTOP, this does nothing where there is no shell to type `fg` into.
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.kill(process, signal.SIGTSTP)
        catch(signal.SIGTSTP)
        if was_ours:
            self._resume_in_foreground()

    def _continued(self) -> None:
        """SIGSTOP gives no chance to hand the terminal back, so the shell has reset it unasked."""
        if self.tty.is_ours:
            self._resume_in_foreground()

    def _resume_in_foreground(self) -> None:
        if self.tty.in_background:
            # A shell sends no signal when it brings a running job forward.
            self._loop.call_later(_FOREGROUND_POLL_SECONDS, self._resume_in_foreground)
        else:
            self.start_application_mode()

    def show(self, update: LayoutUpdate | ChopsUpdate, laid_out_for: Size) -> None:
        # A layout made for another size is about to be replaced.
        if self._fits and laid_out_for == self._terminal_size:
            for y, pieces in _rows(update):
                self.painter.buffer.paint(y, pieces)
            self.painter.cursor = self._terminal_size.clamp_offset(self._app.cursor_position)
            self.painter.send()

    def repaint(self) -> None:
        self.painter.buffer.start_afresh(self._glyph_encoding)
        self.painter.send()

    @property
    def _glyph_encoding(self) -> str:
        return "ascii" if self._owner.ascii_only else self._owner.encoding

    @property
    def _fits(self) -> bool:
        return self._size == self._terminal_size

    def _measure(self) -> Size:
        """Widgets are never laid out smaller than the app's least size."""
        self._terminal_size = Size(*self.tty.size)
        self._size = Size(*map(max, self._terminal_size, MIN_SIZE, strict=True))
        return self._size

    def _blank_buffer(self) -> ScreenBuffer:
        return ScreenBuffer(*self._terminal_size, self._owner.colours, self._glyph_encoding)

    def _resized(self) -> None:
        """Even at the same size: the terminal may have been smaller for a moment."""
        size = self._measure()
        self.painter.buffer = self._blank_buffer()
        self._app.post_message(events.Resize(size, size))
        self._app.call_later(self._app.refresh)
        if not self._fits:
            self._say_too_small()

    def _say_too_small(self) -> None:
        width, height = self._terminal_size
        needed = "{}x{}".format(*MIN_SIZE)
        lines = textwrap.wrap(f"Too small: needs {needed}, has {width}x{height}.", width)
        for y, line in enumerate(lines, max(0, (height - len(lines)) // 2)):
            self.painter.buffer.paint(y, [(0, [Segment(line.center(width))])])
        self.painter.send()

    def _on_the_loop(self, callback: Callable[..., None], *arguments: object) -> None:
        def in_app_context() -> None:
            with self._app._context():
                callback(*arguments)

        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(in_app_context)

    def _received(self, event: Message) -> None:
        if isinstance(event, events.CursorPosition):
            # Shift+F3 looks like an answer from the top row.
            if event.y == QUERY_ROW:
                self._on_the_loop(self._answered, event.x, monotonic())
        elif self._fits or not isinstance(event, events.MouseEvent):
            self._on_the_loop(self._input_queue.add, event)

    def _answered(self, column: int, when: float) -> None:
        if self._awaits_first_answer:
            self._awaits_first_answer = False
            if not multiplexer_hides_link():
                self.painter.restart(when - self.tty.taken_at)
            if self._owner.may_need_ascii and column > len(AMBIGUOUS_GLYPHS):
                self._owner.ascii_only = True
            self._owner.may_need_ascii = False
        self.painter.answered(column, when)


def _rows(update: LayoutUpdate | ChopsUpdate) -> Iterator[tuple[int, Pieces]]:
    if isinstance(update, LayoutUpdate):
        for y, strips in enumerate(update.strips, update.region.y):
            yield y, [(update.region.x, [*strip for strip in strips])]
        return
    for y, left, right in update.spans:
        if y >= len(update.chops):
            continue
        # Outside the span, a chop may come from a widget that another one covers.
        chops = zip(update.chops[y].items(), update.chop_ends[y], strict=True)
        yield (
            y,
            [(x, list(strip)) for (x, strip), end in chops if strip and x < right and end > left],
        )
