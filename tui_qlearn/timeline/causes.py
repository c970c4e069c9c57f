"""Why this arrow? Following a value back through the updates that wrote it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.errors import InputError
from tui_qlearn.learning.records import NO_STATE
from tui_qlearn.timeline.breakpoints import Matcher, changes_to
from tui_qlearn.timeline.columns import Steps
from tui_qlearn.timeline.places import watchable
from tui_qlearn.timeline.subject import Subject
from tui_qlearn.world.actions import NO_ACTION
from tui_qlearn.world.model import Mask
from tui_qlearn.world.projection import Cell
lazy from tui_qlearn.timeline.timeline import Timeline

_NEAR_TIE = 1e-3
"""A TD error below this share of the value and of the reward only breaks a tie."""


class Flip(NamedTuple):
    subject: Subject
    passed_ties: bool
    """Whether later flips were passed over, because they only broke near-ties."""


def last_flip(
    timeline: Timeline, panel: int, cell: Cell, shown: Subject | None = None, layer: int = 0
) -> Flip:
    """Go to the update that last flipped a cell's arrow, or to the one before `shown`.

    One that only broke a near-tie is taken only if there is no other.
    """
    state = timeline.setup.maze.state(watchable(timeline.setup.maze, cell), layer)
    last_tie = 0

    def flips(steps: Steps) -> Mask:
        changed = steps.updates["arrow_before"] != steps.updates["arrow_after"]
        return np.asarray(changed & (steps.updates["state"] == state))

    def flips_that_matter(steps: Steps) -> Mask:
        nonlocal last_tie
        found = flips(steps)
        places = np.flatnonzero(found)
        ties = places[_breaks_a_tie(steps, places)]
        last_tie = steps.updates["step"][ties].max(initial=last_tie)
        found[ties] = False
        return found

    here = _step_here(timeline, panel)
    place = shown and shown.place_among(here.updates, panel)
    again = place is not None and flips(here)[place]
    before = place if place is not None and again else len(here.updates)
    if found := _go_back(timeline, panel, flips_that_matter, before):
        return Flip(found, last_tie > found.step)
    if last_tie and (found := _go_back(timeline, panel, flips, before)):
        return Flip(found, False)
    where, when = timeline.setup.maze.cell_name(state), "earlier" if again else "yet"
    raise InputError(f"no update has flipped the arrow at {where} {when}")


def _breaks_a_tie(steps: Steps, places: NDArray[np.intp]) -> Mask:
    updates = steps.updates[places]
    # A recorded script's error may be unknown, and then its change stands in.
    error = np.fmax(np.abs(updates["error"]), np.abs(updates["after"] - updates["before"]))
    if steps.setup.agents[steps.panel].algorithm.plans:  # it may be the old best that fell
        backups = steps.records[np.searchsorted(steps.records["step"], updates["step"])]
        error = np.fmax(error, np.abs(backups["q_after"] - backups["q_before"]))
    reward = np.where(updates["reward"] == 0, np.inf, np.abs(updates["reward"]))
    return np.asarray(error < _NEAR_TIE * np.fmin(np.abs(updates["before"]), reward))


def source_of_target(timeline: Timeline, panel: int, shown: Subject | None = None) -> Subject:
    """Go to the update that wrote the value which the shown update's target leaned on."""
    here, agent = _step_here(timeline, panel), timeline.now.agents[panel]
    if not len(here.updates):
        raise InputError("this step made no update to follow")
    place = (shown and shown.place_among(here.updates, panel)) or 0
    update = here.updates[place]
    state, action = update["source_state"], update["source_action"]
    if state == NO_STATE:
        raise InputError(f"the trail ends here, with {_earnings(update)} and an ending")
    twin = 1 - update["twin"] if agent.algorithm.bootstrap == "twin" else 0

    def wrote(steps: Steps) -> Mask:
        return np.asarray(
            changes_to(steps.updates, state)
            & ((steps.updates["action"] == action) | (action == NO_ACTION))
            & (steps.updates["twin"] == twin)
        )

    def backed_up(steps: Steps) -> Mask:
        backups = steps.records[np.searchsorted(steps.records["step"], steps.updates["step"])]
        found = (backups["state"] == state) & (backups["q_before"] != backups["q_after"])
        if agent["sweeps"] == "synchronous":
            found &= backups["episode"] < sweep
        return np.asarray(found & (backups["action"] == steps.updates["action"]))

    # Replaying remembered moves reads a value for each. The other rules read before their first.
    before = place if agent.algorithm.updates in ("planned", "queued") else 0
    sweep = int(here.records[-1]["episode"])
    if found := _go_back(timeline, panel, backed_up if agent.algorithm.plans else wrote, before):
        return found
    where = timeline.setup.maze.cell_name(state)
    raise InputError(
        f"the trail ends here, with {_earnings(update)} and the initial value at {where}"
    )


def _earnings(update: np.void) -> str:
    reward = f"{update['reward']:g}"
    if update["span"] > 1:
        return f"a return of {reward} over {update['span']:,} steps"
    return f"a reward of {reward}"


def _step_here(timeline: Timeline, panel: int) -> Steps:
    recent = timeline.tracks[panel].recent
    return Steps(recent.steps[-1:], recent.updates_of(timeline.step), timeline.setup, panel, {})


def _go_back(
    timeline: Timeline, panel: int, wanted: Callable[[Steps], Mask], before: int
) -> Subject | None:
    """The last wanted update among this step's first `before`, or else in an earlier step."""
    here = _step_here(timeline, panel)
    places = np.flatnonzero(wanted(here._replace(updates=here.updates[:before])))
    if not len(places):
        if not timeline.back_to(panel, Matcher.of_updates(wanted), timeline.step - 1):
            return None
        places = np.flatnonzero(wanted(_step_here(timeline, panel)))
    return Subject(panel, timeline.step, int(places[-1]))
