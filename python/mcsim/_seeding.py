"""Testing a way of seeding streams for correlation between them."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from ._errors import InputError
from ._fields import Fields
from ._library import Conversation

# NumPy takes some 20 microseconds to seed each.
_USUAL_STREAMS, _USUAL_DRAWS = 2**16, 16
_MOST_STREAMS, _MOST_DRAWS = 2**28, 1024


class SeedingReport(Fields):
    """It has `passed`, `verdict`, and `tests`, each with `name`, `p_value`, `passed` and `worst`."""

    def __init__(self, answer: dict[str, str]) -> None:
        report = json.loads(answer["json"])
        lists = {name: list(map(Fields, report[name])) for name in ("tests", "generator_tests")}
        super().__init__({name: report[name] for name in ("passed", "verdict", "streams", "draws", "backend")} | lists)
        self._summary = answer["summary"]

    def __repr__(self) -> str:
        return self._summary.rstrip()


def _children_of(parent: np.random.BitGenerator) -> Callable[[int], np.random.BitGenerator]:
    """What `spawn` would give first, but without changing the parent."""
    seeds = parent.seed_seq
    if not isinstance(seeds, np.random.SeedSequence):
        raise InputError("this generator cannot spawn; give a function from a stream's number to its generator")
    return lambda k: type(parent)(
        np.random.SeedSequence(seeds.entropy, spawn_key=(*seeds.spawn_key, k), pool_size=seeds.pool_size)
    )


def _drawn_words(source: Any, streams: int, draws: int) -> Any:
    if not (32 <= streams <= _MOST_STREAMS and 1 <= draws <= _MOST_DRAWS):
        raise InputError("the tests need from 32 to 2^28 streams, and from 1 to 1024 draws")
    source = getattr(source, "bit_generator", source) if not callable(source) else source
    make = source if callable(source) else _children_of(source)
    words = np.empty((streams, draws), np.uint32)
    for k in range(streams):
        made = make(k)
        if not isinstance(made, np.random.BitGenerator | np.random.Generator | np.random.RandomState):
            raise InputError(f"the function must give one of NumPy's generators, and gave {made!r}")
        words[k] = np.random.default_rng(made).integers(2**32, size=draws, dtype=np.uint32)
    return words


def _given_words(source: Any, streams: int | None, draws: int | None) -> Any:
    words = np.asarray(source)
    if words.ndim == 1 and draws and words.size % draws == 0:
        words = words.reshape(-1, draws)
    if words.ndim != 2 or words.dtype.kind not in "iu":
        raise InputError("the words must be whole numbers, with a row for each stream; or one row, with its draws=")
    if words.dtype == np.uint64 and words.max(initial=0) >= 2**32:
        words = np.ascontiguousarray(words).view(np.uint32)
    elif words.dtype != np.int32 and not 0 <= words.min(initial=0) <= words.max(initial=0) < 2**32:
        raise InputError("the words must lie from 0 to 2^32 - 1, or be of the type uint64")
    return np.ascontiguousarray(words[:streams, :_MOST_DRAWS], np.uint32)


def test_seeding(
    source: Any = None, *, streams: int | None = None, draws: int | None = None, **options: Any
) -> SeedingReport:
    """Tests whether streams are independent, by their first `draws` 32-bit words. The `source` is one of these:

    - a function from a stream's number to its NumPy generator, such as `lambda k: np.random.PCG64(1000 + k)`;
    - a NumPy bit generator, whose streams are those that it spawns;
    - an array of words, with a row for each stream;
    - nothing, for one of cuRAND's: the options `generator`, `seeding` and `seed` then choose it.

    >>> test_seeding(np.random.PCG64(1), streams=4096).passed
    True
    """
    streams, draws = (None if each is None else int(each) for each in (streams, draws))
    request = {}
    if source is not None:
        if options.keys() - {"backend"}:
            raise InputError("with a source of words, the only other option is backend")
        is_made = callable(source) or isinstance(source, np.random.BitGenerator | np.random.Generator)
        if is_made:
            words = _drawn_words(source, streams or _USUAL_STREAMS, draws or _USUAL_DRAWS)
        else:
            words = _given_words(source, streams, draws)
        (streams, draws), request["words"] = words.shape, words.data
    sizes = {name: value for name, value in (("streams", streams), ("draws", draws)) if value is not None}
    return SeedingReport(Conversation().ask("seeding", options=options | sizes, **request))


# pytest would take it for a test wherever it is imported.
test_seeding.__test__ = False  # type: ignore[attr-defined]
