import re

import pytest

from exact_match_f1 import ExactMatchF1, exact_match_score, f1_score, normalize_answer
from exact_match_f1.presets import PRESETS

ROW = {"predictions": ["The Cat"], "references": ["cat"]}


@pytest.mark.parametrize("preset", ["squad", "token_set"])
@pytest.mark.parametrize(
    ("prediction", "references", "options", "exact_match", "f1"),
    [
        ("The Eiffel Tower", ["Eiffel Tower", "the Eiffel Tower"], {}, 1, 1),
        ("The Eiffel Tower", ["Eiffel Tower", "the Eiffel Tower"], {"normalize": False}, 0, 0.8),
        ("Alexander Bell", "Alexander Graham Bell", {}, 0, 0.8),
        ("Sir Alexander Graham Bell", "Alexander Graham Bell", {}, 0, 6 / 7),
        ("Paris, France", "Paris", {}, 0, 2 / 3),
        ("the French capital city", "Paris", {}, 0, 0),
        ("1845", ["1845", "in 1845", "during 1845"], {}, 1, 1),
    ],
)
def test_textbook_rows(preset, prediction, references, options, exact_match, f1):
    assert exact_match_score(prediction, references, preset=preset, **options) == exact_match
    assert f1_score(prediction, references, preset=preset, **options) == pytest.approx(f1)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "lord of rings"),
        ({"normalize": False}, "THE  Lord of The Rings!"),
        ({"lowercase": False}, "Lord of Rings"),
        ({"remove_punctuation": False}, "lord of rings!"),
        ({"remove_articles": False}, "the lord of the rings"),
        ({"remove_articles": "leading"}, "lord of the rings"),
        ({"fix_whitespace": False}, "   lord of   rings"),
        ({"regexes_to_ignore": ["Lord", re.compile("RING", re.I)]}, "of s"),
        ({"regexes_to_ignore": "of "}, "lord rings"),
        ({"regexes_to_ignore": "!", "normalize": False}, "THE  Lord of The Rings"),
        ({"preset": "token_set", "remove_articles": True}, "lord of the rings"),
        ({"preset": "alphanumeric", "lowercase": False}, "Lord of Rings"),
        ({"preset": "drop", "lowercase": False, "remove_articles": False}, "THE Lord of The Rings"),
        ({"preset": "robust", "remove_articles": "leading"}, "lord of the rings"),
        ({"preset": "robust", "lowercase": False}, "Lord of Rings"),
    ],
)
def test_switches(options, expected):
    assert normalize_answer("THE  Lord of The Rings!", **options) == expected


@pytest.mark.parametrize(
    ("prediction", "reference", "options", "exact_match", "f1"),
    [
        ("Bell Bell", "Bell", {}, 0, 2 / 3),
        ("Bell Bell", "Bell", {"overlap": "set"}, 0, 1),
        ("Bell Bell", "Bell", {"preset": "token_set", "overlap": "multiset"}, 0, 2 / 3),
        ("x yz", "xy", {"tokenize": "characters"}, 0, 0.8),
        ("x y", "xy", {"tokenize": "characters"}, 0, 1),
        ("X y", "x z", {"tokenize": lambda text: iter(text.encode())}, 0, 2 / 3),
        ("x", "x", {"tokenize": lambda text: []}, 1, 0),
        ("北京市", "北京", {"preset": "robust", "tokenize": "words"}, 0, 0),
        ("北 京", "北京", {"preset": "mlqa", "language": "zh", "tokenize": "words"}, 1, 1),
        ("北 京", "北京", {"preset": "mlqa", "language": "zh", "normalize": False}, 0, 1),
        ("eın Haus", "Haus", {"preset": "mlqa", "language": "de"}, 0, 2 / 3),
    ],
)
def test_tokens_and_overlap(prediction, reference, options, exact_match, f1):
    assert exact_match_score(prediction, reference, **options) == exact_match
    assert f1_score(prediction, reference, **options) == pytest.approx(f1)


def test_defaults_are_overridden_and_cleared_by_a_call():
    metric = ExactMatchF1(lowercase=False, scale=1)
    assert metric.compute(**ROW)["f1"] == 0
    assert metric.compute(**ROW, lowercase=True)["f1"] == 1
    assert metric.compute(**ROW, lowercase=None, scale=None)["f1"] == 100


