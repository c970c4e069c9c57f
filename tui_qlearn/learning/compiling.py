"""How functions are compiled. Every numba option is set here."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

# Without reference counting (`_nrt`), handing arrays from function to function is free,
# which makes the loop seven times faster. The price: compiled code cannot allocate.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_PACKAGE = Path(__file__).parent.parent
_SHARED_SOURCES = (
    "settings/algorithms.py",
    "world/actions.py",
    "world/model.py",
    "learning/compiling.py",
    "learning/history.py",
    "learning/instructions.py",
    "learning/records.py",
    "learning/step_cost.py",
    "learning/compiled/**/*.py",
)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    options = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def compiled[Function: Callable[..., Any]](function: Function, variant: str = "") -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    What it calls, and the constants it reads, must be in its own folder or in _SHARED_SOURCES.
    For a closure, `variant` must name all that it closes over.
    """
    # numba names the cache after the function and checks only the function's own file. With
    # the digest in the name, an edit to anything that it calls cannot run stale machine code.
    name, path = function.__name__ + variant, Path(function.__code__.co_filename)
    digest = _sources_digest(path.parent)
    function.__qualname__ = f"{name}_{digest}"
    dispatcher = numba.njit(**_OPTIONS, nogil=True)(function)
    with suppress(RuntimeError):  # raised when no folder at all can be written
        dispatcher._cache = _Cache(function, f"{path.stem}.{name}", digest)
    return cast(Function, dispatcher)


def with_fixed_types[Function: Callable[..., Any]](function: Function) -> Function:
    """For a caller whose arguments keep their types: only the first call is checked.

    Finding the types of tuples of arrays takes numba ten times as long as the call itself.
    """
    dispatcher: Any = function
    target = None

    def call(*arguments: object) -> object:
        nonlocal target
        if target:
            return target(*arguments)
        result = dispatcher(*arguments)
        only, *others = dispatcher.overloads.values()
        target = dispatcher if others else only.entry_point
        return result

    return cast(Function, call)


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's cache, except that one which cannot be read or written is only a miss."""

    def __init__(self, function: Callable[..., Any], stem: str, digest: str) -> None:
        super().__init__(function)
        self._stem, self._digest = stem, digest

    def load_overload(self, signature: object, context: object) -> object:
        try:
            # Not `load_overload`, which first imports all that compiling needs: 0.2 s.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, code: object) -> None:
        with suppress(Exception):
            for path in Path(self.cache_path).glob(f"{self._stem}_{'[0-9a-f]' * 16}-*.nb[ci]"):
                if self._digest not in path.name:
                    path.unlink(missing_ok=True)
            super().save_overload(signature, code)

    def _index_key(self, signature: object, codegen: Any) -> object:
        """Without the closure, whose pickle differs in every process."""
        return signature, codegen.magic_tuple()


@cache
def _sources_digest(folder: Path) -> str:
    paths = [*sorted(_PACKAGE.glob(pattern)) for pattern in _SHARED_SOURCES]
    paths += sorted(folder.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]
