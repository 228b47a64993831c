"""Seeded property tests: invariances, and each shortcut against the plain rule."""

import random
import sys
import unicodedata

import plain_rule
import pytest
from support import EVERY_PRESET, PIECES, label, odd_references, random_rows, random_text

from exact_match_f1 import exact_match_score, f1_score, normalize_answer, robust
from exact_match_f1.inputs import read_alternatives, read_references
from exact_match_f1.normalization import canonical
from exact_match_f1.options import MEASURES

pytestmark = odd_references


@pytest.mark.parametrize("options", EVERY_PRESET, ids=label)
def test_order_form_and_batching_change_nothing(metric, options):
    rng = random.Random(1)
    predictions, references = random_rows(rng, 200)
    expected = metric.compute(predictions=predictions, references=references, **options)
    assert 0 < expected["exact_match"] < 100

    by_id = dict(reversed(list(enumerate(predictions))))
    records = [{"id": row, "answers": {"text": texts}} for row, texts in enumerate(references)]
    assert metric.compute(predictions=by_id, references=records, **options) == expected

    order = rng.sample(range(200), 200)
    while order:
        size = rng.randrange(20)
        batch, order = order[:size], order[size:]
        metric.add_batch(
            predictions=[predictions[row] for row in batch],
            references=[references[row] for row in batch],
        )
    # The SQuAD 2.0 keys are added in the official script's order, last digit included.
    slack = 1e-12 if options["preset"] == "squad_v2" else 0
    assert metric.compute(**options) == pytest.approx(expected, rel=0, abs=slack)


@pytest.mark.parametrize("pieces", [PIECES, [*PIECES, "\0"]], ids=["no NUL", "NUL"])
def test_the_default_equals_the_plain_rule(metric, pieces):
    predictions, references = random_rows(random.Random(2), 3000, pieces)
    rows = metric.compute(
        predictions=predictions, references=references, metrics=MEASURES, scale=1, per_example=True
    )["per_example"]
    for prediction, golds, row in zip(predictions, references, rows, strict=True):
        assert normalize_answer(prediction) == plain_rule.normalize(prediction)
        assert row["exact_match"] == plain_rule.exact_match(prediction, golds)
        assert row["f1"] == f1_score(prediction, golds) == plain_rule.f1(prediction, golds)

        tokens = plain_rule.normalize(prediction).split()
        runs = [plain_rule.normalize(gold).split() for gold in golds]
        _, precision, recall = zip(*(plain_rule.overlap(tokens, run) for run in runs), strict=True)
        assert (row["precision"], row["recall"]) == (max(precision), max(recall))
        slices = [tokens[i:j] for j in range(len(tokens) + 1) for i in range(j)] or [[]]
        assert row["contains"] == any(run in slices for run in runs)


@pytest.mark.parametrize("options", EVERY_PRESET, ids=label)
def test_a_column_at_a_time_equals_a_text_at_a_time(metric, options):
    rng = random.Random(3)
    switches = [{}, {"lowercase": False}, {"remove_punctuation": False}, {"fix_whitespace": False}]
    for switch in [*switches, {"regexes_to_ignore": ["^c", "g$"]}, {"remove_articles": False}]:
        predictions, references = random_rows(rng, 150)
        rows = metric.compute(
            predictions=predictions,
            references=references,
            per_example=True,
            scale=1,
            **options | switch,
        )["per_example"]
        for *pair, row in zip(predictions, references, rows, strict=True):
            assert row["exact_match"] == exact_match_score(*pair, **options | switch), pair
            assert row["f1"] == f1_score(*pair, **options | switch), pair
            assert 0 <= row["exact_match"] <= 1 and 0 <= row["f1"] <= 1


def test_checking_in_bulk_equals_checking_each_row():
    rng = random.Random(4)
    shapes = [str, lambda text: [text, "x"], lambda text: {"text": [text]}, lambda t: {"text": t}]
    for shape in shapes:
        rows = [shape(random_text(rng)) for _ in range(50)]
        assert read_references(rows).values == list(map(read_alternatives, rows))


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_presorting_marks_does_not_change_unicode_forms(form):
    rng = random.Random(5)
    marks = "\u0301\u0316\u0323\u0300\u0338\u0344\u0f73\u093f=≠ "
    for _ in range(20):
        text = "".join(rng.choice("aéक") + "".join(rng.choices(marks, k=200)) for _ in range(6))
        assert canonical(form, text) == unicodedata.normalize(form, text)


@pytest.mark.parametrize("language", ["en", "fr", "ar", "vi", "zh"])
def test_robust_keeps_its_promises(language):
    rng = random.Random(6)
    options = {"preset": "robust", "language": language}
    anything = [chr(rng.randrange(limit)) for limit in (0x80, 0x3100, 0x110000) for _ in range(99)]
    for pieces in (PIECES, anything):
        for prediction, references in zip(*random_rows(rng, 1000, pieces), strict=True):
            assert bool(normalize_answer(prediction, **options)) == bool(prediction.strip())
            if exact_match_score(prediction, references, **options):
                assert f1_score(prediction, references, **options) == 1


def test_the_quick_look_for_latin_accents_misses_none():
    letters = map(chr, range(sys.maxunicode + 1))
    accented = [c for c in letters if c.isalpha() and robust._bare_letter(c) != c]
    assert len(accented) > 700
    assert all(robust.drop_latin_accents(letter) != letter for letter in accented)
