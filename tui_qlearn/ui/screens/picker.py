"""The picker: bundled mazes, files, recent runs and lessons, with a preview of each."""

import asyncio
import os
from functools import cache, partial
from pathlib import Path

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Label

from tui_qlearn.display.spans import Line, fit, wrapped
from tui_qlearn.errors import InputError, printable
from tui_qlearn.experiments.lessons.reading import bundled_lessons
from tui_qlearn.ui.actions import Action, KeyBar, KeyedScreen
from tui_qlearn.ui.launch import Launch
from tui_qlearn.ui.lines import Lines
from tui_qlearn.ui.screens.bars import TabBar
from tui_qlearn.ui.screens.dialog import Options
from tui_qlearn.ui.screens.preview import Preview
from tui_qlearn.ui.screens.sources import Offer, bundled, in_folder, lessons, recent
from tui_qlearn.ui.text_input import TextInput
from tui_qlearn.ui.themed import palette_of

_NOTHING_IN = {
    "bundled": "",
    "this folder": "No maze files are here. Type a path, such as ../ or ~/, to look elsewhere.",
    "lessons": "",
    "recent runs": "None yet. A run is kept here when you leave it.",
}
_TABS = list(_NOTHING_IN)
_NAMED = ("bundled", "lesson")
_BARS = 4
# Bytes. Up to the first, a file is read between two keys. Past the second, only when chosen.
_QUICK, _PREVIEWED = 8_000, 8_000_000
_LINGER = 0.05


