"""The settings that are chosen for a maze where nobody has set them.

docs/learners.md states these rules, and benchmarks/{defaults,tile_defaults}.py measure them.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.tiles import FIRST_CUSTOM
from tui_qlearn.settings.algorithms import Algorithm
from tui_qlearn.settings.declaration import LARGEST_VALUE
from tui_qlearn.settings.learning import TABLE_KEYS
from tui_qlearn.world.model import ENDS, RESTARTS, WINS

_RANDOM_WALK_STEPS_PER_STATE = 5
"""A low estimate of a Monte Carlo episode, so that a run below the cap keeps its schedule."""
_MAX_TINY_STATE_COUNT = 16
_SLIPPERY_TILES_STEP_TARGET = 10_000_000


class Facts:
    """All that the rules know about a world."""

    def __init__(self, maze: Maze) -> None:
        self._maze, world = maze, maze.world()
        occurs, ends, is_goal = maze.layout().occurs, world.does(ENDS), world.does(WINS)
        rewards = world.mean_rewards
        coins = np.zeros(len(rewards), int)  # [outcome]: how many cells pay it once an episode
        for code, (char, tile) in enumerate(maze.tiles.items(), FIRST_CUSTOM):
            if tile.once:
                coins[code] = "".join(maze.grid).count(char)

        self.states = int(np.count_nonzero(world.standable))
        self.starts = len(world.starts)
        self.has_goal = bool((occurs & is_goal).any())
        self.has_holes = bool((occurs & ends & ~is_goal).any())
        """Whether an episode can end away from a goal."""
        self.has_chance = bool(world.slips or (world.reward_counts[occurs] > 1).any())
        self.step_reward = float(max(rewards[occurs & ~ends & (coins == 0)], default=-1.0))
        """The most that a move pays, of those that can be made again and again."""
        self.prize = float(rewards[occurs & ends].max(initial=0.0) + rewards.clip(0) @ coins)
        """The most that the rewards which come once can add up to."""
        self.worst_ending = float(rewards[occurs & ends].min(initial=self.prize))

        # The rules for tiles assume one layout, and episodes that end at a goal.
        is_stationary_episodic = self.has_goal and not maze.changes
        has_cliffs = bool((occurs & world.does(RESTARTS)).any())
        self.has_slippery_tiles = (
            is_stationary_episodic
            and maze.slip > 0
            and (bool(maze.tiles) or has_cliffs)
            and self.states > _MAX_TINY_STATE_COUNT
        )
        """Whether every move can slip, among cliffs or custom tiles, on a maze that is not tiny."""
        has_hazards = self.has_holes or any(
            len(np.unique(rewards[occurs & outcome_mask])) > 1
            for outcome_mask in (ends, ~ends & (coins == 0))
        )
        self.has_avoidable_hazards = (
            is_stationary_episodic
            and maze.slip == 0
            and bool(maze.tiles)
            and has_hazards
            and not (world.reward_counts[occurs] > 1).any()
        )
        """Whether a maze with custom tiles has a hole, or unequal step or terminal rewards, and no
        randomness away from ice. The main risk to a greedy policy's return is then exploration."""

    @property
    def path(self) -> int:
        """The steps to a goal from the furthest start, or 0 if none has a way there."""
        return int(self._maze.layout().steps_to_goal[self._maze.world().starts].max(initial=0))

    def episodes_in(self, steps: int) -> float:
        """A guess at how many episodes a learner finishes in so many steps."""
        limit = self._maze.step_limit
        return steps / min(3 * self.path or limit, limit)


def default_episodes(maze: Maze) -> int:
    facts = Facts(maze)
    episode_count = _get_base_episode_count(facts)
    if not facts.has_slippery_tiles:
        return episode_count
    # The greedy policy is arbitrary wherever q0 still dominates, and only slips lead to most
    # states. A near goal makes episodes short, so the limit on their number is set in steps.
    affordable_count = _SLIPPERY_TILES_STEP_TARGET // (facts.path + 5)
    return max(episode_count, 20_000, round(min(600 * facts.states, affordable_count), -3))


def _get_base_episode_count(facts: Facts) -> int:
    # A fall cuts an episode short, chance has to be averaged, and each start has its own route.
    # At epsilon 0, an action is tried only once the values of the others have converged below it.
    if facts.has_holes or facts.has_chance or facts.starts > 1 or facts.has_avoidable_hazards:
        each = 80 if facts.has_holes and facts.has_chance else 24
        return max(5_000, each * facts.states + 100 * (facts.starts - 1))
    return max(500, 6 * facts.states)


def default_gamma(maze: Maze) -> float:
    """The maze's own gamma, or else one under which a shorter route is a better one."""
    if "gamma" in maze.learning:
        return float(maze.learning["gamma"])
    facts = Facts(maze)
    if facts.has_goal and facts.step_reward < 0:
        return 1.0
    # Far-sighted enough to take a long detour rather than a small risk.
    return _short_of_one(1 / max(100, 30 * facts.path), digits=1)


