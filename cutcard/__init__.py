"""Exact expected values of card games, in batches.

cutcard.solve("blackjack", decks=2, hit_soft_17=True)   # one case
cutcard.run("job.toml", "out.h5")                       # a job, from a file or a dict
cutcard.load("out.h5")                                  # its results, as an xarray.Dataset
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

# In a clone, the inner packages are links to the top-level folders. Where git makes no links, as on Windows, each is a
# plain file, and the folders themselves must be found.
if Path(__file__).with_name("solver").is_file():
    __path__.append(str(Path(__file__).parents[1]))

if TYPE_CHECKING:
    from cutcard._public import *  # noqa: F403
else:
    # Hidden from type checkers, which would otherwise accept any name.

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
