"""cutcard's inner packages have common names, so a module of the user's may stand in front of one."""

import sys
from importlib.util import find_spec
from pathlib import Path

_OWN_PACKAGES = ("gpu_kernels", "jobs", "solver", "storage")
_HOME = Path(__file__).resolve().parent.parent


def check_own_packages() -> None:
    if _started_as_module() and sys.path and Path(sys.path[0]).resolve() == Path.cwd() != _HOME:
        # `python -m` puts the current folder first on the path, and the command needs nothing from there.
        del sys.path[0]
    for name in _OWN_PACKAGES:
        if name in sys.modules:
            origin = getattr(sys.modules[name], "__file__", None) or repr(sys.modules[name])
        else:
            spec = find_spec(name)
            origin = spec and spec.origin
        if origin and Path(origin).resolve().parent != _HOME / name:
            raise ImportError(
                f"cutcard needs its own package '{name}', but {origin} has that name and comes first. "
                "Rename it, or start Python from another folder."
            )


def _started_as_module() -> bool:
    """While Python looks for the module of `-m`, argv[0] is "-m", and orig_argv still has the module's name."""
    if sys.argv[:1] != ["-m"] or len(sys.argv) > len(sys.orig_argv):
        return False
    return sys.orig_argv[-len(sys.argv)] in ("cutcard", "-mcutcard")
