"""Reading the user's text files, in the encodings that editors and spreadsheets save."""

import json
import math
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
    from charset_normalizer import from_bytes

    data = path.read_bytes()
    line_end = data[data.find(b"\n") // 2 * 2 :][:2]  # in UTF-16, one of these bytes is zero
    # The encodings are named and ranked here, because a statistical guess garbles short files.
    encodings = ["utf-32", "utf-16", json.detect_encoding(line_end), "cp1252"]
    readings = from_bytes(data, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
    best = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    text = str(best)
    # The three letters are UTF-8's mark, misread because a later byte is not UTF-8.
    if best is None or "\0" in text or text.startswith("ï»¿"):
        raise InputError(f"{path}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return text
