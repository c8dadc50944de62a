"""Teaches numba the six functions of `vectors`, and indexing and arithmetic with vectors.

Importing it is enough. It adds nothing to their meaning, so a reader of the loops can skip it.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

from hrlcore._engine.vectors import anywhere, group, hidden, read_each, repeat, scratch

# The two types.


class _Sized(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"{type(self).__name__}({width})")


class _Group(_Sized):
    """`width` consecutive runs, held as the index of the first."""


class _Vector(_Sized):
    """One float per run of a group. A plain number turns into one wherever the two meet."""

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return numba.core.typeconv.Conversion.safe if isinstance(other, _NUMBERS) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, _NUMBERS) else None


_NUMBERS = (types.Float, types.Integer, types.Boolean)


def _floats(width: int) -> ir.VectorType:
    """Padded to a power of two: LLVM takes any other vector apart into single numbers."""
    return ir.VectorType(ir.DoubleType(), 1 << (width - 1).bit_length())


register_model(_Group)(lambda manager, t: models.PrimitiveModel(manager, t, ir.IntType(64)))
register_model(_Vector)(lambda manager, t: models.PrimitiveModel(manager, t, _floats(t.width)))


def _picked(builder: Any, vector: Any, places: list[int]) -> Any:
    """The numbers at these places of a vector. The place after its last holds 0."""
    mask = ir.VectorType(ir.IntType(32), len(places))(places)
    return builder.shuffle_vector(vector, vector.type(None), mask)


def _resized(builder: Any, vector: Any, size: int) -> Any:
    return _picked(builder, vector, [min(i, vector.type.count) for i in range(size)])


def _lesser(builder: Any, i: Any, j: Any) -> Any:
    return builder.select(builder.icmp_signed("<", i, j), i, j)


def _broadcast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    number = context.cast(builder, value, source, types.float64)
    one = builder.insert_element(_floats(1)(ir.Undefined), number, ir.IntType(32)(0))
    return _picked(builder, one, [0] * _floats(target.width).count)


for _number in (*_NUMBERS, types.IntegerLiteral, types.BooleanLiteral):
    lower_cast(_number, _Vector)(_broadcast)


# The six functions.

type_callable(group)(lambda _: lambda first, n_runs, lanes: _Group(len(lanes)))
type_callable(repeat)(lambda _: lambda number, runs: _Vector(runs.width))
type_callable(anywhere)(lambda _: lambda x: types.boolean)
type_callable(scratch)(lambda _: lambda room, actions, runs: types.CPointer(_Vector(runs.width)))
type_callable(hidden)(lambda _: lambda number: number)


@lower_builtin(group, types.int64, types.int64, types.UniTuple)
def _group(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    first, n_runs, _ = args
    return _lesser(builder, first, builder.sub(n_runs, n_runs.type(signature.return_type.width)))


@lower_builtin(repeat, types.Number, _Group)
def _repeat(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _broadcast(context, builder, signature.args[0], signature.return_type, args[0])


@lower_builtin(anywhere, _Vector)
def _anywhere(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    width = signature.args[0].width
    own = _resized(builder, args[0], width)
    bits = builder.bitcast(builder.fcmp_unordered("!=", own, own.type(None)), ir.IntType(width))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


@lower_builtin(scratch, types.Array, types.BaseTuple, _Group)
def _scratch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    room, actions, runs = signature.args
    vector = _floats(runs.width)
    if len(actions):
        return cgutils.alloca_once(builder, vector, size=len(actions))
    # A vector must start at a multiple of its size.
    data = context.make_array(room)(context, builder, args[0]).data
    last_byte = builder.ptrtoint(
        cgutils.pointer_add(builder, data, 8 * vector.count - 1), cgutils.intp_t
    )
    start = builder.and_(last_byte, cgutils.intp_t(-8 * vector.count))
    return builder.inttoptr(start, vector.as_pointer())


@lower_builtin(hidden, types.Integer)
def hide(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Passes the number through an empty piece of assembly."""
    nothing = ir.FunctionType(args[0].type, [args[0].type])
    result = builder.asm(nothing, "", "=r,0", args, False)
    result.attributes.add("readnone")
    result.attributes.add("nounwind")
    return result


@type_callable(read_each)
def _type_each(_: Any) -> Any:
    return lambda arguments, h, i, runs: types.Tuple(
        [_Vector(runs.width) if isinstance(x, types.Array) else x for x in arguments]
    )


