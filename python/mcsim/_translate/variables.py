"""C++ variables for values that differ between paths, between the turns of a loop, or between steps."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from .arrays import allocate, as_array, copy_items, copy_of, is_array, item_bytes_of, item_type_of, room_for, same_size
from .known import at_point, is_known, opened
from .numbers import grow_reach, select, widest
from .values import (
    GREATEST,
    LEAST,
    NOTHING,
    UNASSIGNED,
    Array,
    Fixed,
    Kind,
    Maybe,
    Random,
    Record,
    Refusal,
    Value,
    describe,
    examples,
    kind_of,
    remake_tuple,
)
from .writer import Path, Writer, type_for

# A value, and the path on which it has its items.
Example = tuple[Value, Path]
# A variable, and what it is to get.
Pair = tuple[Value, Value]


def same(first: Value, second: Value) -> bool:
    if isinstance(first, Random) and isinstance(second, Random):
        return first.code == second.code and first.kind == second.kind
    if isinstance(first, Array) and isinstance(second, Array):
        return first is second or (first.store is second.store and not first.is_view and not second.is_view)
    if type(first) is type(second) and isinstance(first, bool | int | float | str | np.generic):
        return repr(first) == repr(second)
    return first is second


def _parts(value: Value, path: Path) -> tuple[Value, Value]:
    """The value that a variable has if it has one, and whether it has."""
    if value is UNASSIGNED:
        return NOTHING, path.doomed
    return (value.value, value.assigned) if isinstance(value, Maybe) else (value, True)


class Variables:
    """Declares variables that can hold any of some values, and then assigns them."""

    def __init__(
        self, w: Writer, *, varies: bool = False, by_point: bool = False, carried: bool = False, state: str = ""
    ) -> None:
        self.w = w
        # Whether lanes come by different paths; and whether the parameters alone decide the path.
        self.varies, self.by_point = varies, by_point
        # Whether a loop carries them. With `state`, they are all members of the struct of that name.
        self.carried, self.state = carried or bool(state), state
        self.members: list[tuple[str, str, int | None]] = []
        # The items of the records that were declared.
        self.slots: dict[tuple[Any, Any], Value] = {}
        # What was declared, by its id; and the one variable for each set of objects, by theirs.
        self._declared: dict[int, Value] = {}
        self._shared: dict[tuple[int, ...], Value] = {}

    def declare(self, given: list[Example]) -> Value:
        """What can stand for any of them: the value itself if they are all the same, and otherwise a new variable."""
        if any(value is UNASSIGNED or isinstance(value, Maybe) for value, _ in given):
            inner, assigned = (self.declare([(_parts(*each)[i], each[1]) for each in given]) for i in (0, 1))
            return inner if assigned is True else Maybe(inner, assigned)
        present = [each for each in given if each[0] is not NOTHING]
        if not present:
            return NOTHING
        first = present[0][0]
        complete = len(present) == len(given) or not isinstance(first, Random | Array | Record | tuple)
        stored = self.state and (kind_of(first) is not None or is_array(first) or self._open(present[0]))
        if all(same(first, value) for value, _ in present) and complete and not stored:
            return first
        try:
            return self._declare_differing(given, present)
        except Refusal:
            taken = [(value if any(path.live) and not path.doomed else NOTHING, path) for value, path in given]
            if not 0 < sum(value is not NOTHING for value, _ in taken) < len(present):
                raise
            return self.declare(taken)

    def _open(self, example: Example) -> tuple[type, dict[Any, Value]] | None:
        with self.w.within(self.w.block, example[1]):
            return opened(self.w, example[0])

    def _is_known(self, example: Example) -> bool:
        with self.w.within(self.w.block, example[1]):
            return is_known(self.w, example[0])

    def _declare_differing(self, given: list[Example], present: list[Example]) -> Value:
        values = [value for value, _ in present]
        is_tuples = all(isinstance(each, tuple) and len(each) == len(values[0]) for each in values)
        may_choose = self.by_point and all(map(self._is_known, present)) and not is_tuples
        if may_choose and not any(isinstance(each, Record) for each in values):
            return self._choose_by_point(present)
        if all(kind_of(each) is not None or self._is_missing(each) for each in values):
            return self._declare_number(present, len(present) < len(given))
        # Names that mean one object on every path go on doing so. What a loop carries may yet part.
        key = tuple(map(id, values))
        if key not in self._shared or self.carried:
            try:
                is_arrays = all(map(is_array, values))
                self._shared[key] = self._declare_array(present) if is_arrays else self._declare_items(given, present)
            except Refusal:
                if not may_choose:
                    raise
                return self._choose_by_point(present)
        return self._shared[key]

    def _is_missing(self, value: Value) -> bool:
        return isinstance(value, Fixed) and not examples(value)

    def _choose_by_point(self, present: list[Example]) -> Fixed:
        chosen = []
        for point in range(self.w.lessons.points):
            value, path = next((each for each in present if each[1].live[point % len(each[1].live)]), present[0])
            with self.w.within(self.w.block, path):
                chosen.append(at_point(self.w, value, point))
        is_loose = any(getattr(value, "loose", False) or kind_of(value) == Kind.INT for value, _ in present)
        return Fixed(chosen[:1] if all(each is chosen[0] for each in chosen) else chosen, is_loose)

    def _declare_number(self, present: list[Example], has_gaps: bool) -> Random:
        w = self.w
        kind = max(kind_of(value) or Kind.BOOL for value, _ in present)
        lifted = []
        for value, path in present:
            with w.within(w.block, path):
                lifted.append(w.lift(value, kind))
        varies = self.varies or any(each.varies for each in lifted)
        low, high = min(each.low for each in lifted), max(each.high for each in lifted)
        if has_gaps:
            low, high = min(low, 0), max(high, 0)
        # Bounds that have grown twice will go on growing.
        if self.carried and kind == Kind.INT and len(present) > 2:
            low, high = 0 if low >= 0 else LEAST, GREATEST
        if kind == Kind.FLOAT:
            magnitude = math.inf
        elif self.carried:
            magnitude = max(-low, high) if max(-low, high) < 2**20 else math.inf
        else:
            magnitude = widest(w, [w.widen(each, kind, varies) for each in lifted])
        variable = Random("{}", kind, type_for(kind, varies, low, high), low, high, magnitude)
        if self.state:
            variable.type = "i64" if kind == Kind.INT else variable.type
            variable.code = f"{self.state}.{self._add_member(variable.type, None)}"
        else:
            variable = w.let(variable, constant=False)
        self._declared[id(variable)] = variable
        return variable

    def _add_member(self, type: str, length: int | None) -> str:
        self.members.append((type, name := f"m{len(self.members)}", length))
        return name

    def _declare_array(self, present: list[Example]) -> Array:
        w = self.w
        arrays = [as_array(w, value) for value, _ in present]
        first, kind = arrays[0], max(each.store.kind for each in arrays)
        if not all(self._same_shape(first, each) for each in arrays):
            raise Refusal("a variable holds arrays of different shapes on different paths; give it one shape")
        if len({each.is_list for each in arrays}) > 1:
            raise Refusal("a variable holds a list on one path and an array on another; make both arrays")
        item_type = max(map(item_type_of, arrays), key=item_bytes_of) if kind == Kind.INT else ""
        is_free = not first.is_view and all(first.store is not getattr(each, "store", None) for each in self.declared())
        # A state takes over the scratch of its first value, where it can.
        if (
            self.state
            and first.store.in_scratch
            and is_free
            and first.store.kind == kind
            and item_type in ("", first.store.item_type)
        ):
            array = replace(first)
        else:
            place = (self.state, f"m{len(self.members)}") if self.state else None
            array = replace(allocate(w, first.shape, kind, item_type, place), is_list=first.is_list)
            if self.state and not array.store.in_scratch:
                self._add_member(array.store.item_type, room_for(*array.shape))
        self._declared[id(array)] = array
        return array

    def declared(self) -> list[Value]:
        return list(self._declared.values())

    def _same_shape(self, first: Array, second: Array) -> bool:
        pairs = zip(first.shape, second.shape, strict=False)
        return len(first.shape) == len(second.shape) and all(same_size(self.w, a, b) for a, b in pairs)

    def _declare_items(self, given: list[Example], present: list[Example]) -> Value:
        opens = [self._open(each) for each in present]
        first = opens[0]
        for each, (value, _) in zip(opens, present, strict=True):
            if first is None or each is None or each[0] is not first[0] or each[1].keys() != first[1].keys():
                other = value if value is not present[0][0] else present[-1][0]
                raise Refusal(
                    f"a value is {describe(present[0][0])} on one path and {describe(other)} on another, and they are "
                    "not alike. What the draws decide must be numbers, or arrays, tuples, lists or dataclasses of one "
                    "shape"
                )
        assert first is not None
        gaps = [each for each in given if each[0] is NOTHING]
        items = {
            key: self.declare(
                [(each[1][key], path) for each, (_, path) in zip(opens, present, strict=True) if each] + gaps
            )
            for key in first[1]
        }
        if issubclass(first[0], tuple):
            made = remake_tuple(first[0], list(items.values()))
        else:
            made = Record(first[0], tuple(items))
            self.slots.update({(made, key): item for key, item in items.items()})
        self._declared[id(made)] = made
        return made

    def pairs(self, target: Value, value: Value) -> list[Pair] | None:
        """What assigning the value comes to, on the path in hand. None if the target cannot hold it."""
        w = self.w
        if isinstance(target, Maybe):
            return self._all_pairs(zip((target.value, target.assigned), _parts(value, w.path), strict=True))
        if isinstance(value, Maybe) or value is UNASSIGNED:
            value, assigned = _parts(value, w.path)
            if assigned is not True and self.carried:
                return None
        if value is NOTHING:
            return []
        found = self._own_pairs(target, value) if id(target) in self._declared else None
        is_same = id(target) not in self._declared and same(target, value)
        if found is None and (is_same or not self.carried or w.path.doomed):
            return []
        return found

    def _own_pairs(self, target: Value, value: Value) -> list[Pair] | None:
        w = self.w
        if isinstance(target, Random):
            if (kind := kind_of(value)) is None or (kind > target.kind and not self._is_missing(value)):
                return None
            if target.kind == Kind.INT:
                source = w.lift_whole(value, "")
            else:
                source = w.lift(value if kind <= target.kind else False, target.kind)
            within = target.kind != Kind.INT or (target.low <= source.low and source.high <= target.high)
            return [(target, source)] if within and source.varies <= target.varies else None
        if isinstance(target, Array):
            if not is_array(value):
                return None
            array = as_array(w, value)
            is_narrower = item_bytes_of(item_type_of(array)) <= item_bytes_of(item_type_of(target))
            holds = array.store.kind <= target.store.kind and (target.store.kind != Kind.INT or is_narrower)
            fits = holds and array.is_list == target.is_list and self._same_shape(target, array)
            return [(target, array)] if fits else None
        if isinstance(target, tuple):
            items = dict(enumerate(target))
        else:
            items = {key: self.slots[target, key] for key in target.keys}
        given = opened(w, value)
        if given is None or given[0] is not getattr(target, "type", type(target)) or given[1].keys() != items.keys():
            return None
        found = self._all_pairs((item, given[1][key]) for key, item in items.items())
        return found if found is None or isinstance(target, tuple) else [(target, value), *found]

    def _all_pairs(self, parts: Iterable[Pair]) -> list[Pair] | None:
        found = [self.pairs(*part) for part in parts]
        return None if None in found else [pair for each in found for pair in each or ()]

    def assign(self, pairs: list[Pair], mask: Random | None = None, at_once: bool = False) -> None:
        """With `at_once` the targets may be among the sources, so those are all read first."""
        w = self.w
        pairs = [
            (target, source) for target, source in pairs if not isinstance(target, Record) and not same(target, source)
        ]
        stores = [target.store for target, _ in pairs if isinstance(target, Array)]

        def read(source: Value) -> Value:
            if isinstance(source, Random):
                return w.let(source)
            return copy_of(w, source) if source.store in stores else source

        if at_once:
            pairs = [(target, read(source)) for target, source in pairs]
        for target, source in pairs:
            if isinstance(target, Array):
                copy_items(w, target, source, mask)
                continue
            source = w.widen(source, target.kind, target.varies)
            if self.carried and target.varies and target.kind == Kind.INT and source.magnitude < math.inf:
                grow_reach(w, source.magnitude)
            w.line(f"{target.code} = {(source if mask is None else select(w, mask, source, replace(target))).code};")
