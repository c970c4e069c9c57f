"""A maze: its grid of tiles and its settings."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from threading import RLock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.errors import InputError
from tui_qlearn.maze.layers import Layers, find_layers
from tui_qlearn.maze.tiles import (
    ACTIONS,
    ARROWS,
    FIRST_CUSTOM,
    FLOOR,
    REWARD_KEYS,
    TILE_CODES,
    WALL,
    Tile,
)
from tui_qlearn.maze.transitions import Codes, Rules, build_world
from tui_qlearn.settings.declaration import LARGEST_VALUE
from tui_qlearn.world import search
from tui_qlearn.world.model import Mask, World
from tui_qlearn.world.projection import Cell, Projection

MAX_CELLS = 4_000_000
INCOMPLETE_MODEL = "only the recorded transitions are known, so there are no exact values"

_LAYOUTS_KEPT = 3
_building = RLock()


@dataclass(frozen=True, eq=False)
class Layout:
    """A maze between two of its timed changes. All who ask share it, so never write to it."""

    tiles: Codes
    """[layer, row, col]: a shut door is a wall here, and a coin that is taken is floor."""
    world: World

    @cached_property
    def occurs(self) -> Mask:
        """[outcome]: whether any move has it."""
        found = np.zeros(len(self.world.effects), np.bool_)
        found[self.world.outcome.compress(self.world.standable, axis=0)] = True
        return found

    @cached_property
    def steps_to_goal(self) -> search.Distances:
        return search.steps_to_goal(self.world)

    @property
    def shortest(self) -> int | None:
        """Steps from the first start to the nearest goal, if any can be reached."""
        steps = int(self.steps_to_goal[self.world.starts[0]])
        return None if steps == search.UNREACHABLE else steps

    @cached_property
    def steps_from_start(self) -> search.Distances:
        return search.steps_from(self.world, self.world.starts)


@dataclass(frozen=True)
class Change:
    """Walls that open and close once `step` steps have been taken."""

    step: int
    open: tuple[Cell, ...] = ()
    close: tuple[Cell, ...] = ()


@dataclass(frozen=True)
class Maze:
    """Holds only what its author set, so that defaults follow later edits."""

    grid: tuple[str, ...]
    """Rows of equal length, of the characters in TILE_CODES and `tiles`."""
    name: str = ""
    rewards: Mapping[str, float] = field(default_factory=dict)
    max_steps: int | None = None
    slip: float = 0.0
    wind: tuple[int, ...] = ()
    moves: str = "rook"
    tiles: Mapping[str, Tile] = field(default_factory=dict)
    changes: tuple[Change, ...] = ()
    """In order of their steps."""
    learning: Mapping[str, Any] = field(default_factory=dict)
    """Checked agent settings, and `episodes` or `steps`."""
    continuing: bool = False
    """Whether it needs no goal."""

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle leaves out what is cached."""
        return {one.name: getattr(self, one.name) for one in fields(self)}

    @property
    def rows(self) -> int:
        return len(self.grid)

    @property
    def cols(self) -> int:
        return len(self.grid[0])

    @property
    def actions(self) -> tuple[str, ...]:
        return ACTIONS[:4] if self.moves == "rook" else ACTIONS

    @property
    def glyphs(self) -> str:
        """One character for each action."""
        return ARROWS[: len(self.actions)]

    @property
    def has_map(self) -> bool:
        """False where the grid is only a list of states, one to a row."""
        return True

    @property
    def has_exact_model(self) -> bool:
        """False where the transitions are only those that a recorded script happened to take."""
        return True

    def require_exact_model(self) -> None:
        """Raise InputError unless `has_exact_model`."""
        if not self.has_exact_model:
            raise InputError(INCOMPLETE_MODEL)

    @cached_property
    def fences(self) -> frozenset[Cell]:
        """The cells with a thin wall on their right."""
        return frozenset()

    @property
    def collected(self) -> str:
        """The tiles that can be held."""
        return "".join(char for char, tile in self.tiles.items() if tile.collected)

    @property
    def states(self) -> int:
        return self.projection.layers * self.rows * self.cols

    @property
    def table_shape(self) -> tuple[int, ...]:
        """Rows, columns and actions, after the layers if there are several."""
        shape = self.rows, self.cols, len(self.actions)
        return (self.projection.layers, *shape) if self.projection.layers > 1 else shape

    @cached_property
    def projection(self) -> Projection:
        return Projection(self.rows, self.cols, len(self.layers) if self.collected else 1)

    @cached_property
    def own_tiles(self) -> dict[str, Tile]:
        """In the order of their codes: `tiles`, then the doors that have no table."""
        doors = (*tile.opens for tile in self.tiles.values())
        return {**self.tiles, **{door: Tile() for door in doors if door not in self.tiles}}

    @cached_property
    def layers(self) -> Layers:
        """Raises InputError if there are too many."""
        grid = self.tile_codes().copy()
        _, cells, closes = self._edits
        opened = cells[closes == 0]
        grid.flat[opened] = np.where(grid.flat[opened] == WALL, FLOOR, grid.flat[opened])
        return find_layers(grid, [*".#GHC", *self.own_tiles], self._rules, bool(closes.any()))

    @cached_property
    def starts(self) -> tuple[Cell, ...]:
        return self.cells_marked("S")

    @property
    def start_layer(self) -> int:
        """That of the first start."""
        return self.projection.layer(self.world().starts[0]) if self.collected else 0

    @cached_property
    def goals(self) -> tuple[Cell, ...]:
        return self.cells_marked(
            "G" + "".join(char for char, tile in self.tiles.items() if tile.goal)
        )

    @cached_property
    def open_cells(self) -> int:
        return self.rows * self.cols - "".join(self.grid).count("#")

    @property
    def step_limit(self) -> int:
        """The `max_steps` in force."""
        return self.max_steps or max(1_000, 20 * self.open_cells)

    @cached_property
    def rewards_in_force(self) -> dict[str, float]:
        step = self.rewards.get("step", -1.0)
        cost = next((paid for paid in (step, self.rewards.get("bump", 0.0)) if paid < 0), 0.0)
        if not cost and self.rewards.get("goal", step) <= 0:
            cost = -1.0
        # A hole must cost more than any walk to the goal, or jumping in would be the best plan.
        # Where walking is free, missing the goal's reward is cost enough.
        hole = max(float(f"{cost * max(100, 5 * self.open_cells):.12g}"), -LARGEST_VALUE)
        defaults = dict(zip(REWARD_KEYS, (step, step, step, hole, -100.0), strict=True))
        return defaults | dict(self.rewards)

    def state(self, cell: Cell, layer: int = 0) -> int:
        return self.projection.state(cell, layer)

    def cell(self, state: int) -> Cell:
        return self.projection.cell(state)

    def cell_name(self, state: int) -> str:
        return "{},{}".format(*self.cell(state))

    def coordinates(self, states: NDArray[Any]) -> dict[str, NDArray[np.int64]]:
        """The columns that name some states in a trace."""
        rows, cols = self.projection.cells(states)
        layers = {"layer": self.projection.layers_of(states)} if self.projection.layers > 1 else {}
        return layers | {"row": rows, "col": cols}

    def state_name(self, state: int) -> str:
        """With what is held, where that can differ."""
        held = self.layer_name(self.projection.layer(state))
        return f"{self.cell_name(state)}, {held}" if held else self.cell_name(state)

    def states_at(self, cell: Cell) -> list[int]:
        """On every layer."""
        return [self.state(cell, layer) for layer in range(self.projection.layers)]

    def layer_name(self, layer: int) -> str:
        """What is held on a layer, or nothing if there is only one."""
        return self.layers.name(layer) if self.projection.layers > 1 else ""

    def held(self, char: str) -> NDArray[np.int64]:
        """[layer]: how many cells of a tile have been collected."""
        return self.layers.count(char)

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.rows and 0 <= cell[1] < self.cols

    def keys_of(self, door: str) -> str:
        """The tiles that open it."""
        return "".join(char for char, tile in self.tiles.items() if door in tile.opens)

    def cells_marked(self, chars: str) -> tuple[Cell, ...]:
        marked = re.finditer(f"[{re.escape(chars)}]", "".join(self.grid))
        return tuple(divmod(found.start(), self.cols) for found in marked)

    def first_cell(self, char: str) -> Cell | None:
        place = "".join(self.grid).find(char)
        return divmod(place, self.cols) if place >= 0 else None

    @cached_property
    def outcome_tiles(self) -> Codes:
        """[outcome]: the code of the tile that it meets."""
        outcomes = np.arange(len(self.world().effects))
        return (outcomes % len(self._rules.tiles)).astype(np.uint8)

    def sent_back(self, state: int, start: int) -> int:
        """The state at the episode's start, with what is held in this one."""
        return self.state(self.cell(start), self.projection.layer(state))

    def world(self, layout: int = 0) -> World:
        return self.layout(layout).world

    def layout(self, number: int = 0) -> Layout:
        """After the first `number` timed changes."""
        with _building:
            kept = self._layouts
            if number not in kept:
                grids = self.layers.grids(self.tile_codes(number))
                after = self.layers.layer_after(self.rows * self.cols)
                kept[number] = Layout(grids, build_world(grids, self._rules, after))
            # Put back last, so that the first is the one unused for longest.
            kept[number] = found = kept.pop(number)
            if len(kept) > _LAYOUTS_KEPT:
                del kept[next(iter(kept))]
            return found

    def layout_at(self, step: int) -> int:
        """How many of the timed changes have happened after `step` steps."""
        return bisect_right(self.changes, step, key=lambda change: change.step)

    def tile_codes(self, layout: int = 0) -> NDArray[np.uint8]:
        """The grid as tile codes, after the first `layout` timed changes."""
        custom = {char: FIRST_CUSTOM + index for index, char in enumerate(self.own_tiles)}
        to_code = {ord(char): code for char, code in (TILE_CODES | custom).items()}
        coded = bytearray("".join(self.grid).translate(to_code), "latin-1")
        codes = np.frombuffer(coded, np.uint8)
        if layout:
            _, states, closed = self._edits[:, : np.searchsorted(self._edits[0], layout)]
            opened = np.where(codes[states] == WALL, FLOOR, codes[states])
            codes[states] = np.where(closed, WALL, opened)  # of repeated states, the last wins
        return codes.reshape(self.rows, self.cols)

    @cached_property
    def _layouts(self) -> dict[int, Layout]:
        return {}

    @cached_property
    def _rules(self) -> Rules:
        paid = self.rewards_in_force
        built_in = (Tile((paid[key],), key == "hole", key == "goal") for key in REWARD_KEYS)
        tiles = [
            replace(
                tile,
                rewards=tile.rewards or ((paid["goal"],) if tile.goal else ()),
                slip=float(self.slip if tile.slip is None else tile.slip),
            )
            for tile in (*built_in, *self.own_tiles.values())
        ]
        starts = np.array([row * self.cols + col for row, col in self.starts], np.uint32)
        return Rules(tiles, self.actions, self.wind, starts, self.moves == "octile")

    @cached_property
    def _edits(self) -> NDArray[np.int64]:
        """For each cell that a change names, in order: the change, the state, and if it closes."""
        edits = [
            (index, row * self.cols + col, closed)
            for index, change in enumerate(self.changes)
            for closed, cells in enumerate((change.open, change.close))
            for row, col in cells
        ]
        return np.array(edits, np.int64).reshape(-1, 3).T.copy()
