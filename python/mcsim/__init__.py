"""Monte Carlo on the GPU and the CPU, with honest error bars.

>>> import mcsim as mc
>>> @mc.model
... def square(s, power=2):
...     return s.uniform() ** power
>>> results = square.sweep(power=[1, 3]).run(samples=1e6)
>>> results["value"].mean.round(2)
array([0.5 , 0.25])
"""

from ._draws import Draws
from ._errors import DoubtWarning, Error, InputError, SaveError, TranslationError
from ._fields import Fields
from ._files import merge
from ._files import open as open  # It is not in __all__, where it would hide Python's own.
from ._library import about as _about
from ._loaded import load
from ._model import Model
from ._outputs import Control, Derived, Tally
from ._posterior import posterior
from ._results import Output, Results
from ._seeding import SeedingReport, test_seeding
from ._translated import PythonModel, chain, model, propagate, walk

__version__: str = _about()["version"]

__all__ = [
    "Control",
    "Derived",
    "DoubtWarning",
    "Draws",
    "Error",
    "Fields",
    "InputError",
    "Model",
    "Output",
    "PythonModel",
    "Results",
    "SaveError",
    "SeedingReport",
    "Tally",
    "TranslationError",
    "chain",
    "load",
    "merge",
    "model",
    "posterior",
    "propagate",
    "test_seeding",
    "walk",
]
