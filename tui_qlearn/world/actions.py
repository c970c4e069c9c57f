"""Sets of actions, held as one bit for each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint32]
"""[state]: one bit for each action in a set."""

MAX_ACTIONS = 32
NO_ACTION = 255


def every_action(actions: int) -> np.uint32:
    return np.uint32((1 << actions) - 1)


def as_bits(chosen: NDArray[np.bool_]) -> Bits:
    """From [..., action]."""
    # Column by column, because numpy is slow to reduce along a short axis.
    bits = np.zeros(chosen.shape[:-1], np.uint32)
    for action in range(chosen.shape[-1]):
        bits |= chosen[..., action] * np.uint32(1 << action)
    return bits


def rank_actions(q: NDArray[np.float64]) -> tuple[NDArray[np.float64], Bits]:
    """Each state's best value, and the actions that have it."""
    best = q[..., 0].copy()
    for action in range(1, q.shape[-1]):
        np.maximum(best, q[..., action], out=best)
    return best, as_bits(q == best[..., None])


def first_action(bits: NDArray[Any]) -> NDArray[np.uint8]:
    """The lowest action of each set, or 0 for an empty one."""
    first: NDArray[np.uint8] = np.bitwise_count(~bits & (bits - (bits > 0)))
    return first


def get_preferred_actions(greedy: Bits, action_count: int) -> Bits:
    """Return each state's greedy actions, or none where all its actions tie."""
    return np.where(greedy == every_action(action_count), np.uint32(0), greedy)


def unpack_actions(bits: Bits, action_count: int) -> NDArray[np.bool_]:
    """Return [..., action]: whether each action is in the set. The inverse of `as_bits`."""
    return np.asarray(bits[..., None] >> np.arange(action_count) & 1 > 0)


def arrows(greedy: Bits, actions: int) -> NDArray[np.uint8]:
    """Each state's first greedy action, or NO_ACTION where all its actions tie."""
    return np.where(greedy == every_action(actions), np.uint8(NO_ACTION), first_action(greedy))
