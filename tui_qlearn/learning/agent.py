"""An agent: a learner with every setting decided, and its budget."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np

from tui_qlearn.errors import InputError, printable, unknown
from tui_qlearn.learning.step_cost import estimate_step_cost
from tui_qlearn.learning.tables import Table, as_table, policy_odds
from tui_qlearn.maze.defaults import choose_epsilon_schedule, chosen_settings, default_episodes
from tui_qlearn.maze.model import Maze
from tui_qlearn.settings.algorithms import ALGORITHMS, Algorithm, owners_of
from tui_qlearn.settings.declaration import split_assignment
from tui_qlearn.settings.learning import (
    AGENT_SETTINGS,
    BUDGET_SETTINGS,
    POLICY_OF_KEY,
    TABLE_KEYS,
    parse_values,
)
from tui_qlearn.wording import as_typed, counted, listed
from tui_qlearn.world.actions import rank_actions
from tui_qlearn.world.model import Values

Source = Literal["user", "maze", "default"]
"""Where a value came from. A lesson counts as the user, and a default may depend on the maze."""

_TEXTBOOK_VALUES = {key: setting.default for key, setting in AGENT_SETTINGS.items()}

DEFAULT_STEP_CAP = 1_000_000_000
DEFAULT_UPDATE_CAP = 2_000_000_000
"""The cap on steps × `estimate_step_cost`. Either cap is tens of seconds on one core."""


@dataclass(frozen=True)
class Budget:
    """Learning stops at whichever is reached first."""

    episodes: int | None = None
    steps: int | None = None
    is_default: bool = False
    """Whether neither the user nor the maze set a limit. If so, `steps` is the default step cap,
    which `resolve_for_agent` lowers for an agent whose steps are expensive."""

    def __str__(self) -> str:
        return " or ".join(
            counted(count, key.removesuffix("s")) for key, count in self.limits.items()
        )

    @property
    def limits(self) -> dict[str, int]:
        """Those that are set, without the default step cap."""
        counts = {"episodes": self.episodes, "steps": None if self.is_default else self.steps}
        return {key: count for key, count in counts.items() if count}

    def met(self, episodes: int, steps: int) -> bool:
        return (self.episodes is not None and episodes >= self.episodes) or (
            self.steps is not None and steps >= self.steps
        )

    def resolve_for_agent(self, agent: Agent, maze: Maze) -> Self:
        """Return the budget of one agent's runs. Only a default budget depends on the agent."""
        if not self.is_default:
            return self
        action_count = len(maze.actions)
        max_trace_length = min(maze.step_limit, maze.states * action_count)
        cost = estimate_step_cost(agent.algorithm, agent.values, action_count, max_trace_length)
        step_cap = int(float(f"{DEFAULT_UPDATE_CAP / cost:.2g}"))
        return replace(self, steps=min(self.steps or step_cap, step_cap))

    def is_ended_by_step_cap(self, episodes: int, steps: int) -> bool:
        """Return whether the default step cap, not the episode count, ended a run at these counts.

        Call it on the result of `resolve_for_agent`.
        """
        return self.is_default and self.met(0, steps) and not self.met(episodes, 0)

    def describe_step_cap(self) -> str:
        """Return the message for a run for which `is_ended_by_step_cap` is true."""
        return (
            f"The default cap of {self.steps:,} steps ended the run before episode "
            f"{self.episodes:,}; --episodes {self.episodes} lifts the cap."
        )


def make_budget(maze: Maze, episodes: int | None = None, steps: int | None = None) -> Budget:
    """Either number replaces the maze's own budget. Only the default has a step cap."""
    asked = {"episodes": episodes, "steps": steps}
    user_limits = {key: count for key, count in asked.items() if count is not None}
    maze_limits = {key: count for key, count in maze.learning.items() if key in BUDGET_SETTINGS}
    if not (given := user_limits or maze_limits):
        return Budget(default_episodes(maze), DEFAULT_STEP_CAP, is_default=True)
    return Budget(**parse_values(given, BUDGET_SETTINGS))


