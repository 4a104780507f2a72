"""A whole model as a sampler: its methods, its state, and the passes that it takes."""

import functools
import inspect
import itertools
import linecache
import math
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from .._errors import TranslationError
from .._outputs import Tally
from .arrays import build, offset_of, strides_in_order
from .code import render
from .draws import declare_tally, name_tally
from .inputs import Transform, draw_inputs
from .outputs import write_outputs
from .sampler import Place, Sampler
from .sharing import add_twins
from .source import place_of
from .statements import Frame
from .values import (
    CONTEXT,
    NOTHING,
    Array,
    Fixed,
    Kind,
    Mutable,
    NeedsScalar,
    Record,
    Refusal,
    Restart,
    Store,
    Value,
    changed_part,
    kind_of,
)
from .variables import Pair, Variables
from .writer import Lessons, Writer

Writing = Callable[[Writer], None]

_MOST_PASSES = 200
_CHANGED_IN_PLACE = (
    ". An array or a list that the model changes in place counts as depending on them; if it does not, have a function "
    "outside the model make it"
)


def at_line(place: Place, text: str) -> str:
    quoted = linecache.getline(*place).strip()
    return f"{place[0]}:{place[1]}: {text}" + (f"\n    {quoted}" if quoted else "")


def translate(write: Writing, lessons: Lessons, in_lanes: bool) -> Sampler:
    """With `in_lanes` it tries those first. Raises TranslationError, or what the model itself raises."""
    why_scalar = ""
    for _ in range(_MOST_PASSES):
        w = Writer(lessons, in_lanes and not why_scalar, ("", 0))
        try:
            with np.errstate(all="ignore"):
                write(w)
        except NeedsScalar as reason:
            why_scalar = at_line(w.place, str(reason))
        except Restart:
            continue
        except Refusal as reason:
            hint = _CHANGED_IN_PLACE if lessons.changed and "the draws" in str(reason) else ""
            raise TranslationError(at_line(w.place, f"{reason}{hint}")) from None
        except Exception as error:
            error.add_note(at_line(w.place, "while the model was translated"))
            raise
        else:
            w.sampler.why_scalar = why_scalar
            # This decides which draws a sample gets, so it must never change.
            w.sampler.long_samples = w.draws > 8 or w.drawing_loops > 0
            if w.sampler.kind == "sample" and w.counts_all_draws and w.drawing_loops == 0 and w.draws <= 16:
                w.sampler.fixed_draws = w.draws
            return w.sampler
    raise TranslationError(at_line(w.place, "the state changes its type or its shape with every step"))


