"""Python's operators on numbers of which at least one is random.

Floats follow IEEE 754, as NumPy's do. Whole numbers have 64 bits, and bounds that are carried from operation to
operation say where a sign need not be mended, where 32 bits will do, and where an overflow must be checked for.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .known import compute, is_known
from .values import (
    GREATEST,
    LEAST,
    Kind,
    NeedsScalar,
    Random,
    Refusal,
    Value,
    describe,
    examples,
    kind_of,
    kind_of_plain,
)
from .writer import Writer, type_for, whole_type

Operator = Callable[..., Any]

COMPARISONS = {
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
    operator.eq: "==",
    operator.ne: "!=",
}
_ARITHMETIC = {operator.add: "+", operator.sub: "-", operator.mul: "*", operator.truediv: "/"}
_BITWISE = {operator.and_: "&", operator.or_: "|", operator.xor: "^"}
_CHECKED = {operator.add: "checked_sum", operator.sub: "checked_difference", operator.mul: "checked_product"}


def common_kind(*values: Value) -> Kind:
    for value in values:
        if kind_of(value) is None:
            raise Refusal(f"this needs a number, and has {describe(value)}")
    return max(kind_of(value) or Kind.BOOL for value in values)


def alike(w: Writer, values: tuple[Value, ...], least: Kind = Kind.BOOL, varies: bool = False) -> list[Random]:
    """As operands of one kind. Reals that are the same in every lane stay so, and C++ spreads them."""
    kind = max(common_kind(*values), least)
    lifted = [w.lift(value, kind) for value in values]
    varies = varies or any(each.varies for each in lifted)
    return [w.widen(each, kind, varies and kind != Kind.FLOAT) for each in lifted]


def whole(w: Writer, code: str, low: int, high: int, magnitude: float = math.inf, varies: bool = False) -> Random:
    """Names a whole number that lies from `low` to `high`, in the narrowest type that holds those."""
    low, high = max(low, LEAST), min(high, GREATEST)
    if LEAST < low and high < GREATEST:
        magnitude = min(magnitude, max(-low, high))
    return w.let(Random(code, Kind.INT, type_for(Kind.INT, varies, low, high), low, high, magnitude))


def truth_of(w: Writer, value: Value) -> Value:
    if not isinstance(value, Random):
        return compute(w, bool, value)
    return value if value.kind == Kind.BOOL else w.truth(f"{value.code} != 0", value)


def negation(w: Writer, value: Value) -> Value:
    truth = truth_of(w, value)
    return w.truth(f"!{truth.code}", truth) if isinstance(truth, Random) else compute(w, operator.not_, truth)


def select(w: Writer, condition: Value, first: Value, second: Value) -> Value:
    """`first if condition else second`, with both worked out."""
    if is_known(w, condition, first, second):
        return compute(w, _choose, condition, first, second)
    condition = truth_of(w, condition)
    if isinstance(condition, bool):
        return w.lift(first if condition else second, common_kind(first, second))
    test = w.lift(condition)
    a, b = alike(w, (first, second), varies=test.varies)
    varies = test.varies or a.varies or b.varies
    if a.kind == Kind.BOOL:
        return w.truth(f"select_truth({w.widen(test, Kind.BOOL, varies).code}, {a.code}, {b.code})", test, a)
    code = f"mc::select({test.code}, {a.code}, {b.code})"
    if a.kind == Kind.FLOAT:
        return w.real(code, test, a, b)
    return whole(w, code, min(a.low, b.low), max(a.high, b.high), widest(w, [a, b]), varies)


def _choose(condition: Any, first: Any, second: Any) -> Any:
    return first if condition else second


def widest(w: Writer, wholes: list[Random]) -> float:
    """The magnitude of a number that may be any of these. Where that is left open, `w.reach` must cover them all."""
    magnitude = max(each.magnitude for each in wholes)
    if magnitude == math.inf and any(each.varies for each in wholes):
        grow_reach(w, max((each.magnitude for each in wholes if each.magnitude < math.inf), default=0))
    return magnitude


def grow_reach(w: Writer, amount: float) -> None:
    w.reach += amount
    w.check_magnitude(w.reach)


def to_whole(w: Writer, real: Random) -> Random:
    """Of a float that has no fraction, or whose fraction is to be dropped."""
    if real.varies:
        raise NeedsScalar("a float that depends on the draws is made a whole number")
    fits = w.truth(f"mc::abs({real.code}) < Real(0x1p63)")
    w.check(negation(w, fits), ValueError, "cannot convert NaN, infinity or a number past 2**63 to a whole number")
    return whole(w, f"{fits.code} ? i64({real.code}) : 0", LEAST, GREATEST)


def unary(w: Writer, function: Operator, value: Value, of_array: bool = False) -> Value:
    if is_known(w, value):
        return compute(w, function, value)
    if function is operator.invert and kind_of(value) == Kind.BOOL:
        if of_array or w.lessons.vectorised:
            return negation(w, value)
        raise Refusal("~ of a truth is -1 or -2 in Python, and its opposite in NumPy; write `not`")
    if function is operator.invert:
        x = w.lift_whole(value, "what ~ inverts")
        return whole(w, f"-1 - {x.code}", -1 - x.high, -1 - x.low, x.magnitude + 1, x.varies)
    x = w.lift(value, Kind.INT)
    if function is operator.pos:
        return x
    code = f"-{x.code}" if function is operator.neg else f"mc::abs({x.code})"
    if x.kind == Kind.FLOAT:
        return w.real(code, x)
    low, high = (-x.high, -x.low) if function is operator.neg else (0, max(-x.low, x.high))
    return whole(w, code, LEAST if low == -GREATEST else low, high, x.magnitude, x.varies)


def binary(w: Writer, function: Operator, first: Value, second: Value, of_array: bool = False) -> Value:
    if is_known(w, first, second):
        return compute(w, function, first, second)
    kind = common_kind(first, second)
    if kind == Kind.BOOL and (of_array or w.lessons.vectorised):
        function = {operator.add: operator.or_, operator.mul: operator.and_}.get(function, function)
    if function in COMPARISONS:
        a, b = alike(w, (first, second), Kind.INT)
        return w.truth(f"{a.code} {COMPARISONS[function]} {b.code}", a, b)
    if function in _BITWISE and kind == Kind.BOOL:
        a, b = alike(w, (first, second))
        either, each = f"{a.code} || {b.code}", f"{a.code} && {b.code}"
        return w.truth({"&": each, "|": either, "^": f"({either}) && !({each})"}[_BITWISE[function]], a, b)
    if function in _BITWISE or function in (operator.lshift, operator.rshift):
        return _on_bits(w, function, w.lift_whole(first, "each operand"), w.lift_whole(second, "each operand"))
    if function is operator.pow:
        return _power(w, first, second)
    if kind == Kind.FLOAT or function is operator.truediv:
        a, b = alike(w, (first, second), Kind.FLOAT)
        if function in _ARITHMETIC:
            return w.real(f"{a.code} {_ARITHMETIC[function]} {b.code}", a, b)
        name = "real_remainder" if function is operator.mod else "real_quotient"
        return w.real(f"{name}<{type_for(Kind.FLOAT, a.varies or b.varies)}>({a.code}, {b.code})", a, b)
    a, b = alike(w, (first, second), Kind.INT)
    return _whole_arithmetic(w, function, a, b) if function in _CHECKED else _divide(w, function, a, b, second)


def _checked(w: Writer, name: str, a: Random, b: Random, natural: bool) -> Random:
    """Calls one of translated.hpp's checked operations. `natural` says that its result is not negative."""
    overflow = w.let(Random("false", Kind.BOOL, "bool"), constant=False)
    call = whole(w, f"{name}({a.code}, {b.code}, {overflow.code})", LEAST, GREATEST)
    w.check(overflow, OverflowError, "a whole number needs over 64 bits; use a float, or take a remainder sooner")
    return whole(w, f"{overflow.code} ? 0 : {call.code}", 0 if natural else LEAST, GREATEST)


