"""What an expression of a model can stand for while it is translated.

A plain Python object stands for itself. It, a `Fixed`, and any container of those are called *known*: Python works
them out before the run. A `Random` is worked out by the sampler.
"""

import enum
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Value = Any

# The ends of a 64-bit integer. As a bound, either means that nothing better is known.
LEAST, GREATEST = -(2**63), 2**63 - 1
# What a C++ int is used for. The least int is left out, so that any of these can be negated.
INT_RANGE = (-(2**31) + 1, 2**31 - 1)


class Refusal(Exception):
    """The model does what a sampler cannot. The message says what to write instead; its place is added later."""


class NotForPython(Refusal):
    """A call on known values must be translated all the same, if it can be. Whatever it did has been undone."""


class Restart(BaseException):
    """The translation must begin again, with something that it has learnt. No handler of a model's errors sees it."""


class NeedsScalar(Restart):
    """The model cannot run in SIMD lanes, for this reason."""


class Kind(enum.IntEnum):
    """Where two kinds meet, the greater is the result's."""

    BOOL = 0
    INT = 1
    FLOAT = 2


@dataclass(eq=False)
class Failed:
    """In place of a value at a sweep point where working it out raised."""

    error: Exception


@dataclass(eq=False)
class Fixed:
    """A function of the parameters alone. The sampler reads it from a member, so changing it compiles nothing."""

    # One for each sweep point, or one for all.
    values: list[Any]
    # Whether a scalar parameter decides this whole number, or this array's shape. If none does, the code may depend on
    # it as a size.
    loose: bool = False

    def at(self, point: int) -> Any:
        return self.values[point if len(self.values) > 1 else 0]


@dataclass(eq=False)
class Random:
    """A number that the sampler works out."""

    code: str
    kind: Kind
    # Its C++ type. V and Truth differ from lane to lane, and only code for SIMD lanes has them.
    type: str
    # Bounds on a whole number. They hold for all parameters, so the code may depend on them.
    low: int = LEAST
    high: int = GREATEST
    # A bound on its magnitude at this run's parameters.
    magnitude: float = math.inf
    # A known value that it is less than.
    below: Value = None

    @property
    def varies(self) -> bool:
        return self.type in ("V", "Truth")


def random_truth(code: str, type: str) -> Random:
    """With the bounds that it has when it is used as a whole number."""
    return Random(code, Kind.BOOL, type, low=0, high=1, magnitude=1)


@dataclass(eq=False, kw_only=True)
class Mutable:
    """Something that can be changed in place. sharing.py says what follows from that."""

    # What it may be a copy of, where Python has the very object.
    origins: set["Mutable"] = field(default_factory=set)
    known_origins: list[Value] = field(default_factory=list)
    # In ticks of the writer's clock.
    last_read: int = 0
    last_written: int = 0


@dataclass(eq=False)
class Record(Mutable):
    """A list, a dict or a dataclass that the model made. The path in hand has its items, under (record, key)."""

    type: type
    keys: tuple[Any, ...]


@dataclass(eq=False)
class Store(Mutable):
    """The items of an array, the last index running fastest."""

    kind: Kind
    item_type: str
    # What takes an index in C++. It is empty for a known array, which gets a member only if it needs one.
    code: str = ""
    known: Value = None
    in_scratch: bool = False


@dataclass(eq=False)
class Array:
    """A view of a store. Sizes and strides are known; the offset need not be."""

    store: Store
    shape: tuple[Value, ...]
    strides: tuple[Value, ...]
    offset: Value = 0
    is_view: bool = False
    # A list of numbers that is too long for a record, or whose length a parameter decides.
    is_list: bool = False


@dataclass(eq=False)
class Sequence:
    """What a `for` loop can run over."""

    length: Value
    item: Callable[[Value], Value]
    # Whether `item` takes only plain indices, so that a loop must be written out.
    unrolled: bool = False
    # A function and the arguments with which Python would make it.
    recipe: tuple[Callable[..., Any], tuple[Value, ...]] | None = None
    # Of s.path: the call that opens its loop, with {i} for the step.
    opening: str = ""


@dataclass(eq=False)
class Generator:
    """A generator expression that depends on the draws. `run` writes its loops, and shows each item to its argument."""

    run: Callable[[Callable[[Value], None]], None]
    is_spent: bool = False


@dataclass(eq=False)
class Method:
    """A method of a value that only the translator has, bound to it."""

    owner: Value
    name: str


@dataclass(eq=False)
class Closure:
    """A lambda or a def within the model, and the frame that it was made in."""

    node: Any
    frame: Any
    defaults: dict[str, Value]


@dataclass(eq=False)
class Maybe:
    """A variable that only some paths have assigned."""

    value: Value
    assigned: Value


class Marker(enum.Enum):
    CONTEXT = "the model's s"
    # On a path that is never taken, or that has failed already.
    NOTHING = "no value"
    UNASSIGNED = "no value yet"


CONTEXT, NOTHING, UNASSIGNED = Marker.CONTEXT, Marker.NOTHING, Marker.UNASSIGNED


def kind_of_plain(value: object) -> Kind | None:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool | np.bool_):
        return Kind.BOOL
    if isinstance(value, int | np.integer):
        return Kind.INT
    return Kind.FLOAT if isinstance(value, float | np.floating) else None


def examples(value: Value) -> list[Any]:
    """What a known value is at each point where it has one."""
    return [each for each in value.values if not isinstance(each, Failed)] if isinstance(value, Fixed) else [value]


def example_of(value: Value) -> Any:
    """The first of its examples, or None if it has failed at every point."""
    return next(iter(examples(value)), None)


def point_values(value: Value) -> list[Any]:
    """What a known value is at each point, or one for all. Unlike its examples, these include the failures."""
    return value.values if isinstance(value, Fixed) else [value]


def type_of(value: Value) -> type:
    """Of a record or a known value, the type that it has in Python."""
    return value.type if isinstance(value, Record) else type(example_of(value))


def changed_part(value: Value) -> Any:
    """What changes when the value is changed in place: an array's store, or else the value."""
    return value.store if isinstance(value, Array) else value


def kind_of(value: Value) -> Kind | None:
    """None if it is no number. One that is missing at every point counts as a float."""
    if isinstance(value, Random):
        return value.kind
    if not isinstance(value, Fixed):
        return kind_of_plain(value)
    kinds = [kind_of_plain(each) for each in examples(value) if each is not None]
    return max((kind for kind in kinds if kind is not None), default=None if kinds else Kind.FLOAT)


def describe(value: Value) -> str:
    """For a message: "a float", "a list"."""
    if isinstance(value, Random):
        name = value.kind.name.lower()
    elif isinstance(value, Array):
        name = "list" if value.is_list else "array"
    elif isinstance(value, Record):
        name = value.type.__name__
    elif isinstance(value, Closure | Method):
        name = "function"
    elif isinstance(value, Marker):
        return value.value
    else:
        example = example_of(value)
        if example is None:
            return "None"
        name = "array" if isinstance(example, np.ndarray) else type(example).__name__
    return ("an " if name[0] in "aeiou" else "a ") + name


def remake_tuple(like: type, items: list[Any]) -> Any:
    """A tuple, or a named one."""
    return like(*items) if hasattr(like, "_fields") else tuple(items)
