"""Branches, loops and early exits."""

import functools
import math

import mcsim as mc

from .scalars import PRIMES


def payoff(price, strike, *, kind="call"):
    if kind == "call":
        if price > strike:
            return price - strike
        return 0
    return max(strike - price, 0)


def bracket(x):
    for number, edge in enumerate((-1.0, 0.0, 0.5)):
        if x < edge:
            return number, edge
    return 3, x


@mc.model
def branches(s, kind="call", cap=None, steps=12):
    x = s.normal()
    if x > 1:
        size, sign = 2, 1
    elif x < -1:
        size, sign = 2.5, -1
    else:
        size = sign = 0
    hits, peak, level = 0, -math.inf, 0
    for i in range(steps):
        level += s.normal()
        if level < -1:
            continue
        if i % 2 == 0 and level > 0:
            hits += 1
        peak = max(peak, level) if cap is None else min(max(peak, level), cap)
        last = level
    for limit in (1, 2, 3):
        if abs(level) < limit:
            break
    else:
        limit = 10
    twice = functools.partial(payoff, strike=0.25, kind=kind)
    number, edge = bracket(x)
    return {
        "chosen": size * sign,
        "hits": hits * hits,
        "peak": max(peak, -5),
        "last": last if hits > 0 else 0,
        "limit": limit,
        "payoff": twice(x) + payoff(level, 0, kind="put"),
        "bracket": number + edge,
    }


def first_above(s, height):
    n = 0
    while True:
        n += 1
        if (x := s.normal()) > height:
            return n, x


@mc.model
def loops(s, rate=3.0, weights=(1.0, 2.0, 5.0)):
    time = count = 0
    while (time := time + s.exponential()) < rate:
        count += 1
    a, b = 0, 1
    for _ in range(count):
        a, b = b, a + b
    found = -1
    for i in range(20):
        for j in range(i, 0, -1):
            if s.uniform() < 0.02:
                found = 100 * i + j
                break
        else:
            continue
        break
    while count > 100:
        break
    else:
        tries, height = first_above(s, 1.0)
    previous_total = 0.0
    for k, (weight, prime) in enumerate(zip(weights, reversed(PRIMES), strict=False), 1):
        if k > 1:
            previous_total += previous * weight  # noqa: F821
        previous = prime * s.uniform()  # noqa: F841
    return {
        "fibonacci": a,
        "found": found + i,
        "tries": tries + height,
        "order": s.uniform() - 2 * s.uniform() * (s.uniform() < 0.5 and s.uniform() or s.normal()),
        "compound": sum(s.lognormal(0, 0.5) for _ in range(s.poisson(rate))),
        "stops_early": any(s.uniform() < 0.2 for _ in range(10)) + s.uniform(),
        "filtered": max(x * x for k in range(1, 12) if (x := s.normal() * k) > 0 or k == 1),
        "previous": previous_total,
    }


@mc.model
def early_exits(s, step=1.5):
    """Only the outer loop's next turn keeps `step` alive past the `if`."""
    x = 0.0
    while s.uniform() < 0.7:
        for _ in range(s.integer(3)):
            x += step
            if s.uniform() < 0.5:
                x = -x
            break
    return x + sum(range(3))
