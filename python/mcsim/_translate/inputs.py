"""SciPy's distributions as the inputs of mc.propagate.

As in a formula, each is a rising function of one draw, so correlations, antithetic pairs and Sobol points work for all.
"""

import functools
import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._errors import InputError
from .arrays import array_table
from .draws import heard, take
from .values import Fixed, Kind, Random, Value
from .writer import Writer

# The standard normals at which a quantile table has its knots, as mc/formula/inputs.hpp reads it.
_KNOTS_A_UNIT = 128
_KNOTS = np.arange(-1104, 1105) / _KNOTS_A_UNIT
_LEAST_PROBABILITY, _MOST_VALUES = 1e-16, 4_000_000
_SECONDS_UNANNOUNCED = 20


def is_distribution(value: Any) -> bool:
    return hasattr(value, "rvs") or hasattr(value, "icdf")


@dataclass(frozen=True)
class Transform:
    """offset + scale * x, where `form` gives x from a standard normal z."""

    form: str
    offset: float = 0.0
    scale: float = 1.0
    shape: float = 0.0
    table: Any = None


def _method(distribution: Any, *names: str) -> Any:
    """SciPy's older and newer distributions name their methods differently."""
    return next(getattr(distribution, name) for name in names if hasattr(distribution, name))


def sd_of(distribution: Any) -> float:
    return float(_method(distribution, "std", "standard_deviation")())


