"""The installed command in a pseudo-terminal, on each screen that a command can open."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.terminal import Terminal

INSTALLED_COMMAND = Path(sys.executable).with_name("tui-qlearn")
TESTS_DIRECTORY = Path(__file__).parents[1]
TIMEOUT_SECONDS = 90  # includes a first compile

# Exits when the screen starts its background work, which it does after the first frame.
FIRST_FRAME_SCRIPT = """
import os, sys
from tui_qlearn.cli.main import main
from tui_qlearn.ui.editor.background_checks import BackgroundChecks
from tui_qlearn.ui.watch.session import RunSession

def report_imports(_):
    imported = sorted({"numba", "gymnasium", "matplotlib"} & sys.modules.keys())
    os.write(1, f"imported: {imported}".encode())
    os._exit(0)

RunSession.start_player = BackgroundChecks.keep_solving = report_imports
main()
"""


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        ([], "step 2 "),
        (["gym:Taxi-v4", "--paused"], "passenger"),
        (["--agent", "value-iteration", "--agent", "sarsa"], "Value iteration"),
        ([TESTS_DIRECTORY / "timeline/runs/version-1.qrun"], "paused"),
        (["edit"], "brush"),
        (["edit", "key-door"], "brush"),
        (["lesson", "cliff"], "SARSA"),
        (["debug", TESTS_DIRECTORY / "audit/scripts/gymnasium_cliff.py"], "paused"),
    ],
    ids=["play", "gymnasium", "planner", "saved-run", "edit-new", "edit", "lesson", "debug"],
)
def test_installed_command_opens_screen_and_quits_cleanly(arguments, expected_text, tmp_path):
    with Terminal([INSTALLED_COMMAND, *arguments], cwd=tmp_path) as terminal:
        terminal.wait_for(expected_text, TIMEOUT_SECONDS)
        terminal.send("?")
        terminal.wait_for("Help")
        terminal.send("qq")
        assert terminal.wait_for_exit() == 0
        assert terminal.is_restored
        assert b"Traceback" not in terminal.received


@pytest.mark.parametrize("arguments", [[], ["edit"], ["lesson", "cliff"]], ids=str)
def test_first_frame_is_drawn_before_slow_libraries_are_imported(arguments):
    with Terminal([sys.executable, "-c", FIRST_FRAME_SCRIPT, *arguments]) as terminal:
        assert terminal.wait_for_exit() == 0
        assert b"imported: []" in terminal.received


def test_help_imports_no_slow_library():
    command = [sys.executable, "-X", "importtime", INSTALLED_COMMAND, "--help"]
    import_log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in import_log.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "textual", "gymnasium", "matplotlib"}
