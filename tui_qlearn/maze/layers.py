"""What an agent can be holding. Each set of keys and coins that it can reach is one layer."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.errors import InputError
from tui_qlearn.maze.tiles import CLIFF, FLOOR, WALL
from tui_qlearn.maze.transitions import Codes, Rules, build_world
from tui_qlearn.world.model import MAX_STATES, RESTARTS, Mask, World
from tui_qlearn.world.search import steps_from

MAX_ITEMS = 1_000
_MOST_ENTRIES = 4 * MAX_STATES
"""A table has room for the walls of every layer too."""


@dataclass(frozen=True, eq=False)
class Layers:
    chars: Sequence[str]
    """[tile code]"""
    rules: Rules
    items: NDArray[np.int64]
    """The cells that can be collected, as places in the flattened grid."""
    codes: Codes
    """[item]"""
    sets: Sequence[int] = (0,)
    """[layer]: one bit for each item held, in rising order."""

    def __len__(self) -> int:
        return len(self.sets)

    @cached_property
    def held(self) -> Mask:
        """[layer, item]"""
        return np.asarray(self._as_array(self.sets)[:, None] & self._as_array(self._own) != 0)

    @cached_property
    def gains(self) -> list[int]:
        """[item]: the bits set by entering it. Keys of one kind are one key, without `once`."""
        return [
            bit
            if self.rules.tiles[code].once
            else sum(self._own[alike] for alike in np.flatnonzero(self.codes == code))
            for bit, code in zip(self._own, self.codes, strict=True)
        ]

    def count(self, char: str) -> NDArray[np.int64]:
        """[layer]: how many of one tile's cells are held."""
        return np.asarray(self.held[:, self.codes == self.chars.index(char)].sum(axis=1))

    def name(self, layer: int) -> str:
        """Such as "holding K, 2 of 5 $"."""
        parts = []
        for code in np.unique(self.codes[self.held[layer]]):
            char, held = self.chars[code], self.held[layer, self.codes == code]
            counted = self.rules.tiles[code].once and len(held) > 1
            parts.append(f"{held.sum()} of {len(held)} {char}" if counted else char)
        return f"holding {', '.join(parts)}" if parts else "empty-handed"

    def grids(self, grid: Codes) -> Codes:
        """[layer, row, col]: the grid with its shut doors as walls, and without what is taken."""
        grids = np.tile(grid.ravel(), (len(self), 1))
        tiles = self.rules.tiles
        if len(self.items):
            gone = self.held & self._vanishes[self.codes] & (grids[:, self.items] != WALL)
            grids[:, self.items] = np.where(gone, FLOOR, grids[:, self.items])
        for char in set("".join(tile.opens for tile in tiles)):
            keys = np.array([char in tile.opens for tile in tiles])[self.codes]
            doors = np.flatnonzero(grid == self.chars.index(char))
            locked_layers = np.flatnonzero(~self.held[:, keys].any(axis=1))
            grids[locked_layers[:, None], doors] = WALL
        return grids.reshape(-1, *grid.shape)

    def layer_after(self, cells: int) -> NDArray[np.int32] | None:
        """[layer, cell]: the layer after entering that cell."""
        if len(self) == 1:
            return None
        sets, own = self._as_array(self.sets), np.arange(len(self), dtype=np.int32)[:, None]
        wanted = sets[:, None] | self._as_array(self.gains)
        found = np.searchsorted(sets, wanted).clip(max=len(self) - 1)
        after = np.repeat(own, cells, axis=1)
        after[:, self.items] = np.where(sets[found] == wanted, found, own)
        return after

    @cached_property
    def _vanishes(self) -> Mask:
        """[tile code]: whether it is no more than floor once it is held."""
        floor = replace(self.rules.tiles[FLOOR], rewards=())
        return np.array(
            [one.once or replace(one, opens="", color="") == floor for one in self.rules.tiles]
        )

    @cached_property
    def _own(self) -> list[int]:
        return [1 << item for item in range(len(self.items))]

    def _as_array(self, sets: Sequence[int]) -> NDArray[Any]:
        return np.array(sets, np.uint64 if len(self.items) <= 64 else object)


