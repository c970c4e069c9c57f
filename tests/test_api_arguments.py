"""An argument of the wrong type raises an InputError that names the parameter and the value."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest

import tui_qlearn as tq
from tui_qlearn import api
from tui_qlearn.settings.learning import AGENT_SETTINGS, BUDGET_SETTINGS

MAZE = "S.G\n"
RUN_PATH = Path(__file__).parent / "timeline" / "runs" / "version-1-holes.qrun"
SMALL = {"maze": MAZE, "seeds": 1, "episodes": 1}
KEYWORD_SETTINGS = [*AGENT_SETTINGS, *BUDGET_SETTINGS]
LEARNER_METHODS = ["advance", "record", "record_episodes", "steer", "configure", "restore"]

# Each is invalid for every parameter that is not in its set of exceptions.
MARKERS = {"wall", "floor", "start", "goal", "hole"}
INVALID_VALUES = [
    (7j, "7j", set()),
    ([7j], "7j", set()),
    ({7j: 1}, "7j", {"options"}),
    (np.array([7j, 7j]), "7j|7.j", set()),
    (b"", "b''", MARKERS),
    (len, "len", set()),
    (tq.MazeEnv, "MazeEnv", set()),
]


@pytest.fixture(scope="module")
def calls():
    """Return each public callable with valid arguments, by name."""
    comparison = tq.compare(**SMALL, measures=["return"])
    result, sweep = comparison.results[0], tq.sweep(vary={"alpha": 0.5}, **SMALL)
    env = tq.MazeEnv(MAZE)
    env.reset()
    calls = {
        "load_maze": (tq.load_maze, {"source": MAZE}),
        "train": (tq.train, {"maze": MAZE}),
        "step": (tq.step, {"learner": result.first}),
        "solve": (tq.solve, {"maze": MAZE}),
        "compare": (tq.compare, SMALL),
        "grade": (tq.grade, {"source": MAZE, "table": np.zeros((1, 3, 4))}),
        "advise": (tq.advise, SMALL),
        "sweep": (tq.sweep, {"vary": {"slip": 0}, **SMALL}),
        "open_run": (tq.open_run, {"path": RUN_PATH}),
        "verdict": (tq.verdict, {}),
        "Solution.rms_error": (tq.solve(MAZE).rms_error, {}),
        "MazeEnv": (tq.MazeEnv, {}),
        "MazeEnv.reset": (env.reset, {}),
        "MazeEnv.step": (env.step, {}),
        "MazeEnv.table": (env.table, {}),
        "Comparison.curves": (comparison.curves, {"measure": "return"}),
        "Comparison.get_x": (comparison.get_x, {}),
        "Comparison.winner": (comparison.winner, {}),
        "AgentResult.measured": (result.measured, {}),
        "AgentResult.values": (result.values, {}),
        "AgentResult.estimate": (result.estimate, {}),
        "AgentResult.difference": (result.difference, {"other": result, "statistic": "return"}),
        "Sweep.best": (sweep.best, {"column": 0}),
        "Sweep.winner": (sweep.winner, {"column": 0}),
        "Sweep.run": (sweep.run, {}),
    }
    for spec in ("sarsa", "value-iteration"):
        learner = tq.train(MAZE, spec, steps=0)
        valid = {"steps": 1, "checkpoint": None, "maze": learner.maze, "agent": learner.agent}
        for name in LEARNER_METHODS:
            method = getattr(learner, name)
            parameters = inspect.signature(method).parameters
            calls[f"{spec}.{name}"] = method, {key: valid[key] for key in valid.keys() & parameters}
    return calls


def list_parameters(function):
    """Return the parameter names, with `**settings` expanded."""
    return [
        name
        for parameter in inspect.signature(function).parameters.values()
        for name in (
            KEYWORD_SETTINGS if parameter.kind == parameter.VAR_KEYWORD else [parameter.name]
        )
    ]


@pytest.mark.parametrize(("value", "value_pattern", "exceptions"), INVALID_VALUES)
def test_every_parameter_rejects_a_wrong_type(calls, value, value_pattern, exceptions):
    failures = []
    for name, (function, valid_arguments) in calls.items():
        for parameter in set(list_parameters(function)) - exceptions:
            try:
                function(**valid_arguments | {parameter: value})
                message = "no error"
            except tq.InputError as error:
                message = str(error)
            if not re.match(rf"{parameter}\b.* not .*({value_pattern})", message):
                failures.append(f"{name}({parameter}): {message}")
    assert failures == []


def test_every_function_of_the_api_is_covered(calls):
    assert {name for name in tq.__all__ if inspect.isfunction(getattr(api, name, None))} <= set(
        calls
    )


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: tq.train("cliff", 5), r"^agent must be a spec .*, not 5$"),
        (lambda: tq.load_maze(None), r"^source must be a Maze, .*, not None$"),
        (lambda: tq.load_maze([["S", None]]), r"^source\[0\]\[1\] must be .*, not None$"),
        (lambda: tq.load_maze([]), "empty"),
        (lambda: tq.observe([[0.0]], 0, 0, "x", 0, True), r"^reward must be a number, not 'x'$"),
        (lambda: tq.sweep("cliff", ["alpha"]), r"^vary must be a mapping .*, not \['alpha'\]$"),
        (lambda: tq.sweep(None, {"maze": ["cliff", 5]}), r"^vary\['maze'\]\[1\] .*, not 5$"),
        (lambda: tq.sweep("cliff", {"alpha": [None]}), r"^alpha must be .*, not None$"),
        (lambda: tq.train("cliff", steps=False), r"^steps must be .*, not False$"),
        (lambda: tq.train("cliff", steps=0).advance("9"), r"^steps must be a number, not '9'$"),
        (lambda: tq.grade(tq.train("cliff", steps=0), 5), r"^table must be None .*, not 5$"),
    ],
)
def test_the_message_names_the_parameter_and_the_value(call, expected):
    with pytest.raises(tq.InputError, match=expected):
        call()


def test_a_count_of_steps_may_be_a_float_or_a_numpy_integer():
    learner = tq.train("cliff", steps=0)
    learner.advance(1e2)
    learner.advance(steps=np.int8(100), episodes=float("inf"))
    assert learner.steps == 200
