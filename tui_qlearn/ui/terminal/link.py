"""How much may be sent, judged from the terminal's answers to cursor queries.

SSH buffers megabytes, so a write that succeeds says nothing. An answer to a query proves that
everything sent before it has been shown.
"""

from collections import deque
from itertools import cycle
from typing import NamedTuple

from tui_qlearn.ui.terminal.tty import QUERY_ROW, query_at

_QUEUE_SECONDS = 0.06
"""How long output may queue on the link, which is what a key's effect then waits behind."""
_FIRST_WINDOW = 16_384
_LEAST_WINDOW = 1024
_SLICES_PER_WINDOW = 6
_TAG_COLUMNS = range(32)


class _Query(NamedTuple):
    column: int
    sent_at: float
    size: int
    """Bytes sent since the query before."""
    queued: int
    """Bytes unanswered when it was sent, its own included."""


class Link:
    """A window of unanswered bytes, sized to keep the link busy and its queue short."""

    def __init__(self, round_trip: float) -> None:
        self._round_trip = round_trip
        self._window: float = _FIRST_WINDOW
        self._unanswered: deque[_Query] = deque()
        self._columns = cycle(_TAG_COLUMNS)
        self.free_at = 0.0
        """When the last slice should have left. On a long link, a window sent all at once would
        queue for a whole round trip."""

    @property
    def is_idle(self) -> bool:
        return not self._unanswered

    @property
    def next_slice(self) -> float:
        """How many bytes to send before the next query: none while the window is full."""
        return self._window / _SLICES_PER_WINDOW if self._queued < self._window else 0

    @property
    def _queued(self) -> int:
        return sum(query.size for query in self._unanswered)

    def ask(self, size: int, now: float) -> str:
        """The query to send after `size` bytes. The column that it reports tells it from others."""
        column = next(self._columns)
        escapes = query_at(column, QUERY_ROW)
        size += len(escapes)
        self._unanswered.append(_Query(column, now, size, self._queued + size))
        self.free_at = now + size / self._window * (self._round_trip + _QUEUE_SECONDS)
        return escapes

    def answered(self, column: int, now: float) -> None:
        """An answer also stands for any earlier ones that were lost."""
        if not self._unanswered:
            return
        columns = [query.column for query in self._unanswered]
        for _ in range(columns.index(column) if column in columns else 0):
            self._unanswered.popleft()
        query = self._unanswered.popleft()
        if self.is_idle:
            self.free_at = now
        self._resize_window(query.queued, now - query.sent_at)

    def _resize_window(self, queued: int, seconds: float) -> None:
        self._round_trip = min(self._round_trip, seconds)
        allowed = self._round_trip + _QUEUE_SECONDS
        if seconds < self._round_trip + _QUEUE_SECONDS / 2:
            self._window = max(self._window, 2 * queued)
        elif seconds > allowed and queued > _LEAST_WINDOW:
            # A late answer to a few bytes is jitter, and one late answer may be a hiccup.
            fitting = queued * allowed / seconds
            self._window = max(_LEAST_WINDOW, self._window / 2, min(self._window, fitting))
