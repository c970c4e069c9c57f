"""The value of any expression at the timeline's step, in each panel."""

import ast
from collections.abc import Collection
from typing import NamedTuple

from tui_qlearn.errors import InputError
from tui_qlearn.timeline.columns import EXACT_READINGS, Reading, Steps
from tui_qlearn.timeline.conditions import CHOICES, Expression, parse_expression
from tui_qlearn.timeline.events import Setup
from tui_qlearn.timeline.syntax import ConditionText, words_for
lazy from tui_qlearn.analysis.aims import Aim
lazy from tui_qlearn.timeline.learned.following import before_any_step, follow
lazy from tui_qlearn.timeline.timeline import Timeline

Printed = list[float | bool | str]
"""One value, or one for each of the step's updates. None where a planner took no step."""


class Question(NamedTuple):
    text: str
    expression: Expression


def parse_questions(text: str, setup: Setup) -> list[Question]:
    """With commas between them. Raises ConditionError."""
    source = ConditionText(text, setup)
    nodes = source.tree.elts if isinstance(source.tree, ast.Tuple) else None
    return [
        Question(source.word(node), parse_expression(source, node))
        for node in nodes or [source.tree]
    ]


def answer(timeline: Timeline, questions: Collection[Question]) -> list[list[Printed]]:
    """[question][panel]"""
    readings = {*question.expression.readings for question in questions}
    require_exact_values(timeline, readings)
    if timeline.step:
        visible_steps = [timeline.get_visible_step(track.panel) for track in timeline.tracks]
        by_step = {step: _follow_step(timeline, readings, step) for step in set(visible_steps)}
        everyone = [by_step[step][panel] for panel, step in enumerate(visible_steps)]
    elif asked := [one.text for one in questions if one.expression.of_steps]:
        raise InputError(f"{asked[0]} has no value before the first step")
    else:
        everyone = before_any_step(timeline.tracks, readings)
    return [[_answer(one.expression, steps) for steps in everyone] for one in questions]


def _follow_step(timeline: Timeline, readings: Collection[Reading], step: int) -> list[Steps]:
    """Replay one step in every panel, and return copies of its records with the `readings`."""
    with timeline.moving():
        for track in timeline.tracks:
            track.jump(step - 1)
        (panels,) = follow(timeline.tracks, readings, step)
        return [
            steps._replace(records=steps.records.copy(), updates=steps.updates.copy())
            for steps in panels
        ]


def require_exact_values(timeline: Timeline, readings: Collection[Reading]) -> None:
    """Raises InputError, with the reason, if Q* or the model is needed and cannot be found."""
    if any(reading.name == "route" for reading in readings):
        timeline.setup.maze.require_exact_model()
    for name in sorted({reading.name for reading in readings}.intersection(EXACT_READINGS)):
        for learner in (track.learner for track in timeline.tracks):
            try:
                Aim(learner.agent["gamma"]).values(learner.maze, learner.layout)
            except InputError as error:
                raise InputError(f"{name} needs the exact values: {error}") from error


def _answer(expression: Expression, steps: Steps) -> Printed:
    if not len(steps.records) and expression.of_steps:
        return []
    values = expression.values(steps._replace(by_update=expression.of_updates)).tolist()
    if expression.column.kind not in CHOICES:
        return list(values)
    words = words_for(expression.column.kind, steps.setup)
    return [next(word for word in words if value in words[word]) for value in values]
