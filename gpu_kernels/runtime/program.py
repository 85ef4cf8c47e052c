"""A CUDA source file, with the constants and record types that it shares with Python."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from typing import NamedTuple

import numpy as np

COMPILE_OPTIONS = ("--std=c++17",)

# NVRTC has no <stdint.h>.
_SCALARS: dict[str, np.dtype] = {
    "double": np.dtype("f8"),
    "float": np.dtype("f4"),
    "long long": np.dtype("i8"),
    "int": np.dtype("i4"),
    "unsigned int": np.dtype("u4"),
    "unsigned short": np.dtype("u2"),
    "signed char": np.dtype("i1"),
    "unsigned char": np.dtype("u1"),
}
_KERNEL = re.compile(r"__global__\s+void\s+(?:__launch_bounds__\([^)]*\)\s+)?(\w+)\s*\(([^)]*)\)")
_PARAMETER = re.compile(r"(?:const\s+)?([\w ]+?)\s*(\*)?\s*(?:__restrict__\s+)?\b(\w+)")


class KernelParameter(NamedTuple):
    name: str
    type_name: str
    dtype: np.dtype
    is_pointer: bool


@dataclass(frozen=True, eq=False)
class Program:
    """Constants and structs are written from their Python definitions, so the two sides cannot drift apart."""

    body: str
    constants: Mapping[str, int | float] = field(default_factory=dict)
    records: Mapping[str, np.dtype] = field(default_factory=dict)

    @cached_property
    def source(self) -> str:
        lines = [f"constexpr auto {name} = {value!r};" for name, value in self.constants.items()]
        lines += [_struct(name, dtype) for name, dtype in self.records.items()]
        return "\n".join([*lines, "#line 1", self.body])

    @cached_property
    def kernels(self) -> dict[str, list[KernelParameter]]:
        """Each kernel's parameters, as the source declares them."""
        code = re.sub(r"//.*", "", self.body)
        return {name: [*map(self._parameter, listing.split(","))] for name, listing in _KERNEL.findall(code)}

    def _parameter(self, declaration: str) -> KernelParameter:
        match = _PARAMETER.fullmatch(declaration.strip())
        if match is None:
            raise TypeError(f"cannot read the kernel parameter '{declaration.strip()}'")
        type_name, star, name = match.groups()
        return KernelParameter(name, type_name, {**_SCALARS, **self.records}[type_name], bool(star))


def read_source(path: str) -> str:
    return files("cutcard.gpu_kernels").joinpath(path).read_text(encoding="utf-8")


def _struct(name: str, dtype: np.dtype) -> str:
    type_names = {scalar: type_name for type_name, scalar in _SCALARS.items()}
    members = [
        f"{type_names[dtype[member].base]} {member}{''.join(f'[{length}]' for length in dtype[member].shape)};"
        for member in dtype.names or ()
    ]
    size_check = f'static_assert(sizeof({name}) == {dtype.itemsize}, "the dtype of {name} needs align=True");'
    return f"struct {name} {{ {' '.join(members)} }};\n{size_check}"
