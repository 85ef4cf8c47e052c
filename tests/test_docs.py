"""The manual says what the code does."""

import re
import shlex
import shutil
import tomllib

import pytest

from cutcard.solver.games import GAMES
from tests.support.command import ROOT, python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def parameter_table(game):
    def default(value):
        if value is None:
            return ""
        return f"`{str(value).lower() if isinstance(value, bool) else value}`"

    rows = [
        f"| `{each.name}` | {default(each.default)} | {each.allowed} | {each.description} |" for each in game.parameters
    ]
    return "\n".join(["| key | default | values | meaning |", "|---|---|---|---|", *rows])


def result_table(game):
    rows = [
        f"| `{each.name}` | {', '.join(axis.name for axis in each.axes)} | {each.description}"
        f"{' (on request)' * each.on_request} |"
        for each in game.results
    ]
    return "\n".join(["| result | axes after `case` | meaning |", "|---|---|---|", *rows])


@pytest.mark.parametrize("table", [parameter_table, result_table])
@pytest.mark.parametrize("name", GAMES)
def test_tables_follow_the_game(name, table):
    expected = table(GAMES[name])
    assert f"\n{expected}\n\n" in (ROOT / "docs" / f"{name}.md").read_text(), f"the table should be:\n{expected}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


# SLURM is not here, so a cluster on loopback stands in for it.
FAKE_JOBQUEUE = """
import distributed

class SLURMCluster(distributed.LocalCluster):
    def __init__(self, *, cores, processes, memory, walltime, interface, job_extra_directives):
        super().__init__(n_workers=0, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")

    def scale(self, n=None, jobs=None, **options):
        return super().scale(1 if jobs else n, **options)
"""


def run_command(line, folder):
    """Installing and testing are what .ci/run does, and a benchmark takes minutes; those lines are only checked."""
    words = shlex.split(line)
    if words[0] == "pip":
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
        assert set(re.findall(r"\[(\w+)\]", line)) <= set(extras)
    elif words[0] == "pytest":
        assert f"\n{line}\n" in (ROOT / ".ci" / "run").read_text()
    elif "benchmarks." in line:
        usage = python(*words[1:3], "--help", cwd=folder).stdout
        assert "usage" in usage
        assert all(word in usage for word in words if word.startswith("--"))
    else:
        done = python(*(["-m", *words] if words[0] == "cutcard" else words[1:]), cwd=folder)
        return done.returncode, done.stdout + done.stderr
    return 0, ""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_snippet_runs(page, tmp_path):
    shutil.copytree(ROOT / "jobs" / "examples", tmp_path / "jobs" / "examples")
    (tmp_path / "dask_jobqueue.py").write_text(FAKE_JOBQUEUE)
    for language, name, text in re.findall(r"^```(\w+) ?(.*)\n((?s:.*?))^```", page.read_text(), re.MULTILINE):
        if name:
            (tmp_path / name).write_text(text)
        elif language == "python":
            done = python("-c", text, cwd=tmp_path)
            assert done.returncode == 0, done.stderr
        else:
            assert language == "sh"
            for line in re.split(r" && |\n", text.strip()):
                command, may_differ, _ = line.partition(" || ")
                status, messages = run_command(command, tmp_path)
                assert status == bool(may_differ), (line, messages)
                assert "Traceback" not in messages
