"""Working out in Python what depends on no draw, once for each sweep point."""

import dataclasses
import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .objects import is_library, mutable_parts, owner_of
from .values import (
    Array,
    Closure,
    Failed,
    Fixed,
    Generator,
    Marker,
    Method,
    NotForPython,
    Random,
    Record,
    Refusal,
    Restart,
    Sequence,
    Value,
    describe,
    example_of,
    examples,
    point_values,
    remake_tuple,
)
from .writer import Writer

_MOST_ITEMS = 10_000_000
_ARITHMETIC = (operator.add, operator.sub, operator.mul, operator.truediv, operator.pow, operator.neg)


def leaves(w: Writer, value: Value) -> Iterator[Value]:
    """All that it is made of, looking within records, tuples, slices and the recipes of sequences."""
    if isinstance(value, Record):
        value = tuple(w.items_of(value).values())
    elif isinstance(value, Sequence) and value.recipe is not None:
        value = value.recipe[1]
    elif isinstance(value, slice):
        value = (value.start, value.stop, value.step)
    if isinstance(value, tuple):
        for item in value:
            yield from leaves(w, item)
    else:
        yield value


def is_known(w: Writer, *values: Value) -> bool:
    return not any(
        isinstance(leaf, Random | Array | Sequence | Generator | Method | Closure | Marker)
        for leaf in leaves(w, values)
    )


def at_point(w: Writer, value: Value, point: int, copies: list[Any] | None = None) -> Any:
    """The Python object that a known value is there. What stands in for a record is added to `copies`."""
    if isinstance(value, Fixed):
        return value.at(point)
    if isinstance(value, tuple):
        return remake_tuple(type(value), [at_point(w, item, point, copies) for item in value])
    if isinstance(value, slice):
        return slice(*at_point(w, (value.start, value.stop, value.step), point))
    if isinstance(value, Sequence) and value.recipe is not None:
        return value.recipe[0](*at_point(w, value.recipe[1], point, copies))
    if not isinstance(value, Record):
        return value
    items = {key: at_point(w, item, point, copies) for key, item in w.items_of(value).items()}
    made: Any
    if value.type in (dict, list):
        made = items if value.type is dict else list(items.values())
    else:
        made = object.__new__(value.type)
        for key, item in items.items():
            object.__setattr__(made, key, item)
    if copies is not None:
        copies.append(made)
    return made


def _holds_any(result: Any, copies: list[Any]) -> bool:
    if any(result is each for each in copies):
        return True
    if dataclasses.is_dataclass(result) and not isinstance(result, type):
        result = [getattr(result, each.name, None) for each in dataclasses.fields(result)]
    items = result.values() if isinstance(result, dict) else result if isinstance(result, tuple | list) else ()
    return any(_holds_any(item, copies) for item in items)


def _identity(w: Writer, value: Value) -> Any:
    """Equal for two values only if they are the same at every point."""
    if isinstance(value, Record):
        return (value.type, value.keys, _identity(w, tuple(w.items_of(value).values())))
    if isinstance(value, tuple):
        return (type(value), *(_identity(w, item) for item in value))
    if isinstance(value, bool | int | float | str | np.generic):
        return (type(value), repr(value))
    return id(value)


def settled(result: Any) -> Any:
    """An iterator could be read only once."""
    if not isinstance(result, Iterator):
        return result
    items = tuple(itertools.islice(result, _MOST_ITEMS + 1))
    if len(items) > _MOST_ITEMS:
        raise Refusal(f"this gives over {_MOST_ITEMS:,} items; use range() or a while loop")
    return items


def _is_loose(function: Callable[..., Any], operands: tuple[Value, ...], fixed: list[Fixed], result: Any) -> bool:
    """Whether the result is `Fixed.loose`. `fixed` has those within the operands."""

    def holds(value: Fixed, types: Any) -> bool:
        return isinstance(example_of(value), types)

    if isinstance(result, np.ndarray | list):
        keeps_shape = isinstance(result, np.ndarray) and (isinstance(function, np.ufunc) or function in _ARITHMETIC)
        return any(each.loose and (holds(each, np.ndarray | list) or not keeps_shape) for each in fixed)
    if not isinstance(result, int | np.integer | tuple | range):
        return False
    measures = function in (len, np.shape, np.size) or (function is getattr and operands[1] in ("shape", "size"))
    return any(each.loose or not (measures or holds(each, int | tuple | range)) for each in fixed)


def _note_what_is_made(w: Writer, function: Callable[..., Any], arguments: Any, result: Any) -> None:
    """That is each part of the result which is no part of an argument."""
    if function is getattr and not isinstance(getattr(type(arguments[0]), arguments[1], None), property):
        return
    if parts := mutable_parts(result):
        # A method that is called brings its object.
        given = mutable_parts(*arguments, *(getattr(each, "__self__", None) for each in (function, *arguments[:1])))
        for made in {id(owner_of(each)) for each in parts} - {id(owner_of(each)) for each in given}:
            w.lessons.made_at.setdefault(made, w.site)


