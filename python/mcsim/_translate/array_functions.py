"""NumPy's and Python's functions of whole arrays and sequences, by name."""

import operator
from functools import partial
from typing import Any

import numpy as np

from .arrays import (
    allocate,
    copy_items,
    copy_of,
    each_index,
    item_type_for,
    kind_of_dtype,
    put,
    shape_from,
)
from .functions import OF_ELEMENTS, Function, extreme
from .known import compute, constant, is_known, per_point
from .numbers import binary, negation, select
from .reductions import REDUCTIONS
from .sequences import (
    count_of,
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
from .values import Array, Kind, Random, Refusal, Value, kind_of
from .views import view
from .whole_arrays import elementwise, reshaped, transposed, whole_array
from .writer import Writer


def _array(w: Writer, value: Value, dtype: Value = None, *, copy: bool = True) -> Value:
    kind = None if dtype is None else kind_of_dtype(dtype)
    if kind_of(value) is not None:
        return value if kind is None else OF_ELEMENTS[("numpy.bool", "numpy.int64", "numpy.float64")[kind]](w, value)
    source = to_array(w, value)
    if isinstance(value, Array) and value.is_list:
        source, copy = copy_of(w, source), False
    if kind is None or (kind == source.store.kind and not copy):
        return copy_of(w, source) if copy and (isinstance(value, Array) or source.store.known is not None) else source
    result = allocate(w, source.shape, kind, item_type_for(np.dtype(dtype)))
    copy_items(w, result, source)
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
    if not is_known(w, xp, fp):
        raise Refusal("the table of np.interp cannot depend on the draws; find the interval with np.searchsorted")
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
    array = whole_array(w, a)
    lead = (slice(None),) * (len(array.shape) - 1)
    later, earlier = (view(w, array, (*lead, part)) for part in (slice(1, None), slice(None, -1)))
    return elementwise(
        w, partial(binary, w, operator.xor if array.store.kind == Kind.BOOL else operator.sub), later, earlier
    )


def _sorted(w: Writer, a: Value) -> Array:
    w.needs_scalars("it sorts")
    result = copy_of(w, whole_array(w, a))
    if len(result.shape) > 1:
        raise Refusal("only an array of one dimension can be sorted")
    order = "[](auto a, auto b) { return a < b || (a == a && b != b); }"
    w.line(f"mc::sort({result.store.code}, {w.lift_whole(result.shape[0], 'a size').code}, {order});")
    return result


def _sorts_before(w: Writer, a: Value, b: Value) -> Value:
    """NumPy's order, which has NaN last."""
    only_b_is_nan = binary(w, operator.and_, binary(w, operator.eq, a, a), binary(w, operator.ne, b, b))
    return binary(w, operator.or_, binary(w, operator.lt, a, b), only_b_is_nan)


def _search_sorted(w: Writer, a: Value, v: Value, side: Value = "left") -> Value:
    """By halves: `found` counts the items that are known to come before the value."""
    array, is_left = whole_array(w, a), constant(side, "the side") == "left"
    (size,) = array.shape
    levels = reversed_of(w, range_of(w, compute(w, int.bit_length, size)))

    def search(value: Value) -> Value:
        def step(found: Value, level: Value) -> Value:
            trial = binary(w, operator.add, found, binary(w, operator.lshift, 1, level))
            item = get_item(w, array, binary(w, operator.sub, extreme(w, "min", trial, size), 1))
            comes_before = _sorts_before(w, item, value) if is_left else negation(w, _sorts_before(w, value, item))
            passes = binary(w, operator.and_, binary(w, operator.le, trial, size), comes_before)
            return select(w, passes, trial, found)

        return fold(w, levels, 0, step)

    return elementwise(w, search, v)


def _length(w: Writer, value: Value) -> Value:
    if kind_of(value) is not None:
        whole_array(w, value)  # It refuses a number.
    return count_of(w, sequence_of(w, value))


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
            return transposed(array)
    return None


OF_ARRAYS: dict[str, Function] = REDUCTIONS | {
    "numpy.diff": _difference,
    "numpy.sort": _sorted,
    "numpy.searchsorted": _search_sorted,
    "numpy.interp": _interp,
    "numpy.array": _array,
    "numpy.asarray": partial(_array, copy=False),
    "numpy.stack": lambda w, arrays: _array(w, arrays),
    "numpy.copy": lambda w, a: _array(w, a),
    "numpy.astype": _array,
    "numpy.reshape": reshaped,
    "numpy.ravel": lambda w, a: reshaped(w, a, -1),
    "numpy.transpose": lambda w, a: transposed(whole_array(w, a)),
    "numpy.fill": lambda w, a, value: set_item(w, a, ..., value),
    "numpy.zeros": lambda w, shape, dtype=float: _full(w, shape, 0, dtype),
    "numpy.ones": lambda w, shape, dtype=float: _full(w, shape, 1, dtype),
    "numpy.empty": lambda w, shape, dtype=float: _full(w, shape, 0, dtype),
    "numpy.full": _full,
    "numpy.zeros_like": lambda w, a, dtype=None: _full_like(w, a, 0, dtype),
    "numpy.empty_like": lambda w, a, dtype=None: _full_like(w, a, 0, dtype),
    "numpy.ones_like": lambda w, a, dtype=None: _full_like(w, a, 1, dtype),
    "numpy.full_like": _full_like,
    "builtins.len": _length,
    "builtins.tuple": lambda w, items: tuple(unpack(w, items)),
    "builtins.list": lambda w, items: w.new_list(unpack(w, items)),
}

# These are never left to Python, so that a loop over them knows what they are made of.
SEQUENCES: dict[str, Function] = {
    "builtins.range": range_of,
    "builtins.zip": zip_of,
    "builtins.enumerate": enumerate_of,
    "builtins.reversed": reversed_of,
}
