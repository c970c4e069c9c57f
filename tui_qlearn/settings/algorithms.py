"""Each learning algorithm, declared once. Other code reads these facts and never tests a name."""

from dataclasses import dataclass
from typing import Literal

BootstrapKind = Literal["max", "next-action", "mean", "twin"]
"""What a target reads in the next state: the best value, the value of the action taken next,
the mean under the policy, or the second table's value of the first table's best action."""

Updates = Literal["one", "window", "episode", "traces", "planned", "queued", "state"]
"""Which values a step changes: its own, one from n steps ago, all of an episode's when that
finishes, all that have a trace, its own and then some that it remembers, those at the head of a
queue, or all of one state's."""

BacksUp = Literal["best", "improving-policy", "fixed-policy"]
"""Whose value a planner gives a state."""

_STEP_SIZE = ("alpha", "alpha_power")
_SCHEDULE = ("epsilon_decay", "epsilon_min", "c")
_ACTING = ("policy", "epsilon", "temperature", "teacher", *_SCHEDULE)


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    section: str
    """In Sutton and Barto, Reinforcement Learning, 2018."""
    summary: str
    bootstrap: BootstrapKind
    on_policy: bool
    """Whether it aims at the values of the policy that it follows, and not at Q*."""
    rule: str = ""
    """A learner's function, as module.function within learning/compiled/rules."""
    backs_up: BacksUp | None = None
    """What a planner has in place of a rule."""
    updates: Updates = "one"
    settings: tuple[str, ...] = ()
    """Those that it reads, beyond the common ones."""
    ignores: tuple[str, ...] = ()
    """The common settings that it does not read."""
    keeps: tuple[str, ...] = ()
    """The optional parts of the kernel's Memory that its rule uses."""

    @property
    def plans(self) -> bool:
        """Whether it reads the world's rules, and never acts."""
        return self.backs_up is not None

    def reads(self, key: str) -> bool:
        return key in self.settings or not (key in _OWN_SETTINGS or key in self.ignores)


_DECLARED = (
    Algorithm(
        "q-learning",
        "Q-learning",
        "6.5",
        "Learns from the best next action, whichever action it takes next.",
        rule="one_step.q_learning",
        bootstrap="max",
        on_policy=False,
    ),
    Algorithm(
        "sarsa",
        "SARSA",
        "6.4",
        "Learns from the action that it takes next, so it allows for its own exploring.",
        rule="one_step.sarsa",
        bootstrap="next-action",
        on_policy=True,
    ),
    Algorithm(
        "expected-sarsa",
        "Expected SARSA",
        "6.6",
        "Learns from the mean over the actions that it might take next.",
        rule="one_step.expected_sarsa",
        bootstrap="mean",
        on_policy=True,
    ),
    Algorithm(
        "double-q",
        "Double Q",
        "6.7",
        "One table picks the best next action and another values it, so luck counts for less.",
        rule="double.double_q",
        bootstrap="twin",
        on_policy=False,
        keeps=("twins",),
    ),
    Algorithm(
        "n-step-sarsa",
        "n-step SARSA",
        "7.2",
        "SARSA that adds up n rewards before it reads a value.",
        rule="returns.n_step_sarsa",
        bootstrap="next-action",
        on_policy=True,
        updates="window",
        settings=("n",),
        keeps=("live",),
    ),
    Algorithm(
        "monte-carlo",
        "Monte Carlo",
        "5.4",
        "Waits for the end of the episode, and learns from the whole return.",
        rule="returns.monte_carlo",
        bootstrap="next-action",
        on_policy=True,
        updates="episode",
        keeps=("live", "marks"),
    ),
    Algorithm(
        "sarsa-lambda",
        "SARSA(λ)",
        "12.7",
        "SARSA that shares each TD error with the moves that led up to it.",
        rule="traces.sarsa_lambda",
        bootstrap="next-action",
        on_policy=True,
        updates="traces",
        settings=("lambda",),
        keeps=("live",),
    ),
    Algorithm(
        "q-lambda",
        "Q(λ)",
        "12.10",
        "Q-learning that shares each TD error with the greedy moves that led up to it.",
        rule="traces.q_lambda",
        bootstrap="max",
        on_policy=False,
        updates="traces",
        settings=("lambda",),
        keeps=("live",),
    ),
    Algorithm(
        "dyna-q",
        "Dyna-Q",
        "8.2",
        "Q-learning that also replays remembered moves after each step.",
        rule="dyna.dyna_q",
        bootstrap="max",
        on_policy=False,
        updates="planned",
        settings=("planning",),
        keeps=("model", "marks"),
    ),
    Algorithm(
        "dyna-q-plus",
        "Dyna-Q+",
        "8.3",
        "Dyna-Q with a bonus for long-untried moves, so it notices when the world changes.",
        rule="dyna.dyna_q_plus",
        bootstrap="max",
        on_policy=False,
        updates="planned",
        settings=("planning", "kappa"),
        keeps=("model", "marks"),
    ),
    Algorithm(
        "prioritized-sweeping",
        "Prioritized sweeping",
        "8.4",
        "Replays first the remembered moves whose values are furthest out.",
        rule="prioritized.prioritized_sweeping",
        bootstrap="max",
        on_policy=False,
        updates="queued",
        settings=("planning", "theta"),
        keeps=("model", "marks", "queue"),
    ),
    Algorithm(
        "off-policy-monte-carlo",
        "Off-policy Monte Carlo",
        "5.7",
        "Learns the greedy policy's returns from exploring episodes, by weighting them.",
        rule="importance.off_policy_monte_carlo",
        bootstrap="max",
        on_policy=False,
        updates="episode",
        ignores=_STEP_SIZE,
        keeps=("live", "weights"),
    ),
    Algorithm(
        "value-iteration",
        "Value iteration",
        "4.4",
        "Knows the rules, and gives each state the value of its best action, sweep after sweep.",
        backs_up="best",
        bootstrap="max",
        on_policy=False,
        updates="state",
        settings=("sweeps", "theta"),
        ignores=(*_STEP_SIZE, *_ACTING),
    ),
    Algorithm(
        "policy-iteration",
        "Policy iteration",
        "4.3",
        "Knows the rules. It evaluates a policy, makes that greedy, and evaluates it again.",
        backs_up="improving-policy",
        bootstrap="mean",
        on_policy=False,
        updates="state",
        settings=("sweeps", "theta", "evaluations"),
        ignores=(*_STEP_SIZE, *_ACTING),
    ),
    Algorithm(
        "policy-evaluation",
        "Policy evaluation",
        "4.1",
        "Knows the rules, and works out the values of a random policy, or of a teacher's.",
        backs_up="fixed-policy",
        bootstrap="mean",
        on_policy=True,
        updates="state",
        settings=("sweeps", "theta"),
        ignores=(*_STEP_SIZE, *_SCHEDULE),
    ),
)

ALGORITHMS = {algorithm.name: algorithm for algorithm in _DECLARED}
_OWN_SETTINGS = {*algorithm.settings for algorithm in _DECLARED}


def owners_of(key: str) -> list[str]:
    """The algorithms that declare a setting as their own. None, if it is a common one."""
    return [name for name, algorithm in ALGORITHMS.items() if key in algorithm.settings]
