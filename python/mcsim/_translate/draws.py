"""The methods of a model's `s`. mcsim.Draws has the same ones, for a replay."""

import inspect
import operator
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._draws import Direction2, Direction3, Draws
from .._outputs import Tally
from .arrays import build, shape_from
from .functions import OF_ELEMENTS
from .known import compute, constant, is_known, per_point
from .numbers import binary, whole
from .reductions import REDUCTIONS
from .sequences import get_item, to_array
from .values import (
    GREATEST,
    Array,
    Kind,
    NeedsScalar,
    Random,
    Refusal,
    Sequence,
    Value,
    describe,
    example_of,
    examples,
    kind_of,
)
from .views import broadcast_shape, item_at
from .whole_arrays import elementwise
from .writer import Writer, type_for

_TOO_FEW = "s.integer needs an n of at least 1"
_BAD_WEIGHTS = "the weights of s.discrete must be a list of finite numbers, not negative, and not all zero"


def heard(w: Writer, code: str) -> str:
    """The C++ of a draw, made so that a replay hears of its value."""
    return f"variate(s, {code})" if w.lessons.traced else code


def take(w: Writer, code: str, kind: Kind = Kind.FLOAT, *bounds: int) -> Random:
    """Makes one draw. Any `bounds` are its low, its high and its magnitude, as `Random` has them."""
    if w.path.mask is not None:
        raise NeedsScalar("whether a draw is made depends on other draws")
    w.draws += 1
    return w.let(Random(code, kind, type_for(kind, w.sampler.lanes, *bounds[:2]), *bounds))


def _is(value: Value, number: float) -> bool:
    return isinstance(value, int | float) and value == number


def _scaled(w: Writer, offset: Value, scale: Value, draw: Value) -> Value:
    scaled = draw if _is(scale, 1) else binary(w, operator.mul, scale, draw)
    return scaled if _is(offset, 0) else binary(w, operator.add, offset, scaled)


def _uniform(w: Writer, low: Value, high: Value) -> Value:
    return _scaled(w, low, binary(w, operator.sub, high, low), take(w, heard(w, "s.uniform()")))


def _normal(w: Writer, mean: Value, sd: Value) -> Value:
    return _scaled(w, mean, sd, take(w, heard(w, "s.normal()")))


def _varies(w: Writer, name: str) -> None:
    w.needs_scalars(f"s.{name} takes a varying number of draws")
    w.counts_all_draws = False


def _of_reals(name: str, w: Writer, *parameters: Value) -> Random:
    if name != "bernoulli":
        _varies(w, name)
    code = heard(w, f"s.{name}({', '.join(w.lift(each, Kind.FLOAT).code for each in parameters)})")
    return take(w, code, Kind.BOOL, 0, 1, 1) if name == "bernoulli" else take(w, code)


def _count(name: str, w: Writer, *parameters: Value) -> Random:
    """It comes as a double in either precision, and is NaN for a bad parameter."""
    _varies(w, name)
    w.draws += 1
    drawn = w.let(
        Random(f"s.{name}({', '.join(w.lift(each, Kind.INT).code for each in parameters)})", Kind.FLOAT, "double")
    )
    w.check(w.truth(f"!({drawn.code} >= 0)"), ValueError, f"a parameter of s.{name} is out of its range")
    return whole(w, heard(w, f"{drawn.code} >= 0 ? i64({drawn.code}) : i64(0)"), 0, GREATEST)


def _integer(w: Writer, n: Value) -> Random:
    w.needs_scalars("s.integer gives a whole number")
    end = w.lift_whole(n, "the n of s.integer")
    if not isinstance(n, Random):
        compute(w, _at_least_one, n)
    elif end.low < 1:
        w.check(w.truth(f"{end.code} < 1"), ValueError, _TOO_FEW)
    drawn = take(w, heard(w, f"s.integer({end.type}({end.code}))"), Kind.INT, 0, max(end.high - 1, 0))
    return replace(drawn, below=None if isinstance(n, Random) else n)


def _at_least_one(n: int) -> None:
    if n < 1:
        raise ValueError(_TOO_FEW)


def _weights_table(weights: Any) -> dict[str, Any]:
    given = np.array(weights, float)
    if given.ndim != 1 or not (0 < given.sum() < np.inf and given.min() >= 0):
        raise ValueError(_BAD_WEIGHTS)
    return {"kind": "discrete", "weights": given.data}


