"""Copies of containers: of a known one that is to be changed, and as by copy.deepcopy."""

import dataclasses
from dataclasses import replace
from typing import Any

from .arrays import MOST_LOCAL_ITEMS, ONLY_NUMBERS, as_array, copy_of, is_array
from .known import is_known, opened, site_of
from .values import (
    Array,
    Record,
    Refusal,
    Value,
    example_of,
    kind_of,
    kind_of_plain,
    remake_tuple,
)
from .writer import Writer


def changeable(w: Writer, value: Value, site: Any = None, made: dict[int, Value] | None = None) -> Value:
    """A known array or container as one of the sampler's, with all that it holds; or with a site, all that was made
    there. What it holds twice is made once."""
    made = {} if made is None else made
    example = example_of(value)
    is_container = (
        is_array(value) or isinstance(example, list | tuple | dict) or dataclasses.is_dataclass(type(example))
    )
    if not is_container or isinstance(value, Record) or not is_known(w, value):
        return value
    if site is not None and not isinstance(example, tuple) and site not in site_of(w, value):
        return value
    if id(example) in made:
        return made[id(example)]
    is_long = isinstance(example, list) and len(example) > MOST_LOCAL_ITEMS
    is_numbers = isinstance(example, list) and all(kind_of_plain(item) is not None for item in example)
    result: Value
    if is_array(value):
        result = copy_of(w, as_array(w, value))
    elif is_long or (is_numbers and getattr(value, "loose", False)):
        if not is_numbers:
            raise Refusal(ONLY_NUMBERS)
        result = replace(copy_of(w, as_array(w, value)), is_list=True)
    else:
        own_type, items = opened(w, value) or (tuple, {})
        items = {key: changeable(w, item, site, made) for key, item in items.items()}
        if issubclass(own_type, tuple):
            result = remake_tuple(own_type, list(items.values()))
        else:
            result = w.new_record(own_type, items)
    return made.setdefault(id(example), result)


def deep_copy(w: Writer, value: Value, made: dict[Any, Value]) -> Value:
    if isinstance(value, Array):
        return made.get(value) or made.setdefault(value, copy_of(w, value))
    if isinstance(value, tuple):
        return remake_tuple(type(value), [deep_copy(w, item, made) for item in value])
    if not isinstance(value, Record):
        return value if kind_of(value) is not None else changeable(w, value)
    if value not in made:
        made[value] = w.new_record(
            value.type, {key: deep_copy(w, item, made) for key, item in w.items_of(value).items()}
        )
    return made[value]
