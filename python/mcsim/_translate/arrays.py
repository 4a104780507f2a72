"""Arrays of one or two dimensions: where their items lie, and reading and writing them."""

import math
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .functions import CONVERSIONS
from .known import compute, constant, is_known, per_point
from .numbers import select, whole
from .values import (
    GREATEST,
    INT_RANGE,
    LEAST,
    Array,
    Fixed,
    Kind,
    Random,
    Refusal,
    Store,
    Value,
    describe,
    example_of,
    examples,
    kind_of,
    point_values,
    random_truth,
)
from .writer import Writer, type_for

# An array of up to so many items is a local variable, if its length is constant, and its loops are written out.
# Any other lies in scratch memory.
MOST_LOCAL_ITEMS = 64
ONLY_NUMBERS = (
    f"an array that meets the draws, or a list of over {MOST_LOCAL_ITEMS} items, may hold only numbers; keep an "
    "array for each field, or one of two dimensions"
)

Shape = tuple[Value, ...]
_KINDS = {"b": Kind.BOOL, "i": Kind.INT, "u": Kind.INT, "f": Kind.FLOAT}
# Each of these types holds from -n to n - 1.
_NARROW = {"signed char": 2**7, "short": 2**15, "int": 2**31}


def is_array(value: Value) -> bool:
    example = example_of(value)
    return isinstance(value, Array) or (isinstance(example, np.ndarray) and example.ndim > 0)


def pinned(w: Writer, size: Value) -> Value:
    """A small size that comes from the shape of a parameter, as a constant."""
    if not isinstance(size, Fixed) or size.loose or len(sizes := set(examples(size))) != 1:
        return size
    (only,) = sizes
    if only > MOST_LOCAL_ITEMS:
        return size
    w.pinned |= {int(only)}
    return int(only)


def is_small(shape: Shape) -> bool:
    return all(isinstance(size, int) for size in shape) and math.prod(shape) <= MOST_LOCAL_ITEMS


def same_size(w: Writer, first: Value, second: Value) -> bool:
    return all(examples(compute(w, operator.eq, first, second)))


def strides_in_order(shape: Shape) -> Shape:
    """Those of an array of one or two dimensions whose items follow each other, the last index running fastest."""
    return (*shape[1:], 1)


def _all_of(store: Store, shape: Shape) -> Array:
    if not 1 <= len(shape) <= 2:
        raise Refusal(f"an array that meets the draws may have one or two dimensions, not {len(shape)}")
    return Array(store, shape, strides_in_order(shape))


def room_for(*shape: int) -> int:
    """A bad index counts as 0, so even an empty array has room for that."""
    return math.prod(max(size, 1) for size in shape)


def _scratch_table(item_bytes: int, *shape: int) -> dict[str, Any]:
    return {"kind": "scratch", "size": room_for(*shape), "item_bytes": item_bytes}


def allocate(
    w: Writer, shape: Shape, kind: Kind, item_type: str = "", in_state: tuple[str, str] | None = None
) -> Array:
    """`in_state` is the name of a state and of a member, for a small array to be that."""
    shape = tuple(pinned(w, size) for size in shape)
    lanes = w.sampler.lanes
    if kind == Kind.INT or (kind == Kind.BOOL and not is_small(shape)):
        w.needs_scalars("it makes an array of whole numbers or truths")
    item_type = item_type or ("i64" if kind == Kind.INT else type_for(kind, lanes))
    store = Store(kind, item_type, in_scratch=not is_small(shape))
    if store.in_scratch:
        stored = "Real" if item_type == "V" else item_type
        item_bytes = w.sampler.dtype(stored).itemsize
        tables = per_point(w, _scratch_table, _scratch_table(item_bytes, 1), item_bytes, *shape)
        store.code = f"s.scratch({w.handle(None, f'Scratch<{stored}>', lambda: tables)})"
    elif in_state is not None:
        store.code = ".".join(in_state)
    else:
        store.code = w.name("a")
        w.arrays.items.append(f"{item_type} {store.code}[{room_for(*shape)}]{{}};")
    return _all_of(store, shape)


def item_type_for(dtype: np.dtype[Any]) -> str:
    """Narrow whole numbers stay so, which matters to a lattice. Unsigned ones get a signed type of twice the size."""
    if dtype.kind not in "iu":
        return ""
    return {1: "signed char", 2: "short", 4: "int"}.get(dtype.itemsize * (1 if dtype.kind == "i" else 2), "i64")


def item_type_of(array: Array) -> str:
    known = array.store.known
    return array.store.item_type if known is None else item_type_for(np.result_type(*examples(known)))


