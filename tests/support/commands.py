"""Running the command line as a process of its own."""

import subprocess
import sys
import time


def start(*words, **options):
    command = [sys.executable, "-m", "tui_qlearn", *map(str, words)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
