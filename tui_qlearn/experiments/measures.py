"""What can be measured of a run: curves over its course, and single numbers at its end."""

from typing import NamedTuple

from tui_qlearn.errors import unknown
from tui_qlearn.settings.declaration import LARGEST_COUNT, Setting


class Measure(NamedTuple):
    label: str
    probed: bool = False
    """Read from the learner now and then, not averaged over its episodes."""
    noisy: bool = True
    """Whether smoothing applies."""


MEASURES = {
    "return": Measure("return per episode, while acting"),
    "steps": Measure("steps to goal, failures at the cut-off"),
    "route": Measure("steps of the greedy route, where it arrives", probed=True),
    "error": Measure("RMS error against Q*", probed=True),
    "target-error": Measure("RMS error against each learner's own aim", probed=True),
    "greedy-success": Measure("the greedy policy's chance of arriving", probed=True),
    "greedy-return": Measure("the greedy policy's expected return", probed=True),
    "arrival": Measure("share of runs whose greedy route arrives", probed=True),
    "success": Measure("share of episodes that reach a goal"),
    "goals": Measure("goals reached so far", probed=True, noisy=False),
    "falls": Measure("falls so far, off cliffs and into holes", probed=True, noisy=False),
    "estimate": Measure("estimated value of the start", probed=True),
    "epsilon": Measure("epsilon", probed=True, noisy=False),
}
MAIN_MEASURES = ("return", "steps", "route", "error")

STATISTICS = {
    "return": "mean return, all episodes",
    "final-return": "mean return, last 100",
    "steps": "mean steps to goal",
    "goals": "goals reached",
    "success": "share reaching a goal",
    "route": "greedy route's steps",
    "arrival": "share of routes arriving",
    "settled": "route arrives from",
    "error": "error against Q*",
    "target-error": "error against its own aim",
    "greedy-success": "greedy chance of arriving",
    "greedy-return": "greedy expected return",
    "falls": "falls",
    "estimate": "value of the start",
}
"""Each is one number for a whole run."""
CURVE_NEEDED = {"steps": "steps", "settled": "arrival"}
"""The statistics that are read from a measure's curve."""
ERRORS = ("error", "target-error")
MEASURE_NEEDED = CURVE_NEEDED | {name: name for name in ERRORS}
"""Those that a comparison has only if it was asked for a measure."""
SHARES = ("arrival", "success", "greedy-success")
RETURNS = ("return", "final-return", "greedy-return")
LENGTHS = ("steps", "route")
TRAINING_STATISTICS = ("return", "final-return", "steps", "goals", "success", "falls")
"""Those of the episodes taken during training. A planner has none."""
LOWER_IS_BETTER = (*LENGTHS, "settled", "falls", *ERRORS)

DEFAULT_SEEDS = 30
"""Where the point is to compare."""
SEEDS = Setting("seeds", "integer", 1, "How many seeds to run, counting up from --seed", 1, 10**6)
SMOOTH = Setting(
    "smooth",
    "integer",
    None,
    "Average each curve over this many episodes, or steps for a budget in steps",
    1,
    LARGEST_COUNT,
)
TRIAL_SECONDS = Setting(
    "trial-seconds",
    "number",
    2.0,
    "About how long to try remedies for an agent that fails; 0 is never",
    0,
    86_400,
)


def direction(statistic: str) -> int:
    """1 where more is better, -1 where less is, and 0 where neither is."""
    if statistic == "estimate":
        return 0
    return -1 if statistic in LOWER_IS_BETTER else 1


def known(name: str, valid: dict[str, Measure] | dict[str, str]) -> str:
    if name not in valid:
        raise unknown("measure", name, valid)
    return name
