"""A vector of float64 lanes for Numba, so that vector instructions are certain rather than up to the optimiser.

An array's last axis holds the lanes. LLVM maps the vector onto whatever the processor has: AVX-512, AVX2 or NEON.
Nothing is reassociated and lanes never mix, so a lane's result does not depend on what the others hold.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
MASK = np.dtype(f"u{LANES // 8}")  # a bit for each lane

_ALIGNMENT = 64
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_BITS = ir.VectorType(ir.IntType(1), LANES)
_mask = types.Integer.from_bitwidth(LANES, signed=False)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"Lanes{LANES}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _LanesType()


def empty_lanes(*shape: int) -> np.ndarray:
    """An uninitialised array of `shape` vectors, none of which straddles a cache line."""
    size = int(np.prod(shape)) * LANES
    padded = np.empty(size + _ALIGNMENT // 8)
    start = -padded.ctypes.data % _ALIGNMENT // 8
    return padded[start : start + size].reshape(*shape, LANES)


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    if isinstance(index_type, types.BaseTuple):
        typed = zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    else:
        typed = zip([arguments[1]], [index_type], strict=True)
    indices = [context.cast(builder, index, kind, types.intp) for index, kind in typed]
    shape = cgutils.unpack_tuple(builder, array.shape)
    offset = context.get_constant(types.intp, 0)
    for index, length in zip(indices, shape[:-1], strict=True):
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, index, length)
        offset = builder.add(builder.mul(offset, length), index)
    return builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [offset])


@intrinsic
def load(typing_context: Any, array: Any, index: Any) -> Any:
    """`array[index]`, for a C-contiguous array and an index or tuple that names every axis but the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments), align=8)

    return (_lanes(array, index), generate) if array.layout == "C" else None


@intrinsic
def store(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] = value`"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return (types.none(array, index, _lanes), generate) if array.layout == "C" else None


def _pointer_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    if context.enable_boundscheck:
        for end in (0, LANES - 1):
            cgutils.do_boundscheck(context, builder, builder.add(arguments[1], arguments[1].type(end)), array.nitems)
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), _VECTOR.as_pointer())


@intrinsic
def load_at(typing_context: Any, array: Any, start: Any) -> Any:
    """`array[start : start + LANES]`, for a flat, contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer_at(context, builder, signature, arguments), align=8)

    return (_lanes(array, types.intp), generate) if array.layout == "C" else None


@intrinsic
def store_at(typing_context: Any, array: Any, start: Any, value: Any) -> Any:
    """`array[start : start + LANES] = value`"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _pointer_at(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return (types.none(array, types.intp, _lanes), generate) if array.layout == "C" else None


@intrinsic
def gather(typing_context: Any, array: Any, start: Any, shifts: Any) -> Any:
    """As `load_at`, with each lane moved along by its own whole number of places."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        steps, found = builder.fptosi(arguments[2], ir.VectorType(ir.IntType(32), LANES)), _VECTOR(ir.Undefined)
        for lane in range(LANES):
            step = builder.sext(builder.extract_element(steps, ir.IntType(32)(lane)), arguments[1].type)
            index = builder.add(builder.add(arguments[1], step.type(lane)), step)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, index, array.nitems)
            found = builder.insert_element(found, builder.load(builder.gep(array.data, [index])), ir.IntType(32)(lane))
        return found

    return (_lanes(array, types.intp, _lanes), generate) if array.layout == "C" else None


@intrinsic
def splat(typing_context: Any, number: Any) -> Any:
    """`number` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        undefined = _VECTOR(ir.Undefined)
        first = builder.insert_element(undefined, arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, undefined, ir.VectorType(ir.IntType(32), LANES)(None))

    return _lanes(types.float64), generate


@intrinsic
def multiply_add(typing_context: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, in one instruction where the processor has it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        function = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.fmuladd.v{LANES}f64")
        return builder.call(function, arguments)

    return _lanes(_lanes, _lanes, _lanes), generate


@intrinsic
def greater(typing_context: Any, left: Any, right: Any) -> Any:
    """The MASK of lanes where `left > right`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered(">", *arguments), ir.IntType(LANES))

    return _mask(_lanes, _lanes), generate


@intrinsic
def maximum(typing_context: Any, left: Any, right: Any) -> Any:
    """Lane by lane; `right` where either is NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return _lanes(_lanes, _lanes), generate


@intrinsic
def select(typing_context: Any, mask: Any, if_set: Any, if_clear: Any) -> Any:
    """`np.where`, by a MASK."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.bitcast(arguments[0], _BITS), *arguments[1:])

    return _lanes(_mask, _lanes, _lanes), generate


@intrinsic
def keep_rolled(typing_context: Any) -> Any:
    """Stop LLVM from unrolling the enclosing loop, which only slows a loop of two or three turns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # LLVM adds no remainder loop around a convergent call, and this one emits no instruction.
        nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
        builder.call(nothing, [], attrs=("convergent", "nounwind"))
        return context.get_dummy_value()

    return types.none(), generate


_INSTRUCTIONS = {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul", operator.truediv: "fdiv"}


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    @type_callable(function)
    def result_type(context: Any) -> Any:
        return lambda left, right: _lanes if left == right == _lanes else None

    @lower_builtin(function, _LanesType, _LanesType)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)


for _function, _instruction in _INSTRUCTIONS.items():
    _define_operator(_function, _instruction)
