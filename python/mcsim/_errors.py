"""What the package raises and warns of."""

from typing import Any


class Error(RuntimeError):
    """A run that could not be finished: a device fault, a non-finite sample, a failed write."""


class InputError(Error, ValueError):
    """Options, parameters or files that were refused before any work was done."""


class TranslationError(InputError):
    """A model does something that cannot become a sampler. The message starts with its file and line."""


class SaveError(Error):
    """The run ended, but its file could not be written. `results` has what it found."""

    results: Any


class DoubtWarning(UserWarning):
    """One of a result's `warnings`: a reason not to trust an error bar, or something else to know of the run."""
