"""Pairs each step with the write that it caused, and recovers the table as it then stood."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.audit.recorder.values import Key
from tui_qlearn.audit.script import Script, Written
from tui_qlearn.world.model import Mask, Values

Ints = NDArray[np.int64]

MOST_ACTIONS = 256


def _joined(writes: NDArray[np.void]) -> NDArray[np.void]:
    """An update made in two lines, `Q[s, a] *= 1 - alpha` and then `+=`, as one write."""
    time, cell, site = (np.diff(writes[key], prepend=-1) for key in ("time", "cell", "site"))
    carries_on = (time == 0) & (cell == 0) & (site > 0) & ~np.isnan(np.roll(writes["before"], 1))
    joined: NDArray[np.void] = writes[~np.roll(carries_on, -1)]
    joined["before"] = writes["before"][~carries_on]
    return joined


class TableHistory:
    """A table as rows and columns, at any moment. A moment is a count of its writes."""

    def __init__(self, script: Script, table: Written, action_first: bool) -> None:
        self.rows: dict[Key, int] = {}
        self.columns: dict[Any, int] = {}
        self.default, self.writes = table.default, _joined(table.writes)
        written, which = np.unique(self.writes["cell"], return_inverse=True)
        keys = [script.names[cell] for cell in (*written, *table.final)]
        pairs = [(key[1:], key[0]) if action_first else (key[:-1], key[-1]) for key in keys]
        labels = {label for _, label in pairs}
        ordered = sorted(labels) if all(type(one) is int for one in labels) else None
        self.columns = {label: at for at, label in enumerate(ordered or ())}
        places = np.array(
            [
                (
                    self.rows.setdefault(row, len(self.rows)),
                    self.columns.setdefault(label, len(self.columns)),
                )
                for row, label in pairs
            ],
            np.int64,
        ).reshape(-1, 2)
        self.row, self.column = places[which].T
        self._final = places[len(written) :], list(table.final.values())
        # A line that only ever fills in missing cells is not an update.
        missing, sites = np.isnan(self.writes["before"]), self.writes["site"]
        self.filling = ~np.isin(sites, sites[~missing])
        # Nor is one that only clears rows which no other line writes, such as an ending's.
        clearing = ~np.isin(sites, sites[self.writes["stored"] != 0])
        shared = np.isin(self.row, self.row[~clearing])
        self.filling |= clearing & ~np.isin(sites, sites[shared]) & (~clearing).any()
        self.before = np.where(self.filling, self.writes["stored"], self.writes["before"])
        # A cell that is filled in place of its first update was not there to be read before.
        beside = np.isin(self.writes["time"], self.writes["time"][~self.filling])
        self._read = np.where(np.isin(sites, sites[beside]), self.before, self.writes["before"])

    @cached_property
    def final(self) -> Values:
        """With one more row, of NaN, which stands for a row that is not known."""
        final = np.full((len(self.rows) + 1, len(self.columns)), np.nan)
        final[tuple(self._final[0].T)] = self._final[1]
        final[self.row, self.column] = self.writes["stored"]
        return final

    @cached_property
    def _index(self) -> tuple[Ints, Ints]:
        cells = self.row * len(self.columns) + self.column
        order = np.argsort(cells, kind="stable")
        return order, cells[order] * (len(order) + 1) + order

    @property
    def unseen_changes(self) -> int:
        """How often a write found something other than what the one before had left."""
        order = self._index[0]
        again = (np.diff(self.row[order]) == 0) & (np.diff(self.column[order]) == 0)
        gaps = self.before[order][1:] - self.writes["stored"][order][:-1]
        return int(np.sum(again & (np.abs(gaps) > 0)))

    def held(self, rows: Ints, moments: Ints | int) -> Values:
        """[row, column], NaN where missing. A cell holds what the next write to it found there."""
        order, index = self._index
        width, span = len(self.columns), len(order) + 1
        cells = rows[:, None] * width + np.arange(width)
        found = np.searchsorted(index, cells * span + np.reshape(moments, (-1, 1)))
        coming = np.append(index // span, -width - 1)[found] == cells
        values = self._read if np.any(moments) else self.before
        return np.where(coming, np.append(values[order], 0)[found], self.final[rows])

    def at(self, rows: Ints, moments: Ints | int) -> Values:
        return np.nan_to_num(self.held(rows, moments), False, self.default, np.inf, -np.inf)


def commonest(groups: Ints, values: Ints, size: int) -> Ints:
    """For each group below `size`, its commonest value, or -1. The entry at -1 is always -1."""
    result = np.full(size + 1, -1)
    if len(values):
        span = values.max() + 1
        pairs, counts = np.unique((groups * span + values)[groups >= 0], return_counts=True)
        pairs = pairs[np.argsort(counts, kind="stable")]
        result[pairs // span] = pairs % span
    return result


def _pair(script: Script, table: TableHistory, lag: int) -> Ints:
    """For each step, the first write that comes `lag` steps after it, or -1."""
    updates = np.flatnonzero(~table.filling)
    times = table.writes["time"][updates]
    steps = times - 1 - lag
    if lag > 0:  # an episode's last update cannot wait for another step
        ends = np.append(np.diff(script.steps["episode"]) != 0, True)
        steps += (np.diff(times, prepend=-1) == 0) | np.append(ends, True)[steps]
    inside = (steps >= 0) & (steps < len(script.steps))
    write = np.full(len(script.steps), -1)
    write[steps[inside][::-1]] = updates[inside][::-1]
    return write


def _agreement(script: Script, table: TableHistory, write: Ints) -> float:
    """How well the state and the action of each step foretell the cell that is written."""
    steps, write, size = script.steps[write >= 0], write[write >= 0], len(script.names)

    def mutual(own: Ints, index: Ints) -> int:
        there = commonest(own, index, size)[own] == index
        back = commonest(index[own >= 0], own[own >= 0], len(table.rows) + size)[index] == own
        return int(there.sum() + back.sum())

    rows = table.row[write]  # which are the next states' if the state is advanced too early
    by_state = max(mutual(steps["state"], rows), 0.9 * mutual(steps["next"], rows))
    return float(by_state + mutual(steps["action"], table.column[write]))


def align(script: Script, written: Written) -> ScriptUpdates | None:
    """The likeliest reading: actions as columns or as rows, and updates on time or a step late."""
    tables = [TableHistory(script, written, action_first) for action_first in (False, True)]
    readings = [
        (table, lag, _pair(script, table, lag))
        for table in tables
        if len(table.columns) <= MOST_ACTIONS
        for lag in ((0, 1, -1) if script.observed else (0, 1))
    ]
    if not readings:
        return None
    table, lag, write = max(readings, key=lambda one: _agreement(script, one[0], one[2]))
    return ScriptUpdates(script, written, table, lag, write) if (write >= 0).any() else None


@dataclass
class ScriptUpdates:
    """Arrays with an entry for each step. Rows and columns are the table's, and -1 is unknown."""

    script: Script
    source: Written
    table: TableHistory
    lag: int
    write: Ints

    def __post_init__(self) -> None:
        steps, table, write, names = self.script.steps, self.table, self.write, self.script.names
        self.written = made = write >= 0
        self.reward: Values = steps["reward"]
        self.row, self.column = (
            np.where(made, one[write], -1) for one in (table.row, table.column)
        )
        """Where the update landed."""
        # The next step of the same episode, if there is one. Episodes can interleave.
        order = np.argsort(steps["episode"], kind="stable")
        self.following = np.full(len(steps), -1)
        self.following[order[:-1]] = np.where(np.diff(steps["episode"][order]), -1, order[1:])
        self.last = self.following < 0
        self.first = order[np.searchsorted(steps["episode"][order], steps["episode"])]

        same_name = np.array([*(table.rows.get(name, -1) for name in names), -1])
        seen = made & (steps["state"] >= 0)
        opening = seen & (self.first == np.arange(len(steps)))
        # Judged also by each episode's first step, in case the state is never advanced.
        self.plain = any(
            np.mean(same_name[steps[part][among]] == self.row[among]) > 0.8
            for part, among in (("state", seen), ("state", opening), ("next", made))
            if among.sum() > 1
        )
        """Whether the table is indexed by the environment's own states."""
        usual = commonest(steps["state"][made], self.row[made], len(names))
        self.row_of: Ints = same_name if self.plain else usual
        self.column_of = commonest(steps["action"][made], self.column[made], len(names))
        labels = np.array(
            [*(table.columns.get(n[0], -1) if len(n) == 1 else -1 for n in names), -1]
        )
        if (labels[steps["action"]] >= 0).all() and self.plain:
            self.column_of = labels
        self.state, self.action = self.row_of[steps["state"]], self.column_of[steps["action"]]
        """Where it should have landed."""
        next_written = np.where(self.last, -1, self.row[self.following])
        self.next = self.row_of[steps["next"]]
        if not self.plain or (steps["next"] < 0).any():
            self.next = np.where(next_written >= 0, next_written, self.next)
        self.next_action = np.where(self.last, -1, self.action[self.following])

        due = np.searchsorted(table.writes["time"], np.arange(len(steps)) + 1 + self.lag)
        self.moment = np.where(made, write, due)
        self.here, self.ahead = (table.at(one, self.moment) for one in (self.state, self.next))
        self.before = np.nan_to_num(table.before[write], True, table.default, np.inf, -np.inf)
        self.after: Values = table.writes["assigned"][write]
        self.blind = (self.next < 0) & (not self.plain)
        """The next state's row is not known. In a plain table, it is one not filled in yet."""

        # Many environments report their time limit as an ending.
        length = np.bincount(self.first)[self.first]
        live = np.isin(steps["next"], steps["next"][~self.last]) | self.blind
        longest = self.last & (length == length.max()) & live
        varied = (length != length.max()).any() or length.max() > 9
        self.ended: Mask = steps["terminated"] & ~(longest & varied)
        """A true ending. Where an episode is only cut short, either target is right."""

    def pick[Scalar: np.generic](self, rows: NDArray[Scalar], columns: Ints) -> NDArray[Scalar]:
        """[step, 1]: each row's entry in that step's column."""
        return np.take_along_axis(rows, columns[:, None], 1)

    def line(self, step: int) -> tuple[str, int] | None:
        """The assignment of this step, or else the usual one."""
        sites = self.table.writes["site"][self.write[self.written]]
        site = self.table.writes["site"][self.write[step]]
        place = self.script.sites[int(site if self.written[step] else np.bincount(sites).argmax())]
        return place if place[1] else None
