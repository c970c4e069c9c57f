"""Checks that the name of an output file does not promise another format than it will hold."""

from pathlib import PurePath

from tui_qlearn.errors import InputError

CSV_EXTENSIONS = (".csv", ".txt")
TABLE_EXTENSIONS = (".npy", ".csv")
TEXT_EXTENSIONS = (".txt",)

# Any other ending, such as that of `trace.log` or `alpha-0.1`, promises no format.
_KNOWN_EXTENSIONS = {
    *(".csv", ".tsv", ".txt", ".json", ".jsonl", ".toml", ".yaml", ".yml", ".xml", ".html"),
    *(".npy", ".npz", ".pkl", ".pickle", ".pt", ".h5", ".mat", ".parquet", ".qrun", ".py"),
    *(".xls", ".xlsx", ".ods", ".doc", ".docx", ".odt", ".rtf", ".tex", ".pptx", ".ipynb"),
    *(".pdf", ".png", ".svg", ".gif", ".jpg", ".jpeg", ".mp4", ".gz", ".bz2", ".xz", ".zip"),
}


def get_extension(filename: str) -> str:
    """Return the extension in lower case, with its dot, or "" if there is none."""
    return PurePath(filename).suffix.lower()


def check_extension(option: str, filename: str, extensions: tuple[str, ...]) -> None:
    """Raise InputError if `filename` names a known format that is not among `extensions`.

    `option` is the flag or the command that would write the file.
    """
    extension = get_extension(filename)
    if extension in _KNOWN_EXTENSIONS and extension not in extensions:
        raise InputError(f"{option} writes {' or '.join(extensions)} files, not '{filename}'")