def _whole_arithmetic(w: Writer, function: Operator, a: Random, b: Random) -> Random:
    ends = [function(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    low, high = min(ends), max(ends)
    symbol = _ARITHMETIC[function]
    if a.varies:
        return whole(
            w, f"{a.code} {symbol} {b.code}", *_opened(low, high), _lane_magnitude(w, function, a, b), varies=True
        )
    # No run lasts long enough for steps of 32 bits to add up to 64.
    steps = function is not operator.mul and any(max(-x.low, x.high) < 2**32 for x in (a, b))
    if not steps and (low < LEAST or high > GREATEST):
        return _checked(w, _CHECKED[function], a, b, low >= 0)
    if steps and any(x.low == LEAST or x.high == GREATEST for x in (a, b)):
        low, high = _opened(low, high)
    if symbol == "*":
        magnitude = a.magnitude * b.magnitude if a.magnitude and b.magnitude else 0
    else:
        magnitude = a.magnitude + b.magnitude
    first = f"i64({a.code})" if whole_type(low, high) == "i64" and a.type == b.type == "int" else a.code
    return whole(w, f"{first} {symbol} {b.code}", low, high, magnitude)


def _opened(low: int, high: int) -> tuple[int, int]:
    """A bound that was open stays so after a small step."""
    return LEAST if low < LEAST // 2 else low, GREATEST if high > GREATEST // 2 else high


def _lane_magnitude(w: Writer, function: Operator, a: Random, b: Random) -> float:
    """A number that a loop carries has no magnitude of its own. Every step that is added to one widens `w.reach`."""
    smaller, larger = sorted([a.magnitude, b.magnitude])
    if not w.loops:
        smaller, larger = (w.reach if each == math.inf else each for each in (smaller, larger))
    elif larger == math.inf and smaller < math.inf and function is not operator.mul:
        grow_reach(w, smaller and smaller * math.prod(turns or 1 for _, turns in w.loops))
        return math.inf
    # `smaller and` keeps 0 times infinity from being NaN, here and above.
    magnitude = (smaller and smaller * larger) if function is operator.mul else smaller + larger
    w.check_magnitude(magnitude)
    return magnitude


def _divide(w: Writer, function: Operator, a: Random, b: Random, divisor: Value) -> Random:
    if a.varies:
        raise NeedsScalar("a whole number that depends on the draws is divided")
    zero = "integer division or modulo by zero"
    if b.low <= 0 <= b.high:
        if isinstance(divisor, Random):
            w.check(w.truth(f"{b.code} == 0"), ZeroDivisionError, zero)
        else:
            compute(w, function, 1, divisor)  # For Python's own error, at a point where it is 0.
        b = whole(w, f"{b.code} == 0 ? 1 : {b.code}", b.low if b.low < 0 else 1, max(b.high, 1), max(b.magnitude, 1))
    type = whole_type(min(a.low, b.low), max(a.high, b.high))
    natural = a.low >= 0 and b.low > 0
    if function is operator.mod:
        code = f"{a.code} % {b.code}" if natural else f"whole_remainder<{type}>({a.code}, {b.code})"
        rest = whole(w, code, min(b.low + 1, 0), max(b.high - 1, 0), b.magnitude)
        positive = not isinstance(divisor, Random) and all(
            kind_of_plain(x) == Kind.INT and x > 0 for x in examples(divisor)
        )
        return replace(rest, below=divisor) if positive else rest
    code = f"{a.code} / {b.code}" if natural else f"whole_quotient<{type}>({a.code}, {b.code})"
    most = max(-a.low, a.high)
    return whole(w, code, 0 if natural else -most, most, a.magnitude)


def _not_negative(w: Writer, x: Random, message: str) -> Random:
    if x.low >= 0:
        return x
    w.check(w.truth(f"{x.code} < 0"), ValueError, message)
    return whole(w, f"mc::max({x.code}, 0)", 0, max(x.high, 0), x.magnitude)


def _on_bits(w: Writer, function: Operator, a: Random, b: Random) -> Random:
    if a.varies or b.varies:
        raise NeedsScalar("the bits of a number that depends on the draws are worked on")
    if function in _BITWISE:
        naturals = [x.high for x in (a, b) if x.low >= 0]
        span = 2 ** max(max(-x.low, x.high).bit_length() for x in (a, b))
        if function is operator.and_ and naturals:
            low, high = 0, min(naturals)
        else:
            low, high = 0 if len(naturals) == 2 else -span, span - 1
        return whole(w, f"{a.code} {_BITWISE[function]} {b.code}", low, high)
    b = _not_negative(w, b, "negative shift count")
    if function is operator.rshift:
        low, high = min(a.low >> min(b.low, 63), 0), max(a.high >> min(b.low, 63), 0)
        return whole(w, f"i64({a.code}) >> mc::min({b.code}, 63)", low, high, a.magnitude)
    if b.high < 63 and max(-a.low, a.high) << b.high <= GREATEST:
        return whole(w, f"i64({a.code}) << {b.code}", min(a.low << b.high, 0), max(a.high << b.high, 0))
    return _checked(w, "checked_shift", a, b, a.low >= 0)


def _power(w: Writer, base: Value, power: Value) -> Value:
    """A whole number to a power that may be negative is a float."""
    plain = kind_of_plain(power) is not None
    if common_kind(base, power) != Kind.FLOAT:
        if isinstance(power, Random):
            least = w.lift(power, Kind.INT).low
        else:
            least = min((x or 0 for x in examples(power)), default=0)
        if plain and 0 <= power <= 4:
            result: Value = 1 if power == 0 else w.lift(base, Kind.INT)
            for _ in range(int(power) - 1):
                result = binary(w, operator.mul, result, base)
            return result
        if least >= 0:
            a, b = alike(w, (base, power), Kind.INT)
            if a.varies:
                raise NeedsScalar("a whole power depends on the draws")
            return _checked(w, "checked_power", a, b, a.low >= 0)
    x = w.lift(base, Kind.FLOAT)
    if plain and power == 0.5:
        return w.real(f"mc::sqrt({x.code})", x)
    if plain and 0 < abs(power) <= 64 and power == int(power):
        return w.real(f"whole_power<{int(power)}>({x.code})", x)
    y = w.lift(power, Kind.FLOAT)
    return w.real(f"mc::pow({x.code}, {y.code})", x, y)
