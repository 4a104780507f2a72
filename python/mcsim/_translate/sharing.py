"""Keeping Python's meaning where the sampler copies an array or a record, and Python would have shared it.

Where paths meet with different objects, the sampler's variable gets a copy. That shows only if the source can still be
reached by another name, and one of the two is then changed in place. Such a pair are *twins*: changing one makes the
other *stale*, and a model that reads it then is refused.
"""

import itertools
from collections.abc import Iterable
from typing import Any

from .known import make_changeable
from .values import Array, Maybe, Method, Mutable, Record, Refusal, Store, Value, changed_part
from .writer import SHARED, Path, Writer

# A copy, and its source.
Copies = list[tuple[Mutable, Mutable]]


def _reached_from(values: Iterable[Value], slots: dict[tuple[Any, Any], Value]) -> set[Mutable]:
    found: set[Mutable] = set()
    waiting = list(values)
    while waiting:
        value = waiting.pop()
        if isinstance(value, Array):
            found.add(value.store)
        elif isinstance(value, Record) and value not in found:
            found.add(value)
            waiting += [slots.get((value, key)) for key in value.keys]
        elif isinstance(value, tuple):
            waiting += value
        elif isinstance(value, Maybe | Method):
            waiting.append(value.value if isinstance(value, Maybe) else value.owner)
    return found


def _reachable(path: Path) -> set[Mutable]:
    return _reached_from((value for key, value in path.slots.items() if not isinstance(key[0], Record)), path.slots)


def copies_among(pairs: list[tuple[Value, Value]]) -> Copies:
    """Of variables and what they are assigned. A known source is only noted, for note_write."""
    copies = []
    for variable, value in pairs:
        if isinstance(variable, Array | Record):
            copy, source = changed_part(variable), changed_part(value)
            if isinstance(source, Mutable) and getattr(source, "known", None) is None:
                copies.append((copy, source))
            else:
                copy.known_origins.append(source.known if isinstance(source, Store) else source)
    return copies


def note_write(w: Writer, thing: Mutable) -> None:
    for each in (thing, *thing.origins):
        each.last_written = next(w.clock)
        # Python would change the known object itself.
        for known in each.known_origins:
            make_changeable(w, known)
    for twin, since in w.path.twins_of(thing).items():
        # An earlier line of this loop would read it in the next turn.
        if any(since < began < twin.last_read for began, _ in w.loops):
            raise Refusal(SHARED)
        w.path.stale |= {twin}


def _possibly_one(copies: Copies, path: Path, reachable: set[Mutable]) -> set[tuple[Mutable, Mutable]]:
    """Each copy with what it may be the same object as: other copies, and those of `reachable`."""
    sources = [(copy, {source, *path.twins_of(source)}) for copy, source in copies]
    pairs = {(copy, other) for copy, same in sources for other in same & reachable}
    pairs |= {(first[0], second[0]) for first, second in itertools.combinations(sources, 2) if first[1] & second[1]}
    return {(first, second) for first, second in pairs if first is not second}


def add_twins(w: Writer, path: Path, pairs: set[tuple[Mutable, Mutable]]) -> None:
    now = next(w.clock)
    path.twins |= {(*pair, now) for pair in pairs} | {(*pair[::-1], now) for pair in pairs}


def note_copies(w: Writer, copies: Copies, before: Path, after: Path) -> None:
    for copy, source in copies:
        copy.origins |= {source, *source.origins}
    add_twins(w, after, _possibly_one(copies, before, _reachable(after)))


def note_next_turn(w: Writer, assigned: list[tuple[Value, Value]], end: Path, head: Path, began: int) -> None:
    """What becomes twins at the end of a turn is so all through the next, and after the loop."""
    copies = copies_among(assigned)
    carried = {changed_part(each) for each, _ in assigned if isinstance(each, Array | Record)}
    pairs = _possibly_one(copies, end, _reachable(head) - carried)
    head.stale |= end.stale - carried
    for known in (known for copy in carried if copy.last_written > began for known in copy.known_origins):
        make_changeable(w, known)
    for written, other in itertools.chain(pairs, (pair[::-1] for pair in pairs)):
        if written.last_written > began:
            if other.last_read > began:
                raise Refusal(SHARED)
            head.stale |= {other}
    add_twins(w, head, pairs)
