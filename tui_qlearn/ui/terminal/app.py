"""The base class of the app."""

import asyncio
import sys
import threading
import traceback
from contextlib import suppress
from typing import Any, ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual import events, on
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App
from textual.binding import Binding, BindingType
from textual.filter import Monochrome, NoColor
from textual.screen import Screen

from tui_qlearn.errors import printable
from tui_qlearn.locales import locale_encoding
from tui_qlearn.ui.terminal.driver import TerminalDriver
from tui_qlearn.ui.terminal.ending import exit_now, exit_within, print_last_words
from tui_qlearn.ui.terminal.environment import Colours, detect_colours
from tui_qlearn.ui.terminal.input_method import plain_key

_REFRESH_SECONDS = 0.25
_SAVE_SECONDS = 20.0
_BUSY_THREAD_SECONDS = 0.5


class TerminalApp(App[None]):
    """A Textual app that keeps pace with its link, suits its terminal and loses no work."""

    DEFAULT_CSS = """
    App:nocolor Input > .input--cursor, App:nocolor Input > .input--selection {
        text-style: reverse !important;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+z", "suspend_process", "Suspend", show=False, priority=True)
    ]

    def __init__(self, *, ascii_only: bool | None = None) -> None:
        """With `ascii_only` None, the locale and the terminal's glyph widths decide."""
        self.colours: Colours = detect_colours()
        super().__init__(TerminalDriver, ansi_color=None if self.colours == "256" else True)
        # Colour is dropped at output. Textual's filters would also act on an empty NO_COLOR.
        self.no_color = self.colours == "none"
        self._filters = [f for f in self._filters if not isinstance(f, Monochrome | NoColor)]
        self.animation_level = "none"

        encoding = locale_encoding()
        # Whoever types or asks for more than ASCII under the C locale has a UTF-8 terminal.
        self.encoding = "utf-8" if encoding == "ascii" else encoding
        self._ascii_only = encoding != "utf-8" if ascii_only is None else ascii_only
        self.may_need_ascii = ascii_only is None and not self._ascii_only

        self._previous_character = ""
        self._save_work_lock = threading.RLock()
        self._save_failure = ""

    @property
    def ascii_only(self) -> bool:
        """Whether everything is drawn in ASCII. Widgets need do nothing about it."""
        return self._ascii_only

    @ascii_only.setter
    def ascii_only(self, ascii_only: bool) -> None:
        self.may_need_ascii = False
        if ascii_only != self._ascii_only:
            self._ascii_only = ascii_only
            if isinstance(self._driver, TerminalDriver):
                self._driver.repaint()

    async def frame_shown(self) -> None:
        """Return when the link could take another frame, or a key has called for one."""
        if not isinstance(self._driver, TerminalDriver):
            await asyncio.sleep(0)
            return
        painted = asyncio.Event()
        self.call_after_refresh(painted.set)
        # The callback is lost if its screen closes first.
        with suppress(TimeoutError):
            async with asyncio.timeout(_REFRESH_SECONDS):
                await painted.wait()
        await self._driver.painter.ready()

    def save_work(self) -> None:
        """Override to save what must not be lost. Called on any thread, before widgets go."""

    async def take_key(self, event: events.Key) -> bool:
        """Override to handle a key before the next is read, and return True if it was used.

        Over a link, keys come in bursts. Textual queues a burst on whatever had the focus at
        its start, even if the first key opens a prompt.
        """
        return False

    def run_to_exit(self) -> int:
        """Run the app and give its exit status. The process has half a second left after this."""
        # asyncio.run would wait for the workers' threads.
        self.run(loop=asyncio.new_event_loop())
        status = self.return_code or 0
        with self._save_work_lock:
            if self._save_failure:
                print_last_words(self._save_failure)
                status = status or 1
        sys.stdout.flush()
        exit_within(_BUSY_THREAD_SECONDS, status)
        return status

    def end_on_signal(self, number: int) -> None:
        """Save, tidy the terminal and exit, with no help from the event loop."""
        status = 128 + number
        exit_within(_SAVE_SECONDS, status)
        if isinstance(self._driver, TerminalDriver):
            self._driver.tty.hurry_exit()
            # Beside the save, since either may take until the time is up.
            threading.Thread(target=self._driver.tty.give_back, daemon=True).start()
        with self._save_work_lock:
            self._try_to_save_work()
            if isinstance(self._driver, TerminalDriver):
                self._driver.tty.give_back()
            if self._save_failure:
                print_last_words(self._save_failure)
            exit_now(status)

    def action_suspend_process(self) -> None:
        # The whole job, or a parent such as make would keep the shell waiting.
        if isinstance(self._driver, TerminalDriver):
            self._driver.stop_job(0)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            previous, self._previous_character = self._previous_character, event.character or ""
            event = plain_key(event, previous)
            if await self.take_key(event):
                return
        await super().on_event(event)

    @on(events.DescendantFocus)
    def _stop_blinking(self, event: events.DescendantFocus) -> None:
        if hasattr(event.widget, "cursor_blink"):
            event.widget.cursor_blink = False

    def _try_to_save_work(self) -> None:
        with self._save_work_lock:
            try:
                self.save_work()
            except Exception as error:
                self._save_failure = printable(f"Your work could not be saved: {error}")

    async def _shutdown(self) -> None:
        self._try_to_save_work()
        await super()._shutdown()

    def _fatal_error(self) -> None:
        """A plain traceback: Textual's lists every local variable, which is slow to send."""
        self._exit_renderables.append(Text(traceback.format_exc()))
        self._close_messages_no_wait()

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if (
            isinstance(self._driver, TerminalDriver)
            and isinstance(renderable, LayoutUpdate | ChopsUpdate)
            and self._running
            and not self._batch_count
        ):
            self._driver.show(renderable, screen._compositor.size)
        self.post_display_hook()
