"""Real systems' predictions against the scores of the official scripts."""

import warnings

import pytest
from support import odd_references

from benchmarks.agreement import agreement
from benchmarks.real_data import natural_questions, read_json, squad_references

pytestmark = odd_references


def official(**scores):
    return pytest.approx(scores, abs=1e-9, rel=0)


def test_squad_v1(metric, data):
    references = squad_references(data / "squad_v1.1/dev-v1.1.json")
    bert = read_json(data / "squad_v1.1/bert_ensemble.json")
    records = [{"id": key, "prediction_text": text} for key, text in bert.items()]
    result = metric.compute(predictions=records, references=references)
    assert result == official(exact_match=86.20624408703878, f1=92.19557978351145)


def test_squad_v1_with_missing_and_extra_ids(metric, data):
    with pytest.warns(UserWarning) as caught:
        result = metric.compute(
            predictions=read_json(data / "squad_v1.1/logistic_regression.json"),
            references=squad_references(data / "squad_v1.1/dev-v1.1.json"),
        )
    assert result == official(exact_match=40.14191106906339, f1=50.98153647324461)
    assert [str(warning.message).split()[0] for warning in caught] == ["13", "28"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bert_single", {"exact": 78.74168280973637, "f1": 81.77528052374723, "total": 11873}),
        (
            "official_sample",
            {
                "exact": 64.81091552261434,
                "f1": 67.60971132981278,
                "HasAns_exact": 59.159919028340084,
                "HasAns_f1": 64.7655368790259,
                "NoAns_f1": 70.4457527333894,
            },
        ),
    ],
)
def test_squad_v2(metric, data, name, expected):
    result = metric.compute(
        predictions=read_json(data / f"squad_v2.0/{name}.json"),
        references=squad_references(data / "squad_v2.0/dev-v2.0.json"),
        preset="squad_v2",
    )
    assert {key: result[key] for key in expected} == official(**expected)


@pytest.mark.parametrize(
    ("name", "exact_match", "f1"),
    [
        ("NQ_DPR", 40.91412742382271, 47.78481490808365),
        ("NQ_FiD", 46.48199445983379, 53.6921250494658),
        ("NQ301_text-davinci-003_zeroshot", 12.624584717607974, 27.53772147338425),
        ("NQ301_text-davinci-003_fewshot-n64", 33.88704318936877, 50.46886434955618),
    ],
)
def test_natural_questions(metric, data, name, exact_match, f1):
    predictions, references = natural_questions(data / f"nq_open/{name}.jsonl")
    result = metric.compute(predictions=predictions, references=references)
    assert result == official(exact_match=exact_match, f1=f1)


def test_agreement_with_people(data):
    squad, robust = agreement(data, "squad"), agreement(data, "robust")
    known = {"exact_match": 0.007, "f1": 0.022, "contains": 0.560, "recall": 0.672}
    assert {measure: round(squad[measure], 3) for measure in known} == known
    assert robust["recall"] >= 0.685
    assert robust["contains"] >= 0.575


@pytest.mark.parametrize("language", ["ar", "de", "en", "hi", "th", "zh"])
def test_xquad_warns_only_for_unspaced_scripts(metric, data, language):
    references = [row["answers"] for row in squad_references(data / f"xquad/xquad.{language}.json")]
    rows = {"predictions": [row["text"][0] for row in references], "references": references}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = metric.compute(**rows, preset="robust", language=language)
        assert (result, caught) == ({"exact_match": 100, "f1": 100}, [])
        metric.compute(**rows)
    assert any("without spaces" in str(w.message) for w in caught) == (language in ("th", "zh"))
