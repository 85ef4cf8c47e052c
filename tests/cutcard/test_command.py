import re

import pytest

import cutcard
from cutcard._commands.doctor import findings
from cutcard.jobs.examples import example_names
from cutcard.solver.blackjack.kernels.cpu.host import CpuKernels
from tests.support.command import cutcard_command, python
from tests.support.references import DATA

RUN = ["run", "job.toml", "-o", "out.h5"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "job.toml").write_text('game = "blackjack"\n[sweep]\ndecks = [1, 6]\n')
    return tmp_path


def names_in(folder):
    return {path.name for path in folder.iterdir()}


def test_a_run_reports_on_standard_error(folder):
    run = cutcard_command(*RUN, cwd=folder, without=["cupy"])
    assert (run.returncode, run.stdout) == (0, "")
    for words in ("cpu back end", "Not cuda: CuPy is not installed", "2/2", "Solved 2 cases", "out.h5"):
        assert words in run.stderr
    assert names_in(folder) == {"job.toml", "out.h5"}


@pytest.mark.parametrize("backend", ["numpy", "auto"])
def test_numpy_runs_without_numba(folder, backend):
    run = cutcard_command(*RUN, "--backend", backend, "--quiet", cwd=folder, without=["numba", "llvmlite", "cupy"])
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")
    with cutcard.load(folder / "out.h5") as tables:
        assert tables.attrs["backend"] == "numpy"
        assert tables.round_ev[0] == pytest.approx(0.001819343061484, abs=1e-12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "missing.toml", "-o", "out.h5"], "missing.toml: cannot be read"),
        (["run", "job.toml"], "--output"),
        ([*RUN, "--backend", "cuda"], "CuPy is not installed"),
        ([*RUN, "--backend", "cpu"], "Numba cannot be imported"),
        ([*RUN, "--backend", "nunpy"], "Did you mean 'numpy'"),
        ([*RUN, "--threads", "0"], "threads must be"),
        (["run", "job.toml", "-o", "job.toml", "--force"], "own input"),
        (["example", "casino"], "Did you mean 'casino_rules'"),
        (["example", "casino_rules", "-o", "job.toml"], "Choose another name"),
    ],
)
def test_wrong_input_exits_with_2_and_no_traceback(folder, arguments, message):
    run = cutcard_command(*arguments, cwd=folder, without=["cupy", "numba"])
    assert run.returncode == 2
    assert message in run.stderr
    assert "Traceback" not in run.stderr
    assert names_in(folder) == {"job.toml"}


QUICKER = {
    "count = 1_000_000": "count = 20",
    'indices = "best"\ntop_indices = 22': f"indices = '{DATA / 'indices.csv'}'\nmax_hands = 1",
}


@pytest.mark.parametrize("name", example_names())
def test_an_example_runs(tmp_path, name):
    assert cutcard_command("example", name, cwd=tmp_path).returncode == 0
    job = tmp_path / f"{name}.toml"
    text = job.read_text()
    for slow, quick in QUICKER.items():
        text = text.replace(slow, quick)
    job.write_text(text)
    with cutcard.load(cutcard.run(job, tmp_path / "out.h5").path) as tables:
        assert all(table.notnull().any() for table in tables.data_vars.values())


def test_a_dry_run_writes_nothing(folder):
    (folder / "job.toml").write_text('game = "blackjack"\n[sweep]\ndecks = [1, 2, 6]\nmax_hands = [2, 3]\n')
    run = cutcard_command(*RUN, "--dry-run", cwd=folder)
    assert re.fullmatch(r"cases: 6\ndistinct work: 3 groups.*\nfile size: about 0.2 MB\ntime: about \d.*\n", run.stdout)
    assert names_in(folder) == {"job.toml"}


def test_doctor(folder):
    run = cutcard_command("doctor", cwd=folder, without=["cupy"])
    assert run.returncode == 0, run.stdout
    assert len(re.findall(r"cpu, \w+: works", run.stdout)) == 5
    assert "cuda, poker: not available: CuPy is not installed; install" in run.stdout


def test_doctor_notices_a_wrong_back_end(monkeypatch):
    solve = CpuKernels.hand_tables
    monkeypatch.setattr(CpuKernels, "hand_tables", lambda *given: solve(*given) * (1 + 1e-9))
    assert [each.text[:24] for each in findings() if each.is_fault] == ["cpu, blackjack: IS WRONG"]


@pytest.mark.parametrize("module", ["solver.py", "jobs/__init__.py", "storage.py"])
def test_a_module_of_the_users_with_one_of_our_names(folder, module):
    (folder / module).parent.mkdir(exist_ok=True)
    (folder / module).write_text("print('the module of the user ran')")
    command = cutcard_command(*RUN, "--quiet", cwd=folder)
    assert (command.returncode, command.stdout) == (0, "")
    name = module.split("/")[0].removesuffix(".py")
    script = python("-c", f"import {name}, cutcard; print(cutcard.load('out.h5').sizes['case'])", cwd=folder)
    assert script.stdout == "the module of the user ran\n2\n", script.stderr


def test_importing_is_light(folder):
    run = python("-c", "import cutcard, sys; print({'numba', 'cupy', 'xarray'} & set(sys.modules))", cwd=folder)
    assert (run.stdout, run.stderr) == ("set()\n", "")