@dataclass(frozen=True)
class Agent:
    spec: str
    """As the user gave it, such as `sarsa,alpha=0.1`."""
    learner: str
    values: Mapping[str, Any] = field(default_factory=_TEXTBOOK_VALUES.copy)
    """Every key of AGENT_SETTINGS. `teacher` and `init` hold a Table or None."""
    label: str = ""
    """A lesson's name for it."""
    sources: Mapping[str, Source] = field(
        default_factory=lambda: dict.fromkeys(AGENT_SETTINGS, "default"), compare=False
    )

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.learner]

    @property
    def title(self) -> str:
        return self.label or self.algorithm.title

    def uses(self, key: str) -> bool:
        """Whether this agent's learner and policy read a setting."""
        policy = self["policy"]
        return self.algorithm.reads(key) and POLICY_OF_KEY.get(key, policy) == policy

    @property
    def predicts(self) -> bool:
        """Whether it works out the values of one fixed policy, and not of a better one."""
        return self.algorithm.on_policy and bool(self["policy"] == "random" or self["teacher"])

    def chances(self, pick: Callable[[Values], Values], epsilon: float | Values) -> Values:
        """[..., action]: those of the policy that it `predicts`, which follows a teacher.

        `pick` takes the states that are wanted from a [state, action] table.
        """
        taught = self["teacher"].values
        return policy_odds(
            pick(taught.reshape(-1, taught.shape[-1])),
            epsilon if self.uses("epsilon") else 0.0,
            self["temperature"] if self.uses("temperature") else None,
        )

    def state_values(
        self, q: Values, pick: Callable[[Values], Values], epsilon: float | Values
    ) -> Values:
        """From the action values that `pick` gave: their mean if it predicts, or else the best."""
        if not self.predicts:
            return rank_actions(q)[0]
        chances = self.chances(pick, epsilon) if self["teacher"] else 1 / q.shape[-1]
        return np.asarray((q * chances).sum(axis=-1))

    def first_tables(self, maze: Maze, seeds: range) -> Values:
        """[seed, state, action]. The first two axes have one entry where all would be alike."""
        shape = maze.states, len(maze.actions)
        if self["init"]:
            return np.asarray(self["init"].values.reshape(1, *shape))
        if self["q0"] == "random":
            # Raw bits, because numpy does not promise that Generator's methods stay the same.
            bits = np.stack([np.random.PCG64(seed).random_raw(shape) for seed in seeds])
            return np.asarray((bits >> np.uint64(11)) / 2.0**53)
        return np.full((1, 1, shape[1]), self["q0"] + 0.0)

    @property
    def settings(self) -> dict[str, Any]:
        """The settings in use, as plain values: a table appears by its name."""
        return {
            key: value.name if isinstance(value, Table) else value
            for key, value in self.values.items()
            if self.uses(key)
        }

    @property
    def own(self) -> dict[str, Any]:
        """The values that the user set."""
        return {key: value for key, value in self.values.items() if self.sources[key] == "user"}

    def changed(self, given: Mapping[str, object], maze: Maze) -> Self:
        """A copy with some settings replaced. A table is a path, an array, a Table or None."""
        plain = {key: value for key, value in given.items() if key not in TABLE_KEYS}
        tables = {key: as_table(key, given[key], maze) for key in TABLE_KEYS if key in given}
        values = {**self.values, **parse_values(plain, AGENT_SETTINGS), **tables}
        sources: dict[str, Source] = {**self.sources, **dict.fromkeys(given, "user")}
        if "epsilon" in given and sources["epsilon_decay"] == "default":
            values["epsilon_decay"] = 1.0  # an epsilon that was set stays as it is
        if "alpha" in given and sources["alpha_power"] == "default":
            values["alpha_power"] = 0.0  # above 0, it would override the alpha that was set
        needs_fixed = self.algorithm.backs_up == "fixed-policy"
        if needs_fixed and sources["policy"] == "default":
            values["policy"] = "epsilon-greedy" if values["teacher"] else "random"
        agent = replace(self, values=values, sources=sources)
        if needs_fixed and (agent["policy"] == "ucb" or not agent.predicts):
            message = (
                f"{self.learner} needs a fixed policy: policy=random, "
                "or a teacher with policy=epsilon-greedy or boltzmann"
            )
            raise InputError(message, key="policy")
        if agent["teacher"] and agent["policy"] == "random":
            message = "policy=random ignores every table, so it cannot follow a teacher"
            raise InputError(message, key="policy")
        return agent

    def on(self, maze: Maze, budget: Budget) -> Agent:
        """What the user set stays, but for tables of the wrong shape. The rest is decided anew."""
        own = {
            key: value
            for key, value in self.own.items()
            if not isinstance(value, Table) or value.values.shape == maze.table_shape
        }
        agent = make_agent(self.learner, maze, own, budget)
        return replace(agent, spec=self.spec, label=self.label)

    def without(self, *keys: str) -> Self:
        """A copy for which `on` decides these settings anew, whoever set them."""
        return replace(self, sources={**self.sources, **dict.fromkeys(keys, "default")})

    def restated(self, maze: Maze) -> Self:
        """A copy whose spec is its learner, and what the user set that the maze does not."""
        # A comma would end the assignment, and a table's name may hold one.
        own = (
            f"{key}={'none' if value is None else as_typed(value).replace(',', '')}"
            for key, value in self.settings.items()
            if key in self.own and value != maze.learning.get(key)
        )
        return replace(self, spec=",".join([self.learner, *own]))

    def require(self, key: str) -> None:
        """Refuse a setting that would silently do nothing."""
        if not self.algorithm.reads(key):
            message = f"{self.learner} does not use {key}"
            if owners := owners_of(key):
                message = f"{key} is a setting of {listed(owners)}, not of {self.learner}"
            raise InputError(message, key=key)
        if (key in ("c", "temperature") or self.algorithm.plans) and not self.uses(key):
            message = f"{key} has no effect without policy={POLICY_OF_KEY[key]}"
            raise InputError(message, key=key)


