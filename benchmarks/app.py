"""The app on a fast terminal: its first frame, its keys, its rate in each view, its memory."""

import json
import os
import subprocess
import time
from tempfile import TemporaryDirectory

from benchmarks.driving import COMMAND, at_max, key_times, maze_file, peak_megabytes, step_on
from tests.support.terminal import Terminal
from tui_qlearn.settings.views import VIEWS

SOAK_SECONDS = float(os.environ.get("SOAK_SECONDS", 300))


def first_frame(**env):
    began = time.perf_counter()
    with Terminal(COMMAND, env=env) as terminal:
        terminal.wait_for("SARSA")
        frame = time.perf_counter() - began
        terminal.wait_until(lambda: step_on(terminal), timeout=60)
        return f"{frame:.2f} s; first step {time.perf_counter() - began:.2f} s"


def headless_rate(maze):
    steps = 300_000_000
    out = subprocess.check_output([*COMMAND, "run", maze, "--steps", str(steps), "--json"])
    return steps / json.loads(out)["seconds"]


def shown_rate(terminal, seconds=3):
    def at_next_frame():
        before = step_on(terminal)
        terminal.wait_until(lambda: step_on(terminal) > before)
        return step_on(terminal), time.perf_counter()

    first, began = at_next_frame()
    time.sleep(seconds)
    last, ended = at_next_frame()
    return (last - first) / (ended - began)


def main():
    with TemporaryDirectory() as empty:
        print("first frame, while compiling:", first_frame(NUMBA_CACHE_DIR=empty))
    print("first frame:", min(first_frame() for _ in range(3)))
    for name, maze in (
        ("cliff", "cliff"),
        ("101 x 101", maze_file(101)),
        ("1000 x 1000", maze_file(1000)),
    ):
        headless, shares = headless_rate(maze), []
        with at_max(maze) as terminal:
            keys = key_times(terminal)
            for view in VIEWS:
                shares.append(f"{view} {shown_rate(terminal) / headless:.0%}")
                terminal.send("v")
                time.sleep(2)
        print(f"{name}: key {keys}; of {headless / 1e6:.0f} M steps/s each:", ", ".join(shares))
    with at_max("cliff") as terminal:
        time.sleep(SOAK_SECONDS)
        steps, peak = step_on(terminal), peak_megabytes(terminal)
        print(f"{SOAK_SECONDS:.0f} s at max on the cliff: {steps:,} steps, peak {peak} MB")
