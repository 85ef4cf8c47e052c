"""Printing. Nothing is read as markup, and colour follows NO_COLOR and pipes."""

import re
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

Cell = str | Text
# So wide that no table is ever squeezed: a cut-off number would be a wrong one.
_WIDTH = 10_000


def plain(text: str) -> str:
    """A label must not move the cursor or set colours, nor fail where the terminal lacks its letters."""
    shown = re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)
    encoding = sys.stdout.encoding or "utf-8"
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def say(*lines: str) -> None:
    for line in lines or [""]:
        print(plain(line))


def say_left_out(count: int, limit: int, what: str) -> None:
    if 0 < limit < count:
        say(f"The first {limit:,} of {count:,} {what}; --limit 0 shows all.")


def print_table(header: Sequence[str], rows: Iterable[Sequence[Cell]], left: int = 1, tight: bool = False) -> None:
    """The first `left` columns are labels; the rest are aligned to the right."""
    table = Table(box=None, padding=(0, 0 if tight else 1), pad_edge=False, header_style="bold")
    for index, name in enumerate(header):
        table.add_column(Text(plain(name)), justify="left" if index < left else "right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(plain(cell)) if isinstance(cell, str) else cell for cell in row))
    Console(width=_WIDTH, markup=False, highlight=False, emoji=False).print(table)


def number(value: float, digits: int = 6, sign: str = "+") -> str:
    return "-" if value != value else f"{value:{sign}.{digits}f}"


def percent(share: float, sign: str = "", digits: int = 4) -> str:
    return "-" if share != share else f"{share:{sign}z.{digits}%}"


def signed(amount: float) -> str:
    return f"{amount:+g}" if amount else "0"
