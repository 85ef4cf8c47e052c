"""What a result holds, and picking cases from it."""

import operator
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas
import xarray

from cutcard._api import load
from cutcard._results.presentation import presentation_of
from cutcard.jobs.spec.job import OWN_COLUMN, case_keys
from cutcard.jobs.spec.toml_text import stored_job
from cutcard.solver.core.errors import InputError, show, suggest
from cutcard.solver.core.parameters import Flag, Number, Shorthand, number_or_text
from cutcard.solver.games import GAMES
from cutcard.storage import in_memory
from cutcard.storage.layout import CASE

Results = xarray.Dataset | str | os.PathLike[str]
_TESTS = {"<=": operator.le, ">=": operator.ge, "!=": operator.ne, "==": operator.eq, "=": operator.eq}
_TESTS |= {"<": operator.lt, ">": operator.gt}


def with_case_axis(results: Results) -> xarray.Dataset:
    """From a file, from what `load` gives or a part of that, or from what `solve` gives."""
    tables = load(results) if isinstance(results, str | os.PathLike) else results
    if not isinstance(tables, xarray.Dataset) or tables.attrs.get("game") not in GAMES:
        raise InputError("these are not results of cutcard. Give a file, or what solve or load returns.")
    if CASE not in tables.dims and CASE in tables.coords and tables[CASE].ndim:
        raise InputError("these results are unstacked. Pick one case with sel, or give what load returns.")
    return in_memory.with_case_axis(tables)


def names_of(tables: xarray.Dataset, role: str) -> list[str]:
    """In the game's own order. A variable that the user has added for each case counts as a result, and comes last."""
    game = GAMES[tables.attrs["game"]]
    added = {name: "result" for name, each in tables.data_vars.items() if each.dims[:1] == (CASE,)}
    stored = [str(name) for name, each in tables.variables.items() if each.attrs.get("role", added.get(name)) == role]
    order = [*case_keys(game), *(result.name for result in game.results)]
    return sorted(stored, key=lambda name: order.index(name) if name in order else len(order) if name in added else 0.5)


def other_variables(tables: xarray.Dataset) -> list[str]:
    """Those that the user has added, and that do not go by case."""
    return [str(name) for name, each in tables.data_vars.items() if CASE not in each.dims]


def has_parameter(tables: xarray.Dataset, name: str) -> bool:
    """A file from an earlier release lacks the later parameters, and may have a user's column under such a name."""
    return name in tables and tables[name].attrs.get("description") != OWN_COLUMN


def job_of(tables: xarray.Dataset) -> dict[str, Any]:
    return stored_job(tables.attrs.get("job", ""))


def column(tables: xarray.Dataset, name: str) -> np.ndarray:
    """One value for each case; a list such as a shoe as text."""
    values = tables[name].values
    if values.ndim == 1:
        return values
    distinct, which = np.unique(values, axis=0, return_inverse=True)
    return np.array([" ".join(map(str, row)) for row in distinct.tolist()], object)[which]


def shared_values(tables: xarray.Dataset, names: Iterable[str]) -> dict[str, Any]:
    """The value of each of these parameters that is the same in all the cases."""
    values = {name: pandas.unique(column(tables, name)) for name in names if has_parameter(tables, name)}
    return {name: each.tolist()[0] for name, each in values.items() if len(each) == 1}


def varied(tables: xarray.Dataset) -> list[str]:
    """The parameters that the job gives and that differ among these cases; not those that only follow from them."""
    job = job_of(tables)
    given = {*job.get("sweep", ()), *(key for case in job.get("case", ()) for key in case)}
    open_ended = bool(job.keys() & {"cases", "shoes"})
    names = [name for name in names_of(tables, "parameter") if name in given or open_ended]
    names = [name for name in names if not presentation_of(tables.attrs["game"]).only_follows(tables, name)]
    if "rules" in names and "rules" not in given:  # what it sets is listed already
        names.remove("rules")
    return [name for name in names if len(pandas.unique(column(tables, name))) > 1]


def find_column(tables: xarray.Dataset, name: str) -> str:
    names = [
        CASE,
        *names_of(tables, "parameter"),
        *(each for each in names_of(tables, "result") if tables[each].ndim == 1),
    ]
    found = name if name in names else name.strip().lower().replace("-", "_")
    if found not in names:
        raise InputError(f"these results have no {show(name)} with one value for each case. {suggest(name, names)}")
    return found


