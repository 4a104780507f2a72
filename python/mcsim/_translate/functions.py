"""The functions of `math`, NumPy, `scipy.special` and Python itself on single numbers, by name."""

import math
import operator
from collections.abc import Callable
from functools import partial, reduce

from .known import compute, constant, is_known
from .numbers import alike, binary, common_kind, negation, select, to_whole, truth_of, unary, whole, widest
from .values import Kind, Random, Value, examples, kind_of
from .writer import Writer, type_for

Function = Callable[..., Value]


def _real(pattern: str) -> Function:
    """`pattern` is C++, with a place for each operand."""

    def call(w: Writer, *values: Value) -> Random:
        if len(values) != (2 if "{1}" in pattern else 1):
            raise TypeError("wrong number of arguments")
        operands = alike(w, values, Kind.FLOAT)
        type = type_for(Kind.FLOAT, any(each.varies for each in operands))
        codes = [each.code if each.type == type else f"V({each.code})" for each in operands]
        return w.real(pattern.format(*codes), *operands)

    return call


def _from_library(name: str, operands: int = 1) -> Function:
    """For what mc:: lacks, and every C library gives exactly."""
    return _real(
        f"each_lane([](auto... x) {{{{ return std::{name}(x...); }}}}, {'{0}, {1}' if operands == 2 else '{0}'})"
    )


def _rounding(function: Function, gives_whole: bool) -> Function:
    def call(w: Writer, value: Value) -> Value:
        if kind_of(value) != Kind.FLOAT:
            return w.lift(value, Kind.INT)
        return to_whole(w, function(w, value)) if gives_whole else function(w, value)

    return call


def _numpy_round(w: Writer, value: Value, decimals: Value = 0) -> Value:
    places = constant(decimals, "the number of decimals")
    if places == 0:
        return _rounding(_rint, gives_whole=False)(w, value)
    scale = 10.0 ** abs(places)  # which is exact, where 10**-n is not
    if places < 0:
        return binary(w, operator.mul, _rint(w, binary(w, operator.truediv, value, scale)), scale)
    return binary(w, operator.truediv, _rint(w, binary(w, operator.mul, value, scale)), scale)


def extreme(w: Writer, name: str, first: Value, second: Value) -> Value:
    """Python's min or max: the first, unless the second beats it."""
    if is_known(w, first, second):
        return compute(w, max if name == "max" else min, first, second)
    if common_kind(first, second) == Kind.BOOL:
        return binary(w, operator.or_ if name == "max" else operator.and_, first, second)
    a, b = alike(w, (first, second))
    code = f"mc::{name}({a.code}, {b.code})"
    if a.kind == Kind.FLOAT:
        return w.real(code, a, b)
    pick = max if name == "max" else min
    return whole(w, code, pick(a.low, b.low), pick(a.high, b.high), widest(w, [a, b]), a.varies)


def _numpy_extreme(name: str, w: Writer, first: Value, second: Value) -> Value:
    """A NaN in either comes through."""
    if not isinstance(first, Random):
        first, second = second, first
    result = extreme(w, name, first, second)
    # A parameter is never NaN, but what is worked out from one may be.
    may_be_nan = kind_of(second) == Kind.FLOAT and any(isinstance(x, Random) or x != x for x in examples(second))
    return select(w, _is_nan(w, second), second, result) if may_be_nan else result


maximum, minimum = partial(_numpy_extreme, "max"), partial(_numpy_extreme, "min")


def _ignoring_nan(name: str, w: Writer, first: Value, second: Value) -> Value:
    return select(w, _is_nan(w, first), second, select(w, _is_nan(w, second), first, extreme(w, name, first, second)))


def _clip(w: Writer, a: Value, a_min: Value = None, a_max: Value = None, **ends: Value) -> Value:
    a_min, a_max = ends.pop("min", a_min), ends.pop("max", a_max)
    if ends:
        raise TypeError("unknown argument")
    raised = a if a_min is None else maximum(w, a, a_min)
    return raised if a_max is None else minimum(w, raised, a_max)


