"""The compare screen: the panels' mean curves over many seeds."""

import asyncio
from collections.abc import Sequence
from functools import lru_cache, partial

from textual import events, work
from textual.app import ComposeResult

from tui_qlearn.display.reports import seeds_text
from tui_qlearn.display.spans import Line, first_that_fits
from tui_qlearn.errors import InputError
from tui_qlearn.experiments.comparing import compare
from tui_qlearn.experiments.measures import DEFAULT_SEEDS, SEEDS
from tui_qlearn.experiments.parallel import Monitor
from tui_qlearn.experiments.results import Comparison, main_measures
from tui_qlearn.timeline.events import Adjustment, Event, Setup
from tui_qlearn.ui.actions import Action, ActionTable, KeyBar, KeyedScreen
from tui_qlearn.ui.lines import Lines, paragraph
from tui_qlearn.ui.screens.bars import TabBar, title_bar
from tui_qlearn.ui.screens.chart_page import ChartPage, Drawing
from tui_qlearn.ui.screens.findings import findings, report_dialog
from tui_qlearn.ui.terminal import TerminalApp
from tui_qlearn.ui.text_input import InputRow
lazy from tui_qlearn.ui.screens.help import help_screen

_ALL = "all"
_ROOM_FOR_ALL = (100, 32)
_SEED_COUNTS = (1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000)
_BARS, _LEAST_CHART = 3, 12


