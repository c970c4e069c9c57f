"""Places to come back to: bookmarks, and where the user was before each `w` and `f`."""

import re
from collections.abc import Callable

from tui_qlearn.errors import InputError, printable, unknown
from tui_qlearn.timeline.saved import Bookmark
from tui_qlearn.timeline.subject import Departure
from tui_qlearn.ui.watch.session import RunSession
lazy from tui_qlearn.timeline.timeline import Timeline

_LONGEST_NAME = 40
_NO_BOOKMARKS = "There are no bookmarks. M or :mark NAME makes one."


def is_name(text: str) -> bool:
    """Whether :goto takes it for a bookmark, and not for a step or an episode."""
    return not re.match(r"(step|e|ep|episode)?\s*[-+.]?\d", text, re.IGNORECASE)


class Marks:
    def __init__(self, session: RunSession) -> None:
        self._session = session

    def toggle(self) -> None:
        def toggle(timeline: Timeline) -> str:
            marked = any(mark.step == timeline.step for mark in timeline.bookmarks)
            return _remove(timeline, "") if marked else _add(timeline, "")

        self._edit(toggle)

    def add(self, name: str) -> None:
        if not is_name(name) or name == "all":
            raise InputError(f"{name} would be taken for something else: choose another name")
        if len(name) > _LONGEST_NAME:
            raise InputError(f"a bookmark's name can have {_LONGEST_NAME} characters at most")
        self._edit(lambda timeline: _add(timeline, printable(name)))

    def remove(self, which: str) -> None:
        self._edit(lambda timeline: _remove(timeline, which))

    def show(self) -> None:
        def listed(timeline: Timeline) -> str:
            marks = ";  ".join(map(_described, timeline.bookmarks))
            return f"Bookmarks: {marks}" if marks else _NO_BOOKMARKS

        self._edit(listed)

    def go_to(self, name: str) -> None:
        self._visit(lambda timeline: _named(timeline, name))

    def go_to_next(self, forward: bool) -> None:
        def nearest(timeline: Timeline) -> Bookmark:
            marks, step = timeline.bookmarks, timeline.step
            if not marks:
                raise InputError(_NO_BOOKMARKS)
            later = (mark for mark in marks if mark.step > step)
            earlier = (mark for mark in reversed(marks) if mark.step < step)
            if found := next(later if forward else earlier, None):
                return found
            raise InputError(f"There is no {'later' if forward else 'earlier'} bookmark.")

        self._visit(nearest)

    def go_back(self) -> None:
        scene = self._session.scene

        def go(timeline: Timeline) -> Departure:
            if not timeline.way_back:
                raise InputError("There is nowhere to return to. w and f leave a way back.")
            timeline.goto(timeline.way_back[-1].step)
            timeline.show_final_states()
            return timeline.way_back.pop()

        def arrive(place: Departure) -> None:
            scene.focus, scene.subject, scene.layer = place.panel, place.subject, place.layer
            self._session.point_at(place.cursor)
            self._session.show_step()
            more = " F goes back further." if scene.snapshot.way_back else ""
            self._session.say(f"Back at step {place.step:,}.{more}")

        self._session.travel(go, arrive)

    def _edit(self, work: Callable[[Timeline], str]) -> None:
        self._session.player.submit(work, self._session.say)

    def _visit(self, choose: Callable[[Timeline], Bookmark]) -> None:
        def go(timeline: Timeline) -> str:
            mark = choose(timeline)
            timeline.goto(mark.step)
            return f"Bookmark: {_described(mark)}"

        self._session.show_step()
        self._session.travel(go, self._session.say)


def _described(mark: Bookmark) -> str:
    return f"{mark.name}, step {mark.step:,}" if mark.name else f"step {mark.step:,}"


def _named(timeline: Timeline, name: str) -> Bookmark:
    named = {mark.name: mark for mark in timeline.bookmarks if mark.name}
    if name in named:
        return named[name]
    if named:
        raise unknown("bookmark", name, named)
    raise InputError(f"{name[:60]} is neither a whole number of steps nor a bookmark's name")


def _add(timeline: Timeline, name: str) -> str:
    step = timeline.step
    name = name or next((mark.name for mark in timeline.bookmarks if mark.step == step), "")
    # A name that is used again moves here, and leaves its old step marked.
    others = [
        Bookmark(mark.step) if mark.name == name else mark
        for mark in timeline.bookmarks
        if mark.step != step
    ]
    timeline.bookmarks = tuple(sorted([*others, Bookmark(step, name)]))
    return f"Bookmarked step {step:,}{f' as {name}' if name else ''}. {{ and }} go to bookmarks."


def _remove(timeline: Timeline, which: str) -> str:
    step = which.replace(",", "") or str(timeline.step)
    if which == "all":
        gone = list(timeline.bookmarks)
    elif step.isdecimal():
        gone = [mark for mark in timeline.bookmarks if str(mark.step) == step]
    else:
        gone = [_named(timeline, which)]
    if not gone:
        raise InputError(_NO_BOOKMARKS if which == "all" else f"step {step} has no bookmark")
    timeline.bookmarks = tuple(mark for mark in timeline.bookmarks if mark not in gone)
    return "Removed the bookmarks." if len(gone) > 1 else f"Removed: {_described(gone[0])}."
