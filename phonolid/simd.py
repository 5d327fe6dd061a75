"""A short vector type for numba kernels.

Loops over 20 to 50 phones are too short for LLVM to vectorise unaided. These are its generic
vectors, which it lowers to whatever the processor has. Indices are not checked: the last axis
of every array must be padded to a multiple of LANES.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
_FAST = ("contract", "reassoc", "nnan", "nsz")


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


class _Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Vector({dtype})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), LANES))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, index_type = signature.args[:2]
    indices = [
        context.cast(builder, index, kind, types.intp)
        for index, kind in zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    ]
    array = context.make_array(array_type)(context, builder, arguments[0])
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, indices)
    return builder.bitcast(pointer, context.get_value_type(_Vector(array_type.dtype)).as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _Vector(array.dtype)(array, index), generate


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.none(array, index, _Vector(array.dtype)), generate


@intrinsic
def splat(_: Any, scalar: Any) -> Any:
    """A vector with the scalar in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        blank = context.get_value_type(signature.return_type)(ir.Undefined)
        first = builder.insert_element(blank, arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), LANES)(None))

    return _Vector(scalar)(scalar), generate


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        scalar = arguments[0].type.element
        reduce = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(scalar, [scalar, arguments[0].type]),
            f"llvm.vector.reduce.fadd.v{LANES}{scalar.intrinsic_name}",
        )
        return builder.call(reduce, [scalar(0), arguments[0]], fastmath=_FAST)

    return vector.dtype(vector), generate


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@intrinsic
def exp(_: Any, vector: Any) -> Any:
    """e to the power of float32 lanes that are at most 0, to six digits, and never denormal."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats, ints = arguments[0].type, ir.VectorType(ir.IntType(32), LANES)

        def constant(value: float, kind: Any = floats) -> Any:
            return kind([value] * LANES)

        octaves = _larger(builder, builder.fmul(arguments[0], constant(1 / math.log(2))), constant(-100.0))
        whole = builder.fptosi(builder.fsub(octaves, constant(0.5)), ints)
        rest = builder.fsub(octaves, builder.sitofp(whole, floats))
        series = constant(math.log(2) ** 5 / math.factorial(5))
        for power in range(4, -1, -1):
            term = constant(math.log(2) ** power / math.factorial(power))
            series = builder.fadd(builder.fmul(series, rest, flags=_FAST), term, flags=_FAST)
        exponent = builder.shl(whole, constant(23, ints))
        return builder.bitcast(builder.add(builder.bitcast(series, ints), exponent), floats)

    return vector(vector), generate


def _define(function: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    @intrinsic
    def lanewise(_: Any, left: Any, right: Any) -> Any:
        return left(left, left), lambda context, builder, signature, arguments: emit(builder, *arguments)

    def implement(left: Any, right: Any) -> Any:
        return lanewise(left, right)

    @overload(function)
    def choose(left: Any, right: Any) -> Any:
        return implement if isinstance(left, _Vector) and left == right else None


_define(operator.add, lambda builder, left, right: builder.fadd(left, right, flags=_FAST))
_define(operator.sub, lambda builder, left, right: builder.fsub(left, right, flags=_FAST))
_define(operator.mul, lambda builder, left, right: builder.fmul(left, right, flags=_FAST))
_define(max, _larger)
