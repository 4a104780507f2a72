"""The C++ library. Each request is a table, sent as TOML; binding/requests.cpp answers them."""

import ctypes
import functools
import importlib.util
import json
import os
import tomllib
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import Error, InputError


class SampleError(Error):
    """A sample was not finite, or raised a fault. `details` has the fault's number, the point, and any sample."""

    details: dict[str, int]


class NeedsAllMovesError(Error):
    """The run wants a parameter at a value beyond the usual ones, which are all that _moves.py has prepared so far."""


@functools.cache
def library() -> ctypes.CDLL:
    """Loading it does not start CUDA, so a process may still fork afterwards."""
    loaded = ctypes.CDLL(str(Path(__file__).with_name("libmcsim.so")))
    line, text = ctypes.c_void_p, ctypes.c_char_p
    signatures: dict[str, tuple[Any, list[Any]]] = {
        "open": (line, []),
        "close": (None, [line]),
        "ask": (text, [line, text]),
        "watch": (text, [line]),
        "interrupt": (None, [line]),
        "main": (ctypes.c_int, [ctypes.c_int, ctypes.POINTER(text)]),
    }
    for name, (result, arguments) in signatures.items():
        function = getattr(loaded, f"mcsim_{name}")
        function.restype, function.argtypes = result, arguments
    return loaded


def to_toml(value: Any) -> str:
    """A memoryview goes as its address, so it must outlive the request."""
    if isinstance(value, memoryview):
        value = {"address": np.asarray(value).ctypes.data, "items": value.nbytes // value.itemsize}
    elif hasattr(value, "__array__"):
        value = np.asarray(value).tolist()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) or (isinstance(value, int) and -(2**63) <= value < 2**63):
        return repr(value)
    if isinstance(value, str | int | os.PathLike):
        return json.dumps(str(value), ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{to_toml(str(key))} = {to_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(map(to_toml, value)) + "]"
    raise InputError(f"a config takes numbers, text, lists and dicts, not {value!r}")


def _read(reply: bytes) -> Any:
    return tomllib.loads(reply.decode(errors="replace"))["reply"]


class Conversation:
    """A line of requests, which keeps the run that they made or read. A request releases the GIL."""

    def __init__(self) -> None:
        self._line = library().mcsim_open()
        # At exit, a thread may still be waiting for an answer.
        weakref.finalize(self, library().mcsim_close, self._line).atexit = False

    def ask(self, verb: str, **request: Any) -> Any:
        text = "".join(f"{key} = {to_toml(value)}\n" for key, value in {"do": verb, **request}.items())
        reply = _read(library().mcsim_ask(self._line, text.encode()))
        if "answer" in reply:
            return reply["answer"]
        error = reply["error"]
        kinds = {"input": InputError, "memory": MemoryError, "sample": SampleError, "moves": NeedsAllMovesError}
        raised = kinds.get(error["kind"], Error)(error["message"])
        if isinstance(raised, SampleError):
            raised.details = error
        raise raised

    def watch(self) -> Any:
        return _read(library().mcsim_watch(self._line))

    def interrupt(self) -> None:
        library().mcsim_interrupt(self._line)


def lent(memory: Mapping[str, int]) -> bytes:
    """A copy of what an answer lent, which lasts only until the next request."""
    return bytes((ctypes.c_char * memory["bytes"]).from_address(memory["address"]))


@functools.cache
def about() -> Any:
    """The `version`, the built-in `models`, the tables of `options` at their defaults, and the major `nvrtc`."""
    return Conversation().ask("about")


def _package_folders(name: str) -> list[Path]:
    found = importlib.util.find_spec(name)
    return [Path(each) for each in (found and found.submodule_search_locations) or ()]


@functools.cache
def offer_compilers() -> None:
    """Lets the library find those that came as packages: Zig for the CPU, and NVRTC for the GPU."""
    for folder in _package_folders("ziglang"):
        os.environ.setdefault("MCSIM_ZIG", str(folder / "zig"))
    # Once NVRTC is loaded, the library finds it by name; and so does NVRTC its built-ins.
    for folder in _package_folders("nvidia"):
        for nvrtc in folder.glob(f"*/lib/libnvrtc.so.{about()['nvrtc']}"):
            for path in [*nvrtc.parent.glob("libnvrtc-builtins.so.*"), nvrtc]:
                ctypes.CDLL(str(path))
