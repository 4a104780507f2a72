"""The state of one pass over a model, and writing single lines of its sampler."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from .code import Block, Declaration
from .sampler import Fault, Member, Place, Sampler
from .values import (
    GREATEST,
    INT_RANGE,
    LEAST,
    Failed,
    Fixed,
    Kind,
    Mutable,
    NeedsScalar,
    Random,
    Record,
    Refusal,
    Value,
    describe,
    examples,
    kind_of,
    kind_of_plain,
    random_truth,
)

_MOST_LINES = 20_000
SHARED = (
    "whether two names mean one array or object depends on the path taken, and it is changed in place through one of "
    "them; assign a copy, or change each where it is, as in particles[i].x += 1"
)


@dataclass
class Path:
    """How control came to the place in hand, and what the variables are there."""

    # Variables under (frame, name), and the items of records under (record, key).
    slots: dict[tuple[Any, Any], Value] = field(default_factory=dict)
    # Whether it can be taken: for each sweep point, or once for all.
    live: tuple[bool, ...] = (True,)
    # It changes with each random condition and each loop, and is 0 before the first.
    chance: int = 0
    # In SIMD lanes both sides of a random condition are run. This says which lanes are on this side.
    mask: Random | None = None
    # Whether the sample has failed already.
    doomed: bool = False
    # As sharing.py has them. Twins come in both orders, with the time at which they became so.
    twins: frozenset[tuple[Mutable, Mutable, int]] = frozenset()
    stale: frozenset[Mutable] = frozenset()

    def twins_of(self, thing: Mutable) -> dict[Mutable, int]:
        return {other: since for one, other, since in self.twins if one is thing}

    def fork(self, **changes: Any) -> "Path":
        return replace(self, slots=dict(self.slots), **changes)


@dataclass
class Lessons:
    """What one pass leaves to the next."""

    points: int
    single: bool
    # Whether truths add and invert as NumPy's do.
    vectorised: bool = False
    # Whether the sampler is for a replay, which hears of every draw.
    traced: bool = False
    # Whether a chain is to run on a ladder, and so needs its log_weight.
    tempered: bool = False
    # What Python worked out, with the operands, so that it does so once. Each function's Liveness is here too, and
    # each part of a function that was compiled for Python to evaluate.
    computed: dict[Any, tuple[Value, Any]] = field(default_factory=dict)
    # Where each known array or list was made, by its id; and the places whose arrays the model goes on to change.
    made_at: dict[int, Any] = field(default_factory=dict)
    changed: set[Any] = field(default_factory=set)
    # States that did not fit the type that the walk or the chain had so far, each with its path.
    states: list[tuple[Value, Path]] = field(default_factory=list)
    # Which of the state's arrays and records may be twins, by their order.
    state_twins: set[tuple[int, int]] = field(default_factory=set)


def both(first: tuple[bool, ...], second: tuple[bool, ...]) -> tuple[bool, ...]:
    """`and`, point by point. Each has a truth for each sweep point, or one for all."""
    size = max(len(first), len(second))
    return tuple(a and b for a, b in zip(first * (size // len(first)), second * (size // len(second)), strict=True))


def whole_type(low: int, high: int) -> str:
    return "int" if INT_RANGE[0] <= low and high <= INT_RANGE[1] else "i64"


def type_for(kind: Kind, varies: bool, low: int = LEAST, high: int = GREATEST) -> str:
    if kind == Kind.BOOL:
        return "Truth" if varies else "bool"
    return "V" if varies else "Real" if kind == Kind.FLOAT else whole_type(low, high)


class Writer:
    def __init__(self, lessons: Lessons, lanes: bool, place: Place) -> None:
        self.lessons = lessons
        self.sampler = Sampler(lessons.single, lanes)
        # The line in hand; and the expressions in hand, through all calls.
        self.place = place
        self.site: tuple[Any, ...] = ()
        # Its ticks put in order the reads and writes of what is mutable, and the starts of branches and loops.
        self.clock = itertools.count(1)
        # How many of each have been written. `checks` counts those of the method in hand.
        self.names = self.labels = 0
        self.draws = self.drawing_loops = self.checks = 0
        # False if some draw is made of more than one of the generator's.
        self.counts_all_draws = True
        # A bound on every whole number that lanes carry round a loop.
        self.reach = 0.0
        # The lengths of parameters that the code has come to depend on.
        self.pinned: frozenset[int] = frozenset()
        # How many times the place in hand is written out, and the functions whose calls it is in.
        self.copies = 1
        self.calls: tuple[Any, ...] = ()
        self.tally_names: dict[Any, str] = {}
        self.begin_method()

    def begin_method(self) -> None:
        self.top = Block()
        self.arrays = self.top.add_block()
        self.block = self.top
        self.path = Path()
        self.reachable = True
        self.checks = 0
        # The places that paths are heading for, the innermost last.
        self.joins: list[Any] = []
        # The states that a walk pushes, each with its path, the place for its code and the handle of the stack.
        self.pushes: list[tuple[Value, Path, Block, str]] = []
        # For each loop around here, the time at which it began, and the most turns that it takes.
        self.loops: list[tuple[int, float]] = []

    # Lines.

    def name(self, letter: str = "v") -> str:
        self.names += 1
        if self.names > _MOST_LINES:
            raise Refusal(f"the model has over {_MOST_LINES:,} operations when written out; put some of it in a loop")
        return f"{letter}{self.names}"

    def line(self, text: str) -> None:
        self.block.items.append(text)

    def let(self, like: Random, constant: bool = True) -> Random:
        """Gives a name to the value of `like.code`."""
        name = self.name()
        self.block.items.append(Declaration(like.type, name, like.code, constant))
        return replace(like, code=name)

    def real(self, code: str, *operands: Random) -> Random:
        return self.let(Random(code, Kind.FLOAT, type_for(Kind.FLOAT, any(each.varies for each in operands))))

    def truth(self, code: str, *operands: Random) -> Random:
        return self.let(random_truth(code, type_for(Kind.BOOL, any(each.varies for each in operands))))

    @contextlib.contextmanager
    def within(self, block: Block, path: Path | None = None) -> Iterator[None]:
        """Writes there for a while; and with a path, as if on that."""
        outer_block, outer_path = self.block, self.path
        self.block, self.path = block, path or self.path
        try:
            yield
        finally:
            self.block = outer_block
            if path is not None:
                self.path = outer_path

    def checkpoint(self) -> Callable[[], None]:
        """Returns a function that takes back all that is written from now on."""
        sampler = self.sampler
        lists: list[list[Any]] = [self.block.items, self.arrays.items, self.joins, self.loops, self.pushes]
        lists += [sampler.numbers, sampler.handles, sampler.faults, *(join.arrivals for join in self.joins)]
        lengths = [len(each) for each in lists]
        state = dict(vars(self), path=self.path.fork())

        def take_back() -> None:
            for each, length in zip(lists, lengths, strict=True):
                del each[length:]
            vars(self).update(state, path=state["path"].fork())

        return take_back

    def needs_scalars(self, reason: str) -> None:
        if self.sampler.lanes:
            raise NeedsScalar(reason)

    # Members.

    def number(self, fixed: Fixed, type: str, values: list[Any]) -> str:
        return f"p{self._member(self.sampler.numbers, fixed, type, lambda: values)}"

    def handle(self, key: Any, type: str, tables: Callable[[], list[dict[str, Any]]]) -> str:
        """With the key None, each call makes a new one."""
        return f"h{self._member(self.sampler.handles, key, type, tables)}"

    @staticmethod
    def _member(members: list[Member], key: Any, type: str, values: Callable[[], list[Any]]) -> int:
        for number, member in enumerate(members):
            if key is not None and member.key is key and member.type == type:
                return number
        members.append(Member(key, type, values()))
        return len(members) - 1

    def lift(self, value: Value, least: Kind = Kind.BOOL) -> Random:
        """A number as an operand of at least that kind. A known one becomes a literal or a member."""
        own = kind_of(value)
        if own is None:
            raise Refusal(f"this needs a number, and has {describe(value)}")
        kind = max(own, least)
        if isinstance(value, Random):
            return self.widen(value, kind)
        values = self._numbers_in(value) if isinstance(value, Fixed) else [value]
        if kind == Kind.FLOAT:
            reals = [math.nan if each is None else float(each) for each in values]
            return Random(
                self.number(value, "Real", reals) if isinstance(value, Fixed) else _real(reals[0]), kind, "Real"
            )
        wholes = [int(each or 0) for each in values]
        low, high, magnitude = min(wholes), max(wholes), max(map(abs, wholes))
        if magnitude > GREATEST:
            raise Refusal(f"whole numbers have 64 bits here, and {max(wholes, key=abs)} needs more; use a float")
        if isinstance(value, Fixed):
            small = INT_RANGE if whole_type(low, high) == "int" else (LEAST, GREATEST)
            low, high = (0, 1) if kind == Kind.BOOL else small
        type = type_for(kind, False, low, high)
        if isinstance(value, Fixed):
            code = self.number(value, type, wholes)
        else:
            code = str(bool(low)).lower() if kind == Kind.BOOL else f"({low})" if low < 0 else str(low)
        return Random(code, kind, type, low, high, magnitude)

    def _numbers_in(self, fixed: Fixed) -> list[Any]:
        """With None where it is no number, which only a point that never comes here may be."""
        numbers = [each if kind_of_plain(each) is not None else None for each in fixed.values]
        wrong = tuple(
            number is None and not isinstance(each, Failed) for number, each in zip(numbers, fixed.values, strict=True)
        )
        if any(reached := both(wrong, self.path.live)):
            raise Refusal(f"this needs a number, and has {describe(fixed.at(reached.index(True)))}")
        return numbers

    def lift_whole(self, value: Value, what: str) -> Random:
        if isinstance(value, Fixed) and all(each is None for each in examples(value)):
            value = Fixed([0])
        if kind_of(value) not in (Kind.BOOL, Kind.INT):
            raise Refusal(f"{what} must be a whole number, not {describe(value)}; // and int() give one")
        return self.lift(value, Kind.INT)

    def widen(self, value: Random, kind: Kind, varies: bool = False) -> Random:
        """As an operand of that kind; and with `varies`, as one that has a value in each lane."""
        type = type_for(kind, varies or value.varies, value.low, value.high)
        if kind == value.kind and value.varies == (varies or value.varies):
            return value
        if type == "V" and kind == Kind.INT and not value.varies:
            self.check_magnitude(value.magnitude)
        if value.type == "Truth":
            code = f"mc::select({value.code}, Real(1), Real(0))"
        else:
            code = value.code if type == value.type else f"{type}({value.code})"
        return replace(value, code=code, kind=kind, type=type)

    def check_magnitude(self, magnitude: float) -> None:
        """Lanes hold whole numbers as floats, which is exact only so far."""
        if magnitude > (2**24 if self.lessons.single else 2**53):
            raise NeedsScalar("a whole number that depends on the draws could grow too large")

    # Faults.

    def check(self, bad: Random | bool, type: type[Exception], message: str) -> None:
        """Where `bad` holds, the sample fails. It goes on all the same, so what follows must be safe."""
        fault = Fault(self.place, type, message)
        if fault not in self.sampler.faults:
            self.sampler.faults.append(fault)
        self.checks += 1
        terms = [
            self.widen(each, Kind.BOOL, self.sampler.lanes).code for each in (self.lift(bad), self.path.mask) if each
        ]
        number = self.sampler.faults.index(fault) + 1
        self.line(f"failed = mc::select({' && '.join(terms)} && failed == 0, Real({number}), failed);")

    def fail_at(self, points: tuple[bool, ...], error: Exception) -> None:
        """Python raises this at those points, if it comes here. It is raised now, unless that is left to chance."""
        if not any(both(points, self.path.live)):
            return
        by_chance = self.path.chance != 0 and isinstance(
            error, ArithmeticError | LookupError | ValueError | UnboundLocalError
        )
        if not by_chance:
            raise error
        self.check(self.lift(Fixed(list(points))), type(error), str(error))

    # What changes in place.

    def new_record(self, type: type, items: dict[Any, Value]) -> Record:
        record = Record(type, tuple(items))
        self.path.slots.update({(record, key): item for key, item in items.items()})
        return record

    def new_list(self, items: Iterable[Value]) -> Record:
        return self.new_record(list, dict(enumerate(items)))

    def items_of(self, record: Record) -> dict[Any, Value]:
        self.note_read(record)
        return {key: self.path.slots[record, key] for key in record.keys}

    def note_read(self, thing: Mutable) -> None:
        if thing in self.path.stale:
            raise Refusal(SHARED)
        thing.last_read = next(self.clock)


def _real(number: float) -> str:
    if math.isnan(number):
        return "Real(not_a_number)"
    return f"Real({'-' if number < 0 else ''}infinity)" if math.isinf(number) else f"Real({number!r})"
