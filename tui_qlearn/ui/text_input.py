"""Textual's Input on one row, safe for any pasted text."""

from textual import events
from textual.containers import Horizontal
from textual.widgets import Input, Label

from tui_qlearn.errors import printable
from tui_qlearn.wording import find_common_prefix

_LONGEST = 1_000


class TextInput(Input):
    def __init__(self, placeholder: str = "") -> None:
        super().__init__(placeholder=placeholder, select_on_focus=False, compact=True)

    @property
    def before_caret(self) -> str:
        return self.value[: self.cursor_position]

    def fill(self, text: str) -> None:
        self.value = printable(text)
        self.cursor_position = len(self.value)

    def complete(self, word: str, choices: list[str]) -> None:
        """Extend the word before the caret as far as all the choices agree."""
        self.insert_text_at_cursor(printable(find_common_prefix(choices)[len(word) :]))

    def on_paste(self, event: events.Paste) -> None:
        # Input's own handler runs next. It would drop later lines, and keep control characters.
        event.text = printable(" ".join(event.text.splitlines()))[:_LONGEST]


class InputRow(Horizontal):
    """A label and an input, hidden until they are opened."""

    def __init__(self, label: str = "", placeholder: str = "") -> None:
        self.input = TextInput(placeholder)
        super().__init__(Label(label), self.input)
        self.display = False

    def open(self, text: str = "") -> None:
        self.display = True
        self.input.fill(text)
        self.screen.set_focus(self.input)

    def close(self) -> None:
        self.display = False
        self.screen.set_focus(None)
