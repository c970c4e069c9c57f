"""Recording tracks, with what each has learned after every step."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from tui_qlearn.analysis.aims import Aim
from tui_qlearn.errors import InputError
from tui_qlearn.learning.records import Recording
from tui_qlearn.timeline.columns import EXACT_READINGS, Reading, Steps
from tui_qlearn.timeline.events import in_force
from tui_qlearn.timeline.learned import gauges, loops
from tui_qlearn.timeline.track import Track
from tui_qlearn.world.model import Values

_OF_THE_WORLD = ("route", *EXACT_READINGS)


def follow(
    tracks: Sequence[Track], readings: Collection[Reading], last: int
) -> Iterator[list[Steps]]:
    """The tracks' steps up to `last`, a stretch at a time. They must all be at one step.

    A planner that is waiting has no records. `disagree` compares the tracks with one another.
    """
    followers, splits = _begin(tracks, readings, last)
    # A setting takes effect at its own step, so a stretch must begin there.
    changes = sorted(one.step for one in (*tracks[0].events, *tracks[0].setup.maze.changes))
    step = tracks[0].step
    while step < last:
        coming = bisect_right(changes, step + 1)
        ends = [one.known_to() for one in followers]
        step = min(*ends, changes[coming] - 1 if coming < len(changes) else last)
        parts, stretches = zip(*(one.take(step) for one in followers), strict=True)
        for reading, gauge in splits.items():
            for part, values in zip(parts, gauge.follow(stretches), strict=True):
                part.learned[reading] = values
        yield list(parts)


def before_any_step(tracks: Sequence[Track], readings: Collection[Reading]) -> list[Steps]:
    """For tracks at step 0: no records, and learned values that have not changed."""
    followers, splits = _begin(tracks, readings, 0)
    found = []
    for panel, one in enumerate(followers):
        values = {reading: gauge.value for reading, gauge in one.gauges.items()}
        values |= {reading: gauge.values[panel] for reading, gauge in splits.items()}
        learned = {reading: np.full(2, value) for reading, value in values.items()}
        found.append(Steps(*Recording()[:2], tracks[panel].setup, panel, learned))
    return found


def _begin(
    tracks: Sequence[Track], readings: Collection[Reading], last: int
) -> tuple[list[_Follower], dict[Reading, gauges.Splits]]:
    shared = [reading for reading in readings if reading.name == "disagree"]
    own = [reading for reading in readings if reading not in shared]
    greedy = [track.learner.greedy for track in tracks]
    splits = {reading: gauges.Splits(reading, greedy) for reading in shared}
    return [_Follower(track, own, last) for track in tracks], splits


class _Follower:
    """One track's gauges, and a copy of its table that lags behind the learner's own."""

    def __init__(self, track: Track, readings: Collection[Reading], last: int) -> None:
        self._track, self._step, self._last = track, track.step, last
        self._twins = track.learner.present.twins.copy()
        self._table = self._twins[0] if len(self._twins) == 1 else track.learner.table.copy()
        self._greedy = track.learner.greedy.copy()
        self._pieces = (piece for piece in track.record(last) if len(piece.steps))
        self._piece = Recording()
        self._settle(self._step)
        self.gauges = {reading: self._gauge(reading) for reading in readings}

    def known_to(self) -> int:
        """The end of the steps that come next: all recorded, or all spent waiting."""
        if not len(self._piece.steps):
            self._piece = next(self._pieces, self._piece)
        numbers = self._piece.steps["step"]
        if not len(numbers):
            return self._last
        return int(numbers[-1] if numbers[0] == self._step + 1 else numbers[0] - 1)

    def take(self, last: int) -> tuple[Steps, gauges.Stretch]:
        """The recorded steps up to this one."""
        earlier = {reading: gauge.value for reading, gauge in self.gauges.items()}
        before = self._maze, self._layout, self._gamma
        self._settle(self._step + 1)
        if before[0] is not self._maze or before[1:] != (self._layout, self._gamma):
            self.gauges |= {one: self._gauge(one) for one in earlier if one.name in _OF_THE_WORLD}

        steps, updates, _ = self._piece
        taken, made = (bisect_right(part["step"], last) for part in (steps, updates))
        self._piece, self._step = Recording(steps[taken:], updates[made:]), last
        steps, updates, edits = steps[:taken], updates[:made], np.empty(made, loops.EDIT)
        edits = edits[: loops.apply_updates(self._twins, self._table, updates, edits)]
        if self._track.learner.agent.algorithm.plans:  # it lets values tie within rounding
            edits["greedy"] = steps["greedy"][np.searchsorted(steps["step"], edits["step"])]
        self._greedy[edits["state"]] = edits["greedy"]  # of repeated states, the last wins
        stretch = gauges.Stretch(steps, edits)
        learned: dict[Reading, Values] = {}
        with np.errstate(all="ignore"):  # a script's table may have overflowed
            for reading, gauge in self.gauges.items():
                values = gauge.follow(stretch) if taken else gauge.value
                learned[reading] = np.append(earlier[reading], values)
                gauge.value = learned[reading][-1]
        return Steps(steps, updates, self._track.setup, self._track.panel, learned), stretch

    def _settle(self, step: int) -> None:
        now = in_force(self._track.setup, self._track.events, step)
        self._maze, self._layout = now.maze, now.maze.layout_at(step)
        self._gamma = now.agents[self._track.panel]["gamma"]

    def _gauge(self, reading: Reading) -> gauges.Gauge:
        learner = self._track.learner
        match reading.name:
            case "q":
                return gauges.Value(reading, self._table)
            case "visits":
                return gauges.Visits(reading, learner.present)
            case "episode_return" if learner.agent.algorithm.plans:
                return gauges.Unknown()
            case "episode_return":
                return gauges.EpisodeReturn(learner.present)
            case "route" if self._maze.has_exact_model:
                return gauges.RouteLength(self._greedy, self._maze.world(self._layout))
        try:
            exact = Aim(self._gamma).values(self._maze, self._layout)
        except InputError:
            return gauges.Unknown()
        if reading.name == "error":
            return gauges.Error(self._table, exact)
        return gauges.RouteLength(self._greedy, self._maze.world(self._layout), exact)