def site_of(w: Writer, value: Value) -> set[Any]:
    """Where a known object was made, at each point. None is for a parameter or a global."""
    return {w.lessons.made_at.get(id(owner_of(each))) for each in examples(value)}


def compute(
    w: Writer, function: Callable[..., Any], *operands: Value, through: Callable[..., Any] | None = None
) -> Value:
    """function(*operands) for known operands. The result is Fixed if any of them is, or if the function raises.

    `through`, if given, makes each call in the function's place.
    """
    key = (w.site, id(function), _identity(w, operands))
    if key not in w.lessons.computed:
        if unknown := [each for each in operands if not is_known(w, each)]:
            raise Refusal(f"this cannot take {describe(unknown[0])} that depends on the draws")
        fixed = [leaf for leaf in leaves(w, operands) if isinstance(leaf, Fixed)]
        results: list[Any] = []
        for point in range(max((len(each.values) for each in fixed), default=1)):
            result = next((each.at(point) for each in fixed if isinstance(each.at(point), Failed)), None)
            if result is not None:
                results.append(_Inherited(result.error))
                continue
            copies: list[Any] = []
            arguments = at_point(w, operands, point, copies)
            try:
                result = settled((through or function)(*arguments))
                if copies and _holds_any(result, copies):
                    raise NotForPython("this gives back the model's own lists or objects; pick them out by a loop")
                _note_what_is_made(w, function, arguments, result)
            except Refusal:
                raise
            except Exception as error:
                result = Failed(error)
            results.append(result)
        sample = next((each for each in results if not isinstance(each, Failed)), None)
        is_plain = not fixed and not isinstance(results[0], Failed)
        value = results[0] if is_plain else Fixed(results, _is_loose(function, operands, fixed, sample))
        # What the key has the id of is kept alive with it.
        w.lessons.computed[key] = (value, (function, operands, list(leaves(w, operands))))
    value = w.lessons.computed[key][0]
    if isinstance(value, Fixed):
        _raise_failures(w, value)
    return value


class _Inherited(Failed):
    """An operand had failed, and that was dealt with where it did."""


def _raise_failures(w: Writer, value: Fixed) -> None:
    fresh = tuple(type(each) is Failed for each in value.values)
    if any(fresh):
        live = w.path.live
        reached = (point for point in range(w.lessons.points) if fresh[point % len(fresh)] and live[point % len(live)])
        w.fail_at(fresh, value.at(next(reached, fresh.index(True))).error)


def constant(value: Value, what: str) -> Any:
    """A known value that the code itself depends on, and that must so be the same at every point."""
    if isinstance(value, Random | Array):
        raise Refusal(f"{what} cannot depend on the draws")
    values = examples(value)
    if not values or any(each is not values[0] and each != values[0] for each in values):
        raise Refusal(f"{what} must be the same at every point of a sweep; run the points separately")
    return values[0]


def per_point(w: Writer, function: Callable[..., dict[str, Any]], spare: dict[str, Any], *operands: Value) -> list[Any]:
    """The tables of a handle. A point that fails to make one never reaches it, and gets the spare."""
    tables = compute(w, function, *operands)
    return [spare if isinstance(each, Failed) else each for each in point_values(tables)]


def opened(w: Writer, value: Value) -> tuple[type, dict[Any, Value]] | None:
    """The type and the items of a tuple, a list, a dict or a dataclass. None for anything else."""
    if isinstance(value, Record):
        return value.type, w.items_of(value)
    if isinstance(value, tuple):
        return type(value), dict(enumerate(value))
    example = example_of(value)
    if isinstance(example, tuple | list):
        count = constant(compute(w, len, value), f"the length of {describe(value)}")
        return type(example), {i: compute(w, operator.getitem, value, i) for i in range(count)}
    if isinstance(example, dict):
        keys = constant(compute(w, tuple, value), "a dict's keys")
        return dict, {key: compute(w, operator.getitem, value, key) for key in keys}
    if dataclasses.is_dataclass(example) and not isinstance(example, type) and is_known(w, value):
        return type(example), {each.name: compute(w, getattr, value, each.name) for each in dataclasses.fields(example)}
    return None


def make_changeable(w: Writer, value: Value) -> None:
    """The model is about to change a known object. If it made that, the next pass makes it in the sampler."""
    sites = site_of(w, value)
    example = example_of(value)
    if not (is_library(example) or dataclasses.is_dataclass(example)):
        raise Refusal(
            f"{describe(value)} cannot be changed in a sampler. What changes belongs in variables, in a dataclass "
            "that the model makes, or in a walk's or a chain's state"
        )
    if None in sites or not sites:
        raise Refusal(
            "a model cannot change its parameters or its globals, since all samples share them; change a copy, or keep "
            "what changes in the state"
        )
    if sites <= w.lessons.changed:
        raise Refusal("this cannot be changed in place; have the model make it as an array, as by np.zeros((n, m))")
    w.lessons.changed |= sites
    raise Restart
