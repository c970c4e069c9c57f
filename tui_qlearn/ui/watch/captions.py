"""A panel's title and its figures, each in the longest wording that fits."""

import re

from tui_qlearn.display.chart import COLOURS
from tui_qlearn.display.spans import Line, first_that_fits, wrapped
from tui_qlearn.timeline.snapshot import PanelShot
from tui_qlearn.ui.numbers import fixed, plain
from tui_qlearn.ui.watch.backup import sweeps_line
from tui_qlearn.ui.watch.scene import Scene

_SYMBOLS = {
    "c": "c",
    "temperature": "temp",
    "n": "n",
    "lambda": "λ",
    "planning": "plan",
    "kappa": "κ",
}
_FADED = 0.001


def title_line(scene: Scene, panel: int, focused: bool, width: int) -> Line:
    shot = scene.snapshot.panels[panel]
    agent, alpha = shot.agent, plain(shot.agent["alpha"])
    if agent["alpha_power"]:
        used = shot.recent.updates["step_size"][-1:].tolist() or [1.0]
        alpha = f"1/N^{plain(agent['alpha_power'])}={plain(used[0], 2)}"
    acts = {"epsilon-greedy": f"ε {_epsilon(shot)}", "ucb": "UCB", "boltzmann": "Boltzmann"}
    rate = [f"α {alpha}"] if agent.uses("alpha") else []
    parts = [*rate, acts.get(agent["policy"], "random")] if agent.uses("policy") else []
    if agent.uses("sweeps"):
        parts.append(agent["sweeps"])
    parts += (f"{sign} {plain(agent[key])}" for key, sign in _SYMBOLS.items() if agent.uses(key))
    parts += (key for key in ("teacher", "init") if agent[key] and agent.uses(key))
    if agent["q0"]:
        parts.append(f"q0 {agent['q0'] if agent['q0'] == 'random' else plain(agent['q0'])}")
    parts = [part for part in parts if agent.title not in (part, part.replace("-", " "))]
    gamma = f"γ {plain(agent['gamma'])}"
    whole = ["", *rate, gamma, *parts[len(rate) :]]
    parts = parts if rate else whole[1:]
    tight = [re.sub(r"^(.) ", r"\1", part) for part in parts]
    panels = len(scene.snapshot.panels)
    name: Line = [
        ("▶ " if focused else "", "accent"),
        (f"{panel + 1}/{panels} " if panels > 2 or scene.zoomed else "", "muted"),
        (agent.title, f"title series{panel % len(COLOURS)}"),
    ]
    if scene.snapshot.setup.replays:  # the verdict gives the settings, as far as they are known
        return name
    return first_that_fits(
        width,
        [*name, ("  ".join(whole), "muted")],
        [*name, (" ".join(whole), "muted")],
        *(
            [*name, (" ".join(["", *tight[:count]]) + ("…" if tight[count:] else ""), "muted")]
            for count in range(len(tight), -1, -1)
        ),
    )


def _epsilon(shot: PanelShot) -> str:
    """The digits of one that has faded to nothing would only crowd out the other settings."""
    was_set = shot.epsilon in (shot.agent["epsilon"], shot.agent["epsilon_min"])
    return plain(shot.epsilon, 3) if was_set or shot.epsilon >= _FADED else f"<{_FADED}"


def episodes_line(scene: Scene, shot: PanelShot, width: int) -> Line:
    if shot.plan:
        return sweeps_line(shot, shot.plan, width)
    number = shot.recent.steps["episode"][-1:].tolist() or [1]
    mean = "–" if shot.history.mean_return is None else fixed(shot.history.mean_return)
    episode: Line = [("episode ", "muted"), (f"{number[0]:,}", "text")]
    goals: Line = []
    if scene.snapshot.maze.goals or shot.history.goals:
        goals = [("  goals ", "muted"), (f"{shot.history.goals:,}", "text")]
    falls: Line = (
        [("  falls ", "muted"), (f"{shot.history.falls:,}", "bad")] if shot.history.falls else []
    )
    return first_that_fits(
        width,
        [*episode, *goals, *falls, ("  mean return, last 100 ", "muted"), (mean, "text")],
        [*episode, *goals, *falls, ("  mean return ", "muted"), (mean, "text")],
        [*episode, *falls, ("  mean return ", "muted"), (mean, "text")],
        [*episode, *falls, (" return ", "muted"), (mean, "text")],
        [*episode, (" return ", "muted"), (mean, "text")],
        [("ep ", "muted"), episode[1], (" return ", "muted"), (mean, "text")],
    )


def diagnosis_lines(shot: PanelShot, width: int, height: int) -> tuple[list[Line], Line]:
    """The rows, and a note for the frame if they are not all. Advice is the last thing cut."""
    if not shot.diagnosis:
        return [], []
    whole = wrapped(str(shot.diagnosis), "warn", width)
    if len(whole) <= height:
        return whole, []
    finding, advice = shot.diagnosis.finding, shot.diagnosis.advice or shot.diagnosis.finding
    if not height:
        return [], [("d", "key"), (f" {advice}", "warn")]
    rows = wrapped(advice, "warn", width, height)
    return wrapped(finding, "warn", width, height - len(rows)) + rows, [
        ("d", "key"),
        (" reads it all", "warn"),
    ]
