"""Type checks for the arguments of the public Python API."""

import reprlib
from collections.abc import Mapping
from types import UnionType
from typing import Any

from tui_qlearn.errors import InputError

_MAX_REPR_LENGTH = 80
_REPR = reprlib.Repr(maxlevel=3, maxstring=60, maxother=60)


def format_value(value: object) -> str:
    """Return an abbreviated, single-line repr of `value` for a message."""
    text = " ".join(map(str.strip, _REPR.repr(value).splitlines()))
    return text if len(text) <= _MAX_REPR_LENGTH else f"{text[:_MAX_REPR_LENGTH]}..."


def make_argument_error(parameter: str, value: object, expected: str) -> InputError:
    """Return the error for an invalid argument. `expected` completes "`parameter` must be"."""
    return InputError(f"{parameter} must be {expected}, not {format_value(value)}", key=parameter)


def require_mapping(parameter: str, value: object) -> Mapping[str, Any]:
    """Return `value`, or raise InputError unless it is a mapping with string keys."""
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise make_argument_error(parameter, value, "a mapping from setting names to values")
    return value


def require_type[Value](
    parameter: str, value: Value, expected_type: type | UnionType, expected: str
) -> Value:
    """Return `value`, or raise InputError if it is not an instance of `expected_type`."""
    if not isinstance(value, expected_type):
        raise make_argument_error(parameter, value, expected)
    return value
