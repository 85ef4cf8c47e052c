"""Reading the user's text files, in the encodings that editors and spreadsheets save."""

from pathlib import Path

from cutcard.solver.core.errors import InputError

_ENCODINGS = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251"


def check_file(path: Path, most_bytes: int, fix: str) -> None:
    try:
        with path.open("rb"):
            size = path.stat().st_size
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read ({getattr(error, 'strerror', error)}). Check the path.") from error
    if size > most_bytes:
        raise InputError(
            f"{path}: this file has {size / 1e6:,.1f} MB, and the limit is {most_bytes / 1e6:,.0f} MB. {fix}"
        )


def read_text(path: Path) -> str:
    """With or without a byte-order mark. Line ends are left as they are."""
    import chardet

    data = path.read_bytes()
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not text in an encoding that cutcard reads. Save it as UTF-8.") from None
