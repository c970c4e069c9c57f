"""What is wrong with a learner, from evidence. Remedies are not guessed here: they are tried."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tui_qlearn.analysis.aims import Aim
from tui_qlearn.analysis.grades import Grade, left_to_chance
from tui_qlearn.analysis.route import Route, stop_at_first_tie
from tui_qlearn.analysis.study import Diagnosis, MazeStudy, grade_of_aim
from tui_qlearn.analysis.suitability import describe_mismatch
from tui_qlearn.learning.learner import LearnerView
from tui_qlearn.learning.plan import Plan
from tui_qlearn.learning.records import CUT_OFF, ENDED, REACHED_GOAL
from tui_qlearn.world.actions import first_action

SLOW_KINDS = ("long-route", "low-return")
"""The findings on arrows that do arrive, or that need not."""

_ENOUGH_SUCCESS, _LONG_ROUTE, _LITTLE_EPSILON = 0.8, 1.5, 0.011
# A shortfall in return, as a share of what is at stake: with a goal to aim at, and without.
_LOW_RETURN, _LOW_RETURN_ALONE = 0.5, 0.1


def diagnose(
    learner: LearnerView,
    route: Route,
    grade: Grade,
    study: MazeStudy,
    *,
    finished: bool,
    grader: Callable[[Aim], Grade | None] | None = None,
) -> Diagnosis | None:
    """From the learner's greedy route and grade. `finished` is whether its budget is used up.

    A caller that cannot wait for the solver gives a `grader` in place of `grade_of_aim`.
    """
    if study.fault:
        return study.fault
    if plan := learner.present.plan:
        return _from_plan(learner, plan) if finished and not plan.converged else None
    if not (finished or has_had_time(learner, study)):
        return None
    diagnosis = _diagnose_policy(learner, route, grade, study, grader)
    if diagnosis is None:
        return None
    mismatch = describe_mismatch(learner.maze, learner.layout, learner.agent, learner.history)
    return replace(diagnosis, finding=f"{diagnosis.finding} {mismatch}".strip())


def _diagnose_policy(
    learner: LearnerView,
    route: Route,
    grade: Grade,
    study: MazeStudy,
    grader: Callable[[Aim], Grade | None] | None,
) -> Diagnosis | None:
    if study.aims_at_goal and _misses_goal(grade, study):
        return _from_episodes(learner, route, study) or _from_arrows(learner, route, grade, study)
    if not study.best or not _falls_short(learner, grade, study.best, study):
        return None
    # A learner that allows for its own exploring is right to take a longer, safer way.
    aim = Aim.of(learner)
    if aim.is_optimal:
        aimed: Grade | None = study.best
    else:
        aimed = grader(aim) if grader else grade_of_aim(learner.maze, learner.layout, aim)
    return _falls_short(learner, grade, aimed, study) if aimed else None


def _from_plan(learner: LearnerView, plan: Plan) -> Diagnosis:
    if plan.change is None:
        return Diagnosis("unconverged", "It has not finished its first sweep.")
    last = f"sweep {learner.episodes:,} changed a value by {plan.change:.2g}"
    finding = f"The budget ended before it converged: {last}."
    if learner.agent["gamma"] == 1 and learner.agent.predicts and learner.agent["teacher"]:
        finding += " At gamma 1, a teacher that loops has infinite values."
    else:
        finding += " It gets a sweep for each episode of the budget."
    return Diagnosis("unconverged", finding)


def has_had_time(learner: LearnerView, study: MazeStudy) -> bool:
    """Several times the steps in which values usually travel from the goal to the start."""
    per_state = max(2_000, 40 * (study.shortest or 0)) * max(0.1 / learner.agent["alpha"], 1)
    since = learner.maze.changes[learner.layout - 1].step if learner.layout else 0
    # While its exploring dies away, it is still on its way.
    settling = learner.agent["epsilon_decay"] < 1 and learner.epsilon > max(
        learner.agent["epsilon_min"], _LITTLE_EPSILON / 10
    )
    return bool(
        learner.steps - since >= study.states * per_state and not (settling and learner.goals)
    )


def _misses_goal(grade: Grade, study: MazeStudy) -> bool:
    return grade.success < _ENOUGH_SUCCESS * study.best.success if study.best else not grade.success


def _falls_short(
    learner: LearnerView, grade: Grade, aim: Grade, study: MazeStudy
) -> Diagnosis | None:
    shortfall = aim.mean_return - grade.mean_return
    if study.aims_at_goal and not left_to_chance(learner.world):
        delay_costs = shortfall > 0 or learner.agent["gamma"] < 1
        if aim.success and delay_costs and grade.steps > _LONG_ROUTE * aim.steps:
            finding = f"Its route takes {grade.steps:,.0f} steps; it should take {aim.steps:,.0f}."
            return Diagnosis("long-route", finding)
    if shortfall > (_LOW_RETURN if study.aims_at_goal else _LOW_RETURN_ALONE) * aim.stakes + 1e-9:
        finding = f"Its arrows return {grade.mean_return:z,.4g}, not {aim.mean_return:z,.4g}."
        return Diagnosis("low-return", finding)
    return None


def _from_episodes(learner: LearnerView, route: Route, study: MazeStudy) -> Diagnosis | None:
    history, limit = learner.history, learner.maze.step_limit
    outcomes = history.recent["outcome"].tolist()
    arrived, ended, cut_off = (
        outcomes.count(outcome) / max(len(outcomes), 1)
        for outcome in (REACHED_GOAL, ENDED, CUT_OFF)
    )
    tight = limit < max(study.states, 5 * (study.shortest or 0))
    if tight and cut_off >= 0.5:
        finding = f"{cut_off:.0%} of recent episodes were cut off at {limit:,} steps."
        return Diagnosis("cut-off", finding)
    if not history.goals:
        how = f": {ended:.0%} end in a hole" if ended > 0.5 else f" in {learner.steps:,} steps"
        return Diagnosis("never-reached", f"The goal was never reached{how}.")
    if teacher := learner.agent["teacher"]:
        states = route.states[:-1]
        taught = teacher.values.reshape(learner.table.shape)[states]
        chosen = taught[np.arange(len(states)), first_action(learner.greedy[states])]
        for state in states[chosen < taught.max(axis=1)][:1]:
            where = learner.maze.cell_name(state)
            return Diagnosis(
                "untried", f"At {where} it prefers a move that the teacher seldom tries."
            )
    best = study.best.success if study.best else 0
    if learner.agent.uses("epsilon") and learner.epsilon <= _LITTLE_EPSILON and arrived < best / 2:
        finding = f"It is stuck and hardly explores: {arrived:.0%} of recent episodes arrive."
        return Diagnosis("exploration", finding)
    return None


def _from_arrows(learner: LearnerView, route: Route, grade: Grade, study: MazeStudy) -> Diagnosis:
    maze = learner.maze
    if left_to_chance(learner.world):
        best = f"; the best do in {study.best.success:.0%}" if study.best else ""
        finding = f"Its arrows reach a goal in {grade.success:.0%} of episodes{best}."
        return Diagnosis("seldom-arrives", finding)
    route = stop_at_first_tie(route, learner.greedy)
    here, there = maze.cell_name(route.last_choice), maze.cell_name(route.states[-1])
    kind, finding = {
        "goal": ("cut-off", f"Its route is longer than the cut-off at {maze.step_limit:,} steps."),
        "loop": ("loop", f"The arrows loop: {here} leads back to {there}."),
        "wall": ("loop", f"The arrows loop: {here} points into a wall."),
        "cliff": ("loop", f"The arrows loop: {here} points off the cliff."),
        "hole": ("wrong-ending", f"The arrows lead to the ending at {there}, not to the goal."),
        "undecided": ("undecided", f"The arrows stop at {here}, where the best actions tie."),
    }[route.end]
    if kind in ("loop", "undecided") and _wanders_for_free(learner, route.last_choice):
        finding = f"At gamma 1 a delay costs nothing, so the arrows stall at {here}."
    return Diagnosis(kind, finding)


def _wanders_for_free(learner: LearnerView, state: int) -> bool:
    """Whether its arrow there promises a reward, and loses none of it by leading nowhere."""
    world, action = learner.world, int(learner.table[state].argmax())
    is_free = world.mean_rewards[world.outcome[state, action]] == 0
    return bool(learner.agent["gamma"] == 1 and is_free and learner.table[state, action] > 0)
