"""Keys typed with a Japanese input method left on."""

import unicodedata

from textual import events
from textual.keys import _character_to_key, key_to_character

_FULL_WIDTH = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_SYMBOLS = _FULL_WIDTH | dict(zip("\u3000。、・ー−「」〜￥’”", " .,/--[]~\\'\"", strict=True))
_KANA = dict(zip("あいうえおんアイウエオン", "aiueon" * 2, strict=True))
_PARTS_OF_WORDS = "ー・"


def plain_key(event: events.Key, previous: str) -> events.Key:
    """The key that was pressed. Japanese words still reach a text field as they were typed."""
    typed = event.character or key_to_character(event.key) or ""
    plain = _SYMBOLS.get(typed) or _KANA.get(typed)
    if plain is None:
        return event
    in_a_word = typed in _KANA or (typed in _PARTS_OF_WORDS and _is_kana(previous))
    return events.Key(_character_to_key(plain), typed if in_a_word else plain)


def _is_kana(char: str) -> bool:
    return len(char) == 1 and unicodedata.name(char, "").startswith(("HIRAGANA", "KATAKANA"))
