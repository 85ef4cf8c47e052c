"""The package's extras, its list of games, and its cache of compiled kernels."""

import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.support.command import ROOT


@pytest.fixture
def package(tmp_path):
    """A copy to change, laid out as an installed one is."""
    for name in ("cutcard", "gpu_kernels", "jobs", "solver", "storage"):
        inner = shutil.ignore_patterns("__pycache__", "gpu_kernels", "jobs", "solver", "storage")
        shutil.copytree(ROOT / name, tmp_path / "cutcard" / name.replace("cutcard", ""), ignore=inner)
    return tmp_path / "cutcard"


def output(package, *arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=package.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_extras_for_testing_go_with_either_cuda():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert {name for name, each in extras.items() if "cuda" in str(each)} == {"cuda12", "cuda13", "compilers"}
    assert "compilers" not in str(extras["test"] + extras["dev"])


def test_a_moved_or_edited_file_renames_every_cached_kernel(package):
    script = "from cutcard.gpu_kernels.runtime.compile_cache import stamped_name; print(stamped_name(print))"
    names = [output(package, "-c", script) for _ in range(2)]
    moved = (package / "solver" / "cpu" / "simd.py").rename(package / "solver" / "cpu" / "vectors.py")
    names.append(output(package, "-c", script))
    moved.write_text(moved.read_text() + "\n")
    names.append(output(package, "-c", script))
    assert (names[0], len(set(names))) == (names[1], 3)


def test_a_new_game_is_new_files_and_one_registration(package):
    for parent in ("solver", "_games"):
        shutil.copytree(package / parent / "barrel", package / parent / "keg")
        for path in (package / parent / "keg").glob("*.py"):
            path.write_text(path.read_text().replace("barrel", "keg").replace("BARREL", "KEG"))
    (package / "_games" / "keg" / "presentation.py").write_text(
        "from cutcard._results.presentation import Presentation\n"
        "from cutcard.solver.core.parameters import Whole\n"
        "views = {'tap': lambda tables, pints=1: print(pints * tables.pot.item())}\n"
        "PRESENTATION = Presentation(views, options=(Whole('pints', 1, 'how many', 1, 9),))\n"
    )
    games = package / "solver" / "games.py"
    games.write_text(games.read_text().replace('"barrel"', '"barrel", "keg"'))
    (package.parent / "job.toml").write_text('game = "keg"\n[sweep]\npot = 7\n')
    assert "of a pot of 7" in output(package, "-m", "cutcard", "keg", "--pot", "7")
    output(package, "-m", "cutcard", "run", "job.toml", "-o", "out.h5")
    assert output(package, "-m", "cutcard", "show", "out.h5", "--table", "tap", "--pints", "3") == "21.0\n"
