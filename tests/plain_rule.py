"""SQuAD's rule with no shortcuts: the oracle of the property tests and the benchmarks' baseline."""

import re
import string
from collections import Counter

PUNCTUATION = set(string.punctuation)
ARTICLES = re.compile(r"\b(?:a|an|the)\b")


def normalize(text):
    kept = "".join(character for character in text.lower() if character not in PUNCTUATION)
    return " ".join(ARTICLES.sub(" ", kept).split())


def overlap(predicted, gold):
    """F1, precision and recall of two token lists."""
    shared = sum((Counter(predicted) & Counter(gold)).values())
    if not shared:
        return 0.0, 0.0, 0.0
    precision, recall = shared / len(predicted), shared / len(gold)
    return 2 * precision * recall / (precision + recall), precision, recall


def exact_match(prediction, references):
    answer = normalize(prediction)
    return max(float(answer == normalize(reference)) for reference in references)


def f1(prediction, references):
    tokens = normalize(prediction).split()
    return max(overlap(tokens, normalize(reference).split())[0] for reference in references)


def corpus(predictions, references):
    return {
        score.__name__: 100 * sum(map(score, predictions, references)) / len(references)
        for score in (exact_match, f1)
    }
