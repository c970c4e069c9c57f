"""What the app opens with."""

from collections import ChainMap
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec

from tui_qlearn.errors import printable
from tui_qlearn.experiments.lessons.schema import paragraph
from tui_qlearn.experiments.lessons.tour import Tour
from tui_qlearn.learning.agent import Agent, Budget, make_budget
from tui_qlearn.maze.hints import Hints
from tui_qlearn.maze.loading import Loaded
from tui_qlearn.settings.learning import BUDGET_SETTINGS
from tui_qlearn.timeline.autosave import file_context, maze_file
from tui_qlearn.timeline.events import Setup
from tui_qlearn.timeline.maze_file_changes import DIGEST_KEY, FileStatus, check_maze_file
from tui_qlearn.timeline.run_reading import read_run
from tui_qlearn.timeline.saved import SavedRun
lazy from tui_qlearn.experiments.lessons.prepare import PreparedLesson

KEPT = "kept"
"""The name of a table that was carried over a reload."""

_FILE_WARNINGS = {
    FileStatus.MISSING: "{} is no longer there. This run has its own copy.",
    FileStatus.CHANGED: "{} has changed since this run began. o opens it afresh.",
    FileStatus.MODIFIED_AFTER_SAVE: (
        "{} is newer than this run, and does not read as the same maze. o opens it afresh."
    ),
}


class _Reading(msgspec.Struct, frozen=True):
    """The fields of a Launch that an autosave stores, to read its maze's file again."""

    overrides: tuple[str, ...] = ()
    hints: Hints = Hints()
    pinned: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Launch:
    loaded: Loaded
    agents: tuple[Agent, ...]
    budget: Budget
    seed: int = 0
    title: str = ""
    notes: str = ""
    """What to watch, in a lesson."""
    tour: Tour | None = None
    """A lesson. It stays while the user tries other seeds and settings, to be returned to."""
    view: str = "arrows"
    paused: bool = False
    speed: float | None = None
    """None starts slowly and rises."""
    ascii_only: bool | None = None
    overrides: tuple[str, ...] = ()
    hints: Hints = Hints()  # noqa: RUF009 (frozen)
    """With `overrides`, how to read the maze's file again."""
    pinned: frozenset[str] = frozenset()
    """The settings that flags gave, which outrank any maze's."""
    saved: SavedRun | None = None
    autosave: Path | None = None
    """The recent run that `saved` was read from."""

    @classmethod
    def of_lesson(cls, prepared: PreparedLesson, ascii_only: bool | None = None) -> Self:
        lesson, loaded, setup = prepared
        return cls(
            loaded,
            setup.agents,
            setup.budget,
            setup.seed,
            printable(lesson.title),
            paragraph(lesson.notes or lesson.summary),
            Tour(lesson, setup),
            lesson.view,
            paused=bool(lesson.stages),
            ascii_only=ascii_only,
            overrides=tuple(lesson.set),
        )

    @classmethod
    def of_saved(cls, saved: SavedRun) -> Self:
        setup, context = saved.setup, saved.context
        title, notes = (printable(context.get(key, "")) for key in ("title", "notes"))
        return cls(
            Loaded(setup.maze, None, False, "", ""),
            setup.agents,
            setup.budget,
            setup.seed,
            title,
            notes,
            Tour.of_saved(context, setup),
            paused=True,
            saved=saved,
        )

    @classmethod
    def resuming(cls, path: Path, own: bool) -> Self:
        """`own` is for an autosave: only that may name a file on this machine to watch."""
        saved = read_run(path)
        context = saved.context
        launch = replace(cls.of_saved(saved), autosave=path if own else None)
        file = maze_file(context) if own else None
        if file is None:
            return launch
        try:
            reading = msgspec.json.decode(context.get("reading", "{}"), type=_Reading)
        except msgspec.MsgspecError:
            return launch
        status, digest = check_maze_file(file, saved, reading.overrides, reading.hints)
        warning = _FILE_WARNINGS.get(status)
        notes = (printable(warning.format(file.name)),) if warning else ()
        loaded = replace(launch.loaded, path=file, notes=notes, digest=digest)
        return replace(launch, loaded=loaded, **msgspec.structs.asdict(reading))

    @property
    def is_the_lessons_run(self) -> bool:
        setup = Setup(self.loaded.maze, self.agents, self.budget, self.seed)
        return self.tour is not None and self.tour.setup == setup

    @property
    def shared_context(self) -> ChainMap[str, str]:
        """What a saved run may say to whoever is given it: nothing of this machine's files."""
        lesson = self.tour.context if self.tour and self.is_the_lessons_run else {}
        return ChainMap({"title": self.title, "notes": " ".join(self.notes.split())}, lesson)

    @property
    def run(self) -> SavedRun:
        context, loaded = self.shared_context, self.loaded
        if loaded.path and not loaded.bundled:
            reading = _Reading(self.overrides, self.hints, self.pinned)
            context |= file_context(loaded.path)
            context["reading"] = msgspec.json.encode(reading).decode()
            context[DIGEST_KEY] = loaded.digest
        run = self.saved or SavedRun(Setup(loaded.maze, self.agents, self.budget, self.seed))
        return replace(run, context=context)

    def on(self, loaded: Loaded) -> Self:
        """The same on another maze. What the user did not set is decided anew."""
        old, new = self.loaded.maze, loaded.maze
        own_budget = self.pinned & BUDGET_SETTINGS.keys() or self.budget != make_budget(old)
        budget = self.budget if own_budget else make_budget(new)
        agents = tuple(_without_kept_table(agent).on(new, budget) for agent in self.agents)
        return replace(self, loaded=loaded, agents=agents, budget=budget, saved=None, autosave=None)


def _without_kept_table(agent: Agent) -> Agent:
    return agent.without("init") if agent["init"] and agent["init"].name == KEPT else agent
