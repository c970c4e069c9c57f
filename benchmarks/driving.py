"""The real app in a pty, for the benchmarks that time it."""

import os
import re
import sys
import time
from pathlib import Path
from statistics import median

from tests.support.terminal import Terminal
from tui_qlearn.maze.generating import generate_maze
from tui_qlearn.maze.writing import write_maze

COMMAND = [sys.executable, "-m", "tui_qlearn"]
ENDLESS = ["--speed", "max", "--steps", "1e14"]


def maze_file(size):
    path = Path(os.environ["XDG_STATE_HOME"]) / f"loops-{size}.txt"
    path.write_text(write_maze(generate_maze("loops", size, size, seed=5)))
    return path


def step_on(terminal):
    shown = re.search(r"step ([\d,]+)  ", terminal.lines[0])
    return int(shown[1].replace(",", "")) if shown else 0


def at_max(maze, **link):
    terminal = Terminal([*COMMAND, maze, *ENDLESS], **{"size": (120, 40)} | link)
    terminal.wait_until(lambda: step_on(terminal), timeout=60)
    time.sleep(1)
    return terminal


def key_times(terminal, presses=20):
    """From space to the top row's answer, while running at full speed."""
    times = []
    for press in range(presses):
        time.sleep(0.3 + press * 0.013)  # not in step with the frames
        terminal.send(" ")
        times.append(terminal.wait_until(lambda: "paused" in top_row(terminal)))
        terminal.send(" ")
        terminal.wait_until(lambda: "running" in top_row(terminal))
    return f"median {1000 * median(times):.0f} ms, worst {1000 * max(times):.0f} ms"


def top_row(terminal):
    return "".join(terminal.cell(x, 0).data for x in range(70))


def peak_megabytes(terminal):
    status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) // 1024