def find_layers(grid: Codes, chars: Sequence[str], rules: Rules, closing: bool) -> Layers:
    """`grid` is the most open that the maze ever is, and `closing` whether walls ever close."""
    flat = grid.ravel()
    collected = rules.each("collected")
    items = np.flatnonzero(collected[flat]) if collected.any() else np.zeros(0, np.int64)
    empty = Layers(chars, rules, items, flat[items])
    if not len(items):
        return empty
    if len(items) > MAX_ITEMS:
        raise _too_many(empty, f"the limit of {MAX_ITEMS:,} things to collect")
    most = min(MAX_STATES // max(int((flat != WALL).sum()), 1), _MOST_ENTRIES // flat.size)
    # Either can put the agent on any start, with whatever it holds.
    restarts = closing or (len(rules.starts) > 1 and CLIFF in flat)
    sets = []
    for held in _reachable_sets(grid, empty, restarts):
        sets.append(held)
        if len(sets) > most:
            raise _too_many(empty, f"the limit of {MAX_STATES // 10**6} million states")
    return replace(empty, sets=sorted(sets))


def _reachable_sets(grid: Codes, empty: Layers, restarts: bool) -> Iterator[int]:
    """Search from item to item. The starts count as one more place, after the items."""
    items, tiles, cols = empty.items, empty.rules.tiles, grid.shape[1]
    start = 1 << len(items)
    one_way = sum(1 << item for item, code in enumerate(empty.codes) if tiles[code].enter)
    kinds_of_key = [
        sum(1 << item for item in np.flatnonzero(empty.codes == code).tolist())
        for code, tile in enumerate(tiles)
        if tile.opens
    ]
    staying = [replace(tile, to=None) if tile.collected else tile for tile in tiles]

    def shaping(held: int) -> int:
        """Only what opens a way, with any key of a kind as all of them."""
        return held & one_way | sum(
            keys & ~one_way or keys & held for keys in kinds_of_key if keys & held
        )

    def near_to(place: int, held: int) -> int:
        # Opening a way never closes another, unless wind can now blow the agent through it.
        if not any(empty.rules.wind):
            shut = next_to(place, 0)
            if shut == next_to(place, all_open):
                return shut
        return next_to(place, shaping(held))

    all_open = shaping(start - 1)

    @cache
    def world_with(held: int) -> World:
        grids = replace(empty, sets=[held]).grids(grid)
        world = build_world(grids, empty.rules._replace(tiles=staying))
        # The search follows a fall only if it looks like any other move.
        return world._replace(effects=world.effects & ~np.uint8(RESTARTS))

    @cache
    def next_to(place: int, held: int) -> int:
        """The items that can be reached from a place without passing another."""
        origins = empty.rules.starts.tolist()
        if place != start:
            item = place.bit_length() - 1
            to = tiles[empty.codes[item]].to
            origins = [items[item], *([to[0] * cols + to[1]] if to else [])]
        world = world_with(held)
        standable = world.standable.copy()
        standable[items], standable[origins] = False, True
        steps = steps_from(world._replace(standable=standable), np.array(origins, np.int64))
        return sum(1 << item for item in np.flatnonzero(steps[items] >= 0).tolist())

    yield 0
    # Each set with a place to go on from, and the places found for each set. Small sets go
    # first, because they lead to the most new ones, and so to a quick refusal.
    waiting, seen = deque([(0, start)]), {0: start}
    while waiting:
        held, place = waiting.popleft()
        near = near_to(place, held) | (start if restarts else 0)
        near &= ~seen[held]
        seen[held] |= near
        while near:
            place, near = near & -near, near & (near - 1)
            more = held if place == start else held | empty.gains[place.bit_length() - 1]
            if more not in seen:
                seen[more] = 0
                yield more
            if more == held or not seen[more] & place:
                seen[more] |= place
                waiting.append((more, place))


def _too_many(layers: Layers, limit: str) -> InputError:
    counts = Counter(layers.chars[code] for code in layers.codes)
    named = " and ".join(f"{count:,} '{char}'" for char, count in counts.most_common(4))
    if len(counts) > 4:
        named += f" and {len(counts) - 4} more kinds"
    return InputError(
        f"{named} are past {limit}: each tile with once or opens can double the number of "
        "states. Use fewer of them, or a smaller grid"
    )
