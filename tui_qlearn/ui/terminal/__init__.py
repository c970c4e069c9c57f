"""The layer between Textual and the terminal. Every workaround for Textual lives here."""

from tui_qlearn.ui.terminal.app import TerminalApp
from tui_qlearn.ui.terminal.environment import Colours, require_terminal
from tui_qlearn.ui.terminal.screen import TerminalScreen

__all__ = ["Colours", "TerminalApp", "TerminalScreen", "require_terminal"]
