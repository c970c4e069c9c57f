import os
import subprocess
import sys

import pytest

from tui_qlearn import locales
from tui_qlearn.errors import InputError
from tui_qlearn.ui.terminal import TerminalApp, require_terminal


@pytest.mark.parametrize(
    ("term", "redirected", "cause"),
    [("xterm", 0, "input"), ("xterm", 1, "output"), ("xterm", 2, "error"), ("dumb", None, "TERM")],
)
def test_without_a_terminal_it_points_to_run(monkeypatch, term, redirected, cause):
    monkeypatch.setenv("TERM", term)
    monkeypatch.setattr(os, "isatty", lambda descriptor: descriptor != redirected)
    with pytest.raises(InputError, match=f"{cause}.*tui-qlearn run"):
        require_terminal()


@pytest.mark.parametrize(
    ("term", "colorterm", "no_color", "colours"),
    [
        ("tmux-256color", "", "", "256"),
        ("xterm", "truecolor", "", "256"),
        ("xterm", "", "", "16"),
        ("vt100", "", "", "none"),
        ("xterm-256color", "truecolor", "1", "none"),
    ],
)
def test_colours(monkeypatch, term, colorterm, no_color, colours):
    for name, value in {"TERM": term, "COLORTERM": colorterm, "NO_COLOR": no_color}.items():
        monkeypatch.setenv(name, value)
    assert TerminalApp().colours == colours


@pytest.mark.parametrize(
    ("variables", "encoding"),
    [
        ({}, "ascii"),
        ({"LANG": "C"}, "ascii"),
        ({"LANG": "C.UTF-8", "LC_ALL": "POSIX"}, "ascii"),
        ({"LANG": "C", "LC_CTYPE": "C.UTF-8"}, "utf-8"),
        ({"LANG": "xx_XX.UTF-8"}, "utf-8"),
        ({"LANG": "de_DE.ISO-8859-15@euro"}, "iso8859-15"),
    ],
)
def test_the_locale_is_read_through_pythons_coercion(variables, encoding):
    """In UTF-8 mode, which is the default from Python 3.15 on."""
    script = f"import runpy; print(runpy.run_path({locales.__file__!r})['locale_encoding']())"
    command = [sys.executable, "-X", "utf8", "-c", script]
    printed = subprocess.check_output(command, env=variables, text=True)
    assert printed.strip() == encoding


@pytest.mark.parametrize("command", ["play", "edit"])
def test_on_windows_the_app_points_to_wsl(command):
    script = f"""
import sys
sys.modules.update(termios=None, fcntl=None)
from tui_qlearn.cli.main import main
main(["{command}"])
"""
    refusal = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert refusal.stderr.startswith("tui-qlearn: the app needs a POSIX terminal: on Windows")
