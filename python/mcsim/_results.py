"""What a run gives."""

import functools
import io
import json
import os
import tempfile
import threading
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _plots, _tables
from ._errors import DoubtWarning
from ._fields import Fields, gather, gather_objects
from ._library import Conversation, lent

# The JSON's keys that are attributes of the results as a whole. Those of its points are attributes too.
_OF_THE_RUN = ("model", "backend", "arithmetic", "seed", "seeds", "seconds", "best")


class Output(Fields):
    """One output, with the fields of the JSON: `mean`, `stderr`, `mean_ci95`, `sd`, `doubts` and what was asked for.

    Each array has the sweep's dimensions and then the output's own. `name` is its key in the results.
    """

    def __init__(self, name: str, by_point: list[dict[str, Any]], results: "Results") -> None:
        sweep, fields = results.shape, {}
        for field, first in by_point[0].items():
            values = [each.get(field) for each in by_point]
            if field in ("axes", "edges"):
                fields[field] = Fields({axis: np.array(along, float) for axis, along in first.items()})
            elif field in ("doubts", "element_doubts"):
                fields[field] = gather_objects(
                    values, sweep, np.shape(by_point[0]["mean"]) if field != "doubts" else ()
                )
            else:
                fields[field] = gather(values, sweep)
        super().__init__(fields)
        self.name, self._results = name, results

    def plot(self, ax: Any = None, **style: Any) -> Any:
        """Draws it with matplotlib, with its 95% intervals, and returns the axes.

        A scalar without a sweep shows its sensitivity indices, its levels, its chains' traces or its histogram, if it
        has those.
        """
        return _plots.plot(self, self._results, ax, style)


class Results(Mapping[str, Output]):
    """All that a result file holds. It maps each output's name to its `Output`.

    Its attributes are the JSON's: `warnings`, `model`, `backend`, `seed`, `seeds`, `seconds` and `best`; and over the
    sweep, `parameters`, `samples`, `skipped`, `evaluations`, `stop_reason`, `covariance`, `sample_weights`, `drivers`,
    `swap_rates` and `round_trips`. Read the warnings.

    `sweep` has each swept key's values, and `shape` the dimensions that those add to every array. `notes` are what the
    command line would have noted, such as why the run was on the CPU.
    """

    def __init__(self, conversation: Conversation, outline: dict[str, Any], notes: list[str]) -> None:
        self._conversation, self._outline, self._lock = conversation, outline, threading.Lock()
        self._outputs: dict[str, Output] = {}
        sweep = outline["sweep"]
        self.warnings: list[str] = [each["text"] for each in outline["warnings"]]
        self.notes = notes
        # Each swept key's values: along its own dimension of a grid, or at each of the chosen points.
        self.sweep: dict[str, list[Any]] = dict(zip(sweep["keys"], sweep["values"], strict=True))
        sizes = tuple(map(len, sweep["values"]))
        self.shape: tuple[int, ...] = sizes if sweep["grid"] else sizes[:1]

    def __getitem__(self, name: str) -> Output:
        if name not in self._outputs:
            if name not in self._json["points"][0]["results"]:
                raise KeyError(f"there is no output {name!r}; there are {', '.join(self)}")
            self._outputs[name] = Output(name, [point["results"][name] for point in self._json["points"]], self)
        return self._outputs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._json["points"][0]["results"]))

    def __len__(self) -> int:
        return len(self._json["points"][0]["results"])

    def __getattr__(self, name: str) -> Any:
        points = [] if name.startswith("_") else self._json["points"]
        if name == "parameters":
            swept = {key: gather_objects([each[name][key] for each in points], self.shape) for key in self.sweep}
            return points[0][name] | {key: _tables.plainest(values) for key, values in swept.items()}
        if name == "drivers" and points and name in points[0]:
            return gather_objects([each[name] for each in points], self.shape)
        if points and name in points[0] and name != "results":
            return gather([each[name] for each in points], self.shape)
        if name in _OF_THE_RUN and name in self._json:
            return Fields(self._json[name]) if name == "best" else self._json[name]
        raise AttributeError(
            f"results have no {name}"
            + (f'; for that output, write results["{name}"]' if points and name in self else "")
        )

    def __dir__(self) -> list[str]:
        of_run = [name for name in _OF_THE_RUN if name in self._json]
        return [*super().__dir__(), *of_run, *(name for name in self._json["points"][0] if name != "results")]

    def save(self, file: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Writes the result file. Unless `overwrite`, an older file of that name is kept as FILE.1."""
        with self._lock:
            self._conversation.ask("save", file=file, overwrite=overwrite)

    def to_xarray(self) -> Any:
        """A Dataset with each output's means under its name, and NAME_stderr and the like beside them."""
        return _tables.dataset(self)

    def to_arviz(self) -> Any:
        """The samples that keep_samples and keep_chains kept, as the group `posterior` of ArviZ's data."""
        return _tables.inference_data(self)

    def to_pandas(self) -> Any:
        """A DataFrame like the command line's CSV: a row for each element of each output at each point."""
        return _tables.data_frame(self, io.StringIO(self._text("csv")))

    def __repr__(self) -> str:
        return self._text("summary").rstrip() + "".join(f"\nwarning: {text}" for text in self.warnings)

    def _repr_html_(self) -> str:
        return _tables.html_table(self, self._outline["headline"])

    def __reduce__(self) -> tuple[Any, ...]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(file := Path(folder, "results.h5"))
            return _from_bytes, (file.read_bytes(),)

    __eq__, __hash__ = object.__eq__, object.__hash__

    def _warn(self, stacklevel: int) -> None:
        for each in self._outline["warnings"]:
            # Every Sobol run of a round number of samples has this one, which is no reason for doubt.
            if each["code"] != "samples_rounded":
                warnings.warn(each["text"], DoubtWarning, stacklevel=stacklevel)

    def _text(self, form: str) -> str:
        with self._lock:
            return lent(self._conversation.ask("text", form=form)).decode(errors="replace")

    @functools.cached_property
    def _json(self) -> Any:
        return json.loads(self._text("json"))


def read(verb: str, **request: Any) -> Results:
    conversation = Conversation()
    return Results(conversation, conversation.ask(verb, **request), [])


def _from_bytes(data: bytes) -> Results:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "results.h5")).write_bytes(data)
        return read("open", file=file)