def _call(w: Writer, function: types.FunctionType, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    w.place = place_of(function)
    w.site = (function,)
    frame = Frame(w, function, frozenset(), None)
    return frame.inline(function, arguments, keywords)


def _end_method(w: Writer, heading: str, result: str = "") -> None:
    lines = ["using V = Value<decltype(s)>;"]
    if w.sampler.lanes:
        lines.append("using Truth = TruthOf<V>;")
    if w.checks:
        lines.append("V failed = 0;")
        w.line("raise_fault(s, failed);")
    if result:
        w.line(f"return {result};")
    lead = "".join(f"    {line}\n" for line in lines)
    w.sampler.methods.append(f"  MC_HD {heading} const {{\n{lead}{render(w.top, 2)}  }}\n")


def _declare_tallies(w: Writer, tallies: dict[str, Tally]) -> None:
    for name, tally in tallies.items():
        name_tally(w, tally, name)
        declare_tally(w, tally)


def sample_model(function: types.FunctionType, parameters: dict[str, Value], tallies: dict[str, Tally]) -> Writing:
    def write(w: Writer) -> None:
        w.place = place_of(function)
        _declare_tallies(w, tallies)
        returned = _call(w, function, [CONTEXT], parameters)
        _end_method(w, "auto operator()(auto& s)", write_outputs(w, returned))

    return write


def propagation(
    function: types.FunctionType, parameters: dict[str, Value], inputs: dict[str, list[Transform]], factor: Any
) -> Writing:
    def write(w: Writer) -> None:
        w.lessons.vectorised = True
        w.sampler.draw_names = list(inputs)
        returned = _call(w, function, [], parameters | draw_inputs(w, inputs, factor))
        _end_method(w, "auto operator()(auto& s)", write_outputs(w, returned))

    return write


def _logarithm(w: Writer, value: Value) -> str:
    """The C++ of a log weight or a log density, which is NaN if the call has failed."""
    code = w.lift(value, Kind.FLOAT).code
    return f"failed == 0 ? double({code}) : not_a_number" if w.checks else code


def posterior_model(
    density: tuple[types.FunctionType, dict[str, Value]],
    measure: tuple[types.FunctionType, dict[str, Value]] | None,
    shapes: dict[str, tuple[int, ...]],
    coordinates: list[tuple[float, float, float]],
) -> Writing:
    """Each function comes with its parameters. It is called with those of the `shapes` that it names."""

    def read_coordinates(w: Writer) -> dict[str, Value]:
        def read(first: int, at: tuple[Value, ...]) -> Value:
            return w.real(f"x[{w.lift_whole(offset_of(w, layout, at), '').code} + {first}]")

        values, first = {}, 0
        for name, shape in shapes.items():
            layout = Array(Store(Kind.FLOAT, ""), shape, strides_in_order(shape) if shape else ())
            values[name] = build(w, shape, functools.partial(read, first), Kind.FLOAT) if shape else read(first, ())
            first += math.prod(shape)
        return values

    def call(w: Writer, function: types.FunctionType, parameters: dict[str, Value]) -> Value:
        named = inspect.signature(function).parameters
        return _call(w, function, [], parameters | {k: v for k, v in read_coordinates(w).items() if k in named})

    def write(w: Writer) -> None:
        w.place = place_of(density[0])
        w.needs_scalars("it is a posterior")
        w.sampler.kind, w.sampler.coordinates = "chain", coordinates
        _end_method(w, "double log_density(const auto& x, auto& s)", _logarithm(w, call(w, *density)))
        w.begin_method()
        returned = call(w, *measure) if measure else w.new_record(dict, read_coordinates(w))
        _end_method(w, "auto measure(const auto& x, auto& s)", write_outputs(w, returned))

    return write


class _Steps:
    """A walk or a chain. Its state is declared from what the first method returns, and from any state that did not fit
    that in an earlier pass."""

    def __init__(self, w: Writer, kind: str, cls: Any, instance: Fixed) -> None:
        self.w, self.kind, self.cls, self.instance = w, kind, cls, instance

    def write(self) -> None:
        w, first = self.w, "start" if self.kind == "walk" else "init"
        w.line("State state{};")
        value = _call(w, getattr(self.cls, first), [self.instance, CONTEXT], {})
        self.examples = [(value, w.path.fork()), *w.lessons.states]
        self.variables = Variables(w, state="state")
        self.state = self.variables.declare(self.examples)
        w.sampler.state = self.variables.members
        self._keep(value)
        self._end(f"State {first}(auto& s)", "state")

        value = self._call_with_state("step")
        if self.kind == "chain":
            self._keep(self.state if value is None else value)
            self._end("void step(State& state, auto& s)")
        else:
            if not isinstance(value, tuple) or len(value) != 2 or kind_of(value[1]) is None:
                raise Refusal("a walk's step returns its next state, and whether it goes on: `return state, alive`")
            goes_on = w.let(w.lift(Frame(w, self.cls.step, frozenset(), None).truth(value[1]), Kind.BOOL))
            self._keep(value[0])
            self._end(
                "bool step(State& state, auto& s)", f"{goes_on.code} && failed == 0" if w.checks else goes_on.code
            )

        value = self._call_with_state("measure")
        self._end("auto measure(State& state, auto& s)", write_outputs(w, value))
        if w.lessons.tempered and self.kind == "chain" and hasattr(self.cls, "log_weight"):
            w.sampler.tempers = True
            self._end("double log_weight(State& state, auto& s)", _logarithm(w, self._call_with_state("log_weight")))
        for handle in w.sampler.handles:
            if handle.type == "Secondaries<State>":
                handle.values[0]["item_bytes"] = w.sampler.state_bytes()

    def _call_with_state(self, name: str) -> Value:
        self.w.begin_method()
        self.w.path.slots |= self.variables.slots | {(self, "state"): self.state}
        parts = self._parts()
        add_twins(self.w, self.w.path, {(parts[i], parts[j]) for i, j in self.w.lessons.state_twins})
        return _call(self.w, getattr(self.cls, name), [self.instance, CONTEXT, self.state], {})

    def _parts(self) -> list[Mutable]:
        return [changed_part(each) for each in self.variables.declared() if isinstance(each, Array | Record)]

    def _note_twins(self, pairs: list[Pair]) -> None:
        """Parts of the state that Python would have as one object are twins in every later call."""
        w, parts = self.w, self._parts()
        copies = [(changed_part(one), changed_part(other)) for one, other in pairs if isinstance(one, Array | Record)]
        sources = [(copy, each if getattr(each, "known", None) is None else each.known) for copy, each in copies]
        twins = set()
        for (first, one), (second, other) in itertools.combinations(sources, 2):
            if one is other or (isinstance(one, Mutable) and any(other is each for each in w.path.twins_of(one))):
                twins.add((parts.index(first), parts.index(second)))
        for _, source in sources:
            if isinstance(source, Mutable):
                w.note_read(source)
        if not twins <= w.lessons.state_twins:
            w.lessons.state_twins |= twins
            raise Restart

    def _keep(self, value: Value, variables: Variables | None = None, target: Value = NOTHING) -> None:
        """Assigns the value to the state; or to a `target` that `variables` declared, for s.push."""
        w, variables = self.w, variables or self.variables
        pairs = variables.pairs(self.state if target is NOTHING else target, value)
        if pairs is None:
            w.lessons.states.append((value, w.path.fork()))
            w.lessons.state_twins.clear()
            # Say so now if the two can never be one type, while the line is that of the step.
            Variables(w, state="state").declare([*self.examples, w.lessons.states[-1]])
            raise Restart
        if target is not NOTHING and any(isinstance(each, Array) and each.store.in_scratch for each, _ in pairs):
            raise Refusal("a state that is pushed may hold only small arrays of constant length")
        if target is NOTHING:
            self._note_twins(pairs)
        variables.assign(pairs, at_once=True)

    def _end(self, heading: str, result: str = "") -> None:
        w = self.w
        for value, path, block, handle in w.pushes:
            with w.within(block, path):
                w.line("State pushed{};")
                variables = Variables(w, state="pushed")
                self._keep(value, variables, variables.declare(self.examples))
                w.line(f"s.push({handle}, pushed);")
        _end_method(w, heading, result)


def stepping_model(kind: str, cls: Any, instance: Fixed, tallies: dict[str, Tally]) -> Writing:
    def write(w: Writer) -> None:
        w.place = place_of(cls.step)
        w.needs_scalars(f"it is a {kind}")
        w.sampler.kind = kind
        _declare_tallies(w, tallies)
        _Steps(w, kind, cls, instance).write()

    return write
