"""A framed box over the screen, and the plain kinds of it: text to read, and a menu."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from rich.console import Group
from rich.segment import Segment
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import OptionList, Static

from tui_qlearn.display.spans import Line, wrapped
from tui_qlearn.ui.actions import Action, KeyedScreen
from tui_qlearn.ui.themed import palette_of


class Dialog[Result](KeyedScreen[Result]):
    CLOSING_LABEL = "closes"

    def __init__(self, heading: str, actions: Sequence[Action] = (), closers: str = "q") -> None:
        """Escape closes it with no result, and so do the keys in `closers`."""
        super().__init__()
        self.frame = VerticalScroll(id="frame")
        self.frame.border_title = Text(heading)
        closing = Action(f"escape {closers}", self.close, label=self.CLOSING_LABEL)
        self.actions["Dialog"] = [*actions, closing]

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from self.contents()

    def contents(self) -> Iterable[Widget]:
        raise NotImplementedError

    def redraw(self) -> None:
        """Hints that do not fit are left out, but never the way to close."""
        hints = [" ".join(action.hint) for action in self.actions.available() if action.label]
        while len(hints) > 1 and len(" · ".join(hints)) > self.size.width - 6:
            del hints[-2]
        self.frame.border_subtitle = Text(" · ".join(hints))


class TextDialog(Dialog[None]):
    def __init__(
        self,
        heading: str,
        text: Callable[[int], list[Line] | Group],
        wide: bool = False,
        closers: str = "q ? d enter",
    ) -> None:
        """`text` is given the width that it may fill."""
        scrolling = [
            Action("up", lambda: self.frame.scroll_up(animate=False), "", "scroll", "↑↓"),
            Action("down", lambda: self.frame.scroll_down(animate=False)),
        ]
        super().__init__(heading, scrolling, closers)
        self._text = text
        self.set_class(wide, "wide")

    def contents(self) -> Iterable[Widget]:
        yield Static()

    def on_resize(self) -> None:
        text = self._text(min(self.size.width, 150 if self.has_class("wide") else 80) - 5)
        shown = text if isinstance(text, Group) else palette_of(self).text(*text)
        self.query_one(Static).update(shown)


class Options(OptionList):
    def render_line(self, y: int) -> Strip:
        # With few colours the mark is reverse video, which Textual drops from an option's CSS.
        strip, palette = super().render_line(y), palette_of(self)
        if not palette.shaded and self.scroll_offset.y + y == self.highlighted:
            return Strip(Segment.apply_style(strip, post_style=palette["chosen"]))
        return strip


class Menu(Dialog[int]):
    """Gives the place of the chosen line."""

    AUTO_FOCUS = "OptionList"

    def __init__(self, heading: str, verb: str, lines: Sequence[Line], first: int = 0) -> None:
        """`verb` says what enter does."""
        self.options = Options()
        actions = [
            Action("enter", lambda: self.chosen(self.place), label=verb),
            Action("j tab", self.options.action_cursor_down),
            Action("k", self.options.action_cursor_up),
        ]
        super().__init__(heading, actions)
        self.frame.can_focus = False
        self._lines, self._first = lines, first

    @property
    def place(self) -> int:
        return self.options.highlighted or 0

    def contents(self) -> Iterable[Widget]:
        self.options.add_options(map(palette_of(self).text, self._lines))
        self.options.highlighted = self._first
        yield self.options

    def on_resize(self) -> None:
        self.options.styles.max_height = max(self.size.height - 2, 1)
        self.options.scroll_to_highlight()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.chosen(event.option_index)

    def chosen(self, place: int) -> None:
        self.close(place)


class AnswerMenu(Menu):
    """A question, with a key for each answer. Put the safe one first, for a hasty enter."""

    CLOSING_LABEL = "cancels"

    def __init__(self, heading: str, text: str, answers: dict[str, str]) -> None:
        lines = [[(f" {key}  ", "key"), (answer, "text")] for key, answer in answers.items()]
        super().__init__(heading, "chooses", lines)
        self._text = text
        self.actions["Answers"] = [
            Action(key, partial(self.close, place)) for place, key in enumerate(answers)
        ]

    def contents(self) -> Iterable[Widget]:
        lines = wrapped(self._text, "text", min(self.app.size.width, 80) - 5)
        yield Static(palette_of(self).text(*lines, []))
        yield from super().contents()
