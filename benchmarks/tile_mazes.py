"""A seeded generator of mazes with tiles, as the text of maze files."""

from collections.abc import Iterator
from itertools import count
from random import Random

from tui_qlearn.analysis.study import study_maze
from tui_qlearn.errors import InputError
from tui_qlearn.maze.defaults import default_gamma
from tui_qlearn.maze.generating import generate_maze
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.problems import validated
from tui_qlearn.maze.reading import read_maze

MIN_SIDE, MAX_SIDE = 3, 15
FEATURE_PROBABILITY = 0.35
SLIPS = (0, 0, 0, 0, 0.05, 0.1, 0.2, 0.2)
REWARD_SCHEMES = (
    # The step reward, the goal reward (None for the default), and the unit of the tiles' rewards.
    (-1, None, 1),
    (-1, None, 1),
    (-1, 10, 1),
    (-1, 100, 2),
    (-0.1, 10, 0.5),
    (-0.04, 1, 0.1),
    (-0.01, 1, 0.05),
    (0, 1, 0.05),
)


class MazeBuilder:
    """Builds a grid with a start and a goal. Each `add_` method adds one kind of tile."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.grid = self._generate_walls()
        step_reward, goal_reward, self.reward_unit = rng.choice(REWARD_SCHEMES)
        self.slip = rng.choice(SLIPS)
        self.tables: dict[str, dict[str, object]] = {"rewards": {"step": step_reward}}
        if goal_reward is not None:
            self.tables["rewards"]["goal"] = goal_reward
        self.floor_cells = [
            (row, column)
            for row, line in enumerate(self.grid)
            for column, char in enumerate(line)
            if char == "."
        ]
        if rng.random() < 0.5:
            rng.shuffle(self.floor_cells)  # otherwise S and G are in opposite corners
        self.floor_cells.insert(-1, self.floor_cells.pop(0))
        self._place_tiles("G", 1)
        self._place_tiles("S", 1)
        rng.shuffle(self.floor_cells)

    def add_coins(self) -> None:
        reward = self._choose_reward(1, 2, 5, 10)
        self._place_tiles("$", self.rng.randint(1, 4), reward=reward, once="true")

    def add_keys(self) -> None:
        for key, door in self.rng.choice((["KD"], ["KD"], ["KD", "LE"])):
            self._place_tiles(key, 1, opens=f'"{door}"')
            self._place_tiles(door, self.rng.randint(1, 3))

    def add_goals(self) -> None:
        for char in self.rng.choice(("A", "AB")):
            self._place_tiles(char, 1, reward=self._choose_reward(1, 5, 10, 20, 50), goal="true")

    def add_holes(self) -> None:
        self._place_tiles("H", self._choose_tile_count())
        if self.rng.random() < 0.5:
            self.tables["rewards"]["hole"] = self._choose_reward(-20, -50, -100)

    def add_cliffs(self) -> None:
        self._place_tiles("C", self._choose_tile_count())
        if self.reward_unit < 1:
            self.tables["rewards"]["cliff"] = self._choose_reward(-20, -100)

    def add_teleport(self) -> None:
        if len(self.floor_cells) >= 2:
            self._place_tiles("P", 1, to=list(self.floor_cells.pop()))

    def add_one_way_cells(self) -> None:
        char, direction = self.rng.choice(((">", "right"), ("<", "left"), ("v", "down")))
        self._place_tiles(char, self.rng.randint(1, 3), enter=f'["{direction}"]')

    def add_ice(self) -> None:
        self._place_tiles("~", 2 * self._choose_tile_count(), slip=self.rng.choice((0.3, 0.5)))

    def add_penalties(self) -> None:
        self._place_tiles("!", self._choose_tile_count(), reward=self._choose_reward(-3, -5, -10))

    def format_text(self) -> str:
        lines = [*map("".join, self.grid), "---", f"slip = {self.slip}"]
        for name, table in self.tables.items():
            lines += [f"[{name}]", *(f"{key} = {value}" for key, value in table.items())]
        return "\n".join(lines) + "\n"

    def _generate_walls(self) -> list[list[str]]:
        """Return scattered walls, or in a third of the larger grids corridors or rooms."""
        rng = self.rng
        row_count, column_count = (rng.randint(MIN_SIDE, MAX_SIDE) for _ in range(2))
        if min(row_count, column_count) >= 7 and rng.random() < 1 / 3:
            kind = rng.choice(("perfect", "loops", "rooms"))
            rows = generate_maze(kind, row_count, column_count, rng.randrange(2**32)).grid
            return [["#" if char == "#" else "." for char in row] for row in rows]
        wall_fraction = rng.choice((0, 0.1, 0.2, 0.3))
        return [
            ["#" if rng.random() < wall_fraction else "." for _ in range(column_count)]
            for _ in range(row_count)
        ]

    def _place_tiles(self, char: str, tile_count: int, **properties: object) -> None:
        for _ in range(min(tile_count, len(self.floor_cells))):
            row, column = self.floor_cells.pop()
            self.grid[row][column] = char
        if properties:
            self.tables[f'tiles."{char}"'] = properties

    def _choose_tile_count(self) -> int:
        return self.rng.randint(1, max(len(self.floor_cells) // 12, 1))

    def _choose_reward(self, *multiples: int) -> float:
        return round(self.reward_unit * self.rng.choice(multiples), 6)


FEATURES = (
    MazeBuilder.add_coins,
    MazeBuilder.add_keys,
    MazeBuilder.add_goals,
    MazeBuilder.add_holes,
    MazeBuilder.add_cliffs,
    MazeBuilder.add_teleport,
    MazeBuilder.add_one_way_cells,
    MazeBuilder.add_ice,
    MazeBuilder.add_penalties,
)


def generate_maze_text(seed: int) -> str:
    """Return a maze with at least one of FEATURES. It may be invalid."""
    rng = Random(seed)
    builder = MazeBuilder(rng)
    features = [feature for feature in FEATURES if rng.random() < FEATURE_PROBABILITY]
    for add_feature in features or [rng.choice(FEATURES)]:
        add_feature(builder)
    return builder.format_text()


def generate_tile_mazes(first_seed: int) -> Iterator[tuple[int, Maze]]:
    """Yield each seed from `first_seed` with its maze.

    A seed is skipped if `check` rejects its maze, or if the diagnosis blames the maze itself, as
    when its optimal policy enters a hole. No learner is run to decide that.
    """
    for seed in count(first_seed):
        try:
            maze = validated(read_maze(generate_maze_text(seed)))
        except InputError:
            continue
        study = study_maze(maze, default_gamma(maze))
        if study.best and not study.fault:
            yield seed, maze
