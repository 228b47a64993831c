"""Added rows, failures, threads and copies."""

import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import datasets
import evaluate
import pytest

from exact_match_f1 import ExactMatchF1

HALF = {"exact_match": 50.0, "f1": 50.0}


def test_declares_itself(metric):
    text = datasets.Value("string")
    assert metric.features == {"predictions": text, "references": datasets.Sequence(text)}
    assert metric.name == "exact_match_f1"
    assert "Rajpurkar" in metric.citation


def test_added_rows_join_those_passed_and_are_then_cleared(metric):
    metric.add(prediction="x", reference="x")
    metric.add_batch(predictions=["y", "z"], references=[["y"], "no"])
    assert len(metric) == 3
    assert metric.compute(predictions=["w"], references=["no"]) == HALF
    assert len(metric) == 0
    assert metric.compute(predictions=["x"], references=["x"])["f1"] == 100


def test_ids_are_joined_across_batches(metric):
    metric.add(
        prediction={"id": "a", "prediction_text": "x"}, reference={"id": "b", "answers": ["no"]}
    )
    metric.add(prediction={"b": "y"}, reference={"a": "x"})
    assert metric.compute() == HALF


def test_added_rows_are_copied(metric):
    predictions, references = ["x", "y"], [["x"], ["no"]]
    metric.add_batch(predictions=predictions, references=references)
    predictions[0] = references[1][0] = "y"
    assert metric.compute() == HALF


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        ({"predictions": ["x", None], "references": ["x", "x"]}, r"row 1 of this call \(row 3"),
        ({"predictions": ["x"], "references": []}, "1 rows"),
        ({"predictions": {"q": "x"}, "references": {"q": "x"}}, "cannot be mixed"),
        ({"predictions": ["x"], "references": ["x"], "preset": "drop"}, "options to compute"),
    ],
)
def test_a_rejected_batch_adds_nothing(metric, batch, message):
    metric.add_batch(predictions=["x", "y"], references=["x", "no"])
    with pytest.raises((ValueError, TypeError), match=message):
        metric.add_batch(**batch)
    assert metric.compute() == HALF


def interrupt(text):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"lowercse": False}, TypeError),
        ({"tokenize": lambda text: 1 / 0}, ZeroDivisionError),
        ({"extract": interrupt}, KeyboardInterrupt),
        ({"groups": ["one"]}, ValueError),
    ],
)
def test_a_failed_compute_keeps_the_added_rows_only(metric, options, error):
    metric.add(prediction="x", reference="x")
    with pytest.raises(error):
        metric.compute(predictions=["y"], references=["no"], **options)
    assert len(metric) == 1
    assert metric.compute(predictions=["y"], references=["no"]) == HALF


def test_reset_is_the_way_out_of_a_repeated_id(metric):
    for _ in range(2):
        metric.add_batch(predictions={"q": "x"}, references={"q": "x"})
    with pytest.raises(ValueError, match=r"repeated.*reset\(\)"):
        metric.compute()
    metric.reset()
    assert metric.compute(predictions=["x"], references=["x"])["f1"] == 100


def test_the_base_class_hook_scores_too():
    assert (
        ExactMatchF1(lowercase=False)._compute(predictions=["x", "Y"], references=["x", "y"])
        == HALF
    )


def test_combine():
    both = evaluate.combine({"plain": ExactMatchF1(), "raw": ExactMatchF1(normalize=False)})
    both.add(prediction="X", reference="x")
    both.add_batch(predictions=["y"], references=[["y"]])
    expected = {"plain_exact_match": 100, "plain_f1": 100, "raw_exact_match": 50, "raw_f1": 50}
    assert both.compute() == expected


@pytest.fixture
def eager_threads():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(before)


def test_eight_threads_each_get_their_own_answer(metric, eager_threads):
    def score(right):
        rows = {"predictions": ["x"] * right + ["y"] * (100 - right), "references": ["x"] * 100}
        return metric.compute(**rows)["exact_match"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(score, range(101))) == list(range(101))
        list(pool.map(lambda n: metric.add(prediction=str(n), reference=str(n)), range(500)))
    assert len(metric) == 500
    assert metric.compute()["exact_match"] == 100


def test_one_process_writes_nothing(tmp_path):
    first, second = (ExactMatchF1(cache_dir=str(tmp_path)) for _ in range(2))
    first.add(prediction="x", reference="x")
    assert second.compute(predictions=["x"], references=["y"])["f1"] == 0
    assert first.compute()["f1"] == 100
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_used_instance_can_be_copied(duplicate):
    metric = ExactMatchF1("robust", scale=1)
    metric.compute(predictions=["x"], references=["x"])
    metric.add(prediction="three", reference="3")
    twin = duplicate(metric)
    twin.add(prediction="x", reference="y")
    assert (twin.compute()["f1"], metric.compute()["f1"]) == (0.5, 1)
