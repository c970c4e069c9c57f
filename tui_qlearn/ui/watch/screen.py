"""The main screen. It owns a run, the commands that act on it, and the layout that shows it."""

from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import ComposeResult

from tui_qlearn.errors import InputError
from tui_qlearn.ui.actions import Action, ActionTable, KeyedScreen, appearance_actions
from tui_qlearn.ui.launch import Launch
from tui_qlearn.ui.themed import ThemedApp
from tui_qlearn.ui.watch.command_line import CommandLine
from tui_qlearn.ui.watch.commands import COMMANDS
from tui_qlearn.ui.watch.debug_commands import DebugCommands
from tui_qlearn.ui.watch.dialogs import RunDialogs
from tui_qlearn.ui.watch.guide import Guide
from tui_qlearn.ui.watch.keys import action_table
from tui_qlearn.ui.watch.layout import RunLayout
from tui_qlearn.ui.watch.reloading import Reloader
from tui_qlearn.ui.watch.session import RunSession
from tui_qlearn.ui.watch.view_commands import ViewCommands
lazy from tui_qlearn.ui.screens.help import help_screen


class WatchScreen(KeyedScreen[None]):
    AUTO_FOCUS = ""

    def __init__(self, app: ThemedApp, launch: Launch, edit: Callable[[], None]) -> None:
        super().__init__()
        session = self.session = RunSession(app, launch)
        debug = DebugCommands(session)
        self.reloader = Reloader(session, lambda: self.is_active)
        self._command_line = CommandLine(session, debug)
        self._guide = Guide(session, lambda: self.actions)
        self._run_layout = RunLayout(session, self._command_line, self._guide)

        view = ViewCommands(session, self._run_layout.board)
        self.actions["Learn"] = self._guide.actions
        self.actions |= action_table(session, view, debug, RunDialogs(session))
        self.actions["Look"] += appearance_actions(app)
        self.actions["Run"] += [
            Action("x", edit, "Edit this maze", "edit"),
            Action("K", self.reloader.keep_tables, "Keep tables after a reload"),
        ]
        for heading, changing in (("Run", "osmarRxK"), ("Debug", "tu")):
            self.actions[heading] = [
                one._replace(when=partial(self._live_and, one.when))
                if one.keys in changing
                else one
                for one in self.actions[heading]
            ]
        self.actions["App"] = [
            Action(":", self._command_line.open, "Command line", "command"),
            Action("?", self._help, "Help", "help"),
            Action("q", session.quit, "Quit; --resume returns here", "quit"),
        ]
        self._typing_actions = ActionTable(Command=self._command_line.actions())

    def compose(self) -> ComposeResult:
        yield self._run_layout

    def on_mount(self) -> None:
        self.run_worker(self.reloader.watch())

    def on_screen_resume(self) -> None:
        self.redraw()

    def action_for(self, event: events.Key) -> Action | None:
        self.session.clear_message()
        table = self._typing_actions if self._command_line.display else self.actions
        return self._guide.narrowed(table).find(event.key, event.character)

    def show_error(self, error: InputError) -> None:
        self.session.say(str(error), "bad")

    def redraw(self) -> None:
        self.session.redraw()

    def _live_and(self, condition: Callable[[], object]) -> object:
        return not self.session.recorded and condition()

    def _help(self) -> None:
        commands = [(f":{name} {one.usage}", one.help) for name, one in COMMANDS.items()]
        # A lesson's keys are looked up first, but are not the first that a reader needs.
        groups = sorted(self.actions.items(), key=lambda group: group[0] in ("Learn", "App"))
        self.app.push_screen(help_screen(ActionTable(groups), commands))
