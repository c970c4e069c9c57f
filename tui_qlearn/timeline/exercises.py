"""One update as an exercise: its facts, its right answer, and what each usual mistake gives."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from tui_qlearn.errors import InputError
from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.records import NO_STATE
from tui_qlearn.maze.model import Maze
from tui_qlearn.world.actions import NO_ACTION
from tui_qlearn.world.model import Values
lazy from tui_qlearn.timeline.timeline import Timeline

_SEARCHED_STEPS = 1_000_000
_USUAL_COUNT, _MOST_EXERCISES = 10, 200
_SHOWN_ERROR = 1e-3
"""What working from numbers of four digits can put an answer out by, as a share of them."""
_WHOSE_TARGET = {
    "max": "That is Q-learning's target: it takes the best next value.",
    "next-action": "That is SARSA's target: it takes the value of the next action.",
    "mean": "That is Expected SARSA's target: it takes the mean over the policy.",
}


@dataclass(frozen=True, eq=False)
class Exercise:
    maze: Maze
    agent: Agent
    step: np.void
    update: np.void
    """The first that the step made."""
    rows: dict[int, Values]
    """By state, the values before the step: of the state updated, and of the one that follows."""
    next_action: int
    """What it does next, if that is known."""

    @property
    def answer(self) -> float:
        return float(self.update["after"])

    @property
    def rate(self) -> float:
        return float(self.update["step_size"] * self.update["trace"])

    @property
    def ahead(self) -> dict[str, float]:
        """The value of what follows, by each way of reading it from the table."""
        row = self.rows.get(int(self.update["source_state"]))
        if row is None or self.agent.algorithm.bootstrap == "twin":
            return {}
        ways = {"max": float(row.max())}
        if self.next_action != NO_ACTION:
            ways["next-action"] = float(row[self.next_action])
        if self.agent.uses("epsilon") and not self.agent["teacher"]:
            epsilon = self.step["epsilon"]
            ways["mean"] = float((1 - epsilon) * row.max() + epsilon * row.mean())
        return ways

    @property
    def table_suffices(self) -> bool:
        """Whether the value of what follows can be worked out, or else has to be told."""
        read = self.ahead.get(self.agent.algorithm.bootstrap, math.nan)
        return self.update["source_state"] == NO_STATE or math.isclose(
            read, self.update["bootstrap"]
        )

    def mistakes(self) -> Iterator[tuple[float, str]]:
        """The likeliest first."""
        before, reward, gamma, ahead, target, error = self.update[
            ["before", "reward", "discount", "bootstrap", "target", "error"]
        ].item()

        def toward(wrong_target: float) -> float:
            return float(before + self.rate * (wrong_target - before))

        for way, value in self.ahead.items():
            yield toward(reward + gamma * value), _WHOSE_TARGET[way]
        yield target, "That is the target. The value moves only a share α of the way to it."
        yield error, "That is the TD error δ. The new value is the old one plus α × δ."
        yield before, "That is the old value. Add α × δ to it."
        yield self.rate * error, "That is the change, α × δ. Add the old value to it."
        yield toward(reward + ahead), "That leaves out the discount γ."
        yield toward(reward), "That leaves out the value of what follows."
        yield toward(gamma * ahead), "That leaves out the reward."
        yield toward(gamma * (reward + ahead)), "That discounts the reward too."
        yield before + self.rate * target, "That adds α × target. δ is target − old value."
        yield before - self.rate * error, "The sign is wrong: δ is target − old value."
        yield -self.answer, "The sign is wrong."
        if self.update["source_state"] == NO_STATE:
            own = self.rows[int(self.update["state"])].max()
            yield toward(reward + gamma * own), "After an ending, what follows is worth 0."

    def fault(self, typed: str) -> str | None:
        """None if the guess is right. Otherwise the mistake that gives it, or an empty string."""
        if rounds_to(self.answer, typed):
            return None
        guess, update = float(read_number(typed)), self.update
        sizes = self.answer, update["before"], self.rate * update["bootstrap"]
        slack = _SHOWN_ERROR * max(map(abs, sizes))
        known: list[tuple[float, str | None]] = [(self.answer, None)]
        known += [one for one in self.mistakes() if not math.isclose(one[0], self.answer)]
        near = [one for one in known if abs(one[0] - guess) <= slack or rounds_to(one[0], typed)]
        return min(near, key=lambda one: abs(one[0] - guess))[1] if near else ""


def read_number(typed: str) -> Decimal:
    """As people type it: with a point or a decimal comma, and with either minus sign."""
    text = typed.strip().replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise InputError(f"{text} can be read in two ways. Use a point, or leave the comma out.")
    text = text.replace(",", ".")
    if not re.fullmatch(r"[-+]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})([eE][-+]?\d{1,2})?", text):
        raise InputError(f"Type a number, such as -0.75, not: {typed[:30]}")
    return Decimal(text)


def rounds_to(value: float, typed: str) -> bool:
    """Whether a guess is this value, rounded to two digits or more."""
    guess = read_number(typed)
    _, digits, exponent = guess.as_tuple()
    last_digit = 10.0 ** (int(exponent) - max(2 - len(digits), 0)) if guess else 0.0
    return abs(value - float(guess)) <= last_digit * 0.500001 + 1e-12 * abs(value)


def next_exercise(timeline: Timeline, panel: int) -> Exercise:
    """Go to just before a panel's next update, and set it as an exercise."""
    track = timeline.tracks[panel]
    if track.learner.agent.algorithm.plans:
        raise InputError("Exercises are about learners that act, and this panel is a planner.")
    with timeline.moving():
        last = min(timeline.step + _SEARCHED_STEPS, timeline.setup.last_step)
        pieces = (piece.updates for piece in track.record(last) if len(piece.updates))
        asked = next((int(updates["step"][0]) for updates in pieces), None)
        if asked is None:
            raise InputError("There is no further update to ask about.")
        track.seek(asked)
        step, update = track.recent.steps[-1].copy(), track.recent.updates[0].copy()
        next_action = int(step["next_action"])
        if next_action == NO_ACTION and asked < timeline.setup.last_step:
            track.seek(asked + 1)
            following = track.recent.steps[-1]
            if following["state"] == update["source_state"]:
                next_action = int(following["action"])
        track.seek(asked - 1)
        timeline.step, learner = asked - 1, track.learner
        states = (int(update[which]) for which in ("state", "source_state"))
        rows = {state: learner.table[state].copy() for state in states if state != NO_STATE}
        exercise = Exercise(learner.maze, learner.agent, step, update, rows, next_action)
        target = update["reward"] + update["discount"] * update["bootstrap"]
        usual = update["before"] + exercise.rate * (target - update["before"])
        if not math.isclose(usual, exercise.answer, rel_tol=1e-4, abs_tol=1e-9):
            raise InputError(f"The update of step {asked:,} does not follow the usual rule.")
    return exercise


def exercises_in(timeline: Timeline, panel: int, span: tuple[int, int] | None) -> list[Exercise]:
    """Of the updates from one step to another, or else of the next few. The timeline stays put."""
    first, last = span or (timeline.get_visible_step(panel) + 1, timeline.setup.last_step)
    if span and last - first >= _MOST_EXERCISES:
        raise InputError(f"a worksheet is limited to {_MOST_EXERCISES:,} steps")
    found: list[Exercise] = []
    with timeline.returning():
        while first <= min(last, timeline.setup.last_step) and (span or len(found) < _USUAL_COUNT):
            timeline.goto(first - 1)
            found.append(next_exercise(timeline, panel))
            first = int(found[-1].step["step"]) + 1
    if not (found := [one for one in found if one.step["step"] <= last]):
        raise InputError("those steps make no update")
    return found
