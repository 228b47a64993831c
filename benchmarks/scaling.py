"""How time and memory grow with the number of rows and with the length of an answer."""

import argparse
import gc
import random
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

from exact_match_f1 import ExactMatchF1
from exact_match_f1.extraction import NAMED_STEPS
from exact_match_f1.options import MEASURES
from exact_match_f1.presets import PRESETS
from exact_match_f1.uncertainty import interval, paired

from .timing import medians, report

# Repeated to fill an answer. Each is a worst case for some step.
HARD_TEXTS = (
    *("the cat, ", "x", "x ", " ", "a ", "1", "1,", "1.0 ", "-", ".", "+", "a.", "'", "北京", "é"),
    *("\u0301\u0316", "\u0f73", "ال"),
)
UNCLOSED = ("<think>", "<answer>", "</answer>", "\\boxed{", "{", "}", "\\", "the ", "answer ", "*")


def made_up_rows(count: int) -> dict[str, Any]:
    """Short answers that are nearly all distinct, so that little work is shared."""
    rng = random.Random(0)
    words = ["The", "of", "a", *(f"Word{number}," for number in range(50_000))]
    references = [
        [" ".join(rng.choices(words, k=rng.randint(1, 5))) for _ in range(rng.randint(1, 3))]
        for _ in range(count)
    ]
    predictions = [
        " ".join(golds[0].split()[rng.randint(0, 1) :] + rng.choices(words, k=rng.randint(0, 2)))
        for golds in references
    ]
    return {"predictions": predictions, "references": references}


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def many_rows(repeats: int) -> None:
    rows = made_up_rows(1_000_000)
    tenth = {side: values[:100_000] for side, values in rows.items()}
    compute = ExactMatchF1().compute
    work = {"all": partial(compute, **rows), "tenth": partial(compute, **tenth)}
    seconds = medians(work, repeats)
    report("1,000,000 rows / 100,000 rows", seconds["all"] / seconds["tenth"], 12)
    report("1,000,000 rows, beyond the inputs", peak_megabytes(work["all"]), 500, " MB")


def intervals(repeats: int) -> None:
    # No two scores are equal, which is the most work.
    rng = random.Random(0)
    first, second = ([rng.random() for _ in range(1_000_000)] for _ in range(2))
    work = {
        "An interval": partial(interval, first, 0.95, binary=False, seed=0),
        "A paired interval and test": partial(paired, first, second, 0.95, binary=False, seed=0),
    }
    for name, seconds in medians(work, repeats).items():
        report(f"{name} on 1,000,000 rows", seconds, 2, " s")
        report(f"{name} on 1,000,000 rows", peak_megabytes(work[name]), 200, " MB")


def growth(unit: str, options: dict[str, Any]) -> tuple[float, float]:
    """Seconds for 1,000,000 characters, and that time over the time for a tenth of them."""
    work = {}
    for length in (100_000, 1_000_000):
        text = (unit * length)[: length - 2]
        rows = {"predictions": [text], "references": [text[: length // 2] + " q"]}
        work[str(length)] = partial(ExactMatchF1().compute, **rows, **options)
    short, long = medians(work, 3, span=0).values()
    return long, long / short


def long_answers() -> None:
    gc.freeze()  # Or collecting before each of thousands of timings takes longer than they do.
    presets = [
        {"preset": name, "language": code, "metrics": None if preset.spans else MEASURES}
        for name, preset in PRESETS.items()
        for code in [code for code in ("en", "fr", "ar", "zh") if code in preset.languages]
        or [None]
    ]
    for name, units, settings in (
        ("preset", HARD_TEXTS, presets),
        ("extraction step", UNCLOSED, [{"extract": step} for step in NAMED_STEPS]),
    ):
        found = [growth(unit, options) for unit in units for options in settings]
        slowest, _ = max(found)
        # Quadratic time would make this 100. Below 20 ms, the processor's caches decide it.
        steepest = max(ratio for seconds, ratio in found if seconds > 0.02)
        report(f"1,000,000 / 100,000 characters, steepest {name} and text", steepest, 30)
        report(f"1,000,000 characters, slowest {name} and text", slowest, 5, " s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    warnings.filterwarnings("ignore", "In .* rows the reference")
    print("| What | Measured | Limit |\n|---|---|---|")
    many_rows(repeats)
    intervals(repeats)
    long_answers()


if __name__ == "__main__":
    main()
