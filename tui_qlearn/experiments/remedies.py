"""The changes that are worth trying on an agent that fails, and making them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from tui_qlearn.analysis.answers import fingerprint
from tui_qlearn.analysis.study import Diagnosis
from tui_qlearn.errors import InputError
from tui_qlearn.learning.agent import Agent, Budget, make_agent, make_budget
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.reading import with_overrides
from tui_qlearn.settings.learning import AGENT_SETTINGS, BUDGET_SETTINGS, TABLE_KEYS
from tui_qlearn.wording import as_typed
from tui_qlearn.world.model import ENDS

Remedy = Mapping[str, Any]
"""New values by key: `agent`, an agent's or a budget's key, or a maze's as --set takes it."""

_OTHER_ALGORITHMS = ("expected-sarsa", "q-learning", "double-q", "dyna-q")


@dataclass(frozen=True)
class Attempt:
    """An agent with its maze and its budget."""

    maze: Maze
    agent: Agent
    budget: Budget
    overrides: tuple[str, ...] = ()
    """What was changed in the maze."""

    def flags(self, given: Sequence[str] = ()) -> list[str]:
        """What `run` needs besides the agent's spec, after the words that gave the first maze."""
        keys = tuple(f"{override.partition('=')[0]}=" for override in self.overrides)
        words: list[str] = []
        for word in given:
            replaced = words[-1:] == ["--set"] and word.startswith(keys)
            words = words[:-1] if replaced else [*words, word]
        words += (*("--set", override) for override in self.overrides)
        if self.budget != make_budget(self.maze):
            for key, count in self.budget.limits.items():
                words += [f"--{key}", str(count)]
        return words

    @property
    def identity(self) -> object:
        """Equal for two that would run alike."""
        maze = fingerprint(self.maze, 0)
        return maze, self.agent.learner, self.agent.settings, self.budget

    def changed(self, remedy: Remedy) -> Attempt:
        """As `run` would set it up, so defaults follow the changes. May raise InputError."""
        settings, counts = (
            {key: value for key, value in remedy.items() if key in declared}
            for declared in (AGENT_SETTINGS, BUDGET_SETTINGS)
        )
        overrides = tuple(
            assignment(key, value)
            for key, value in remedy.items()
            if key not in ("agent", *settings, *counts)
        )
        maze = with_overrides(self.maze, overrides) if overrides else self.maze
        if self.budget.is_default and not counts:
            budget = make_budget(maze)
        else:
            budget = make_budget(maze, **self.budget.limits | counts)
        given = self.agent.own | settings
        own = {key: value for key, value in given.items() if value is not None}
        agent = make_agent(remedy.get("agent", self.agent.learner), maze, own, budget)
        if any(agent[key] for key in given.keys() - own.keys()):
            raise InputError("only the maze's file can take its own table away")
        return Attempt(
            maze, agent.restated(replace(maze, learning={})), budget, self.overrides + overrides
        )


def assignment(key: str, value: object) -> str:
    """As it is typed, and with every digit."""
    return f"{key}={as_typed(value)}"


def default_settings(attempt: Attempt) -> Remedy:
    """Each setting that is not what would be chosen for this maze, with the value that would."""
    usual, maze = _default_agent(attempt), attempt.maze
    differing = {
        key: value
        for key, value in usual.settings.items()
        if value != attempt.agent[key] and key not in TABLE_KEYS
    }
    if "epsilon" in differing:  # setting it would stop its decay
        differing["epsilon_decay"] = usual["epsilon_decay"]
    others = {key: value for key, value in maze.rewards.items() if key != "hole"}
    hole = replace(maze, rewards=others).rewards_in_force["hole"]
    if "H" in "".join(maze.grid) and maze.rewards_in_force["hole"] < 10 * min(
        hole, -abs(maze.rewards_in_force["goal"])
    ):
        differing = {"rewards.hole": hole, **differing}
    return differing