def _log_of_sum(w: Writer, first: Value, second: Value) -> Value:
    """log(exp(first) + exp(second)), which does not overflow. Equal infinities have no difference."""
    gap = select(w, binary(w, operator.eq, first, second), 0.0, binary(w, operator.sub, first, second))
    return binary(w, operator.add, maximum(w, first, second), _real("mc::log1p(mc::exp(-mc::abs({0})))")(w, gap))


def _is_nan(w: Writer, x: Value) -> Value:
    return binary(w, operator.ne, x, x)


def _sign(w: Writer, x: Value) -> Value:
    return select(w, binary(w, operator.gt, x, 0), 1, select(w, binary(w, operator.lt, x, 0), -1, x))


def _log(w: Writer, x: Value, base: Value = None) -> Value:
    if base is None:
        return _natural_log(w, x)
    logs = [compute(w, math.log, each) if is_known(w, each) else _natural_log(w, each) for each in (x, base)]
    return binary(w, operator.truediv, *logs)


def _size_is(comparison: Function, w: Writer, x: Value) -> Value:
    return binary(w, comparison, unary(w, operator.abs, w.lift(x, Kind.FLOAT)), math.inf)


def _logical(function: Function, w: Writer, first: Value, second: Value) -> Value:
    return binary(w, function, truth_of(w, first), truth_of(w, second))


def _hypot(w: Writer, *values: Value) -> Value:
    return reduce(partial(_real("library::hypot({0}, {1})"), w), values) if len(values) > 1 else _fabs(w, *values)


def _operator(function: Function) -> Function:
    return lambda w, first, second: binary(w, function, first, second, of_array=True)


def _scaled(factor: float) -> Function:
    return lambda w, x: binary(w, operator.mul, x, factor)


def to_float(w: Writer, x: Value) -> Value:
    return compute(w, float, x) if is_known(w, x) else w.lift(x, Kind.FLOAT)


def _to_int(w: Writer, x: Value) -> Value:
    return compute(w, int, x) if is_known(w, x) else _rounding(lambda _, real: real, gives_whole=True)(w, x)


CONVERSIONS: dict[Kind, Function] = {Kind.BOOL: truth_of, Kind.INT: _to_int, Kind.FLOAT: to_float}

_natural_log, _fabs, _rint = _real("mc::log({0})"), _real("mc::abs({0})"), _from_library("rint")
_ROUNDING = {"floor": _real("mc::floor({0})"), "ceil": _real("mc::ceil({0})"), "trunc": _from_library("trunc")}
_INVERSES = {name: _real(f"mc::{name}({{0}})") for name in ("asin", "acos", "atan")}
_INVERSES["atan2"] = _real("mc::atan2({0}, {1})")

# What `math` and NumPy both have, under one name.
_SHARED: dict[str, Function] = {
    **{
        name: _real(f"mc::{name}({{0}})") for name in "exp expm1 log1p sqrt sin cos tan sinh cosh tanh erf erfc".split()
    },
    "log2": _real("library::log2({0})"),
    "log10": _real("library::log10({0})"),
    "copysign": _from_library("copysign", 2),
    "exp2": _real("mc::pow(Real(2), {0})"),
    "fabs": _fabs,
    "hypot": _hypot,
    "radians": _scaled(math.pi / 180),
    "degrees": _scaled(180 / math.pi),
    "isnan": _is_nan,
    "isinf": partial(_size_is, operator.eq),
    "isfinite": partial(_size_is, operator.lt),
}

_OPERATORS = {
    "add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "divide": operator.truediv,
    "floor_divide": operator.floordiv, "remainder": operator.mod, "power": operator.pow, "less": operator.lt,
    "less_equal": operator.le, "greater": operator.gt, "greater_equal": operator.ge, "equal": operator.eq,
    "not_equal": operator.ne, "bitwise_and": operator.and_, "bitwise_or": operator.or_, "bitwise_xor": operator.xor,
    "left_shift": operator.lshift, "right_shift": operator.rshift,
}  # fmt: skip

