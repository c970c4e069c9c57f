"""What the picker offers, and the run that choosing each would start."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from tui_qlearn.errors import InputError
from tui_qlearn.experiments.lessons.prepare import prepare_lesson
from tui_qlearn.experiments.lessons.reading import bundled_paths, read_lesson
from tui_qlearn.files import user_path
from tui_qlearn.learning.agent import make_agent, make_budget
from tui_qlearn.maze.loading import Loaded, bundled_names, is_gymnasium, load_maze
from tui_qlearn.settings.learning import BUDGET_SETTINGS, DEFAULT_AGENTS, TABLE_KEYS
from tui_qlearn.timeline.autosave import recent_runs
from tui_qlearn.timeline.run_reading import SUFFIX, looks_like_run
from tui_qlearn.ui.launch import Launch

_LISTED = (".txt", ".maze", ".map", ".lay", ".csv", ".tsv", SUFFIX)
_GYMNASIUM = ("gym:CliffWalking-v1", "gym:FrozenLake-v1", "gym:Taxi-v4")
_AGES = (("d", 86_400), ("h", 3_600), ("min", 60))


class Offer(NamedTuple):
    kind: Literal["bundled", "file", "folder", "run", "lesson"]
    name: str
    where: str
    """A bundled name, or a path."""
    note: str = ""

    @property
    def path(self) -> Path:
        return user_path(self.where)

    @property
    def size(self) -> int:
        with suppress(OSError):
            return 0 if self.kind in ("bundled", "lesson") else self.path.stat().st_size
        return 0

    @property
    def is_lesson(self) -> bool:
        return self.kind == "lesson" or (self.kind == "file" and self.where.endswith(".toml"))

    def launch(self, now: Launch) -> Launch:
        if is_gymnasium(self.where) and self.where.count(":") > 1:
            raise InputError("a module is imported only when it is named on the command line")
        if self.kind == "bundled" or is_gymnasium(self.where):
            return _moved(now, load_maze(self.where))
        if self.kind == "lesson":
            return _lesson(self.where, now)
        path = self.path
        with suppress(OSError):
            if path.is_fifo() or path.is_char_device():  # reading might never end
                raise InputError(f"{self.where} is not an ordinary file")
        if self.is_lesson:
            return _lesson(str(path.absolute()), now)
        if looks_like_run(path):
            return Launch.resuming(path, own=self.kind == "run")
        return _moved(now, load_maze(path))


def bundled() -> list[Offer]:
    names = [*bundled_names(), *_GYMNASIUM]
    return [Offer("bundled", name, name) for name in sorted(names)]


def lessons() -> list[Offer]:
    """In the order of the course."""
    return [Offer("lesson", name, name) for name in bundled_paths()]


def _lesson(source: str, now: Launch) -> Launch:
    return Launch.of_lesson(prepare_lesson(*read_lesson(source)), now.ascii_only)


def in_folder(prefix: str) -> list[Offer]:
    """Likely files, then folders. `prefix` is empty or ends with a slash. No file is opened."""
    files, folders = [], []
    with suppress(OSError), os.scandir(user_path(prefix)) as entries:
        for entry in entries:
            name = entry.name
            with suppress(OSError):
                if name.startswith("."):
                    continue
                if entry.is_dir():
                    folders.append(Offer("folder", f"{name}/", f"{prefix}{name}/"))
                elif name.lower().endswith(_LISTED):
                    files.append(Offer("file", name, prefix + name))
    return sorted(files) + sorted(folders)


def recent() -> list[Offer]:
    runs = []
    for path in recent_runs():
        with suppress(OSError):  # another app has just pruned it
            age = time.time() - path.stat().st_mtime
            ago = next((f"{age // unit:.0f} {name} ago" for name, unit in _AGES if age >= unit), "")
            runs.append(Offer("run", path.name.partition(".")[0], str(path), ago or "just now"))
    return runs


def _moved(now: Launch, loaded: Loaded) -> Launch:
    """The user's panels come along. A lesson's do not, and nor does any table or tuned budget."""
    maze = loaded.maze
    budget = now.budget if now.pinned & BUDGET_SETTINGS.keys() else make_budget(maze)
    if now.title:
        agents = tuple(make_agent(name, maze, budget=budget) for name in DEFAULT_AGENTS)
    else:
        moved = (agent.without(*TABLE_KEYS).on(maze, budget) for agent in now.agents)
        agents = tuple(agent.restated(maze) for agent in moved)
    return Launch(loaded, agents, budget, now.seed, ascii_only=now.ascii_only, pinned=now.pinned)