def chosen_settings(maze: Maze, algorithm: Algorithm, given: Mapping[str, Any]) -> dict[str, Any]:
    """Values that suit the maze and the `given` settings, which outrank them."""
    facts = Facts(maze)
    whole_returns = algorithm.updates == "episode"
    gamma = given["gamma"] if "gamma" in given else default_gamma(maze)
    if algorithm.plans:
        return {"gamma": gamma}
    ceiling = facts.prize + (max(facts.step_reward, 0) / (1 - gamma) if gamma < 1 else 0)
    # How far the target of an ordinary step lies below a value that is still at the prize.
    step_cost = (1 - gamma) * facts.prize - facts.step_reward
    chosen: dict[str, Any] = {"gamma": gamma, "alpha": _alpha(facts, algorithm)}
    is_alpha_set = "alpha" in given
    if facts.has_slippery_tiles and not is_alpha_set and _is_optimistic_td(facts, algorithm, given):
        # No constant alpha both erases q0 in rarely visited states and averages out rare falls.
        chosen["alpha_power"] = 0.55

    taught = given.get("teacher") is not None
    if whole_returns:
        # What a random walk earns, so that a rare arrival stands out from the many falls.
        chosen["q0"] = facts.worst_ending if facts.has_holes else 0.0
        if not algorithm.on_policy:
            # It reads an episode back only while the moves are greedy, so tried ones must be.
            wandering = max(facts.step_reward * maze.step_limit, -LARGEST_VALUE)
            chosen["q0"] = min(chosen["q0"], float(f"{wandering:.3g}"))
    elif (gamma < 1 or step_cost > 0) and not taught:
        # Each move looks best until it has been tried. A teacher would never try most of them.
        chosen["q0"] = min(float(f"{ceiling:.6g}"), LARGEST_VALUE)
    if step_cost > 0:
        # A bonus that outgrows the cost of a step makes wandering pay.
        chosen["kappa"] = min(0.001, float(f"{step_cost / max(10 * facts.states, 1):.1g}"))
    if facts.has_holes and facts.has_chance:
        # A long look back blames good moves for an unlucky fall.
        chosen |= {"n": 2, "lambda": 0.5}
    return chosen


def choose_epsilon_schedule(
    maze: Maze,
    algorithm: Algorithm,
    given: Mapping[str, Any],
    episodes: int | None,
    steps: int | None,
    is_step_cap: bool,
) -> dict[str, float]:
    """Return `epsilon` and an `epsilon_decay` that spans the budget, or {} if epsilon is fixed.

    `is_step_cap` is whether `steps` is the default step cap.
    """
    if algorithm.plans or "epsilon" in given or given.get("teacher") is not None:
        return {}
    facts, is_monte_carlo = Facts(maze), algorithm.updates == "episode"
    episode_count = min(episodes or math.inf, facts.episodes_in(steps) if steps else math.inf)
    if is_monte_carlo and is_step_cap and steps:
        # On a maze large enough to reach the cap, most of its steps are in random walks.
        episode_length = min(_RANDOM_WALK_STEPS_PER_STATE * facts.states, maze.step_limit)
        episode_count = min(episode_count, steps / max(episode_length, 1))
    epsilon, final_fraction = _choose_epsilon_range(facts, algorithm, given)
    decay = _short_of_one(1 - final_fraction ** (1 / max(episode_count, 10)), digits=2)
    return {"epsilon": epsilon, "epsilon_decay": decay}


def _choose_epsilon_range(
    facts: Facts, algorithm: Algorithm, given: Mapping[str, Any]
) -> tuple[float, float]:
    """Return the initial epsilon, and the fraction of it that is left at the end of the budget."""
    if algorithm.updates == "episode":
        # With nothing to bootstrap from, only a random walk finds the goal for the first time.
        return 1.0, 0.03 if algorithm.on_policy else 0.001
    # SARSA keeps the detours that it learned under a high epsilon, because it stops revisiting
    # the direct path. An optimistic q0 explores without that bias.
    if _is_optimistic_td(facts, algorithm, given) and "epsilon_decay" not in given:
        if facts.has_avoidable_hazards:
            return 0.0, 1.0
        if facts.has_slippery_tiles:
            return 0.01, 0.1  # enough to retry an action whose first samples were unlucky
    return 0.1, 0.001


def _is_optimistic_td(facts: Facts, algorithm: Algorithm, given: Mapping[str, Any]) -> bool:
    """Return whether this is one-step TD on a single table, from the optimistic default q0."""
    return (
        algorithm.updates == "one"
        and not algorithm.keeps
        and all(given.get(key) is None for key in ("q0", *TABLE_KEYS))
        and (facts.step_reward < 0 or given.get("gamma") != 1)
    )


def _alpha(facts: Facts, algorithm: Algorithm) -> float:
    """The noisier the targets, the smaller the steps."""
    if algorithm.updates == "episode":
        if facts.has_holes and facts.step_reward < 0:
            return 0.002  # any faster, and it learns to end the costs by falling early
        return 0.02 if facts.has_chance else 0.05
    if facts.has_chance:
        return 0.01 if "model" in algorithm.keeps else 0.1
    if algorithm.updates == "queued":
        return 1.0  # a move that is only partly corrected leaves the queue all the same
    # One table may pick a hole that only the other has tried.
    misled = algorithm.bootstrap == "twin" and facts.has_holes
    # A route that few episodes take is slow to recover from one exploring move.
    return 0.15 if misled or facts.starts > 1 else 0.5


def _short_of_one(gap: float, digits: int) -> float:
    """1 - gap, with the gap cut to so many digits that a person can type the result."""
    return round(1 - gap, digits - 1 - math.floor(math.log10(gap))) if gap else 1.0
