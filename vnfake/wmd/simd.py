"""SIMD values for Numba: vectors of ``WIDTH`` bytes or floats, worked on by one instruction.

The bounds loop over rows of a hundred or two entries, too short for the compiler's own
vectoriser to pay. These are LLVM's portable vector operations, so they compile on any processor.
Offsets count elements from the start of a C-contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_jitable, register_model

WIDTH = 32  # lanes in a vector
_EXPONENT_BIAS, _MANTISSA_BITS = 127.0, 23  # of float32


@register_jitable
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
def to_bytes(_: Any, value: Any) -> Any:
    """Return a vector of float32 from 0 to 255 as a vector of bytes, rounded down."""

    def emit(__: Any, builder: Any, ___: Any, args: Any) -> Any:
        whole = builder.fptosi(args[0], ir.VectorType(ir.IntType(32), WIDTH))
        return builder.trunc(whole, ir.VectorType(ir.IntType(8), WIDTH))

    return SimdVector(types.uint8)(value), emit


@intrinsic
def at_most(_: Any, a: Any, b: Any) -> Any:
    """Return a number whose bit n is set where lane n of ``a`` does not exceed that of ``b``."""

    def emit(__: Any, builder: Any, ___: Any, args: Any) -> Any:
        compare = builder.fcmp_ordered if _is_float(args[0]) else builder.icmp_unsigned
        bits = builder.bitcast(compare("<=", *args), ir.IntType(WIDTH))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(a, a), emit


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    """Return how many bits are set."""
    return bits(bits), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """Return the position of the lowest bit that is set."""

    def emit(__: Any, builder: Any, ___: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return bits(bits), emit


@intrinsic
def transpose_tile(_: Any, tiles: Any, start: Any, target: Any, at: Any, stride: Any) -> Any:
    """Transpose the ``WIDTH`` x ``WIDTH`` bytes at ``start``, into rows that lie ``stride`` apart.

    Four perfect shuffles of 16 rows swap their row and column indices. Processors shuffle the two
    halves of a vector apart, so each half carries its own quarter of the tile.
    """
    half = WIDTH // 2
    lanes = [side + n // 2 + n % 2 * WIDTH for side in (0, half) for n in range(half)]
    orders = lanes, [lane + half // 2 for lane in lanes]

    def emit(context: Any, builder: Any, __: Any, args: Any) -> None:
        def tile_row(n: int) -> Any:
            offset = builder.add(args[1], args[1].type(n * WIDTH))
            return builder.load(_address(context, builder, tiles, args[0], offset), align=1)

        for first in (0, half):
            own = range(first, first + half)
            both = [*own, *(lane + WIDTH for lane in own)]
            rows = [_shuffle(builder, tile_row(n), tile_row(n + half), both) for n in range(half)]
            for _ in range(4):
                pairs = zip(rows[: half // 2], rows[half // 2 :], strict=True)
                rows = [_shuffle(builder, a, b, order) for a, b in pairs for order in orders]
            for n, row in zip(own, rows, strict=True):
                offset = builder.add(args[3], builder.mul(args[4], args[4].type(n)))
                builder.store(row, _address(context, builder, target, args[2], offset), align=1)

    return types.void(tiles, types.intp, target, types.intp, types.intp), emit


def _is_float(value: Any) -> bool:
    return isinstance(value.type.element, ir.FloatType)


def _llvm(name: str, builder: Any, a: Any, b: Any) -> Any:
    """Call one of LLVM's own functions on two vectors. No lane may be NaN."""
    element, flags = ("f32", ("nnan", "nsz")) if _is_float(a) else ("i8", ())
    signature, name = ir.FunctionType(a.type, [a.type, a.type]), f"llvm.{name}.v{a.type.count}"
    function = cgutils.get_or_insert_function(builder.module, signature, name + element)
    return builder.call(function, [a, b], fastmath=flags)


def _by_type(for_floats: Callable[..., Any], for_bytes: str) -> Callable[..., Any]:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return for_floats(builder, a, b) if _is_float(a) else _llvm(for_bytes, builder, a, b)

    return emit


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


_least = _by_type(partial(_llvm, "minnum"), "umin")
minimum, maximum = _lanewise(_least), _lanewise(_by_type(partial(_llvm, "maxnum"), "umax"))
reduce_min, reduce_sum = _reduction(_least), _reduction(ir.IRBuilder.fadd)
# Bytes stop at 0 and 255 instead of wrapping round.
_define(operator.add, _by_type(ir.IRBuilder.fadd, "uadd.sat"))
_define(operator.sub, _by_type(ir.IRBuilder.fsub, "usub.sat"))
_define(operator.mul, ir.IRBuilder.fmul)
