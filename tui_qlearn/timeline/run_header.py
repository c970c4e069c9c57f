"""The JSON part of a saved run: all but the arrays. These classes are a stored format."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from tui_qlearn.learning.agent import Source
from tui_qlearn.maze.environment_record import EnvironmentRecord
from tui_qlearn.settings.declaration import LARGEST_COUNT

FORMAT = "tui-qlearn run"
VERSION = 2

Count = Annotated[int, Meta(ge=0, le=LARGEST_COUNT)]


class Label(Struct):
    """What every version has."""

    format: str
    version: int


class StoredAgent(Struct):
    spec: str
    learner: str
    label: str
    settings: dict[str, Any]
    tables: dict[str, Count]
    """`teacher` and `init`, as places in Header.tables."""
    sources: dict[str, Source] = {}


class StoredChange(Struct, tag="change"):
    step: Count
    text: str
    maze: Count
    agents: list[StoredAgent]


class StoredSteer(Struct, tag="steer"):
    step: Count
    action: Count


class StoredBranch(Struct):
    events: list[Count]
    step: Count
    furthest: Count


class StoredBreakpoint(Struct):
    condition: str
    watched: tuple[Count, Count] | None
    enabled: bool


class StoredEnvironment(Struct):
    """The whole table, so that neither Gymnasium nor the environment's code is needed."""

    record: EnvironmentRecord
    settings: str
    """TOML, as in a maze file."""


class Header(Label):
    mazes: list[str | StoredEnvironment]
    """As the text of maze files. The run begins on the first."""
    tables: list[str]
    """Their names. The values are in tables/N.npy."""
    agents: list[StoredAgent]
    seed: Count
    episodes: Count | None
    steps: Count | None
    events: list[StoredChange | StoredSteer]
    branches: list[StoredBranch]
    """The undo stack, then the present."""
    breakpoints: list[StoredBreakpoint]
    checkpoints: list[Count]
    """How many each panel has."""
    context: dict[str, str]
    holes: list[float] = []
    """What a hole pays in each maze, since the text may leave that to a default."""
    recorded: bool = False
    """Whether each panel replays the arrays in PANEL/replay/."""
    bookmarks: list[tuple[Count, str]] = []
    """Each a step and its name, which may be empty."""
    is_default_budget: bool | None = None
    """Whether `episodes` is the default and `steps` the default step cap. None in older files."""
