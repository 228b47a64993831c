"""Intervals and tests against SciPy, and their coverage by simulation."""

import math

import numpy as np
import pytest
from scipy import stats

from exact_match_f1 import ExactMatchF1
from exact_match_f1.uncertainty import interval, mcnemar, paired, permutation_test, wilson

LEVELS, SHARES = np.array([0, 0.4, 2 / 3, 0.8, 1]), np.array([0.25, 0.1, 0.1, 0.05, 0.5])
# These score each of LEVELS against GOLD.
ANSWERS, GOLD = np.array(["q", "x q r", "x", "x y q", "x y"]), "x y"


def draw(rng, size):
    return rng.choice(len(LEVELS), size, p=SHARES)


def scipy_interval(values, confidence=0.95):
    found = stats.bootstrap(
        (values,), np.mean, confidence_level=confidence, method="percentile", random_state=1
    )
    return tuple(found.confidence_interval)


def scipy_p_value(differences, resamples=20_000):
    return stats.permutation_test(
        (differences,), np.mean, permutation_type="samples", n_resamples=resamples, random_state=1
    ).pvalue


@pytest.mark.parametrize(("right", "rows"), [(0, 1), (1, 1), (0, 40), (7, 40), (999, 1000)])
@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_wilson(right, rows, confidence):
    expected = stats.binomtest(right, rows).proportion_ci(confidence, method="wilson")
    assert wilson(right, rows, confidence) == pytest.approx(tuple(expected), abs=1e-12)


@pytest.mark.parametrize(
    ("wins", "losses"), [(1, 0), (5, 0), (4, 4), (4, 5), (3, 12), (900, 1000), (250_900, 250_000)]
)
def test_mcnemar(wins, losses):
    assert mcnemar(wins, losses) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_small_permutation_tests_are_exact():
    rng = np.random.default_rng(0)
    for _ in range(10):
        differences = LEVELS[draw(rng, 10)] - LEVELS[draw(rng, 10)]
        assert permutation_test(differences, 0) == pytest.approx(scipy_p_value(differences))


def test_pooling_many_distinct_scores_changes_little():
    rng = np.random.default_rng(1)
    scores = rng.beta(2, 1, 1000)
    found = interval(list(scores), 0.95, binary=False, seed=0)
    assert found == pytest.approx(scipy_interval(scores), abs=1e-3)
    differences = scores - scores.mean() + 0.01
    assert permutation_test(differences, 0) == pytest.approx(scipy_p_value(differences), abs=0.02)


def test_confidence_through_compute(metric):
    picks = draw(np.random.default_rng(2), 400)
    result = metric.compute(predictions=ANSWERS[picks], references=[GOLD] * 400, confidence=0.9)
    exact = stats.binomtest(int((picks == 4).sum()), 400).proportion_ci(0.9, method="wilson")
    assert result["exact_match_ci_low"] == pytest.approx(100 * exact.low)
    assert result["exact_match_ci_high"] == pytest.approx(100 * exact.high)
    f1 = result["f1_ci_low"], result["f1_ci_high"]
    assert f1 == pytest.approx(scipy_interval(100 * LEVELS[picks], 0.9), abs=0.25)

    rows = {"predictions": ANSWERS[picks[::-1]], "references": [GOLD] * 400, "confidence": 0.9}
    assert ExactMatchF1().compute(**rows) == result
    assert ExactMatchF1(seed=1).compute(**rows)["f1_ci_low"] != result["f1_ci_low"]


def test_compare(metric):
    rng = np.random.default_rng(3)
    before = draw(rng, 300)
    after = np.where(rng.random(300) < 0.3, rng.integers(1, 5, 300), before)
    rows = {"baseline": ANSWERS[before], "candidate": ANSWERS[after]}
    result = metric.compare(**rows, references=iter([GOLD] * 300), scale=1)
    assert result == metric.compare(**rows, references=[GOLD] * 300, scale=1)
    assert len(result) == 12 and {type(value) for value in result.values()} == {float}

    differences = LEVELS[after] - LEVELS[before]
    assert result["f1_baseline"] == pytest.approx(LEVELS[before].mean())
    assert result["f1_difference"] == pytest.approx(differences.mean())
    bounds = result["f1_ci_low"], result["f1_ci_high"]
    assert bounds == pytest.approx(scipy_interval(differences), abs=0.003)
    assert result["f1_p_value"] == pytest.approx(scipy_p_value(differences), abs=0.02)
    changed = (before == 4) != (after == 4)
    exact = stats.binomtest(int((after[changed] == 4).sum()), int(changed.sum()))
    assert result["exact_match_p_value"] == pytest.approx(exact.pvalue)


def test_coqa_exact_match_is_not_treated_as_zero_or_one(metric):
    rows = {"predictions": ["x", "y"] * 50, "references": [["x", "y", "y", "z"]] * 100}
    result = metric.compute(**rows, preset="coqa", confidence=0.95)
    bounds = result["exact_match_ci_low"], result["exact_match_ci_high"]
    assert bounds == pytest.approx(scipy_interval(np.array([75, 100] * 50)), abs=0.3)


@pytest.mark.parametrize("rows", [1, 30])
@pytest.mark.parametrize("answer", ["x y", "x", "q"])
def test_equal_scores_do_not_claim_certainty(metric, rows, answer):
    result = metric.compute(predictions=[answer] * rows, references=[GOLD] * rows, confidence=0.95)
    for measure in ("exact_match", "f1"):
        low, high = result[f"{measure}_ci_low"], result[f"{measure}_ci_high"]
        assert 0 <= low <= result[measure] <= high <= 100 and high - low > 10


def test_identical_systems_and_a_single_row(metric):
    same = metric.compare(baseline=ANSWERS, candidate=ANSWERS, references=[GOLD] * 5)
    keys = ("difference", "ci_low", "ci_high", "p_value")
    assert [same[f"{m}_{key}"] for m in ("exact_match", "f1") for key in keys] == [0, 0, 0, 1] * 2
    one = metric.compare(baseline=["q"], candidate=[GOLD], references=[GOLD])
    assert one["f1_ci_low"] < 0 < one["f1_ci_high"] == 100
    assert one["f1_p_value"] == one["exact_match_p_value"] == 1


def test_compare_names_the_system_at_fault(metric):
    with pytest.raises(ValueError, match="candidate, row 0"):
        metric.compare(baseline=["x"], candidate=[None], references=["x"])
    with pytest.warns(UserWarning, match="Baseline: 1 of 1 references"):
        metric.compare(baseline={}, candidate={"q": "x"}, references={"q": "x"})
    with pytest.raises(ValueError, match="per_example cannot"):
        metric.compare(baseline=["x"], candidate=["x"], references=["x"], per_example=True)


@pytest.mark.parametrize("binary", [True, False])
def test_coverage_and_false_alarms(binary):
    rng, trials = np.random.default_rng(4), 400
    levels = (LEVELS == 1) * 1.0 if binary else LEVELS
    covered = pair_covered = alarms = 0
    for _ in range(trials):
        first, second = (list(levels[draw(rng, 100)]) for _ in range(2))
        low, high = interval(first, 0.95, binary=binary, seed=0)
        covered += low <= levels @ SHARES <= high
        low, high, p_value = paired(first, second, 0.95, binary=binary, seed=0)
        pair_covered += low <= 0 <= high
        alarms += p_value < 0.05
    margin = 3 * math.sqrt(0.95 * 0.05 / trials)
    assert covered / trials == pytest.approx(0.95, abs=margin)
    assert pair_covered / trials == pytest.approx(0.95, abs=margin)
    assert 0 < alarms / trials < 0.05 + margin