class Picker(KeyedScreen[Launch]):
    def __init__(self, launch: Launch) -> None:
        super().__init__()
        self._launch, self._in_folder = launch, cache(in_folder)
        lists = bundled(), self._in_folder(""), lessons(), recent()
        self._lists = dict(zip(_TABS, lists, strict=True))
        self._sources: list[Offer] = []
        self._preview: Preview | None = None
        self._said, self._opening = ("", "muted"), False
        self._tab, self._searched, self._place = _TABS[0], "", 0

        self._input = TextInput("type to search, or type a path")
        self._tabs = TabBar(_TABS, lambda tab: self.attempt(partial(self._show, tab)))
        self._list, self._page, self._footer = Options(), Lines(classes="fill"), KeyBar()
        self._list.can_focus = False

        def typed() -> str:
            return self._input.value

        self.actions["Open"] = [
            Action("down", partial(self._move, 1), label="choose", shown="↑↓"),
            Action("up", partial(self._move, -1)),
            Action("pagedown", lambda: self._move(self.app.size.height - _BARS - 1)),
            Action("pageup", lambda: self._move(_BARS + 1 - self.app.size.height)),
            Action("tab", self._complete, label="complete", when=typed),
            Action("right tab", partial(self._next_tab, 1), "", "list", "←→", lambda: not typed()),
            Action("left shift+tab", partial(self._next_tab, -1), when=lambda: not typed()),
            Action("enter", self._open, label="open"),
            Action("escape", lambda: self._show(self._tab), label="clear", when=typed),
            Action("escape", self.close, label="cancel"),
        ]

    def compose(self) -> ComposeResult:
        yield Horizontal(Label(" Open  "), self._input, id="search")
        yield from (self._tabs, Horizontal(self._list, self._page), self._footer)

    def on_mount(self) -> None:
        self.set_focus(self._input)
        path = self._launch.loaded.path or Path()
        here = any(one.name == path.name for one in self._lists[_TABS[1]])
        if tour := self._launch.tour:
            course = bundled_lessons()
            names = list(course)[tour.finished :]  # after a lesson, the next is chosen
            by_title = dict(zip((one.title for one in course.values()), names, strict=False))
            self._show("lessons", by_title.get(tour.lesson.title, ""))
        elif here and not self._launch.loaded.bundled:
            self._show(_TABS[1], path.name)
        else:
            self._show(_TABS[0], path.stem)

    def on_resize(self) -> None:
        self._list_sources(self._sources, self._place)

    def on_input_changed(self) -> None:
        if self._input.value != self._searched:
            self.attempt(self._search)

    def on_option_list_option_selected(self, event: Options.OptionSelected) -> None:
        """A click chooses, and a second one opens."""
        by = event.option_index - self._place
        self.attempt(partial(self._move, by) if by else self._open)

    def redraw(self) -> None:
        width, height = self.app.size
        room = width - self._list_width - 3
        preview, said = self._preview, self._said
        self._page.show(preview.lines(room, height - _BARS) if preview else wrapped(*said, room))
        self._tabs.mark("" if self._searched else self._tab)
        self._footer.draw(self.actions.labelled("tab down enter escape"), width)

    @property
    def _list_width(self) -> int:
        return min(max(self.app.size.width * 3 // 8, 16), 40)

    def _list_sources(self, sources: list[Offer], place: int) -> None:
        self._sources, self._list.styles.width = sources, self._list_width
        self._list.set_options(palette_of(self).text(self._entry(one)) for one in sources)
        self._place = self._list.highlighted = place

    def _entry(self, source: Offer) -> Line:
        width = self._list_width - 1
        note = source.note or (source.kind if source.kind in _NAMED and self._searched else "")
        note = f" {note} " if note and len(note) + 12 <= width else ""
        return [*fit([(f" {printable(source.name)}", "text")], width - len(note)), (note, "muted")]

    def _move(self, by: int) -> None:
        place = max(min(self._place + by, len(self._sources) - 1), 0)
        if place != self._place:
            self._place = self._list.highlighted = place
            self._look()

    def _next_tab(self, by: int) -> None:
        self._show(_TABS[(_TABS.index(self._tab) + by) % len(_TABS)])

    def _open(self) -> None:
        if self._preview:
            self.close(self._preview.launch)
        elif self._sources and self._sources[self._place].kind == "folder":
            self._input.fill(self._sources[self._place].where)
            self._search()
        else:
            self._look(opening=True)

    def _show(self, tab: str, name: str = "") -> None:
        self._tab, self._input.value, self._searched = tab, "", ""
        names = [one.name for one in self._lists[tab]]
        self._list_sources(self._lists[tab], names.index(name) if name in names else 0)
        self._look()

    def _search(self) -> None:
        typed = self._searched = self._input.value
        if not typed:
            return self._show(self._tab)
        folder, slash, word = typed.rpartition("/")
        word = word.lower()
        found = [one for one in self._among(folder + slash) if word in one.name.lower()]
        found.sort(key=lambda one: (one.where != typed, not one.name.lower().startswith(word)))
        exact = Offer("file", typed.removeprefix(folder + slash) or typed, typed)
        if not found or (exact not in found and os.path.isfile(exact.path)):  # noqa: PTH113
            found.insert(0, exact)
        self._list_sources(found, 0)
        self._look()

    def _among(self, prefix: str) -> list[Offer]:
        everything = (*sources for sources in self._lists.values())
        return self._in_folder(prefix) if prefix else list(everything)

    def _complete(self) -> None:
        folder, slash, word = self._input.before_caret.rpartition("/")
        sources = (one for one in self._among(folder + slash) if one.kind != "run")
        self._input.complete(word, [one.name for one in sources if one.name.startswith(word)])
        self._search()

    def _look(self, opening: bool = False) -> None:
        """Read what is chosen, and open it if that has been asked for."""
        self._preview, self._opening = None, opening
        self.workers.cancel_group(self, "reading")
        if not self._sources:
            self._said = _NOTHING_IN[self._tab], "muted"
        elif (source := self._sources[self._place]).kind == "folder":
            self._said = "A folder. Enter looks inside.", "muted"
        elif source.size <= _QUICK and not source.is_lesson:  # that may train a teacher
            self._take(self._read(source))
        elif source.size > _PREVIEWED and not opening:
            self._said = (
                f"{source.size / 1e6:,.0f} MB: too large to preview. Enter opens it.",
                "muted",
            )
        else:
            self._said = "Reading…", "muted"
            self._read_slowly(source)

    @work(group="reading")
    async def _read_slowly(self, source: Offer) -> None:
        await asyncio.sleep(_LINGER)  # a file that is only passed over is never read
        self._take(await asyncio.to_thread(self._read, source))
        self.redraw()

    def _read(self, source: Offer) -> Preview | InputError:
        try:
            return Preview(source.launch(self._launch))
        except InputError as error:
            return error

    def _take(self, read: Preview | InputError) -> None:
        if isinstance(read, InputError):
            self._said = str(read), "bad"
        else:
            self._preview = read
            if self._opening:
                self.close(read.launch)
