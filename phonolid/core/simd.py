"""A short vector type for numba kernels.

Loops over 20 to 50 phones are too short for LLVM to vectorise unaided. These are its generic
vectors, which it lowers to whatever the processor has. Indices are not checked: the last axis
of every array must be padded to a multiple of LANES.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_jitable, register_model
from numpy.typing import NDArray

from phonolid.core.kernels import FAST_MATH

LANES = 16
TILE_ROWS = 5
_TILE_COLUMNS = 64 if binding.get_host_cpu_features().get("avx512f") else 16


def padded(width: int) -> int:
    """The width, rounded up to a multiple of LANES."""
    return -(-width // LANES) * LANES


@register_jitable
def aligned(shape: tuple[int, ...], dtype: Any, zeroed: bool = True) -> NDArray[Any]:
    """An array that starts on a cache line. Vectors that straddle two lines cost twice as much."""
    size = 1
    for length in shape:
        size *= length
    room = np.zeros(size + LANES, dtype) if zeroed else np.empty(size + LANES, dtype)
    first = -np.intp(room.ctypes.data) % 64 // room.itemsize
    return room[first : first + size].reshape(shape)


class _Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(name=f"Vector({dtype}, {lanes})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.lanes))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: _Vector) -> Any:
    """A pointer to the vector that starts at an index of an array."""
    array_type, index_type = signature.args[:2]
    if array_type.layout != "C":
        raise TypeError("lanes must lie side by side in memory")
    indices = [
        context.cast(builder, index, kind, types.intp)
        for index, kind in zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    ]
    array = context.make_array(array_type)(context, builder, arguments[0])
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, indices)
    return builder.bitcast(pointer, context.get_value_type(vector).as_pointer())


def _loader(lanes: int) -> Any:
    @intrinsic
    def load(_: Any, array: Any, index: Any) -> Any:
        """The vector that starts at a tuple of indices, and runs along the array's last axis."""

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.load(_address(context, builder, signature, arguments, signature.return_type), align=4)

        return _Vector(array.dtype, lanes)(array, index), generate

    return load


def _splatter(lanes: int) -> Any:
    @intrinsic
    def splat(_: Any, scalar: Any) -> Any:
        """A vector with the scalar in every lane."""

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            blank = context.get_value_type(signature.return_type)(ir.Undefined)
            first = builder.insert_element(blank, arguments[0], ir.IntType(32)(0))
            return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), lanes)(None))

        return _Vector(scalar, lanes)(scalar), generate

    return splat


load, splat = _loader(LANES), _splatter(LANES)
_load_row, _splat_row = _loader(_TILE_COLUMNS), _splatter(_TILE_COLUMNS)


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector along the array's last axis, from a tuple of indices on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, vector), align=4)

    return (types.none(array, index, vector), generate) if vector.dtype == array.dtype else None


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of a vector's lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        scalar = arguments[0].type.element
        reduce = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(scalar, [scalar, arguments[0].type]),
            f"llvm.vector.reduce.fadd.v{LANES}{scalar.intrinsic_name}",
        )
        return builder.call(reduce, [scalar(0), arguments[0]], fastmath=FAST_MATH)

    return vector.dtype(vector), generate


