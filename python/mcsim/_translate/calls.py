"""Calls and attributes, on values of any kind."""

import abc
import collections
import dataclasses
import difflib
import functools
import inspect
import operator
import types
from typing import Any

import numpy as np

from . import draws
from .array_functions import OF_ARRAYS, SEQUENCES, attribute_of_array
from .arrays import copy_of, is_array
from .copies import changeable, deep_copy
from .flow import branch
from .functions import OF_ELEMENTS, OF_NUMBERS, Function
from .known import compute, constant, is_known, make_changeable, opened
from .numbers import binary, negation, select
from .objects import is_library
from .operators import Operators, is_generated
from .plain_calls import FROZEN, guarded, is_draw
from .reductions import NO_EXTREME, reduce_by
from .sequences import GROWS, enumerate_of, fold, get_item, set_item, unpack
from .sharing import note_write
from .values import (
    CONTEXT,
    NOTHING,
    Array,
    Closure,
    Fixed,
    Method,
    NotForPython,
    Random,
    Record,
    Refusal,
    Sequence,
    Value,
    describe,
    examples,
    remake_tuple,
    type_of,
)
from .whole_arrays import elementwise
from .writer import Writer

_GROWING = "append appendleft extend insert pop popleft remove clear add update setdefault".split()
_TAKE_RECORDS = ("copy.copy", "builtins.min", "builtins.max")


def _name_of(function: Any) -> str:
    """As the tables of functions have it: "math.exp", "numpy.maximum.reduce"."""
    owner, name = getattr(function, "__self__", None), getattr(function, "__name__", type(function).__name__)
    if isinstance(function, np.ufunc):
        return f"numpy.{name}"
    if isinstance(owner, np.ufunc):
        return f"numpy.{owner.__name__}.{name}"
    if type(owner).__name__ == "norm_gen":
        return f"scipy.norm.{name}"
    if isinstance(owner, np.ndarray):
        return f"numpy.{name}"
    return f"{(getattr(function, '__module__', None) or '').partition('.')[0]}.{name}"


def _on_elements(function: Function, w: Writer, *values: Value, **keywords: Value) -> Value:
    return elementwise(w, functools.partial(function, w, **keywords), *values)


