"""The verdict on a whole script: which of its tables is the learner's, and how it explores."""

from dataclasses import replace
from math import isclose
from typing import NamedTuple

import numpy as np

from tui_qlearn.audit.examination import Examination
from tui_qlearn.audit.faults import examine
from tui_qlearn.audit.script import Script, Written
from tui_qlearn.audit.updates import ScriptUpdates, align
from tui_qlearn.audit.verdicts import GRADES, Expectation, Verdict
from tui_qlearn.errors import InputError
from tui_qlearn.settings.algorithms import ALGORITHMS
from tui_qlearn.world.actions import rank_actions
lazy from tui_qlearn.analysis.grades import grade_policy
lazy from tui_qlearn.analysis.study import study_maze

_MOST_TABLES = 8
_GRADE = (
    "Its last greedy policy reaches a goal {greedy_success:.0%} of the time, for a return of "
    "{greedy_return:.4g}. The best policy: {best_success:.0%} and {best_return:.4g}."
)
_NO_STEPS = (
    "No step was seen. It needs an environment whose step(action) returns the next state, the "
    "reward and whether it is done, or else a call of tq.observe(...) for each step."
)


class Judgement(NamedTuple):
    verdict: Verdict
    exam: Examination | None
    """Of the table that the verdict is on, if there is one."""


def judge(
    script: Script, expected: Expectation | None = None, table: str | None = None
) -> Judgement:
    named = [one for one in script.tables if not table or _is_called(one, table)]
    busiest = sorted(range(len(named)), key=lambda at: -len(named[at].writes))[:_MOST_TABLES]
    exams = [
        Examination(updates, expected)
        for at in sorted(busiest)
        if len(named[at].writes) and (updates := align(script, named[at]))
    ]
    found = {one: _unless_shared(examine(one), one, exams) for one in exams}
    if expected:
        found = {one: _against(expected, verdict, one) for one, verdict in found.items()}
    exam = max(found, key=lambda one: _weight(found[one], one), default=None)
    verdict = found[exam] if exam else _without_updates(script, table)
    notes = list(verdict.notes)
    if script.stop == "capped":
        notes.append(f"Only its first {len(script.steps):,} steps were run (--steps).")
    if exam:
        verdict = replace(verdict, grades=_grades(exam, verdict.gamma))
        notes += [_GRADE.format(**verdict.grades)] if verdict.grades else []
        notes += _exploration(exam.updates)
    others = {one.message for one in found.values() if one.rule and one.rule != verdict.rule}
    notes += [f"It trains another table too: {message}" for message in sorted(others)]
    finding = verdict.finding
    if script.trouble:
        settled = verdict.verdict != "unclear" or verdict.rule
        finding = f"{finding} {script.trouble}" if settled else script.trouble
        notes += [] if settled or not len(script.steps) else [verdict.finding]
    verdict = replace(
        verdict,
        script=script.path,
        finding=finding,
        notes=tuple(notes),
        troubled=verdict.troubled or bool(script.trouble),
    )
    return Judgement(verdict, exam)


def _is_called(table: Written, name: str) -> bool:
    """`agent.q` is also `self.q` and `q`."""
    return name.split(".")[-1] in table.name.split(".")


def _unless_shared(verdict: Verdict, exam: Examination, exams: list[Examination]) -> Verdict:
    """What one table lacks, another may hold."""
    if verdict.fault == "formula" and verdict.gamma is None:
        name = exam.updates.source.name
        for one in exams:
            rows, columns = one.updates.table.final.shape
            if one.updates.source.name != name and min(rows - 1, columns) > 1 and not one.counts:
                finding = f"'{name}' follows no rule, but may not be its table. Use --table."
                return Verdict("unclear", finding)
    if verdict.fault == "skipped-update" and verdict.step:
        own = exam.updates.written
        for other in (one.updates.written for one in exams):
            if other[verdict.step - 1] and not other[own].all():
                finding = "Two tables share its updates, as in Double Q, which cannot be judged."
                return Verdict("unclear", finding)
    return verdict


