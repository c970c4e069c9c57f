"""A lesson that is being taken: its run, the stage reached, and the guesses made."""

from collections.abc import Mapping
from typing import Self

import msgspec
from msgspec.structs import replace

from tui_qlearn.errors import InputError
from tui_qlearn.experiments.lessons.schema import Lesson, LessonAgent, Stage
from tui_qlearn.settings.learning import TABLE_KEYS
from tui_qlearn.timeline.events import Setup
lazy from tui_qlearn.experiments.lessons.prepare import check_stages
lazy from tui_qlearn.experiments.lessons.reading import check_lesson
lazy from tui_qlearn.experiments.lessons.running import LessonResult, run_lesson
lazy from tui_qlearn.experiments.lessons.stops import StageStop
lazy from tui_qlearn.experiments.parallel import Monitor


class _Progress(msgspec.Struct):
    stage: int
    guesses: dict[int, str]


class Tour:
    def __init__(self, lesson: Lesson, setup: Setup) -> None:
        self.lesson, self.setup, self.index = lesson, setup, 0
        self.guesses: dict[int, str] = {}
        """By stage: the number typed, or that of the choice."""
        self.stops: list[StageStop] = []
        """Of the first stages, as far as they have been worked out."""
        self.result: LessonResult | None = None
        self.begun = False
        """Whether the run has been taken to a stage. After that, the user may have moved it."""
        self.context = {"lesson": msgspec.json.encode(_without_files(lesson)).decode()}
        """What a saved run stores. It is kept up to date in place, for the autosaver."""

    @classmethod
    def of_saved(cls, context: Mapping[str, str], setup: Setup) -> Self | None:
        """None if there is no lesson that can be read. The run opens all the same."""
        if "lesson" not in context:
            return None
        try:
            lesson = msgspec.json.decode(context["lesson"], type=Lesson)
            check_lesson(lesson)
            if len(lesson.agents) != len(setup.agents):
                return None
            check_stages(lesson, setup)
            saved = context.get("progress")
            progress = msgspec.json.decode(saved, type=_Progress) if saved else _Progress(0, {})
        except msgspec.MsgspecError, InputError:
            return None
        tour = cls(lesson, setup)
        tour.guesses, tour.begun = progress.guesses, bool(saved)
        tour.turn_to(progress.stage)
        return tour

    @property
    def stage(self) -> Stage | None:
        return self.lesson.tour[self.index] if self.lesson.stages else None

    @property
    def stop(self) -> StageStop | None:
        return self.stops[self.index] if self.index < len(self.stops) else None

    @property
    def finished(self) -> bool:
        return self.index == len(self.lesson.tour) - 1

    @property
    def awaits_guess(self) -> bool:
        return bool(self.stage and self.stage.ask and self.index not in self.guesses)

    def run_seeds(self, monitor: Monitor) -> None:
        """Work out `result`. It takes a while, so it suits a thread."""
        self.result = run_lesson(self.lesson, self.setup, monitor=monitor)

    def turn_to(self, index: int) -> None:
        self.index = max(min(index, len(self.lesson.tour) - 1), 0)
        self.context["progress"] = msgspec.json.encode(_Progress(self.index, self.guesses)).decode()


def _without_files(lesson: Lesson) -> Lesson:
    """A saved run holds its own maze and tables, and says nothing of where they came from."""
    return replace(
        lesson,
        maze="",
        tables={},
        agents=[LessonAgent("", listed.name) for listed in lesson.agents],
        learning={key: value for key, value in lesson.learning.items() if key not in TABLE_KEYS},
    )
