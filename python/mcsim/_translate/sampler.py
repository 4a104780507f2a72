"""A sampler's members and their values at each sweep point. python/binding/translated_model.cpp lays them out."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Place = tuple[str, int]


@dataclass(frozen=True)
class Fault:
    """The exception that Python would raise where a sample goes wrong."""

    place: Place
    type: type[Exception]
    message: str


@dataclass
class Member:
    # What it was made for, so that it is made once.
    key: Any
    # Its C++ type, which is empty if it only declares something.
    type: str
    # For each point, or one for all. A number's are numbers, and a handle's are the tables that the binding reads.
    values: list[Any]


@dataclass
class Sampler:
    single: bool
    lanes: bool
    kind: str = "sample"
    numbers: list[Member] = field(default_factory=list)
    handles: list[Member] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    # The C++ type, the name and the length of each member of a walk's or a chain's state. A number has no length.
    state: list[tuple[str, str, int | None]] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    # The name of each value that it returns, and whether that is a truth.
    outputs: list[tuple[str, bool]] = field(default_factory=list)
    long_samples: bool = False
    # Whether it calls s.weight; the most draws that a sample takes, if they are few; and the inputs that they are for.
    weighs: bool = False
    fixed_draws: int = 0
    draw_names: list[str] = field(default_factory=list)
    # Whether it has a log_weight; and for a posterior, each coordinate's least value, greatest value and start.
    tempers: bool = False
    coordinates: list[tuple[float, float, float]] = field(default_factory=list)
    # Why it does not run in SIMD lanes, with the place.
    why_scalar: str = ""

    def dtype(self, type: str) -> np.dtype[Any]:
        real = "f4" if self.single else "f8"
        names = {"Real": real, "V": real, "bool": "?", "signed char": "i1", "short": "i2", "int": "i4", "i64": "i8"}
        return np.dtype(names[type])

    def state_bytes(self) -> int:
        layout = [(name, self.dtype(type), (length or 1,)) for type, name, length in self.state]
        if count := len(self.coordinates):
            # As Posterior::State: its track and its z, and then its x with their number.
            layout = [("z", self.dtype("i64"), (4 + count,)), ("x", self.dtype("Real"), (count + 1,))]
        return max(np.dtype(layout, align=True).itemsize, 1)

    def _state_and_methods(self) -> tuple[str, str]:
        methods = "".join(self.methods)
        match self.state:
            case [("Real", name, None)]:
                # GCC keeps a struct of one float in an integer register as well, which slows a short step by a tenth.
                return "  using State = Real;\n", methods.replace(f".{name}", "")
        members = "".join(f"    {type} {name}{f'[{length}]' if length else ''};\n" for type, name, length in self.state)
        has_own_state = self.kind != "sample" and not self.coordinates
        return (f"  struct State {{\n{members}  }};\n" if has_own_state else ""), methods

    def code(self) -> str:
        state, methods = self._state_and_methods()
        handles = "".join(f"  {each.type} h{i};\n" for i, each in enumerate(self.handles) if each.type)
        numbers = "".join(
            f"  {'alignas(8) ' if i == 0 else ''}{each.type} p{i};\n" for i, each in enumerate(self._numbers())
        )
        hints = f".lanes = {self.lanes}, .long_samples = {self.long_samples}, .gpu_only = false"
        hints = f"{hints}, .contiguous_scratch = false, .weighted = {self.weighs}".lower()
        name, includes, wrapper = "Generated", "#include <mc/formula/translated.hpp>\n", ""
        if self.coordinates:
            name, includes = "Density", includes + "#include <kernels/sampler/posterior.hpp>\n"
            wrapper = (
                f"template <class Real>\nusing Generated = Posterior<Density<Real>, Real, {len(self.coordinates)}>;\n"
            )
        return (
            f"{includes}namespace mc::detail {{\ntemplate <class Real>\nstruct {name} {{\n"
            f"  static constexpr Hints hints{{{hints}}};\n"
            f"  static constexpr u32 generated_fixed_draws = {self.fixed_draws};\n"
            f"{state}{handles}{numbers}{methods}}};\n{wrapper}}}\n"
        )

    def description(self, source: str) -> dict[str, Any]:
        numbers = self._numbers()
        layout = np.dtype([(f"p{i}", self.dtype(each.type)) for i, each in enumerate(numbers)], align=True)
        row_bytes = (layout.itemsize + 7) // 8 * 8
        padded = np.dtype(
            {"names": layout.names, "formats": [layout[i] for i in range(len(numbers))], "itemsize": row_bytes},
            align=True,
        )  # type: ignore[call-overload]
        rows = np.zeros(max(len(each.values) for each in numbers), padded)
        with np.errstate(over="ignore"):
            for i, each in enumerate(numbers):
                rows[f"p{i}"] = each.values
        return {
            "code": self.code(),
            "source": source,
            "kind": ("sample", "walk", "chain").index(self.kind),
            "lanes": self.lanes,
            "group": 4 if self.kind == "sample" and not self.long_samples else 1,
            "state_bytes": self.state_bytes(),
            "weighs": self.weighs,
            "fixed_draws": self.fixed_draws,
            "tempers": self.tempers,
            "coordinates": np.array(self.coordinates, float).ravel().data,
            "draw_names": self.draw_names,
            # The same for scalar code and for lanes, so that portable runs on two hosts can compare them.
            "constants": " ".join(sorted(set(re.findall(r"Real\((-?\d+[.e][-+e\d]*)\)", "".join(self.methods))))),
            "outputs": [{"name": name, "indicator": truth} for name, truth in self.outputs],
            "faults": [f"of line {each.place[1]}: {each.message}" for each in self.faults],
            "handles": [each.values for each in self.handles],
            "numbers": memoryview(rows.tobytes()),
            "numbers_bytes": row_bytes,
        }

    def _numbers(self) -> list[Member]:
        """There is always one, which aligns the sampler."""
        return self.numbers or [Member(None, "int", [0])]