def test_config_name_selects_the_preset():
    assert ExactMatchF1("mlqa").compute(**ROW, language="de")["exact_match"] == 0
    assert ExactMatchF1("mlqa").compute(**ROW, language="en")["exact_match"] == 100
    with pytest.raises(ValueError, match="two presets"):
        ExactMatchF1("mlqa", preset="mkqa")
    with pytest.raises(ValueError, match="triviaqa"):
        ExactMatchF1("trivia")
    with pytest.raises(TypeError, match="groups, in the call"):
        ExactMatchF1(groups=["x"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lower": True}, "Unknown option 'lower'.*lowercase"),
        ({"preset": "SQuAD"}, ", ".join(PRESETS)),
        ({"lowercase": "no"}, "True or False"),
        ({"remove_articles": "first"}, "leading"),
        ({"regexes_to_ignore": ["("]}, "valid regular expressions"),
        ({"tokenize": "chars"}, "words, characters; or a callable"),
        ({"tokenize": str.upper}, "returned 'CAT'"),
        ({"tokenize": lambda text: {"input_ids": [1]}}, "list of tokens"),
        ({"overlap": "bag"}, "multiset, set"),
        ({"metrics": ["em"]}, "exact_match, f1, precision"),
        ({"metrics": []}, "exact_match, f1, precision"),
        ({"scale": 10}, "100 or 1"),
        ({"confidence": 95}, "0.95"),
        ({"extract": r"\d+"}, "boxed.*compiled pattern"),
        ({"preset": "mlqa"}, "ar, de, en, es, hi, vi, zh"),
        ({"language": "fr", "preset": "mlqa"}, "ar, de, en, es, hi, vi, zh"),
        ({"preset": "mkqa", "language": "zh"}, "vi, zh_cn, zh_hk, zh_tw"),
        ({"language": "de"}, "takes no language.*robust, mlqa, mkqa"),
        ({"normalize": False, "lowercase": True}, "contradicts"),
        ({"preset": "korquad", "remove_articles": True}, "no such step"),
        ({"preset": "mlqa", "language": "zh", "remove_articles": "leading"}, "no such step"),
        ({"preset": "drop", "tokenize": "words"}, "tokenize cannot"),
        ({"preset": "drop", "overlap": "set"}, "overlap cannot"),
        ({"preset": "drop", "metrics": ["f1", "recall"]}, "recall cannot"),
        ({"abstentions": ["none"]}, "squad_v2, robust"),
        ({"no_answer_threshold": 0.5}, "squad_v2"),
        ({"preset": "squad_v2", "no_answer_threshold": 0.5}, "needs a no_answer_probability"),
    ],
)
def test_what_cannot_be_honoured_raises(metric, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        metric.compute(**ROW, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"confidence": 0.9},
        {"metrics": ["recall"]},
        {"preset": "squad_v2", "no_answer_threshold": 0},
    ],
)
def test_one_row_refuses_options_for_whole_sets(options):
    with pytest.raises(ValueError, match="cannot be used here"):
        f1_score("x", "x", **options)


def test_remembered_settings_tell_true_from_one():
    assert f1_score("x", "x", lowercase=True) == 1
    with pytest.raises(ValueError, match="True or False"):
        f1_score("x", "x", lowercase=1)


def test_different_settings_never_share_a_signature(metric):
    variants = [
        *({"preset": name, "language": (p.languages or [None])[0]} for name, p in PRESETS.items()),
        {"preset": "robust"},
        {"normalize": False},
        {"preset": "nq_open", "normalize": False},
        *({name: False} for name in ("lowercase", "remove_punctuation", "fix_whitespace")),
        *({"remove_articles": value} for value in (False, "leading")),
        *({"regexes_to_ignore": v} for v in (["a", "b"], ["b", "a"], ["a,b"], ['(a",32),re("b)'])),
        *({"regexes_to_ignore": v} for v in ("x\n", re.compile("x\n", re.I))),
        *({"tokenize": value} for value in ("characters", str.split)),
        {"overlap": "set"},
        *({"extract": v} for v in ("boxed", re.compile("boxed"), ["boxed", "auto"], str.strip)),
        *({"preset": "robust", "abstentions": v} for v in (["a", "b"], ["a,b"], ["a|b"])),
        {"preset": "squad_v2", "no_answer_threshold": 0.5},
        {"scale": 1},
        {"confidence": 0.9},
    ]
    rows = {
        "predictions": [{"id": 1, "prediction_text": "cat", "no_answer_probability": 0}],
        "references": {1: "cat"},
    }
    signatures = [metric.compute(**rows, signature=True, **v)["signature"] for v in variants]
    assert len(set(signatures)) == len(variants)
    assert all(s.startswith("exact_match_f1:") and "\n" not in s for s in signatures)
    assert sum("custom" in signature for signature in signatures) == 2


def test_spelling_out_a_default_keeps_the_signature(metric):
    spelt = {"preset": "squad", "lowercase": True, "overlap": "multiset", "scale": 100}
    assert metric.compute(**ROW, signature=True) == metric.compute(**ROW, signature=True, **spelt)
