"""Branches, jumps and loops.

A condition on the parameters is a branch of the sampler too, so that changing them compiles nothing. In SIMD lanes a
condition on the draws is no branch: both sides are run, each under a mask, and selects pick between their values.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .arrays import counter
from .code import Block
from .numbers import negation, truth_of
from .sharing import copies_among, note_copies, note_next_turn
from .values import NOTHING, UNASSIGNED, Failed, Fixed, NeedsScalar, Random, Record, Refusal, Value, random_truth
from .variables import Example, Pair, Variables
from .writer import Path, Writer, both

# A frame, and those of its variables that may still be read. None keeps them all.
Keep = tuple[Any, frozenset[str]] | None

# A loop with up to so many draws in a turn is worth unrolling on the GPU.
_MOST_DRAWS_A_TURN = 16
# A loop is refused if what it carries does not fit after it has been written so many times.
_MOST_REWRITES = 100


@dataclass
class _Arrival:
    path: Path
    # Where its assignments go.
    block: Block


def _is_kept(key: tuple[Any, Any], keep: Keep) -> bool:
    return keep is None or key[0] is not keep[0] or key[1] in keep[1]


class Join:
    """A place where paths meet: the end of an `if`, of a loop, of one of its turns, or of a call."""

    def __init__(self, w: Writer, keep: Keep, is_loop: bool = False) -> None:
        self.w, self.keep, self.entry, self.is_loop = w, keep, w.path.fork(), is_loop
        self.arrivals: list[_Arrival] = []
        # Whether a path jumped past this place; and whether only some lanes did.
        self.passed = self.passed_by_some = False
        self.label, self.is_jumped_to = f"done{w.labels}", False
        w.labels += 1
        self.outer = w.block
        self.declarations = w.block.add_block()
        w.block = self.body = w.block.add_block()
        w.joins.append(self)

    def arrive(self, value: Value = None) -> None:
        """The path in hand comes here by running on."""
        w = self.w
        if w.reachable:
            w.path.slots[self, "value"] = value
            self.arrivals.append(_Arrival(w.path.fork(), w.block.add_block()))
            w.reachable = False

    def jump(self, value: Value = None) -> None:
        """The path in hand comes here from within, by a goto. If only some lanes take it, it needs none."""
        w = self.w
        in_part = w.path.mask is not self.entry.mask
        for inner in w.joins[w.joins.index(self) + 1 :]:
            inner.passed, inner.passed_by_some = True, inner.passed_by_some or in_part
            if in_part and inner.is_loop:
                raise NeedsScalar("the length of a loop depends on the draws")
        self.arrive(value)
        if not in_part and w.block is not self.body:
            self.is_jumped_to = True
            w.line(f"goto {self.label};")

    def close(self) -> None:
        w = self.w
        w.joins.pop()
        w.block = self.outer
        if self.is_jumped_to:
            # A jump may not enter the scope of a variable.
            self.body.opening = ""
            w.line(f"{self.label}:;")

    def finish(self) -> Value:
        """Makes the paths one, and returns the value that they brought."""
        w, entry, paths = self.w, self.entry, [each.path for each in self.arrivals]
        self.close()
        w.reachable = bool(paths)
        if not paths:
            return NOTHING
        by_point = all(path.chance == entry.chance for path in paths)
        merged = entry.fork(doomed=all(path.doomed for path in paths))
        merged.twins = frozenset().union(*(path.twins for path in paths))
        merged.stale = frozenset().union(*(path.stale for path in paths))
        merged.slots = paths[0].slots
        if len(paths) > 1:
            self._merge_slots(paths, by_point, merged)
        if self.passed:
            points = range(max(len(path.live) for path in paths))
            merged.live = tuple(any(path.live[i % len(path.live)] for path in paths) for i in points)
            merged.chance = entry.chance if by_point else next(w.clock)
        if self.passed_by_some:
            merged.mask = self._merge_masks()
        w.path = merged
        return merged.slots.pop((self, "value"))

    def _merge_slots(self, paths: list[Path], by_point: bool, merged: Path) -> None:
        w = self.w
        variables = Variables(w, varies=any(path.mask is not self.entry.mask for path in paths), by_point=by_point)
        slots = {}
        with w.within(self.declarations, self.entry):
            for key in dict.fromkeys(key for path in paths for key in path.slots):
                # A record that some paths lack is reached, if at all, through a variable that gets a copy.
                is_variable = not isinstance(key[0], Record) and (self.keep is None or key[0] is self.keep[0])
                if _is_kept(key, self.keep) and (is_variable or all(key in path.slots for path in paths)):
                    slots[key] = variables.declare([(path.slots.get(key, UNASSIGNED), path) for path in paths])
        merged.slots = slots | variables.slots
        for arrival in self.arrivals:
            path = arrival.path
            with w.within(arrival.block, path):
                pairs = [
                    pair for key in slots for pair in variables.pairs(slots[key], path.slots.get(key, UNASSIGNED)) or ()
                ]
                # What the first leaves in other lanes, those that follow replace.
                is_whole = path.mask is self.entry.mask or arrival is self.arrivals[0]
                variables.assign(pairs, None if is_whole else path.mask)
            note_copies(w, copies_among(pairs), path, merged)

    def _merge_masks(self) -> Random:
        w = self.w
        with w.within(self.declarations):
            mask = w.let(random_truth("false", "Truth"), constant=False)
        for arrival in self.arrivals:
            own = arrival.path.mask
            arrival.block.items.append(f"{mask.code} = {f'{mask.code} || {own.code}' if own else 'true'};")
        return mask


def _is_empty(block: Block) -> bool:
    return all(isinstance(item, Block) and _is_empty(item) for item in block.items)


def branch(
    w: Writer, condition: Value, then: Callable[[], Value], otherwise: Callable[[], Value], keep: Keep = None
) -> Value:
    test = truth_of(w, condition)
    if not isinstance(test, Random | Fixed):
        return then() if test else otherwise()
    join = Join(w, keep)
    entry, blocks = join.entry, []
    for side, holds in ((then, True), (otherwise, False)):
        w.block = join.body
        if isinstance(test, Fixed):
            taken = tuple(not isinstance(each, Failed) and each == holds for each in test.values)
            w.path = entry.fork(live=both(entry.live, taken))
        elif test.varies:
            lanes = test if holds else negation(w, test)
            mask = lanes if entry.mask is None else w.truth(f"{entry.mask.code} && {lanes.code}", lanes)
            w.path = entry.fork(chance=next(w.clock), mask=mask)
        else:
            w.path = entry.fork(chance=next(w.clock))
        w.block, w.reachable = join.body.add_block(), True
        blocks.append(w.block)
        _take_side(w, join, side)
    value = join.finish()
    if not getattr(test, "varies", False) and not all(map(_is_empty, blocks)):
        with w.within(w.block, entry):
            blocks[0].opening = f"if ({w.lift(test).code})"
        blocks[1].opening = None if _is_empty(blocks[1]) else "else"
    return value


def _take_side(w: Writer, join: Join, side: Callable[[], Value]) -> None:
    """A side that no point of this run takes need not make sense, as when it reads a parameter that is None."""
    if any(w.path.live):
        return join.arrive(side())
    take_back = w.checkpoint()
    try:
        join.arrive(side())
    except Exception:
        take_back()
    return None


def loop(w: Writer, count: Value, turn: Callable[[Value], None], keep: Keep, opening: str = "") -> None:
    """Runs turn(i) so many times, or with None for ever. `opening` is that of s.path.

    Which variables the loop carries, and of what types, is found by writing it again until they fit.
    """
    if isinstance(count, Random) and count.varies:
        raise NeedsScalar("the length of a loop depends on the draws")
    seen: dict[tuple[Any, Any], list[Example]] = {}
    for _ in range(_MOST_REWRITES):
        take_back = w.checkpoint()
        misfits = _write_loop(w, count, turn, keep, opening, seen)
        if not misfits:
            return
        for key, example in misfits.items():
            seen.setdefault(key, []).append(example)
        take_back()
    raise Refusal("a variable of this loop changes its type or its shape with every turn")


def _write_loop(
    w: Writer,
    count: Value,
    turn: Callable[[Value], None],
    keep: Keep,
    opening: str,
    seen: dict[tuple[Any, Any], list[Example]],
) -> dict[tuple[Any, Any], Example]:
    entry, variables = w.path, Variables(w, carried=True)
    start = {key: entry.slots.get(key, UNASSIGNED) for key in seen}
    carried = {key: variables.declare([(start[key], entry), *more]) for key, more in seen.items()}
    pairs = [pair for key in seen for pair in variables.pairs(carried[key], start[key]) or ()]
    variables.assign(pairs)
    head = entry.fork()
    head.slots = {key: value for key, value in entry.slots.items() if _is_kept(key, keep)} | carried | variables.slots
    note_copies(w, copies_among(pairs), entry, head)

    end = None if count is None else w.lift_whole(count, "a count")
    name, began, draws, drawing_loops = w.name("k"), next(w.clock), w.draws, w.drawing_loops
    barrier = Join(w, None, is_loop=True)
    w.block = block = w.block.add_block(
        f"for ({end.type} {name} = 0; {name} < {end.code}; ++{name})" if end else "for (;;)"
    )
    w.path = head.fork(chance=began)
    w.loops.append((began, end.magnitude if end else math.inf))
    turn(counter(w, name, count) if end else None)
    misfits = _end_turn(w, variables, head, keep, began) if w.reachable else {}
    w.loops.pop()
    barrier.close()

    if opening and barrier.passed:
        raise Refusal("a loop over s.path() takes all its steps; in place of break or return, set a flag")
    if opening:
        block.opening, block.closing = opening.format(i=name), "});"
    elif end and end.type == "int" and not isinstance(count, Random) and not barrier.passed:
        # This decides which draws a sample gets, so it must never change.
        if 0 < w.draws - draws <= _MOST_DRAWS_A_TURN and w.drawing_loops == drawing_loops:
            block.opening, block.closing = f"s.repeat({end.code}, [&](int {name})", "});"
    if w.draws > draws:
        w.drawing_loops += 1
    w.path, w.reachable = head.fork(chance=next(w.clock) if barrier.passed else entry.chance), end is not None
    return misfits


def _end_turn(w: Writer, variables: Variables, head: Path, keep: Keep, began: int) -> dict[tuple[Any, Any], Example]:
    """Assigns what the loop carries, or else returns the values that do not fit."""
    pairs: list[Pair] = []
    misfits = {}
    for key, value in w.path.slots.items():
        is_new = key not in head.slots and (keep is None or key[0] is not keep[0])
        if not is_new and key not in variables.slots and _is_kept(key, keep):
            found = variables.pairs(head.slots.get(key, UNASSIGNED), value)
            pairs += found or ()
            if found is None:
                misfits[key] = (value, w.path.fork())
    if not misfits:
        note_next_turn(w, pairs, w.path, head, began)
        variables.assign(pairs, at_once=True)
    return misfits
