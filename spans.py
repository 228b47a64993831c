"""DROP's rules: number-aware normalization, and answers made of several spans."""

import re
from collections.abc import Sequence

import numpy as np

from .inputs import Answer
from .normalization import Rewrite, delete_ascii_punctuation


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def delete_punctuation_outside_numbers(text: str) -> str:
    pieces = re.split("[ -]", text)
    return " ".join(p if _is_number(p) else delete_ascii_punctuation(p) for p in pieces)


def numbers_to_floats(text: str) -> str:
    return " ".join(repr(float(p)) if _is_number(p) else p for p in text.split(" "))


def as_spans(answer: Answer) -> tuple[str, ...]:
    return (answer,) if isinstance(answer, str) else answer


def usable(references: Sequence[Answer]) -> list[Answer]:
    """The official scorer skips a reference whose first span is blank."""
    return [reference for reference in references if as_spans(reference)[0].strip()]


def normalize_spans(answer: Answer, normalize: Rewrite) -> list[str]:
    return list(map(normalize, as_spans(answer)))


def score_spans(predicted: list[str], gold: list[str]) -> tuple[float, float]:
    """EM and F1 of two lists of normalized spans."""
    if not predicted:
        return 0.0, 0.0
    exact = len(predicted) == len(gold) and set(predicted) == set(gold)
    bags = [set(span.split()) for span in predicted]
    scores = [_span_scores(set(span.split()), bags) for span in gold]
    # This rounds as NumPy does, which round(x, 2) does not.
    return float(exact), round(_mean_of_best_assignment(scores) * 100) / 100


def _span_scores(gold: set[str], bags: list[set[str]]) -> list[float]:
    numbers = set(filter(_is_number, gold))
    return [0.0 if numbers and numbers.isdisjoint(bag) else _set_f1(bag, gold) for bag in bags]


def _set_f1(predicted: set[str], gold: set[str]) -> float:
    shared = len(predicted & gold)
    precision = shared / len(predicted) if predicted else 1.0
    recall = shared / len(gold) if gold else 1.0
    return 2 * precision * recall / (precision + recall) if precision or recall else 0.0


def _mean_of_best_assignment(scores: list[list[float]]) -> float:
    fewer, more = sorted((len(scores), len(scores[0])))
    if fewer == 1:
        return max(map(max, scores)) / more
    try:
        from scipy.optimize import linear_sum_assignment
    except ImportError as error:
        raise ImportError(
            "Matching answers of several spans needs SciPy. Install the extra "
            'exact_match_f1[drop] (in a clone: pip install ".[drop]"), or run: pip install scipy'
        ) from error
    matrix = np.array(scores)
    rows, columns = linear_sum_assignment(-matrix)
    assigned = np.zeros(more)
    assigned[rows] = matrix[rows, columns]
    return float(np.mean(assigned))