@lower_builtin(read_each, types.BaseTuple, types.Integer, types.Integer, _Group)
def _read_each(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    arguments, *index_types = signature.args
    values = cgutils.unpack_tuple(builder, args[0], len(arguments))
    h, i, first = _integers(context, builder, index_types, args[1:])
    for n, array_type in enumerate(arguments):
        if isinstance(array_type, types.Array):
            array = context.make_array(array_type)(context, builder, values[n])
            last_step = builder.sub(builder.extract_value(array.shape, 0), h.type(1))
            index = [*[_lesser(builder, h, last_step), i][: array_type.ndim - 1], first]
            values[n] = _load(builder, _address(builder, array, index, index_types[-1].width))
    return context.make_tuple(builder, signature.return_type, values)


# Reading and writing x[..., runs]. numba's `overload` would be shorter, but it compiles a function
# of its own for every type of array and index.


def _vector_at(array: Any, index: Any) -> _Vector | None:
    """The type of `array[index]`, if the index ends in a group and the array can take one."""
    if not isinstance(array, types.Array) or not getattr(index, "types", None):
        return None
    fits = array.layout == "C" and array.ndim == len(index)
    if fits and isinstance(index[-1], _Group) and array.dtype in (types.float64, types.uint8):
        return _Vector(index[-1].width)
    return None


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        vector = _vector_at(*args)
        return vector and vector(*args)

    def get_impl_key(self, signature: Any) -> str:
        return "get vector"


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        array, index, _ = args
        vector = _vector_at(array, index)
        return vector and types.void(array, index, vector)

    def get_impl_key(self, signature: Any) -> str:
        return "set vector"


@lower_builtin("get vector", types.Array, types.BaseTuple)
def _get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _load(builder, _item(context, builder, signature, args))


@lower_builtin("set vector", types.Array, types.BaseTuple, _Vector)
def _set(context: Any, builder: Any, signature: Any, args: Any) -> None:
    pointer, stored = _item(context, builder, signature, args)
    vector = args[2]
    if stored.element != vector.type.element:
        vector = builder.fptoui(vector, ir.VectorType(stored.element, vector.type.count))
    builder.store(_resized(builder, vector, stored.count), pointer, align=1)


_Address = tuple[Any, ir.VectorType]  # a pointer, and what is stored there


def _item(context: Any, builder: Any, signature: Any, args: Any) -> _Address:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, args[0])
    index = _integers(context, builder, index_type, cgutils.unpack_tuple(builder, args[1]))
    return _address(builder, array, index, index_type[-1].width)


def _integers(context: Any, builder: Any, index_types: Any, index: Any) -> list[Any]:
    """An index that ends in a group, in the machine's own integers."""
    outer = zip(index[:-1], index_types, strict=False)
    return [*(context.cast(builder, i, t, types.intp) for i, t in outer), index[-1]]


def _address(builder: Any, array: Any, index: list[Any], width: int) -> _Address:
    shape = cgutils.unpack_tuple(builder, array.shape)
    if width == 1:  # a single run, so no index need be multiplied
        shape, index = shape[:-1], index[:-1]
    place = cgutils.intp_t(0)
    for size, i in zip(shape, index, strict=True):
        place = builder.add(builder.mul(place, size), i)
    pointer = builder.gep(array.data, [place], inbounds=True)
    stored = ir.VectorType(array.data.type.pointee, width)
    return builder.bitcast(pointer, stored.as_pointer()), stored


def _load(builder: Any, address: _Address) -> Any:
    pointer, stored = address
    floats = _floats(stored.count)
    value = _resized(builder, builder.load(pointer, typ=stored, align=1), floats.count)
    return value if value.type == floats else builder.uitofp(value, floats)


# Arithmetic.


def _define(functions: list[Any], arity: int, instruction: Callable[..., Any]) -> None:
    def signature(*operands: Any) -> Any:
        vectors = [operand for operand in operands if isinstance(operand, _Vector)]
        return vectors[0](*[vectors[0]] * arity) if vectors else None

    typer: Any = {
        1: lambda x: signature(x),
        2: lambda x, y: signature(x, y),
        3: lambda x, y, z: signature(x, y, z),
    }[arity]
    for function in functions:
        type_callable(function)(lambda _: typer)
        lower_builtin(function, *[_Vector] * arity)(lambda _, b, __, args: instruction(b, *args))


def _llvm(name: str) -> Callable[..., Any]:
    def call(builder: Any, *args: Any) -> Any:
        vector = args[0].type
        declared = ir.FunctionType(vector, [vector] * len(args))
        full_name = f"llvm.{name}.v{vector.count}f64"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, declared, full_name), args
        )

    return call


def _compare(sign: str) -> Callable[..., Any]:
    test = ir.IRBuilder.fcmp_unordered if sign == "!=" else ir.IRBuilder.fcmp_ordered
    return lambda builder, x, y: builder.uitofp(test(builder, sign, x, y), x.type)


def _where(builder: Any, condition: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_unordered("!=", condition, condition.type(None)), x, y)


_define([operator.add, operator.iadd], 2, ir.IRBuilder.fadd)
_define([operator.sub, operator.isub], 2, ir.IRBuilder.fsub)
_define([operator.mul, operator.imul], 2, ir.IRBuilder.fmul)
_define([operator.truediv, operator.itruediv], 2, ir.IRBuilder.fdiv)
_define([operator.neg], 1, ir.IRBuilder.fneg)
_define([operator.pow], 2, _llvm("pow"))
_define([abs, np.abs], 1, _llvm("fabs"))
_define([math.sqrt, np.sqrt], 1, _llvm("sqrt"))
_define([math.log, np.log], 1, _llvm("log"))
_define([math.exp, np.exp], 1, _llvm("exp"))
_define([np.where], 3, _where)
# As in Python, the first argument wins a tie, and so passes on a NaN.
_define([min, np.minimum], 2, lambda b, x, y: b.select(b.fcmp_ordered("<", y, x), y, x))
_define([max, np.maximum], 2, lambda b, x, y: b.select(b.fcmp_ordered(">", y, x), y, x))
for _name, _sign in {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "ge": ">=", "gt": ">"}.items():
    _define([getattr(operator, _name)], 2, _compare(_sign))
