"""What a run is made from: its setup, and what the user did along the way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tui_qlearn.errors import InputError, unknown
from tui_qlearn.learning.agent import Agent, Budget
from tui_qlearn.learning.learner import NEVER
from tui_qlearn.learning.replay import FIXED, Replay
from tui_qlearn.maze.imported import ImportedMaze
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.reading import with_overrides
from tui_qlearn.settings.declaration import split_assignment
from tui_qlearn.settings.learning import AGENT_SETTINGS

MAX_PANELS = 12

_ONLY_AT_THE_START = {
    **dict.fromkeys(("agent", "learner", "q0", "init"), "Press s to choose it and start again."),
    "moves": "Press x to change it in the editor.",
}
LIVE_AGENT_KEYS = tuple(key for key in AGENT_SETTINGS if key not in _ONLY_AT_THE_START)
_LIVE_MAZE_KEYS = ("slip", "max_steps", "wind", "rewards", "tiles")


@dataclass(frozen=True)
class Setup:
    maze: Maze
    agents: tuple[Agent, ...]
    budget: Budget
    seed: int = 0
    replays: tuple[Replay, ...] = ()
    """In a recording, what each panel shows. Its agent then only describes it."""

    def __post_init__(self) -> None:
        check_panel_count(self.agents)

    @property
    def last_step(self) -> int:
        return len(self.replays[0].recording.steps) if self.replays else NEVER

    def get_budget(self, panel: int) -> Budget:
        """Return the budget of one panel, whose default step cap depends on its agent."""
        return self.budget.resolve_for_agent(self.agents[panel], self.maze)

    def require_live(self) -> None:
        if self.replays:
            raise InputError(FIXED)


@dataclass(frozen=True, eq=False)
class Adjustment:
    """The maze and the agents from this step on, after a :set."""

    step: int
    text: str
    maze: Maze
    agents: tuple[Agent, ...]


@dataclass(frozen=True)
class Steer:
    """The action that every learner is made to take after this step."""

    step: int
    action: int


Event = Adjustment | Steer


def check_panel_count(agents: Sequence[Agent]) -> None:
    if not 1 <= len(agents) <= MAX_PANELS:
        raise InputError(f"the app shows 1 to {MAX_PANELS} agents; `run` takes any number")


def in_force(setup: Setup, events: Sequence[Event], step: int) -> Setup | Adjustment:
    """What holds the maze and the agents at a step."""
    changes = (event for event in reversed(events) if isinstance(event, Adjustment))
    return next((change for change in changes if change.step <= step), setup)


def split_assignments(text: str) -> list[str]:
    """Each KEY=VALUE of a line. A TOML table stays whole."""
    return re.split(r"[\s,]+(?=\w[^\s,=]*\s*=)(?![^{]*\})", text.strip())


def maze_overrides(events: Sequence[Event], step: int) -> list[str]:
    """The changes to the maze up to a step, as --set would take them."""
    texts = (one.text for one in events if isinstance(one, Adjustment) and one.step <= step)
    assignments = (*split_assignments(text) for text in texts)
    return [one for one in assignments if one.startswith(_LIVE_MAZE_KEYS)]


def _states_of(maze: Maze) -> tuple[object, ...]:
    """What gives each state, and each tile's code, its meaning."""
    if isinstance(maze, ImportedMaze):
        return ()
    return list(maze.own_tiles), maze.layers.items.tolist(), list(maze.layers.sets)


def make_adjustment(
    now: Setup | Adjustment, step: int, assignments: Sequence[str], panel: int | None = None
) -> Adjustment:
    """Apply each KEY=VALUE to the maze, or to the agents that use it, or to one panel's agent."""
    overrides: list[str] = []
    values: dict[str, Any] = {}
    for assignment in assignments:
        key, value = split_assignment(assignment)
        if key in _ONLY_AT_THE_START:
            raise InputError(f"{key} cannot change during a run. {_ONLY_AT_THE_START[key]}")
        if key in AGENT_SETTINGS:
            values[key] = None if key == "teacher" and value.lower() == "none" else value
        elif isinstance(now.maze, ImportedMaze) and key != "max_steps":
            raise InputError(
                f"{key} cannot change during a run: on {now.maze.name}, only max_steps and the "
                "agents' settings can. Start with --set to give it keyword arguments."
            )
        elif key.partition(".")[0] not in _LIVE_MAZE_KEYS:
            raise unknown("setting", key, (*LIVE_AGENT_KEYS, *_LIVE_MAZE_KEYS))
        elif panel is not None:
            raise InputError(f"{key} belongs to the maze, which all panels share")
        else:
            overrides.append(assignment)

    maze = with_overrides(now.maze, overrides) if overrides else now.maze
    if overrides and _states_of(maze) != _states_of(now.maze):
        raise InputError(
            f"{overrides[0][:40]} changes the tiles or what can be collected, so the tables "
            "would no longer fit. Press x to change it in the editor."
        )
    agents = list(now.agents)
    chosen = range(len(agents)) if panel is None else [panel]
    for index in chosen:
        agents[index] = agents[index].changed(values, maze)
    for key in values:
        if not any(agents[index].uses(key) for index in chosen):
            agents[chosen[0]].require(key)
            raise InputError(f"{key} has no effect with policy={agents[chosen[0]]['policy']}")
    text = " ".join(assignments) + ("" if panel is None else f" in panel {panel + 1}")
    return Adjustment(step, text, maze, tuple(agents))