def item_bytes_of(item_type: str) -> int:
    """Of a whole number, and 0 for anything else."""
    return {"signed char": 1, "short": 2, "int": 4, "i64": 8}.get(item_type, 0)


def kind_of_dtype(dtype: Any) -> Kind:
    if np.dtype(dtype) == object:
        raise Refusal(ONLY_NUMBERS)
    if (kind := _KINDS.get(np.dtype(dtype).kind)) is None:
        raise Refusal(f"an array that meets the draws holds floats, whole numbers or truths, not {np.dtype(dtype)}")
    return kind


def as_array(w: Writer, value: Value) -> Array:
    """Of an array, or of a known list or tuple of numbers."""
    if isinstance(value, Array):
        return value
    if not is_known(w, value):
        raise Refusal(f"this needs an array, and has {describe(value)}")
    for each in examples(value):
        if hasattr(each, "__array__") and type(each) not in (np.ndarray, np.memmap) and kind_of(each) is None:
            raise Refusal(
                f"a {type(each).__name__} cannot meet the draws; take a plain array from it, as by .to_numpy()"
            )
    known = value if is_array(value) and isinstance(examples(value)[0], np.ndarray) else compute(w, np.asarray, value)
    arrays = [each for each in examples(known) if each is not None]
    if not arrays or not all(isinstance(each, np.ndarray) and each.ndim == arrays[0].ndim > 0 for each in arrays):
        raise Refusal(f"this needs an array, with the same dimensions at every point, and has {describe(value)}")
    kind = max(kind_of_dtype(each.dtype) for each in arrays)
    shape = compute(w, np.shape, known)
    sizes = tuple(compute(w, operator.getitem, shape, axis) for axis in range(arrays[0].ndim))
    return _all_of(Store(kind, "", known=known), sizes)


def offset_of(w: Writer, array: Array, indices: Shape) -> Value:
    known, terms = array.offset if is_known(w, array.offset) else 0, []
    if isinstance(array.offset, Random):
        terms.append(array.offset.code)
    for index, stride in zip(indices, array.strides, strict=True):
        if isinstance(index, Random):
            factor = "" if isinstance(stride, int) and stride == 1 else f" * {w.lift_whole(stride, 'a stride').code}"
            terms.append(f"int({index.code}){factor}")
        elif not (isinstance(index, int) and index == 0):
            known = compute(w, _step, known, index, stride)
    if not terms:
        return known
    if not (isinstance(known, int) and known == 0):
        terms.append(w.lift_whole(known, "an offset").code)
    return whole(w, " + ".join(terms), 0, INT_RANGE[1])


def _step(offset: int, index: int, stride: int) -> int:
    return offset + index * stride


def _flat_item(array: np.ndarray[Any, Any], offset: int) -> Any:
    return array.item(offset)


def array_table(array: np.ndarray[Any, Any], dtype: np.dtype[Any]) -> dict[str, Any]:
    """What the binding makes an mc::Array of."""
    items = np.ascontiguousarray(array, dtype)
    return {"kind": "array", "data": items.data.cast("B"), "item_bytes": dtype.itemsize}


def _from_table(w: Writer, store: Store, offset: Random) -> Random:
    arrays = [each if isinstance(each, np.ndarray) else np.zeros(1) for each in point_values(store.known)]
    magnitude = math.inf
    if store.kind != Kind.FLOAT:
        magnitude = max(max(-int(each.min(initial=0)), int(each.max(initial=0))) for each in arrays)
    type = {Kind.BOOL: "bool", Kind.INT: "int" if magnitude <= INT_RANGE[1] else "i64", Kind.FLOAT: "Real"}[store.kind]
    dtype = w.sampler.dtype(type)

    def table(array: np.ndarray[Any, Any]) -> dict[str, Any]:
        if array.size > INT_RANGE[1] or (store.kind == Kind.INT and magnitude > GREATEST):
            raise Refusal("an array may have 2**31 items, and its whole numbers 63 bits")
        return array_table(array if array.size else np.zeros(room_for(*array.shape)), dtype)

    handle = w.handle(store.known, f"Array<{type}>", lambda: [table(each) for each in arrays])
    low, high = {"bool": (0, 1), "int": INT_RANGE}.get(type, (LEAST, GREATEST))
    return w.let(Random(f"{handle}[{offset.code}]", store.kind, type, low, high, magnitude))


def get(w: Writer, array: Array, indices: Shape) -> Value:
    """The indices are within the shape."""
    store, offset = array.store, offset_of(w, array, indices)
    if store.known is not None:
        if isinstance(offset, Random):
            return _from_table(w, store, offset)
        return compute(w, _flat_item, store.known, offset)
    w.note_read(store)
    code = f"{store.code}[{w.lift_whole(offset, 'an index').code}]"
    if store.kind == Kind.INT:
        end = _NARROW.get(store.item_type, -LEAST)
        return whole(w, code, -end, end - 1)
    if store.kind == Kind.BOOL:
        return w.let(random_truth(code, store.item_type))
    return w.let(Random(code, Kind.FLOAT, store.item_type))


