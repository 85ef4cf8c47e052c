"""Keeping Numba's disk cache, for the CPU and for a GPU, free of stale kernels.

Numba watches only the file that defines a kernel, yet helpers and constants come from others. It names the cached code
after the function, so a name that changes with every source file cannot meet stale code.
"""

import os
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any


def stamped_name(function: Callable[..., Any], variant: bool = False) -> str:
    """The function's name and a checksum of the package. `variant` marks a build with other options."""
    return f"{function.__qualname__}_{_package_checksum():08x}{'v' * variant}"


@cache
def _package_checksum() -> int:
    """Of each source file's place and text. No folder is named here, so none can move out of sight."""
    home, checksum = Path(__file__).parents[2], 0
    for folder, inner, names in os.walk(home, followlinks=True):
        inner[:] = sorted(name for name in inner if Path(folder, name, "__init__.py").exists())
        for path in sorted(Path(folder, name) for name in names if name.endswith(".py")):
            checksum = zlib.crc32(bytes(path.relative_to(home)) + path.read_bytes(), checksum)
    return checksum
