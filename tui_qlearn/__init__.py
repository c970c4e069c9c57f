"""Q-learning and SARSA, side by side on ASCII mazes.

Each public name is imported on first use, so importing the package is instant.
"""

from tui_qlearn.python_version import describe_unsupported_python

__version__ = "0.2.0"
# Without MazeEnv, so that a star import does not import Gymnasium.
__all__ = [
    "Comparison",
    "InputError",
    "Learner",
    "Maze",
    "Solution",
    "Sweep",
    "advise",
    "compare",
    "grade",
    "load_maze",
    "observe",
    "open_run",
    "solve",
    "step",
    "sweep",
    "train",
    "verdict",
]

# Not the `lazy` keyword: `debug --python` imports this file in interpreters as old as 3.9.
__lazy_modules__ = [
    "tui_qlearn.analysis.exact",
    "tui_qlearn.api",
    "tui_qlearn.audit.observing",
    "tui_qlearn.environment",
    "tui_qlearn.errors",
    "tui_qlearn.experiments.results",
    "tui_qlearn.experiments.sweeping",
    "tui_qlearn.learning.learner",
    "tui_qlearn.maze.model",
]

if not describe_unsupported_python():
    from tui_qlearn.analysis.exact import Solution
    from tui_qlearn.api import (
        advise,
        compare,
        grade,
        load_maze,
        open_run,
        solve,
        step,
        sweep,
        train,
    )
    from tui_qlearn.audit.observing import observe, verdict
    from tui_qlearn.environment import MazeEnv as MazeEnv
    from tui_qlearn.errors import InputError
    from tui_qlearn.experiments.results import Comparison
    from tui_qlearn.experiments.sweeping import Sweep
    from tui_qlearn.learning.learner import Learner
    from tui_qlearn.maze.model import Maze
else:

    def __getattr__(name: str) -> object:
        """Provide `observe` to a recorded script, and reject every other public name."""
        if name == "observe":
            from tui_qlearn.audit.observing import observe

            return observe
        if name in (*__all__, "MazeEnv"):
            raise RuntimeError(describe_unsupported_python(f"{__name__}.{name}"))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "MazeEnv", *(name for name in globals() if name.startswith("__"))]
