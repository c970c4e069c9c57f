"""A maze's settings: from a table of TOML values to a Maze's fields, and back."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from tui_qlearn.errors import InputError, printable, unknown
from tui_qlearn.maze.imported import ImportedMaze
from tui_qlearn.maze.model import Change, Maze
from tui_qlearn.maze.overrides import (
    IMPORTED_MAZE_KEYS,
    Override,
    Overrides,
    convert_to_toml_types,
    parse_overrides,
    split_key,
    split_keyword_arguments,
)
from tui_qlearn.maze.tile_settings import (
    TILE_KEYS,
    check_character,
    parse_cell,
    parse_tile,
    tile_table,
)
from tui_qlearn.maze.toml_keys import describe_unquoted_key
from tui_qlearn.settings import maze as declared
from tui_qlearn.settings.declaration import parse_flag, parse_list
from tui_qlearn.settings.learning import AGENT_SETTINGS, BUDGET_SETTINGS, TABLE_KEYS
lazy from tui_qlearn.maze.from_gymnasium import with_options

TomlTable = dict[str, Any]

_SECTIONS = {"rewards": declared.REWARD_SETTINGS, "learning": AGENT_SETTINGS | BUDGET_SETTINGS}
TABLES = (*_SECTIONS, "tiles")
_TOP_KEYS = (*declared.MAZE_SETTINGS, "wind", "continuing")
_KEYS = (*_TOP_KEYS, *TABLES, "changes")


class Fault(NamedTuple):
    """A setting that cannot be used."""

    keys: tuple[str, ...]
    """Such as ("rewards", "step")."""
    message: str


def parse_toml(text: str, first_line: int = 1) -> TomlTable:
    try:
        # Padded so that the parser counts lines as the file does.
        return tomllib.loads("\n" * (first_line - 1) + text + "\n")
    except (ValueError, RecursionError) as error:
        if isinstance(error, tomllib.TOMLDecodeError):
            # An unclosed quote is reported after its own line, so earlier lines are checked too.
            for line_number, line in enumerate(error.doc.split("\n")[: error.lineno], 1):
                if message := describe_unquoted_key(line):
                    raise InputError(f"line {line_number}: {message}") from error
        cause, _, place = str(error).removesuffix(")").partition(" (at ")
        if not place.startswith("line"):
            place = f"line {first_line + text.rstrip().count(chr(10))}"
        advice = 'Write key = value, as in slip = 0.2 or name = "My maze"'
        raise InputError(f"{place}: not valid TOML: {cause[:200]}. {advice}") from error


def configure(grid: tuple[str, ...], table: Mapping[str, Any]) -> tuple[Maze, list[Fault]]:
    """The maze with every usable setting, and what is wrong with each of the others."""
    fields: TomlTable = {}
    faults = []
    for keys, value in _entries(table):
        try:
            parsed = _parse(keys, value)
        except InputError as error:
            section = f"in [{keys[0]}], " if len(keys) > 1 else ""
            faults.append(Fault(keys, f"{section}{error}"))
            continue
        (fields.setdefault(keys[0], {}) if len(keys) > 1 else fields)[keys[-1]] = parsed
    return Maze(grid, **fields), faults


def settings_of(maze: Maze) -> TomlTable:
    """The table from which `configure` makes this maze. Defaults are left out."""
    table: TomlTable = {
        key: getattr(maze, key)
        for key, setting in declared.MAZE_SETTINGS.items()
        if getattr(maze, key) != setting.default
    }
    groups = {
        "continuing": maze.continuing,
        "wind": list(maze.wind),
        "rewards": dict(maze.rewards),
        "tiles": {char: tile_table(tile) for char, tile in maze.tiles.items()},
        "learning": dict(maze.learning),
        "changes": [_change_table(change) for change in maze.changes],
    }
    return table | {key: group for key, group in groups.items() if group}


def override(maze: Maze, overrides: Overrides) -> Maze:
    """Apply `overrides` in order. The result is not checked against the grid."""
    if isinstance(maze, ImportedMaze):
        return _override_imported(maze, overrides)
    for setting_override in parse_overrides(overrides):
        try:
            maze = _apply_override(maze, setting_override)
        except InputError as error:
            raise InputError(f"{setting_override.label}: {error}") from error
    return maze


def _apply_override(maze: Maze, setting_override: Override) -> Maze:
    table = inner = settings_of(maze)
    *sections, last = split_key(setting_override.key)
    for section in sections:
        if not isinstance(inner.get(section), dict):
            inner[section] = {}
        inner = inner[section]
    inner[last] = convert_to_toml_types(setting_override.value)
    changed, faults = configure(maze.grid, table)
    if faults:
        raise InputError(faults[0].message)
    return changed


def _override_imported(maze: ImportedMaze, overrides: Overrides) -> Maze:
    arguments, maze_overrides = split_keyword_arguments(overrides)
    settings = Maze((), **{key: getattr(maze, key) for key in IMPORTED_MAZE_KEYS})
    settings = override(settings, maze_overrides)
    remade = with_options(maze, arguments) if arguments else maze
    return replace(remade, **{key: getattr(settings, key) for key in IMPORTED_MAZE_KEYS})


def line_of(keys: tuple[str, ...], text: str) -> int:
    """The line of `text`, from 0, on which a setting is written."""
    position = 0
    for key in keys:
        written = rf"^(?:[^#\n]*?[\[{{,.])?[ \t\"']*{re.escape(key)}[\"']?[ \t]*[=.\]]"
        if found := re.compile(written, re.MULTILINE).search(text, position):
            position = found.start()
    return text.count("\n", 0, position)


def _entries(table: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in table.items():
        if key in TABLES and isinstance(value, dict):
            yield from (((key, inner), item) for inner, item in value.items())
        else:
            yield (key,), value


def _parse(keys: tuple[str, ...], value: Any) -> Any:
    key = keys[-1]
    if len(keys) > 1:
        if keys[0] == "tiles":
            check_character(key)
            return parse_tile(key, _table(f"tile '{key}'", value, TILE_KEYS))
        if key not in _SECTIONS[keys[0]]:
            raise _misplaced(key, _SECTIONS[keys[0]])
        if key in TABLE_KEYS and re.search(r"[\x00-\x1f]", str(value)):
            raise InputError(f"{key} has a control character: write a path in 'single quotes'")
        return _SECTIONS[keys[0]][key].parse(value)
    if key == "name":
        return tidy_name(declared.MAZE_SETTINGS[key].parse(value))
    if key in declared.MAZE_SETTINGS:
        return declared.MAZE_SETTINGS[key].parse(value)
    if key == "continuing":
        return parse_flag(key, value)
    if key == "wind":
        return parse_list("wind", value, declared.WIND.parse)
    if key == "changes":
        changes = parse_list("[[changes]]", value, _change, declared.MAX_CHANGES)
        return tuple(sorted(changes, key=lambda change: change.step))
    if key in TABLES:
        raise InputError(f"{key} must be a table: write [{key}] above its settings")
    raise _misplaced(key, _KEYS)


def tidy_name(name: str) -> str:
    return printable(name[: declared.MAX_NAME])[: declared.MAX_NAME]


def _misplaced(key: str, valid: Iterable[str]) -> InputError:
    """TOML puts a key in the table above it, which is easy to overlook."""
    for section, settings in _SECTIONS.items():
        if key in settings:
            return InputError(f"'{key}' belongs in [{section}], as {section}.{key}")
    if key in _KEYS:
        return InputError(f"'{key}' is out of place: put it above the first [table]")
    return unknown("setting", key, valid)


def _table(what: str, value: Any, valid: tuple[str, ...]) -> TomlTable:
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a table of {', '.join(valid)}")
    for key in value:
        if key not in valid:
            raise _misplaced(key, valid) if key in _TOP_KEYS else unknown("setting", key, valid)
    return value


def _change(value: Any) -> Change:
    table = _table("each of [[changes]]", value, ("step", "open", "close"))
    if "step" not in table:
        raise InputError("each of [[changes]] needs a step")
    cell = partial(parse_cell, "open and close take cells, as in [[3, 0], [3, 8]]")
    opened, closed = (parse_list(key, table.get(key, []), cell) for key in ("open", "close"))
    return Change(declared.CHANGE_STEP.parse(table["step"]), opened, closed)


def _change_table(change: Change) -> TomlTable:
    lists = {"open": change.open, "close": change.close}
    return {"step": change.step} | {
        key: [list(cell) for cell in cells] for key, cells in lists.items() if cells
    }
