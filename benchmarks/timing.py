"""Time several pieces of work against each other."""

import gc
import statistics
import time
from collections.abc import Callable, Mapping


def medians(
    work: Mapping[str, Callable[[], object]], repeats: int, span: float = 0.25
) -> dict[str, float]:
    """Median seconds a call.

    The pieces take turns, and each turn calls one for at least `span` seconds, so that a shared
    machine's slow spells weigh alike on quick and slow pieces.
    """
    seconds: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(repeats):
        for name, function in work.items():
            gc.collect()
            start, calls, elapsed = time.perf_counter(), 0, -1.0
            while elapsed < span:
                function()
                calls, elapsed = calls + 1, time.perf_counter() - start
            seconds[name].append(elapsed / calls)
    return {name: statistics.median(times) for name, times in seconds.items()}


def report(what: str, figure: float, limit: float, unit: str = "") -> None:
    """Print one row of a Markdown table, for a figure that should stay at or below a limit."""
    verdict = "" if figure <= limit else " (missed)"
    print(f"| {what} | {figure:.2f}{unit} | {limit:g}{unit}{verdict} |", flush=True)
