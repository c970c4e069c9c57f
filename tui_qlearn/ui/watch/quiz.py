"""Predict, then reveal: the run waits before each update until the user has worked it out."""

from tui_qlearn.display import exercises as wording
from tui_qlearn.display.spans import Line
from tui_qlearn.errors import InputError
from tui_qlearn.timeline.exercises import Exercise, next_exercise
from tui_qlearn.ui.lines import paragraph
from tui_qlearn.ui.watch.session import RunSession
lazy from tui_qlearn.timeline.timeline import Timeline


class Quiz:
    def __init__(self, session: RunSession) -> None:
        self._session, self.on = session, False
        self._exercise: Exercise | None = None
        self._verdict: tuple[str, str] | None = None
        self._place: tuple[object, ...] | None = None
        """Where the run stood when the lines were made. They follow it if it moves."""
        self._right = self._asked = 0

    @property
    def awaits_guess(self) -> bool:
        return self.on and not self._verdict

    @property
    def score(self) -> str:
        return f"quiz, {self._right} of {self._asked} right" if self._asked else "quiz"

    def toggle(self) -> None:
        self.on, self._right, self._asked = not self.on, 0, 0
        self._session.scene.inspector = None
        if self.on:
            self._session.scene.quizzed.clear()
            self._session.steering = False
            self._session.point_at(None)
            self.ask()

    def follow(self) -> None:
        player = self._session.player
        if self.on and player.running:
            self._exercise = self._verdict = self._place = None
        elif self.on and not player.waiting and self._place != self._here():
            self.ask()

    def ask(self) -> None:
        session, panel = self._session, self._session.scene.focus

        def find(timeline: Timeline) -> Exercise | InputError:
            timeline.goto(timeline.get_visible_step(panel))
            try:
                return next_exercise(timeline, panel)
            except InputError as error:
                return error

        def show(found: Exercise | InputError) -> None:
            if isinstance(found, InputError):
                self.on = False
                session.say(str(found), "bad")
            else:
                self._exercise, self._place = found, self._here()

        self._exercise = self._verdict = None
        session.scene.inspector = False  # it would show the step before, and confuse
        session.travel(find, show)

    def guess(self, typed: str) -> None:
        session, exercise = self._session, self._exercise
        if not exercise:
            if session.player.waiting:  # it was typed ahead of the question
                session.when_current(lambda: self.guess(typed))
            return
        fault = exercise.fault(typed)
        self._asked, self._right = self._asked + 1, self._right + (fault is None)
        wrong = f"It is {wording.number(exercise.answer)}, not {typed.replace('-', '−')}. {fault}"
        self._verdict = ("Right.", "good") if fault is None else (wrong, "warn")
        session.scene.quizzed.append(exercise)

        def revealed(_: None) -> None:
            self._place = self._here()

        session.scene.inspector = True
        session.travel(lambda timeline: timeline.goto(int(exercise.step["step"])), revealed)

    def lines(self, width: int) -> list[Line]:
        if not (exercise := self._exercise):
            return paragraph("Pause, and the quiz asks about the next update.", "muted", width)
        table = [[(f"   {row}", "accent")] for row in wording.table(exercise)]
        if self._verdict:  # the inspector shows the working
            return [*paragraph(*self._verdict, width), *table]
        return [
            *paragraph(wording.facts(exercise), "text", width),
            *table,
            *paragraph(wording.question(exercise), "title", width),
        ]

    def _here(self) -> tuple[object, ...]:
        scene = self._session.scene
        return self._session.player, scene.focus, scene.snapshot.step, scene.snapshot.events
