"""Typed overrides of a maze's settings or of a Gymnasium environment's keyword arguments.

`KEY=VALUE` text is parsed here, once. A value from Python is never converted to text.
"""

import ast
import re
import tomllib
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from os import PathLike, fspath
from typing import Any, NamedTuple

import numpy as np

from tui_qlearn.errors import InputError
from tui_qlearn.maze.toml_keys import describe_unquoted_key
from tui_qlearn.settings.arguments import format_value, require_type
from tui_qlearn.settings.declaration import split_assignment
from tui_qlearn.settings.learning import TABLE_KEYS

IMPORTED_MAZE_KEYS = ("name", "max_steps", "learning")
"""The maze settings that apply to a Gymnasium environment. Other keys are keyword arguments."""

_TEXT_KEYS = ("name", *TABLE_KEYS)
_LIST_KEYS = ("wind", "to", "enter")
_TILE_KEY = re.compile(r"""tiles\.(?:(["'])(?P<quoted>.)\1|(?P<bare>.))(?:\.(?P<setting>.+))?""")
_FRACTION = re.compile(r"(-?[0-9]{1,9})/([1-9][0-9]{0,8})")
_MAX_DEPTH = 10


class Override(NamedTuple):
    key: str
    """A dotted key, such as `rewards.step`."""
    value: Any
    label: str
    """`KEY=VALUE` for error messages. It is never parsed."""


Overrides = Sequence[str | Override]
"""Each string is a `KEY=VALUE` assignment, as `--set` takes it."""


def make_override(key: str, value: object, *, imported: bool) -> Override:
    """Wrap a Python value. `imported` is true for a Gymnasium environment.

    A string is parsed only for a maze setting that takes no text, as in `{"slip": "2/3"}`.
    """
    label = f"{key}={format_value(value)}"
    takes_text = split_key(key)[-1] in (*_TEXT_KEYS, "opens")
    if isinstance(value, str) and not (takes_text or (imported and _is_keyword_argument(key))):
        return _parse_override(key, value.strip(), label, imported)
    return Override(key, value, label)


def parse_overrides(overrides: Overrides, *, imported: bool = False) -> list[Override]:
    """Parse the strings among `overrides`. `imported` is true for a Gymnasium environment."""
    return [
        _parse_assignment(override, imported) if isinstance(override, str) else override
        for override in overrides
    ]


def split_keyword_arguments(overrides: Overrides) -> tuple[dict[str, Any], list[Override]]:
    """Return a Gymnasium environment's keyword arguments, and the remaining maze overrides."""
    parsed = parse_overrides(overrides, imported=True)
    arguments = {key: value for key, value, _ in parsed if _is_keyword_argument(key)}
    return arguments, [override for override in parsed if override.key not in arguments]


def split_key(key: str) -> list[str]:
    """Split a dotted key. A tile's character may be quoted, as in TOML, or bare."""
    if match := _TILE_KEY.fullmatch(key):
        return ["tiles", *filter(None, match.group("quoted", "bare", "setting"))]
    return key.split(".", 2)


def convert_to_toml_types(value: object, depth: int = 0) -> Any:
    """Return a copy of `value` with the types that `tomllib` would give: dict, list and scalars."""
    if depth > _MAX_DEPTH:
        raise InputError(f"the value is nested more than {_MAX_DEPTH} levels deep")
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {
            require_type("each key", key, str, "a string"): convert_to_toml_types(item, depth + 1)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple | range):
        return [convert_to_toml_types(item, depth + 1) for item in value]
    return fspath(value) if isinstance(value, PathLike) else value


def _is_keyword_argument(key: str) -> bool:
    return key.partition(".")[0] not in IMPORTED_MAZE_KEYS


def _parse_assignment(assignment: str, imported: bool) -> Override:
    key, text = split_assignment(assignment)
    label = assignment[:60]
    # `tiles.=.reward=5` is split at the tile's character.
    if key.endswith(".") and (message := describe_unquoted_key(assignment)):
        raise InputError(f"{label}: {message}")
    return _parse_override(key, text, label, imported)


def _parse_override(key: str, text: str, label: str, imported: bool) -> Override:
    try:
        if imported and _is_keyword_argument(key):
            return Override(key, _parse_value(text), label)
        return Override(key, _parse_setting_value(split_key(key)[-1], text), label)
    except InputError as error:
        message = describe_unquoted_key(f"{key}={text}") or str(error)
        raise InputError(f"{label}: {message}") from error


def _parse_setting_value(setting_name: str, text: str) -> object:
    """Parse the value of a maze setting. Text needs no quotes, and a list needs no brackets."""
    if setting_name in _TEXT_KEYS:
        with suppress(ValueError):
            if isinstance(value := _parse_literal(text), str):
                return value
        return text
    if setting_name in _LIST_KEYS:
        with suppress(ValueError):
            return _parse_literal(text if text.startswith(("[", "(")) else f"[{text}]")
        if setting_name == "enter":
            return re.findall(r"[\w-]+", text)
    return _parse_value(text)


def _parse_value(text: str) -> object:
    """Parse a literal or a fraction such as 2/3. Any other unbracketed text is a string."""
    with suppress(ValueError):
        return _parse_literal(text)
    if len(text) > 1 and text.startswith(("[", "(", "{")):
        raise InputError(
            "the value is not a TOML or Python literal: close each bracket and quote each "
            'string, as in ["SF", "HG"]'
        )
    match = _FRACTION.fullmatch(text)
    return int(match[1]) / int(match[2]) if match else text


def _parse_literal(text: str) -> object:
    """Parse a TOML value or a Python literal, without evaluating code. Raises ValueError."""
    with suppress(ValueError, RecursionError):
        return tomllib.loads(f"value = {text}")["value"]
    with (
        suppress(SyntaxError, TypeError, MemoryError, RecursionError),
        warnings.catch_warnings(action="ignore"),
    ):
        value = ast.literal_eval(text)
        # Without parentheses, a comma may be part of a number, as in 1,000 or 0,5.
        if text.startswith("(") or not isinstance(value, tuple):
            return value
    raise ValueError(f"not a literal: {text!r}")
