"""What the streams and the environment say about the terminal."""

import os
from typing import Literal

from tui_qlearn.errors import InputError

Colours = Literal["256", "16", "none"]

_RICH_TERMS = ("256", "direct", "kitty", "alacritty", "wezterm", "ghostty", "foot")
_INSTEAD = "To learn without the app, use `tui-qlearn run`."


def require_terminal() -> None:
    """Refuse to start where the app would run unseen or could not be given a key."""
    for descriptor, stream in enumerate(("input", "output", "error")):
        if not os.isatty(descriptor):
            raise InputError(
                f"the app needs a terminal, and standard {stream} is not one "
                f"(over SSH, use `ssh -t`). {_INSTEAD}"
            )
    term = os.environ.get("TERM", "")
    if term in ("", "dumb", "unknown"):
        raise InputError(
            f"the app needs a terminal that can move its cursor, and TERM is '{term}' "
            f"(try TERM=xterm-256color). {_INSTEAD}"
        )


def detect_colours() -> Colours:
    term = os.environ.get("TERM", "")
    if os.environ.get("NO_COLOR") or term.startswith("vt") or term.endswith(("-m", "-mono")):
        return "none"
    if os.environ.get("COLORTERM") or any(word in term for word in _RICH_TERMS):
        return "256"
    return "16"


def multiplexer_hides_link() -> bool:
    """On a remote host, tmux and screen answer queries themselves, however slow SSH is."""
    return "SSH_CONNECTION" in os.environ and ("TMUX" in os.environ or "STY" in os.environ)


def multiplexer_joins_keys() -> bool:
    """tmux and screen hold Esc back, and send it with the next key. SSH forwards only TERM."""
    term = os.environ.get("TERM", "")
    return term.startswith(("tmux", "screen")) or "TMUX" in os.environ or "STY" in os.environ
