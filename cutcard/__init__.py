"""Exact expected values of card games, in batches.

cutcard.solve("blackjack", decks=2, hit_soft_17=True)   # one case
cutcard.run("job.toml", "out.h5")                       # a job, from a file or a dict
cutcard.load("out.h5")                                  # its results, as an xarray.Dataset
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cutcard._shadowing import check_own_packages

check_own_packages()

if TYPE_CHECKING:
    from cutcard._public import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """The public names are imported on first use, so that `cutcard --help` need not wait for NumPy."""
    if name.startswith("_") and name not in ("__all__", "__version__"):
        raise AttributeError(f"module 'cutcard' has no attribute {name!r}")
    public = import_module("cutcard._public")
    globals().update({each: getattr(public, each) for each in [*public.__all__, "__all__"]})
    if name not in globals():
        raise AttributeError(f"module 'cutcard' has no attribute {name!r}")
    return globals()[name]


def __dir__() -> list[str]:
    return __getattr__("__all__")
