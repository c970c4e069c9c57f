"""`tq.observe` and `tq.verdict`, for programs that have no environment object."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Any

from tui_qlearn.audit.recorder.hooks import LOG
from tui_qlearn.audit.recorder.log import ScriptLog, Site, WatchedTable
from tui_qlearn.audit.recorder.values import Key, as_key, cells, default_value, peek
from tui_qlearn.errors import InputError

if TYPE_CHECKING:
    from tui_qlearn.audit.verdicts import Verdict


class _Observer:
    """Outside `debug` no assignment is seen, so it compares the rows of the latest states."""

    def __init__(self, table: Any) -> None:
        self.log = ScriptLog(None, lambda: None)
        self.log.observed = True
        self.table = self.log.tables[id(table)] = WatchedTable(table, "")
        self.site = Site(self.log, "", 0, "")
        self.known, self.default = dict(cells(table)), default_value(table)
        self.recent: list[tuple[Any, Any]] = []
        self.actions: set[Any] = set()

    def look(self, state: Any, action: Any, arrived: Any) -> None:
        self.actions.add(action)
        self.recent = [*self.recent[-2:], (state, action)]
        acted = {as_key(pair) for pair in self.recent}
        for one in (*(pair[0] for pair in self.recent), arrived):
            row = [(cell, value) for cell, value in self._row(one) if value == value]
            for cell, value in row:
                # A new cell has been updated only if it was acted on and its neighbours differ.
                fresh = cell not in acted or [other for _, other in row].count(value) > 1
                before = self.known.get(cell, value if fresh else self.default)
                self.known[cell] = value
                if value != before:
                    write = (len(self.log.steps), 0, self.log.name(cell), before, value, value)
                    self.table.writes.append(write)

    def _row(self, state: Any) -> list[tuple[Key, float]]:
        root, key = getattr(self.table.root, "loc", self.table.root), as_key(state)
        index = key if len(key) > 1 and not isinstance(state, tuple) else state
        row = peek(root, index)
        if isinstance(row, float):  # nested by each part of the state, or keyed by pairs
            row = root
            for part in key:
                row = peek(row, part)
        if isinstance(row, float):
            row = {action: peek(root, (index, action)) for action in self.actions}
        return list(cells(row, key))


_observer: _Observer | None = None


def observe(
    table: Any, state: Any, action: Any, reward: float, next_state: Any, terminated: bool
) -> None:
    """Report one step of your own learner, just before its update or just after it."""
    global _observer
    if not hasattr(reward, "__float__"):
        raise InputError(f"reward must be a number, not {reward!r:.80}", key="reward")
    log: ScriptLog | None = getattr(builtins, LOG, None)
    if log is None:
        if _observer is None or _observer.table.root is not table:
            _observer = _Observer(table)
        log = _observer.log
        if not log.check_room():
            return
        _observer.look(state, action, next_state)
    log.observe(state, action, reward, next_state, terminated)
    if _observer is None:
        log.check_room()


def verdict(expect: str | None = None) -> Verdict:
    """Judge the steps observed since the table was new. `expect` is as for `--expect`."""
    from tui_qlearn.audit.judge import judge
    from tui_qlearn.audit.script import Script
    from tui_qlearn.audit.verdicts import Expectation
    from tui_qlearn.settings.arguments import require_type

    require_type("expect", expect, str | None, 'None or a spec such as "sarsa,alpha=0.1"')
    log = getattr(builtins, LOG, None) or (_observer and _observer.log)
    if not log:
        raise InputError("there is nothing to judge: call tq.observe(...) once for each step")
    stop = "finished" if log.check_room() else "capped"
    script = Script.of("", {**log.contents(), "stop": (stop, "", None)})
    return judge(script, Expectation.parse(expect) if expect else None).verdict
