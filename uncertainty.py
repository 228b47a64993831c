"""Confidence intervals and paired tests, on per-row scores from 0 to 1.

Resampling draws how often each distinct score occurs, not which rows are taken. That is the same
distribution, costs the same for any number of rows, and does not depend on their order.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 10_000
_MAX_LEVELS = 256  # With more distinct scores than this, close ones are pooled.
_MAX_ENUMERATED = 16  # Up to this many differing rows, every sign pattern is tried.

Array = NDArray[np.float64]


def interval(
    scores: Sequence[float], confidence: float, *, binary: bool, seed: int
) -> tuple[float, float]:
    """An interval for the mean score."""
    if not scores:
        return 0.0, 0.0
    if binary:
        return wilson(math.fsum(scores), len(scores), confidence)
    return _bootstrap(np.array(scores), confidence, seed, lowest=0.0)


def paired(
    baseline: Sequence[float],
    candidate: Sequence[float],
    confidence: float,
    *,
    binary: bool,
    seed: int,
) -> tuple[float, float, float]:
    """An interval for the mean of candidate minus baseline, and a two-sided p-value."""
    differences = np.array(candidate) - np.array(baseline)
    if not differences.any():
        return 0.0, 0.0, 1.0
    if binary:
        p_value = mcnemar(int((differences > 0).sum()), int((differences < 0).sum()))
    else:
        p_value = permutation_test(differences, seed)
    return *_bootstrap(differences, confidence, seed, lowest=-1.0), p_value


def wilson(successes: float, trials: int, confidence: float) -> tuple[float, float]:
    z = -NormalDist().inv_cdf((1 - confidence) / 2)
    centre = (successes + z * z / 2) / (trials + z * z)
    half = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    return (centre - half if successes else 0.0), (centre + half if successes < trials else 1.0)


def mcnemar(wins: int, losses: int) -> float:
    """The exact test: twice the smaller tail of a fair coin over the rows that differ."""
    n, k = wins + losses, min(wins, losses)
    if n - 2 * k <= 1:
        return 1.0
    # Logarithms of the binomial coefficients 0 to k, which overflow a float from about n = 1,000.
    steps = np.arange(1, k + 1)
    logs = np.concatenate(([0.0], np.cumsum(np.log2((n - steps + 1) / steps))))
    return min(1.0, float(np.exp2(logs - n + 1).sum()))


def permutation_test(differences: Array, seed: int) -> float:
    """The share of random sign flips whose total is at least as far from 0 as the real one."""
    sizes = np.abs(differences[differences != 0])
    # Totals that are equal but for rounding must count as ties.
    observed = abs(math.fsum(differences)) - 1e-12 * math.fsum(sizes)
    if len(sizes) <= _MAX_ENUMERATED:
        totals = np.zeros(1)
        for size in sizes:
            totals = np.concatenate((totals + size, totals - size))
        return float(np.mean(np.abs(totals) >= observed))
    counts, means, variances = _levels(sizes)
    kept = np.random.default_rng(seed).binomial(counts, 0.5, (RESAMPLES, len(counts)))
    # A pooled level's root mean square gives the totals their exact variance.
    totals = (2 * kept - counts) @ np.sqrt(means**2 + variances)
    return (int((np.abs(totals) >= observed).sum()) + 1) / (RESAMPLES + 1)


def _bootstrap(values: Array, confidence: float, seed: int, lowest: float) -> tuple[float, float]:
    """The percentile interval for the mean of values that lie between `lowest` and 1."""
    n = len(values)
    counts, means, variances = _levels(values)
    if len(counts) == 1:
        # Resampling equal values would claim certainty. Wilson's bound says what share of rows
        # may have gone unseen, and those could lie at either end of the range.
        value, unseen = float(means[0]), wilson(0, n, confidence)[1]
        return value - unseen * (value - lowest), value + unseen * (1 - value)
    generator = np.random.default_rng(seed)
    drawn = generator.multinomial(n, counts / n, RESAMPLES)
    # The noise restores the spread inside pooled levels, and is zero when none is pooled.
    totals = drawn @ means + generator.normal(0, np.sqrt(drawn @ variances))
    tail = (1 - confidence) / 2
    low, high = np.quantile(totals / n, [tail, 1 - tail]).clip(lowest, 1)
    return float(low), float(high)


def _levels(values: Array) -> tuple[NDArray[np.int64], Array, Array]:
    """The count, mean and variance of each group of equal, or else nearly equal, values."""
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) <= _MAX_LEVELS:
        return counts, levels, np.zeros(len(levels))
    edges = np.linspace(levels[0], levels[-1], _MAX_LEVELS, endpoint=False)
    starts = np.unique(np.searchsorted(levels, edges))
    pooled = np.add.reduceat(counts, starts)
    means = np.add.reduceat(counts * levels, starts) / pooled
    squares = np.add.reduceat(counts * levels**2, starts) / pooled
    return pooled, means, np.maximum(squares - means**2, 0)
