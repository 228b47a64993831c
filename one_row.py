"""Score a single row: for `Dataset.map`, reward functions and quick checks."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from .extraction import BadExtraction, extract
from .inputs import Column, RowError, read_alternatives, read_answer
from .options import Settings, refuse, resolve
from .rows import check_rules
from .scoring import normalized_prediction, score_rows

_WHOLE_SET_OPTIONS = ("metrics", "per_example", "groups", "confidence", "signature")


def normalize_answer(text: str, **options: Any) -> str:
    """Return the text as a prediction is compared. Takes the options of `compute`.

    >>> normalize_answer("The  Eiffel Tower!")
    'eiffel tower'
    """
    settings = _settings(options)
    prediction = _prediction(text, ("",), settings)
    return "" if prediction is None else normalized_prediction(prediction, settings)


def exact_match_score(prediction: Any, references: Any, **options: Any) -> float:
    """Return one row's Exact Match from 0 to 1, after normalization. Takes `compute`'s options.

    >>> exact_match_score("The Eiffel Tower", ["Eiffel Tower", "the tower"])
    1.0
    """
    return _score(0, prediction, references, options)


def f1_score(prediction: Any, references: Any, **options: Any) -> float:
    """Return one row's token F1 from 0 to 1, after normalization. Takes `compute`'s options.

    >>> f1_score("Alexander Bell", "Alexander Graham Bell")
    0.8
    """
    return _score(1, prediction, references, options)


def _score(measure: int, prediction: Any, references: Any, options: dict[str, Any]) -> float:
    settings = _settings(options) if options else _DEFAULT
    references = _read(read_alternatives, references, "references")
    row = (_prediction(prediction, references, settings), references)
    return settings.scale * score_rows((row,), settings.normalize, settings).values[measure]


def _prediction(prediction: Any, references: tuple[Any, ...], settings: Settings) -> Any:
    prediction = _read(read_answer, prediction, "prediction")
    # Every preset accepts one string against one or more strings.
    if type(prediction) is not str or not references or tuple in map(type, references):
        sides = {"prediction": prediction, "references": references}
        predicted, gold = (Column(name, [value], all_text=False) for name, value in sides.items())
        check_rules(predicted, gold, settings.preset)
    if not settings.extractors:
        return prediction
    try:
        return extract(prediction, settings.extractors)[0]
    except BadExtraction as error:
        raise RowError("prediction", 0, str(error)) from None


def _read(read: Callable[[Any], Any], value: Any, side: str) -> Any:
    try:
        return read(value)
    except ValueError as error:
        raise RowError(side, 0, str(error)) from None


def _settings(options: dict[str, Any]) -> Settings:
    try:
        return _remembered(**options)
    except TypeError:  # A list cannot be a cache key. Any other TypeError is raised again.
        return _resolve(**options)


def _resolve(**options: Any) -> Settings:
    refuse(options, _WHOLE_SET_OPTIONS, "this function returns one value for one row")
    settings = resolve(options | {"scale": 1} if options.get("scale") is None else options)
    if settings.options["no_answer_threshold"] != 1.0:
        refuse(options, ["no_answer_threshold"], "a lone string has no no_answer_probability")
    return settings


_remembered = lru_cache(maxsize=32, typed=True)(_resolve)
_DEFAULT = _resolve()
