"""A setting's type, range, default and help line."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

from tui_qlearn.errors import InputError, unknown
from tui_qlearn.settings.arguments import format_value

# Far enough below the largest float that no sum of rewards can overflow.
LARGEST_VALUE = 1e12
LARGEST_COUNT = 10**15

_ASSIGNMENT = re.compile(r"""(?P<key>(?:\."="|\.'='|[^=])*+)=(?P<value>.*)""", re.DOTALL)


@dataclass(frozen=True)
class Setting:
    key: str
    kind: Literal["number", "integer", "word", "text"]
    default: Any
    help: str
    low: float = -LARGEST_VALUE
    high: float = LARGEST_VALUE
    above_low: bool = False
    """Whether `low` itself is out of range."""
    words: tuple[str, ...] = ()
    """The choices of a word, or the words that may stand in for a number."""

    @property
    def expects(self) -> str:
        """What is valid, worded to follow 'must be'."""
        if self.kind == "text":
            return "text"
        if self.kind == "word":
            return f"one of {', '.join(self.words)}"
        noun = "a whole number" if self.kind == "integer" else "a number"
        low, high = (
            f"{end:,.0f}" if 1 <= abs(end) < 1e9 else f"{end:g}" for end in (self.low, self.high)
        )
        span = f"above {low} and at most {high}" if self.above_low else f"from {low} to {high}"
        return " or ".join([f"{noun} {span}", *self.words])

    def parse(self, given: object) -> Any:
        """Check a value that was typed, read from TOML or passed from Python."""
        if isinstance(given, str):
            if self.kind == "text":
                return given
            word = given.strip().lower()
            if word in self.words:
                return word
            if self.kind == "word":
                raise unknown(self.key, given, self.words, key=self.key)
        if self.kind in ("number", "integer"):
            number = _as_number(given)
            if self.low <= number <= self.high and not (self.above_low and number == self.low):
                if self.kind == "number":
                    return number
                if number.is_integer():
                    return int(number)
        text = (given[:40] or "empty") if isinstance(given, str) else format_value(given)
        raise InputError(f"{self.key} must be {self.expects}, not {text}", key=self.key)


def split_assignment(text: str) -> tuple[str, str]:
    """The two sides of KEY=VALUE. A dotted key may contain a quoted equals sign."""
    match = _ASSIGNMENT.fullmatch(text)
    if not match or not match["key"].strip():
        raise InputError(f"expected KEY=VALUE, not '{text.strip()[:60]}'")
    return match["key"].strip(), match["value"].strip()


def parse_flag(key: str, given: object) -> bool:
    if not isinstance(given, bool):
        raise InputError(f"{key} must be true or false, not {str(given)[:40]}")
    return given


def parse_list(
    what: str, given: object, parse: Callable[[Any], Any], most: int = 0
) -> tuple[Any, ...]:
    if not isinstance(given, list):
        raise InputError(f"{what} must be a list, not {str(given)[:40] or 'empty'}")
    if most and len(given) > most:
        raise InputError(f"{what} has {len(given):,} entries, and the limit is {most:,}")
    return tuple(map(parse, given))


def _as_number(given: object) -> float:
    """NaN, which no range holds, for anything that is not a number."""
    if isinstance(given, str | Real) and not isinstance(given, bool):
        with suppress(ValueError, OverflowError):
            return float(given)
    return math.nan
