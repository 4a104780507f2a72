"""NumPy's and Python's functions of whole arrays and sequences, by name."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .arrays import (
    allocate,
    broadcast_shape,
    build,
    copy_items,
    copy_of,
    each_index,
    get,
    is_small,
    item_at,
    item_type_for,
    kind_of_dtype,
    pinned,
    put,
    same_size,
    shape_from,
    view,
)
from .functions import OF_ELEMENTS, Function, extreme, maximum, minimum, to_float
from .known import compute, constant, is_known, per_point
from .numbers import binary, negation, select, truth_of
from .sequences import (
    enumerate_of,
    fold,
    get_item,
    range_of,
    reversed_of,
    sequence_of,
    set_item,
    to_array,
    unpack,
    zip_of,
)
from .values import Array, Generator, Kind, Random, Refusal, Sequence, Value, kind_of
from .writer import Writer

# A product of arrays with up to so many terms is written out.
_MOST_TERMS = 256


def elementwise(w: Writer, function: Callable[..., Value], *operands: Value) -> Value:
    """function(*items) for each element, with NumPy's broadcasting. None counts as a number."""
    values = [each if each is None or kind_of(each) is not None else to_array(w, each) for each in operands]
    shapes = [each.shape for each in values if isinstance(each, Array)]
    if not shapes:
        return function(*values)
    return build(w, broadcast_shape(w, shapes), lambda at: function(*(item_at(w, each, at) for each in values)))


def _whole_array(w: Writer, value: Value) -> Array:
    if kind_of(value) is not None:
        raise Refusal(
            "this takes an array, and has one number: a model sees one sample at a time. Return the value, and read "
            "its mean, sd or quantiles from the results"
        )
    return to_array(w, value)


def _items(w: Writer, array: Array, unrolled: bool = True) -> Sequence:
    """Of an array of one dimension."""
    size = pinned(w, array.shape[0])
    return Sequence(size, lambda i: get(w, array, (i,)), unrolled and is_small((size,)))


def _transposed(array: Array) -> Array:
    return replace(array, shape=array.shape[::-1], strides=array.strides[::-1], is_view=True)


def _reshaped(w: Writer, a: Value, *shape: Value) -> Array:
    array = _whole_array(w, a)
    in_order = (*array.shape[1:], 1)
    if not all(same_size(w, own, wanted) for own, wanted in zip(array.strides, in_order, strict=True)):
        array = copy_of(w, array)
    if not is_known(w, shape):
        raise Refusal("an array's shape cannot depend on the draws")
    exact = shape_from(w, compute(w, _exact_shape, array.shape, shape[0] if len(shape) == 1 else shape))
    return Array(array.store, exact, (*exact[1:], 1), array.offset, True)


def _exact_shape(old: tuple[int, ...], new: tuple[int, ...]) -> tuple[int, ...]:
    return np.broadcast_to(0, old).reshape(new).shape


def _checked_axis(array: Array, axis: Value) -> int:
    if not -len(array.shape) <= (number := constant(axis, "the axis")) < len(array.shape):
        raise Refusal(f"there is no axis {number} in one sample's array of {len(array.shape)} dimensions")
    return int(number % len(array.shape))


def _reduction(along_line: Callable[[Writer, Sequence], Value]) -> Function:
    def call(w: Writer, a: Value, axis: Value = None) -> Value:
        array = _whole_array(w, a)
        axis = None if axis is None else _checked_axis(array, axis)
        if len(array.shape) == 1 or axis is None:
            return along_line(w, _items(w, array if len(array.shape) == 1 else _reshaped(w, array, -1)))
        rows = array if axis == 1 else _transposed(array)
        return build(w, rows.shape[:1], lambda at: along_line(w, _items(w, view(w, rows, at[0]))))

    return call


def total(w: Writer, items: Value, start: Value = 0) -> Value:
    def add(so_far: Value, item: Value) -> Value:
        if isinstance(so_far, int) and so_far == 0 and kind_of(item) == Kind.FLOAT:
            return item
        return elementwise(
            w,
            lambda a, b: binary(w, operator.add, w.lift(a, Kind.INT) if isinstance(a, Random) else a, b),
            so_far,
            item,
        )

    return fold(w, items, start, add)


def _product(w: Writer, items: Value, start: Value = 1) -> Value:
    return fold(w, items, start, partial(binary, w, operator.mul))


def _mean(w: Writer, items: Sequence) -> Value:
    return binary(w, operator.truediv, total(w, items), items.length)


