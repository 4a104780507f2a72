"""Taking an array as a whole: element by element, turned over, or in another shape."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .arrays import build, copy_of, same_size, shape_from, strides_in_order
from .known import compute, is_known
from .sequences import to_array
from .values import Array, Refusal, Value, kind_of
from .views import broadcast_shape, item_at
from .writer import Writer


def elementwise(w: Writer, function: Callable[..., Value], *operands: Value) -> Value:
    """function(*items) for each element, with NumPy's broadcasting. None counts as a number."""
    values = [each if each is None or kind_of(each) is not None else to_array(w, each) for each in operands]
    shapes = [each.shape for each in values if isinstance(each, Array)]
    if not shapes:
        return function(*values)
    return build(w, broadcast_shape(w, shapes), lambda at: function(*(item_at(w, each, at) for each in values)))


def whole_array(w: Writer, value: Value) -> Array:
    if kind_of(value) is not None:
        raise Refusal(
            "this takes an array, and has one number: a model sees one sample at a time. Return the value, and read "
            "its mean, sd or quantiles from the results"
        )
    return to_array(w, value)


def transposed(array: Array) -> Array:
    return replace(array, shape=array.shape[::-1], strides=array.strides[::-1], is_view=True)


def reshaped(w: Writer, a: Value, *shape: Value) -> Array:
    array = whole_array(w, a)
    in_order = strides_in_order(array.shape)
    if not all(same_size(w, own, wanted) for own, wanted in zip(array.strides, in_order, strict=True)):
        array = copy_of(w, array)
    if not is_known(w, shape):
        raise Refusal("an array's shape cannot depend on the draws")
    exact = shape_from(w, compute(w, _exact_shape, array.shape, shape[0] if len(shape) == 1 else shape))
    return Array(array.store, exact, strides_in_order(exact), array.offset, is_view=True)


def _exact_shape(old: tuple[int, ...], new: tuple[int, ...]) -> tuple[int, ...]:
    return np.broadcast_to(0, old).reshape(new).shape
