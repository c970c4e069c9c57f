"""Setting a lesson up. Only training a teacher loads the kernel, so the app opens at once."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from tui_qlearn.errors import InputError, printable
from tui_qlearn.experiments.lessons.facts import parse_fact
from tui_qlearn.experiments.lessons.placeholders import placeholders
from tui_qlearn.experiments.lessons.schema import Lesson, LessonTable
from tui_qlearn.experiments.setups import set_up
from tui_qlearn.learning.agent import parse_spec
from tui_qlearn.learning.tables import Table
from tui_qlearn.maze.loading import Loaded, bundled_names, bundled_path, is_gymnasium, load_maze
from tui_qlearn.maze.reading import naming
from tui_qlearn.settings.learning import TABLE_KEYS
from tui_qlearn.timeline.breakpoints import Breakpoint
from tui_qlearn.timeline.events import Setup, make_adjustment
from tui_qlearn.timeline.places import on_grid
lazy from tui_qlearn.experiments.runs import trained


class PreparedLesson(NamedTuple):
    """A lesson with its maze read and its teachers trained."""

    lesson: Lesson
    """With the paths of its [learning] made whole."""
    loaded: Loaded
    setup: Setup


def prepare_lesson(lesson: Lesson, path: Path) -> PreparedLesson:
    """Files that the lesson names are looked for beside it."""
    folder = path.absolute().parent
    with naming(path.name):
        loaded = _load(lesson.maze, folder, lesson.set)
        specs = [_anchored_spec(listed.spec, folder) for listed in lesson.agents]
        shared = _anchored(lesson.learning, folder)
        plain, budget = set_up(loaded.maze, specs, shared)
        tables = {name: _train(name, how, folder) for name, how in lesson.tables.items()}
        agents = tuple(
            replace(agent, label=printable(listed.label))
            .changed(
                {key: tables[name] for key in TABLE_KEYS if (name := getattr(listed, key))},
                loaded.maze,
            )
            .on(loaded.maze, budget)  # a teacher bears on the defaults
            for agent, listed in zip(plain, lesson.agents, strict=True)
        )
        lesson = structs.replace(lesson, learning=shared)
        setup = Setup(loaded.maze, agents, budget, lesson.seed)
        check_stages(lesson, setup)
    return PreparedLesson(lesson, loaded, setup)


def check_stages(lesson: Lesson, setup: Setup) -> None:
    """What can be checked only against the maze and the agents. Nothing is run."""
    for number, stage in enumerate(lesson.stages, 1):
        with naming(f"in stages number {number}"):
            if stage.cell:
                on_grid(setup.maze, stage.cell)
            if (stage.layer or 0) >= setup.maze.projection.layers:
                raise InputError(f"there is no layer {stage.layer}")
            if stage.until:
                Breakpoint(stage.until).matcher(setup)
            if stage.set:
                make_adjustment(setup, 0, stage.set, lesson.panel_of(stage))
            for text in (*stage.texts, str(stage.answer)):
                for one in placeholders(text):
                    if not one.is_key:
                        with naming(f"in {{{one.text[:60]}}}"):
                            parse_fact(one.text, setup)


def _train(name: str, how: LessonTable, folder: Path) -> Table:
    with naming(f"in tables.{name}"):
        maze = _load(how.maze, folder, []).maze
        specs, shared = [_anchored_spec(how.agent, folder)], _anchored(how.learning, folder)
        (agent,), budget = set_up(maze, specs, shared)
    return Table(printable(name), trained(maze, agent, budget, how.seed).q)


def _load(name: str, folder: Path, overrides: list[str]) -> Loaded:
    """The working folder plays no part, so that a lesson is the same wherever it is opened."""
    if is_gymnasium(name):
        if name.count(":") > 1:
            raise InputError(f"{name[:60]} would import a module, and a lesson runs no code")
        return load_maze(name, overrides)
    beside = folder / name
    bundled = name in bundled_names() and not beside.is_file()
    return load_maze(bundled_path(name) if bundled else beside, overrides)


def _anchored(settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    return {
        key: str(folder / value) if key in TABLE_KEYS and isinstance(value, str) else value
        for key, value in settings.items()
    }


def _anchored_spec(spec: str, folder: Path) -> str:
    learner, own = parse_spec(spec)
    return ",".join([learner, *(f"{key}={value}" for key, value in _anchored(own, folder).items())])