class Caller(Operators):
    @abc.abstractmethod
    def to_python(self, closure: Closure) -> Value:
        """The Python function that it is, or the closure itself if it depends on the draws."""

    def attribute(self, owner: Value, name: str) -> Value:
        w = self.w
        if owner is CONTEXT:
            if name not in draws.NAMES:
                if name == "choice":
                    raise Refusal("s has no choice; index the items by s.integer(n) or s.discrete(weights)")
                near = difflib.get_close_matches(name, draws.NAMES, 1)
                raise Refusal(
                    f"s has no {name}; " + (f"did you mean {near[0]}?" if near else f"it has {', '.join(draws.NAMES)}")
                )
            return Method(owner, name)
        own_type = type_of(owner)
        if name in _GROWING and (own_type in (list, dict, set, collections.deque) or isinstance(owner, Array)):
            raise Refusal(GROWS)
        if isinstance(owner, Array | Random):
            found = attribute_of_array(w, owner, name)
            return Method(owner, name) if found is None else found
        if own_type in (list, dict) and isinstance(owner, Record):
            return Method(owner, name)
        if isinstance(owner, Record) and name in owner.keys:
            return w.items_of(owner)[name]
        if isinstance(owner, tuple) and name in getattr(owner, "_fields", ()):
            return getattr(owner, name)
        if isinstance(owner, Record | tuple):
            member = inspect.getattr_static(own_type, name)
            if isinstance(member, property):
                return self.call(member.fget, [owner], {})
            if isinstance(member, types.FunctionType | types.MethodDescriptorType):
                return Method(owner, name)
            return getattr(own_type, name)
        if not is_known(w, owner):
            raise Refusal(f"{describe(owner)} has no attribute {name} in a sampler")
        value = compute(w, getattr, owner, name)
        draws.name_tally(w, value, name)
        return value

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        if not isinstance(owner, Record):
            if is_known(self.w, owner):
                make_changeable(self.w, owner)
            raise Refusal(f"{describe(owner)} has no attribute to assign; for a named tuple, use _replace")
        if name not in owner.keys or owner.type.__dataclass_params__.frozen:  # type: ignore[attr-defined]
            raise Refusal(f"{owner.type.__name__} has no field {name} that can be assigned")
        note_write(self.w, owner)
        self.w.path.slots[owner, name] = value

    def call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        w = self.w
        if isinstance(callee, Method):
            return self._call_method(callee.owner, callee.name, arguments, keywords)
        if isinstance(callee, Closure):
            return self.inline(callee, arguments, keywords)
        if not is_known(w, callee):
            return self._call_method(callee, "__call__", arguments, keywords)
        if callee is np.empty or callee is np.empty_like:
            # Whatever lay in its memory would be written into the code, which would then differ from run to run.
            callee = np.zeros if callee is np.empty else np.zeros_like
        functions = examples(callee)
        if not functions:
            return callee
        if any(map(is_draw, functions)):
            raise Refusal(
                f"{getattr(functions[0], '__name__', 'this')} is of NumPy, SciPy or random. What it gives {FROZEN}"
            )
        if not isinstance(callee, Fixed) and (made := self._make(callee, arguments, keywords)) is not None:
            return made[0]
        given = [
            self.to_python(each) if isinstance(each, Closure) else each for each in (*arguments, *keywords.values())
        ]
        if is_known(w, *given):
            try:
                if isinstance(callee, Fixed):
                    return compute(w, operator.call, callee, *given, through=guarded(None, tuple(keywords)))
                return compute(w, callee, *given, through=guarded(callee, tuple(keywords)))
            except NotForPython:
                if _name_of(functions[0]) in ("numpy.fill", "numpy.sort"):
                    make_changeable(w, compute(w, getattr, callee, "__self__"))
                if is_library(functions[0]) and _name_of(functions[0]) not in (*_TAKE_RECORDS, *OF_ARRAYS):
                    raise
        return self._call_with_draws(callee, arguments, keywords)

    def _make(self, callee: Any, arguments: list[Value], keywords: dict[str, Value]) -> tuple[Value] | None:
        """What is made here even of known values, since it may come to hold random ones. It comes in a tuple, and
        None leaves the call to the usual ways."""
        w = self.w
        if isinstance(callee, type) and hasattr(callee, "_fields"):
            return (callee(*arguments, **keywords),)
        if _name_of(callee) in SEQUENCES:
            return (SEQUENCES[_name_of(callee)](w, *arguments, **keywords),)
        if callee is dataclasses.replace and isinstance(arguments[0], Record):
            return self._make(arguments[0].type, [], w.items_of(arguments[0]) | keywords)
        if callee is iter or callee is next:
            raise Refusal("a sampler has no iterators; use a for loop, or an index")
        if callee is dict and not arguments:
            return (w.new_record(dict, keywords),)
        if not (isinstance(callee, type) and dataclasses.is_dataclass(callee)):
            return None
        if not is_generated(callee.__init__):
            if is_known(w, *arguments, *keywords.values()):
                return None
            raise Refusal(
                f"{callee.__name__} has an __init__ of its own; leave that to @dataclass, and use __post_init__"
            )
        given = inspect.signature(callee).bind(*arguments, **keywords).arguments
        items = {}
        for each in dataclasses.fields(callee):
            if each.name not in given and each.default_factory is not dataclasses.MISSING:
                given[each.name] = changeable(w, self.call(each.default_factory, [], {}))
            items[each.name] = given.get(each.name, each.default)
        record = w.new_record(callee, items)
        if hasattr(callee, "__post_init__"):
            self.inline(callee.__post_init__, [record], {})
        return (record,)

    def _call_with_draws(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        first = examples(callee)[0]
        if isinstance(getattr(first, "__self__", None), np.ndarray):
            return self._call_method(compute(self.w, getattr, callee, "__self__"), first.__name__, arguments, keywords)
        if isinstance(first, types.MethodType) and not is_library(first):
            function, owner = (compute(self.w, getattr, callee, name) for name in ("__func__", "__self__"))
            return self._call_with_draws(function, [owner, *arguments], keywords)
        if isinstance(first, functools.partial):
            function, bound, named = (compute(self.w, getattr, callee, name) for name in ("func", "args", "keywords"))
            return self.call(
                function, unpack(self.w, bound) + arguments, (opened(self.w, named) or (dict, {}))[1] | keywords
            )
        if not is_library(first) and not isinstance(first, types.FunctionType | type):
            return self._call_with_draws(compute(self.w, getattr, callee, "__call__"), arguments, keywords)
        function = constant(callee, "a function that is given the draws")
        # What Numba or np.vectorize wraps.
        function = getattr(function, "py_func", None) or getattr(function, "pyfunc", function)
        if isinstance(function, types.FunctionType) and not is_library(function):
            return self.inline(function, arguments, keywords)
        return self._call_by_name(_name_of(function), arguments, keywords)

    def _call_by_name(self, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        w, stem = self.w, name.removesuffix(".reduce")
        if name.startswith("builtins.") and arguments and (own := self._special(arguments[0], name.partition(".")[2])):
            return self.inline(own, arguments, keywords)
        function: Function | None = OF_NUMBERS.get(name) or OF_ARRAYS.get(name)
        if name in OF_ELEMENTS:
            function = functools.partial(_on_elements, OF_ELEMENTS[name])
        elif stem in OF_ELEMENTS:
            function = reduce_by(OF_ELEMENTS[stem])
        elif name == "builtins.bool":
            return self.truth(*arguments)
        elif name == "copy.deepcopy":
            return deep_copy(w, arguments[0], {})
        elif name == "copy.copy":
            is_changeable = isinstance(arguments[0], Array | Record)
            return self._call_method(arguments[0], "copy", [], {}) if is_changeable else arguments[0]
        if name in ("builtins.min", "builtins.max") and keywords:
            return self._best_by_key(operator.lt if name.endswith("min") else operator.gt, arguments, **keywords)
        shown = name.removeprefix("builtins.")
        if function is None:
            raise Refusal(
                f"{shown} cannot take what depends on the draws. Write it with arithmetic, loops and the functions "
                "that the manual lists, or tabulate it beforehand for np.interp"
            )
        try:
            return function(w, *arguments, **keywords)
        except TypeError as error:
            if "argument" not in str(error):
                raise
            raise Refusal(f"{shown} does not take these arguments in a sampler; give it only its plain ones") from None

    def _best_by_key(self, beats: Any, items: list[Value], key: Value = None, default: Value = NOTHING) -> Value:
        w = self.w

        def step(so_far: Value, item: Value) -> Value:
            seen, score, _ = so_far
            own = item if key is None else self.call(key, [item], {})
            wins = seen is False or binary(w, operator.or_, negation(w, seen), binary(w, beats, own, score))
            return branch(w, wins, lambda: (True, own, item), lambda: so_far)

        seen, _, best = fold(w, tuple(items) if len(items) > 1 else items[0], (False, False, default), step)
        if default is NOTHING and seen is not True:
            w.check(negation(w, seen), ValueError, NO_EXTREME)
        return best

    def _index_in(self, items: Value, value: Value) -> Value:
        w = self.w

        def step(found: Value, item: Value) -> Value:
            is_first = binary(
                w, operator.and_, binary(w, operator.lt, found, 0), self.operate(operator.eq, item[1], value)
            )
            return select(w, is_first, item[0], found)

        found = fold(w, enumerate_of(w, items), -1, step)
        w.check(binary(w, operator.lt, found, 0), ValueError, "the value is not in the list")
        return found

    def _call_method(self, owner: Value, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        w = self.w
        if owner is CONTEXT:
            return draws.call_context(w, name, arguments, keywords)
        if name == "index" and not is_known(w, owner, *arguments):
            return self._index_in(owner, *arguments)
        if name == "copy" and isinstance(owner, Array):
            return copy_of(w, owner)
        if name == "sort" and is_array(owner):
            # It alone of an array's methods does in place what NumPy's function of its name does to a copy.
            return set_item(w, owner, ..., self._call_by_name("numpy.sort", [owner, *arguments], keywords))
        if isinstance(owner, Random) or is_array(owner):
            return self._call_by_name(f"numpy.{name}", [owner, *arguments], keywords)
        own_type, items = opened(w, owner) or (object, {})
        member = getattr(own_type, name, None)
        if isinstance(member, types.FunctionType) and name not in ("_replace", "_asdict"):
            return self.inline(member, [owner, *arguments], keywords)
        if name == "_replace":
            return remake_tuple(own_type, list(owner._replace(**keywords)))
        if name == "copy" and isinstance(owner, Record):
            return w.new_record(own_type, items)
        if own_type is dict and name in ("keys", "values", "items"):
            view = (operator.methodcaller(name), (owner,))
            # As in Python, it shows later changes.
            return Sequence(
                len(items), lambda i: list(getattr(w.items_of(owner), name)())[i], unrolled=True, recipe=view
            )
        if own_type is dict and name == "get" and not isinstance(arguments[0], Random):
            default = arguments[1] if len(arguments) > 1 else None
            is_there = compute(w, operator.contains, tuple(items), arguments[0])
            return branch(w, is_there, lambda: get_item(w, owner, arguments[0]), lambda: default)
        if name == "_asdict":
            return w.new_record(dict, owner._asdict())
        if is_known(w, owner, *arguments) and isinstance(own_type, type) and hasattr(own_type, name):
            return self.call(getattr(own_type, name), [owner, *arguments], keywords)
        raise Refusal(f"{describe(owner)} that depends on the draws has no {name} in a sampler")
