"""The real Trainer with real models, against answers that were decoded without it."""

import ast
import json

import plain_rule
import pytest
from datasets import Dataset
from support import ROOT, python

from benchmarks.real_data import squad_references

torch = pytest.importorskip("torch", reason="needs the trainer extra")
transformers = pytest.importorskip("transformers", reason="needs the trainer extra")
pytest.importorskip("accelerate", reason="needs the trainer extra")

import models  # noqa: E402

from examples.extractive_trainer import MODEL, make_features  # noqa: E402

MODES = [
    {},
    {"batch_eval_metrics": True},
    {"eval_do_concat_batches": False},
]
WITH_INPUTS = [mode | {"include_for_metrics": ["inputs", "loss"]} for mode in MODES]


@pytest.fixture(scope="module")
def t5():
    model, tokenizer = models.t5()
    return model, tokenizer, models.generate_alone(model, tokenizer)


@pytest.mark.parametrize("arguments", MODES + WITH_INPUTS, ids=str)
def test_seq2seq(metric, t5, tmp_path, arguments):
    model, tokenizer, answers = t5
    expected = plain_rule.corpus(answers, [golds[:1] for golds in models.ANSWERS])
    assert 0 < expected["exact_match"] < expected["f1"] < 100
    rows, score = models.t5_rows(tokenizer), metric.for_trainer(tokenizer)
    trainer = models.generating_trainer(model, tokenizer, rows, score, tmp_path, **arguments)
    for _ in range(2):
        assert models.scores(trainer.evaluate()) == pytest.approx(expected)


def test_references_replace_labels_that_decode_to_nothing(metric, t5, tmp_path):
    model, tokenizer, answers = t5
    rows = models.t5_rows(tokenizer, ["東京"] * 5)
    trainer = models.generating_trainer(
        model, tokenizer, rows, metric.for_trainer(tokenizer), tmp_path
    )
    with pytest.warns(UserWarning, match="5 of 5 labels decode to nothing"):
        trainer.evaluate()
    trainer.compute_metrics = metric.for_trainer(tokenizer, references=models.ANSWERS)
    expected = plain_rule.corpus(answers, models.ANSWERS)
    assert models.scores(trainer.evaluate()) == pytest.approx(expected)


@pytest.mark.parametrize("arguments", MODES, ids=str)
def test_logits_are_refused(metric, t5, tmp_path, arguments):
    model, tokenizer, _ = t5
    rows, score = models.t5_rows(tokenizer), metric.for_trainer(tokenizer)
    arguments = arguments | {"predict_with_generate": False}
    with pytest.raises(ValueError, match="predict_with_generate=True"):
        models.generating_trainer(model, tokenizer, rows, score, tmp_path, **arguments).evaluate()


def test_teacher_forced_ids_draw_a_warning(metric, t5, tmp_path):
    model, tokenizer, _ = t5
    rows, score = models.t5_rows(tokenizer), metric.for_trainer(tokenizer)
    trainer = models.generating_trainer(
        model, tokenizer, rows, score, tmp_path, predict_with_generate=False
    )
    trainer.preprocess_logits_for_metrics = lambda logits, labels: logits[0].argmax(-1)
    with pytest.warns(UserWarning, match="teacher-forced"):
        trainer.evaluate()


def test_shuffled_rows_are_not_paired_with_references(metric, t5, tmp_path):
    model, tokenizer, _ = t5
    rows, score = models.t5_rows(tokenizer), metric.for_trainer(tokenizer, models.ANSWERS)
    trainer = models.generating_trainer(
        model, tokenizer, rows, score, tmp_path, train_sampling_strategy="group_by_length"
    )
    with pytest.raises(ValueError, match="group_by_length"):
        trainer.evaluate()


