"""The editor's actions that move the cursor and change the maze."""

from typing import Any

from tui_qlearn.errors import InputError, printable
from tui_qlearn.maze.editing.edit_state import EditState
from tui_qlearn.maze.editing.paint_tool import SHAPES, PaintTool
from tui_qlearn.ui.editor import forms
from tui_qlearn.ui.editor.editor_view import EditorView
from tui_qlearn.ui.screens.form import Form
from tui_qlearn.world.projection import Cell
lazy from tui_qlearn.ui.editor.settings_text import SettingsText


class EditActions:
    def __init__(self, view: EditorView) -> None:
        self._view = view
        self._generated: dict[str, Any] = {}
        self._problem = -1

    @property
    def _tool(self) -> PaintTool:
        return self._view.tool

    def move(self, down: int, right: int) -> None:
        self._tool.move_by(down, right)

    def page(self, down: int, right: int) -> None:
        self._tool.move_by(down * self._view.window.rows, right * self._view.window.cols)

    def next_row(self) -> None:
        if self._tool.stroke:
            self._tool.stroke = None
        else:
            self._tool.move_to((self._tool.cursor[0] + 1, 0))

    def go_to(self) -> None:
        def go(cell: Cell | None) -> None:
            self._tool.move_to(cell or self._tool.cursor)

        self._view.app.push_screen(forms.cell_form(self._tool.state, self._tool.cursor), go)

    def next_problem(self) -> None:
        problems = self._view.checks.findings.problems if self._view.checks.findings else ()
        if not problems:
            raise InputError("There is no problem to go to.")
        self._problem = (self._problem + 1) % len(problems)
        problem = problems[self._problem]
        self._tool.move_to(problem.cell or self._tool.cursor)
        said = f"{self._problem + 1} of {len(problems)}: {problem.message}"
        self._view.say(said, "bad" if problem.is_error else "warn")

    def type(self, tile: str) -> None:
        self._tool.type(tile)
        self._view.announce_move()

    def rub_out(self, right: int) -> None:
        self._tool.move_by(0, right)
        self._tool.place(".")

    def paint(self) -> None:
        if self._tool.stroke:
            self._tool.stroke = None
        else:
            self._tool.toggle()
            self._view.announce_move()

    def next_brush(self, by: int) -> None:
        brushes = self._tool.brushes
        self._tool.choose(brushes[(brushes.index(self._tool.brush) + by) % len(brushes)])

    def stroke(self, kind: str) -> None:
        """The same key again ends it."""
        tool, before = self._tool, self._tool.stroke
        if before and before.kind == kind:
            tool.stroke = None
            return
        tool.cancel()
        tool.begin(kind)
        if kind in SHAPES:
            self._view.say(f"Move to the other end of the {kind}, or drag it out with the mouse.")

    def fill_alike(self) -> None:
        tool = self._tool
        tool.put(tool.state.swapped(tool.state.at(tool.cursor), tool.brush))

    def undo(self) -> None:
        if not self._tool.document.history.undo():
            self._view.say("Nothing to undo.", "muted")

    def redo(self) -> None:
        if not self._tool.document.history.redo():
            self._view.say("Nothing to redo.", "muted")

    def add_wind(self, by: int) -> None:
        self._tool.put(self._tool.state.with_wind(self._tool.cursor[1], by))

    def blank(self) -> None:
        self._tool.put(EditState.blank())
        self._view.say("A blank maze. u undoes this.")

    def settings(self) -> None:
        self._fill_in(forms.settings_form(self._tool.state))

    def resize(self) -> None:
        self._fill_in(forms.resize_form(self._tool.state))

    def generate(self) -> None:
        self._fill_in(forms.generate_form(self._tool.state, self._generated))

    def own_tile(self) -> None:
        tool = self._tool

        def made(result: tuple[EditState, str] | None) -> None:
            if result:
                tool.put(result[0])
                tool.choose(result[1])
                self._view.say(
                    f"{printable(tool.brush)} is now the brush: space or a click paints it."
                )

        near = (tool.state.at(tool.cursor), tool.brush)
        char = next((char for char in near if char in tool.state.maze.own_tiles), "$")
        self._view.app.push_screen(forms.tile_form(tool.state, char), made)

    def settings_text(self) -> None:
        def changed(state: EditState) -> None:
            self._tool.document.history.put(state, gesture=changed)
            self._view.redraw()

        self._view.app.push_screen(SettingsText(self._tool.state, changed))

    def _fill_in(self, form: Form) -> None:
        def apply(state: EditState | None) -> None:
            self._tool.put(state or self._tool.state)
            self._view.redraw()

        self._view.app.push_screen(form, apply)
