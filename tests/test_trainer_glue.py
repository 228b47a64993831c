"""The Trainer callables on hand-made arrays. test_trainer.py runs the real Trainer."""

import pickle
from types import SimpleNamespace

import numpy as np
import pytest

from exact_match_f1 import ExactMatchF1
from exact_match_f1.extractive import best_span

WORDS = ["<pad>", "<unk>", "oslo", "norway", "paris", "where"]
GENERATED = np.array([[0, 2, 0, -100], [0, 2, 3, 0]])
LABELS = np.array([[2, -100], [3, 0]])
EXPECTED = pytest.approx({"exact_match": 50, "f1": 250 / 3})


class Tokenizer:
    pad_token_id, unk_token_id = 0, 1

    def batch_decode(self, rows, skip_special_tokens):
        return [" ".join(WORDS[i] for i in row if i not in (0, 1)) for row in rows]


def output(predictions, labels=None, inputs=None):
    return SimpleNamespace(predictions=predictions, label_ids=labels, inputs=inputs)


@pytest.mark.parametrize(
    "given",
    [
        output(GENERATED, LABELS),
        output((GENERATED, np.zeros((2, 3))), LABELS),
        output([GENERATED[:1], GENERATED[1:, :3]], [LABELS[:1], LABELS[1:]]),
        output([[2], [2, 3]], [[2], [3]]),
        output(GENERATED, LABELS, np.array([[5, 2], [5, -100]])),
        output(np.array([[5, 4, 2, 0, -100], [0, 5, 4, 2, 3]]), LABELS, [[5, 4, -100], [0, 5, 4]]),
        (GENERATED, LABELS),
    ],
    ids=["arrays", "tuple", "batches", "lists", "encoder inputs", "prompts", "pair"],
)
def test_generated_ids(metric, given):
    assert pickle.loads(pickle.dumps(metric.for_trainer(Tokenizer())))(given) == EXPECTED


def test_batches_give_the_same_result_and_reset(metric):
    score = metric.for_trainer(Tokenizer(), references=iter(["Oslo", ["Norway", "Norge"]]))
    for failure in (False, True, False):
        assert score(output(GENERATED[:1]), compute_result=False) == {}
        if failure:
            with pytest.raises(ValueError, match="2 references, but the evaluation has 3 rows"):
                score(output(GENERATED), compute_result=True)
        else:
            assert score(output(GENERATED[1:]), compute_result=True) == EXPECTED


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (output(GENERATED, np.array([[1, 0], [3, 1]])), "2 of 2 labels.*references="),
        (output([[5, 2, 4]], [[-100, 2]], [[5, 2]]), "bare prompts"),
    ],
)
def test_doubtful_labels_warn(metric, given, message):
    with pytest.warns(UserWarning, match=message):
        metric.for_trainer(Tokenizer())(given)


def test_an_empty_label_is_unanswerable_under_squad_v2(metric):
    result = metric.for_trainer(Tokenizer(), preset="squad_v2")(output([[0], [2]], [[0], [2]]))
    assert (result["f1"], result["NoAns_total"]) == (100, 1)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (output((np.zeros((2, 4, 6), np.float32), None), LABELS), "predict_with_generate=True"),
        (output(GENERATED, LABELS[:1]), "2 generated sequences and 1 labels"),
        (output([[5, 2], [4, 3]], LABELS, [[4]]), "batch_eval_metrics=False"),
    ],
)
def test_unusable_outputs_are_refused(metric, given, message):
    with pytest.raises(ValueError, match=message):
        metric.for_trainer(Tokenizer())(given)


@pytest.mark.parametrize(
    "options",
    [
        {"lowercse": False},
        {"preset": "mlqa"},
        {"per_example": True},
        {"signature": True},
        {"references": ["x", None]},
        {"references": ["x", []]},
        {"references": ["x"], "groups": ["a", "b"]},
        {"preset": "squad_v2", "no_answer_threshold": 0.5},
    ],
)
def test_options_are_checked_at_once(metric, options):
    with pytest.raises((ValueError, TypeError)):
        metric.for_trainer(Tokenizer(), **options)


