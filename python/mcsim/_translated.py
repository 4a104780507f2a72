"""Models that are written in Python."""

import abc
import inspect
import sys
import types
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._draws import Draws
from ._errors import InputError, TranslationError
from ._library import Conversation, SampleError, lent, offer_compilers
from ._model import Model, Request, changes_for, unknown_name
from ._moves import Move, Values, at_point, moved, moves_that_work, point_count, value_at, with_moves
from ._outputs import Tally
from ._parameters import REQUIRED, as_count, as_fixed, at_each_point, labels_for, like_default, shown, swept_values
from ._replay import replay_chain, replay_walk
from ._translate import models
from ._translate.inputs import cholesky_factor, is_distribution, sd_of, transform_of
from ._translate.sampler import Sampler
from ._translate.source import Portrait, definition_of
from ._translate.values import Fixed
from ._translate.writer import Lessons


class _Text(str):
    """It shows as it would be printed."""

    def __repr__(self) -> str:
        return str(self)


@dataclass
class _Translation(Request):
    message: dict[str, Any]
    cautions: list[str]
    sampler: Sampler
    # What the library said of the hardware.
    target: dict[str, Any]
    values: Values

    def explain_failure(self, error: SampleError) -> Exception:
        number, point, sample = (error.details.get(key) for key in ("fault", "point", "sample"))
        explained = super().explain_failure(error)
        if number:
            fault = self.sampler.faults[number - 1]
            explained = fault.type(models.at_line(fault.place, fault.message))
        if sample is not None and not (self.target["indices"] or self.target["ladder"] or self.sampler.coordinates):
            at = f", point={point}" if self.target["sweep"]["keys"] or point else ""
            explained.add_note(
                f".replay({sample}{at}), with this run's options, runs a sample that failed in plain Python."
            )
        return explained


