"""One step in words and numbers, from the kernel's records."""

from itertools import compress

import numpy as np

from tui_qlearn.display.spans import Line, first_that_fits, most_needed, without_spaces
from tui_qlearn.learning import records
from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.records import NO_STATE, Records
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.tiles import CLIFF, GOAL, HOLE, MOVES, WALL
from tui_qlearn.timeline.snapshot import PanelShot
from tui_qlearn.ui.numbers import fixed, plain, squeezed, told_apart
from tui_qlearn.world.actions import NO_ACTION
from tui_qlearn.world.model import WINS, Values

_LANDINGS = {WALL: "bumped, still at", CLIFF: "fell, back to", GOAL: "goal at", HOLE: "hole at"}


def explain(maze: Maze, shot: PanelShot, shown: int, width: int, height: int) -> list[Line]:
    """At most `height` lines: the least needed go first."""
    agent, step, updates = shot.agent, shot.recent.steps[-1], shot.recent.updates
    ranked = [(0, _choice(maze, agent, step, width)), (1, _result(maze, step, width))]
    if step["how"] in (records.BY_UCB, records.BY_BOLTZMANN):
        ranked.insert(1, (2, _scores(maze, step, width)))
    if len(updates):
        update = updates[shown]
        # Without its remark, an update of another move would pass for this step's own.
        elsewhere = shown or update["state"] != step["state"] or update["action"] != step["action"]
        remarks = _remarks(maze, agent, updates, shown)
        if change := _describe_greedy_change(maze, shot, shown):
            remarks.append([(change, "warn")])
        ranked += [
            (3, _bootstrap(maze, agent, update, width)),
            (0, _target(update, width)),
            (5, error_line(agent, update, width)),
            (0, _new_value(maze, agent, update, width)),
            *((1 if elsewhere else 4, line) for line in remarks),
        ]
    else:
        why = {
            "episode": "waits for the episode's end",
            "queued": "the queue is empty" if agent["planning"] else "planning is 0",
        }.get(agent.algorithm.updates, f"waits for {agent['n']} rewards")
        ranked.append((0, [(f"no update yet: {why}", "muted")]))
    return most_needed(ranked, height)


def error_line(agent: Agent, update: np.void, width: int, worked: bool = True) -> Line:
    """A whole return's error is not a TD error. Traces all share that of the step's own move."""
    value = (_error_text(update), "term")
    names = ("error",) if agent.algorithm.updates == "episode" else ("TD error δ", "δ")
    wordings = [f"{name} = " for name in names]
    if worked:
        own = update["error"] == update["target"] - update["before"]
        wordings.insert(0, f"{names[0]} = target − Q = " if own else f"the step's {names[0]} = ")
    return first_that_fits(width, *([(wording, "muted"), value] for wording in wordings))


def log_line(maze: Maze, step: np.void, width: int) -> Line:
    """In one role, because the log scrolls on every step and each change of style costs bytes."""
    here, there = maze.cell_name(step["state"]), maze.cell_name(step["next_state"])
    if step["how"] == records.BY_PLANNING:
        change = f"V {fixed(step['q_before']):>7} to {fixed(step['q_after']):<7}"
        text = f"{step['step']:>7,} {here:>5} {change}"
        return [(f"{text} flipped", "text") if step["flipped"] else (text, "muted")]
    move = f"{here:>5} {maze.glyphs[step['action']]} {there:<5}"
    change = (
        ""
        if not step["updates"]
        else f"  {fixed(step['q_before']):>7} to {fixed(step['q_after']):<7}"
    )
    tile = _met(maze, step)
    happened = {
        "explored": records.explored(np.asarray(step)),
        "steered": step["how"] == records.BY_HAND,
        "slipped": step["move"] != step["action"] and maze.has_map,
        "fell": tile == CLIFF,
        "picked up": _gains(maze, step),
        "goal" if tile == GOAL else "ended": step["terminated"],
        "cut off": step["truncated"],
        "flipped": step["flipped"],
    }
    notes = "  " + " ".join(word for word, true in happened.items() if true)
    text = f"{step['step']:>7,} {move} {plain(step['reward']):>5}{change if width >= 68 else ''}"
    return [(text + notes, "text" if notes.strip() else "muted")]


