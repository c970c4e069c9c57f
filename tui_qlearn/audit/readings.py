"""The ways to read a script's updates, right and wrong, and the search for one that fits all."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tui_qlearn.audit.fitting import (
    MOST_EPSILON,
    Arithmetic,
    Fitter,
    counts,
    groups,
    medians,
    rounded,
)
from tui_qlearn.audit.updates import ScriptUpdates
from tui_qlearn.world.model import Values

_EPSILONS = (0.1, 0.2, 0.05, 0.3, 0.01, 0.15, 0.25, 0.5)
"""Those tried for Expected SARSA when its alpha decays."""


@dataclass(frozen=True)
class BootstrapOption:
    """What the target reads."""

    rule: str
    """The rule that this is, or is a slip from. Empty if it could be any."""
    values: Values
    words: str
    fault: str | None = None
    partial: bool = False
    """Whether it is a max over only some of the actions."""
    doubtful: bool = False
    """Whether γ 0 with a scaled reward gives the same, so that the script must state its γ."""


@dataclass(frozen=True)
class RuleReading:
    bootstrap: BootstrapOption
    how: Arithmetic
    epsilon: Values | float | None = None
    """Expected SARSA's."""


def bootstraps(updates: ScriptUpdates) -> list[BootstrapOption]:
    """Correct ones first, so that a fault is named only if none of them fits."""
    ahead, here, pick, table = updates.ahead, updates.here, updates.pick, updates.table
    taken = np.zeros(table.final.shape, np.bool_)
    taken[table.row[~table.filling], table.column[~table.filling]] = True
    best_taken = np.where(taken[updates.next], ahead, -np.inf).max(1, keepdims=True)
    # An action that was never taken may be legal or not.
    legal = np.where(ahead >= best_taken, ahead, np.nan)
    legal[taken[updates.next] & (ahead > best_taken)] = np.nan
    filled = np.fmax.reduce(table.held(updates.next, updates.moment), 1, keepdims=True)
    best, own_best = ahead.max(1, keepdims=True), here.max(1, keepdims=True)
    best_action = ahead.argmax(1, keepdims=True).astype(np.float64)
    index = np.where(ahead == best, np.arange(ahead.shape[1]), np.nan)
    action, next_action = updates.action, updates.next_action
    q, sarsa, wrong = "q-learning", "sarsa", "wrong-bootstrap"
    return [
        BootstrapOption(q, best, "max Q(s′, ·)"),
        BootstrapOption(sarsa, pick(ahead, next_action), "Q(s′, a′)"),
        BootstrapOption("expected-sarsa", best, "the mean of Q(s′, ·) under the policy"),
        BootstrapOption(q, legal, "the max over legal actions", partial=True),
        BootstrapOption(q, np.nan_to_num(filled), "the max over the actions tried", partial=True),
        BootstrapOption(sarsa, pick(ahead, action), "Q(s′, a), with the action just taken", wrong),
        BootstrapOption(q, own_best, "max Q(s, ·), in the state just left", wrong),
        BootstrapOption(sarsa, pick(here, next_action), "Q(s, a′), in the state just left", wrong),
        BootstrapOption(q, best_action, "argmax Q(s′, ·), an index", wrong),
        BootstrapOption(q, index, "the index of the best action", wrong),
        BootstrapOption(q, ahead.min(1, keepdims=True), "min Q(s′, ·)", wrong),
        BootstrapOption(q, ahead.sum(1, keepdims=True), "the sum of Q(s′, ·)", wrong),
        BootstrapOption(
            q, pick(ahead, here.argmax(1)), "Q(s′, ·) of the last state's best action", wrong
        ),
        BootstrapOption("", pick(here, action), "Q(s, a), which it updates", wrong, doubtful=True),
        BootstrapOption(sarsa, ahead, "Q(s′, ·) of an action that was not taken", "drawn-twice"),
    ]


def readings(fitter: Fitter) -> Iterator[RuleReading]:
    """Those that give every update, from the fewest assumptions to the most."""
    updates, options = fitter.updates, bootstraps(fitter.updates)
    best, mean = options[0].values, updates.ahead.mean(1, keepdims=True)
    steps = updates.script.steps
    by_reward = groups(updates.reward)

    def constant(group: np.ndarray | None) -> Iterator[RuleReading]:
        def solve(*parts: Values) -> list[tuple[Arithmetic, Values]]:
            found = fitter.constant(*parts) if group is None else fitter.any_reward(group, *parts)
            return list(found)

        @cache
        def estimates(at: int) -> list[Arithmetic]:
            values = options[at].values
            if values.shape[1] > 1:  # many of its updates will be Q-learning's, or SARSA's
                return estimates(0) + estimates(1) + estimates(8)
            return [how for how, _ in solve(values)]

        for at, option in enumerate(options):
            if option.rule == "expected-sarsa":
                tries = [
                    RuleReading(replace(option, values=best + share * (mean - best)), how, share)
                    for how, (_, share) in solve(best, mean)
                    if 1e-4 < share <= MOST_EPSILON
                ]
            else:
                tries = [RuleReading(option, how) for how in estimates(at)]
            for one in tries:
                if fitter.holds(one.how, one.bootstrap.values, fitter.among):
                    yield one
                    break

    yield from constant(None)
    yield from constant(by_reward)
    alpha = fitter.plain_alpha
    if alpha and (found := fitter.decaying_blend(alpha, best[:, 0], mean[:, 0])):
        how, epsilon = found
        values = best + epsilon[:, None] * (mean - best)
        yield RuleReading(replace(options[2], values=values), how, epsilon)
    for reward, count in ((updates.reward, len(options)), (_first_rewards(fitter), 2)):
        for option in options[:count] if reward is not None else ():
            for share in _EPSILONS if option.rule == "expected-sarsa" else (0,):
                values = option.values + share * (mean - best)
                if schedule := fitter.decaying(values, reward):  # type: ignore[arg-type]
                    yield RuleReading(replace(option, values=values), schedule, share or None)
    by_move = groups(updates.row, updates.column, steps["next"], updates.reward)
    if 3 * len(np.unique(by_move[fitter.among])) < fitter.among.sum():
        yield from constant(by_move)


def _first_rewards(fitter: Fitter) -> Values | None:
    """Rewards of its own, as they show in the first updates, before alpha has decayed much."""
    u = fitter.updates
    if not (alpha := u.source.stated.get("alpha")):
        return None
    group = groups(u.reward)
    plain = fitter.among & ~u.ahead.any(1)
    first = plain & (counts(np.where(plain, group, -1)) == 0)
    own = rounded(medians(group, fitter.change / alpha + fitter.before, first), 2)
    return np.where(np.isnan(own), u.reward, own)
