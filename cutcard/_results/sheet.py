"""An answer as sections of words and tables, which go to the terminal or into one self-contained web page."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xarray

from cutcard._results.terminal import print_table, say, signed
from cutcard.jobs.version import __version__
from cutcard.storage.replacing import replacing

_MOST_LABELS = 25


class Grid(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # So many of the first columns are labels. The rest are aligned to the right.
    labels: int = 1
    # Each cell is a play, and is coloured by its first letter.
    is_chart: bool = False


class Bars(NamedTuple):
    """A bar chart, which only the web page shows."""

    title: str
    labels: Sequence[str]
    heights: Sequence[float]

    @classmethod
    def of(cls, title: str, table: xarray.DataArray) -> "Bars":
        """From values along an axis of signed numbers. Where those are many, only some get a label."""
        step, numbers = len(table) // _MOST_LABELS + 1, table[table.dims[0]].values
        labels = [signed(number) * (not place % step) for place, number in enumerate(numbers)]
        return cls(title, labels, table.values.tolist())

    @property
    def scaled(self) -> list[tuple[float, float]]:
        """The top and the height of each bar, as shares of the picture's height."""
        heights = np.nan_to_num(self.heights)
        top, span = max(heights.max(), 0), np.ptp(np.append(heights, 0)) or 1
        return [((top - max(height, 0)) / span, abs(height) / span) for height in heights.tolist()]


class Section(NamedTuple):
    title: str
    sentences: Sequence[str] = ()
    grids: Sequence[Grid] = ()
    bars: Bars | None = None
    notes: Sequence[str] = ()


def print_sections(sections: Sequence[Section]) -> None:
    for section in (each for each in sections if each.sentences or each.grids):
        say("", *section.sentences)
        for grid in section.grids:
            print_table(grid.header, grid.rows, left=grid.labels)
        for note in section.notes:
            say(note)


def write_sheet(path: Path, title: str, subtitle: str, sections: Sequence[Section]) -> None:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string((files(__package__) / "sheet.html").read_text("utf-8"))
    with replacing(path) as temporary:
        page = template.render(title=title, subtitle=subtitle, sections=sections, version=__version__)
        temporary.write_text(page, "utf-8", errors="replace")
