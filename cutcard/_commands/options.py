"""What the subcommands share: options and exit statuses."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from cutcard.solver.core.errors import ClusterError, InputError

FAILED, WRONG_INPUT, INTERRUPTED = 1, 2, 130

BackendOption = Annotated[
    str,
    typer.Option(
        metavar="auto|cuda|cpu|numpy",
        help="Where to solve: cuda is a GPU, cpu is compiled code on the processor, numpy needs no "
        "compiler, and auto takes the quickest.",
    ),
]
ThreadsOption = Annotated[int | None, typer.Option(metavar="N", min=1, help="Use at most this many threads.")]
ResultArgument = Annotated[Path, typer.Argument(metavar="OUT.h5", help="The result file.")]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=VALUE", help="Keep the cases that pass a test, such as decks=6 or round_ev>0. It may be repeated."
    ),
]
SortOption = Annotated[
    str | None, typer.Option(metavar="KEY", help="Sort the cases by this key. Write -KEY for falling order.")
]
PartialOption = Annotated[bool, typer.Option("--partial", help="Read what an unfinished run has saved.")]
ReportOption = Annotated[
    Path | None, typer.Option(metavar="SHEET.html", help="Also write the answer as one web page that prints well.")
]
RulesArgument = Annotated[
    str,
    typer.Argument(
        help='The rules as players write them. "6D H17 DAS LS" is six decks, the dealer hits soft 17, doubling after '
        "a split, and late surrender."
    ),
]
SheetOption = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet to read, in a workbook.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]


@contextmanager
def exit_status(output: Path | None = None, resumes: bool = False) -> Iterator[None]:
    """Turn what is no bug of ours into a message and an exit status."""
    state = f" {output} is as it was." * bool(output) + " The same command continues from what was saved." * resumes

    def stop(status: int, message: str) -> NoReturn:
        print(f"cutcard: {message}", file=sys.stderr)
        raise typer.Exit(status)

    try:
        yield
        sys.stdout.flush()
    except InputError as error:
        stop(WRONG_INPUT, str(error))
    except KeyboardInterrupt:
        stop(INTERRUPTED, f"interrupted.{state}")
    except MemoryError as error:
        stop(FAILED, f"out of memory: {error}. Free some, or use fewer threads.{state}")
    except ClusterError as error:
        stop(FAILED, f"{error}{state}")
    except RuntimeError as error:
        # Python's locks raise this when an interrupt finds them halfway.
        if not isinstance(error.__context__, KeyboardInterrupt):
            raise
        stop(INTERRUPTED, f"interrupted.{state}")
    except BrokenPipeError:  # the reader of a pipe has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        stop(FAILED, f"{output} could not be written: {error}.{state}" if output else str(error))
