"""Check the options, and resolve them against the preset into the settings that scoring reads."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from .extraction import NAMED_STEPS, Extractor, extractors
from .inputs import show
from .normalization import (
    COLLAPSE,
    SWITCHES,
    Rewrite,
    Step,
    Tokenizer,
    characters,
    column,
    column_keeping_text,
    in_order,
    keeping_text,
    only_leading,
    replacing,
)
from .presets import LANGUAGES, PRESETS, Preset, get_preset, presets_with

VERSION = "0.1.0"

MEASURES = ("exact_match", "f1", "precision", "recall", "contains")
TOKENIZERS: dict[str, Tokenizer] = {"words": str.split, "characters": characters}
OVERLAPS = ("multiset", "set")
DEFAULTS = {
    "preset": "squad",
    "normalize": True,
    "no_answer_threshold": 1.0,
    "metrics": MEASURES[:2],
    "scale": 100,
}


@dataclass(frozen=True)
class Settings:
    options: dict[str, Any]  # Checked, and with the defaults filled in.
    preset: Preset
    steps: tuple[Step, ...]
    normalize: Rewrite
    normalize_all: Callable[[list[str]], list[str]]
    tokenize: Tokenizer
    match_tokens: Tokenizer | None  # Splits the texts that EM compares, if the preset does.
    sets: bool
    extractors: tuple[Extractor, ...]
    abstentions: frozenset[str]
    metrics: tuple[str, ...]
    scale: float

    def is_binary(self, measure: str) -> bool:
        return measure in ("exact_match", "contains") and not self.preset.leave_one_out


# One option at a time. A checker returns the value in its standard form, or raises _Expected.


class _Expected(Exception):
    pass


def _choice(names: Collection[str], *, callables: bool = False) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        if (isinstance(value, str) and value in names) or (callables and callable(value)):
            return value
        raise _Expected(f"one of: {', '.join(names)}" + ("; or a callable" if callables else ""))

    return check


def _several(check: Callable[[Any], Any]) -> Callable[[Any], tuple[Any, ...]]:
    # A lone string is one item, never a sequence of characters.
    return lambda value: tuple(map(check, value if isinstance(value, list | tuple) else [value]))


def _switch(value: Any, expected: str = "True or False") -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise _Expected(expected)


def _articles(value: Any) -> bool | str:
    leading = isinstance(value, str) and value == "leading"
    return value if leading else _switch(value, 'True, False or "leading"')


def _number(valid: Callable[[float], bool], expected: str) -> Callable[[Any], float]:
    def check(value: Any) -> float:
        if isinstance(value, Real) and not isinstance(value, bool) and valid(float(value)):
            return float(value)
        raise _Expected(expected)

    return check


def _pattern(value: Any) -> re.Pattern[str]:
    if not isinstance(getattr(value, "pattern", value), str):
        raise _Expected("a list of regular expressions")
    try:
        return re.compile(value)
    except re.error as error:
        raise _Expected(f"valid regular expressions ({error})") from None


def _extract_step(value: Any) -> Any:
    if isinstance(value, re.Pattern):
        return _pattern(value)
    if callable(value) or (isinstance(value, str) and value in NAMED_STEPS):
        return value
    raise _Expected(f"any of: {', '.join(NAMED_STEPS)}; a compiled pattern; a callable")


def _phrases(value: Any) -> tuple[str, ...]:
    phrases = value if isinstance(value, list | tuple | set | frozenset) else [value]
    if all(isinstance(phrase, str) for phrase in phrases):
        return tuple(sorted(set(phrases)))
    raise _Expected("a list of strings")


def _measures(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_several(_choice(MEASURES))(value or "")))


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "preset": _choice(PRESETS),
    "language": _choice(LANGUAGES),
    "normalize": _switch,
    "lowercase": _switch,
    "remove_punctuation": _switch,
    "remove_articles": _articles,
    "fix_whitespace": _switch,
    "regexes_to_ignore": _several(_pattern),
    "tokenize": _choice(TOKENIZERS, callables=True),
    "overlap": _choice(OVERLAPS),
    "extract": _several(_extract_step),
    "abstentions": _phrases,
    "no_answer_threshold": _number(lambda value: value == value, "a number"),
    "metrics": _measures,
    "scale": _number(lambda value: value in (1, 100), "100 or 1"),
    "per_example": _switch,
    "confidence": _number(lambda value: 0 < value < 1, "a level between 0 and 1, such as 0.95"),
    "signature": _switch,
}
OPTIONS = tuple(_CHECKS)


def check_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Check each option alone. Those that are None are left out."""
    checked = {}
    for name, value in options.items():
        if name not in _CHECKS:
            raise TypeError(
                f"Unknown option {name!r}. The options are: {', '.join(OPTIONS)}; "
                "and groups, in the call that gives the rows."
            )
        if value is None:
            continue
        check = _CHECKS[name]
        if name == "language" and (own := PRESETS.get(checked.get("preset", ""))):
            check = _choice(own.languages or LANGUAGES)
        try:
            checked[name] = check(value)
        except _Expected as expected:
            raise ValueError(f"Got {name}={show(value)}. Use {expected}.") from None
    return checked


def refuse(options: Mapping[str, Any], names: Iterable[str], reason: str) -> None:
    """Raise if one of the named options is in use."""
    for name in names:
        if options.get(name) is not None and options[name] is not False:
            raise ValueError(f"{name} cannot be used here: {reason}. Leave it out.")


# The options together


