"""Sample a copy of a Gymnasium environment: its start states, and tests of sampled frequencies."""

import io
import math
import random
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from copy import deepcopy
from typing import Any

import numpy as np

from tui_qlearn.errors import InputError
from tui_qlearn.maze.environment_layers import is_implemented, is_toy_text_method

_RESET_COUNT = 2_000
_MAX_START_COUNT = 100_000
# By the Chernoff bound, a correct probability fails one test with probability under 2 * exp(-25).
_MAX_LOG_LIKELIHOOD_RATIO = 25


@contextmanager
def copy_environment(env: Any) -> Iterator[Any]:
    """Yield a seeded copy of `env` that neither renders nor prints.

    The global random generators, which its code may use, are seeded and then restored.
    """
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            random.seed(0)
            np.random.seed(0)
            env_copy = deepcopy(env)
            with suppress(AttributeError):
                env_copy.render_mode = None
            env_copy.reset(seed=0)
            yield env_copy
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def is_plausible_count(count: int, sample_count: int, probability: float) -> bool:
    """Return whether an event of `probability` could occur `count` times in `sample_count`."""
    log_likelihood_ratio = sum(
        observed * math.log(observed / (sample_count * expected)) if expected > 0 else math.inf
        for observed, expected in ((count, probability), (sample_count - count, 1 - probability))
        if observed
    )
    return log_likelihood_ratio <= _MAX_LOG_LIKELIHOOD_RATIO


def read_starts(env: Any, state_count: int) -> tuple[list[int], list[str]]:
    """Return equally likely start states, and a note if they are estimated.

    The declared distribution is used unless `reset` contradicts it.
    """
    declared_starts = _read_declared_starts(env, state_count)
    if declared_starts and (is_toy_text_method(env, "reset") or not is_implemented(env, "reset")):
        return declared_starts, []
    try:
        with copy_environment(env) as env_copy:
            counts = Counter(int(env_copy.reset()[0]) for _ in range(_RESET_COUNT))
    except Exception as error:  # the environment's own code may raise anything
        if declared_starts:
            return declared_starts, []  # `verify_step` reports the same failure
        raise InputError(f"its reset failed, so its starts are unknown: {error!r:.200}") from error

    declared_counts = Counter(declared_starts)
    if declared_starts and all(
        is_plausible_count(
            counts[state], _RESET_COUNT, declared_counts[state] / len(declared_starts)
        )
        for state in counts | declared_counts
    ):
        return declared_starts, []
    if len(counts) == 1:
        return list(counts), []
    mean = _RESET_COUNT / len(counts)
    is_uniform = all(abs(count - mean) < 4.5 * mean**0.5 for count in counts.values())
    reason = "disagrees with reset" if declared_starts else "would give them"
    note = f"its starts were estimated from {_RESET_COUNT:,} resets: initial_state_distrib {reason}"
    return sorted(counts if is_uniform else counts.elements()), [note]


def _read_declared_starts(env: Any, state_count: int) -> list[int]:
    """Return each state in proportion to its probability, or [] if there is no distribution."""
    weights = np.asarray(getattr(env, "initial_state_distrib", getattr(env, "isd", ())), float)
    if not (
        weights.shape == (state_count,) and (weights >= 0).all() and 0 < weights.sum() < np.inf
    ):
        return []
    probabilities = weights / weights.sum()
    states = np.flatnonzero(probabilities)
    for start_count in (*range(len(states), 1_001), len(states), _MAX_START_COUNT):
        repeats = probabilities[states] * start_count
        if np.allclose(repeats, repeats.round(), rtol=0, atol=1e-6):
            break
    starts: list[int] = np.repeat(states, repeats.round().astype(int).clip(min=1)).tolist()
    return starts
