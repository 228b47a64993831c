"""The table of presets. Each is a record that picks among general steps and scoring rules."""

import string
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from .normalization import (
    ASCII_PUNCTUATION,
    COLLAPSE,
    LOWERCASE,
    Step,
    Tokenizer,
    canonical,
    characters,
    delete_all_punctuation,
    fragment_articles,
    han_and_words,
    only_leading,
    punctuation,
    replacing,
    spacing_out,
    word_articles,
)
from .robust import steps as robust_steps
from .robust import tokens as robust_tokens
from .spans import delete_punctuation_outside_numbers, numbers_to_floats


@dataclass(frozen=True)
class Preset:
    summary: str
    steps: tuple[Step, ...] = ()
    tokenize: Tokenizer = str.split
    overlap: str = "multiset"
    match_tokens: bool = False  # EM compares token lists, so some spaces do not count.
    empty_f1: float = 0.0  # F1 when neither side has a token.
    keeps_text: bool = False  # A step that would leave nothing is skipped.
    unanswerable: bool = False  # Empty references are dropped; none left means "no answer".
    no_answer_report: bool = False  # SQuAD 2.0's threshold and result keys.
    all_or_nothing: frozenset[str] = frozenset()  # Answers that give no partial credit.
    leave_one_out: bool = False
    spans: bool = False  # DROP's comparison of lists of spans.
    languages: tuple[str, ...] = ()
    default_language: str | None = None
    localize: Callable[[str], dict[str, Any]] | None = None  # The fields that a language sets.


ARTICLES = {
    "ar": "ال",
    "da": "en et",
    "de": "ein eine einen einem eines einer der die das den dem des",
    "en": "a an the",
    "es": "un una unos unas el la los las",
    "fi": "se yks yksi",
    "fr": "le la les du de des un une",
    "hu": "a az egy",
    "it": "il lo la i gli le del dello della dei degli delle uno una un",
    "nl": "de het een des der den",
    "no": "en et ei",
    "pt": "o a os as um uma uns umas",
    "sv": "en ett",
    "vi": "của là cái chiếc những",
}
ELIDED_ARTICLES = {"fr": "l d", "it": "l dell degl un"}
MKQA_LOCALES = tuple(
    "ar da de en es fi fr he hu it ja km ko ms nl no pl pt ru sv th tr vi zh_cn zh_hk zh_tw".split()
)


def _official_articles(language: str) -> tuple[Step, ...]:
    words = ARTICLES.get(language, "").split()
    if language in ("ar", "fr", "it"):
        # The official patterns lack a closing word boundary, and in Arabic an opening one too.
        return (fragment_articles(words, word_start=language != "ar"),)
    return (word_articles(words),) if words else ()


def _mlqa(language: str) -> dict[str, Any]:
    all_punctuation = punctuation(delete_all_punctuation)
    steps = (LOWERCASE, all_punctuation, *_official_articles(language), COLLAPSE)
    return {"steps": steps, "tokenize": han_and_words if language == "zh" else str.split}


def _mkqa(locale: str) -> dict[str, Any]:
    steps = (LOWERCASE, ASCII_PUNCTUATION, *_official_articles(locale), COLLAPSE)
    unspaced = locale in ("ja", "km", "th", "zh_cn", "zh_hk", "zh_tw")
    return {"steps": steps, "tokenize": characters if unspaced else str.split}


def _robust(language: str) -> dict[str, Any]:
    words, elided = (table.get(language, "").split() for table in (ARTICLES, ELIDED_ARTICLES))
    return {"steps": robust_steps(language, words, elided)}


_ENGLISH = word_articles(ARTICLES["en"].split())
_SQUAD = (LOWERCASE, ASCII_PUNCTUATION, _ENGLISH, COLLAPSE)

