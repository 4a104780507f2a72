"""Generated programs give what they give as plain Python. MCSIM_FUZZ_ROUNDS lengthens the search."""

import importlib.util
import itertools
import os
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import mcsim as mc
from support import assert_same_as_python, in_lanes

ROUNDS = int(os.environ.get("MCSIM_FUZZ_ROUNDS", 8))
FLOATS, WHOLES, TRUTHS = ["x", "y", "z"], ["m", "n"], ["t"]


class Writer:
    """Writes a random model. Every value stays finite and in range, so any difference is the translator's.

    An array's items go through float(), since comparing NumPy's numbers gives truths that add in their own way.
    With `for_lanes` it mostly keeps to what SIMD lanes can do, or hardly a program would run in them.
    """

    def __init__(self, random, for_lanes):
        self.random, self.for_lanes = random, for_lanes
        self.counters = itertools.count()
        # The counters of the loops around, and whether a draw may be made here.
        self.loops, self.may_draw = [], True

    def one_of(self, depth, leaves, forms, scalar_forms=()):
        forms = [*forms, *(() if self.for_lanes else scalar_forms)]
        form = self.random.choice(leaves if depth == 0 or self.random.random() < 0.2 else forms)
        may_draw, self.may_draw = (
            self.may_draw,
            self.may_draw
            and not (self.for_lanes and any(word in form for word in (" if ", " and ", " or ", "<= {f}"))),
        )
        parts = {"f": self.real, "w": self.whole, "b": self.truth}
        pieces = form.split("{")
        text = pieces[0] + "".join(parts[piece[0]](max(depth - 1, 0)) + piece[2:] for piece in pieces[1:])
        self.may_draw = may_draw
        return f"({text})"

    def real(self, depth):
        draws = ["s.normal()", "s.uniform(-2, 2)"] * self.may_draw
        leaves = [*FLOATS, *FLOATS, "a", "a * k", "0.5", "-1.25", "float(v[0])", "float(v[-1])", "box.size", *draws]
        forms = [
            "{f} + {f}",
            "{f} - {w}",
            "{f} * {f}",
            "{f} / (1 + abs({f}))",
            "math.sin({f})",
            "max({f}, {f})",
            "min({f}, {w})",
        ]
        forms += [
            "{f} if {b} else {f}",
            "{f} if {b} else {w}",
            "helper({f}, {w})",
            "{f} or {f}",
            "{b} * {f}",
            "float(v @ v) / 9",
            "{f} ** 2",
        ]
        return self.one_of(depth, leaves, forms, ["float(v[{w} % 3])", "TABLE[{w} % 4 - 4]", "({f}, {f})[{b}]"])

    def whole(self, depth):
        draws = ["s.integer(7)", "s.poisson(2)"] * (self.may_draw and not self.for_lanes)
        leaves = [*WHOLES, *self.loops, "k", "3", "-2", "0", *draws]
        forms = ["{w} + 1", "{w} - {b}", "{w} if {b} else {w}", "max({w}, {w})", "abs({w})", "-{w}", "{b} + {b}"]
        scalar = [
            "{w} * {w}",
            "{w} + {w}",
            "{w} // (abs({w}) + 1)",
            "{w} // -3",
            "{w} % (k or 5)",
            "{w} % -4",
            "{w} & {w}",
        ]
        scalar += ["{w} ^ {w}", "{w} | 5", "{w} >> 1", "{w} << ({w} & 3)", "~{w}", "{w} ** 2", "{w} and {w}"]
        return self.one_of(depth, leaves, forms, scalar)

    def truth(self, depth):
        leaves = [*TRUTHS, "flag", "k > 0", "x > 0.1", "y < z - 0.01", "n > m", *["s.bernoulli(0.4)"] * self.may_draw]
        forms = ["{f} < {f} + 0.0137", "{w} == {w}", "{w} <= {w}", "not {b}", "{b} and {b}", "{b} or {b}", "{b} ^ {b}"]
        return self.one_of(depth, leaves, [*forms, "-0.713 < {f} <= {f} + 0.0311"])

    def block(self, depth, indent):
        lines = [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, indent)]
        if self.random.random() < 0.3:
            jumps = ["continue", "continue"] + ["break"] * (not self.for_lanes or self.loops[-1:] == ["i"])
            stop = "return x, y, z, m, n, t, v[0], v[2], box.size"
            lines.append(
                "    " * indent + self.random.choice(jumps if self.loops and self.random.random() < 0.8 else [stop])
            )
            self.may_draw = self.may_draw and not self.for_lanes
        return lines

    def statement(self, depth, indent):
        pad, choice = "    " * indent, self.random.choice
        kind = choice(["assign"] * 3 + ["if", "if", "for", "while"] * (depth > 0))
        if kind == "assign":
            bounded = f"math.atan({self.real(2)})"
            whole = f"min(max({self.whole(2)}, -50), 50)"
            forms = [
                f"{choice(FLOATS)} = {bounded}",
                f"{choice(FLOATS)} += {bounded} / 9",
                f"{choice(WHOLES)} = {whole}",
            ]
            forms += [
                f"{choice(WHOLES)} += {self.truth(1)}",
                f"t = {self.truth(2)}",
                "x, y, m, n = y, x, n, m",
                f"z = {choice('01')}",
            ]
            forms += [
                f"v[{choice('012')}] = {bounded}",
                f"v = np.tanh(v[::-1] + {bounded})",
                f"box.size = {bounded}",
                f"box = Box({bounded})",
            ]
            return [pad + choice(forms)]
        if kind == "if":
            test, may_draw = choice(["flag", "k > 0", self.truth(2), self.truth(1)]), self.may_draw
            self.may_draw = may_draw and (not self.for_lanes or test in ("flag", "k > 0"))
            lines = [f"{pad}if {test}:", *self.block(depth - 1, indent + 1)]
            if self.random.random() < 0.5:
                lines += [f"{pad}else:", *self.block(depth - 1, indent + 1)]
            self.may_draw = may_draw and not (
                self.for_lanes and any(each.strip().startswith(("return", "continue", "break")) for each in lines)
            )
            return lines
        name = f"i{next(self.counters)}"
        if kind == "while" and not self.for_lanes:
            lines = [f"{pad}{name} = 0", f"{pad}while {name} < 4 and {self.truth(1)}:", f"{pad}    {name} += 1"]
        else:
            counts = ["2", "abs(k)", "9", "1, k + 3, 2"] + [f"{self.whole(1)} % 4"] * (not self.for_lanes)
            lines = [f"{pad}for {name} in range({choice(counts)}):"]
        self.loops.append(name)
        lines += self.block(depth - 1, indent + 1)
        self.loops.pop()
        return lines + ([f"{pad}else:", *self.block(0, indent + 1)] if self.random.random() < 0.2 else [])

    def program(self):
        body = [line for _ in range(4) for line in self.statement(3, 1)]
        return TEMPLATE.format(body="\n".join(body))


