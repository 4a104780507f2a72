"""Results as xarray's and pandas' tables, and as a notebook's."""

import csv
import html
import itertools
import math
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from ._errors import InputError

if TYPE_CHECKING:
    from ._results import Output, Results

_MOST_ROWS = 60
# The fields that are numbers at each element, or lists of those along a dimension of their own.
_PLAIN = ("stderr", "sd", "variance_reduction", "autocorrelation_time", "effective_samples", "r_hat", "bias")
_GROUPS = {
    "difference": "",
    "behind_best": "",
    "shortest_interval": "",
    "quantiles": "quantile",
    "expected_shortfall": "level",
}


def plainest(values: Any) -> Any:
    """An array of numbers or of text, if the values are all one of those."""
    objects = np.fromiter(values, object) if isinstance(values, list) else values
    kinds = {
        str if isinstance(each, str) else float if isinstance(each, int | float) else object for each in objects.flat
    }
    return np.array(objects.tolist()) if kinds in ({str}, {float}) else objects


def is_grid(results: "Results") -> bool:
    """Whether each swept key has a dimension of its own. Chosen points share one."""
    return len(results.shape) == len(results.sweep)


def coordinates_of(output: "Output") -> dict[str, Any]:
    """Along each of its own axes. A bin is at its centre."""
    return dict(output.get("axes", {})) | {
        axis: (each[1:] + each[:-1]) / 2 for axis, each in output.get("edges", {}).items()
    }


def _labelled_values(output: "Output") -> Iterator[tuple[str, str, list[Any], Any, Any]]:
    """Its derivatives, indices and levels: a name, a dimension, its labels, and the means and errors along it."""
    groups = {
        "derivative": ("parameter", output.get("derivatives", {})),
        "second_derivative": ("second_parameter", output.get("second_derivatives", {})),
        "first_order": ("input", {key: each.first for key, each in output.get("sensitivity", {}).items()}),
        "total_order": ("input", {key: each.total for key, each in output.get("sensitivity", {}).items()}),
    }
    for group, (along, found) in groups.items():
        if found:
            means, errors = (np.stack([each[part] for each in found.values()], -1) for part in ("mean", "stderr"))
            yield group, along, list(found), means, errors
    if "levels" in output:
        yield (
            "by_level",
            "doublings",
            list(range(output.levels.mean.shape[-1])),
            output.levels.mean,
            output.levels.stderr,
        )


def dataset(results: "Results") -> Any:
    import xarray

    def free(name: str) -> str:
        return free(f"{name}_") if name in results or name == "samples" else name

    def label(values: list[Any]) -> Any:
        array = plainest(values)
        return array if array.dtype != object else np.array(list(map(str, values)))

    grid = is_grid(results)
    sweep = tuple(map(free, results.sweep)) if grid else (free("point"),)
    coordinates = {free(key): (free(key) if grid else sweep[0], label(values)) for key, values in results.sweep.items()}
    variables: dict[str, Any] = {}

    def dimension(name: str, values: Any, output: str) -> str:
        """Outputs share it if they have the same coordinates."""
        name = free(name)
        if name in sweep or not np.array_equal(coordinates.setdefault(name, (name, values))[1], values):
            return dimension(f"{output}_{name}", values, output)
        return name

    for name, output in results.items():
        dimensions = sweep + tuple(dimension(axis, along, name) for axis, along in coordinates_of(output).items())
        variables[name] = (dimensions, output.mean)
        variables |= {free(f"{name}_{field}"): (dimensions, output[field]) for field in _PLAIN if field in output}
        doubts = np.reshape([" ".join(each) for each in _doubts_of(output).flat], np.shape(output.mean))
        variables[free(f"{name}_doubts")] = (dimensions, doubts)
        for group, along in _GROUPS.items():
            for field, values in output.get(group, {}).items():
                own = (dimension(along, output[group].p.reshape(-1, values.shape[-1])[0], name),) if along else ()
                if field != "p":
                    suffix = "" if field in ("mean", "value") else f"_{field}"
                    variables[free(f"{name}_{group}{suffix}")] = (dimensions + own, values)
        for group, along, labels, mean, error in _labelled_values(output):
            own = (dimension(along, np.array(labels), name),)
            variables[free(f"{name}_{group}")] = (dimensions + own, mean)
            variables[free(f"{name}_{group}_stderr")] = (dimensions + own, error)
    variables.setdefault("samples", (sweep, results.samples))
    attributes = {"model": results.model, "seed": results.seed, "warnings": "\n".join(results.warnings)}
    return xarray.Dataset(variables, coordinates, attributes)


