"""Unwrap a Gymnasium environment, and identify the code behind its `step` and `reset`.

Methods are identified by their definitions, since a class's name or base says nothing of them.
"""

from typing import Any

lazy import gymnasium

from tui_qlearn.errors import InputError

METHOD_NAMES = ("step", "reset")

_MAZE_ENV_MODULE = "tui_qlearn.environment"
_TOY_TEXT_MODULES = tuple(
    f"gymnasium.envs.toy_text.{name}" for name in ("frozen_lake", "cliffwalking", "taxi")
)
# These return the observations, rewards and terminations of the inner environment unchanged.
_TRANSPARENT_WRAPPER_NAMES = (
    *("TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics"),
    *("RecordVideo", "RenderCollection", "HumanRendering"),
)


def unwrap_environment(env: Any) -> tuple[Any, int | None]:
    """Return the innermost environment and the shortest time limit of its wrappers.

    Raises InputError for a wrapper or an instance attribute that may change the dynamics.
    """
    time_limits = []
    while env is not env.unwrapped:
        _reject_instance_methods(env)
        if not _is_transparent_wrapper(env):
            raise InputError(
                f"the wrapper {type(env).__name__} may change what the table P says: "
                "pass env.unwrapped to learn without it"
            )
        if type(env).step is gymnasium.wrappers.TimeLimit.step:
            time_limits.append(int(env._max_episode_steps))
        env = env.env
    _reject_instance_methods(env)
    return env, min(time_limits, default=None)


def is_toy_text_method(env: Any, method_name: str) -> bool:
    """Return whether the method is Gymnasium's, which samples `P` or `initial_state_distrib`."""
    return _get_defining_module(env, method_name) in _TOY_TEXT_MODULES


def is_implemented(env: Any, method_name: str) -> bool:
    """Return whether `env` has the method, other than the placeholder in `gymnasium.Env`."""
    return hasattr(env, method_name) and _get_defining_module(env, method_name) != "gymnasium.core"


def is_maze_env(env: Any) -> bool:
    return any(base.__module__ == _MAZE_ENV_MODULE for base in type(env).__mro__)


def require_maze_env_methods(env: Any) -> None:
    """Raise InputError if a subclass of MazeEnv overrides `step` or `reset`."""
    for method_name in METHOD_NAMES:
        if _get_defining_module(env, method_name) != _MAZE_ENV_MODULE:
            raise InputError(
                f"it overrides MazeEnv.{method_name}, so its maze may not describe it: "
                "pass env.unwrapped.maze to learn without the override"
            )


def _is_transparent_wrapper(env: Any) -> bool:
    wrapper_classes = [getattr(gymnasium.wrappers, name) for name in _TRANSPARENT_WRAPPER_NAMES]
    return any(
        all(getattr(type(env), name, None) is getattr(wrapper_class, name) for name in METHOD_NAMES)
        for wrapper_class in (gymnasium.Wrapper, *wrapper_classes)
    )


def _reject_instance_methods(env: Any) -> None:
    """Such a function cannot be tested on a copy, because it may still refer to the original."""
    for method_name in METHOD_NAMES:
        if method_name in getattr(env, "__dict__", ()):
            raise InputError(
                f"an instance attribute replaces {type(env).__name__}.{method_name}, so the "
                f"table P may not describe it: define {method_name} in a class, or remove it"
            )


def _get_defining_module(env: Any, method_name: str) -> str | None:
    """Use the function's globals, because `functools.wraps` copies `__module__`."""
    function = getattr(type(env), method_name, None)
    module_name: str | None = getattr(function, "__globals__", {}).get("__name__")
    return module_name
