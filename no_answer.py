"""SQuAD 2.0's treatment of a whole data set: the no-answer threshold and the official keys."""

from collections.abc import Sequence

from .inputs import Column
from .options import Settings
from .rows import Table
from .scoring import Scored, running_total

_OFFICIAL_NAMES = {"exact": "exact_match", "f1": "f1"}

Probabilities = list[float | None]  # In the references' order; None where no answer was given.


def probabilities_of(predictions: Column, table: Table, threshold: float) -> Probabilities | None:
    """Each row's no-answer probability, or None if the predictions came without any."""
    given = predictions.probabilities
    if given.count(None) == len(given):
        if threshold != 1.0 and predictions.values:
            raise ValueError(
                f"no_answer_threshold={threshold} needs a no_answer_probability in each "
                "prediction, and there is none. Add them, or leave the threshold out."
            )
        return None
    if None in given:
        problem = "got no no_answer_probability, unlike others. Give one in every row or in none."
        raise predictions.error(given.index(None), problem)
    return [
        None if source is None or answer is None else given[source]
        for source, answer in zip(table.sources, table.predictions, strict=True)
    ]


def apply_threshold(
    scores: list[float], table: Table, probabilities: Probabilities, threshold: float
) -> list[float]:
    """Above the threshold, a prediction counts as "no answer"."""
    return [
        float(not references) if probability is not None and probability > threshold else score
        for score, references, probability in zip(
            scores, table.references, probabilities, strict=True
        )
    ]


def official_keys(
    table: Table, columns: dict[str, list[float]], scale: float
) -> dict[str, float | int]:
    everything = range(len(table.references))
    parts: dict[str, Sequence[int]] = {
        "": everything,
        "HasAns_": [row for row in everything if table.references[row]],
        "NoAns_": [row for row in everything if not table.references[row]],
    }
    result = {}
    for prefix, rows in parts.items():
        if rows or not prefix:
            for name, measure in _OFFICIAL_NAMES.items():
                total = running_total(map(columns[measure].__getitem__, rows))
                result[prefix + name] = scale * total / (len(rows) or 1)
            result[prefix + "total"] = len(rows)
    return result


def best_keys(
    table: Table, raw: Scored, probabilities: Probabilities, settings: Settings
) -> dict[str, float]:
    """The official sweep: start from "no answer" everywhere, and accept answers surest first."""
    # Ties keep the predictions' order, which the official result depends on.
    order = sorted(
        (probability, table.sources[row], row)
        for row, probability in enumerate(probabilities)
        if probability is not None
    )
    unanswerable = [row for *_, row in order if not table.references[row]]
    answered = {row for row in unanswerable if _gives_answer(table.predictions[row], settings)}
    result = {}
    for name, measure in _OFFICIAL_NAMES.items():
        scores = raw.column(measure)
        running = best = float(len(unanswerable))
        threshold = 0.0
        for probability, _, row in order:
            running += scores[row] if table.references[row] else -(row in answered)
            if running > best:
                best, threshold = running, probability
        result[f"best_{name}"] = settings.scale * best / (len(scores) or 1)
        result[f"best_{name}_thresh"] = threshold
    return result


def _gives_answer(prediction: object, settings: Settings) -> bool:
    # The official test is on the raw text, so " " and "the" count as answers here.
    return prediction != "" and settings.normalize(str(prediction)) not in settings.abstentions
