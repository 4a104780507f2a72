"""Parts of arrays: indices, slices and broadcasting."""

import operator
from collections.abc import Callable
from dataclasses import replace

from .arrays import Shape, get, is_array, offset_of, pinned
from .known import compute, is_known
from .numbers import binary, whole
from .values import (
    INT_RANGE,
    Array,
    Kind,
    NeedsScalar,
    Refusal,
    Value,
    example_of,
    examples,
    kind_of,
    type_of,
)
from .writer import Writer


def _known_index(index: int, size: int) -> int:
    if not -size <= operator.index(index) < size:
        raise IndexError(f"index {index} is out of range for a length of {size}")
    return int(index % size)


def checked_index(w: Writer, index: Value, size: Value) -> Value:
    """From 0 to size - 1. One that is out of range fails the sample, and counts as 0."""
    if is_known(w, index):
        w.lift_whole(example_of(index) or 0, "an index")
        return compute(w, _known_index, index, size)
    at = w.lift_whole(index, "an index")
    if at.varies:
        raise NeedsScalar("an index depends on the draws")
    bounded = at.below is not None and all(examples(compute(w, operator.le, at.below, size)))
    if (bounded and all(examples(compute(w, operator.gt, size, 0)))) or (
        isinstance(size, int) and 0 <= at.low and at.high < size
    ):
        return at
    end = w.lift_whole(size, "a size").code
    if at.low < 0:
        at = whole(w, f"{at.code} < 0 ? {at.code} + {end} : {at.code}", at.low, max(at.high, INT_RANGE[1]))
    outside = w.truth(f"u64({at.code}) >= u64({end})")
    w.check(outside, IndexError, "an index is out of range")
    return whole(
        w, f"{outside.code} ? 0 : int({at.code})", 0, size - 1 if isinstance(size, int) and size else INT_RANGE[1]
    )


def _sliced(size: int, part: slice, what: int) -> int:
    """The start, the step or the length of the part, as `what` is 0, 1 or 2."""
    chosen = range(size)[part]
    return (chosen.start if chosen else 0, chosen.step, len(chosen))[what]


def parts_of(index: Value) -> list[Value]:
    return list(index) if isinstance(index, tuple) else [index]


def picks_items(index: Value) -> bool:
    """Whether an array or a list is among its parts. What such an index reads is a copy, and no view."""
    return any(is_array(part) or type_of(part) in (list, range) for part in parts_of(index))


def view(w: Writer, array: Array, index: Value) -> Array:
    """array[index]. For a single item, the view has no dimensions."""
    parts = parts_of(index)
    parts = [slice(None)] * len(array.shape) if len(parts) == 1 and parts[0] is Ellipsis else parts
    if (given := sum(part is not None for part in parts)) > len(array.shape):
        raise Refusal(f"the array has {len(array.shape)} dimensions, and is given {given} indices")
    parts += [slice(None)] * (len(array.shape) - given)
    starts, axes, own = [], [], zip(array.shape, array.strides, strict=True)
    for part in parts:
        if part is None:
            axes.append((1, 0))
            continue
        size, stride = next(own)
        if is_array(part) or (not isinstance(part, slice) and kind_of(part) is None):
            raise Refusal("an index here is a whole number or a slice; in place of a mask, use np.where")
        if not isinstance(part, slice):
            starts.append(checked_index(w, part, size))
        elif not is_known(w, part):
            raise Refusal("the ends of a slice cannot depend on the draws or on a loop; write a loop over its items")
        elif part == slice(None):
            starts.append(0)
            axes.append((size, stride))
        else:
            start, step, length = (compute(w, _sliced, size, part, what) for what in range(3))
            starts.append(start)
            axes.append((length, stride if part.step is None else binary(w, operator.mul, stride, step)))
    if len(axes) > 2:
        raise Refusal("an array that meets the draws may have one or two dimensions")
    shape, strides = tuple(size for size, _ in axes), tuple(stride for _, stride in axes)
    return Array(array.store, shape, strides, offset_of(w, array, tuple(starts)), is_view=True, is_list=array.is_list)


def picked(w: Writer, array: Array, parts: list[Value]) -> tuple[Shape, Callable[[Shape], Array]]:
    """The shape of array[parts], and a function from indices within that to a view of their item."""
    pickers = [part for part in parts if isinstance(part, Array)]
    if not pickers:
        part = view(w, array, tuple(parts))
        return part.shape, lambda at: replace(part, shape=(), strides=(), offset=offset_of(w, part, at))
    if any(each.store.kind != Kind.INT for each in pickers) or any(part is None for part in parts):
        raise Refusal("an array of indices holds whole numbers; in place of a mask, use np.where")
    # The other parts are taken first. What is left has the axes that are picked from, and at most one more.
    rest = view(w, array, tuple(slice(None) if isinstance(part, Array) else part for part in parts))
    shape = broadcast_shape(w, [each.shape for each in pickers])
    before = rest.shape[:1] if isinstance(parts[0], slice) else ()
    after = rest.shape[len(before) + len(pickers) :]

    def locate(at: Shape) -> Array:
        first, end = len(before), len(before) + len(shape)
        return view(w, rest, (*at[:first], *(item_at(w, each, at[first:end]) for each in pickers), *at[end:]))

    return before + shape + after, locate


def broadcast_shape(w: Writer, shapes: list[Shape]) -> Shape:
    """NumPy's rule. Only a size that is 1 at every point is stretched."""
    result = []
    for axis in range(-max(map(len, shapes)), 0):
        sizes = [pinned(w, shape[axis]) for shape in shapes if len(shape) >= -axis]
        longer = [size for size in sizes if not (isinstance(size, int) and size == 1)] or [1]
        for size in longer[1:]:
            compute(w, _must_agree, longer[0], size)
        result.append(next((size for size in longer if isinstance(size, int)), longer[0]))
    return tuple(result)


def _must_agree(first: int, second: int) -> None:
    if first != second:
        raise TypeError(f"arrays of lengths {first} and {second} do not go together")


def item_at(w: Writer, operand: Value, indices: Shape) -> Value:
    """Of an operand that is broadcast to a shape with these indices."""
    if not isinstance(operand, Array):
        return operand
    own = zip(indices[len(indices) - len(operand.shape) :], operand.shape, strict=True)
    return get(w, operand, tuple(0 if isinstance(one := pinned(w, size), int) and one == 1 else at for at, size in own))