def chosen_cases(
    path: os.PathLike[str], partial: bool, where: Sequence[str] | None, sort: str | None = None
) -> xarray.Dataset:
    return selected(with_case_axis(load(path, partial=partial)), where or [], sort)


def selected(tables: xarray.Dataset, where: Sequence[str], sort: str | None = None) -> xarray.Dataset:
    """`where` holds tests such as decks=6 and round_ev>0. `sort` falls if it starts with a minus."""
    for test in where:
        if not (match := re.fullmatch(r"(.+?)\s*(<=|>=|!=|==|=|<|>)\s*(.*)", test, re.DOTALL)):
            raise InputError(f"{show(test)} is no test. Write it as decks=6 or round_ev>0.")
        name = find_column(tables, match[1])
        values = column(tables, name)
        wanted = _value(tables, name, match[3].strip())
        if values.dtype == object and match[2][0] in "<>":
            values, wanted = _as_numbers(values), number_or_text(match[3].strip())
            if values.dtype == object or isinstance(wanted, str):
                raise InputError(f"{show(test)} compares text by size. Use = or != there.")
        if not (passing := _TESTS[match[2]](values, wanted)).any():
            raise InputError(f"no case that is left has {test}. Its values are {listing(values)}.")
        tables = tables.isel({CASE: np.flatnonzero(passing)})
        tables.encoding = tables.encoding | {"where": (*tables.encoding.get("where", ()), test)}
    if sort:
        values = pandas.Series(_as_numbers(column(tables, find_column(tables, sort.removeprefix("-")))))
        tables = tables.isel({CASE: values.sort_values(ascending=sort[0] != "-", kind="stable").index.to_numpy()})
    return tables


def _as_numbers(values: np.ndarray) -> np.ndarray:
    """A kept column is stored as text even if it holds numbers."""
    if values.dtype != object:
        return values
    numbers = [number_or_text(text) if text else np.nan for text in values]
    return values if any(isinstance(number, str) for number in numbers) else np.array(numbers, float)


def find_number(tables: xarray.Dataset, name: str | None) -> str:
    """By default, the first result that has one value for each case."""
    results = [each for each in names_of(tables, "result") if tables[each].ndim == 1]
    found = find_column(tables, name or next(iter(results), "result"))
    if tables[found].ndim > 1 or tables[found].dtype.kind not in "bif":
        raise InputError(f"{found} is not a number. {suggest(found, results)}")
    return found


def _value(tables: xarray.Dataset, name: str, text: str) -> Any:
    parameter = case_keys(GAMES[tables.attrs["game"]]).get(name)
    kind = tables[name].dtype.kind
    if parameter is None and kind != "O":
        parameter = Flag(name, None, "") if kind == "b" else Number(name, None, "", -np.inf, np.inf)
    if isinstance(parameter, Number) and not isinstance(number := number_or_text(text), str):
        return number
    if parameter is None or isinstance(parameter, Shorthand):
        return text
    value = parameter.parse_text(text)
    return " ".join(map(str, value)) if isinstance(value, tuple) else value


def only_case(tables: xarray.Dataset, count: int = 1) -> xarray.Dataset:
    if tables.sizes[CASE] != count:
        keys = ", ".join([*varied(tables), CASE])
        raise InputError(
            f"this takes {count} case{'s' * (count > 1)}, and {tables.sizes[CASE]:,} are chosen. "
            f"Choose with --where (sel or isel in Python), by {keys}."
        )
    return tables.isel({CASE: 0}) if count == 1 else tables


def need(tables: xarray.Dataset, name: str) -> xarray.DataArray:
    if name not in tables:
        raise InputError(f'these results have no {name}. It is stored if the game has it and "outputs" names it.')
    return tables[name]


def as_text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.10g}"
    return str(value)


def listing(values: np.ndarray, most: int = 8) -> str:
    distinct = pandas.unique(values)
    if len(distinct) <= most:
        return ", ".join(as_text(value) or "(none)" for value in distinct)
    if values.dtype.kind in "if":
        return f"{len(distinct):,} values from {as_text(np.nanmin(values))} to {as_text(np.nanmax(values))}"
    return f"{len(distinct):,} values: {', '.join(map(as_text, distinct[:3]))} ..."
