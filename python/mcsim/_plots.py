"""An output as a matplotlib chart."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ._errors import InputError
from ._tables import coordinates_of, is_grid, plainest

if TYPE_CHECKING:
    from ._results import Output, Results

_MOST_IN_LEGEND = 12
# Errors either side of a 95% interval.
_BOUND = 1.96


def _literal(value: Any) -> str:
    """matplotlib would read $...$ as mathematics."""
    return str(value).replace("$", r"\$")


def _sweep_axes(results: "Results") -> list[tuple[str, Any]]:
    if not is_grid(results):
        return [("point", np.arange(results.shape[0]))]
    arrays = {key: plainest(values) for key, values in results.sweep.items()}
    return [(key, each if each.dtype.kind in "iuf" else list(map(_literal, each))) for key, each in arrays.items()]


def plot(output: "Output", results: "Results", ax: Any, style: dict[str, Any]) -> Any:
    import matplotlib.pyplot as plt

    own = list(coordinates_of(output).items())
    if len(own) > 2 or (len(own) == 2 and np.prod(results.shape) > 1):
        raise InputError(
            f"{output.name} has too many dimensions for one chart; choose a part of to_xarray(), and plot that"
        )
    ax = ax or plt.gca()
    is_one_number = not own and not results.shape
    if len(own) == 2 and not hasattr(results, "swap_rates"):
        along = output.get("edges", dict(own))
        mesh = ax.pcolormesh(*along.values(), output.mean.reshape(len(own[0][1]), -1).T, **style)
        ax.figure.colorbar(mesh, ax=ax, label=output.name)
        ax.set(xlabel=own[0][0], ylabel=own[1][0])
    elif is_one_number and "sensitivity" in output:
        _plot_indices(output, ax, style)
    elif is_one_number and "levels" in output:
        _plot_levels(output, ax, style)
    elif is_one_number and "samples" in output and output.samples.ndim == 2:
        ax.plot(output.samples.T, **{"linewidth": 0.7} | style)
        ax.set(xlabel="measurement", ylabel=output.name)
    elif is_one_number and "histogram" in output:
        edges, counts = output.histogram.edges, output.histogram.counts
        ax.stairs(counts / results.samples / np.where(np.diff(edges) > 0, np.diff(edges), 1), edges, **style)
        ax.set(xlabel=output.name, ylabel="density")
    else:
        _plot_lines(output, _sweep_axes(results) + own or [("", [output.name])], ax, style)
    if any(output.doubts if not results.shape else output.doubts.flat):
        ax.set_title("doubted: see the results' warnings")
    return ax


def _plot_indices(output: "Output", ax: Any, style: dict[str, Any]) -> None:
    places = np.arange(len(output.sensitivity))
    for order, label, shift in (("first", "first order", -0.2), ("total", "total", 0.2)):
        indices = [each[order] for each in output.sensitivity.values()]
        errors = [_BOUND * each.stderr for each in indices]
        options = {"width": 0.4, "capsize": 3, "label": label} | style
        ax.bar(places + shift, [each.mean for each in indices], yerr=errors, **options)
    ax.set_xticks(places, list(map(_literal, output.sensitivity)))
    ax.set(ylabel=f"share of the variance of {output.name}")
    ax.legend()


def _plot_levels(output: "Output", ax: Any, style: dict[str, Any]) -> None:
    levels = output.levels
    options = {"marker": ".", "capsize": 3, "label": "at each level"} | style
    ax.errorbar(levels.steps, levels.mean, _BOUND * levels.stderr, **options)
    ax.axhline(output.mean, color="black", linewidth=1, label="the limit")
    ax.axhspan(*output.mean_ci95, color="black", alpha=0.15)
    ax.set_xscale("log", base=2)
    ax.set_xticks(levels.steps, list(map(str, levels.steps)))
    ax.set(xlabel="steps", ylabel=output.name)
    ax.legend()


def _plot_lines(output: "Output", axes: list[tuple[str, Any]], ax: Any, style: dict[str, Any]) -> None:
    """Along the last axis, with a line for each place on the others."""
    shape = [len(along) for _, along in axes]
    means, intervals = np.reshape(output.mean, shape), np.reshape(output.mean_ci95, [*shape, 2])
    for at in np.ndindex(*shape[:-1]):
        options = {
            "label": ", ".join(f"{name} = {along[i]}" for (name, along), i in zip(axes, at, strict=False))
        } | style
        low, high = intervals[at].T
        if "edges" in output:
            (edges,) = output.edges.values()
            steps = ax.stairs(means[at], edges, baseline=None, **options)
            ax.stairs(high, edges, baseline=low, fill=True, alpha=0.3, color=steps.get_edgecolor())
        else:
            ax.errorbar(
                axes[-1][1],
                means[at],
                np.abs([means[at] - low, high - means[at]]),
                **{"marker": ".", "capsize": 3} | options,
            )
    ax.set(xlabel=_literal(axes[-1][0]), ylabel=output.name)
    if 1 < np.prod(shape[:-1]) <= _MOST_IN_LEGEND:
        ax.legend()
