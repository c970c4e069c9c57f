"""The app: it holds the main screen and the editor, and saves the work of both."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.screen import Screen

from tui_qlearn.errors import InputError
from tui_qlearn.ui.actions import KeyedScreen
from tui_qlearn.ui.launch import Launch
from tui_qlearn.ui.themed import ThemedApp
lazy from tui_qlearn.maze.editing.document import Document
lazy from tui_qlearn.ui.editor.screen import EditorScreen
lazy from tui_qlearn.ui.watch.screen import WatchScreen

# A learner's thread needs the interpreter for a moment between two calls of the kernel.
# At Python's usual 5 ms it would spend much of its time waiting for the screen to be drawn.
_SWITCH_INTERVAL = 0.0005


class QLearnApp(ThemedApp):
    """Either screen is imported only when it is first wanted, to keep the start quick."""

    TITLE = "tui-qlearn"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]
    DEFAULT_MODE = "first"
    ENABLE_COMMAND_PALETTE = False  # it crashes on the bursts of input that a slow link delivers

    def __init__(self, first: Launch | Document, ascii_only: bool | None = None) -> None:
        super().__init__(ascii_only=first.ascii_only if isinstance(first, Launch) else ascii_only)
        self.watching: WatchScreen | None = None
        self.editor: EditorScreen | None = None
        self._was_running = False
        self._mode_of: dict[Screen[Any], str] = {}
        if isinstance(first, Launch):
            self._watch(first)
        else:
            self._open_editor(first)
        sys.setswitchinterval(_SWITCH_INTERVAL)

    async def take_key(self, event: events.Key) -> bool:
        if not isinstance(screen := self.screen, KeyedScreen):
            return False
        await screen.ready.wait()
        return screen.take_key(event)

    def edit(self) -> None:
        """Pause the run, and edit its maze."""
        assert self.watching
        launch, player = self.watching.session.launch, self.watching.session.player
        if self.editor:
            self.editor.edit(launch)
        editor = self.editor or self._open_editor(launch)
        self._was_running, rising = player.running, player.pace.rising
        player.pause()
        player.pace.rising = rising  # the user has not taken over the speed
        self.switch_mode(self._mode_of[editor])

    def run_draft(self) -> None:
        """Start the learners on the maze being edited."""
        assert self.editor
        session = self.watching.session if self.watching else None
        launch = self.editor.documents.launch(session.launch if session else None)
        if session and launch.loaded.maze == session.launch.loaded.maze:
            # The same maze, though a save may have given it a file to watch.
            session.launch = replace(session.launch, loaded=launch.loaded, hints=launch.hints)
            self.leave_editor()
            return
        launch = replace(launch, title="", notes="", tour=None, paused=False)
        if session:
            session.open(launch)
        watching = self.watching or self._watch(launch)
        said, role = "x returns to the editor.", "text"
        if launch.overrides:
            said, role = f"{said} --set {' --set '.join(launch.overrides)} still holds.", "warn"
        watching.session.say(said, role)
        self.switch_mode(self._mode_of[watching])

    def leave_editor(self) -> None:
        if not self.watching:
            raise InputError("There is no run yet: x starts one.")
        if self._was_running:
            self.watching.session.player.play()
        self.switch_mode(self._mode_of[self.watching])

    def save_work(self) -> None:
        # Each is called even if another fails, the last first: a draft cannot be run again.
        with ExitStack() as savers:
            if self.watching:
                savers.callback(self.watching.session.save_work)
            for document in self.editor.documents if self.editor else ():
                savers.callback(document.close)

    def run_to_exit(self) -> int:
        status = super().run_to_exit()
        if self.editor and not status:
            for line in self.editor.documents.draft_notices():
                print(line, file=sys.stderr)
        return status

    def _watch(self, launch: Launch) -> WatchScreen:
        self.watching = WatchScreen(self, launch, self.edit)
        self._add_mode_for(self.watching)
        return self.watching

    def _open_editor(self, first: Launch | Document) -> EditorScreen:
        self.editor = EditorScreen(self, first, self.run_draft, self.leave_editor)
        self._add_mode_for(self.editor)
        return self.editor

    def _add_mode_for(self, screen: Screen[Any]) -> None:
        """In a mode of its own, a screen keeps its state but is not drawn behind the other."""
        self._mode_of[screen] = "second" if self._mode_of else self.DEFAULT_MODE
        self.add_mode(self._mode_of[screen], lambda: screen)


def open_app(launch: Launch) -> int:
    """Run the app, and return its exit status."""
    return QLearnApp(launch).run_to_exit()
