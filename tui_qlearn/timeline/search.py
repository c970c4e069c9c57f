"""Finding the nearest step that matches, by replaying with records on."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from tui_qlearn.timeline.breakpoints import Matcher
from tui_qlearn.timeline.columns import Reading, Steps
from tui_qlearn.timeline.track import Track, in_parallel
lazy from tui_qlearn.timeline.learned.following import follow

_FIRST_WINDOW, _WIDEST_WINDOW = 2**13, 2**24


class Hit(NamedTuple):
    step: int
    panel: int
    matcher: int
    place: int | None
    """Among that step's updates, the first that matches, if the match was of an update."""


def first_hit(tracks: Sequence[Track], matchers: Sequence[Matcher], last: int) -> Hit | None:
    """The earliest match after the tracks' step, up to `last`. Leaves them anywhere."""
    hits: list[Hit] = []

    def scan(group: Sequence[Track], readings: Collection[Reading]) -> None:
        for parts in _stretches(group, readings, last):
            hits.extend(*_hits_in(steps, matchers, 0) for steps in parts)
            if hits and parts and min(hits).step <= parts[0].records["step"][-1]:
                return

    _scan_all(scan, tracks, matchers)
    return min(hits, default=None)


def last_hit(tracks: Sequence[Track], matchers: Sequence[Matcher], last: int) -> Hit | None:
    """The latest match at or before step `last`. Leaves the tracks anywhere.

    Replay only goes forward, so this reads ever wider windows, each before the last.
    """
    hits: list[Hit] = []

    def scan(group: Sequence[Track], readings: Collection[Reading]) -> None:
        end, width = last, _FIRST_WINDOW
        while end > 0 and not any(hit.step > end for hit in hits):
            begin = max(end - width, 0)
            if begin - (nearest := group[0].checkpoints.step_before(begin)) < width:
                begin = nearest
            in_parallel(lambda track: track.jump(begin), group)  # noqa: B023
            for parts in _stretches(group, readings, end):
                hits.extend(*_hits_in(steps, matchers, -1) for steps in parts)
            end, width = begin, min(4 * width, _WIDEST_WINDOW)

    _scan_all(scan, tracks, matchers)
    return min(hits, key=lambda hit: (-hit.step, hit.panel, hit.matcher), default=None)


def _stretches(
    group: Sequence[Track], readings: Collection[Reading], last: int
) -> Iterator[list[Steps]]:
    """The same steps of each track that took any. Each list overwrites the one before."""
    if readings:
        stretches = follow(group, readings, last)
    else:
        (track,) = group
        stretches = ([Steps(*one[:2], track.setup, track.panel, {})] for one in track.record(last))
    return ([steps for steps in parts if len(steps.records)] for parts in stretches)


def _scan_all(
    scan: Callable[[Sequence[Track], Collection[Reading]], None],
    tracks: Sequence[Track],
    matchers: Sequence[Matcher],
) -> None:
    """Each track on a thread of its own, unless they are to be compared step by step."""
    readings = {*matcher.readings for matcher in matchers}
    if any(reading.name == "disagree" for reading in readings):
        scan(tracks, readings)
    else:
        in_parallel(lambda track: scan([track], readings), tracks)


def _hits_in(steps: Steps, matchers: Sequence[Matcher], which: int) -> Iterator[Hit]:
    for index, matcher in enumerate(matchers):
        numbers, updates = matcher.find(steps)
        if len(numbers):
            own = () if updates is None else updates[steps.updates["step"] == numbers[which]]
            place = next((at for at, matches in enumerate(own) if matches), None)
            yield Hit(int(numbers[which]), steps.panel, index, place)