PRESETS = {
    "squad": Preset("SQuAD v1.1, XQuAD, TyDiQA-GoldP, MRQA", _SQUAD),
    "squad_v2": Preset("SQuAD 2.0", _SQUAD, empty_f1=1.0, unanswerable=True, no_answer_report=True),
    "robust": Preset(
        "generated answers in any script",
        tokenize=robust_tokens,
        match_tokens=True,
        empty_f1=1.0,
        keeps_text=True,
        unanswerable=True,
        languages=tuple(sorted((*MKQA_LOCALES, "zh", "hi"))),
        default_language="en",
        localize=_robust,
    ),
    "triviaqa": Preset(
        "TriviaQA",
        (
            LOWERCASE,
            spacing_out(string.punctuation + "\u2018\u2019\u00b4"),
            word_articles(ARTICLES["en"].split(), indented=True),
            COLLAPSE,
        ),
    ),
    "hotpotqa": Preset("HotpotQA", _SQUAD, all_or_nothing=frozenset({"yes", "no", "noanswer"})),
    "nq_open": Preset(
        "Natural Questions, open domain",
        (Step("decompose (NFD)", None, partial(canonical, "NFD")), *_SQUAD),
    ),
    "drop": Preset(
        "DROP",
        (
            LOWERCASE,
            punctuation(delete_punctuation_outside_numbers),
            Step("numbers to floats", None, numbers_to_floats),
            _ENGLISH,
            COLLAPSE,
        ),
        overlap="set",
        spans=True,
    ),
    "coqa": Preset("CoQA", _SQUAD, empty_f1=1.0, leave_one_out=True),
    "musique": Preset("MuSiQue", _SQUAD, empty_f1=1.0),
    "mlqa": Preset(
        "MLQA",
        match_tokens=True,
        languages=("ar", "de", "en", "es", "hi", "vi", "zh"),
        localize=_mlqa,
    ),
    "mkqa": Preset("MKQA", match_tokens=True, empty_f1=1.0, languages=MKQA_LOCALES, localize=_mkqa),
    "korquad": Preset(
        "KorQuAD 1.0",
        (
            spacing_out("'\"<>()\u300a\u300b\u3008\u3009\u2018\u2019"),
            LOWERCASE,
            ASCII_PUNCTUATION,
            COLLAPSE,
        ),
        tokenize=characters,
    ),
    "jsquad": Preset(
        "JSQuAD",
        (LOWERCASE, punctuation(lambda text: text.rstrip("\u3002"), "trim full stops"), COLLAPSE),
        tokenize=list,
        empty_f1=1.0,
        unanswerable=True,
    ),
    "token_set": Preset(
        "the token-set rule of many tutorials",
        (LOWERCASE, ASCII_PUNCTUATION, only_leading(_ENGLISH), COLLAPSE),
        overlap="set",
    ),
    "alphanumeric": Preset(
        "scripts that keep only a-z and 0-9",
        (
            LOWERCASE,
            _ENGLISH,
            punctuation(replacing(r"[^a-zA-Z0-9\s]+", ""), "keep letters and digits"),
            COLLAPSE,
        ),
    ),
}

LANGUAGES = tuple(sorted({code for preset in PRESETS.values() for code in preset.languages}))


def presets_with(feature: str) -> str:
    """The names of the presets that have a feature, for messages."""
    return ", ".join(name for name, preset in PRESETS.items() if getattr(preset, feature))


@cache
def get_preset(name: str, language: str | None) -> Preset:
    """The preset, with its language's steps filled in."""
    preset = PRESETS[name]
    if preset.localize is None:
        if language is not None:
            raise ValueError(
                f"The preset {name!r} takes no language, but got {language!r}. "
                f"Leave it out, or use one of: {presets_with('languages')}."
            )
        return preset
    if language is None or language not in preset.languages:
        raise ValueError(
            f"The preset {name!r} needs a language it knows, but got {language!r}. "
            f"Set language to one of: {', '.join(preset.languages)}."
        )
    return replace(preset, **preset.localize(language))
