"""Sums, extremes, products and the like, along an array or over a sequence."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from .arrays import (
    allocate,
    build,
    each_index,
    get,
    is_small,
    pinned,
    put,
)
from .functions import OF_ELEMENTS, Function, extreme, maximum, minimum, to_float
from .known import compute, constant
from .numbers import binary, negation, select, truth_of
from .sequences import count_of, enumerate_of, fold
from .values import Array, Generator, Kind, Random, Refusal, Sequence, Value, kind_of
from .views import view
from .whole_arrays import elementwise, reshaped, transposed, whole_array
from .writer import Writer

# A product of arrays with up to so many terms is written out.
_MOST_TERMS = 256
NO_EXTREME = "an empty sequence has no least or greatest item"


def _items(w: Writer, array: Array, unrolled: bool = True) -> Sequence:
    """Of an array of one dimension."""
    size = pinned(w, array.shape[0])
    return Sequence(size, lambda i: get(w, array, (i,)), unrolled and is_small((size,)))


def _checked_axis(array: Array, axis: Value) -> int:
    if not -len(array.shape) <= (number := constant(axis, "the axis")) < len(array.shape):
        raise Refusal(f"there is no axis {number} in one sample's array of {len(array.shape)} dimensions")
    return int(number % len(array.shape))


def _reduction(along_line: Callable[[Writer, Sequence], Value]) -> Function:
    def call(w: Writer, a: Value, axis: Value = None) -> Value:
        array = whole_array(w, a)
        axis = None if axis is None else _checked_axis(array, axis)
        if len(array.shape) == 1 or axis is None:
            return along_line(w, _items(w, array if len(array.shape) == 1 else reshaped(w, array, -1)))
        rows = array if axis == 1 else transposed(array)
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
    return binary(w, operator.truediv, total(w, items), count_of(w, items))


def _variance(w: Writer, a: Value, axis: Value = None, ddof: Value = 0) -> Value:
    def along_line(w: Writer, items: Sequence) -> Value:
        mean = _mean(w, items)
        squares = replace(
            items, item=lambda i: binary(w, operator.pow, binary(w, operator.sub, items.item(i), mean), 2)
        )
        return binary(w, operator.truediv, total(w, squares), binary(w, operator.sub, count_of(w, items), ddof))

    return _reduction(along_line)(w, a, axis)


def _deviation(w: Writer, a: Value, axis: Value = None, ddof: Value = 0) -> Value:
    return elementwise(w, partial(OF_ELEMENTS["numpy.sqrt"], w), _variance(w, a, axis, ddof))


def _count_nonzero(w: Writer, items: Sequence) -> Value:
    return total(w, replace(items, item=lambda i: truth_of(w, items.item(i))))


def _best(better: Function, w: Writer, items: Value) -> Value:
    """better(w, a, b) gives the better of two items. With no item at all, this fails as Python's min does."""

    def step(so_far: Value, item: Value) -> Value:
        seen, best = so_far
        return True, item if seen is False else select(w, seen, better(w, best, item), item)

    seen, best = fold(w, items, (False, False), step)
    if isinstance(seen, Random):
        w.check(negation(w, seen), ValueError, NO_EXTREME)
    elif seen is not True:
        compute(w, min, ())  # For Python's own error.
    return best


def _python_extreme(name: str, w: Writer, *items: Value) -> Value:
    def better(w: Writer, a: Value, b: Value) -> Value:
        if isinstance(a, tuple):
            raise Refusal(f"{name} cannot compare tuples of draws; give it a key, such as key=lambda pair: pair[0]")
        return extreme(w, name, a, b)

    return _best(better, w, items if len(items) > 1 else items[0])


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
        source = reshaped(w, a, -1) if axis is None else whole_array(w, a)
        result = allocate(w, source.shape, max(source.store.kind, Kind.INT))
        if _checked_axis(source, axis or 0) == len(source.shape) - 1:
            lines = source, result
        else:
            lines = transposed(source), transposed(result)
        each_index(w, lines[0].shape[:-1], lambda at: along_line(w, *(view(w, each, at) for each in lines)))
        return result

    return call


def matrix_product(w: Writer, first: Value, second: Value) -> Value:
    left, right = whole_array(w, first), transposed(whole_array(w, second))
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


def _norm(w: Writer, items: Sequence) -> Value:
    squares = replace(items, item=lambda i: binary(w, operator.pow, to_float(w, items.item(i)), 2))
    return OF_ELEMENTS["numpy.sqrt"](w, total(w, squares))


def reduce_by(function: Function) -> Function:
    """As a ufunc's `reduce`."""
    return lambda w, array, axis=0: _reduction(partial(_best, function))(w, array, axis)


REDUCTIONS: dict[str, Function] = {
    "numpy.sum": _reduction(total),
    "numpy.prod": _reduction(_product),
    "numpy.mean": _reduction(_mean),
    "numpy.var": _variance,
    "numpy.std": _deviation,
    "numpy.max": _reduction(partial(_best, maximum)),
    "numpy.min": _reduction(partial(_best, minimum)),
    "numpy.argmax": _place_of(operator.ge),
    "numpy.argmin": _place_of(operator.le),
    "numpy.any": _reduction(_quantifier(stops_at=True)),
    "numpy.all": _reduction(_quantifier(stops_at=False)),
    "numpy.count_nonzero": _reduction(_count_nonzero),
    "numpy.cumsum": _running(lambda w, a, b: binary(w, operator.add, a, b)),
    "numpy.cumprod": _running(lambda w, a, b: binary(w, operator.mul, a, b)),
    "numpy.maximum.accumulate": _running(maximum, usual_axis=0),
    "numpy.minimum.accumulate": _running(minimum, usual_axis=0),
    "numpy.dot": _dot,
    "numpy.matmul": matrix_product,
    "numpy.norm": lambda w, x, *, axis=None: _reduction(_norm)(w, x, axis),
    "math.prod": _product,
    "builtins.sum": total,
    "builtins.min": partial(_python_extreme, "min"),
    "builtins.max": partial(_python_extreme, "max"),
    "builtins.any": _quantifier(stops_at=True),
    "builtins.all": _quantifier(stops_at=False),
}
REDUCTIONS |= {"numpy.amax": REDUCTIONS["numpy.max"], "numpy.amin": REDUCTIONS["numpy.min"]}