class CompareScreen(KeyedScreen[None]):
    AUTO_FOCUS = ""

    def __init__(self, setup: Setup, left_out: Sequence[Event] = ()) -> None:
        """`left_out` is what the user did during the run, which these runs do not repeat."""
        super().__init__()
        self._main, self._caveat = main_measures(setup.maze, setup.agents), _caveat(left_out)
        extra = "arrival" if "route" in self._main else "greedy-return"
        self._measures = list(dict.fromkeys([*self._main, extra]))
        self._title_bar, self._charts, self._footer = Lines(), ChartPage(classes="fill"), KeyBar()
        self._tabs = TabBar(
            [_ALL, *self._measures], lambda view: self.attempt(partial(self._show, view))
        )
        self._typed_seeds = InputRow()
        self.actions["Compare"] = [
            Action("right v tab l", partial(self._next_view, 1), "Next measure", "measure", "←→"),
            Action("left V shift+tab h", partial(self._next_view, -1), "Previous measure"),
            Action("+ =", partial(self._more_seeds, 1), "More seeds", "seeds", "+/-"),
            Action("-", partial(self._more_seeds, -1), "Fewer seeds"),
            Action("]", partial(self._smooth_more, 1), "Smooth more", "smoothing", "[ ]"),
            Action("[", partial(self._smooth_more, -1), "Smooth less"),
            Action("d", self._report, "Read the full report", "report"),
            Action("?", self._help, "Help", "help"),
            Action("escape q m", self.close, "Back to the panels", "back"),
        ]
        typing = [
            Action("enter", self._run_typed, label="run this many seeds"),
            Action("escape", self._typed_seeds.close, label="cancel"),
        ]
        self._typing_actions = ActionTable(Seeds=typing)
        self._setup, self._seeds, self._error = setup, DEFAULT_SEEDS, ""
        self._wanted, self._smooth = _ALL, 0
        self._found: Comparison | None = None
        self._done: float | None = 0.0
        """The share of the work in hand, if there is any."""
        self._failure, self._monitor = "", Monitor()
        self._findings = lru_cache(maxsize=1)(findings)  # it reads every run

    def compose(self) -> ComposeResult:
        yield from (self._title_bar, self._tabs, self._charts, self._typed_seeds, self._footer)

    def on_mount(self) -> None:
        self._run(self._seeds)

    def on_unmount(self) -> None:
        self._monitor.cancel.set()

    def action_for(self, event: events.Key) -> Action | None:
        self._error = ""
        if self._typed_seeds.display:
            return self._typing_actions.find(event.key)
        if event.key.isdecimal():
            return Action(event.key, partial(self._typed_seeds.open, event.key))
        return super().action_for(event)

    def show_error(self, error: InputError) -> None:
        self._error = str(error)

    def _run_typed(self) -> None:
        if self._typed_seeds.input.value:
            self._run(SEEDS.parse(self._typed_seeds.input.value))
        self._typed_seeds.close()

    def _show(self, view: str) -> None:
        self._wanted = view

    def _next_view(self, by: int) -> None:
        self._wanted = self._views[(self._views.index(self._view) + by) % len(self._views)]

    def _more_seeds(self, by: int) -> None:
        if (seeds := _next(_SEED_COUNTS, self._seeds, by)) != self._seeds:
            self._run(seeds)

    def _smooth_more(self, by: int) -> None:
        if found := self._found:
            self._smooth = _next(found.smoothings, self._smooth or found.default_smoothing, by)

    def _report(self) -> None:
        if self._found:
            self.app.push_screen(report_dialog(self._found))

    def _help(self) -> None:
        self.app.push_screen(
            help_screen(self.actions, [("0-9", "Type a number of seeds, then enter.")])
        )

    def redraw(self) -> None:
        (width, height), typing = self.app.size, self._typed_seeds.display
        height -= _BARS + typing
        view, found = self._view, self._found
        measures = self._main if view == _ALL else (view,)
        self._title_bar.show([self._title(width)])
        self._tabs.mark(view, hidden="" if _ALL in self._views else _ALL)
        table = self._typing_actions if typing else self.actions
        self._footer.draw(table.labelled("right + ] d ? enter escape"), width)
        spare = height - _LEAST_CHART * (1 + (view == _ALL))
        below = paragraph(self._caveat, "warn", width, 2)
        if found:
            below += self._findings(found, measures, width, max(spare - len(below), 1))
            assert isinstance(self.app, TerminalApp)
            room = height - len(below)
            drawing = Drawing(found, measures, self._smooth, width, room, self.app.ascii_only)
            self._charts.draw(drawing, 0)
        lines: list[Line] = []
        if not found:
            waiting = f"Running each panel with {self._seeds:,} seeds. Esc cancels; - runs fewer."
            lines += [[], *paragraph(self._failure or waiting, "muted", width)]
        if error := self._error or (found and self._failure):
            below = paragraph(error, "bad", width, len(below) or 1)
        self._charts.show([*lines, *[[]] * (height - len(lines) - len(below)), *below])

    @property
    def _views(self) -> list[str]:
        roomy = all(size >= least for size, least in zip(self.app.size, _ROOM_FOR_ALL, strict=True))
        return [_ALL, *self._measures] if roomy else self._measures

    @property
    def _view(self) -> str:
        if self._wanted in self._views:
            return self._wanted
        results = self._found.results if self._found else ()
        flat = len({run.mean_return for result in results for run in result.runs}) == 1
        return "steps" if flat and "steps" in self._views else self._main[0]

    def _title(self, width: int) -> Line:
        setup = self._setup
        seeds: Line = [(seeds_text(range(setup.seed, setup.seed + self._seeds)), "title")]
        if self._done is not None:
            filled = round(self._done * 10)
            seeds = [(f"{self._seeds:,} seeds ", "title"), ("━" * filled, "good")]
            seeds += [("─" * (10 - filled), "faint"), (f" {self._done:4.0%}", "good")]
        details = [(f"{setup.maze.name}  ", "text"), (f"{setup.budget}  ", "text")]
        fitting = first_that_fits(width - 10, details + seeds, details[1:] + seeds, seeds)
        return title_bar("Compare", fitting, width)

    def _run(self, seeds: int) -> None:
        self._monitor.cancel.set()
        self._seeds, self._done, self._failure = seeds, 0.0, ""
        self._compare()

    @work(exclusive=True)
    async def _compare(self) -> None:
        loop, setup = asyncio.get_running_loop(), self._setup

        def show(done: float) -> None:
            if not monitor.cancel.is_set():
                self._done = done
                self.redraw()

        def report(done: float) -> None:
            if not monitor.cancel.is_set():
                loop.call_soon_threadsafe(show, done)

        monitor = self._monitor = Monitor(report)
        run = partial(
            compare, setup.maze, setup.agents, setup.budget, measures=self._measures, diagnosed=True
        )
        try:
            self._found = await asyncio.to_thread(
                run, seeds=self._seeds, first_seed=setup.seed, monitor=monitor
            )
        except InputError as error:
            self._failure = str(error)
            self._seeds = self._found.seeds if self._found else self._seeds
        finally:
            monitor.cancel.set()
        self._done = None
        self.redraw()


def _caveat(left_out: Sequence[Event]) -> str:
    changes = [one for one in left_out if isinstance(one, Adjustment) and one.step]
    remarks = []
    if changes:
        what = changes[0].text if len(changes) == 1 else "what you set"
        remarks.append(
            f"Not repeated at step {changes[0].step:,}: these runs have {what} from the start."
        )
    if not all(isinstance(one, Adjustment) for one in left_out):
        remarks.append("Your steering is not repeated.")
    return " ".join(remarks)


def _next(rungs: Sequence[int], now: int, by: int) -> int:
    return next((rung for rung in rungs[::by] if (rung - now) * by > 0), now)
