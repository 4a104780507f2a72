"""Waiting for a run, which goes on in a thread of its own: the progress bar, and Ctrl-C."""

import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from ._library import Conversation

# True or False shows or hides the bar, and None shows it on a terminal or in a notebook. A function is called with the
# share that is done, and stops the run by returning False.
Progress = bool | Callable[[float], bool | None] | None

_SECONDS_BEFORE_BAR = 1.0
# How long after Ctrl-C a run may take to end, if it is not writing its file.
_PATIENCE = 0.9


class _Bar:
    def __init__(self, wanted: bool | None) -> None:
        self._wanted = wanted or (wanted is None and ("ipykernel" in sys.modules or sys.stderr.isatty()))
        self._began, self._width = time.monotonic(), 0

    def show(self, standing: Any) -> None:
        if not self._wanted or time.monotonic() < self._began + _SECONDS_BEFORE_BAR or not standing["samples"]:
            return
        done = round(20 * standing["fraction"])
        bar = f"[{'#' * done}{'.' * (20 - done)}] {standing['fraction']:4.0%}"
        self._write(f"{bar}  {standing['samples']:,} samples  {standing['estimate']}")

    def clear(self) -> None:
        if self._width:
            self._write("")
            print("\r", end="", file=sys.stderr, flush=True)

    def _write(self, text: str) -> None:
        print(f"\r{text:<{self._width}}", end="", file=sys.stderr, flush=True)
        self._width = len(text)


def wait_for_run(conversation: Conversation, request: dict[str, Any], progress: Progress) -> tuple[Any, bool]:
    """Returns the answer, and whether Ctrl-C cut the run short. If that left nothing, KeyboardInterrupt goes on."""
    outcome: dict[str, Any] = {}
    ended = threading.Event()

    def ask() -> None:
        try:
            outcome["answer"] = conversation.ask("run", **request)
        except Exception as error:
            outcome["error"] = error
        ended.set()

    bar, interrupted = _Bar(False if callable(progress) else progress), False
    try:
        threading.Thread(target=ask, name="mcsim", daemon=True).start()
        while not ended.wait(0.1):
            bar.show(standing := conversation.watch())
            if callable(progress) and standing["samples"] and progress(standing["fraction"]) is False:
                conversation.interrupt()
    except BaseException as error:
        conversation.interrupt()
        while not ended.wait(_PATIENCE) and conversation.watch()["saving"]:
            pass
        if not isinstance(error, KeyboardInterrupt) or not outcome.get("answer", {}).get("samples"):
            raise
        interrupted = True
    finally:
        bar.clear()
    if "error" in outcome:
        raise outcome.pop("error")
    return outcome["answer"], interrupted
