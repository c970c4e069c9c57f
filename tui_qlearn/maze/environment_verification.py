"""Test that an environment's `step` agrees with its transition table, by running a copy."""

import math
import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tui_qlearn.errors import InputError
from tui_qlearn.maze.environment_layers import METHOD_NAMES, is_implemented, is_toy_text_method
from tui_qlearn.maze.environment_sampling import copy_environment, is_plausible_count
from tui_qlearn.maze.imported import ImportedMaze
from tui_qlearn.world.from_table import Transition

_MIN_REQUIRED_PROBABILITY = 0.01
"""A less likely outcome is checked if it occurs, but is not searched for."""
_RANDOM_STEP_COUNT = 10_000
_MAX_SEARCH_STEP_COUNT = 200_000
_TIMEOUT_SECONDS = 5.0
_FREQUENCY_TEST_INTERVAL = 20
_REWARD_TOLERANCE = 1e-6


class _MismatchError(InputError):
    """`step` contradicts the table, as opposed to failing to run."""


@dataclass(slots=True)
class _Outcome:
    next_state: int | None
    """None if the episode terminates, since the last observation then affects no value."""
    reward: float
    probability: float
    is_pending: bool
    """Whether it must still be observed."""
    count: int = 0

    def __str__(self) -> str:
        return _format_outcome(self.next_state, self.reward)


def verify_step(env: Any, maze: ImportedMaze) -> str:
    """Raise InputError if `env.step` contradicts the table of `maze`.

    Returns a warning if the test is incomplete, and otherwise "".
    """
    if all(is_toy_text_method(env, name) for name in METHOD_NAMES):
        return ""
    if not is_implemented(env, "step"):
        return ""
    try:
        with copy_environment(env) as env_copy:
            verifier = _StepVerifier(env_copy, maze)
            verifier.run()
    except _MismatchError:
        raise
    except Exception as error:  # the environment's own code may raise anything
        return f"its table P was not checked against step, because a copy raised {error!r:.200}"
    if verifier.pending_count:
        return (
            f"its table P was only partly checked against step: {verifier.pending_count:,} "
            f"transitions did not occur in {verifier.step_count:,} steps"
        )
    return ""


class _StepVerifier:
    """Searches for each transition of the table, then takes random steps to test frequencies.

    A random walk rarely reaches a distant goal, so the search uses real-time dynamic programming
    on the expected number of steps to an outcome that has not been observed.
    """

    def __init__(self, env: Any, maze: ImportedMaze) -> None:
        self._env, self._step_limit = env, maze.step_limit
        self._outcomes = [
            [_merge_outcomes(transitions, is_reachable) for transitions in actions]
            for actions, is_reachable in zip(
                maze.record.transitions, maze.world().standable.tolist(), strict=True
            )
        ]
        self.pending_count = sum(
            outcome.is_pending
            for actions in self._outcomes
            for outcomes in actions
            for outcome in outcomes
        )
        self.step_count = 0
        self._start_counts, self._start_total = Counter(maze.record.starts), len(maze.record.starts)
        self._costs = [0.0] * len(self._outcomes)
        self._reset_cost = 1.0
        self._reset()

    def run(self) -> None:
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        for _ in range(_MAX_SEARCH_STEP_COUNT):
            if not self.pending_count or time.monotonic() > deadline:
                break
            if (action := self._plan_action()) is None:
                self._reset()
            else:
                self._step(action)
        generator = random.Random(0)
        for _ in range(_RANDOM_STEP_COUNT):
            if time.monotonic() > deadline:
                break
            self._step(generator.randrange(len(self._outcomes[0])))

    def _plan_action(self) -> int | None:
        """Update the current state's cost, and return its best action, or None to reset."""
        action_costs = [
            sum(
                outcome.probability * self._get_cost_after(outcome)
                for outcome in outcomes
                if not outcome.is_pending
            )
            for outcomes in self._outcomes[self._state]
        ]
        best_cost, reset_cost = min(action_costs), self._reset_cost
        new_cost = min(best_cost, reset_cost)
        start_probability = self._start_counts[self._state] / self._start_total
        self._reset_cost += start_probability * (new_cost - self._costs[self._state])
        self._costs[self._state] = new_cost
        return action_costs.index(best_cost) if best_cost <= reset_cost else None

    def _get_cost_after(self, outcome: _Outcome) -> float:
        next_state = outcome.next_state
        return 1 + (self._reset_cost if next_state is None else self._costs[next_state])

    def _reset(self) -> None:
        self._state, self._episode_step_count = int(self._env.reset()[0]), 0

    def _step(self, action: int) -> None:
        observation, reward, terminated, truncated, _ = self._env.step(action)
        next_state = None if terminated else int(observation)
        self._check_outcome(action, next_state, float(reward))
        self.step_count += 1
        self._episode_step_count += 1
        if next_state is None or truncated or self._episode_step_count >= self._step_limit:
            self._reset()
        else:
            self._state = next_state

    def _check_outcome(self, action: int, next_state: int | None, reward: float) -> None:
        outcomes = self._outcomes[self._state][action]
        match = min(
            (outcome for outcome in outcomes if outcome.next_state == next_state),
            key=lambda outcome: abs(outcome.reward - reward),
            default=None,
        )
        if match is None or not math.isclose(
            match.reward, reward, rel_tol=_REWARD_TOLERANCE, abs_tol=_REWARD_TOLERANCE**2
        ):
            listed = " or ".join(map(str, outcomes[:4])) + (" or others" if outcomes[4:] else "")
            raise self._make_error(action, _format_outcome(next_state, reward), f"has {listed}")
        match.count += 1
        self.pending_count -= match.is_pending
        match.is_pending = False

        sample_count = sum(outcome.count for outcome in outcomes)
        if sample_count % _FREQUENCY_TEST_INTERVAL == 0:
            for outcome in outcomes:
                if not is_plausible_count(outcome.count, sample_count, outcome.probability):
                    raise self._make_error(
                        action,
                        f"{outcome} in {outcome.count:,} of {sample_count:,} calls",
                        f"gives that a probability of {outcome.probability:.3g}",
                    )

    def _make_error(self, action: int, observed: str, expected: str) -> _MismatchError:
        return _MismatchError(
            f"its table P does not describe its step: in state {self._state}, step({action}) "
            f"returned {observed}, but P[{self._state}][{action}] {expected}. Make P and step agree"
        )


def _merge_outcomes(transitions: Sequence[Transition], is_reachable: bool) -> list[_Outcome]:
    """Return the distinct outcomes of one state and action that have a positive probability."""
    probabilities: dict[tuple[int | None, float], float] = {}
    for probability, next_state, reward, terminated in transitions:
        key = None if terminated else next_state, reward
        probabilities[key] = probabilities.get(key, 0.0) + probability
    return [
        _Outcome(*key, probability, is_reachable and probability >= _MIN_REQUIRED_PROBABILITY)
        for key, probability in probabilities.items()
        if probability > 0
    ]


def _format_outcome(next_state: int | None, reward: float) -> str:
    destination = "terminated" if next_state is None else f"state {next_state}"
    return f"({destination}, reward {reward:.10g})"
