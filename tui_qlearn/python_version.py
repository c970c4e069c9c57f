"""The check for an unsupported interpreter. The Makefile runs this file as a script."""

import sys

MINIMUM_VERSION = (3, 15)


def describe_unsupported_python(feature: str = "tui-qlearn") -> str:
    """Return why `feature` cannot run in this interpreter, or "" if it can."""
    if sys.version_info >= MINIMUM_VERSION:
        return ""
    required = ".".join(map(str, MINIMUM_VERSION))
    actual = ".".join(map(str, sys.version_info[:2]))
    return f"{feature} needs Python {required} or later, and {sys.executable} is Python {actual}."


if __name__ == "__main__":
    sys.exit(describe_unsupported_python() or 0)
