"""A planner's panel in words: the Bellman sum of this step's backup, and how far it has got."""

from typing import NamedTuple

import numpy as np

from tui_qlearn.display.spans import Line, first_that_fits, without_spaces
from tui_qlearn.learning.plan import Backup, Plan
from tui_qlearn.learning.records import Records
from tui_qlearn.maze.model import Maze
from tui_qlearn.timeline.snapshot import PanelShot
from tui_qlearn.ui.numbers import fixed, plain, squeezed
from tui_qlearn.wording import counted
from tui_qlearn.world.model import ENDS, RESTARTS, World


class Outcome(NamedTuple):
    chance: float
    reward: float
    ahead: float
    states: list[int]
    """Where `ahead` was read: nowhere after an ending, and at every start after a fall."""


def outcomes(world: World, backup: Backup, action: int) -> list[Outcome]:
    """The likeliest first."""
    own = world._replace(coins=world.coins[world.kind[backup.state]][None])
    chances, rewards, found = own.odds[0, action], world.mean_rewards, []
    for move, ahead in enumerate(backup.ahead[: len(chances)].tolist()):
        outcome, landing = world.outcome[backup.state, move], world.next_state[backup.state, move]
        states = [] if world.effects[outcome] & ENDS else [int(landing)]
        if world.effects[outcome] & RESTARTS:
            states = (world.starts - world.starts[0] + landing).tolist()
        if chances[move]:
            found.append(Outcome(chances[move], rewards[outcome], ahead, states))
    return sorted(found, key=lambda one: -one.chance)


def states_read(world: World, backup: Backup) -> list[int]:
    every = (*outcomes(world, backup, action) for action in range(world.actions))
    return sorted({*outcome.states for outcome in every})


def explain_backup(
    maze: Maze, world: World, shot: PanelShot, shown: int, width: int, height: int
) -> tuple[Line, list[Line]]:
    """A title and rows: a sum for each action if they fit, or else the terms of one."""
    assert shot.plan
    backup, updates = shot.plan.backup, shot.recent.updates
    if backup is None:
        why = "it has converged" if shot.plan.converged else "n takes the next"
        return [("this step", "muted")], [[(f"no backup: {why}", "muted")]]
    step, ordered = shot.recent.steps[-1], np.sort(updates, order="action")
    title: Line = [(f"backup of {maze.cell_name(backup.state)}", "muted")]
    every = [outcomes(world, backup, action) for action in range(world.actions)]
    if len(every) < height and all(len(one) == 1 for one in every):
        rows = [
            _whole_sum(maze, step, update, one[0], backup, width)
            for update, one in zip(ordered, every, strict=True)
        ]
    else:
        update = updates[shown]
        title += [("  ", "muted"), (". ,", "key"), (" other actions", "muted")]
        rows = _terms(maze, update, every[update["action"]], width, max(height - 2, 1))
        rows.append(_action_values(maze, ordered, update["action"], width))
    rows.append(_state_value(maze, shot, step, backup, width))
    if len(rows) < height:
        rows.insert(0, _equation(width))
    return title, rows[-height:] if height else []


def _equation(width: int) -> Line:
    wordings = ("Bellman equation: Q = Σ chance × (r + γ × V(next))", "Q = Σ chance × (r + γ × V)")
    return first_that_fits(width, *([(one, "muted")] for one in wordings))


def _source(maze: Maze, outcome: Outcome) -> str:
    if len(outcome.states) == 1:
        return f"V({maze.cell_name(outcome.states[0])})"
    return "V(starts)" if outcome.states else "ends"


def _whole_sum(
    maze: Maze, step: np.void, update: np.void, outcome: Outcome, backup: Backup, width: int
) -> Line:
    action, share = update["action"], backup.shares[update["action"]]
    role = "title" if step["greedy"] >> action & 1 else "text"
    name, source = maze.glyphs[action], (f"  {_source(maze, outcome)}", "muted")
    worked: Line = [
        (f"{plain(outcome.reward)} + {plain(update['discount'])} × ", "text"),
        (fixed(outcome.ahead), "term"),
        (" = ", "text"),
        (fixed(update["after"]), role),
    ]
    policy = (f"  π {plain(share, 3)}" if backup.shares.any() else "", "accent")
    return first_that_fits(
        width,
        [(f"Q({name}) = ", role), *worked, source, policy],
        [(f"{name} ", role), *worked, source, policy],
        [(f"{name} ", role), *worked, policy if policy[0] else source],
        [(f"{name} ", role), *worked],
    )