def test_the_result_is_flat_numbers():
    metric = ExactMatchF1(scale=1, signature=True, per_example=True)
    score = metric.for_trainer(Tokenizer(), groups=["a", "b"], confidence=0.9)
    result = score(output(GENERATED, LABELS))
    assert result["f1/a"] == 1 and {type(value) for value in result.values()} == {int, float}


def test_best_span_equals_trying_every_span():
    rng = np.random.default_rng(0)
    offsets = np.array([(-1, -1)] * 3 + [(i, i + 1) for i in range(8)] + [(-1, -1)])
    for longest in [1, 2, 5, 30] * 25:
        starts, ends = rng.normal(size=(2, 14))
        spans = [(i, j) for i in range(3, 11) for j in range(i, min(i + longest, 11))]
        expected = max((starts[i] + ends[j], i - 3, j - 2) for i, j in spans)
        assert best_span(starts, ends, offsets, longest) == expected


EXAMPLES = [
    {"id": "a", "context": "in Oslo Norway", "answers": {"text": ["Oslo Norway"]}},
    {"id": "b", "context": "Paris", "answers": {"text": ["Paris"]}},
]
FEATURES = {
    "example_id": ["a", "a", "b"],
    "offset_mapping": [[None, (0, 2), (3, 7)], [None, (3, 7), (8, 14)], [None, (0, 5)]],
}
# The null answer wins the first window of "a", loses its second, and wins in "b".
STARTS = np.array([[9.0, 0, 1], [0, 3, 0], [2, 1, -100]])
ENDS = np.array([[9.0, 0, 1], [0, 0, 2], [2, 1, -100]])


def test_the_best_span_across_windows(metric):
    score = metric.for_extractive_trainer(EXAMPLES, FEATURES)
    assert score(output((STARTS, ENDS))) == {"exact_match": 100, "f1": 100}
    batches = [(STARTS[:2], ENDS[:2]), (STARTS[2:, :2], ENDS[2:, :2])]
    assert score(output(batches))["f1"] == 100
    assert score(output(batches[0]), compute_result=False) == {}
    assert score(output(batches[1]))["f1"] == 100
    short = metric.for_extractive_trainer(EXAMPLES, FEATURES, max_answer_length=1)
    assert short(output((STARTS, ENDS))) == EXPECTED


@pytest.mark.parametrize(
    ("options", "answers", "f1"),
    [
        ({"preset": "squad_v2"}, ["Paris"], 50),
        ({"preset": "squad_v2"}, [], 100),
        ({"preset": "squad_v2", "no_answer_threshold": 0.9}, ["Paris"], 100),
        ({"preset": "robust"}, [], 100),
        ({"preset": "robust"}, ["Paris"], 100),
    ],
)
def test_the_null_answer(metric, options, answers, f1):
    examples = [EXAMPLES[0], EXAMPLES[1] | {"answers": answers}]
    score = metric.for_extractive_trainer(examples, FEATURES, **options)
    assert score(output((STARTS, ENDS)))["f1"] == f1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"max_answer_length": 0}, "max_answer_length=0"),
        ({"examples": EXAMPLES[:1]}, "features, row 2: .*'b'"),
        ({"examples": [{"id": "a"}]}, "needs the columns"),
        ({"examples": EXAMPLES * 2}, "repeated"),
        ({"features": {"example_id": ["a"], "offset_mapping": [[(0, 4), (0, 0)]]}}, "None outside"),
    ],
)
def test_extractive_inputs_are_checked_at_once(metric, changes, message):
    with pytest.raises(ValueError, match=message):
        metric.for_extractive_trainer(**{"examples": EXAMPLES, "features": FEATURES} | changes)


@pytest.mark.parametrize(
    ("logits", "message"),
    [
        ((STARTS[:2], ENDS[:2]), "3 features, but the evaluation has 2"),
        ((STARTS[:, :2], ENDS[:, :2]), "3 offsets but 2 logits"),
        (GENERATED, "use for_trainer"),
    ],
)
def test_logits_must_fit_the_features(metric, logits, message):
    with pytest.raises(ValueError, match=message):
        metric.for_extractive_trainer(EXAMPLES, FEATURES)(output(logits))
