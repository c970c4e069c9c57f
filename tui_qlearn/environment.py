"""Any maze as a Gymnasium environment. Importing this registers `tui_qlearn/Maze-v0`."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import batched
from numbers import Integral
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tui_qlearn.learning.tables import as_table
from tui_qlearn.maze.sources import MazeSource, load_source
from tui_qlearn.settings.arguments import make_argument_error, require_type
from tui_qlearn.settings.declaration import LARGEST_COUNT
from tui_qlearn.world.model import ENDS, WINS, take_step


class MazeEnv(gymnasium.Env[Any, Any]):
    """Observations are states: cells, row by row and layer by layer. Actions index `maze.actions`.

    An episode is truncated at the maze's `max_steps`. Timed changes count steps across
    episodes, and start again only when `reset` is given a seed. `info` has the `cell`, and
    after a step `is_success`: whether it reached a goal.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 8}  # noqa: RUF012

    def __init__(self, maze: MazeSource = "cliff", render_mode: str | None = None) -> None:
        if render_mode is not None and not (isinstance(render_mode, str) and render_mode == "ansi"):
            raise make_argument_error("render_mode", render_mode, "None or 'ansi'")
        self.maze, self.render_mode = load_source("maze", maze), render_mode
        self.observation_space = gymnasium.spaces.Discrete(self.maze.states)
        self.action_space = gymnasium.spaces.Discrete(len(self.maze.actions))
        self._world, self._layout = self.maze.world(), 0
        self._state = self._start = int(self._world.starts[0])
        self._clock = self._episode_steps = 0
        self._under_way = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
            raise make_argument_error("seed", seed, "None or a non-negative integer")
        require_type("options", options, Mapping | None, "None or a mapping")
        super().reset(seed=None if seed is None else int(seed))
        if seed is not None:
            self._set_clock(0)
        starts = self._world.starts
        self._state = self._start = int(starts[self.np_random.integers(len(starts))])
        self._episode_steps, self._under_way = 0, True
        return self._state, {"cell": self.maze.cell(self._state)}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self._under_way:
            raise gymnasium.error.ResetNeeded("call reset() before an episode's first step")
        world, move = self._world, self._parse_action(action)
        draws = self.np_random.random(3).tolist()
        _, outcome, reward, state = take_step(world, self._state, move, self._start, draws)
        self._state, effects = int(state), int(world.effects[outcome])
        self._episode_steps += 1
        terminated = bool(effects & ENDS)
        truncated = not terminated and self._episode_steps >= self.maze.step_limit
        self._under_way = not terminated
        self._set_clock(self._clock + 1)
        if not terminated and not self._world.standable[self._state]:  # a wall has closed on it
            self._state = self.maze.sent_back(self._state, self._start)
        info = {"cell": self.maze.cell(self._state), "is_success": bool(effects & WINS)}
        return self._state, float(reward), terminated, truncated, info

    def render(self) -> Any:
        """The grid as it is now, with @ for the agent."""
        if self.render_mode is None:
            return None
        tiles = self.maze.layout(self._layout).tiles[self.maze.projection.layer(self._state)]
        by_code = [*".#GHC", *self.maze.own_tiles]
        chars = [
            char if char == "S" else by_code[tile]
            for char, tile in zip("".join(self.maze.grid), tiles.ravel().tolist(), strict=True)
        ]
        (row, col), cols = self.maze.cell(self._state), self.maze.cols
        chars[row * cols + col] = "@"
        return "".join("".join(line) + "\n" for line in batched(chars, cols, strict=True))

    def table(self, q: ArrayLike) -> NDArray[np.float64]:
        """[observation, action] values in the shape that `init=` and `teacher=` take."""
        if not (checked := as_table("q", q, self.maze)):
            raise make_argument_error("q", q, "an array of real numbers")
        return checked.values

    def _parse_action(self, action: Any) -> int:
        """Accept any scalar that equals an action's index, including a 0-d array or tensor."""
        try:
            if (index := int(action)) == action and 0 <= index < len(self.maze.actions):
                return index
        except TypeError, ValueError, OverflowError:
            pass
        expected = f"an integer from 0 to {len(self.maze.actions) - 1}"
        raise make_argument_error("action", action, expected)

    def _set_clock(self, steps: int) -> None:
        self._clock = steps
        if self.maze.changes and (layout := self.maze.layout_at(steps)) != self._layout:
            self._world, self._layout = self.maze.world(layout), layout


class MazeTimeLimit(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Replaces the maze's `max_steps` with the `max_episode_steps` given to `gymnasium.make`.

    `make` passes that argument only to `TimeLimit`, and applies this wrapper outside it.
    """

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        gymnasium.Wrapper.__init__(self, env)
        maze_env, max_steps = env.unwrapped, env.spec and env.spec.max_episode_steps
        if isinstance(maze_env, MazeEnv) and max_steps:
            maze_env.maze = replace(maze_env.maze, max_steps=min(max_steps, LARGEST_COUNT))


gymnasium.register(
    "tui_qlearn/Maze-v0",
    entry_point="tui_qlearn.environment:MazeEnv",
    additional_wrappers=(MazeTimeLimit.wrapper_spec(),),
)
