"""Saying where in a job a mistake is."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from cutcard.solver.core.errors import InputError

_HEADER = re.compile(r"\s*\[\[?\s*([A-Za-z_][\w.-]*)\s*\]\]?\s*(#.*)?")
_KEY = re.compile(r"""\s*["']?([\w -]+?)["']?\s*=""")


@dataclass(frozen=True)
class Places:
    """Describes places in one job. tomllib keeps no positions, so lines are found by a scan of the text."""

    source: str
    text: str = ""

    def __call__(self, table: str = "", key: object = None, index: int = 0) -> str:
        line = self._line(table, key, index)
        section = {"": "", "case": f"case {index + 1}"}.get(table, f"[{table}]")
        return ", ".join(filter(None, [self.source, f"line {line}" if line else "", section]))

    @contextmanager
    def at(self, table: str = "", key: object = None, index: int = 0) -> Iterator[None]:
        """Put the place in front of any complaint."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self(table, key, index)}: {error}") from None

    def _line(self, table: str, key: object, index: int) -> int | None:
        current, seen = "", {"": 0}
        for number, line in enumerate(self.text.split("\n"), start=1):
            if header := _HEADER.fullmatch(line.rstrip()):
                current = header[1]
                seen[current] = seen.get(current, -1) + 1
                if (current, seen[current]) == (table, index) and key is None:
                    return number
                if current == (f"{table}.{key}" if table else key):
                    return number
            elif (current, seen[current]) == (table, index) and (match := _KEY.match(line)) and match[1] == key:
                return number
        return None