def _variance(w: Writer, a: Value, axis: Value = None, ddof: Value = 0) -> Value:
    def along_line(w: Writer, items: Sequence) -> Value:
        mean = _mean(w, items)
        squares = replace(
            items, item=lambda i: binary(w, operator.pow, binary(w, operator.sub, items.item(i), mean), 2)
        )
        return binary(w, operator.truediv, total(w, squares), binary(w, operator.sub, items.length, ddof))

    return _reduction(along_line)(w, a, axis)


def _best(better: Function, w: Writer, items: Value) -> Value:
    """Of one or more items, or of their numbers and values."""

    def step(so_far: Value, item: Value) -> Value:
        seen, best = so_far
        return True, item if seen is False else select(w, seen, better(w, best, item), item)

    seen, best = fold(w, items, (False, False), step)
    if isinstance(seen, Random):
        w.check(negation(w, seen), ValueError, "an empty sequence has no least or greatest item")
    elif seen is not True:
        compute(w, min, ())
    return best


def _python_extreme(name: str, w: Writer, *items: Value) -> Value:
    return _best(lambda w, a, b: extreme(w, name, a, b), w, items if len(items) > 1 else items[0])


def _place_of(holds: Function) -> Function:
    """holds(best, item) says that the best so far stays so."""

    def along_line(w: Writer, items: Sequence) -> Value:
        def step(so_far: Value, item: Value) -> Value:
            # As in NumPy, the first NaN wins.
            is_number = binary(w, operator.eq, so_far[1], so_far[1])
            wins = binary(w, operator.and_, is_number, negation(w, binary(w, holds, so_far[1], item[1])))
            return select(w, wins, item[0], so_far[0]), select(w, wins, item[1], so_far[1])

        return fold(w, enumerate_of(w, items), (0, items.item(0)), step)[0]

    return _reduction(along_line)


def _quantifier(stops_at: bool) -> Function:
    """any or all. Of a generator they stop early, as Python's do, since its items may draw."""
    join = operator.or_ if stops_at else operator.and_

    def call(w: Writer, items: Value) -> Value:
        until = (lambda so_far: so_far if stops_at else negation(w, so_far)) if isinstance(items, Generator) else None
        return fold(w, items, not stops_at, lambda so_far, item: binary(w, join, so_far, truth_of(w, item)), until)

    return call


def _running(function: Function, usual_axis: int | None = None) -> Function:
    def along_line(w: Writer, source: Array, result: Array) -> None:
        def step(so_far: Value, item: Value) -> Value:
            value = select(w, binary(w, operator.eq, item[0], 0), item[1], function(w, so_far, item[1]))
            put(w, result, (item[0],), value)
            return value

        fold(w, enumerate_of(w, _items(w, source)), 0, step)

    def call(w: Writer, a: Value, axis: Value = usual_axis) -> Array:
        source = _reshaped(w, a, -1) if axis is None else _whole_array(w, a)
        result = allocate(w, source.shape, max(source.store.kind, Kind.INT))
        if _checked_axis(source, axis or 0) == len(source.shape) - 1:
            lines = source, result
        else:
            lines = _transposed(source), _transposed(result)
        each_index(w, lines[0].shape[:-1], lambda at: along_line(w, *(view(w, each, at) for each in lines)))
        return result

    return call


def matrix_product(w: Writer, first: Value, second: Value) -> Value:
    left, right = _whole_array(w, first), _transposed(_whole_array(w, second))
    inner = pinned(w, left.shape[-1])
    compute(w, _inner_size, inner, right.shape[-1])
    shape = tuple(pinned(w, size) for size in left.shape[:-1] + right.shape[:-1])
    is_short = is_small(shape) and is_small((inner,)) and inner * int(np.prod(shape)) <= _MOST_TERMS

    def element(at: tuple[Value, ...]) -> Value:
        row, column = at[: len(left.shape) - 1], at[len(left.shape) - 1 :]
        terms = Sequence(
            inner, lambda k: binary(w, operator.mul, get(w, left, (*row, k)), get(w, right, (*column, k))), is_short
        )
        are_truths = left.store.kind == right.store.kind == Kind.BOOL
        return truth_of(w, total(w, terms)) if are_truths else total(w, terms)

    return build(w, shape, element) if shape else element(())


def _inner_size(first: int, second: int) -> int:
    if first != second:
        raise TypeError(f"a product of arrays needs equal inner lengths, and has {first} and {second}")
    return first


def _dot(w: Writer, a: Value, b: Value) -> Value:
    if kind_of(a) is None and kind_of(b) is None:
        return matrix_product(w, a, b)
    return elementwise(w, partial(binary, w, operator.mul), a, b)