def _by_drawn_weights(w: Writer, weights: Array, size: Value) -> Value:
    """The first index whose running sum reaches a uniform share of the total, which a weight of 0 never is."""
    if len(weights.shape) != 1:
        raise Refusal(_BAD_WEIGHTS)
    sums = REDUCTIONS["numpy.cumsum"](w, weights)
    total, least = w.lift(get_item(w, sums, -1), Kind.FLOAT), w.lift(REDUCTIONS["numpy.min"](w, weights), Kind.FLOAT)
    is_bad = w.truth(f"!({total.code} > 0 && {total.code} < Real(infinity) && {least.code} >= 0)")
    w.check(is_bad, ValueError, _BAD_WEIGHTS)

    def draw() -> Random:
        share = binary(w, operator.mul, take(w, "s.uniform()"), total)
        short = elementwise(w, partial(binary, w, operator.gt, share), sums)
        index = w.lift_whole(REDUCTIONS["numpy.count_nonzero"](w, short), "")
        return whole(w, heard(w, index.code), 0, index.high)

    return _shaped(w, draw, size)


def _discrete(w: Writer, weights: Value, size: Value) -> Value:
    w.needs_scalars("s.discrete gives a whole number")
    if not is_known(w, weights):
        return _by_drawn_weights(w, to_array(w, weights), size)
    tables = per_point(w, _weights_table, _weights_table([1]), weights)
    handle, count = w.handle(None, "Discrete", lambda: tables), compute(w, len, weights)
    high = max(w.lift_whole(count, "").high - 1, 0)
    return _shaped(w, lambda: replace(take(w, heard(w, f"s.discrete({handle})"), Kind.INT, 0, high), below=count), size)


def _direction(like: Any, name: str, w: Writer) -> Value:
    drawn = take(w, f"s.{name}()")
    if name == "sphere":
        w.counts_all_draws = False
    # The declaration that was just written is of a direction, and not of a number.
    w.block.items[-1].type = f"{like.__name__}<V>"  # type: ignore[union-attr]
    return like(*(w.real(heard(w, f"{drawn.code}.{axis}"), drawn) for axis in like._fields))


def _whole(name: str, high: int, w: Writer) -> Random:
    w.needs_scalars(f"s.{name} gives a whole number")
    if name == "word":
        w.draws += 1
    return whole(w, heard(w, f"i64(s.{name}())"), 0, high)


def _shaped(w: Writer, draw: Callable[..., Value], size: Value, *parameters: Value) -> Value:
    """One draw; or an array of them, if there is a size or a parameter is an array."""
    if size is None:
        return elementwise(w, draw, *parameters)
    values = [each if kind_of(each) is not None else to_array(w, each) for each in parameters]
    shape = broadcast_shape(w, [shape_from(w, size), *(each.shape for each in values if isinstance(each, Array))])
    return build(w, shape, lambda at: draw(*(item_at(w, each, at) for each in values)))


def _motion_table(steps: Any, factors: int, correlations: Any) -> dict[str, Any]:
    matrix = np.array([] if correlations is None else correlations, float)
    if correlations is not None and matrix.shape != (factors, factors):
        raise ValueError(f"s.path has {factors} factors, so its correlations must be {factors} by {factors}")
    table = {"kind": "brownian", "factors": factors, "correlations": matrix.ravel().data}
    if np.ndim(steps) > 0:
        return table | {"dates": np.array(steps, float).data}
    if not 0 <= operator.index(steps) < 2**31:
        raise ValueError(f"s.path cannot take {steps} steps")
    return table | {"steps": steps}


def _path(w: Writer, steps: Value, factors: Value, correlations: Value) -> Sequence:
    count = constant(factors, "the number of factors")
    if not 1 <= count <= 16:
        raise Refusal("s.path has from 1 to 16 factors")
    if not is_known(w, steps, correlations):
        raise Refusal("the steps and correlations of s.path cannot depend on the draws; take s.normal() in a loop")
    tables = per_point(w, _motion_table, _motion_table(0, count, None), steps, count, correlations)
    handle, normals = w.handle(None, f"Brownian<Real, {count}>", lambda: tables), [w.name("z") for _ in range(count)]

    def item(_: Value) -> Value:
        drawn = tuple(take(w, heard(w, name)) for name in normals)
        return drawn if count > 1 else drawn[0]

    opening = f"s.path({handle}, [&](int {{i}}, {', '.join(f'const V& {name}' for name in normals)})"
    return Sequence(steps if kind_of(steps) is not None else compute(w, len, steps), item, opening=opening)


