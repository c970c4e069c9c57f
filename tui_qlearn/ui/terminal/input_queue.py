"""Hands input to the app one event at a time.

Keys typed ahead, or bunched by a slow link, arrive together. Textual would send them all to
whatever has the focus now, though the first may open a text field that the rest are meant for.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from textual import events
from textual.app import App, ScreenStackError
from textual.message import Message
from textual.message_pump import MessagePump
from textual.widget import Widget

from tui_qlearn.ui.terminal.decoder import AfterEscape
from tui_qlearn.ui.terminal.environment import multiplexer_joins_keys

_WORD_KEYS = {"b": "ctrl+left", "f": "ctrl+right"}
"""With Alt, as in a shell. A Mac sends these for Option and an arrow."""
_DRASTIC_KEYS = frozenset("qrR")
"""Quit and restart. They are ignored when they come joined to ESC, which may be Alt."""
_SLOW_HANDLER_SECONDS = 1.0
_PASSES = 2
"""One for the key, and one for the message that its binding posts, such as Input.Submitted."""


class InputQueue:
    def __init__(
        self, app: App[None], deliver: Callable[[Message], None], on_input: Callable[[], None]
    ) -> None:
        self._app = app
        self._deliver = deliver
        self._on_input = on_input
        self._waiting: asyncio.Queue[Message] = asyncio.Queue()
        self._task = asyncio.create_task(self._deliver_forever())

    def add(self, event: Message) -> None:
        self._waiting.put_nowait(event)

    def stop(self) -> None:
        self._task.cancel()

    async def _deliver_forever(self) -> None:
        await self._app._mounted_event.wait()
        await self._settle()
        follows_mouse_event = False
        while True:
            event = await self._waiting.get()
            if isinstance(event, events.MouseEvent):
                self._deliver(event)
                follows_mouse_event = True
            else:
                if follows_mouse_event:
                    await self._wait_for_widgets()
                    follows_mouse_event = False
                for meant in self._meaning(event.key) if type(event) is AfterEscape else [event]:
                    self._app.post_message(meant)
                    await self._settle()
            self._on_input()

    def _meaning(self, key: events.Key) -> list[Message]:
        """What a key that came joined to ESC stands for: usually Esc, and then the key."""
        focused = self._app.focused
        in_text_field = focused and focused.check_consume_key(key.key, key.character)
        if in_text_field and key.key in _WORD_KEYS and not multiplexer_joins_keys():
            return [events.Key(_WORD_KEYS[key.key], None)]
        escape = events.Key("escape", "\x1b")
        return [escape] if key.key in _DRASTIC_KEYS else [escape, key]

    async def _wait_for_widgets(self) -> None:
        """Wait until the mouse events so far have reached their widgets and bubbled up."""
        with suppress(TimeoutError, ScreenStackError):
            async with asyncio.timeout(_SLOW_HANDLER_SECONDS):
                await _caught_up(self._app)
                for node in self._app.screen.walk_children(with_self=True, reverse=True):
                    await _caught_up(node)

    async def _settle(self) -> None:
        """Follow a key from the focus up to the app, until the focus has stopped moving."""
        with suppress(TimeoutError, ScreenStackError):
            async with asyncio.timeout(_SLOW_HANDLER_SECONDS):
                await _caught_up(self._app)
                followed: list[Widget] = []
                while followed.count(target := self._app.focused or self._app.screen) < _PASSES:
                    followed.append(target)
                    for node in target.ancestors_with_self:
                        await _caught_up(node)
                    # Taking the focus is one more message to the app.
                    await _caught_up(self._app)


async def _caught_up(node: MessagePump) -> None:
    """Wait until a node has handled the messages that it has now, or has been removed."""
    reached = asyncio.get_running_loop().create_future()
    if node.call_later(reached.set_result, None):
        # The app has no task of its own.
        ends = [reached] if node._task is None else [reached, node._task]
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
