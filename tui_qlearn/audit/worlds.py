"""The world that a script ran in: the true one where that is known, or else what it met."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tui_qlearn.audit.recorder.values import Key
from tui_qlearn.audit.updates import Ints, ScriptUpdates, commonest
from tui_qlearn.errors import InputError
from tui_qlearn.maze.environment_record import CLIFF_MAP, FAMILIES, EnvironmentRecord
from tui_qlearn.maze.imported import imported_maze
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.reading import read_maze
from tui_qlearn.maze.tiles import MOVES
from tui_qlearn.world.from_table import Transition
from tui_qlearn.world.model import Values

_LARGEST_SIDE = 150


@dataclass(frozen=True)
class MappedRun:
    """A maze, and the recording's steps and table in the maze's own numbers."""

    maze: Maze
    known: bool
    state: Ints
    next_state: Ints
    action: Ints
    state_of_row: Ints
    """-1 for a row that the maze has no state for."""
    action_of_column: Ints

    def table(self, values: Values, default: float) -> Values:
        """From the script's [row, column]."""
        table = np.full((self.maze.states, len(self.maze.actions)), default)
        rows, columns = self.state_of_row >= 0, self.action_of_column >= 0
        places = np.ix_(self.state_of_row[rows], self.action_of_column[columns])
        table[places] = values[np.ix_(rows, columns)]
        return table


class WorldFinder:
    def __init__(self, updates: ScriptUpdates) -> None:
        self._updates, self._script = updates, updates.script

    def action_name(self, column: int) -> str:
        with suppress(InputError):
            maze, action = self.mapped.maze, self.mapped.action_of_column[column]
            name = maze.actions[action]
            if not name.isdigit():
                return maze.glyphs[action] if name in MOVES else name
        return f"action {list(self._updates.table.columns)[column]}"

    @cached_property
    def mapped(self) -> MappedRun:
        """Raises InputError if it is beyond what the app can show."""
        return self.known or self._as_met()

    @cached_property
    def known(self) -> MappedRun | None:
        """None unless the world's own table allows every step that was taken."""
        u, steps, names = self._updates, self._script.steps, self._script.names
        try:
            maze = self._known_maze()
        except InputError:
            return None
        numbers = np.array(
            [*(n[0] if len(n) == 1 and type(n[0]) is int else -1 for n in names), -1]
        )
        state, action, arrived = (numbers[steps[key]] for key in ("state", "action", "next"))
        if maze is None or min(state.min(), action.min(), arrived.min()) < 0:
            return None
        if max(state.max(), arrived.max()) >= maze.states or action.max() >= len(maze.actions):
            return None
        possible = maze.world().next_state[state] == arrived[:, None]
        if "maze" not in self._script.world and not possible.any(1).all():  # it was wrapped
            return None
        rows, columns = np.full(len(u.table.rows) + 1, -1), np.full(len(u.table.columns) + 1, -1)
        rows[u.state], rows[u.next], columns[u.action] = state, arrived, action
        if u.plain:  # it also has rows and columns that it never came to
            rows[:-1] = [_index(key, maze.states) for key in u.table.rows]
            columns[:-1] = [_index((key,), len(maze.actions)) for key in u.table.columns]
        elif (rows[u.state] != state)[u.state >= 0].any():
            return None
        return MappedRun(maze, True, state, arrived, action, rows[:-1], columns[:-1])

    def _known_maze(self) -> Maze | None:
        world = self._script.world
        if "maze" in world:
            return replace(read_maze(world["maze"]), name=world["name"])
        if not world.get("transitions") or not world["starts"]:
            return None
        toy = re.fullmatch(r"gym(nasium)?\.envs\.toy_text\..*\.(\w+)", world["class"])
        family: Any = FAMILIES.get(toy[2] if toy else "", "table")
        grid = {"lake": [row.replace("F", ".") for row in world["map"]], "cliff": CLIFF_MAP}
        transitions = [[list(map(tuple, one)) for one in row] for row in world["transitions"]]
        record = EnvironmentRecord(
            "", {}, transitions, world["starts"], world["time_limit"], family, grid.get(family, [])
        )
        return imported_maze(record, world["name"])

    def _as_met(self) -> MappedRun:
        u, steps, names = self._updates, self._script.steps, self._script.names
        keys = list(u.table.rows)
        # A row is called what the environment calls its state, if it stands for only one.
        seen = commonest(u.state, steps["state"] + 1, len(keys)) - 1
        by_state = u.plain or (seen[u.state] == steps["state"])[u.state >= 0].all()
        keys = [
            names[seen[at]] if by_state and seen[at] >= 0 else key for at, key in enumerate(keys)
        ]
        places: dict[Key, int] = {}

        def place(row: int, name: int) -> int:
            own = names[name] if by_state and name >= 0 else keys[row] if row >= 0 else ("?",)
            return places.setdefault(own, len(places))

        here = np.where(u.written & (u.first == np.arange(len(steps))), u.row, u.state)
        named = np.where(here == u.state, steps["state"], -1)
        state = np.array(list(map(place, here.tolist(), named.tolist(), strict=True)))
        arrived = np.array(list(map(place, u.next.tolist(), steps["next"].tolist(), strict=True)))
        labels, cols = _laid_out(list(places))
        number = {label: at for at, label in enumerate(labels)}
        renumbered = np.array([number[key] for key in places])
        state, arrived, action = renumbered[state], renumbered[arrived], u.action.clip(0)

        results: dict[tuple[int, int], Counter[tuple[int, bool]]] = defaultdict(Counter)
        paid = {}
        columns = (
            state,
            action,
            arrived,
            steps["terminated"],
            np.nan_to_num(u.reward).clip(-1e9, 1e9),
        )
        for source, taken, target, ends, reward in zip(
            *(one.tolist() for one in columns), strict=True
        ):
            results[source, taken][target, ends] += 1
            paid[target, ends] = reward

        def listed(source: int, taken: int) -> list[Transition]:
            counts = results.get((source, taken))
            if not counts:
                return [(1.0, source, 0.0, False)]
            return [(n / counts.total(), to, paid[to, end], end) for (to, end), n in counts.items()]

        actions = [str(label) for label in u.table.columns]
        shifts = np.stack(np.divmod(arrived, cols or 1), 1) - np.stack(
            np.divmod(state, cols or 1), 1
        )
        for taken in range(len(actions)) if cols else ():
            moves = Counter(map(tuple, shifts[(action == taken) & (state != arrived)].tolist()))
            way = {shift: name for name, shift in MOVES.items()}.get(
                max(moves, key=moves.__getitem__, default=())
            )
            actions[taken] = way if way and way not in actions[:taken] else actions[taken]
        record = EnvironmentRecord(
            id="",
            options={},
            transitions=[[listed(s, a) for a in range(len(actions))] for s in range(len(labels))],
            starts=np.unique(state[u.first]).tolist(),
            time_limit=None,
            partial=True,
            action_names=actions,
            state_names=[] if cols else _names(labels),
            cols=cols,
        )
        rows = np.array([number.get(key, -1) for key in keys])
        maze = imported_maze(record, "")
        return MappedRun(maze, False, state, arrived, action, rows, np.arange(len(actions)))


