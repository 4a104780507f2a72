"""Result files."""

import os
from collections.abc import Iterable

from ._results import Results, read


def open(file: str | os.PathLike[str]) -> Results:
    """Reads a result file, from Python or from the command line. That runs no model's code."""
    return _with_warnings(read("open", file=file))


def merge(files: Iterable[str | os.PathLike[str]]) -> Results:
    """Adds up the files of shards, or of runs with different seeds. They may not differ otherwise, nor overlap."""
    return _with_warnings(read("merge", files=[files] if isinstance(files, str | os.PathLike) else list(files)))


def _with_warnings(results: Results) -> Results:
    results._warn(stacklevel=4)
    return results