@intrinsic
def floats(_: Any, vector: Any) -> Any:
    """A vector of signed integers, converted to float32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sitofp(arguments[0], context.get_value_type(signature.return_type))

    return _Vector(types.float32, vector.lanes)(vector), generate


@intrinsic
def _multiply_add(_: Any, sums: Any, left: Any, right: Any) -> Any:
    """`sums + left * right` in each lane.

    A 32-bit integer stands for two of 16 bits, and adds both their products. x86 has one instruction for that.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if sums.dtype != types.int32:
            return builder.fadd(arguments[0], builder.fmul(*arguments[1:], flags=FAST_MATH), flags=FAST_MATH)
        halves, widened = (ir.VectorType(ir.IntType(bits), 2 * sums.lanes) for bits in (16, 32))
        products = builder.mul(*(builder.sext(builder.bitcast(factor, halves), widened) for factor in arguments[1:]))
        sides = (arguments[0].type(list(range(side, 2 * sums.lanes, 2))) for side in (0, 1))
        return builder.add(
            arguments[0], builder.add(*(builder.shuffle_vector(products, products, side) for side in sides))
        )

    return sums(sums, sums, sums), generate


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@intrinsic
def exp(_: Any, vector: Any) -> Any:
    """e to the power of float32 lanes that are at most 0, to four digits, and never denormal."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats, ints = arguments[0].type, ir.VectorType(ir.IntType(32), LANES)

        def constant(value: float, kind: Any = floats) -> Any:
            return kind([value] * LANES)

        octaves = _larger(builder, builder.fmul(arguments[0], constant(1 / math.log(2))), constant(-100.0))
        # Adding this leaves the nearest whole number in the lowest bits. With no flags, numba would let it cancel.
        shift, strict = constant(1.5 * 2**23), ("nnan",)
        whole = builder.fadd(octaves, shift, flags=strict)
        rest = builder.fsub(octaves, builder.fsub(whole, shift, flags=strict), flags=strict)
        series = constant(math.log(2) ** 4 / math.factorial(4))
        for power in range(3, -1, -1):
            term = constant(math.log(2) ** power / math.factorial(power))
            series = builder.fadd(builder.fmul(series, rest, flags=FAST_MATH), term, flags=FAST_MATH)
        exponent = builder.shl(builder.bitcast(whole, ints), constant(23, ints))
        return builder.bitcast(builder.add(builder.bitcast(series, ints), exponent), floats)

    return vector(vector), generate


def _define(function: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    """Overload a function of two vectors of one type with the instructions that `emit` builds."""

    @intrinsic
    def lanewise(_: Any, left: Any, right: Any) -> Any:
        return left(left, left), lambda context, builder, signature, arguments: emit(builder, *arguments)

    def implement(left: Any, right: Any) -> Any:
        return lanewise(left, right)

    @overload(function)
    def choose(left: Any, right: Any) -> Any:
        return implement if isinstance(left, _Vector) and left == right else None


_define(operator.add, lambda builder, left, right: builder.fadd(left, right, flags=FAST_MATH))
_define(operator.sub, lambda builder, left, right: builder.fsub(left, right, flags=FAST_MATH))
_define(operator.mul, lambda builder, left, right: builder.fmul(left, right, flags=FAST_MATH))
_define(max, _larger)


@njit
def tiled(rows: int, columns: int) -> tuple[int, int]:
    """The padded shape of a `product`. The spare lanes also keep its rows out of the same cache sets."""
    return -(-rows // TILE_ROWS) * TILE_ROWS, -(-columns // _TILE_COLUMNS) * _TILE_COLUMNS + LANES


@njit
def product(left: NDArray[Any], right: NDArray[Any], out: NDArray[Any], add: bool) -> None:
    """`out = left @ right`, or with `add`, `out += left @ right`, in tiles that stay in registers.

    Our products are small and used at once, so BLAS would spend much of its time repacking them.
    """
    for j in range(0, out.shape[1] - LANES, _TILE_COLUMNS):
        for i in range(0, len(left), TILE_ROWS):
            a = b = c = d = e = _splat_row(out.dtype.type(0))
            if add:
                a, b, c = _load_row(out, (i, j)), _load_row(out, (i + 1, j)), _load_row(out, (i + 2, j))
                d, e = _load_row(out, (i + 3, j)), _load_row(out, (i + 4, j))
            for k in range(len(right)):
                row = _load_row(right, (k, j))
                a = _multiply_add(a, _splat_row(left[i, k]), row)
                b = _multiply_add(b, _splat_row(left[i + 1, k]), row)
                c = _multiply_add(c, _splat_row(left[i + 2, k]), row)
                d = _multiply_add(d, _splat_row(left[i + 3, k]), row)
                e = _multiply_add(e, _splat_row(left[i + 4, k]), row)
            for step, sums in enumerate((a, b, c, d, e)):
                store(out, (i + step, j), sums)