def name_tally(w: Writer, value: Value, name: str) -> None:
    """If the value is a tally that has no name yet, it gets this one."""
    example = example_of(value)
    if isinstance(example, Tally):
        w.tally_names.setdefault(example, example.name or name)


def _tally_table(tally: Tally, name: str) -> dict[str, Any]:
    axes = {axis: edges.data for axis, edges in tally.axes.items()}
    return {"kind": "tally", "name": name, "density": tally.density, "axes": axes}


def declare_tally(w: Writer, tally: Value) -> tuple[str, int]:
    """Its handle, and how many axes it has."""
    example = example_of(tally)
    if not isinstance(example, Tally):
        raise Refusal(f"s.score needs an mc.Tally first, and has {describe(tally)}")
    if not (name := w.tally_names.get(example, example.name)):
        raise Refusal('this tally has no name; give it one, as mc.Tally(name="dose", ...)')
    w.needs_scalars("it has a tally")
    tables = [_tally_table(each, name) for each in examples(tally)]
    handle = w.handle(sys.intern(name), f"Tally<{len(example.axes)}>", lambda: tables)
    if w.sampler.handles[int(handle[1:])].values[0] != tables[0]:
        raise Refusal(f"two different tallies are named {name}; give each a name=")
    return handle, len(example.axes)


def _score(w: Writer, tally: Value, place: tuple[Value, ...], weight: Value) -> None:
    handle, axes = declare_tally(w, tally)
    numbers = (*place, weight)[: axes + 1] if _is(weight, 1) and len(place) <= axes + 1 else (*place, weight)
    if len(numbers) != axes + 1:
        raise Refusal(f"s.score takes a coordinate for each of this tally's {axes} axes, and then may take a weight")
    w.line(f"s.score({handle}, {', '.join(w.lift(each, Kind.FLOAT).code for each in numbers)});")


def _weight(w: Writer, factor: Value) -> None:
    if w.sampler.kind == "chain":
        raise Refusal("a chain's steps cannot have weights; measure the weight as an output, and derive a ratio")
    if kind_of(factor) is None:
        raise Refusal(f"s.weight needs one number, and has {describe(factor)}")
    if w.path.mask is not None:
        raise NeedsScalar("whether the weight changes depends on the draws")
    w.sampler.weighs = True
    w.line(f"s.weight({w.lift(factor, Kind.FLOAT).code});")


def _push(w: Writer, state: Value, room: Value) -> None:
    if w.sampler.kind != "walk" or not is_known(w, room):
        raise Refusal("s.push is for a walk's start and step, and its room cannot depend on the draws")
    tables = [{"kind": "secondaries", "size": operator.index(constant(room, "the room of s.push"))}]
    handle = w.handle(_push, "Secondaries<State>", lambda: tables)
    w.pushes.append((state, w.path.fork(), w.block.add_block(""), handle))


_VARIATES: dict[str, Callable[..., Value]] = {
    "uniform": _uniform,
    "normal": _normal,
    "exponential": lambda w, mean: _scaled(w, 0, mean, take(w, heard(w, "s.exponential()"))),
    "lognormal": lambda w, mu, sigma: OF_ELEMENTS["numpy.exp"](w, _normal(w, mu, sigma)),
    **{name: partial(_of_reals, name) for name in ("bernoulli", "gamma", "beta", "student_t")},
    **{name: partial(_count, name) for name in ("poisson", "binomial")},
    "integer": _integer,
}
_OTHERS: dict[str, Callable[..., Value]] = {
    "discrete": _discrete,
    "circle": partial(_direction, Direction2, "circle"),
    "sphere": partial(_direction, Direction3, "sphere"),
    "word": partial(_whole, "word", 2**32 - 1),
    "index": partial(_whole, "index", GREATEST),
    "path": _path,
    "score": _score,
    "weight": _weight,
    "push": _push,
}
NAMES = [*_VARIATES, *_OTHERS]


def call_context(w: Writer, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    signature = inspect.signature(getattr(Draws, name))
    try:
        bound = signature.bind(None, *arguments, **keywords)
    except TypeError as error:
        raise Refusal(f"s.{name} takes ({', '.join(list(signature.parameters)[1:])}): {error}") from None
    bound.apply_defaults()
    values = list(bound.arguments.values())[1:]
    if name in _OTHERS:
        return _OTHERS[name](w, *values)
    return _shaped(w, partial(_VARIATES[name], w), values[-1], *values[:-1])