def _array(w: Writer, value: Value, dtype: Value = None, *, copy: bool = True) -> Value:
    kind = None if dtype is None else kind_of_dtype(dtype)
    if kind_of(value) is not None:
        return value if kind is None else OF_ELEMENTS[("numpy.bool", "numpy.int64", "numpy.float64")[kind]](w, value)
    source = to_array(w, value)
    if isinstance(value, Array) and value.is_list:
        source, copy = copy_of(w, source), False
    if kind is None or (kind == source.store.kind and not copy):
        return copy_of(w, source) if copy and (isinstance(value, Array) or source.store.known is not None) else source
    copy_items(w, result := allocate(w, source.shape, kind, item_type_for(np.dtype(dtype))), source)
    return result


def _full(w: Writer, shape: Value, fill_value: Value, dtype: Value = None) -> Array:
    kind = w.lift(fill_value).kind if dtype is None else kind_of_dtype(dtype)
    result = allocate(w, shape_from(w, shape), kind, "" if dtype is None else item_type_for(np.dtype(dtype)))
    each_index(w, result.shape, lambda at: put(w, result, at, fill_value))
    return result


def _full_like(w: Writer, a: Value, fill_value: Value, dtype: Value = None) -> Value:
    kind = kind_of(a) if kind_of(a) is not None else to_array(w, a).store.kind
    dtype = (bool, int, float)[kind or 0] if dtype is None else dtype
    return _array(w, fill_value, dtype) if kind_of(a) is not None else _full(w, to_array(w, a).shape, fill_value, dtype)


def _lookup_table(xp: Any, fp: Any) -> dict[str, Any]:
    x, y = np.array(xp, float), np.array(fp, float)
    if x.ndim != 1 or x.shape != y.shape or not x.size or not np.all(np.isfinite(x)) or np.any(x[1:] < x[:-1]):
        raise ValueError("np.interp needs finite coordinates in rising order, and as many values")
    return {"kind": "lookup", "name": "interp", "x": x.data, "y": y.data}


def _interp(w: Writer, x: Value, xp: Value, fp: Value, left: Value = None, right: Value = None) -> Value:
    tables = per_point(w, _lookup_table, _lookup_table([0], [0]), xp, fp)
    handle = w.handle(None, "Lookup<Real>", lambda: tables)

    def at(item: Value) -> Value:
        real = w.lift(item, Kind.FLOAT)
        value = w.real(f"{handle}({real.code})", real)
        for beyond, comparison, end in ((left, operator.lt, 0), (right, operator.gt, -1)):
            if beyond is not None:
                value = select(w, binary(w, comparison, real, get_item(w, xp, end)), beyond, value)
        return value

    return elementwise(w, at, x)


def _difference(w: Writer, a: Value) -> Value:
    array = _whole_array(w, a)
    lead = (slice(None),) * (len(array.shape) - 1)
    later, earlier = (view(w, array, (*lead, part)) for part in (slice(1, None), slice(None, -1)))
    return elementwise(
        w, partial(binary, w, operator.xor if array.store.kind == Kind.BOOL else operator.sub), later, earlier
    )


def _norm(w: Writer, items: Sequence) -> Value:
    squares = replace(items, item=lambda i: binary(w, operator.pow, to_float(w, items.item(i)), 2))
    return OF_ELEMENTS["numpy.sqrt"](w, total(w, squares))


def _sorted(w: Writer, a: Value) -> Array:
    w.needs_scalars("it sorts")
    result = copy_of(w, _whole_array(w, a))
    if len(result.shape) > 1:
        raise Refusal("only an array of one dimension can be sorted")
    w.line(f"mc::sort({result.store.code}, {w.lift_whole(result.shape[0], 'a size').code});")
    return result


def _search_sorted(w: Writer, a: Value, v: Value, side: Value = "left") -> Value:
    """By halves: `found` counts the items that are known to come before the value."""
    array, comes_before = _whole_array(w, a), operator.lt if constant(side, "the side") == "left" else operator.le
    (size,) = array.shape
    levels = reversed_of(w, range_of(w, compute(w, int.bit_length, size)))

    def search(value: Value) -> Value:
        def step(found: Value, level: Value) -> Value:
            trial = binary(w, operator.add, found, binary(w, operator.lshift, 1, level))
            item = get_item(w, array, binary(w, operator.sub, extreme(w, "min", trial, size), 1))
            passes = binary(w, operator.and_, binary(w, operator.le, trial, size), binary(w, comes_before, item, value))
            return select(w, passes, trial, found)

        return fold(w, levels, 0, step)

    return elementwise(w, search, v)