TEMPLATE = """
import math
from dataclasses import dataclass
import numpy as np

TABLE = [0.5, -1, 2, 3.5]

@dataclass
class Box:
    size: float

def helper(value, whole):
    if value > whole + 0.0171:
        return whole
    if whole > 1:
        value = -value
    return value / 2

def generated(s, a=0.3, k=2, flag=True):
    x, y, z, m, n, t = s.normal(), s.normal(), 0, 0, 1 + (s.uniform() < 0.5), False
    v, box = np.zeros(3), Box(1)
{body}
    return x, y, z, m, n, t, v[0], v[2], box.size
"""


def model_from(text, folder):
    (path := Path(folder, "generated.py")).write_text(text)
    spec = importlib.util.spec_from_file_location("generated", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return mc.model(module.generated).sweep(
        [{"a": 0.3, "k": 2, "flag": True}, {"a": -1.1, "k": -3, "flag": False}, {"a": 0.0, "k": 0, "flag": True}]
    )


def search(for_lanes):
    """Returns how many of the programs ran in lanes."""
    found = []

    @settings(
        max_examples=ROUNDS,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    @given(st.randoms(use_true_random=True))
    def check(random):
        text = Writer(random, for_lanes).program()
        with tempfile.TemporaryDirectory() as folder:
            try:
                model = model_from(text, folder)
                assert_same_as_python(model, count=4)
                found.append(in_lanes(model))
            except Exception as error:
                error.add_note(text)
                raise

    check()
    return sum(found)


def test_programs_of_any_kind():
    search(for_lanes=False)


def test_programs_for_lanes():
    assert search(for_lanes=True) >= ROUNDS // 4
