"""The kernel's arrays for one or more seeds, and what Python must do between calls of it."""

from collections.abc import Callable

import numpy as np

from tui_qlearn.errors import InputError
from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.compiled.draws import DRAWS_AHEAD, keys_of
from tui_qlearn.learning.compiled.kernel import loop_for
from tui_qlearn.learning.compiled.memory import LISTS, Memory, row_of
from tui_qlearn.learning.compiled.pacing import steps_between_looks
from tui_qlearn.learning.compiled.run import ActingTable, Copies, Mode, Run, SeedRuns, Settings
from tui_qlearn.learning.compiling import with_fixed_types
from tui_qlearn.learning.learner import NEVER
from tui_qlearn.learning.records import Log, new_log
from tui_qlearn.maze.model import Maze
from tui_qlearn.settings.learning import AGENT_SETTINGS, POLICIES
from tui_qlearn.world.actions import MAX_ACTIONS, NO_ACTION, rank_actions
from tui_qlearn.world.model import Values

LONGEST_LIST = 100_000_000
"""Monte Carlo holds a whole episode, at 24 bytes a step."""

NO_LOG = new_log()
_PASSED_ON = [key for key in Settings._fields if key in AGENT_SETTINGS and key != "planning"]


def check_fit(table: Values, maze: Maze) -> None:
    """Compiled code checks no bounds, so arrays of the wrong size must never reach it."""
    if not maze.starts:
        raise InputError("the maze has no start")
    if table.shape != (maze.states, len(maze.actions)):
        raise InputError("the maze's size and moves cannot change during a run")


class Engine:
    def __init__(self, stack: Memory, maze: Maze, agent: Agent, seeds: range) -> None:
        """Every array of `stack` has a first axis more than in a Memory, for the seed."""
        self.stack, self.maze, self.agent = stack, maze, agent
        self.progress = progress = stack.progress[:, 0]
        self.steps, self.episodes = progress["step"], progress["episodes"]
        first = row_of(stack, 0)
        no_copies = Copies(first.progress[:0], first.q[:0], first.greedy[:0])
        self.seeds = SeedRuns(keys_of(seeds), np.zeros((0, 2), np.int64), no_copies)
        world = maze.world(maze.layout_at(int(self.steps[0])))
        check_fit(first.q, maze)

        by_chance = world.slips or world.rewards.shape[1] > 1
        policy = POLICIES.index(agent["policy"])
        mode = Mode(policy, world.actions, False, agent["alpha_power"], by_chance)
        settings = Settings(
            **{key: agent[key] for key in _PASSED_ON},
            key=self.seeds.keys[0],
            trace_decay=agent["lambda"],
            planning=agent["planning"] if agent.uses("planning") else 0,
            max_steps=maze.step_limit,
            most_waiting=first.marks.size or NEVER,  # with marks, a move is updated once
            taught=bool(agent["teacher"]),
        )
        guide = ActingTable(first.q, first.greedy)
        if agent["teacher"]:
            taught = agent["teacher"].values.reshape(first.q.shape)
            guide = ActingTable(taught, rank_actions(taught)[1])
        self.run = Run(mode, settings, first, guide, NO_LOG, np.empty(2 * DRAWS_AHEAD, np.uint64))
        self._lists = [name for name in LISTS if name in agent.algorithm.keeps]
        self._loops: dict[tuple[bool, bool], Callable[..., None]] = {}
        self._stride = 0
        if self.steps[0]:
            self._rescue(int(self.steps[0]))

    def begin(self, long: bool) -> None:
        """Take no steps: this loads the loop, draws the first start and works out epsilon."""
        self._call(self.maze.layout_at(int(self.steps[0])), 0, NEVER, NO_LOG, long)

    @property
    def stride(self) -> int:
        """About a hundredth of a second's steps, for all the seeds together."""
        if self._lists or not self._stride:
            live = int(self.progress["live"].max())
            self._stride = steps_between_looks(self.agent, self.run, live)
        return self._stride

    def hindmost(self, last_episode: int) -> int:
        """The lowest step among the runs that have not finished so many episodes, or NEVER."""
        if len(self.steps) == 1:  # a tenth of numpy's time
            return self.steps.item() if self.episodes.item() < last_episode else NEVER
        return int(self.steps.min(where=self.episodes < last_episode, initial=NEVER))

    def advance(self, began: int, last_step: int, last_episode: int, log: Log, long: bool) -> None:
        """One call of the kernel, from the `hindmost` step. `log` is the first of a stack."""
        self._make_room()
        layout, changes = self.maze.layout_at(began), self.maze.changes
        change_step = changes[layout].step if layout < len(changes) else NEVER
        # In strides, so that ctrl+c gets through to a caller who asked for a long run.
        pause = min(last_step, change_step, began + 8 * self.stride // len(self.steps) + 1)
        self._call(layout, pause, last_episode, log, long)
        if pause == change_step:
            self._rescue(change_step)

    def _call(self, layout: int, last_step: int, last_episode: int, log: Log, long: bool) -> None:
        recording, world = len(log.steps) > 0, self.maze.world(layout)
        mode, settings, memory, guide, _, draws = self.run
        if recording:
            mode = Mode(mode.policy, mode.actions, True, mode.alpha_power, mode.by_chance)
        if (recording, long) not in self._loops:
            loop = loop_for(self.agent.algorithm, mode, world, long)
            self._loops[recording, long] = with_fixed_types(loop)
        run = Run(mode, settings, memory, guide, log, draws)
        self._loops[recording, long](run, world, self.seeds, last_step, last_episode)

    def _rescue(self, step: int) -> None:
        """Move the agents that are at this step, if the maze has changed under them."""
        world = self.maze.world(self.maze.layout_at(step))
        for run in np.flatnonzero(self.steps == step):
            now = self.progress[run]
            if now["start"] not in world.starts:  # an edit has moved it
                now["start"] = world.starts[0]
            if not world.standable[now["state"]]:  # a wall has closed on it
                now["state"] = self.maze.sent_back(now["state"], now["start"])
                now["action"] = NO_ACTION

    def _make_room(self) -> None:
        """Compiled code cannot allocate, so its lists grow here."""
        for name in self._lists:
            entries, used = getattr(self.stack, name), int(self.progress[LISTS[name]].max())
            if used >= LONGEST_LIST:
                raise InputError(
                    f"{self.agent.title} can remember {LONGEST_LIST:,} moves. Lower max_steps"
                )
            if entries.shape[1] < used + MAX_ACTIONS:
                room = min(2 * used, LONGEST_LIST) + 2 * MAX_ACTIONS
                grown = np.zeros((len(entries), room), entries.dtype)
                grown[:, :used] = entries[:, :used]
                self.stack = self.stack._replace(**{name: grown})
                self.run = self.run._replace(memory=row_of(self.stack, 0))
