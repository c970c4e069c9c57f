"""How long `check` and `generate` take, from the smallest maze to one past the limit."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tui_qlearn.maze.generating import generate_maze
from tui_qlearn.maze.problems import problems
from tui_qlearn.maze.routes import shortest_path, unreachable_cells
from tui_qlearn.maze.writing import write_maze

COMMAND = [sys.executable, "-c", "from tui_qlearn.cli.main import main; main()"]


def best_of(repeats, action):
    def once():
        began = time.perf_counter()
        action()
        return time.perf_counter() - began

    return min(once() for _ in range(repeats))


def time_check(label, maze, code=0, repeats=3):
    def check():
        finished = subprocess.run([*COMMAND, "check", str(maze)], capture_output=True)
        assert finished.returncode == code, finished.stderr

    print(f"check {label}: {best_of(repeats, check):.2f} s")


def time_edit():
    def analyse():
        maze = mazes.pop()
        return problems(maze), shortest_path(maze), unreachable_cells(maze)

    mazes = [generate_maze("loops", 101, 101, seed) for seed in range(5)]
    print(f"problems and routes, 101 x 101: {1000 * best_of(5, analyse):.1f} ms")


def main():
    time_check("cliff", "cliff", repeats=7)
    time_edit()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "maze.txt")
        for kind in ("perfect", "loops", "rooms", "holes"):
            began = time.perf_counter()
            maze = generate_maze(kind, 1000, 1000, 0)
            print(f"generate {kind}, 1,000 x 1,000: {time.perf_counter() - began:.2f} s")
            path.write_text(write_maze(maze))
            time_check(f"{kind}, 1,000 x 1,000", path)
        path.write_text(("." * 2001 + "\n") * 2000)
        time_check("refusing 2,000 x 2,001", path, code=1)


if __name__ == "__main__":
    main()
