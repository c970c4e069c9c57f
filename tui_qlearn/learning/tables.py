"""Tables of action values that come from outside a learner."""

from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.errors import InputError, printable
from tui_qlearn.files import protect_input, user_path
from tui_qlearn.maze.model import Maze
from tui_qlearn.settings.arguments import format_value, make_argument_error

# Above any sum of rewards, yet so far below the largest float that no update overflows.
LARGEST_ENTRY = 1e30
_AXES = {2: "states, actions", 3: "rows, columns, actions", 4: "layers, rows, columns, actions"}


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    values: NDArray[np.float64]
    """In the maze's `table_shape`. Shared between learners, so never written to."""

    def odds(self, epsilon: float, temperature: float | None) -> NDArray[np.float64]:
        """[state, action]: the chances of one who follows it, by Boltzmann's odds or greedily."""
        return policy_odds(self.values.reshape(-1, self.values.shape[-1]), epsilon, temperature)


def policy_odds(
    table: NDArray[np.float64], epsilon: float | NDArray[np.float64], temperature: float | None
) -> NDArray[np.float64]:
    """From values, with the action as the last axis."""
    behind = table - table.max(axis=-1, keepdims=True)
    weights = np.exp(behind / temperature) if temperature else behind == 0
    odds: NDArray[np.float64] = weights / weights.sum(axis=-1, keepdims=True)
    return (1 - epsilon) * odds + epsilon / int(table.shape[-1])


def as_table(key: str, given: object, maze: Maze) -> Table | None:
    """Check the value of `teacher` or `init`: a path, an array, a Table or None."""
    if given is None:
        return None
    if isinstance(given, Table):
        name, values = given.name, given.values
    elif isinstance(given, str | PathLike):
        name = printable(fspath(given))
        values = _read(key, user_path(given))
    else:
        name, values = "table", convert_to_array(key, given)

    subject = key if key == name else f"{key} {name}"
    if values.dtype.kind not in "fiu":
        raise InputError(f"{subject} holds {values.dtype} values, not real numbers")
    if values.shape == (maze.states, len(maze.actions)) != maze.table_shape:
        values, given = values.reshape(maze.table_shape), None
    if values.shape != maze.table_shape:
        axes = _AXES[len(maze.table_shape)]
        raise InputError(
            f"{subject} has shape {values.shape}, but this maze needs {maze.table_shape}: {axes}"
        )
    if not (usable := np.abs(values) <= np.float64(LARGEST_ENTRY)).all():
        state, action = divmod(int(usable.argmin()), values.shape[-1])
        value, place = values.flat[usable.argmin()], maze.cell_name(state)
        too_large = f"a value beyond ±{LARGEST_ENTRY:g}"
        what = "NaN" if np.isnan(value) else "infinity" if np.isinf(value) else too_large
        raise InputError(f"{subject} holds {what} at {place} {maze.actions[action]}")
    # Any other kind of array, even a read-only one, would compile the kernel a second time.
    if isinstance(given, Table) and values.dtype == np.float64 and values.flags.carray:
        return given
    return Table(name, np.array(values, np.float64, order="C"))


def convert_to_array(key: str, value: object) -> NDArray[np.float64]:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InputError(f"{key} has rows of different lengths: {format_value(value)}") from error
    if not array.ndim or array.dtype.kind not in "fiu":
        raise make_argument_error(key, value, "an array of real numbers")
    return array


def _read(key: str, path: Path) -> NDArray[np.float64]:
    protect_input(path, key)
    try:
        # Mapped, so that a huge file of the wrong shape is refused without being read.
        return np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"cannot read {key} {path}: {error.strerror}") from error
    except Exception as error:  # numpy's header parser raises many kinds
        raise InputError(f"{key} {path} is not a whole .npy table; --save-q writes one") from error
