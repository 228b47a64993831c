"""The further measures, the warnings, and the keys that explain a score."""

import sys

import pytest
from support import odd_references

from exact_match_f1 import f1_score

EXTRA = ["precision", "recall", "contains"]


@odd_references
@pytest.mark.parametrize(
    ("prediction", "references", "preset", "expected"),
    [
        ("The capital is Oslo.", "Oslo", "squad", [1 / 3, 1, 1]),
        ("1984", "8", "squad", [0, 0, 0]),
        ("New old York", "New York", "squad", [2 / 3, 1, 0]),
        ("x y", ["x", "x y z w"], "squad", [1, 1, 1]),
        ("Oslo", "the", "squad", [0, 0, 0]),
        ("在北京市", "北京", "robust", [0.5, 1, 1]),
        ("yes it is", "yes", "hotpotqa", [0, 0, 1]),
        ("x y", ["x", "z", "w", "v"], "coqa", [0.375, 0.75, 0.75]),
    ],
)
def test_precision_recall_and_contains(metric, prediction, references, preset, expected):
    result = metric.compute(
        predictions=[prediction], references=[references], preset=preset, metrics=EXTRA, scale=1
    )
    assert result == dict(zip(EXTRA, expected, strict=True))


@pytest.mark.parametrize("preset", ["squad_v2", "robust"])
def test_abstentions(preset):
    options = {"preset": preset, "abstentions": ["unanswerable"]}
    assert f1_score("Unanswerable.", [], **options) == 1
    assert f1_score("Unanswerable.", "Oslo", **options) == 0
    assert f1_score("It is unanswerable.", [], **options) == 0
    assert f1_score("Unanswerable.", [], preset=preset) == 0


def test_squad_v2_on_plain_strings(metric):
    result = metric.compute(
        predictions=["x y", "", "z"], references=["x y w", [], []], preset="squad_v2", scale=1
    )
    assert result == pytest.approx(
        {"exact": 1 / 3, "exact_match": 1 / 3, "f1": 0.6, "total": 3}
        | {"HasAns_exact": 0, "HasAns_f1": 0.8, "HasAns_total": 1}
        | {"NoAns_exact": 0.5, "NoAns_f1": 0.5, "NoAns_total": 2}
    )


def records(*rows):
    return [
        {"id": key, "prediction_text": text, "no_answer_probability": probability}
        for key, (text, probability) in enumerate(rows)
    ]


def test_the_sweep_knows_abstentions_and_missing_predictions(metric):
    with pytest.warns(UserWarning, match="1 of 4 references"):
        result = metric.compute(
            predictions=records(("None", 0.1), ("x", 0.2), ("y", 0.9)),
            references={0: [], 1: "x", 2: [], 3: []},
            preset="squad_v2",
            abstentions="none",
            no_answer_threshold=0.5,
            per_example=True,
        )
    assert [row["f1"] for row in result["per_example"]] == [100, 100, 100, 0]
    assert (result["best_f1"], result["best_f1_thresh"]) == (75, 0.2)


def test_probabilities_are_given_for_all_or_none(metric):
    with pytest.raises(ValueError, match="row 1 .*every row or in none"):
        metric.compute(
            predictions=records(("x", 0.1), ("x", None)),
            references={0: "x", 1: "x"},
            preset="squad_v2",
        )


@pytest.mark.parametrize(
    ("references", "options", "message"),
    [
        (["A", ["the", "."], ["A", "x"], ""], {}, "In 2 of 4 rows .*nothing.*robust"),
        (["A", "x"], {"preset": "drop"}, "In 1 of 2 rows .*nothing"),
        (["北京", "東京"], {"preset": "alphanumeric"}, "In 2 of 2 rows .*nothing.*robust"),
        (["北京", "กรุงเทพ", "x"], {}, "In 2 of 3 rows .*without spaces.*robust"),
        (["x"], {"preset": "robust", "regexes_to_ignore": "x"}, "regexes_to_ignore"),
    ],
)
def test_unsuitable_references_warn_once(metric, references, options, message):
    with pytest.warns(UserWarning, match=message) as caught:
        metric.compute(predictions=["q"] * len(references), references=references, **options)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    "options", [{"preset": "robust"}, {"preset": "jsquad"}, {"tokenize": "characters"}]
)
def test_settings_that_fit_do_not_warn(metric, options):
    assert metric.compute(predictions=["北京市"], references=["北京"], **options)["f1"] == 80


def test_per_example(metric):
    with pytest.warns(UserWarning, match="no prediction"):
        result = metric.compute(
            predictions={"b": "Answer: The Bell", 7: ""},
            references={7: ["the", "Oslo"], "b": ["x", "Bell Bell", "A bell!"], "c": []},
            preset="squad_v2",
            extract="auto",
            per_example=True,
        )
    assert list(result["per_example"][0]) == [
        *("id", "prediction", "normalized_prediction", "best_reference", "normalized_reference"),
        *("exact_match", "f1"),
    ]
    assert [list(row.values()) for row in result["per_example"]] == [
        [7, "", "", "Oslo", "oslo", 0, 0],
        ["b", "The Bell", "bell", "A bell!", "bell", 100, 100],
        ["c", None, None, "", "", 0, 0],
    ]


def test_per_example_with_spans(metric):
    result = metric.compute(
        predictions=[["2", "X"]], references=[["2", ["x", "2"]]], preset="drop", per_example=True
    )
    expected = [0, ["2", "X"], ["2.0", "x"], ["x", "2"], ["x", "2.0"], 100, 100]
    assert list(result["per_example"][0].values()) == expected


def test_groups_follow_the_references(metric):
    result = metric.compute(
        predictions={"c": "x y", "b": "no", "a": "x"},
        references={"a": "x", "b": "x", "c": "x y z"},
        groups=iter(["en", "en", 7]),
        scale=1,
    )
    assert {key: value for key, value in result.items() if "/" in key} == {
        **{"exact_match/en": 0.5, "f1/en": 0.5, "count/en": 2},
        **{"exact_match/7": 0, "f1/7": 0.8, "count/7": 1},
    }


@pytest.mark.parametrize("groups", ["ab", ["a"], ["a", None], {"a": 1, "b": 2}])
def test_bad_groups(metric, groups):
    with pytest.raises((ValueError, TypeError), match="^groups"):
        metric.compute(predictions=["x", "y"], references=["x", "y"], groups=groups)


def test_drop_needs_scipy_only_when_both_sides_have_several_spans(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.optimize", None)
    assert f1_score(["x", "y"], "x", preset="drop") == 0.5
    assert f1_score("x", [["x", "y"]], preset="drop") == 0.5
    with pytest.raises(ImportError, match=r"\[drop\]"):
        f1_score(["x", "y"], [["x", "y"]], preset="drop")


def test_drop_limits_spans():
    assert f1_score(["x"] * 1000, "x", preset="drop") == 0
    for row in ((["x"] * 1001, "x"), ("x", [["x"] * 1001])):
        with pytest.raises(ValueError, match="1,001 spans"):
            f1_score(*row, preset="drop")
    with pytest.raises(ValueError, match="no spans"):
        f1_score("x", [[]], preset="drop")
