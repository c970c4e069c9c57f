"""The encoding of the user's terminal. Python's UTF-8 mode ignores the locale that names it."""

import codecs
import io
import locale
import os
import sys
from pathlib import Path


def encode_output_for_locale() -> None:
    """Make standard output and standard error use the locale's encoding.

    They stay as they are under the C locale, and where a variable sets Python's encoding.
    """
    encoding = locale_encoding()
    is_overridden = os.environ.get("PYTHONIOENCODING") or os.environ.get("PYTHONUTF8") == "1"
    if encoding in ("ascii", "utf-8") or is_overridden:
        return
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def locale_encoding() -> str:
    """The codec that the user's locale names, whether or not this host has that locale.

    SSH forwards the client's locale, which describes the terminal even where it is not installed.
    """
    lc_ctype = _original_lc_ctype()
    coerced = lc_ctype != os.environ.get("LC_CTYPE")
    name = os.environ.get("LC_ALL") or lc_ctype or os.environ.get("LANG") or "C"
    try:
        return codecs.lookup(name.partition("@")[0].rpartition(".")[2]).name
    except LookupError:
        return "ascii" if coerced else codecs.lookup(locale.getencoding()).name


def _original_lc_ctype() -> str | None:
    """Under the C locale Python overwrites LC_CTYPE (PEP 538). Linux remembers what it was."""
    try:
        entries = Path("/proc/self/environ").read_bytes().split(b"\0")
    except OSError:
        return os.environ.get("LC_CTYPE")
    return dict(os.fsdecode(entry).partition("=")[::2] for entry in entries).get("LC_CTYPE")
