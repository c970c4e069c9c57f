"""Import the module of `gym:module:ID`, which may be in the current directory."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import PathFinder
from pathlib import Path

from tui_qlearn.files import protect_input

_CURRENT_DIRECTORY = ""
"""Its spelling in `sys.path`."""


@contextmanager
def search_current_directory(module_name: str) -> Iterator[None]:
    """Let the block import from the current directory, if the user has named a module.

    The directory is searched last, so no file there shadows an installed module.
    """
    is_added = bool(module_name) and _CURRENT_DIRECTORY not in sys.path
    if is_added:
        # First, so that Gymnasium's optional imports do not search the directory.
        importlib.import_module("gymnasium")
        sys.path.append(_CURRENT_DIRECTORY)
        importlib.invalidate_caches()
    try:
        yield
    finally:
        if is_added:
            with suppress(ValueError):  # the imported code may have changed sys.path
                sys.path.remove(_CURRENT_DIRECTORY)
    if module_file := _get_module_file(module_name):
        protect_input(module_file, "environment")


def describe_shadowed_module(module_name: str) -> str:
    """Return a sentence if an installed module hides one in the current directory, or else ""."""
    package_name = module_name.partition(".")[0]
    if package_name not in sys.modules:
        return ""
    local_spec = PathFinder.find_spec(package_name, [_CURRENT_DIRECTORY])
    if not (local_spec and local_spec.origin):
        return ""
    module_file = _get_module_file(package_name)
    if module_file and Path(module_file).resolve() == Path(local_spec.origin).resolve():
        return ""
    return (
        f" {local_spec.origin} was not imported, because another module is named "
        f"{package_name}: rename it."
    )


def _get_module_file(module_name: str) -> str | None:
    return getattr(sys.modules.get(module_name), "__file__", None)
