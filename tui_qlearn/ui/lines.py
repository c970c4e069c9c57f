"""Rows of text in palette roles, and the widget that shows them. Nothing here is markup."""

from collections.abc import Iterable, Sequence

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui_qlearn.display.spans import Line, fit, width_of, wrapped
from tui_qlearn.ui.palette import Palette
from tui_qlearn.ui.themed import palette_of


def paragraph(text: str, role: str, width: int, most: int | None = None) -> list[Line]:
    """Wrapped, with a margin on both sides."""
    return [[(" ", "text"), *line] for line in wrapped(text, role, width - 2, most)]


def key_hints(hints: Iterable[tuple[str, str]], width: int, always: int = 2) -> Line:
    """A footer of keys. The last `always` stay, and the others are dropped from the right."""
    pairs = [[(f" {key}", "bar key"), (f" {label} ", "bar")] for key, label in hints]
    while len(pairs) > always and sum(map(width_of, pairs)) > width:
        del pairs[-always - 1]
    return fit([*pair for pair in pairs], width, (" ", "bar"))


class Lines(Widget):
    """Shows the rows that it is given, and repaints only those that changed."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.rows: Sequence[Line] = ()
        self._palette: Palette | None = None

    def show(self, rows: Sequence[Line]) -> None:
        before, self.rows = self.rows, rows
        palette = palette_of(self)
        if palette is not self._palette or len(rows) != len(before):
            self._palette = palette
            self.refresh()
        elif changed := [y for y, row in enumerate(rows) if row != before[y]]:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def row(self, y: int) -> Line:
        return self.rows[y] if y < len(self.rows) else []

    def render_line(self, y: int) -> Strip:
        look = palette_of(self).on_background
        segments = [Segment(text, look(role)) for text, role in self.row(y) if text]
        return Strip(segments).adjust_cell_length(self.size.width, look("text"))
