"""The base class of every screen."""

import asyncio

from textual.screen import Screen


class TerminalScreen[Result](Screen[Result]):
    """A screen whose widgets are mounted only after it is on the app's screen stack.

    Textual starts a screen's task before it stacks the screen, and `App.run` installs asyncio's
    eager task factory. Without a suspension here, `compose` and every `on_mount` would run while
    `app.screen` is still the previous screen, or raises ScreenStackError for the first one.
    """

    async def on_compose(self) -> None:
        """Yield to the event loop once. Textual's own handler, which composes, runs next."""
        await asyncio.sleep(0)
