"""The same jobs in array libraries. Each is timed warm."""

import importlib
import math
import os
import time
from collections.abc import Callable
from typing import Any

import table

STEPS = 256
# Gives the sums of a batch's samples and of their squares, on the device.
Batch = Callable[[], Any]


def samples(job: str, xp: Any, uniform: Callable[..., Any], normal: Callable[..., Any], count: int) -> Any:
    if job == "pi":
        x, y = uniform(count), uniform(count)
        inside = x * x + y * y <= 1
        return 4 * (inside.to(xp.float32) if hasattr(inside, "to") else inside.astype(xp.float32))
    if job == "european":
        growth = xp.exp(0.03 + 0.2 * normal(count))
    else:
        growth = xp.exp(xp.cumsum(0.03 / STEPS + 0.2 / math.sqrt(STEPS) * normal(count, STEPS), 1)).mean(1)
    return payoff(xp, growth)


def payoff(xp: Any, growth: Any) -> Any:
    return xp.clip(100 * math.exp(-0.05) * (growth - 1), 0, None)


def sums(xp: Any, values: Any) -> Any:
    return xp.stack([values.sum(), (values * values).sum()])


def with_torch(job: str, count: int) -> Batch:
    torch = importlib.import_module("torch")

    def batch() -> Any:
        values = samples(
            job, torch, lambda *n: torch.rand(n, device="cuda"), lambda *n: torch.randn(n, device="cuda"), count
        )
        return sums(torch, values)

    # A compiled cumsum is far slower than stepping vectors of paths, eight steps to a kernel.
    def eight_steps(x: Any, total: Any) -> Any:
        for _ in range(8):
            x = x + 0.03 / STEPS + 0.2 / math.sqrt(STEPS) * torch.randn(count, device="cuda")
            total = total + torch.exp(x)
        return x, total

    advance = torch.compile(eight_steps, dynamic=False)

    def paths() -> Any:
        x, total = torch.zeros(count, device="cuda"), torch.zeros(count, device="cuda")
        for _ in range(STEPS // 8):
            x, total = advance(x, total)
        return sums(torch, payoff(torch, total / STEPS))

    torch.compiler.reset()
    compiled: Batch = torch.compile(batch, dynamic=False)
    return paths if job == "asian" else compiled


def with_jax(job: str, count: int) -> Batch:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax = importlib.import_module("jax")

    def batch(number: int) -> Any:
        keys = iter(jax.random.split(jax.random.key(number)))
        return sums(
            jax.numpy,
            samples(
                job,
                jax.numpy,
                lambda *n: jax.random.uniform(next(keys), n),
                lambda *n: jax.random.normal(next(keys), n),
                count,
            ),
        )

    compiled, numbers = jax.jit(batch), iter(range(1 << 30))
    return lambda: compiled(next(numbers))


def like_numpy(module: str) -> Callable[[str, int], Batch]:
    def make(job: str, count: int) -> Batch:
        xp = importlib.import_module(module)
        random = xp.random.default_rng(1)
        return lambda: sums(
            xp,
            samples(
                job,
                xp,
                lambda *n: random.random(n, dtype=xp.float32),
                lambda *n: random.standard_normal(n, dtype=xp.float32),
                count,
            ),
        )

    return make


ON_GPU = {"torch": with_torch, "jax": with_jax, "cupy": like_numpy("cupy")}


def rate(name: str, make: Callable[[str, int], Batch], job: str, draws: list[int]) -> float:
    """Samples a second in single precision; for asian, steps. `draws` are the batch sizes to try."""
    best = 0.0
    for size in draws:
        count = size // (STEPS if job == "asian" else 1)
        batch = make(job, count)
        batch().tolist()
        batches, seconds = 1, 0.0
        while seconds < 0.3:
            batches *= 2
            start = time.perf_counter()
            results = [batch() for _ in range(batches)]
            results[-1].tolist()
            seconds = time.perf_counter() - start
        mean, square = (sum(result.tolist()[i] for result in results) / (batches * count) for i in (0, 1))
        table.check(f"{job} in {name}", mean, math.sqrt((square - mean * mean) / (batches * count)), table.EXACT[job])
        best = max(best, batches * size / seconds)
    return best
