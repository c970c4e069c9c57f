"""Validate the arguments of a learner's public methods, in one way for every implementation."""

from collections.abc import Callable
from functools import wraps
from numbers import Integral, Real
from typing import Any

from tui_qlearn.learning.agent import Agent
from tui_qlearn.maze.model import Maze
from tui_qlearn.settings.arguments import make_argument_error, require_type

_MAX_COUNT = 2**62


def validate_arguments(method: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `method` so that each argument is checked according to its parameter's name."""
    parameters = method.__code__.co_varnames[: method.__code__.co_argcount]

    @wraps(method)
    def call_method(*arguments: Any, **keywords: Any) -> Any:
        positional = map(_parse_argument, parameters, arguments, strict=False)
        return method(
            *positional,
            *arguments[len(parameters) :],
            **{name: _parse_argument(name, value) for name, value in keywords.items()},
        )

    return call_method


def _parse_argument(parameter: str, value: Any) -> Any:
    match parameter:
        case "steps" | "episodes":
            return _parse_count(parameter, value)
        case "action" if isinstance(value, bool) or not isinstance(value, Integral):
            raise make_argument_error(parameter, value, "an index into maze.actions")
        case "maze":
            return require_type(parameter, value, Maze, "a Maze")
        case "agent":
            return require_type(parameter, value, Agent, "an Agent, such as learner.agent")
        case "checkpoint" if value is not None and not hasattr(value, "episode_return"):
            raise make_argument_error(parameter, value, "None or a copy of learner.present")
    return value


def _parse_count(parameter: str, value: Any) -> int:
    """Accept a float too, as in `advance(1e6)`. NaN is the only number unequal to itself."""
    if isinstance(value, bool) or not isinstance(value, int | Real) or value != value:
        raise make_argument_error(parameter, value, "a number")
    count: Any = value
    return int(max(min(count, _MAX_COUNT), -_MAX_COUNT))
