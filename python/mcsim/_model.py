"""What all models share: setting parameters, sweeping and running."""

import abc
import copy
import difflib
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Self

from ._errors import InputError, SaveError
from ._library import Conversation, NeedsAllMovesError, SampleError, about, offer_compilers
from ._results import Results
from ._running import Progress, wait_for_run

# Each method's table, and the key that may be given in place of the whole.
_METHODS = {"importance": "output", "derivatives": "parameters", "sensitivity": "outputs", "extrapolate": "parameter"}


def unknown_name(what: str, name: str, known: Iterable[str]) -> InputError:
    names = list(known)
    near = difflib.get_close_matches(name, names, 1)
    advice = f"did you mean {near[0]!r}?" if near else f"use one of {', '.join(names)}" if names else "there are none"
    return InputError(f"unknown {what} {name!r}; {advice}")


def changes_for(options: Mapping[str, Any]) -> dict[str, Any]:
    """Each option under its key in a config, such as run.samples. None leaves one at its default."""
    keys = {key: f"{table}.{key}" for table in ("run", "rng", "output") for key in about()["options"][table]}
    keys |= {table: table for table in (*_METHODS, "tempering")}
    for name in options.keys() - keys.keys():
        raise unknown_name("option", name, keys)
    changes = {keys[name]: value for name, value in options.items() if value is not None}
    for table in _METHODS.keys() & changes.keys():
        if not isinstance(changes[table], Mapping):
            changes[table] = {_METHODS[table]: changes[table]}
    return changes


class Model(abc.ABC):
    """A model with its parameters and any sweep. It never changes: calling it, or `sweep`, gives a new one."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._given: dict[str, Any] = {}
        self._swept: dict[str, Any] = {}

    def __call__(self, /, **parameters: Any) -> Self:
        """The model with these parameters."""
        changed = copy.copy(self)
        changed._given = self._given | {name: self._checked(name, value) for name, value in parameters.items()}
        changed._swept = {name: values for name, values in self._swept.items() if name not in parameters}
        return changed

    def sweep(self, keys: Mapping[str, Any] | list[Mapping[str, Any]] | None = None, /, **more: Any) -> Self:
        """The model at every combination of these values, the last key running fastest.

        A dict may give keys that are no Python names. A list of dicts, or a DataFrame, gives chosen points.
        """
        if keys is not None and hasattr(keys, "columns"):
            keys = keys.to_dict("records")  # type: ignore[union-attr]
        swept = ({"points": keys} if isinstance(keys, list) else dict(keys or {})) | more
        changed = copy.copy(self)
        changed._swept = self._swept | {name: self._checked_sweep(name, values) for name, values in swept.items()}
        changed._given = {name: value for name, value in self._given.items() if name not in swept}
        return changed

    def run(
        self,
        *,
        file: str | os.PathLike[str] | None = None,
        resume: bool = False,
        overwrite: bool = False,
        shard: tuple[int, int] | None = None,
        progress: Progress = None,
        **options: Any,
    ) -> Results:
        """Runs it. The options are the keys of a config's [run], [rng] and [output], such as samples and seed.

        `importance`, `derivatives`, `sensitivity` and `extrapolate` are each a dict with the keys of that table, or
        only the value of its first key, as in derivatives=["spot"]. `tempering` gives a chain's parameter its
        ladder, as in tempering={"beta": [1, 0.5, 0.25]}.

        `file` is the result file and the checkpoint, and `shard=(i, n)` runs part i of n. After Ctrl-C it returns what
        it has. `progress` shows or hides the bar. A function there is called with the share that is done, and returns
        False to stop.
        """
        offer_compilers()
        if shard is not None and (not isinstance(shard, tuple | list) or len(shard) != 2 or shard[1] < 1):
            raise InputError(f"shard must be (i, n), with i from 0 to n - 1, not {shard!r}")
        index, count = shard or (0, 0)
        storage = {"file": file or "", "resume": resume, "overwrite": overwrite, "shard": index, "shards": count}
        for all_moves in (False, True):
            conversation, request = Conversation(), self._request(changes_for(options), all_moves=all_moves)
            try:
                outline, interrupted = wait_for_run(conversation, request.message | {"storage": storage}, progress)
                break
            except NeedsAllMovesError:
                continue
            except SampleError as error:
                raise request.explain_failure(error) from None
        said = conversation.watch()
        results = Results(conversation, outline, said["notes"])
        if "failure" in outline:
            failure = SaveError(f"{outline['failure']}; the error's `results` has what the run found")
            failure.results = results
            raise failure
        stopped = [f"interrupted after {outline['samples']:,} samples, which the results hold"] * interrupted
        for text in [*request.cautions, *said["troubles"], *stopped]:
            warnings.warn(text, RuntimeWarning, stacklevel=2)
        results._warn(stacklevel=3)
        return results

    def __repr__(self) -> str:
        given, swept = (
            ", ".join(f"{key}={value!r}" for key, value in each.items()) for each in (self._given, self._swept)
        )
        return f"<mcsim model {self.name}({given})" + (f".sweep({swept})>" if swept else ">")

    def _checked(self, name: str, value: Any) -> Any:
        return value

    def _checked_sweep(self, name: str, values: Any) -> Any:
        return values

    @abc.abstractmethod
    def _request(self, changes: dict[str, Any], *, all_moves: bool = False) -> "Request": ...


class Request:
    """What to ask of the library."""

    def __init__(self, message: dict[str, Any]) -> None:
        self.message = message
        self.cautions: list[str] = []

    def explain_failure(self, error: SampleError) -> Exception:
        error.add_note(
            'To leave such samples out of every output, run with on_nonfinite="skip", and without antithetic or '
            "control, under which skipping may bias the result."
        )
        return error
