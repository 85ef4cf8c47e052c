"""Reading the user's text files, in the encodings that editors and spreadsheets save."""

import codecs
from pathlib import Path
from typing import TextIO

from cutcard.solver.core.errors import InputError

_BLOCK = 2**20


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


def open_text(path: Path) -> TextIO:
    """UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark. Line ends are left as they are."""
    with path.open("rb") as file:
        start = file.read(4096)
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encodings = ["utf-32"]
    elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif start.count(0) > len(start) / 4:
        encodings = ["utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"]
    else:
        encodings = ["utf-8-sig"] if start.startswith(codecs.BOM_UTF8) else ["utf-8", "cp1252"]
    for encoding in encodings:
        if _decodes(path, encoding):
            return path.open(encoding=encoding, newline="")
    raise InputError(f"{path}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")


def _decodes(path: Path, encoding: str) -> bool:
    try:
        with path.open(encoding=encoding) as file:
            return not any("\0" in block for block in iter(lambda: file.read(_BLOCK), ""))
    except UnicodeError:
        return False
