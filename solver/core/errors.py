"""Errors that the user can put right, and the wording they share."""

import difflib
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


class InputError(ValueError):
    """The user's input is wrong. The message names the place and the fix."""


class InputWarning(UserWarning):
    """The user's input works, but may not mean what was intended. The message gives the fix."""


def caution(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=1)


class BackendError(InputError):
    """The requested back end does not work on this machine."""


class UnavailableError(BackendError):
    """A back end lacks a library or a device here."""

    def __init__(self, backend: str, reason: str, instead: str) -> None:
        super().__init__(backend, reason, instead)
        self.backend, self.reason, self.instead = backend, reason, instead

    def __str__(self) -> str:
        return f"the {self.backend} back end cannot run: {self.reason}. Or choose the {self.instead} back end."


class ClusterError(RuntimeError):
    """The workers or their scheduler failed."""


class CaseError(InputError):
    """The values of one case contradict each other."""

    def __init__(self, index: int, message: str) -> None:
        super().__init__(message)
        self.index = index


def refuse_where(is_wrong: "np.ndarray", message: str, *columns: "np.ndarray") -> None:
    """Raise CaseError for the first such case. Its values in any `columns` fill the message's {0}, {1} and so on."""
    if is_wrong.any():
        case = int(is_wrong.argmax())
        raise CaseError(case, message.format(*(column[case] for column in columns)) if columns else message)


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the place in front of any complaint."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


@contextmanager
def blaming(case: int) -> Iterator[None]:
    """Make any complaint one about this case."""
    try:
        yield
    except InputError as error:
        raise CaseError(case, str(error)) from None


def as_path(value: object, name: str) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{name} must be the path of a file, not {show(value)}.")
    return Path(value)


def suggest(word: object, known: Iterable[str]) -> str:
    """A sentence with the nearest valid spelling, if one is near, and then all of them."""
    choices = list(known)
    nearest = difflib.get_close_matches(str(word).strip().lower(), choices, n=1, cutoff=0.55)
    listing = f"Choose from: {', '.join(choices)}."
    return f"Did you mean '{nearest[0]}'? {listing}" if nearest else listing


def show(value: object) -> str:
    """A value as a job file would spell it, cut short if it is long."""
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
