"""The text above the panels, and its keys: a lesson's stage, its notes, or the quiz."""

from collections.abc import Callable
from functools import partial

from tui_qlearn.display.spans import Line, fit
from tui_qlearn.experiments.lessons.schema import FINDINGS
from tui_qlearn.ui.actions import Action, ActionTable
from tui_qlearn.ui.lines import paragraph
from tui_qlearn.ui.watch.answer_line import AnswerLine
from tui_qlearn.ui.watch.dialogs import RunDialogs
from tui_qlearn.ui.watch.lesson_page import LessonPage
from tui_qlearn.ui.watch.quiz import Quiz
from tui_qlearn.ui.watch.session import RunSession
from tui_qlearn.ui.watch.tour_guide import TourGuide

_KEYS_OVER_A_PAGE = ("o", "T", "A", "?", "q")
_LEAST_BOARD = 12


class Guide:
    def __init__(self, session: RunSession, table: Callable[[], ActionTable]) -> None:
        self._session, self._table = session, table
        self._tour, self._quiz = TourGuide(session, self._key_for), Quiz(session)
        self.page, self.answer_line = LessonPage(session), AnswerLine(self._guess)
        self.actions = self._actions()
        """They come first in the screen's table, since some stand in for others."""

    def _actions(self) -> list[Action]:
        tour, quiz, page = self._tour, self._quiz, self.page

        def touring() -> bool:
            return bool(tour.stage) and not quiz.on

        def paged() -> str:
            return tour.chart

        def has_report() -> bool:
            launch = self._session.launch
            return bool(tour.tour and tour.tour.lesson.has_report and launch.is_the_lessons_run)

        def offers(count: int) -> bool:
            return count == self._choices() and not self._session.steering

        def wants_number() -> bool:
            return self._awaits_guess() and not (self._choices() or self._session.steering)

        def scroll(rows: int, pages: int = 0) -> None:
            page.scroll_by(rows + pages * (page.size.height - 1))

        return [
            *(
                Action(
                    key,
                    partial(self._guess, key),
                    "",
                    "guess",
                    f"1-{count}",
                    partial(offers, count),
                )
                for count in range(1, 10)
                for key in "123456789"[:count]
            ),
            *(
                Action(key, partial(self.answer_line.open, key), when=wants_number)
                for key in "0123456789-."
            ),
            Action("enter", self.answer_line.open, label="answer", when=wants_number),
            Action("enter", quiz.ask, label="next question", when=lambda: quiz.on),
            Action(
                "enter",
                self._pick,
                label="next lesson",
                when=lambda: tour.tour and tour.tour.finished,
            ),
            Action("enter", tour.next, "A lesson's next stage", "next", when=touring),
            Action(
                "backspace", tour.back, label="return", when=lambda: touring() and tour.wandered
            ),
            Action(
                "backspace",
                tour.back,
                "Back to the stage, or before",
                "previous",
                when=touring,
            ),
            Action("down j", partial(scroll, 1), "", "scroll", "↑↓", paged),
            Action("up k", partial(scroll, -1), when=paged),
            Action("pagedown space", partial(scroll, 0, 1), when=paged),
            Action("pageup", partial(scroll, 0, -1), when=paged),
            Action("escape m", partial(setattr, tour, "chart", ""), label="panels", when=paged),
            Action("m", self._show_findings, "A lesson's findings", "findings", when=has_report),
            Action("escape Q", quiz.toggle, label="end quiz", when=lambda: quiz.on),
            Action("Q", quiz.toggle, "Quiz: predict each update", "quiz", when=lambda: not paged()),
        ]

    def narrowed(self, table: ActionTable) -> ActionTable:
        """The keys that work now: few while an answer is typed, or a page hides the panels."""
        if self.answer_line.display:
            return self.answer_line.actions
        if not self._tour.chart:
            return table
        general = [action for action in table.available() if action.keys in _KEYS_OVER_A_PAGE]
        return ActionTable(Lesson=[*self.actions, *general])

    def footer_keys(self) -> str:
        """Empty, where the usual ones serve."""
        session, tour = self._session, self._tour.tour
        if self._quiz.on:
            return "enter escape tab n b : ? q"
        onward = ""
        if tour and tour.stage:
            onward = "1" if self._choices() else "enter"
            onward += " backspace" if tour.index or self._tour.wandered else ""
        if self._tour.chart:
            return f"{onward} {'down' if self._tour.chart == FINDINGS else ''} escape ? q"
        if not onward or session.steering:
            return ""
        return f"{onward} space n b v {'w f p' if session.scene.cursor else 'e + Q m'} : ? q"

    def title(self, title: str) -> str:
        tour = self._tour.tour
        if self._quiz.on:
            return f"{self._quiz.score}: {title}"
        return f"{tour.index + 1}/{len(tour.lesson.tour)} {title}" if tour and tour.stage else title

    def draw(self, width: int, height: int) -> list[Line]:
        """Shows the page if it is wanted, and gives the lines for above it or the panels."""
        session, tour = self._session, self._tour
        tour.follow()
        self._quiz.follow()
        lines: list[Line] = []
        if self._quiz.on:
            lines = self._quiz.lines(width)
        elif session.notes_shown and tour.stage:
            fitting = session.launch.is_the_lessons_run and tour.chart in ("", tour.stage.chart)
            lines = tour.lines(width) if fitting else []
        elif session.notes_shown and not tour.chart:
            notes = f"{session.launch.notes} (esc hides this)"
            lines = paragraph(notes, "text", width, max(height // 5, 1))
        if len(lines) > (most := max(height - _LEAST_BOARD, height // 2)):
            lines[most - 1 :] = [fit([*lines[most - 1], ("…", "text")], width)]
        self.page.display = bool(tour.chart)
        if tour.tour and tour.chart:
            self.page.draw(tour.tour, tour.chart, height - len(lines) - 3)
        return lines

    def _awaits_guess(self) -> bool:
        tour = self._tour.tour
        return self._quiz.awaits_guess if self._quiz.on else bool(tour and tour.awaits_guess)

    def _choices(self) -> int:
        stage = self._tour.stage
        return len(stage.choices) if stage and self._awaits_guess() and not self._quiz.on else 0

    def _guess(self, typed: str) -> None:
        (self._quiz if self._quiz.on else self._tour).guess(typed)

    def _show_findings(self) -> None:
        self._session.player.pause()
        self._tour.chart, self._quiz.on = FINDINGS, False

    def _pick(self) -> None:
        RunDialogs(self._session).picker()

    def _key_for(self, label: str) -> str:
        actions = (*group for group in self._table().values())
        found = (action.keys.split()[0] for action in actions if action.label == label)
        return next(found, f"[no key is called {label}]")
