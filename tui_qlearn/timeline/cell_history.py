"""One cell's values over the run so far."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.world.projection import Cell
lazy from tui_qlearn.timeline.timeline import Timeline

_POINTS = 120


class CellHistory(NamedTuple):
    steps: NDArray[np.int64]
    values: NDArray[np.float64]
    """[point, action]"""


def cell_histories(timeline: Timeline, cell: Cell, layer: int = 0) -> list[CellHistory]:
    """One for each panel. A long run is read from its checkpoints, and a short one replayed."""
    state = timeline.setup.maze.state(cell, layer)
    histories = []
    with timeline.moving():
        for track in timeline.tracks:
            learner = timeline.get_visible_state(track.panel).learner
            now = learner.steps
            points = {now: learner.table[state].copy()}
            for step in np.linspace(0, now, _POINTS).astype(np.int64).tolist():
                nearest = track.checkpoints.step_before(step)
                if step - nearest <= 2 * now // _POINTS and (kept := track.checkpoints.at(nearest)):
                    points[nearest] = kept.table[state].copy()
                elif step not in points:
                    track.jump(step)
                    points[step] = track.learner.table[state].copy()
            steps = sorted(points)
            histories.append(CellHistory(np.array(steps), np.array([points[at] for at in steps])))
    return histories
