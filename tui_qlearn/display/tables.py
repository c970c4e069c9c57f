"""How tables of results look, and how a mean and its interval are written in them."""

import math

from rich import box
from rich.table import Table

from tui_qlearn.experiments.intervals import Interval


def new_table() -> Table:
    return Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="", border_style="dim"
    )


def interval_text(found: Interval, seeds: int) -> str:
    """With no more digits than the interval supports, and saying so if it leaves runs out."""
    mean, low, high, runs = found
    if not runs:
        return "none"
    partial = f" ({runs} of {seeds})" if runs < seeds else ""
    margin = found.margin
    if not margin > 0:
        return (f"{mean:z,.0f}" if abs(mean) >= 1000 else f"{mean:z.4g}") + partial
    decimals = max(1 - math.floor(math.log10(margin)), 0)
    if decimals > 6:
        return f"{mean:z.4g} ± {margin:.1g}{partial}"
    if math.isclose(high - mean, margin, rel_tol=1e-6):
        return f"{mean:z,.{decimals}f} ± {margin:,.{decimals}f}{partial}"
    return f"{mean:z,.{decimals}f} ({low:z,.{decimals}f} to {high:z,.{decimals}f}){partial}"


def starred(text: str, wins: bool) -> str:
    return f"* {text}" if wins else text
