"""Kinds of parameter. Validation, the CSV reader, the file's schema and the manual all derive from these."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from cutcard.solver.core.errors import InputError, naming, show, suggest
from cutcard.solver.core.tables import Table

_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf)", re.IGNORECASE | re.ASCII)
_YES, _NO = ("true", "t", "yes", "y", "1"), ("false", "f", "no", "n", "0")
_ODDS = re.compile(r"([1-9]\d{0,8}|0) *(?::|/|to|-to-) *([1-9]\d{0,8})", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Axis:
    """A labelled dimension of a parameter or a result."""

    name: str
    labels: tuple[str, ...]
    description: str
    # In place of labels: the numbers that some complete cases need. The axis has all that the job's cases need, and
    # the solver finds them in a column of the axis's name.
    labels_of: Callable[[dict[str, np.ndarray]], np.ndarray] | None = None


@dataclass(frozen=True)
class Parameter(ABC):
    """One key of a case."""

    name: str
    default: Any
    description: str

    dtype: ClassVar[type]
    # On the command line it takes no value.
    is_flag: ClassVar[bool] = False
    # One value is itself a list.
    is_list: ClassVar[bool] = False
    # Set where that list has an entry for each label.
    axis: ClassVar[Axis | None] = None
    # Some values stand for several cases; see `members`.
    has_sets: ClassVar[bool] = False

    @property
    @abstractmethod
    def allowed(self) -> str:
        """The valid values, in words."""

    @property
    def meaning(self) -> str:
        """In whole sentences."""
        return f"{self.description[:1].upper()}{self.description[1:]}."

    def stated(self, value: Any) -> str:
        """That the key has this checked value, as a sentence."""
        return f"{self.description[:1].upper()}{self.description[1:]}: {str(value).replace(',', ', ')}."

    @property
    def help(self) -> str:
        values = "" if self.is_flag or isinstance(self, Choice) or self.allowed == "text" else f" Give {self.allowed}."
        default = "" if self.default in (None, "", []) else f" The default is {show(self.default).strip(chr(39))}."
        return self.meaning + values + default

    @abstractmethod
    def parse(self, value: object) -> Any:
        """The checked form of a value from a job file or from Python; raises InputError."""

    def parse_text(self, text: str) -> Any:
        """The checked form of a CSV cell."""
        return self.parse(number_or_text(text))

    def lists_text(self, given: list) -> bool:
        """For a parameter whose value is a list: this flat list is several values, each of them written as text."""
        return False

    def members(self, value: Any) -> Sequence[Any]:
        """The values, one for each case, that a checked value stands for."""
        return [value]

    @property
    def unset(self) -> Any:
        """What stands for a key that was left out; `Game.complete` may replace it."""
        return self.default

    def refuse(self, value: object, hint: str = "") -> InputError:
        return InputError(f"{self.name} must be {self.allowed}, not {show(value)}. {hint}".strip())


class Flag(Parameter):
    dtype = np.bool_
    is_flag = True

    @property
    def allowed(self) -> str:
        return "true or false"

    def stated(self, value: Any) -> str:
        return self.meaning if value else super().stated("no")

    def parse(self, value: object) -> bool:
        if not isinstance(value, bool):
            raise self.refuse(value, "Write it without quotes." if str(value).lower() in ("true", "false") else "")
        return value

    def parse_text(self, text: str) -> bool:
        word = re.sub(r"[.,]0*$", "", text.lower())
        return self.parse(True if word in _YES else False if word in _NO else text)


@dataclass(frozen=True)
class Choice(Parameter):
    choices: tuple[str, ...]
    # What each of them stands for.
    meanings: tuple[str, ...]
    dtype = np.str_

    @classmethod
    def of(cls, name: str, default: str, description: str, meanings: Mapping[str, str]) -> "Choice":
        return cls(name, default, description, tuple(meanings), tuple(meanings.values()))

    @property
    def meaning(self) -> str:
        explained = (f"{choice} ({words})" for choice, words in zip(self.choices, self.meanings, strict=True))
        return f"{super().meaning[:-1]}: {'; '.join(explained)}."

    def stated(self, value: Any) -> str:
        return super().stated(self.meanings[self.choices.index(value)])

    @property
    def allowed(self) -> str:
        return ", ".join(self.choices)

    def parse(self, value: object) -> str:
        word = "_".join(value.lower().replace("\u2013", "-").split()) if isinstance(value, str) else None
        if word not in self.choices:
            raise InputError(f"{self.name} cannot be {show(value)}. {suggest(value, self.choices)}")
        return str(word)

    def parse_text(self, text: str) -> str:
        return self.parse(text)


@dataclass(frozen=True)
class Number(Parameter):
    lowest: float
    highest: float
    dtype: ClassVar[type] = np.float64

    @property
    def allowed(self) -> str:
        return f"a number from {self.lowest} to {self.highest}"

    @property
    def unset(self) -> float:
        """Where there is no default, NaN stands for a key that was left out."""
        return math.nan if self.default is None else self.default

    def accepts(self, number: float) -> bool:
        return self.lowest <= number <= self.highest

    def parse(self, value: object) -> float:
        number = as_number(value)
        if number is None or not self.accepts(number):
            quoted = isinstance(value, str) and _NUMBER.fullmatch(value)
            raise self.refuse(value, "Write it without quotes." if quoted else "")
        return number

    def parse_text(self, text: str) -> float:
        if text.endswith("%") and not isinstance(self, Whole) and re.fullmatch(r"[\d.]+ ?%", text):
            return self.parse(number_or_text(f"{text[:-1].strip()}e-2"))
        return self.parse(number_or_text(text))


class Share(Number):
    @property
    def allowed(self) -> str:
        example = 0.75 if self.accepts(0.75) else 0.05
        return f"a share from {self.lowest} to {self.highest}, such as {example} or {example:.0%}"

    def parse(self, value: object) -> float:
        """It may also be one amount over another, as in 4.5/6."""
        if (ratio := re.fullmatch(r"(\d+\.?\d*) *(?:/|of) *(\d+\.?\d*)", str(value).strip())) and float(ratio[2]):
            return super().parse(float(ratio[1]) / float(ratio[2]))
        is_percent = isinstance(value, str) and re.fullmatch(r"[\d.]+ ?%", value)
        return self.parse_text(str(value)) if is_percent else super().parse(value)


class Odds(Number):
    """What a stake of 1 wins, which may be written as 3:2 or 6 to 5."""

    def parse(self, value: object) -> float:
        match = _ODDS.fullmatch(value.strip()) if isinstance(value, str) else None
        return super().parse(int(match[1]) / int(match[2]) if match else value)

    def parse_text(self, text: str) -> float:
        number = super().parse_text(text)
        hours, minutes = divmod(round(number * 1440), 60)
        # A spreadsheet takes 3:2 for 3:02, and may then show that as a share of a day.
        if 0 < minutes <= hours < 10 and len(text) > 6 and abs(number * 1440 - round(number * 1440)) < 0.01:
            raise InputError(
                f"{text} is the time of day that a spreadsheet makes of {hours}:{minutes}. Write {hours} to {minutes}."
            )
        return number


@dataclass(frozen=True)
class Whole(Number):
    # A value outside the range that is valid too, such as 0 for "off".
    also: float | None = None
    dtype: ClassVar[type] = np.int32

    @property
    def allowed(self) -> str:
        span = f"a whole number from {self.lowest} to {self.highest}"
        return span if self.also is None else f"{span}, or {self.also}"

    def accepts(self, number: float) -> bool:
        return number == self.also or (super().accepts(number) and number.is_integer())


class OptionalWhole(Whole):
    dtype = np.float64


class Text(Parameter):
    dtype = np.object_

    @property
    def allowed(self) -> str:
        return "text"

    def parse(self, value: object) -> str:
        if not isinstance(value, str):
            raise self.refuse(value, "Put it in quotes.")
        if re.search("[\0\ud800-\udfff]", value):
            raise self.refuse(value, "HDF5 cannot store a NUL character or a lone surrogate; take it out.")
        return value

    def parse_text(self, text: str) -> str:
        return self.parse(text)


@dataclass(frozen=True)
class Shorthand(Text):
    """Text that sets several other parameters."""

    # Their checked values; raises InputError.
    read: Callable[[str], Mapping[str, Any]]
    # Those of them that it only implies, as a game's name does its rules. They give way to a key of their own.
    implied: Callable[[str], Collection[str]]
    # A further key of a case, which says how its text is meant.
    style: Choice
    # Given the cases and, by key, the cases that give it: the columns that follow from what a text leaves unsaid.
    # Raises CaseError where that is ambiguous.
    unsaid: Callable[[dict[str, np.ndarray], dict[str, np.ndarray]], dict[str, np.ndarray]]

    def parse(self, value: object) -> str:
        text = super().parse(value)
        with naming(self.name):
            self.read(text)
        return text


class TableFile(Text):
    """Text that may name a file, whose table then travels with the case."""

    def names_file(self, value: str) -> bool:
        """A workbook's name may be followed by # and the name of a sheet."""
        return (
            value.lower().endswith((".csv", ".tsv", ".txt", ".md", ".markdown", ".xlsx")) or ".xlsx#" in value.lower()
        )

    @abstractmethod
    def header_score(self, cells: list[str]) -> int:
        """How much a row looks like the table's header."""

    @abstractmethod
    def reads_column(self, heading: str) -> bool:
        """A column with this heading may be part of the table."""

    @abstractmethod
    def with_table(self, name: str, table: Table) -> str:
        """The value that stands for the file; raises InputError."""


