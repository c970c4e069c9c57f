"""Whether a figure can be written, found out before any work and without loading matplotlib."""

from tui_qlearn.errors import InputError

FIGURE_FORMATS = (".png", ".svg", ".pdf")


def check_figure(asker: str, name: str, formats: tuple[str, ...] = FIGURE_FORMATS) -> None:
    if not name.lower().endswith(formats):
        raise InputError(f"{asker} writes {', '.join(formats)} files, not '{name}'")