class PythonModel(Model):
    """What `model`, `walk`, `chain`, `posterior` and `propagate` give. It is translated anew for each run, so it
    sees its globals as they are then; and it is compiled only if that gives new code."""

    def __init__(self, subject: Any, defaults: dict[str, Any]) -> None:
        name = getattr(subject, "__name__", "")
        # A config would take "formula" for its own formulas.
        super().__init__(name if name.isidentifier() and name.lower() != "formula" else "model")
        self.__doc__ = subject.__doc__
        self._subject, self._defaults = subject, defaults

    def __getstate__(self) -> object:
        """Pickle finds a function by its name, which a decorator has given to the model."""
        subject = self._subject
        named = getattr(sys.modules.get(subject.__module__), subject.__qualname__, None)
        if isinstance(named, PythonModel) and named._subject is subject:
            subject.__qualname__ += "._subject"
        return vars(self)

    def explain(self, **options: Any) -> str:
        """How it would run with these options: in SIMD lanes or why not, by which compiler, and as what C++."""
        offer_compilers()
        translation = self._request(changes_for(options))
        sampler, target = translation.sampler, translation.target
        if target["gpu"]:
            how = "on the GPU"
        elif sampler.lanes:
            how = "on the CPU, in SIMD lanes"
        else:
            how = f"on the CPU, without SIMD lanes, because of\n{sampler.why_scalar}"
        lines = [f"{self.name} runs {how}", *translation.cautions, f"compiler: {target['compiler']}"]
        return _Text("\n".join([*lines, "", sampler.code()]))

    def replay(self, sample: int = 0, *, point: int = 0, **options: Any) -> Any:
        """Runs the model as plain Python on the draws of one sample of a run with these options, and returns its value.

        print and breakpoint work here, and an exception has its traceback. A chain is run from its start.
        """
        offer_compilers()
        changes = {"run.samples": max(sample + 1, 1_000_000)} | changes_for(options) | {"run.backend": "cpu"}
        conversation, translation = Conversation(), self._request(changes, all_moves=True, traced=True)
        answer = conversation.ask("replay", sample=sample, point=point, **translation.message)
        draws = Draws(np.frombuffer(lent(answer["variates"]), "i8,f8").tolist())
        return self._in_python(draws, moved(at_point(translation.values, answer["point"]), answer["moved"]), answer)

    def _checked(self, name: str, value: Any) -> Any:
        if name not in self._defaults:
            raise unknown_name("parameter", name, self._defaults)
        return like_default(name, value, self._defaults[name])

    def _checked_sweep(self, name: str, values: Any) -> Any:
        if isinstance(values, Mapping):
            self._checked(name, 0)
            is_whole = type(self._defaults[name]) is int and values.get("log", False)
            return {"whole": is_whole} | dict(values)
        listed = swept_values(name, values)
        if name == "points" and all(isinstance(each, Mapping) for each in listed):
            return [{key: self._checked(key, value) for key, value in each.items()} for each in listed]
        return [self._checked(name, each) for each in listed]

    def _sweep_table(self, portrait: Portrait) -> dict[str, Any]:
        if not self._has_points():
            return {
                key: each if isinstance(each, dict) else labels_for(each, portrait) for key, each in self._swept.items()
            }
        points = self._swept["points"]
        if any(point.keys() != points[0].keys() for point in points) or len(self._swept) > 1:
            raise InputError("sweep: every chosen point must have the same keys, and there may be no others")
        columns = [labels_for([point[key] for point in points], portrait) for key in points[0]]
        return {"points": [dict(zip(points[0], row, strict=True)) for row in zip(*columns, strict=True)]}

    def _has_points(self) -> bool:
        return isinstance(points := self._swept.get("points"), list) and isinstance(points[0], dict)

    def _swept_values(self, sweep: dict[str, Any]) -> dict[str, list[Any]]:
        """At each point. The library has turned each range into its values."""
        if self._has_points():
            return {key: [point[key] for point in self._swept["points"]] for key in sweep["keys"]}
        values = {
            key: [self._checked(key, each) for each in spread]
            if isinstance(self._swept[key], dict)
            else self._swept[key]
            for key, spread in zip(sweep["keys"], sweep["values"], strict=True)
        }
        return at_each_point(values)

    def _request(self, changes: dict[str, Any], *, all_moves: bool = False, traced: bool = False) -> _Translation:
        portrait = Portrait()
        portrait.of(self._subject)
        config = {"model": self.name, "sweep": self._sweep_table(portrait)}
        target = Conversation().ask("target", config=config, changes=changes)
        swept = self._swept_values(target["sweep"])
        first_rung = {name: each[0] for name, each in target["ladder"].items() if name in self._defaults}
        given = self._defaults | self._given | first_rung
        others = {name: value for name, value in given.items() if name not in swept}
        for name, value in others.items():
            if value is REQUIRED:
                raise InputError(f"{name} has no default; give it a value, as in {self.name}({name}=...)")
        config["parameters"] = {name: shown(value, portrait) for name, value in others.items()}

        values = {name: swept[name] if name in swept else [others[name]] for name in self._defaults}
        points = point_count(swept)

        def translate(values: Values, rows: int = points) -> Sampler:
            lessons = Lessons(rows, target["single"], traced=traced, tempered=bool(target["ladder"]))
            return models.translate(self._writing(values, portrait), lessons, not target["gpu"] and not traced)

        try:
            sampler: Sampler | None = translate(values)
        except (TypeError, IndexError, TranslationError):
            # As in a config, a count may be written 1e3. But a float stays one where the model can take it.
            counts = {name: [as_count(each, self._defaults[name]) for each in given] for name, given in values.items()}
            if all(a is b for name in values for a, b in zip(values[name], counts[name], strict=True)):
                raise
            values, sampler = counts, None
        sampler = sampler or translate(values)
        moves: list[Move] = []
        for key in target["moved"]:
            at_points = [value_at(values, key, point) for point in range(points)]
            for point, possible in enumerate(
                Conversation().ask("moves", config=config, changes=changes, values=at_points, all=all_moves)
            ):
                moves += [Move(point=point, key=key, value=value) for value in possible]
        if target["ladder"]:
            sampler = _translate_at_moves(translate, values, points, moves)
        elif moves:
            sampler, moves = _translate_with_moves(translate, values, points, moves)
        description = sampler.description(portrait.text())
        description |= {
            "moves": moves,
            "all_moves": all_moves,
            "inputs": self._inputs(values) if target["indices"] else [],
        }
        cautions = [f"running on the CPU: {target['why_cpu']}. The extra `cuda` has NVRTC"] if target["why_cpu"] else []
        return _Translation(
            {"config": config, "changes": changes, "sampler": description},
            cautions,
            sampler,
            target,
            values,
        )

    def _inputs(self, values: Values) -> list[dict[str, Any]]:
        """Those that sensitivity indices are of, if it has named ones."""
        return []

    @abc.abstractmethod
    def _writing(self, values: Values, portrait: Portrait) -> models.Writing: ...

    @abc.abstractmethod
    def _in_python(self, draws: Draws, values: dict[str, Any], run: dict[str, Any]) -> Any: ...


