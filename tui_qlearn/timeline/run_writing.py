"""Writing a saved run: a zip of one JSON header and plain .npy arrays."""

from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
import numpy as np
from numpy.lib.recfunctions import repack_fields
from numpy.typing import NDArray

from tui_qlearn.files import atomic_write
from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.tables import Table
from tui_qlearn.maze.imported import ImportedMaze
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.writing import write_maze, write_settings
from tui_qlearn.settings.learning import TABLE_KEYS
from tui_qlearn.timeline import run_header as stored
from tui_qlearn.timeline.events import Event, Steer
from tui_qlearn.timeline.saved import SavedRun

HEADER = "run.json"


class _Numbering[Item](dict[int, tuple[int, Item]]):
    """Numbers objects as they are met, so that one which is shared is stored once."""

    def place(self, item: Item) -> int:
        return self.setdefault(id(item), (len(self), item))[0]

    def met(self) -> list[Item]:
        return [item for _, item in self.values()]


def write_run(run: SavedRun, path: Path) -> None:
    header, tables = _header(run)
    arrays: dict[str, NDArray[Any]] = {
        f"tables/{place}": table.values for place, table in enumerate(tables)
    }
    for panel, replay in enumerate(run.setup.replays):
        arrays |= {f"{panel}/replay/{name}": part for name, part in replay.arrays().items()}
    for panel, track in enumerate(run.tracks):
        arrays[f"{panel}/steps"], arrays[f"{panel}/updates"] = track.recent[:2]
        for label, kept in (("now", track.present), *enumerate(track.checkpoints)):
            arrays |= {f"{panel}/{label}/{name}": part for name, part in kept.arrays().items()}
    with (
        atomic_write(path, may_replace="saved run") as stream,
        ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as zipped,
    ):
        zipped.writestr(HEADER, msgspec.json.encode(header))
        for name, array in arrays.items():
            with zipped.open(f"{name}.npy", "w", force_zip64=True) as member:
                # Packed, because the padding between fields is whatever was in memory.
                np.save(member, repack_fields(array), allow_pickle=False)


def _stored_maze(maze: Maze) -> str | stored.StoredEnvironment:
    if isinstance(maze, ImportedMaze):
        return stored.StoredEnvironment(maze.record, write_settings(maze))
    return write_maze(maze)


def _header(run: SavedRun) -> tuple[stored.Header, list[Table]]:
    mazes, tables, events = _Numbering[Maze](), _Numbering[Table](), _Numbering[Event]()
    mazes.place(run.setup.maze)

    def agent_of(agent: Agent) -> stored.StoredAgent:
        settings = {key: value for key, value in agent.values.items() if key not in TABLE_KEYS}
        places = {key: tables.place(agent[key]) for key in TABLE_KEYS if agent[key]}
        sources = dict(agent.sources)
        return stored.StoredAgent(agent.spec, agent.learner, agent.label, settings, places, sources)

    def event_of(event: Event) -> stored.StoredChange | stored.StoredSteer:
        if isinstance(event, Steer):
            return stored.StoredSteer(event.step, event.action)
        agents = [agent_of(agent) for agent in event.agents]
        return stored.StoredChange(event.step, event.text, mazes.place(event.maze), agents)

    branches = [
        stored.StoredBranch([events.place(event) for event in history], step, furthest)
        for history, step, furthest in (*run.undo_stack, run.branch)
    ]
    stored_events = [event_of(event) for event in events.met()]
    agents = [agent_of(agent) for agent in run.setup.agents]
    header = stored.Header(
        format=stored.FORMAT,
        version=stored.VERSION,
        mazes=[_stored_maze(maze) for maze in mazes.met()],
        tables=[table.name for table in tables.met()],
        agents=agents,
        seed=run.setup.seed,
        episodes=run.setup.budget.episodes,
        steps=run.setup.budget.steps,
        events=stored_events,
        branches=branches,
        breakpoints=[
            stored.StoredBreakpoint(point.condition, point.watched, point.enabled)
            for point in run.breakpoints
        ],
        checkpoints=[len(track.checkpoints) for track in run.tracks],
        context=dict(run.context),
        holes=[maze.rewards_in_force["hole"] for maze in mazes.met()],
        recorded=bool(run.setup.replays),
        bookmarks=list(run.bookmarks),
        is_default_budget=run.setup.budget.is_default,
    )
    return header, tables.met()
