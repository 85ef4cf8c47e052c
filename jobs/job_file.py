"""Reading and checking a job, from a TOML file or from the same thing as a dict."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from jobs.case_table import read_case_table
from jobs.job import MAX_CASES, NAME, Job, Listed, as_column, find_parameter
from jobs.places import Places
from jobs.sweep import swept_values
from jobs.text_files import read_text
from solver.errors import InputError, show, suggest
from solver.game import Columns, Game
from solver.games import GAMES, find_game

_TOP_KEYS = ("game", "outputs", "case", "cases", "sweep")


def read_job(path: Path) -> Job:
    text = read_text(path)
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path}: this is not valid TOML: {error}. Text goes in quotes, true and false are in lower case, "
            "and a key appears once in its table."
        ) from error
    return replace(_job(document, Places(str(path), text), path.parent), text=text, path=path)


def job_from_dict(job: Mapping[str, Any]) -> Job:
    """`cases` is relative to the current folder."""
    document = _plain(job)
    return replace(_job(document, Places("the job"), Path()), text=tomli_w.dumps(document))


def one_case_job(game_name: str, case: Mapping[str, Any], outputs: object) -> Job:
    game = find_game(game_name)
    columns = {}
    for key, value in _plain(case).items():
        parameter = find_parameter(game, key)
        members = parameter.members(parameter.parse(value))
        if len(members) > 1:
            raise InputError(f"{key} = {show(value)} is {len(members):,} cases. Put it in a job, and run that.")
        columns[key] = as_column(parameter, members)
    return Job(game, _outputs(game, _plain(outputs)), Listed(1, columns, lambda _: game.name), {})


def _job(document: dict[str, Any], places: Places, folder: Path) -> Job:
    for key in document:
        with places.at(key=key):
            _check_top_key(key)
    with places.at(key="game"):
        if "game" not in document:
            raise InputError(f'the job names no game. Put game = "{next(iter(GAMES))}" at the top, above any table.')
        game = find_game(document["game"])
    with places.at(key="outputs"):
        outputs = _outputs(game, document.get("outputs"))

    if "cases" in document:
        with places.at(key="cases"):
            if "case" in document:
                raise InputError("the job has both a cases file and [[case]] tables. Keep one or the other.")
            if not isinstance(document["cases"], str):
                raise InputError('cases must name a CSV file, as in cases = "tables.csv". Listed cases go in [[case]].')
        listed = read_case_table(folder / document["cases"], game)
    else:
        listed = _listed(game, document.get("case", [{}]), places)

    listed = listed.with_members(game)
    job = Job(game, outputs, listed, _sweep(game, document.get("sweep", {}), listed, places))
    if job.case_count > MAX_CASES:
        raise InputError(
            f"{places('sweep')}: the job has {job.case_count:,} cases, and the limit is {MAX_CASES:,}. "
            "Sweep fewer values, or divide the job."
        )
    return job


def _check_top_key(key: object) -> None:
    if any(key == parameter.name for game in GAMES.values() for parameter in game.parameters):
        raise InputError(f"{key} is a parameter. Move it under [sweep] or under a [[case]].")
    if key not in _TOP_KEYS:
        raise InputError(f"a job has no key {show(key)}. {suggest(key, _TOP_KEYS)}")


def _check_not_top_key(key: object) -> None:
    if key in ("game", "outputs", "cases"):
        raise InputError(f"{key} belongs to the whole job. Move it to the top, above any table.")


def _outputs(game: Game, given: object) -> tuple[str, ...]:
    names = [result.name for result in game.results]
    if given is None:
        return tuple(names)
    names += [result.name for result in game.ragged_results]
    if not isinstance(given, list) or not given:
        raise InputError(f'outputs must be a list of results, such as ["{names[0]}"], not {show(given)}.')
    for name in given:
        if name not in names:
            raise InputError(f"{game.name} has no result {show(name)}. {suggest(name, names)}")
    cautions = [result.name for result in game.results if result.caution]
    return tuple(name for name in names if name in given or name in cautions)


def _listed(game: Game, cases: object, places: Places) -> Listed:
    if not isinstance(cases, list) or not cases or not all(isinstance(case, dict) for case in cases):
        raise InputError(f"{places(key='case')}: case must be one or more tables. Start each with [[case]].")
    values: dict[str, list[Any]] = {}
    for index, case in enumerate(cases):
        for key, value in case.items():
            with places.at("case", key, index):
                _check_not_top_key(key)
                parameter = find_parameter(game, key)
                if isinstance(value, list | dict) and not parameter.is_list:
                    raise InputError(f"a case has one value of {key}. Lists and ranges go under [sweep].")
                if key not in values:
                    values[key] = [parameter.unset] * len(cases)
                values[key][index] = parameter.parse(value)
    columns = {key: as_column(find_parameter(game, key), column) for key, column in values.items()}
    return Listed(len(cases), columns, lambda index: places("case", index=index) if cases[index] else places())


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
    """Python's and NumPy's values as TOML's. A key whose value is None counts as left out."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    return os.fspath(value) if isinstance(value, os.PathLike) else value
