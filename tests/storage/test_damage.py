"""Damaged files, full disks and interrupts."""

import os
import signal
import subprocess
import sys
from functools import partial

import h5py
import pytest
import xarray

import cutcard
from cutcard.solver.core.errors import InputError
from cutcard.storage.shielded_file import ShieldedFile
from tests.support.command import cutcard_command, python

JOB = {"game": "barrel", "case": [{"name": name} for name in ("$10_$25", "other")], "sweep": {"streets": [1, 2, 3]}}


@pytest.fixture
def path(tmp_path):
    return cutcard.run(JOB, tmp_path / "out.h5").path


def zeroed(path, place):
    data = path.read_bytes()
    damaged = path.with_name(f"{place}.h5")
    damaged.write_bytes(data[:place] + bytes(len(data[place : place + 512])) + data[place + 512 :])
    return damaged


def everything(path):
    with cutcard.load(path) as tables:
        return tables.load()


def test_any_zeroed_sector_is_an_error_or_does_no_harm(path):
    right, refused = everything(path), 0
    for place in range(0, path.stat().st_size, 512):
        try:
            assert everything(zeroed(path, place)).identical(right)
        except cutcard.InputError as error:
            refused += "is damaged" in str(error)
    assert refused > 20


def test_numbers_are_checked_as_they_are_used(tmp_path):
    job = {
        "game": "bankroll",
        "outputs": ["value", "policy"],
        "sweep": {"bankroll": {"from": 1, "to": 50_000}, "red": 1, "black": 1},
    }
    path = cutcard.run(job, tmp_path / "out.h5").path
    with h5py.File(path) as file:
        values, shares = (file[name].id.get_offset() + 200_000 for name in ("value", "policy/fraction"))
    with cutcard.load(damaged := zeroed(path, values)) as tables:
        assert tables.value[0] == 2
        with pytest.raises(InputError, match="is damaged"):
            tables.value.load()
    done = cutcard_command("export", damaged, "-o", "out.csv", cwd=tmp_path)
    assert (done.returncode, "is damaged" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    with pytest.raises(cutcard.InputError, match="is damaged"):
        cutcard.bankroll_policy(zeroed(path, shares), 200_000 // 24)


def test_other_programs_open_and_edit_a_result(path):
    with xarray.open_dataset(path, engine="h5netcdf") as tables:
        assert tables.streets.values.tolist() == [1, 2, 3] * 2
    holder = f"import h5py\nwith h5py.File({str(path)!r}, 'r+') as f: print(flush=True); input(); f.attrs['mine'] = 1"
    with subprocess.Popen([sys.executable, "-c", holder], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        assert everything(path).sizes["case"] == 6
        other.communicate(b"\n")
    assert everything(path).attrs["mine"] == 1


def test_an_interrupt_while_hdf5_writes(tmp_path, monkeypatch, request):
    write = ShieldedFile.write
    # A shell starts its background jobs deaf to Ctrl-C.
    request.addfinalizer(
        partial(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
    )
    monkeypatch.setattr(ShieldedFile, "write", lambda *given: os.kill(os.getpid(), signal.SIGINT) or write(*given))
    with pytest.raises(KeyboardInterrupt):
        cutcard.run(JOB, tmp_path / "out.h5")
    monkeypatch.undo()
    (shard,) = tmp_path.glob("*/*/*.shard")
    assert cutcard.status(tmp_path / "out.h5").done == 6
    with shard.open("r+b") as file:
        file.seek(shard.read_bytes().index(b"ev_hero") + 180)
        file.write(b"damage")
    assert cutcard.status(tmp_path / "out.h5").done == 0


def on_a_full_disk(*arguments, cwd, room):
    """No file may grow past `room` bytes."""
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    return python("-B", "-c", f"{limit}; from cutcard.cli import main; main()", *arguments, cwd=cwd)


@pytest.mark.parametrize(
    ("command", "name", "room"), [("plot", "old.png", 2000), ("export", "old.xlsx", 2000), ("export", "old.xlsx", 100)]
)
def test_a_full_disk_leaves_the_old_file(command, name, room, path):
    path.with_name(name).write_text("old")
    done = on_a_full_disk(command, path.name, "-o", name, "--force", cwd=path.parent, room=room)
    assert (done.returncode, "as it was" in done.stderr, "Traceback" in done.stderr) == (1, True, False), done.stderr
    assert path.with_name(name).read_text() == "old"


def test_a_label_with_dollars_is_plotted_as_it_is(path):
    cutcard.plot(path, x="name").savefig(picture := path.with_suffix(".svg"))
    assert "$10_$25" in picture.read_text()
    assert cutcard_command("plot", path, "-o", "one.svg", "--where", "name=$10_$25", cwd=path.parent).returncode == 0
    assert "name=$10_$25" in path.with_name("one.svg").read_text()


def test_a_damaged_or_full_compile_cache_stops_no_run(tmp_path):
    (tmp_path / "job.py").write_text(
        "from cutcard.solver.cpu.jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\nprint(double(21))"
    )
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)); import job"
    assert python("-B", "-c", full, cwd=tmp_path).stdout == "42\n"
    for suffix in ("", "nbi", "nbc"):
        for cached in (emptied := list(tmp_path.rglob(f"*.{suffix}"))):
            cached.write_bytes(b"")
        assert python("job.py", cwd=tmp_path).stdout == "42\n"
        assert emptied or not suffix
        assert all(each.stat().st_size for each in emptied)