class TextFile(Text):
    """Text that may be given as the name of a file that holds it."""

    def names_file(self, value: str) -> bool:
        return value.strip().lower().endswith((".txt", ".rng", ".csv"))


class DocumentFile(Text):
    """Text that may name a TOML file, whose document then travels with the case."""

    def names_file(self, value: str) -> bool:
        return value.lower().endswith(".toml")

    @abstractmethod
    def with_document(self, name: str, document: Mapping[str, Any], place: Callable[[str, int | None], str]) -> str:
        """The value that stands for the file; raises InputError.

        `place` says where a table of an array is written, given its name and index. Given None, it names the file.
        """


@dataclass(frozen=True)
class NumberList(Parameter):
    """A list of any length, held as text with commas. None stands for a key that was left out."""

    lowest: float
    highest: float
    dtype = np.object_
    is_list = True

    @property
    def allowed(self) -> str:
        return f"a list of numbers from {self.lowest} to {self.highest}"

    @property
    def unset(self) -> str | None:
        return None if self.default is None else self.parse(self.default)

    def parse(self, value: object) -> str:
        if isinstance(value, str):
            return self.parse_text(value)
        return ",".join(map(self.entry, value if isinstance(value, list) else [value]))

    def parse_text(self, text: str) -> str:
        words = re.findall(r"""[^\s,;\[\]"']+""", text.lower())
        return self.parse([] if words == ["none"] else [number_or_text(word) for word in words])

    def entry(self, value: object) -> str:
        number = as_number(value)
        if number is None or not self.lowest <= number <= self.highest:
            raise InputError(f"{self.name} must be {self.allowed}, and cannot hold {show(value)}.")
        return repr(number).removesuffix(".0")


def as_number(value: object) -> float | None:
    """`value` as a float, or None if it is not a number that a float can hold."""
    if isinstance(value, bool) or not isinstance(value, (int, float, Real)):  # Real alone is slow
        return None
    try:
        return None if math.isnan(value) else float(value)
    except OverflowError:
        return None


def number_or_text(text: str) -> float | str:
    """The number that `text` spells, or else the text itself for a parameter to refuse."""
    if not _NUMBER.fullmatch(text):
        return text
    number = float(text)
    return int(number) if number.is_integer() else number
