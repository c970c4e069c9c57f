"""Reading a Gymnasium environment's transition table."""

import inspect
import warnings
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
lazy import gymnasium
lazy from gymnasium.envs.registration import load_env_creator

from tui_qlearn.errors import InputError, unknown
from tui_qlearn.maze.environment_layers import (
    is_maze_env,
    require_maze_env_methods,
    unwrap_environment,
)
from tui_qlearn.maze.environment_modules import describe_shadowed_module, search_current_directory
from tui_qlearn.maze.environment_record import CLIFF_MAP, FAMILIES, EnvironmentRecord
from tui_qlearn.maze.environment_sampling import read_starts
from tui_qlearn.maze.environment_verification import verify_step
from tui_qlearn.maze.imported import EnvironmentOrigin, ImportedMaze, imported_maze
from tui_qlearn.maze.model import Maze
from tui_qlearn.settings.arguments import format_value, make_argument_error
from tui_qlearn.world.from_table import Transition


def make_environment(name: str, options: Mapping[str, Any]) -> Maze:
    """From an id, or from module:id, which imports that module."""
    module_name = name.rpartition(":")[0]
    with (
        search_current_directory(module_name),
        closing(_construct_environment(name, options)) as env,
    ):
        _check_options(type(env.unwrapped), options)
        try:
            maze = read_environment(env)
        except InputError as error:
            raise InputError(f"{error}{_format_options(options)}") from error
    if isinstance(maze, ImportedMaze) and maze.origin and not is_maze_env(env.unwrapped):
        origin = maze.origin._replace(name=name, arguments=dict(options), is_instance=False)
        return replace(maze, origin=origin)
    return maze


def _construct_environment(name: str, options: Mapping[str, Any]) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(name, **options)
    except Exception as error:  # an environment's constructor may raise anything
        module_name, _, environment_id = name.rpartition(":")
        spec = gymnasium.registry.get(environment_id)
        if isinstance(error, TypeError) and spec:
            _check_options(spec.entry_point, options)
        cause = str(error).partition(" was raised from")[0][:300]
        if not isinstance(error, gymnasium.error.Error):
            cause = f"{type(error).__name__}: {cause}{_format_options(options)}"
        raise InputError(cause + describe_shadowed_module(module_name)) from error


def _format_options(options: Mapping[str, Any]) -> str:
    """Return a suffix for an error message that lists the keyword arguments, if there are any."""
    assignments = ", ".join(f"{key}={format_value(value)}" for key, value in options.items())
    return f" (made with {assignments})" if options else ""


def read_environment(env: Any) -> Maze:
    """The environment itself is left as it was."""
    inner, time_limit = unwrap_environment(env)
    if is_maze_env(inner):
        require_maze_env_methods(inner)
        maze: Maze = inner.maze
        is_shorter = time_limit is not None and time_limit < maze.step_limit
        return replace(maze, max_steps=time_limit) if is_shorter else maze
    if getattr(inner, "fickle_passenger", False):
        raise InputError("fickle_passenger changes the destination in a way that the table P omits")
    transitions = _transitions(inner)
    starts, notes = read_starts(inner, len(transitions))
    spec, kind = env.spec, type(inner)
    family: Any = "table"
    if kind.__module__.startswith("gymnasium.envs.toy_text"):
        family = FAMILIES.get(kind.__name__, family)
    rows = CLIFF_MAP if family == "cliff" else []
    if family == "lake":
        rows = [row.tobytes().decode().translate({ord("F"): "."}) for row in inner.desc]
    record = EnvironmentRecord(
        id=spec.id if spec else "",
        options=_plain(spec.kwargs) if spec else {},
        transitions=transitions,
        starts=starts,
        time_limit=time_limit,
        family=family,
        map=rows,
        notes=notes,
    )
    maze = imported_maze(record, record.id or kind.__name__)
    arguments = dict(spec.kwargs) if spec else {}
    warning = verify_step(inner, maze)
    return replace(
        maze, origin=EnvironmentOrigin(record.id, arguments, is_instance=True, warning=warning)
    )


