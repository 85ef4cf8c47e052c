"""The manual says what the code does."""

import inspect
import re
import shlex
import shutil
import tomllib

import pytest

import cutcard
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


NUMBER = r"(?<![\w.])-?\d+(?:\.\d+)?(?:e-?\d+)?"


def run_python(text, folder):
    """A comment after a `print` shows what it prints: the very text, or numbers that are rounded."""
    prints = re.findall(r"^print\(.*\)(?:  # (.*))?$", text, re.MULTILINE)
    done = python("-c", re.sub(r"^(print\(.*)$", r"\1\nprint(end='\\f')", text, flags=re.MULTILINE), cwd=folder)
    assert done.returncode == 0, done.stderr
    for comment, printed in zip(prints, done.stdout.split("\f"), strict=False):
        assert shows(printed, comment), (comment, printed)


def shows(printed, comment):
    if comment == printed.strip():
        return True
    numbers = map(float, re.findall(NUMBER, printed))
    # `numbers` is used up as it goes, so they must come in the comment's order.
    return all(
        any(round(number, len(shown.partition(".")[2])) == float(shown) for number in numbers)
        for shown in re.findall(NUMBER, comment)
    )


def test_a_wrong_number_in_a_comment_is_noticed():
    assert shows("91.0512 [0.8214 0.611]", "91.051; bluffs 0.82")
    assert not shows("91.0512 [0.8214 0.611]", "91.052")
    assert not shows("91.0512 [0.8214 0.611]", "0.61, 0.82")


def test_the_api_page_lists_every_public_name_with_its_arguments():
    rows = dict(re.findall(r"^\| `(\w+)(\(.*?\))?`", (ROOT / "docs" / "api.md").read_text(), re.MULTILINE))
    assert sorted(rows) == sorted(cutcard.__all__)
    for name, arguments in rows.items():
        if inspect.isfunction(function := getattr(cutcard, name)):
            assert re.findall(r"\w+", arguments) == list(inspect.signature(function).parameters), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_snippet_runs(page, tmp_path):
    shutil.copytree(ROOT / "jobs" / "examples", tmp_path / "jobs" / "examples")
    (tmp_path / "dask_jobqueue.py").write_text(FAKE_JOBQUEUE)
    for language, name, text in re.findall(r"^```(\w+) ?(.*)\n((?s:.*?))^```", page.read_text(), re.MULTILINE):
        if name:
            (tmp_path / name).write_text(text)
        elif language == "python":
            run_python(text, tmp_path)
        else:
            assert language == "sh"
            for line in re.split(r" && |\n", text.strip()):
                command, may_differ, _ = line.partition(" || ")
                status, messages = run_command(command, tmp_path)
                assert status == bool(may_differ), (line, messages)
                assert "Traceback" not in messages
