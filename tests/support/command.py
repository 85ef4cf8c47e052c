"""Running this checkout's code in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def environment(**more):
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.getenv("PYTHONPATH")]))} | more


def python(*arguments, cwd, env=None, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment(**env or {}), capture_output=True, text=True, **options)


def cutcard_command(*arguments, cwd, without=(), **options):
    """`without` names modules that cannot be imported."""
    if not without:
        return python("-m", "cutcard", *arguments, cwd=cwd, **options)
    script = f"import sys; sys.modules.update(dict.fromkeys({without!r})); from cutcard.cli import main; main()"
    return python("-c", script, *arguments, cwd=cwd, **options)
