"""The help screen, made from a table of actions."""

from collections.abc import Sequence
from itertools import zip_longest

from tui_qlearn.display.spans import Line, fit, wrapped
from tui_qlearn.ui.actions import Action, ActionTable
from tui_qlearn.ui.screens.dialog import TextDialog

_COLUMN, _KEYS_WIDTH = 37, 8


def help_screen(actions: ActionTable, more: Sequence[tuple[str, str]] = ()) -> TextDialog:
    """`more` are further entries, each something to type and what it does."""
    blocks: list[list[Line]] = [
        [[(heading, "title")], *entries]
        for heading, group in actions.items()
        if (entries := [_entry(action) for action in group if action.help])
    ]

    def lines(width: int) -> list[Line]:
        count = max((width + 1) // _COLUMN, 1)
        columns: list[list[Line]] = [[] for _ in range(count)]
        for block in blocks:
            min(columns, key=len).extend([*block, []])
        rows = [
            [*fit(part, width // count) for part in parts]
            for parts in zip_longest(*columns, fillvalue=[])
        ]
        for typed, meaning in more:
            rows += [
                [(typed, "key")],
                *([("  ", "text"), *row] for row in wrapped(meaning, "text", width - 2)),
            ]
        return rows

    return TextDialog("Help", lines, wide=True)


def _entry(action: Action) -> Line:
    """With as many of its keys as fit."""
    keys = action.shown_keys
    while len(keys) > 1 and len(" ".join(keys)) >= _KEYS_WIDTH:
        keys.pop()
    return [(" ".join(keys).ljust(_KEYS_WIDTH), "key"), (action.help, "text")]
