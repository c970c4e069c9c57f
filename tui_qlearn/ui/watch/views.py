"""The views of the grid. Each says what it reads from a panel, and painting.py draws that."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.maze.window import Sample, Window
from tui_qlearn.timeline.snapshot import Exact, PanelShot, Snapshot
from tui_qlearn.ui.watch.scene import Scene
from tui_qlearn.world.actions import Bits, as_bits, get_preferred_actions


class PanelPart(NamedTuple):
    """The part of a panel's maze that is in view. Its arrays are [row, col, ...]."""

    shot: PanelShot
    window: Window
    tiles: NDArray[np.uint8]
    standable: NDArray[np.bool_]

    @classmethod
    def of(cls, snapshot: Snapshot, panel: int, window: Window) -> PanelPart:
        maze, shot = snapshot.maze, snapshot.panels[panel]
        if isinstance(window, Sample):
            shot = shot.sample or shot
        layout = maze.layout(maze.layout_at(shot.step))
        standable = maze.projection.grid(layout.world.standable, shot.layer)
        return cls(shot, window, window.cut(layout.tiles[shot.layer]), window.cut(standable))

    def cut(self, grid: NDArray[Any]) -> NDArray[Any]:
        """From one of the shot's arrays."""
        return self.window.cut(grid, self.shot.window)

    @property
    def exact(self) -> Exact:
        assert isinstance(self.shot.exact, Exact)
        return self.shot.exact


class Flag(NamedTuple):
    """A mark on some cells."""

    cells: Callable[[PanelPart], NDArray[np.bool_]]
    sign: str
    role: str
    meaning: str


@dataclass(frozen=True)
class View:
    numbers: Callable[[PanelPart], NDArray[np.float64]] | None = None
    """What shades the cells, on one scale for all panels. NaN is left plain."""
    meaning: str = ""
    """Of the numbers."""
    by_action: bool = False
    """There is a number for each action of a cell."""
    counts: bool = False
    """The numbers are whole, and shaded on a log scale."""
    blank: str = ""
    """What a cell with no number means."""
    flag: Flag | None = None
    route: bool = False
    kept: str = ""
    """The arrows are for the actions in this part of what a learner keeps."""
    obstacle: Callable[[Snapshot], str] = lambda _: ""
    """Why the view cannot be shown just now, if so."""

    def read(self, part: PanelPart) -> NDArray[np.float64] | None:
        if self.numbers is None:
            return None
        numbers = self.numbers(part)
        standable = part.standable[..., None] if self.by_action else part.standable
        return np.where(standable & np.isfinite(numbers), numbers, np.nan)

    def arrows(self, part: PanelPart) -> Bits:
        """[row, col]: the actions to draw, with every tied one."""
        shot = part.shot
        if self.kept in shot.kept:
            return as_bits(part.cut(shot.kept[self.kept]) > 0)
        if self.kept:
            return np.zeros(part.tiles.shape, np.uint32)
        return get_preferred_actions(part.cut(shot.greedy), shot.q.shape[-1])

    def flagged(self, part: PanelPart) -> NDArray[np.bool_] | None:
        return self.flag.cells(part) & part.standable if self.flag else None


def _values(part: PanelPart) -> NDArray[np.float64]:
    return part.cut(part.shot.values)


def _kept(name: str, combine: np.ufunc | None, meaning: str, blank: str, missing: str) -> View:
    """`combine` makes a cell's number from those of its actions."""

    def numbers(part: PanelPart) -> NDArray[np.float64]:
        if not (combine and name in part.shot.kept):
            return np.full(part.tiles.shape, np.nan)
        found = _fold(combine, part.cut(part.shot.kept[name]))
        return np.where(found > 0, found, np.nan)

    def obstacle(snapshot: Snapshot) -> str:
        return "" if any(name in shot.kept for shot in snapshot.panels) else f"no panel {missing}"

    return View(numbers if combine else None, meaning, blank=blank, kept=name, obstacle=obstacle)


def _visits(part: PanelPart) -> NDArray[np.float64]:
    # A backup counts once, though it is of every action.
    counts = _fold(np.maximum if part.shot.plan else np.add, part.cut(part.shot.visits))
    return np.where(counts > 0, counts, np.nan)


def _errors(part: PanelPart) -> NDArray[np.float64]:
    """Of the arrow's action or of the right one, whichever is further out.

    Comparing only the best values would hide a wrong action that looks as good as the right one.
    """
    q, exact = part.cut(part.shot.q), part.cut(part.exact.q)
    arrow, right = (table.argmax(axis=-1, keepdims=True) for table in (q, exact))
    errors = (
        np.take_along_axis(np.abs(q - exact), action, -1)[..., 0] for action in (arrow, right)
    )
    return np.asarray(np.maximum(*errors))


def _not_optimal(part: PanelPart) -> NDArray[np.bool_]:
    preferred = get_preferred_actions(part.cut(part.shot.greedy), part.shot.q.shape[-1])
    return np.asarray(preferred & ~part.cut(part.exact.optimal) != 0)


def _no_exact_values(snapshot: Snapshot) -> str:
    return next((shot.exact for shot in snapshot.panels if isinstance(shot.exact, str)), "")


def _only_one_panel(snapshot: Snapshot) -> str:
    return "" if snapshot.panels[1:] else "there is only one panel: s adds another"


def _fold(combine: np.ufunc, table: NDArray[Any]) -> NDArray[Any]:
    """Over the actions, column by column, because numpy is slow to reduce along a short axis."""
    return reduce(combine, np.moveaxis(table, -1, 0))  # type: ignore[no-any-return]


DECLARED = {
    "arrows": View(route=True),
    "values": View(_values, "best action's value"),
    "actions": View(lambda part: part.cut(part.shot.q), "each action's value", by_action=True),
    "visits": View(_visits, "visits", counts=True, blank="never visited"),
    "error": View(
        _errors,
        "|value − exact|",
        flag=Flag(_not_optimal, "×", "wrong", "not the best action"),
        obstacle=_no_exact_values,
    ),
    "disagree": View(
        flag=Flag(
            lambda part: part.cut(part.shot.disagree),
            "≠",
            "stray",
            "another panel prefers a different action here",
        ),
        obstacle=_only_one_panel,
    ),
    "traces": _kept("traces", np.maximum, "strongest trace", "no trace", "keeps traces"),
    "model": _kept("model", np.add, "moves remembered", "none", "keeps a model"),
    "queue": _kept("queue", np.maximum, "highest priority", "not queued", "keeps a queue"),
    "policy": _kept(
        "policy", None, "the policy followed", "any action", "has a teacher or improves a policy"
    ),
}
"""By the names in settings/views.py, which a lesson is checked against."""

_DRIFTED = Flag(lambda part: part.cut(part.shot.disagree), "≠", "wrong", "drifted apart")

OVERVIEW = View(
    lambda part: np.where(np.isnan(_visits(part)), np.nan, _values(part)),
    "value",
    blank="never visited",
    route=True,
)
"""In place of the arrows, where cells are too small for them."""


def view_of(scene: Scene) -> View:
    """A list of states has no arrows to show, so it shows each action's value."""
    view, panels = DECLARED[scene.view], scene.snapshot.panels
    of_policy = (shot.agent.predicts or shot.agent.uses("evaluations") for shot in panels)
    if view.numbers is _values and any(of_policy):
        view = replace(view, meaning="value under each panel's policy")
    view = DECLARED["actions"] if view.route and not scene.snapshot.maze.has_map else view
    marks_drift = scene.snapshot.setup.replays and scene.view != "error"
    return replace(view, flag=_DRIFTED) if marks_drift else view
