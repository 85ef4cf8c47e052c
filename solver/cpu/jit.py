"""How kernels are compiled for the CPU."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from numba.core import codegen, compiler, event
from numba.core.runtime import rtsys

from cutcard.gpu_kernels.runtime.compile_cache import cached
from cutcard.solver.core.notices import on_compiling

# Kernels allocate nothing, so they can do without reference counting, which would cost more than their short loops.
_OPTIONS = {"error_model": "numpy", "_nrt": False}


class _Announcer(event.Listener):
    def on_start(self, event: Any) -> None:
        while on_compiling:
            on_compiling.pop()()

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


class _HelperLibrary(codegen.JITCodeLibrary):
    """A helper is inlined into its kernels, and optimised there. To make machine code of it too would be wasted."""

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        for linked, own in zip(self._shared_module.functions, self._final_module.functions, strict=True):
            if not own.is_declaration:
                # Kernels get a copy to inline. LLVM emits nothing for a function that is available elsewhere.
                linked.linkage, own.linkage = "linkonce_odr", "available_externally"


class _HelperCompiler(compiler.Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call."""
    inlined = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(function, pipeline_class=_HelperCompiler, **inlined, **_OPTIONS)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk where that is possible."""
    return cached(partial(numba.njit, nogil=True, **_OPTIONS), function, bool(numba.config.BOUNDSCHECK), _load)


def _load(cache: Any, signature: Any, context: Any) -> Any:
    """Numba's own loader first sets up its whole compiler, for 0.4 s. Cached code needs only the runtime."""
    rtsys.initialize(context)
    return cache._load_overload(signature, context)
