import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.terminal import Terminal


@pytest.fixture
def demo_command():
    return [sys.executable, str(Path(__file__).with_name("demo.py"))]


@pytest.fixture
def saved(tmp_path):
    """The file where the demo saves its count."""
    return tmp_path / "saved"


@pytest.fixture
def start(demo_command, saved):
    """Start the demo, or another command, in a pty and wait for its first frame."""
    with ExitStack() as terminals:

        def started(command=demo_command, *, env=None, until="count 0.", **options):
            terminal = Terminal(command, env={"DEMO_SAVE": saved} | (env or {}), **options)
            terminals.enter_context(terminal).wait_for(until)
            return terminal

        yield started