def _choice(maze: Maze, agent: Agent, step: np.void, width: int) -> Line:
    best = "".join(maze.glyphs[at] for at in range(len(maze.actions)) if step["greedy"] >> at & 1)
    whose = "teacher's " if agent["teacher"] else ""
    by_value = (
        f"{whose}tie of {best}" if len(best) > 1 else "teacher's choice" if whose else "greedy"
    )
    why = {
        records.BY_VALUE: by_value,
        records.BY_EXPLORING: f"exploring, ε {plain(step['epsilon'], 3)}",
        records.BY_UCB: f"{whose}top UCB score",
        records.BY_BOLTZMANN: f"by {whose or 'the '}odds",
        records.BY_CHANCE: "random policy",
        records.BY_HAND: "steered by you",
    }[step["how"]]
    reason = (why, "warn" if records.explored(np.asarray(step)) else "text")
    place, action = (f"at {maze.cell_name(step['state'])} ", "text"), step["action"]
    return first_that_fits(
        width,
        [
            place,
            ("chose ", "muted"),
            (
                f"{maze.glyphs[action] if maze.has_map else 'action'} {maze.actions[action]}: ",
                "title",
            ),
            reason,
        ],
        [place, (f"{maze.glyphs[action]} ", "title"), reason],
    )


def _scores(maze: Maze, step: np.void, width: int) -> Line:
    odds, actions = step["how"] == records.BY_BOLTZMANN, len(maze.actions)
    label = "" if width < 9 * actions else "odds " if odds else "scores "
    line = [(label, "muted")]
    for action, score in enumerate(step["scores"][:actions].tolist()):
        room = max((width - len(label) + 1) // actions - 2, 3)
        number = f"{score:.0%}" if odds else squeezed(score, room)
        number = number if maze.has_map else f":{number}"
        line.append(
            (f"{maze.glyphs[action]}{number} ", "title" if action == step["action"] else "text")
        )
    return line


def _result(maze: Maze, step: np.void, width: int) -> Line:
    slip, tile = "", _met(maze, step)
    if step["move"] != step["action"] and maze.has_map:
        slip = f"slipped {maze.glyphs[step['move'] :][:1]}".strip() + ", "
    landing = _LANDINGS.get(tile, "ended at" if step["terminated"] else "moved to")
    if tile == HOLE and not maze.has_map:
        landing = "ended at"
    elif tile == WALL and maze.actions[step["action"]] not in MOVES:
        landing = "no effect, still at"
    there, role = maze.cell_name(step["next_state"]), "bad" if tile in (CLIFF, HOLE) else "text"
    gained = maze.state_name(step["next_state"]) if _gains(maze, step) else there
    reward, cut = plain(step["reward"]), (", cut off" if step["truncated"] else "", "warn")
    return first_that_fits(
        width,
        [(slip, "warn"), (f"{landing} {gained}", role), (f", reward {reward}", "text"), cut],
        [(slip, "warn"), (f"to {gained}", role), (f", r {reward}", "text"), cut],
        [(slip, "warn"), (f"{landing} {there}", role), (f", reward {reward}", "text"), cut],
        [(slip, "warn"), (f"to {there}", role), (f", r {reward}", "text"), cut],
    )


def _met(maze: Maze, step: np.void) -> int:
    """The code of the tile that a step met. Any goal counts as GOAL."""
    wins = maze.world().effects.take(step["tile"], mode="wrap") & WINS
    return GOAL if wins else int(maze.outcome_tiles.take(step["tile"], mode="wrap"))


def _gains(maze: Maze, step: np.void) -> bool:
    before, after = (maze.projection.layer(step[key]) for key in ("state", "next_state"))
    return after > before and not step["terminated"]


def _bootstrap(maze: Maze, agent: Agent, update: np.void, width: int) -> Line:
    """The term in which the learners differ."""
    if update["source_state"] == NO_STATE:
        return [("nothing follows an ending: ", "muted"), ("0", "term")]
    there, action = maze.cell_name(update["source_state"]), update["source_action"]
    if action == NO_ACTION:
        term, meaning = f"mean Q({there})", "over the policy"
    elif agent.algorithm.bootstrap == "twin":
        term = f"{'BA'[update['twin']]}({there} {maze.glyphs[action]})"
        meaning = f"{'AB'[update['twin']]}'s best move"
    elif agent.algorithm.bootstrap == "next-action":
        term, meaning = f"Q({there} {maze.glyphs[action]})", "its next move"
    else:
        term, meaning = f"max Q({there})", "best next move"
    worked = (f"{term} = {fixed(update['bootstrap'])}", "term")
    return first_that_fits(width, [worked, (f" {meaning}", "muted")], [worked])


def _target(update: np.void, width: int) -> Line:
    reward = plain(update["reward"]) if update["span"] == 1 else fixed(update["reward"])
    sum_of: Line = [
        (f"{reward} + {plain(update['discount'])} × ", "text"),
        (fixed(update["bootstrap"]), "term"),
        (f" = {fixed(update['target'])}", "text"),
    ]
    formula = (
        "r + γ × next"
        if update["span"] == 1
        else f"{update['span']} rewards + γ^{update['span']} × next"
    )
    return first_that_fits(
        width,
        [(f"target = {formula} = ", "muted"), *sum_of],
        [("target = ", "muted"), *sum_of],
        without_spaces([("target = ", "muted"), *sum_of]),
    )


def _new_value(maze: Maze, agent: Agent, update: np.void, width: int) -> Line:
    table = "AB"[update["twin"]] if agent.algorithm.bootstrap == "twin" else "Q"
    entry = f"{table}({maze.cell_name(update['state'])} {maze.glyphs[update['action']]}) = "
    write = told_apart(update["before"], update["after"])
    before, rate = write(update["before"]), plain(update["step_size"])
    after = (write(update["after"]), "title")
    trace = f" × {plain(update['trace'], 3)}" if update["trace"] != 1 else ""
    short = (f"{before} + {rate} × {_error_text(update)}{trace} = ", "text")
    subtrahend = f"({before})" if update["before"] < 0 else before
    long = (f"{before} + {rate} × ({write(update['target'])} − {subtrahend}) = ", "text")
    choices = [
        [(entry, "muted"), short if trace else long, after],
        [(entry, "muted"), short, after],
        [(f"{table} = ", "muted"), short, after],
        without_spaces([(f"{table} = ", "muted"), short, after]),
    ]
    if write is not fixed:
        change = update["after"] - update["before"]
        nudge = f"{fixed(update['before'])} {'+' if change > 0 else '−'} {fixed(abs(change))}"
        choices[-1:] = [[(name, "muted"), (nudge, "title")] for name in (entry, f"{table} = ")]
    return first_that_fits(width, *choices)


def _error_text(update: np.void) -> str:
    """A rounding error that changed nothing is shown as 0."""
    rounding = abs(update["error"]) < 1e-12 * abs(update["before"])
    return fixed(0 if rounding and update["before"] == update["after"] else update["error"])


def _remarks(maze: Maze, agent: Agent, updates: Records, shown: int) -> list[Line]:
    update, remarks = updates[shown], []
    entry = f"{maze.cell_name(update['state'])} {maze.glyphs[update['action']]}"
    if shown and agent.algorithm.updates == "planned":
        bonus = ", κ bonus" if agent.uses("kappa") else ""
        remarks.append([(f"planned: recalls {entry}{bonus}", "accent")])
    elif agent.algorithm.updates == "queued":
        more = f", {len(updates) - shown - 1:,} more: " if updates[shown + 1 :].size else ""
        remarks.append(
            [(f"from the queue: {entry}{more}", "accent"), (". ," if more else "", "key")]
        )
    elif not agent.uses("alpha"):
        remarks.append([(f"step size W/C = {plain(update['step_size'], 3)} for {entry}", "accent")])
    elif update["trace"] != 1 or (shown and agent.algorithm.updates == "traces"):
        remarks.append([(f"trace {plain(update['trace'])} credits {entry}", "accent")])
    elif update["span"] > 1:
        remarks.append([(f"credits {entry} with {update['span']:,} rewards", "accent")])
    elif len(updates) > 1 and not shown:
        kind = "planned" if agent.algorithm.updates == "planned" else "traced"
        remarks.append([(f"and {len(updates) - 1:,} {kind} updates: ", "accent"), (". ,", "key")])
    return remarks


def _describe_greedy_change(maze: Maze, shot: PanelShot, update_index: int) -> str:
    """Name the greedy actions before and after an update, or return "" if they are the same.

    The record holds only the first of each set, and counts a change of that one as a flip.
    """
    updates, q_values = shot.recent.updates[update_index:], shot.updated_rows[update_index].copy()
    state, after = updates[0]["state"], ""
    for update in updates[updates["state"] == state][::-1]:  # undo them, the last first
        after = _format_greedy_actions(maze, q_values)
        if shot.agent.algorithm.bootstrap == "twin":  # the row is the mean of two tables
            q_values[update["action"]] -= (update["after"] - update["before"]) / 2
        else:
            q_values[update["action"]] = update["before"]
    before = _format_greedy_actions(maze, q_values)
    cell, change = maze.cell_name(state), f"from {before} to {after}"
    if updates[0]["arrow_before"] != updates[0]["arrow_after"]:
        return f"arrow at {cell} flips {change}"
    # Undoing an update of a mean is subject to rounding, which can hide or invent a tie.
    is_exact = shot.agent.algorithm.bootstrap != "twin"
    return f"tie at {cell} goes {change}" if is_exact and before != after else ""


def _format_greedy_actions(maze: Maze, q_values: Values) -> str:
    is_greedy = q_values == q_values.max()
    return "·" if is_greedy.all() else "".join(compress(maze.glyphs, is_greedy))
