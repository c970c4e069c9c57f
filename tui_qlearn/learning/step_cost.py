"""The estimated cost of one step, in units of one Q-learning update. It needs no numba."""

import math
from collections.abc import Mapping
from typing import Any

from tui_qlearn.settings.algorithms import Algorithm

FAINTEST_TRACE = 1e-6
"""Weaker traces are dropped, so that a step's cost does not grow with the maze."""


def estimate_step_cost(
    algorithm: Algorithm, settings: Mapping[str, Any], action_count: int, max_trace_length: int
) -> int:
    """Return an upper estimate. `max_trace_length` bounds the trace list or the n-step buffer."""
    action_factor = max(action_count // 4, 1)
    if algorithm.plans:
        return 2 * action_factor
    update_count = 3 if algorithm.keeps or algorithm.bootstrap == "mean" else 1
    if settings["policy"] in ("ucb", "boltzmann"):
        update_count *= 4
    if algorithm.updates in ("window", "traces"):
        length = settings["n"] if algorithm.updates == "window" else _get_trace_lifetime(settings)
        update_count += int(min(length, max_trace_length)) // 3
    if algorithm.reads("planning"):
        update_count += settings["planning"] * (10 if "queue" in algorithm.keeps else 1)
    return update_count * action_factor * (3 if settings["alpha_power"] else 1)


def _get_trace_lifetime(settings: Mapping[str, Any]) -> float:
    """Return the number of steps in which a trace decays from 1 to FAINTEST_TRACE."""
    decay = settings["gamma"] * settings["lambda"]
    return math.log(FAINTEST_TRACE, decay) if 0 < decay < 1 else math.inf if decay else 0