def _length(w: Writer, value: Value) -> Value:
    if kind_of(value) is not None:
        _whole_array(w, value)
    return sequence_of(w, value).length


def attribute_of_array(w: Writer, array: Array | Random, name: str) -> Value:
    """None if it is no attribute, though it may be a method."""
    if name == "dtype":
        return np.dtype((bool, int, float)[array.kind if isinstance(array, Random) else array.store.kind])
    if isinstance(array, Random):
        return {"shape": (), "ndim": 0}.get(name)
    match name:
        case "shape":
            return array.shape
        case "ndim":
            return len(array.shape)
        case "size":
            return binary(w, operator.mul, *array.shape) if len(array.shape) > 1 else array.shape[0]
        case "T":
            return _transposed(array)
    return None


def reduce_by(function: Function) -> Function:
    """As a ufunc's `reduce`."""
    return lambda w, array, axis=0: _reduction(partial(_best, function))(w, array, axis)


OF_ARRAYS: dict[str, Function] = {
    "numpy.sum": _reduction(total),
    "numpy.prod": _reduction(_product),
    "numpy.mean": _reduction(_mean),
    "numpy.var": _variance,
    "numpy.std": lambda w, *arguments, **keywords: elementwise(
        w, partial(OF_ELEMENTS["numpy.sqrt"], w), _variance(w, *arguments, **keywords)
    ),
    "numpy.max": _reduction(partial(_best, maximum)),
    "numpy.min": _reduction(partial(_best, minimum)),
    "numpy.argmax": _place_of(operator.ge),
    "numpy.argmin": _place_of(operator.le),
    "numpy.any": _reduction(_quantifier(True)),
    "numpy.all": _reduction(_quantifier(False)),
    "numpy.count_nonzero": _reduction(
        lambda w, items: total(w, replace(items, item=lambda i: truth_of(w, items.item(i))))
    ),
    "numpy.cumsum": _running(lambda w, a, b: binary(w, operator.add, a, b)),
    "numpy.cumprod": _running(lambda w, a, b: binary(w, operator.mul, a, b)),
    "numpy.maximum.accumulate": _running(maximum, 0),
    "numpy.minimum.accumulate": _running(minimum, 0),
    "numpy.diff": _difference,
    "numpy.dot": _dot,
    "numpy.matmul": matrix_product,
    "numpy.norm": lambda w, x, *, axis=None: _reduction(_norm)(w, x, axis),
    "numpy.sort": _sorted,
    "numpy.searchsorted": _search_sorted,
    "numpy.interp": _interp,
    "numpy.array": _array,
    "numpy.asarray": partial(_array, copy=False),
    "numpy.stack": lambda w, arrays: _array(w, arrays),
    "numpy.copy": lambda w, a: _array(w, a),
    "numpy.astype": _array,
    "numpy.reshape": _reshaped,
    "numpy.ravel": lambda w, a: _reshaped(w, a, -1),
    "numpy.transpose": lambda w, a: _transposed(_whole_array(w, a)),
    "numpy.fill": lambda w, a, value: set_item(w, a, ..., value),
    "numpy.zeros": lambda w, shape, dtype=float: _full(w, shape, 0, dtype),
    "numpy.ones": lambda w, shape, dtype=float: _full(w, shape, 1, dtype),
    "numpy.empty": lambda w, shape, dtype=float: _full(w, shape, 0, dtype),
    "numpy.full": _full,
    "numpy.zeros_like": lambda w, a, dtype=None: _full_like(w, a, 0, dtype),
    "numpy.empty_like": lambda w, a, dtype=None: _full_like(w, a, 0, dtype),
    "numpy.ones_like": lambda w, a, dtype=None: _full_like(w, a, 1, dtype),
    "numpy.full_like": _full_like,
    "math.prod": _product,
    "builtins.sum": total,
    "builtins.min": partial(_python_extreme, "min"),
    "builtins.max": partial(_python_extreme, "max"),
    "builtins.any": _quantifier(True),
    "builtins.all": _quantifier(False),
    "builtins.len": _length,
    "builtins.tuple": lambda w, items: tuple(unpack(w, items)),
    "builtins.list": lambda w, items: w.new_record(list, dict(enumerate(unpack(w, items)))),
}
OF_ARRAYS |= {"numpy.amax": OF_ARRAYS["numpy.max"], "numpy.amin": OF_ARRAYS["numpy.min"]}

# These are never left to Python, so that a loop over them knows what they are made of.
SEQUENCES: dict[str, Function] = {
    "builtins.range": range_of,
    "builtins.zip": zip_of,
    "builtins.enumerate": enumerate_of,
    "builtins.reversed": reversed_of,
}
