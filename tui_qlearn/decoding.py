"""From the bytes of a user's file to its text."""

lazy import chardet

from tui_qlearn.errors import InputError

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp1252"]


def decode(data: bytes, encoding: str | None = None) -> str:
    # Shift-JIS that is all symbols and no words is what chardet finds no match for.
    encoding = (
        encoding
        or chardet.detect(
            data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding="cp932"
        )["encoding"]
    )
    if not encoding:
        raise InputError("this is a binary file, or text with control codes such as colours")
    try:
        return data.decode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"cannot be read as {encoding[:40]} text: {error}") from error
