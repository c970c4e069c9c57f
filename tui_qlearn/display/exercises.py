"""An exercise in words, for the quiz and for a worksheet."""

import textwrap
from collections.abc import Callable, Sequence
from itertools import batched
from pathlib import Path

from tui_qlearn.errors import printable
from tui_qlearn.files import atomic_write
from tui_qlearn.learning.records import NO_STATE
from tui_qlearn.timeline.exercises import Exercise
from tui_qlearn.world.actions import NO_ACTION

_WIDTH = 78


type EntryFormatter = Callable[[int, int, float], str]
"""Given the state, the action and the value of a table's entry, returns the text for it."""


def _format_entry(state: int, action: int, value: float) -> str:
    return number(value)


def facts(exercise: Exercise, format_entry: EntryFormatter = _format_entry) -> str:
    maze, step, update = exercise.maze, exercise.step, exercise.update
    move = f"At {maze.cell_name(update['state'])} it takes {maze.glyphs[update['action']]}"
    there = maze.cell_name(step["next_state"])
    if update["span"] > 1:
        said = [
            f"{move}. The next {update['span']:,} rewards, discounted, add up to",
            f"{number(update['reward'])}, and it is then at {there}.",
        ]
    else:
        said = [f"{move}, gets a reward of {number(update['reward'])} and lands on {there}."]
    if update["source_state"] == NO_STATE:
        said.append("The episode ends.")
    elif not exercise.table_suffices:
        next_value = format_entry(*update[["source_state", "source_action", "bootstrap"]].item())
        said.append(f"It values what follows at {next_value}.")
    elif exercise.next_action != NO_ACTION:
        said.append(f"Next it takes {maze.glyphs[exercise.next_action]}.")
    settings = [f"α = {number(exercise.rate)}", f"γ = {number(exercise.agent['gamma'])}"]
    if "mean" in exercise.ahead:
        settings.append(f"ε = {number(step['epsilon'])}")
    return f"Step {step['step']:,}, {_learner(exercise)}. {' '.join(said)} {', '.join(settings)}."


def table(exercise: Exercise, format_entry: EntryFormatter = _format_entry) -> list[str]:
    """Double Q's is the mean of two, so only the value that it updates is given."""
    maze = exercise.maze
    if exercise.agent.algorithm.bootstrap == "twin":
        old_value = format_entry(*exercise.update[["state", "action", "before"]].item())
        return [f"{entry(exercise)} = {old_value}"]
    cells = {
        f"Q({maze.cell_name(state)})": [
            f"{maze.glyphs[action]} {format_entry(state, action, value)}"
            for action, value in enumerate(row.tolist())
        ]
        for state, row in exercise.rows.items()
    }
    left, width = max(map(len, cells)), max(len(one) for row in cells.values() for one in row)
    across = max((_WIDTH - left - 4) // (width + 3), 1)
    return [
        "   ".join([("" if index else name).ljust(left), *(one.ljust(width) for one in part)])
        for name, row in cells.items()
        for index, part in enumerate(batched(row, across, strict=False))
    ]


def question(exercise: Exercise) -> str:
    return f"What is {entry(exercise)} after this update?"


def entry(exercise: Exercise) -> str:
    maze, update = exercise.maze, exercise.update
    name = "AB"[update["twin"]] if exercise.agent.algorithm.bootstrap == "twin" else "Q"
    return f"{name}({maze.cell_name(update['state'])} {maze.glyphs[update['action']]})"


def working(exercise: Exercise) -> list[str]:
    update = exercise.update
    reward, before, target = (number(update[name]) for name in ("reward", "before", "target"))
    ahead, error, old = (_operand(update[name]) for name in ("bootstrap", "error", "before"))
    return [
        f"target = {reward} + {number(update['discount'])} × {ahead} = {target}",
        f"δ = {target} − {old} = {number(update['error'])}",
        f"{entry(exercise)} = {before} + {number(exercise.rate)} × {error}"
        f" = {number(exercise.answer)}",
    ]


def write_worksheet(exercises: Sequence[Exercise], seed: int, path: Path) -> None:
    """Plain text. A form feed puts the answer key on a page of its own."""
    heading = f"{printable(exercises[0].maze.name)}, seed {seed}"
    sheet = [
        f"Worksheet: {heading}",
        "",
        "A cell is ROW,COL, from 0,0 at the top left.",
        "A value such as [3] stands for your answer to that question.",
    ]
    key = [f"Answer key: {heading}"]
    for count, exercise in enumerate(exercises, 1):
        format_entry = _hide_answers(exercises, exercise)
        statement = textwrap.wrap(facts(exercise, format_entry), _WIDTH - 4)
        asked = [*statement, "", *table(exercise, format_entry), ""]
        sheet += _numbered(count, [*asked, f"{question(exercise)}  __________"])
        key += _numbered(count, working(exercise))
    with atomic_write(path) as stream:
        stream.write("\n".join([*sheet, "\f", *key, ""]).encode())


def _hide_answers(exercises: Sequence[Exercise], current: Exercise) -> EntryFormatter:
    """Return a formatter that refers to an earlier step's question in place of its answer."""
    question_numbers = {
        exercise.update[["state", "action", "after"]].item(): question_number
        for question_number, exercise in enumerate(exercises, 1)
        if exercise.step["step"] < current.step["step"]
    }

    def format_entry(state: int, action: int, value: float) -> str:
        question_number = question_numbers.get((state, action, value))
        return f"[{question_number}]" if question_number else number(value)

    return format_entry


def number(value: float) -> str:
    return f"{value:z.4g}".replace("-", "−", int(value < 0))


def _operand(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def _learner(exercise: Exercise) -> str:
    agent = exercise.agent
    rule = agent.algorithm.title
    return rule if agent.title == rule else f"{printable(agent.title)} ({rule})"


def _numbered(count: int, lines: list[str]) -> list[str]:
    first, *rest = lines
    return ["", f"{f'{count}.':<3} {first}", *(f"    {line}".rstrip() for line in rest)]