def parse_spec(spec: str) -> tuple[str, dict[str, str]]:
    """The learner and the unchecked settings of `sarsa,alpha=0.1`."""
    name, *assignments = spec.split(",")
    learner = name.strip().lower()
    if learner not in ALGORITHMS:
        raise unknown("agent", name, ALGORITHMS)
    own: dict[str, str] = {}
    for key, value in map(split_assignment, filter(str.strip, assignments)):
        if key in own:
            raise InputError(f"{key} is set twice in '{spec}'")
        own[key] = value
    return learner, own


def make_agent(
    spec: str, maze: Maze, shared: Mapping[str, object] | None = None, budget: Budget | None = None
) -> Agent:
    """Decide each setting from the spec, or else `shared`, or else the maze, or choose it.

    The choice suits the budget, which is the maze's own unless one is given.
    """
    learner, own = parse_spec(spec)
    from_user = {**(shared or {}), **own}
    from_maze = {key: value for key, value in maze.learning.items() if key in AGENT_SETTINGS}
    agent = Agent(printable(spec), learner).changed(from_maze | from_user, maze)
    for key in own:
        agent.require(key)
    given = {key: agent[key] for key in from_maze | from_user}
    chosen = chosen_settings(maze, agent.algorithm, given)
    agent = replace(agent, values={**agent.values, **chosen, **given})
    # The step cap depends on the settings above, and the epsilon schedule on the step cap.
    budget = (budget or make_budget(maze)).resolve_for_agent(agent, maze)
    schedule = choose_epsilon_schedule(
        maze, agent.algorithm, given, budget.episodes, budget.steps, budget.is_default
    )
    return replace(
        agent,
        values={**agent.values, **schedule, **given},
        sources={**agent.sources, **dict.fromkeys(from_maze.keys() - from_user, "maze")},
    )
