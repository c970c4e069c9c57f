"""The settings screen: a column for each panel, and below them the budget and the seed."""

from dataclasses import replace
from functools import partial

from textual.app import ComposeResult

from tui_qlearn.display.spans import Line
from tui_qlearn.errors import InputError
from tui_qlearn.learning.agent import Budget, make_budget
from tui_qlearn.learning.tables import Table
from tui_qlearn.settings.learning import BUDGET_SETTINGS, SEED
from tui_qlearn.timeline.events import MAX_PANELS
from tui_qlearn.ui.actions import Action, ActionTable, KeyBar
from tui_qlearn.ui.launch import Launch
from tui_qlearn.ui.lines import Lines, paragraph
from tui_qlearn.ui.screens.bars import title_bar
from tui_qlearn.ui.screens.field import Field
from tui_qlearn.ui.screens.field_table import FieldScreen, FieldTable, Row
from tui_qlearn.ui.screens.panel_draft import KEYS, PanelDraft

_LABEL, _NARROWEST, _WIDEST = 15, 21, 32


class SettingsScreen(FieldScreen[Launch]):
    def __init__(self, launch: Launch, learned: list[Table]) -> None:
        """`learned` is what each of its panels has learned so far."""
        super().__init__()
        self._launch, maze = launch, launch.loaded.maze
        self._panels = [PanelDraft(agent, maze, learned) for agent in launch.agents]
        self._usual_budget = make_budget(maze)
        budget = {} if launch.budget == self._usual_budget else launch.budget.limits
        self._limits = {key: Field(one, budget.get(key)) for key, one in BUDGET_SETTINGS.items()}
        self._seed = Field(SEED, launch.seed or None)
        self._title, self._remarks, self._footer = Lines(), Lines(classes="fill"), KeyBar()
        fields = self.fields = FieldTable(self._rows)

        def takes_no_letters() -> bool:
            return not fields.typing and fields.field.setting.kind != "text"

        own = [
            Action("tab", partial(self._next_panel, 1), label="panel"),
            Action("shift+tab", partial(self._next_panel, -1)),
            Action("+", self._add_panel, label="add", when=lambda: not fields.typing),
            Action("x", self._remove_panel, label="remove", when=takes_no_letters),
            Action("enter", fields.commit, label="keep", when=lambda: fields.typing),
            Action("enter", self._start, label="start"),
            Action("escape", self.close, label="cancel"),
        ]
        self.actions = ActionTable(Fields=fields.actions(), Settings=own)

    def compose(self) -> ComposeResult:
        yield from (self._title, self.fields, self._remarks, self._footer)

    def redraw(self) -> None:
        (width, height), count = self.app.size, len(self._panels)
        budget = self._budget()
        for key, field in self._limits.items():
            field.default = getattr(budget, key) or "no limit"
        for panel in self._panels:
            panel.choose_defaults(budget)

        details: Line = [(f"panel {self.fields.column + 1} of {count}  ", "title")]
        details.append((self._launch.loaded.maze.name, "text"))
        self._title.show([title_bar("Settings", details, width)])
        rows = len(self._rows()) + 1
        remarks = self.fields.remark(width, 3)
        spare = height - 2 - rows - len(remarks)
        remarks = [*self._summaries(width, spare if height < 20 else max(spare, 2)), *remarks]
        self._remarks.show(remarks)
        self.fields.styles.height = min(rows, height - 2 - len(remarks))
        each = min(max((width - _LABEL - 1) // count, _NARROWEST), _WIDEST)
        headings = ["", *(f"  panel {place + 1}" for place in range(count))]
        self.fields.draw([_LABEL, *[each] * count], headings)
        self._footer.draw(self.actions.labelled("left tab + x delete enter escape"), width)

    def _summaries(self, width: int, most: int) -> list[Line]:
        """What each learner does, or only the current one if there is no room for all."""
        algorithms = [panel.algorithm for panel in self._panels]
        texts = {
            one: paragraph(f"{one.title}: {one.summary}", "accent", width) for one in algorithms
        }
        every = [*lines for lines in texts.values()]
        current = texts[algorithms[self.fields.column]]
        choices: list[list[Line]] = [[[], *every, []], [[], *every], every, current]
        return next((lines for lines in choices if len(lines) <= most), [])

    def _rows(self) -> list[Row]:
        applying = [panel.applying() for panel in self._panels]
        rows = [Row(key, [fields.get(key) for fields in applying]) for key in KEYS]
        shared = [Row(field.key, [field]) for field in (*self._limits.values(), self._seed)]
        return [*(row for row in rows if any(row.fields)), Row("All panels"), *shared]

    def _budget(self) -> Budget:
        """Either number replaces the maze's own budget."""
        own = {key: field.value for key, field in self._limits.items()}
        return Budget(**own) if any(own.values()) else self._usual_budget

    def _next_panel(self, by: int) -> None:
        self.fields.commit()
        self.fields.column = (self.fields.column + by) % len(self._panels)

    def _add_panel(self) -> None:
        if len(self._panels) == MAX_PANELS:
            raise InputError(f"The app shows at most {MAX_PANELS} panels; `run` takes any number.")
        self._panels.append(self._panels[self.fields.column].copy())
        self.fields.column, self.fields.key = len(self._panels) - 1, KEYS[0]

    def _remove_panel(self) -> None:
        if len(self._panels) == 1:
            raise InputError("The last panel cannot be removed.")
        del self._panels[self.fields.column]
        self.fields.column = min(self.fields.column, len(self._panels) - 1)

    def _start(self) -> None:
        agents, budget = [], self._budget()
        for column, panel in enumerate(self._panels):
            self.fields.column = column  # so that an error is shown in its own panel
            agents.append(panel.agent(budget))
        chosen = replace(
            self._launch, agents=tuple(agents), budget=budget, seed=self._seed.in_force
        )
        self.close(replace(chosen, paused=False, saved=None))
