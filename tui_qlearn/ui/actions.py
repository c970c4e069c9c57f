"""Each screen has one table of actions, which feeds its keys, its footers and its help."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from textual import events

from tui_qlearn.display.spans import width_of
from tui_qlearn.errors import InputError
from tui_qlearn.ui.lines import Lines, key_hints
from tui_qlearn.ui.terminal import TerminalScreen
from tui_qlearn.ui.themed import ThemedApp

_SHOWN = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc"}
_SHOWN |= {"backspace": "bksp", "pageup": "pgup", "pagedown": "pgdn", "delete": "del"}


class Action(NamedTuple):
    keys: str
    """Separated by spaces: characters, or Textual's names of other keys."""
    run: Callable[[], object]
    """It may raise InputError, which the screen shows."""
    help: str = ""
    """Without this, it is left out of the help."""
    label: str = ""
    """A word or two for the footer."""
    shown: str = ""
    """How the footer writes its key, where it stands for several, as in `+/-`."""
    when: Callable[[], object] = lambda: True
    """Of the actions that share a key, the first for which this holds is used."""

    @property
    def shown_keys(self) -> list[str]:
        return [_SHOWN.get(key, key) for key in self.keys.split()]

    @property
    def hint(self) -> tuple[str, str]:
        return self.shown or self.shown_keys[0], self.label


class ActionTable(dict[str, list[Action]]):
    """Actions, under the headings that the help gives them."""

    def available(self) -> Iterator[Action]:
        return (action for group in self.values() for action in group if action.when())

    def find(self, *names: str | None) -> Action | None:
        # The key is tested first, since `when` costs more.
        wanted, every = set(names), (*group for group in self.values())
        bound = (one for one in every if not wanted.isdisjoint(one.keys.split()))
        return next((one for one in bound if one.when()), None)

    def labelled(self, keys: str) -> list[Action]:
        """For a footer: what these keys do now, in this order."""
        actions_by_key: dict[str, list[Action]] = defaultdict(list)
        for action in (*group for group in self.values()):
            for key in action.keys.split():
                actions_by_key[key].append(action)
        actions = (
            next((action for action in actions_by_key[key] if action.when()), None)
            for key in keys.split()
        )
        return [action for action in actions if action and action.label]


class KeyedScreen[Result](TerminalScreen[Result | None]):
    """Looks each key up in its table. One that is not there goes on to the focused widget.

    Textual's bindings would do neither footers that fit nor errors that are shown in place.
    """

    def __init__(self) -> None:
        super().__init__()
        self.actions = ActionTable()
        self.ready = asyncio.Event()
        """Set once its widgets exist. Keys that were typed ahead wait for this."""

    def on_mount(self) -> None:
        self.ready.set()

    def on_resize(self) -> None:
        self.redraw()

    def take_key(self, event: events.Key) -> bool:
        """Says whether the key was used."""
        if action := self.action_for(event):
            self.attempt(action.run)
        return action is not None

    def action_for(self, event: events.Key) -> Action | None:
        return self.actions.find(event.key, event.character)

    def attempt(self, run: Callable[[], object]) -> None:
        try:
            run()
        except InputError as error:
            self.show_error(error)
        if self.is_attached:
            self.redraw()

    def show_error(self, error: InputError) -> None:
        raise error

    def redraw(self) -> None:
        """Called after each action, and when the size changes."""

    def close(self, result: Result | None = None) -> None:
        if self.is_active:  # a burst of keys may ask twice
            self.dismiss(result)


class KeyBar(Lines):
    """A footer. A click on a hint presses its key."""

    listed: tuple[Action, ...] = ()

    def draw(self, actions: list[Action], width: int, always: int = 2, role: str = "bar") -> None:
        """The last `always` stay, and the others are dropped from the right until they fit."""
        line = key_hints([action.hint for action in actions], width, always)
        self.listed = tuple(one for one in actions if (f" {one.hint[0]}", "bar key") in line)
        self.show([[(text, look.replace("bar", role)) for text, look in line]])

    def on_click(self, event: events.Click) -> None:
        assert isinstance(self.screen, KeyedScreen)
        for place, action in enumerate(self.listed, 1):
            if event.x < width_of(self.rows[0][: 2 * place]):
                if not action.shown:
                    self.screen.take_key(events.Key(action.keys.split()[0], None))
                return


def appearance_actions(app: ThemedApp) -> list[Action]:
    return [
        Action("T", app.action_next_theme, "Dark or light theme"),
        Action("A", app.action_switch_glyphs, "ASCII or Unicode"),
    ]
