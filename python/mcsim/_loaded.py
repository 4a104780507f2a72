"""Models that the command line would run: built-ins, model files and configs."""

import copy
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._errors import InputError
from ._library import about
from ._model import Model, Request, unknown_name


class _Loaded(Model):
    def __init__(self, name: str, config: dict[str, Any], path: Path | None = None) -> None:
        super().__init__(name)
        self._config, self._path = config, path

    def _request(self, changes: dict[str, Any], *, all_moves: bool = False) -> Request:
        given = {f"parameters.{name}": value for name, value in self._given.items()}
        swept = {f"sweep.{name}": values for name, values in self._swept.items()}
        place = {"path": self._path} if self._path else {"config": self._config}
        return Request({"changes": given | swept | changes} | place)


def load(source: str | os.PathLike[str] | Mapping[str, Any]) -> Model:
    """A built-in model by its name, a C++ model file, a config's path, or a config as a dict.

    What a config says holds unless `run`, `sweep` or a call changes it. Running a model file runs its code.

    >>> load("european")(strike=90).run(samples=1e6)["price"].mean.round(1)
    np.float64(16.7)
    """
    if isinstance(source, Mapping):
        return _Loaded(str(source.get("model", "")), copy.deepcopy(dict(source)))
    if isinstance(source, str) and source.lower() in about()["models"]:
        return _Loaded(source, {"model": source})
    path = Path(source).expanduser().absolute()
    if not path.is_file():
        if path.suffix or os.sep in str(source):
            raise InputError(f"there is no file {path}")
        raise unknown_name("model", str(source), about()["models"])
    if path.suffix.lower() in (".h5", ".py"):
        raise InputError(
            f"{path.name} is no config or C++ model; mc.open reads results, and a Python model is imported"
        )
    is_model = path.suffix.lower() in (".hpp", ".h", ".hh", ".hxx", ".cuh", ".cu", ".cpp", ".cc")
    return _Loaded(path.stem, {"model": path}) if is_model else _Loaded(path.stem, {}, path)
