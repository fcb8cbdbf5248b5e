"""Timing two calls side by side, and printing Markdown tables."""

import time
from collections.abc import Callable, Sequence

_TURN_SECONDS = 0.05
"""OpenMP's threads spin for some milliseconds after a call, and would take the next one's core."""


def best_times(calls: Sequence[Callable[[], object]], seconds: float = 0.6) -> list[float]:
    """Each call's best time. They take turns, so a busy spell on the machine hits all alike."""
    best = [float("inf")] * len(calls)
    spent = [0.0] * len(calls)
    while min(spent) < seconds:
        for place, call in enumerate(calls):
            turn_ends = min(seconds, spent[place] + _TURN_SECONDS)
            while spent[place] < turn_ends:
                started = time.perf_counter()
                call()
                taken = time.perf_counter() - started
                best[place] = min(best[place], taken)
                spent[place] += min(taken, seconds / 2) if taken < 2 else taken
    return best


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 9.95 else f"{ratio:.1f}×"


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(title: str, columns: Sequence[str]) -> None:
    print(f"\n### {title}\n")
    print_row(columns)
    print_row(["---"] * len(columns))
