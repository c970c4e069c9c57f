"""Keeping the garbage collector from holding up a key."""

import gc
from functools import cache


@cache
def exempt_what_is_loaded() -> None:
    """Call once numba is loaded: a full collection would spend 60 ms on its objects.

    It acts only once, because a cycle among the exempted objects is never freed.
    """
    gc.freeze()
