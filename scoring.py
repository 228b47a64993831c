"""Score rows: normalize, compare a prediction with each reference, and keep the best."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, reduce
from itertools import chain
from operator import add
from typing import Any, NamedTuple

from .inputs import Answer
from .normalization import Rewrite
from .options import MEASURES, Settings
from .spans import normalize_spans, score_spans, usable

Scores = tuple[float, ...]  # One value per measure, in the order of MEASURES.
Tokens = Sequence[Hashable]

_BLOCK = 1024  # Rows; enough to share the work, and few enough to stay in the processor's cache.
_RIGHT: Scores = (1.0,) * len(MEASURES)
_WRONG: Scores = (0.0,) * len(MEASURES)


class Scored(NamedTuple):
    values: list[float]  # The rows' scores end to end, which is lighter than a tuple for each.
    vanished: int  # Rows whose references had text, but none once normalized.

    def column(self, measure: str) -> list[float]:
        return self.values[MEASURES.index(measure) :: len(MEASURES)]


def score_table(
    predictions: Sequence[Any],
    references: Sequence[Any],
    settings: Settings,
    advance: Callable[[int], object] | None = None,
) -> Scored:
    """Score rows a block at a time, normalizing each distinct text of a block once."""
    values: list[float] = []
    vanished = 0
    for start in range(0, len(references), _BLOCK):
        answers, golds = predictions[start : start + _BLOCK], references[start : start + _BLOCK]
        normalize = settings.normalize
        if not settings.preset.spans:
            distinct = dict.fromkeys(chain(answers, *golds))
            distinct.pop(None, None)
            normalized = settings.normalize_all(list(distinct))
            normalize = dict(zip(distinct, normalized, strict=True)).__getitem__
        block = score_rows(zip(answers, golds, strict=True), normalize, settings)
        values += block.values
        vanished += block.vanished
        if advance:
            advance(len(golds))
    return Scored(values, vanished)


def score_rows(rows: Iterable[tuple[Any, Any]], normalize: Rewrite, settings: Settings) -> Scored:
    """Score (prediction, references) pairs from 0 to 1. A prediction of None scores 0."""
    preset, abstentions = settings.preset, settings.abstentions
    if preset.spans:
        return _score_span_rows(rows, normalize)
    # No reference can beat a full match, provided that it has tokens. A callable may find none.
    stop_at_match = not preset.leave_one_out and not callable(settings.options.get("tokenize"))
    values: list[float] = []
    vanished = 0
    for prediction, references in rows:
        if prediction is None:
            values += _WRONG
            continue
        answer = normalize(prediction)
        if answer in abstentions:
            answer = ""
        golds = []
        for reference in references:
            gold = normalize(reference)
            if gold == answer and stop_at_match and answer.strip():
                values += _RIGHT
                break
            golds.append(gold)
        else:
            if not "".join(golds).strip() and "".join(references).strip():
                vanished += 1
            values += _score_row(answer, golds, settings)
    return Scored(values, vanished)


def _score_row(answer: str, golds: list[str], settings: Settings) -> Scores:
    preset, tokenize, split = settings.preset, settings.tokenize, settings.match_tokens
    if preset.unanswerable:
        golds = [*filter(str.strip, golds)] or [""]
    if preset.leave_one_out and len(golds) > 1:
        alone = [_score_row(answer, [gold], settings) for gold in golds]
        return tuple(map(_leave_one_out, zip(*alone, strict=True)))
    if split and split is not tokenize:
        # The tokenize option leaves EM alone, so the preset's tokens decide what is the same text.
        same = split(answer)
        golds = [answer if split(gold) == same else gold for gold in golds]

    tokens = tokenize(answer)
    distinct = set(tokens)
    pairs = []
    for gold in golds:
        gold_tokens = tokenize(gold)
        exact = gold == answer or (split is tokenize and gold_tokens == tokens)
        if not tokens and not gold_tokens:
            pairs.append((float(exact), *[preset.empty_f1] * 3, 1.0))
        elif exact:
            pairs.append(_RIGHT)
        elif not distinct.isdisjoint(gold_tokens):
            special = preset.all_or_nothing
            no_credit = special and (answer in special or gold in special)
            partial = _WRONG[:3] if no_credit else _overlap(tokens, distinct, gold_tokens, settings)
            contains = "contains" in settings.metrics and _has_run(tokens, gold_tokens)
            pairs.append((0.0, *partial, 1.0 if contains else 0.0))

    # The references that share nothing score 0 throughout, and are not in `pairs`.
    if not pairs:
        return _WRONG
    return pairs[0] if len(pairs) == 1 else tuple(map(max, *pairs))


def _overlap(
    tokens: Tokens, distinct: set[Hashable], gold_tokens: Tokens, settings: Settings
) -> tuple[float, float, float]:
    """F1, precision and recall of token lists that share something."""
    common = distinct.intersection(gold_tokens)
    shared = len(common)
    if settings.sets:
        precision, recall = shared / len(distinct), shared / len(set(gold_tokens))
    else:
        # A token can be shared more than once only if both sides repeat one.
        if len(distinct) < len(tokens) and len(set(gold_tokens)) < len(gold_tokens):
            ours, theirs = Counter(tokens), Counter(gold_tokens)
            shared = sum([min(ours[token], theirs[token]) for token in common])
        precision, recall = shared / len(tokens), shared / len(gold_tokens)
    # The official scorers' order of operations: the shorter formula differs in the last bit.
    return 2 * precision * recall / (precision + recall), precision, recall


def _has_run(tokens: Tokens, run: Tokens) -> bool:
    # With one character for each token this is a substring search, which takes linear time.
    codes = {token: chr(code) for code, token in enumerate(set(run), 1)}
    return "".join(codes[token] for token in run) in "".join(codes.get(t, "\0") for t in tokens)


def running_total(values: Iterable[float]) -> float:
    """Add left to right as the official scripts do; `sum` compensates from Python 3.12 on."""
    return reduce(add, values, 0.0)


def _leave_one_out(scores: Sequence[float]) -> float:
    # Leaving a reference out changes the best score only if that reference held it.
    *_, second, best = sorted(scores)
    return running_total(second if score == best else best for score in scores) / len(scores)


def _score_span_rows(rows: Iterable[tuple[Any, Any]], normalize: Rewrite) -> Scored:
    values: list[float] = []
    vanished = 0
    for prediction, references in rows:
        golds = [normalize_spans(gold, normalize) for gold in usable(references)]
        if golds and not "".join(map("".join, golds)).strip():
            vanished += 1
        if prediction is None or not golds:
            values += _WRONG
            continue
        answer = normalize_spans(prediction, normalize)
        exact, f1 = zip(*(score_spans(answer, gold) for gold in golds), strict=True)
        values += (max(exact), max(f1), *_WRONG[2:])
    return Scored(values, vanished)


def explain_row(
    prediction: Answer | None, references: Sequence[Answer], settings: Settings
) -> dict[str, Any]:
    """What was compared in one row. The best reference has the highest F1, then EM."""
    candidates = list(dict.fromkeys(references))
    if settings.preset.spans:
        candidates = usable(candidates) or candidates
    elif settings.preset.unanswerable:
        kept = [gold for gold in candidates if _normalized(gold, settings).strip()]
        candidates = kept or candidates or [""]
    best = candidates[0]
    if len(candidates) > 1:
        rows = [(prediction, (gold,)) for gold in candidates]
        alone = score_rows(rows, cache(settings.normalize), settings)
        ranks = list(zip(alone.column("f1"), alone.column("exact_match"), strict=True))
        best = candidates[ranks.index(max(ranks))]
    return {
        "prediction": list(prediction) if isinstance(prediction, tuple) else prediction,
        "normalized_prediction": normalized_prediction(prediction, settings),
        "best_reference": list(best) if isinstance(best, tuple) else best,
        "normalized_reference": _normalized(best, settings),
    }


def normalized_prediction(prediction: Answer | None, settings: Settings) -> Any:
    """The text that is compared: empty for an abstention, None if there is no answer at all."""
    if prediction is None:
        return None
    answer = _normalized(prediction, settings)
    return "" if isinstance(answer, str) and answer in settings.abstentions else answer


def _normalized(answer: Answer, settings: Settings) -> Any:
    if isinstance(answer, str):
        return settings.normalize(answer)
    return normalize_spans(answer, settings.normalize)
