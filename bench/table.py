"""The table that every benchmark prints, in the form of table.cpp."""

import sys
from collections.abc import Callable, Mapping

# Everything that gave a wrong answer; the benchmark fails at its end if there is any.
wrong: list[str] = []

EXACT = {"pi": 3.141592653589793, "european": 10.450583572185568, "asian": 5.781531670616903}
# The deflection by quadrature, and P at the last time from the master equation.
REFERENCES = EXACT | {"beam": 0.01197652, "reactions": 36.515117}


def check(what: str, mean: float, error: float, exact: float) -> None:
    """Allows 4.5 standard errors, and single precision's rounding."""
    if not abs(mean - exact) <= 4.5 * error + 1e-5 * abs(exact):
        print(f"WRONG ANSWER: {what} gave {mean:.9g} +- {error:.2g}, not {exact:.9g}")
        wrong.append(what)


def heading(title: str, ours: str, other: str) -> None:
    print(f"\n| {title:<46} | {ours:>10} | {other:>10} | {'Ratio':>8} | {'Target':<14} |")
    print(f"|{'':-<48}|{'':->11}:|{'':->11}:|{'':->9}:|{'':-<16}|")


def row(job: str, ours: float, other: float, target: float = 0, smaller_is_better: bool = False) -> None:
    ratio = other / ours if smaller_is_better else ours / other
    verdict = f"{target:g}{'' if ratio >= target else ', missed'}" if target else ""
    print(f"| {job:<46} | {ours:>10.4g} | {other:>10.4g} | {ratio:>8.2f} | {verdict:<14} |", flush=True)


def run_sections(sections: Mapping[str, Callable[[], object]], wanted: list[str]) -> int:
    """Those that are wanted, or else all. Returns the exit status."""
    if unknown := set(wanted) - set(sections):
        sys.exit(f"no section {', '.join(unknown)} here; there are {', '.join(sections)}")
    for name in wanted or sections:
        sections[name]()
    return 1 if wrong else 0
