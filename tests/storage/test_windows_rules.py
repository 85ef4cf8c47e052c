"""Windows neither unlinks nor replaces a file that is open. Here Linux is made to refuse the same."""

import errno
import os
from pathlib import Path

import h5py
import psutil
import pytest

import cutcard
from cutcard.solver.core.errors import InputError
from cutcard.storage import work_folder


def job(pot):
    return {"game": "barrel", "sweep": {"pot": [pot, 2 * pot]}}


@pytest.fixture
def out(tmp_path, monkeypatch):
    def refuse_if_open(path):
        if str(path) in {each.path for each in psutil.Process().open_files()}:
            raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(work_folder, "_UNLINKS_OPEN_FILES", False)
    monkeypatch.setattr(Path, "unlink", lambda path: refuse_if_open(path) or os.unlink(path))  # noqa: PTH108
    monkeypatch.setattr(Path, "replace", lambda path, to: refuse_if_open(to) or os.replace(path, to))  # noqa: PTH105
    return tmp_path / "out.h5"


def test_a_run_holds_its_lock_and_leaves_nothing_behind(out):
    states = set()
    cutcard.run(job(1), out, progress=lambda *_: states.add(cutcard.status(out).state))
    assert (states, list(out.parent.iterdir())) == ({"running"}, [out])


def test_a_loaded_result_can_be_replaced_and_never_shows_another_job(out):
    first = cutcard.load(cutcard.run(job(1), out).path)
    cutcard.run(job(1), out)
    assert first.pot.values.tolist() == [1, 2]
    cutcard.run(job(5), out, force=True)
    with pytest.raises(InputError, match="Load it again"):
        first.ev_hero.load()


def test_a_result_that_another_program_holds_is_named_and_no_work_is_lost(out):
    cutcard.run(job(1), out)
    with h5py.File(out), pytest.raises(PermissionError, match="close it there"):
        cutcard.run(job(5), out, force=True)
    assert cutcard.run(job(5), out, force=True).resumed == 2