def _against(expected: Expectation, verdict: Verdict, exam: Examination) -> Verdict:
    """A valid learner is at fault if it is not the one that was asked for."""
    if verdict.verdict != "correct":
        return verdict
    rule = expected.rule if expected.rule in exam.rules else verdict.rule
    found = {"alpha": verdict.alpha or 0.0, "gamma": verdict.gamma or 0.0}
    wrong = [
        f"{key} {value:g}"
        for key, value in expected.settings.items()
        if not isclose(found[key], value, rel_tol=1e-3)
    ]
    if rule != expected.rule:
        wrong.insert(0, ALGORITHMS[expected.rule].title)
    if not wrong:
        return replace(verdict, rule=rule)
    finding = f"a valid rule, but the assignment asks for {' and '.join(wrong)}."
    if (found["gamma"], found["alpha"]) == tuple(map(expected.settings.get, found)):
        finding += " Alpha and gamma are swapped."
    step = exam.first_departure(expected.rule, **expected.settings)
    return exam.fault("not-as-expected", step, finding, replace(verdict, rule=rule))


def _weight(verdict: Verdict, exam: Examination) -> tuple[int, bool, int]:
    """A table that follows a rule, or slips from one, outranks counts, policies and models."""
    updates, rank = exam.updates, 0
    if verdict.rule and verdict.verdict != "unclear":
        rank = 4 if verdict.verdict == "correct" else 3 if verdict.fault == "not-as-expected" else 5
    elif verdict.rule or verdict.fault:
        rank = 2 if verdict.rule else 1
    on_its_cell = updates.written & (updates.column == updates.action)
    return rank, not exam.counts, 0 if rank else int(on_its_cell.sum())


def _without_updates(script: Script, table: str | None) -> Verdict:
    if not len(script.steps):
        return Verdict("unclear", _NO_STEPS)
    steps = f"{len(script.steps):,} steps"
    if script.observed and script.had_its_chance and not (table or script.steps["reward"].any()):
        finding = f"It saw no reward in {steps}, so it had nothing to learn from. Explore more."
        return Verdict("fault", finding, fault="never-rewarded")
    if table:
        names = ", ".join(sorted({one.name for one in script.tables})) or "nothing"
        return Verdict("unclear", f"It never assigns into '{table}', only into {names}.")
    return Verdict(
        "unclear",
        f"It took {steps}, but no assignment to a table, such as Q[s][a] = ..., was seen.",
    )


def _grades(exam: Examination, gamma: float | None) -> dict[str, float]:
    """Of the table where the recording ends, if the world is known."""
    if not (mapped := exam.world.known):
        return {}
    table, maze = exam.updates.table, mapped.maze
    final = mapped.table(table.at(np.arange(len(table.rows)), len(table.writes)), table.default)
    layout = maze.layout_at(len(mapped.state))
    try:
        own = grade_policy(maze, layout, rank_actions(np.nan_to_num(final))[1])
        best = study_maze(maze, min(gamma or 1.0, 1.0), layout).best
    except InputError:
        return {}
    figures = (own.success, own.mean_return, best.success, best.mean_return) if best else ()
    return dict(zip(GRADES, figures, strict=False))


def _exploration(updates: ScriptUpdates) -> list[str]:
    """Epsilon, as the share of choices that passed over a better action."""
    # The action may have been chosen before the last update, or after it.
    here, earlier = updates.here, updates.table.at(updates.state, np.maximum(updates.moment - 1, 0))
    worse = (here < here.max(1, keepdims=True)) & (earlier < earlier.max(1, keepdims=True))
    passed_over = updates.pick(worse, updates.action)[:, 0]
    known = updates.written & (updates.state >= 0)
    steps = np.flatnonzero(known & worse.any(1))
    notes = []
    if len(steps) >= 200:
        early, late, whole = (
            min(passed_over[part].sum() / worse[part].mean(1).sum(), 1)
            for part in (steps[: len(steps) // 4], steps[-len(steps) // 4 :], steps)
        )
        falls = early - late > max(8 / len(steps) ** 0.5 * early**0.5, 0.02)
        amount = f"falling from about {early:.2f} to {late:.2f}" if falls else f"about {whole:.2f}"
        notes.append(f"It explores like ε-greedy with ε {amount}.")
        if late > 0.6:
            notes.append(
                "To the end, it mostly ignores its table. If that is not meant, check that actions "
                "are chosen from the present state's row, and that the test on ε is not reversed."
            )
    tied = known & ~worse.any(1)
    if tied.sum() > 30 and np.mean(updates.action[tied] == 0) > 0.5 + 0.5 / here.shape[1]:
        notes.append("Ties go to the first action, which can slow down exploring.")
    return notes
