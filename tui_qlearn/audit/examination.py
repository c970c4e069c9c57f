"""What is known of one table so far: its updates, and the reading that fits them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tui_qlearn.audit.fitting import Arithmetic, Fitter, groups
from tui_qlearn.audit.readings import RuleReading, bootstraps, readings
from tui_qlearn.audit.updates import ScriptUpdates
from tui_qlearn.audit.verdicts import Expectation, Verdict
from tui_qlearn.audit.worlds import WorldFinder
from tui_qlearn.world.model import Mask, Values

ENOUGH = 6
"""Distinct updates, below which a fit may be chance."""


def figure(value: float) -> float:
    return float(f"{value:.4g}") + 0.0 if abs(value) > 1e-6 else 0.0


class Examination:
    def __init__(self, updates: ScriptUpdates, expected: Expectation | None = None) -> None:
        self.expected = expected
        self.meant = (expected.settings if expected else {}) | updates.source.stated
        """Hints at alpha and gamma. They choose between readings that fit, and prove nothing."""
        self.meant_rule = expected.rule if expected else "q-learning"
        self.updates, self.world = updates, WorldFinder(updates)
        self.done = updates.written & np.isfinite(updates.before) & np.isfinite(updates.after)
        self.done &= np.logical_and.accumulate(~updates.written | (np.abs(updates.after) < 1e150))
        # An episode's last update has its own check, or none if the episode was only cut short.
        self.fitter = Fitter(updates, self.done & ~updates.last & ~updates.blind, updates.before)
        self.endings = self.done & updates.ended
        self.reading: RuleReading | None = None
        self.rules: set[str] = set()
        """Every rule that fits: a learner that never explores follows more than one."""
        self.known = Verdict("unclear", "")
        self.notes: list[str] = []

    @property
    def counts(self) -> bool:
        """Whether it only ever adds 1, or the reward, as a table of visits or returns does."""
        u, done = self.updates, self.done
        sums = u.before + 1, u.before + u.reward
        return any((u.after == one)[done].all() for one in sums) and bool(u.after[done].any())

    @property
    def varied(self) -> bool:
        """Whether there are enough different updates for a fit to mean something."""
        different = groups(self.fitter.before, self.updates.after)[self.fitter.telling]
        return len(np.unique(different)) >= ENOUGH and not self.counts

    @property
    def checked(self) -> Mask:
        return np.asarray(self.fitter.among | self.endings)

    def fault(self, kind: str, steps: Mask, finding: str, known: Verdict | None = None) -> Verdict:
        """At the first of these steps."""
        found = replace(known or self.known, verdict="fault", fault=kind, finding=finding)
        if not steps.any():
            return replace(found, finding=finding[0].upper() + finding[1:])
        step = int(steps.argmax())
        place = self.updates.line(step)
        words = self.updates.script.line_name(*place) if place else ""
        return replace(found, step=step + 1, line=place and place[1], place=words)

    def textbook(self, rule: str) -> Values:
        """[step]: the bootstrap that a rule reads from the script's own table."""
        updates, epsilon = self.updates, self.reading.epsilon if self.reading else None
        best, mean = updates.ahead.max(1), updates.ahead.mean(1)
        values = {
            "q-learning": best,
            "sarsa": updates.pick(updates.ahead, updates.next_action)[:, 0],
            "expected-sarsa": best + (0.1 if epsilon is None else epsilon) * (mean - best),
        }
        return np.where(updates.ended, 0, values[rule])

    def read_values(self, reading: RuleReading) -> Values:
        """[step]: the candidate that gives the script's update."""
        values = reading.bootstrap.values
        read = self.updates.pick(values, self.fitter.matches(reading.how, values).argmax(1))[:, 0]
        return np.where(self.updates.ended, 0, read)

    def first_departure(
        self, rule: str, alpha: float | None = None, gamma: float | None = None
    ) -> Mask:
        """The updates that differ from a rule's. Settings left out are the script's own."""
        assert self.reading
        own = self.reading.how
        step_size = own.alpha if alpha is None else alpha
        paid = own.paid / own.alpha * step_size
        how = Arithmetic(step_size, own.gamma if gamma is None else gamma, paid, own.clock)
        with np.errstate(all="ignore"):
            same = self.fitter.matches(how, self.textbook(rule)[:, None])[:, 0]
        return np.asarray(~same & self.checked & np.isfinite(paid))

    def unclear(self, finding: str) -> Verdict:
        return replace(self.known, finding=finding)

    def fit(self) -> RuleReading | None:
        """Finds the reading that gives every update within an episode."""
        fitter, u = self.fitter, self.updates
        for reading in readings(fitter) if self.varied else self._stated_readings():
            option, how = reading.bootstrap, reading.how
            read = fitter.matches(how, option.values) & (option.values != 0)
            counted = self.checked if option.fault else fitter.among
            if abs(np.max(how.alpha) * how.gamma) < 1e-7 or read[counted].any(1).sum() < 3:
                return None
            if option.fault == "drawn-twice" and not self._passed_over(reading):
                continue
            if option.fault and not how.valid:  # two slips at once, or more likely another table
                continue
            if option.doubtful and figure(how.gamma) != self.meant.get("gamma"):
                continue
            self.reading = reading
            rivals = bootstraps(u)[:2] if option.words == "max Q(s′, ·)" else []
            fitting = [one for one in rivals if fitter.holds(how, one.values, fitter.among)]
            self.rules = {one.rule for one in (option, *fitting)}
            self.known = replace(self.known, rule=option.rule or None, gamma=figure(how.gamma))
            if isinstance(how.alpha, float):
                self.known = replace(self.known, alpha=figure(how.alpha))
            else:
                sizes = how.alpha[fitter.telling]
                decay = f"decaying from {sizes.max():.3g} to {sizes.min():.3g}"
                self.known = replace(self.known, decay=decay)
            return reading
        return None

    def _stated_readings(self) -> Iterator[RuleReading]:
        """ScriptUpdates that are too few to fit can still bear out the settings that it states."""
        if not self.counts and self.meant.keys() == {"alpha", "gamma"}:
            alpha, u = self.meant["alpha"], self.updates
            how = Arithmetic(alpha, self.meant["gamma"], alpha * u.reward)
            for option in bootstraps(u):
                steps = self.checked if option.fault else self.fitter.among
                if self.fitter.holds(how, option.values, steps):
                    yield RuleReading(option, how)

    def _passed_over(self, reading: RuleReading) -> bool:
        """Whether it read a value below that of the action taken, which no max could do."""
        u = self.updates
        read = np.where(self.fitter.matches(reading.how, u.ahead), u.ahead, -np.inf).max(1)
        return bool((read < u.pick(u.ahead, u.next_action)[:, 0])[self.fitter.among].any())
