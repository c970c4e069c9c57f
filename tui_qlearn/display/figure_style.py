"""The matplotlib settings of every figure, whatever the user's own configuration says."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

lazy from matplotlib import rc_context, rcParamsDefault
lazy from matplotlib.font_manager import fontManager

from tui_qlearn.errors import InputError

_CJK_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans JP", "Source Han Sans", "Hiragino Sans", "Yu Gothic"),
    *("Meiryo", "IPAexGothic", "IPAGothic", "TakaoGothic", "Noto Sans CJK SC", "PingFang SC"),
    *("Microsoft YaHei", "WenQuanYi Zen Hei", "Malgun Gothic", "Droid Sans Fallback"),
)
_NO_FONT = (
    "some characters are drawn as boxes, since no installed font was found that has them. "
    "For Japanese, Chinese or Korean, install Noto Sans CJK and delete matplotlib's font cache"
)


@contextmanager
def use_figure_style() -> Iterator[list[str]]:
    """Draw inside this block, and resolve no lazy import of matplotlib before it.

    Yields a list that holds, after the block, the warnings that the user should see.
    """
    user_warnings: list[str] = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        _import_matplotlib()
        with rc_context(_get_settings()):
            yield user_warnings
    if any("missing from" in str(warning.message) for warning in caught):
        user_warnings.append(_NO_FONT)


@cache
def _import_matplotlib() -> None:
    """Import matplotlib, which reads MPLBACKEND and any matplotlibrc as it loads."""
    # It logs each bad line of a matplotlibrc, and each missing font once for every label.
    logging.getLogger("matplotlib").addHandler(logging.NullHandler())
    # A notebook passes on the name of a backend that may not be installed here. We need none.
    backend = os.environ.pop("MPLBACKEND", None)
    try:
        import_module("matplotlib")
    except UnicodeDecodeError as error:
        raise InputError("matplotlib cannot load: your matplotlibrc is not UTF-8 text") from error
    finally:
        if backend is not None:
            os.environ["MPLBACKEND"] = backend


def _get_settings() -> dict[Any, Any]:
    installed = {font.name for font in fontManager.ttflist}
    defaults = {key: value for key, value in rcParamsDefault.items() if key != "backend"}
    return defaults | {
        "font.family": ["DejaVu Sans", *(name for name in _CJK_FONTS if name in installed)],
        "font.size": 10,
        "text.parse_math": False,  # users' names stay text
        "svg.hashsalt": "tui-qlearn",  # the same run gives the same file
    }
