"""Reading the user's text files, in the encodings that editors and spreadsheets save."""

import json
from pathlib import Path

from cutcard.solver.core.errors import InputError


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
    """UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark. Line ends are left as they are."""
    from bs4 import UnicodeDammit

    # The encodings are named, because a statistical guess garbles short files.
    data = path.read_bytes() or b"\n"
    line_end = data[data.find(b"\n") // 2 * 2 :][:2]  # in UTF-16, one of these bytes is zero
    decoded = UnicodeDammit(data, user_encodings=[json.detect_encoding(line_end), "cp1252"])
    text, encoding = str(decoded.unicode_markup), str(decoded.original_encoding)
    if decoded.contains_replacement_characters or not encoding.startswith(("utf", "cp1252")) or "\0" in text:
        raise InputError(f"{path}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return text