def _terms(maze: Maze, update: np.void, found: list[Outcome], width: int, room: int) -> list[Line]:
    listed, rows = found if len(found) <= room else found[: max(room - 1, 1)], []
    for place, one in enumerate(listed):
        lead = ("     + " if place else f"Q({maze.glyphs[update['action']]}) = ", "muted")
        term: Line = [
            (f"{plain(one.chance, 3)} × ({plain(one.reward)} + ", "text"),
            (f"{plain(update['discount'])} × ", "text"),
            (fixed(one.ahead), "term"),
            (")", "text"),
        ]
        tight, source = without_spaces(term), _source(maze, one)
        rows.append([[lead, *part, (end, "muted")] for part, end in (
            (term, f"  {source}"), (tight, f" {source}"), (tight, "")
        )])  # fmt: skip
    # One wording for all the terms, so that they line up.
    fitting = max(one.index(first_that_fits(width, *one)) for one in rows)
    lines = [one[fitting] for one in rows]
    if len(listed) < len(found):
        lines.append([(f"     + {len(found) - len(listed):,} less likely", "muted")])
    return lines


def _action_values(maze: Maze, updates: Records, shown: int, width: int) -> Line:
    room = min(max((width - 2) // len(updates) - 2, 3), 7)
    line: Line = [("Q", "muted")]
    for action, value in enumerate(updates["after"].tolist()):
        number = fixed(value) if len(fixed(value)) <= room else squeezed(value, room)
        gap = "" if maze.has_map else ":"
        line.append(
            (f" {maze.glyphs[action]}{gap}{number}", "title" if action == shown else "text")
        )
    return line


def _state_value(maze: Maze, shot: PanelShot, step: np.void, backup: Backup, width: int) -> Line:
    how = "max Q" if shot.agent.algorithm.bootstrap == "max" else "Σ π × Q"
    new, old = (fixed(step["q_after"]), "title"), (f", was {fixed(step['q_before'])}", "muted")
    return first_that_fits(
        width,
        [(f"V({maze.cell_name(backup.state)}) = {how} = ", "muted"), new, old],
        [(f"V = {how} = ", "muted"), new, old],
        [(f"V = {how} = ", "muted"), new],
    )


def sweeps_line(shot: PanelShot, plan: Plan, width: int) -> Line:
    if plan.converged:
        done: Line = [("converged", "good"), (f" in {shot.history.episodes:,} sweeps", "text")]
        return first_that_fits(width, [*done, (f", {plan.backups:,} backups", "muted")], done)
    number = shot.recent.steps["episode"][-1:].tolist() if plan.backup else []
    sweep: Line = [("sweep ", "muted"), (f"{(number or [shot.history.episodes + 1])[0]:,}", "text")]
    if plan.change is None:
        return sweep
    change, last = (fixed(plan.change), "text"), f"{shot.history.episodes:,}"
    return first_that_fits(
        width,
        [*sweep, (f"  largest change in sweep {last}: ", "muted"), change],
        [*sweep, ("  largest change ", "muted"), change],
        [*sweep, ("  Δ ", "muted"), change],
    )


def policy_lines(shot: PanelShot, plan: Plan) -> list[Line]:
    """Whose values the sweeps are working out."""
    backs_up, number = shot.agent.algorithm.backs_up, plan.improvements + 1
    if backs_up == "best":
        return [[("works out the optimal values", "muted")]]
    if backs_up == "fixed-policy":
        whose = "the teacher's" if shot.agent["teacher"] else "the random"
        return [[(f"evaluates {whose} policy", "muted")]]
    if plan.improved:
        return [[(f"policy improved in {counted(plan.improved, 'state')}", "warn")]]
    doing = f"policy {number:,} is stable" if plan.converged else f"evaluating policy {number:,}"
    return [[(doing, "muted")]]