def _quantile_table(distribution: Any) -> Transform:
    """A value and a slope at each knot. Each tail comes from the function that keeps its digits."""
    from scipy.special import ndtr

    from_below, from_above = _method(distribution, "ppf", "icdf"), _method(distribution, "isf", "iccdf")
    from_below(0.5)  # A first call may set things up.
    began = time.monotonic()
    from_below([1e-4, 0.1])
    if (seconds := (time.monotonic() - began) / 2 * len(_KNOTS)) > _SECONDS_UNANNOUNCED:
        warnings.warn(f"SciPy needs {seconds:.0f} s or more for an input's table of quantiles", RuntimeWarning, 1)
    x = np.concatenate([from_below(ndtr(_KNOTS[_KNOTS <= 0])), from_above(ndtr(-_KNOTS[_KNOTS > 0]))])
    sound = np.abs(x) < 1e36
    if not np.all(sound[np.abs(_KNOTS) <= 5]):
        raise InputError("its quantiles are not finite; check its parameters")
    # Far out, SciPy gives up on some distributions. They then stay at their last value.
    x = np.maximum.accumulate(np.interp(_KNOTS, _KNOTS[sound], x[sound]))
    # dx/dz is the normal's density over the input's. The table has it for a step of one knot.
    slope = np.exp(-(_KNOTS**2) / 2) / np.sqrt(2 * np.pi) / distribution.pdf(x) / _KNOTS_A_UNIT
    middle = float(x[len(x) // 2])
    # Single precision would lose the spread of a narrow distribution far from 0, and the digits of one that reaches it.
    offset = middle if x[-1] - x[0] < abs(middle) / 2 else 0.0
    return Transform(
        "interpolate({table}, {z})", offset, table=np.column_stack([x - offset, np.where(slope < 1e36, slope, 0)])
    )


def _step_table(distribution: Any) -> Transform:
    """Each value, and the z up to which it holds."""
    from scipy.special import ndtri

    below, above = distribution.cdf, _method(distribution, "sf", "ccdf")
    if hasattr(listed := getattr(distribution, "dist", distribution), "xk"):
        values = listed.xk + (distribution.support()[0] - listed.xk[0])
    else:
        middle, reach = float(distribution.median()), 16
        while not (below(middle - reach) < _LEAST_PROBABILITY and above(middle + reach) < 10 * _LEAST_PROBABILITY):
            reach *= 2
            if 2 * reach > _MOST_VALUES or np.isnan(middle):
                raise InputError(f"it has over {_MOST_VALUES:,} likely values, or bad parameters; use a continuous one")
        low, high = distribution.support()
        values = np.arange(max(middle - reach, low), min(middle + reach, high) + 1)
    # Sums of the masses come first, since for some distributions SciPy takes such a sum anew for each value.
    masses = distribution.pmf(values)
    at_most, more = np.cumsum(masses), np.append(np.cumsum(masses[:0:-1])[::-1], 0)
    if not abs(masses.sum() - 1) < 1e-12:
        at_most, more = below(values), above(values)
    ends = np.where(at_most < 0.5, ndtri(at_most), -ndtri(more))
    return Transform("look_up({table}, {z})", table=np.column_stack([values, ends]))


@functools.lru_cache(maxsize=256)
def _transform(distribution: Any) -> Transform:
    family = getattr(distribution, "dist", distribution)
    if not hasattr(distribution, "support") or np.ndim(distribution.support()[0]) > 0:
        raise InputError("it has several dimensions; give each its own input, and tie them with correlations=")
    low, high = map(float, distribution.support())
    if np.isnan(low):
        raise InputError("its parameters are out of their range")
    match type(family).__name__:
        case "norm_gen" | "Normal" | "StandardNormal":
            return Transform("{z}", float(distribution.mean()), sd_of(distribution))
        case "uniform_gen" | "Uniform":
            return Transform("normal_probability({z})", low, high - low)
        case "lognorm_gen":
            sigma = distribution.kwds["s"] if "s" in distribution.kwds else distribution.args[0]
            return Transform("mc::exp({shape} * {z})", low, float(distribution.median()) - low, float(sigma))
    is_discrete = any("discrete" in base.__name__.lower() for base in type(family).__mro__)
    return _step_table(distribution) if is_discrete else _quantile_table(distribution)


def transform_of(name: str, distribution: Any) -> Transform:
    try:
        if not is_distribution(distribution):
            raise InputError("it is a distribution at some points of the sweep only")
        if getattr(distribution, "numargs", 0) > 0:
            raise InputError("give it its parameters, as in st.gamma(2.5)")
        with np.errstate(all="ignore"):
            return _transform(distribution)
    except InputError as error:
        raise InputError(f"the input {name} cannot be drawn: {error}") from None


def cholesky_factor(names: list[str], correlations: Any) -> Any:
    """Of a matrix over the inputs in their order, a DataFrame with their names, or a dict from pairs of names."""
    matrix = np.eye(len(names))
    if isinstance(correlations, dict):
        for pair, value in correlations.items():
            if not isinstance(pair, tuple) or len(set(pair) & set(names)) != 2:
                raise InputError(f"correlations: {pair!r} is not a pair of the random inputs {', '.join(names)}")
            if correlations.get(pair[::-1], value) != value:
                raise InputError(f"correlations: {pair!r} is given twice, with different values")
            first, second = map(names.index, pair)
            matrix[first, second] = matrix[second, first] = value
    elif any(isinstance(label, str) for label in getattr(correlations, "columns", ())):
        if missing := [name for name in names if name not in correlations.columns or name not in correlations.index]:
            raise InputError(f"correlations: the table has no row and column for {', '.join(missing)}")
        matrix = np.array(correlations.loc[names, names], float)
    else:
        matrix = np.array(correlations, float)
    if matrix.shape != (len(names),) * 2 or not np.allclose(matrix, matrix.T) or not np.allclose(np.diag(matrix), 1):
        raise InputError(f"correlations must be a symmetric matrix over {', '.join(names)}, with ones on its diagonal")
    try:
        return np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        raise InputError("correlations must be positive definite; where two inputs are one, give only one") from None


def _table_handle(w: Writer, transforms: list[Transform]) -> str:
    tables = [array_table(each.table, w.sampler.dtype("Real")) for each in transforms]
    return w.handle(None, "Array<Real>", lambda: tables)


def draw_inputs(w: Writer, inputs: dict[str, list[Transform]], factor: Any) -> dict[str, Value]:
    """Each input has a transform for each point, or one for all."""

    def member(numbers: list[float]) -> Random:
        return w.lift(Fixed(numbers), Kind.FLOAT)

    normals: list[Random] = []
    values = {}
    for row, (name, transforms) in enumerate(inputs.items()):
        form = transforms[0].form
        if any(each.form != form for each in transforms):
            raise InputError(f"sweep.{name}: these distributions are drawn in different ways; run them separately")
        if factor is None and form == "normal_probability({z})":
            x = take(w, "FineDraws::uniform(s)")
        else:
            normals.append(z := take(w, "s.normal()"))
            if factor is not None:
                z = w.real(
                    " + ".join(f"{member([factor[row, i]]).code} * {each.code}" for i, each in enumerate(normals)), z
                )
            shape = member([each.shape for each in transforms]).code if "{shape}" in form else ""
            table = _table_handle(w, transforms) if "{table}" in form else ""
            x = w.real(form.format(z=z.code, shape=shape, table=table), z)
        offset, scale = member([each.offset for each in transforms]), member([each.scale for each in transforms])
        values[name] = w.real(heard(w, f"{offset.code} + {scale.code} * {x.code}"), x)
    return values
