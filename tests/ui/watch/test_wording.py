"""For every algorithm, what the inspector says that it read and did is what its rule computed.

The words are parsed, and each term is worked out again from the table as it stood.
"""

import re
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from tests.learning.making import learner_on, recorded
from tui_qlearn.maze.model import Maze
from tui_qlearn.settings.algorithms import ALGORITHMS
from tui_qlearn.settings.learning import LEARNERS
from tui_qlearn.timeline.snapshot import panel_shot
from tui_qlearn.ui.watch.backup import explain_backup
from tui_qlearn.ui.watch.inspector import explain

# Random values and much exploring keep the best, the next and the mean value apart.
MAZE = Maze(("S..", "..G"), max_steps=6, slip=0.2, rewards={"step": -0.1, "goal": 1.0})
SETTINGS = {"q0": "random", "epsilon": 0.6, "gamma": 0.9, "alpha": 0.5, "planning": 2}
NUMBER, CELL = r"\(?(-?[\d.]+(?:e-?\d+)?)\)?", r"(\d,\d)"


def text_of(lines):
    return "\n".join("".join(text for text, _ in line) for line in lines).replace("−", "-")


def state_of(name):
    return MAZE.state(tuple(map(int, name.split(","))))


def near(text):
    return approx(float(text), rel=0.006, abs=0.006)


def check_term(text, tables, coming):
    """Returns the value of the term that the words name."""
    q = tables.mean(axis=0)
    if found := re.search(rf"max Q\({CELL}\) = {NUMBER} best next move", text):
        value = q[state_of(found[1])].max()
    elif found := re.search(rf"mean Q\({CELL}\) = {NUMBER} over the policy", text):
        value = 0.6 * q[state_of(found[1])].mean() + 0.4 * q[state_of(found[1])].max()
    elif found := re.search(rf"([AB])\({CELL} (.)\) = {NUMBER} ([AB])'s best move", text):
        valuer, chooser = (tables["AB".index(found[at]), state_of(found[2])] for at in (1, 5))
        assert MAZE.glyphs.index(found[3]) == chooser.argmax()
        assert valuer[chooser.argmax()] == near(found[4])
        return valuer[chooser.argmax()]
    elif found := re.search(rf"Q\({CELL} (.)\) = {NUMBER} its next move", text):
        move = state_of(found[1]), MAZE.glyphs.index(found[2])
        assert coming in (move, None)
        value = q[move]
    else:
        assert "nothing follows an ending" in text
        return 0.0
    assert value == near(found.groups()[-1])
    return value


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learners_words_match_its_rule(name):
    learner, checked = learner_on(MAZE, name, **SETTINGS), 0
    tables = learner.present.twins.copy()
    shots = []
    for _ in range(61):
        recording = recorded(learner, 1)
        shots.append(panel_shot(MAZE, learner.agent, learner.present, recording, (0, 0), ()))
    for shot, next_shot in pairwise(shots):
        step, following = shot.recent.steps[0], next_shot.recent.steps[0]
        updates, at_first = shot.recent.updates, tables.copy()
        coming = None if step["truncated"] else (following["state"], following["action"])
        for shown, update in enumerate(updates):
            text = text_of(explain(MAZE, shot, shown, 100, 12))
            # A remembered move reads the table afresh. Others share the value read at first.
            replayed = "recalls" in text or "from the queue" in text
            ahead = check_term(text, tables if replayed else at_first, coming)
            assert ahead == approx(update["bootstrap"])

            reward, discount, _, target = re.search(
                rf"target = .* = {NUMBER} \+ {NUMBER} × {NUMBER} = {NUMBER}", text
            ).groups()
            assert float(reward) + float(discount) * ahead == near(target)
            table, cell, action, rate, after = re.search(
                rf"([QAB])\({CELL} (.)\) = \S+ \+ {NUMBER} × .* = {NUMBER}$", text, re.M
            ).groups()
            entry = int(table == "B"), state_of(cell), MAZE.glyphs.index(action)
            label, error = re.search(rf"^(.*error.*) = {NUMBER}$", text, re.M).groups()
            assert ("TD error δ" in label) == ("monte-carlo" not in name)
            if "target - Q" in label:
                assert update["target"] - tables[entry] == near(error)
            trace = re.search(rf"trace {NUMBER} credits", text)
            change = float(rate) * float(error) * (float(trace[1]) if trace else 1)
            assert tables[entry] + change == approx(float(after), abs=0.015)
            old_action = tables.mean(axis=0)[entry[1]].argmax()
            tables[entry], checked = update["after"], checked + 1
            new_action = tables.mean(axis=0)[entry[1]].argmax()
            flip = f"flips from {MAZE.glyphs[old_action]} to {MAZE.glyphs[new_action]}"
            assert (flip in text) == (old_action != new_action)
    assert checked >= 10


@pytest.mark.parametrize("name", sorted(ALGORITHMS.keys() - LEARNERS.keys()))
def test_a_planners_words_match_its_rule(name):
    planner = learner_on(MAZE, name, sweeps="in-place", evaluations=1, **SETTINGS)
    for _ in range(15):
        values = planner.present.kept("values").copy()
        shot = panel_shot(MAZE, planner.agent, planner.present, recorded(planner, 1), (0, 0), ())
        q, state = {}, shot.plan.backup.state
        for shown in range(4):
            text = text_of(explain_backup(MAZE, planner.world, shot, shown, 100, 7)[1])
            pattern = rf"{NUMBER} × \({NUMBER} \+ {NUMBER} × {NUMBER}\)  (?:V\({CELL}\)|ends)"
            action, total = MAZE.glyphs.index(re.search(r"Q\((.)\) =", text)[1]), 0.0
            for chance, reward, gamma, read, cell in re.findall(pattern, text):
                ahead = values[state_of(cell)] if cell else 0.0
                assert ahead == near(read)
                total += float(chance) * (float(reward) + float(gamma) * ahead)
            q[action] = total
        q = np.array([q[action] for action in range(4)])
        assert planner.table[state] == approx(q)
        how, new, old = re.search(rf"= (max Q|Σ π × Q) = {NUMBER}, was {NUMBER}", text).groups()
        assert values[state] == near(old)
        assert (q.max() if how == "max Q" else q @ shot.plan.backup.shares) == near(new)