def _index(key: Key, count: int) -> int:
    return key[0] if len(key) == 1 and type(key[0]) is int and 0 <= key[0] < count else -1


def _laid_out(labels: list[Key]) -> tuple[list[Key], int]:
    """Every state in order, and the grid's width if they are rows and columns."""
    cells = [label for label in labels if label != ("?",)]
    fits = range(_LARGEST_SIDE)
    if cells and all(len(cell) == 2 and cell[0] in fits and cell[1] in fits for cell in cells):
        rows, cols = (int(max(part)) + 1 for part in zip(*cells, strict=True))
        # A state that is not known gets a place below the grid.
        spare = [("?",), *(("?", col) for col in range(1, cols))] if cells != labels else []
        return [*np.ndindex(rows, cols), *spare], cols
    if all(_index(label, 4 * len(labels) + 100) >= 0 for label in labels):
        return list(np.ndindex(max(labels)[0] + 1)), 0
    return sorted(
        labels, key=lambda key: [(str(x), 0) if x is None or x == str(x) else ("", x) for x in key]
    ), 0


def _names(labels: list[Key]) -> list[str]:
    """None for states that are their own numbers, or that are known only by their row's address."""
    numbers = [_index(label, 2**63) for label in labels if label != ("?",)]
    if numbers == list(range(len(labels))) or min(numbers, default=0) > 2**32:
        return []
    return [",".join(map(str, label))[:24] for label in labels]
