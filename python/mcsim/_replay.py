"""The loops of kernels/sampler/loops.hpp in plain Python, for one sample.

The first state is copied, since it may hold a parameter, and a step may change it in place.
"""

import copy
from typing import Any

from ._draws import Draws


def _added(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return {name: _added(value, second[name]) for name, value in first.items()}
    if isinstance(first, tuple):
        return tuple(map(_added, first, second))
    return first + second if hasattr(first, "__add__") else second


def replay_walk(walk: Any, s: Draws, max_steps: int) -> Any:
    """Its outputs are the sums of what was measured at the end of its first particle and of each secondary."""
    state, measured = copy.deepcopy(walk.start(s)), []
    for _ in range(max_steps):
        state, goes_on = walk.step(s, state)
        if not goes_on and not s._waiting:
            break
        if not goes_on:
            measured.append(walk.measure(s, state))
            state = s._waiting.pop()
    total = walk.measure(s, state)
    for earlier in measured:
        total = _added(earlier, total)
    return total


def replay_chain(chain: Any, s: Draws, steps_before: int, warmup: int, thin: int) -> Any:
    state, measured = copy.deepcopy(chain.init(s)), None
    for step in range(steps_before + 1):
        following = chain.step(s, state)
        state = state if following is None else following
        if step >= warmup and (step + 1 - warmup) % thin == 0:
            measured = chain.measure(s, state)
    return measured