def single_remedies(attempt: Attempt, fault: Diagnosis | None) -> list[Remedy]:
    """The agent's settings, then the maze's, then the budget: the likeliest of each first."""
    agent, maze, world = attempt.agent, attempt.maze, attempt.maze.world()
    rewards, drawn = maze.rewards_in_force, "".join(maze.grid)
    prize = float(world.rewards[maze.layout(0).occurs & world.does(ENDS)].max(initial=0.0))
    unit = max(prize, abs(rewards["step"])) or 1.0
    walk = _rounded(max(abs(rewards["step"]), 0.1 * unit) * 2 * world.standable.sum())
    decay = _default_agent(attempt)["epsilon_decay"]
    is_alpha_overridden = agent["alpha_power"] and agent.sources["alpha_power"] != "default"

    remedies: list[Remedy] = [
        *({key: value} for key, value in default_settings(attempt).items() if key != "epsilon"),
        *({"alpha": alpha} for alpha in (0.1, 0.5, 0.05, 0.02) if not is_alpha_overridden),
        *({"q0": q0} for q0 in (prize, 0.0, -walk)),
        *({"epsilon": epsilon, "epsilon_decay": decay} for epsilon in (0.1, 1.0)),
        *({"epsilon": epsilon} for epsilon in (0.01, 0.3)),
        *({"gamma": gamma} for gamma in (0.99, 0.9)),
        *({key: _rounded(agent[key] / 10)} for key in ("temperature", "c", "kappa")),
        {"lambda": 0.5},
        {"n": 1},
        *({key: None} for key in TABLE_KEYS),
    ]
    if maze.max_steps:
        usual = replace(maze, max_steps=None).step_limit
        remedies.append({"max_steps": max(10 * maze.max_steps, usual)})
    for key, mark, values, is_suspect in (
        ("hole", "H", (-unit, 0.0, -walk), True),
        ("cliff", "C", (-unit, -walk), True),
        ("bump", "S", (min(rewards["step"], -0.01 * unit),), fault),
        ("step", "S", (-0.01 * unit, -unit), fault),
        ("goal", "G", (unit, walk, 100 * walk), fault),
    ):
        if mark in drawn and is_suspect:
            remedies += ({f"rewards.{key}": _rounded(value)} for value in values)
    for mark, tile in maze.tiles.items():
        if fault and tile.rewards:
            remedies.append({f"tiles.{mark}.once": "true"})
            remedies.append({f"tiles.{mark}.reward": -walk if tile.ends else rewards["step"]})
    if fault and fault.kind == "on-paper":  # anywhere else, less slip would change the subject
        remedies += ({"slip": slip} for slip in (_rounded(maze.slip / 10), 0.0))
    remedies += larger_budgets(attempt)
    return [one for one in remedies if all(map(agent.uses, one.keys() & AGENT_SETTINGS.keys()))]


def larger_budgets(attempt: Attempt) -> list[Remedy]:
    """Multiples of it, and the maze's own budget unless that is known to be no larger."""
    counts, usual = attempt.budget.limits, make_budget(attempt.maze)
    budgets: list[Remedy] = [
        {key: count * times for key, count in counts.items()} for times in (4, 20, 100)
    ]
    if all(count < usual.limits.get(key, inf) for key, count in counts.items()):
        budgets.insert(2, {**usual.limits, **dict.fromkeys(counts.keys() - usual.limits.keys())})
    return budgets


def _default_agent(attempt: Attempt) -> Agent:
    bare = replace(attempt.maze, learning={})
    return make_agent(attempt.agent.learner, bare, budget=attempt.budget)


def other_algorithms(attempt: Attempt) -> Iterator[Remedy]:
    yield from ({"agent": name} for name in _OTHER_ALGORITHMS if name != attempt.agent.learner)


def _rounded(number: float) -> float:
    """To one digit, as a person would choose it."""
    return float(f"{number:.1g}")
