"""A parameter that names data: a table with fixed columns, or cases of another game's result file."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from cutcard.solver.core.parameters import Parameter, Text

# Between the values of a result file's cases. JSON and the name of a file can hold no bare NUL.
BETWEEN_CASES = "\0\0"
RESULT_FILE = re.compile(r"(.*?\.(?:h5|hdf5))(?:#(.*))?", re.IGNORECASE | re.DOTALL)


class Record(NamedTuple):
    # The file and the line, for messages.
    place: str
    # By column; empty cells are left out.
    values: dict[str, Any]


class DataFile(Text):
    """The file is read with the job, and what it holds then travels with the case."""

    has_sets = True
    # Of a table. Those whose default is None must be there.
    columns: ClassVar[tuple[Parameter, ...]]
    # Of a result file: its game, and the results and axes to read where it has them.
    game: ClassVar[str]
    results: ClassVar[tuple[str, ...]]

    def names_file(self, value: str) -> bool:
        return True

    def members(self, value: Any) -> Sequence[Any]:
        return value.split(BETWEEN_CASES) if value else [value]

    @abstractmethod
    def with_records(self, name: str, source: str, records: list[Record]) -> str:
        """The value that stands for a table; raises InputError."""

    @abstractmethod
    def with_result(self, name: str, source: str, case: Mapping[str, np.ndarray]) -> str:
        """The value that stands for one case of a result file; raises InputError."""
