"""Diagnose TOML that is invalid because a one-character key, such as a tile's, is not quoted."""

import re
import tomllib

_UNQUOTED_KEY = re.compile(r"(?:^|(?<=[\[.{,]))(\s*)([^A-Za-z0-9_\s-])(?=\s*[.\]=])")
_MAX_LINE_LENGTH = 200


def describe_unquoted_key(toml_line: str) -> str:
    """Return a message with the corrected line, or "" unless quoting its keys makes it valid."""
    if len(toml_line) > _MAX_LINE_LENGTH or not (match := _UNQUOTED_KEY.search(toml_line)):
        return ""
    error = _find_error(toml_line)
    if error is None or error.msg == "Invalid value":
        return ""
    corrected_line = _UNQUOTED_KEY.sub(_quote_key, toml_line).strip()
    # The line may open an array or an inline table that a later line closes.
    if all(_find_error(f"{corrected_line}\n{closer}") for closer in ("", "]", "}")):
        return ""
    return f"the key {match[2]} needs quotes: write {corrected_line}"


def _quote_key(match: re.Match[str]) -> str:
    indent, key = match.groups()
    return f"{indent}'{key}'" if key in '"\\' else f'{indent}"{key}"'


def _find_error(text: str) -> tomllib.TOMLDecodeError | None:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        return error
    return None