def resolve(given: Mapping[str, Any]) -> Settings:
    """The settings for the options. Raises if they cannot all be honoured."""
    # The preset is checked first, so that a wrong language lists that preset's languages.
    options = DEFAULTS | check_options({"preset": None, **given})
    name = options["preset"]
    language = options.setdefault("language", PRESETS[name].default_language)
    preset = get_preset(name, language)
    _check_combination(options, preset)

    ignored = [
        Step("delete a pattern", None, replacing(pattern, ""))
        for pattern in options.get("regexes_to_ignore", ())
    ]
    steps = _choose_steps(options, preset)
    normalize = (keeping_text if preset.keeps_text else in_order)([step.apply for step in steps])
    if ignored:
        normalize = in_order([*(step.apply for step in ignored), normalize])

    tokenize = options.get("tokenize")
    if callable(tokenize):
        tokenize = partial(_custom_tokens, tokenize)
    else:
        tokenize = TOKENIZERS[tokenize] if tokenize else preset.tokenize
    abstentions = frozenset(map(normalize, options.get("abstentions", ())))
    match_tokens = preset.tokenize if preset.match_tokens and COLLAPSE in steps else None

    bulk = steps
    needs_text = abstentions or preset.all_or_nothing or preset.spans
    if steps[-1:] == [COLLAPSE] and tokenize is preset.tokenize is str.split and not needs_text:
        # Collapsed texts are equal just when their words are, and scoring splits them anyway.
        bulk, match_tokens = steps[:-1], str.split
    rewrite_column = column_keeping_text if preset.keeps_text else column
    return Settings(
        options=options,
        preset=preset,
        steps=(*ignored, *steps),
        normalize=normalize,
        normalize_all=lambda texts: rewrite_column(bulk, column(ignored, texts)),
        tokenize=tokenize,
        match_tokens=match_tokens,
        sets=options.get("overlap", preset.overlap) == "set",
        extractors=extractors(options.get("extract", ())),
        abstentions=abstentions,
        metrics=options["metrics"],
        scale=float(options["scale"]),
    )


def _check_combination(options: dict[str, Any], preset: Preset) -> None:
    label = f"the preset {options['preset']!r}"
    for switch in SWITCHES:
        if not options.get(switch):
            continue
        asked = f"{switch}={options[switch]!r}"
        if not options["normalize"]:
            raise ValueError(f"normalize=False contradicts {asked}. Leave one of them out.")
        if all(step.switch != switch for step in preset.steps):
            where = f" for {options['language']!r}" if options["language"] else ""
            raise ValueError(f"Got {asked}, but {label} has no such step{where}. Leave it out.")
    if preset.spans:
        asked = options | dict.fromkeys(options["metrics"], True)
        refuse(asked, ("tokenize", "overlap", *MEASURES[2:]), f"{label} has its own comparison")
    if options.get("abstentions") and not preset.unanswerable:
        raise ValueError(
            f"abstentions needs a preset that defines unanswerable rows, and {label} does not. "
            f"Use one of: {presets_with('unanswerable')}."
        )
    if options["no_answer_threshold"] != 1.0 and not preset.no_answer_report:
        raise ValueError(
            f"no_answer_threshold has no meaning under {label}. "
            f"Leave it out, or use {presets_with('no_answer_report')}."
        )


def _choose_steps(options: dict[str, Any], preset: Preset) -> list[Step]:
    chosen = []
    for step in preset.steps if options["normalize"] else ():
        setting = options.get(step.switch, True) if step.switch else True
        if setting is True:
            chosen.append(step)
        elif setting == "leading" and step.leading:
            chosen.append(only_leading(step))
    return chosen


def _custom_tokens(tokenize: Callable[[str], Any], text: str) -> list[Hashable]:
    tokens = tokenize(text) if text.strip() else []
    # A string would be scored by its characters, and a tokenizer's encoding by its keys.
    if isinstance(tokens, str | Mapping) or not isinstance(tokens, Iterable):
        raise TypeError(
            f"The tokenize callable returned {show(tokens)} for {show(text)}. "
            "Make it return a list of tokens, as tokenizer.tokenize does."
        )
    return list(tokens)


def signature(settings: Settings, seed: int) -> str:
    """One line with the version and every setting that affects the numbers."""
    options, preset = settings.options, settings.preset
    switched = {step.switch for step in settings.steps}
    fields = {name: options.get(name) for name in ("preset", "language", "normalize")}
    fields |= {switch: options.get(switch, switch in switched) for switch in SWITCHES}
    fields["overlap"] = options.get("overlap", preset.overlap)
    for name in ("tokenize", "regexes_to_ignore", "extract", "abstentions", "confidence"):
        fields[name] = options.get(name) or None
    fields["no_answer_threshold"] = (
        options["no_answer_threshold"] if preset.no_answer_report else None
    )
    fields["seed"] = seed or None
    fields["scale"] = int(settings.scale)
    # Letter case and punctuation follow the interpreter's Unicode tables.
    fields["unicode"] = unicodedata.unidata_version
    written = (f"{name}:{_written(value)}" for name, value in fields.items() if value is not None)
    return "|".join((f"exact_match_f1:{VERSION}", *written))


def _written(value: Any) -> str:
    """A value on one line. Free text is quoted, so that different values never read alike."""
    if isinstance(value, tuple):
        return "[" + ",".join(map(_written, value)) + "]"
    if isinstance(value, re.Pattern):
        return f"re({json.dumps(value.pattern)},{value.flags})"
    if isinstance(value, str) and re.fullmatch(r"[a-z0-9_.]+", value):
        return value
    return "custom" if callable(value) else json.dumps(value)
