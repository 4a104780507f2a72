"""Holding a sampler to the same function run as plain Python."""

import os
import warnings

import numpy as np

import mcsim as mc

# With MCSIM_REQUIRE_GPU=1 the samplers run on the GPU. Replays are on the CPU either way.
BACKEND = "cuda" if os.environ.get("MCSIM_REQUIRE_GPU") == "1" else "cpu"


def run(model, **options):
    """For a run that is too short to be free of doubts."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", mc.DoubtWarning)
        return model.run(**{"backend": BACKEND, "samples": 1000} | options)


def outputs_of(returned):
    if isinstance(returned, tuple) and hasattr(returned, "_asdict"):
        return returned._asdict()
    if isinstance(returned, tuple):
        return {f"value{i}": each for i, each in enumerate(returned)}
    return returned if isinstance(returned, dict) else {"value": returned}


def assert_same_as_python(model, count=24, **options):
    """Its first samples, at every point. Returns the results."""
    options = {"samples": 1000} | options
    results = run(model, keep_samples=count, **options)
    tolerance = 2e-4 if options.get("precision") == "single" else 1e-9
    for point, at in enumerate(np.ndindex(results.shape)):
        for sample in range(count):
            # The samples that are kept of a chain are its own, and samples go round the chains.
            number = sample * options.get("chains", 1)
            for name, value in outputs_of(model.replay(number, point=point, **options)).items():
                if not isinstance(value, mc.Control | mc.Derived):
                    got = results[name].samples[at][..., sample]
                    where = f"{name}, sample {sample}, point {point}"
                    np.testing.assert_allclose(got, np.asarray(value, float), tolerance, tolerance, False, where)
    return results


def assert_near(output, exact):
    """Within four standard errors, which must be small enough for that to mean something."""
    assert np.all(np.abs(output.mean - exact) <= 4 * output.stderr), (output.mean, output.stderr, exact)
    assert np.all(output.stderr < 0.05 * np.max(np.abs(exact)))


def in_lanes(model, **options):
    return "in SIMD lanes" in model.explain(backend="cpu", **options).splitlines()[0]