def put(w: Writer, array: Array, indices: Shape, value: Value, mask: Random | None = None) -> None:
    """As NumPy does, it converts the value to the array's kind. With a mask, only those lanes change."""
    store = array.store
    if array.is_list and (kind_of(value) or Kind.BOOL) > store.kind:
        raise Refusal(f"this list cannot take {describe(value)}; fill it with one from the start, as in [0.0] * n")
    item = w.lift(CONVERSIONS[store.kind](w, value), store.kind)
    if mask is not None:
        item = select(w, mask, item, get(w, array, indices))
    offset = w.lift_whole(offset_of(w, array, indices), "an index")
    w.line(f"{store.code}[{offset.code}] = {item.code};")


def counter(w: Writer, name: str, count: Value) -> Random:
    """The variable of a loop, which is in its scope only. So the model sees a copy."""
    end = w.lift_whole(count, "a count")
    return replace(
        whole(w, name, 0, max(end.high - 1, 0), end.magnitude), below=None if isinstance(count, Random) else count
    )


def each_index(w: Writer, shape: Shape, body: Callable[[Shape], None], taken: Shape = ()) -> None:
    """The last index runs fastest. The body may not assign a variable."""
    if len(taken) == len(shape):
        body(taken)
        return
    size = shape[len(taken)]
    if is_small(shape):
        for index in range(size):
            each_index(w, shape, body, (*taken, index))
        return
    name, end, draws, loops = w.name("k"), w.lift_whole(size, "a size"), w.draws, w.drawing_loops
    with w.within(block := w.block.add_block(f"for (int {name} = 0; {name} < {end.code}; ++{name})")):
        each_index(w, shape, body, (*taken, counter(w, name, size)))
    if w.draws > draws:
        # As in flow.py, this decides which draws a sample gets, so it must never change.
        if w.drawing_loops == loops:
            block.opening, block.closing = f"s.repeat({end.code}, [&](int {name})", "});"
        w.drawing_loops += 1


def copy_items(w: Writer, target: Array, source: Array, mask: Random | None = None) -> None:
    each_index(w, target.shape, lambda at: put(w, target, at, get(w, source, at), mask))


def copy_of(w: Writer, source: Array) -> Array:
    target, known = allocate(w, source.shape, source.store.kind, item_type_of(source)), source.store.known
    # Such as np.zeros(n), for which a table would be a waste.
    if (
        target.store.in_scratch
        and known is not None
        and not source.is_view
        and all(np.all(each == each.flat[:1]) for each in examples(known))
    ):
        item = compute(w, _first_item, known)
        each_index(w, target.shape, lambda at: put(w, target, at, item))
    else:
        copy_items(w, target, source)
    return replace(target, is_list=source.is_list)


def _first_item(array: np.ndarray[Any, Any]) -> Any:
    return (array if array.size else np.zeros(1, array.dtype)).item(0)


def build(w: Writer, shape: Shape, item: Callable[[Shape], Value], least: Kind = Kind.BOOL) -> Array:
    """A new array of the items' common kind."""
    shape = tuple(pinned(w, size) for size in shape)
    if is_small(shape):
        items = {at: item(at) for at in np.ndindex(*shape)}
        result = allocate(
            w, shape, max([least, *(w.lift(each).kind for each in items.values())]) if items else Kind.FLOAT
        )
        for at, each in items.items():
            put(w, result, at, each)
        return result
    made: list[Array] = []

    def fill(at: Shape) -> None:
        value = item(at)
        made.append(allocate(w, shape, max(least, w.lift(value).kind)))
        put(w, made[0], at, value)

    each_index(w, shape, fill)
    return made[0]


def _not_negative(size: int) -> int:
    if size < 0:
        raise ValueError("negative dimensions are not allowed")
    return int(size)


def shape_from(w: Writer, size: Value) -> Shape:
    """What a `size` or a `shape` argument says."""
    if not is_known(w, size):
        raise Refusal("an array's size cannot depend on the draws; make it as long as it could need to be")
    if kind_of(size) is not None:
        w.lift_whole(examples(size)[0] if examples(size) else 0, "a size")
        return (compute(w, _not_negative, size),)
    if not isinstance(size, tuple):
        size = tuple(compute(w, operator.getitem, size, i) for i in range(constant(compute(w, len, size), "a shape")))
    return tuple(each for part in size for each in shape_from(w, part))
