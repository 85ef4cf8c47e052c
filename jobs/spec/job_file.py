"""Reading and checking a job, from a TOML file or from the same thing as a dict."""

import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cutcard.jobs.spec.job import MAX_CASES, NAME, Job, Listed, as_column, case_keys, find_parameter
from cutcard.jobs.spec.locations import Places
from cutcard.jobs.spec.named_files import NamedFiles
from cutcard.jobs.spec.schema import reserved_names
from cutcard.jobs.spec.sweep import swept_values
from cutcard.jobs.spec.toml_text import as_toml, read_toml
from cutcard.jobs.tabular.case_table import plain_name, read_case_table
from cutcard.jobs.tabular.text_files import check_file
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.data_files import DataFile
from cutcard.solver.core.errors import InputError, show, suggest
from cutcard.solver.core.game import Draws, Game
from cutcard.solver.games import GAMES, find_game

_TOP_KEYS = ("game", "outputs", "case", "cases", "sheet", "keep", "sweep")
MAX_JOB_BYTES = 10**7
_HERE = Path()


def read_job(path: Path) -> Job:
    check_file(path, MAX_JOB_BYTES, 'Put its cases in a CSV file, and name that with cases = "...".')
    text, document = read_toml(path)
    return replace(_job(document, Places(str(path), text), path.parent), text=text, path=path)


def job_from_dict(job: Mapping[str, Any]) -> Job:
    """Check a job that is given as a dict. The files that it names are relative to the current folder."""
    document = _plain(job)
    return replace(_job(document, Places("the job"), _HERE), text=as_toml(document))


def one_case_job(game_name: str, case: Mapping[str, Any], outputs: object) -> Job:
    game = find_game(game_name)
    columns, known, files = {}, case_keys(game), NamedFiles(game)
    for key, value in _plain(case).items():
        parameter = known.get(key) or find_parameter(game, key)
        members = parameter.members(files.in_value(parameter, parameter.parse(value), _HERE))
        if len(members) > 1:
            one = f", or name one, as in {value}#0" if isinstance(parameter, DataFile) else ""
            raise InputError(f"{key} = {show(value)} is {len(members):,} cases. Put it in a job, and run that{one}.")
        columns[key] = as_column(parameter, members)
    listed = Listed(1, columns, lambda _: game.name, given=dict.fromkeys(columns, np.array([True])))
    stored = _with_companions(game, _outputs(game, _plain(outputs)), columns)
    job = Job(game, stored, listed, {}, named_files=(*files.paths,))
    job.check_shorthand()
    job.give_cautions()
    return job


def complete_case(game_name: str, case: Mapping[str, Any]) -> Columns:
    """The columns of one case, with its defaults and all that follows from its keys."""
    return one_case_job(game_name, case, None).cases(np.arange(1))


def _job(document: dict[str, Any], places: Places, folder: Path) -> Job:
    for key in document:
        with places.at(key=key):
            _check_top_key(key, str(document.get("game")).lower())
    with places.at(key="game"):
        if "game" not in document:
            raise InputError(f'the job names no game. Put game = "{next(iter(GAMES))}" at the top, above any table.')
        game = find_game(document["game"])
    with places.at(key="outputs"):
        outputs = _outputs(game, document.get("outputs"))
    with places.at(key="keep"):
        kept = _kept(game, document.get("keep", []))
    with places.at(key="sheet"):
        if "sheet" in document and not ("cases" in document and isinstance(document["sheet"], str)):
            raise InputError("sheet names, in quotes, a sheet of the workbook that cases names.")

    if "cases" in document:
        with places.at(key="cases"):
            if "case" in document:
                raise InputError("the job has both a cases file and [[case]] tables. Keep one or the other.")
            if not isinstance(document["cases"], str):
                raise InputError(
                    'cases must name a CSV or .xlsx file, as in cases = "tables.csv". Listed cases go in [[case]].'
                )
        listed = read_case_table(folder / document["cases"], game, kept, document.get("sheet"))
    else:
        listed = _listed(game, document.get("case", [{}]), kept, places)

    files = NamedFiles(game)
    listed = replace(listed, columns=files.in_columns(listed.columns, listed.path.parent if listed.path else folder))
    listed = listed.with_members(game)
    sweep = files.in_columns(_sweep(game, document.get("sweep", {}), listed, places), folder)
    for each in game.parameters:
        if isinstance(each, DataFile) and each.name in sweep:  # only the file says how many cases it stands for
            sweep[each.name] = as_column(each, [member for value in sweep[each.name] for member in each.members(value)])
    outputs = _with_companions(game, outputs, listed.columns | sweep)
    table = game.draws[0] if game.draws else ""
    with places.at(table):
        job = Job(game, outputs, listed, sweep, kept=kept, draws=draws_of(game, document), named_files=(*files.paths,))
        _check_draws(job, table)
    job.check_shorthand()
    if job.case_count > MAX_CASES:
        raise InputError(
            f"{places('sweep')}: the job has {job.case_count:,} cases, and the limit is {MAX_CASES:,}. "
            "Sweep fewer values, or divide the job."
        )
    job.give_cautions()
    return job


def draws_of(game: Game, document: Mapping[str, Any]) -> Draws | None:
    if not game.draws or game.draws[0] not in document:
        return None
    name, read = game.draws
    if not isinstance(document[name], dict):
        raise InputError(f"{name} must be one table. Start it with [{name}].")
    return read(document[name])


