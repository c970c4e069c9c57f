"""What a placeholder stands for: any expression of `:print`, a setting, or a name defined here."""

import re
from collections.abc import Callable

import numpy as np

from tui_qlearn.errors import InputError, unknown
from tui_qlearn.experiments.lessons.placeholders import Fact
from tui_qlearn.settings.learning import AGENT_SETTINGS, TABLE_KEYS
from tui_qlearn.timeline.events import Setup
from tui_qlearn.timeline.places import on_grid
from tui_qlearn.timeline.printing import answer, parse_questions
lazy from tui_qlearn.analysis.aims import Aim
lazy from tui_qlearn.analysis.exact import Solution
lazy from tui_qlearn.learning.learner import Learner
lazy from tui_qlearn.timeline.timeline import Timeline
lazy from tui_qlearn.timeline.track import Track

FactReader = Callable[["Timeline", int], object]

_OF_A_CELL = re.compile(
    r"(value|arrow|exact)\((\d{1,9}),(\d{1,9})(?:,([\w-]+))?(?:,layer=(\d{1,9}))?\)"
)


def read_fact(text: str, timeline: Timeline, panel: int) -> Fact:
    fact = np.asarray(parse_fact(text, timeline.setup)(timeline, panel)).item()
    if fact is None or isinstance(fact, bool):
        return str(fact).lower()
    if isinstance(fact, str):
        maze = timeline.setup.maze
        return maze.glyphs[maze.actions.index(fact)] if fact in maze.actions else fact
    return int(fact) if float(fact).is_integer() else float(fact)


def parse_fact(text: str, setup: Setup) -> FactReader:
    """Raises InputError if it makes no sense for this run."""
    if text in _OF_A_PANEL:
        return lambda timeline, panel: _OF_A_PANEL[text](timeline.tracks[panel])
    if text in AGENT_SETTINGS and text not in TABLE_KEYS:
        return lambda timeline, panel: timeline.now.agents[panel][text]
    if call := _OF_A_CELL.fullmatch(text.replace(" ", "")):
        name, row, col, action, layer = call.groups()
        maze = setup.maze
        if int(layer or 0) >= maze.projection.layers:
            raise InputError(f"there is no layer {layer}")
        if action and (name != "exact" or action not in maze.actions):
            raise unknown(f"action for {name}", action, maze.actions if name == "exact" else ())
        state = maze.state(on_grid(maze, (int(row), int(col))), int(layer or 0))
        return lambda timeline, panel: _of_a_cell(
            name, timeline.tracks[panel].learner, state, action
        )
    question = parse_questions(text, setup)[:1]
    return lambda timeline, panel: next(iter(answer(timeline, question)[0][panel]), None)


def _of_a_cell(name: str, learner: Learner, state: int, action: str | None) -> object:
    maze = learner.maze
    if name == "arrow":
        best = int(learner.greedy[state])
        return "".join(glyph for place, glyph in enumerate(maze.glyphs) if best >> place & 1)
    if name == "value":
        return _values(learner)[state]
    if action:
        return _aim(learner).q.reshape(learner.table.shape)[state, maze.actions.index(action)]
    return _aim(learner).values.flat[state]


def _values(learner: Learner) -> np.ndarray:
    """[state], as the view of values shows them."""
    if (own := learner.present.kept("values")) is not None:
        return own
    return learner.agent.state_values(learner.table, lambda table: table, learner.epsilon)


def _aim(learner: Learner) -> Solution:
    return Aim.of(learner).values(learner.maze, learner.layout)


def _cell(field: str) -> Callable[[Track], object]:
    return lambda track: next(
        map(track.learner.maze.cell_name, track.recent.steps[field][::-1]), None
    )


_OF_A_PANEL: dict[str, Callable[[Track], object]] = {
    "cell": _cell("state"),
    "next_cell": _cell("next_state"),
    "updates": lambda track: len(track.recent.updates_of(track.step)),
    "bootstrap": lambda track: next(iter(track.recent.updates_of(track.step)["bootstrap"]), None),
    "step": lambda track: track.step,
    "episodes": lambda track: track.learner.episodes,
    "epsilon": lambda track: track.learner.epsilon,
    "goals": lambda track: track.learner.goals,
    "shortest": lambda track: track.learner.maze.layout(track.learner.layout).shortest or np.inf,
    "target_error": lambda track: _aim(track.learner).rms_error(track.learner.table),
    "visited": lambda track: track.learner.present.visits.any(axis=1).sum(),
    "learned": lambda track: np.count_nonzero(
        _values(track.learner)[track.learner.world.standable]
    ),
    "improvements": lambda track: (plan := track.learner.present.plan) and plan.improvements,
}