def inference_data(results: "Results") -> Any:
    import arviz
    import xarray

    means, draws = dataset(results), {}
    for name in {"chain", "draw"} & means.variables.keys():
        raise InputError(f"ArviZ keeps the name {name!r} for itself; give the output, axis or swept key another")
    for name, output in results.items():
        if "samples" in output and "r_hat" in output:
            by_chain = output.samples.reshape(*np.shape(output.mean), -1, output.samples.shape[-1])
            draws[name] = xarray.DataArray(by_chain, means[name].coords, (*means[name].dims, "chain", "draw"))
    if not draws:
        raise InputError("ArviZ needs the samples of Markov chains; run with keep_samples=1000, keep_chains=4")
    kept = xarray.Dataset(draws).transpose("chain", "draw", ...)
    numbered = kept.assign_coords({name: np.arange(kept.sizes[name]) for name in ("chain", "draw")})
    # ArviZ 1, which needs Python 3.12, has xarray's DataTree in place of its own InferenceData.
    return (getattr(arviz, "convert_to_datatree", None) or arviz.convert_to_inference_data)(numbered)


def _doubts_of(output: "Output") -> Any:
    """An array with a list for each element at each point."""
    doubts = output.get("element_doubts", output.doubts)
    return np.fromiter([doubts], object).reshape(()) if isinstance(doubts, list) else doubts


def data_frame(results: "Results", text: IO[str]) -> Any:
    import pandas

    own = next(csv.reader(text))[len(results.sweep) :]
    sweep = {f"{key}_" if key in own else key: set(map(type, values)) for key, values in results.sweep.items()}
    texts = ["output", "doubts", *(key for key, types in sweep.items() if str in types)]
    reals = {*own, *(key for key, types in sweep.items() if types == {float})} - {"samples", *texts}
    # Before 3.1, pandas' own reader may miss a float's last digit.
    exact = dict.fromkeys(reals, lambda cell: float(cell or "nan"))
    frame = pandas.read_csv(
        text, names=[*sweep, *own], keep_default_na=False, dtype=dict.fromkeys(texts, str), converters=exact
    )
    for column in texts:
        # The apostrophe was for spreadsheets.
        frame[column] = frame[column].str.replace(r"^'(?= *[-=+@\t\r\n])", "", regex=True)
    return frame


def _rounded(value: float, error: float) -> str:
    """To the place of the error's second digit."""
    if not (0 < error < math.inf and math.isfinite(value)):
        return f"{value:.6g}"
    place = math.floor(math.log10(error)) - 1
    digits = max(math.floor(math.log10(max(abs(value), error))) - place + 1, 1)
    return f"{value:.{-place}f}" if -7 <= place <= 0 else f"{value:.{min(digits, 17) - 1}e}"


def _rows(results: "Results") -> Iterator[list[str]]:
    for name, output in results.items():
        own, doubts = coordinates_of(output), _doubts_of(output)
        for point in np.ndindex(results.shape):
            places = point if is_grid(results) else point * len(results.sweep)
            swept = [str(values[at]) for values, at in zip(results.sweep.values(), places, strict=True)]
            if "edges" in output or math.prod(map(len, own.values())) > 16:
                size = " × ".join(str(len(each)) for each in own.values())
                listed = " ".join(output.doubts[point] if point else output.doubts)
                yield [name, *swept, f"{size} {'bins' if 'edges' in output else 'elements'}", "", "", "", "", listed]
                continue
            for element in np.ndindex(*map(len, own.values())):
                at = point + element
                error, (low, high) = output.stderr[at], output.mean_ci95[at]
                levels = (
                    zip(output.quantiles.p[at], output.quantiles.value[at], strict=True)
                    if "quantiles" in output
                    else ()
                )
                yield [
                    name + (str(list(element)) if element else ""),
                    *swept,
                    _rounded(output.mean[at], error),
                    _rounded(error, error),
                    f"{_rounded(low, error)} to {_rounded(high, error)}",
                    "" if np.isnan(output.sd[at]) else f"{output.sd[at]:.4g}",
                    ", ".join(f"{100 * p:g}%: {value:.5g}" for p, value in levels),
                    " ".join(doubts[at]),
                ]
                for group, _, labels, means, errors in _labelled_values(output):
                    for label, mean, error in zip(labels, means[at], errors[at], strict=True):
                        title = f"{group.replace('_', ' ')}: {label}"
                        yield [title, *swept, _rounded(mean, error), _rounded(error, error), "", "", "", ""]


def html_table(results: "Results", headline: str) -> str:
    headings = ["output", *results.sweep, "mean", "stderr", "95% for the mean", "sd", "quantiles", "doubts"]
    rows = list(itertools.islice(_rows(results), _MOST_ROWS + 1))
    shown = [i for i, heading in enumerate(headings) if heading == "doubts" or any(row[i] for row in rows)]

    def line(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cells[i])}</{tag}>" for i in shown) + "</tr>"

    after = ["There are more rows: see to_pandas()."] * (len(rows) > _MOST_ROWS) + [
        f"Warning: {each}" for each in results.warnings
    ]
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(headline)}</p>'
        f"<table><thead>{line('th', headings)}</thead>"
        f"<tbody>{''.join(line('td', row) for row in rows[:_MOST_ROWS])}</tbody></table>"
        + "".join(f"<p>{html.escape(each)}</p>" for each in after)
        + "</div>"
    )
