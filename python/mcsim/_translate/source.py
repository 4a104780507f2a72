"""Finding a function's syntax tree, and saying in text what a model is."""

import ast
import dis
import functools
import hashlib
import inspect
import linecache
import os
import textwrap
import time
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._outputs import Tally
from .objects import attributes_of, is_library

Definition = ast.FunctionDef | ast.Lambda

_imported_at = time.time()


def _with_inner(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _with_inner(constant)


@functools.lru_cache(maxsize=16)
def _parse(text: str) -> ast.Module | None:
    try:
        return ast.parse(text)
    except SyntaxError:
        return None


def _has_changed(code: types.CodeType, tree: ast.Module) -> bool:
    """Whether the file was edited after this code was made from it."""
    # What a notebook's cell was read from has no time.
    modified = (*linecache.cache.get(code.co_filename, ()), None, None)[1]
    if modified is None or modified < _imported_at:
        return False
    return code not in _with_inner(compile(tree, code.co_filename, "exec", dont_inherit=True))


def _holds(node: ast.Lambda, code: types.CodeType) -> bool:
    """Whether all the code's instructions come from the lambda's body. That tells apart several on one line."""
    body = node.body
    first, last = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    spans = [((line, column), (end_line, end)) for line, end_line, column, end in code.co_positions() if end]
    inside = [first <= start and end <= last for start, end in spans]
    return inside.count(True) >= max(len(inside) - 1, 1)  # The final return may have the place of the whole lambda.


_found: dict[tuple[types.CodeType, str], tuple[Definition, str] | None] = {}


def _find(function: types.FunctionType) -> tuple[Definition, str] | None:
    code = function.__code__
    if (code, code.co_filename) in _found:
        return _found[code, code.co_filename]
    linecache.checkcache(code.co_filename)
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    tree = _parse(text)
    candidates: list[Definition] = []
    for node in ast.walk(tree) if tree is not None and not _has_changed(code, tree) else ():
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if min(each.lineno for each in [node, *node.decorator_list]) == code.co_firstlineno:  # type: ignore[attr-defined]
                candidates.append(node)
        elif isinstance(node, ast.Lambda) and code.co_name == "<lambda>" and node.lineno == code.co_firstlineno:
            if _holds(node, code):
                candidates.append(node)
    # Of nested lambdas, the innermost comes last.
    found = (candidates[-1], ast.get_source_segment(text, candidates[-1], padded=True) or "") if candidates else None
    _found[code, code.co_filename] = found
    return found


def definition_of(function: types.FunctionType) -> Definition | None:
    """None if its source cannot be had, or is no longer that of its code."""
    found = _find(function)
    return found and found[0]


def place_of(function: types.FunctionType) -> tuple[str, int]:
    definition = definition_of(function)
    return function.__code__.co_filename, definition.lineno if definition else function.__code__.co_firstlineno


@functools.lru_cache(maxsize=1024)
def _globals_named(code: types.CodeType) -> list[str]:
    instructions = (each for inner in _with_inner(code) for each in dis.get_instructions(inner))
    # What is no identifier was put there by a tool, as by pytest for its assertions.
    return sorted({each.argval for each in instructions if each.opname == "LOAD_GLOBAL" and each.argval.isidentifier()})


def outer_values(function: types.FunctionType) -> dict[str, Any]:
    """The globals and the variables of enclosing functions that it names."""
    names = _globals_named(function.__code__)
    values = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            values[name] = cell.cell_contents
        except ValueError:  # It is not assigned yet.
            continue
    return values


def names_in(function: types.FunctionType) -> set[str]:
    """Those of the globals and the attributes that it uses."""
    return {name for code in _with_inner(function.__code__) for name in code.co_names}


class Portrait:
    """The text that a result file keeps of a model: its functions, and the data that they reach.

    Runs resume and merge only if this is the same. So it must not depend on the translator, on the version of Python,
    or on addresses.
    """

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._seen: list[object] = []
        # By id, with the object, which must stay alive for that.
        self._lines: dict[int, tuple[str, object]] = {}

    def text(self) -> str:
        return "\n".join(self._parts) + "\n"

    def add(self, name: str, value: object) -> None:
        self._parts.append(f"# {name} = {self.of(value)}")

    def of(self, value: Any, depth: int = 0) -> str:
        """A line that tells the value from others. The user's functions among it join the text."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, str | os.PathLike):
            return repr(os.fspath(value)) + _of_file(value)
        if value is None or isinstance(value, bool | int | float | complex | bytes | range):
            return repr(value)
        if isinstance(value, np.ndarray) and value.dtype != object:  # A masked one is filled.
            return f"array of {value.dtype} {value.shape}, digest {_digest(value.tobytes())}"
        if isinstance(value, types.MethodType):
            return f"{self.of(value.__func__, depth)} of {self.of(value.__self__, depth + 1)}"
        if isinstance(value, types.FunctionType | type) and not is_library(value):
            self._add_code(value)
        if hasattr(value, "to_csv") and not isinstance(value, type):  # One of pandas' tables.
            return f"{type(value).__name__}, digest {_digest(value.to_csv().encode())}"
        if hasattr(value, "__name__") or depth > 8:
            return str(getattr(value, "__name__", "..."))
        if id(value) not in self._lines:
            self._lines[id(value)] = ("itself", value)
            text = ", ".join(f"{key}{self.of(item, depth + 1)}" for key, item in self._contents(value))
            text = text if len(text) < 500 else f"digest {_digest(text.encode())}"
            self._lines[id(value)] = (f"{type(value).__name__}({text})", value)
        return self._lines[id(value)][0]

    def _contents(self, value: Any) -> list[tuple[str, object]]:
        if isinstance(value, list | tuple | np.ndarray | set | frozenset):
            items = np.ravel(value) if isinstance(value, np.ndarray) else value
            if isinstance(value, set | frozenset):
                items = sorted(value, key=repr)
            return [("", item) for item in items]
        if isinstance(value, functools.partial):
            return [("", value.func), ("", value.args), ("", value.keywords)]
        if hasattr(value, "dist") and hasattr(value, "kwds"):  # One of SciPy's frozen distributions.
            return [("", value.dist.name), ("", value.args), ("", value.kwds), *self._arrays_in(value.dist)]
        if isinstance(value, dict):
            return [(f"{key}=", item) for key, item in value.items()]
        if not is_library(value) or isinstance(value, types.SimpleNamespace | Tally):
            self.of(type(value))
            return [(f"{key}=", item) for key, item in attributes_of(value).items()]
        # A library's object, such as a spline, has caches and helpers that say nothing of its value.
        shown: list[tuple[str, object]] = [] if " at 0x" in repr(value) else [("", repr(value))]
        return shown + self._arrays_in(value)

    def _arrays_in(self, value: object, depth: int = 0) -> list[tuple[str, object]]:
        found: list[tuple[str, object]] = []
        for item in attributes_of(value).values():
            if isinstance(item, np.ndarray):
                found.append(("", item))
            elif depth < 2 and type(item).__module__.startswith("scipy"):
                found += self._arrays_in(item, depth + 1)
        return found

    def _add_code(self, code: types.FunctionType | type) -> None:
        if any(code is seen for seen in self._seen):
            return
        self._seen.append(code)
        if isinstance(code, type):
            members = {
                name: each for base in code.__mro__[::-1] if not is_library(base) for name, each in vars(base).items()
            }
            for name, member in members.items():
                function = getattr(member, "fget", None) or getattr(member, "__func__", member)
                if inspect.isfunction(function) and not is_library(function) and _find(function):
                    self._add_code(function)
                elif not hasattr(member, "__get__") and not name.startswith(("__", "_abc")):
                    self.add(f"{code.__name__}.{name}", member)
            return
        found = _find(code)
        self._parts.append(textwrap.dedent(found[1]).strip() if found else f"# {code.__name__} has no source")
        if code.__defaults__ or code.__kwdefaults__:
            self.add(f"the defaults of {code.__name__}", (code.__defaults__, code.__kwdefaults__))
        for text in (each for inner in _with_inner(code.__code__) for each in inner.co_consts if isinstance(each, str)):
            if _of_file(text):
                self.add("a file", text)
        for name, value in outer_values(code).items():
            if isinstance(value, types.ModuleType) and not is_library(value):
                for attribute in sorted(names_in(code) & vars(value).keys()):
                    self.add(f"{name}.{attribute}", getattr(value, attribute))
            elif not isinstance(value, types.ModuleType):
                self.add(name, value)


def _of_file(name: "str | os.PathLike[str]") -> str:
    """The digest of the file that has this name, which a model may read. Empty if there is none."""
    if "." not in os.fspath(name) or not os.path.isfile(name):
        return ""
    with open(name, "rb") as file:
        return f", digest {hashlib.file_digest(file, 'sha256').hexdigest()[:32]}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
