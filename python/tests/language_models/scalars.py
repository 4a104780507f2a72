"""Operators, mathematical functions and draws."""

import math

import numpy as np
import scipy.special as sp
import scipy.stats as st

import mcsim as mc

GRAVITY = 9.81
PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29)


@mc.model
def float_operators(s, shift=-0.75, power=3):
    x, y = s.normal(0, 3), s.uniform(-2, 2)
    return {
        "quotients": x / y + x // y + x // 0.3 + 7 // y,
        "remainders": x % y + 10 * (x % -1.5) + 100 * (x % shift) + sum(divmod(x, y)),
        "powers": x**2 + y**-3 + abs(x) ** 0.5 + 2**y + abs(y) ** x + x**power + (-x) ** 0,
        "signs": -x + +y - -abs(y),
        "chained": -1 < x < y <= 1.5 != x,
        "either": (x > 0 and y) or (not y > 1 and 0.25),
        "extremes": max(x, y, shift) - min(x, 0) + max([x, -x]),
        "among": (x > 0) in (y > 0, y > 1),
        "truths": (x > 0) + (y > 0) - 3 * ((x > 1) ^ (y > 1)) + ((x > 0) & (y < 0)) * GRAVITY,
        "walrus": (z := x * y) + z,
    }


@mc.model
def whole_operators(s, divisor=-7):
    a, b, word = s.integer(41) - 20, s.integer(9) + 1, s.word()
    b = -b if s.bernoulli(0.5) else b
    state = word
    for _ in range(20):
        state = (state * 1103515245 + 12345) % 2**31
    return {
        "quotients": a // b + 100 * (a // divisor) + 10_000 * (a // 4) + a / b,
        "remainders": a % b + 100 * (a % divisor) + 10_000 * (a % 4),
        "powers": a**3 + b ** abs(a % 7) + 2**a + (-1) ** (a + 20),
        "bits": (a & b) + 3 * (a | b) + 5 * (a ^ b) + 7 * ~a + (a << abs(b)) + (a >> 2) + (word >> 7 & 0xFF),
        "wide": (word * 1000003 + (1 << 40)) % 1009 + state,
        "rounding": round(a / 2) + 10 * int(a / 3) + 100 * math.floor(a / 3) + 1000 * math.ceil(a / 3),
        "table": PRIMES[a % 10] + PRIMES[-abs(b)] + {1: 0.5, 2: 4}[1 + a % 2],
        "range": sum(k for k in range(a, 25, abs(b))) + len(range(b, a, -2)),
        "empty_range": len(range(a)),
        "hundreds": (np.round(1e4 * b + 1e5 * a, -5) == 1e5 * a) + 2 * np.round(37.0 * a, -2),
        "unlike_types": ((a,) == [a]) + 2 * ([a] != {0: a}) + 4 * ([a, b] == [a, b]),
        "index": s.index(),
    }


@mc.model
def functions(s, knots=(0.0, 0.3, 1.0)):
    x, u = s.normal(), s.uniform()
    of_math = [math.exp(x), math.log(u), math.log(u, 3), math.log2(u), math.log10(u), math.log1p(u), math.expm1(x)]
    return {
        "exponentials": np.array(of_math),
        "circular": (math.sin(x), math.cos(x), math.tan(x), math.asin(u), math.acos(u), math.atan(x), math.atan2(x, u)),
        "others": (math.sinh(x), math.cosh(x), math.tanh(x), math.erf(x), math.erfc(x), math.hypot(x, u, 2)),
        "more": (math.copysign(u, x), math.fmod(x, u), math.fabs(x), math.pow(u, x), math.degrees(x), math.isfinite(x)),
        "numpy": (np.sqrt(u), np.arctan2(x, u), np.sign(x), np.floor(x), np.rint(3 * x), np.round(x, 2), np.square(x)),
        "choices": (
            np.where(x > 0, u, -1),
            np.clip(x, -0.5, u),
            np.maximum(0, x),
            np.minimum(x, u),
            np.heaviside(x, 0),
        ),
        "special": (
            sp.erf(x),
            sp.ndtr(x),
            sp.expit(x),
            sp.logit(u),
            st.norm.cdf(x, 1, 2),
            st.norm.pdf(x),
            st.norm.sf(x),
        ),
        "tables": (np.interp(x, knots, [1, 5, 2]), np.interp(x, knots, knots, left=-9, right=9)),
    }


@mc.model
def all_draws(s, shape=0.7):
    direction, (x, y) = s.sphere(), s.circle()
    walk = 0
    for i, (z1, z2) in enumerate(s.path(6, factors=2, correlations=[[1, 0.5], [0.5, 1]])):
        walk += i * z1 - z2
    return {
        "continuous": (s.gamma(shape), s.beta(2, shape), s.student_t(5), s.exponential(2), s.lognormal(1, shape)),
        "counts": (s.poisson(40), s.binomial(30, shape), s.discrete([1, 2, shape]), s.bernoulli(shape)),
        "directions": direction.x + 2 * direction[1] + 3 * direction.z + x - y,
        "sized": s.normal([0, 10, 20], shape) + s.uniform(size=3),
        "walk": walk + sum(z for z in s.path([0.5, 0.75, 2.0])),
    }
