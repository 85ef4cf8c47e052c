"""Reading one cell, without guessing where a spreadsheet may have changed its meaning."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import Any

from cutcard.jobs.tabular.sheets import Sheet
from cutcard.solver.core.errors import InputError, show
from cutcard.solver.core.parameters import Number, NumberList, Parameter

_MONTH = "(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\\.?"
_DATE = re.compile(rf"\d+[-/.]\d+[-/.]\d+( .*)?|\d+[-./ ]+{_MONTH}([-/ ]\d+)?|{_MONTH}[-/ ]\d+", re.IGNORECASE)
_TIME = re.compile(r"\d+:\d\d(:\d\d)?( ?[ap]m)?", re.IGNORECASE)
_AS_TEXT = "Format the column as text, and type the value again."
_SPACED = re.compile(r"(?<=\d)[ \u00a0\u202f'\u2019](?=\d{3}\b)")


class Cells:
    def __init__(self, sheet: Sheet, number_columns: Collection[int]) -> None:
        self._sheet, self._number_columns = sheet, number_columns

    def read(self, parameter: Parameter, text: str) -> Any:
        try:
            if isinstance(parameter, Number):
                return self.number(parameter, text)
            if isinstance(parameter, NumberList):
                return parameter.parse_text(self._list_with_points(text))
            return parameter.parse_text(text)
        except InputError:
            if _DATE.fullmatch(text):
                raise InputError(
                    f"{show(text)} is a date, which a spreadsheet makes of 9-11 or 3/2. {_AS_TEXT}"
                ) from None
            if _TIME.fullmatch(text):
                raise InputError(
                    f"{show(text)} is a time of day, which a spreadsheet makes of 3:2. {_AS_TEXT}"
                ) from None
            if text.startswith("="):
                raise InputError(f"{show(text)} is a formula with no saved result. Put its value there.") from None
            raise

    def number(self, parameter: Number, text: str) -> float:
        text = _SPACED.sub("", text.replace("\u2212", "-").strip("$€£ \u00a0"))
        readings = {mark: plain for mark in ".," if (plain := _with_point(text, mark)) is not None}
        if self._sheet.point_is_decimal and "," not in text:
            readings.pop(",", None)
        if len(set(readings.values())) < 2:
            return parameter.parse_text(next(iter(readings.values()), text))
        if self._decimal_mark:
            return parameter.parse_text(readings[self._decimal_mark])
        valid = set()
        for plain in readings.values():
            with suppress(InputError):
                valid.add(parameter.parse_text(plain))
        if len(valid) < 2:
            return valid.pop() if valid else parameter.parse_text(text)
        low, high = sorted(valid)
        raise InputError(
            f"{show(text)} may be {low:g} or {high:g}. Write it without separators for thousands, or as {low:.4f}."
        )

    @cached_property
    def _decimal_mark(self) -> str:
        """What the file's other numbers use, if they agree."""
        marks = set()
        for _, cells in self._sheet.rows():
            for text in (cells[column] for column in self._number_columns if column < len(cells)):
                if len(fitting := [mark for mark in ".," if _with_point(text, mark) is not None]) == 1:
                    marks.add(fitting[0])
        return marks.pop() if len(marks) == 1 else ""

    def _list_with_points(self, text: str) -> str:
        """Commas within entries that spaces or semicolons separate are decimal commas."""
        if "." in text or not re.search(r"\d,\d", text):
            return text
        entries = re.split(r"\s*;\s*|,?\s+", text)
        if any(entry.count(",") > 1 for entry in entries) or (len(entries) == 1 and not text.startswith("0,")):
            if len(entries) > 1 or not (self._decimal_mark or self._sheet.point_is_decimal):
                raise InputError(
                    f"in {show(text)}, a comma may mark decimals or divide the list. Use points and spaces."
                )
            if self._decimal_mark != ",":
                return text
        return " ".join(entry.replace(",", ".") for entry in entries)


def _with_point(text: str, mark: str) -> str | None:
    """A number whose decimal mark is `mark`, and whose thousands the other sign may separate; or else None."""
    other = "," if mark == "." else "."
    whole = rf"[1-9]\d{{0,2}}(\{other}\d{{3}})+|\d*"
    if not re.fullmatch(rf"[+-]?({whole})(\{mark}\d*)?([eE][+-]?\d+)? ?%?", text, re.ASCII):
        return None
    return text.replace(other, "").replace(mark, ".")
