"""Taking the main screen through a lesson's stages, and wording each."""

from collections.abc import Callable
from dataclasses import replace

from tui_qlearn.display.spans import Line, width_of
from tui_qlearn.errors import InputError
from tui_qlearn.experiments.lessons.placeholders import Fact, Placeholder, filled, value_of
from tui_qlearn.experiments.lessons.schema import Stage
from tui_qlearn.experiments.lessons.tour import Tour
from tui_qlearn.timeline.exercises import rounds_to
from tui_qlearn.ui.lines import paragraph
from tui_qlearn.ui.numbers import fixed, plain
from tui_qlearn.ui.watch.session import RunSession
lazy from tui_qlearn.experiments.lessons.stops import find_stops
lazy from tui_qlearn.timeline.timeline import Timeline


class TourGuide:
    def __init__(self, session: RunSession, key_for: Callable[[str], str]) -> None:
        """`key_for` gives the key that has a label in the footer."""
        self._session, self._key_for = session, key_for
        self.chart = ""
        """What is shown in place of the panels, if anything."""
        self._player: object = None
        self._hides_inspector = False

    @property
    def tour(self) -> Tour | None:
        return self._session.launch.tour

    @property
    def stage(self) -> Stage | None:
        return self.tour.stage if self.tour else None

    @property
    def wandered(self) -> bool:
        """Whether the screen has left what the text speaks of."""
        session, stage, stop = self._session, self.stage, self.tour and self.tour.stop
        if not (stage and stop) or session.player.waiting:
            return False
        snapshot = session.scene.snapshot
        moved = not stage.play and (snapshot.step, len(snapshot.events)) != (
            stop.step,
            len(stop.events),
        )
        put_away = not session.notes_shown or self.chart != stage.chart
        return moved or put_away or not session.launch.is_the_lessons_run

    def follow(self) -> None:
        """Take up the lesson of a run that has just been opened."""
        session, tour = self._session, self.tour
        if self._hides_inspector and self.wandered:  # whoever steps on wants to see the steps
            self._hides_inspector, session.scene.inspector = False, session.scene.inspector or None
        if self._player is session.player:
            return
        self._player, self.chart = session.player, ""
        if tour and tour.stage and not tour.begun:
            self.go(tour.index)
        elif tour and tour.stage and session.launch.is_the_lessons_run:
            self._show(tour, tour.stage)
            session.player.submit(self._finder(tour, tour.index))

    def go(self, index: int) -> None:
        session, tour = self._session, self.tour
        assert tour
        tour.turn_to(index)
        tour.begun, index, stage = True, tour.index, tour.lesson.tour[tour.index]
        if not session.launch.is_the_lessons_run:
            setup, launch = tour.setup, session.launch
            tour.begun = False  # `follow` comes back here, once the run is open
            session.open(
                replace(
                    launch,
                    loaded=replace(launch.loaded, maze=setup.maze),
                    agents=setup.agents,
                    budget=setup.budget,
                    seed=setup.seed,
                    overrides=tuple(tour.lesson.set),
                    paused=True,
                )
            )
            return
        find = self._finder(tour, index)

        def visit(timeline: Timeline) -> None:
            find(timeline)
            timeline.visit(tour.stops[index].events, tour.stops[index].step)

        def arrived(_: None) -> None:
            if tour.index == index:
                stop = tour.stops[index]
                session.scene.focus, session.scene.subject = stop.panel, stop.subject
                session.player.play() if stage.play else session.player.refresh()

        self._show(tour, stage)
        session.travel(visit, arrived)

    def next(self) -> None:
        assert self.tour and self.stage
        if self.tour.awaits_guess:
            self._session.notes_shown = True
            raise InputError(f"Guess first: press a number from 1 to {len(self.stage.choices)}.")
        self.go(self.tour.index + 1)

    def back(self) -> None:
        assert self.tour
        self.go(self.tour.index if self.wandered else self.tour.index - 1)

    def guess(self, typed: str) -> None:
        assert self.tour
        self.tour.guesses[self.tour.index] = typed
        self.next()

    def lines(self, width: int) -> list[Line]:
        tour, stage = self.tour, self.stage
        if not (tour and stage):
            return []
        verdict, role = self._verdict(tour)
        lines = _led_by(verdict, role, self._filled(stage.text), width)
        lines += paragraph(self._filled(stage.ask), "title", width)
        row: Line = []
        for number, choice in enumerate(stage.choices, 1):
            entry = [(f" {number} ", "key"), (f"{self._filled(choice)}  ", "text")]
            if row and width_of(row + entry) > width + 1:
                lines, row = [*lines, row], []
            row += entry
        if tour.stop and tour.stop.failed_checks:
            doubt = "This run differs from the one that the text was written for: it is not so that"
            failed = self._filled(tour.stop.failed_checks[0])
            return [
                *lines,
                *([row] if row else []),
                *paragraph(f"{doubt} {failed}.", "warn", width),
            ]
        return [*lines, row] if row else lines

    def _finder(self, tour: Tour, index: int) -> Callable[[Timeline], None]:
        def find(timeline: Timeline) -> None:
            find_stops(tour.lesson, tour.setup, tour.stops, index, timeline.cancel)

        return find

    def _show(self, tour: Tour, stage: Stage) -> None:
        session, scene = self._session, self._session.scene
        self.chart, session.notes_shown, session.steering = stage.chart, True, False
        scene.view, scene.inspector = stage.view or tour.lesson.view, stage.inspect
        self._hides_inspector = not stage.inspect
        scene.focus, scene.layer = tour.lesson.panel_of(stage) or 0, None
        scene.zoomed, scene.close_up, session.against_optimal = stage.zoom, False, False
        if stage.layer is not None:
            session.hold_layer(stage.layer)
        session.point_at(stage.cell)
        if stage.inspect:
            session.show_step()
        if stage.speed:
            session.set_speed(stage.speed)

    def _verdict(self, tour: Tour) -> tuple[str, str]:
        """On the guess that the stage before asked for."""
        asked, guess = tour.lesson.tour[tour.index - 1], tour.guesses.get(tour.index - 1)
        if not (guess and tour.index and asked.ask and tour.stop):
            return "", "text"
        if asked.choices:
            if guess == str(asked.answer):
                return "Right.", "good"
            chosen = self._filled(asked.choices[int(str(asked.answer)) - 1], tour.index - 1)
            return f"The answer is “{chosen}”.", "warn"
        answer = value_of(str(asked.answer), tour.stop.facts)
        try:
            right = not isinstance(answer, str) and rounds_to(answer, guess)
        except InputError:  # from a saved run that was altered
            right = False
        if right:
            return "Right.", "good"
        return f"The answer is {_written(answer)}, not {guess.replace('-', '−')}.", "warn"

    def _filled(self, text: str, index: int | None = None) -> str:
        assert self.tour
        stop = self.tour.stop if index is None else self.tour.stops[index]

        def write(one: Placeholder) -> str:
            if one.is_key:
                return self._key_for(one.text)
            return _written(stop.facts[one]) if stop else "…"

        return filled(text, write)


def _written(fact: Fact) -> str:
    if isinstance(fact, float):
        return plain(fact) if float(f"{fact:.2g}") == round(fact, 12) else fixed(fact)
    return f"{fact:,}".replace("-", "−") if isinstance(fact, int) else fact


def _led_by(lead: str, role: str, text: str, width: int) -> list[Line]:
    """A paragraph whose first words have a role of their own."""
    lines = paragraph(f"{lead} {text}", "text", width)
    if lead and lines[0][1][0].startswith(lead):
        lines[0][1:] = [(lead, role), (lines[0][1][0].removeprefix(lead), "text")]
    return lines
