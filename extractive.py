"""`compute_metrics` for extractive models: from start and end logits to answers."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .inputs import RowError, as_list, read_predictions, show
from .options import resolve
from .rows import Rows
from .trainer import TrainerMetrics


class Window(NamedTuple):
    """One feature: a stretch of an example's passage."""

    example: int
    offsets: np.ndarray  # Each token's start and end in the passage, or -1 outside it.


class Span(NamedTuple):
    score: float
    start: int
    end: int


class ExtractiveMetrics(TrainerMetrics):
    """Picks each example's best span across its windows."""

    def __init__(
        self,
        examples: Any,
        features: Any,
        max_answer_length: int,
        options: dict[str, Any],
        seed: int,
    ) -> None:
        if type(max_answer_length) is not int or max_answer_length < 1:
            raise ValueError(
                f"Got max_answer_length={show(max_answer_length)}. Use 1 or more tokens."
            )
        ids, self._contexts, answers = _columns(examples, "examples", "id", "context", "answers")
        records = [{"id": key, "answers": value} for key, value in zip(ids, answers, strict=True)]
        super().__init__(options, records, seed)
        self._thresholded = resolve(self._options).preset.no_answer_report
        if self._thresholded:
            # At 0.5, the null answer wins when it outscores the best span.
            self._options.setdefault("no_answer_threshold", 0.5)
        self._max_length = max_answer_length
        self._windows = _windows(features, ids)

    def _read_batch(self, predictions: Any, labels: Any, inputs: Any, start: int) -> list[Any]:
        logits = _logit_rows(predictions)
        if start + len(logits) > len(self._windows):
            raise self._miscount(start + len(logits))
        found = []
        for row, (starts, ends) in enumerate(logits, start):
            offsets = self._windows[row].offsets
            if len(starts) < len(offsets):
                problem = f"has {len(offsets)} offsets but {len(starts)} logits. Pass the "
                raise RowError("features", row, problem + "features that Trainer evaluates.")
            # The first token, [CLS], stands for "no answer".
            null = float(starts[0] + ends[0])
            found.append((best_span(starts, ends, offsets, self._max_length), null))
        return found

    def _rows(self, items: list[Any]) -> Rows:
        if len(items) != len(self._windows):
            raise self._miscount(len(items))
        references = self._references
        assert references is not None
        best: dict[int, Span] = {}
        nulls: dict[int, float] = {}
        for (example, _), (span, null) in zip(self._windows, items, strict=True):
            if example not in best or span.score > best[example].score:
                best[example] = span
            # A window without the answer rightly says "none here", so the lowest score counts.
            nulls[example] = min(nulls.get(example, math.inf), null)

        may_abstain = not all(references.values)
        records = []
        for example, span in sorted(best.items()):
            text = self._contexts[example][span.start : span.end]
            lead = nulls[example] - span.score
            record: dict[str, Any] = {"id": references.ids[example], "prediction_text": text}
            if self._thresholded:
                record["no_answer_probability"] = (1 + math.tanh(lead / 2)) / 2  # The sigmoid.
            elif may_abstain and lead > 0:
                record["prediction_text"] = ""
            records.append(record)
        return Rows(read_predictions(records), references)

    def _miscount(self, rows: int) -> ValueError:
        return ValueError(
            f"for_extractive_trainer was given {len(self._windows)} features, but the evaluation "
            f"has {rows} rows of logits. Pass the features that Trainer evaluates, in their order."
        )


def best_span(starts: np.ndarray, ends: np.ndarray, offsets: np.ndarray, max_length: int) -> Span:
    """The highest-scoring span of at most `max_length` tokens inside the passage."""
    inside = offsets[:, 0] >= 0
    if not inside.any():
        return Span(-math.inf, 0, 0)
    starts, ends = (np.where(inside, logits[: len(inside)], -np.inf) for logits in (starts, ends))
    width = min(max_length, len(inside))
    following = sliding_window_view(np.append(ends, [-np.inf] * (width - 1)), width)
    scores = starts[:, None] + following
    first, length = divmod(int(scores.argmax()), width)
    if not math.isfinite(scores[first, length]):
        return Span(-math.inf, 0, 0)
    return Span(float(scores[first, length]), offsets[first, 0], offsets[first + length, 1])


def _columns(table: Any, name: str, *wanted: str) -> list[list[Any]]:
    """Columns of a Dataset, a DataFrame, a dict of lists or a list of dicts."""
    try:
        if isinstance(table, Sequence):
            return [[row[key] for row in table] for key in wanted]
        return [as_list(table[key], key) for key in wanted]
    except (KeyError, ValueError) as error:
        raise ValueError(f"{name} needs the columns {', '.join(wanted)}; got {error!r}.") from None


def _windows(features: Any, ids: list[Any]) -> list[Window]:
    places = {str(key): place for place, key in enumerate(ids)}
    windows = []
    columns = _columns(features, "features", "example_id", "offset_mapping")
    for row, (key, mapping) in enumerate(zip(*columns, strict=True)):
        if str(key) not in places:
            problem = f"got the example_id {key!r}, which is not in examples. Pass its example too."
            raise RowError("features", row, problem)
        offsets = np.array([(-1, -1) if pair is None else pair for pair in mapping], dtype=np.int32)
        if (np.diff(offsets[offsets[:, 0] >= 0, 1]) < 0).any():
            problem = "its offsets run backwards. Set offset_mapping to None outside the passage."
            raise RowError("features", row, problem)
        windows.append(Window(places[str(key)], offsets))
    return windows


def _logit_rows(predictions: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each row's start and end logits, from one pair of arrays or a list of such pairs."""
    if isinstance(predictions, list) and all(isinstance(pair, tuple) for pair in predictions):
        return [row for pair in predictions for row in _logit_rows(pair)]
    if isinstance(predictions, tuple | list):
        # tolist also reads tensors that are on a GPU or in a type that NumPy lacks.
        pair = [np.array(as_list(logits, "logits"), dtype=float) for logits in predictions[:2]]
        if len(pair) == 2 and pair[0].ndim == 2 and pair[0].shape == pair[1].shape:
            return list(zip(*pair, strict=True))
    raise ValueError(
        "Expected start and end logits, as AutoModelForQuestionAnswering gives. "
        "For generated token ids, use for_trainer."
    )
