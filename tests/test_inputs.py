import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from exact_match_f1 import exact_match_score, f1_score, normalize_answer

PREDICTIONS = ["The Eiffel Tower", "Alexander Bell"]
REFERENCES = [["Eiffel Tower", "Paris"], ["Alexander Graham Bell"]]
RESULT = {"exact_match": 50.0, "f1": 90.0}
CONTAINERS = {
    "tuple": tuple,
    "generator": lambda rows: (row for row in rows),
    "numpy": lambda rows: np.array(rows, dtype=None if isinstance(rows[0], str) else object),
    "series": lambda rows: pd.Series(rows, index=[9, 4]),
    "arrow": pa.array,
    "chunked arrow": lambda rows: pa.chunked_array([pa.array(rows)]),
    "arrow to pandas": lambda rows: pa.array(rows).to_pandas(),
    "column": lambda rows: datasets.Dataset.from_dict({"x": rows})["x"],
}
FORMS = {
    "lists": (PREDICTIONS, REFERENCES),
    "answers": (PREDICTIONS, [{"text": row, "answer_start": [0] * len(row)} for row in REFERENCES]),
    "answer list": (PREDICTIONS, [[{"text": text} for text in row] for row in REFERENCES]),
    "records": (
        [{"id": key, "prediction_text": PREDICTIONS[key]} for key in (1, 0)],
        [{"id": str(key), "answers": {"text": REFERENCES[key]}} for key in (0, 1)],
    ),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_in_every_container(metric, form, container):
    predictions, references = map(CONTAINERS[container], FORMS[form])
    result = metric.compute(predictions=predictions, references=references)
    assert result == RESULT
    assert {type(value) for value in result.values()} == {float}


def test_dicts_and_data_sets_pair_by_id(metric):
    predictions = {1: PREDICTIONS[1], "0": PREDICTIONS[0]}
    for references in (
        dict(enumerate(REFERENCES)),
        datasets.Dataset.from_list(FORMS["records"][1]),
    ):
        assert metric.compute(predictions=predictions, references=references) == RESULT


def test_mixed_references_are_scored_as_written(metric):
    references = ["b", ["NYC", "New York"], {"text": "Paris"}, ["café", 3], np.int64(7)]
    result = metric.compute(predictions=["b", "New York", "P", "café", 7], references=references)
    assert result == {"exact_match": 80.0, "f1": 80.0}


@pytest.mark.parametrize("side", ["predictions", "references"])
@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (None, "None. Fill it in"),
        (float("nan"), "NaN"),
        (pd.NA, "<NA>"),
        (1.10, "float 1.1.*as a string"),
        (True, "bool True"),
        (b"x", "b'x'"),
        ({"answer": "x"}, "'answer'"),
        (["x", None], "None"),
        ("x" * 1_000_001, "1,000,001 characters.*1,000,000"),
        (["x" * 1_000_001], "1,000,001 characters"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_value_is_reported_in_its_row(metric, side, value, shown):
    rows = {"predictions": ["x"] * 6000, "references": [["x"]] * 6000}
    rows[side][5000] = value
    with pytest.raises(ValueError, match=f"{side}, row 5000: .*{shown}"):
        metric.compute(**rows)


RECORD = {"id": "q", "prediction_text": "x"}
GOLD = {"id": "q", "answers": {"text": ["x"]}}


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        ("Paris", "Parks", r"single string 'Paris'.*\['Paris'\]"),
        (["x"], None, "references is None"),
        ({"x"}, ["x"], "in order"),
        (pd.DataFrame({"x": ["x"]}), ["x"], "one of its columns"),
        (["x", "y"], ["x"], "2 rows and references has 1"),
        ([], ["x"], "0 rows and references has 1"),
        (RECORD, GOLD, "single record"),
        (["x"], [GOLD], "ids in references"),
        ({"q": "x"}, ["x"], "ids in predictions"),
        ([RECORD, RECORD], [GOLD], "predictions, row 1 .*'q' is repeated"),
        ([RECORD, RECORD], [GOLD, GOLD], "references, row 1 .*'q' is repeated"),
        ({1: "x", "1": "y"}, {1: "x"}, "'1' is repeated"),
        ([RECORD, "x"], [GOLD], "row 1: got 'x'.*'prediction_text'"),
        ([RECORD], [{"id": "q"}], "row 0: .*'answers'"),
        ({1.0: "x"}, {1: "x"}, "the id 1.0"),
        ({"q": None}, {"q": "x"}, r"\(id 'q'\): got None"),
        ([RECORD | {"no_answer_probability": float("nan")}], [GOLD], "no_answer_probability nan"),
        (["x", ["x", "y"]], ["x", "y"], r"row 1: got the list \['x', 'y'\].*drop"),
        (["x", "y"], ["x", [["x", "y"]]], "references, row 1: got the list"),
        (["x", "y"], ["x", []], "row 1: got an empty list.*squad_v2"),
    ],
)
def test_bad_shapes_are_refused(metric, predictions, references, message):
    with pytest.raises((ValueError, TypeError), match=message):
        metric.compute(predictions=predictions, references=references)


@pytest.mark.parametrize(
    ("prediction", "references"), [(None, "x"), ("x", None), ("x", []), (["x"], "x"), ("x", 1.5)]
)
def test_the_one_row_functions_check_their_input(prediction, references):
    with pytest.raises(ValueError, match="row 0: got"):
        f1_score(prediction, references)


@pytest.mark.parametrize("preset", ["squad", "squad_v2", "robust", "musique", "drop"])
def test_unpaired_ids_warn_once_each_and_score_nothing(metric, preset):
    no_answer = [] if preset in ("squad_v2", "robust") else [""]
    with pytest.warns(UserWarning) as caught:
        result = metric.compute(
            predictions={"a": "x", "y": "", "z": ""},
            references={"a": "x", "b": no_answer, "c": "x", "d": "x"},
            preset=preset,
        )
    assert (result["exact_match"], result["f1"]) == (25, 25)
    assert [str(w.message)[:22] for w in caught] == [
        "3 of 4 references have",
        "2 of 3 predictions hav",
    ]


@pytest.mark.parametrize("rows", [{}, {"predictions": [], "references": []}])
@pytest.mark.parametrize("options", [{}, {"preset": "squad_v2", "confidence": 0.9}])
def test_no_rows_gives_zeros_and_a_warning(metric, rows, options):
    with pytest.warns(UserWarning, match="no rows"):
        result = metric.compute(**rows, **options)
    assert set(result.values()) == {0}


def test_the_limit_itself_is_accepted():
    assert exact_match_score("x" * 1_000_000, ["y" * 1_000_000, "x" * 1_000_000]) == 1


def test_a_lone_surrogate_is_scored(metric):
    assert metric.compute(predictions=["\ud800!", "\ud801"], references=["\ud800"] * 2)["f1"] == 50
    assert normalize_answer("\ud83d.\ude00") == "\ud83d\ude00"
