"""Filling in what older formats of saved runs left out."""

from collections.abc import Sequence
from dataclasses import replace

from tui_qlearn.learning.agent import Source, parse_spec
from tui_qlearn.maze.formats import frozen_lake
from tui_qlearn.maze.loading import Loaded
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.reading import read_settings
from tui_qlearn.settings.learning import AGENT_SETTINGS
from tui_qlearn.timeline import run_header as stored


def migrate(header: stored.Header, mazes: Sequence[Maze]) -> None:
    """Bring a header up to the present format, given the mazes that it holds."""
    if header.version == 1:
        header.holes = [_get_format_1_hole_reward(maze) for maze in mazes]
        changes = [event for event in header.events if isinstance(event, stored.StoredChange)]
        for agent in (*header.agents, *(*change.agents for change in changes)):
            agent.sources = _sources(agent, mazes[0])


def is_same_maze_in_any_release(saved_maze: Maze, loaded: Loaded) -> bool:
    """Return whether some release would have read the file of `loaded` as `saved_maze`."""
    candidates = [loaded.maze]
    if loaded.form.startswith(frozen_lake.NAME):
        # Release 0.1.0 gave a FrozenLake map only the settings that its file states.
        stated = read_settings(loaded.maze.grid, loaded.stated_settings_text).maze
        rules = {key: getattr(stated, key) for key in ("slip", "rewards", "max_steps")}
        candidates.append(replace(loaded.maze, **rules))
    # Opening a format 1 run makes its default hole reward explicit.
    candidates += [
        replace(maze, rewards={**maze.rewards, "hole": _get_format_1_hole_reward(maze)})
        for maze in candidates
    ]
    return saved_maze in candidates


def _get_format_1_hole_reward(maze: Maze) -> float:
    return maze.rewards.get("hole", -float(max(100, 5 * maze.open_cells)))


def _sources(agent: stored.StoredAgent, maze: Maze) -> dict[str, Source]:
    """A value counts as the user's if they typed it, or if nothing else explains it."""
    typed = parse_spec(agent.spec)[1]
    sources: dict[str, Source] = {}
    for key, setting in AGENT_SETTINGS.items():
        unset = maze.learning.get(key, setting.default)
        if key in typed or agent.settings.get(key, unset) != unset:
            sources[key] = "user"
        elif key in maze.learning:
            sources[key] = "maze"
        else:
            sources[key] = "user" if key in agent.tables else "default"
    return sources
