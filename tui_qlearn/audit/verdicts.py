"""A verdict on a script, and what an assignment expects of it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from tui_qlearn.errors import InputError, printable
from tui_qlearn.settings.algorithms import ALGORITHMS
lazy from tui_qlearn.learning.agent import parse_spec
lazy from tui_qlearn.settings.learning import AGENT_SETTINGS, parse_values

RULES = ("q-learning", "sarsa", "expected-sarsa")
FIELDS = (
    "script",
    "verdict",
    "rule",
    "alpha",
    "gamma",
    "fault",
    "step",
    "line",
    "message",
    "notes",
)
GRADES = ("greedy_success", "greedy_return", "best_success", "best_return")


@dataclass(frozen=True, repr=False)
class Verdict:
    verdict: str
    """correct, fault or unclear."""
    finding: str
    """What happened and how to mend it, or what would settle it."""
    rule: str | None = None
    alpha: float | None = None
    gamma: float | None = None
    fault: str | None = None
    step: int | None = None
    line: int | None = None
    place: str = ""
    """The line in words, with its file or cell if that is not the script."""
    script: str = ""
    notes: tuple[str, ...] = ()
    decay: str = ""
    """How alpha decays, if it does."""
    grades: dict[str, float] = field(default_factory=dict)
    troubled: bool = False
    """Whether its message needs reading even if it is correct, as after a crash."""

    @property
    def message(self) -> str:
        known = [ALGORITHMS[self.rule].title] if self.rule else []
        if self.alpha is not None or self.decay:
            known.append(f"α {self.decay or format(self.alpha, 'g')}")
        if self.gamma is not None:
            known.append(f"γ {self.gamma:g}")
        where = ", ".join(filter(None, [f"Step {self.step}", self.place]))
        finding = f"{where}: {self.finding}" if self.step else self.finding
        return printable(f"{', '.join(known)}. {finding}" if known else finding)

    def to_json(self) -> dict[str, Any]:
        found = {key: getattr(self, key) for key in FIELDS} | {"notes": list(self.notes)}
        return found | {key: self.grades.get(key) for key in GRADES}

    def __repr__(self) -> str:
        lines = [f"{self.fault or self.verdict}: {self.message}"]
        return "\n".join(lines + [f"  - {printable(note)}" for note in self.notes])


class Expectation(NamedTuple):
    rule: str
    settings: dict[str, float]

    @classmethod
    def parse(cls, spec: str) -> Self:
        rule, given = parse_spec(spec)
        if rule not in RULES:
            raise InputError(f"only {', '.join(RULES)} can be expected, not {rule}")
        settings = parse_values(given, AGENT_SETTINGS)
        if others := settings.keys() - {"alpha", "gamma"}:
            raise InputError(f"only alpha and gamma can be expected, not {min(others)}")
        return cls(rule, settings)
