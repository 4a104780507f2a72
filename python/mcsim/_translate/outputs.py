"""What a model returns, as its sampler's outputs."""

import math
import operator
from typing import Any

import numpy as np

from .._outputs import Control, Derived
from .arrays import each_index, get, is_array, pinned
from .known import constant, is_known, opened, per_point
from .numbers import binary
from .sequences import to_array
from .values import NOTHING, Kind, Random, Refusal, Value, describe, kind_of
from .writer import Writer


def _named_outputs(type: type, items: dict[Any, Any]) -> dict[str, Any]:
    """Of a tuple, a named tuple, a dataclass or a dict."""
    names = getattr(type, "_fields", None) or [f"value{key}" if issubclass(type, tuple) else key for key in items]
    return dict(zip(names, items.values(), strict=True))


def _control_table(name: str, mean: Any) -> dict[str, Any]:
    return {"kind": "control", "name": name, "mean": float(mean)}


def _declare(w: Writer, tables: list[dict[str, Any]]) -> None:
    """Tells the library of something for which the sampler has no member."""
    w.handle(None, "", lambda: tables)


def _add_array(w: Writer, name: str, value: Value, spoil: str) -> None:
    """`spoil` is C++ with a place for an item, which makes that NaN if the sample has failed."""
    array = to_array(w, value)
    sizes = [constant(size, f"the shape of {name}") for size in array.shape]
    if 0 in sizes:
        raise Refusal(f"the output {name} is an empty array")
    names = ["index"] if len(sizes) == 1 else ["row", "column"]
    axes = {axis: np.arange(size, dtype=float).data for axis, size in zip(names, sizes, strict=True)}
    handle = w.handle(
        None, "Outputs", lambda: [{"kind": "output", "name": name, "axes": axes, "size": math.prod(sizes)}]
    )

    def add(at: tuple[Value, ...]) -> None:
        flat = at[0] if len(at) == 1 else binary(w, operator.add, binary(w, operator.mul, at[0], array.shape[1]), at[1])
        item = w.lift(get(w, array, at), Kind.FLOAT)
        w.line(f"s.add({handle}, u32({w.lift_whole(flat, '').code}), {spoil.format(item.code)});")

    each_index(w, tuple(pinned(w, size) for size in array.shape), add)


def write_outputs(w: Writer, returned: Value) -> str:
    """Returns the C++ of the method's value. A sample that has failed gives NaN, which tells its number."""
    found = None if is_array(returned) else opened(w, returned)
    if found is not None and found[0] is not list:
        outputs = _named_outputs(*found)
    else:
        outputs = {} if returned is None or returned is NOTHING else {"value": returned}
    spoil = "mc::select(failed == 0, {}, Real(not_a_number))" if w.checks else "{}"
    values: list[Random] = []
    controls: list[Random] = []
    derived = []
    for name, value in outputs.items():
        if not (isinstance(name, str) and name.isidentifier() and name.isascii() and len(name) <= 64):
            raise Refusal(f"an output is named {name!r}; use up to 64 letters, digits and _, not starting with a digit")
        type, parts = (None if is_array(value) else opened(w, value)) or (None, {})
        if type is Control:
            if not is_known(w, parts["mean"]) or kind_of(parts["mean"]) is None:
                raise Refusal(f"the mean of the control {name} must be a number that depends on no draw")
            _declare(w, per_point(w, _control_table, {}, name, parts["mean"]))
            controls.append(w.lift(parts["value"], Kind.FLOAT))
        elif type is Derived:
            derived.append({"kind": "derived", "name": name, "formula": constant(parts["formula"], "a formula")})
        elif kind_of(value) is not None:
            w.sampler.outputs.append((name, kind_of(value) == Kind.BOOL))
            values.append(w.lift(value, Kind.FLOAT))
        elif is_array(value) or type in (list, tuple):
            _add_array(w, name, value, spoil)
        else:
            raise Refusal(f"the output {name} is {describe(value)}; return numbers, or arrays of them")
    for table in derived:
        _declare(w, [table])
    if not values and not any(each.type.startswith(("Tally", "Outputs")) for each in w.sampler.handles):
        raise Refusal("the model has no output; return a number or a dict of them, or score a tally")
    code = f"mc::values({', '.join(f'V({spoil.format(each.code)})' for each in values)})"
    return code + (f".with_controls({', '.join(f'V({each.code})' for each in controls)})" if controls else "")
