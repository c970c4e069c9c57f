"""A Gymnasium environment in a maze's place. Its table is the world, and the grid only shows it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import batched
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.errors import InputError, printable
from tui_qlearn.maze.model import Layout, Maze
from tui_qlearn.maze.tiles import (
    ACTIONS,
    ARROWS,
    CLIFF,
    FIRST_CUSTOM,
    FLOOR,
    GOAL,
    HOLE,
    WALL,
    Tile,
)
from tui_qlearn.maze.transitions import Codes
from tui_qlearn.world.from_table import Arrival, world_from_table
from tui_qlearn.world.model import BLOCKED, ENDS, RESTARTS, WINS, World
from tui_qlearn.world.projection import Cell, InterleavedProjection, Projection

if TYPE_CHECKING:  # `dataclass` evaluates annotations, which would resolve a lazy import
    from tui_qlearn.maze.environment_record import EnvironmentRecord

PREFIX = "gym:"
ACTION_ORDERS = {
    "lake": ("left", "down", "right", "up"),
    "cliff": ("up", "right", "down", "left"),
    "taxi": ("down", "up", "right", "left", "pickup", "dropoff"),
}
_GLYPHS = dict(zip(ACTIONS, ARROWS, strict=True)) | {"pickup": "p", "dropoff": "d"}
_NUMERALS = "0123456789abcdefghijklmnopqrstuv"

_STANDS = {"R": (0, 0), "G": (0, 4), "Y": (4, 0), "B": (4, 3)}
_TAXI_GRID = ("R...G", ".....", ".....", ".....", "Y..B.")
_TAXI_TILES = {
    **dict.fromkeys(_STANDS, Tile(color="grey", name="stand")),
    "P": Tile(color="magenta", name="passenger"),
    "D": Tile(color="green", name="destination"),
}


class EnvironmentOrigin(NamedTuple):
    """What this process knows of an environment beyond its record. It is never stored."""

    name: str
    """The id for `gymnasium.make`, with any module that the user named."""
    arguments: Mapping[str, Any]
    """The keyword arguments as Python objects. The record has only their JSON form."""
    is_instance: bool
    """Whether the user passed an environment, which may have been modified since it was made."""
    warning: str = ""
    """Why its table could not be fully checked against its `step`."""


@dataclass(frozen=True)
class ImportedMaze(Maze):
    """Of a maze's settings, only `name`, `max_steps` and `learning` apply."""

    record: EnvironmentRecord = field(kw_only=True, repr=False)
    origin: EnvironmentOrigin | None = field(default=None, kw_only=True, repr=False, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        """Omit `origin`, whose arguments may not be picklable."""
        return super().__getstate__() | {"origin": None}

    @property
    def warnings(self) -> tuple[str, ...]:
        return (printable(self.origin.warning),) if self.origin and self.origin.warning else ()

    @property
    def has_map(self) -> bool:
        return self.record.family != "table" or self.record.cols > 0

    @property
    def has_exact_model(self) -> bool:
        return not self.record.partial

    @cached_property
    def actions(self) -> tuple[str, ...]:
        numbers = tuple(map(str, range(len(self.record.transitions[0]))))
        own = tuple(map(printable, self.record.action_names))
        return ACTION_ORDERS.get(self.record.family, own or numbers)

    @cached_property
    def glyphs(self) -> str:
        return "".join(_GLYPHS.get(name, _NUMERALS[at]) for at, name in enumerate(self.actions))

    @property
    def table_shape(self) -> tuple[int, ...]:
        return self.states, len(self.actions)

    @cached_property
    def projection(self) -> Projection:
        if self.record.family == "taxi":
            return InterleavedProjection(self.rows, self.cols, 20)
        return Projection(self.rows, self.cols)

    @cached_property
    def own_tiles(self) -> dict[str, Tile]:
        return _TAXI_TILES if self.record.family == "taxi" else {}

    @cached_property
    def starts(self) -> tuple[Cell, ...]:
        return tuple(map(self.cell, dict.fromkeys(self.record.starts)))

    @cached_property
    def goals(self) -> tuple[Cell, ...]:
        world = self.world()
        wins = world.does(WINS)[world.outcome] & world.standable[:, None]
        return tuple(sorted(set(map(self.cell, np.unique(world.next_state[wins]).tolist()))))

    @cached_property
    def fences(self) -> frozenset[Cell]:
        if self.record.family != "taxi":
            return frozenset()
        world, right = self.world(), self.actions.index("right")
        blocked = world.standable & world.does(BLOCKED)[world.outcome[:, right]]
        cells = map(self.cell, np.flatnonzero(blocked).tolist())
        return frozenset(cell for cell in cells if cell[1] < self.cols - 1)

    @property
    def step_limit(self) -> int:
        return self.max_steps or self.record.time_limit or max(1_000, 20 * self.states)

    @cached_property
    def outcome_tiles(self) -> Codes:
        kinds = [self.world().does(effect) for effect in (WINS, ENDS, RESTARTS, BLOCKED)]
        return np.select(kinds, [GOAL, HOLE, CLIFF, WALL], FLOOR).astype(np.uint8)

    def cell_name(self, state: int) -> str:
        if self.record.state_names:
            return printable(self.record.state_names[state])
        return super().cell_name(state) if self.has_map else f"s{state}"

    def coordinates(self, states: NDArray[Any]) -> dict[str, NDArray[np.int64]]:
        on_map = super().coordinates(states) if self.has_map else {}
        return {"state": states.astype(np.int64)} | on_map

    def layer_name(self, layer: int) -> str:
        if self.record.family != "taxi":
            return ""
        passenger, destination = divmod(layer, len(_STANDS))
        where = [*(f"at {stand}" for stand in _STANDS), "aboard"][passenger]
        return f"passenger {where}, going to {list(_STANDS)[destination]}"

    def held(self, char: str) -> NDArray[np.int64]:
        """Taxi's P is held while the passenger is aboard."""
        aboard = np.arange(self.projection.layers) // len(_STANDS) == len(_STANDS)
        return np.asarray(aboard & (char == "P"), np.int64)

    @property
    def collected(self) -> str:
        return "P" if self.record.family == "taxi" else ""

    def layout(self, number: int = 0) -> Layout:
        return self._layout

    @cached_property
    def _layout(self) -> Layout:
        tiles = np.repeat(self.tile_codes()[None], self.projection.layers, axis=0)
        if self.record.family == "taxi":
            stands, first = list(_STANDS.values()), FIRST_CUSTOM + len(_STANDS)
            for layer, grid in enumerate(tiles):
                passenger, destination = divmod(layer, len(stands))
                for cell in stands[passenger : passenger + 1]:
                    grid[cell] = first
                grid[stands[destination]] = first + 1
        return Layout(tiles, _world_of(self.record))


def imported_maze(record: EnvironmentRecord, name: str) -> ImportedMaze:
    """Raises InputError if the record is not sound."""
    if record.time_limit is not None and not 0 < record.time_limit < 2**62:
        raise InputError(f"its time limit is {record.time_limit}")
    grid = _TAXI_GRID if record.family == "taxi" else tuple(record.map) or _column(record)
    maze = ImportedMaze(grid, name, record=record)
    sound = len(set(map(len, grid))) == 1 and set("".join(record.map)) <= set("S.GHC")
    sound &= len(record.state_names) in (0, len(record.transitions))
    if not sound or maze.table_shape != (maze.world().states, maze.world().actions):
        raise InputError("its map does not fit its table")
    return maze


def _column(record: EnvironmentRecord) -> tuple[str, ...]:
    """One state to a row, or `cols`, marked as a start, an ending, or never reached."""
    world = _world_of(record)
    chars = np.where(world.standable, ".", "#")
    for effect, char in ((ENDS, "H"), (WINS, "G")):
        landings = world.next_state[world.does(effect)[world.outcome] & world.standable[:, None]]
        chars[landings[~world.standable[landings]]] = char
    chars[world.starts] = "S"
    cols = max(record.cols, 1)
    return tuple("".join(row) for row in batched(chars, cols, strict=False))


def _world_of(record: EnvironmentRecord) -> World:
    marks, starts = "".join(record.map), set(record.starts)
    # With no map to go by, a goal is an ending that pays, or else the one that costs least.
    endings = [
        reward
        for state, actions in enumerate(record.transitions)
        for transitions in actions
        for chance, landing, reward, ends in transitions
        if ends and chance > 0 and (landing != state or reward)
    ]
    best = max(endings, default=0.0)

    def effects_of(state: int, result: Arrival) -> int:
        landing, reward, ends = result
        if ends:
            wins = marks[landing : landing + 1] == "G" if marks else reward > 0 or reward == best
            return ENDS | WINS if wins else ENDS
        if record.family == "cliff" and reward == -100 and starts == {landing}:
            return RESTARTS
        return BLOCKED if landing == state and record.family != "table" else 0

    return world_from_table(record.transitions, record.starts, effects_of)
