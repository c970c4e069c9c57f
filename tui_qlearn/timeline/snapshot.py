"""A picture of a timeline at one step. It shares no array with a learner, and needs no numba."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.history import History
from tui_qlearn.learning.learner import Checkpoint
from tui_qlearn.learning.plan import Plan
from tui_qlearn.learning.records import Recording
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.window import Sample, Window
from tui_qlearn.timeline.breakpoints import Breakpoint
from tui_qlearn.timeline.events import Event, Setup, in_force
from tui_qlearn.timeline.saved import Bookmark, SavedRun
from tui_qlearn.world.actions import every_action, unpack_actions
from tui_qlearn.world.projection import Cell

if TYPE_CHECKING:  # `dataclass` evaluates annotations, which would resolve a lazy import
    from tui_qlearn.analysis.grades import Grade
    from tui_qlearn.analysis.route import Route
    from tui_qlearn.analysis.study import Diagnosis, MazeStudy


class Wanted(NamedTuple):
    """What the next snapshot should hold. A cursor or `errors` calls for exact values."""

    cursor: Cell | None = None
    """It is followed in place of the focused agent."""
    errors: bool = False
    focus: int = 0
    optimal: bool = False
    """Whether the exact values are Q*, and not each learner's own aim."""
    layer: int | None = None
    """None gives each panel its agent's."""


class Exact(NamedTuple):
    """The exact answer over a panel's window."""

    q: NDArray[np.float64]
    optimal: NDArray[np.uint32]
    rms_error: float | None
    name: str
    """What they are the values of, such as Q*."""


@dataclass(frozen=True)
class PanelShot:
    """One panel's part of a snapshot."""

    agent: Agent
    step: int
    """The snapshot's, or an earlier one where the learner is shown at the end of its budget."""
    cell: Cell
    """Where the last step landed, or else the start."""
    own_layer: int
    """The agent's."""
    layer: int
    """The one that the arrays cover."""
    epsilon: float
    history: History
    recent: Recording
    window: Window
    """The part of the maze that the arrays cover."""
    q: NDArray[np.float64]
    visits: NDArray[np.int64]
    values: NDArray[np.float64]
    """The best action's, or the mean under a policy that is being evaluated."""
    greedy: NDArray[np.uint32]
    disagree: NDArray[np.bool_]
    """Where this panel and another both have arrows, and share no best action."""
    updated_rows: NDArray[np.float64]
    """[update, action]: the Q-table's row, after this step, for each of `recent.updates`."""
    plan: Plan | None = None
    kept: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """What it keeps besides its table, by the name of the view. 0 is none: [row, col, action]."""
    route: Route | None = None
    undecided: bool = False
    """No start has an arrow yet, so its grade is only that of the way in which ties are broken."""
    by_chance: bool = False
    """Whether the grade says more than the route."""
    grade: Grade | None = None
    study: MazeStudy | None = None
    diagnosis: Diagnosis | None = None
    is_diagnosed: bool = False
    """Whether it has learned for long enough that no `diagnosis` means no fault."""
    exact: Exact | str = "working out the exact values…"
    """Or why there are none."""
    sample: PanelShot | None = None
    """For an overview, where the window is not the whole maze."""


@dataclass(frozen=True)
class Snapshot:
    setup: Setup
    maze: Maze
    """With any changes in force."""
    panels: tuple[PanelShot, ...]
    step: int = 0
    furthest: int = 0
    events: tuple[Event, ...] = ()
    breakpoints: tuple[Breakpoint, ...] = ()
    cursor: Cell | None = None
    """What the windows are around, if not the focused agent."""
    bookmarks: tuple[Bookmark, ...] = ()
    way_back: tuple[int, ...] = ()
    """The steps that `w` and `f` were pressed at."""

    @classmethod
    def before_start(cls, run: SavedRun) -> Self:
        """Something to draw while the kernel loads."""
        events, step, furthest = run.branch
        now = in_force(run.setup, events, step)
        panels = [
            panel_shot(now.maze, agent, track.present, track.recent, now.maze.starts[0], ())
            for agent, track in zip(now.agents, run.tracks, strict=False)
        ] or [_blank(now.maze, agent, step) for agent in now.agents]
        place = step, furthest, events
        return cls(run.setup, now.maze, tuple(panels), *place, run.breakpoints, None, run.bookmarks)