# These take numbers only.
OF_NUMBERS: dict[str, Function] = {
    **{f"math.{name}": function for name, function in (_SHARED | _INVERSES).items()},
    **{f"math.{name}": _rounding(function, gives_whole=True) for name, function in _ROUNDING.items()},
    "math.log": _log,
    "math.fmod": _from_library("fmod", 2),
    "math.pow": lambda w, x, y: binary(w, operator.pow, to_float(w, x), y),
    "builtins.pow": lambda w, x, y: binary(w, operator.pow, x, y),
    "builtins.divmod": lambda w, x, y: (binary(w, operator.floordiv, x, y), binary(w, operator.mod, x, y)),
    "builtins.round": _rounding(_rint, gives_whole=True),
    "builtins.int": _to_int,
    "builtins.float": to_float,
}

# These work on each element of an array too. SciPy's special functions are NumPy's ufuncs.
OF_ELEMENTS: dict[str, Function] = {
    **{f"numpy.{name}": function for name, function in _SHARED.items()},
    **{f"numpy.arc{name[1:]}": function for name, function in _INVERSES.items()},
    **{f"numpy.{name}": _rounding(function, gives_whole=False) for name, function in _ROUNDING.items()},
    **{f"numpy.{name}": _operator(function) for name, function in _OPERATORS.items()},
    **{f"numpy.{name}": to_float for name in ("float32", "float64")},
    **{f"numpy.{name}": _to_int for name in ("int32", "int64")},
    "numpy.bool": truth_of,
    "numpy.log": _natural_log,
    "numpy.rint": _rint,
    "numpy.round": _numpy_round,
    "numpy.around": _numpy_round,
    "numpy.deg2rad": _SHARED["radians"],
    "numpy.rad2deg": _SHARED["degrees"],
    "numpy.absolute": lambda w, x: unary(w, operator.abs, x),
    "builtins.abs": lambda w, x: unary(w, operator.abs, x),
    "numpy.negative": lambda w, x: unary(w, operator.neg, x),
    "numpy.invert": lambda w, x: unary(w, operator.invert, x, of_array=True),
    "numpy.square": lambda w, x: binary(w, operator.mul, x, x),
    "numpy.sign": _sign,
    "numpy.heaviside": lambda w, x, at_zero: select(
        w, binary(w, operator.eq, x, 0), at_zero, maximum(w, _sign(w, x), 0.0)
    ),
    "numpy.maximum": maximum,
    "numpy.minimum": minimum,
    "numpy.fmax": partial(_ignoring_nan, "max"),
    "numpy.fmin": partial(_ignoring_nan, "min"),
    "numpy.logaddexp": _log_of_sum,
    "numpy.clip": _clip,
    "numpy.where": select,
    "numpy.logical_and": partial(_logical, operator.and_),
    "numpy.logical_or": partial(_logical, operator.or_),
    "numpy.logical_xor": partial(_logical, operator.xor),
    "numpy.logical_not": negation,
    "numpy.ndtr": _real("normal_probability({0})"),
    "numpy.expit": _real("1 / (1 + mc::exp(-{0}))"),
    "numpy.logit": _real("mc::log({0} / (1 - {0}))"),
}


def _normal(pattern: str, is_density: bool = False) -> Function:
    def call(w: Writer, x: Value, loc: Value = 0.0, scale: Value = 1.0) -> Value:
        value = _real(pattern)(w, binary(w, operator.truediv, binary(w, operator.sub, x, loc), scale))
        return binary(w, operator.truediv, value, scale) if is_density else value

    return call


OF_ELEMENTS["scipy.norm.cdf"] = _normal("normal_probability({0})")
OF_ELEMENTS["scipy.norm.sf"] = _normal("normal_probability(-{0})")
OF_ELEMENTS["scipy.norm.pdf"] = _normal("Real(0.3989422804014327) * mc::exp(-{0} * {0} / 2)", is_density=True)