def with_options(maze: ImportedMaze, options: Mapping[str, Any]) -> Maze:
    """The environment made again, with more keyword arguments."""
    record = maze.record
    if not record.id or ":" in record.id:
        raise InputError(f"{maze.name} did not come from gymnasium.make, so it takes no arguments")
    origin = maze.origin or EnvironmentOrigin(record.id, record.options, is_instance=True)
    # Nothing is rendered, so the render mode is dropped.
    arguments = {key: value for key, value in origin.arguments.items() if key != "render_mode"}
    if origin.is_instance:
        arguments["max_episode_steps"] = record.time_limit or -1
        _require_same_table(maze, make_environment(origin.name, arguments))
    return make_environment(origin.name, arguments | dict(options))


def _require_same_table(maze: ImportedMaze, remade: Maze) -> None:
    """Raise InputError if making `maze` again has lost a modification of its table or starts."""
    if not (
        isinstance(remade, ImportedMaze)
        and remade.record.transitions == maze.record.transitions
        and remade.record.starts == maze.record.starts
    ):
        raise InputError(
            f"{maze.name} cannot take keyword arguments: gymnasium.make does not reproduce its "
            "table P and its starts, which were modified or are random. Pass the arguments to "
            "gymnasium.make yourself"
        )


def _check_options(maker: Any, options: Mapping[str, Any]) -> None:
    parameters = inspect.signature(
        load_env_creator(maker) if isinstance(maker, str) else maker
    ).parameters
    takes_any = any(one.kind == one.VAR_KEYWORD for one in parameters.values())
    for key, value in options.items():
        if key in parameters:
            # Any word would count as true.
            is_boolean = isinstance(value, int | np.integer | np.bool_) and value in (0, 1)
            if isinstance(parameters[key].default, bool) and not is_boolean:
                raise make_argument_error(key, value, "true or false")
        elif key != "max_episode_steps" and not takes_any:
            valid = [name for name in parameters if name != "render_mode"]
            raise unknown("keyword argument", key, [*valid, "max_steps"])


def _transitions(env: Any) -> list[list[list[Transition]]]:
    table = getattr(env, "P", None)
    spaces = getattr(env, "observation_space", None), getattr(env, "action_space", None)
    if table is None or any(type(space).__name__ != "Discrete" for space in spaces):
        raise InputError(
            "it has no transition table. It needs Discrete states and actions, and "
            "P[state][action] as a list of (chance, next state, reward, terminated), "
            "as in FrozenLake-v1, CliffWalking-v1 and Taxi-v4"
        )
    states, actions = (int(space.n) for space in spaces)  # type: ignore[union-attr]
    if env.observation_space.start or env.action_space.start:
        raise InputError("its states and actions must be numbered from 0")

    def listed(state: int, action: int) -> list[Transition]:
        try:
            return [
                (float(chance), int(landing), float(reward), bool(ends))
                for chance, landing, reward, ends in table[state][action]
            ]
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise InputError(
                f"P[{state}][{action}] is not a list of (chance, next state, reward, terminated)"
            ) from error

    return [[listed(state, action) for action in range(actions)] for state in range(states)]


def _plain(options: Mapping[str, Any]) -> dict[str, Any]:
    """As JSON would hold them. Nothing is rendered, so the render mode is dropped."""
    return {key: _convert_to_json(value) for key, value in options.items() if key != "render_mode"}


def _convert_to_json(value: object) -> Any:
    """Return the JSON form of `value`, or its repr if it has none."""
    try:
        return msgspec.json.decode(msgspec.json.encode(value, enc_hook=_convert_array))
    except TypeError, ValueError, OverflowError, RecursionError:
        return repr(value)


def _convert_array(value: object) -> Any:
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(f"{type(value).__name__} has no JSON form")
    # JSON would hold the bytes of FrozenLake's `desc` as base64.
    return (value.astype(str) if value.dtype.kind == "S" else value).tolist()