def _check_draws(job: Job, table: str) -> None:
    """A job may repeat a value that all draws share, as the rules 6D do the decks of six-deck shoes."""
    if job.draws is None:
        return
    given, shorthand = job.listed.columns | job.sweep, job.game.shorthand
    by_text = [shorthand.read(text) for text in set(given.get(shorthand.name, ()))] if shorthand else []
    for key in job.draws.keys:
        values = [each[key] for each in by_text if key in each]
        if key in given:
            values += given[key][job.listed.given.get(key, slice(None))].tolist()
        if values and key not in job.draws.fixed:
            raise InputError(f"[{table}] gives each case its {key}, and the job gives it too. Take it out there.")
        for value in values:
            if value != (drawn := job.draws.fixed[key]):
                raise InputError(f"[{table}] has {key} = {drawn}, and the job gives {value:g}. Make them agree.")


def _check_top_key(key: object, game_name: str) -> None:
    if key in _TOP_KEYS or (game_name in GAMES and key in (GAMES[game_name].draws or ())[:1]):
        return
    if any(key in case_keys(game) for game in GAMES.values()):
        raise InputError(f"{key} is a parameter. Move it under [sweep] or under a [[case]].")
    raise InputError(f"a job has no key {show(key)}. {suggest(key, _TOP_KEYS)}")


def _check_not_top_key(key: object) -> None:
    if key in ("game", "outputs", "cases", "sheet", "keep"):
        raise InputError(f"{key} belongs to the whole job. Move it to the top, above any table.")


def _outputs(game: Game, given: object) -> tuple[str, ...]:
    names = [result.name for result in game.results]
    if given is None:
        return game.default_outputs
    names += [result.name for result in game.ragged_results]
    if not isinstance(given, list) or not given:
        raise InputError(f'outputs must be a list of results, such as ["{names[0]}"], not {show(given)}.')
    given = [name.lower() if isinstance(name, str) else name for name in given]
    for name in given:
        if name not in names:
            raise InputError(f"{game.name} has no result {show(name)}. {suggest(name, names)}")
    return tuple(given)


def _with_companions(game: Game, outputs: tuple[str, ...], keys: Collection[str]) -> tuple[str, ...]:
    """Add the results that come with these outputs, or that a key asks for. All are put in the game's order."""
    implied = [
        each.name
        for each in game.results
        if each.caution or (set(each.comes_with) & set(outputs) and each.only_if_given in ("", *keys))
    ]
    implied += [each.name for each in (*game.results, *game.ragged_results) if set(each.asked_by) & set(keys)]  # type: ignore[attr-defined]
    names = [result.name for result in game.results] + [result.name for result in game.ragged_results]
    return tuple(name for name in names if name in outputs or name in implied)


def _kept(game: Game, given: object) -> tuple[str, ...]:
    if not isinstance(given, list) or not all(isinstance(name, str) for name in given):
        raise InputError(f'keep must be a list of column names, such as ["notes"], not {show(given)}.')
    labels = [label for each in game.parameters if each.axis for label in each.axis.labels]
    taken = {plain_name(name) for name in (*reserved_names(game), *labels)}
    for name in given:
        if plain_name(name) in taken:
            raise InputError(
                f"{show(name)} cannot be kept: a parameter, a result, an axis or another kept column has that name. "
                "Rename the column."
            )
        if not name.isprintable() or "/" in name or not name.strip(". "):
            raise InputError(f"{show(name)} cannot be a name in an HDF5 file. Rename the column, without a slash.")
        taken.add(plain_name(name))
    return tuple(given)


def _listed(game: Game, cases: object, kept: tuple[str, ...], places: Places) -> Listed:
    if not isinstance(cases, list) or not cases or not all(isinstance(case, dict) for case in cases):
        raise InputError(f"{places(key='case')}: case must be one or more tables. Start each with [[case]].")
    values: dict[str, list[Any]] = {}
    for index, case in enumerate(cases):
        for key, value in case.items():
            with places.at("case", key, index):
                _check_not_top_key(key)
                parameter = find_parameter(game, key, kept)
                if isinstance(value, list | dict) and not parameter.is_list:
                    raise InputError(f"a case has one value of {key}. Lists and ranges go under [sweep].")
                if key not in values:
                    values[key] = [parameter.unset] * len(cases)
                values[key][index] = parameter.parse(value)
    columns = {key: as_column(find_parameter(game, key, kept), column) for key, column in values.items()}
    given = {key: np.array([key in case for case in cases]) for key in columns}
    return Listed(
        len(cases), columns, lambda index: places("case", index=index) if cases[index] else places(), None, given
    )


def _sweep(game: Game, table: object, listed: Listed, places: Places) -> Columns:
    if not isinstance(table, dict):
        raise InputError(f"{places(key='sweep')}: sweep must be one table. Start it with [sweep].")
    sweep = {}
    for key, given in table.items():
        with places.at("sweep", key):
            _check_not_top_key(key)
            parameter = find_parameter(game, key)
            if parameter is NAME:
                raise InputError("name labels a listed case, and cannot be swept. Move it under a [[case]].")
            if key in listed.columns:
                raise InputError(
                    f"{key} is given both in the sweep and in {listed.path or 'a case'}. Keep one of them."
                )
            sweep[key] = swept_values(parameter, given)
    return sweep


def _plain(value: Any) -> Any:
    """Turn Python's and NumPy's values into those of TOML. A key whose value is None counts as left out."""
    if type(value) in (bool, int, float, str):
        return value
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    return os.fspath(value) if isinstance(value, os.PathLike) else value