def _blank(maze: Maze, agent: Agent, step: int) -> PanelShot:
    window = Window.around(maze.starts[0], maze)
    shape = window.rows, window.cols, len(maze.actions)
    layer = maze.start_layer
    return PanelShot(
        agent=agent,
        step=step,
        cell=maze.starts[0],
        own_layer=layer,
        layer=layer,
        epsilon=agent["epsilon"],
        history=History(),
        recent=Recording(),
        window=window,
        q=np.zeros(shape),
        visits=np.zeros(shape, np.int64),
        values=np.zeros(shape[:2]),
        greedy=np.full(shape[:2], every_action(shape[2])),
        disagree=np.zeros(shape[:2], np.bool_),
        updated_rows=np.zeros((0, shape[2])),
    )


def agent_cell(maze: Maze, present: Checkpoint, recent: Recording) -> Cell:
    for last in recent.steps[-1:]:
        if present.state is None:  # the cell that a planner backed up
            return maze.cell(last["state"])
        if last["terminated"] or last["truncated"]:  # it has been put back on a start already
            return maze.cell(last["next_state"])
    return maze.starts[0] if present.state is None else maze.cell(present.state)


def _agent_layer(maze: Maze, present: Checkpoint, recent: Recording) -> int:
    for last in recent.steps[-1:]:
        if last["terminated"] or last["truncated"] or present.state is None:
            return maze.projection.layer(last["state"])
    return maze.start_layer if present.state is None else maze.projection.layer(present.state)


def panel_shot(
    maze: Maze,
    agent: Agent,
    present: Checkpoint,
    recent: Recording,
    centre: Cell,
    everyone: Sequence[Checkpoint],
    layer: int | None = None,
) -> PanelShot:
    """Of one layer, or else of the agent's."""
    shot = _window_shot(maze, agent, present, recent, Window.around(centre, maze), everyone, layer)
    if shot.window == Window.whole(maze):
        return shot
    sample = _window_shot(maze, agent, present, recent, Sample.whole(maze), (), layer)
    return replace(shot, sample=sample)


def _window_shot(
    maze: Maze,
    agent: Agent,
    present: Checkpoint,
    recent: Recording,
    window: Window,
    everyone: Sequence[Checkpoint],
    layer: int | None,
) -> PanelShot:
    own_layer = _agent_layer(maze, present, recent)
    shown = own_layer if layer is None else layer

    def cut(table: NDArray[Any]) -> NDArray[Any]:
        return window.cut(maze.projection.grid(table, shown)).copy()

    q, greedy, own = cut(present.table), cut(present.greedy), present.kept("values")
    disagree = np.zeros(greedy.shape, np.bool_)
    for other in everyone:
        disagree |= greedy & cut(other.greedy) == 0
    return PanelShot(
        agent=agent,
        step=present.steps,
        cell=agent_cell(maze, present, recent),
        own_layer=own_layer,
        layer=shown,
        epsilon=present.epsilon,
        history=present.history,
        recent=recent,
        window=window,
        q=q,
        visits=cut(present.visits),
        values=agent.state_values(q, cut, present.epsilon) if own is None else cut(own),
        greedy=greedy,
        disagree=disagree,
        updated_rows=present.table[recent.updates["state"]],
        plan=present.plan,
        kept=_kept(agent, present, cut),
    )


def _kept(
    agent: Agent, present: Checkpoint, cut: Callable[[NDArray[Any]], NDArray[Any]]
) -> dict[str, NDArray[Any]]:
    found = {name: present.kept(name) for name in ("traces", "model", "queue")}
    kept = {name: cut(table) for name, table in found.items() if table is not None}
    if "model" in kept:
        kept["model"] = np.minimum(kept["model"], 1)
    if agent["teacher"] and agent.uses("teacher"):
        taught = cut(agent["teacher"].values.reshape(present.table.shape))
        policy = taught == taught.max(axis=-1, keepdims=True)
    elif agent.uses("evaluations") and (bits := present.kept("policy")) is not None:
        policy = unpack_actions(cut(bits), present.table.shape[1])
    else:
        return kept
    return kept | {"policy": policy & ~policy.all(axis=-1, keepdims=True)}
