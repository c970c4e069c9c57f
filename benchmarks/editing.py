"""The editor in a pty: time to its first frame, and from a key to the screen."""

import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.terminal import Terminal
from tui_qlearn.maze.generating import generate_maze
from tui_qlearn.maze.writing import write_maze

COMMAND = [sys.executable, "-m", "tui_qlearn", "edit"]
DOWN, RIGHT = "\x1b[B", "\x1b[C"


def time_key(terminal: Terminal, key: str) -> float:
    """Milliseconds until the top row, which says where the cursor is, has changed."""

    def place() -> list[str]:
        return re.findall(r"at \d+,\d+", "".join(terminal.cell(x, 0).data for x in range(70)))

    before = place()
    terminal.send(key)
    return 1000 * terminal.wait_until(lambda: place() != before)


def measure(side: int, size: tuple[int, int]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "maze.txt"
        path.write_text(write_maze(generate_maze("loops", side, side, 0)))
        env = {"XDG_STATE_HOME": folder, "XDG_CONFIG_HOME": folder}
        with Terminal([*COMMAND, path], size=size, env=env) as terminal:
            print(f"{side} x {side} at {size[0]} x {size[1]}")
            print(f"  first frame     {terminal.wait_for('brush'):.2f} s")
            loading = [time_key(terminal, key) for key in [DOWN] * 9 + [RIGHT]]
            terminal.wait_for("optimal move", timeout=120)
            timings = {"while loading": loading}
            for name, keys in {"moving": [RIGHT] * 25, "painting": "#." * 15}.items():
                timings[name] = []
                for key in keys:
                    timings[name].append(time_key(terminal, key))
                    time.sleep(0.05)
            for name, times in timings.items():
                print(
                    f"  {name:<15} median {statistics.median(times):.0f} ms, worst {max(times):.0f}"
                )
            terminal.wait_for_quiet(3.0, timeout=60)
            print(f"  idle            {terminal.bytes_during(1.0)} bytes a second")


def main() -> None:
    for side, size in (101, (80, 24)), (101, (160, 50)), (1000, (160, 50)):
        measure(side, size)


if __name__ == "__main__":
    main()
