"""SIMD values for Numba: vectors of ``WIDTH`` bytes or floats, worked on by one instruction.

The bounds loop over rows of a hundred or two entries, too short for the compiler's own
vectoriser to pay. These are LLVM's portable vector operations, so they compile on any processor.
Offsets count elements from the start of a C-contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 32  # lanes in a vector
_EXPONENT_BIAS, _MANTISSA_BITS = 127.0, 23  # of float32


def padded(count: int) -> int:
    """The least multiple of ``WIDTH`` that holds ``count`` items."""
    return -(-count // WIDTH) * WIDTH


class SimdVector(types.Type):
    """Numba's type for ``WIDTH`` values of one ``dtype``."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"SimdVector[{dtype}]")


@register_model(SimdVector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: SimdVector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, WIDTH))


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(SimdVector(array_type.dtype))
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _shuffle(builder: Any, a: Any, b: Any, order: Any) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), list(order))
    return builder.shuffle_vector(a, b, mask)


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """Return the ``WIDTH`` elements of ``array`` from ``offset`` on, as a vector."""

    def emit(context: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=1)

    return SimdVector(array.dtype)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    """Write the vector ``value`` into ``array`` from ``offset`` on."""

    def emit(context: Any, builder: Any, __: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=1)

    return types.void(array, types.intp, SimdVector(array.dtype)), emit


@intrinsic
def splat(_: Any, scalar: Any) -> Any:
    """Return a vector with ``scalar`` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        empty = ir.Constant(context.get_value_type(signature.return_type), ir.Undefined)
        first = builder.insert_element(empty, args[0], ir.IntType(32)(0))
        return _shuffle(builder, first, empty, [0] * WIDTH)

    return SimdVector(scalar)(scalar), emit


@intrinsic
def to_float(_: Any, value: Any) -> Any:
    """Return a vector of bytes as a vector of float32."""

    def emit(__: Any, builder: Any, ___: Any, args: Any) -> Any:
        return builder.uitofp(args[0], ir.VectorType(ir.FloatType(), WIDTH))

    return SimdVector(types.float32)(value), emit


@intrinsic
def fast_exp2(_: Any, value: Any) -> Any:
    """2^x within 7%, for -126 < x < 127: x written straight into a float's exponent bits."""

    def emit(__: Any, builder: Any, ___: Any, args: Any) -> Any:
        vector = args[0].type
        biased = builder.fadd(args[0], vector([_EXPONENT_BIAS] * WIDTH))
        bits = builder.fmul(biased, vector([2.0**_MANTISSA_BITS] * WIDTH))
        return builder.bitcast(builder.fptosi(bits, ir.VectorType(ir.IntType(32), WIDTH)), vector)

    return value(value), emit


@intrinsic
def interleave(_: Any, a: Any, b: Any) -> Any:
    """Return a0 b0 a1 b1 ... as two vectors: the first half and the second."""
    order = [lane // 2 + lane % 2 * WIDTH for lane in range(2 * WIDTH)]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        halves = [_shuffle(builder, args[0], args[1], o) for o in (order[:WIDTH], order[WIDTH:])]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(a, 2)(a, b), emit


def _pick(comparison: str) -> Callable[..., Any]:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        compare = builder.fcmp_ordered if _is_float(a) else builder.icmp_unsigned
        return builder.select(compare(comparison, a, b), a, b)

    return emit


def _is_float(value: Any) -> bool:
    return isinstance(value.type.element, ir.FloatType)


def _subtract(builder: Any, a: Any, b: Any) -> Any:
    """Bytes stop at zero instead of wrapping round."""
    if _is_float(a):
        return builder.fsub(a, b)
    signature = ir.FunctionType(a.type, [a.type, a.type])
    name = f"llvm.usub.sat.v{WIDTH}i8"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [a, b])


def _lanewise(operation: Callable[..., Any]) -> Any:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return a(a, a), lambda context, builder, signature, args: operation(builder, *args)

    return apply


def _reduction(operation: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[0]
        while (half := value.type.count // 2) > 0:
            low, high = (_shuffle(builder, value, value, range(n, n + half)) for n in (0, half))
            value = operation(builder, low, high)
        return builder.extract_element(value, ir.IntType(32)(0))

    @intrinsic
    def apply(_: Any, value: Any) -> Any:
        return value.dtype(value), emit

    return apply


def _define(symbol: Any, operation: Callable[..., Any]) -> None:
    apply = _lanewise(operation)
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, SimdVector) else None)


minimum, maximum = _lanewise(_pick("<")), _lanewise(_pick(">"))
reduce_min, reduce_sum = _reduction(_pick("<")), _reduction(ir.IRBuilder.fadd)
_define(operator.add, ir.IRBuilder.fadd)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.sub, _subtract)
