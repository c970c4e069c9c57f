"""The editor. It owns the open mazes, the view of one, and the actions on it and its file."""

from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import ComposeResult

from tui_qlearn.errors import InputError
from tui_qlearn.maze.editing.document import Document
from tui_qlearn.ui.actions import Action, KeyBar, KeyedScreen, appearance_actions
from tui_qlearn.ui.editor import keys
from tui_qlearn.ui.editor.edit_actions import EditActions
from tui_qlearn.ui.editor.editor_view import EditorView
from tui_qlearn.ui.editor.file_actions import FileActions
from tui_qlearn.ui.editor.open_documents import OpenDocuments
from tui_qlearn.ui.launch import Launch
from tui_qlearn.ui.themed import ThemedApp
lazy from tui_qlearn.ui.screens.help import help_screen

_ROOMY_HEIGHT = 16


class EditorScreen(KeyedScreen[None]):
    def __init__(
        self,
        app: ThemedApp,
        first: Document | Launch,
        run: Callable[[], None],
        leave: Callable[[], None],
    ) -> None:
        super().__init__()
        self.documents = OpenDocuments(first)
        view = self.view = EditorView(self.documents.current)
        edit, self._files = EditActions(view), FileActions(view, self.attempt)
        self._tool_bar, self._footer = KeyBar(), KeyBar()

        self._stroke_actions = keys.stroke_table(view, edit)
        self.actions = keys.action_table(self._stroke_actions, view, edit, self._files)
        self.actions["Run and save"][:0] = [
            Action("x", run, "Start the learners on this", "run it"),
            Action("X", leave, "Back to the run as it was"),
            Action("q", app.exit, "Quit; a draft is kept", "quit"),
        ]
        self.actions["Look"] += [*appearance_actions(app), Action("?", self._help, "Help", "help")]
        self._files.describe_opened()

    def compose(self) -> ComposeResult:
        yield from (self.view, self._tool_bar, self._footer)

    def edit(self, launch: Launch) -> None:
        """Turn to the maze that is running."""
        newly_opened = self.documents.switch_to(launch)
        self.view.edit(self.documents.current)
        document = self.view.tool.document
        if newly_opened:
            self._files.describe_opened()
        elif not document.edited and document.outdated:
            self.attempt(document.revert)

    def action_for(self, event: events.Key) -> Action | None:
        self.view.key_pressed()
        action, character = super().action_for(event), event.character
        if action and not self._stroke_actions.find(event.key, character):
            self.view.tool.stroke = None
        if not action and character and character.isprintable():
            return Action(character, partial(self._type_own_tile, character))
        return action

    def on_paste(self, event: events.Paste) -> None:
        self.attempt(partial(self._files.paste, event.text))

    def on_resize(self) -> None:
        self._tool_bar.display = self.size.height >= _ROOMY_HEIGHT

    def on_screen_resume(self) -> None:
        self.redraw()

    def on_mouse_up(self) -> None:
        self.view.release_mouse_button()
        self.redraw()

    def show_error(self, error: InputError) -> None:
        self.view.say(str(error), "bad")

    def redraw(self) -> None:
        self.view.redraw()
        if self.is_mounted:
            width = self.size.width
            self._tool_bar.draw(self.actions.labelled(keys.TOOL_KEYS), width + 1, 0, "text")
            self._footer.draw(self.actions.labelled(keys.footer_keys(self.view)), width)

    def _type_own_tile(self, character: str) -> None:
        if tile := self.view.tool.brush_for(character):
            self.view.tool.type(tile)
            self.view.announce_move()
        else:
            self.view.say(f"{character} is not a key or a tile. ? lists the keys.", "muted")

    def _help(self) -> None:
        self.app.push_screen(help_screen(self.actions, keys.MORE_HELP))