def _translate_at_moves(
    translate: Callable[[Values, int], Sampler], values: Values, points: int, moves: list[Move]
) -> Sampler:
    """At every point, and then at each move."""
    return translate(with_moves(values, list(range(points)), moves), points + len(moves))


def _translate_with_moves(
    translate: Callable[[Values, int], Sampler], values: Values, points: int, moves: list[Move]
) -> tuple[Sampler, list[Move]]:
    """Returns the moves that it has room for too."""

    def works(part: Values) -> bool:
        try:
            translate(part, point_count(part))
        except Exception:
            return False
        return True

    try:
        return _translate_at_moves(translate, values, points, moves), moves
    except Exception as error:
        working = moves_that_work(values, moves, works)
        if not any(move["value"] != value_at(values, move["key"], move["point"]) for move in working):
            error.add_note(f"while {', '.join(dict.fromkeys(move['key'] for move in moves))} was moved")
            raise
    return _translate_at_moves(translate, values, points, working), working


def _tallies_among(values: Values) -> dict[str, Tally]:
    return {name: each[0] for name, each in values.items() if isinstance(each[0], Tally) and len(each) == 1}


def parameters_of(function: Any, skipped: int) -> dict[str, Any]:
    if not isinstance(function, types.FunctionType):
        raise InputError(f"a model is made from a Python function, not from {function!r}")
    definition_of(function)  # Its file may change later.
    parameters = list(inspect.signature(function, follow_wrapped=False).parameters.values())
    if len(parameters) < skipped or (skipped and parameters[0].default is not REQUIRED):
        raise InputError(
            f"{function.__name__} must take the source of its draws first, as in def {function.__name__}(s, ...)"
        )
    named = [each for each in parameters[skipped:] if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    return {each.name: like_default(each.name, each.default, each.default) for each in named}


class _Function(PythonModel):
    def _writing(self, values: Values, portrait: Portrait) -> models.Writing:
        return models.sample_model(
            self._subject, {name: as_fixed(each) for name, each in values.items()}, _tallies_among(values)
        )

    def _in_python(self, draws: Draws, values: dict[str, Any], run: dict[str, Any]) -> Any:
        return self._subject(draws, **values)


class _Steps(PythonModel):
    def __init__(self, cls: Any, kind: str) -> None:
        first = "start" if kind == "walk" else "init"
        if not isinstance(cls, type) or not all(
            inspect.isfunction(getattr(cls, name, None)) for name in (first, "step", "measure")
        ):
            raise InputError(
                f"a {kind} is a class with the methods {first}(self, s), step(self, s, state) and "
                "measure(self, s, state)"
            )
        if cls.__init__ is not object.__init__ and not hasattr(cls, "__dataclass_fields__"):  # type: ignore[misc]
            raise InputError(
                f"the parameters of a {kind} are its class attributes, so it has no __init__; a property can "
                "derive more"
            )
        Portrait().of(cls)  # It finds the source now, since its file may change later.
        defaults: dict[str, Any] = {}
        for base in cls.__mro__[-2::-1]:
            defaults |= {name: defaults.get(name, REQUIRED) for name in inspect.get_annotations(base)}
            defaults |= {name: value for name, value in vars(base).items() if not hasattr(value, "__get__")}
        for each in getattr(cls, "__dataclass_fields__", {}).values():
            if callable(each.default_factory):
                defaults[each.name] = each.default_factory()
        classes = {name for name, value in defaults.items() if isinstance(value, type) and value is not REQUIRED}
        public = {name: value for name, value in defaults.items() if name[0] != "_" and name not in classes}
        super().__init__(cls, {name: like_default(name, value, value) for name, value in public.items()})
        self._kind = kind

    def _instance(self, values: dict[str, Any]) -> Any:
        instance = object.__new__(self._subject)
        vars(instance).update(values)
        return instance

    def _writing(self, values: Values, portrait: Portrait) -> models.Writing:
        points = range(point_count(values))
        instances = [self._instance(at_point(values, point)) for point in points]
        return models.stepping_model(self._kind, self._subject, Fixed(instances), _tallies_among(values))

    def _in_python(self, draws: Draws, values: dict[str, Any], run: dict[str, Any]) -> Any:
        if self._kind == "walk":
            return replay_walk(self._instance(values), draws, run["max_steps"])
        return replay_chain(self._instance(values), draws, run["steps_before"], run["warmup"], run["thin"])


class _Propagation(PythonModel):
    def __init__(self, function: Callable[..., Any], inputs: Mapping[str, Any], correlations: Any) -> None:
        own = parameters_of(function, 0)
        takes_any = any(each.kind == each.VAR_KEYWORD for each in inspect.signature(function).parameters.values())
        for name in () if takes_any else inputs.keys() - own.keys():
            raise unknown_name("argument", name, own)
        given = {name: like_default(name, value, own.get(name)) for name, value in inputs.items()}
        super().__init__(function, given | {name: value for name, value in own.items() if name not in inputs})
        self._correlations = correlations

    def _writing(self, values: Values, portrait: Portrait) -> models.Writing:
        random = {name: each for name, each in values.items() if any(map(is_distribution, each))}
        if not random:
            raise InputError("no input is a distribution; give one of SciPy's, such as st.norm(2, 0.1)")
        transforms = {
            name: [transform_of(name, distribution) for distribution in each] for name, each in random.items()
        }
        factor = None
        if self._correlations is not None:
            portrait.add("correlations", self._correlations)
            factor = cholesky_factor(list(random), self._correlations)
        others = {name: as_fixed(each) for name, each in values.items() if name not in random}
        return models.propagation(self._subject, others, transforms, factor)

    def _inputs(self, values: Values) -> list[dict[str, Any]]:
        random = {name: each for name, each in values.items() if is_distribution(each[0])}
        factor = (
            np.eye(len(random)) if self._correlations is None else cholesky_factor(list(random), self._correlations)
        )
        ties = np.count_nonzero(factor @ factor.T, axis=0)
        return [
            {"name": name, "sds": list(map(sd_of, each)), "correlated": bool(count > 1)}
            for (name, each), count in zip(random.items(), ties, strict=True)
        ]

    def _in_python(self, draws: Draws, values: dict[str, Any], run: dict[str, Any]) -> Any:
        drawn = {name: np.float64(draws.normal()) for name, value in values.items() if is_distribution(value)}
        return self._subject(**values | drawn)


def model(function: Callable[..., Any]) -> PythonModel:
    """Makes a model of a function of `s`, which has its draws. The function's other arguments are its parameters.

    It returns a number, or a dict of numbers and arrays.

    >>> @model
    ... def pi(s):
    ...     return 4 * (s.uniform() ** 2 + s.uniform() ** 2 < 1)
    >>> pi.run(samples=1e7)["value"].mean.round(2)
    np.float64(3.14)
    """
    return _Function(function, parameters_of(function, 1))


def walk(cls: type) -> PythonModel:
    """Makes a model of histories of varying length. The class's attributes are its parameters and tallies.

    start(self, s) returns a state; step(self, s, state) returns the next, and whether the walk goes on; and
    measure(self, s, state) returns the outputs.
    """
    return _Steps(cls, "walk")


def chain(cls: type) -> PythonModel:
    """Makes a Markov chain. The class's attributes are its parameters and tallies.

    init(self, s) returns a state; step(self, s, state) returns the next, or changes this one in place; and
    measure(self, s, state) returns the outputs. For tempering, log_weight(self, s, state) returns the logarithm of the
    state's probability, less any constant.
    """
    return _Steps(cls, "chain")


def propagate(function: Callable[..., Any], inputs: Mapping[str, Any], *, correlations: Any = None) -> PythonModel:
    """Makes a model of a function of NumPy's arrays, which is called by the names of `inputs`.

    An input is one of SciPy's distributions, or else a parameter. `correlations` are those of a Gaussian copula: a
    dict from pairs of names, a DataFrame with their names, or a matrix over the distributions in their order.

    >>> import scipy.stats as st
    >>> area = propagate(lambda a, b: a * b, dict(a=st.uniform(0, 4), b=st.norm(3, 0.1)))
    >>> area.run(samples=1e6)["value"].mean.round(1)
    np.float64(6.0)
    """
    return _Propagation(function, inputs, correlations)