def test_training_keeps_the_checkpoint_with_the_best_f1(metric, tmp_path):
    model, tokenizer = models.t5()
    trainer = models.generating_trainer(
        model,
        tokenizer,
        models.t5_rows(tokenizer),
        metric.for_trainer(tokenizer, references=models.ANSWERS, confidence=0.95),
        tmp_path,
        max_steps=3,
        learning_rate=1e-3,
        eval_strategy="steps",
        eval_steps=1,
        save_steps=1,
        save_only_model=True,
        load_best_model_at_end=True,
        metric_for_best_model="f1",
    )
    trainer.train()
    state = json.loads((tmp_path / "checkpoint-3/trainer_state.json").read_text())
    logged = [entry["eval_f1"] for entry in state["log_history"] if "eval_f1" in entry]
    kept = plain_rule.corpus(models.generate_alone(model, tokenizer), models.ANSWERS)
    assert len(logged) == 3 and state["best_metric"] == max(logged) == pytest.approx(kept["f1"])
    trainer.log_metrics("eval", trainer.evaluate())


@pytest.mark.parametrize("arguments", WITH_INPUTS, ids=str)
def test_a_decoder_only_models_prompt_is_removed(metric, tmp_path, arguments):
    name = "distilbert/distilgpt2"
    model = transformers.AutoModelForCausalLM.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    answers = models.generate_alone(model, tokenizer, 6)
    references = [[answers[0]], [answers[3] + " more"], *models.ANSWERS[2:]]
    expected = plain_rule.corpus(answers, references)
    assert expected["exact_match"] > 0

    encoded = tokenizer(models.PROMPTS)
    rows = Dataset.from_dict({**encoded, "labels": encoded["input_ids"]})
    score = metric.for_trainer(tokenizer, references=references)
    trainer = models.generating_trainer(model, tokenizer, rows, score, tmp_path, **arguments)
    assert models.scores(trainer.evaluate(max_new_tokens=6)) == pytest.approx(expected)
    trainer.args.include_for_metrics = []
    with pytest.warns(UserWarning, match="starts with its prompt"):
        trainer.evaluate(max_new_tokens=1)


@pytest.fixture(scope="module")
def extractive(data):
    examples = Dataset.from_list(squad_references(data / "xquad/xquad.en.json")[::25])
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(MODEL)
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    features = make_features(examples, tokenizer, width=128)
    assert len(features) > 1.5 * len(examples)

    spans = {key: [] for key in examples["id"]}
    for feature in features:
        with torch.no_grad():
            logits = model(torch.tensor([feature["input_ids"]]))
        starts, ends = logits.start_logits[0].tolist(), logits.end_logits[0].tolist()
        inside = [(i, pair) for i, pair in enumerate(feature["offset_mapping"]) if pair]
        spans[feature["example_id"]] += [
            (starts[i] + ends[j], slice(first[0], last[1]))
            for i, first in inside
            for j, last in inside
            if 0 <= j - i < 30
        ]
    answers = [row["context"][max(spans[row["id"]], key=lambda s: s[0])[1]] for row in examples]
    expected = plain_rule.corpus(answers, [row["answers"]["text"] for row in examples])
    return model, tokenizer, examples, features, expected


@pytest.mark.parametrize("arguments", MODES, ids=str)
def test_extractive(metric, extractive, tmp_path, arguments):
    model, tokenizer, examples, features, expected = extractive
    trainer = transformers.Trainer(
        model=model,
        args=transformers.TrainingArguments(tmp_path, report_to="none", use_cpu=True, **arguments),
        eval_dataset=features,
        processing_class=tokenizer,
        compute_metrics=metric.for_extractive_trainer(examples, features),
    )
    assert models.scores(trainer.evaluate()) == pytest.approx(expected)
    assert expected["f1"] > 75


@pytest.mark.parametrize("script", ["seq2seq_trainer", "extractive_trainer"])
def test_the_examples_run(script):
    printed = python(f"examples/{script}.py", PYTHONPATH=ROOT).stdout.splitlines()[-1]
    assert ast.literal_eval(printed)["eval_f1"] > 60
