"""Indexing, unpacking and running over tuples, lists, dicts, ranges and arrays."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from .arrays import MOST_LOCAL_ITEMS, as_array, build, copy_of, each_index, get, is_array, pinned, put, same_size
from .flow import Join, Keep, branch, loop
from .functions import extreme
from .known import at_point, compute, constant, is_known, make_changeable, opened
from .numbers import binary, select
from .sharing import note_write
from .values import (
    Array,
    Fixed,
    Generator,
    Random,
    Record,
    Refusal,
    Sequence,
    Value,
    describe,
    example_of,
    examples,
    kind_of,
    kind_of_plain,
)
from .views import broadcast_shape, checked_index, item_at, parts_of, picked, picks_items, view
from .writer import Writer

# A loop with a constant count is written out up to so many turns, if that leaves no more than so many copies of a line.
_MOST_TURNS, _MOST_COPIES = 8, 64

Then = Callable[[Value], Value]

GROWS = (
    "a list, a dict or a set cannot grow or shrink in a sampler; keep a running total, or make an array with "
    "np.zeros(n) and assign its items"
)


def _is_numbers(w: Writer, value: Value) -> bool:
    """Whether a known list or tuple is best taken as an array: it has numbers, or too many rows to write out."""
    if not is_known(w, value):
        return False
    lists = [at_point(w, value, 0)] if isinstance(value, Record | tuple) else examples(value)
    return bool(lists) and all(
        isinstance(each, list | tuple)
        and (len(each) > MOST_LOCAL_ITEMS or all(kind_of_plain(x) is not None for x in each))
        for each in lists
    )


def itself(value: Any) -> Any:
    return value


def _pick(w: Writer, key: Value, items: list[tuple[Any, Value]], then: Then, rising: bool) -> Value:
    """then(the item that has this key), which one of them does. Keys that are `rising` are searched by halves."""
    if len(items) == 1:
        return then(items[0][1])
    middle = len(items) // 2 if rising else 1
    is_early = binary(w, operator.lt, key, items[middle][0]) if rising else binary(w, operator.eq, key, items[0][0])
    early, late = (partial(_pick, w, key, part, then, rising) for part in (items[:middle], items[middle:]))
    return branch(w, is_early, early, late)


def _checked_key(w: Writer, type: type, items: dict[Any, Value], key: Value) -> Value:
    if type is not dict:
        return checked_index(w, key, len(items))
    if is_known(w, key):
        return compute(w, operator.getitem, {each: each for each in items}, key)
    absent = reduce(partial(binary, w, operator.and_), [binary(w, operator.ne, key, each) for each in items], True)
    w.check(absent, KeyError, "the dict has no such key")
    return key


def get_item(w: Writer, container: Value, index: Value, then: Then = itself) -> Value:
    """then(container[index]). Where the run picks one of several objects, `then` is written for each, so that it has
    the very object and not a copy."""
    is_own = isinstance(container, tuple | Record) and not (isinstance(index, Fixed) and _is_numbers(w, container))
    if is_known(w, container, index) and not is_own:
        return then(compute(w, operator.getitem, container, index))
    if is_array(container) or (not is_known(w, index) and _is_numbers(w, container)):
        return then(_from_array(w, as_array(w, container), index))
    type, items = opened(w, container) or (object, {})
    if not issubclass(type, tuple | list | dict):
        raise Refusal(f"{describe(container)} cannot be indexed in a sampler; use an array, a tuple, a list or a dict")
    if isinstance(index, slice):
        ends = (constant(each, "a slice of a tuple or a list") for each in (index.start, index.stop, index.step))
        chosen = list(items.values())[slice(*ends)]
        return then(w.new_list(chosen) if type is list else tuple(chosen))
    if not items:
        raise Refusal("this is empty, and has no items")
    key = _checked_key(w, type, items, index)
    if not isinstance(key, Fixed | Random):
        return then(items[key])
    pick = partial(_pick, w, key, list(items.items()), rising=type is not dict)
    return then(pick(itself)) if all(kind_of(each) is not None for each in items.values()) else pick(then)


def _with_arrays(w: Writer, index: Value) -> list[Value]:
    """The parts of an index, with each list among them as an array."""
    return [to_array(w, part) if picks_items(part) else part for part in parts_of(index)]


def _from_array(w: Writer, array: Array, index: Value) -> Value:
    if picks_items(index):
        shape, locate = picked(w, array, _with_arrays(w, index))
        return build(w, shape, lambda at: get(w, locate(at), ()))
    part = view(w, array, index)
    # A slice of a list is a new list.
    return get(w, part, ()) if not part.shape else copy_of(w, part) if part.is_list else part


def set_item(w: Writer, container: Value, index: Value, value: Value) -> None:
    if isinstance(container, Array):
        return _set_in_array(w, container, index, value)
    if not isinstance(container, Record):
        if not is_known(w, container) or not isinstance(examples(container)[0], np.ndarray | list | dict):
            raise Refusal(f"{describe(container)} has no items to assign; to change some values, use np.where")
        return make_changeable(w, container)
    items = w.items_of(container)
    is_new_key = container.type is dict and is_known(w, index) and not set(examples(index)) <= items.keys()
    if is_new_key or isinstance(index, slice):
        raise Refusal(f"{GROWS}; write a dict with all its keys at once" if is_new_key else GROWS)
    key = _checked_key(w, container.type, items, index)
    note_write(w, container)
    if not isinstance(key, Fixed | Random):
        w.path.slots[container, key] = value
        return None
    for each, item in items.items():
        w.path.slots[container, each] = select(w, binary(w, operator.eq, key, each), value, item)
    return None


def _set_in_array(w: Writer, array: Array, index: Value, value: Value) -> None:
    if array.store.known is not None:
        make_changeable(w, array.store.known)

    def apart(operand: Value) -> Value:
        """What is read while the array is written must not lie in it."""
        return copy_of(w, operand) if isinstance(operand, Array) and operand.store is array.store else operand

    shape, locate = picked(w, array, [apart(part) for part in _with_arrays(w, index)])
    if kind_of(value) is None:
        value = apart(to_array(w, value))
        if len(broadcast_shape(w, [shape, value.shape])) > len(shape):
            raise Refusal("the array on the right has more dimensions than its place")
    shape = tuple(pinned(w, size) for size in shape)
    each_index(w, shape, lambda at: put(w, locate(at), (), item_at(w, value, at), w.path.mask))
    note_write(w, array.store)


def to_array(w: Writer, value: Value) -> Array:
    """As np.asarray."""
    if isinstance(value, Array) or is_known(w, value):
        return replace(as_array(w, value), is_list=False)
    rows = unpack(w, value)
    if all(kind_of(each) is not None for each in rows):
        return build(w, (len(rows),), lambda at: get_item(w, tuple(rows), at[0]))
    arrays = tuple(to_array(w, each) for each in rows)
    shape = (len(rows), *broadcast_shape(w, [each.shape for each in arrays]))
    return build(w, shape, lambda at: _pick_row(w, arrays, at))


def _pick_row(w: Writer, arrays: tuple[Array, ...], at: tuple[Value, ...]) -> Value:
    if isinstance(at[0], Random):
        return get_item(w, tuple(item_at(w, each, at[1:]) for each in arrays), at[0])
    return item_at(w, arrays[at[0]], at[1:])


def sequence_of(w: Writer, value: Value) -> Sequence:
    if isinstance(value, Sequence):
        return value
    example = example_of(value)
    if isinstance(example, range):
        ends = [compute(w, getattr, value, name) for name in ("start", "step")]
        return _progression(w, ends[0], ends[1], compute(w, len, value))
    is_short = isinstance(value, Record) or (isinstance(value, tuple | list) and len(value) <= _MOST_TURNS)
    if is_array(value) or (not is_short and _is_numbers(w, value)):
        array = as_array(w, value)
        return Sequence(array.shape[0], lambda i: get_item(w, value if is_known(w, i) else array, i))
    if isinstance(value, Generator):
        raise Refusal("here a generator must be written as a list, in square brackets")
    if is_known(w, value) and not isinstance(value, tuple | Record) and not isinstance(example, tuple | list):
        value = compute(w, tuple, value)
    type, items = opened(w, value) or (object, {})
    if not issubclass(type, tuple | list | dict):
        raise Refusal(f"{describe(value)} cannot be run over, or unpacked")
    listed = list(items) if type is dict else list(items.values())
    return Sequence(
        len(listed),
        (lambda i: w.path.slots[value, i]) if type is list and isinstance(value, Record) else listed.__getitem__,
        unrolled=True,
    )


def _progression(w: Writer, start: Value, step: Value, length: Value) -> Sequence:
    def item(i: Value) -> Value:
        offset = i if isinstance(step, int) and step == 1 else binary(w, operator.mul, i, step)
        return offset if isinstance(start, int) and start == 0 else binary(w, operator.add, start, offset)

    return Sequence(length, item)


def range_of(w: Writer, *ends: Value) -> Sequence:
    """It keeps a plain start and step plain, which a range for each point would not."""
    if not 1 <= len(ends) <= 3:
        raise TypeError("range takes one, two or three arguments")
    start, stop, step = (0, ends[0], 1) if len(ends) == 1 else (*ends, 1)[:3]
    if is_known(w, *ends):
        length = compute(w, len, compute(w, range, *ends))
    else:
        for each in ends:
            w.lift_whole(each, "an end of a range")
        # ceil((stop - start) / step) is -floor((start - stop) / step).
        span = binary(w, operator.sub, start, stop)
        length = extreme(w, "max", binary(w, operator.sub, 0, binary(w, operator.floordiv, span, step)), 0)
        length = stop if len(ends) == 1 else length
    return replace(_progression(w, start, step, length), recipe=(range, ends))


def count_of(w: Writer, sequence: Sequence) -> Value:
    """How many items it has. The `length` of range(n) is n even where that is negative, which does a loop no harm."""
    length = sequence.length
    return extreme(w, "max", length, 0) if isinstance(length, Random) and length.low < 0 else length


def zip_of(w: Writer, *parts: Value, strict: Value = False) -> Sequence:
    sequences = [sequence_of(w, each) for each in parts]
    length = reduce(partial(extreme, w, "min"), [each.length for each in sequences])
    for each in sequences:
        if each.opening and not (is_known(w, length) and same_size(w, each.length, length)):
            raise Refusal("a loop over s.path() takes all its steps, so what is zipped with it must be as long")
        if strict and is_known(w, each.length, length):
            compute(w, _must_be_equal, each.length, length)
        elif strict:
            w.check(binary(w, operator.ne, each.length, length), ValueError, "zip() has arguments of unequal lengths")
    unrolled = any(each.unrolled for each in sequences)
    if unrolled:
        length = constant(length, "the length of this zip")
    openings = [each.opening for each in sequences if each.opening]
    if len(openings) > 1:
        raise Refusal("two paths cannot be zipped; give s.path several factors")
    return Sequence(
        length,
        lambda i: tuple(each.item(i) for each in sequences),
        unrolled,
        recipe=(zip, parts),
        opening="".join(openings),
    )


def _must_be_equal(first: int, second: int) -> None:
    if first != second:
        raise ValueError(f"zip() has arguments of lengths {first} and {second}")


def enumerate_of(w: Writer, iterable: Value, start: Value = 0) -> Sequence:
    inner, numbers = sequence_of(w, iterable), _progression(w, start, 1, None)
    return replace(inner, item=lambda i: (numbers.item(i), inner.item(i)), recipe=(enumerate, (iterable, start)))


def reversed_of(w: Writer, iterable: Value) -> Sequence:
    inner = sequence_of(w, iterable)
    if inner.opening:
        raise Refusal("a path is drawn forwards; keep it in an array, and run over that")
    last = binary(w, operator.sub, inner.length, 1)
    return replace(inner, item=lambda i: inner.item(binary(w, operator.sub, last, i)), recipe=(reversed, (iterable,)))


def unpack(w: Writer, value: Value) -> list[Value]:
    """All its items, of which there must be a constant number."""
    if isinstance(value, Generator):
        items: list[Value] = []
        path = w.path

        def take(item: Value) -> None:
            if w.path.chance != path.chance or w.path.live != path.live:
                raise Refusal(GROWS)
            items.append(item)

        copies, w.copies = w.copies, 0
        for_each(w, value, take, None)
        w.copies = copies
        return items
    sequence = sequence_of(w, value)
    length = constant(sequence.length, "the number of these items")
    if sequence.opening or (length > MOST_LOCAL_ITEMS and not sequence.unrolled):
        raise Refusal(f"only a loop can take these {length} items")
    return [sequence.item(i) for i in range(length)]


def for_each(w: Writer, iterable: Value, turn: Callable[[Value], None], keep: Keep) -> None:
    """`keep` is for the start of each turn."""
    if isinstance(iterable, Generator):
        if iterable.is_spent:
            raise Refusal("a generator can be run over only once; make it a list")
        iterable.is_spent = True
        return iterable.run(turn)
    sequence = sequence_of(w, iterable)
    count = sequence.length
    if isinstance(count, Fixed) and (w.copies == 0 or (not count.loose and set(examples(count)) <= w.pinned)):
        count = constant(count, "the number of these items") if w.copies == 0 else pinned(w, count)
    # With no copies, it is being unpacked.
    is_short = isinstance(count, int) and (
        count <= MOST_LOCAL_ITEMS if w.copies == 0 else count <= _MOST_TURNS and count * w.copies <= _MOST_COPIES
    )
    if sequence.opening or not (sequence.unrolled or is_short):
        return loop(w, count, lambda i: turn(sequence.item(i)), keep, sequence.opening)
    copies, w.copies = w.copies, w.copies * max(count, 1)
    for i in range(count):
        if w.reachable:
            turn(sequence.item(i))
    w.copies = copies
    return None


def fold(
    w: Writer,
    iterable: Value,
    first: Value,
    step: Callable[[Value, Value], Value],
    until: Callable[[Value], Value] | None = None,
) -> Value:
    """step(step(first, item), item) and so on. It stops early once until(that) holds."""
    total = w.new_list([first])
    end = Join(w, None)

    def turn(item: Value) -> None:
        value = step(w.path.slots[total, 0], item)
        w.path.slots[total, 0] = value
        if until is not None:
            branch(w, until(value), end.jump, lambda: None)

    for_each(w, iterable, turn, None)
    end.arrive()
    end.finish()
    return w.path.slots.pop((total, 0))
