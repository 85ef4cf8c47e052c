"""Vectors of lanes for Numba, so that vector instructions are certain rather than up to the optimiser.

A vector is LANES of float64 or SINGLE_LANES of float32, after the array or number that it comes from. The functions
whose names end in `wide` give WIDE_LANES of float64.
LLVM maps the vector onto whatever the processor has: AVX-512, AVX2 or NEON.
Nothing is reassociated and lanes never mix, so a lane's result does not depend on what the others hold.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8

_FEATURES = config.CPU_FEATURES if config.CPU_FEATURES is not None else binding.get_host_cpu_features().flatten()
# One register, so that a square of them can be transposed without spilling.
SINGLE_LANES = 16 if "+avx512f" in _FEATURES else 8

# Two registers. Loops that read their indices from tables then do that half as often; with AVX2 it gains nothing.
WIDE_LANES = 16 if "+avx512f" in _FEATURES else 8

_ALIGNMENT = 64


class _LanesType(types.Type):
    def __init__(self, number: Any, element: Any, count: int) -> None:
        super().__init__(name=f"Lanes{count}x{number}")
        self.number, self.count = number, count
        self.vector, self.mask = ir.VectorType(element, count), types.Integer.from_bitwidth(count, signed=False)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, numba_type.vector)


_lanes = _LanesType(types.float64, ir.DoubleType(), LANES)
_singles = _LanesType(types.float32, ir.FloatType(), SINGLE_LANES)
_wide = _LanesType(types.float64, ir.DoubleType(), WIDE_LANES)
_VECTOR = _lanes.vector


def _lanes_of(number: Any) -> _LanesType:
    return _singles if number == types.float32 else _lanes


def aligned(size: int, dtype: type = np.float64, allocate: Callable[..., np.ndarray] = np.zeros) -> np.ndarray:
    """A flat array that starts on a cache line."""
    itemsize = np.dtype(dtype).itemsize
    padded = allocate(size + _ALIGNMENT // itemsize, dtype)
    start = -padded.ctypes.data % _ALIGNMENT // itemsize
    return padded[start : start + size]


def empty_lanes(*shape: int, lanes: int = LANES) -> np.ndarray:
    """An uninitialised array of `shape` float64 vectors, none of which straddles a cache line."""
    return aligned(math.prod(shape) * lanes, allocate=np.empty).reshape(*shape, lanes)


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any, lanes: _LanesType) -> Any:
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
    return builder.gep(builder.bitcast(array.data, lanes.vector.as_pointer()), [offset])


def _pointer_at(context: Any, builder: Any, array_type: Any, value: Any, start: Any, lanes: _LanesType) -> Any:
    array = context.make_array(array_type)(context, builder, value)
    if context.enable_boundscheck:
        for end in (0, lanes.count - 1):
            cgutils.do_boundscheck(context, builder, builder.add(start, start.type(end)), array.nitems)
    return builder.bitcast(builder.gep(array.data, [start]), lanes.vector.as_pointer())


def _makers(lanes_of: Callable[[Any], _LanesType]) -> tuple[Any, Any, Any]:
    """The functions that make a vector, given its type for each type of number."""

    @intrinsic
    def load(typing_context: Any, array: Any, index: Any) -> Any:
        """`array[index]`, for a C-contiguous array and an index or tuple that names every axis but the lanes."""
        lanes = lanes_of(array.dtype)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.load(_pointer(context, builder, signature, arguments, lanes), align=4)

        return (lanes(array, index), generate) if array.layout == "C" else None

    @intrinsic
    def load_at(typing_context: Any, array: Any, start: Any) -> Any:
        """The vector at `array[start:]`, for a flat, contiguous array."""
        lanes = lanes_of(array.dtype)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.load(_pointer_at(context, builder, array, arguments[0], arguments[1], lanes), align=4)

        return (lanes(array, types.intp), generate) if array.layout == "C" else None

    @intrinsic
    def splat(typing_context: Any, number: Any) -> Any:
        """`number` in every lane."""
        lanes = lanes_of(number)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            undefined = lanes.vector(ir.Undefined)
            first = builder.insert_element(undefined, arguments[0], ir.IntType(32)(0))
            return builder.shuffle_vector(first, undefined, ir.VectorType(ir.IntType(32), lanes.count)(None))

        return lanes(lanes.number), generate

    return load, load_at, splat


load, load_at, splat = _makers(_lanes_of)
load_wide, load_at_wide, splat_wide = _makers(lambda _: _wide)


@intrinsic
def store(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] = value`"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments, value), align=4)
        return context.get_dummy_value()

    return (types.none(array, index, value), generate) if _fits(array, value) else None


@intrinsic
def store_at(typing_context: Any, array: Any, start: Any, value: Any) -> Any:
    """Put a vector at `array[start:]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _pointer_at(context, builder, array, arguments[0], arguments[1], value), align=4)
        return context.get_dummy_value()

    return (types.none(array, types.intp, value), generate) if _fits(array, value) else None


def _fits(array: Any, value: Any) -> bool:
    return array.layout == "C" and isinstance(value, _LanesType) and value.number == array.dtype


@intrinsic
def transpose(typing_context: Any, array: Any, source: Any, source_rows: Any, target: Any, target_rows: Any) -> Any:
    """Copy a square within a flat array, with its rows as columns. Row i is at `source + source_rows[i]`."""
    count = _lanes_of(array.dtype).count

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def row(side: int, index: int) -> Any:
            offsets = context.make_array(signature.args[side + 1])(context, builder, arguments[side + 1])
            start = builder.add(arguments[side], builder.load(builder.gep(offsets.data, [ir.IntType(64)(index)])))
            return _pointer_at(context, builder, array, arguments[0], start, _lanes_of(array.dtype))

        rows = [builder.load(row(1, index), align=4) for index in range(count)]
        # Swap the blocks off the diagonal of every square of twice this size.
        for size in (1 << power for power in range(count.bit_length() - 1)):
            upper = [lane + (count - size if lane & size else 0) for lane in range(count)]
            masks = [ir.VectorType(ir.IntType(32), count)([lane + shift for lane in upper]) for shift in (0, size)]
            rows = [
                builder.shuffle_vector(rows[index & ~size], rows[index | size], masks[bool(index & size)])
                for index in range(count)
            ]
        for index in range(count):
            builder.store(rows[index], row(3, index), align=4)
        return context.get_dummy_value()

    fits = array.layout == "C" and source_rows.dtype == target_rows.dtype == types.int64
    return (types.none(array, types.intp, source_rows, types.intp, target_rows), generate) if fits else None


@intrinsic
def prefetch(typing_context: Any, array: Any, start: Any) -> Any:
    """Ask for `array[start]` to be brought into the second-level cache. `start` may be past the end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, word = context.make_array(array)(context, builder, arguments[0]).data, ir.IntType(32)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        function_type = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(2), word(1)])
        return context.get_dummy_value()

    return types.none(array, types.intp), generate


@intrinsic
def gather(typing_context: Any, array: Any, start: Any, shifts: Any) -> Any:
    """As `load_at` for float64, with each lane moved along by its own whole number of places."""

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
def multiply_add(typing_context: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, in one instruction where the processor has it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(left.vector, [left.vector] * 3)
        name = f"llvm.fmuladd.v{left.count}f{left.number.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, function_type, name)
        return builder.call(function, arguments)

    return left(left, left, left), generate


@intrinsic
def greater(typing_context: Any, left: Any, right: Any) -> Any:
    """A bit for each of the lanes where `left > right`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered(">", *arguments), ir.IntType(left.count))

    return left.mask(left, left), generate


@intrinsic
def maximum(typing_context: Any, left: Any, right: Any) -> Any:
    """Lane by lane; `right` where either is NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return left(left, left), generate


@intrinsic
def select(typing_context: Any, mask: Any, if_set: Any, if_clear: Any) -> Any:
    """`np.where`, by a bit for each lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.bitcast(arguments[0], ir.VectorType(ir.IntType(1), if_set.count)), *arguments[1:])

    return if_set(if_set.mask, if_set, if_set), generate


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
        return lambda left, right: left if left == right and isinstance(left, _LanesType) else None

    @lower_builtin(function, _LanesType, _LanesType)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)


for _function, _instruction in _INSTRUCTIONS.items():
    _define_operator(_function, _instruction)
