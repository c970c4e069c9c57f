"""Settings in a table, each changed by the arrow keys or by typing over it.

One Input moves to the cell being typed in. An Input or a Select in every cell would make a
hundred widgets for six panels, and could not tell a default from a value that the user set.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.widget import Widget
from textual.widgets import DataTable

from tui_qlearn.display.spans import Line, fit
from tui_qlearn.errors import InputError, printable
from tui_qlearn.ui.actions import Action, KeyedScreen
from tui_qlearn.ui.lines import paragraph
from tui_qlearn.ui.screens.field import Field
from tui_qlearn.ui.text_input import TextInput
from tui_qlearn.ui.themed import palette_of


class Row(NamedTuple):
    label: str
    fields: Sequence[Field | None] = ()
    """One for each column, or one for all. None is where it does not apply. A heading has none."""

    def at(self, column: int) -> Field | None:
        return self.fields[min(column, len(self.fields) - 1)] if self.fields else None


class FieldTable(Widget):
    def __init__(self, rows: Callable[[], list[Row]]) -> None:
        """`rows` is asked again after each key, as one setting may bring in others."""
        self._table = DataTable[Text](show_cursor=False, fixed_columns=1, cell_padding=0)
        self._input = TextInput()
        super().__init__(self._table, self._input)
        self._table.can_focus = self._input.display = False
        self.rows, self.column, self.error = rows, 0, ""
        self.key = next(row.label for row in rows() if row.fields)
        self._shape: tuple[list[str], list[int]] = ([], [])
        """The labels of the rows and the widths of the columns, as last drawn."""

    @property
    def field(self) -> Field:
        """The current one, or the first if the current row does not apply to this column."""
        fields = {row.label: field for row in self.rows() if (field := row.at(self.column))}
        return fields.get(self.key) or next(iter(fields.values()))

    @property
    def typing(self) -> bool:
        return self._input.display

    def actions(self) -> list[Action]:
        def has_choices() -> bool:
            return not self.typing and bool(self.field.choices())

        def is_word() -> bool:
            return not self.typing and self.field.setting.kind == "word"

        def is_set() -> bool:
            return not self.typing and self.field.value is not None

        return [
            Action("down", partial(self.move, 1)),
            Action("up", partial(self.move, -1)),
            Action("escape", self._stop_typing, label="undo", when=lambda: self.typing),
            Action("left", lambda: self.field.step(-1), "", "change, or type", "←→", has_choices),
            Action("right", lambda: self.field.step(1), when=has_choices),
            Action("space", lambda: self.field.step(1), when=is_word),
            Action("delete ctrl+u", self._unset, label="default", when=is_set),
        ]

    def typing_action(self, event: events.Key) -> Action | None:
        """For a key that is in no table. A character replaces the value, and an edit changes it."""
        if self.typing:
            return None
        if event.character and event.is_printable:
            return Action(event.key, partial(self.start_typing, event.character))
        if event.key in ("left", "right", "backspace"):
            self.start_typing(self.field.text(self.field.value))  # and the Input gets the key
            self._screen.redraw()
        return None

    def start_typing(self, text: str) -> None:
        self._input.display = True
        self._input.fill(text)
        self.screen.set_focus(self._input)

    def commit(self) -> None:
        """Take what was typed as the value. If that raises InputError, it stays to be mended."""
        if self.typing:
            typed = self._input.value.strip()
            self.field.value = self.field.parse(typed) if typed else None
            self._stop_typing()

    def move(self, by: int) -> None:
        self.commit()
        keys = [row.label for row in self.rows() if row.at(self.column)]
        self.key = keys[(keys.index(self.field.key) + by) % len(keys)]

    def show_error(self, error: InputError) -> None:
        self.error = str(error)
        if not self.typing and any(row.label == error.key for row in self.rows()):
            self.key = error.key

    def remark(self, width: int, most: int) -> list[Line]:
        """The error, or else the current field's help. At least two rows, to keep still."""
        role = "bad" if self.error else "text"
        lines = paragraph(self.error or self.field.help, role, width, most)
        return lines if len(lines) > 1 else [*lines, []]

    def draw(self, widths: list[int], headings: Sequence[str] = ()) -> None:
        """The first width is that of the labels."""
        table, rows, text = self._table, self.rows(), palette_of(self).text
        self.key = self.field.key
        labels = [row.label for row in rows]
        if self._shape != (labels, widths):
            self._shape, table.show_header = (labels, widths), bool(headings)
            table.clear(columns=True)
            for place, width in enumerate(widths):
                table.add_column(headings[place] if headings else "", width=width)
            table.add_rows([[Text()] * len(widths)] * len(rows))
        for row, row_key in zip(rows, table.rows, strict=True):
            role = "key" if row.label == self.key else "text" if row.fields else "accent"
            cells = [[(f" {printable(row.label)}", role)]]
            for column in range(len(widths) - 1):
                # A shared field follows the current column, which is always in view.
                shown = len(row.fields) > 1 or (row.fields and column == self.column)
                cells.append(self._cell(row.at(column), widths[1]) if shown else [])
            for cell, column_key in zip(map(text, cells), table.columns, strict=True):
                if cell != table.get_cell(row_key, column_key):
                    table.update_cell(row_key, column_key, cell)
        table.move_cursor(row=labels.index(self.key), column=self.column + 1)
        self._place_input()

    def on_mount(self) -> None:
        for axis in ("scroll_x", "scroll_y"):
            self.watch(self._table, axis, self._place_input, init=False)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """A click chooses a field. On the chosen one it steps: back on ◀, and else forward."""
        meta = event.style.meta
        if meta.get("row", -1) < 0 or not (row := self.rows()[meta["row"]]).fields:
            return
        column = meta["column"] - 1 if meta["column"] and len(row.fields) > 1 else self.column

        def click() -> None:
            if row.at(column) is self.field and not self.typing and self.field.choices():
                self.field.step(-1 if event.screen_x - self.region.x < self._text_left() else 1)
            self.commit()
            if row.at(column):
                self.key, self.column, self.error = row.label, column, ""

        self._screen.attempt(click)

    @property
    def _screen(self) -> KeyedScreen[object]:
        assert isinstance(self.screen, KeyedScreen)
        return self.screen

    def _cell(self, field: Field | None, width: int) -> Line:
        if field is None:
            return [("  ·", "faint")]
        shown = field.text(field.in_force)
        note = (f" {field.origin}" if field.value is None else "", "accent")
        if field is not self.field:
            role = "text" if field.value is None else "term"
            return fit([("  ", "text"), (shown, role), note], width)
        shown = f"◀ {shown} ▶" if field.choices() else f"  {shown}  "
        return [] if self.typing else fit([(shown, "chosen"), note], width)

    def _text_left(self) -> int:
        return sum(self._shape[1][: self._table.cursor_column]) - int(self._table.scroll_x) + 2

    def _place_input(self) -> None:
        top = self._table.cursor_row + self._table.show_header - int(self._table.scroll_y)
        self._input.styles.offset = self._text_left(), top
        self._input.styles.width = self._shape[1][1] - 2

    def _stop_typing(self) -> None:
        self._input.display = False
        self.screen.set_focus(None)

    def _unset(self) -> None:
        self.field.value = None


class FieldScreen[Result](KeyedScreen[Result]):
    """A screen around a FieldTable, which gets the keys that the screen's actions leave."""

    AUTO_FOCUS = ""
    fields: FieldTable

    def on_mount(self) -> None:
        self.redraw()

    def action_for(self, event: events.Key) -> Action | None:
        self.fields.error = ""
        return super().action_for(event) or self.fields.typing_action(event)

    def show_error(self, error: InputError) -> None:
        self.fields.show_error(error)

    def on_paste(self, event: events.Paste) -> None:
        self.attempt(partial(self.fields.start_typing, " ".join(event.text.splitlines())))

    def on_input_changed(self) -> None:
        self.redraw()
